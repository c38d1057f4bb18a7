"""The search for a proof that a term has a given sign on a region.

Every goal reads "wherever the term is defined". A rule may therefore use a new term only if that
is defined at the same points, or if it checks this. `depth` limits how many of the costlier rules
are stacked. Sample points serve only to give up early on a goal that is false.
"""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Fact,
    Signs,
    times,
)
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import Term, TooHard
from montmort.derive.language.work import BUDGET, Exhausted
from montmort.derive.prover import (
    binders,
    binomials,
    calculus,
    estimates,
    intervals,
    polynomials,
    sequences,
)

if TYPE_CHECKING:
    from montmort.derive.prover.region import Region

MAX_DEPTH = 6
# The work that one rule may spend on a goal, at each depth.
SHARES = (10_000, 6_000, 15_000, 40_000, 80_000, *[BUDGET] * 4)
MAX_ENUMERATED = 120
_PROVED = -2


class Goal(NamedTuple):
    """`signs` is POSITIVE, NONNEGATIVE, NULL or NONZERO. `spent` atoms have been bounded away."""

    region: "Region"
    ratio: Ratio
    signs: Signs
    depth: int
    spent: frozenset[Term]

    @property
    def strict(self) -> bool:
        return 0 not in self.signs

    def spending(self, *terms: Term) -> "Goal":
        return self._replace(spent=self.spent.union(terms))

    def is_plausible(self, term: Term, signs: Signs) -> bool:
        return is_plausible(self.region, term, signs)

    def shows(self, term: Term, signs: Signs) -> bool:
        """Try a goal that is no harder, at the same level."""
        return shows(self.region, term, signs, self.depth, self.spent)

    def follows(self, term: Term, signs: Signs | None = None, *facts: Fact) -> bool:
        """Try a subgoal, one level down."""
        region = self.region.assuming(*facts)
        return shows(region, term, signs or self.signs, max(self.depth - 1, 0), self.spent)


# Told of each rule that is tried, or with None of a goal that was met before. It runs the attempt.
Watcher = Callable[[Goal, str | None, Callable[[], bool]], bool]
WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def shows(
    region: "Region", term: Term, signs: Signs, depth: int, spent: frozenset[Term] = frozenset()
) -> bool:
    if region.empty or not signs:  # The rules would read a goal with no signs as "positive".
        return region.empty
    try:
        if (region := region.about(term)).empty:
            return True
        ratio = region.normal(term)
        if ratio.value is not None:
            return balls.signs_of(ratio.value) <= signs
        if signs in (NEGATIVE, NONPOSITIVE):
            ratio, signs = -ratio, times(signs, NEGATIVE)
        key = ratio.term, signs
        if region.goals.get(key) == _PROVED:
            return not (watch := WATCHER.get()) or watch(
                Goal(region, ratio, signs, 0, spent), None, lambda: True
            )
        attempt = key, spent
        if attempt not in region.goals and not is_plausible(region, ratio.term, signs):
            region.goals[attempt] = MAX_DEPTH
        for level in range(region.goals.get(attempt, -1) + 1, depth + 1):
            region.goals[attempt] = level  # Set first, so that a goal never rests on itself.
            try:
                with region.work.nested() as room:
                    if room and _attempt(Goal(region, ratio, signs, level, spent)):
                        region.goals[key] = _PROVED
                        return True
            except Exhausted:
                region.goals[attempt] = level - 1  # With a larger share it may yet succeed.
                raise
    except TooHard:
        pass
    return False


def possible_signs(region: "Region", term: Term, depth: int) -> Signs:
    ratio = region.normal(term)
    if ratio.value is not None:
        return balls.signs_of(ratio.value)
    possible = region.known.get(ratio.term, ANY)
    for signs in (POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO):
        narrows = 0 < len(possible & signs) < len(possible)
        if narrows and shows(region, term, signs, depth):
            possible &= signs
    return possible


