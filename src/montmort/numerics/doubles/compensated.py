"""Runs of masses and their sums in vectorised doubles, with every rounding error carried along.

With u = 2^-53, a step of the recurrence has at most 12 relative errors of u; 2^13 steps total under
2^-36, whose square is under 2^-72. The corrections' own roundings add under 2^13·u·2^-36 = 2^-76,
and the certified start 2^-90. So `ERROR` covers all.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.numerics.balls import log2_size
from montmort.numerics.doubles.pairs import Pair, product_error, sum_error
from montmort.numerics.mass_ratios import Steps
from montmort.real import to_ball

MAX_LENGTH = 2**13
ERROR = 2.0**-71
START_BITS = 90


def _is_in_range(start: int | Fraction) -> bool:
    return start < 2**104 if start.denominator == 1 else start < 2**52 and start % 1 > 2.0**-100


def _counts(start: int | Fraction, steps: NDArray[np.float64]) -> tuple[Any, Any]:
    """start + steps as doubles, and their relative errors. No sum is below 0."""
    if start.denominator > 1:  # The whole parts are added first, so that nothing cancels.
        wholes, part = float(start // 1) + steps, Pair.of_ball(to_ball(start % 1))
        total = wholes + part.value
        return total, (sum_error(wholes, part.value, total) + part.correction) / total
    start = start.numerator
    base = float(start)
    if start < 2**52:
        return base + steps, 0.0
    rest = (start - int(base)) + steps
    total = base + rest
    return total, sum_error(base, rest, total) / total


def masses(first: arb, terms: Steps, length: int) -> tuple[Pair, Any] | None:
    """`first` times the first `length` terms, as values from 1/2 to 2 and their powers of two.

    None if they leave the range that is safe.
    """
    factor, starts = to_ball(terms.factor), [c for c, _ in (*terms.above, *terms.below)]
    in_range = 2.0**-200 < factor < 2.0**200 and len(starts) <= 4 and all(map(_is_in_range, starts))
    if not in_range or length > MAX_LENGTH or first.rel_accuracy_bits() < START_BITS:
        return None
    if (shift := log2_size(first) - 1) < -(2**52):
        return None
    start, constant = Pair.of_ball(first * arb((1, -shift))), Pair.of_ball(factor)
    # The first place holds the start, and place t the ratio that leads to term t.
    steps = np.arange(-1.0, length - 1)
    steps[0] = 0
    ratio: Any = constant.value
    drift: Any = constant.correction / constant.value
    for c, sign in terms.above:
        top, error = _counts(c, steps if sign > 0 else -steps)
        before, ratio = ratio, ratio * top
        drift = drift + error + product_error(before, top, ratio) / ratio
    for c, sign in terms.below:
        bottom, error = _counts(c, steps if sign > 0 else -steps)
        before, ratio = ratio, ratio / bottom
        back = ratio * bottom
        drift = drift - error + ((before - back) - product_error(ratio, bottom, back)) / before
    if not starts:
        ratio, drift = np.full(length, ratio), np.full(length, drift)
    ratio[0], drift[0] = start.value, start.correction / start.value
    # Powers of two are taken out as the product goes, which is exact and keeps it near 1.
    exponents = np.rint(np.log2(ratio).cumsum())
    taken = -exponents
    taken[1:] += exponents[:-1]
    ratio = np.ldexp(ratio, taken.astype(np.intc))
    values = ratio.cumprod()
    drift[1:] += product_error(values[:-1], ratio[1:], values[1:]) / values[1:]
    return Pair(values, values * drift.cumsum()), exponents + shift


def running_sums(values: Any, corrections: Any) -> Pair:
    totals = values.cumsum()
    lost = corrections.copy()
    lost[1:] += sum_error(totals[:-1], values[1:], totals[1:])
    return Pair(totals, lost.cumsum())
