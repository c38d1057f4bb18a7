"""The geometric law."""

import math
from fractions import Fraction
from types import ModuleType
from typing import Any

from flint import arb

from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.record import cached
from montmort.parameters import MAX_COUNT, Number, out_of_range, probability
from montmort.real import Real, lift, log, or_symbol, to_ball, working_precision

_WORTH_VECTORS = 8


def success_chance(name: str, value: Number) -> Fraction:
    """A chance at which a wait for successes ends, and within the limit on a count."""
    p = probability(name, value)
    if p.numerator * MAX_COUNT < p.denominator:
        raise out_of_range(name, value, "a number from 1e-30 to 1")
    return p


class Geometric(DiscreteLaw):
    """The number of failures before the first success, when each trial succeeds with chance `p`.

    It starts at 0. SciPy's and NumPy's count the success too, and so are `Geometric(p) + 1`.

    >>> mm.Geometric(p="1/6").ccdf(10**6).digits(5)
    '4.7290e-79182'
    """

    log_concave = True
    p: Fraction

    def __init__(self, p: Number) -> None:
        super().__init__(p=or_symbol(success_chance, "p", p))

    def mean(self) -> Real | Any:
        return lift(1 - self.p) / self.p

    def variance(self) -> Real | Any:
        return self.mean() / self.p

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        p = sympy.sympify(self.p)
        return p * (1 - p) ** k

    def _support(self) -> tuple[int, Any]:
        return 0, math.inf if self.p < 1 else 0

    @cached
    def _failure(self) -> Real:
        return Real(1 - self.p)

    def _mass(self, k: int) -> Real:
        return self._failure**k * self.p

    def _tail(self, k: int, upper: bool) -> Real:
        above = self._failure ** (k + 1)
        return above if upper else 1 - above

    def _masses(self, ks: range) -> list[arb]:
        mass, failure = self._mass(ks[0]).ball(), to_ball(1 - self.p)
        return [mass] + [mass := mass * failure for _ in ks[1:]]

    def _guess_quantile(self, level: Real, upper: bool) -> int:
        with working_precision(64 + (self.p.denominator // self.p.numerator).bit_length()):
            size = level.ball()
            failures = (size.log() if upper else (-size).log1p()) / to_ball(-self.p).log1p()
            return int(failures.min(10**1001).mid().floor().fmpz()) if failures.is_finite() else 0

    def _guess_quantiles(self, levels: Any, upper: bool) -> Any:
        import numpy as np

        return np.floor((np.log(levels) if upper else np.log1p(-levels)) / math.log1p(-self.p))

    def _closed_form(self, ks: Any, upper: bool | None, logarithm: bool) -> Any:
        from montmort.numerics.doubles.log_masses import nearest_powers

        if ks.size < _WORTH_VECTORS or ks.dtype == object:
            return None
        slope = log(self._failure).ball(120)
        start = log(self.p).ball(120) if upper is None else slope
        return nearest_powers(start, slope, ks, logarithm, complement=upper is False)
