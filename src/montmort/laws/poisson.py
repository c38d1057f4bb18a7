"""The Poisson law."""

import math
from fractions import Fraction
from types import ModuleType
from typing import Any

from flint import arb

from montmort.errors import LimitExceeded
from montmort.laws.base.record import cached
from montmort.laws.factorial_law import FactorialLaw, log_factorial
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.ratio_sums import exact_sum, factorial
from montmort.parameters import MAX_COUNT, Number, positive, shown
from montmort.real import Real, exp, lift, or_symbol, to_ball, to_fmpq

_MAX_WRITTEN_BITS = 2**15


class Poisson(FactorialLaw):
    """The number of independent rare events, when `rate` are expected.

    >>> mm.Poisson(rate=10**8).ccdf(100_050_000).digits(25)
    '2.871722645017613201227518e-7'
    """

    rate: Fraction
    _tilting_parameter = "rate"  # A `Sweep` hands all its values to `_tilt` at once.

    def __init__(self, rate: Number) -> None:
        super().__init__(rate=or_symbol(positive, "rate", rate, or_zero=True))
        if isinstance(self.rate, Fraction) and math.ceil(self.rate) > MAX_COUNT:
            raise LimitExceeded(f"rate is {shown(self.rate)}; the limit is {MAX_COUNT:.0e}")

    def mean(self) -> Real | Any:
        return lift(self.rate)

    def variance(self) -> Real | Any:
        return lift(self.rate)

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        rate = sympy.sympify(self.rate)
        return rate**k * sympy.exp(-rate) / sympy.factorial(k)

    def _support(self) -> tuple[int, Any]:
        return 0, math.inf if self.rate else 0

    @cached
    def _centre(self) -> int:
        return math.floor(self.rate)

    def _size(self) -> int:
        return self._centre

    def _terms(self, k: int) -> MassRatios:
        return MassRatios(self.rate.numerator, self.rate.denominator, (k,), ())

    def _tilt(self, k: int, rate: Any) -> Any:
        from montmort.numerics.doubles import tilts

        return tilts.poisson(k, rate) if k >= 0 else None

    def _log_mass(self, k: int) -> arb:
        rate = to_ball(self.rate)
        return k * rate.log() - rate - log_factorial(k)

    def _exact_tail(self, k: int, upper: bool) -> None:
        return None

    def _written_mass(self, k: int) -> Real | None:
        rate = to_fmpq(self.rate)
        is_short = k * (rate.height_bits() + k.bit_length()) <= _MAX_WRITTEN_BITS
        return exp(-self.rate) * (rate**k / factorial(k)) if is_short else None

    def _written_tail(self, k: int, upper: bool) -> Real | None:
        mass = self._written_mass(k)
        if mass is None:
            return None
        below = mass * exact_sum(self._terms(k).reverse().ratios())
        return 1 - below if upper else below
