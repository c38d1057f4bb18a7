"""A statement in the checker's terms, and the demands that rules make of it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sp

from montmort.derive.analysis.comparisons import compared
from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.series import OpenSign
from montmort.derive.guess import matching
from montmort.derive.language import terms as t
from montmort.derive.language.facts import (
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    RELATION_OF,
    Fact,
    Signs,
)
from montmort.derive.language.statements import Statement, text
from montmort.derive.language.terms import Term, TooHard
from montmort.derive.language.translation import Cases, Expr, Translator, all_of, to_sympy
from montmort.derive.language.work import Exhausted, Obstacle, Work
from montmort.derive.prover import consistency, definedness
from montmort.derive.prover.goals import MAX_DEPTH
from montmort.derive.prover.region import Region, implied_by
from montmort.errors import InvalidArgument

MAX_SHOWN = 5000
SIGNS = {"=": NULL, "<=": NONNEGATIVE, "<": POSITIVE}
SIDE = t.variable("#side")
_SIDES = {"+": [1], "-": [-1], None: [1, -1]}


class Unproved(Obstacle):
    """A rule fell short. The message says what was left over."""


class Premise(NamedTuple):
    """A statement that holds, to be used with these values for its symbols.

    If it rests on a citation, nothing has shown that its sides are defined, or that it can be true.
    """

    statement: Statement
    values: Mapping[Expr, Expr]
    cited: bool = False


class Problem:
    def __init__(self, statement: Statement, premises: Sequence[Premise] = ()) -> None:
        self.statement, self.premises = statement, premises
        self.translator = Translator()
        self.left, self.right = self._sides(statement, self.translator)
        self.cases = _domain(statement, self.translator)
        self.n, self._moved = t.ZERO, dict[Term, Term]()
        if statement.variable:  # An even or odd symbol is a multiple of a free one.
            (self.n,) = self.term(statement.variable).free
        if statement.at != sp.oo:
            self._approach(statement)

    def _approach(self, statement: Statement) -> None:
        """Write the variable as -n or as at + SIDE/n, so that n goes to infinity in every limit."""
        x, self.n = self.n, t.variable("#far", integer=self.n.op == "integer")
        moved = -self.n
        if statement.is_at_a_point:
            moved = self.term(statement.at) + SIDE / self.n
            if self.term(statement.at).args:  # The point must be defined, even for a constant.
                self.left += 0 * self.term(statement.at)
            onward = Fact(self.n, POSITIVE)
            sides = [[Fact(SIDE - side, NULL), onward] for side in _SIDES[statement.side]]
            self.cases = all_of([self.cases, sides])
        self._moved, symbols = {x: moved}, self.translator.symbols
        symbols[statement.variable] = t.substitute(symbols[statement.variable], self._moved)
        self.left = t.substitute(self.left, self._moved)
        self.cases = [
            [Fact(t.substitute(f, self._moved), signs) for f, signs in case] for case in self.cases
        ]

    @staticmethod
    def _sides(statement: Statement, translator: Translator) -> tuple[Term, Term]:
        read_right = translator.end if statement.variable else translator.term
        return translator.term(statement.lhs), read_right(statement.rhs)

    @property
    def signs(self) -> Signs:
        """Those that right - left must have."""
        return SIGNS[self.statement.relation]

    def term(self, expr: Expr) -> Term:
        return self.translator.term(expr)

    def shown(self, term: Term) -> str:
        if len(term.text) > MAX_SHOWN:
            return "a long expression"
        return text(self._for_display(term))

    def _for_display(self, term: Term) -> Expr:
        x, at, names = self.statement.variable, self.statement.at, dict(self.translator.symbols)
        if self.statement.is_at_a_point:
            names |= {1 / abs(x - at): self.n, sp.sign(x - at): SIDE}
        elif self._moved:
            names[-x] = self.n
        return to_sympy(term, names, self.translator.bound_symbols)

    def worded(self, *facts: Fact) -> list[str]:
        """Each as a comparison, with what it subtracts moved to the other side."""
        sides = [side for fact in facts for side in _balanced(fact)]
        if sum(len(side.text) for side in sides) > MAX_SHOWN:
            return ["a long expression has the right sign"]
        said = iter(map(text, self._for_display(Term("list", *sides))))
        words = (_between_sides(fact.signs) for fact in facts)
        return [f"{next(said)} {each} {next(said)}" for each in words]

    def regions(self, work: Work) -> list[Region]:
        """One for each case of the domain that may hold a point."""
        regions = [region_of(case, work) for case in self.cases]
        return [region for region in regions if not region.empty]

    def parameters(self, region: Region) -> Region:
        """The same region with nothing said of the variable that goes to infinity."""
        return region_of([f for f in region.facts if self.n not in f.term.free], region.work)

    def holds_eventually(self, region: Region) -> bool:
        """Whether, for all parameters, the domain holds every large n. Raises if unsure."""
        parameters = self.parameters(region)
        moving = (fact for fact in region.facts if self.n in fact.term.free)
        return all(limits.eventual_sign(f, self.n, parameters) in signs for f, signs in moving)

    def require_defined(self, region: Region, *terms: Term) -> None:
        for term in terms:
            if doubt := definedness.doubtful_part(region, term, MAX_DEPTH // 2):
                raise Unproved(f"{self.shown(doubt)} is defined on the whole domain")

    def require(self, region: Region, term: Term, signs: Signs, meaning: str = "") -> None:
        self.require_defined(region, term)
        with suppress(Exhausted):
            adds = term.uses("sum", "series", "integral")
            if adds and (region.holds(term, signs) or compared(term, signs, region)):
                return
            if region.holds(term, signs, 1) or _centred(region, term).holds(term, signs, MAX_DEPTH):
                return
        region.work.left = max(region.work.left, 3000)  # Enough to say what was left.
        ratio = region.normal(term)
        cleared = ratio.numerator if region.signs(ratio.denominator.term) == POSITIVE else ratio
        (leftover,) = self.worded(Fact(cleared.term, signs))
        raise Unproved(f"{meaning} ({leftover})" if meaning else leftover)

    def require_step(self, region: Region) -> list[str]:
        """The step itself, which leaves no side condition to show."""
        self.require_defined(region, self.left, self.right)
        self.require(region, self.right - self.left, self.signs)
        return []

    def require_limit(
        self, parameters: Region, f: Term, value: Term, n: Term | None = None
    ) -> None:
        try:
            found = limits.limit(f, n or self.n, parameters)
        except OpenSign as unsettled:
            for case in split(parameters, unsettled.question):
                self.require_limit(case, f, value, n)
        else:
            self.require_same(parameters, found, value)

    def require_same(self, parameters: Region, found: Term, value: Term) -> None:
        """Two limits, either of which may be infinite."""
        if not (found.uses("infinity") or value.uses("infinity")):
            self.require(parameters, value - found, NULL, "the limit is as claimed")
        elif found != value:
            raise Unproved(f"the limit is {self.shown(value)}")

    def instance(self, premise: Premise, region: Region) -> tuple[Term, Term]:
        """The premise's two sides, once its own domain is shown to cover the region."""
        statement, translator = premise.statement, Translator(self.translator.functions)
        sides = self._sides(statement, translator)
        cases = _domain(statement, translator)
        values = dict(self._moved)
        for symbol, x in translator.symbols.items():
            if symbol not in premise.values:
                self.translator.symbol(symbol)  # This refuses a namesake with other assumptions.
                continue
            values[x] = value = self.term(premise.values[symbol])
            self.require_defined(region, value)
            if x.op == "integer" and not t.is_integer(region.normal(value).term):
                raise Unproved(f"{text(premise.values[symbol])} is an integer")
        for case in cases:
            facts = [Fact(t.substitute(f, values), signs) for f, signs in case]
            if all(region.is_defined(f, 2) and region.holds(f, signs, 2) for f, signs in facts):
                return t.substitute(sides[0], values), t.substitute(sides[1], values)
        raise Unproved(f"the conditions of the lemma {statement} hold here")

    def with_premises(self, region: Region, optional: bool = False) -> Region:
        """Equations come first, so that the inequalities are read in their light."""
        facts = []
        for premise in sorted(self.premises, key=lambda each: each.statement.relation != "="):
            try:
                facts += self._facts_from(premise, region)
            except Unproved:
                if not optional:
                    raise
        informed = region.assuming(*facts)
        if any(premise.cited for premise in self.premises):
            self._refuse_contradiction(region, facts)
            if informed.empty and not region.empty:
                raise Unproved("the lemmas can all be true")
        return informed

    def _refuse_contradiction(self, region: Region, facts: list[Fact]) -> None:
        """Anything follows from lemmas that cannot all be true, at each point where they cannot."""
        if (point := consistency.clash(region, facts)) is not None:
            values = (f"{self.shown(x)} = {value}" for x, value in sorted(point.items()))
            place = f" at {', '.join(values)}" if point else ""
            lemmas = "; ".join(str(premise.statement) for premise in self.premises)
            raise InvalidArgument(f"these lemmas cannot all be true{place}: {lemmas}")

    def _facts_from(self, premise: Premise, region: Region) -> list[Fact]:
        """The lemma as it is given, and at the values that the step suggests. One must apply."""
        facts, obstacles = [], []
        guesses = matching.guesses(premise.statement, premise.values, self.statement)
        for values, ranges in [(premise.values, ()), *guesses]:
            try:
                facts += self._over(ranges, premise._replace(values=values), region)
            except (Unproved, TooHard, InvalidArgument) as obstacle:
                obstacles.append(obstacle)
        if not facts:
            raise obstacles[0]
        return list(dict.fromkeys(facts))

    def _over(self, ranges: Sequence[Expr], premise: Premise, region: Region) -> list[Fact]:
        """The lemma at every index of these ranges, which are those of sums in the step."""
        if ranges:
            symbol, first, last = ranges[0]
            ends = [self.term(end) for end in (first, last)[: 1 + (last != sp.oo)]]
            with self.translator.bound(symbol, integer=True) as k:
                self.require_defined(region, *ends)
                facts = self._over(ranges[1:], premise, region.within(k, *ends))
            return [Fact(t.bind("every", k, f, *ends, label=sorted(s)), POSITIVE) for f, s in facts]
        left, right = self.instance(premise, region)
        needs = []
        if premise.cited:
            # To cite log(q(x)) is to say that q is positive; but nothing may limit x.
            needs = [fact for fact in implied_by(right - left) if fact.term.uses(*t.OPAQUE)]
            for term in (term for term, signs in needs if 0 not in signs):
                for factor, _ in region.normal(term).factored[1]:
                    if not factor.term.uses(*t.OPAQUE):
                        self.require(region, factor.term, NONZERO)
            self.require_defined(region.assuming(*needs), left, right)
        return [*needs, Fact(right - left, SIGNS[premise.statement.relation])]


