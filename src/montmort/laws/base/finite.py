"""A law given outright, as a table."""

import math
import operator
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import accumulate
from types import MappingProxyType, ModuleType
from typing import Any

from flint import fmpq

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base.arguments import to_point
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.law import Sampler
from montmort.laws.base.record import cached, literal
from montmort.parameters import (
    MAX_COUNT,
    TYPED_DIGITS,
    Computed,
    Number,
    datum,
    out_of_range,
    probability,
    shown,
)
from montmort.real import Real
from montmort.text import abridged

_LONG = 60  # Rows of floats past which NumPy, if it is loaded already, reads them more quickly.
_MAX_BITS = 2**33
_AS_TYPED = f"%.{TYPED_DIGITS}g"


class Chances(Mapping[Any, Fraction]):
    """The probabilities of a table's values, made as they are read. Calling it gives a dict."""

    def __init__(self, weights: Mapping[Any, int], total: int, source: Computed | None) -> None:
        self._weights, self._total, self._source = weights, total, source

    def __getitem__(self, value: Any) -> Fraction:
        return Fraction(self._weights[value], self._total)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chances):
            return super().__eq__(other)
        return self._weights.keys() == other._weights.keys() and all(
            weight * other._total == other._weights[value] * self._total
            for value, weight in self._weights.items()
        )

    def __call__(self) -> dict[Any, Fraction]:
        if self._source is not None:
            raise self._source.refusal("a table of fractions would mislead")
        return dict(self)

    def __repr__(self) -> str:
        return repr(dict(self))


