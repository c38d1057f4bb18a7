"""Rules for the sign of one irreducible polynomial in atoms: bounds, logarithms and squaring."""

from collections.abc import Callable, Iterator
from itertools import product
from math import comb
from typing import TYPE_CHECKING

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.envelopes import signed, span
from montmort.derive.language.facts import (
    NONNEGATIVE,
    NULL,
    POSITIVE,
    Bound,
    Bounds,
    Fact,
    direction,
    within,
)
from montmort.derive.language.functions import FUNCTIONS
from montmort.derive.language.terms import ONE, ZERO, Term

if TYPE_CHECKING:
    from montmort.derive.prover.goals import Goal
    from montmort.derive.prover.region import Region

MAX_DEGREE = 24


def _runs_forwards(region: "Region", binder: Term) -> bool:
    """A step's own sums and integrals do, but those in a citation or a condition need not."""
    sizes = (last - binder.args[2] + int(binder.op == "sum") for last in binder.args[3:])
    return all(region.holds(size, NONNEGATIVE) for size in sizes)


def _envelopes(region: "Region", atom: Term, costly: bool) -> Iterator[Bounds]:
    """What the checker knows of an atom's size."""
    if row := FUNCTIONS.get(atom.op):
        yield from row.bounds(region, costly, *atom.args)
        if row.increasing:  # So bounds on the argument carry over.
            images = (
                tuple(Bound(Term(atom.op, b.value), b.strict) for b in side)
                for side in region.limits_of(atom.args[0])
            )
            yield Bounds(*(tuple(b for b in side if region.is_defined(b.value)) for side in images))
    match atom.op:
        case op if op in t.OPAQUE:
            yield signed(t.OPAQUE[op])
        case "every":
            _, body, inside = region.opened(atom)
            yield span(int(inside.holds(body, frozenset(atom.label), 2 * costly)), 1)
        case "sum" | "series" | "integral" if _runs_forwards(region, atom):
            _, body, inside = region.opened(atom)
            signs = inside.signs(body)
            may_be_empty = atom.op == "integral" or not all(
                region.holds(last - atom.args[2], NONNEGATIVE) for last in atom.args[3:]
            )
            yield signed(signs | NULL if may_be_empty else signs)
            if costly and atom.op == "sum":  # A partial sum stays on one side of its series.
                series = Term("series", *atom.args[:3])
                if region.is_defined(series):
                    _, body, inside = region.opened(series)
                    yield signed(inside.signs(-body) | NULL, series)


def by_bounds(goal: "Goal") -> bool:
    """Write an atom as lower + r, upper - r, or a weighted mean of the two: with r >= 0, it is
    enough that each coefficient has the right sign."""
    region = goal.region
    atoms = [atom for atom in goal.ratio.atoms if atom.free or atom.uses(*t.OPAQUE)]
    functions = [atom for atom in atoms if atom.args]
    for atom in functions[: 3 if goal.depth else 2] or atoms:
        coefficients = goal.ratio.coefficients(atom)
        if len(coefficients) > MAX_DEGREE and sum(c != ZERO for c in coefficients) > 3:
            continue
        bounds = region.limits_of(atom)
        for more in _envelopes(region, atom, goal.depth > 0):
            bounds = bounds.joined(more)
        inner = goal.spending(atom)
        lower, upper = (
            [b for b in side if inner.spent.isdisjoint(b.value.walk())] for side in bounds
        )
        for low, high in [*product(lower, upper), *product(lower, [None]), *product([None], upper)]:
            if _all_coefficients(inner, coefficients, low, high):
                return True
    return False


