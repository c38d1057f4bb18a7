"""Ball arithmetic over arrays, so that a formula in pairs of doubles carries its own error bound.

Each operation adds to the radius what `pairs` loses, and `_FLOOR` for whatever underflows. An
overflow or an argument out of range leaves a NaN or an infinity, which rounds to NaN. The radii are
themselves rounded, and leave out factors of 1 + 2^-20. `nearest` allows 1% for all of those.
"""

from typing import Any

import numpy as np
from flint import arb

from montmort.numerics.doubles import pairs, rounding
from montmort.numerics.doubles.pairs import Pair
from montmort.real import to_ball

_FLOOR = 2.0**-1000
_LOST, _NARROW = 2.0**-100, 2.0**-21


class Balls:
    """Numbers that are each within `radius` of `middle`. The other operand may be a scalar."""

    __slots__ = ("middle", "radius")

    def __init__(self, middle: Pair, radius: Any) -> None:
        self.middle, self.radius = middle, radius

    @classmethod
    def about(cls, middle: Pair, share: Any = _LOST, radius: Any = 0.0) -> "Balls":
        """With this `share` of the middle as a further error."""
        return cls(middle, share * abs(middle.value) + (radius + _FLOOR))

    @classmethod
    def of(cls, x: Any) -> "Balls":
        """From an Arb ball, or from a rational at the working precision."""
        if isinstance(x, Balls):
            return x
        ball = x if isinstance(x, arb) else to_ball(x)
        return cls.about(Pair.of_ball(ball), radius=float(ball.rad()))

    def __getitem__(self, places: Any) -> "Balls":
        value, correction, radius = np.broadcast_arrays(
            self.middle.value, self.middle.correction, self.radius
        )
        return Balls(Pair(value[places], correction[places]), radius[places])

    def __add__(self, other: Any) -> "Balls":
        other = Balls.of(other)
        # `_LOST` of one term and of the sum is more than 2^-102 of both terms.
        radius = self.radius + (other.radius + _LOST * abs(other.middle.value))
        return Balls.about(self.middle + other.middle, radius=radius)

    def __sub__(self, other: Any) -> "Balls":
        return self + -Balls.of(other)

    def __neg__(self) -> "Balls":
        return Balls(self.middle.times(-1), self.radius)

    def __mul__(self, other: Any) -> "Balls":
        other = Balls.of(other)
        radius = self.radius * (abs(other.middle.value) + other.radius)
        radius = radius + abs(self.middle.value) * other.radius
        return Balls.about(self.middle * other.middle, radius=radius)

    def __truediv__(self, other: "Balls") -> "Balls":
        radius = (self.radius + _FLOOR) / abs(other.middle.value)
        return Balls.about(self.middle / other.middle, _LOST + other.share(), radius)

    def times(self, factor: Any) -> "Balls":
        """The product with signs, or with powers of two that are at most 1."""
        return Balls(self.middle.times(factor), self.radius * abs(factor) + _FLOOR)

    def share(self) -> Any:
        """The relative error. It is infinite unless the ball is narrow and above 0."""
        size = self.middle.value
        return np.where(self.radius < _NARROW * size, self.radius / size, np.inf)

    def log(self) -> "Balls":
        logs, slip = pairs.log(self.middle)
        return Balls(logs, slip + self.share() + _FLOOR)

    def log1p(self) -> "Balls":
        """From -1/2 up."""
        x, (logs, slip) = self.middle.value, pairs.log1p(self.middle)
        moved = (self.radius + _LOST * abs(x)) / (1 + x)
        return Balls(logs, np.where((x > -0.5) & (moved < _NARROW), slip + moved + _FLOOR, np.inf))

    def exp(self) -> "Balls":
        mantissa, exponent = pairs.exp(self.middle)
        is_held = (abs(self.middle.value) < 700) & (self.radius < _NARROW)
        share = np.where(is_held, self.radius + pairs.EXP_ERROR, np.inf)
        return Balls.about(mantissa.shifted(exponent), share)

    def tail(self, base: Any, upper: bool) -> "Balls":
        """The cdf, which is `base` plus these, or else 1 less that. `base` is 0, 1/2 or 1."""
        return (-self if upper else self) + Balls(Pair(1 - base if upper else base), 0.0)

    def nearest(self) -> rounding.Floats:
        """The nearest doubles, or NaN where in doubt, as it always is near the subnormals."""
        return rounding.nearest(self.middle, 1.01 * self.radius)
