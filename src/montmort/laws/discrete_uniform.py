"""The uniform law on the first n whole numbers."""

import math
from functools import partial
from types import ModuleType
from typing import Any

from flint import arb, fmpq

from montmort.laws.base.arguments import to_level
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.law import Sampler
from montmort.numerics.mass_ratios import MassRatios
from montmort.parameters import Number, count
from montmort.real import Real, lift, log, or_symbol


class DiscreteUniform(DiscreteLaw):
    """Each of 0, 1, ..., n - 1 with probability 1/`n`.

    >>> mm.DiscreteUniform(n=6).icdf([0.1, 0.5, 1]).tolist()
    [0, 2, 5]
    """

    log_concave = True
    n: int

    def __init__(self, n: Number) -> None:
        super().__init__(n=or_symbol(count, "n", n, 1))

    def mean(self) -> Real | Any:
        return lift(self.n - 1) / 2

    def variance(self) -> Real | Any:
        return lift(self.n**2 - 1) / 12

    def mass_ratios(self, k: int) -> MassRatios:
        return MassRatios(1, 1, (), ())

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        return sympy.S.One / self.n

    def _support(self) -> tuple[int, int]:
        return 0, self.n - 1

    def _mass(self, k: int) -> Real:
        return Real(fmpq(1, self.n))

    def _tail(self, k: int, upper: bool) -> Real:
        return Real(fmpq(self.n - 1 - k if upper else k + 1, self.n))

    def _masses(self, ks: range) -> list[arb]:
        return [1 / arb(self.n)] * len(ks)

    def _quantile(self, level: Real, upper: bool) -> int:
        multiple = level * self.n
        return max(self.n - 1 - math.floor(multiple) if upper else math.ceil(multiple) - 1, 0)

    def _mass_array(self, k: Any, logarithm: bool) -> Any:
        import numpy as np

        (floors, is_whole), last = self._arrays().floors_of(self, k), self._ends[1]
        mass, nothing = (float(-log(self.n)), -math.inf) if logarithm else (1 / self.n, 0.0)
        return np.where((floors >= 0) & (floors <= last) & is_whole, mass, nothing)

    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        import numpy as np

        from montmort.numerics.doubles.quotients import quotients

        floors, last = self._arrays().floors_of(self, x)[0], self._ends[1]
        flat = floors.ravel() if last < 2**62 else floors.ravel().astype(object)
        counts = np.minimum(np.maximum(flat, -1), last) + 1
        shares = quotients(self.n - counts if upper else counts, self.n, logarithm)
        return shares.reshape(floors.shape)

    def _quantiles(self, q: Any, upper: bool) -> Any:
        import numpy as np

        from montmort.numerics.doubles.typed import floors_of_multiples

        levels, last = self._arrays().levels_in(q), self._ends[1]
        flat = levels.ravel()
        if flat.dtype.kind == "f" and self.n < 2**62:
            found, is_known = floors_of_multiples(flat, self.n)
        else:
            found, is_known = np.zeros(flat.size, object), np.zeros(flat.size, bool)
        found, rest = last - found if upper else found, ~is_known
        found[rest] = [self._quantile(to_level(level), upper) for level in flat[rest].tolist()]
        return self._arrays().whole_array(found).reshape(levels.shape)

    def _new_sampler(self) -> Sampler:
        from montmort.laws.base.sampling import uniform

        return partial(uniform, self.n)
