"""What a poll of n votes does exactly, where the bounds in `bounds` only limit it."""

import math
from fractions import Fraction
from typing import Any

from montmort import parameters
from montmort.errors import LimitExceeded
from montmort.formulas.irrational import through_fractions
from montmort.formulas.worst_case import WorstCase
from montmort.laws.binomial import Binomial
from montmort.laws.hypergeometric import Hypergeometric
from montmort.parameters import Number
from montmort.real import Real, require_steady, rests_on, to_ball, working_precision


@rests_on("epsilon", "p")
def deviation_probability(
    n: Number, epsilon: Number, p: Number, population: Number | None = None
) -> Real:
    """P(|X/n - p| > `epsilon`), where X of `n` votes are for a side that has the share `p`.

    The votes are independent, or else drawn without replacement from a `population`.

    >>> mm.deviation_probability(n=4000, epsilon=0.02, p=0.25).digits(4)
    '0.003286'
    """
    n, share = parameters.count("n", n, 1), parameters.probability("p", p)
    law = (
        Binomial(n=n, p=share) if population is None else _without_replacement(n, share, population)
    )
    is_real = isinstance(epsilon, Real) and epsilon >= 0  # Such as `hoeffding_epsilon`.
    gap = epsilon if is_real else parameters.positive("epsilon", epsilon, or_zero=True)

    def allowed(epsilon: Any, p: Fraction) -> tuple[int, int]:
        return math.ceil(max(n * (p - epsilon), 0)), math.floor(min(n * (p + epsilon), n))

    low, high = allowed(gap, share)
    given = {"epsilon": gap, "p": share}
    require_steady((low, high), allowed, "the range of counts within epsilon", given)
    return Real(law.cdf(low - 1) + law.ccdf(high))


def _without_replacement(n: int, p: Fraction, population: Number) -> Hypergeometric:
    size = parameters.count("population", population, n)
    if (size * p).denominator == 1:
        return Hypergeometric(population=size, successes=size * p, draws=n)
    if isinstance(p, parameters.Computed):
        raise p.refusal(f"it is not a whole number of the {size} in the population")
    raise parameters.out_of_range("p", p, f"a whole number of the {size} in the population")


@rests_on("epsilon", "delta")
def exact_sample_size(epsilon: Number, delta: Number, hypotheses: Number = 1) -> int:
    """The least n from which every larger n keeps P(|X/n - p| > ε) <= δ/M, whatever p is.

    The risk is a sawtooth in n, so some smaller sizes pass too. Sizes are cleared downward, in
    ranges that double, from one past which none can fail.

    `epsilon` is ε, `delta` is δ, and `hypotheses` is M.

    >>> mm.exact_sample_size(epsilon=0.05, delta=0.05)
    400
    """
    if size := through_fractions(exact_sample_size, epsilon, delta, hypotheses):
        return size
    gap = parameters.positive("epsilon", epsilon)
    level = parameters.probability("delta", delta, strict=True)
    level /= parameters.whole("hypotheses", hypotheses, 1)
    if gap >= 1:
        return 1
    worst_case = WorstCase(level)
    high, teeth = _safe_size(gap, level), 0
    while high >= 1:
        low = max(1, _tooth_start(math.floor(2 * high * gap) - teeth, gap))
        if failure := _last_failure(low, high, gap, worst_case):
            return failure + 1
        high, teeth = low - 1, 2 * teeth + 1
    return 1


def _safe_size(epsilon: Fraction, level: Fraction) -> int:
    """A size from which none fails.

    For nε > 1 the normal bound of `worst_case`, at the largest variance, puts the risk below
    erfc((nε - 1)·sqrt(2/n)), which falls with n. Solve that for √n.
    """
    with working_precision(160):
        score = to_ball(level).erfcinv() / to_ball(2).sqrt()
        root = (score + (score**2 + to_ball(4 * epsilon)).sqrt()) / to_ball(2 * epsilon)
        if not root**2 < parameters.MAX_COUNT:
            raise LimitExceeded(
                f"the size is past the limit on a count, {parameters.MAX_COUNT:.0e}"
            )
        return int((root**2).upper().ceil().fmpz())


def _tooth_start(width: int, epsilon: Fraction) -> int:
    """The least n with floor(2nε) >= width. The risk drops there, as one more count is allowed."""
    return math.ceil(width / (2 * epsilon))


def _last_failure(low: int, high: int, epsilon: Fraction, worst_case: WorstCase) -> int | None:
    """The largest n in low..high that fails.

    With the mean held, more trials spread a binomial more: the chance of any run of counts around
    the mean can only fall (Hoeffding, 1956, theorem 5; pad the shorter poll with sure zeros). So
    `high` trials with the margin of `low` are worse than any size between. A margin of at least 1
    makes sure that the run does surround the mean.
    """
    if low == high:
        return None if worst_case.holds(high, high * epsilon) else high
    if low * epsilon >= 1 and worst_case.holds(high, low * epsilon):
        return None
    # The last size of a tooth is the likeliest to fail, so split between teeth, or just before it.
    middle = (low + high + 1) // 2
    first, last = (math.floor(2 * n * epsilon) for n in (low, high))
    if first < last:
        middle = _tooth_start((first + last + 1) // 2, epsilon)
    elif high + 1 == _tooth_start(last + 1, epsilon):
        middle = high
    return _last_failure(middle, high, epsilon, worst_case) or _last_failure(
        low, middle - 1, epsilon, worst_case
    )
