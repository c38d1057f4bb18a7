"""A set of points, given by facts, and what follows from those facts at a glance."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import prod
from typing import Any

from montmort.derive.algebra.normal import normal_form
from montmort.derive.guess import zeros
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.context import Form
from montmort.derive.language.facts import (
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Bound,
    Bounds,
    Fact,
    Signs,
    between,
    direction,
    times,
    within,
)
from montmort.derive.language.functions import FULLY_KNOWN
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import Term
from montmort.derive.language.work import Work
from montmort.derive.prover import definedness, goals, points
from montmort.derive.prover.instances import indices

MAX_INSTANCES = 24


class Region:
    """`empty` is set only when that is certain. Regions are not changed once they are built."""

    def __init__(self, work: Work, parent: "Region | None" = None) -> None:
        self.work, self.parent, self.empty = work, parent, False
        self.facts: tuple[Fact, ...] = parent.facts if parent else ()
        self.known: dict[Term, Signs] = dict(parent.known) if parent else {}
        self.bounds: dict[Term, Bounds] = dict(parent.bounds) if parent else {}
        self.solved: dict[Term, Term] = dict(parent.solved) if parent else {}
        # Facts about products, which say nothing of any one factor until a case is chosen.
        self.tangled: tuple[Fact, ...] = ()
        self.universals: tuple[Term, ...] = parent.universals if parent else ()
        self.instances: frozenset[Fact] = parent.instances if parent else frozenset()
        self._about: dict[Term, Region] = {}
        self.goals: dict[object, int] = {}
        self.worked_out: dict[Term, Any] = {}
        self._forms: dict[Term, Form] = {}
        self._children: dict[Fact, Region] = {}

    def form(self, term: Term) -> Form:
        if term not in self._forms:
            self._forms[term] = normal_form(term, self)
        return self._forms[term]

    def normal(self, term: Term) -> Ratio:
        return self.form(term).ratio

    def holds(self, term: Term, signs: Signs, depth: int = 0) -> bool:
        """Whether the term was shown to have one of these signs, wherever it is defined."""
        return goals.shows(self, term, signs, depth)

    def signs(self, term: Term, depth: int = 0) -> Signs:
        return goals.possible_signs(self, term, depth)

    def is_defined(self, term: Term, depth: int = 0) -> bool:
        return definedness.doubtful_part(self, term, depth) is None

    def is_whole(self, term: Term) -> bool:
        return t.is_integer(term) or t.is_integer(self.normal(term).term)

    @cached_property
    def samples(self) -> list[points.Sample]:
        return points.samples(self)

    @cached_property
    def samples_with_data(self) -> list[points.Sample]:
        return points.with_data(self)

    @cached_property
    def variables(self) -> frozenset[Term]:
        return frozenset().union(*(fact.term.free for fact in self.facts))

    def fresh(self, *terms: Term, integer: bool = False) -> Term:
        return t.fresh(self.variables.union(*(each.free for each in terms)), integer)

    def alias(self, part: Term, goal: Term, integer: bool = False) -> Term:
        """A new variable with a longer name than the part, so that an equation keeps this one."""
        return t.fresh(self.variables | goal.free, integer, prefix=f"#{part.text}")

    def limits_of(self, atom: Term) -> Bounds:
        return self.bounds.get(atom, Bounds())

    def interval(self, x: Term) -> list[Term | None]:
        """A constant below x and one above it, where there are such."""
        return [next((b.value for b in s if not b.value.free), None) for s in self.limits_of(x)]

    def roots(self, term: Term, x: Term, approximate: bool = False) -> list[Term]:
        return zeros.roots(term, x, self, approximate)

    def assuming(self, *facts: Fact) -> "Region":
        region = self
        for fact in facts:
            if fact not in region._children and not region.empty:
                region._children[fact] = region._with(fact)
            region = region if region.empty else region._children[fact]
        return region

    def within(self, x: Term, *ends: Term) -> "Region":
        return self.assuming(*within(x, ends))

    def opened(self, binder: Term, *others: Term) -> tuple[Term, Term, "Region"]:
        """A new index, the body at that index, and the region in which it runs over its range."""
        index = self.fresh(binder, *others, integer=binder.op != "integral")
        body = t.body_at(binder, index)
        return index, body, self.within(index, *binder.args[2:]).about(body)

    def cases(self, term: Term, depth: int) -> Iterator["Region"]:
        """One for each sign that the term may have. They cover the points where it is defined."""
        return (self.assuming(Fact(term, frozenset([s]))) for s in sorted(self.signs(term, depth)))

    def given(self, facts: Iterable[Fact]) -> "Region":
        """Facts from outside the prover, which holds them true only where they are defined.

        `assuming` takes its terms to be defined. Here one that may mean something where the
        checker gives it no value, such as a sum up to n/2, is used only once it is shown defined.
        """
        facts = list(facts)
        implied = [each for fact in facts for each in implied_by(fact.term)]
        region = self
        # Short facts first, as they give the signs that the longer ones are read with.
        for fact in sorted({*facts, *implied}, key=_order):
            if not _is_doubtful(fact) or region.is_defined(fact.term, 2):
                region = region.assuming(fact)
            else:
                region = region._child(fact)
        return region

    def about(self, term: Term) -> "Region":
        """The same points, with the universal facts stated for the indices in the term."""
        if not self.universals or len(self.instances) >= MAX_INSTANCES:
            return self
        if term not in self._about:
            self._about[term] = self  # The range is checked by goals, which come back here.
            try:
                new = self._instances(term) - self.instances
            finally:
                del self._about[term]
            child = self._child()
            child.instances |= new
            # An instance may be universal in a second index.
            self._about[term] = child.given(new).about(term) if new else self
        return self._about[term]

    def _instances(self, term: Term) -> set[Fact]:
        places = ((each, u) for each in self.universals for u in indices(each, [term], self))
        return {Fact(t.body_at(each, u), frozenset(each.label)) for each, u in places}

    def _child(self, *facts: Fact) -> "Region":
        """With facts that are recorded, but not yet used."""
        child = Region(self.work, self)
        child.facts, child.tangled, child.empty = self.facts + facts, self.tangled, self.empty
        return child

    def _with(self, fact: Fact) -> "Region":
        self.work.spend(10)
        child = self._child(fact)
        if fact.term.op == "every" and fact.signs == POSITIVE:
            child.universals += (fact.term,)
        factor, signs = self._reduce(fact)
        if not signs:
            child.empty = True
        if factor is None or not signs:
            return child
        if len(factor.factored[1]) > 1 or factor.factored[1][0][1] != 1:
            child.tangled += (Fact(factor.term, signs),)
            if 0 not in signs:
                child.known |= {f.term: self.signs(f.term) & NONZERO for f, _ in factor.factored[1]}
            return child
        if self.signs(factor.term) == signs:
            return child
        child.known[factor.term] = signs
        again, child.tangled = list(self.tangled), ()
        if signs == NULL:
            again += child._solve(factor, self)
        elif direction(signs):
            again += child._bound(factor * direction(signs), 0 not in signs, self)
        return child.assuming(*again)

    def _reduce(self, fact: Fact) -> tuple[Ratio | None, Signs]:
        """Divide out the factors of known sign. No signs left means a contradiction."""
        ratio = self.normal(fact.term)
        number, factors = ratio.factored
        scale, rest = balls.signs_of(number), []
        for factor, power in factors:
            signs = self.signs(factor.term)
            if 0 not in signs and (direction(signs) or power % 2 == 0):
                scale = times(scale, signs) if power % 2 else scale
            else:
                rest.append(factor ** (2 - power % 2))
        if not rest:
            return None, scale & fact.signs
        product = prod(rest[1:], start=rest[0])
        if product.value is not None:
            return None, times(scale, self.signs(product.term)) & fact.signs
        number, ((first, power), *others) = product.factored
        signs = times(times(fact.signs, scale), balls.signs_of(number))
        if power == 2 and not others:
            root = (signs & NULL) | (NONZERO if 1 in signs else frozenset())
            return first, self.signs(first.term) & root
        product /= number
        return product, signs & self.signs(product.term)

    def _linear(self, polynomial: Ratio) -> Iterator[tuple[Term, Term, Signs]]:
        """Each atom that can be solved for, the solution, and the signs of its coefficient."""
        for atom in polynomial.atoms:
            constant, slope, *higher = polynomial.coefficients(atom)
            if atom.free or atom.uses(*t.OPAQUE, "integral"):
                signs = self.signs(slope)
                if not higher and 0 not in signs:
                    yield atom, self.normal(-constant / slope).term, signs

    def _solve(self, zero: Ratio, parent: "Region") -> list[Fact]:
        """Eliminate one atom. Returns the facts that must be read again in that light."""
        options = [
            (_ELIMINATION.index(atom.op), atom, value)
            for atom, value, _ in parent._linear(zero)
            # A part left as written may still hold a solved atom, and so close a circle.
            if atom.op in _ELIMINATION and {atom, *self.solved}.isdisjoint(value.walk())
        ]
        if not options:  # A product that is known is a sum of logarithms that is known.
            return [
                Fact(atom.args[0] - t.log(value), NULL)
                for atom, value, _ in parent._linear(zero)
                if atom.op == "exp" and atom.uses("sum") and parent.holds(value, POSITIVE)
            ]
        _, atom, value = min(options)
        self.solved[atom] = value
        stale = [Fact(*each) for each in parent.known.items() if atom in each[0].walk()]
        self.bounds.pop(atom, None)
        if atom.op == "integer" and value.op == "number" and value.whole is None:
            self.empty = True
        return stale

    def _bound(self, positive: Ratio, strict: bool, parent: "Region") -> list[Fact]:
        """Record the bounds that follow from positive >= 0. Returns further consequences."""
        if strict and t.is_integer(positive.term):
            positive, strict = positive - 1, False
        consequences = []
        for atom, value, slope in parent._linear(positive):
            side, bound = direction(slope), Bound(value, strict)
            if t.is_integer(atom) and value.op == "number" and value.whole is None:
                bound = Bound(t.term(value.label.ceil() if side > 0 else value.label.floor()))
            old = self.limits_of(atom)
            if side > 0:
                self.bounds[atom] = Bounds(_tightest(bound, old.lower), old.upper)
            elif side < 0:
                self.bounds[atom] = Bounds(old.lower, _tightest(bound, old.upper))
            if side < 0 and atom.op == "abs":
                inner = atom.args[0]
                consequences += between(inner, Bounds((Bound(-value, strict),), (bound,)))
            moving = [each for each in positive.atoms if each.free]
            if side and moving[:1] == [atom] and all(each.op == "log" for each in moving):
                gap = side * (atom.args[0] - t.exp(value))
                consequences.append(Fact(gap, POSITIVE if strict else NONNEGATIVE))
        return consequences


def implied_by(term: Term) -> Iterator[Fact]:
    """A condition can hold only where it is defined."""
    if term.op == "log":
        yield Fact(term.args[0], POSITIVE)
    if term.op == "pow" and term.args[1].op == "number":
        base, exponent = term.args
        yield from [Fact(base, NONNEGATIVE)] if exponent.whole is None else []
        yield from [Fact(base, NONZERO)] if exponent.label < 0 else []
    if term.op in FULLY_KNOWN and term.op != "switch":
        for arg in term.args:
            yield from implied_by(arg)


def _is_doubtful(fact: Fact) -> bool:
    """Each instance of a universal fact is judged when it is used."""
    universal = fact.term.op == "every" and fact.signs == POSITIVE
    parts = t.add(*fact.term.args[2:]) if universal else fact.term
    return any(part.op not in FULLY_KNOWN for part in parts.walk())


def _order(fact: Fact) -> tuple[bool, Term, list[int]]:
    return _is_doubtful(fact), fact.term, sorted(fact.signs)


def _tightest(new: Bound, old: tuple[Bound, ...]) -> tuple[Bound, ...]:
    """A fact is recorded only if it says something new, so a new number replaces an old one."""
    return (new, *(each for each in old if not new.value.op == each.value.op == "number"))


_ELIMINATION = (*t.OPAQUE, "subfactorial", "sum", "series", "integral", "real", "integer")