class Finite(DiscreteLaw):
    """The law with this `table`, a mapping from rational values to their probabilities.

    These must add up to 1: exactly, or within their rounding if they are computed floats.
    `table()` gives the possible values in increasing order, each an `int` or a `Fraction`, and
    `weights` has whole numbers in the same proportions. Arrays hold the nearest doubles to values
    such as 1/3, so as a k, such a double means that value.

    >>> payout = mm.Finite({-1: 0.5, 0: 0.25, 10: "1/4"})
    >>> payout.mean(), payout.table()
    (Real(2), {-1: Fraction(1, 2), 0: Fraction(1, 4), 10: Fraction(1, 4)})
    """

    weights: Mapping[Any, int]
    _total: int

    def __init__(self, table: Mapping[Any, Number]) -> None:
        if not hasattr(table, "items"):
            raise out_of_range("table", table, "a mapping from values to probabilities")
        values = list(table.keys())
        chances = list(table.values()) if type(table) is dict else [x for _, x in table.items()]
        weights, unit, source = _whole_weights(values, chances)
        total = sum(weights)
        if total != unit:
            # Each float is off by its own rounding, and by that of the sum that it was divided by.
            slack = 0 if source is None else (len(weights) + 4) * _relative_rounding(source)
            if abs(total - unit) << 64 > unit * int(min(slack, 2**-10) * 2**64):
                miss = Fraction(abs(total - unit), unit)
                gap = shown(miss) if source is None else f"about {float(miss):.3g}"
                raise InvalidArgument(
                    "the probabilities must add up to exactly 1, but are "
                    f"{gap} {'over' if total > unit else 'short'}"
                )
        self._hold(values, weights, source)

    @classmethod
    def from_weights(cls, weights: Mapping[Any, int]) -> "Finite":
        """The law whose probabilities are in proportion to `weights`, a mapping to whole numbers.

        >>> mm.Finite.from_weights({0: 3, 5: 1}).pmf(5)
        Real(0.25)
        """
        counts = list(weights.values())
        if set(map(type, counts)) != {int} or min(counts) < 0 or not any(counts):
            raise out_of_range("weights", weights, "whole numbers of at least 0, and not all 0")
        law = cls.__new__(cls)
        law._hold(list(weights), counts, None)
        return law

    def _hold(self, values: list[Any], weights: list[int], source: Computed | None) -> None:
        if set(map(type, values)) != {int}:
            values = list(map(_value, values))
        rows = dict(zip(values, weights, strict=True))
        if len(rows) < len(values):
            rows = dict.fromkeys(values, 0)
            for value, weight in zip(values, weights, strict=True):
                rows[value] += weight
        if (ordered := sorted(rows)) != values or not all(weights):
            rows = {value: rows[value] for value in ordered if rows[value]}
        if abs(largest := max(ordered[0], ordered[-1], key=abs)) > MAX_COUNT:
            raise LimitExceeded(
                f"a value is {shown(largest)}; the limit on its size is {MAX_COUNT:.0e}"
            )
        total = sum(weights)
        vars(self).update(
            weights=MappingProxyType(rows),
            rests_on=source,
            _total=total,
            _parameters={"table": Chances(rows, total, None)},
        )

    @property
    def table(self) -> Chances:
        """The probabilities by value, as a mapping. Call it for a dict, as with any discrete law.

        >>> mm.Finite({0: 0.25, 1: 0.75}).table[1]
        Fraction(3, 4)
        """
        return Chances(self.weights, self._total, self.rests_on)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_weights, (dict(self.weights),), {"rests_on": self.rests_on}

    def __repr__(self) -> str:
        show = literal if self.rests_on is None else float
        rows = (f"{literal(k)}: {show(chance)}" for k, chance in self.table.items())
        return f"Finite({{{abridged(rows)}}})"

    def mean(self) -> Real:
        return Real(sum(self._weighted_values)) / self._total

    def variance(self) -> Real:
        square = sum(map(operator.mul, self._values, self._weighted_values))
        return Real(square * self._total - sum(self._weighted_values) ** 2) / self._total**2

    @cached
    def _weighted_values(self) -> list[Any]:
        return list(map(operator.mul, self._values, self.weights.values()))

    @cached
    def _hash(self) -> int:
        common = math.gcd(*self.weights.values())
        return hash(tuple((value, weight // common) for value, weight in self.weights.items()))

    @cached
    def _values(self) -> list[Any]:
        return list(self.weights)

    @cached
    def _cumulative(self) -> list[int]:
        return list(accumulate(self.weights.values()))

    @cached
    def _is_whole(self) -> bool:
        return set(map(type, self._values)) == {int}

    @cached
    def _by_double(self) -> dict[float, Any]:
        """Empty if integers hold the values, or if doubles cannot tell them apart."""
        found = {} if self._is_whole else {float(value): value for value in self._values}
        return found if len(found) == len(self._values) else {}

    def _support(self) -> tuple[Any, Any]:
        return self._values[0], self._values[-1]

    def _locate(self, k: Any) -> tuple[Any, bool]:
        point = to_point(self._by_double.get(k, k) if isinstance(k, float) else k)
        row = bisect_right(self._values, point) - 1
        return (self._values[row], point == self._values[row]) if row >= 0 else (-math.inf, False)

    def _is_possible(self, k: Any) -> bool:
        return k in self.weights

    def _mass(self, k: Any) -> Real:
        return Real(fmpq(self.weights[k], self._total))

    def _tail(self, k: Any, upper: bool) -> Real:
        below = self._cumulative[bisect_right(self._values, k) - 1]
        return Real(fmpq(self._total - below if upper else below, self._total))

    def _row(self, level: Real, upper: bool) -> int:
        weight = (1 - level if upper else level) * self._total
        return bisect_left(self._cumulative, math.ceil(weight) if self._total < 2**200 else weight)

    def _quantile(self, level: Real, upper: bool) -> Any:
        return self._values[self._row(level, upper)]

    def _arrays(self) -> ModuleType:
        from montmort.laws.base import finite_arrays

        return finite_arrays

    @cached
    def _array(self) -> Any:
        return self._arrays().values_of(self)

    def _new_sampler(self) -> Sampler:
        from montmort.laws.base.sampling import by_inversion
        from montmort.numerics.doubles.quotients import quotients

        return partial(by_inversion, self._array, quotients(self._cumulative, self._total))


def _whole_weights(values: list[Any], chances: list[Any]) -> tuple[list[int], int, Computed | None]:
    """The chances in units of 1/n, that n, and the first computed float among them, if any."""
    kinds, source = set(map(type, chances)), None
    left: Iterable[int] = range(len(chances))
    tops, bottoms = [0] * len(chances), [1] * len(chances)
    if kinds == {Fraction}:
        tops, bottoms = map(list, zip(*map(Fraction.as_integer_ratio, chances), strict=True))
        left = [row for row in left if not 0 <= tops[row] <= bottoms[row]]
    elif (
        len(chances) > _LONG and "numpy" in sys.modules and all(issubclass(x, float) for x in kinds)
    ):
        from montmort.numerics.doubles.typed import meant_ratios

        tops, bottoms, left = meant_ratios(chances)
    for row in left:
        value, chance = values[row], chances[row]
        # The computed floats after the first need no reading.
        is_plain = source is not None and isinstance(chance, float) and 0 < chance < 1
        if not (is_plain and float(_AS_TYPED % chance) != chance):
            is_short = type(value) is int and abs(value) <= MAX_COUNT
            name = f"the probability of {value if is_short else shown(_value(value))}"
            chance = probability(name, chance)
            if source is None and type(chance) is Computed:
                source = chance
        tops[row], bottoms[row] = chance.as_integer_ratio()
    distinct = set(bottoms)
    unit = math.lcm(*distinct)
    if unit.bit_length() * len(tops) > _MAX_BITS:
        raise LimitExceeded("over one denominator, this table is past the limit of a gigabyte")
    scales = {bottom: unit // bottom for bottom in distinct}
    return list(map(operator.mul, tops, map(scales.__getitem__, bottoms))), unit, source


def _relative_rounding(x: Computed) -> float:
    return x.rounding.numerator * x.denominator / (x.rounding.denominator * x.numerator)


def _value(value: Any) -> int | Fraction:
    exact = datum("a value", value)
    return exact.numerator if exact.denominator == 1 else exact
