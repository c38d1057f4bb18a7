"""Laws with no atoms."""

import math
from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from montmort.errors import InvalidArgument
from montmort.laws.base.arguments import is_array, to_point
from montmort.laws.base.discrete import load_arrays
from montmort.laws.base.law import Law, Sampler
from montmort.laws.base.signatures import Quantiles, gives_log, gives_real
from montmort.numerics.crossing import crossing
from montmort.real import Real, certified, is_symbolic, log, plain


class ContinuousLaw(Law):
    """A law on an interval, with no mass at any one point. Its quantiles are `Real`s.

    A subclass gives `_support`, `_density`, `_tail`, `mean` and `variance`. Quantiles, arrays and
    samples follow from those, and `_inverse` and `_new_sampler` can make them quicker.

    >>> class Triangle(mm.ContinuousLaw):
    ...     def _support(self): return 0, 1
    ...     def _density(self, x): return 2 * x
    ...     def _tail(self, x, upper): return mm.Real(1 - x**2 if upper else x**2)
    ...     def mean(self): return mm.Real("2/3")
    ...     def variance(self): return mm.Real("1/18")
    >>> Triangle().median().digits(20)
    '0.70710678118654752440'
    """

    if TYPE_CHECKING:  # `Any` is for the infinity at an end.
        icdf: Quantiles[Real | Any]
        iccdf: Quantiles[Real | Any]
        median: Callable[[], Real | Any]

    @gives_real
    def pdf(self, x: Any) -> Any:
        """The density at `x`; the float inf at an end where it is unbounded.

        `x` is a number or an array. With SymPy symbols, this is the formula on the support.

        >>> mm.Normal(mean=0, standard_deviation=1).pdf(0).digits(10)
        '0.3989422804'
        """
        if is_symbolic(x):
            return self._density(x)
        if self._has_symbols:
            return self._symbolic_density(to_point(x, "x"))
        if is_array(x):
            return self._densities(x, logarithm=False)
        (low, high), point = self._ends, to_point(x, "x")
        if type(point) is float or not low <= point <= high:
            return Real(0)
        # A `Real` that only turns out to be an end is given as that end.
        density = self._density(Real(low if point == low else high if point == high else point))
        return density if type(density) is Real or density == math.inf else Real(density)

    @gives_log
    def logpdf(self, x: Any) -> Any:
        """The natural log of `pdf(x)`, or the float -inf for log 0.

        >>> mm.Exponential(rate=1).logpdf([-1, 2000])
        array([  -inf, -2000.])
        """
        if is_array(x) and not self._has_symbols:
            return self._densities(x, logarithm=True)
        density = self.pdf(x)
        if isinstance(density, float):
            return density
        return -math.inf if density == 0 else log(density)

    def quick_cdf(self, x: Any) -> Any:
        """The cdf at `x` in float64, right to within `cdf_error`. It refuses no point.

        >>> mm.NomadDistance(nomads=1, informed=0).quick_cdf([1.0]).round(6)
        array([0.333333])
        """
        return self._tails(x, False, False)[()]

    @property
    def cdf_error(self) -> float:
        """A bound on the absolute error of `quick_cdf`.

        >>> mm.NomadDistance(nomads=1, informed=0).cdf_error < 1e-9
        True
        """
        return 2.0**-53

    def _density(self, x: Any) -> Any:
        """For a symbol, or a `Real` in the support or at its end, where it may be the float inf."""
        raise InvalidArgument(f"{self!r} has no known density; use its cdf")

    def _symbolic_density(self, x: Any) -> Any:
        import sympy

        low, high = self._support()
        is_outside = (not is_symbolic(low) and x < low) or (not is_symbolic(high) and x > high)
        return sympy.S.Zero if is_outside or type(x) is float else self._density(Real(x))

    @abstractmethod
    def _tail(self, x: Fraction | Real, upper: bool) -> Real:
        """P(X > x) if `upper`, else P(X ≤ x), for low < x < high."""

    def _inverse(self, level: Fraction | Real, upper: bool) -> Real:
        """The x at which that tail is `level`, which is above 0 and at most about 1/2."""
        return certified(self._inverse_ball, level, upper)

    def _inverse_ball(self, level: Fraction | Real, upper: bool) -> Any:
        return crossing(
            lambda x: self._tail(x, upper), self._density, Real(level), upper, self._ends
        )

    def _place(self, x: Any) -> Any:
        (low, high), point = self._ends, to_point(x, "x")
        if type(point) is float:
            return point
        if type(low) is not float and point <= low:
            return -math.inf
        if type(high) is not float and point >= high:
            return math.inf
        return Fraction(point) if type(point) is int else point

    def _quantile(self, level: Real, upper: bool) -> Any:
        if level.ball(8) > 0.5:
            level, upper = 1 - level, not upper
        end = self._ends[upper]
        if not level:
            return end if type(end) is float else Real(end)
        return self._inverse(plain(level), upper)

    def _densities(self, x: Any, logarithm: bool) -> Any:
        return load_arrays().one_by_one(self.logpdf if logarithm else self.pdf, x)

    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        return load_arrays().one_by_one(
            partial(self._either_tail, upper=upper, logarithm=logarithm), x
        )

    def _quantiles(self, q: Any, upper: bool) -> Any:
        return load_arrays().one_by_one(partial(self._either_quantile, upper=upper), q)

    def _new_sampler(self) -> Sampler:
        # The middles of 2^52 equal cells, so that no draw is an end of the support.
        return lambda size, rng: self.icdf((rng.integers(2**52, size=size) + 0.5) / 2**52)
