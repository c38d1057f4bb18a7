"""log f(t) at scattered t, as pairs with a bound on each error, for f as in `MassRatios`.

Near 0 it is a Taylor polynomial. Farther out, where the log is large and so needs fewer places
after the point, it is Stirling's series.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_poly, fmpq

from montmort.numerics.balls import series_length
from montmort.numerics.doubles import pairs, rounding
from montmort.numerics.doubles.balls import Balls
from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.mass_ratios import LogConcave, MassRatios

TOLERANCE = 2.0**-72
_VISIBLE_NATS = 800
# B₂ⱼ/(2j(2j - 1)), from the highest down. From 32 on, what is left out is under 2^-72.
_STIRLING = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_LEAST_ARGUMENT = 32


def taylor(terms: LogConcave, radius: int, tolerance: float) -> tuple[arb_poly, arb]:
    """log f(t) as a polynomial in t, and a bound on its error at |t| = radius ≤ c/2.

    The coefficients have |g_j| ≤ |g₂|/cʲ⁻², so what is left out is under a
    geometric series, and shrinks with t at least as t² does.
    """
    least = terms.least_argument()
    nats = math.log(max(terms.curvature() * radius**2, 1) / tolerance)
    size = 3 + int(nats / math.log(least / radius))
    with series_length(size):
        series = terms.log_series(size, size)
    share = arb(radius) / least
    left_out = abs(series[2]) * radius**2 * share ** (size - 2) / (1 - share)
    return arb_poly([0, *series[1:]]), left_out


def evaluate(p: arb_poly, x: Any, radius: int, tolerance: float) -> tuple[Pair, float, float]:
    """p(x) for doubles |x| ≤ radius, and (a, b) such that the error is under a + b·(x/radius)².

    High terms are summed in plain doubles, as far as `tolerance` allows: the one in xʲ goes through
    at most 2j + 2 roundings. x is scaled by a power of two, which keeps the coefficients in range.
    """
    scale = 2 ** (radius - 1).bit_length()
    scaled = p(arb_poly([0, scale]))
    coefficients = [scaled[j] for j in range(max(len(p), 2))]
    values, reach = list(map(float, coefficients)), radius / scale
    sizes = [abs(value) * reach**j for j, value in enumerate(values)]
    paired, plain = len(values), 0.0
    while paired > 2 and (more := plain + paired * 2.0**-52 * sizes[paired - 1]) < tolerance:
        paired, plain = paired - 1, more
    x = x / scale
    top = pairs.plain_horner(values[: paired - 1 : -1], x)
    found = pairs.horner(top, list(map(Pair.of_ball, coefficients[:paired])), x)
    lost = (paired + 2) ** 2 * 2.0**-103
    errors = [lost * sizes[j] + float(c.rad()) * reach**j for j, c in enumerate(coefficients)]
    return found, 1.01 * sum(errors[:2]), 1.01 * (sum(errors[2:]) + plain) + 2.0**-1000


def near(terms: LogConcave, start: arb, t: Any) -> tuple[Pair, Any]:
    """start + log f(t) and its errors, for an int64 array with |t| ≤ c/2 and under 2^53."""
    radius = max(int(np.abs(t).max()), 1)
    tolerance = TOLERANCE * max(terms.curvature() * radius**2 / _VISIBLE_NATS, 1)
    p, slip = taylor(terms, radius, tolerance)
    x = t.astype(float)
    logs, fixed, growing = evaluate(p + start, x, radius, tolerance)
    return logs, fixed + (growing + 1.01 * float(slip.upper())) / radius**2 * (x * x)


def far(terms: MassRatios, start: arb, t: Any) -> tuple[Pair, Any]:
    """start + log f(t) and its errors, for any int64 array within the support.

    With y = c + s and δ the sum of Stirling's series, log Γ(y) - log Γ(c) is
    (y - 1/2)·log(1 + s/c) + s·(log c - 1) + δ(y) - δ(c). The error is infinite where y is too
    small for that series, or too far below c for the logarithm.
    """
    cells = [(a + 1, 1) for a in terms.rising] + [(b + 1, -1) for b in terms.falling]
    slope, steps = arb(fmpq(terms.top, terms.bottom)).log(), Pair.of_whole(t)
    total, error = Pair(0.0), np.zeros(t.size)
    for c, sign in cells:
        log_c = arb(c).log()
        slope -= sign * (log_c - 1)
        start += arb(c).lgamma() - (c - arb(0.5)) * log_c + c - (2 * arb.pi()).log() / 2
        s, whole = steps.times(sign), Pair.of_whole(c)
        y = whole + s
        growth, slip = pairs.log1p(s / whole)
        part = (y + Pair(-0.5)) * growth
        series = _stirling(y.value)
        total -= part + series.middle
        lost = 2.0**-96 * (np.abs(part.value) + np.abs(s.value) + np.abs(total.value))
        error += y.value * slip + lost + series.radius
        error = np.where(y.value < c * 2.0**-29, np.inf, error)
    line = steps * Pair.of_ball(slope) + Pair.of_ball(start)
    error += np.abs(steps.value) * (2.0**-98 * abs(float(slope)) + 2 * float(slope.rad()))
    return total + line, error + 2.0**-98 * abs(float(start)) + 2 * float(start.rad())


def _stirling(y: Any) -> Balls:
    """δ(y), from the double that is nearest to y."""
    series = pairs.plain_horner(_STIRLING, 1 / (y * y)) / y
    return Balls(Pair(series), np.where(y < _LEAST_ARGUMENT, np.inf, 2.0**-50 * series + 2.0**-72))


def gamma_ratio(y: Balls, d: Fraction) -> Balls:
    """log(Γ(y + d)/Γ(y)) by Stirling's series, for y and y + d that are good to 2^-90."""
    end = y + d
    powers = (end - Fraction(1, 2)) * (Balls.of(d) / y).log1p() + (y.log() - 1) * d
    return powers + _stirling(end.middle.value) - _stirling(y.middle.value)


def nearest_powers(start: arb, slope: arb, t: Any, logarithm: bool, complement: bool) -> Any:
    """exp(start + slope·t) or 1 less it, or the log of that, rounded, with NaN where in doubt.

    `start` and `slope` are negative and good to 110 bits, and t is an int64 array of t ≥ 0.
    """
    if not slope < -(2.0**-500) or not start < -(2.0**-500):
        return None
    logs = Pair.of_whole(t) * Pair.of_ball(slope) + Pair.of_ball(start)
    return rounding.nearest_exps(logs, -(2.0**-99) * logs.value, logarithm, complement)
