"""Compare sums, or integrals, as they are written: term by term, on each stretch of their ranges.

This runs before closed forms replace them. A sum of terms that are not negative grows with its
range, since the stretch that only the longer one covers has that sign.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from montmort.derive.analysis.integrals import ends_of, interior
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NONNEGATIVE, NULL, POSITIVE, Signs
from montmort.derive.language.terms import ZERO, Term, TooHard

MAX_COMPARED = 6
DEPTH, SHARE = 2, 10_000


def outermost(term: Term, *ops: str) -> Iterator[Term]:
    if term.op in ops:
        yield term
    elif term.op in ("add", "mul"):
        for arg in term.args:
            yield from outermost(arg, *ops)


def linear(term: Term, binders: list[Term], region: Context) -> tuple[list[Term], Term] | None:
    """The weight of each binder in the term, and the rest. The binders are left unopened."""
    names: list[Term] = []
    for _ in binders:
        names.append(region.fresh(term, *names))
    plain = t.replace(term, dict(zip(binders, names, strict=True)))
    zeros = dict.fromkeys(names, ZERO)
    rest = t.substitute(plain, zeros)
    weights = [region.normal(t.substitute(plain, zeros | {x: t.ONE}) - rest).term for x in names]
    miss = plain - rest - t.add(*(c * x for c, x in zip(weights, names, strict=True)))
    exact = region.normal(miss).value == 0 and region.is_defined(miss, 1)
    return (weights, rest) if exact else None


def compared(term: Term, signs: Signs, region: Context) -> bool:
    """Whether the term, which must be defined, is NULL, NONNEGATIVE or POSITIVE as asked."""
    for ops in (("integral",), ("sum", "series")):
        binders = sorted(set(outermost(term, *ops)))
        try:
            if signs in (NULL, NONNEGATIVE, POSITIVE) and 0 < len(binders) <= MAX_COMPARED:
                found = linear(term, binders, region)
                attempt = found and partial(_by_stretches, binders, *found, signs, region)
                if attempt and region.work.within(SHARE, attempt):
                    return True
        except TooHard:
            continue
    return False


def _span(binder: Term) -> tuple[Term, Term]:
    """A sum stops just short of its second point."""
    if binder.op == "integral":
        return ends_of(binder)
    return binder.args[2], binder.args[3] + 1 if binder.op == "sum" else t.INFINITY


def _in_order(points: set[Term], region: Context) -> list[Term] | None:
    def precedes(a: Term, b: Term) -> bool:
        if a in t.INFINITIES or b in t.INFINITIES:
            return a == -t.INFINITY or b == t.INFINITY
        return region.holds(b - a, NONNEGATIVE, 1)

    ordered = sorted(sorted(points), key=lambda b: sum(precedes(a, b) for a in points))
    return ordered if all(precedes(a, b) for a, b in pairwise(ordered)) else None


def _by_stretches(
    binders: list[Term], weights: list[Term], rest: Term, signs: Signs, region: Context
) -> bool:
    spans = [_span(each) for each in binders]
    if not (points := _in_order({end for span in spans for end in span}, region)):
        return False
    x = region.fresh(*binders, *weights, rest, integer=binders[0].op != "integral")
    stretches = []
    for i, (low, high) in enumerate(pairwise(points)):
        # A binder counts as 1 where it covers the stretch, and as -1 if it runs backwards there.
        covers = [(points.index(a) <= i) - (points.index(b) <= i) for a, b in spans]
        terms = zip(covers, weights, binders, strict=True)
        f = t.add(*(side * c * t.body_at(each, x) for side, c, each in terms if side))
        inside = interior(x, (low - 1 if x.op == "integer" else low, high), region)
        endless = low in t.INFINITIES or high in t.INFINITIES
        stretches.append((f, inside.about(f), endless or region.holds(high - low, POSITIVE)))

    def adds_up(share: Term, rest: Term) -> bool:
        weak = NULL if signs == NULL else NONNEGATIVE
        if not region.holds(rest, weak, 1):
            return False
        if not all(inside.holds(f + share, weak, DEPTH) for f, inside, _ in stretches):
            return False
        gains = (inside.holds(f + share, POSITIVE, DEPTH) for f, inside, wide in stretches if wide)
        return signs != POSITIVE or region.holds(rest, POSITIVE, 1) or any(gains)

    if adds_up(ZERO, rest):
        return True
    # The rest may instead be spread evenly over a finite range.
    width = points[-1] - points[0]
    spread = rest != ZERO and not width.uses("infinity") and region.holds(width, POSITIVE)
    return spread and adds_up(rest / width, ZERO)
