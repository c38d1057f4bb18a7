"""The public methods of every law on the integers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from types import ModuleType
from typing import Any, ClassVar

from flint import arb

from montmort.errors import InvalidArgument
from montmort.laws.base import quantiles
from montmort.laws.base.arguments import is_array, locate, shaped_sample
from montmort.laws.base.law import Law, cached
from montmort.real import Real, is_symbolic, log, sqrt


class DiscreteLaw(Law, ABC):
    """A law on the integers. A scalar gives a `Real`; an array gives correctly rounded float64.

    A subclass gives `_support`, `_mass`, `_tail`, `mean` and `variance`. Its hooks are only called
    with whole numbers inside a support of two points or more. `Finite` alone has other values.
    """

    # True if mass(k)² ≥ mass(k-1)·mass(k+1) throughout, and the support has no holes.
    log_concave: ClassVar[bool] = False

    def pmf(self, k: Any) -> Any:
        """P(X = k). With SymPy symbols, the closed form that holds on the support."""
        if is_symbolic(k, *self._parameters.values()):
            return self._symbolic_mass(k)
        if is_array(k):
            return load_tables().masses(self, k, logarithm=False)
        if not self.is_possible(k):
            return Real(0)
        low, high = self._ends
        return Real(1) if low == high else self._mass(self._locate(k)[0])

    def cdf(self, k: Any) -> Any:
        """P(X ≤ k)."""
        return self._either_tail(k, upper=False)

    def ccdf(self, k: Any) -> Any:
        """P(X > k)."""
        return self._either_tail(k, upper=True)

    def logpmf(self, k: Any) -> Any:
        """log P(X = k); the float -inf where k is impossible."""
        if is_array(k):
            return load_tables().masses(self, k, logarithm=True)
        mass = self.pmf(k)
        has_symbols = is_symbolic(k, *self._parameters.values())
        return log(mass) if (mass != 0 if has_symbols else self.is_possible(k)) else -math.inf

    def logcdf(self, k: Any) -> Any:
        """log P(X ≤ k); the float -inf below the support."""
        return self._either_tail(k, upper=False, logarithm=True)

    def logccdf(self, k: Any) -> Any:
        """log P(X > k); the float -inf from the top of the support."""
        return self._either_tail(k, upper=True, logarithm=True)

    def icdf(self, q: Any) -> Any:
        """The least k in the support with cdf(k) ≥ q."""
        return self._quantile(q, upper=False)

    def iccdf(self, q: Any) -> Any:
        """The least k in the support with ccdf(k) ≤ q."""
        return self._quantile(q, upper=True)

    def median(self) -> Any:
        """icdf(1/2)."""
        return self.icdf("1/2")

    @abstractmethod
    def mean(self) -> Any:
        """E[X]."""

    @abstractmethod
    def variance(self) -> Any:
        """E[(X - E[X])²]."""

    def standard_deviation(self) -> Any:
        """The square root of the variance."""
        return sqrt(self.variance())

    def support(self) -> tuple[int, Any]:
        """The least and the greatest possible value; the float inf if there is no greatest."""
        return self._ends

    def is_possible(self, k: Any) -> Any:
        """Whether P(X = k) > 0, exactly."""
        if is_array(k):
            return load_tables().possible(self, k)
        low, high = self._ends
        point, is_whole = self._locate(k)
        return is_whole and low <= point <= high and (low == high or self._is_possible(point))

    def sample(self, shape: Any = (), *, rng: Any = None) -> Any:
        """Draws: an `int`, or an array of this shape. `rng` is a seed or a Generator."""
        return shaped_sample(self._sampler, shape, rng)

    @abstractmethod
    def _support(self) -> tuple[int, Any]:
        """The least and the greatest possible value."""

    @abstractmethod
    def _mass(self, k: int) -> Real:
        """P(X = k), for a possible k."""

    @abstractmethod
    def _tail(self, k: int, upper: bool) -> Real:
        """P(X > k) if `upper`, else P(X ≤ k), for low ≤ k < high."""

    def _locate(self, k: Any) -> tuple[Any, bool]:
        """The point at or below k, and whether it is k; -inf or inf outside the support."""
        return locate(k, *self._ends)

    def _is_possible(self, k: int) -> bool:
        return True

    def _masses(self, ks: range) -> list[arb]:
        """Balls at the working precision for a run of consecutive points, 0 in the holes."""
        return [self._mass(k).ball() if self._is_possible(k) else arb(0) for k in ks]

    def _quotients(self, ks: Any, upper: bool | None) -> Any:
        """Doubles for an array of masses (`upper` is None) or tails, if each is one division."""
        return None

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        """The closed form of the mass, for symbols in k or in the parameters."""
        raise InvalidArgument(f"the mass of {self!r} has no closed form; give numbers, not symbols")

    @cached
    def _centre(self) -> int:
        """A point near the middle: the tail that leads away from it is the small one."""
        low, high = self._ends
        return int(min(max(math.floor(self.mean() + Real(2) ** -1 + _NUDGE), low), high))

    def _guess_quantile(self, level: Real, upper: bool) -> int:
        """Where a tail might equal `level`, which is at most 1/2. Any answer is safe."""
        return quantiles.normal_guess(self._centre, self.variance(), level, upper)

    @cached
    def _sampler(self) -> Callable[[int, Any], Any]:
        """A function from (size, Generator) to a flat array of draws."""
        from montmort.laws.base.sampling import sampler

        return sampler(self)

    @cached
    def _ends(self) -> tuple[int, Any]:
        if is_symbolic(*self._parameters.values()):
            raise InvalidArgument(f"with symbols, {self!r} has only its mean, variance and mass")
        return self._support()

    def _symbolic_mass(self, k: Any) -> Any:
        import sympy

        if not is_symbolic(k):
            k, is_whole = locate(k, 0, math.inf)
            if k < 0 or not is_whole:
                return sympy.S.Zero
        return self._mass_formula(sympy, sympy.sympify(k))

    def _quantile(self, q: Any, upper: bool) -> Any:
        return (load_tables() if is_array(q) else quantiles).quantile(self, q, upper)

    def _either_tail(self, k: Any, upper: bool, logarithm: bool = False) -> Any:
        if is_array(k):
            return load_tables().tails(self, k, upper, logarithm)
        low, high = self._ends
        point, _ = self._locate(k)
        if low <= point < high:
            tail = self._tail(point, upper)
            return log(tail) if logarithm else tail
        if (point < low) == upper:
            return Real(0 if logarithm else 1)
        return -math.inf if logarithm else Real(0)


# Keeps the rounding of a mean such as 3/2 away from a tie.
_NUDGE = 2.0**-20 / 3


def load_tables() -> ModuleType:
    """Imported on demand, so that a scalar does not wait for NumPy."""
    from montmort.laws.base import arrays

    return arrays