def _all_coefficients(goal: "Goal", cs: list[Term], low: Bound | None, high: Bound | None) -> bool:
    d = len(cs) - 1
    if d > t.MAX_BITS // 400:
        return False
    # Substitute (a + b r)/(1 + r), or a + r, or a - r, and clear the denominator.
    a = (low or high).value  # type: ignore[union-attr]
    b, spread = (high.value, 1) if low and high else (ONE if low else -ONE, 0)
    new = []
    for i in range(d + 1):
        goal.region.work.spend(len(cs))
        parts = (
            comb(j, m) * comb(spread * (d - j), i - m) * c * b**m * a ** (j - m)
            for j, c in enumerate(cs)
            for m in range(max(0, i - spread * (d - j)), min(i, j) + 1)
            if c != ZERO
        )
        new.append(t.add(*parts))
        if not goal.follows(new[-1], NONNEGATIVE):
            return False
    if not goal.strict:
        return True
    # At a closed end only one coefficient is left, so that one must be positive.
    ends = [(low or high, new[0])] + ([(high, new[-1])] if spread else [])
    closed = [c for bound, c in ends if bound and not bound.strict]
    positive = (goal.follows(c, POSITIVE) for c in closed or new)
    return all(positive) if closed else any(positive)


def by_roots(goal: "Goal") -> bool:
    """A polynomial in one variable keeps its sign on an interval that holds none of its roots."""
    x, *others = goal.ratio.atoms
    if others or x.op not in ("real", "integer") or not 2 < len(goal.ratio.coefficients(x)) < 100:
        return False
    ends = goal.region.interval(x)
    try:
        low, high = (balls.evaluate(end, {}) if end else None for end in ends)
    except balls.Unknown:
        return False
    for root in balls.real_roots(goal.ratio.coefficients(x)):
        if not ((low is not None and root < low) or (high is not None and root > high)):
            return False
    inside = t.substitute(goal.ratio.term, {x: ends[0] or ends[1] or ZERO})
    return balls.constant_signs(inside, goal.region.work.spend) == POSITIVE


def by_discriminant(goal: "Goal") -> bool:
    for atom in goal.ratio.atoms:
        cs = goal.ratio.coefficients(atom)
        if len(cs) == 3 and (atom.free or goal.depth or atom.op in t.OPAQUE):
            c, b, a = cs
            if goal.follows(a, POSITIVE) and goal.follows(4 * a * c - b**2):
                return True
    return False


def by_one_logarithm(goal: "Goal") -> bool:
    """Gather the logarithms into A + B log(U), then use 1 - 1/U <= log(U) <= U - 1."""
    region, rest = goal.region, goal.ratio.term
    logs = [atom for atom in goal.ratio.atoms if atom.op == "log"]
    slopes = [goal.ratio.coefficients(atom)[1] for atom in logs]
    if not logs or ZERO in slopes or not rest.free:
        return False
    weights = [region.normal(slope / slopes[0]).value for slope in slopes]
    chosen = [(atom, w) for atom, w in zip(logs, weights, strict=True) if w is not None]
    unit = fmpq(0)
    for _, weight in chosen:
        unit = unit.gcd(weight)
    if any(abs(weight / unit) > MAX_DEGREE for _, weight in chosen):
        return False
    b = slopes[0] * unit
    u = t.mul(*(atom.args[0] ** (weight / unit) for atom, weight in chosen))
    a = region.normal(rest - b * t.add(*(atom * (weight / unit) for atom, weight in chosen)))
    side = direction(region.signs(b))
    if not side or any(atom in a.atoms for atom, _ in chosen):
        return False
    undone = goal.depth and not goal.spent and u.uses("sum") and 0 not in region.signs(b)
    if undone and goal.follows(side * (u - t.exp(-a.term / b))):
        return True
    estimate = a.term + b * (1 - 1 / u if side > 0 else u - 1)
    exact_only_at_one = goal.strict and 0 not in region.signs(b * (u - 1))
    return goal.follows(estimate, NONNEGATIVE if exact_only_at_one else None)


