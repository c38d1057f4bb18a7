"""Sampling weights, held exactly, with equal ones counted together."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from montmort import parameters
from montmort.errors import InvalidArgument, LimitExceeded
from montmort.parameters import Number

MAX_WEIGHT_BITS = 2**31
_ALLOWED = "a finite number of at least 0"


@dataclass(frozen=True)
class Weights:
    """`counts[i]` rows are each drawn with chance `levels[i] / total`. Levels fall as i rises."""

    levels: tuple[int, ...]
    counts: tuple[int, ...]
    total: int

    @classmethod
    def parse(cls, weights: Iterable[Number] | None, rows: int) -> "Weights":
        """From one weight for each row, or None for equal weights."""
        if weights is None:
            return cls((1,), (rows,), rows)
        tally = _tally(weights)
        if tally.total() != rows:
            raise InvalidArgument(
                f"weights must have one entry for each of the {rows} rows, not {tally.total()}"
            )
        ratios = list(map(_ratio, tally))
        unit = _common_denominator(ratios)
        merged: dict[int, int] = {}
        for (top, bottom), count in zip(ratios, tally.values(), strict=True):
            level = top * (unit // bottom)
            merged[level] = merged.get(level, 0) + count
        levels = sorted(merged, reverse=True)
        if levels[-1] < 0:
            raise parameters.out_of_range("a weight", Fraction(levels[-1], unit), _ALLOWED)
        if levels[0] == 0:
            raise InvalidArgument("at least one weight must be above 0, but all are 0")
        total = sum(level * count for level, count in merged.items())
        return cls(tuple(levels), tuple(merged[level] for level in levels), total)

    def never_drawn(self, level: int, draws: int) -> arb:
        """The chance that `draws` draws all miss a row of this level."""
        return (arb(self.total - level) / self.total) ** draws


def _tally(weights: Any) -> Counter[Any]:
    if not isinstance(weights, str | bytes | Mapping | Set):
        with contextlib.suppress(TypeError):
            # `tolist` would lengthen what was typed in a narrow float.
            is_listed = hasattr(weights, "tolist") and not parameters.is_narrow(weights)
            return Counter(iter(weights.tolist() if is_listed else weights))
    raise parameters.out_of_range(
        "weights", weights, "a flat sequence of numbers, one for each row"
    )


def _ratio(weight: Any) -> tuple[int, int]:
    if type(weight) is float and math.isfinite(weight):  # A `Fraction` each would triple the time.
        mantissa, base, exponent = parameters.float_parts(weight)
        return (mantissa, base**-exponent) if exponent < 0 else (mantissa * base**exponent, 1)
    return parameters.datum("a weight", weight, _ALLOWED).as_integer_ratio()


def _common_denominator(ratios: list[tuple[int, int]]) -> int:
    unit = 1
    for bottom in {bottom for _, bottom in ratios}:
        unit = math.lcm(unit, bottom)
        if unit.bit_length() * len(ratios) > MAX_WEIGHT_BITS:
            raise LimitExceeded(
                f"over a common denominator these weights pass the limit of {MAX_WEIGHT_BITS:,} "
                "bits; give them as floats"
            )
    return unit
