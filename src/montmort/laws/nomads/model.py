"""What the law needs from each of its two routes."""

from abc import ABC, abstractmethod
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from flint import arb, ctx

from montmort.numerics.search import least

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Doubles: TypeAlias = "NDArray[np.float64]"

ROUNDING = 2.0**-46  # 128 units, where a unit is the most that one rounding changes a double.


class Model(ABC):
    """Balls that contain the true values for the distance D, and a fast form for arrays."""

    @abstractmethod
    def ccdf(self, distance: arb) -> arb:
        """P(D > distance), for an exact distance from 0 to 2."""

    @abstractmethod
    def moment(self, order: int) -> arb:
        """E D or E D²."""

    @abstractmethod
    def doubles(self, distances: Doubles, upper: bool) -> tuple[Doubles, Doubles]:
        """The cdf, or with `upper` the ccdf, from 0 to 2, and a bound on each entry's error."""

    @property
    @abstractmethod
    def doubles_error(self) -> float:
        """A bound on the error of any entry."""

    def iccdf(self, q: arb) -> arb:
        """From a distance where the ccdf is surely above q to one where it is surely below."""
        unit = arb((1, 1 - ctx.prec))  # Each multiple up to 2 is exact at the working precision.
        ccdf, most = cache(lambda units: self.ccdf(units * unit)), 2**ctx.prec
        low = least(lambda units: not ccdf(units) > q, 1, most) - 1
        return (low * unit).union(least(lambda units: ccdf(units) < q, 1, most) * unit)
