"""Tails over densities, for arrays: each law here gives (base, ratio), with cdf = base + pdf·ratio.

All but the normal law's come from the series of DLMF 8.7.1 and 8.17.8, whose terms are positive.
The radius is infinite where a series would be long.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_poly

from montmort.numerics.doubles import compensated, mills, pairs
from montmort.numerics.doubles.balls import Balls
from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.mass_ratios import Steps
from montmort.real import to_ball

_FEWEST_POINTS = 6
_MOST_RISING, _MOST_TERMS = 40, 220
_LEFT_OUT, _IN_DOUBLES = 2.0**-74, 2.0**-26
_LAST_SCORE = 40


def normal(z: Balls) -> tuple[Any, Balls]:
    is_upper = z.middle.value > 0
    side = 2.0 * is_upper - 1
    w = z.middle.times(side)
    # From w = -1/4 up, |M′| < M. So an error in z is at most the relative error in M.
    share = np.where((w.value < _LAST_SCORE) & (z.radius < 2.0**-21), z.radius, np.inf)
    ratio = mills.mills_ratio(Pair(np.fmin(w.value, _LAST_SCORE), w.correction))
    return 1.0 * is_upper, Balls.about(ratio.times(-side), share + mills.ERROR)


def gamma(a: Fraction, x: Balls) -> tuple[Any, Balls]:
    return 0.0, _series(None, a + 1, x, True) * x * (1 / a)


def beta(a: Fraction, b: Fraction, x: Balls) -> tuple[Any, Balls]:
    is_upper, rest = x.middle.value > 0.5, -x + 1
    below, above = _series(a + b, a + 1, x, ~is_upper), _series(a + b, b + 1, rest, is_upper)
    return 1.0 * is_upper, (below * (1 / a) - above * (1 / b)) * x * rest


def student(degrees: Fraction, t: Balls) -> tuple[Any, Balls]:
    """t²/(degrees + t²) is a beta variable. Its lower tail is the chance between -t and t."""
    square, top = t * t, (degrees + 1) / 2
    share = square / (square + degrees)
    is_outer = share.middle.value > 0.5
    inner = _series(top, Fraction(3, 2), share, ~is_outer)
    outer = _series(top, degrees / 2 + 1, -share + 1, is_outer)
    return np.where(is_outer, t.middle.value > 0, 0.5), (inner - outer * (1 / degrees)) * t


def negative_binomial(r: Fraction, p: Fraction, k: Balls) -> tuple[Any, Balls]:
    """The cdf is a beta tail, whose series is Σ ∏(y + jp)/(r + 1 + j) with y = (k + r + 1)·p."""
    y = (k + (r + 1)) * p
    return 0.0, _series(None, r + 1, y, True, drift=p) * (k + r) * ((1 - p) / r)


def _series(
    top: Fraction | None, bottom: Fraction, y: Balls, wanted: Any, drift: Fraction | None = None
) -> Balls:
    """Σ tₙ where `wanted`, and else 0. t₀ = 1, and tₙ₊₁/tₙ is y·(top + n)/(bottom + n).

    With no `top`, that is (y + n·drift)/(bottom + n). Either ratio moves steadily towards a limit,
    so the terms that are left out come to less than a geometric series. Their share of the sum
    rises with y, since every ratio does, and so is bounded at the greatest y.
    """
    size = y.middle.value
    total = Balls(Pair(np.zeros(size.size), np.zeros(size.size)), np.zeros(size.size))
    total.radius[wanted] = np.inf
    n = np.arange(_MOST_TERMS, dtype=float)
    slopes = (1.0 if top is None else float(top) + n) / (float(bottom) + n)
    places = np.flatnonzero(wanted & (size > 0) & (size * slopes[_MOST_RISING] < 1))
    if places.size < _FEWEST_POINTS:
        return total
    y, step = y[places], float(drift or 0)
    greatest = 1.000001 * float(y.middle.value.max())  # Past any ball that has a finite share.
    ratios = greatest * slopes + step * n / (float(bottom) + n)
    terms = ratios.cumprod()  # From t₁.
    length = 2 + int(np.count_nonzero(terms > _LEFT_OUT * (1 + terms.max())))
    if length >= _MOST_TERMS:
        return total
    steepest = 1.000001 * max(ratios[length], step if top is None else greatest)
    unit = Fraction(2) ** math.frexp(greatest)[1]
    coefficients = _coefficients(top, bottom, drift, unit, length)
    if coefficients is None or not steepest < 0.99:
        return total
    left_out = terms[length - 1] / (1 - steepest) / (1 + terms[: length - 1].sum())
    found, share = _positive_polynomial(coefficients, y.middle.times(1 / float(unit)))
    share += length * y.share() + (left_out + compensated.ERROR)
    total.middle.value[places], total.middle.correction[places] = found.value, found.correction
    total.radius[places] = np.where(share < 2.0**-30, share * found.value, np.inf)
    return total


def _coefficients(
    top: Fraction | None, bottom: Fraction, drift: Fraction | None, unit: Fraction, length: int
) -> Pair | None:
    """Of the first `length` terms' sum, in powers of y/unit, to a relative `compensated.ERROR`."""
    if drift is None:
        steps = Steps(unit, [] if top is None else [(top, 1)], [(bottom, 1)])
        run = compensated.masses(arb(1), steps, length)
        return run and Pair.of_sum(run[0].value, run[0].correction).shifted(run[1])
    p, start, step, scale = arb_poly([1]), to_ball(bottom), to_ball(drift), to_ball(unit)
    for n in reversed(range(length - 1)):
        p = p * arb_poly([n * step / (start + n), scale / (start + n)]) + 1
    if min(c.rel_accuracy_bits() for c in p.coeffs()) < compensated.START_BITS:
        return None
    found = list(map(Pair.of_ball, p.coeffs()))
    return Pair(np.array([c.value for c in found]), np.array([c.correction for c in found]))


def _positive_polynomial(coefficients: Pair, u: Pair) -> tuple[Pair, Any]:
    """For 0 < u ≤ 1 and under 256 coefficients, the first at least 1; and the relative error.

    Each high term is rounded under 2m times in doubles, where m counts the coefficients, and moves
    by under m·2^-52 of itself for want of u's correction. The low terms take that correction by
    their derivative. What that and the pairs lose is under 2^-84 of the sum.
    """
    values, powers = coefficients.value, np.arange(coefficients.value.size)
    rests = (values * u.value.max() ** powers)[::-1].cumsum()
    paired = int(np.count_nonzero(rests > _IN_DOUBLES * rests[-1]))
    high = pairs.plain_horner(values[: paired - 1 : -1].tolist(), u.value)
    low = list(map(Pair, values[:paired].tolist(), coefficients.correction.tolist()))
    total = pairs.horner(high, low, u.value)
    slope = pairs.plain_horner((values * powers)[paired - 1 : 0 : -1].tolist(), u.value)
    share = 2.0**-51 * values.size * high * u.value**paired / total.value + 2.0**-84
    return Pair.of_sum(total.value, total.correction + slope * u.correction), share
