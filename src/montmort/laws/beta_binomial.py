"""The beta-binomial law."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from types import ModuleType
from typing import Any

from flint import arb, ctx, fmpq

from montmort.laws.base.discrete import writable
from montmort.laws.base.record import cached
from montmort.laws.continuous.smooth import shape
from montmort.laws.hypergeometric import Hypergeometric
from montmort.laws.kernel_law import KernelLaw
from montmort.numerics.beta_race import smaller_beta
from montmort.numerics.mass_ratios import Steps
from montmort.numerics.ratio_sums import choose, exact_rising, exact_sum, falling_sum
from montmort.parameters import MAX_COUNT, Number, count
from montmort.real import (
    Real,
    extra_precision,
    lift,
    or_symbol,
    require_exact_size,
    to_ball,
    to_fmpq,
)

_TERMS_PER_BIT, _VARIANCE_PER_BIT = 4, 600
_MAX_FACTORS = 300  # SymPy writes out a rising factorial, in quadratic time.


class BetaBinomial(KernelLaw):
    """The successes in `n` trials whose common chance is itself drawn from Beta(`a`, `b`).

    It is also the law of Pólya's urn, and of a binomial count under a beta prior or posterior.

    >>> mm.BetaBinomial(n=10, a=2, b=3).cdf(4).fraction()
    Fraction(85, 143)
    """

    n: int
    a: Fraction
    b: Fraction

    def __init__(self, n: Number, a: Number, b: Number) -> None:
        super().__init__(n=or_symbol(count, "n", n), a=shape("a", a), b=shape("b", b))

    def mean(self) -> Real | Any:
        return lift(self.n) * self.a / (self.a + self.b)

    def variance(self) -> Real | Any:
        size = self.a + self.b
        return self.mean() * self.b * (size + self.n) / (size * (size + 1))

    @cached
    def log_concave(self) -> bool:
        return min(self.a, self.b) >= 1

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        n, a, b = map(sympy.sympify, (writable("n", self.n, _MAX_FACTORS), self.a, self.b))
        writable("k", k, _MAX_FACTORS)
        if (ways := sympy.binomial(n, k)) == 0:
            return ways
        return ways * sympy.rf(a, k) * sympy.rf(b, n - k) / sympy.rf(a + b, n)

    def _support(self) -> tuple[int, int]:
        return 0, self.n

    @cached
    def _centre(self) -> int:
        return round(self.n * self.a / (self.a + self.b))

    def _is_symmetric(self) -> bool:
        return self.a == self.b

    def _mass_ball(self, k: int) -> arb:
        with extra_precision((self.n + math.ceil(self.a + self.b)).bit_length() + 16):
            n, a, b = self.n, to_ball(self.a), to_ball(self.b)
            above = (arb(n + 1), a + k, b + (n - k), a + b)
            below = (arb(k + 1), arb(n - k + 1), a + b + n, a, b)
            return (sum(map(arb.lgamma, above)) - sum(map(arb.lgamma, below), arb(0))).exp()

    def _ratios(self, k: int, upper: bool) -> Iterator[tuple[int, int]]:
        """Each mass over the one before, from k to the upper or the lower end."""
        n, unit = self.n, math.lcm(self.a.denominator, self.b.denominator)
        a, b = int(self.a * unit), int(self.b * unit)
        if not upper:
            k, a, b = n - k, b, a
        return (((n - j) * (j * unit + a), (j + 1) * ((n - j - 1) * unit + b)) for j in range(k, n))

    def _masses(self, ks: range) -> list[arb]:
        mass, ratios = self._mass_ball(ks[0]), zip(ks[1:], self._ratios(ks[0], True), strict=False)
        return [mass] + [mass := mass * top / bottom for _, (top, bottom) in ratios]

    def _steps(self, k: int) -> Steps:
        n, a, b = self.n, self.a, self.b
        return Steps(Fraction(1), [(n - k, -1), (a + k, 1)], [(b + n - k - 1, -1), (k + 1, 1)])

    def _tail_ball(self, k: int, upper: bool) -> arb:
        n, a, b = self.n, self.a, self.b
        if lowest := self._among_the_lowest(k):
            return (lowest.ccdf(k) if upper else lowest.cdf(k)).ball()
        if (n - k if upper else k) < _TERMS_PER_BIT * ctx.prec or self._is_narrow():
            with extra_precision(ctx.prec.bit_length() + 4):
                return self._mass_ball(k + upper) * self._sum(self._ratios(k + upper, upper))
        # At most k trials succeed if the chance is below the (k + 1)-th of n uniform points.
        return smaller_beta(b, a, n - k, k + 1) if upper else smaller_beta(a, b, k + 1, n - k)

    def _among_the_lowest(self, k: int) -> Hypergeometric | None:
        """A law with the same tails at k, if the shapes are whole.

        Of n + a + b - 1 uniform points, the trials are n, and the chance is the a-th of the rest.
        At most k trials lie below it if at most k are among the lowest a + k points.
        """
        n, a, b = self.n, self.a, self.b
        is_whole = a.denominator == b.denominator == 1 and n + a + b <= MAX_COUNT
        return Hypergeometric(n + a + b - 1, a + k, n) if is_whole else None

    def _is_narrow(self) -> bool:
        """Whether the masses are close to a normal curve, and quicker to add than to integrate."""
        if min(self.a, self.b) < max(ctx.prec / 4, 1):
            return False
        n, a, b = self.n, float(self.a), float(self.b)
        return n * (1 + n / (a + b)) / (2 + a / b + b / a) < _VARIANCE_PER_BIT * ctx.prec

    def _sum(self, ratios: Iterator[tuple[int, int]]) -> arb:
        """1 + r₁ + r₁r₂ + ... Once log-concave masses have begun to fall, the far ones are cut."""
        total, term = arb(0), arb(1)
        for top, bottom in ratios:
            if top < bottom and self.log_concave:
                return total + term * falling_sum(chain([(top, bottom)], ratios))
            total, term = total + term, term * top / bottom
        return total + term

    def _exact_mass(self, k: int) -> fmpq:
        n, a, b = self.n, to_fmpq(self.a), to_fmpq(self.b)
        if a.q == b.q == 1:  # This form stays short at any n.
            ways = choose(k + int(a) - 1, k) * choose(n - k + int(b) - 1, n - k)
            return fmpq(ways, choose(n + int(a + b) - 1, n))
        return choose(n, k) * exact_rising(a, k) * exact_rising(b, n - k) / exact_rising(a + b, n)

    def _exact_tail(self, k: int, upper: bool) -> Fraction | fmpq:
        n, a, b = self.n, self.a, self.b
        if lowest := self._among_the_lowest(k):
            return (lowest.ccdf(k) if upper else lowest.cdf(k)).fraction()
        shorter = n - k <= k
        step_bits = 2 * n.bit_length() + to_fmpq(a).height_bits() + to_fmpq(b).height_bits()
        require_exact_size(min(k, n - k) * step_bits / 2)
        tail = self._exact_mass(k + shorter) * exact_sum(self._ratios(k + shorter, shorter))
        return tail if shorter == upper else 1 - tail
