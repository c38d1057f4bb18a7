"""A wide law on evenly spaced fractions, such as the mean of many dice."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from montmort.laws.algebra.affine import operand
from montmort.laws.base.arguments import is_array, to_point
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.law import Law, Sampler
from montmort.laws.base.operators import Operators
from montmort.laws.base.record import literal
from montmort.real import Real


def _at_a_point(name: str) -> Callable[..., Any]:
    def method(self: "Scaled", k: Any) -> Any:
        return getattr(self.law, name)(self._units(k))

    method.__name__, method.__doc__ = name, getattr(DiscreteLaw, name).__doc__
    return method


class Scaled(Law, Operators):
    """scale·X + shift, where scale is above 0 and X is a law on the integers.

    As in a `Finite`, the nearest double to one of its values means that value.
    """

    law: DiscreteLaw
    scale: Fraction
    shift: Fraction

    def __init__(self, law: DiscreteLaw, scale: Fraction, shift: Fraction) -> None:
        super().__init__(law=law, scale=scale, shift=shift)

    def __repr__(self) -> str:
        term = f" + {literal(self.shift)}" if self.shift else ""
        return f"{literal(self.scale)} * {operand(self.law)}{term}"

    pmf, logpmf, is_possible = map(_at_a_point, ("pmf", "logpmf", "is_possible"))

    def table(self) -> dict[Any, Fraction]:
        return {self._value(k): chance for k, chance in self.law.table().items()}

    def mean(self) -> Real | Any:
        return self.scale * self.law.mean() + self.shift

    def variance(self) -> Real | Any:
        return self.scale**2 * self.law.variance()

    def _units(self, x: Any) -> Any:
        """The point of X that gives x."""
        if is_array(x) and not isinstance(x, Real):
            import numpy as np

            return np.asarray(np.frompyfunc(self._units, 1, 1)(np.asarray(x, object)), object)
        if type(point := to_point(x)) is float:
            return point
        units = (point - self.shift) / self.scale
        is_nearest = isinstance(x, float) and float(self._value(round(units))) == x
        return round(units) if is_nearest else units

    def _value(self, k: Any) -> Any:
        value = k if abs(k) == math.inf else self.scale * int(k) + self.shift
        return int(value) if getattr(value, "denominator", 0) == 1 else value

    def _doubles(self, ks: Any) -> Any:
        import numpy as np

        distinct, places = np.unique(ks, return_inverse=True)
        return np.array(list(map(self._value, distinct.tolist())), float)[places].reshape(ks.shape)

    def _support(self) -> tuple[Any, Any]:
        low, high = map(self._value, self.law.support())
        return low, high

    def _place(self, x: Any) -> Any:
        return self.law._place(self._units(x))

    def _tail(self, x: Any, upper: bool) -> Real:
        return self.law._tail(x, upper)

    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        return self.law._tails(self._units(x), upper, logarithm)

    def _quantile(self, level: Real, upper: bool) -> Any:
        return self._value(self.law._quantile(level, upper))

    def _quantiles(self, q: Any, upper: bool) -> Any:
        return self._doubles(self.law._quantiles(q, upper))

    def _new_sampler(self) -> Sampler:
        return lambda size, rng: self._doubles(self.law.sample(size, rng=rng))
