"""The search for a counterexample. Guesses choose the points; ball arithmetic certifies them."""

from contextlib import suppress

from flint import arb, fmpq

from montmort.derive.analysis.enclosures import enclosed
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NULL, POSITIVE
from montmort.derive.language.terms import Term, TooHard
from montmort.derive.language.translation import to_sympy
from montmort.derive.language.work import Work, attempting
from montmort.derive.prover import points
from montmort.derive.prover.points import Sample
from montmort.derive.prover.problems import Problem
from montmort.derive.prover.region import Region
from montmort.derive.refute.domain import (
    MAX_SUMMANDS,
    QUICK,
    THOROUGH,
    Domain,
    Refutation,
    as_terms,
)
from montmort.derive.refute.models import Model
from montmort.derive.refute.undefined import closed_at
from montmort.derive.refute.wrong_limits import wrong_limit
from montmort.real.precision import working_precision

_ENDLESS = ("series", "integral", "limit")
UNDEFINED = object()


class Search(Domain):
    def _simplest(self, point: Sample, found: Refutation) -> Refutation:
        """The same counterexample with as few digits as will do."""
        for digits in (0, 1, 2, 3, 4, 6, 9, 12, 18, 25, 40):
            scale = 10**digits
            near = point.changed({x: fmpq((v * scale).round(), scale) for x, v in point.items()})
            shorter = all(
                near[x].height_bits() <= max(v.height_bits(), 8) for x, v in point.items()
            )
            if shorter and self.satisfies(near, self.region.facts) and (better := self._at(near)):
                return better
        return found

    def counterexample(self, thorough: bool) -> Refutation | None:
        terms = [self.gap, *(fact.term for fact in self.region.facts)]
        if self.problem.statement.variable:
            known = not any(term.uses(*t.OPAQUE) for term in terms)
            return wrong_limit(self) if thorough and known else None
        if self.model and not self.model.has_values:  # Then only a side can be undefined.
            thorough = False
        marks = points.landmarks(self.region, terms) if thorough else {}
        tried: list[Sample] = []
        for point in self.inside(THOROUGH if thorough else QUICK, marks):
            if found := self._at(point, closing=thorough and len(tried) < 40):
                return self._simplest(point, found) if thorough else found
            tried.append(point)
        if not thorough or (self.model and self.model.meanings):
            return None
        exact = filter(None, map(self._exactly_at, self.irrational(marks)))
        return self._downhill(tried) or next(exact, None)

    def _downhill(self, tried: list[Sample]) -> Refutation | None:
        if self.problem.signs == NULL:
            return None
        heights = [(h, i) for i, point in enumerate(tried[:200]) if (h := self._height(point))]
        for _, i in sorted(heights)[:2] + heights[:2]:
            for point in points.descend(tried[i], self._height, 300 if self.gap.free else 0):
                if (self._height(point) or 0) <= 0 and (found := self._at(point)):
                    return self._simplest(point, found)
        return None

    def _height(self, point: Sample) -> fmpq | None:
        self.region.work.spend(balls.cost(self.gap))
        with suppress(balls.Unknown):
            if self.satisfies(point, self.region.facts):
                return balls.approximate(self.gap, point, MAX_SUMMANDS)
        return None

    def _at(self, point: Sample, closing: bool = False) -> Refutation | None:
        sides = [self.problem.left, self.problem.right]
        self.region.work.spend(balls.cost(self.gap))
        enclosures: dict[Term, balls.Value] = {}
        for i, side in enumerate(sides if closing else ()):
            # Balls cannot add up a series, a long sum or an integral, but algebra may.
            if side.uses("sum", "product", *_ENDLESS) and _value(side, point, self.bits) is None:
                closed = closed_at(self._in_general(side), as_terms(point), self.region.work)
                sides[i] = enclosed(closed, Region(self.region.work), enclosures)
        fuller = point.changed(enclosures)
        failure = self._failure(sides, fuller, closing and not enclosures)
        point |= {x: value for x, value in fuller.items() if x.op in t.OPAQUE}  # Drawn meanwhile.
        if failure is None or not self.is_as_assumed(point):
            return None
        data = self.model.values(point) if self.model else {}
        return Refutation.at(self.named(point) | data, failure)

    def _exactly_at(self, values: dict[Term, Term]) -> Refutation | None:
        problem, anywhere = self.problem, Region(self.region.work)
        left, right = (
            closed_at(side, values, anywhere.work) for side in (problem.left, problem.right)
        )
        failure = self._failure([left, right], {}, False)
        if not failure and problem.signs == POSITIVE and anywhere.is_defined(right - left):
            same = anywhere.holds(right - left, NULL)
            failure = f"both sides are {problem.shown(left)}" if same else None
        if not failure:
            return None
        named = {
            symbol: to_sympy(anywhere.normal(t.substitute(x, values)).term, {})
            for symbol, x in sorted(problem.translator.symbols.items(), key=lambda each: each[1])
        }
        return Refutation.at(named, failure)

    def _failure(self, sides: list[Term], point: balls.Point, persist: bool) -> str | None:
        """What the two sides are, if the statement certainly fails at the point."""
        summands = MAX_SUMMANDS if self.gap.free else balls.MAX_TERMS
        for bits in (self.bits, 8 * self.bits if self.gap.free else 40_000):
            left, right = (_value(side, point, bits, summands) for side in sides)
            if left is UNDEFINED or right is UNDEFINED:
                if left is None or right is None:
                    return f"the {'right' if left is None else 'left'} side is undefined"
                return both_sides(left, right)
            if left is None or right is None:
                return None
            with working_precision(bits):
                signs = balls.signs_of(right - left)
                if signs.isdisjoint(self.problem.signs):
                    return both_sides(left, right) + _difference(left, right)
            if signs <= self.problem.signs or not persist:
                break
        return None

    def _in_general(self, side: Term) -> Term:
        """A closed form for the whole region saves finding one at each point."""
        with suppress(TooHard):
            if side.uses(*_ENDLESS) and not self.model and self.region.is_defined(side, 1):
                return self.region.normal(side).term
        return side


def _value(side: Term, point: balls.Point, bits: int, summands: int = MAX_SUMMANDS) -> balls.Value:
    try:
        return balls.evaluate(side, point, bits, summands)
    except balls.Undefined:
        return UNDEFINED
    except balls.Unknown:
        return None


def both_sides(left: balls.Value, right: balls.Value) -> str:
    return f"the left side is {_shown(left)} and the right is {_shown(right)}"


def _shown(value: balls.Value) -> str:
    if value is UNDEFINED:
        return "undefined"
    short = isinstance(value, fmpq) and value.height_bits() < 80
    return str(value) if short else arb(value).str(15, radius=False)


def _difference(left: balls.Value, right: balls.Value) -> str:
    """If 15 digits are too few to show it."""
    gap = right - left
    if gap != 0 and abs(arb(gap)) < abs(arb(left)) / 10**12:
        return f", which is {abs(arb(gap)).str(3, radius=False)} {'more' if gap > 0 else 'less'}"
    return ""


def counterexample(problem: Problem, thorough: bool, cited: bool = False) -> Refutation | None:
    """`cited` tells that the statement is, or rests on, a citation."""
    model = Model(problem, cited) if problem.translator.functions else None
    with attempting():
        for region in problem.regions(Work()):
            with suppress(TooHard):
                if problem.statement.variable and not problem.holds_eventually(region):
                    continue
                if found := Search(problem, region, model).counterexample(thorough):
                    return found
    return None
