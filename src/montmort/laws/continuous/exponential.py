"""The exponential law."""

import math
from types import ModuleType
from typing import Any

from montmort.laws.continuous.smooth import SmoothLaw, scale
from montmort.parameters import Number
from montmort.real import Real, exp, lift, log, log1p


class Exponential(SmoothLaw):
    """The wait for an event that comes at a steady `rate`. Its mean is 1/`rate`.

    >>> law = mm.Exponential(rate=2)
    >>> law.ccdf(1000).digits(10), law.median().digits(10)
    ('2.576535873e-869', '0.3465735903')
    """

    rate: Any

    def __init__(self, rate: Number) -> None:
        super().__init__(rate=scale("rate", rate))

    def mean(self) -> Real | Any:
        return 1 / lift(self.rate)

    def variance(self) -> Real | Any:
        return self.mean() ** 2

    def _support(self) -> tuple[Any, Any]:
        return 0, math.inf

    def _density(self, x: Any) -> Any:
        return self.rate * exp(-x * self.rate)

    def _tail(self, x: Any, upper: bool) -> Real:
        above: Real = exp(-Real(x) * self.rate)
        return above if upper else 1 - above

    def _inverse(self, level: Any, upper: bool) -> Real:
        return Real(-(log(level) if upper else log1p(-level)) / self.rate)

    def _log_slope(self) -> tuple[list[Any], list[Any]]:
        return [-self.rate], [1]

    def _origin_and_rate(self) -> tuple[Any, Any]:
        return 0, Real(self.rate).ball()

    def _log_densities(self, z: Any) -> Any:
        return -z

    def _tail_ratios(self, ratios: ModuleType, z: Any) -> Any:
        return 1.0, -1

    def _rough_quantiles(self, special: ModuleType, q: Any, upper: bool) -> Any:
        return -(special.xlogy(1, q) if upper else special.log1p(-q)) / self._doubles[0]

    def _draw(self, rng: Any, size: int) -> Any:
        return rng.exponential(float(self.mean()), size)
