"""Tables that meet a statement's declarations, at one point of its parameters.

Variables that are not declared independent may share a block. A block's chances solve linear
equations, so the declared moments hold exactly, and the blocks are independent.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement, permutations

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NULL
from montmort.derive.language.terms import Term
from montmort.derive.probability.notation.terms import has_sign
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.model import Declared
from montmort.derive.probability.search.tables import (
    Demand,
    NoTable,
    Table,
    Unit,
    exactly,
    joint,
    solved,
    whole,
)

MAX_VALUES, MAX_SHUFFLED = 40, 6
_STEPS = [fmpq(*x) for x in [(1, 1), (2, 1), (1, 2), (3, 1), (1, 4), (5, 1), (1, 10), (10, 1)]]
# Some values, and a mean.
Grid = tuple[list[fmpq], fmpq | None]


class Builder:
    """`marks` are values that are worth trying."""

    def __init__(
        self, given: Hypotheses, point: balls.Point, units: set[Unit], marks: Sequence[fmpq]
    ) -> None:
        self.given, self.point, self.marks = given, point, marks
        self.units = sorted({each for unit in units for each in self._needs(unit, units)})
        copies = [unit for unit in self.units if self._declared(unit).kind == "iid"]
        # Of independent copies, only the first is chosen freely.
        self.first = {unit.name: unit.indices[0] for unit in reversed(copies)}
        self.free = [u for u in self.units if u not in copies or u.indices[0] == self.first[u.name]]
        self.shuffled = [unit for unit in self.free if self._declared(unit).kind == "shuffle"]
        self.others = [unit for unit in self.free if unit not in self.shuffled]
        are_apart = all(self._are_apart(*pair) for pair in combinations(self.others, 2))
        # Whether there is only one table.
        self.is_fixed = are_apart and all(self._declared(unit).law for unit in self.others)

    def _needs(self, unit: Unit, units: set[Unit]) -> list[Unit]:
        """Those that must be built along with it."""
        declared = self._declared(unit)
        if declared.kind == "shuffle" or "covariance" in declared.known:
            if (size := whole(declared.sizes[0], self.point)) > MAX_SHUFFLED:
                raise NoTable
            return [Unit(unit.name, (i + 1,)) for i in range(size)]
        rests = {other.indices[1:] for other in units if other.name == unit.name}
        return [Unit(unit.name, (*unit.indices[:1], *rest)) for rest in rests]

    def _declared(self, unit: Unit) -> Declared:
        return self.given.declared[unit.name].at(*unit.indices)

    def _groups(self, unit: Unit, groups: list[list[Term]]) -> set[int]:
        def holds(x: Term) -> bool:
            indices = (whole(index, self.point) for index in x.args)
            return x.label == unit.name and all(i == unit.indices[0] for i in indices)

        return {i for i, group in enumerate(groups) if any(map(holds, group))}

    def _are_apart(self, a: Unit, b: Unit) -> bool:
        places = ((self._groups(a, each), self._groups(b, each)) for each in self.given.partitions)
        unlinked = a.name == b.name and a.name in self.given.unlinked
        return unlinked or any(i != j for one, other in places for i in one for j in other)

    def tables(self, draw: random.Random, demands: Sequence[Demand]) -> list[Table]:
        """Independent tables that cover the units."""
        grids: dict[object, Grid] = {}
        found = [self._block(units, draw, demands, grids) for units in self._blocks(draw)]
        if draw.random() < 0.5:
            found = self._entangled(found, draw)
        for name in dict.fromkeys(unit.name for unit in self.shuffled):
            own = tuple(unit for unit in self.shuffled if unit.name == name)
            orders = list(permutations(fmpq(i + 1) for i in range(len(own))))
            if any(self._are_apart(*pair) for pair in combinations(own, 2)):
                raise NoTable
            found.append(Table(own, [(order, fmpq(1, len(orders))) for order in orders]))
        for name, first in sorted(self.first.items()):
            own = tuple(unit for unit in self.free if unit.name == name)
            (rows,) = (table.marginal(own).rows for table in found if own[0] in table.units)
            for i in sorted({u.indices[0] for u in self.units if u.name == name} - {first}):
                found.append(Table(tuple(Unit(name, (i, *u.indices[1:])) for u in own), rows))
        return found

    def _blocks(self, draw: random.Random) -> list[list[Unit]]:
        blocks, joining = list[list[Unit]](), draw.choice((1, 1, 0.5, 0))
        for unit in self.others:
            is_tied = "covariance" in self._declared(unit).known or len(unit.indices) > 1
            tied = [each for each in blocks if is_tied and each[-1].name == unit.name]
            open_to = [each for each in blocks if not any(self._are_apart(unit, u) for u in each)]
            if tied or (open_to and draw.random() < joining):
                draw.choice(tied or open_to).append(unit)
            else:
                blocks.append([unit])
        pairs = (pair for block in blocks for pair in combinations(block, 2))
        twice = (self._groups(u, each) for u in self.units for each in self.given.partitions)
        if any(self._are_apart(*pair) for pair in pairs) or any(len(each) > 1 for each in twice):
            raise NoTable
        return blocks

    def _block(
        self,
        units: list[Unit],
        draw: random.Random,
        wanted: Sequence[Demand],
        grids: dict[object, Grid],
    ) -> Table:
        variables = {unit.variable for unit in units}
        demands = [(term, mean) for term, mean in wanted if term.free and term.free <= variables]
        axes, means = {}, {}
        for unit in units:
            declared, x = self._declared(unit), unit.variable
            if declared.law:
                masses = self._masses(declared)
                axes[unit] = sorted(value for value in masses if masses[value])
                demands += [(has_sign(x - value, NULL), masses[value]) for value in axes[unit]]
                continue
            is_shared = "covariance" in declared.known or draw.random() < 0.8
            key = (unit.name, *declared.parts) if is_shared else unit
            axes[unit], mean = grids[key] = grids.get(key) or self._grid(declared, draw)
            if mean is not None:
                means[unit] = mean
                demands.append((x, mean))
        for a, b in combinations_with_replacement(means, 2):
            spread = self._declared(a).known.get("variance" if a == b else "covariance")
            if spread and a.name == b.name:
                product = exactly(spread, self.point) + means[a] * means[b]
                demands.append((a.variable * b.variable, product))
        return solved(axes, demands, draw)

    def _masses(self, declared: Declared) -> dict[fmpq, fmpq]:
        shape, masses = declared.shape, defaultdict[fmpq, fmpq](fmpq)
        rows = shape.table
        if shape.is_finite and shape.weight and shape.low and shape.high:
            values = range(whole(shape.low, self.point), whole(shape.high, self.point) + 1)
            rows = [(t.term(k), shape.weight(t.term(k))) for k in values[: MAX_VALUES + 1]]
        if not 0 < len(rows) <= MAX_VALUES:
            raise NoTable
        for value, chance in rows:
            masses[exactly(value, self.point)] += exactly(chance, self.point)
        if min(masses.values()) < 0:
            raise NoTable
        return masses

    def _grid(self, declared: Declared, draw: random.Random) -> Grid:
        """Values in the declared range, on which the declared moments are likely to be met."""
        low, high, mean, variance = (
            exactly(declared.known[key], self.point) if key in declared.known else None
            for key in ("low", "high", "mean", "variance")
        )

        def inside(values: list[fmpq]) -> list[fmpq]:
            return [x for x in values if (low is None or x >= low) and (high is None or x <= high)]

        steps = _STEPS[: draw.choice((1, 3, 8))]
        centres = sorted({*self.marks, *(x for x in (mean, low, high) if x is not None)})
        pool = [*centres, *(x + side * draw.choice(steps) for x in centres for side in (1, -1))]
        if low is not None and high is not None:
            pool += [low + (high - low) * fmpq(i, 4) for i in (1, 2, 3)]
        if not (pool := inside(pool)):
            raise NoTable
        values = draw.sample(pool, min(len(pool), draw.choice((2, 2, 3, 4))))
        if mean is None and variance is not None:
            mean = draw.choice(pool)
        if mean is not None:
            sides = ([x for x in pool if side * (x - mean) > 0] or [mean] for side in (1, -1))
            values[:2] = ends = draw.sample([draw.choice(each) for each in sides], 2)
            if variance is not None:  # With ends[0], this value gives exactly that variance.
                values[1] = mean + variance / ((mean - ends[0]) or 1)
                values += [mean] * (len(values) > 2)
        return sorted(set(inside(values))), mean

    def _entangled(self, tables: list[Table], draw: random.Random) -> list[Table]:
        """Three variables that are declared independent only in pairs need be no more than that."""
        lone = [
            x for x in tables if len(x.units) == 1 and x.units[0].name not in self.given.unlinked
        ]
        if len(lone) < 3:
            return tables
        three = draw.sample(lone, 3)
        axes = {table.units[0]: [x for (x,), _ in table.rows] for table in three}
        if any(all(self._groups(unit, each) for unit in axes) for each in self.given.partitions):
            return tables
        demands = [
            (has_sign(a.units[0].variable - x, NULL) * has_sign(b.units[0].variable - y, NULL), p)
            for a, b in combinations(three, 2)
            for (x, y), p in joint([a, b]).rows
        ]
        return [*(table for table in tables if table not in three), solved(axes, demands, draw)]
