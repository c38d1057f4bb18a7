"""Quantiles: Newton's method on the log of the small tail proposes, exact comparisons decide."""

import math
from typing import TYPE_CHECKING, Any

from flint import arb

from montmort.errors import LimitExceeded
from montmort.laws.base.arguments import MAX_POINT
from montmort.numerics.search import least
from montmort.real import Real, working_precision

if TYPE_CHECKING:
    from montmort.laws.base.discrete import DiscreteLaw

_BITS = 64


def quantile(law: "DiscreteLaw", level: Real, upper: bool) -> Any:
    """The least k with ccdf(k) ≤ level if `upper`, else with cdf(k) ≥ level."""
    if level.ball(8) > 0.5:
        level, upper = 1 - level, not upper
    low, high = law.support()
    if low == high or not level:
        return high if upper else low

    tails: dict[int, Real] = {}

    def is_enough(k: int) -> bool:
        if abs(k) > MAX_POINT and math.inf in (-low, high):
            raise LimitExceeded("the quantile is past the limit of 1e+1000")
        tails[k] = Real(law._tail(k, upper))
        return tails[k] <= level if upper else tails[k] >= level

    def propose(k: int | None) -> int | None:
        if k is None:
            return law._guess_quantile(level, upper)
        return _newton(law, k, tails[k], level, upper)

    return least(is_enough, low, high, propose)


def _newton(law: "DiscreteLaw", k: int, tail: Real, level: Real, upper: bool) -> int | None:
    """Where the chord of the log tail, from k one step towards its larger side, meets the level."""
    inward = k if upper else k + 1
    if not law._is_possible(inward):
        return None
    with working_precision(max(_BITS, k.bit_length())):
        size = tail.ball()
        slope = (Real(law._mass(inward)).ball() / size).log1p()
        move = (level.ball() / size).log() / slope
        if not move.is_finite():
            return None
        return k + _ceiling(-move if upper else move)


def _ceiling(x: arb) -> int:
    return int(x.max(-MAX_POINT).min(MAX_POINT).mid().ceil().mid().fmpz())


def normal_score(level: float) -> float:
    from statistics import NormalDist  # It takes as long to load as a first value does.

    return NormalDist().inv_cdf(level)


def normal_guess(centre: int, variance: Real, level: Real, upper: bool) -> int:
    """The quantile of the normal law with this centre and variance."""
    with working_precision(_BITS):
        size = level.ball(_BITS // 2).mid()
        score = (2 * size).erfcinv() if size > 1e-300 else (-size.log()).sqrt()
        distance = score * (2 * variance.ball(_BITS // 2)).sqrt()
        if not distance.is_finite():
            return centre
        return centre + _ceiling(distance if upper else -distance)
