"""The mean of a product: by independence, by symmetry, and from what is declared."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, product

from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import NONNEGATIVE, NULL, POSITIVE, Fact
from montmort.derive.language.terms import ONE, ZERO, Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import existence, outcomes, shapes, symmetry, totals
from montmort.derive.probability.rules.model import Model, merged
from montmort.derive.probability.rules.moments import moment
from montmort.derive.probability.rules.outcomes import summed
from montmort.derive.probability.rules.shapes import Shape
from montmort.derive.prover.region import Region

MAX_WRITTEN_OUT = 6
Factors = Sequence[Term]
_S = t.variable("#generating")


class NoMean(Exception):
    """A product was not shown to have a mean."""


class Products:
    """`expand` gives the mean of any factors. Each of them is defined at every outcome."""

    def __init__(
        self, model: Model, expand: Callable[[Factors, Region], Term], explicit: bool
    ) -> None:
        self.model, self.expand, self.explicit = model, expand, explicit

    def mean(self, factors: Factors, region: Region) -> Term:
        if not factors:
            return ONE
        for a, b in combinations(_lone_members(factors), 2):
            gap = a.args[0] - b.args[0]
            if a.label == b.label and a.args[0] != b.args[0] and 0 in region.signs(gap):
                alike = {b: r.member(b.label, a.args[0], *b.args[1:])}
                same = partial(self.expand, [t.replace(f, alike) for f in factors])
                apart = partial(self._apart, factors, gap)
                return totals.either(region, Fact(gap, NULL), same, apart)
        reaches = {factor: self.model.reaches(factor) for factor in factors}
        blocks = self.model.blocks(set().union(*reaches.values()), region)
        # A product of independent variables has a mean if each of them has.
        value, groups = ONE, merged([*blocks, *reaches.values()])
        self.model.used += ["independence"] * (len(groups) > 1)
        for group in groups:
            linked = [factor for factor in factors if reaches[factor] <= group]
            value = totals.scaled(value, self._linked(_gathered(linked, region), region))
        return value

    def _apart(self, factors: Factors, gap: Term, region: Region) -> Term:
        if 0 in region.signs(gap):
            raise NoMean
        return self.mean(factors, region)

    def _linked(self, factors: Factors, region: Region) -> Term:
        body = t.mul(*factors)
        if renaming := symmetry.to_first_places(self.model, region, body):
            room, renamed = renaming
            self.model.used.append("symmetry")
            return totals.either(region, room, partial(self.expand, [renamed]), lambda _: ZERO)
        if value := self._by_generating(factors, region) or self._by_index(factors, region):
            return value
        if self.explicit and (value := self._less_one_term(body, region)):
            return value
        if not existence.exists(self.model, region, body):
            return self._by_convergence(body, region)
        if value := self._declared(factors, region):
            self.model.used.append(f"what is declared of {factors[0].label}")
            return value
        with suppress(NoMean):
            if self.explicit or all(x.args and r.is_member(x) for x in r.sources(body)):
                value = self._by_normal_sum(factors, region) or self._by_law(body, region)
                is_wanted = value and (self.explicit or not value.uses("switch", *t.BINDERS))
                if value and is_wanted and region.is_defined(value, 2):
                    return value
        return self._unknown(body, region)

    def _unknown(self, body: Term, region: Region) -> Term:
        """E[Y[i] Y[j]] is written with the lesser index first, whichever that is."""
        value, turned = moment(self.model, body), moment(self.model, body, turned=True)
        members = _lone_members([body])
        if value == turned or len(members) != 2 or members[0].label != members[1].label:
            return value
        a, b = sorted(x.args[0] for x in members)
        return totals.either(region, Fact(b - a, NONNEGATIVE), lambda _: value, lambda _: turned)

    def _by_convergence(self, body: Term, region: Region) -> Term:
        """A function of one variable that keeps its sign has a mean if its integral converges."""
        (x, *others), model = dict.fromkeys(r.sources(body)), self.model
        if others or not r.is_member(x) or not (shape := model.of(x).shape).has_law:
            raise NoMean
        has_one_sign = any(outcomes.holds(model, region, side * body) for side in (1, -1))
        if has_one_sign and region.is_defined(value := self._over(shape, x, body, region), 2):
            return value
        raise NoMean

    def _by_normal_sum(self, factors: Factors, region: Region) -> Term | None:
        """A weighted sum of independent normal variables is normal."""
        if any(f.op not in ("switch", "abs") or any(map(r.is_random, f.args[1:])) for f in factors):
            return None
        forms = [r.linear(factor.args[0]) for factor in factors]
        shifts, weights = [form.pop(ONE, ZERO) for form in forms], forms[0]
        groups = [self.model.reaches(x) for x in weights]
        if len(groups) < 2 or any(form != weights for form in forms):
            return None
        if not self.model.are_independent(groups, region):
            return None
        mean = variance = ZERO
        for x, c in weights.items():
            shape = self._law(x, region) if r.is_member(x) or x.op == "sum" else None
            if not (shape and shape.is_normal and shape.mean and shape.variance):
                return None
            mean, variance = mean + c * shape.mean, variance + c**2 * shape.variance
        if not region.holds(variance, POSITIVE, 1):
            return None
        x = min(weights)  # This now stands for the whole sum.
        each = (t.rebuild(f, [x + c, *f.args[1:]]) for f, c in zip(factors, shifts, strict=True))
        return self._over(shapes.normal(mean, variance**t.HALF), x, t.mul(*each), region)

    def _declared(self, factors: Factors, region: Region) -> Term | None:
        """A mean, a variance or a covariance."""
        if len(factors) > 2 or not all(map(r.is_member, factors)):
            return None
        a, b, declared = factors[0], factors[-1], self.model.of(factors[0])
        if len(factors) == 1:
            return declared.shape.mean
        spread = declared.shape.variance if a == b else declared.known.get("covariance")
        if spread is None or a.label != b.label:
            return None
        return spread + self.expand([a], region) * self.expand([b], region)

    def _by_generating(self, factors: Factors, region: Region) -> Term | None:
        """E[X^k exp(sX)] is the kth derivative of the generating function."""
        x, *others = r.members(t.mul(*factors))
        rest = [factor for factor in factors if factor != x]
        if others or not r.is_closed(x) or len(rest) > 1 or (not rest and len(factors) <= 2):
            return None
        parts = r.linear(rest[0].args[0]) if rest and rest[0].op == "exp" else {x: ZERO}
        shape = self.model.of(x).shape
        if not shape.generating or parts.keys() != {x} or (rest and rest[0].op != "exp"):
            return None
        value = shape.generating(_S)
        for _ in range(len(factors) - len(rest)):
            value = differentiate(value, _S)
        value = t.substitute(value, {_S: parts[x]})
        converges = region.holds(shape.converges(parts[x]), POSITIVE, 2)
        if not (converges and region.is_defined(value, 2)):
            return None
        self.model.used.append(f"the generating function of {x.label}")
        return value

    def _by_index(self, factors: Factors, region: Region) -> Term | None:
        """The product rule: exp(Σ u), [Σ u = 0] for u >= 0, and Π u are products over an index."""
        binder = next(map(summed, _binders(factors[0])), None)
        if binder is None:
            return None
        k = region.fresh(*factors, integer=True)
        inside, each = totals.within(region, k, *binder.args[2:]), []
        for factor in factors:
            source, *others = r.sources(factor)
            if others or r.is_member(source) or not _same_range(summed(source), binder, region):
                return None
            u = t.body_at(summed(source), k)
            is_exp = factor.op == "exp" and r.linear(factor.args[0]).keys() == {source}
            is_none = factor == r.has_sign(source, NULL) and outcomes.holds(self.model, inside, u)
            if not (factor == source if source.op == "product" else is_exp or is_none):
                return None
            each.append(r.with_sources(factor, {source: u}))
        if not self.model.is_independent_across(t.mul(*each), k, inside):
            return None
        self.model.used.append("the product rule")
        value = totals.multiplied(region, k, self.expand(each, inside), binder)
        return value if region.is_defined(value, 2) else None

    def _less_one_term(self, body: Term, region: Region) -> Term | None:
        """A sum or a product gives up its first or last term, if that has a member met outside."""
        for source in _binders(body):
            names, (first, last) = {x.label for x in r.members(source)}, summed(source).args[2:]
            places = [x.args[0] for x in _lone_members([body]) if x.label in names]
            splits = [(first, (first + 1, last)), (last, (first, last - 1))]
            for place, (end, rest) in product(places, splits):
                if region.holds(place - end, NULL) and region.holds(last - first, NONNEGATIVE):
                    parts = [t.body_at(source, end), Term(source.op, *source.args[:2], *rest)]
                    return self._in_parts(body, source, parts, region)
        return None

    def _in_parts(self, body: Term, source: Term, parts: Factors, region: Region) -> Term:
        """The mean of the body, with one of its sums or products written as that of these parts."""
        whole = t.add(*parts) if source.op == "sum" else t.mul(*parts)
        return self.expand([r.with_sources(body, {source: whole})], region)

    def _by_law(self, body: Term, region: Region) -> Term | None:
        """Total probability: fix one part that has a law and is independent of all the rest."""
        members = r.members(body)
        kinds = [self.model.declared[name].kind for name in {x.label for x in members}]
        if kinds == ["shuffle"] and all(map(r.is_member, r.sources(body))):
            return self._shuffled(body, members, region)
        sums = [x for x in dict.fromkeys(r.sources(body)) if x.op == "sum"]
        for part in [*filter(r.is_closed, members), *sums]:
            groups = [self.model.reaches(x) for x in (part, t.replace(body, {part: ZERO}))]
            if self.model.are_independent(groups, region) and (shape := self._law(part, region)):
                return self._over(shape, part, body, region)
        for source in _binders(body):
            length = region.normal(r.size(summed(source))).term.whole
            if length is not None and length <= MAX_WRITTEN_OUT:
                parts = [t.body_at(source, source.args[2] + i) for i in range(length)]
                return self._in_parts(body, source, parts, region)
        return None

    def _over(self, shape: Shape, part: Term, body: Term, region: Region) -> Term:
        def at(value: Term, there: Region) -> Term:
            return self.expand([t.replace(body, {part: value})], there)

        whose = f"of {part.label}" if r.is_member(part) else "of a sum"
        self.model.used.append(f"the law {whose}")
        if shape.weight is None:
            return t.add(*(totals.scaled(p, at(value, region)) for value, p in shape.table))
        x = region.fresh(
            body, *filter(None, (shape.low, shape.high)), shape.weight(ONE), integer=shape.whole
        )
        ends = shape.low, shape.high
        each = at(x, totals.within(region, x, *ends))
        return totals.total(region, x, totals.scaled(shape.weight(x), each), ends)

    def _law(self, part: Term, region: Region) -> Shape | None:
        if r.is_member(part):
            shape = self.model.of(part).shape
            return shape if shape.has_law else None
        k = region.fresh(part, integer=True)
        u, inside = t.body_at(part, k), totals.within(region, k, *part.args[2:])
        length, members = region.normal(r.size(part)).term, r.members(u)
        declared = self.model.of(members[0])
        if declared.kind == "shuffle":
            fixed = r.has_sign(r.member(declared.name, k) - k, NULL)
            for counted in (fixed, 1 - fixed) if members == r.members(fixed) else ():
                if outcomes.holds(self.model, inside, u - counted, NULL):
                    return shapes.matches(length, declared.sizes[0], counted != fixed)
            return None
        if not self.model.is_independent_across(u, k, inside):
            return None
        if r.is_member(u) and self.model.are_copies(u, k, inside):
            sums = declared.shape.copies(length)
            if sums and all(region.holds(*fact, 1) for fact in sums.conditions):
                return sums
        is_event = outcomes.is_whole(self.model, u) and all(
            outcomes.holds(self.model, inside, x) for x in (u, 1 - u)
        )
        chance = self.expand([u], inside) if is_event else k
        return shapes.binomial(length, chance) if k not in chance.free else None

    def _shuffled(self, body: Term, places: list[Term], region: Region) -> Term:
        """The values at r different places are any r different values, with chance (n - r)!/n!."""
        (n,), count = self.model.of(places[0]).sizes, len(places)
        self.model.used.append("the law of a shuffle")

        def over(body: Term, taken: list[Term], there: Region) -> Term:
            if len(taken) == count:
                return self.expand([body], there)
            x = there.fresh(body, n, *taken, integer=True)
            new = t.mul(*(t.switch(x - value, 1, 0, 1) for value in taken))
            inner = t.replace(body, {places[len(taken)]: x})
            each = over(inner, [*taken, x], totals.within(there, x, ONE, n))
            return totals.total(there, x, totals.scaled(new, each), (ONE, n))

        ways = t.mul(*(n - i for i in range(count)))
        room = Fact(n - count, NONNEGATIVE)
        return totals.either(region, room, lambda on: over(body, [], on) / ways, lambda _: ZERO)


def _lone_members(factors: Factors) -> list[Term]:
    """Those with an index that no sum around them binds."""
    found = (x for factor in factors for x in r.members(factor))
    return list(dict.fromkeys(x for x in found if x.args and r.is_closed(x)))


def _binders(term: Term) -> list[Term]:
    """Its outermost random sums and products."""
    return [x for x in r.sources(term) if not r.is_member(x)]


def _same_range(a: Term, b: Term, region: Region) -> bool:
    return all(region.holds(x - y, NULL) for x, y in zip(a.args[2:], b.args[2:], strict=True))


def _gathered(factors: Factors, region: Region) -> Factors:
    """With one exponential for each random part of an exponent."""
    exponent = t.add(*(each.args[0] for each in factors if each.op == "exp"))
    parts = {x: region.normal(c).term for x, c in r.linear(exponent).items() if x != ONE}
    return [
        *(each for each in factors if each.op != "exp"),
        *(t.exp(c * x) for x, c in parts.items()),
    ]
