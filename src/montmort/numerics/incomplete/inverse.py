"""The point at which a bell's tail meets a level."""

from flint import arb, ctx, fmpq

from montmort.errors import LimitExceeded
from montmort.numerics.balls import log2_size, within
from montmort.numerics.incomplete.bells import Bell, GammaBell
from montmort.numerics.incomplete.tails import outer_tail
from montmort.real import Real, extra_precision, working_precision
from montmort.real.decide import SPARE_BITS

_ROUGH_BITS = 36
_MAX_STEPS = 2000


def point(bell: Bell, level: Real | fmpq, upper: bool) -> arb:
    """The v at which the tail is `level`, which is at most about 1/2.

    Newton's method is run on the log of the tail, as a function of u. That is concave, so the steps
    converge from any start. Each is taken with about as many bits as it can use.
    """
    goal, outwards, bits = ctx.prec, 1 if upper else -1, min(ctx.prec, _ROUGH_BITS)
    if not (rough := Real(level).ball()) > 0:
        return arb.nan()
    depth = -rough.log()
    *shapes, unit = bell
    # A small shape makes the tail flat in u, and a large one makes it steep.
    flatness = (unit // min(shapes)).bit_length()
    extra = 2 * flatness + (sum(shapes) // unit).bit_length() // 2 + max(log2_size(depth), 0) + 4
    with working_precision(bits + extra):
        v = _guess(bell, rough, outwards)
    for _ in range(_MAX_STEPS):
        with working_precision(bits + extra):
            side, log_density, ratio = outer_tail(bell, v)
            if side != upper:
                ratio = (-log_density).exp() - ratio
            miss = Real(level).ball().log() - log_density - ratio.log()
            ratio *= -outwards
            step = _certain_step(bell, v, miss.expm1() * ratio) if abs(miss) < 1 else None
            if step is not None and (
                step.rad() < arb((1, SPARE_BITS - goal)) or (bits == goal and miss.contains(0))
            ):
                return v * step.exp()
            if not miss.rad() < 0.25:
                if bits == goal:
                    return arb.nan()
                bits = goal
                continue
            step = (miss * ratio if step is None else step).mid()
            with extra_precision(max(log2_size(step), 0)):
                moved = v * step.exp()
            if isinstance(bell, GammaBell):  # Chernoff: the tail above v is under 2ᵃ·exp(-v/2).
                moved = moved.min((2 * (depth + arb(bell.a) / unit)).upper())
            v = (+moved).mid()
            # This step cubes the miss, and the next cubes it again.
            bits = max(bits, min(goal, 16 - 9 * log2_size(miss.abs_upper())))
    raise LimitExceeded("the search for this quantile is past the limit on work")


def _certain_step(bell: Bell, v: arb, newton: arb) -> arb | None:
    """A ball around the true change in u, given the Newton step on the tail itself.

    Within r of u, f is f(u)·exp(g′t) up to a factor exp(±α·r²eʳ/2). So a step s moves the tail by
    f(u)·(exp(g′s) - 1)/g′, up to that factor. Solved for s, that is log(1 + g′w)/g′ with w the
    Newton step times the factor. The tests below keep this within r, so the root is there.
    """
    slope, bend = bell.slope_and_bend(v)
    reach = 2 * newton.abs_upper()
    if not reach < 1:
        return None
    drift = bend * reach * reach * reach.exp() / 2
    if not drift < 0.25:
        return None
    step = newton * within(drift).exp()
    turn = slope * step
    # For |y| ≤ 1/4, log(1 + y)/y is within y² of 1 - y/2.
    return step * (1 - turn / 2 + within(turn * turn)) if abs(turn) < 0.25 else None


def _guess(bell: Bell, level: arb, outwards: int) -> arb:
    """The normal quantile in u with Cornish and Fisher's correction, or else the mode."""
    top, bottom = bell.mode()
    mode = arb(top) / bottom
    _, bend = bell.slope_and_bend(mode)
    with working_precision(_ROUGH_BITS):
        score = (2 * level.mid()).erfcinv() * (2**0.5 * outwards)
        if not (bend > 1 and score * score < 2 * bend):
            return mode.mid()
        skew = 1 if isinstance(bell, GammaBell) else (1 - mode) / (1 + mode)
        shift = (score / bend.sqrt() - skew * (score * score + 2) / (6 * bend)).mid()
    return (mode * shift.exp()).mid()
