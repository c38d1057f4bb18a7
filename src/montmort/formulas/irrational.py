"""A count from a formula that needs fractions, when a parameter is irrational."""

import itertools
from collections.abc import Callable
from typing import Any

from montmort.errors import LimitExceeded, NotRational, Undecided
from montmort.parameters import rational
from montmort.real import Real, unmarked

_BITS = (128, 1280)


def through_fractions(count: Callable[..., int], *parameters: Any) -> int | None:
    """`count`, which is monotone in each parameter, from fractions on both sides of each `Real`.

    None if every parameter is a fraction already.
    """
    for bits in _BITS:
        sides = [_sides(x, bits) for x in parameters]
        if all(len(pair) == 1 for pair in sides):
            return None
        found = {count(*corner) for corner in itertools.product(*sides)}
        if len(found) == 1:
            return found.pop()
    raise Undecided("the answer jumps at this input, or too near it to tell")


def _sides(x: Any, bits: int) -> list[Any]:
    if not isinstance(x, Real):
        return [x]
    try:
        unmarked(x).fraction()
    except (NotRational, LimitExceeded):
        anchor = int(x > 0.6)  # A level beside 1 keeps its distance from it.
        ball = (x - anchor).ball(bits)
        middle, radius = (rational("a parameter", Real(part)) for part in (ball.mid(), ball.rad()))
        return [anchor + middle - radius, anchor + middle + radius]
    return [x]
