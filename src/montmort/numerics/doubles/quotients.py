"""Whole numbers over one denominator, correctly rounded."""

import math
from typing import Any

import numpy as np
from flint import arb

from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.doubles.rounding import Floats, nearest_logs, nearest_to_ball
from montmort.real import Real, log, working_precision

_FEW_LOGS = 80


def quotients(tops: Any, bottom: int, logarithm: bool = False) -> Floats:
    """The nearest doubles to tops/bottom or to their logs, for whole tops from 0 to bottom."""
    if not logarithm:
        return np.array(np.asarray(tops, np.int64 if bottom < 2**53 else object) / bottom, float)
    if len(tops) < _FEW_LOGS or bottom >= 2**62:
        with working_precision(120):
            found = np.array([nearest_to_ball((arb(int(x)) / bottom).log()) for x in tops], float)
    else:
        with np.errstate(all="ignore"):
            shares = Pair.of_whole(np.asarray(tops, np.int64)) / Pair.of_whole(bottom)
            found = nearest_logs(shares, 0, 2.0**-100)
    tops = np.asarray(tops, np.int64 if bottom < 2**62 else object)
    found[tops == 0], found[tops == bottom] = -math.inf, 0.0
    for index in np.isnan(found).nonzero()[0]:
        found[index] = float(log(Real(int(tops[index])) / bottom))
    return found
