"""The search for a counterexample. Guesses choose the points; ball arithmetic certifies them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq

from montmort.derive.algebra import sums
from montmort.derive.analysis.enclosures import enclosed
from montmort.derive.asymptotics import limits
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NEGATIVE, NONPOSITIVE, NULL, POSITIVE, Fact
from montmort.derive.language.statements import text
from montmort.derive.language.terms import Term, TooHard
from montmort.derive.language.translation import Expr, is_plain, to_sympy
from montmort.derive.language.work import Exhausted, Work, bounded
from montmort.derive.prover import definedness, points
from montmort.derive.prover.points import Sample
from montmort.derive.prover.problems import SIDE, Problem
from montmort.derive.prover.region import Region
from montmort.derive.refute import divergence, subsequences
from montmort.derive.refute.models import LONG_DATA, SHORT_DATA, Model, fitted
from montmort.real.precision import working_precision

QUICK, THOROUGH = 24, 700
MAX_SUMMANDS = 400
_ENDLESS = ("series", "integral", "limit")


class Refutation(NamedTuple):
    point: dict[Expr, Expr]
    found: str
    limit: Expr = None


class Search:
    def __init__(self, problem: Problem, region: Region, model: Model | None = None) -> None:
        self.problem, self.region, self.model = problem, region, model
        self.variables = frozenset().union(*(x.free for x in problem.translator.symbols.values()))
        self.gap = problem.right - problem.left
        sizes = [part.label.height_bits() for part in self.gap.walk() if part.op == "number"]
        self.bits = min(512 + 4 * max(sizes, default=0), 20_000)

    def _named(self, point: balls.Point) -> dict[Expr, Expr]:
        symbols = sorted(self.problem.translator.symbols.items(), key=lambda each: each[1])
        if self.problem.statement.at != sp.oo:  # It need not be rational, and is never reported.
            symbols = [each for each in symbols if each[0] != self.problem.statement.variable]
        values = ((s, balls.evaluate(x, point)) for s, x in symbols if x.free <= point.keys())
        return {symbol: sp.Rational(int(v.p), int(v.q)) for symbol, v in values}

    def _data(self, point: Sample) -> dict[Expr, Expr]:
        places = sorted((x for x in point if x.args), key=lambda x: (x.label, x))
        return {self.model.named(x): to_sympy(t.term(point[x]), {}) for x in places if self.model}

    def _satisfies(self, point: Sample, facts: Sequence[Fact]) -> bool:
        self.region.work.spend(1)
        return all(balls.signs_at(f, point, self.bits, MAX_SUMMANDS) <= signs for f, signs in facts)

    def _is_as_assumed(self, point: Sample) -> bool:
        return (not self.model or self.model.is_as_assumed(point)) and all(
            getattr(value, f"is_{key}") == truth
            for symbol, value in self._named(point).items()
            for key, truth in symbol.assumptions0.items()
        )

    def _inside(self, tries: int, marks: points.Landmarks) -> Iterator[Sample]:
        """Points certain to lie in the domain; with no model, but for what it says of functions."""
        facts = [fact for fact in self.region.facts if self.model or not fact.term.uses(*t.OPAQUE)]
        found = (
            self._with_model(self.model, tries, marks)
            if self.model
            else points.candidates(self.region, self.variables, marks, tries)
        )
        return (point for point in found if self._satisfies(point, facts))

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
        if any(map(self._is_as_assumed, self._inside(QUICK, {}))):
            return True
        marks = points.landmarks(self.region, [fact.term for fact in self.region.facts])
        return any(self._irrational(marks)) or any(
            map(self._is_as_assumed, self._inside(THOROUGH, marks))
        )

    def _irrational(self, marks: points.Landmarks) -> Iterator[dict[Term, Term]]:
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
                values = _as_terms(point)
                for x, value in [*move.items(), *reversed(solved.items())]:
                    values[x] = t.substitute(value, values)
                facts = [Fact(t.substitute(f, values), signs) for f, signs in self.region.facts]
                if all(map(anywhere.is_defined, values.values())) and all(
                    anywhere.is_defined(f) and anywhere.holds(f, signs) for f, signs in facts
                ):
                    yield values

    def _simplest(self, point: Sample, found: Refutation) -> Refutation:
        """The same counterexample with as few digits as will do."""
        for digits in (0, 1, 2, 3, 4, 6, 9, 12, 18, 25, 40):
            scale = 10**digits
            near = point.changed({x: fmpq((v * scale).round(), scale) for x, v in point.items()})
            shorter = all(
                near[x].height_bits() <= max(v.height_bits(), 8) for x, v in point.items()
            )
            if shorter and self._satisfies(near, self.region.facts) and (better := self._at(near)):
                return better
        return found

    def counterexample(self, thorough: bool) -> Refutation | None:
        terms = [self.gap, *(fact.term for fact in self.region.facts)]
        if self.problem.statement.variable:
            known = not any(term.uses(*t.OPAQUE) for term in terms)
            return self._wrong_limit() if thorough and known else None
        if self.model and not self.model.has_values:  # Then only a side can be undefined.
            thorough = False
        marks = points.landmarks(self.region, terms) if thorough else {}
        tried: list[Sample] = []
        for point in self._inside(THOROUGH if thorough else QUICK, marks):
            if found := self._at(point, closing=thorough and len(tried) < 40):
                return self._simplest(point, found) if thorough else found
            tried.append(point)
        if not thorough or (self.model and self.model.meanings):
            return None
        return self._downhill(tried) or next(
            filter(None, map(self._exactly_at, self._irrational(marks))), None
        )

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
            if self._satisfies(point, self.region.facts):
                return balls.approximate(self.gap, point, MAX_SUMMANDS)
        return None

    def _at(self, point: Sample, closing: bool = False) -> Refutation | None:
        sides = [self.problem.left, self.problem.right]
        self.region.work.spend(balls.cost(self.gap))
        enclosures: dict[Term, balls.Value] = {}
        for i, side in enumerate(sides if closing else ()):
            # Balls cannot add up a series, a long sum or an integral, but algebra may.
            if side.uses("sum", "product", *_ENDLESS) and _value(side, point, self.bits) is None:
                closed = self._closed(self._in_general(side), _as_terms(point))
                sides[i] = enclosed(closed, Region(self.region.work), enclosures)
        fuller = point.changed(enclosures)
        failure = self._failure(sides, fuller, closing and not enclosures)
        point |= {x: value for x, value in fuller.items() if x.op in t.OPAQUE}  # Drawn meanwhile.
        if failure is None or not self._is_as_assumed(point):
            return None
        named = self._named(point) | self._data(point)
        return Refutation(named, _place(named) + failure)

    def _exactly_at(self, values: dict[Term, Term]) -> Refutation | None:
        problem, anywhere = self.problem, Region(self.region.work)
        left, right = (self._closed(side, values) for side in (problem.left, problem.right))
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
        return Refutation(named, _place(named) + failure)

    def _failure(self, sides: list[Term], point: balls.Point, persist: bool) -> str | None:
        """What the two sides are, if the statement certainly fails at the point."""
        for bits in (self.bits, 8 * self.bits) if self.gap.free else (self.bits, 40_000):
            summands = MAX_SUMMANDS if self.gap.free else balls.MAX_TERMS
            values = [_value(side, point, bits, summands) for side in sides]
            undefined = [value is _UNDEFINED for value in values]
            if any(value is None for value in values):
                which = "left" if undefined[0] else "right"
                return f"the {which} side is undefined" if any(undefined) else None
            with working_precision(bits):
                gap = None if any(undefined) else values[1] - values[0]
                signs = frozenset() if any(undefined) else balls.signs_of(gap)
                if signs.isdisjoint(self.problem.signs):
                    return "the left side is {} and the right is {}".format(
                        *_told_apart(values, gap)
                    )
            if signs <= self.problem.signs or not persist:
                break
        return None

    def _in_general(self, side: Term) -> Term:
        """A closed form for the whole region saves finding one at each point."""
        with suppress(TooHard):
            if side.uses(*_ENDLESS) and not self.model and self.region.is_defined(side, 1):
                return self.region.normal(side).term
        return side

    def _closed(self, side: Term, values: dict[Term, Term]) -> Term:
        """The side at a point, as far as algebra can take it."""
        fixed, anywhere = t.substitute(side, values), Region(self.region.work)
        with suppress(TooHard):
            doubt = definedness.doubtful_part(anywhere, fixed, 1)
            if doubt is None:
                return anywhere.normal(fixed).term
            if doubt in _needed(fixed, anywhere) and self._is_undefined(doubt, anywhere):
                return t.UNDEFINED
        return fixed

    def _is_undefined(self, part: Term, anywhere: Region) -> bool:
        """For a constant whose own parts are defined."""
        match part.op:
            case "pow":
                base, exponent = part.args
                return anywhere.holds(base, NULL) and anywhere.holds(exponent, NEGATIVE)
            case "log":
                return anywhere.holds(part.args[0], NONPOSITIVE)
            case "series":
                k, body, _ = sums.opened(part, anywhere)
                return limits.diverges(body, k, anywhere)
            case "integral":
                return divergence.diverges(part, anywhere)
            case "limit":
                n = anywhere.fresh(part, integer=part.args[0].op == "integer")
                return limits.limit(t.body_at(part, n), n, anywhere) in t.INFINITIES
        return False

    def _wrong_limit(self) -> Refutation | None:
        problem, n = self.problem, self.problem.n
        parameters = problem.parameters(self.region)
        shown = problem.shown if is_plain(problem.statement.variable) else None
        terms, general = [problem.right, *(f.term for f in parameters.facts)], None
        constants = problem.left.free - {n}
        terms += [part for part in problem.left.walk() if part.free and part.free <= constants]
        with suppress(TooHard):
            general = limits.limit(problem.left, n, parameters)
            terms.append(general - problem.right)
        marks = points.landmarks(parameters, [each for each in terms if not each.uses("infinity")])
        found = points.candidates(parameters, self.variables - {n}, marks, THOROUGH)
        inside = (p for p in found if self._satisfies(p, parameters.facts))
        for point in islice(filter(self._is_as_assumed, inside), 40 if general is None else 200):
            fixed = _as_terms(point)
            f, claimed = (t.substitute(side, fixed) for side in (problem.left, problem.right))
            ways = (
                subsequences.limits_along(f, n, Region(parameters.work), shown)
                if general is None
                else [("", t.substitute(general, fixed))]
            )
            for along, true in ways:
                with suppress(TooHard):
                    if true == t.UNDEFINED or self._differ(true, claimed):
                        return self._report_limit(point, general or true, self._side(fixed) + along)
        return None

    def _side(self, fixed: dict[Term, Term]) -> str:
        """Words for the side, if a limit is taken from both and they may differ."""
        problem = self.problem
        if SIDE not in fixed or problem.statement.side:
            return ""
        sides = (t.substitute(problem.left, fixed | {SIDE: t.term(side)}) for side in (1, -1))
        with suppress(TooHard):
            if len({limits.limit(f, problem.n, Region(self.region.work)) for f in sides}) == 1:
                return ""
        return " from the right" if fixed[SIDE] == t.ONE else " from the left"

    def _differ(self, true: Term, claimed: Term) -> bool:
        if true.uses("infinity") or claimed.uses("infinity"):
            return true != claimed
        region, gap = Region(self.region.work), true - claimed
        return region.is_defined(gap) and 0 not in region.signs(gap)

    def _report_limit(self, point: Sample, true: Term, along: str) -> Refutation:
        named = self._named(point)
        if true == t.UNDEFINED:
            where = "near the point" if self.problem.statement.is_at_a_point else "far out"
            return Refutation(named, f"{_place(named)}the expression{along} is undefined {where}")
        limit = to_sympy(true, self.problem.translator.symbols)
        found = f"{_place(named)}the limit{along} is {text(limit)}"
        return Refutation(named, found, None if along else limit)


_UNDEFINED = object()


def _needed(term: Term, anywhere: Region) -> Iterator[Term]:
    """The parts without which the term is undefined."""
    yield term
    unconditional = {"switch": term.args[:1], "guarded": term.args[1:]}.get(term.op, term.args)
    if term.op == "switch" and anywhere.is_defined(test := term.args[0]):
        signs = anywhere.signs(test)
        unconditional = (term.args[2 + min(signs)],) if len(signs) == 1 else ()
    for arg in term.args[2:] if term.op in t.BINDERS else unconditional:
        yield from _needed(arg, anywhere)


def _as_terms(point: Sample) -> dict[Term, Term]:
    return {x: t.term(value) for x, value in point.items()}


def _place(named: dict[Expr, Expr]) -> str:
    return f"at {', '.join(f'{x} = {text(v)}' for x, v in named.items())}, " if named else ""


def _value(side: Term, point: balls.Point, bits: int, summands: int = MAX_SUMMANDS) -> balls.Value:
    try:
        return balls.evaluate(side, point, bits, summands)
    except balls.Undefined:
        return _UNDEFINED
    except balls.Unknown:
        return None


def _told_apart(values: list[balls.Value], gap: balls.Value) -> list[str]:
    """Both sides to 15 digits, with the difference if that is too few to show it."""
    shown = [
        "undefined"
        if value is _UNDEFINED
        else str(value)
        if isinstance(value, fmpq) and value.height_bits() < 80
        else arb(value).str(15, radius=False)
        for value in values
    ]
    if gap is not None and gap != 0 and abs(arb(gap)) < abs(arb(values[0])) / 10**12:
        shown[1] += (
            f", which is {abs(arb(gap)).str(3, radius=False)} {'more' if gap > 0 else 'less'}"
        )
    return shown


def counterexample(problem: Problem, thorough: bool, cited: bool = False) -> Refutation | None:
    """`cited` tells that the statement is, or rests on, a citation."""
    model = Model(problem, cited) if problem.translator.functions else None
    with bounded(), suppress(Exhausted, TooHard, RecursionError):
        for region in problem.regions(Work()):
            with suppress(TooHard):
                if problem.statement.variable and not problem.holds_eventually(region):
                    continue
                if found := Search(problem, region, model).counterexample(thorough):
                    return found
    return None
