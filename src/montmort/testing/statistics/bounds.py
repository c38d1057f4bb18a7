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
from scipy.special import gammaln, xlogy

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


def rate_that_reaches(count: int, n: int, batches: int = 0) -> float:
    """A rate at which n samples give `count` hits or more with chance POWER.

    If only `batches` of them are independent, each batch's share of hits is a variable in [0, 1].
    """
    miss = math.log1p(-POWER)
    if batches:
        share = (count - 1) / n
        return boundary(lambda rate: log_chernoff(share, batches, rate) <= miss, 1.0, share)
    return boundary(lambda rate: log_at_least(n - count + 1, n, 1 - rate) <= miss, 1.0, 0.0)


def log_chernoff(share: Any, n: Any, rate: Any) -> Any:
    """At least the log chance that n variables in [0, 1] average `share`, or further from `rate`.

    They are independent with that mean, or drawn without replacement (Hoeffding 1963, 1 and 4).
    """
    rate = np.clip(rate, TINY, 1 - 2.0**-53)
    entropy = -xlogy(share, share), -xlogy(1 - share, 1 - share)
    return n * rounded_up(*entropy, share * np.log(rate), (1 - share) * np.log1p(-rate))


def boundary(holds: Callable[[float], Any], inside: float, outside: float) -> float:
    """The point nearest to `outside`, to 48 bits, at which `holds` is still true."""
    step = (outside - inside) / 2**48
    return inside + step * (least(lambda steps: not holds(inside + step * steps), 1, 2**48) - 1)
