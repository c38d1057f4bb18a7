"""The normal law."""

import math
from fractions import Fraction
from types import ModuleType
from typing import Any

from flint import arb

from montmort.laws.continuous.smooth import SmoothLaw, location, scale
from montmort.numerics.normal import normal_score, normal_tail
from montmort.parameters import Number
from montmort.real import Real, exp, lift, pi, sqrt, to_fmpq

_ROOT_TWO_PI = sqrt(2 * pi)


class Normal(SmoothLaw):
    """The bell curve with this `mean` and `standard_deviation`, which its methods give back.

    >>> law = mm.Normal(mean=0, standard_deviation=1)
    >>> law.icdf(0.975).digits(20), law.ccdf(100).digits(10)
    ('1.9599639845400542355', '1.344179077e-2174')
    """

    def __init__(self, mean: Number, standard_deviation: Number) -> None:
        spread = scale("standard_deviation", standard_deviation)
        super().__init__(mean=location("mean", mean), standard_deviation=spread)
        del vars(self)["mean"], vars(self)["standard_deviation"]  # They would hide the methods.

    def mean(self) -> Real | Any:
        return lift(self._parameters["mean"])

    def standard_deviation(self) -> Real | Any:
        return lift(self._parameters["standard_deviation"])

    def variance(self) -> Real | Any:
        return self.standard_deviation() ** 2

    def _support(self) -> tuple[Any, Any]:
        return -math.inf, math.inf

    def _standardised(self, x: Any) -> Any:
        mean, spread = self._parameters.values()
        if type(x) is type(mean) is type(spread) is Fraction:  # The usual case, and much quicker.
            return Real((to_fmpq(x) - to_fmpq(mean)) / to_fmpq(spread))
        return (lift(x) - mean) / spread

    def _density(self, x: Any) -> Any:
        return exp(-(self._standardised(x) ** 2) / 2) / self.standard_deviation() / _ROOT_TWO_PI

    def _tail(self, x: Any, upper: bool) -> Real:
        return normal_tail(self._standardised(x), upper)

    def _inverse(self, level: Any, upper: bool) -> Real:
        distance = normal_score(Real(level)) * self.standard_deviation()
        return Real(self.mean() + distance if upper else self.mean() - distance)

    def _log_slope(self) -> tuple[list[Any], list[Any]]:
        return [self.mean(), -1], [self.variance()]

    def _origin_and_rate(self) -> tuple[Any, Any]:
        return self.mean().ball(), 1 / self.standard_deviation().ball()

    def _log_densities(self, z: Any) -> Any:
        return (z * z).times(-0.5) - (2 * arb.pi()).log() / 2

    def _tail_ratios(self, ratios: ModuleType, z: Any) -> Any:
        return ratios.normal(z)

    def _rough_quantiles(self, special: ModuleType, q: Any, upper: bool) -> Any:
        mean, spread = self._doubles
        return mean + special.ndtri(q) * (-spread if upper else spread)

    def _draw(self, rng: Any, size: int) -> Any:
        return rng.normal(*self._doubles, size)
