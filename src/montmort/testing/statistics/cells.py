"""Test counts in ordered cells against the cells' masses.

Five statistics share the false-alarm rate, by the union bound. Each is strongest somewhere:

- cdf: the largest gap between the two cdfs, for mass moved across the middle;
- rates: the count in each cell, tail and bin, for rare values;
- shape: Chernoff's bound on four orthonormal polynomials, for the mean, spread, skew and tails;
- scatter: a likelihood ratio, for small errors in many cells;
- evenness: another, for counts that fit too well.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import chdtr

from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import ROUNDING, TINY, Floats, Integers
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.dispersion import log_evenness, log_scatter

RARE = 0.005

_CLIP = 1e-4  # polynomials are flat beyond this much of each tail, or rare values would rule them
_SHAPE_GROUPS = 64
_DEGREES = 4
_TILTS = np.outer([1, -1], 2.0 ** np.arange(-22, 4.1, 1 / 8)).ravel()


class Levels(NamedTuple):
    """The false-alarm rate of each statistic."""

    cdf: float
    rates: float
    shape: float
    scatter: float
    evenness: float

    @classmethod
    def drawn(cls, budget: Budget, share: float = 1.0) -> "Levels":
        """These leave 0.17 of the budget for checks that look at more than the cells.

        Cells that the samples chose get only a `share` of it. The cdf's bound needs no such care,
        since it holds at all points at once.
        """
        rest = (budget.spend(part) * share for part in (0.25, 0.2, 0.1, 0.03))
        return cls(budget.spend(0.25), *rest)


class Alarm(NamedTuple):
    """`at` is a position in `Cells.ranges` or, for the shape, a degree less one."""

    part: Literal["cdf", "rates", "shape", "scatter", "evenness"]
    at: int
    over: bool = True


class Ranges(NamedTuple):
    """Runs of cells from `start` up to `stop`, whose true masses lie from `low` to `high`."""

    start: Integers
    stop: Integers
    mass: Floats
    low: Floats
    high: Floats


class Cells:
    """Ordered cells whose masses are known to within stated errors.

    `slack` bounds the error of the cdf at each boundary between two cells. Beyond that, a mass may
    be off by a relative 2^-50. `bins` lists the boundaries of further runs to count.
    """

    def __init__(
        self, mass: Floats, slack: Floats | float = 0.0, bins: Integers | None = None
    ) -> None:
        self.mass = mass
        self.size = len(mass)
        self.slack = np.pad(np.broadcast_to(slack, self.size - 1), 1)
        self.below = np.append(0, np.cumsum(mass))
        self.above = np.append(np.cumsum(mass[::-1])[::-1], 0)
        self.bins = np.empty(0, np.int64) if bins is None else bins

    @cached_property
    def ranges(self) -> Ranges:
        """Each cell, then the lighter side of each boundary, then each bin."""
        cells, inner = np.arange(self.size), np.arange(1, self.size)
        left = self.below[inner] <= self.above[inner]
        start = np.concatenate([cells, np.where(left, 0, inner), self.bins[:-1]])
        stop = np.concatenate([cells + 1, np.where(left, inner, self.size), self.bins[1:]])
        tails = np.minimum(self.below, self.above)[inner]
        mass = np.concatenate([self.mass, tails, self._merged(self.bins)])
        error = self.slack[start] + self.slack[stop] + mass * (stop - start + 8) * 2.0**-52
        return Ranges(start, stop, mass, np.maximum(mass - error, 0), np.minimum(mass + error, 1))

    def range_counts(self, counts: Integers) -> Integers:
        running: Integers = np.append(0, np.cumsum(counts))
        return running[self.ranges.stop] - running[self.ranges.start]

    def range_level(self, levels: Levels) -> float:
        """The false-alarm rate of one side of one range."""
        return levels.rates / (2 * len(self.ranges.mass))

    def can_fail(self, n: int, levels: Levels) -> bool:
        """Whether n samples, all in a rare tail or else the lightest cell, would raise an alarm."""
        lightest = max(self.ranges.high.min(), RARE)
        return bool(bounds.log_at_least(n, n, lightest) <= math.log(self.range_level(levels)))

    def alarms(self, counts: Integers, levels: Levels) -> Iterator[Alarm]:
        """For samples of this law, the chance of any alarm is at most the sum of the levels."""
        n, ranges, seen = int(counts.sum()), self.ranges, self.range_counts(counts)
        over = seen > n * ranges.mass
        surprise = bounds.log_surprise(seen, n, ranges.low, ranges.high)
        limit = math.log(self.range_level(levels))
        worst = int(surprise.argmin())
        if surprise[worst] <= limit:
            yield Alarm("rates", worst, over[worst])

        gaps = np.maximum(seen / n - ranges.high, ranges.low - seen / n)
        gaps = gaps[self.size : 2 * self.size - 1]
        if gaps.max(initial=0) >= bounds.cdf_band(n, levels.cdf):
            widest = self.size + int(gaps.argmax())
            yield Alarm("cdf", widest, over[widest])

        yield from self._shape_alarms(counts, n, levels.shape)

        filled = np.flatnonzero(counts)
        scatter = log_scatter(counts[filled], self.mass[filled], ranges.high[filled], self.size)
        if scatter >= -math.log(levels.scatter):
            yield Alarm("scatter", worst, over[worst])

        if self._fits_too_well(counts, n, levels.evenness):
            yield Alarm("evenness", int(self.mass.argmax()))

    def _fits_too_well(self, counts: Integers, n: int, level: float) -> bool:
        """In runs of about equal mass, at three widths. Pearson's statistic says where to look."""
        for runs in (min(n // 8, 8 * self.size), min(n // 4, 48), 6):
            cuts = np.searchsorted(self.below, (np.arange(runs) + 0.01)[1:] / max(runs, 1))
            cuts = np.concatenate([[0], np.minimum(cuts, self.size), [self.size]])
            cuts = cuts[np.diff(cuts, prepend=-1) > 0]
            mass, seen = self._merged(cuts), np.add.reduceat(counts, cuts[:-1])
            pearson = np.sum((seen - n * mass) ** 2 / (n * mass + 1e-9))
            if len(mass) > 1 and chdtr(len(mass) - 1, pearson) < 0.01:
                error = self.slack[cuts[:-1]] + self.slack[cuts[1:]]
                high = mass * (1 + np.diff(cuts) * 2.0**-52) + error
                if log_evenness(seen, mass, high) >= -math.log(level / 3):
                    return True
        return False

    def _shape_alarms(self, counts: Integers, n: int, level: float) -> Iterator[Alarm]:
        """Chernoff: P(total >= x) <= exp(n·cumulant(t) - t·x) for all t > 0, so take the best t.

        Only the lowest degree is named: a large shift disturbs the higher ones too.
        """
        groups, polynomials = self._shape
        grouped = np.add.reduceat(counts, groups[:-1])
        for degree, (scores, cumulants) in enumerate(polynomials):
            total = float(np.sum(grouped * scores))
            if np.max(_TILTS * total - n * cumulants) >= math.log(2 * len(polynomials) / level):
                yield Alarm("shape", degree, total > 0)
                return

    @cached_property
    def _shape(self) -> tuple[Integers, list[tuple[Floats, Floats]]]:
        """Boundaries of groups of cells; for each degree, their scores and bounded cumulants."""
        inner = np.flatnonzero(np.minimum(self.below, self.above) >= _CLIP)
        groups = np.array([0, *inner[:: len(inner) // _SHAPE_GROUPS + 1], self.size])
        mass = self._merged(groups)
        return groups, [
            (scores, _cumulants(scores, mass, self.slack[groups[1:-1]], self.size))
            for scores in _orthonormal(mass)
        ]

    def _merged(self, boundaries: Integers) -> Floats:
        return np.add.reduceat(np.append(self.mass, 0), boundaries)[:-1]


def cdf_resolution(n: int, levels: Levels, power: float, batches: int = 0) -> float:
    """A gap in the cdf that is caught with chance `power`, by Hoeffding's bound at that place."""
    return bounds.cdf_band(n, levels.cdf) + math.sqrt(-math.log1p(-power) / (2 * (batches or n)))


def _orthonormal(mass: Floats) -> list[Floats]:
    """Polynomials in the position, by Gram-Schmidt. Any scores give a valid test."""
    position = np.arange(len(mass)) - mass @ np.arange(len(mass))
    basis = [np.ones(len(mass))]
    for _ in range(min(_DEGREES, len(mass) - 1)):
        scores = position * basis[-1]
        for earlier in basis:
            scores -= (mass @ (scores * earlier)) * earlier
        if (norm := math.sqrt(mass @ scores**2)) < _CLIP:
            break
        basis.append(scores / norm)
    return basis[1:]


def _cumulants(scores: Floats, mass: Floats, slack: Floats, summed: int) -> Floats:
    """At least log E exp(t·score) for each tilt t, plus the rounding of t·score in a sample.

    Summing by parts, an error in the cdf moves the mean by its size times the step at that place.
    A mass is a sum of up to `summed` terms, taken in an order that NumPy does not promise.
    """
    exponents = np.outer(_TILTS, scores)
    top = exponents.max(axis=1)
    terms = np.exp(exponents - top[:, None])
    mean = (terms * mass).sum(axis=1) + (abs(np.diff(terms)) * slack).sum(axis=1) + TINY
    margin = 2 * ROUNDING * abs(exponents).max(axis=1) + summed * 2.0**-53
    return np.asarray(bounds.rounded_up(top, np.log(mean)) + margin)
