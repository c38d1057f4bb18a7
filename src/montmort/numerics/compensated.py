"""Runs of masses and their sums in vectorised doubles, with every rounding error carried along.

A number is a `Pair`: a double and a correction. The error of each product, quotient and sum of
doubles is found exactly (Dekker's product, Knuth's sum) and added to the correction, so only
products of two errors are lost. With u = 2^-53, a step of the recurrence has at most 11 relative
errors of u; 2^13 steps total under 2^-36, whose square is under 2^-72. The corrections' own
roundings add under 2^13·u·2^-36 = 2^-76, and the certified start 2^-90. So `_ERROR` covers all.
Sums are scaled by 2^600, so that whatever underflows is far too small to sway a rounding.
"""

from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.numerics.mass_ratios import MassRatios
from montmort.real import working_precision

MAX_LENGTH = 2**13
_ERROR = 2.0**-71
_START_BITS = 90
_SHIFT = 600
_SCALE = 2.0**_SHIFT
_LEAST_NORMAL = 2.0 ** (_SHIFT - 1022)
_GRID = 256


class Pair(NamedTuple):
    value: Any
    correction: Any


class MassRun(NamedTuple):
    """The masses value·(1 + drift)·2^exponent. Each value is between 1/2 and 2."""

    value: Any
    drift: Any
    exponent: Any

    def scaled(self) -> Pair:
        with np.errstate(under="ignore"):
            value = np.ldexp(self.value, np.maximum(self.exponent + _SHIFT, -2000).astype(np.intc))
            return Pair(value, value * self.drift)


def _sum_error(a: Any, b: Any, total: Any) -> Any:
    """a + b - total, exactly, where total is a + b rounded."""
    part = total - a
    return (a - (total - part)) + (b - part)


def _halves(a: Any) -> tuple[Any, Any]:
    spread = a * (2.0**27 + 1)
    top = spread - (spread - a)
    return top, a - top


def _product_error(a: Any, b: Any, product: Any) -> Any:
    """a·b - product, exactly, where product is a·b rounded."""
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _counts(start: int, steps: NDArray[np.float64]) -> tuple[Any, Any]:
    """start + steps as doubles, and their relative errors."""
    base = float(start)
    if start < 2**52:
        return base + steps, 0.0
    rest = (start - int(base)) + steps
    total = base + rest
    return total, _sum_error(base, rest, total) / total


def _pair(ball: arb) -> Pair:
    value = float(ball)
    return Pair(value, float(ball - value))


def masses(first: arb, terms: MassRatios, length: int) -> MassRun | None:
    """`first` times the first `length` terms; None if they leave the range that is safe."""
    factor = Fraction(terms.top, terms.bottom)
    in_range = 2**-200 < factor < 2**200 and max((0, *terms.rising, *terms.falling)) < 2**104
    if not in_range or length > MAX_LENGTH or first.rel_accuracy_bits() < _START_BITS:
        return None
    mantissa, shift = first.mid().man_exp()
    shift += mantissa.bit_length() - 1
    if shift < -(2**52):
        return None
    start = _pair(first * arb((1, -shift)))
    steps = np.arange(length - 1, dtype=float)
    ratio: Any = np.full(length - 1, float(factor))
    drift: Any = float(factor / Fraction(float(factor)) - 1)
    for b in terms.falling:
        top, error = _counts(b, -steps)
        before, ratio = ratio, ratio * top
        drift = drift + error + _product_error(before, top, ratio) / ratio
    for a in terms.rising:
        bottom, error = _counts(a + 1, steps)
        before, ratio = ratio, ratio / bottom
        back = ratio * bottom
        drift = drift - error + ((before - back) - _product_error(ratio, bottom, back)) / before
    # Powers of two are taken out as the product goes, which is exact and keeps it near 1.
    exponents = np.rint(np.cumsum(np.log2(np.concatenate([[start.value], ratio]))))
    ratio = np.ldexp(ratio, -np.diff(exponents).astype(np.intc))
    values = np.cumprod(np.concatenate([[start.value / 2 ** exponents[0]], ratio]))
    drift += _product_error(values[:-1], ratio, values[1:]) / values[1:]
    drifts = np.cumsum(np.concatenate([[start.correction / start.value], drift]))
    return MassRun(values, drifts, exponents + int(shift))


def cumulate(outer: arb, run: Pair, step: int) -> Pair | None:
    """`outer` and its running totals with the run, which is added backwards if `step` is -1."""
    if outer.rel_accuracy_bits() < _START_BITS:
        return None
    start, values = _pair(outer * _SCALE), run.value[::step]
    totals = np.cumsum(np.concatenate([[start.value], values]))
    errors = run.correction[::step] + _sum_error(totals[:-1], values, totals[1:])
    return Pair(totals[::step], np.cumsum(np.concatenate([[start.correction], errors]))[::step])


def _nearest(total: Any, rest: Any, doubt: Any) -> NDArray[np.float64]:
    """total + rest as a double, or NaN if an error of `doubt` could change it."""
    doubt = doubt + 2.0**-50 * np.abs(rest)
    below = total + (rest - doubt)
    return np.where(below == total + (rest + doubt), below, np.nan)


def rounded(x: Pair, complement: bool = False) -> NDArray[np.float64]:
    """The nearest doubles to x or to 1 - x, with NaN wherever the error leaves a doubt."""
    # Adding the least normal number makes a value below it round on the subnormals' grid.
    is_subnormal = (x.value < _LEAST_NORMAL) & (not complement)
    lift = is_subnormal * _LEAST_NORMAL
    offset, value, correction = (_SCALE, -x.value, -x.correction) if complement else (lift, *x)
    total = offset + value
    with np.errstate(under="ignore"):
        rest = _sum_error(offset, value, total) + correction
        nearest = _nearest(total, rest, _ERROR * x.value) - lift
        return np.where(is_subnormal == (nearest < _LEAST_NORMAL), nearest / _SCALE, np.nan)


@cache
def _grid_logs() -> NDArray[np.float64]:
    """The pairs for log(i/256), up to log 2."""
    with working_precision(128):
        return np.array([_pair((arb(max(i, 1)) / _GRID).log()) for i in range(2 * _GRID + 1)]).T


def rounded_logs(run: MassRun) -> NDArray[np.float64]:
    """The nearest doubles to the logs of a run's masses, with NaN wherever there is a doubt.

    A value is c·(1 + r), with c on the grid and |r| < 2^-8. The series for log(1 + r) is cut at
    r⁹, and its terms after r are under 2^-17 and lose under 2^-68 to rounding. With the run's own
    error, and 2^-100 of the size for the multiple of log 2, that is within the doubt.
    """
    logs, corrections = _grid_logs()
    index = np.rint(run.value * _GRID).astype(np.intp)
    centre = index / _GRID
    gap = run.value - centre
    r = gap / centre
    back = r * centre
    r_error = ((gap - back) - _product_error(r, centre, back)) / run.value
    series = r * r * np.polyval([1 / 9, -1 / 8, 1 / 7, -1 / 6, 1 / 5, -1 / 4, 1 / 3, -1 / 2], r)

    total = run.exponent * logs[-1]
    rest = _product_error(run.exponent, logs[-1], total) + run.exponent * corrections[-1]
    rest += corrections[index] + r_error + run.drift
    for part in (logs[index], r, series):
        before, total = total, total + part
        rest += _sum_error(before, part, total)
    return _nearest(total, rest, 2.0**-67 + 2.0**-100 * np.abs(total))
