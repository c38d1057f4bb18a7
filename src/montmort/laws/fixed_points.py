"""Fixed points of a random permutation, and the derangements behind them."""

from collections.abc import Iterator
from itertools import repeat
from types import ModuleType
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from montmort.laws.base.record import cached
from montmort.laws.kernel_law import KernelLaw
from montmort.numerics.ratio_sums import Ratios, exact_sum, factorial, log2_factorial, split_sum
from montmort.parameters import Number, count
from montmort.real import Real, certified, exp, is_symbolic, or_symbol, require_exact_size

_MAX_WRITTEN = 1000
_MAX_WRITTEN_TERMS = 50


def exact_subfactorial(n: int) -> fmpz:
    """!n = n!·Σ (-1)ⁱ/i! over i ≤ n, with the terms paired: 1/i! - 1/(i + 1)! = i/(i + 1)!."""
    require_exact_size(log2_factorial(n))
    if n < 2:
        return fmpz(1 - n)
    if n % 2 == 0:
        return n * exact_subfactorial(n - 1) + 1
    return (n - 1) * split_sum((1, i * (i + 3)) for i in range(2, n - 1, 2))[0]


def _mass_ratios(start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The ratios of the terms (-1)ⁱ/i! from i = start to stop."""
    return zip(repeat(-1), range(start + 1, stop + 1))


def _alternating_sum(ratios: Ratios) -> arb:
    """1 + r₁ + r₁r₂ + ... for ratios in [-1, 0): what is left out is under the last term added."""
    negligible = arb((1, -ctx.prec - 4))
    term = total = arb(1)
    for top, bottom in ratios:
        term = term * top / bottom
        total += term
        if abs(term) < negligible:
            return total + arb(0, negligible)
    return total


def _over_factorial(k: int) -> arb:
    return arb(k + 1).rgamma()


def _gap_ball(n: int) -> arb:
    """!n/n! - 1/e: minus the terms of Σ (-1)ⁱ/i! past n."""
    rest = _alternating_sum(_mass_ratios(n + 1, n + ctx.prec + 9)) * _over_factorial(n + 1)
    return -rest if n % 2 else rest


class FixedPoints(KernelLaw):
    """The number of items that a uniformly random permutation of `n` leaves in place.

    n - 1 is impossible. Inclusion-exclusion gives both the mass and the upper tail as alternating
    sums whose terms shrink, over i from 0 to n - k:

        P(X = k) = 1/k! · Σ (-1)ⁱ/i!        P(X ≥ k) = 1/k! · Σ (-1)ⁱ/i! · k/(k + i)

    >>> mm.FixedPoints(n=5).pmf(0).fraction()
    Fraction(11, 30)
    """

    n: int

    def __init__(self, n: Number) -> None:
        super().__init__(n=or_symbol(count, "n", n))

    def mean(self) -> Real | Any:
        return self._one_from(1)

    def variance(self) -> Real | Any:
        return self._one_from(2)

    def _one_from(self, least: int) -> Any:
        if not is_symbolic(self.n):
            return Real(int(self.n >= least))
        import sympy

        return sympy.Piecewise((1, self.n >= least), (0, True))

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        others = self.n - k
        return sympy.subfactorial(others) / (sympy.factorial(k) * sympy.factorial(others))

    def _support(self) -> tuple[int, int]:
        return int(self.n == 1), self.n

    def _is_possible(self, k: int) -> bool:
        return k != self.n - 1

    @cached
    def _centre(self) -> int:
        return min(self.n, 1)

    def _mass_ball(self, k: int) -> arb:
        if self.n - k > ctx.prec:  # The sum is within 1/(n - k + 1)! of 1/e.
            return (arb(-1).exp() + arb(0, (1, -ctx.prec))) * _over_factorial(k)
        return _alternating_sum(_mass_ratios(0, self.n - k)) * _over_factorial(k)

    def _exact_mass(self, k: int) -> fmpq:
        require_exact_size(log2_factorial(k) + log2_factorial(self.n - k))
        return exact_sum(_mass_ratios(0, self.n - k)) / factorial(k)

    def _written_mass(self, k: int) -> Real | None:
        return self._mass_about_limit(k) if k <= _MAX_WRITTEN else None

    def _written_tail(self, k: int, upper: bool) -> Real | None:
        if k > _MAX_WRITTEN_TERMS:
            return None
        below: Real = sum(map(self._mass_about_limit, range(k + 1)), Real(0))
        return 1 - below if upper else below

    def _mass_about_limit(self, k: int) -> Real:
        return Real(exp(-1) + certified(_gap_ball, self.n - k)) / factorial(k)

    def _tail(self, k: int, upper: bool) -> Real:
        # The tails are the same on both sides of the hole.
        return super()._tail(k + (k == self.n - 2), upper)

    def _tail_ratios(self, k: int) -> Ratios:
        return ((1 - k - i, i * (k + i)) for i in range(1, self.n - k + 1))

    def _tail_ball(self, k: int, upper: bool) -> arb:
        above = _alternating_sum(self._tail_ratios(k + 1)) * _over_factorial(k + 1)
        return above if upper else 1 - above

    def _exact_tail(self, k: int, upper: bool) -> fmpq:
        require_exact_size(log2_factorial(self.n))
        above = exact_sum(self._tail_ratios(k + 1)) / factorial(k + 1)
        return above if upper else 1 - above
