"""One coefficient of a series with no negative coefficient, by the trapezoid rule on a circle.

Let f(z) = Σ c_i z^i. The mean of f(z)/z^m over N equally spaced points of |z| = r is the sum of
c_i r^(i-m) over every i ≡ m (mod N): the coefficient wanted, and its aliases. On the circle
through the saddle point of f(z)/z^m, the weights c_i r^i are centred on m. So N need only be a few
times their spread, and all but a few dozen points add nothing: the cost does not grow with m.

The saddle and the spread only steer the work. The error bounds hold for any radius and any N.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from flint import acb, arb, ctx

from montmort.errors import LimitExceeded

# In points times (bits of precision)^1.5, which tracks the time; this is some ten seconds.
MAX_WORK = 2 * 10**9
# No contour is within the limit on work at this precision, where even placing one is slow.
_MAX_BITS = 2**14


class Integrand(Protocol):
    """What the rule must know of g(z) = f(z)/z^m, relative to its value at the radius r."""

    def growth(self, step: arb) -> arb:
        """An upper bound on g(r·e^step)/g(r)."""

    def envelope(self, start: arb, stop: arb) -> arb:
        """An upper bound on |g(r·e^iθ)|/g(r) for 0 < start ≤ θ ≤ stop ≤ π."""


@dataclass(frozen=True)
class Trapezoid:
    """c_m/g(r) is within `error` of (1 + 2 Σ Re g(r·e^iθ)/g(r))/points, over the `angles` θ."""

    points: int
    angles: list[acb]
    """Each is iθ."""
    error: arb


def saddle(moments: Callable[[arb], tuple[arb, arb]], start: arb, low: arb, high: arb) -> arb:
    """The log of a radius, between `low` and `high`, that centres the weights on m.

    `moments` maps the log of a radius to the weights' mean less m, which rises, and their variance.
    """
    if ctx.prec > _MAX_BITS:
        raise _too_long()
    at, reach = start, arb(1)
    while True:
        excess, variance = (moment.mid() for moment in moments(at))
        if 16 * excess * excess <= variance.max(arb(1)):
            return at
        low, high = (low, at) if excess > 0 else (at, high)
        # Newton's method, held back where the mean is flat and kept inside the bracket.
        step = abs(excess) / variance.max(abs(excess) / reach)
        reach = 2 * step.max(arb(0.5))
        at = (at - step if excess > 0 else at + step).mid()
        if not low < at < high:
            at = ((low + high) / 2).mid()


def trapezoid(
    integrand: Integrand,
    spread: float,
    bits: int,
    inward: float = math.inf,
    outward: float = math.inf,
) -> Trapezoid:
    """A rule whose error is about 2^-bits of the largest weight.

    The series must converge from r·e^-inward to r·e^outward.
    """
    spread = max(spread, 1.0)
    depth = bits * math.log(2) + math.log(spread) + 2
    width = math.sqrt(2 * depth) / spread  # Normal weights are negligible past this angle.
    step = math.log1p(width)

    # For s = r·e^d, an alias with i - m ≥ N has c_i r^(i-m) ≤ c_i s^(i-m) e^(-Nd), so those sum to
    # at most g(s)·e^(-Nd). The same holds inwards for the aliases below m.
    steps = [arb(-min(step, inward)), arb(min(step, outward))]
    growths = [(abs(d), integrand.growth(d)) for d in steps]
    points = max(int(float((growth.log() + depth) / d)) for d, growth in growths) + 1 | 1
    aliases = sum(growth * (-points * d).exp() for d, growth in growths)

    # Every point left out is below the tolerance, and so is their share of the mean.
    tolerance = arb(-depth).exp()
    turn = 2 * arb.pi() / points
    kept = _points_that_count(
        lambda first, last: integrand.envelope(first * turn, last * turn) < tolerance,
        near=int(1.1 * width * points / math.tau) + 1,
        half=points // 2,
    )
    return Trapezoid(points, [acb(0, turn * index) for index in kept], aliases + tolerance)


def _points_that_count(
    is_negligible: Callable[[int, int], bool], near: int, half: int
) -> list[int]:
    """Those of 1..half that are `near` the peak or lie on no arc shown to be negligible."""
    most = MAX_WORK / ctx.prec**1.5
    kept = list(range(1, int(min(near, half, most + 1)) + 1))
    first, length = len(kept) + 1, near // 2 + 1
    while first <= half and len(kept) <= most:
        last = min(first + length, half)
        if is_negligible(first, last):
            first, length = last + 1, 2 * length
        elif length > 7:
            length //= 2
        else:
            kept += range(first, last + 1)
            first = last + 1
    if len(kept) > most:
        raise _too_long()
    return kept


def _too_long() -> LimitExceeded:
    return LimitExceeded(
        f"at {ctx.prec:,} bits this value's contour integral is past the limit on work; "
        "ask for fewer digits"
    )
