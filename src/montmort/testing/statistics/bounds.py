"""Finite-sample bounds on chances, in logarithms, with rounding error counted against the alarm.

Each bound is a sum of terms such as log-gammas. A term is a few operations, each good to a few
units in the last place (ulps), and NumPy's pairwise sums add under 32 more. So the error of a sum
is under 128 ulps of the total size of its terms, and `rounded_up` adds that much. The same margin
covers masses that are off by a relative 2^-50, which moves a log chance by n·2^-50 at most: every
bound on n samples has a term of about n or more. The tests hold these sums against ball arithmetic.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from montmort.numerics.search import least, least_each

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

ROUNDING = 2.0**-45
TINY = 1e-300
POWER = 0.9  # the chance of detection behind every "would have caught"


def rounded_up(*terms: Any) -> Any:
    """At least the true sum of these computed terms."""
    return sum(terms) + ROUNDING * sum(1 + abs(term) for term in terms)


def log_choose(n: Any, k: Any, sign: int = 1) -> tuple[Any, Any, Any]:
    """The terms of sign·log C(n, k)."""
    return sign * gammaln(n + 1.0), -sign * gammaln(k + 1.0), -sign * gammaln(n - k + 1.0)


def log_tail(log_mass: Any, ratio: Any) -> Any:
    """Bound a log-concave law's tail from its first mass and the ratio of the second to it.

    Later ratios are smaller, so the tail is under a geometric series. At seven standard deviations
    that is 2% too high.
    """
    room = np.maximum(1 - ratio - ROUNDING, TINY)
    return np.minimum(np.where(room > TINY, rounded_up(log_mass, -np.log(room)), 0), 0)


def log_at_least(count: Any, n: Any, mass: Any) -> Any:
    """At least log P(X >= count), for X binomial with any chance up to `mass`."""
    p = np.clip(mass, TINY, 1 - 2.0**-53)
    log_mass = rounded_up(*log_choose(n, count), count * np.log(p), (n - count) * np.log1p(-p))
    return log_tail(log_mass, (n - count) * p / ((count + 1.0) * (1 - p)))


def log_surprise(count: Any, n: Any, low: Any, high: Any) -> Any:
    """At least the log chance of a count this far out on its side, at any rate in [low, high]."""
    over = count > n * high
    return log_at_least(np.where(over, count, n - count), n, np.where(over, high, 1 - low))


def log_scatter(counts: Any, mass: Any, high: Any, cells: float, times: Any = 1) -> float:
    """At most the log of a statistic with mean 1 that grows with many small departures.

    It is the likelihood ratio of a mixture of Dirichlet-multinomial laws centred on `mass`, so by
    Markov's inequality it reaches 1/a with chance at most a: a chi-square with no asymptotics.
    Cells never seen may be left out, and one entry may stand for `times` cells. Dividing by
    `high`, which is at least the true mass, only lowers it.
    """
    n = float(np.sum(times * counts))
    log_null = np.sum(times * counts * np.log(np.clip(high, TINY, 1)))
    ratios = []
    for strength in n * strengths(cells):
        prior = np.maximum(strength * mass, TINY)
        grown, bare = times * gammaln(prior + counts), times * gammaln(prior)
        margin = ROUNDING * np.sum(2 * times + abs(grown) + abs(bare))
        rest = rounded_up(gammaln(strength + n), -gammaln(strength), log_null)
        ratios.append(np.sum(grown - bare) - margin - rest)
    return log_average(np.array(ratios))


def strengths(cells: float) -> Floats:
    """Prior strengths per sample. A departure that is just detectable calls for sqrt(cells)/9."""
    return 2.0 ** np.arange(-3, min(max(5, math.log2(cells) / 2 + 1), 20))


def log_average(logs: Floats) -> float:
    """At most the log of the average of exp(logs)."""
    top = logs.max()
    return -float(rounded_up(-top, -np.log(np.mean(np.exp(logs - top)))))


def cdf_band(n: int, level: float) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz half-width, with Massart's constant."""
    return math.sqrt(math.log(2 / level) / (2 * n)) + ROUNDING


def accepted_counts(n: int, low: Floats, high: Floats, level: float) -> tuple[Integers, Integers]:
    """The least and the greatest count whose `log_surprise` stays above log(level)."""
    rates = np.array([1 - low, high])
    misses, hits = greatest_accepted(
        lambda count: log_at_least(count, n, rates), np.full(rates.shape, n), level
    )
    return n - misses, hits


def greatest_accepted(log_chance: Callable[[Integers], Any], top: Integers, level: float) -> Any:
    """The greatest counts up to `top` whose log chance is above log(level)."""
    floor = math.log(level)
    return least_each(lambda k: log_chance(np.minimum(k + 1, top)) <= floor, 0 * top, top)


def rate_that_reaches(count: int, n: int) -> float:
    """A rate at which n samples give `count` hits or more with chance POWER."""
    miss = math.log1p(-POWER)
    return boundary(lambda rate: log_at_least(n - count + 1, n, 1 - rate) <= miss, 1.0, 0.0)


def boundary(holds: Callable[[float], Any], inside: float, outside: float) -> float:
    """The point nearest to `outside`, to 48 bits, at which `holds` is still true."""
    step = (outside - inside) / 2**48
    return inside + step * (least(lambda steps: not holds(inside + step * steps), 1, 2**48) - 1)
