"""Facts about expectations. A search proposes the terms, and each rule checks its conditions."""

from collections.abc import Sequence

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NULL, POSITIVE, Fact, Signs, direction
from montmort.derive.language.terms import ZERO, Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import outcomes, symmetry
from montmort.derive.probability.rules.linearity import Expectations
from montmort.derive.prover.goals import MAX_DEPTH
from montmort.derive.prover.region import Region

DEPTH, MAX_WORK = 4, 12_000


def monotonicity(means: Expectations, region: Region, term: Term, signs: Signs) -> list[Fact]:
    """What is positive, or not negative, or zero at every outcome is so on average.

    Markov's inequality is this rule for X - a 1[X >= a], and Jensen's for f less a tangent.
    """
    body = means.removed(term, region)
    if outcomes.doubtful(means.model, region, body):
        return []
    spare = max(region.work.left - MAX_WORK, 0)
    region.work.left -= spare
    try:
        if not _always(means, region, body, signs):
            return []
    finally:
        region.work.left += spare
    return [Fact(means.removed(r.expect(body), region), signs)]


def _always(means: Expectations, region: Region, body: Term, signs: Signs) -> bool:
    if body.op == "sum" and 0 in signs:
        _, each, inside = region.opened(body)
        return _always(means, inside, each, signs)
    # Often it matters only that a root has a sign, and the prover is quicker with a letter for it.
    roots = (x for x in body.walk() if x.op == "pow" and x.args[1] == t.HALF and r.is_closed(x))
    names = {x: t.variable(f"#root {x.text}") for x in roots if not r.is_random(x)}
    named = region.assuming(*(Fact(name, region.signs(x)) for x, name in names.items()))
    attempts = dict.fromkeys([(named, t.replace(body, names)), (region, body)])
    return any(outcomes.holds(means.model, on, r.tidied(x), signs, DEPTH) for on, x in attempts)


def ranges(means: Expectations, region: Region, term: Term) -> list[Fact]:
    """A mean lies between any bounds on the outcomes."""
    value, body = means.removed(r.expect(term), region), r.tidied(means.removed(term, region))
    if r.is_event(body) or (body.op == "mul" and r.joined(body)):
        return [Fact(value, NONNEGATIVE), Fact(1 - value, NONNEGATIVE)]
    ends = outcomes.extremes(means.model, region, body)
    return [Fact(gap, NONNEGATIVE) for gap in r.gaps(value, *ends)]


def cauchy_schwarz(means: Expectations, region: Region, u: Term, v: Term) -> list[Fact]:
    first, second, both = (means.removed(r.expect(x), region) for x in (u * u, v * v, u * v))
    root = region.normal(first * second).term ** t.HALF
    linear = [root - both, root + both] if region.is_defined(root, 1) else []
    return [Fact(gap, NONNEGATIVE) for gap in (first * second - both**2, *linear)]


def exchange(means: Expectations, region: Region, term: Term, a: Term, b: Term) -> list[Fact]:
    """Two members of one family of independent copies may change places."""
    value, body = means.removed(r.expect(term), region), means.removed(term, region)
    i, j = a.args[0], b.args[0]
    if not {i, j} <= {*symmetry.places(means.model, region, body, a.label)[0]}:
        return []
    swapped = symmetry.moved(body, a.label, {i: j, j: i})
    return [Fact(value - means.removed(r.expect(swapped), region), NULL)]


def raised(region: Region, fact: Fact, small: Term, large: Term, power: Term) -> list[Fact]:
    """A power rises with its base, if neither is negative. The fact is known to hold."""
    there, gap = region.assuming(fact), large**power - small**power
    is_ordered = all(there.holds(x, NONNEGATIVE, 2) for x in (small, large - small, power))
    return [Fact(gap, NONNEGATIVE)] if is_ordered and region.is_defined(gap, 2) else []


def cleared(region: Region, fact: Fact) -> Fact:
    """Without a denominator that holds a moment and has a known sign."""
    ratio = region.normal(fact.term)
    below = ratio.denominator.term
    side = direction(region.signs(below)) if r.is_unknown(below) else 0
    return Fact(side * ratio.numerator.term, fact.signs) if side else fact


def added_up(region: Region, every: Term) -> list[Fact]:
    """If `where` gives each of some terms a sign, their sum has it."""
    side, total = direction(frozenset(every.label)), Term("sum", *every.args)
    is_known = side and len(every.args) == 4 and every in region.universals
    return [Fact(side * total, NONNEGATIVE)] if is_known and region.is_defined(total, 2) else []


def combination(
    region: Region, goal: Term, facts: Sequence[Fact], weights: Sequence[Term]
) -> list[Fact]:
    """The goal is at least a sum of these inequalities, each times a weight of 0 or more."""
    used = [(w, fact) for w, fact in zip(weights, facts, strict=True) if w != ZERO]
    if not all(fact.signs <= NONNEGATIVE for _, fact in used):
        return []
    if not all(region.is_defined(w, 2) and region.holds(w, NONNEGATIVE, 2) for w, _ in used):
        return []
    rest = goal - t.add(*(w * fact.term for w, fact in used))
    if not (region.is_defined(rest, MAX_DEPTH // 2) and region.holds(rest, NONNEGATIVE, MAX_DEPTH)):
        return []
    parts = [rest, *(w for w, fact in used if fact.signs == POSITIVE)]
    is_strict = any(region.holds(part, POSITIVE, 1) for part in parts)
    return [Fact(goal, POSITIVE if is_strict else NONNEGATIVE)]
