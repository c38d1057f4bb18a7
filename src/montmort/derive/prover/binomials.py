"""Bounds that come from keeping some of the terms of a known sum, with weights."""

from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NONPOSITIVE, POSITIVE, Fact
from montmort.derive.language.terms import ONE, ZERO, Term

if TYPE_CHECKING:
    from montmort.derive.prover.goals import Goal
    from montmort.derive.prover.region import Region


def _with_at_most(goal: "Goal", atom: Term, most: Term) -> bool:
    """For a goal that is linear in the atom, and falls as it grows."""
    constant, slope = goal.ratio.coefficients(atom)
    return goal.spending(atom).follows(constant + slope * most)


def _subtracted(goal: "Goal", *ops: str) -> Iterator[Term]:
    for atom in goal.ratio.atoms:
        if atom.op in ops and atom not in goal.spent:
            _, *slopes = goal.ratio.coefficients(atom)
            if len(slopes) == 1 and goal.region.holds(slopes[0], NONPOSITIVE):
                yield atom


def by_one_binomial_term(goal: "Goal") -> bool:
    """C(n, k) x**k <= (1 + x)**n, for integers 0 <= k <= n and any x > 0."""
    region = goal.region
    arguments = [atom.args[0] for atom in goal.ratio.atoms if atom.op == "factorial"]
    for atom in _subtracted(goal, "factorial"):
        n = atom.args[0]
        pairs = permutations(sorted(each for each in arguments if each != n), 2)
        halves = [(each, each) for each in arguments]
        k = next((a for a, b in [*pairs, *halves] if not region.normal(a + b - n).term.free), None)
        if k is None or not all(
            t.is_integer(u) and region.holds(u, NONNEGATIVE) for u in (k, n - k)
        ):
            continue
        below = t.factorial(k) * t.factorial(n - k)
        for x in _weights(goal, atom, k, below):
            positive = region.is_defined(x) and region.holds(x, POSITIVE)
            if positive and _with_at_most(goal, atom, below * (1 + x) ** n / x**k):
                return True
    return False


def _weights(goal: "Goal", atom: Term, k: Term, below: Term) -> Iterator[Term]:
    """1; the ratio of the powers beside the coefficient; and the x that gives the least bound."""
    yield ONE
    constant, slope = goal.ratio.coefficients(atom)
    if k.op == "integer" and constant != ZERO:
        weight = goal.region.normal(slope * below / constant).term
        if k not in (x := goal.region.normal(t.substitute(weight, {k: k + 1}) / weight).term).free:
            yield x
    yield k / (atom.args[0] - k)


def by_a_longer_sum(goal: "Goal") -> bool:
    """Chernoff's trick. Terms that are not negative may be given weights of 1 or more, and be
    joined by further ones, to make a sum that has a closed form."""
    region = goal.region
    for atom in _subtracted(goal, "sum", "series"):
        k, body, inside = region.opened(atom)
        if not body.uses("factorial", "binomial"):
            continue
        first, *last = atom.args[2:]
        for ends, x, edge in _extensions(region, inside, k, body, first, last):
            longer = t.bind("sum" if ends[1:] else "series", k, body * x**k, *ends)
            gaps = [first - ends[0], *(end - last[0] for end in ends[1:])]
            if not all(region.is_defined(each) for each in (x, longer / x**edge)):
                continue
            _, summand, everywhere = region.opened(longer)
            if (
                all(region.holds(gap, NONNEGATIVE) for gap in gaps)
                and region.holds(x, POSITIVE)
                and inside.holds((k - edge) * (x - 1), NONNEGATIVE)  # So x**(k - edge) >= 1.
                and everywhere.holds(summand, NONNEGATIVE)
                and not region.normal(longer).term.uses("sum", "series")
                and _with_at_most(goal, atom, longer / x**edge)
            ):
                return True
    return False


def _extensions(
    region: "Region", inside: "Region", k: Term, body: Term, first: Term, last: list[Term]
) -> Iterator[tuple[list[Term], Term, Term]]:
    """Guesses at the whole range, the ratio of the weights, and the index that has weight 1."""
    ratio = inside.assuming(*(Fact(end - k, POSITIVE) for end in last))
    step = ratio.normal(t.substitute(body, {k: k + 1}) / body)
    ends = [ZERO, *(region.roots(step.numerator.term, k)[:1] if last else ())]
    edge = first if first.free or not last else last[0]
    yield ends, ONE, edge
    for at in (ZERO, edge):  # For a binomial or a Poisson law, the second is the best of all.
        yield ends, region.normal(edge / t.substitute((k + 1) * step.term, {k: at})).term, edge