def is_plausible(region: "Region", term: Term, signs: Signs) -> bool:
    points: Iterable[balls.Point] = region.samples if term.free else [{}]
    if term.uses(*t.OPAQUE):
        points = region.samples_with_data
    for point in points:
        region.work.spend(balls.cost(term))
        if balls.signs_at(term, point, terms=balls.FEW_TERMS).isdisjoint(signs):
            return False
    return True


def _attempt(goal: Goal) -> bool:
    goal.region.work.spend(5)
    term, (number, factors) = goal.ratio.term, goal.ratio.factored
    if not term.free and not goal.depth and _watched(_by_value, goal):
        return True
    irreducible = len(factors) == 1 and factors[0][1] == 1
    if irreducible:
        known = goal.region.known.get(factors[0][0].term, ANY)
        if times(known, balls.signs_of(number)) <= goal.signs:
            return True
    elif _watched(_by_factors, goal):
        return True
    if goal.depth and _watched(_by_open_question, goal):
        return True
    if goal.signs == NONZERO:
        return _is_never_whole(goal.ratio) or any(goal.shows(term, s) for s in (POSITIVE, NEGATIVE))
    rules = []
    if irreducible and goal.signs != NULL:
        rules += _COSTLY if goal.depth else estimates.CHEAP
    if goal.depth:
        rules += _GENERAL
    return any(_tries(rule, goal) for rule in rules)


def _is_never_whole(ratio: Ratio) -> bool:
    """2k - 1 is never 0, since k - 1/2 is never an integer."""
    constant = sum((c for c, powers in ratio.monomials if not powers), fmpq(0))
    if not (moving := ratio.numerator - constant).atoms:
        return False
    scale, primitive = moving.primitive()
    return t.is_integer(primitive.term) and (constant / scale).q != 1


def _watched(rule: Callable[[Goal], bool], goal: Goal) -> bool:
    watch = WATCHER.get()
    return watch(goal, rule.__name__, partial(rule, goal)) if watch else rule(goal)


def _by_value(goal: Goal) -> bool:
    return balls.constant_signs(goal.ratio.term, goal.region.work.spend) <= goal.signs


def _tries(rule: Callable[[Goal], bool], goal: Goal) -> bool:
    try:
        share = SHARES[goal.depth + (rule is estimates.by_logarithms)]  # That only restates a goal.
        return goal.region.work.within(share, partial(_watched, rule, goal))
    except TooHard:
        return False


def _by_factors(goal: Goal) -> bool:
    number, factors = goal.ratio.factored
    region, product = goal.region, balls.signs_of(number)
    if goal.signs == NULL:
        return any(n > 0 and region.holds(f.term, NULL, goal.depth) for f, n in factors)
    for factor, power in factors:
        strict = goal.strict and power > 0
        if power % 2 == 0 or goal.signs == NONZERO:
            if strict and not goal.shows(factor.term, NONZERO):
                return False
            continue
        options = (POSITIVE, NEGATIVE) if strict else (NONNEGATIVE, NONPOSITIVE)
        signs = next((s for s in options if goal.shows(factor.term, s)), None)
        if signs is None:
            return False
        product = times(product, signs if power > 0 else signs - NULL)
    return product <= goal.signs


def _split(goal: Goal, questions: Iterable[Term], depth: int) -> bool:
    """Into cases, on the sign of the first factor whose sign is open. Each question must be
    defined wherever the goal is."""
    region = goal.region
    for question in questions:
        for factor, _ in region.normal(question).factored[1]:
            if factor.term.free and len(region.signs(factor.term)) > 1:
                cases = region.cases(factor.term, goal.depth - 1)
                return all(case.holds(goal.ratio.term, goal.signs, depth) for case in cases)
    return False


