"""Sums and integrals of a body that is given by cases: the range is cut where a case changes."""

from collections.abc import Callable
from itertools import pairwise

from montmort.derive.language import terms as t
from montmort.derive.language.facts import ANY, NONNEGATIVE, NULL, POSITIVE, Fact, Signs
from montmort.derive.language.terms import ZERO, Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.prover.region import Region

MAX_WRITTEN_OUT = 12
MAX_CUTS = MAX_DEGREE = 8

Later = Callable[[Region], Term]
Ends = tuple[Term | None, Term | None]  # None is infinite.


def scaled(c: Term, value: Term) -> Term:
    """For factors that are both defined."""
    return ZERO if ZERO in (c, value) else c * value


def either(region: Region, fact: Fact, yes: Later, no: Later) -> Term:
    """One value where the fact holds and another where not, each found on its own region."""
    possible = region.signs(fact.term)
    if possible <= fact.signs or not possible & fact.signs:
        return yes(region) if possible <= fact.signs else no(region)
    first, second = (region.assuming(Fact(fact.term, s)) for s in (fact.signs, ANY - fact.signs))
    if first.empty or second.empty:
        return no(region) if first.empty else yes(region)
    a, b = yes(first), no(second)
    return a if a == b else t.switch(fact.term, *(a if s in fact.signs else b for s in (-1, 0, 1)))


def by_cases(region: Region, switch: Term, value: Callable[[Region, Term], Term]) -> Term:
    """The switch, with each branch changed on the region where it is taken."""

    def rest(there: Region, cases: list[tuple[Term, Signs]]) -> Term:
        (branch, signs), *others = cases
        if not others:
            return value(there, branch)
        fact = Fact(switch.args[0], signs)
        return either(there, fact, lambda on: value(on, branch), lambda off: rest(off, others))

    return rest(region, list(r.branches(switch).items()))


def settled(term: Term, signs_of: Callable[[Term], Signs]) -> Term:
    """A term that is defined, less the cases that cannot arise."""
    if "switch[" not in term.text:
        return term
    if term.op == "switch" and r.is_closed(term.args[0]):
        test = settled(term.args[0], signs_of)
        left = {term.args[2 + sign] for sign in signs_of(test)}
        if len(left) == 1:
            return settled(left.pop(), signs_of)
    parts = [settled(arg, signs_of) for arg in term.args]
    return ZERO if term.op == "mul" and ZERO in parts else t.rebuild(term, parts)


def signs_in(region: Region) -> Callable[[Term], Signs]:
    def signs_of(test: Term) -> Signs:
        is_plain = all(part.op in ("add", "mul") or not part.args for part in test.walk())
        return ANY if r.is_random(test) else region.signs(test, 0 if is_plain else 1)

    return signs_of


def within(region: Region, x: Term, low: Term | None, high: Term | None) -> Region:
    """An integral's ends are left out, as they add nothing to it."""
    signs = NONNEGATIVE if x.op == "integer" else POSITIVE
    return region.assuming(*(Fact(gap, signs) for gap in r.gaps(x, low, high)))


def total(region: Region, x: Term, body: Term, ends: Ends, cuts: tuple[Term, ...] = ()) -> Term:
    """The sum over an integer x, or the integral over a real one, of a body that is defined.

    The range does not run backwards.
    """
    (low, high), inside, whole = ends, within(region, x, *ends), x.op == "integer"
    body = ZERO if inside.empty else settled(body, signs_in(inside))
    if body == ZERO:
        return ZERO
    length = region.normal(high - low + int(whole)).term if low and high else None
    degree = degree_in(body, x) if whole or x not in body.free else None
    if length and low and degree is not None and region.is_defined(t.substitute(body, {x: low})):
        return _by_differences(region, x, body, low, length, degree)
    tests = [
        part.args[0]
        for part in body.walk()
        if part.op == "switch" and x in part.args[0].free and r.is_closed(part.args[0])
    ]
    if tests and whole and low and length and 0 <= (length.whole or -1) <= MAX_WRITTEN_OUT:
        return t.add(*(_at(region, x, body, low + i) for i in range(length.whole or 0)))
    # Any point that is defined will do as a cut, so the roots need only be guesses.
    roots = (root for test in dict.fromkeys(tests) for root in inside.roots(test, x))
    for root in roots if len(cuts) < MAX_CUTS else ():
        if x not in root.free and root not in cuts and region.is_defined(root, 1):
            return _cut(region, x, body, ends, (*cuts, root))
    if whole and low and high and body.uses("sum") and r.is_unknown(body):
        parts = r.linear(t.bind("sum", x, body, low, high), r.is_unknown)
        return t.add(*(c * _over_pairs(region, part) for part, c in parts.items()))
    if whole and low:
        return t.bind("sum", x, body, low, high) if high else t.bind("series", x, body, low)
    return t.integral(x, body, low or -t.INFINITY, high or t.INFINITY)


