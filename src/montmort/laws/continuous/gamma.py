"""The gamma law."""

import math
from types import ModuleType
from typing import Any

from montmort.laws.base.record import cached
from montmort.laws.continuous import smooth
from montmort.numerics import incomplete
from montmort.parameters import Number
from montmort.real import Real, constant, exp, gamma, is_symbolic, lift, to_ball


class GammaFamily(smooth.SmoothLaw):
    """What `Gamma` and `ChiSquared` share. Each gives its `shape` and its `scale`."""

    shape: Any
    scale: Any

    def mean(self) -> Real | Any:
        return lift(self.shape) * self.scale

    def variance(self) -> Real | Any:
        return self.mean() * self.scale

    def _support(self) -> tuple[Any, Any]:
        return 0, math.inf

    @cached
    def _area(self) -> Any:
        return gamma(self.shape) * self.scale

    def _density(self, x: Any) -> Any:
        if not self._has_symbols and not is_symbolic(x) and constant(x) == 0:
            return smooth.at_zero(self.shape - 1, 1 / self._area)
        v = x / self.scale
        return v ** (self.shape - 1) * exp(-v) / self._area

    def _tail(self, x: Any, upper: bool) -> Real:
        return incomplete.tail(incomplete.gamma_bell(self.shape), Real(x) / self.scale, upper)

    def _inverse(self, level: Any, upper: bool) -> Real:
        v = incomplete.quantile(incomplete.gamma_bell(self.shape), Real(level), upper)
        return Real(v * self.scale)

    def _log_slope(self) -> tuple[list[Any], list[Any]]:
        return [(self.shape - 1) * self.scale, -1], [0, self.scale]

    def _origin_and_rate(self) -> tuple[Any, Any]:
        return 0, 1 / Real(self.scale).ball()

    def _log_densities(self, z: Any) -> Any:
        return z.log() * (self.shape - 1) - z - to_ball(self.shape).lgamma()

    def _tail_ratios(self, ratios: ModuleType, z: Any) -> Any:
        return ratios.gamma(self.shape, z)

    def _rough_quantiles(self, special: ModuleType, q: Any, upper: bool) -> Any:
        inverse = special.gammainccinv if upper else special.gammaincinv
        return inverse(float(self.shape), q) * float(Real(self.scale))

    def _draw(self, rng: Any, size: int) -> Any:
        return rng.gamma(float(self.shape), float(self.scale), size)


class Gamma(GammaFamily):
    """The wait for `shape` events, each with the mean wait `scale`. The shape need not be whole.

    >>> law = mm.Gamma(shape=10**18, scale=1)
    >>> law.ccdf(10**18 + 10**10).digits(10), mm.Gamma(shape=2.5, scale=2).median().digits(10)
    ('7.619855563e-24', '4.351460191')
    """

    def __init__(self, shape: Number, scale: Number) -> None:
        super().__init__(shape=smooth.shape("shape", shape), scale=smooth.scale("scale", scale))
