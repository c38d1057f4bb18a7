"""The uniform law on the first n whole numbers."""

from fractions import Fraction
from functools import partial
from types import ModuleType
from typing import Any

from flint import arb

from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.law import Sampler
from montmort.numerics.mass_ratios import MassRatios
from montmort.parameters import Number, count
from montmort.real import Real, lift, or_symbol


class DiscreteUniform(DiscreteLaw):
    """Each of 0, 1, ..., n - 1 with probability 1/n."""

    log_concave = True
    n: int

    def __init__(self, n: Number) -> None:
        super().__init__(n=or_symbol(count, "n", n, 1))

    def mean(self) -> Any:
        return lift(self.n - 1) / 2

    def variance(self) -> Any:
        return lift(self.n**2 - 1) / 12

    def mass_ratios(self, k: int) -> MassRatios:
        return MassRatios(1, 1, (), ())

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        return sympy.S.One / self.n

    def _support(self) -> tuple[int, int]:
        return 0, self.n - 1

    def _mass(self, k: int) -> Real:
        return Real(Fraction(1, self.n))

    def _tail(self, k: int, upper: bool) -> Real:
        return Real(Fraction(self.n - 1 - k if upper else k + 1, self.n))

    def _masses(self, ks: range) -> list[arb]:
        return [1 / arb(self.n)] * len(ks)

    def _quotients(self, ks: Any, upper: bool | None) -> Any:
        ks = ks if self.n < 2**53 else ks.astype(object)
        return (1 if upper is None else self.n - 1 - ks if upper else ks + 1) / self.n

    def _guess_quantile(self, level: Real, upper: bool) -> int:
        share = int((level * self.n).ball(128).mid().floor().mid().fmpz())
        return self.n - 1 - share if upper else share

    def _new_sampler(self) -> Sampler:
        from montmort.laws.base.sampling import uniform

        return partial(uniform, self.n)
