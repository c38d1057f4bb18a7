"""Student's t law."""

import math
from fractions import Fraction
from types import ModuleType
from typing import Any

from montmort.errors import InvalidArgument
from montmort.laws.base.record import cached
from montmort.laws.continuous.smooth import SmoothLaw, shape
from montmort.numerics import incomplete
from montmort.parameters import Number
from montmort.real import Real, gamma, lift, log, pi, sqrt, to_fmpq

_HALF = Fraction(1, 2)


class StudentT(SmoothLaw):
    """A standard normal variable over the root mean square of so many `degrees` of others.

    The mean needs more than 1 degree. Up to 2 degrees, the variance is the float inf.

    >>> mm.StudentT(degrees=10).iccdf(0.025).digits(10), mm.StudentT(degrees=1).cdf(1)
    ('2.228138852', Real(0.75))
    """

    degrees: Any

    def __init__(self, degrees: Number) -> None:
        super().__init__(degrees=shape("degrees", degrees))

    def mean(self) -> Real | Any:
        if not self._has_symbols and self.degrees <= 1:
            raise InvalidArgument(f"{self!r} has no mean or variance; it needs more than 1 degree")
        return lift(self.degrees) * 0

    def variance(self) -> Real | Any:
        if not self._has_symbols and self.degrees <= 2:
            return self.mean() + math.inf
        return lift(self.degrees) / (self.degrees - 2)

    def standard_deviation(self) -> Real | Any:
        variance = self.variance()
        return variance if isinstance(variance, float) else sqrt(variance)

    def _support(self) -> tuple[Any, Any]:
        return -math.inf, math.inf

    @cached
    def _height(self) -> Any:
        return gamma((self.degrees + 1) / 2) / (gamma(self.degrees / 2) * sqrt(self.degrees * pi))

    def _density(self, x: Any) -> Any:
        return (1 + x**2 / self.degrees) ** (-(self.degrees + 1) / 2) * self._height

    @cached
    def _bell(self) -> incomplete.BetaBell:
        """T²/degrees is the odds of a beta variable."""
        return incomplete.beta_bell(_HALF, self.degrees / 2)

    def _tail(self, x: Any, upper: bool) -> Real:
        t: Any = x if isinstance(x, Real) else to_fmpq(x)
        if not t:
            return Real(_HALF)
        outside = incomplete.tail(self._bell, t * t / to_fmpq(self.degrees), upper=True) / 2
        return outside if (t > 0) == upper else 1 - outside

    def _inverse(self, level: Any, upper: bool) -> Real:
        if level == _HALF:
            return Real(0)
        if level > _HALF:
            level, upper = 1 - level, not upper
        t: Real = sqrt(incomplete.quantile(self._bell, 2 * Real(level), upper=True) * self.degrees)
        return t if upper else -t

    def _log_slope(self) -> tuple[list[Any], list[Any]]:
        return [0, -self.degrees - 1], [self.degrees, 0, 1]

    def _log_densities(self, z: Any) -> Any:
        growth = (z * z * (1 / self.degrees)).log1p()
        return growth * (-(self.degrees + 1) / 2) + log(self._height).ball()

    def _tail_ratios(self, ratios: ModuleType, z: Any) -> Any:
        return ratios.student(self.degrees, z)

    def _rough_quantiles(self, special: ModuleType, q: Any, upper: bool) -> Any:
        return special.stdtrit(*self._doubles, q) * (-1 if upper else 1)

    def _draw(self, rng: Any, size: int) -> Any:
        return rng.standard_t(*self._doubles, size)
