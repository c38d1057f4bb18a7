"""Points that are certain to lie in a step's domain, and how the user would name them."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import sympy as sp

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NULL, Fact
from montmort.derive.language.statements import text
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Expr, is_plain, to_sympy
from montmort.derive.language.work import Work
from montmort.derive.prover import points
from montmort.derive.prover.consistency import is_contradictory
from montmort.derive.prover.points import Sample
from montmort.derive.prover.problems import Problem, Unproved, empty_domain
from montmort.derive.prover.region import Region
from montmort.derive.refute.models import LONG_DATA, SHORT_DATA, Model, fitted

QUICK, THOROUGH = 24, 700
MAX_SUMMANDS = 400


class Refutation(NamedTuple):
    point: dict[Expr, Expr]
    found: str
    limit: Expr = None

    @classmethod
    def at(cls, point: dict[Expr, Expr], failure: str, limit: Expr = None) -> "Refutation":
        place = ", ".join(f"{x} = {text(value)}" for x, value in point.items())
        return cls(point, f"at {place}, {failure}" if point else failure, limit)


class Domain:
    def __init__(self, problem: Problem, region: Region, model: Model | None = None) -> None:
        self.problem, self.region, self.model = problem, region, model
        self.variables = frozenset().union(*(x.free for x in problem.translator.symbols.values()))
        self.gap = problem.right - problem.left
        sizes = [part.label.height_bits() for part in self.gap.walk() if part.op == "number"]
        self.bits = min(512 + 4 * max(sizes, default=0), 20_000)

    def named(self, point: balls.Point) -> dict[Expr, Expr]:
        symbols = dict(self.problem.translator.symbols)
        if self.problem.statement.at != sp.oo:  # It need not be rational, and is never reported.
            del symbols[self.problem.statement.variable]
        return values_of(symbols, point)

    def satisfies(self, point: Sample, facts: Sequence[Fact]) -> bool:
        self.region.work.spend(1)
        return all(balls.signs_at(f, point, self.bits, MAX_SUMMANDS) <= signs for f, signs in facts)

    def is_as_assumed(self, point: Sample) -> bool:
        has_data = not self.model or self.model.is_as_assumed(point)
        return has_data and are_as_assumed(self.named(point))

    def inside(self, tries: int, marks: points.Landmarks) -> Iterator[Sample]:
        """Points certain to lie in the domain; with no model, but for what it says of functions."""
        facts = [fact for fact in self.region.facts if self.model or not fact.term.uses(*t.OPAQUE)]
        found = (
            self._with_model(self.model, tries, marks)
            if self.model
            else points.candidates(self.region, self.variables, marks, tries)
        )
        return (point for point in found if self.satisfies(point, facts))

    def _with_model(self, model: Model, tries: int, marks: points.Landmarks) -> Iterator[Sample]:
        """Each point is tried again with other data, which its seed fixes."""
        rounds = [(2, tries // 2), (SHORT_DATA, tries), (LONG_DATA, tries // 10)]
        for length, count in rounds if model.data else rounds[1:2]:
            near = model.near(self.region, self.variables, length)
            plain = points.candidates(near, self.variables, marks, count)
            for seed, place in enumerate(islice(cycle(plain), count) if model.data else plain):
                point = place.changed({})
                point.seed, point.model = seed, model
                yield fitted(point, self.region.facts)

    def has_point(self) -> bool:
        if any(map(self.is_as_assumed, self.inside(QUICK, {}))):
            return True
        marks = points.landmarks(self.region, [fact.term for fact in self.region.facts])
        return any(self.irrational(marks)) or any(
            map(self.is_as_assumed, self.inside(THOROUGH, marks))
        )

    def irrational(self, marks: points.Landmarks) -> Iterator[dict[Term, Term]]:
        """Points of the domain with a coordinate such as pi/2, certified by algebra."""
        if not all(map(is_plain, self.problem.translator.symbols)):
            return
        solved = {x: v for x, v in self.region.solved.items() if x.op == "real"}
        moves = [
            {x: v} for x in sorted(marks) for v in marks[x] if x.op == "real" and v.op != "number"
        ]
        anywhere = Region(self.region.work)
        tries = QUICK if any(signs == NULL for _, signs in self.region.facts) else 3
        for point in points.candidates(self.region, self.variables, {}, tries):
            for move in [{}, *moves] if solved else moves:
                values = as_terms(point)
                for x, value in [*move.items(), *reversed(solved.items())]:
                    values[x] = t.substitute(value, values)
                facts = [Fact(t.substitute(f, values), signs) for f, signs in self.region.facts]
                if all(map(anywhere.is_defined, values.values())) and all(
                    anywhere.is_defined(f) and anywhere.holds(f, signs) for f, signs in facts
                ):
                    yield values


def inhabited(problem: Problem, work: Work) -> list[Region]:
    """The cases of the domain, once one of them is known to hold a point."""
    regions = problem.regions(work)
    if problem.statement.variable:
        regions = [region for region in regions if problem.holds_eventually(region)]
    if any(Domain(problem, region).has_point() for region in regions):
        return regions
    if all(is_contradictory(region.facts, Work()) for region in regions):
        raise empty_domain(problem.statement)
    raise Unproved("some point satisfies `where`")


def values_of(symbols: dict[Expr, Term], point: balls.Point) -> dict[Expr, Expr]:
    known = sorted((x for x in symbols if symbols[x].free <= point.keys()), key=symbols.__getitem__)
    return {x: to_sympy(t.term(balls.evaluate(symbols[x], point)), {}) for x in known}


def are_as_assumed(values: dict[Expr, Expr]) -> bool:
    assumed = ((values[x], key, truth) for x in values for key, truth in x.assumptions0.items())
    return all(getattr(value, f"is_{key}") == truth for value, key, truth in assumed)


def as_terms(point: Sample) -> dict[Term, Term]:
    return {x: t.term(value) for x, value in point.items()}