def _over_pairs(region: Region, outer: Term) -> Term:
    """A sum over the pairs j < k of a range has one form, however it was nested."""
    k = region.fresh(outer, integer=True)
    if outer.op != "sum" or (inner := t.body_at(outer, k)).op != "sum":
        return outer
    j, (low, high) = region.fresh(outer, k, integer=True), outer.args[2:]
    body, (first, last) = t.body_at(inner, j), inner.args[2:]
    after, before, spare, lead = (
        region.normal(gap).term.whole for gap in (first - k, k - last, last - high, low - first)
    )
    if after == 1 and spare in (0, 1):
        j, k, first, high = k, j, low, last
    elif not (before == 1 and lead in (0, 1)):
        return outer
    first, high = (region.normal(end).term for end in (first, high))
    for f in body.args if body.op == "mul" else ():
        if j not in f.free and body == f * t.substitute(f, {k: j}):
            once, twice = (t.bind("sum", k, each, first, high) for each in (f, f * f))
            if region.is_defined(once):
                return (once**2 - twice) / 2
    return t.bind("sum", k, t.bind("sum", j, body, first, k - 1), first, high)


def degree_in(term: Term, x: Term) -> int | None:
    """If it is a polynomial in x, at least its degree."""
    if x not in term.free or term == x:
        return int(term == x)
    is_power = term.op == "pow" and (term.args[1].whole or 0) in range(1, MAX_DEGREE)
    parts = term.args[:1] * (term.args[1].whole or 0) if is_power else term.args
    degrees = [d for part in parts if (d := degree_in(part, x)) is not None]
    if len(degrees) < len(parts) or not (is_power or term.op in ("add", "mul")):
        return None
    degree = max(degrees) if term.op == "add" else sum(degrees)
    return degree if degree <= MAX_DEGREE else None


def _by_differences(
    region: Region, x: Term, body: Term, low: Term, length: Term, degree: int
) -> Term:
    """Newton's formula for the sum of a polynomial, which holds for an empty range too."""
    values = [t.substitute(body, {x: low + i}) for i in range(degree + 1)]
    found, ways = ZERO, t.ONE
    for k in range(degree + 1):
        ways *= (length - k) / (k + 1)
        found += ways * values[0]
        values = [b - a for a, b in pairwise(values)]
    return region.normal(found).term if degree else found


def _at(region: Region, x: Term, body: Term, value: Term) -> Term:
    return settled(t.substitute(body, {x: value}), signs_in(region))


def _cut(region: Region, x: Term, body: Term, ends: Ends, cuts: tuple[Term, ...]) -> Term:
    """At the last of the cuts."""
    (low, high), root, step = ends, cuts[-1], int(x.op == "integer")
    cut = region.normal(t.floor(root) if step and not region.is_whole(root) else root).term

    def uncut(there: Region) -> Term:
        return total(there, x, body, ends, cuts)

    def parts(there: Region) -> Term:
        ranges = [(low, cut - step), (cut + step, high)]
        middle = _at(there, x, body, cut) if step else ZERO
        below, above = (settled(body, signs_in(within(there, x, *each))) for each in ranges)
        if step and below == above != body and within(there, x, low, high).is_defined(below):
            # Only the one term is out of line.
            usual = t.substitute(below, {x: cut})
            if there.is_defined(usual):
                return total(there, x, below, ends, cuts) + middle - usual
        return t.add(middle, *(total(there, x, body, each, cuts) for each in ranges))

    def from_low(there: Region) -> Term:
        return either(there, Fact(high - cut, NONNEGATIVE), parts, uncut) if high else parts(there)

    return (
        either(region, Fact(cut - low, NONNEGATIVE), from_low, uncut) if low else from_low(region)
    )


def multiplied(region: Region, k: Term, factor: Term, binder: Term) -> Term:
    """The product of the factor as k runs over the range of a sum."""
    if k not in factor.free:
        length = r.size(binder)
        if region.is_defined(factor):
            return factor**length
        return either(region, Fact(length, NULL), lambda _: t.ONE, lambda _: factor**length)
    length = region.normal(r.size(binder)).term
    if 0 <= (length.whole or -1) <= MAX_WRITTEN_OUT:
        return t.mul(
            *(t.substitute(factor, {k: binder.args[2] + i}) for i in range(length.whole or 0))
        )
    inside = within(region, k, *binder.args[2:])
    simple = inside.normal(factor).term if inside.is_defined(factor, 2) else factor
    return t.bind("product", k, simple, *binder.args[2:])
