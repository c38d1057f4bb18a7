"""Tails of the number of distinct items drawn, at a cost that does not grow with its spread.

More than k items are seen in m draws when the wait T for the (k+1)-th is at most m. That wait is a
sum of geometric waits, so with w = n/z its generating function is

    G(z) = Π (n - i)/(w - i)  over i = 0..k,  for |z| < n/k.

P(T ≤ m) is the coefficient of z^m in G(z)/(1 - z) inside the unit circle, and P(T > m) is that in
G(z)/(z - 1) outside it. Neither series has a negative coefficient.
"""

import math

from flint import acb, arb, ctx

from montmort.numerics.balls import within
from montmort.numerics.saddle_point import saddle, trapezoid
from montmort.real.precision import extra_precision

# The circle is placed as if the pole at 1 had this order. That keeps it some five spreads from the
# pole, which saves four points in five and costs at most a factor e^25 in cancellation.
_POLE_ORDER = 25
_CANCELLED_BITS = 40


def is_smooth(draws: int, seen: int) -> bool:
    """Whether many of the geometric waits matter, as they must for the circle to clear their poles.

    If not, the masses beyond `seen` fall so fast that they are quickly summed.
    """
    return seen > 0 and math.log(seen) - draws / seen > math.log(20)


def distinct_tail(items: int, draws: int, seen: int, *, more: bool) -> arb:
    """P(more than `seen` distinct items), or P(at most `seen`); 0 < seen < min(items, draws)."""
    bits = ctx.prec + _CANCELLED_BITS
    with extra_precision(_CANCELLED_BITS + 3 * max(items, draws).bit_length() + 24):
        return _Wait(items, draws, seen, inside=more).coefficient(bits)


class _Wait:
    """G(z)/(1 - z) or G(z)/(z - 1), over z^m, on its saddle circle."""

    def __init__(self, items: int, draws: int, seen: int, *, inside: bool) -> None:
        self.items, self.draws, self.seen = items, draws, seen
        last_pole = (arb(items) / seen).log().mid()
        self.low, self.high = (arb("-inf"), arb(0)) if inside else (arb(0), last_pole)
        start = (-last_pole if inside else last_pole / 2).max(arb(-1)).min(arb(1))
        self.log_radius = saddle(self._moments, start.mid(), self.low, self.high)
        self.peak = self._value(acb(self.log_radius)).real

    def _wait_moments(self, log_radius: arb) -> tuple[arb, arb]:
        """Σ w/(w - i) and Σ w·i/(w - i)²: the mean and variance of the wait, weighted by r^T."""
        w = self.items * (-log_radius).exp()
        top, bottom = w + 1, w - self.seen
        mean = w * (top.digamma() - bottom.digamma())
        return mean, w * w * (arb(2).zeta(bottom) - arb(2).zeta(top)) - mean

    def _moments(self, log_radius: arb) -> tuple[arb, arb]:
        mean, variance = self._wait_moments(log_radius)
        pole = 1 / (-log_radius).expm1()
        return mean + _POLE_ORDER * pole - self.draws, variance + _POLE_ORDER * pole * (pole + 1)

    def _value(self, log_z: acb) -> acb:
        """1/((1 - z) z^m Π (w - i)): the integrand, but for a constant factor."""
        w = self.items * (-log_z).exp()
        log_product = (w + 1).lgamma() - (w - self.seen).lgamma()
        return -(-log_product - self.draws * log_z).exp() / log_z.expm1()

    def growth(self, step: arb) -> arb:
        return self._value(acb(self.log_radius + step)).real / self.peak

    def envelope(self, start: arb, stop: arb) -> arb:
        # Every pole is on the positive axis, so each factor shrinks as the angle grows to π.
        return abs(self._value(acb(self.log_radius, start)) / self.peak)

    def coefficient(self, bits: int) -> arb:
        spread = math.sqrt(float(self._wait_moments(self.log_radius)[1]))
        inward, outward = (0.9 * abs(float(self.log_radius - end)) for end in (self.low, self.high))
        rule = trapezoid(self, spread, bits, inward, outward)
        total = sum(self._value(self.log_radius + angle).real for angle in rule.angles)
        mean = (1 + 2 * total / self.peak) / rule.points + within(rule.error)
        log_constant = arb(self.items + 1).lgamma() - arb(self.items - self.seen).lgamma()
        return mean * abs(self.peak) * log_constant.exp()
