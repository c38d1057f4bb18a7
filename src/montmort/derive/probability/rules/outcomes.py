"""What holds at every outcome. Each random part becomes a variable, of which its range is known."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations, product

from montmort.derive.language import terms as t
from montmort.derive.language.facts import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Fact,
    Signs,
)
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import contradictions
from montmort.derive.probability.rules.model import Model
from montmort.derive.prover import definedness
from montmort.derive.prover.goals import is_plausible
from montmort.derive.prover.region import Region

MAX_CORNERS = 8
MAX_LISTED = 6


class Outcome:
    """`region` holds every outcome, but for a set of no chance, at each point of `outer`.

    The terms hold no expectation. Their sources are named at once, and `of` uses those names.
    """

    def __init__(self, model: Model, outer: Region, *terms: Term) -> None:
        self.model, self.outer = model, outer
        self.names: dict[Term, Term] = {}
        self.ends: dict[Term, list[Term | None]] = {}
        self.facts: list[Fact] = []
        # To bound a sum in `where` is to ask about an outcome, and that must not go round.
        sure = [fact for fact in model.sure if model.opened.isdisjoint(r.sources(fact.term))]
        for term in (*terms, *(fact.term for fact in sure)):
            self._name_all(term)
        self._relate()
        self._compare_counts()
        self.facts += [Fact(self.of(term), signs) for term, signs in sure]
        # A fact with cases says more once the case is known.
        self.kinked = [fact for fact in self.facts if r.first_kink(fact.term)]
        self.region = outer.assuming(*(fact for fact in self.facts if fact not in self.kinked))

    def of(self, term: Term) -> Term:
        return r.with_sources(term, self.names)

    def back(self, term: Term) -> Term:
        return t.substitute(term, {x: source for source, x in self.names.items()})

    def levels(self, x: Term) -> list[Term]:
        """The numbers with which `where` compares a source."""
        facts = (f.term for f in self.facts if self.model.sure and x in f.term.free)
        roots = (root for term in facts for root in self.outer.roots(term, x))
        return [y for y in dict.fromkeys(roots) if y.free.isdisjoint(self.ends)]

    def _name_all(self, term: Term) -> Term:
        for source in r.sources(term):
            if source not in self.names:
                self._name(source)
        return self.of(term)

    def _name(self, source: Term) -> None:
        key, fixed = source, _fixed(source)
        if r.is_member(source):
            key = t.rebuild(source, (self.outer.normal(index).term for index in fixed))
        number = self.model.remembered.setdefault(("name", key), len(self.model.remembered))
        x = t.variable(f"?{source.label}{number:05}", is_whole(self.model, source))
        self.names[source] = x
        self.ends[x] = ends = [self._end(source, side) for side in (1, -1)]
        shape = self.model.of(source).shape if r.is_member(source) else None
        # A density gives its ends no chance.
        signs = POSITIVE if shape and shape.weight and not shape.whole else NONNEGATIVE
        self.facts += [Fact(gap, signs) for gap in r.gaps(x, *ends)]
        if shape and 0 < len(shape.table) <= MAX_LISTED:
            self.facts.append(Fact(t.mul(*(x - value for value, _ in shape.table)), NULL))

    def _end(self, source: Term, side: int) -> Term | None:
        if r.is_member(source):
            shape = self.model.of(source).shape
            return shape.low if side > 0 else shape.high
        binder = summed(source)
        k, body, inside = self.outer.opened(binder)
        end = self._of_terms(source, inside, body, side)
        if source.op == "product":
            low = self._of_terms(source, inside, body, 1)
            if not (end and low and inside.holds(low, NONNEGATIVE)):
                return None
            return ZERO if side > 0 else ONE if inside.holds(1 - end, NONNEGATIVE) else None
        if end is None or end == ZERO:
            return end
        total = t.bind("sum", k, end, *binder.args[2:]) if k in end.free else r.size(binder) * end
        return total if self.outer.is_defined(total) else None

    def _of_terms(self, source: Term, inside: Region, body: Term, side: int) -> Term | None:
        with self.model.opening(source):
            return bound(self.model, inside, body, side)

    def _relate(self) -> None:
        """A shuffle repeats no value, and a sum is at least any one of its terms if none is < 0."""
        members = [each for each in self.names if r.is_member(each) and each.args]
        for a, b in combinations(members, 2):
            shuffled = a.label == b.label and self.model.of(a).kind == "shuffle"
            if shuffled and self.outer.holds(a.args[0] - b.args[0], NONZERO):
                self.facts.append(Fact(self.names[a] - self.names[b], NONZERO))
        for binder in [each for each in self.names if each.op == "sum"]:
            _, body, inside = self.outer.opened(binder)
            for j in dict.fromkeys(each.args[0] for each in members):
                if is_within(self.outer, j, *binder.args[2:]) and (
                    (low := self._of_terms(binder, inside, body, 1))
                    and inside.holds(low, NONNEGATIVE)
                ):
                    one = self._name_all(t.body_at(binder, j))
                    if Fact(binder, NONPOSITIVE) in self.model.sure:
                        self.facts += r.unpacked(Fact(one, NONPOSITIVE))
                    else:
                        self.facts.append(Fact(self.names[binder] - one, NONNEGATIVE))

    def _compare_counts(self) -> None:
        """Of two sums over one range, that with the larger terms is the larger."""
        counts = [x for x in self.names if x.op == "sum" and x.args[1].op == "switch"]
        for a, b in ((a, b) for a, b in permutations(counts, 2) if a.args[2:] == b.args[2:]):
            k, each, inside = self.outer.opened(a, b)
            with self.model.opening(a, b):
                if holds(self.model, inside, each - t.body_at(b, k)):
                    self.facts.append(Fact(self.names[a] - self.names[b], NONNEGATIVE))


def summed(source: Term) -> Term:
    """The sum that a random sum or product runs over."""
    if source.op not in ("sum", "product"):
        raise TooHard("the checker has no rules for a random series or integral")
    return Term("sum", *source.args)


def _fixed(source: Term) -> tuple[Term, ...]:
    """A member's indices, or the ends of a sum."""
    fixed = source.args if r.is_member(source) else summed(source).args[2:]
    if any(map(r.is_random, fixed)):
        raise TooHard("an index, or the end of a sum, cannot be random")
    return fixed


