"""Guesses at what, being true of every outcome, would give a step. `rules.bounds` checks each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, product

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
from montmort.derive.probability.rules.linearity import Undefined
from montmort.derive.probability.rules.moments import body_of, is_moment
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.prover.region import Region

MAX_EVENTS, MAX_PARTS = 5, 4
Guess = tuple[str, Callable[[], list[Fact]]]
Range = tuple[Term, Term, Term]
_Y = t.variable("#argument")


def _body(term: Term) -> Term | None:
    return term.args[0] if term.op == "expect" else body_of(term) if is_moment(term) else None


def _sites(term: Term, ranges: tuple[Range, ...] = ()) -> Iterator[tuple[Term, tuple[Range, ...]]]:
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


def _is_event(term: Term) -> bool:
    return term.op == "switch" and {*term.args[1:]} <= {ZERO, ONE}


def _outside_sums(term: Term) -> Iterator[Term]:
    if r.is_random(term):
        yield term
        for arg in () if term.op in t.BINDERS else term.args:
            yield from _outside_sums(arg)


def _events(term: Term) -> list[Term]:
    """Those in the term that are not made of others."""
    found = filter(_is_event, _outside_sums(term))
    return [x for x in dict.fromkeys(found) if not any(map(_is_event, _outside_sums(x.args[0])))]


class Guesser:
    def __init__(self, setting: Setting, written: Term, gap: Term, signs: Signs) -> None:
        """`written` is right - left as the user has it, and `gap` is that with no expectation."""
        self.setting, self.model, self.region = setting, setting.model, setting.region
        self.written, self.gap, self.signs = written, gap, signs
        self.sites = list(dict.fromkeys([*_sites(written), *_sites(gap)]))

    def _always(
        self, name: str, term: Term, ranges: Sequence[Range] = (), signs: Signs = NONNEGATIVE
    ) -> Guess:
        for k, *ends in reversed(ranges):
            term = t.bind("sum", k, term, *ends)
        return name, partial(bounds.monotonicity, self.setting.means, self.region, term, signs)

    def guesses(self) -> Iterator[Guess]:
        yield from self._nested()
        for gap in dict.fromkeys([self.written, self.gap, self._undeclared(self.written)]):
            for term in self._whole(gap):
                yield self._always("monotonicity", term, signs=self.signs)
        yield from self._exchanges()
        if self.signs != NULL:
            yield from self.about(self.sites)
            yield from self._squares()

    def _nested(self) -> Iterator[Guess]:
        """An event of the step may imply one of a lemma, or its opposite, or follow from it."""
        own, theirs = (
            dict.fromkeys(x for side in sides for x, at in _sites(side) if _is_event(x) and not at)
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

    def about(self, sites: Sequence[tuple[Term, tuple[Range, ...]]]) -> Iterator[Guess]:
        for body, ranges in sites:
            region = self.region
            for each in ranges:
                region = totals.within(region, *each)
            with suppress(Undefined, TooHard):
                plain = r.tidied(self.setting.means.removed(body, region))
                if outcomes.doubtful(self.model, region, plain):
                    continue
                kinds = self._tails if _is_event(plain) else self._convex
                for name, term in [*kinds(plain, region), *self._ends(plain, region, ranges)]:
                    yield self._always(name, term, ranges)

    def further(self, facts: Sequence[Fact]) -> Iterator[Guess]:
        """For the means that these facts have brought in."""
        found = dict.fromkeys(site for fact in facts for site in _sites(fact.term))
        return self.about([site for site in found if site not in self.sites])

    def _ends(
        self, body: Term, region: Region, ranges: Sequence[Range]
    ) -> Iterator[tuple[str, Term]]:
        for side in (1, -1) if ranges else ():
            if end := outcomes.bound(self.model, region, body, side):
                yield "monotonicity", side * (body - end)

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
        if low := outcomes.bound(self.model, region, u, 1):
            for start in dict.fromkeys([ZERO, low]):
                yield "Markov's inequality", lambda y, start=start: y - start  # type: ignore[misc]
        for centre, times in product([ZERO] if u.op == "abs" else [mean, ZERO], (2, 4)):
            yield "Chebyshev's inequality", lambda y, c=centre, k=times: (y - c) ** k  # type: ignore[misc]
        if u.op == "abs" or (u.op == "mul" and u.args[-1].op == "abs"):
            return
        yield "Cantelli's inequality", lambda y: (y - mean + variance / (b - mean)) ** 2
        own = u.free | b.free | {*self.model.parameters_of(u)}
        tilts = [x for x in sorted(self.gap.free - own) if x.op == "real"]
        tilts += [(b - mean) / variance, t.log(b / mean), t.log(mean / b)]
        for source in r.sources(u):
            ends = [outcomes.bound(self.model, region, source, side) for side in (1, -1)]
            if ends[0] and ends[1]:
                count = r.size(source) if source.op == "sum" else ONE
                tilts.append(4 * (b - mean) * count / (ends[1] - ends[0]) ** 2)
        for tilt in tilts if self.gap.uses("exp", "pow") else ():
            with suppress(Undefined):
                s = self.setting.means.removed(tilt, region)
                if region.is_defined(s, 1) and region.holds(
                    s := region.normal(s).term, NONNEGATIVE, 1
                ):
                    yield "Chernoff's step", lambda y, s=s: t.exp(s * y)  # type: ignore[misc]

    def _convex(self, body: Term, region: Region) -> Iterator[tuple[str, Term]]:
        """A convex function lies above its tangents and below its chords."""
        parts = list(dict.fromkeys(_outside_sums(body)))
        for x in (x for x in parts if x.op == "abs"):
            yield from (("monotonicity", x + side * x.args[0]) for side in (1, -1))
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
            if a and b:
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
        pairs += [(x, body) for body in filter(_is_event, bodies) for x in r.sources(body)]
        for u in dict.fromkeys([*sources, *bodies]):
            if not _is_event(u):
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
