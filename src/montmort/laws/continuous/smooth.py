"""What the classical continuous laws share: how they read parameters, and how they fill arrays."""

import math
from abc import abstractmethod
from decimal import Decimal
from fractions import Fraction
from functools import partial
from types import ModuleType
from typing import Any

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base.continuous import ContinuousLaw
from montmort.laws.base.law import Sampler
from montmort.laws.base.record import cached
from montmort.parameters import Number, is_float, out_of_range, positive, rational, shown
from montmort.real import Real, constant, is_symbolic

_SHAPES = 10**100


class SmoothLaw(ContinuousLaw):
    """A law whose density f has a rational f'/f, and which NumPy can draw from."""

    @abstractmethod
    def _draw(self, rng: Any, size: int) -> Any:
        """So many draws from a NumPy Generator."""

    @abstractmethod
    def _log_slope(self) -> tuple[list[Any], list[Any]]:
        """The coefficients of P and Q, from the constant up, where f′/f = P/Q.

        P is at most linear, and Q at most quadratic.
        """

    @abstractmethod
    def _rough_quantiles(self, special: ModuleType, q: Any, upper: bool) -> Any:
        """Guesses for an array of levels, none near 1, from `scipy.special`. Any are safe."""

    def _origin_and_rate(self) -> tuple[Any, Any]:
        """The next two take `Balls` of (x - origin)·rate, and speak of that variable's law."""
        return 0, 1

    @abstractmethod
    def _log_densities(self, z: Any) -> Any:
        """The log of the density, as `Balls`."""

    @abstractmethod
    def _tail_ratios(self, ratios: ModuleType, z: Any) -> tuple[Any, Any]:
        """(base, ratio) such that the cdf is base + density·ratio. `ratios` is `tail_ratios`."""

    @cached
    def _doubles(self) -> list[float]:
        return [float(Real(value)) for value in self._parameters.values()]

    def _densities(self, x: Any, logarithm: bool) -> Any:
        return _arrays().values(self, x, self.logpdf if logarithm else self.pdf, None, logarithm)

    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        scalar = partial(self._either_tail, upper=upper, logarithm=logarithm)
        return _arrays().values(self, x, scalar, upper, logarithm)

    def _quantiles(self, q: Any, upper: bool) -> Any:
        return _arrays().quantiles(self, q, partial(self._either_quantile, upper=upper), upper)

    def _new_sampler(self) -> Sampler:
        for name, value in self._parameters.items():
            if is_symbolic(value):
                raise out_of_range(name, value, "a number, to draw samples")
            if value and not 1e-300 < abs(float(Real(value))) < 1e300:
                raise LimitExceeded(f"{name} is {shown(value)}, past the range of a sample")
        return lambda size, rng: self._draw(rng, size)


def _arrays() -> ModuleType:
    """Imported on demand, so that a scalar does not wait for NumPy."""
    from montmort.laws.continuous import arrays

    return arrays


def location(name: str, value: Number) -> Any:
    """Any real number: a `Fraction` if it was given as one, or else a `Real`, or a symbol."""
    if isinstance(value, (int, Fraction, str, Decimal)) or is_float(value):
        return rational(name, value, "a finite real number")
    if is_symbolic(value):
        return value
    try:
        number = Real(value)
    except InvalidArgument:
        raise out_of_range(name, value, "a finite real number") from None
    return number if constant(number) is None else rational(name, number)


def scale(name: str, value: Number) -> Any:
    """A `location` that is above 0."""
    size = location(name, value)
    if not (size.numerator > 0 if isinstance(size, Fraction) else is_symbolic(size) or size > 0):
        raise out_of_range(name, value, "a finite number above 0")
    return size


def shape(name: str, value: Number) -> Any:
    """A rational number above 0, or a symbol."""
    if is_symbolic(value):
        return value
    size = positive(name, value)
    top, bottom = size.as_integer_ratio()
    if top > bottom * _SHAPES or bottom > top * _SHAPES:
        raise LimitExceeded(f"{name} is {shown(size)}; the limits are 1e-100 and 1e+100")
    return size


def at_zero(exponent: Any, factor: Real) -> Any:
    """The limit of factor·x^exponent as x falls to 0."""
    return math.inf if exponent < 0 else Real(0) if exponent else factor
