"""Checks on a table whose rows should be independent, uniformly random permutations."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln, logsumexp

from montmort.parameters import shown
from montmort.testing.parts.counting import Wording, caught_rise, rate_objections
from montmort.testing.parts.results import NO_OBJECTION, Account, Part
from montmort.testing.samples.tally import Tally
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import Integers, log_choose, rounded_up
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.guesses import mixed
from montmort.text import counted


class Orders:
    """`places[t, i]` is where item i lands in row t, and that row stands for `times[t]` trials."""

    def __init__(self, places: Integers, times: Integers | None = None) -> None:
        self.places, self.n = places, places.shape[1]
        self.times = np.ones(len(places), np.int64) if times is None else times
        self.trials = int(self.times.sum())


def _terms(trials: int) -> Wording:
    return Wording(counted(trials, "permutation"))


def equally_often(
    found: Tally, keys: int, odds: int, budget: Budget, name: Callable[[int], str], event: str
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
        seen, trials, 1 / odds, 0, level, lambda at: name(int(key[at])), _terms(trials)
    )
    return Part(objections, trials * math.log(odds) > -math.log(level), account)


def pairs_part(orders: Orders, budget: Budget, base: str) -> Part:
    """Within disjoint pairs of items, or of places, the order is a fair and independent coin.

    Riffles keep neighbouring items in order, and a sort by keys that tie does so for places.
    """
    places, half, items = orders.places, orders.n // 2, np.empty_like(orders.places)
    np.put_along_axis(items, places, np.arange(orders.n)[None, :], axis=1)
    first, second = slice(0, 2 * half, 2), slice(1, None, 2)
    pairings = {
        f"a pair of neighbouring items that kept {base}": (places[:, first], places[:, second]),
        f"a pair of distant items that kept {base}": (places[:, :half], places[:, -half:]),
        f"a pair of neighbouring places that held {base}": (items[:, first], items[:, second]),
    }
    seen = np.array([orders.times @ np.count_nonzero(a < b, axis=1) for a, b in pairings.values()])
    name, pairs, terms = list(pairings).__getitem__, orders.trials * half, _terms(orders.trials)
    return Part(rate_objections(seen, pairs, 0.5, 0, budget.spend(ways=6), name, terms), False)


def parity_part(orders: Orders, budget: Budget, base: str) -> Part:
    """A permutation of n items with c cycles takes n - c swaps, which is even half the time."""
    (rows, n), size = orders.places.shape, orders.places.size
    targets = (orders.places + n * np.arange(rows)[:, None]).ravel().astype(np.int32)
    graph = csr_array((np.ones(size), targets, np.arange(size + 1, dtype=np.int32)), (size, size))
    count, cycle = connected_components(graph, connection="strong")
    trial = np.zeros(count, np.int64)
    trial[cycle] = np.arange(size) // n
    seen = np.array([orders.times @ ((n - np.bincount(trial)) % 2)])
    name = f"an order that is an odd number of swaps from {base}"
    level, terms = budget.spend(ways=2), _terms(orders.trials)
    return Part(rate_objections(seen, orders.trials, 0.5, 0, level, lambda _: name, terms), False)


def repeats_part(orders: Orders, budget: Budget, fault: str) -> Part:
    """Each trial repeats an earlier one with chance under trials/n!. A hash says which may."""
    places, trials, n = orders.places, orders.trials, orders.n
    hashes = places.view(np.uint64) @ mixed(np.arange(n))
    order = np.argsort(hashes)
    same = np.flatnonzero(np.diff(hashes[order]) == 0)
    are_equal = (places[order[same]] == places[order[same + 1]]).all(axis=1)
    repeats = trials - len(places) + int(are_equal.sum())
    rate = math.exp(min(rounded_up(math.log(trials), -gammaln(n + 1)), 0))
    if bounds.log_at_least(repeats, trials, rate) > math.log(budget.spend()):
        return NO_OBJECTION
    return Part([f"{repeats:,} of {trials:,} {fault}"])


def together_part(orders: Orders, budget: Budget, which: str) -> Part:
    """Pair off the items in order, and count the pairs that land within each distance."""
    places, trials, n = orders.places, orders.trials, orders.n
    widths = 2 ** np.arange(max((n // 6).bit_length(), 1))
    level, half = budget.spend(ways=len(widths)), n // 2
    distances = abs(places[:, : 2 * half : 2] - places[:, 1::2])
    weights = np.repeat(orders.times, half) if trials > len(places) else None
    seen = np.cumsum(np.bincount(distances.ravel(), weights, n + 1))[widths]
    ways = 2.0 * widths * n - widths * (widths + 1.0)
    expected = trials * half * ways / (n * (n - 1))
    excess = np.sqrt(seen) - np.sqrt(expected)
    at = int(excess.argmax())
    if excess[at] < 1 or _log_near(seen[at], expected[at], trials, n, ways[at]) > math.log(level):
        return NO_OBJECTION
    return Part(
        [
            f"{which} stay together: {seen[at]:,.0f} pairs landed within {widths[at]:,} of each "
            f"other, and about {expected[at]:,.0f} were expected; are only blocks or batches "
            "shuffled, or is the buffer too small?"
        ]
    )


def _log_near(seen: float, expected: float, trials: int, n: int, ways: float) -> float:
    """Chernoff's bound on the number S of near pairs, where a pair can land near in so many ways.

    E (1 + x)^S is the sum over r of x^r times the mean number of sets of r pairs that are all near.
    There are C(n/2, r) sets, and each lands near in at most ways^r of its n!/(n - 2r)! placings.
    """
    r = np.arange(n // 2 + 1.0)
    sets = rounded_up(*log_choose(n // 2, r), gammaln(n - 2 * r + 1), -gammaln(n + 1.0))

    def bound(x: float) -> float:
        moment = logsumexp(rounded_up(sets, r * math.log(ways * x)))
        return float(rounded_up(trials * rounded_up(moment), -seen * math.log1p(x)))

    return min(bound((seen / expected - 1) / 2**halvings) for halvings in range(8))


def ranks_of(places: Integers) -> Integers:
    """Number each order by its Lehmer code: for each item, how many greater ones precede it."""
    columns = np.ascontiguousarray(places.T, np.int8)
    ranks = np.zeros(len(places), np.int64)
    for item, column in enumerate(columns):
        ranks = ranks * (len(columns) - item) + np.count_nonzero(
            columns[item + 1 :] < column, axis=0
        )
    return ranks


def name_order(rank: int, items: list[Any]) -> str:
    order: list[str] = []
    for item in reversed(items):
        rank, greater_before = divmod(rank, len(order) + 1)
        order.insert(greater_before, shown(item))
    return f"the order ({', '.join(order)})"
