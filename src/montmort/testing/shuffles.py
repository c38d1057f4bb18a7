"""Test permutations against independent, uniformly random orders."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.laws.fixed_points import FixedPoints
from montmort.parameters import Number, shown
from montmort.testing.parts import permutations as checks
from montmort.testing.parts.dependence import RESEEDED, order_part, sorted_part
from montmort.testing.parts.fine_structure import evenness
from montmort.testing.parts.results import NO_OBJECTION, Part, SampleEvidence, assertion
from montmort.testing.parts.selections import in_dictionary_order
from montmort.testing.parts.strata import GROUPS_NOTE, MAX_GROUPS, group_counts, strata_part
from montmort.testing.parts.whole_law import number_parts
from montmort.testing.samples.rows import (
    copied_rows,
    group_numbers,
    not_permutations,
    numbered_rows,
)
from montmort.testing.samples.stream import Stream
from montmort.testing.samples.tally import counted_rows, tally, tally_rows
from montmort.testing.statistics.bounds import Integers
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.text import counted

_MAX_RANKED = 20  # 20! is the last factorial to fit 64 bits
_HEAD = 2**21  # items, in the first rows, that the costlier checks look at
_STRIDE = 24  # shares a factor with most numbers of workers


def is_shuffled(
    permutations: Iterable[Any], alpha: Number = ALPHA, *, groups: Any = None
) -> SampleEvidence:
    """Evidence that each row is an independent, uniformly random order of the same distinct items.

    A correct shuffle fails with chance at most `alpha`. `permutations` is a sequence of rows in
    the order of making, or a mapping from tuple to count. An item's own place is its place in
    sorted order. `groups` gives each item's class, in that order or as a mapping, and the test
    then also looks for classes that are spread too evenly or kept together.

    >>> import numpy as np
    >>> rng = np.random.default_rng(1)
    >>> mm.testing.is_shuffled([rng.permutation(52) for _ in range(200)]).passed
    True
    """
    budget, times = Budget(chance("alpha", alpha)), None
    if isinstance(permutations, Mapping):
        permutations, times = counted_rows(permutations, "permutations")
    rows = copied_rows(permutations)
    trials, n = len(rows) if times is None else int(times.sum()), len(rows[0])
    claimed = f"each permutation is a uniformly random order of {n:,} items"
    if isinstance(rows, list):
        for number, row in enumerate(rows):
            if len(row) != n:
                fault = f"permutation {number} has {counted(len(row), 'item')}, not {n:,}"
                return SampleEvidence(claimed, [Part([fault])], trials, budget.alpha)
    if n < 2:
        raise InvalidArgument(f"permutations must be of two or more items, not {n}")
    table, labels = numbered_rows(rows)
    places = np.ascontiguousarray(np.argsort(table, axis=1), np.int64)
    ordered = np.take_along_axis(table, places, axis=1)
    if objections := not_permutations(ordered, labels):
        return SampleEvidence(claimed, [Part(objections)], trials, budget.alpha)

    items, orders = labels or ordered[0].tolist(), checks.Orders(places, times)
    # The checks that name a cause come first.
    fault = f"permutations repeat an earlier one; {RESEEDED}"
    parts = [
        checks.repeats_part(orders, budget.part(0.03), fault),
        *_patterns(orders, budget.part(0.14), "sorted order"),
        *_as_counted(places, times, items, budget.part(0.61)),
    ]
    in_order = times is None and not in_dictionary_order(table)
    if groups is not None:
        numbers = group_numbers(groups, items, in_order=in_order)
        parts += _by_group(places, numbers, budget.part(0.08))
    if in_order and n >= 2 * _STRIDE:
        parts.append(_strided(places[:128], budget.part(0.02)))
    if in_order and trials > 1:
        parts += _in_turn(places[: max(_HEAD // n, 2)], places, budget.part(0.12))
    elif times is None and trials > 1:
        parts.append(sorted_part("permutations"))
    text = (
        "no orders were repeated, no items stayed together and no parity was favoured, beyond "
        "chance"
    )
    return SampleEvidence(claimed, [*parts, Part.note(text)], trials, budget.alpha)


assert_shuffled = assertion(
    "assert_shuffled",
    is_shuffled,
    """
    >>> mm.testing.assert_shuffled(["abc", "bca", "cab"] * 100)
    Traceback (most recent call last):
    AssertionError: It is not so that each permutation is a uniformly random order...
    """,
)


def _as_counted(
    places: Integers, times: Integers | None, items: list[Any], budget: Budget
) -> Iterator[Part]:
    """Where each item lands, the fixed points and the whole orders."""
    n = len(items)

    def landing(key: int) -> str:
        return f"item {shown(items[key // n])} at position {key % n}"

    landed, event = tally_rows(places + n * np.arange(n), times), "item landed in each position"
    yield checks.equally_often(landed, n * n, n, budget.part(0.34), landing, event)
    fixed, things = tally_rows(_fixed_points(places), times), "items left in place"
    form = "an order with {} of the items left in place"
    yield from number_parts(fixed, FixedPoints(n=n), budget.part(0.34), things, "permutation", form)
    first = f"places of item {shown(items[0])}"
    yield evenness(tally_rows(places[:, 0], times), n, budget.part(0.04), first)
    if n <= _MAX_RANKED:
        ranks, size = tally_rows(checks.ranks_of(places), times), math.factorial(n)
        name, event = partial(checks.name_order, items=items), "whole order came up"
        yield checks.equally_often(ranks, size, size, budget.part(0.14), name, event)
        yield evenness(ranks, size, budget.part(0.14), "orders")


def _fixed_points(places: Integers) -> Any:
    return np.count_nonzero(places == np.arange(places.shape[1]), axis=1)


def _patterns(orders: checks.Orders, budget: Budget, base: str) -> Iterator[Part]:
    yield checks.together_part(orders, budget.part(0.45), f"neighbours in {base}")
    yield checks.pairs_part(orders, budget.part(0.3), base)
    yield checks.parity_part(orders, budget.part(0.25), base)


def _in_turn(head: Integers, places: Integers, budget: Budget) -> Iterator[Part]:
    """The rearrangements from each row to the next are uniform and independent too."""
    moves = np.empty_like(head[1:])
    np.put_along_axis(moves, head[:-1], head[1:], axis=1)
    n, steps = places.shape[1], checks.Orders(moves)
    fault = (
        "permutations rearrange the one before in a way that was already seen; is the generator "
        "seeded again for each?"
    )
    yield checks.repeats_part(steps, budget.part(0.1), fault)
    yield from _patterns(steps, budget.part(0.4), "the previous order")
    kept, things = tally(_fixed_points(moves)), "items that kept their places"
    law, form = FixedPoints(n=n), "an order with {} of the items where they were the time before"
    for part in number_parts(kept, law, budget.part(0.25), things, "permutation", form):
        yield part.quiet()
    summary = checks.ranks_of(head) if n <= _MAX_RANKED else places[:, 0].copy()
    yield order_part(Stream(summary), budget.part(0.25), "permutations").quiet()


def _spread(
    places: Integers, groups: Integers, pieces: Integers, budget: Budget, where: str = ""
) -> Part:
    """How the groups of the items are spread over the pieces into which the places are divided."""
    width = int(groups.max()) + 1
    table = group_counts((width * pieces)[places] + groups, width * (int(pieces.max()) + 1))
    return strata_part(table.reshape(-1, width), budget, where, trials=len(places))


def _strided(places: Integers, budget: Budget) -> Part:
    """Whether an item's remainder goes with its place's, as when each worker keeps every kth."""
    remainders = np.arange(places.shape[1]) % _STRIDE
    if not _spread(places, remainders, remainders, budget).objections:
        return NO_OBJECTION
    fault = "items at a fixed stride in sorted order land at a fixed stride"
    return Part([f"{fault}; does each worker shuffle only its own share?"])


def _by_group(places: Integers, groups: Integers, budget: Budget) -> Iterator[Part]:
    alike = checks.Orders(places[:, np.argsort(groups, kind="stable")])
    yield checks.together_part(alike, budget.part(0.2), "items of one group")
    n, width = alike.n, min(int(groups.max()) + 1, MAX_GROUPS)
    head, groups = places[: max(_HEAD // n, 1)], groups % MAX_GROUPS
    counts = [2, *(2 * 4**power for power in range(1, 12) if 2 * 4**power * width <= n)]
    for count in counts:
        where = f"over runs of about {n // count:,} items, the groups"
        runs = np.arange(n) * count // n
        part = _spread(head, groups, runs, budget.part(0.8 / len(counts)), where)
        if part.objections:
            yield part
            return
    yield GROUPS_NOTE
