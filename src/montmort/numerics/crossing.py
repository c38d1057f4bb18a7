"""The point at which a monotone tail meets a level. Newton proposes, and two comparisons decide."""

import contextlib
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from montmort.errors import LimitExceeded, Undecided
from montmort.numerics.balls import log2_size
from montmort.real import Real, plain, to_ball, to_fraction, working_precision

_ROUGH_BITS = 64
_SHORT_BITS = 64
_MAX_STEPS = 400
_MAX_EXPONENT = 2**22


class _Axis:
    """The support as the whole line of u, on which the log of a tail is close to straight.

    Near a finite end, u is the log of the distance to it. With no finite end, x is sinh u.
    """

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = (None if abs(end) == math.inf else Real(end) for end in (low, high))

    def point(self, u: arb) -> tuple[Real, arb]:
        """An exact point near x(u) and inside the support, and dx/du."""
        if abs(u) > _MAX_EXPONENT:
            raise LimitExceeded("the quantile is too near an end of the support, or too large")
        if self.low is not None and self.high is not None:
            width, share = self.high - self.low, 1 / (1 + abs(u).exp())
            gap = width * _exact(share)
            return self.high - gap if u > 0 else self.low + gap, gap.ball() * (1 - share)
        if self.low is not None:
            return self.low + _exact(u.exp()), u.exp()
        if self.high is not None:
            return self.high - _exact((-u).exp()), (-u).exp()
        return Real(_exact(u.sinh())), u.cosh()


def _exact(x: arb) -> Fraction:
    return to_fraction(x.mid().fmpq())


def crossing(
    tail: Callable[[Any], Any],
    density: Callable[[Real], Any],
    level: Real,
    upper: bool,
    ends: tuple[Any, Any],
) -> arb:
    """A ball around the x with tail(x) = level, at the working precision.

    The tail falls if `upper`, and else rises. The ball runs from a point at which the tail is
    surely on one side of the level to one at which it is surely on the other, so nothing rests
    on the steps that led there.
    """
    goal, axis, sign = ctx.prec, _Axis(*ends), -1 if upper else 1

    def miss(u: arb) -> tuple[Real, arb, arb]:
        """The point, log(tail/level) signed so that it rises with u, and its slope."""
        x, stretch = axis.point(u)
        value = Real(tail(plain(x))).ball(ctx.prec - 16)
        slope = Real(density(x)).ball(ctx.prec // 2) * stretch / value
        return x, sign * (value / level.ball(ctx.prec)).log(), slope

    u, below, above, reach = arb(0), arb("-inf"), arb("inf"), arb(1)
    bits, extra, guard = _ROUGH_BITS, 0, 24
    for _ in range(_MAX_STEPS):
        with working_precision(min(bits, goal) + extra + guard):
            _, gap, slope = miss(u)
            below, above = (u, above) if gap < 0 else (below, u) if gap > 0 else (below, above)
            # A steep tail needs more bits of u, and a flat one more bits of the tail.
            scale = slope.max(1 / slope) if abs(gap) < 1 else (slope / abs(gap)).max(arb(1))
            extra = log2_size((1 + abs(u)) * scale)
            step = (gap / slope).mid()
            if not abs(step) <= reach:
                step, reach = reach * (1 if gap > 0 else -1), 2 * reach
            u = (u - step).mid()
            if not below <= u <= above:
                u = ((below + above) / 2).mid()
            # Newton's method doubles the bits that are right.
            right = -2 * log2_size(abs(gap) + arb((1, -ctx.prec))) - 8
            is_done, bits = right >= goal and bits >= goal, max(bits, 2 * right)
        if is_done:
            with working_precision(goal + extra + guard):
                nudge = arb((1, -goal)) / slope.mid().max(arb(1))
                (low, under, _), (high, over, _) = miss(u - nudge), miss(u + nudge)
                if under < 0 < over:
                    return low.ball().union(high.ball())
            guard += 16
    raise LimitExceeded("the search for this quantile is past the limit on work")


def short_root(ball: Callable[[], arb], is_root: Callable[[Fraction], bool]) -> Fraction | None:
    """The short fraction nearest to a root, if it is the root: so a tie with 1/4, say, is seen."""
    with working_precision(4 * _SHORT_BITS):
        found = ball()
        if not 2.0**-_SHORT_BITS < abs(found) < 2**_SHORT_BITS:
            return None
        guess = _exact(found).limit_denominator(2**_SHORT_BITS)
        if not found.overlaps(to_ball(guess)):
            return None
    with contextlib.suppress(Undecided):
        return guess if is_root(guess) else None
    return None
