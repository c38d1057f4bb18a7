"""Rules for sums over data. Each compares summands, and so reduces a sum to one of its terms."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import ANY, NONNEGATIVE, NULL, Fact, direction
from montmort.derive.language.terms import ONE, Term, TooHard
from montmort.derive.prover.instances import indices, outside_binders

if TYPE_CHECKING:
    from montmort.derive.prover.goals import Goal
    from montmort.derive.prover.region import Region

MAX_SUMS = 5
_X, _MEAN = t.variable("#datum"), t.variable("#mean")


def _known_sums(goal: "Goal") -> list[Term]:
    """The sums over data, in the goal or in the region's facts."""
    terms = [goal.ratio.term, *goal.region.known]
    found = {part for term in terms for part in outside_binders(term) if part.op == "sum"}
    return [each for each in sorted(found) if each.uses(*t.OPAQUE) and goal.region.is_defined(each)]


def by_naming(goal: "Goal") -> bool:
    """Give a variable to each datum and sum, so that the rules of calculus can move it."""
    region, term = goal.region, goal.ratio.term
    functions = (atom for atom in goal.ratio.atoms if atom.op not in t.OPAQUE)
    if not any(part.op in t.OPAQUE for atom in functions for part in outside_binders(atom)):
        return False
    named = {part for part in outside_binders(term) if part.op in (*t.OPAQUE, "sum")}
    for part in filter(region.is_defined, sorted(named)):
        name = region.fresh(term)
        region = region.assuming(Fact(name, region.signs(part)), Fact(name - part, NULL))
    unchanged = region.normal(term).term == term
    return not unchanged and region.holds(term, goal.signs, goal.depth)


def by_one_term(goal: "Goal") -> bool:
    """A sum of terms that are not negative is no less than any one of them. If a condition is known
    to fail at some index, the term at that index is taken too."""
    region, term = goal.region, goal.ratio.term
    if not (found := [each for each in _known_sums(goal) if each not in goal.spent]):
        return False
    mentioned = [term]
    for failed in [f for f, signs in region.known.items() if f.op == "every" and signs == NULL]:
        _, body, region = region.opened(failed, term)
        region = region.assuming(Fact(body, ANY - frozenset(failed.label)))
        mentioned.append(body)
    facts = []
    for total in found:
        if places := list(indices(total, mentioned, region)):
            _, body, inside = region.opened(total)
            if side := direction(inside.signs(body)):
                facts += [Fact(side * (total - t.body_at(total, u)), NONNEGATIVE) for u in places]
    for each in mentioned:
        region = region.about(each)
    inner = goal.spending(*found)._replace(region=region, depth=goal.depth + 1)
    return bool(facts) and inner.follows(term, None, *facts)


def _alike(goal: "Goal") -> tuple[dict[Term, Term], Term, "Region"] | None:
    """The known sums over the range of one in the goal, and its size, each with its summand at one
    index; that index; and the region in which it runs over the range."""
    own = [atom for atom in goal.ratio.atoms if atom.op == "sum" and atom.uses(*t.OPAQUE)]
    if not own or own[0] in goal.spent:
        return None
    k, _, inside = goal.region.opened(own[0], goal.ratio.term)
    alike = [each for each in _known_sums(goal) if each.args[2:] == own[0].args[2:]]
    summands = {each: t.body_at(each, k) for each in alike[:MAX_SUMS]}
    return summands | {own[0].args[3] - own[0].args[2] + 1: ONE}, k, inside


def by_cauchy_schwarz(goal: "Goal") -> bool:
    """If f >= 0, g >= 0 and f g = h**2 at each index, their sums have F G >= H**2."""
    if not (found := _alike(goal)):
        return False
    summands, _, inside = found
    term = goal.ratio.term
    for (a, f), (b, g) in combinations(summands.items(), 2):
        for c, h in summands.items():
            if (
                c not in (a, b)
                and inside.normal(f * g - h**2).value == 0
                and all(inside.holds(each, NONNEGATIVE) for each in (f, g))
                and goal.spending(a, b, c).follows(term, None, Fact(a * b - c**2, NONNEGATIVE))
            ):
                return True
    return False


def by_a_line(goal: "Goal") -> bool:
    """Jensen's argument. If each summand lies above a line in two others, so does the sum.

    The line is only a guess: the tangent at the weighted mean, or the chord across the range.
    """
    region, term = goal.region, goal.ratio.term
    if goal.depth < 2 or not (found := _alike(goal)):
        return False
    summands, k, inside = found
    own = [each for each in summands if each.op == "sum" and each in goal.ratio.atoms]
    slopes = {each: goal.ratio.coefficients(each) for each in own}
    for base, other in permutations(summands, 2):
        weights = {each: cs[1] for each, cs in slopes.items() if each not in (base, other)}
        curve = t.add(*(c * summands[each] for each, c in weights.items()))
        for a, b in _lines(inside, curve, summands[base], summands[other], other / base):
            line = {**weights, base: -a, other: -b}
            total = t.add(*(c * each for each, c in line.items()))
            gap = t.add(*(c * summands[each] for each, c in line.items()))
            if (
                k not in (a + b).free
                and region.is_defined(total, 1)
                and goal.spending(*own).follows(term - total)
                and inside.holds(gap, NONNEGATIVE, goal.depth - 1)
            ):
                return True
    return False


def _lines(
    inside: "Region", curve: Term, base: Term, other: Term, mean: Term
) -> Iterator[tuple[Term, Term]]:
    """Guesses at a and b for which curve >= a * base + b * other."""
    data = {part for f in (curve, base, other) for part in f.walk() if part.op in t.OPAQUE}
    for datum in sorted(each for each in data if each in other.walk() and each in curve.walk()):
        values = {**dict.fromkeys(data, ONE), datum: _X}
        height, u = (t.replace(f / base, values) for f in (curve, other))
        try:
            slope = differentiate(height, _X) / differentiate(u, _X)
            places = inside.roots(u - _MEAN, _X, approximate=True)[:1]
        except TooHard:
            continue
        for place in (t.substitute(each, {_MEAN: mean}) for each in places):
            b = t.substitute(slope, {_X: place})
            yield t.substitute(height, {_X: place}) - b * mean, b
        lower, upper = inside.about(datum).limits_of(datum)
        if lower and upper:
            (h0, u0), (h1, u1) = (
                [t.substitute(f, {_X: end[0].value}) for f in (height, u)] for end in (lower, upper)
            )
            yield h0 - u0 * (h1 - h0) / (u1 - u0), (h1 - h0) / (u1 - u0)