# A rule. It raises Unproved, or returns the side conditions that it showed.
Check = Callable[[Problem, Region], Sequence[str]]


def _balanced(fact: Fact) -> tuple[Term, Term]:
    parts = fact.term.args if fact.term.op == "add" else [fact.term]
    below = [part for part in parts if _is_subtracted(part)]
    return t.add(*(-part for part in below)), t.add(*(p for p in parts if p not in below))


def _between_sides(signs: Signs) -> str:
    """The relation of a to b, if b - a has these signs."""
    return RELATION_OF.get(frozenset(-s for s in signs), "compares with").replace("==", "=")


def _is_subtracted(part: Term) -> bool:
    factors = part.args if part.op == "mul" else [part]
    return any(factor.op == "number" and factor.label < 0 for factor in factors)


def _domain(statement: Statement, translator: Translator) -> Cases:
    for symbol in statement.symbols:
        translator.term(symbol)
    cases = all_of([translator.cases(condition) for condition in statement.where])
    return [translator.assumptions() + case for case in cases]


def region_of(facts: Sequence[Fact], work: Work) -> Region:
    return Region(work).given(facts)


def _centred(region: Region, term: Term) -> Region:
    """A new variable for t - 5, if t enters exp, sin and cos only through that. The normal form
    would split exp(t - 5), and hide the point from which the derivative rules must start."""
    arguments = {part.args[0] for part in term.walk() if part.op in ("exp", "sin", "cos")}
    linear = [
        region.normal(u).primitive()[1]
        for u in sorted(arguments)
        if u.free and u.free <= term.free and _is_linear(u) and region.normal(u).value is None
    ]
    for u in linear:
        alone = all(other.term == u.term or not other.term.free & u.term.free for other in linear)
        if alone and len(u.monomials) > 1 and all(x.op == "real" for x in u.atoms if x.free):
            return region.assuming(Fact(region.alias(u.term, term) - u.term, NULL))
    return region


def _is_linear(u: Term) -> bool:
    if u.op == "mul" and sum(bool(arg.free) for arg in u.args) > 1:
        return False
    if u.op in ("add", "mul"):
        return all(map(_is_linear, u.args))
    return u.op in ("number", "pi", "real", "integer")


def split(region: Region, question: Term) -> list[Region]:
    """The cases of a sign that an expansion needs. They cover the region only if it has one."""
    asked = [*region.form(question).questions, question]
    open_signs = (each for each in asked if region.is_defined(each, MAX_DEPTH // 2))
    for factor, _ in (each for q in open_signs for each in region.normal(q).factored[1]):
        if factor.term.free and len(region.signs(factor.term, 1)) > 1:
            return [case for case in region.cases(factor.term, 1) if not case.empty]
    raise TooHard("the limit depends on a sign that is not known")


def empty_domain(statement: Statement) -> InvalidArgument:
    x = statement.variable
    near = f"all large {x}" if statement.at == sp.oo else f"all {x} near {statement.destination}"
    which = near if x else "some point"
    return InvalidArgument(f"the domain of {statement} is empty; `where` must hold at {which}")
