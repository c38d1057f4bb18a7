"""A law given by its values or labels, and their masses."""

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from montmort.parameters import shown
from montmort.testing.samples.grid import DOUBLE, SINGLE
from montmort.testing.samples.labels import label, listed
from montmort.testing.samples.tally import Samples, Tally, Values, exact_array, float_type
from montmort.testing.statistics.bounds import Floats, Integers
from montmort.testing.statistics.cells import Cells
from montmort.testing.targets.target import LEVELS, Target


class Ranking(NamedTuple):
    """Cells from the likeliest down, the boundaries of runs of them, and those runs."""

    order: Integers
    cuts: Integers
    runs: Cells


def by_chance(mass: Floats) -> Ranking:
    order = np.argsort(-mass, kind="stable")
    cuts = np.searchsorted(np.cumsum(mass[order]), np.concatenate([LEVELS, 1 - LEVELS]))
    cuts = np.union1d(cuts, [0, len(mass)])
    runs = Cells(np.add.reduceat(mass[order], cuts[:-1]))
    tails = np.minimum(runs.below, runs.above)[1:-1]
    return Ranking(order, cuts, Cells(runs.mass, tails * len(mass) * DOUBLE))


class Tabulated(Target):
    """A law given by its values, in order, and their masses."""

    listed = True

    def __init__(self, name: str, values: list[Any], mass: Floats, epsilon: float) -> None:
        self._is_blurred = bool(epsilon) and any(value % 1 for value in values)
        if self._is_blurred:
            values = [float(float_type(epsilon)(float(value))) for value in values]
        self.points, cell = np.unique(exact_array(values), return_inverse=True)
        self.name, self.epsilon, self.support = name, epsilon, (values[0], values[-1])
        self._cells = Cells(np.bincount(cell, mass).astype(float))

    def settled(self, found: Tally) -> Tally:
        """So 3 * 0.1 counts as 3/10. Beside 0, rounding is on the scale of the next value."""
        if not self._is_blurred:
            return found
        points, values = self.points.astype(np.float64), found.floats()
        widened = len(values) > 1 and SINGLE.holds(values[np.isfinite(values)])
        blur = 2 * max(self.epsilon, SINGLE.epsilon * widened)
        nearest = points[np.searchsorted(points[1:] / 2 + points[:-1] / 2, values)]
        size = np.maximum(abs(nearest), min(abs(points[points != 0]), default=0))
        values = np.where(abs(values - nearest) <= blur * size, nearest, values)
        values, starts = np.unique(values, return_index=True)
        return Tally(values, np.add.reduceat(found.counts, starts), found.epsilon)

    def tails(self, edges: Values) -> tuple[Floats, Floats, Floats]:
        places = np.searchsorted(self.points.astype(object), edges.astype(object), side="right")
        below, above = self._cells.below[places], self._cells.above[places]
        return below, above, np.minimum(below, above) * len(self.points) * DOUBLE

    def impossible(self, values: Values) -> Any:
        return np.array([value not in self._possible for value in values.tolist()])

    @cached_property
    def _possible(self) -> set[Any]:
        return set(self.points.tolist())

    @cached_property
    def cells(self) -> Cells:
        """The masses as given, since a difference of two tails would lose a small one."""
        return Cells(self._cells.mass, bins=self._bins(self._cells))

    @cached_property
    def ranking(self) -> Ranking:
        return by_chance(self.cells.mass)


class Labelled(Tabulated):
    """Labels stand in the table as their numbers, from the likeliest down."""

    def __init__(self, name: str, labels: list[Hashable], mass: Floats) -> None:
        order = np.argsort(-mass, kind="stable")
        super().__init__(name, list(range(len(labels))), mass[order], 0.0)
        self.labels = [labels[at] for at in order]
        self._numbers = {each: number for number, each in enumerate(self.labels)}

    def numbered(self, samples: Samples) -> tuple[Any, list[Hashable]]:
        """The samples as numbers, and the label of each number. Strangers come last."""
        numbers = dict(self._numbers)
        found = [numbers.setdefault(label(x), len(numbers)) for x in listed(samples, "samples")]
        if not isinstance(samples, Mapping):
            return np.array(found, np.int64), list(numbers)
        counts: Counter[int] = Counter()
        for number, times in zip(found, samples.values(), strict=True):
            counts[number] = counts[number] + times if number in counts else times
        return counts, list(numbers)

    def name_cells(self, start: int, stop: int) -> str:
        first, last = shown(self.labels[start]), shown(self.labels[stop - 1])
        if stop - start <= 2:
            return first if stop - start == 1 else f"{first} or {last}"
        return f"any of {stop - start:,} labels, from {first} to the less likely {last},"
