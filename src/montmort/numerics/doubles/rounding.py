"""The nearest double to a number known within an error, or NaN where that leaves a doubt."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.numerics.doubles import pairs
from montmort.numerics.doubles.pairs import Pair

Floats = NDArray[np.float64]

# Chances are scaled by 2^600, so that whatever underflows is far too small to sway a rounding.
SHIFT = 600
_SCALE = 2.0**SHIFT
_LEAST_NORMAL = 2.0 ** (SHIFT - 1022)
_SUBNORMAL_UNITS = arb((1, 1074))
_TINY = 2.0**-80


def nearest_to_ball(ball: arb) -> float:
    lower = float(ball.lower())
    if abs(lower) > sys.float_info.min:
        return lower if lower == float(ball.upper()) else math.nan
    # Arb rounds to 53 bits first, which would round a subnormal twice.
    shifted = ball * _SUBNORMAL_UNITS + 0.5
    units = None if shifted.is_integer() else shifted.floor().unique_fmpz()
    if units is None:
        return math.nan
    return math.copysign(math.ldexp(int(units), -1074), -1 if ball < 0 else 1)


def nearest(x: Pair, error: Any) -> Floats:
    """For an absolute error, and values that are not subnormal."""
    doubt = error + 2.0**-50 * np.abs(x.correction)
    below: Floats = x.value + (x.correction - doubt)
    below[below != x.value + (x.correction + doubt)] = np.nan
    return below


def nearest_chances(x: Pair, exponent: Any, error: Any, complement: Any = False) -> Floats:
    """For x·2^exponent, which has this relative error; or 1 less it, wherever `complement`.

    With an array of exponents, x is from 2^-100 to 2^200.
    """
    if complement is False and np.ndim(exponent) and exponent.min() > -900:
        return np.ldexp(nearest(x, error * x.value), exponent.astype(np.intc))  # type: ignore[no-any-return]
    x = x.shifted(exponent + SHIFT)
    # Adding the least normal number makes a value below it round on the subnormals' grid.
    is_subnormal = (x.value < _LEAST_NORMAL) & ~np.asarray(complement)
    lift = is_subnormal * _LEAST_NORMAL
    signed = x.times(1.0 - 2.0 * complement)
    total = Pair.of_sum(lift + complement * _SCALE, signed.value)
    total.correction += signed.correction
    found: Floats = nearest(total, error * x.value) - lift
    found[is_subnormal != (found < _LEAST_NORMAL)] = np.nan
    return found / _SCALE


def nearest_logs(x: Pair, exponent: Any, error: Any, complement: Any = False) -> Floats:
    """For the logs of those numbers. A relative error under 1/2 moves a log by under twice it."""
    error = np.where(error < 0.5, error, np.inf)
    logs, slip = pairs.log(x, exponent)
    found = nearest(logs, slip + 2 * error)
    if np.any(complement):
        small = Pair.of_sum(x.value, x.correction).shifted(exponent)
        logs, slip = pairs.log1p(small.times(-1))
        rest = nearest(logs, slip + (2 * error + 2.0**-100) * small.value / (1 - small.value))
        # There log(1 - x) is -x, to 2^-80 of itself.
        rest = np.where(small.value < _TINY, -nearest_chances(x, exponent, error + _TINY), rest)
        found = np.where(complement, np.where(small.value < 0.999, rest, np.nan), found)
    return found


def rounder(logarithm: bool) -> Callable[..., Floats]:
    return nearest_logs if logarithm else nearest_chances


def nearest_exps(logs: Pair, error: Any, logarithm: bool, complement: bool = False) -> Floats:
    """The same, for chances that are given by their logs, with this absolute error."""
    if logarithm and not complement:
        return nearest(logs, error)
    error = np.where(logs.value > -(2.0**21), 1.01 * np.expm1(error) + pairs.EXP_ERROR, np.inf)
    return rounder(logarithm)(*pairs.exp(logs), error, complement)
