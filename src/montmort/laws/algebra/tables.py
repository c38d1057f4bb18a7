"""Exact arithmetic on short laws, in whole weights. A table past the limits comes out as None."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from flint import fmpq, fmpz_poly

from montmort.errors import LimitExceeded, MontmortError, NotRational
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.base.law import Law
from montmort.outcomes import whole_weights
from montmort.real import Real, to_fmpq, to_fraction

Weights = Mapping[Any, int]

SHORT = 300
MAX_BITS = 2**27  # In a whole table.
_MAX_PRODUCTS = 4 * 10**6
_TERM_BITS = 5000  # What a term costs, apart from its length.


def is_short(law: Law, limit: int = SHORT) -> bool:
    low, high = law.support()
    return isinstance(law, Finite) or (isinstance(law, DiscreteLaw) and high - low < limit)


def weights_of(law: DiscreteLaw, limit: int = SHORT) -> Weights | None:
    """None unless the law has fewer than `limit` values, and each mass is a known fraction."""
    if isinstance(law, Finite):
        return law.weights
    try:
        table = law.table() if is_short(law, limit) else None
    except MontmortError:
        return None
    return whole_weights(table) if table else None


def add(a: Weights, b: Weights) -> Weights | None:
    step = spacing(a, b)
    if (_length(a, step) + _length(b, step)) * 4 < len(a) * len(b):
        if (_length(a, step) + _length(b, step)) * (_bits(a) + _bits(b)) > MAX_BITS:
            return None
        return _from_polynomial(_polynomial(a, step) * _polynomial(b, step), min(a) + min(b), step)
    if len(a) * len(b) * (1 + (_bits(a) + _bits(b)) // 1000) > _MAX_PRODUCTS:
        return None
    sums: dict[Any, int] = {}
    for x, first in a.items():
        for y, second in b.items():
            sums[x + y] = sums.get(x + y, 0) + first * second
    return dict(sorted(sums.items()))


def sum_of(a: Weights, n: int) -> Weights | None:
    step = spacing(a)
    length = n * _length(a, step)
    # Values that are far apart, or unevenly spaced, have few sums for their range.
    sums = math.comb(n + len(a) - 1, n) if min(n, len(a)) < 20 else math.inf
    if min(length, sums) * (n * _bits(a) + 64) > MAX_BITS:
        return None
    if length <= 16 * sums and length * n * _bits(a) <= 4 * MAX_BITS:
        return _from_polynomial(_polynomial(a, step) ** n, n * min(a), step)
    if sums * len(a) * min(n, 1 + n // len(a)) > _MAX_PRODUCTS:
        return None
    total: Weights | None = a
    for _ in range(n - 1):
        total = total and add(total, a)
    return total


def extreme(a: Weights, n: int, greatest: bool) -> Weights | None:
    if len(a) * n * _bits(a) > MAX_BITS // 32:
        return None
    values = sorted(a, reverse=not greatest)
    powers = [total**n for total in accumulate(map(a.__getitem__, values), initial=0)]
    return {x: after - before for x, (before, after) in zip(values, pairwise(powers), strict=True)}


def exact_sum(terms: Iterable[Real], count: Any) -> Fraction | None:
    """The sum of `count` terms, or None unless each is known to be a fraction."""
    if count == math.inf:
        return None
    total = fmpq(0)
    for term in terms:
        try:
            exact = to_fmpq(term.fraction())
        except NotRational:
            return None
        if count * (exact.height_bits() + _TERM_BITS) > MAX_BITS:
            raise LimitExceeded(f"a sum of {count:,} such fractions is too long; ask for digits")
        total += exact
    return to_fraction(total)


def spacing(*tables: Iterable[Any]) -> Any:
    """The longest step that joins up the rising values of each table; 1 for single points."""
    gaps = [after - before for table in tables for before, after in pairwise(table)]
    unit = math.lcm(*{gap.denominator for gap in gaps})
    step = math.gcd(*(int(gap * unit) for gap in gaps)) or 1
    return step if unit == 1 else Fraction(step, unit)


def _polynomial(a: Weights, step: Any) -> fmpz_poly:
    """The weights as coefficients, from the least value up."""
    least, coefficients = min(a), [0] * (_length(a, step) + 1)
    for value, weight in a.items():
        coefficients[(value - least) // step] = weight
    return fmpz_poly(coefficients)


def _from_polynomial(weights: fmpz_poly, least: Any, step: Any) -> Weights:
    return {least + i * step: int(weight) for i, weight in enumerate(weights.coeffs()) if weight}


def _length(a: Weights, step: Any) -> int:
    return int((max(a) - min(a)) // step)


def _bits(a: Weights) -> int:
    return sum(a.values()).bit_length()
