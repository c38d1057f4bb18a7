"""Small joint tables, in exact fractions."""

import random
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.terms import Term
from montmort.derive.probability.search.simplex import solution

MAX_CELLS, MAX_OUTCOMES = 130, 1300
_MIXTURES = [(1,), (1,), (1, 1), (1, 1), (1, 3), (1, 1, 1), (1, 2, 2, 5), (1,) * 8, (1, 999)]

# A term in the variables of some units, and the mean that it must have.
Demand = tuple[Term, fmpq]


class NoTable(Exception):
    """None was found this time."""


class Unit(NamedTuple):
    """One random variable."""

    name: str
    indices: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.name}{list(self.indices) if self.indices else ''}"

    @property
    def variable(self) -> Term:
        return t.variable(f"#unit {self}")


class Table(NamedTuple):
    """Each row of values, with its chance. None is 0."""

    units: tuple[Unit, ...]
    rows: list[tuple[tuple[fmpq, ...], fmpq]]

    def marginal(self, units: Sequence[Unit]) -> "Table":
        places = [self.units.index(unit) for unit in units]
        rows: dict[str, tuple[tuple[fmpq, ...], fmpq]] = {}
        for values, chance in self.rows:
            kept = tuple(values[i] for i in places)
            key = repr(kept)  # To hash a fraction is far slower.
            rows[key] = kept, chance + rows[key][1] if key in rows else chance
        return Table(tuple(units), list(rows.values()))

    def __str__(self) -> str:
        def listed(parts: Sequence[object]) -> str:
            return f"({', '.join(map(str, parts))})" if len(parts) > 1 else str(parts[0])

        rows = (f"{listed(values)} with chance {p}" for values, p in sorted(self.rows))
        return f"{listed(self.units)} is {', '.join(rows)}"


def joint(tables: Sequence[Table]) -> Table:
    """Of independent tables."""
    if prod(len(table.rows) for table in tables) > MAX_OUTCOMES:
        raise NoTable
    rows: list[tuple[tuple[fmpq, ...], fmpq]] = [((), fmpq(1))]
    for table in tables:
        rows = [(a + b, p * q) for a, p in rows for b, q in table.rows]
    return Table(tuple(unit for table in tables for unit in table.units), rows)


def exactly(term: Term, point: balls.Point) -> fmpq:
    try:
        value = balls.evaluate(term, point)
    except (balls.Unknown, KeyError):
        raise NoTable from None
    if not isinstance(value, fmpq):
        raise NoTable
    return value


def whole(term: Term, point: balls.Point) -> int:
    if (value := exactly(term, point)).q != 1:
        raise NoTable
    return int(value.p)


def solved(axes: dict[Unit, list[fmpq]], demands: Sequence[Demand], draw: random.Random) -> Table:
    """A corner of the set of tables on these values that meet the demands, or a mix of a few."""
    if not 0 < prod(map(len, axes.values())) <= MAX_CELLS:
        raise NoTable
    cells, variables = list(product(*axes.values())), [unit.variable for unit in axes]
    points = [dict(zip(variables, cell, strict=True)) for cell in cells]
    rows = [[*(exactly(f, x) for x in points), total] for f, total in [(t.ONE, fmpq(1)), *demands]]
    ranks = list(product(*(range(len(axis)) for axis in axes.values())))
    chances, shares = [fmpq(0)] * len(cells), draw.choice(_MIXTURES)
    for share in shares:
        order = draw.sample(range(len(cells)), len(cells))
        if draw.random() < 0.3:  # The variables move together.
            order.sort(key=lambda cell: len(set(ranks[cell])))
        if (corner := solution(rows, order)) is None:
            raise NoTable
        chances = [p + q * fmpq(share, sum(shares)) for p, q in zip(chances, corner, strict=True)]
    return Table(tuple(axes), [(cell, p) for cell, p in zip(cells, chances, strict=True) if p])
