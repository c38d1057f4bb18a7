"""The search for a point and a joint table at which a step fails."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from math import prod
from typing import TypeVar

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import ANY, NULL, POSITIVE, Fact
from montmort.derive.language.terms import Term, TooHard
from montmort.derive.language.work import Exhausted, Work
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.search.building import Builder
from montmort.derive.probability.search.grounding import Evaluation, Grounded
from montmort.derive.probability.search.tables import Demand, NoTable, Table, exactly, joint
from montmort.derive.prover import points
from montmort.derive.prover.problems import SIGNS, region_of
from montmort.derive.prover.region import Region
from montmort.derive.refute.counterexamples import UNDEFINED, both_sides
from montmort.derive.refute.domain import Refutation, are_as_assumed, values_of
from montmort.real.precision import working_precision

QUICK, THOROUGH = 2_000, 50_000
MAX_SHOWN, MAX_POINTS, TABLES_AT_A_POINT = 12, 1500, 4
_WHOLE = [fmpq(n) for n in (1, 2, 3, 0, 4, 2, 3, 5, -1, 6)]
_REAL = [fmpq(n, 12) for n in (12, 6, 24, 0, -12, 3, 36, 9, 18, -24, 4, 60, 120)]
_REAL += [fmpq(n, 10) for n in (1, 8, 9, 2, 3, 4, 6, 7, 12, 25, -5)] + [fmpq(1, 100)]
Item = TypeVar("Item")


def _in_turn(*streams: Iterator[Item]) -> Iterator[Item]:
    return (each for each in chain.from_iterable(zip_longest(*streams)) if each is not None)


class Search:
    def __init__(self, given: Hypotheses, budget: int) -> None:
        self.given, self.work, self.draw = given, Work(), random.Random(0)
        self.work.left = budget

    def has_model(self) -> bool:
        """Whether some table was found to meet the declarations and the whole of `where`."""
        with suppress(Exhausted, TooHard):
            return any(self._models([]))
        return False

    def counterexample(self) -> Refutation | None:
        left, right = self.given.sides
        if not (left and right) or self.given.statement.variable:
            return None
        found = []
        with suppress(Exhausted, TooHard):
            for at, sides, tables, values in self._models([left, right]):
                with suppress(balls.Unknown):
                    if failure := self._failure(values, sides):
                        named = values_of(self.given.reader.symbols, at.point)
                        each = Refutation.at(named, self._told(tables) + failure)
                        found.append(((len(values.table.rows), len(each.found), each.found), each))
                        # The search goes on a little, for one that is easier to read.
                        self.work.left = min(self.work.left, QUICK // 2)
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def _points(self, case: list[Fact]) -> Iterator[balls.Point]:
        """Simple points of the domain, at which each family has a member."""
        sizes = (size for each in self.given.declared.values() for size in each.sizes)
        facts = [*case, *self.given.conditions, *(Fact(size, POSITIVE) for size in sizes)]
        if (region := region_of(facts, Work())).empty:
            return
        variables = sorted({x for each in self.given.reader.symbols.values() for x in each.free})
        streams = (
            self._plain_points(region, variables),
            points.candidates(region, variables, {}, 60),
        )
        for each in _in_turn(*streams):
            self.work.spend(1)
            point = {x: each[x] for x in variables}
            with suppress(balls.Unknown):
                is_inside = all(balls.signs_of(balls.evaluate(f, point)) <= s for f, s in facts)
                if is_inside and are_as_assumed(values_of(self.given.reader.symbols, point)):
                    yield point

    def _plain_points(self, region: Region, variables: list[Term]) -> Iterator[balls.Point]:
        options = {}
        for x in variables:
            alone = [fact for fact in region.facts if fact.term.free == {x}]
            values = _WHOLE if x.op == "integer" else _REAL
            allowed = (v for v in values if all(balls.signs_at(f, {x: v}) <= s for f, s in alone))
            options[x] = list(allowed) or values
        for attempt in range(MAX_POINTS):
            point = {x: self.draw.choice(options[x][: 1 + attempt // 2]) for x in variables}
            for x, value in reversed(region.solved.items()):
                if x.op == "real" and x in point:
                    with suppress(NoTable):
                        point[x] = exactly(value, point)
            yield point

    def _models(
        self, sides: Sequence[Term]
    ) -> Iterator[tuple[Grounded, list[Term], list[Table], Evaluation]]:
        """Each point and table that meets the whole of `where`, with the sides grounded there."""
        given, spent = self.given, set()
        for point in _in_turn(*map(self._points, given.cases)) if given.on_means else ():
            if (key := tuple(point.values())) in spent:
                continue
            self.work.spend(10)
            at, facts = Grounded(given, point, self.work), self.draw.choice(given.on_means)
            spent.add(key)
            with suppress(NoTable):
                ground = [at.term(side) for side in sides]
                at.term(t.add(*given.named))  # These too must be as independent as is said.
                conditions = [Fact(at.term(f), signs) for f, signs in (*facts, *given.sure)]
                tests = (x for f, _ in conditions for x in (f, *f.args[: 9 * (f.op == "mul")]))
                marks = _marks([*at.means, *ground, *map(t.absolute, tests)])
                builder = Builder(given, point, at.units, marks)
                spent -= set() if builder.is_fixed else {key}
                for _ in range(1 if builder.is_fixed else TABLES_AT_A_POINT):
                    self.work.spend(15 * len(builder.free))
                    with suppress(NoTable, balls.Unknown):
                        tables = builder.tables(self.draw, self._demands(at, conditions))
                        values = Evaluation(at, joint(tables))
                        if all(_meets(values, fact) for fact in conditions):
                            yield at, ground, tables, values

    def _demands(self, at: Grounded, conditions: list[Fact]) -> list[Demand]:
        """The parts of `where` that are linear in the chances. An inequality is met by luck."""
        bodies = {x: body for body, x in at.means.items()}
        outer = {x for fact in conditions for x in fact.term.free if x in bodies}
        # A mean inside another is fixed first, so that the outer one is linear.
        inner = sorted({x for y in outer for x in bodies[y].free if x in bodies})
        fixed = {x: t.term(self.draw.choice(_REAL[:5])) for x in inner}
        for unit in at.units:
            mean = self.given.declared[unit.name].at(*unit.indices).shape.mean
            if mean and at.means.get(unit.variable) in fixed:
                fixed[at.means[unit.variable]] = t.term(exactly(mean, at.point))
        demands = [(t.substitute(bodies[x], fixed), fixed[x].label) for x in inner]
        for term, signs in conditions:
            if not term.free <= bodies.keys():
                demands.append((r.has_sign(term, signs), fmpq(1)))
            elif signs == NULL or (0 in signs and signs != ANY and self.draw.random() < 0.3):
                with suppress(TooHard):
                    top = Region(self.work).normal(t.substitute(term, fixed)).numerator
                    degrees = (sum(powers.values()) for _, powers in top.monomials)
                    if max(degrees, default=0) == 1 and {*top.atoms} <= bodies.keys():
                        body = t.substitute(top.term, bodies)
                        demands.append((t.substitute(body, fixed), fmpq(0)))
        return demands

    def _failure(self, values: Evaluation, sides: list[Term]) -> str | None:
        for outcome, _, (left, right) in values.at_outcomes(sides):
            with working_precision(balls.BITS):
                signs = set() if left is None or right is None else balls.signs_of(right - left)
            if signs.isdisjoint(SIGNS[self.given.statement.relation]):
                where = "".join(f"at {unit} = {x} " for unit, x in outcome.items())
                return where + both_sides(*(UNDEFINED if x is None else x for x in (left, right)))
        return None

    def _told(self, tables: list[Table]) -> str:
        """The joint table if it is short, and otherwise those blocks that were chosen."""
        if not tables:
            return ""
        if prod(len(table.rows) for table in tables) <= MAX_SHOWN:
            whole = joint(tables)
            return f"if {whole.marginal(sorted(whole.units))}, then "
        chosen = [str(table) for table in tables if not self._is_declared(table)]
        if not chosen:
            return "with each variable as declared, and independent, " if tables[1:] else ""
        chosen += ["the rest are as declared"] * (len(chosen) < len(tables))
        return f"if {'; '.join(chosen)}{'; all independently' if tables[1:] else ''}, then "

    def _is_declared(self, table: Table) -> bool:
        declared = self.given.declared[table.units[0].name]
        return declared.kind == "shuffle" or (len(table.units) == 1 and bool(declared.law))


def _meets(values: Evaluation, fact: Fact) -> bool:
    rows = values.at_outcomes([fact.term])
    return all(x is not None and balls.signs_of(x) <= fact.signs for _, _, (x,) in rows)


def _marks(terms: Sequence[Term]) -> list[fmpq]:
    """Values at which a test of one variable may change."""
    found = {fmpq(0)}
    for test in {x.args[0] for term in terms for x in term.walk() if x.op in ("switch", "abs")}:
        for x in (0, 1000, -1000) if test.uses("abs") else (0,):
            with suppress(NoTable):
                a, b = (exactly(test, dict.fromkeys(test.free, fmpq(x + i))) for i in (0, 1))
                found |= {x + a / (a - b)} if a != b else set()
    return sorted(found)