def _by_open_question(goal: Goal) -> bool:
    region, term = goal.region, goal.ratio.term
    asked: Iterable[Term] = region.form(term).questions
    if term.uses(*t.BINDERS):  # It may ask about a branch of its body that is never taken.
        asked = (each for each in asked if region.is_defined(each, 1))
    tangled = (fact.term for fact in region.tangled if fact.term.free & term.free)
    return _split(goal, chain(asked, tangled), goal.depth)


def _by_cases(goal: Goal) -> bool:
    """On the sign of a factor, on the least value of an integer, or on the sign of a variable."""
    factors = [factor.term for factor, power in goal.ratio.factored[1] if power % 2]
    variables = sorted(goal.ratio.term.free)
    bounds = [(x, goal.region.limits_of(x)) for x in variables]
    least = [x - b.lower[0].value for x, b in bounds if b.lower and x.op == "integer"]
    options = (factors if len(factors) > 1 else [], least, variables)
    return any(_split(goal, questions, goal.depth - 1) for questions in options)


def _by_contraposition(goal: Goal) -> bool:
    """A plain goal under a hard condition: where the goal fails, so does the condition."""
    region, term = goal.region, goal.ratio.term
    if goal.depth != MAX_DEPTH - 2 or goal.spent or goal.signs == NULL:
        return False
    hardest = max(region.facts, key=lambda fact: fact.term, default=None)
    if not hardest or not term < hardest.term or not region.is_defined(hardest.term, 1):
        return False
    others = [fact for fact in region.facts if fact != hardest]
    failing = type(region)(region.work).given([*others, Fact(term, ANY - goal.signs)])
    return shows(failing, hardest.term, ANY - hardest.signs, goal.depth, frozenset([term]))


def _by_enumeration(goal: Goal) -> bool:
    term = goal.ratio.term
    for x in sorted(term.free):
        ends = [[b.value.whole for b in side] for side in goal.region.limits_of(x)]
        lower, upper = ([end for end in side if end is not None] for side in ends)
        if x.op == "integer" and lower and upper and upper[0] - lower[0] <= MAX_ENUMERATED:
            values = range(lower[0], upper[0] + 1)
            return all(goal.follows(term, None, Fact(x - value, NULL)) for value in values)
    return False


def _by_sine(goal: Goal) -> bool:
    """An angle strictly between -pi and pi is 0 if its sine is."""
    angle = goal.ratio.term
    if goal.signs != NULL or not any(k.op in ("atan", "asin") for k in goal.ratio.atoms):
        return False
    if goal.region.normal(t.sin(angle)).value != 0:
        return False
    return goal.follows(t.PI - angle, POSITIVE) and goal.follows(t.PI + angle, POSITIVE)


def _from_both_sides(goal: Goal) -> bool:
    """An integer need only be kept from 1 and -1. Roots yield to squaring, which is one-sided."""
    term = goal.ratio.term
    if t.is_integer(term) and not goal.strict and term.uses("floor"):
        below = goal.signs != NULL or goal.follows(1 - term, POSITIVE)
        return below and goal.follows(term + 1, POSITIVE)
    if goal.signs != NULL:
        return False
    return goal.follows(term, NONNEGATIVE) and goal.follows(term, NONPOSITIVE)


# For the sign of one irreducible polynomial.
_COSTLY = [
    polynomials.by_ordering,
    intervals.by_taylor_series,
    sequences.by_one_term,
    sequences.by_cauchy_schwarz,
    binomials.by_one_binomial_term,
    binomials.by_a_longer_sum,
    *estimates.COSTLY,
    intervals.by_boxes,
    sequences.by_a_line,
    sequences.by_naming,
    polynomials.by_a_multiplier,
    polynomials.by_an_equation,
    polynomials.by_a_quadratic_condition,
    intervals.by_cutting,
    intervals.by_one_variable_for_several,
]
# For any goal, and so for an equation too.
_GENERAL = [
    _by_sine,
    _from_both_sides,
    _by_enumeration,
    *binders.RULES,
    *calculus.RULES,
    _by_cases,
    _by_contraposition,
]
