"""A law given outright, as a table."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from itertools import accumulate
from types import MappingProxyType
from typing import Any

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base.arguments import is_array, to_level, to_point
from montmort.laws.base.discrete import DiscreteLaw, load_arrays
from montmort.laws.base.law import Sampler
from montmort.laws.base.record import cached, literal
from montmort.laws.base.signatures import gives_truth
from montmort.parameters import MAX_COUNT, Number, out_of_range, probability, rational, shown
from montmort.real import Real

_SHOWN_ROWS = 12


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

    @gives_truth
    def is_possible(self, k: Any) -> Any:
        return self._at(self.is_possible, k, bool) if is_array(k) else self._locate(k)[1]

    def _mass_array(self, k: Any, logarithm: bool) -> Any:
        return self._at(self.logpmf if logarithm else self.pmf, k)

    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        return self._at(partial(self._either_tail, upper=upper, logarithm=logarithm), x)

    def _at(self, method: Callable[[Any], Any], k: Any, dtype: type = float) -> Any:
        return load_arrays().by_steps(method, k, self._doubles, dtype)

    def _row(self, q: Any, upper: bool) -> int:
        level = to_level(q).fraction() if isinstance(q, float) else to_level(q)
        return bisect_left(self._cumulative, 1 - level if upper else level)

    def _quantile(self, level: Real, upper: bool) -> Any:
        return self._values[self._row(level, upper)]

    def _quantiles(self, q: Any, upper: bool) -> Any:
        steps = sorted(float(1 - x if upper else x) for x in [Fraction(0), *self._cumulative])
        return self._array[load_arrays().by_steps(partial(self._row, upper=upper), q, steps, int)]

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
            return load_arrays().whole_array(self._values)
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

    def _new_sampler(self) -> Sampler:
        from montmort.laws.base.sampling import by_inversion

        return partial(by_inversion, self._array, [float(x) for x in self._cumulative])


def _value(value: Any) -> int | Fraction:
    exact = rational("a value", value)
    if abs(exact) > MAX_COUNT:
        raise LimitExceeded(f"a value is {shown(exact)}; the limit on its size is {MAX_COUNT:.0e}")
    return exact.numerator if exact.denominator == 1 else exact
