"""Laws whose mass is a power over a product of factorials: binomial, Poisson, hypergeometric."""

import contextlib
import math
from abc import abstractmethod
from itertools import islice
from typing import Any

from flint import arb, ctx, fmpq

from montmort.errors import LimitExceeded
from montmort.laws.base.quantiles import normal_score
from montmort.laws.kernel_law import KernelLaw
from montmort.numerics import wide_tail
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.ratio_sums import exact_sum, falling_sum
from montmort.numerics.residues import modular_sum
from montmort.real import (
    MAX_EXACT_BITS,
    Real,
    extra_precision,
    require_exact_size,
    to_fmpq,
    working_precision,
)
from montmort.real.decide import SPARE_BITS

# Costs in microseconds, roughly. They choose the method, and refuse what would take over a minute.
_SHORT_WALK = 90
_MAX_COST = 5e7
_SHORT_EXACT = 1000
_QUANTILE_BITS, _MAX_STEPS = 30, 8

StandIn = tuple["FactorialLaw", int, int]


class FactorialLaw(KernelLaw):
    """A subclass gives the log of its mass, its mode, and the ratios that lead up from a point."""

    log_concave = True
    # (Y, offset, ±1) with X = offset ± Y. Y answers for both, so that their ties are settled.
    _stand_in: StandIn | None = None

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
        if self._stand_in:
            law, offset, sign = self._stand_in
            return law._mass(sign * (k - offset))
        # `_centre` is the higher of two equal modes, and stands for both.
        if k == self._centre - 1:
            top, bottom = next(self._terms(k).ratios())
            k += top == bottom
        return super()._mass(k)

    def _tail(self, k: int, upper: bool) -> Real:
        if not self._stand_in:
            return super()._tail(k, upper)
        law, offset, sign = self._stand_in
        return law._tail(k - offset, upper) if sign > 0 else law._tail(offset - k - 1, not upper)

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

    def _quantile(self, level: Real, upper: bool) -> Any:
        if self._ends[0] < self._ends[1]:
            with working_precision(_QUANTILE_BITS + self._size().bit_length() // 2):
                if (found := self._near_guess(level.ball(), upper)) is not None:
                    return found
        return super()._quantile(level, upper)

    def _near_guess(self, level: arb, upper: bool) -> int | None:
        """The quantile, if one tail and a few masses prove it; None if it is far off, or a tie."""
        if not 1e-300 < (rough := float(level)) < 1:
            return None
        centre, (low, high), score = self._centre, self._ends, normal_score(rough)
        guess = centre + math.ceil(self._terms(centre).offset_at(-score if upper else score))
        is_upper = centre == low or (guess > centre and centre < high)
        k = min(max(guess - 1, centre), high - 1) if is_upper else max(min(guess, centre - 1), low)
        point, terms = self._outward(k, is_upper)
        mass, step = self._mass_ball(point), 1 if is_upper else -1
        # The quantile is the last point, going outwards, from which the masses exceed the level.
        excess = _sum(terms) * mass - (level if is_upper == upper else 1 - level)
        for _ in range(_MAX_STEPS):
            if 0 < excess < mass:
                return point
            goes_out = excess > mass
            move = step if goes_out else -step
            if not (goes_out or excess < 0) or not low <= point + move <= high:
                return None
            terms = self._terms(point) if move > 0 else self._terms(point).reverse()
            top, bottom = next(terms.ratios())
            last, mass, point = mass, mass * top / bottom, point + move
            excess += -last if goes_out else mass
        return None

    def _residue(self, k: int, upper: bool | None = None, *, prime: int) -> Any:
        (low, high), terms = self._ends, self._terms(k)
        # A value that is too long to have a fraction hashes as its double does.
        bits: float = self._size() * (terms.top + terms.bottom).bit_length()
        bits = max(bits, 0 if upper is None else self._sum_bits(min(k - low, high - k) + 1, terms))
        if not _SHORT_EXACT < high - low < math.inf or bits > MAX_EXACT_BITS:
            return None
        with contextlib.suppress(ZeroDivisionError):
            below, above = modular_sum(terms.reverse(), prime), modular_sum(terms, prime) - 1
            return (1 if upper is None else above if upper else below) / (below + above)
        return None

    def _sum_bits(self, steps: float, terms: MassRatios) -> float:
        step_bits = max(terms.top, terms.bottom).bit_length()
        return steps * (step_bits + len(terms.falling) * self._size().bit_length()) / 2

    def _exact_tail(self, k: int, upper: bool) -> fmpq | None:
        low, high = self._ends
        shorter = high - k <= k - low
        first, terms = self._outward(k, shorter)
        require_exact_size(self._sum_bits(terms.steps(), terms))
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
    bits = max(ctx.prec - SPARE_BITS, SPARE_BITS)
    steps = min(wide_tail.reach(terms.decay(), terms.curvature(), bits * 0.7), terms.steps())
    factors = len(terms.rising + terms.falling)
    walk = steps * (0.05 + factors / 40 + bits / 5000) * (1 + terms.bottom.bit_length() / 200)
    plan = wide_tail.plan(terms, bits) if walk > _SHORT_WALK else None
    integral = math.inf
    if plan is not None:
        size = max(plan.degree, plan.order) * (1 + (bits + plan.lost_bits) / 150) ** 1.5
        integral = 20 + (2 + factors) * size / 3
    if min(walk, integral) > _MAX_COST:
        raise LimitExceeded("so many digits of so wide a tail are past the limit on work")
    if plan is None or walk < integral:
        with working_precision(bits):
            return falling_sum(terms.ratios())
    return wide_tail.wide_sum(terms, plan)
