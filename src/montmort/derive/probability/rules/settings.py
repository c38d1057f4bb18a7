"""One case of a step's domain, in which the step is rewritten with no random variable."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

from montmort.derive.language.facts import ANY, NONNEGATIVE, NONZERO, Fact
from montmort.derive.language.statements import Statement
from montmort.derive.language.terms import ONE, Term, TooHard
from montmort.derive.language.translation import Expr
from montmort.derive.language.work import Work
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.reading import is_probabilistic
from montmort.derive.probability.notation.translated import Known, Translated
from montmort.derive.probability.rules import bounds, outcomes, totals
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.linearity import Expectations, Undefined
from montmort.derive.probability.rules.model import Declared, Model
from montmort.derive.probability.rules.moments import averaged, is_moment
from montmort.derive.prover.problems import Unproved, region_of
from montmort.derive.prover.region import Region


class Setting:
    """`domain` is what the step assumes, and `learned` what follows by the axioms."""

    def __init__(
        self, given: Hypotheses, case: Sequence[Fact], on_means: Sequence[Fact], explicit: bool
    ) -> None:
        self.given, self.reader = given, given.reader
        self.domain, self.learned = list(case), list[Fact]()
        self.region = region_of(case, Work())
        self._assume([each for each in given.conditions if not shows(self.region, each)])
        limits = (fact.term for fact in (*given.sure, *on_means, *given.assurances))
        tied = frozenset().union(*(x.free for x in (*given.named, *limits)))
        self.model = Model(dict(given.declared), given.partitions, given.unlinked, parameters=tied)
        self.means = Expectations(self.model, explicit)
        # The sides of the lemmas, in which the search looks for events.
        self.mentioned: list[Term] = []
        # Whether no part of `where` was left out.
        self.is_whole = True
        if self.region.empty:
            return
        for declared in given.declared.values():
            require_counts(self.region, declared)
        self._require_independence_possible()
        for term, signs in sorted(on_means, key=lambda fact: fact.term):
            try:
                self._assume([Fact(self.means.removed(term, self.region, granted=True), signs)])
            except (Undefined, TooHard):
                self.is_whole = False
        self.is_whole &= not self.means.is_on_trust
        for fact in given.sure:
            self.take_as_sure(fact)

    def _assume(self, facts: list[Fact]) -> None:
        if facts:
            self.domain += facts
            self.region = region_of(self.domain, self.region.work)

    def take_as_sure(self, fact: Fact) -> None:
        self.model.sure.append(Fact(r.tidied(self.at_outcomes(fact.term)), fact.signs))

    def at_outcomes(self, term: Term) -> Term:
        """The term with no expectation, once it is shown to be defined at every outcome."""
        plain = self.means.removed(term, self.region)
        if doubt := outcomes.doubtful(self.model, self.region, plain):
            raise Undefined(doubt)
        return plain

    def _require_independence_possible(self) -> None:
        """Nothing is independent of itself, and a shuffle or a covariance links its members."""
        pairs = [(r.member(name), r.member(name)) for name in self.model.unlinked]
        for groups in self.model.partitions:
            for x in (x for group in groups for x in group if x.args):
                self.at_outcomes(x)
            pairs += [(a, b) for g, h in combinations(groups, 2) for a in g for b in h]
        for a, b in ((a, b) for a, b in pairs if a.label == b.label):
            declared = self.model.declared[a.label]
            apart = a.args and b.args and self.region.holds(a.args[0] - b.args[0], NONZERO)
            unlinked = a == b == r.member(a.label) and a.label in self.model.unlinked
            is_linked = declared.kind == "shuffle" or "covariance" in declared.known
            if is_linked or not (apart or unlinked):
                raise Unproved(f"the members of {a.label} can be independent as `where` says")

    def ranges(self, term: Term) -> Iterator[list[Fact]]:
        """The bounds on each mean in the term, the innermost first."""
        for part in dict.fromkeys(reversed(list(term.walk()))):
            if r.is_closed(part) and (body := averaged(part)):
                with suppress(Undefined):
                    if any(map(is_moment, self.means.removed(r.expect(body), self.region).walk())):
                        yield bounds.ranges(self.means, self.region, body)

    def learn_ranges(self, term: Term) -> None:
        for facts in self.ranges(term):
            self.learn(facts)

    def learn(self, facts: Sequence[Fact]) -> None:
        new = [fact for fact in facts if not self.region.holds(*fact)]
        self.learned += new
        self.region = self.region.assuming(*new)

    def plain(self, term: Term) -> Term:
        """With no expectation. The ranges are learned only if it takes them to show it defined."""
        with suppress(Undefined):
            found = self.means.removed(term, self.region)
            if r.is_random(found) or self.region.is_defined(found, 1):
                return found
        self.learn_ranges(term)
        assumed = [x for case in self.given.on_means for fact in case for x in _events(fact.term)]
        for larger, smaller in product(_events(term), assumed):
            with suppress(Undefined):
                self.learn(
                    bounds.monotonicity(self.means, self.region, larger - smaller, NONNEGATIVE)
                )
        return self.means.removed(term, self.region)

    def sides(self) -> list[Term | None]:
        return [side and self.plain(side) for side in self.given.sides]

    def statement(self, sides: Sequence[Term | None]) -> Statement:
        """The step, in the prover's terms. A side that is random is taken at any one outcome."""
        old, facts = self.given.statement, list(self.domain)
        if old.variable:
            moving = self.reader.term(old.variable).free
            if any(fact.term.free & moving for fact in (*self.given.sure, *self.given.assurances)):
                raise Unproved(f"some random variables satisfy `where` as {old.variable} moves")
        if random := [self.at_outcomes(side) for side in sides if side and r.is_random(side)]:
            if old.variable:
                raise TooHard("a limit must be of a chance or a moment, not of a random variable")
            outcome = outcomes.Outcome(self.model, self.region, *map(r.tidied, random))
            sides = [side and outcome.of(r.tidied(side)) for side in sides]
            facts = list(outcome.region.facts)
        lhs, rhs = (
            self.carried(side, shown) if side and is_probabilistic(shown) else shown
            for side, shown in zip(sides, (old.lhs, old.rhs), strict=True)
        )
        return replace(old, lhs=lhs, rhs=rhs, where=(self.known(facts),))

    def carried(self, term: Term, original: Expr) -> Expr:
        return Translated.of(term, self.reader, original)

    def known(self, facts: Sequence[Fact], original: Expr = True) -> Expr:
        everything = (Fact(x, ANY) for x in self.reader.symbols.values() if x.free & self.used)
        return Known.of([*facts, *everything], self.reader, original)

    @property
    def used(self) -> frozenset[Term]:
        return frozenset().union(*(self.reader.term(x).free for x in self.given.statement.symbols))


def _events(term: Term) -> list[Term]:
    """Those whose chances are in the term."""
    bodies = (x.args[0] for x in term.walk() if x.op == "expect" and r.is_closed(x))
    return list(dict.fromkeys(x for x in bodies if x.op == "switch" and not x.args[3].args))


def shows(region: Region, fact: Fact) -> bool:
    if fact.term.op == "every":
        _, body, inside = region.opened(fact.term)
        return shows(inside, Fact(body, frozenset(fact.term.label)))
    return region.is_defined(fact.term, 2) and (fact.signs == ANY or region.holds(*fact, 2))


def require_counts(region: Region, declared: Declared) -> None:
    """That a number is whole cannot be part of the domain, and must follow from it."""
    k = region.fresh(*declared.parts, integer=True)
    each = declared.at(k)
    inside = totals.within(region, k, ONE, (ONE, *declared.sizes)[-1])
    if not all(map(inside.is_whole, (*each.sizes, *each.shape.counts))):
        raise Unproved(f"the counts in the declaration of {declared.name} are integers")