def is_within(region: Region, x: Term, low: Term, high: Term) -> bool:
    return region.holds(x - low, NONNEGATIVE, 1) and region.holds(high - x, NONNEGATIVE, 1)


def is_whole(model: Model, term: Term) -> bool:
    if r.is_member(term):
        return model.of(term).shape.whole
    if term.op in ("sum", "product"):
        return is_whole(model, term.args[1])
    if term.op in ("add", "mul", "abs", "switch"):
        return all(is_whole(model, part) for part in term.args[term.op == "switch" :])
    return t.is_integer(term)


def holds(
    model: Model, region: Region, term: Term, signs: Signs = NONNEGATIVE, depth: int = 1
) -> bool:
    """Whether the term, which is defined, has one of these signs at every outcome."""
    outcome = Outcome(model, region, term)
    if contradictions.follows(outcome.region, Fact(outcome.of(term), signs), outcome.kinked):
        return True
    pieces = []
    for there, piece in _pieces(outcome.region, outcome.of(term)):
        for fact in outcome.kinked:
            forms = list(islice(_pieces(there, fact.term), 2))
            there = there.assuming(Fact(forms[0][1], fact.signs) if len(forms) == 1 else fact)
        if not (there.empty or is_plausible(there, piece, signs)):
            return False
        pieces.append((there, piece))
    return all(there.holds(piece, signs, depth) for there, piece in pieces)


def _pieces(region: Region, term: Term) -> Iterator[tuple[Region, Term]]:
    """Regions that cover this one, each with a form of the term that has no cases."""
    if region.empty:
        return
    kink = r.first_kink(term)
    if kink is None:
        yield region, term
        return
    u = kink.args[0]
    possible = region.signs(u)
    for branch, taken in r.branches(kink).items():
        if signs := taken & possible:
            there = region if signs == possible else region.assuming(Fact(u, signs))
            yield from _pieces(there, t.replace(term, {kink: branch}))


