"""The tail of a bell that leads away from its mode, by the cheapest method that reaches it."""

import math
from typing import NamedTuple

from flint import arb, ctx, fmpq

from montmort.errors import LimitExceeded
from montmort.numerics.balls import log2_size, within
from montmort.numerics.incomplete import laplace
from montmort.numerics.incomplete.bells import Bell
from montmort.real import extra_precision
from montmort.real.enclosure import out_of_scale

_MAX_SIZE_BITS = 2**14
_LEAST_BITS, _SHORT_BITS = 8, 64
# Costs, in terms of a series at 50 digits. They choose the method, and refuse a minute's work.
_QUICK_SERIES = 400
_MAX_COST = 2e8
_MAX_ROOT = 1e90  # Past it the plan's floats overflow. Only far tails come there, and are short.


class Tail(NamedTuple):
    """The tail on the `upper` side, or else the lower, is exp(log_density)·ratio."""

    upper: bool
    log_density: arb
    ratio: arb


def lost_bits(bell: Bell, v: fmpq | arb) -> int:
    """The bits that cancel in log f(v). They are also enough for the error of a rounded v."""
    bits = bell.size_bits(log2_size(v))
    if bits > _MAX_SIZE_BITS:
        raise out_of_scale()
    return bits


def outer_tail(bell: Bell, v: fmpq | arb) -> Tail:
    """At the working precision. A ball must be above 0, and should have `lost_bits` more."""
    bits = ctx.prec
    with extra_precision(lost_bits(bell, v)):
        ball = arb(v)
        if ball.rel_accuracy_bits() < _LEAST_BITS:  # Its middle could be too long to write out.
            return Tail(False, arb.nan(), arb.nan())
        log_density = bell.log_density(ball)
        if isinstance(v, fmpq) and v.height_bits() < bits + _SHORT_BITS:
            exact = v
        elif far := _far_tail(bell, ball, log_density, bits):
            return far
        else:
            exact = ball.mid().fmpq()
            anywhere, log_density = log_density, bell.log_density(ball.mid())
            moved = (anywhere - log_density).exp() * ball.rad() / ball.lower()
    top, bottom = bell.mode()
    p, q = int(exact.p), int(exact.q)
    upper = p * bottom > top * q
    ratio = _ratio(bell, p, q, upper, log_density)
    # Between the middle of the ball and any point in it, the tail moves by at most f·Δu.
    return Tail(upper, log_density, ratio if exact is v else ratio + within(moved))


def _far_tail(bell: Bell, v: arb, log_density: arb, bits: int) -> Tail | None:
    """So far out that g is straight to the working precision. This takes a v of any size.

    Let β = |g′| and α = -g″. By concavity the ratio is at most 1/β. By Jensen's inequality it is at
    least (1 - m)/β, where m is g's mean fall below its tangent under the exponential law of rate β.
    If -g″ only shrinks from here outwards, m ≤ α/β². If not, then β ≤ 2α, so α/β² < 1/4 makes
    β > 2; and as -g″ ≤ α·eᵗ, m ≤ α/(β(β - 1)) ≤ 2α/β².
    """
    slope, bend = bell.slope_and_bend(v)
    if not (spread := bend / (slope * slope)) < arb((1, -bits - 2)):
        return None
    return Tail(slope < 0, log_density, (1 + within(2 * spread)) / abs(slope))


def _ratio(bell: Bell, p: int, q: int, upper: bool, log_density: arb) -> arb:
    bits = ctx.prec
    nats = bits * math.log(2)
    factor, series = bell.series(p, q, upper)
    if (length := series.length(nats)) > _QUICK_SERIES:
        walk = length * (0.6 + bits / 500) * (1 + series.bottom.bit_length() / 300)
        with extra_precision(lost := lost_bits(bell, fmpq(p, q))):
            slope, bend = bell.slope_and_bend(arb(p) / q)
        root, integral = math.sqrt(float(bend)), math.inf
        plan = laplace.plan(abs(float(slope)) / root, root, nats) if root < _MAX_ROOT else None
        if plan is not None:
            integral = 300 + 2.5 * (plan.degree * (1 + (bits + plan.lost_bits) / 300)) ** 1.2
        if min(walk, integral) > _MAX_COST:
            raise LimitExceeded("so many digits of so narrow a law are past the limit on work")
        if plan is not None and integral < walk:
            with extra_precision(lost):
                return laplace.tail_over_density(bell, p, q, upper, plan)
    useful = series.useful_terms()
    if useful is None or useful > nats:
        ratio = series.total() * factor
        if useful is None or ratio.rel_accuracy_bits() > bits - 12:
            return ratio
    # The series diverges too soon. That happens only where this tail is not far below 2^-bits, and
    # the other tail's series converges.
    with extra_precision(max(0, int(-1.45 * float(log_density))) + 12):
        factor, series = bell.series(p, q, not upper)
        other = series.total() * factor
        with extra_precision(lost_bits(bell, fmpq(p, q))):
            return (-bell.log_density(arb(p) / q)).exp() - other
