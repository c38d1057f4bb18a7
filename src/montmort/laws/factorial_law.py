"""Laws whose mass is a power over a product of factorials: binomial, Poisson, hypergeometric."""

import math
from abc import abstractmethod
from itertools import islice

from flint import arb, ctx, fmpq

from montmort.errors import LimitExceeded
from montmort.laws.kernel_law import KernelLaw
from montmort.numerics import wide_tail
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.ratio_sums import exact_sum, falling_sum
from montmort.real import Real, extra_precision, require_exact_size, to_fmpq

# Costs in microseconds, roughly. They choose the method, and refuse what would take over a minute.
_SHORT_WALK = 300
_MAX_COST = 3e7


class FactorialLaw(KernelLaw):
    """A subclass gives the log of its mass, its mode, and the ratios that lead up from a point."""

    log_concave = True

    @abstractmethod
    def _log_mass(self, k: int) -> arb:
        """log P(X = k), in the plain way."""

    @abstractmethod
    def _terms(self, k: int) -> MassRatios:
        """P(X = k + t)/P(X = k)."""

    @abstractmethod
    def _size(self) -> int:
        """The largest count among the parameters."""

    def mass_ratios(self, k: int) -> MassRatios:
        return self._terms(k)

    def _mass(self, k: int) -> Real:
        # `_centre` is the higher of two equal modes, and stands for both.
        if k == self._centre - 1:
            top, bottom = next(self._terms(k).ratios())
            k += top == bottom
        return super()._mass(k)

    def _mass_ball(self, k: int) -> arb:
        # The log factorials are about n·log n in size, and cancel.
        with extra_precision(max(self._size(), k).bit_length() + 16):
            return self._log_mass(k).exp()

    def _masses(self, ks: range) -> list[arb]:
        mass = self._mass_ball(ks[0])
        ratios = islice(self._terms(ks[0]).ratios(), len(ks) - 1)
        return [mass] + [mass := mass * top / bottom for top, bottom in ratios]

    def _outward(self, k: int, upper: bool) -> tuple[int, MassRatios]:
        """The first point of a tail, and the terms from there."""
        return (k + 1, self._terms(k + 1)) if upper else (k, self._terms(k).reverse())

    def _tail_ball(self, k: int, upper: bool) -> arb:
        first, terms = self._outward(k, upper)
        return _sum(terms) * self._mass_ball(first)

    def _exact_tail(self, k: int, upper: bool) -> fmpq | None:
        low, high = self._ends
        shorter = high - k <= k - low
        first, terms = self._outward(k, shorter)
        step_bits = max(terms.top, terms.bottom).bit_length()
        step_bits += len(terms.falling) * self._size().bit_length()
        require_exact_size(terms.steps() * step_bits / 2)
        mass = self._exact_mass(first)
        if mass is None:
            return None
        tail = to_fmpq(mass) * exact_sum(terms.ratios())
        return tail if shorter == upper else 1 - tail


def log_factorial(n: int) -> arb:
    return arb(n + 1).lgamma()


def _sum(terms: MassRatios) -> arb:
    """Add the terms one by one, or as an integral, whichever is cheaper."""
    if terms.steps() == 0:
        return arb(1)
    bits = ctx.prec
    steps = min(wide_tail.reach(terms.decay(), terms.curvature(), bits * 0.7), terms.steps())
    walk = steps * (0.25 + bits / 2000) * (1 + terms.bottom.bit_length() / 200)
    plan = wide_tail.plan(terms) if walk > _SHORT_WALK else None
    integral = math.inf
    if plan is not None:
        size = max(plan.degree, plan.order) * (1 + (bits + plan.lost_bits) / 400)
        integral = 100 + len(terms.rising + terms.falling) * size**1.3
    if min(walk, integral) > _MAX_COST:
        raise LimitExceeded("so many digits of so wide a tail are past the limit on work")
    if plan is None or walk < integral:
        return falling_sum(terms.ratios())
    return wide_tail.wide_sum(terms, plan)
