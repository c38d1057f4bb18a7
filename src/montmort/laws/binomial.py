"""The binomial law."""

from fractions import Fraction
from types import ModuleType
from typing import Any

from flint import arb, fmpq

from montmort.laws.base.record import cached
from montmort.laws.factorial_law import FactorialLaw, StandIn, log_factorial
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.ratio_sums import choose
from montmort.parameters import Number, count, probability
from montmort.real import Real, lift, or_symbol, require_exact_size, to_fmpq

_MAX_WRITTEN = 16


class Binomial(FactorialLaw):
    """The number of successes in `n` independent trials, each with probability `p`.

    >>> mm.Binomial(n=10**18, p="0.3").ccdf(3 * 10**17).digits(20)
    '0.49999999950668072439'
    """

    n: int
    p: Fraction
    _tilting_parameter = "p"  # A `Sweep` hands all its values to `_tilt` at once.

    def __init__(self, n: Number, p: Number) -> None:
        super().__init__(n=or_symbol(count, "n", n), p=or_symbol(probability, "p", p))

    def mean(self) -> Real | Any:
        return lift(self.n) * self.p

    def variance(self) -> Real | Any:
        return self.mean() * (1 - self.p)

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        p = sympy.sympify(self.p)
        return sympy.binomial(self.n, k) * p**k * (1 - p) ** (self.n - k)

    def _support(self) -> tuple[int, int]:
        top, bottom = self.p.as_integer_ratio()
        return self.n if top == bottom else 0, self.n if top else 0

    @cached
    def _centre(self) -> int:
        return min((self.n + 1) * self.p.numerator // self.p.denominator, self.n)

    def _is_symmetric(self) -> bool:
        return self.p.denominator == 2

    def _size(self) -> int:
        return self.n

    @cached
    def _stand_in(self) -> StandIn | None:
        """The failures, if p > 1/2."""
        top, bottom = self.p.as_integer_ratio()
        if 2 * top <= bottom:
            return None
        return Binomial(self.n, Fraction(bottom - top, bottom)), self.n, -1

    def _terms(self, k: int) -> MassRatios:
        top, bottom = self.p.as_integer_ratio()
        return MassRatios(top, bottom - top, (k,), (self.n - k,))

    def _tilt(self, k: int, p: Any) -> Any:
        from montmort.numerics.doubles import tilts

        return tilts.binomial(self.n, k, p) if 0 <= k < self.n else None

    def _log_mass(self, k: int) -> arb:
        n, (top, bottom) = self.n, self.p.as_integer_ratio()
        ways = log_factorial(n) - log_factorial(k) - log_factorial(n - k)
        return ways + k * (arb(top) / bottom).log() + (n - k) * (arb(bottom - top) / bottom).log()

    def _written_mass(self, k: int) -> Real | None:
        if k > _MAX_WRITTEN:
            return None
        return choose(self.n, k) * Real(self.p) ** k * Real(1 - self.p) ** (self.n - k)

    def _exact_mass(self, k: int) -> fmpq:
        p = to_fmpq(self.p)
        require_exact_size(self.n * (p.q - 1).bit_length())
        return choose(self.n, k) * p**k * (1 - p) ** (self.n - k)
