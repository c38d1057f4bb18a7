"""Signs from derivatives, from concavity, and from differences along the integers.

Each rule moves one variable along an interval, under a new name, and holds the others still.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from montmort.derive.analysis.integrals import value_at
from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate, is_continuous
from montmort.derive.language.facts import (
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Bound,
    Bounds,
    Fact,
    Signs,
    between,
    direction,
)
from montmort.derive.language.terms import ONE, ZERO, Term

if TYPE_CHECKING:
    from montmort.derive.prover.goals import Goal
    from montmort.derive.prover.region import Region


def _forms(goal: "Goal", x: Term) -> Iterator[Term]:
    """The goal, and the goal divided so that a derivative or a difference removes an atom."""
    ratio = goal.ratio
    for atom in ratio.atoms:
        if x in atom.free and atom.op in ("log", "atan", "asin", "erf", "sum"):
            slope = ratio.coefficients(atom)[-1] / ratio.denominator.term
            signs = goal.region.signs(slope)
            if x in slope.free and 0 not in signs and direction(signs):
                yield goal.region.normal(ratio.term / slope * direction(signs)).term
            break
    yield ratio.term


def _ends(region: "Region", x: Term) -> Bounds:
    """The bounds on x, made strict."""
    sides = region.limits_of(x)
    return Bounds(*(tuple(Bound(b.value, True) for b in s if x not in b.value.free) for s in sides))


def _weak(goal: "Goal") -> Signs:
    return NULL if goal.signs == NULL else NONNEGATIVE


def _has_derivative(
    goal: "Goal", f: Term, x: Term, ends: Bounds, signs: Signs, order: int = 1
) -> bool:
    """Whether it exists, with these signs, all along an open interval."""
    moving = goal.region.fresh(f, x, *(bound.value for side in ends for bound in side))
    path, depth = goal.region.assuming(*between(moving, ends)), goal.depth - 1
    slope = t.substitute(f, {x: moving})
    if not path.is_defined(slope, depth):
        return False
    for _ in range(order):
        slope = differentiate(slope, moving)
        if not path.is_defined(slope, depth):
            return False
    return path.holds(slope, signs, depth)


def _value_at(region: "Region", f: Term, x: Term, end: Term, side: int) -> Term | None:
    """1 stands in for plus infinity, as only the sign matters. None stands for no answer."""
    try:
        value = value_at(f, x, end, side, region)
    except t.TooHard:
        return None
    return {t.INFINITY: ONE, -t.INFINITY: -ONE}.get(value, value)


def _from_anchor(goal: "Goal", f: Term, slope: Term, x: Term, anchor: Term) -> bool:
    """f has the right sign at the anchor, and grows away from it."""
    region, ends = goal.region, _ends(goal.region, x)
    if not goal.is_plausible((x - anchor) * slope, _weak(goal)):
        return False
    if not region.is_defined(anchor):
        return False
    sides = sorted(region.signs(x - anchor) - NULL)
    if len(sides) == 1 and region.holds(x - anchor, NONZERO):  # Only then will a limit do.
        value = _value_at(region, f, x, anchor, sides[0])
    elif not region.is_defined(value := t.substitute(f, {x: anchor})):
        return False
    if value is None or not goal.follows(value, _weak(goal)):
        return False
    signs = _weak(goal)
    if goal.strict and not goal.follows(value):
        if not region.holds(x - anchor, NONZERO):
            return False
        signs = POSITIVE
    start = (Bound(anchor, True),)
    intervals = {1: Bounds(start, ends.upper), -1: Bounds(ends.lower, start)}
    return all(_has_derivative(goal, side * f, x, intervals[side], signs) for side in sides)


def _from_infinity(goal: "Goal", f: Term, slope: Term, x: Term, side: int) -> bool:
    region, ends = goal.region, _ends(goal.region, x)
    if ends[side > 0] or not goal.is_plausible(-side * slope, _weak(goal)):
        return False
    value = _value_at(region, f, x, side * t.INFINITY, -side)
    if value is None or not goal.follows(value, _weak(goal)):
        return False
    signs = POSITIVE if goal.strict and not goal.follows(value) else _weak(goal)
    return _has_derivative(goal, -side * f, x, ends, signs)


def _is_concave_between_ends(goal: "Goal", f: Term, x: Term) -> bool:
    lower, upper = _ends(goal.region, x)
    if not lower or not upper or goal.signs == NULL:
        return False
    ends = (lower[0].value, 1), (upper[0].value, -1)
    values = (_value_at(goal.region, f, x, end, side) for end, side in ends)
    if not all(value is not None and goal.follows(value) for value in values):
        return False
    return _has_derivative(goal, f, x, Bounds(lower[:1], upper[:1]), NONPOSITIVE, order=2)


def by_derivatives(goal: "Goal") -> bool:
    region = goal.region
    for x in sorted(goal.ratio.term.free):
        for f in _forms(goal, x):
            # At a closed end of its interval, x is reached only by continuity.
            if not is_continuous(f, x):
                continue
            slope = differentiate(f, x)
            ends = [bound.value for side in _ends(region, x) for bound in side]
            anchors = [*ends, ZERO, ONE, *region.roots(slope, x), *sorted(f.free - {x})]
            if (
                any(_from_anchor(goal, f, slope, x, anchor) for anchor in dict.fromkeys(anchors))
                or any(_from_infinity(goal, f, slope, x, side) for side in (1, -1))
                or _is_concave_between_ends(goal, f, x)
            ):
                return True
    return False


def by_differences(goal: "Goal") -> bool:
    """Induction: the right sign at the least value, and no fall from one integer to the next."""
    region = goal.region
    for n in sorted(x for x in goal.ratio.term.free if x.op == "integer"):
        lower, upper = _ends(region, n)
        start = next((bound.value for bound in lower if t.is_integer(bound.value)), None)
        if start is None or not any(n in k.free and k.args for k in goal.ratio.atoms):
            continue
        for f in _forms(goal, n):
            m, base = region.fresh(f, integer=True), t.substitute(f, {n: start})
            # From start up to n - 1: so m + 1 is within each of the upper bounds on n.
            last = tuple(Bound(bound.value - 1) for bound in upper)
            last += (Bound(n - 1),) if region.universals else ()
            path = region.assuming(*between(m, Bounds((Bound(start),), last)))
            rise = t.substitute(f, {n: m + 1}) - t.substitute(f, {n: m})
            if (
                region.is_defined(base)
                and goal.follows(base)
                and path.is_defined(rise, goal.depth - 1)
                and path.holds(rise, _weak(goal), goal.depth - 1)
            ):
                return True
    return False


def at_an_inflection(goal: "Goal") -> bool:
    """Cut a function of one variable where it turns from convex to concave."""
    region, f = goal.region, goal.ratio.term
    x, *others = sorted(f.free) or [ZERO]
    if others or x.op != "real" or goal.depth < 3 or not is_continuous(f, x):
        return False
    for root in region.roots(differentiate(differentiate(f, x), x), x, approximate=True):
        rounded = root.op == "number" and root.label.height_bits() > 64
        if not rounded and region.is_defined(root) and region.signs(x - root) >= NONZERO:
            halves = (region.assuming(Fact(x - root, s)) for s in (NONNEGATIVE, NONPOSITIVE))
            return all(half.holds(f, goal.signs, goal.depth - 1) for half in halves)
    return False


RULES = [by_differences, by_derivatives, at_an_inflection]
