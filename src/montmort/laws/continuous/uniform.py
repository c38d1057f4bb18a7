"""The uniform law on an interval."""

from fractions import Fraction
from types import ModuleType
from typing import Any

from montmort.laws.continuous.smooth import SmoothLaw, location
from montmort.parameters import Number, out_of_range, shown
from montmort.real import Real, is_symbolic, lift


class Uniform(SmoothLaw):
    """Any point from `low` to `high`, with no part of the interval preferred.

    >>> law = mm.Uniform(low=1, high=4)
    >>> law.cdf(2).fraction(), law.icdf(0.5), law.variance()
    (Fraction(1, 3), Real(2.5), Real(0.75))
    """

    low: Any
    high: Any

    def __init__(self, low: Number, high: Number) -> None:
        super().__init__(low=location("low", low), high=location("high", high))
        if not (is_symbolic(low, high) or self.low < self.high):
            raise out_of_range("high", high, f"above low, which is {shown(low)}")

    def mean(self) -> Real | Any:
        return lift(self.low + self.high) / 2

    def variance(self) -> Real | Any:
        return lift(self.high - self.low) ** 2 / 12

    def _support(self) -> tuple[Any, Any]:
        return _end(self.low), _end(self.high)

    def _density(self, x: Any) -> Any:
        return 1 / lift(self.high - self.low)

    def _tail(self, x: Any, upper: bool) -> Real:
        return Real((self.high - x if upper else x - self.low) / (self.high - self.low))

    def _inverse(self, level: Any, upper: bool) -> Real:
        gap = level * (self.high - self.low)
        return Real(self.high - gap if upper else self.low + gap)

    def _log_slope(self) -> tuple[list[Any], list[Any]]:
        return [0], [1]

    def _origin_and_rate(self) -> tuple[Any, Any]:
        return Real(self.low).ball(), 1 / Real(self.high - self.low).ball()

    def _log_densities(self, z: Any) -> Any:
        return z.times(0)

    def _tail_ratios(self, ratios: ModuleType, z: Any) -> Any:
        return 0.0, z

    def _rough_quantiles(self, special: ModuleType, q: Any, upper: bool) -> Any:
        low, high = self._doubles
        return high - q * (high - low) if upper else low + q * (high - low)

    def _draw(self, rng: Any, size: int) -> Any:
        return rng.uniform(*self._doubles, size)


def _end(x: Any) -> Any:
    return x.numerator if isinstance(x, Fraction) and x.denominator == 1 else x
