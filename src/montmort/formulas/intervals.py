"""The Clopper-Pearson interval, whose ends are roots of a binomial tail, found and certified."""

from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpq

from montmort import parameters
from montmort.laws.binomial import Binomial
from montmort.parameters import Number
from montmort.real import (
    Real,
    certified,
    rests_on,
    to_ball,
    to_fmpq,
    to_fraction,
    working_precision,
)

_ROUGH_BITS = 32
_SHORT_BITS = 64
_MAX_STEPS = 2000


class Interval(NamedTuple):
    lower: Real
    upper: Real


@rests_on("confidence")
def clopper_pearson(successes: Number, n: Number, confidence: Number) -> Interval:
    """The two-sided interval that covers p with at least this `confidence`, from `n` trials.

    At the lower end, `successes` or more has the chance (1 - confidence)/2; at the upper end,
    `successes` or fewer has. With no successes the lower end is 0; with all, the upper end is 1.

    >>> lower, upper = mm.clopper_pearson(successes=4, n=20, confidence=0.95)
    >>> lower.digits(6), upper.digits(6)
    ('0.0573340', '0.436614')
    """
    n = parameters.count("n", n, 1)
    k = parameters.count("successes", successes, 0, n)
    tail = (1 - parameters.probability("confidence", confidence, strict=True)) / 2
    return Interval(_lower_end(k, n, tail)[0], _lower_end(n - k, n, tail)[1])


def _lower_end(k: int, n: int, tail: Fraction) -> tuple[Real, Real]:
    """The p at which P(X >= k) = tail, and 1 - p."""
    if k == 0:
        return Real(0), Real(1)
    if k == n:
        p = Real(tail) ** Fraction(1, n)
        return p, 1 - p
    if k == 1:
        q = Real(1 - tail) ** Fraction(1, n)
        return 1 - q, q
    odds = certified(_odds, k, n, tail, exact=_rational_odds)
    q = 1 / (1 + odds)
    return 1 - q, q


def _odds(k: int, n: int, tail: Fraction) -> arb:
    """The odds p/q at which T = P(X >= k) equals `tail`, by Newton's method on log T.

    In θ = log(p/q), T has the log-concave derivative D = kq·P(X = k). So log T is concave, and the
    steps converge from any start. Each is taken with about as many bits as it can use.
    """
    goal, bits = ctx.prec, _ROUGH_BITS
    odds, target = _first_guess(k, n, tail), to_fmpq(tail)
    for _ in range(_MAX_STEPS):
        with working_precision(bits + n.bit_length() + 8):
            q = 1 / (1 + odds.fmpq())
            p = 1 - q
            law = Binomial(n=n, p=to_fraction(p))
            value, slope = law.ccdf(k - 1).ball(), law.pmf(k).ball() * (k * q)
            if bits >= goal:
                newton = (target - value) / slope
                step = _certain_step(k, n, p, newton)
                if step.rad() < 2 * newton.rad() + arb((1, -goal)):
                    return odds * step.exp()
            miss = (target / value).log()
        # This step cubes the miss, and the next cubes it again.
        right = -int(abs(miss).upper().log_base(2).mid().floor().fmpz())
        bits = max(bits, min(goal, 9 * right + 16))
        with working_precision(bits + n.bit_length() + 8):
            step = miss * value / slope
            bend = step * (k - (n + 1) * p - slope / value) / 2
            if abs(bend) < 0.25:  # Near enough for Halley's correction.
                step /= 1 + bend
            odds = (odds * step.mid().exp()).mid()
    return arb(0, float("inf"))


def _certain_step(k: int, n: int, p: fmpq, step: arb) -> arb:
    """A ball around the true change in θ, given the Newton step on T itself.

    log D has the slope k - (n+1)p, which changes at the rate (n+1)pq, and log pq has a slope of at
    most 1. So within r of θ, D stays within a factor exp(±drift) of its value at θ. If that keeps
    the step within r, the mean value theorem puts the root there.
    """
    reach = 2 * abs(step).upper()
    bend = (n + 1) * p * (1 - p) * reach.exp()
    drift = reach * (abs(k - (n + 1) * p) + bend * reach)
    return step * arb(0, drift.upper()).exp() if drift < 0.5 else arb(0, float("inf"))


def _first_guess(k: int, n: int, tail: Fraction) -> arb:
    """The odds at which n·KL((k - 1/2)/n, p) = z²/2, with z the normal score of the tail."""
    with working_precision(64 + n.bit_length()):
        score = to_ball(2 * tail).erfcinv() * arb(2).sqrt()
        hits, misses = arb(k) - 0.5, arb(n - k) + 0.5
        shift = (-score * (n / (hits * misses)).sqrt()).mid()
        for _ in range(_MAX_STEPS):
            scale = (misses + hits * shift.exp()) / n
            excess = n * scale.log() - hits * shift - score**2 / 2
            if not abs(excess) > 2.0**-30:
                break
            shift = (shift - excess / (hits * (shift.exp() / scale - 1))).mid()
        return (hits / misses * shift.exp()).mid()


def _rational_odds(k: int, n: int, tail: Fraction) -> Fraction | None:
    """Try the nearest short fraction, so that a tie with a number like 1/4 is seen."""
    with working_precision(3 * _SHORT_BITS):
        odds = to_fraction(_odds(k, n, tail).mid().fmpq())
    p = (odds / (1 + odds)).limit_denominator(2**_SHORT_BITS)
    return p / (1 - p) if Binomial(n=n, p=p).ccdf(k - 1) == tail else None
