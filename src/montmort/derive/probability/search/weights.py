"""Guesses at the multiples of some inequalities that add up to a goal.

At a sample of the parameters this is a linear program, in which each product of moments is one
unknown. The inequalities that its solution uses are then solved for in symbols.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import prod

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import direction
from montmort.derive.language.terms import ONE, ZERO, Term
from montmort.derive.probability.notation.terms import is_unknown
from montmort.derive.probability.search.simplex import solution
from montmort.derive.prover.region import Region

SAMPLES = 5
Entry = list[tuple[fmpq, dict[Term, int]]]


def weights(region: Region, goal: Term, parts: Sequence[Term]) -> Iterator[list[Term]]:
    """Such that the goal, less the parts times these, has no moment left, and seems to be >= 0."""
    ratio = region.normal(goal)
    scale = direction(region.signs(ratio.denominator.term, 1)) * ratio.denominator.term
    slots = [t.variable(f"#weight {i}") for i in range(len(parts) + 1)]
    products = (slot * part for slot, part in zip(slots, [*parts, scale * goal], strict=True))
    whole = region.normal(t.add(*products))
    table: dict[Term, list[Entry]] = defaultdict(lambda: [[] for _ in slots])
    for c, powers in whole.monomials:
        unknown = t.mul(*(x**n for x, n in powers.items() if is_unknown(x)))
        known = {x: n for x, n in powers.items() if not is_unknown(x) and x not in slots}
        table[unknown][next(i for i, x in enumerate(slots) if x in powers)].append((c, known))
    supports = []
    for point in region.samples[:SAMPLES]:
        with suppress(balls.Unknown, KeyError):
            side = 1 if balls.approximate(whole.denominator.term, point) > 0 else -1
            rows = [
                [
                    *(_value(x, point) for x in row[:-1]),
                    fmpq(side * (key == ONE)),
                    _value(row[-1], point),
                ]
                for key, row in table.items()
            ]
            region.work.spend(len(rows) * len(slots) // 4)
            if (found := solution(rows, range(len(slots)))) is None:
                return
            supports.append(tuple(i for i, weight in enumerate(found[:-1]) if weight))
    for support in sorted(set(supports), key=lambda each: (-supports.count(each), each)):
        equations = [
            [_term(row[i]) for i in (*support, -1)] for key, row in table.items() if key != ONE
        ]
        solved = dict(zip(support, _solved(region, equations, len(support)), strict=True))
        yield [solved[i] / scale if i in solved else ZERO for i in range(len(parts))]


def _value(entry: Entry, point: balls.Point) -> fmpq:
    """Each atom is rounded once, so that identities between the entries still hold."""

    def rounded(x: Term) -> fmpq:
        value = balls.approximate(x, point, 200)
        unit = fmpq(2) ** (value.p.bit_length() - value.q.bit_length() - 60)
        return value if value.height_bits() < 70 else (value / unit).floor() * unit

    return sum(
        (prod((rounded(x) ** n for x, n in powers.items()), start=c) for c, powers in entry),
        fmpq(0),
    )


def _term(entry: Entry) -> Term:
    return t.add(*(t.mul(c, *(x**n for x, n in powers.items())) for c, powers in entry))


def _solved(region: Region, rows: list[list[Term]], count: int) -> list[Term]:
    """By elimination. An unknown that is left free is 0."""
    pivots: dict[int, int] = {}
    for j in range(count):
        free = (i for i, row in enumerate(rows) if i not in pivots.values() and row[j] != ZERO)
        if (i := min(free, key=lambda i: rows[i][j], default=None)) is not None:
            pivots[j], pivot = i, [region.normal(x / rows[i][j]).term for x in rows[i]]
            rows = [
                [region.normal(x - row[j] * y).term for x, y in zip(row, pivot, strict=True)]
                if row[j] != ZERO
                else row
                for row in rows
            ]
            rows[i] = pivot
    return [rows[pivots[j]][-1] if j in pivots else ZERO for j in range(count)]
