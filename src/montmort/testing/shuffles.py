"""Test permutations against a uniformly random order."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.laws.fixed_points import FixedPoints
from montmort.parameters import Number, out_of_range, shown
from montmort.testing.fit import law_parts, target_for
from montmort.testing.parts.counting import Wording, caught_rise, rate_objections
from montmort.testing.parts.fine_structure import evenness
from montmort.testing.parts.results import Account, Part, SampleEvidence, assertion
from montmort.testing.samples.labels import label, numbered
from montmort.testing.samples.tally import (
    BadSample,
    Tally,
    Values,
    as_array,
    counted_rows,
    tally_rows,
)
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import Integers
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.text import counted

_MAX_RANKED = 20  # 20! is the last factorial to fit 64 bits
_TOPIC = "items left in place"


def is_shuffled(permutations: Iterable[Any], alpha: Number = ALPHA) -> SampleEvidence:
    """Evidence that each row is an independent, uniformly random order of the same distinct items.

    It checks where each item lands, which of two items comes first, the number of fixed points and,
    for up to 20 items, the whole orders. A correct shuffle fails with chance at most `alpha`. An
    item's own place is its place in sorted order. `permutations` may also be a mapping from tuple
    to count.
    """
    budget, times = Budget(chance("alpha", alpha)), None
    if isinstance(permutations, Mapping):
        permutations, times = counted_rows(permutations, "permutations")
    rows = _rows(permutations)
    trials, n = len(rows) if times is None else int(times.sum()), len(rows[0])
    claimed = f"each permutation is a uniformly random order of {n:,} items"
    if isinstance(rows, list):
        for number, row in enumerate(rows):
            if len(row) != n:
                fault = f"permutation {number} has {counted(len(row), 'item')}, not {n:,}"
                return SampleEvidence(claimed, [Part([fault])], trials, budget.alpha)
    if n < 2:
        raise InvalidArgument(f"permutations must be of two or more items, not {n}")
    table, labels = _numbered(rows)
    places = np.argsort(table, axis=1)
    ordered = np.take_along_axis(table, places, axis=1)
    if objections := _malformed(ordered, labels):
        return SampleEvidence(claimed, [Part(objections)], trials, budget.alpha)

    items = labels or ordered[0].tolist()
    terms = Wording(counted(trials, "permutation"))
    fixed = tally_rows(np.count_nonzero(places == np.arange(n), axis=1), times)
    in_place = law_parts(
        fixed,
        target_for(FixedPoints(n=n), fixed),
        budget.part(1 / 3),
        _TOPIC,
        Wording(
            terms.within,
            things=f"numbers of {_TOPIC}",
            form="an order with {} of the items left in place",
        ),
    )
    parts = [
        _equally_often(
            tally_rows(places + n * np.arange(n), times),
            n * n,
            n,
            budget.part(1 / 4),
            lambda key: f"item {shown(items[key // n])} at position {key % n}",
            "item landed in each position",
            terms,
        ),
        _pairs_part(places, times, budget.part(1 / 12), terms),
        *in_place,
    ]
    if n <= _MAX_RANKED:
        orders, size = tally_rows(_ranks(places), times), math.factorial(n)
        parts += [
            _equally_often(
                orders,
                size,
                size,
                budget.part(1 / 6),
                lambda rank: _order(rank, items),
                "whole order came up",
                terms,
            ),
            evenness(orders, size, budget.part(1 / 6), "orders"),
        ]
    return SampleEvidence(claimed, parts, trials, budget.alpha)


assert_shuffled = assertion(
    "assert_shuffled",
    is_shuffled,
    """
    >>> mm.testing.assert_shuffled(["abc", "bca", "cab"] * 100)
    Traceback (most recent call last):
    AssertionError: It is not so that each permutation is a uniformly random order...
    """,
)


def _rows(permutations: Any) -> Any:
    """A table of numbers as it is, or else copies of the rows, since a shuffle may reuse a list."""
    allowed = "a sequence of shuffled sequences"
    if isinstance(permutations, str | bytes) or not np.iterable(permutations):
        raise out_of_range("permutations", permutations, allowed)
    if hasattr(permutations, "__array__"):
        permutations = as_array(permutations, "permutations")
        if permutations.ndim == 2 and permutations.size and permutations.dtype.kind in "biuf":
            return permutations
    rows: list[Any] = []
    for row in permutations:
        if not np.iterable(row):
            raise out_of_range(f"permutation {len(rows)}", row, "a sequence of items")
        rows.append(row.copy() if isinstance(row, np.ndarray) else list(row))
    if not rows:
        raise InvalidArgument("there are no permutations, so the test could not have failed")
    return rows


def _numbered(rows: Any) -> tuple[Values, list[Any]]:
    """The rows as a table of numbers and, if those stand for other items, the items."""
    if all(isinstance(item, numbers.Real) for item in rows[0]):
        table = as_array(rows, "permutations")
        if table.dtype.kind in "biuf":
            return table, []
    rows = [list(map(label, row)) for row in rows]
    number = numbered(chain.from_iterable(rows))
    return np.array([[number[item] for item in row] for row in rows]), list(number)


def _malformed(ordered: Values, labels: list[Any]) -> list[str]:
    """What is wrong with rows that, once sorted, should be the same distinct items."""
    others = np.flatnonzero((ordered != ordered[0]).any(axis=1))
    if len(repeats := np.argwhere(ordered[:, 1:] == ordered[:, :-1])):
        row, place = repeats[0]
        item = ordered[row, place].item()
        fault = f"holds {shown(labels[item] if labels else item)} more than once"
        if not len(others):
            raise BadSample(f"every permutation {fault}; to test a shuffle, give it distinct items")
        return [f"permutation {row} {fault}"]
    return [
        f"permutation {row} does not hold the same items as permutation 0" for row in others[:1]
    ]


def _equally_often(
    found: Tally,
    keys: int,
    odds: int,
    budget: Budget,
    name: Callable[[int], str],
    event: str,
    terms: Wording,
) -> Part:
    """Each of `keys` events has chance 1/`odds` in a trial, so only the extreme counts matter."""
    trials, level = found.n * odds // keys, budget.spend(ways=2 * keys)
    ends = [found.counts.argmax(), found.counts.argmin()]
    key, seen = found.values[ends], found.counts[ends]
    if len(found.values) < keys:
        key[1], seen[1] = np.count_nonzero(found.values == np.arange(len(found.values))), 0

    def account() -> Account:
        rate = np.array(1 / odds)
        least, most = map(int, bounds.accepted_counts(trials, rate, rate, level))
        return Account(
            f"each {event} {seen[1]:,} to {seen[0]:,} times ({least:,} to {most:,} would pass)",
            caught=caught_rise(name(0), 1 / odds, most, trials) if keys > odds else [],
        )

    objections = rate_objections(
        seen, trials, 1 / odds, 0, level, lambda at: name(int(key[at])), terms
    )
    return Part(objections, trials * math.log(odds) > -math.log(level), account)


def _pairs_part(places: Integers, times: Integers | None, budget: Budget, terms: Wording) -> Part:
    """Within disjoint pairs of items, which comes first is a fair and independent coin."""
    half = places.shape[1] // 2
    pairings = {
        "a pair of neighbouring items in sorted order": (
            places[:, : 2 * half : 2],
            places[:, 1::2],
        ),
        "a pair of distant items in sorted order": (places[:, :half], places[:, -half:]),
    }
    times = np.ones(len(places), np.int64) if times is None else times
    seen = np.array([times @ np.count_nonzero(a < b, axis=1) for a, b in pairings.values()])
    name, pairs = list(pairings).__getitem__, int(times.sum()) * half
    return Part(rate_objections(seen, pairs, 0.5, 0, budget.spend(ways=4), name, terms), False)


def _ranks(places: Integers) -> Integers:
    """Number each order by its Lehmer code: for each item, how many greater ones precede it."""
    columns = np.ascontiguousarray(places.T, np.int8)
    ranks = np.zeros(len(places), np.int64)
    for item, column in enumerate(columns):
        ranks = ranks * (len(columns) - item) + np.count_nonzero(
            columns[item + 1 :] < column, axis=0
        )
    return ranks


def _order(rank: int, items: list[Any]) -> str:
    order: list[str] = []
    for item in reversed(items):
        rank, greater_before = divmod(rank, len(order) + 1)
        order.insert(greater_before, shown(item))
    return f"the order ({', '.join(order)})"
