"""Brute force: visit every way in which a small experiment can go, and count its outcomes.

Each function returns a dict from outcome to count, in rising order, without the impossible ones.
Coins of chance p = a/b weigh a for heads and b - a for tails, so the counts stay whole.
"""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montmort.errors import LimitExceeded
from montmort.outcomes import in_order
from montmort.parameters import Computed, Number, count, out_of_range, probability

__all__ = [
    "drawn_exactly",
    "drawn_repeatedly",
    "fixed_points",
    "heads",
    "occupancy",
    "out_of_bag",
    "poll",
    "worst_of",
]

MAX_CASES = 2 * 10**7
MAX_LENGTH = 64
_CHUNK = 2**14


def out_of_bag(rows: Number, draws: Number | None = None) -> dict[int, int]:
    """The rows never drawn, over every sequence of `draws` from `rows`; as many, by default.

    >>> mm.enumeration.out_of_bag(rows=3)
    {0: 6, 1: 18, 2: 3}
    """
    return drawn_exactly(0, count("rows", rows, 1), draws)


def occupancy(items: Number, draws: Number | None = None) -> dict[int, int]:
    """The distinct items drawn, over every sequence of `draws` from `items`; as many, by default.

    >>> mm.enumeration.occupancy(items=6, draws=2)
    {1: 6, 2: 30}
    """
    return _items_drawn(lambda often: often >= 1, items, draws)


def drawn_exactly(times: Number, items: Number, draws: Number | None = None) -> dict[int, int]:
    """The items drawn exactly `times` times, over every sequence of `draws` from `items`.

    >>> mm.enumeration.drawn_exactly(times=1, items=3, draws=3)
    {0: 3, 1: 18, 3: 6}
    """
    return _items_drawn(count("times", times).__eq__, items, draws)


def drawn_repeatedly(items: Number, draws: Number | None = None) -> dict[int, int]:
    """The items drawn twice or more, over every sequence of `draws` from `items`.

    >>> mm.enumeration.drawn_repeatedly(items=365, draws=2)
    {0: 132860, 1: 365}
    """
    return _items_drawn(lambda often: often >= 2, items, draws)


def fixed_points(n: Number) -> dict[int, int]:
    """The items left in place, over every permutation of `n`.

    >>> mm.enumeration.fixed_points(n=4)
    {0: 9, 1: 8, 2: 6, 4: 1}
    """
    n = count("n", n)
    _check_size(n, lambda: math.factorial(n))
    places = tuple(range(n))
    orders = itertools.permutations(places)
    return in_order(Counter(sum(map(operator.eq, order, places)) for order in orders))


def poll(population: Number, successes: Number, draws: Number) -> dict[int, int]:
    """The successes, over every set of `draws` members of a `population` that holds `successes`.

    >>> mm.enumeration.poll(population=5, successes=2, draws=2)
    {0: 3, 1: 6, 2: 1}
    """
    population = count("population", population)
    successes = count("successes", successes, 0, population)
    draws = count("draws", draws, 0, population)
    _check_size(draws, lambda: max(math.comb(population, draws), population))
    members = [1] * successes + [0] * (population - successes)
    return in_order(Counter(map(sum, itertools.combinations(members, draws))))


def heads(n: Number, p: Number) -> dict[int, int]:
    """The heads, over every sequence of `n` tosses, each weighted for a chance `p` of heads.

    >>> mm.enumeration.heads(n=2, p="1/3")
    {0: 4, 1: 4, 2: 1}
    """
    return _weighted(lambda tosses: tosses.sum(axis=0), count("n", n), probability("p", p))


def worst_of(hypotheses: Number, n: Number, p: Number) -> dict[int, int]:
    """The largest deviation from n·p among `hypotheses` polls, over every table of their votes.

    Each poll has `n` voters, who say yes with chance `p`.

    >>> mm.enumeration.worst_of(hypotheses=2, n=2, p=0.5)
    {0: 4, 1: 12}
    """
    hypotheses, n, p = count("hypotheses", hypotheses, 1), count("n", n), probability("p", p)
    expected, remainder = divmod(n * p, 1)
    if remainder:
        raise out_of_range("n·p", n * p, "a whole number")
    _check_size(hypotheses, lambda: 1)

    def worst(votes: NDArray[Any]) -> Any:
        polls = votes.reshape(hypotheses, n, votes.shape[1]).sum(axis=1, dtype=np.int8)
        return abs(polls - expected).max(axis=0)

    return _weighted(worst, hypotheses * n, p)


def _items_drawn(
    wanted: Callable[[int], bool], items: Number, draws: Number | None
) -> dict[int, int]:
    """Count the items for which the number of times drawn is `wanted`."""
    items = count("items", items, 1)
    draws = items if draws is None else count("draws", draws)
    found: Counter[int] = Counter()
    for picks in _sequences(items, draws):
        copies = (picks[:, None] == picks).sum(axis=0, dtype=np.uint8)
        # An item drawn t times accounts for t of the picks that have t copies.
        drawn = {t: (copies == t).sum(axis=0, dtype=np.uint8) // t for t in range(1, draws + 1)}
        nothing = np.zeros(picks.shape[1], np.int64)
        drawn[0] = items - sum(drawn.values(), nothing)
        found.update(_tally(sum((drawn[t] for t in drawn if wanted(t)), nothing)))
    return in_order(found)


def _weighted(outcome: Callable[[NDArray[Any]], Any], coins: int, p: Fraction) -> dict[int, int]:
    if isinstance(p, Computed):
        raise p.refusal("exact weights would mislead")
    ways: Counter[int] = Counter()
    for tosses in _sequences(2, coins):
        pairs = outcome(tosses).astype(np.int64) * (coins + 1) + tosses.sum(axis=0, dtype=np.uint8)
        ways.update(_tally(pairs))
    found: Counter[int] = Counter()
    for pair, cases in ways.items():
        value, up = divmod(pair, coins + 1)
        found[value] += cases * p.numerator**up * (p.denominator - p.numerator) ** (coins - up)
    return in_order(+found)  # without the outcomes of weight 0


def _sequences(choices: int, length: int) -> Iterator[NDArray[Any]]:
    """Every sequence of choices, as the digits of its number: a column each, a chunk at a time."""
    _check_size(length, lambda: max(choices**length, choices))
    cases = choices**length
    for first in range(0, cases, _CHUNK):
        numbers = np.arange(first, min(first + _CHUNK, cases), dtype=np.uint32)
        digits = np.empty((length, numbers.size), np.min_scalar_type(choices))
        for row in digits:
            rest = numbers // choices
            row[:], numbers = numbers - rest * choices, rest
        yield digits


def _check_size(length: int, cases: Callable[[], int]) -> None:
    """The cases are counted only once the length is known to be modest."""
    if length > MAX_LENGTH or cases() > MAX_CASES:
        raise LimitExceeded(
            f"too large to enumerate: the limit is {MAX_CASES:,} cases of {MAX_LENGTH} steps each"
        )


def _tally(values: NDArray[Any]) -> dict[int, int]:
    seen, counts = np.unique(values, return_counts=True)
    return dict(zip(seen.tolist(), counts.tolist(), strict=True))
