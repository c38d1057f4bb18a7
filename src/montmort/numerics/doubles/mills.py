"""Mills' ratio M(w) = ∫ exp(-wt - t²/2) dt over t > 0, for arrays of pairs w ≥ 0.

It is a Taylor series about the nearest point of a table, with 64 points to an octave of 1 + w. The
j-th coefficient is ±m_j/j!, with m_j the j-th moment of the integrand. That is log-concave, so the
ratio of successive coefficients falls, from m₁/m₀ ≤ 2/(w + √(w² + 4)) ≤ 1.25/(1 + w) (Birnbaum,
1942). Each term is therefore under 2^-6.67 of the last. Those after the eleventh come to under
2^-73, and the fourth to the eleventh, which are summed in doubles, lose under 6u·2^-20.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.numerics.doubles.pairs import Pair, horner, plain_horner
from montmort.numerics.normal import half_moments
from montmort.real import working_precision

ERROR = 2.0**-70
MAX_ARGUMENT = 2**12
_STEPS, _TERMS, _PAIRED = 64, 11, 3


def mills_ratio(w: Pair) -> Pair:
    """M(w) to a relative `ERROR`, for 0 ≤ w ≤ 2^12."""
    fraction, octave = np.frexp(1 + w.value)
    steps = np.rint(2 * _STEPS * fraction)
    offset = w.value - (np.ldexp(steps / (2 * _STEPS), octave) - 1)
    rows = steps.astype(np.intp) + _STEPS * (octave - 2)
    table = _table(int(rows.max()) // _STEPS + 1).take(rows, axis=1)
    paired = [Pair(table[j], table[_TERMS + j]) for j in range(_PAIRED)]
    ratio = horner(plain_horner(table[_TERMS - 1 : _PAIRED - 1 : -1], offset), paired, offset)
    # M′ = wM - 1, whose cancellation costs 2^24·u² at most.
    return Pair.of_sum(ratio.value, ratio.correction + (w.value * ratio.value - 1) * w.correction)


@cache
def _table(octaves: int) -> NDArray[np.float64]:
    """A column for each point: the coefficients, and then the corrections of the first few."""
    with working_precision(128 + 2 * _TERMS * octaves):
        points = [arb((_STEPS + i, octaves - 1)) / _STEPS - 1 for i in range(_STEPS)]
        last = np.array([_column(w) for w in points]).T
    return last.copy() if octaves == 1 else np.hstack([_table(octaves - 1), last])


def _column(w: arb) -> list[Any]:
    moments = half_moments(w, arb(1), _TERMS - 1)
    series = [m / ((-1) ** j * math.factorial(j)) for j, m in enumerate(moments)]
    assert series[-1].rel_accuracy_bits() > 100
    return [*map(float, series), *(Pair.of_ball(c).correction for c in series[:_PAIRED])]
