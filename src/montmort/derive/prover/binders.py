"""Rules for goals that hold a sum or an integral with no closed form."""

from typing import TYPE_CHECKING

from montmort.derive.analysis.comparisons import linear
from montmort.derive.analysis.double_sums import swapped
from montmort.derive.analysis.enclosures import enclosed
from montmort.derive.analysis.telescoping import by_recurrence
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import NONNEGATIVE, NULL, Fact, direction
from montmort.derive.language.terms import ZERO, Term

if TYPE_CHECKING:
    from montmort.derive.prover.goals import Goal

MAX_MODULUS = 6


def _sums(goal: "Goal") -> list[Term]:
    return [atom for atom in goal.ratio.atoms if atom.op in ("sum", "series")]


def by_certificate(goal: "Goal") -> bool:
    """Gather the sums over one range, and show that they and the rest obey one recurrence."""
    region, top = goal.region, goal.ratio.numerator.term
    sums = [atom for atom in _sums(goal) if atom.args[1].free & atom.free]
    same = [atom for atom in sums if atom.args[2:] == sums[0].args[2:]]
    if goal.signs != NULL or goal.depth > 4 or not (found := same and linear(top, same, region)):
        return False
    k = region.fresh(top, integer=True)
    summand = t.add(*(c * t.body_at(atom, k) for c, atom in zip(found[0], same, strict=True)))
    total = t.bind(same[0].op, k, summand, *same[0].args[2:])
    in_ends = frozenset().union(*(end.free for end in total.args[2:]))
    return any(
        by_recurrence(total, -found[1], n, bound.value, region, min(goal.depth - 1, 2))
        for n in sorted(total.free, key=lambda x: (x not in in_ends, x))
        for bound in region.limits_of(n).lower
        if n.op == "integer" and n not in bound.value.free and t.is_integer(bound.value)
    )


def by_swapping(goal: "Goal") -> bool:
    for atom in _sums(goal):
        new = atom not in goal.spent and atom.args[1].uses("sum", "series")
        other = new and swapped(atom, goal.region)
        if other and goal.spending(atom).follows(t.replace(goal.ratio.term, {atom: other})):
            return True
    return False


def by_remainders(goal: "Goal") -> bool:
    """If a sum ends at floor(n/q), take cases on n modulo q."""
    ends = (part for atom in _sums(goal) for end in atom.args[2:] for part in end.walk())
    for share in (part.args[0] for part in ends if part.op == "floor" and len(part.free) == 1):
        (n,) = share.free
        slope = goal.region.normal(t.substitute(share, {n: n + 1}) - share).value
        if n.op == "integer" and slope is not None and 1 < slope.q <= MAX_MODULUS:
            j = goal.region.alias(n, goal.ratio.term, integer=True)
            cases = (goal.region.assuming(Fact(n - slope.q * j - r, NULL)) for r in range(slope.q))
            return all(case.holds(goal.ratio.term, goal.signs, goal.depth) for case in cases)
    return False


def by_an_integral(goal: "Goal") -> bool:
    """If the terms are those of a monotone function, their sum less its integral lies between
    the first term and the last, which for a series is 0."""
    region, x = goal.region, goal.region.fresh(goal.ratio.term)
    for atom in _sums(goal) if goal.signs != NULL and goal.ratio.bottom.is_one() else ():
        (rest, weight, *higher), (first, *last) = goal.ratio.coefficients(atom), atom.args[2:]
        if higher or atom in goal.spent or atom.uses(*t.OPAQUE, "factorial", "binomial"):
            continue
        f, inside = t.body_at(atom, x), region.within(x, *atom.args[2:])
        slope = differentiate(f, x)
        if (
            all(region.holds(end - first, NONNEGATIVE) for end in last)
            and inside.is_defined(f + slope, 1)
            and direction(inside.signs(slope, 1))
            and region.is_defined(area := t.bind("integral", x, f, first, *last), 1)
        ):
            terms = t.body_at(atom, first), t.body_at(atom, last[0]) if last else ZERO
            if all(goal.spending(atom).follows(rest + weight * (area + each)) for each in terms):
                return True
    return False


def by_enclosure(goal: "Goal") -> bool:
    term, values = goal.ratio.term, dict[Term, balls.Value]()
    if term.free or goal.signs == NULL or goal.depth > 3 or not term.uses("integral", "series"):
        return False
    return balls.signs_at(enclosed(term, goal.region, values), values) <= goal.signs


RULES = [by_remainders, by_certificate, by_swapping, by_enclosure, by_an_integral]
