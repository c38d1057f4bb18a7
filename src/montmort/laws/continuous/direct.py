"""Arrays straight from a law's formulas: the nearest doubles, or NaN where those leave a doubt.

Points are inside the support and levels between 0 and 1.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from montmort.laws.continuous.smooth import SmoothLaw
from montmort.laws.continuous.uniform import Uniform
from montmort.numerics.doubles import tail_ratios, typed
from montmort.numerics.doubles.balls import Balls
from montmort.numerics.doubles.pairs import Pair, plain_horner
from montmort.numerics.doubles.rounding import Floats
from montmort.real import Real

_NEAR = 2.0**-30


def values(law: SmoothLaw, upper: bool | None, logarithm: bool, x: Floats) -> Any:
    """Tails, or densities if `upper` is None."""
    if isinstance(law, Uniform):
        if upper is None:
            return float((law.logpdf if logarithm else law.pdf)(x[0]))
        if not logarithm and _is_rational(law):
            return _uniform(law, x, upper, is_inverse=False)
    z, rate = _standardised(law, typed.meant_anywhere(x))
    if upper is None:
        logs = law._log_densities(z)
        logs = logs if rate == 1 else logs + rate.log()
        return (logs if logarithm else logs.exp()).nearest()
    if (found := _tails(law, z, upper)) is None:
        return np.nan
    return (found[0].log() if logarithm else found[0]).nearest()


def quantiles(law: SmoothLaw, upper: bool, levels: Floats) -> Any:
    """One step of Newton's method from each of SciPy's guesses.

    Let the exact step be δ. If log f moves by under η within 2|δ| of the guess, and η is small,
    then the root lies at δ·exp(±η) from it.
    """
    if isinstance(law, Uniform) and _is_rational(law):
        return _uniform(law, levels, upper, is_inverse=True)
    guesses = rough_quantiles(law, upper, levels)
    z, rate = _standardised(law, Pair(guesses))
    if (found := _tails(law, z, upper)) is None:
        return np.nan
    excess, density = found[0] - Balls.about(typed.meant_anywhere(levels)), found[1] * rate
    step = excess.middle.value / density.middle.value
    doubt = excess.radius / density.middle.value + 2.0**-1000
    reach = 3 * (abs(step) + doubt)
    share = reach * _steepest(law, guesses) + density.share() + 2.0**-50
    doubt = np.where((reach < _NEAR * abs(guesses)) & (share < _NEAR), doubt, np.inf)
    return Balls(Pair(guesses, step if upper else -step), doubt + reach * share).nearest()


def rough_quantiles(law: SmoothLaw, upper: bool, levels: Floats) -> Floats:
    import scipy.special

    guesses = np.full(levels.size, np.nan)
    # SciPy inverts a lower tail more quickly, and that loses digits only near 1.
    is_high = (levels if upper else 1 - levels) < 0.001
    for side in (False, True):
        part = (levels > 0) & (levels < 1) & (is_high == side)
        tails = levels[part] if side == upper else 1 - levels[part]
        guesses[part] = law._rough_quantiles(scipy.special, tails, side)
    return guesses


def _standardised(law: SmoothLaw, x: Pair) -> tuple[Balls, Any]:
    origin, rate = law._origin_and_rate()
    z = Balls.about(x)
    z = z if origin == 0 else z - origin
    return z if rate == 1 else z * rate, rate


def _tails(law: SmoothLaw, z: Balls, upper: bool) -> tuple[Balls, Balls] | None:
    """The tails and the densities of the standardised law. None if it has no short series."""
    base, ratio = law._tail_ratios(tail_ratios, z)
    ratio = Balls.of(ratio)
    if not np.isfinite(ratio.radius).any():
        return None
    density = law._log_densities(z).exp()
    return (density * ratio).tail(base, upper), density


def _steepest(law: SmoothLaw, x: Floats) -> Any:
    """At least |f′/f| = |P/Q| within `_NEAR`·|x| of x.

    That far, with every rounding and underflow, neither moves by 3·`_NEAR` of its terms' sizes.
    """
    top, bottom = ([float(Real(c)) for c in reversed(part)] for part in law._log_slope())
    most, size = (plain_horner([abs(c) + 2.0**-900 for c in p], abs(x)) for p in (top, bottom))
    least = abs(plain_horner(bottom, x)) - 3 * _NEAR * size
    return np.where(least > 0, 1.01 * most / least, np.inf)


def _is_rational(law: Uniform) -> bool:
    """With ends that are also within the range of a double."""
    return all(isinstance(end, Fraction) and abs(int(end)) < 1e300 for end in (law.low, law.high))


def _uniform(law: Uniform, x: Floats, upper: bool, is_inverse: bool) -> Any:
    """In whole numbers, whose quotient Python rounds correctly, since exact ties are common."""
    start, stop = (law.high, law.low) if upper else (law.low, law.high)
    width = stop - start
    slope, offset = (width, start) if is_inverse else (1 / width, -start / width)
    (a, b), (c, d) = slope.as_integer_ratio(), offset.as_integer_ratio()
    tops, bottoms, _, is_known = typed.ratios(abs(x))
    tops = np.where(x < 0, -tops, tops)[is_known].astype(object)
    found, bottoms = np.full(x.size, np.nan), bottoms[is_known]
    found[is_known] = (tops * (a * d) + bottoms * (c * b)) / (bottoms * (b * d))
    return found
