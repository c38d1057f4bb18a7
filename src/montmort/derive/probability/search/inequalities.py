"""The textbook inequalities for one mean, each as a term that may be nowhere negative."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, direction
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import outcomes
from montmort.derive.probability.rules.linearity import MAX_POWER, Undefined
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.probability.search.sites import events, outside_sums, sites
from montmort.derive.prover.region import Region

MAX_PARTS = 4
Named = Iterator[tuple[str, Term]]
# A function is a term in this.
_Y = t.variable("#argument")


def _at(f: Term, y: Term) -> Term:
    return t.substitute(f, {_Y: y})


class Inequalities:
    """`region` is where the mean stands. The step's `written` and `gap` hint at what it needs."""

    def __init__(self, setting: Setting, region: Region, written: Term, gap: Term) -> None:
        self.setting, self.model, self.region = setting, setting.model, region
        self.written, self.gap = written, gap

    def of(self, body: Term, is_in_sum: bool) -> Named:
        if is_in_sum:  # The range of any other mean is known already.
            yield from (("monotonicity", gap) for gap in r.gaps(body, *self._extremes(body)))
        yield from self._spreads(body)
        yield from self._tails(body) if r.is_event(body) else self._convex(body)

    def _extremes(self, u: Term) -> tuple[Term | None, Term | None]:
        return outcomes.extremes(self.model, self.region, u)

    def _spreads(self, u: Term) -> Named:
        """A variance is at most the mean square about the middle of the range."""
        parts = self.setting.region.normal(self.gap).term.walk()
        squared = (x.args[0] for x in parts if x.op == "pow" and x.args[1].whole == 2)
        if (r.is_member(u) or r.is_event(u)) and any(any(sites(x)) for x in squared):
            a, b = self._extremes(u)
            if a and b:
                yield "Popoviciu's inequality", (b - u) * (u - a) + (r.expect(u) - (a + b) / 2) ** 2

    def _tails(self, event: Term) -> Named:
        """f(V) is at least f(b) wherever V >= b, if f rises from there and is never negative."""
        for each in events(event)[:MAX_PARTS]:
            test = each.args[0]
            yield "monotonicity", r.has_sign(test, NEGATIVE)
            v, level, slope = self._solved(test)
            upper = slope if each.args[3] == ONE else -slope
            for side in (upper, -upper):
                u, b = side * v, side * level
                tail = r.has_sign(test, NONNEGATIVE if side == slope else NONPOSITIVE)
                if outcomes.is_whole(self.model, u) and self.region.is_whole(b):
                    yield "the union bound", u - (b + 1) * r.has_sign(u - b, POSITIVE)
                for name, f in self._rising(u, b):
                    yield name, _at(f, u) - _at(f, b) * tail
                    if event != each and name == "Chebyshev's inequality":  # It covers both tails.
                        yield from ((name, _at(f, u) - _at(f, b) * e) for e in (event, 1 - event))

    def _solved(self, test: Term) -> tuple[Term, Term, int]:
        """V, a level and 1 or -1, such that the test has the sign of that times V - level."""
        parts = r.linear(test)
        level = -parts.pop(ONE, ZERO)
        for v, c in parts.items() if len(parts) == 1 else ():
            if slope := direction(self.region.signs(c)):
                return v, level / c, slope
        return t.add(*(c * x for x, c in parts.items())), level, 1

    def _rising(self, u: Term, b: Term) -> Named:
        mean, variance = r.expect(u), r.expect(r.centred(u) ** 2)
        is_size = u.op == "abs" or (u.op == "mul" and u.args[-1].op == "abs")
        if self.gap.uses("exp") or any(x.op == "pow" and x.args[1].free for x in self.gap.walk()):
            for s in () if is_size else self._tilts(u, b):
                yield "Chernoff's step", t.exp(s * _Y)
        if low := outcomes.bound(self.model, self.region, u, 1):
            for start in dict.fromkeys([ZERO, low]):
                yield "Markov's inequality", _Y - start
        powers = (x.args[1].whole or 0 for x in self.written.walk() if x.op == "pow")
        orders = sorted({2, *(abs(k) for k in powers if 2 < abs(k) <= MAX_POWER)})
        for centre, times in product([ZERO] if u.op == "abs" else [mean, ZERO], orders):
            yield "Chebyshev's inequality", (_Y - centre) ** times
        if not is_size:
            yield "Cantelli's inequality", (_Y - mean + variance / (b - mean)) ** 2

    def _tilts(self, u: Term, b: Term) -> Iterator[Term]:
        """Those in the step, and the best ones for a normal, a Poisson and a bounded variable."""
        mean, variance = r.expect(u), r.expect(r.centred(u) ** 2)
        declared = (x for each in self.model.declared.values() for x in each.parts)
        own = u.free.union(b.free, *(x.free for x in declared))
        exponents = (x.args[0] for x in self.written.walk() if x.op == "exp")
        tilts = sorted({x for each in exponents for x in each.free - own if x.op == "real"})
        tilts += [(b - mean) / variance, t.log(b / mean), t.log(mean / b)]
        for source in r.sources(u):
            low, high = self._extremes(source)
            if low and high:
                count = r.size(source) if source.op == "sum" else ONE
                tilts.append(4 * (b - mean) * count / (high - low) ** 2)
        for tilt in tilts:
            with suppress(Undefined):
                if self.region.is_defined(s := self.setting.means.removed(tilt, self.region), 1):
                    s = self.region.normal(s).term
                    if self.region.holds(s, NONNEGATIVE, 1):
                        yield s

    def _convex(self, body: Term) -> Named:
        """A convex function lies above its tangents and below its chords."""
        parts = list(dict.fromkeys(outside_sums(body)))
        for x in (x for x in parts if x.op == "abs"):
            yield from (("monotonicity", x + side * x.args[0]) for side in (1, -1))
            sizes = (t.absolute(c * part) for part, c in r.linear(x.args[0]).items())
            yield "the triangle inequality", t.add(*sizes) - x
        inner = [x.args[0] for x in parts if x.op in ("pow", "log", "exp")]
        for u in list(dict.fromkeys([*r.sources(body), *inner]))[:MAX_PARTS]:
            f, mean, lines = t.replace(body, {u: _Y}), r.expect(u), {}
            if r.is_random(f) or f == _Y or not r.is_random(u):
                continue
            with suppress(TooHard):
                slope = _at(differentiate(f, _Y), mean)
                lines["Jensen's inequality"] = _at(f, mean) + slope * r.centred(u)
            a, b = self._extremes(u)
            if a and b and f in (_Y**2, _Y * _Y):
                yield "the chord", (b - u) * (u - a)
            elif a and b:
                lines["the chord"] = _at(f, a) + (_at(f, b) - _at(f, a)) * (u - a) / (b - a)
            for name, line in lines.items():
                yield from ((name, side * (body - line)) for side in (1, -1))
