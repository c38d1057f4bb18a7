"""Laws given outright: the uniform law, and any table."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from itertools import accumulate
from types import MappingProxyType, ModuleType
from typing import Any

from flint import arb

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base.arguments import is_array, to_level, to_point
from montmort.laws.base.discrete import DiscreteLaw, load_tables
from montmort.laws.base.law import cached, literal
from montmort.parameters import MAX_COUNT, Number, count, out_of_range, probability, rational, shown
from montmort.real import Real, lift, or_symbol

_SHOWN_ROWS = 12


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

    @cached
    def _sampler(self) -> Callable[[int, Any], Any]:
        from montmort.laws.base.sampling import uniform

        return partial(uniform, self.n)


class Finite(DiscreteLaw):
    """Any table of rational values and their probabilities, which must add up to exactly 1.

    `table` holds the possible values in increasing order, each an `int` if it is whole and else a
    `Fraction`. Arrays hold the nearest doubles to values such as 1/3, so as a k, such a double
    means that value.
    """

    table: Mapping[Any, Fraction]

    def __init__(self, table: Mapping[Any, Number]) -> None:
        if not hasattr(table, "items"):
            raise out_of_range("table", table, "a mapping from values to probabilities")
        rows: dict[int | Fraction, Fraction] = {}
        for value, chance in table.items():
            k = _value(value)
            rows[k] = rows.get(k, 0) + probability(f"the probability of {shown(k)}", chance)
        if (total := sum(rows.values())) != 1:
            gap = f"{shown(abs(total - 1))} {'over' if total > 1 else 'short'}"
            raise InvalidArgument(f"the probabilities must add up to exactly 1, but are {gap}")
        super().__init__(table=MappingProxyType({k: rows[k] for k in sorted(rows) if rows[k]}))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.table),)

    def __repr__(self) -> str:
        rows = [f"{literal(k)}: {literal(self.table[k])}" for k in self._values[:_SHOWN_ROWS]]
        return f"Finite({{{', '.join(rows + ['...'] * (len(self.table) > _SHOWN_ROWS))}}})"

    def pmf(self, k: Any) -> Any:
        return self._at(super().pmf, k)

    def logpmf(self, k: Any) -> Any:
        return self._at(super().logpmf, k)

    def is_possible(self, k: Any) -> Any:
        return self._at(super().is_possible, k, bool)

    def _either_tail(self, k: Any, upper: bool, logarithm: bool = False) -> Any:
        return self._at(partial(super()._either_tail, upper=upper, logarithm=logarithm), k)

    def _at(self, method: Callable[[Any], Any], k: Any, dtype: type = float) -> Any:
        return load_tables().by_steps(method, k, self._doubles, dtype) if is_array(k) else method(k)

    def _quantile(self, q: Any, upper: bool) -> Any:
        def row(q: Any) -> int:
            level = to_level(q).fraction() if isinstance(q, float) else to_level(q)
            return bisect_left(self._cumulative, 1 - level if upper else level)

        if not is_array(q):
            return self._values[row(q)]
        steps = sorted(float(1 - x if upper else x) for x in [Fraction(0), *self._cumulative])
        return self._array[load_tables().by_steps(row, q, steps, int)]

    def mean(self) -> Real:
        return Real(self._moment(1))

    def variance(self) -> Real:
        return Real(self._moment(2) - self._moment(1) ** 2)

    def _moment(self, order: int) -> Fraction:
        return sum((k**order * chance for k, chance in self.table.items()), Fraction(0))

    @cached
    def _hash(self) -> int:
        return hash(tuple(self.table.items()))

    @cached
    def _values(self) -> list[Any]:
        return list(self.table)

    @cached
    def _cumulative(self) -> list[Fraction]:
        return list(accumulate(self.table.values()))

    @cached
    def _doubles(self) -> list[float]:
        return list(map(float, self._values))

    @cached
    def _by_double(self) -> dict[float, Any]:
        """Empty if integers hold the values, or if doubles cannot tell them apart."""
        found = dict(zip(self._doubles, self._values, strict=True))
        is_whole = all(type(value) is int for value in self._values)
        return {} if is_whole or len(found) < len(self._values) else found

    @cached
    def _array(self) -> Any:
        import numpy as np

        if all(type(value) is int for value in self._values):
            return load_tables().whole_array(self._values)
        return np.array(self._doubles) if self._by_double else np.array(self._values, object)

    def _support(self) -> tuple[Any, Any]:
        return self._values[0], self._values[-1]

    def _locate(self, k: Any) -> tuple[Any, bool]:
        point = to_point(self._by_double.get(k, k) if isinstance(k, float) else k)
        row = bisect_right(self._values, point) - 1
        return (self._values[row], point == self._values[row]) if row >= 0 else (-math.inf, False)

    def _mass(self, k: Any) -> Real:
        return Real(self.table[k])

    def _tail(self, k: Any, upper: bool) -> Real:
        below = self._cumulative[bisect_left(self._values, k)]
        return Real(1 - below if upper else below)

    @cached
    def _sampler(self) -> Callable[[int, Any], Any]:
        from montmort.laws.base.sampling import by_inversion

        return partial(by_inversion, self._array, [float(x) for x in self._cumulative])


def _value(value: Any) -> int | Fraction:
    exact = rational("a value", value)
    if abs(exact) > MAX_COUNT:
        raise LimitExceeded(f"a value is {shown(exact)}; the limit on its size is {MAX_COUNT:.0e}")
    return exact.numerator if exact.denominator == 1 else exact