def oriented(model: Model, region: Region, test: Term) -> tuple[int, Term]:
    """A side, times a term in normal form, that has the sign of the test: X - a for 2a - 2X."""
    test = r.tidied(test)
    outcome = Outcome(model, region, test)
    there = outcome.region
    number, factors = there.normal(outcome.of(test)).factored
    side, kept = -1 if number < 0 else 1, [ONE if number else ZERO]
    for factor, times in factors:
        random = [x for x in factor.atoms if not x.free.isdisjoint(outcome.ends)]
        lead = factor.coefficients(min(random))[-1] if random else ONE
        sure = (x for x in (factor.term, lead) if there.signs(x) in (POSITIVE, NEGATIVE))
        unit = next((x for x in sure if x == factor.term or x.free.isdisjoint(outcome.ends)), ONE)
        side *= min(there.signs(unit)) ** (times % 2)
        rest = there.normal(factor.term / unit)
        parts = rest.numerator.monomials if unit != ONE else ()
        spread = t.add(
            *(t.mul(c, *(x**n for x, n in xs.items())) / rest.denominator.term for c, xs in parts)
        )
        kept.append((spread if parts else rest.term) ** (2 - times % 2))
    return side, outcome.back(t.mul(*kept))


def possible(model: Model, region: Region, test: Term, given: Sequence[Fact] = ()) -> Signs:
    """The signs that a test may have, given those events that differ from it by a number."""
    outcome = Outcome(model, region, test)
    found = outcome.region.signs(outcome.of(test))
    for term, signs in given:
        is_alike = {*r.sources(term)} == {*r.sources(test)}
        if is_alike and not r.is_random(shift := region.normal(test - term).term):
            pairs = [(a, b) for a in signs for b in region.signs(shift)]
            found &= ANY if any(a * b < 0 for a, b in pairs) else {a or b for a, b in pairs}
    return found


def bound(model: Model, region: Region, term: Term, side: int) -> Term | None:
    """A number that the term is never below (side 1), or never above (side -1)."""
    if not r.is_random(term):
        return term
    key = "bound", region, term, side
    if key not in model.remembered:
        outcome = Outcome(model, region, term)
        value = outcome.of(term)
        model.remembered[key] = next(
            (
                guess
                for guess in _guesses(outcome, value, side)
                if region.is_defined(guess)
                and holds(model, region, side * (term - outcome.back(guess)))
            ),
            None,
        )
    return model.remembered[key]  # type: ignore[return-value]


def extremes(model: Model, region: Region, term: Term) -> tuple[Term | None, Term | None]:
    return bound(model, region, term, 1), bound(model, region, term, -1)


def _guesses(outcome: Outcome, value: Term, side: int) -> Iterator[Term]:
    """Its values at the corners of the range, or else at 0, and some plain numbers."""
    plain = [t.term(side * number) for number in (1, 0, -1)]
    yield from plain if value.uses("switch") else []
    xs = sorted(value.free & outcome.ends.keys())
    choices = [[*filter(None, outcome.ends[x]), *outcome.levels(x), ZERO] for x in xs]
    for corner in islice(product(*choices), MAX_CORNERS + 1):
        yield t.substitute(value, dict(zip(xs, corner, strict=True)))
    yield from plain


def doubtful(model: Model, region: Region, term: Term) -> Term | None:
    """A part that was not shown to be defined at every outcome, if there is one."""
    # The rules read it tidied, and that can lift a part out of a sum that is empty.
    readings = (term, r.tidied(term))
    for source in dict.fromkeys(x for each in readings for x in r.sources(each)):
        if doubt := _doubtful_source(model, region, source):
            return doubt
    for part in dict.fromkeys(x for each in readings for x in r.partial_parts(each)):
        outcome = Outcome(model, region, part)
        there = outcome.region if r.is_random(part) else region
        if doubt := definedness.doubtful_part(there, outcome.of(part), 3):
            return outcome.back(doubt)
    return None


def _doubtful_source(model: Model, region: Region, source: Term) -> Term | None:
    _fixed(source)
    if r.is_member(source):
        sizes = model.declared[source.label].sizes
        fine = all(
            region.is_defined(i, 2) and region.is_whole(i) and is_within(region, i, ONE, size)
            for i, size in zip(source.args, sizes, strict=True)
        )
        return None if fine else source
    binder = summed(source)
    if not region.is_defined(Term("sum", binder.args[0], ONE, *binder.args[2:]), 2):
        return source
    # The rules take 1/n or Y[n] out of a sum, so it must be defined even where the sum is empty.
    for part in () if region.holds(r.size(binder), POSITIVE) else _closed_parts(binder.args[1]):
        if doubt := doubtful(model, region, part):
            return doubt
    _, body, inside = region.opened(binder)
    return None if inside.empty else doubtful(model, inside, body)


def _closed_parts(term: Term) -> list[Term]:
    return [term] if r.is_closed(term) else [x for arg in term.args for x in _closed_parts(arg)]
