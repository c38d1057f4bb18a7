"""Correctly rounded masses and tails over one run of nearby points, with NaN where in doubt.

A run costs one certified mass or tail, and then a recurrence: in compensated doubles if the law
and the range allow it, and otherwise in balls.
"""

import math
import sys
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.laws.base.discrete import DiscreteLaw
from montmort.numerics import compensated
from montmort.real import working_precision

BITS = 120
_WORTH_VECTORS = 48
_SUBNORMAL_UNITS = arb((1, 1074))


def masses(law: DiscreteLaw, run: NDArray[Any], logarithm: bool) -> Any:
    span, places = _span(run)
    with working_precision(BITS):
        if fast := _compensated(law, span):
            found = (
                compensated.rounded_logs(fast) if logarithm else compensated.rounded(fast.scaled())
            )
            return found[places]
        balls = map(law._masses(span).__getitem__, places.tolist())
        return _to_doubles(map(_log, balls) if logarithm else balls)


def tails(law: DiscreteLaw, run: NDArray[Any], side: bool, upper: bool, logarithm: bool) -> Any:
    """The run lies on the upper `side` of the centre or not; masses are added from its far end."""
    span, places = _span(run)
    step = -1 if side else 1
    with working_precision(BITS):
        outer = law._tail(span[::step][0], side).ball()
        fast = None if logarithm else _compensated(law, span[1:])
        if fast and (totals := compensated.cumulate(outer, fast.scaled(), step)):
            return compensated.rounded(totals, complement=side != upper)[places]
        inner = law._masses(span[1:]) if span[1:] else []
        balls = list(accumulate(inner[::step], initial=outer))[::step]
        small = map(balls.__getitem__, places.tolist())
        if side == upper:
            return _to_doubles(map(arb.log, small) if logarithm else small)
        return _to_doubles((-tail).log1p() if logarithm else 1 - tail for tail in small)


def _span(run: NDArray[Any]) -> tuple[range, NDArray[np.int64]]:
    return range(int(run[0]), int(run[-1]) + 1), (run - run[0]).astype(np.int64)


def _compensated(law: DiscreteLaw, span: range) -> compensated.MassRun | None:
    if len(span) < _WORTH_VECTORS or (ratios := law.mass_ratios(span[0])) is None:
        return None
    return compensated.masses(law._masses(span[:1])[0], ratios, len(span))


def _log(mass: arb) -> arb:
    return arb.neg_inf() if mass.is_zero() else mass.log()


def _to_doubles(balls: Iterable[arb]) -> list[float]:
    return list(map(_to_double, balls))


def _to_double(ball: arb) -> float:
    """The double to which every point of the ball rounds, or NaN."""
    lower = float(ball.lower())
    if abs(lower) > sys.float_info.min:
        return lower if lower == float(ball.upper()) else math.nan
    # Arb rounds to 53 bits first, which would round a subnormal twice.
    shifted = ball * _SUBNORMAL_UNITS + 0.5
    units = None if shifted.is_integer() else shifted.floor().unique_fmpz()
    return math.nan if units is None else math.ldexp(int(units), -1074)
