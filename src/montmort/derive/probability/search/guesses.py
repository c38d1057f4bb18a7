"""Guesses at what, being true of every outcome, would give a step. `rules.bounds` checks each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, permutations, product

from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NULL,
    POSITIVE,
    Fact,
    Signs,
    direction,
)
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import bounds, outcomes, symmetry, totals
from montmort.derive.probability.rules.linearity import MAX_POWER, Undefined
from montmort.derive.probability.rules.moments import body_of, is_moment
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.prover.region import Region

MAX_EVENTS, MAX_PARTS = 5, 4
Guess = tuple[str, Callable[[], list[Fact]]]
Range = tuple[Term, Term, Term]
Site = tuple[Term, tuple[Range, ...]]
_Y = t.variable("#argument")


def _body(term: Term) -> Term | None:
    return term.args[0] if term.op == "expect" else body_of(term) if is_moment(term) else None


def _sites(term: Term, ranges: tuple[Range, ...] = ()) -> Iterator[Site]:
    """The body of each mean in the term, with the ranges of the sums around it."""
    if body := _body(term):
        yield body, tuple(each for each in ranges if each[0] in body.free)
    if term.op == "sum":
        k = t.variable(f"#site {len(ranges)}", integer=True)
        yield from _sites(t.body_at(term, k), (*ranges, (k, *term.args[2:])))  # type: ignore[arg-type]
    elif term.op not in t.BINDERS:
        for arg in term.args:
            yield from _sites(arg, ranges)


def _centred(u: Term) -> Term:
    return u - r.expect(u)


def _counted(body: Term, ranges: tuple[Range, ...]) -> Iterator[Site]:
    """The events that are counted in a test, as `some` and `every` do."""
    for total in (x for x in r.sources(body) if x.op == "sum" and r.is_event(body)):
        k = t.variable(f"#site {len(ranges)}", integer=True)
        if r.is_event(each := t.body_at(total, k)):
            yield (site := (each, (*ranges, (k, total.args[2], total.args[3]))))
            yield from _counted(*site)


def _name_of(term: Term) -> str:
    """What a textbook calls it, that this term is not negative on average."""
    parts = [part for part in r.linear(term) if part != ONE]
    events = list(filter(r.is_event, parts))
    others = [part for part in parts if part not in events]
    if all(x.op == "sum" and r.is_event(x.args[1]) for x in others) and len(parts) > 1:
        is_union = others or any(x.args[0].op == "add" and _events(x.args[0]) for x in events)
        return "the union bound" if is_union else "monotonicity"
    if len(events) != 1 or len(others) != 1 or _events(others[0]):
        return "monotonicity"
    names = {"exp": "Chernoff's step", "pow": "Chebyshev's inequality"}
    return names.get(others[0].op, "Markov's inequality")


def sizes_opened(goal: Term) -> list[Term]:
    """With u and with -u for each of a few |u| that hold moments."""
    sizes = (x for x in goal.walk() if x.op == "abs" and r.is_closed(x) and not r.is_random(x))
    goals = [goal]
    for size in islice(dict.fromkeys(x for x in sizes if any(_sites(x))), 2):
        goals = [r.replaced(x, {size: side * size.args[0]}) for x in goals for side in (1, -1)]
    return goals


def _outside_sums(term: Term) -> Iterator[Term]:
    if r.is_random(term):
        yield term
        for arg in () if term.op in t.BINDERS else term.args:
            yield from _outside_sums(arg)


def _events(term: Term) -> list[Term]:
    """Those in the term that are not made of others."""
    found = filter(r.is_event, _outside_sums(term))
    return [x for x in dict.fromkeys(found) if not any(map(r.is_event, _outside_sums(x.args[0])))]


class Guesser:
    def __init__(self, setting: Setting, written: Term, gap: Term, signs: Signs) -> None:
        """`written` is right - left as the user has it, and `gap` is that with no expectation."""
        self.setting, self.model, self.region = setting, setting.model, setting.region
        self.written, self.gap, self.signs = written, gap, signs
        # A chance is cut up in the gap, and is best seen as it was written.
        left = (site for site in _sites(gap) if not _events(site[0]))
        self.sites = list(dict.fromkeys([*_sites(written), *left]))

    def _always(
        self, name: str, term: Term, ranges: Sequence[Range] = (), signs: Signs = NONNEGATIVE
    ) -> Guess:
        for k, *ends in reversed(ranges):
            term = t.bind("sum", k, term, *ends)
        return name, partial(bounds.monotonicity, self.setting.means, self.region, term, signs)

    def guesses(self) -> Iterator[Guess]:
        yield from self._nested()
        for every in self.region.universals:
            yield "adding up", partial(bounds.added_up, self.region, every)
        for body, ranges in self.sites if self.signs != NULL else ():
            if r.is_event(body) and (events := r.joined(body.args[0])):
                union = t.add(*events) - body
                misses = t.add(*(1 - each for each in events)) - (1 - body)
                yield self._always(
                    "the union bound", union if body.args[0].op == "add" else misses, ranges
                )
        gaps = dict.fromkeys([self.written, self._undeclared(self.written), self.gap])
        for term in (x for gap in gaps for each in sizes_opened(gap) for x in self._whole(each)):
            name = "monotonicity" if self.signs == NULL else _name_of(term)
            yield self._always(name, term, signs=self.signs)
        yield from self._exchanges()
        if self.signs != NULL:
            for size in (body for body, ranges in self.sites if body.op == "abs" and not ranges):
                rule = partial(bounds.cauchy_schwarz, self.setting.means, self.region, size, ONE)
                yield "Cauchy-Schwarz", rule
            counted = [each for site in self.sites for each in _counted(*site)]
            for body, ranges in self.sites:
                for each, inner in _counted(body, ranges):
                    total = t.bind("sum", inner[-1][0], each, *inner[-1][1:])
                    if len(inner) == len(ranges) + 1:
                        union = total - r.has_sign(total, POSITIVE)
                        yield self._always("the union bound", union, ranges)
            yield from self.about(list(dict.fromkeys([*counted, *self.sites])))
            yield from self._squares()

    def _nested(self) -> Iterator[Guess]:
        """An event of the step may imply one of a lemma, or its opposite, or follow from it."""
        own, theirs = (
            dict.fromkeys(x for side in sides for x, at in _sites(side) if r.is_event(x) and not at)
            for sides in ([self.written], self.setting.mentioned)
        )
        for a, b in product(own, (each for each in theirs if each not in own)):
            for gap in (b - a, a + b - 1, a - b, 1 - a - b):
                yield self._always("monotonicity", gap)

    def _undeclared(self, gap: Term) -> Term:
        """With E X for the symbol that is declared to be its mean, and so for its variance."""
        values = {}
        for each in (each for each in self.model.declared.values() if not each.sizes):
            x = r.member(each.name)
            for key, body in (("mean", x), ("variance", _centred(x) ** 2)):
                values[each.known.get(key, ZERO)] = r.expect(body)

        def put(term: Term) -> Term:
            if term.op in ("add", "mul"):
                return t.rebuild(term, map(put, term.args))
            return values.get(term, term) if term.op == "real" else term

        return put(gap)

    def about(self, sites: Sequence[Site]) -> Iterator[Guess]:
        for body, ranges in sites:
            region = self.region
            for each in ranges:
                region = totals.within(region, *each)
            with suppress(Undefined, TooHard):
                plain = r.tidied(self.setting.means.removed(body, region))
                if outcomes.doubtful(self.model, region, plain):
                    continue
                kinds = self._tails if r.is_event(plain) else self._convex
                found = [*self._ends(plain, region, ranges), *self._spreads(plain, region)]
                for name, term in [*found, *kinds(plain, region)]:
                    yield self._always(name, term, ranges)

    def further(self, facts: Sequence[Fact]) -> Iterator[Guess]:
        """For the means that these facts have brought in."""
        found = dict.fromkeys(site for fact in facts for site in _sites(fact.term))
        return self.about([x for x in found if x not in self.sites and not _events(x[0])])

    def powers(self, facts: Sequence[Fact]) -> Iterator[Guess]:
        """A bound on a mean, raised to the power that the mean has elsewhere."""
        parts = (x for term in (self.gap, *(f.term for f in facts)) for x in term.walk())
        powers = (x.args for x in parts if x.op == "pow" and r.is_closed(x) and x.args[1].free)
        found = list(dict.fromkeys(powers))
        for (small, power), (large, other) in permutations(found, 2):
            if power == other and any(_sites(large - small)):
                rule = partial(bounds.raised, self.region, Fact(ZERO, NULL), small, large, power)
                yield "raising to a power", rule
        for mean, power in (each for each in found if is_moment(each[0])):
            for fact in (fact for fact in facts if mean in fact.term.walk()):
                rest, *slopes = self.region.normal(fact.term).coefficients(mean)
                if len(slopes) == 1 and not any(_sites(rest + slopes[0])):
                    level = self.region.normal(-rest / slopes[0]).term
                    for ends in ((mean, level), (level, mean)):
                        yield (
                            "raising to a power",
                            partial(bounds.raised, self.region, fact, *ends, power),
                        )

    def _ends(
        self, body: Term, region: Region, ranges: Sequence[Range]
    ) -> Iterator[tuple[str, Term]]:
        for side in (1, -1) if ranges else ():
            if end := outcomes.bound(self.model, region, body, side):
                yield "monotonicity", side * (body - end)

    def _spreads(self, u: Term, region: Region) -> Iterator[tuple[str, Term]]:
        """A variance is at most the mean square about the middle of the range."""
        parts = self.region.normal(self.gap).term.walk()
        squared = (x.args[0] for x in parts if x.op == "pow" and x.args[1].whole == 2)
        if (r.is_member(u) or r.is_event(u)) and any(any(_sites(x)) for x in squared):
            a, b = (outcomes.bound(self.model, region, u, side) for side in (1, -1))
            if a and b:
                yield "Popoviciu's inequality", (b - u) * (u - a) + (r.expect(u) - (a + b) / 2) ** 2

    def _whole(self, gap: Term) -> Iterator[Term]:
        """The gap, with its denominators cleared and one mean in each product left off."""
        names: dict[Term, Term] = {}

        def named(term: Term) -> Term:
            if _body(term) or (term.op == "sum" and any(_sites(term))):
                return names.setdefault(term, t.variable(f"#mean {len(names)}"))
            return (
                t.rebuild(term, map(named, term.args))
                if term.args and term.op not in t.BINDERS
                else term
            )

        def stripped(term: Term) -> Term:
            if term.op == "sum":
                k = t.fresh(term.free, integer=True)
                return t.bind("sum", k, stripped(t.body_at(term, k)), *term.args[2:])
            is_linear = term.op in ("add", "mul")
            return _body(term) or (t.rebuild(term, map(stripped, term.args)) if is_linear else term)

        ratio = self.region.normal(named(gap))
        means = {x: mean for mean, x in names.items()}
        side = direction(self.region.signs(ratio.denominator.term))
        found = []
        for choose in (max, min) if names else ():
            total = ZERO
            for c, powers in ratio.monomials:
                chosen = choose(
                    (x for x in powers if x in means), key=means.__getitem__, default=None
                )
                rest = t.mul(
                    c, *(x ** (n - (x == chosen)) for x, n in powers.items() if n > (x == chosen))
                )
                total += t.substitute(rest, means) * (stripped(means[chosen]) if chosen else ONE)
            found += (
                [total]
                if self.signs == NULL
                else [s * total for s in ([side] if side else [1, -1])]
            )
        return iter(dict.fromkeys(found))

    def _tails(self, event: Term, region: Region) -> Iterator[tuple[str, Term]]:
        """f(V) is at least f(b) wherever V >= b, if f rises from there and is never negative."""
        for each in _events(event)[:MAX_PARTS]:
            yield "monotonicity", r.has_sign(each.args[0], NEGATIVE)
            parts = r.linear(each.args[0])
            fixed = parts.pop(ONE, ZERO)
            v, level, turn = t.add(*(c * x for x, c in parts.items())), -fixed, 1
            if len(parts) == 1 and (turn := direction(region.signs(t.add(*parts.values())))):
                ((v, c),) = parts.items()
                level /= c
            upper = 1 if (each.args[3] == ONE) == ((turn or 1) > 0) else -1
            for side in (upper, -upper):
                u, b = side * v, side * level
                tail = r.has_sign(
                    each.args[0], NONNEGATIVE if side * (turn or 1) > 0 else NONPOSITIVE
                )
                if outcomes.is_whole(self.model, u) and region.is_whole(b):
                    beyond = r.has_sign(u - b, POSITIVE)
                    yield "the union bound", u - (b + 1) * beyond
                for name, f in self._rising(u, b, region):
                    for e in (
                        [tail, event, 1 - event]
                        if event != each and name == "Chebyshev's inequality"
                        else [tail]
                    ):
                        yield name, f(u) - f(b) * e

    def _rising(
        self, u: Term, b: Term, region: Region
    ) -> Iterator[tuple[str, Callable[[Term], Term]]]:
        mean, variance = r.expect(u), r.expect(_centred(u) ** 2)
        is_size = u.op == "abs" or (u.op == "mul" and u.args[-1].op == "abs")
        if self.gap.uses("exp") or any(x.op == "pow" and x.args[1].free for x in self.gap.walk()):
            for s in () if is_size else self._tilts(u, b, region):
                yield "Chernoff's step", lambda y, s=s: t.exp(s * y)  # type: ignore[misc]
        if low := outcomes.bound(self.model, region, u, 1):
            for start in dict.fromkeys([ZERO, low]):
                yield "Markov's inequality", lambda y, start=start: y - start  # type: ignore[misc]
        powers = (x.args[1].whole or 0 for x in self.written.walk() if x.op == "pow")
        orders = sorted({2, *(abs(k) for k in powers if 2 < abs(k) <= MAX_POWER)})
        for centre, times in product([ZERO] if u.op == "abs" else [mean, ZERO], orders):
            yield "Chebyshev's inequality", lambda y, c=centre, k=times: (y - c) ** k  # type: ignore[misc]
        if not is_size:
            yield "Cantelli's inequality", lambda y: (y - mean + variance / (b - mean)) ** 2

    def _tilts(self, u: Term, b: Term, region: Region) -> Iterator[Term]:
        """Those in the step, and the best ones for a normal, a Poisson and a bounded variable."""
        mean, variance = r.expect(u), r.expect(_centred(u) ** 2)
        declared = (x for each in self.model.declared.values() for x in each.parts)
        own = u.free.union(b.free, *(x.free for x in declared))
        exponents = (x.args[0] for x in self.written.walk() if x.op == "exp")
        tilts = sorted({x for each in exponents for x in each.free - own if x.op == "real"})
        tilts += [(b - mean) / variance, t.log(b / mean), t.log(mean / b)]
        for source in r.sources(u):
            ends = [outcomes.bound(self.model, region, source, side) for side in (1, -1)]
            if ends[0] and ends[1]:
                count = r.size(source) if source.op == "sum" else ONE
                tilts.append(4 * (b - mean) * count / (ends[1] - ends[0]) ** 2)
        for tilt in tilts:
            with suppress(Undefined):
                s = self.setting.means.removed(tilt, region)
                if region.is_defined(s, 1) and region.holds(
                    s := region.normal(s).term, NONNEGATIVE, 1
                ):
                    yield s

    def _convex(self, body: Term, region: Region) -> Iterator[tuple[str, Term]]:
        """A convex function lies above its tangents and below its chords."""
        parts = list(dict.fromkeys(_outside_sums(body)))
        for x in (x for x in parts if x.op == "abs"):
            yield from (("monotonicity", x + side * x.args[0]) for side in (1, -1))
            sizes = (t.absolute(c * part) for part, c in r.linear(x.args[0]).items())
            yield "the triangle inequality", t.add(*sizes) - x
        inner = [x.args[0] for x in parts if x.op in ("pow", "log", "exp")]
        for u in list(dict.fromkeys([*r.sources(body), *inner]))[:MAX_PARTS]:
            f = r.replaced(body, {u: _Y})
            if r.is_random(f) or f == _Y or not r.is_random(u):
                continue
            lines = []
            with suppress(TooHard):
                at_mean = partial(t.substitute, values={_Y: r.expect(u)})
                lines.append(
                    (
                        "Jensen's inequality",
                        at_mean(f) + at_mean(differentiate(f, _Y)) * _centred(u),
                    )
                )
            a, b = (outcomes.bound(self.model, region, u, side) for side in (1, -1))
            if a and b and f in (_Y**2, _Y * _Y):
                yield "the chord", (b - u) * (u - a)
            elif a and b:
                fa, fb = (t.substitute(f, {_Y: end}) for end in (a, b))
                lines.append(("the chord", fa + (fb - fa) * (u - a) / (b - a)))
            yield from ((name, side * (body - line)) for name, line in lines for side in (1, -1))

    def _squares(self) -> Iterator[Guess]:
        """A square has a mean that is not negative."""
        bodies = [body for body, ranges in self.sites if not ranges]
        sources = list(dict.fromkeys(x for body in bodies for x in r.sources(body)))[:MAX_PARTS]
        factors = (
            [x for x in body.args if r.is_random(x)] if body.op == "mul" else [] for body in bodies
        )
        pairs = [(each[0], each[1]) for each in factors if len(each) == 2]
        pairs += [(_centred(a), _centred(b)) for a, b in combinations(sources, 2)]
        pairs += [(f(a), f(b)) for a, b in combinations(sources, 2) for f in (t.mul, t.absolute)]
        pairs += [(x, body) for body in filter(r.is_event, bodies) for x in r.sources(body)]
        for u in dict.fromkeys([*sources, *bodies]):
            if not r.is_event(u):
                yield self._always("a variance is not negative", _centred(u) ** 2)
        for u, v in dict.fromkeys(pairs):
            yield (
                "Cauchy-Schwarz",
                partial(bounds.cauchy_schwarz, self.setting.means, self.region, u, v),
            )
            yield from (
                self._always("a square is not negative", (u + side * v) ** 2) for side in (1, -1)
            )

    def _exchanges(self) -> Iterator[Guess]:
        means = self.setting.means
        for body, ranges in self.sites:
            lone = [x for x in r.members(body) if x.args and r.is_closed(x) and not ranges]
            for a, b in combinations(lone[:MAX_PARTS], 2):
                if a.label == b.label and self.model.of(a).kind == "iid":
                    i, j = a.args[0], b.args[0]
                    both = body + symmetry.moved(body, a.label, {i: j, j: i})
                    yield "symmetry", partial(bounds.exchange, means, self.region, body, a, b)
                    yield "monotonicity", partial(bounds.ranges, means, self.region, both)

    def cells(self) -> Iterator[Guess]:
        """Each way for the events to fall out has a chance that is not negative."""
        terms = [
            self.written,
            *(fact.term for case in self.setting.given.on_means for fact in case),
        ]
        bodies = [body for term in terms for body, ranges in _sites(term) if not ranges]
        events = list(dict.fromkeys(x for body in bodies for x in _events(body)))
        if 1 < len(events) <= MAX_EVENTS:
            for choice in product(*([x, 1 - x] for x in events)):
                yield self._always("monotonicity", t.mul(*choice))
