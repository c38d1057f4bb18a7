"""Laws on the integers."""

import math
from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import update_wrapper
from itertools import accumulate
from types import ModuleType
from typing import TYPE_CHECKING, Any

from flint import arb

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base import quantiles
from montmort.laws.base.arguments import is_array, locate
from montmort.laws.base.law import Law, Sampler
from montmort.laws.base.operators import Operators
from montmort.laws.base.record import cached
from montmort.laws.base.signatures import Quantiles, gives_log, gives_real, gives_truth
from montmort.numerics.mass_ratios import MassRatios, Steps
from montmort.parameters import shown
from montmort.real import Real, is_symbolic, log, working_precision

MAX_SUMMED = 100_000
MAX_WRITTEN = 10_000


def _at_k(method: Any) -> Any:
    """The same method, with its point called k."""

    def at(self: Law, k: Any) -> Any:
        return method(self, k)

    del update_wrapper(at, method).__wrapped__  # It would give `inspect` the old signature.
    return at


class DiscreteLaw(Law, Operators):
    """A law on the integers. A scalar gives a `Real`; an array gives correctly rounded float64.

    A subclass gives `_support` and `_mass`, and the rest is summed from those. On a support of
    over 100,000 points it gives `_tail`, `mean` and `variance` too. Its hooks are only called with
    whole numbers inside a support of two points or more. `Finite` alone has other values.

    >>> class LargerOfTwoDice(mm.DiscreteLaw):
    ...     def _support(self): return 1, 6
    ...     def _mass(self, k): return mm.Real(2 * k - 1) / 36
    >>> LargerOfTwoDice().mean().fraction(), LargerOfTwoDice().median()
    (Fraction(161, 36), 5)
    """

    # True if mass(k)² ≥ mass(k-1)·mass(k+1) throughout, and the support has no holes.
    log_concave = False

    if TYPE_CHECKING:  # `Any` is for the infinity at an end, and the fractions of a `Finite`.
        icdf: Quantiles[int | Any]
        iccdf: Quantiles[int | Any]
        median: Callable[[], int | Any]
    else:
        cdf, ccdf, logcdf, logccdf = map(_at_k, (Law.cdf, Law.ccdf, Law.logcdf, Law.logccdf))

    @gives_real
    def pmf(self, k: Any) -> Any:
        """P(X = k), for a real `k` or an array. With SymPy symbols, the formula on the support.

        >>> mm.Binomial(n=4, p="1/2").pmf([1, 1.5, 2])
        array([0.25 , 0.   , 0.375])
        """
        if self._has_symbols or is_symbolic(k):
            return self._symbolic_mass(k)
        if is_array(k):
            return self._mass_array(k, logarithm=False)
        point = self._possible_point(k)
        return Real(0) if point is None else self._sure_mass(point)

    @gives_log
    def logpmf(self, k: Any) -> Any:
        """The natural log of `pmf(k)`, or the float -inf where `k` is impossible.

        >>> mm.Poisson(rate=1).logpmf(10**6).digits(10)
        '-12815519.38'
        """
        if is_array(k):
            return self._mass_array(k, logarithm=True)
        if self._has_symbols or is_symbolic(k):
            mass = self._symbolic_mass(k)
            return log(mass) if mass != 0 else -math.inf
        point = self._possible_point(k)
        return -math.inf if point is None else log(self._sure_mass(point))

    @gives_truth
    def is_possible(self, k: Any) -> Any:
        """Whether P(X = k) > 0, exactly, for a real `k` or an array.

        >>> mm.FixedPoints(n=4).is_possible(3)
        False
        """
        if is_array(k):
            return self._arrays().possible(self, k)
        return self._possible_point(k) is not None

    def table(self) -> dict[Any, Fraction]:
        """Each possible value, in increasing order, with its probability as a `Fraction`.

        >>> mm.Binomial(n=1, p="1/3").table()
        {0: Fraction(2, 3), 1: Fraction(1, 3)}
        """
        low, high = self._ends
        if high - low >= MAX_SUMMED:
            raise LimitExceeded(f"a table of {self!r} is past the limit of {MAX_SUMMED:,} rows")
        return {k: self.pmf(k).fraction() for k in range(low, high + 1) if self.is_possible(k)}

    def mass_balls(self, ks: range) -> list[arb]:
        """Arb balls at the working precision for the masses at `ks`, a run within the support.

        This is for sums inside `montmort.real.certified`, and far quicker than a `pmf` for each.

        >>> sum(mm.Binomial(n=4, p="1/2").mass_balls(range(2))).contains(0.3125)
        True
        """
        return self._masses(ks)

    def mass_ratios(self, k: int) -> MassRatios | None:
        """P(X = k + t)/P(X = k) as a power over factorials in t, for a possible `k`; or None.

        >>> next(mm.Poisson(rate=3).mass_ratios(4).ratios())
        (3, 5)
        """
        return None

    def mean(self) -> Real | Any:
        return sum((k * mass for k, mass in self._listed.items()), Real(0))

    def variance(self) -> Real | Any:
        mean = self.mean()
        return sum(((k - mean) ** 2 * mass for k, mass in self._listed.items()), Real(0))

    @abstractmethod
    def _mass(self, k: int) -> Any:
        """P(X = k), as a `Real` or any exact number. With a `_tail`, k is always possible."""

    def _tail(self, k: int, upper: bool) -> Real:
        """P(X > k) if `upper`, else P(X ≤ k), for low ≤ k < high."""
        below, above = self._running_sums
        tail: Real = above[self._ends[1] - k - 1] if upper else below[k - self._ends[0]]
        return tail

    def _is_possible(self, k: int) -> bool:
        return not self._is_summed or self._listed[k] != 0

    def _masses(self, ks: range) -> list[arb]:
        """Balls at the working precision for a run of consecutive points, 0 in the holes."""
        return [Real(self._mass(k)).ball() if self._is_possible(k) else arb(0) for k in ks]

    def _steps(self, k: int) -> Steps | None:
        """The ratios of neighbouring masses from k up, if they have that form."""
        terms = self.mass_ratios(k)
        return None if terms is None else terms.as_steps()

    def _closed_form(self, ks: Any, upper: bool | None, logarithm: bool) -> Any:
        """Masses (`upper` is None) or tails at sorted points, rounded or NaN; or None."""
        return None

    def _guess_quantiles(self, levels: Any, upper: bool) -> Any:
        """Whole doubles that are nearly always the quantiles, or None. Any answer is safe."""
        return None

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        """The closed form of the mass, for symbols in k or in the parameters."""
        raise InvalidArgument(f"the mass of {self!r} has no closed form; give numbers, not symbols")

    @cached
    def _centre(self) -> int:
        """A point near the middle: the tail that leads away from it is the small one."""
        low, high = self._ends
        return int(min(max(math.floor(self.mean() + Real(2) ** -1 + _NUDGE), low), high))

    @cached
    def _central_ratios(self) -> MassRatios | None:
        """The `mass_ratios` at the centre, if they have a factorial, and so make a bell."""
        terms = self.mass_ratios(self._centre)
        return terms if terms and terms.rising + terms.falling else None

    def _guess_quantile(self, level: Real, upper: bool) -> int:
        """Where a tail might equal `level`, which is at most 1/2. Any answer is safe."""
        return quantiles.normal_guess(self._centre, self.variance(), level, upper)

    @property
    def _is_summed(self) -> bool:
        return type(self)._tail is DiscreteLaw._tail

    @cached
    def _listed(self) -> dict[int, Real]:
        """Every mass, for a law that leaves its tails or its moments to be summed."""
        low, high = self._support()
        if high - low >= MAX_SUMMED:
            raise LimitExceeded(
                f"the support of {self!r} is past the limit of {MAX_SUMMED:,} masses that are "
                "summed; give the law its own _tail, mean and variance"
            )
        mass = self._mass if self._is_summed else self.pmf
        masses = {k: Real(mass(k) if low < high else 1) for k in range(low, high + 1)}
        with working_precision(128):
            balls = [x.ball() for x in masses.values()]
            excess = sum(balls, arb(-1))
            if any(x < 0 for x in balls) or not excess.contains(0):
                raise InvalidArgument(
                    f"the masses of {self!r} must be at least 0 and add up to 1, but the least is "
                    f"{min(map(float, balls)):.3g} and the total is off by {float(excess):.3g}"
                    + "; give exact numbers, or floats to Finite"
                    * (0 < abs(excess) < 1e-6)
                )
        return masses

    @cached
    def _running_sums(self) -> tuple[list[Real], list[Real]]:
        masses = [self._listed[k] for k in range(self._ends[0], self._ends[1] + 1)]
        return list(accumulate(masses)), list(accumulate(reversed(masses)))

    def _true_support(self) -> tuple[Any, Any]:
        if not self._is_summed:
            return self._support()
        ks = list(self._listed)
        return next(filter(self._is_possible, ks)), next(filter(self._is_possible, ks[::-1]))

    def _locate(self, k: Any) -> tuple[Any, bool]:
        """The point at or below k, and whether it is k; -inf or inf outside the support."""
        return locate(k, *self._ends)

    def _possible_point(self, k: Any) -> Any:
        (low, high), (point, is_whole) = self._ends, self._locate(k)
        return point if is_whole and (low == high or self._is_possible(point)) else None

    def _sure_mass(self, point: Any) -> Real:
        mass = 1 if self._ends[0] == self._ends[1] else self._mass(point)
        return mass if type(mass) is Real else Real(mass)

    def _place(self, x: Any) -> Any:
        point = self._locate(x)[0]
        return math.inf if point == self._ends[1] else point

    def _symbolic_mass(self, k: Any) -> Any:
        import sympy

        if not is_symbolic(k):
            k, is_whole = locate(k, 0, math.inf)
            if k < 0 or not is_whole:
                return sympy.S.Zero
        return self._mass_formula(sympy, sympy.sympify(writable("k", k)))

    def _quantile(self, level: Real, upper: bool) -> Any:
        return quantiles.quantile(self, level, upper)

    def _arrays(self) -> ModuleType:
        """The module that has `possible`, `masses`, `tails` and `quantile` for this law."""
        return load_arrays()

    def _mass_array(self, k: Any, logarithm: bool) -> Any:
        return self._arrays().masses(self, k, logarithm)

    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        return self._arrays().tails(self, x, upper, logarithm)

    def _quantiles(self, q: Any, upper: bool) -> Any:
        return self._arrays().quantile(self, q, upper)

    def _new_sampler(self) -> Sampler:
        from montmort.laws.base.sampling import sampler

        return sampler(self)


# Keeps the rounding of a mean such as 3/2 away from a tie.
_NUDGE = 2.0**-20 / 3


def writable(name: str, value: Any, limit: int = MAX_WRITTEN) -> Any:
    """A count whose factorial or power SymPy will multiply out in a formula; or a symbol."""
    if not is_symbolic(value) and value > limit:
        raise LimitExceeded(f"{name} is {shown(value)}; beside a symbol, the limit is {limit:,}")
    return value


def load_arrays() -> ModuleType:
    """Imported on demand, so that a scalar does not wait for NumPy."""
    from montmort.laws.base import arrays

    return arrays
