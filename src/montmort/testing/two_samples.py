"""Test that two samples share a law, without knowing the law.

If they do, then given the pooled values, every way of dealing them into the two samples is equally
likely. So the first sample's count in any set chosen from the pooled values is hypergeometric.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.parameters import Number
from montmort.testing.parts.remainders import FEWEST_CELLS, name_pattern, patterns
from montmort.testing.parts.results import NO_OBJECTION, Account, Part, SampleEvidence, assertion
from montmort.testing.samples.labels import has_labels, label, numbered
from montmort.testing.samples.tally import BadSample, Samples, Tally, Values, float_type, tally
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import POWER, ROUNDING, Integers, log_choose, rounded_up
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.dispersion import log_uneven_deal
from montmort.testing.targets.target import LEVELS, MAX_LISTED, spelled
from montmort.text import counted, upper_bound

_GROUPS = 32


def same_law(
    a: Samples, b: Samples, alpha: Number = ALPHA, *, what: str | None = None
) -> SampleEvidence:
    """Evidence that two independent samples come from one law, discrete or continuous.

    If they do, it fails with chance at most `alpha`. `a` and `b` are sequences, or mappings from
    value to count, of numbers or else of labels such as strings, tuples and sets. `what` says what
    a sample measures.

    >>> mm.testing.same_law({"cat": 510, "dog": 490}, {"cat": 980, "dog": 1020}).passed
    True
    """
    budget, pool = Budget(chance("alpha", alpha)), _pooled(a, b)
    parts = [pool.compare_sets(budget.part(3 / 4))]
    if not parts[0].objections:
        parts.append(pool.compare_cells(budget.part(1 / 4)))
    if 2 * len(pool.labels) > pool.n_a + pool.n_b and not any(part.objections for part in parts):
        raise InvalidArgument(
            f"{len(pool.labels):,} distinct labels in {pool.n_a + pool.n_b:,} samples repeat too "
            "seldom to compare; draw more samples, or compare a number computed from each"
        )
    claimed = f"both samples{f' of {what}' if what else ''} have the same law"
    return SampleEvidence(claimed, parts, pool.n_a + pool.n_b, budget.alpha)


assert_same_law = assertion(
    "assert_same_law",
    same_law,
    """
    >>> mm.testing.assert_same_law({"cat": 700, "dog": 300}, {"cat": 500, "dog": 500})
    Traceback (most recent call last):
    AssertionError: It is not so that both samples have the same law:...
    """,
)


def _pooled(a: Samples, b: Samples) -> "_Pool":
    """Labels are replaced by their numbers."""
    both: list[Any] = [list(each) if isinstance(each, Iterator) else each for each in (a, b)]
    number: dict[Any, int] = {}
    if all(map(_is_flat, both)) and any(map(has_labels, both)):
        both = [each if isinstance(each, Mapping) else Counter(map(label, each)) for each in both]
        number = numbered(chain(*both))
        if any(isinstance(item, float) and math.isnan(item) for item in number):
            raise BadSample("one of the samples is NaN, which equals no label")
        both = [{number[item]: times for item, times in each.items()} for each in both]
    return _Pool(tally(both[0], "first samples"), tally(both[1], "second samples"), list(number))


def _is_flat(samples: Any) -> bool:
    sequence = np.iterable(samples) and not isinstance(samples, str | bytes | Set)
    return sequence and getattr(samples, "ndim", 1) == 1


class _Pool:
    """`counts` has a row for each sample. `cuts` and `groups` are fine and coarse boundaries."""

    def __init__(self, a: Tally, b: Tally, labels: list[Any]) -> None:
        self.n_a, self.n_b, self.labels = a.n, b.n, labels
        self.log_deal = rounded_up(*log_choose(a.n + b.n, a.n, -1))  # the chance of any one deal
        self.values, places = np.unique(_joined(a, b), return_inverse=True)
        self.counts = np.zeros((2, len(self.values)), np.int64)
        np.add.at(self.counts[0], places[: len(a.values)], a.counts)
        np.add.at(self.counts[1], places[len(a.values) :], b.counts)
        self.running = np.pad(self.counts.cumsum(axis=1), [(0, 0), (1, 0)])
        self.groups = self._quantiles(np.arange(1, _GROUPS) / _GROUPS)
        self.cuts = np.arange(len(self.values) + 1)
        if len(self.values) > min(MAX_LISTED, (a.n + b.n) // 2 + FEWEST_CELLS):
            commonest = self.counts.sum(axis=0).argmax()
            quantiles = self._quantiles(np.concatenate([LEVELS, 1 - LEVELS]))
            self.cuts = np.union1d(quantiles, [commonest, commonest + 1])

    def compare_sets(self, budget: Budget) -> Part:
        """Each threshold, cell, group and middle part, and the remainders of whole numbers."""
        cuts, groups, half = self.cuts, self.groups, len(self.groups) // 2
        thresholds = len(cuts) - 2
        start = np.concatenate([0 * cuts[2:], cuts[:-1], groups[:-1], groups[1:half]])
        stop = np.concatenate([cuts[1:-1], cuts[1:], groups[1:], groups[::-1][1:half]])
        seen = self.running[:, stop] - self.running[:, start]
        whole = self.values.dtype.kind in "iu" or all(type(value) is int for value in self.values)
        if whole and not self.labels and len(self.values) >= FEWEST_CELLS:
            by_pattern = np.array([patterns(self.values, counts) for counts in self.counts])
            seen = np.hstack([seen, by_pattern.astype(np.int64)])
        size, level = seen.sum(axis=0), budget.spend(0.9, ways=2 * seen.shape[1])
        n_a, n_b = self.n_a, self.n_b
        # Serfling's bound for draws without replacement, at each of fewer than n_a + n_b values.
        log_odds, more = -math.log(budget.spend(0.1, ways=2 * (n_a + n_b))), max(n_a, n_b)
        band = math.sqrt(log_odds * (1 / n_a + 1 / n_b) * (1 + 1 / more) / 2) + ROUNDING
        gaps = abs(self.running[0] / n_a - self.running[1] / n_b)

        def sighting(at: int) -> str:
            name = self._name(start[at], stop[at]) if at < len(start) else None
            return (
                f"{name or name_pattern(at - len(start))} was seen {counted(seen[0, at], 'time')} "
                f"in the first {n_a:,} samples ({seen[0, at] / n_a:.4g}) and "
                f"{counted(seen[1, at], 'time')} in the other {n_b:,} ({seen[1, at] / n_b:.4g})"
            )

        def account() -> Account:
            if not thresholds:
                return Account(f"every one of {n_a:,} and {n_b:,} samples was the same value")
            # By Hoeffding's bound, the gap that is seen falls this short of the true one so seldom.
            resolution = band + math.sqrt(-math.log1p(-POWER) * (1 / n_a + 1 / n_b) / 2)
            text = f"in {n_a:,} and {n_b:,} samples, the two cdfs differed by {gaps.max():.2g}"
            caught = [f"a gap of {upper_bound(resolution)} between the two laws' cdfs"]
            cdf = {"gap": float(gaps.max()), "accepted": band, "would_catch": min(resolution, 1)}
            return Account(text, {"cdf": cdf}, caught=caught * (resolution < 1))

        surprise = np.minimum(
            _log_dealt(seen[0], size, n_a, n_b), _log_dealt(seen[1], size, n_b, n_a)
        )
        worst = int(surprise.argmin())
        objections = [sighting(worst)] if surprise[worst] <= math.log(level) else []
        if not objections and gaps.max() >= band:
            objections = [
                f"the two cdfs differ by {gaps.max():.2g} at {self._name(0, gaps.argmax())}"
            ]
        return Part(objections, bool(self.log_deal <= math.log(level)), account)

    def compare_cells(self, budget: Budget) -> Part:
        """A likelihood ratio for many small differences, over fine cells and over coarse ones."""
        tables = [np.diff(self.running[:, boundaries]) for boundaries in (self.cuts, self.groups)]
        if log_uneven_deal(tables) - self.log_deal < -math.log(budget.spend()):
            return NO_OBJECTION
        return Part(["many values are each a little likelier in one sample than in the other"])

    def _quantiles(self, levels: Any) -> Integers:
        inner = np.searchsorted(self.running.sum(axis=0), levels * (self.n_a + self.n_b))
        return np.union1d(inner, [0, len(self.values)])

    def _name(self, start: int, stop: int) -> str:
        ends = self.values[[start, stop - 1]]
        first, last = (spelled(self.labels[end] if self.labels else end) for end in ends)
        if stop - start == 1:
            return f"a value of {first}"
        return f"a value from {first} to {last}" if start else f"a value of {last} or less"


def _joined(a: Tally, b: Tally) -> Values:
    """Both lists of values. If either was rounded to floats, so is the other."""
    if epsilon := max(a.epsilon, b.epsilon):
        with np.errstate(over="ignore"):
            values = np.append(a.floats(), b.floats()).astype(float_type(epsilon))
        whole = (
            a.values.dtype.kind == b.values.dtype.kind == "i" and abs(values).max() <= 2 / epsilon
        )
        return values.astype(np.int64 if whole else np.float64)
    same = a.values.dtype == b.values.dtype
    return np.concatenate([a.values, b.values], dtype=None if same else object)


def _log_dealt(count: Any, size: Any, n: int, other: int) -> Any:
    """At least the log chance that a hand of n gets `count` or more of `size` marked values."""
    count = np.maximum(count, size - other)
    rest = n + other - size
    log_mass = rounded_up(
        *log_choose(size, count), *log_choose(rest, n - count), *log_choose(n + other, n, -1)
    )
    ratio = (size - count) / (count + 1.0) * (n - count) / (rest - n + count + 1.0)
    return bounds.log_tail(log_mass, ratio)