def _two_sides(goal: "Goal", atom: Term) -> tuple[Term, Term] | None:
    """The polynomial as left - right, with all of `atom` in one power on one side."""
    first, *middle, last = goal.ratio.coefficients(atom)
    if any(c != ZERO for c in middle):
        return None
    moving = last * atom ** (len(middle) + 1)
    side = direction(goal.region.signs(last))
    return None if not side else (moving, -first) if side > 0 else (first, -moving)


def by_logarithms(goal: "Goal") -> bool:
    """With left > 0, either right <= 0, or left - right has the sign of log(left/right)."""
    atoms = [k for k in goal.ratio.atoms if k.op in ("exp", "factorial") and k.free]
    sides = _two_sides(goal, atoms[0]) if atoms else None
    if not sides or goal.ratio.term in goal.spent or not goal.follows(sides[0], POSITIVE):
        return False
    facts = [] if goal.follows(sides[1], POSITIVE) else [Fact(sides[1], POSITIVE)]
    if facts and goal.depth < 2:
        return False
    inner = goal.spending(goal.ratio.term)._replace(depth=goal.depth + 1)
    return inner.follows(t.log(sides[0]) - t.log(sides[1]), None, *facts)


def by_squaring(goal: "Goal") -> bool:
    """If left >= 0, then left**q >= right**q gives left >= right."""
    for atom in goal.ratio.atoms:
        root = atom.op == "pow" and atom.args[1].op == "number"
        degree = int(atom.args[1].label.q) if root else 2 * (atom.op in ("abs", "cos"))
        sides = _two_sides(goal, atom) if 2 <= degree <= 4 else None
        if not sides and degree == 2 and len(cs := goal.ratio.coefficients(atom)) == 2:
            sides = cs[0], -cs[1] * atom
        if sides:
            left, right = sides
            if goal.follows(left, NONNEGATIVE) and goal.follows(left**degree - right**degree):
                return True
    return False


def by_a_fact(goal: "Goal") -> bool:
    """Subtract the multiple of a known inequality that cancels a monomial."""
    region = goal.region
    facts = [*(Fact(*each) for each in region.known.items()), *region.tangled]
    for term, signs in facts:
        if not (side := direction(signs)) or term in goal.spent:
            continue
        known = region.normal(side * term)
        shared = (
            c / d
            for d, theirs in reversed(known.monomials)
            for c, ours in goal.ratio.monomials
            if ours == theirs and c / d > 0 and (sum(ours.values()) > 1 or goal.depth > 1)
        )
        if (scale := next(shared, None)) is not None and known.bottom.is_one():
            signs = NONNEGATIVE if 0 not in signs else goal.signs
            if goal.spending(term).follows(goal.ratio.term - scale * known.term, signs):
                return True
    return False


def term_by_term(goal: "Goal") -> bool:
    """Gather sums over one range, with the rest shared out equally, and compare the summands."""
    region = goal.region
    found = [atom for atom in goal.ratio.atoms if atom.op == "sum"]
    same = [atom for atom in found if atom.args[2:] == found[0].args[2:]]
    if not same or not region.holds(size := same[0].args[3] - same[0].args[2] + 1, POSITIVE):
        return False
    k = region.fresh(goal.ratio.term, integer=True)
    rest, summand = goal.ratio.term, ZERO
    for atom in same:
        slope = goal.ratio.coefficients(atom)[1]
        rest, summand = rest - slope * atom, summand + slope * t.body_at(atom, k)
    gaps, share = within(k, same[0].args[2:]), summand + rest / size
    if goal.follows(share, None, *gaps):
        return True
    # The sum is the same when it is taken backwards.
    backwards = t.substitute(share, {k: t.add(*same[0].args[2:]) - k})
    return share.uses(*t.OPAQUE) and region.assuming(*gaps).holds(share + backwards, goal.signs)


Tactic = Callable[["Goal"], bool]
CHEAP: list[Tactic] = [by_roots, by_bounds, by_one_logarithm, by_discriminant]
COSTLY: list[Tactic] = [by_logarithms, by_a_fact, by_squaring, term_by_term, *CHEAP[1:]]
