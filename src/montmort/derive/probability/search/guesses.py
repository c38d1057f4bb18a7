"""Guesses at what, being true of every outcome, would give a step. `rules.bounds` checks each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, permutations, product

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NULL, POSITIVE, Fact, Signs, direction
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import bounds, outcomes, symmetry, totals
from montmort.derive.probability.rules.linearity import Undefined
from montmort.derive.probability.rules.moments import averaged, is_moment
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.probability.search.inequalities import MAX_PARTS, Inequalities
from montmort.derive.probability.search.sites import Ranges, Site, bodies, counted, events, sites

MAX_EVENTS = 5
Guess = tuple[str, Callable[[], list[Fact]]]


def _name_of(term: Term) -> str:
    """What a textbook calls it, that this term is not negative on average."""
    parts = [part for part in r.linear(term) if part != ONE]
    chances = list(filter(r.is_event, parts))
    others = [part for part in parts if part not in chances]
    if all(x.op == "sum" and r.is_event(x.args[1]) for x in others) and len(parts) > 1:
        is_union = others or any(x.args[0].op == "add" and events(x.args[0]) for x in chances)
        return "the union bound" if is_union else "monotonicity"
    if len(chances) != 1 or len(others) != 1 or events(others[0]):
        return "monotonicity"
    names = {"exp": "Chernoff's step", "pow": "Chebyshev's inequality"}
    return names.get(others[0].op, "Markov's inequality")


def sizes_opened(goal: Term) -> list[Term]:
    """With u and with -u for each of a few |u| that hold moments."""
    sizes = (x for x in goal.walk() if x.op == "abs" and r.is_closed(x) and not r.is_random(x))
    goals = [goal]
    for size in islice(dict.fromkeys(x for x in sizes if any(sites(x))), 2):
        goals = [t.replace(x, {size: side * size.args[0]}) for x in goals for side in (1, -1)]
    return goals


def _stripped(term: Term) -> Term:
    """A sum of means, as the sum of their bodies."""
    if term.op == "sum":
        k = t.fresh(term.free, integer=True)
        return t.bind("sum", k, _stripped(t.body_at(term, k)), *term.args[2:])
    if term.op in ("add", "mul"):
        return t.rebuild(term, map(_stripped, term.args))
    return averaged(term) or term


class Guesser:
    def __init__(self, setting: Setting, written: Term, gap: Term, signs: Signs) -> None:
        """`written` is right - left as the user has it, and `gap` is that with no expectation."""
        self.setting, self.model, self.region = setting, setting.model, setting.region
        self.written, self.gap, self.signs = written, gap, signs
        # A chance is cut up in the gap, and is best seen as it was written.
        left = (site for site in sites(gap) if not events(site[0]))
        self.sites = list(dict.fromkeys([*sites(written), *left]))
        self.bodies = [body for body, ranges in self.sites if not ranges]

    def _by(self, name: str, rule: Callable[..., list[Fact]], *args: object) -> Guess:
        return name, partial(rule, self.setting.means, self.region, *args)

    def _always(
        self, name: str, term: Term, ranges: Ranges = (), signs: Signs = NONNEGATIVE
    ) -> Guess:
        for k, *ends in reversed(ranges):
            term = t.bind("sum", k, term, *ends)
        return self._by(name, bounds.monotonicity, term, signs)

    def guesses(self) -> Iterator[Guess]:
        yield from self._nested()
        for every in self.region.universals:
            yield "adding up", partial(bounds.added_up, self.region, every)
        if self.signs == NULL:
            yield from (self._always("monotonicity", x, signs=NULL) for x in self._wholes())
            yield from self._exchanges()
            return
        yield from self._short_unions()
        yield from (self._always(_name_of(x), x, signs=self.signs) for x in self._wholes())
        yield from self._exchanges()
        for size in (body for body in self.bodies if body.op == "abs"):
            yield self._by("Cauchy-Schwarz", bounds.cauchy_schwarz, size, ONE)
        yield from self._long_unions()
        members = [each for site in self.sites for each in counted(*site)]
        yield from self._about(list(dict.fromkeys([*members, *self.sites])))
        yield from self._squares()

    def _nested(self) -> Iterator[Guess]:
        """An event of the step may imply one of a lemma, or its opposite, or follow from it."""
        own = list(filter(r.is_event, bodies(self.written)))
        theirs = [x for x in bodies(*self.setting.mentioned) if r.is_event(x) and x not in own]
        for a, b in product(own, theirs):
            for gap in (b - a, a + b - 1, a - b, 1 - a - b):
                yield self._always("monotonicity", gap)

    def _short_unions(self) -> Iterator[Guess]:
        """For A | B, and for the opposite of A & B."""
        for body, ranges in self.sites:
            if r.is_event(body) and (parts := r.joined(body.args[0])):
                union = t.add(*parts) - body
                misses = t.add(*(1 - each for each in parts)) - (1 - body)
                is_union = body.args[0].op == "add"
                yield self._always("the union bound", union if is_union else misses, ranges)

    def _long_unions(self) -> Iterator[Guess]:
        """For `some`, and for the opposite of `every`."""
        for body, ranges in self.sites:
            for each, (*outer, (k, first, last)) in counted(body, ranges):
                if len(outer) == len(ranges):
                    count = t.bind("sum", k, each, first, last)
                    union = count - r.has_sign(count, POSITIVE)
                    yield self._always("the union bound", union, ranges)

    def _wholes(self) -> Iterator[Term]:
        """The step itself may hold at every outcome."""
        gaps = dict.fromkeys([self.written, self._undeclared(self.written), self.gap])
        return (x for gap in gaps for each in sizes_opened(gap) for x in self._whole(each))

    def _undeclared(self, gap: Term) -> Term:
        """With E X for the symbol that is declared to be its mean, and so for its variance."""
        values = {}
        for each in (each for each in self.model.declared.values() if not each.sizes):
            x = r.member(each.name)
            for key, body in (("mean", x), ("variance", r.centred(x) ** 2)):
                values[each.known.get(key, ZERO)] = r.expect(body)

        def put(term: Term) -> Term:
            if term.op in ("add", "mul"):
                return t.rebuild(term, map(put, term.args))
            return values.get(term, term) if term.op == "real" else term

        return put(gap)

    def _whole(self, gap: Term) -> list[Term]:
        """The gap, with its denominators cleared and one mean in each product left off."""
        names: dict[Term, Term] = {}

        def named(term: Term) -> Term:
            if averaged(term) or (term.op == "sum" and any(sites(term))):
                return names.setdefault(term, t.variable(f"#mean {len(names)}"))
            return term if term.op in t.BINDERS else t.rebuild(term, map(named, term.args))

        ratio = self.region.normal(named(gap))
        means = {x: mean for mean, x in names.items()}
        side = direction(self.region.signs(ratio.denominator.term))
        sides = [1] if self.signs == NULL else [side] if side else [1, -1]
        found = []
        for choose in (max, min) if names else ():
            total = ZERO
            for c, powers in ratio.monomials:
                chosen = choose(powers.keys() & means, key=means.__getitem__, default=None)
                rest = t.mul(c, *(x**k for x, n in powers.items() if (k := n - (x == chosen))))
                total += t.substitute(rest, means) * (_stripped(means[chosen]) if chosen else ONE)
            found += [each * total for each in sides]
        return list(dict.fromkeys(found))

    def _exchanges(self) -> Iterator[Guess]:
        for body in self.bodies:
            lone = [x for x in r.members(body) if x.args and r.is_closed(x)]
            for a, b in combinations(lone[:MAX_PARTS], 2):
                if a.label == b.label and self.model.of(a).kind == "iid":
                    i, j = a.args[0], b.args[0]
                    both = body + symmetry.moved(body, a.label, {i: j, j: i})
                    yield self._by("symmetry", bounds.exchange, body, a, b)
                    yield self._by("monotonicity", bounds.ranges, both)

    def _about(self, places: Sequence[Site]) -> Iterator[Guess]:
        for body, ranges in places:
            region = self.region
            for each in ranges:
                region = totals.within(region, *each)
            with suppress(Undefined, TooHard):
                plain = r.tidied(self.setting.means.removed(body, region))
                if not outcomes.doubtful(self.model, region, plain):
                    inequalities = Inequalities(self.setting, region, self.written, self.gap)
                    for name, term in list(inequalities.of(plain, is_in_sum=bool(ranges))):
                        yield self._always(name, term, ranges)

    def _squares(self) -> Iterator[Guess]:
        """A square has a mean that is not negative."""
        bodies = self.bodies
        sources = list(dict.fromkeys(x for body in bodies for x in r.sources(body)))[:MAX_PARTS]
        factors = (list(filter(r.is_random, body.args)) for body in bodies if body.op == "mul")
        pairs = [(each[0], each[1]) for each in factors if len(each) == 2]
        pairs += [(r.centred(a), r.centred(b)) for a, b in combinations(sources, 2)]
        pairs += [(f(a), f(b)) for a, b in combinations(sources, 2) for f in (t.mul, t.absolute)]
        pairs += [(x, body) for body in filter(r.is_event, bodies) for x in r.sources(body)]
        for u in dict.fromkeys([*sources, *bodies]):
            if not r.is_event(u):
                yield self._always("a variance is not negative", r.centred(u) ** 2)
        for u, v in dict.fromkeys(pairs):
            yield self._by("Cauchy-Schwarz", bounds.cauchy_schwarz, u, v)
            for side in (1, -1):
                yield self._always("a square is not negative", (u + side * v) ** 2)

    def cells(self) -> Iterator[Guess]:
        """Each way for the events to fall out has a chance that is not negative."""
        assumed = (fact.term for case in self.setting.given.on_means for fact in case)
        found = dict.fromkeys(x for body in bodies(self.written, *assumed) for x in events(body))
        if 1 < len(found) <= MAX_EVENTS:
            for choice in product(*([x, 1 - x] for x in found)):
                yield self._always("monotonicity", t.mul(*choice))

    def further(self, facts: Sequence[Fact]) -> Iterator[Guess]:
        """For the means that these facts have brought in."""
        found = dict.fromkeys(site for fact in facts for site in sites(fact.term))
        return self._about([x for x in found if x not in self.sites and not events(x[0])])

    def powers(self, facts: Sequence[Fact]) -> Iterator[Guess]:
        """A bound on a mean, raised to the power that the mean has elsewhere."""
        name, rule = "raising to a power", partial(bounds.raised, self.region)
        parts = (x for term in (self.gap, *(f.term for f in facts)) for x in term.walk())
        powers = (x.args for x in parts if x.op == "pow" and r.is_closed(x) and x.args[1].free)
        found = list(dict.fromkeys(powers))
        for (small, power), (large, other) in permutations(found, 2):
            if power == other and any(sites(large - small)):
                yield name, partial(rule, Fact(ZERO, NULL), small, large, power)
        for mean, power in (each for each in found if is_moment(each[0])):
            for fact in (fact for fact in facts if mean in fact.term.walk()):
                rest, *slopes = self.region.normal(fact.term).coefficients(mean)
                if len(slopes) == 1 and not any(sites(rest + slopes[0])):
                    level = self.region.normal(-rest / slopes[0]).term
                    for ends in ((mean, level), (level, mean)):
                        yield name, partial(rule, fact, *ends, power)
