"""The beta law."""

from types import ModuleType
from typing import Any

from montmort.laws.base.record import cached
from montmort.laws.continuous.smooth import SmoothLaw, at_zero, shape
from montmort.numerics import incomplete
from montmort.parameters import Number
from montmort.real import Real, constant, gamma, is_symbolic, lift, log


class Beta(SmoothLaw):
    """The law on (0, 1) with a density in proportion to x^(`a` - 1)·(1 - x)^(`b` - 1).

    >>> law = mm.Beta(a=2, b=3)
    >>> law.cdf("1/4").fraction(), law.median().digits(10)
    (Fraction(67, 256), '0.3857275681')
    """

    a: Any
    b: Any

    def __init__(self, a: Number, b: Number) -> None:
        super().__init__(a=shape("a", a), b=shape("b", b))

    def mean(self) -> Real | Any:
        return lift(self.a) / (self.a + self.b)

    def variance(self) -> Real | Any:
        return self.mean() * (1 - self.mean()) / (self.a + self.b + 1)

    def _support(self) -> tuple[Any, Any]:
        return 0, 1

    @cached
    def _height(self) -> Any:
        return gamma(self.a + self.b) / (gamma(self.a) * gamma(self.b))

    def _density(self, x: Any) -> Any:
        if not self._has_symbols and not is_symbolic(x) and constant(x) in (0, 1):
            near, far = (self.b, self.a) if x else (self.a, self.b)
            return at_zero(near - 1, Real(far))
        return x ** (self.a - 1) * (1 - x) ** (self.b - 1) * self._height

    def _tail(self, x: Any, upper: bool) -> Real:
        return incomplete.beta_tail(self.a, self.b, x, upper)

    def _inverse(self, level: Any, upper: bool) -> Real:
        odds = incomplete.quantile(incomplete.beta_bell(self.a, self.b), Real(level), upper)
        return 1 - 1 / (1 + odds)  # In this form, both x and 1 - x keep all their digits.

    def _log_slope(self) -> tuple[list[Any], list[Any]]:
        return [self.a - 1, 2 - self.a - self.b], [0, 1, -1]

    def _log_densities(self, z: Any) -> Any:
        return z.log() * (self.a - 1) + (-z + 1).log() * (self.b - 1) + log(self._height).ball()

    def _tail_ratios(self, ratios: ModuleType, z: Any) -> Any:
        return ratios.beta(self.a, self.b, z)

    def _rough_quantiles(self, special: ModuleType, q: Any, upper: bool) -> Any:
        return (special.betainccinv if upper else special.betaincinv)(*self._doubles, q)

    def _draw(self, rng: Any, size: int) -> Any:
        return rng.beta(*self._doubles, size)
