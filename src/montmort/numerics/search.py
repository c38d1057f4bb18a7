"""The search for the least whole number that passes a test."""

import math
from collections.abc import Callable
from typing import Any

_TRUSTED_PROPOSALS = 12


def least(
    is_enough: Callable[[int], Any],
    low: float,
    high: float = math.inf,
    propose: Callable[[int | None], int | None] = lambda last: None,
) -> int:
    """The least n from `low` to `high` that is enough, given that all past it are enough too.

    Either end may be infinite. `high` is taken to be enough, and is never tested.
    `propose` maps the last number tested (at
    first None) to a guess, or to None. A bad guess costs a step, and cannot change the answer.

    >>> from montmort.numerics.search import least
    >>> least(lambda n: n * n >= 10**21, 0)
    31622776602
    """
    failing: Any = low - 1
    passing: Any = high
    origin, n, step = 0 if low == -math.inf else failing, None, 0
    while failing + 1 < passing:
        step += 1
        n = propose(n) if step <= _TRUSTED_PROPOSALS or step % 2 else None
        if n is None and failing == -math.inf:
            n = 0 if passing == math.inf else passing - abs(passing) - 1
        elif n is None and passing == math.inf:
            n = failing + abs(failing - origin) + 1
        elif n is None:
            n = (failing + passing) // 2
        n = min(max(n, failing + 1), passing - 1)
        failing, passing = (failing, n) if is_enough(n) else (n, passing)
    return int(passing)


def least_each(is_enough: Callable[[Any], Any], low: Any, high: Any) -> Any:
    """`least` for NumPy arrays of ends, all searched at once. Here `high` may be tested."""
    while (low < high).any():
        middle = low + (high - low) // 2
        passes = is_enough(middle) | (low == high)
        low, high = low + (middle + 1 - low) * ~passes, high - (high - middle) * passes
    return high
