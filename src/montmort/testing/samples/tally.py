"""Turn samples, in whatever form they come, into their distinct values and counts."""

import numbers
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.parameters import count, shown
from montmort.testing.statistics.bounds import Floats, Integers

Samples: TypeAlias = Iterable[Any] | Mapping[Any, Any]
Values: TypeAlias = NDArray[Any]

MAX_SAMPLES = 10**15  # so that every count is exact as a double
EXACT_IN_DOUBLES = 2**53
_BLOCK = 2**17  # values counted at a time, to stay in the cache
_SHORT = 4096  # a table of this many counts costs nothing
_PROBES = 64


class BadSample(InvalidArgument, AssertionError):
    """A sample that breaks a test's premises, such as NaN. The sampler or the call is at fault."""


@dataclass(frozen=True)
class Tally:
    """Distinct values in increasing order, and how often each was seen.

    `values` has an integer type if all are whole and fit one. `epsilon` is the relative precision
    of the floats that held them, or 0 if they were exact.
    """

    values: Values
    counts: Integers
    epsilon: float = 0.0

    @cached_property
    def n(self) -> int:
        return int(self.counts.sum())

    def floats(self) -> Floats:
        try:
            return self.values.astype(np.float64, copy=False)
        except OverflowError:
            raise LimitExceeded("a sample is past the limit of a double, 1.8e308") from None

    @cached_property
    def running(self) -> Integers:
        """How many samples come before each value, and then how many there are."""
        return np.append(0, np.cumsum(self.counts))

    def between(self, edges: Values) -> Integers:
        """Counts up to the first edge, above it up to the second, ..., and above the last."""
        if edges.dtype == self.values.dtype:
            places: Any = np.searchsorted(self.values, edges, side="right")
        else:  # NumPy would compare these as doubles; Python compares them exactly
            places = np.array(
                [bisect_right(self.values, e, key=plain) for e in edges.tolist()], int
            )
        return np.asarray(np.diff(self.running[places], prepend=0, append=self.n))


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if isinstance(value, np.generic) else value


def sortable(array: Values) -> Values:
    """On some processors NumPy missorts float16."""
    return array.astype(np.float32) if array.dtype == np.float16 else array


def float_type(epsilon: float) -> Any:
    return {2.0**-10: np.float16, 2.0**-23: np.float32}.get(epsilon, np.float64)


def tally(samples: Samples, name: str = "samples") -> Tally:
    """Count a sequence of samples, or read a mapping from value to count."""
    if isinstance(samples, Mapping):
        found = _from_counts(samples, name)
    else:
        found = _from_array(one_dimensional(samples, name), name)
    if not len(found.values):
        raise InvalidArgument(f"there are no {name}, so the test could not have failed")
    return found


def counted_rows(counts: Mapping[Any, Any], name: str) -> tuple[list[Any], Integers]:
    """The rows that a mapping from row to count holds at least once, and their counts."""
    times = {row: count(f"the count of {shown(row)}", value) for row, value in counts.items()}
    rows = [row for row, value in times.items() if value]
    if sum(times[row] * length_hint(row, 1) for row in rows) > MAX_SAMPLES:
        raise LimitExceeded(f"these {name} hold more items than the limit of {MAX_SAMPLES:.0e}")
    return rows, np.array([times[row] for row in rows], np.int64)


def tally_rows(table: Integers, times: Integers | None) -> Tally:
    """Count the entries of a table whose rows each stand for `times` rows, if that is given."""
    if times is None:
        return tally(table.ravel())
    values, places = np.unique(table, return_inverse=True)
    counts = np.zeros(len(values), np.int64)
    np.add.at(counts, places.reshape(len(times), -1), times[:, None])
    return Tally(values, counts)


def as_array(items: Any, name: str) -> Values:
    """Any iterable as an array, with no value lost or rounded."""
    if isinstance(items, str | bytes | Set | Mapping) or not np.iterable(items):
        raise InvalidArgument(f"{name} must be a sequence, not {shown(items)}")
    if np.ma.is_masked(items):
        raise InvalidArgument(f"{name} has masked entries; remove them or fill them in")
    if hasattr(items, "__array__"):
        return np.asarray(items)
    items = list(items)
    try:
        array = np.asarray(items)
    except ValueError:
        raise InvalidArgument(f"{name} mixes entries of different lengths") from None
    # Beside a float, or a negative number, NumPy rounds a large integer to a double.
    if array.dtype == np.float64 and np.any(abs(array) >= EXACT_IN_DOUBLES):
        return np.array(items, dtype=object)
    return array


def exact_array(values: Iterable[Any]) -> Values:
    """Python numbers, in a fast type if one holds them all."""
    values = list(values)
    if all(type(value) is int and -(2**63) <= value < 2**63 for value in values):
        return np.array(values, dtype=np.int64)
    if all(type(value) is float or (type(value) is int and abs(value) < 2**53) for value in values):
        return np.array(values, dtype=np.float64)
    return np.array(values, dtype=object)


def one_dimensional(samples: Any, name: str) -> Values:
    """A sequence of samples as an array, in their order."""
    if getattr(samples, "name", None) == "count" and not hasattr(samples.index, "step"):
        raise InvalidArgument(
            f"{name} looks like the result of value_counts(); pass its .to_dict() if it holds "
            "counts, or its .to_numpy() if it holds samples"
        )
    array = as_array(samples, name)
    if sum(length > 1 for length in array.shape) > 1:
        raise InvalidArgument(
            f"{name} must be one-dimensional, not of shape {array.shape}; test one column, or "
            "use numpy.ravel if every entry is an independent draw"
        )
    is_long = array.dtype.kind == "f" and array.itemsize > 8
    return (array.astype(np.float64) if is_long else array).reshape(-1)


def _from_array(array: Values, name: str) -> Tally:
    if array.dtype.kind not in "biuf" or not array.size:
        return _from_objects(array, name)
    epsilon = 0.0
    if array.dtype.kind == "f":
        epsilon = float(np.finfo(array.dtype).eps)
    if dense := _count_dense(array):
        return Tally(*dense, epsilon)
    values, counts = np.unique(sortable(array), return_counts=True)
    if epsilon:
        if np.isnan(values[-1]):
            raise _not_a_number(f"{name}[{np.isnan(array).argmax()}]", "NaN")
        values = values.astype(np.float64, copy=False)
    fits = values[0].item() >= -(2**63) and values[-1].item() < 2**63
    if fits and (not epsilon or all((np.floor(x) == x).all() for x in (values[:_PROBES], values))):
        values = values.astype(np.int64, copy=False)
    return Tally(values, counts, epsilon)


def _count_dense(array: Values) -> tuple[Integers, Integers] | None:
    """Count whole numbers in a short range without sorting them; None for any other array."""
    origin, totals, start = 0, np.zeros(0, np.int64), 0
    while len(block := array[start : start + max(_BLOCK, 4 * len(totals))]):
        low, high = block.min().item(), block.max().item()
        if not -(2**62) < low <= high < 2**62:
            return None
        if not start and not 0 <= low < _SHORT:
            origin = int(low)
        before, after = max(origin - int(low), 0), max(int(high) + 1 - origin - len(totals), 0)
        whole = block.astype(np.intp, copy=False)
        if before + len(totals) + after > array.size + _SHORT or (
            array.dtype.kind == "f" and (whole != block).any()
        ):
            return None
        if before or after:
            origin, totals = origin - before, np.pad(totals, (before, after))
        totals += np.bincount(whole - origin if origin else whole, minlength=len(totals))
        start += len(block)
    seen = np.flatnonzero(totals)
    return seen + origin, totals[seen]


def _from_objects(array: Values, name: str) -> Tally:
    items = array.tolist() if array.dtype.kind in "OUS" else list(array)
    # Floats keep their type, which tells their precision.
    return _from_counts(
        Counter(
            item
            if type(item) is int or (isinstance(item, float | np.floating) and item == item)
            else _number(item, f"{name}[{position}]")
            for position, item in enumerate(items)
        ),
        name,
    )


def _from_counts(counts: Mapping[Any, Any], name: str) -> Tally:
    totals: Counter[Any] = Counter()
    for value, times in counts.items():
        if type(times) is not int or times < 0:
            times = count(f"the count of {shown(plain(value))}", times)
        if times:
            totals[value if type(value) is int else _number(value, f"one of the {name}")] += times
    if totals.total() > MAX_SAMPLES:
        raise LimitExceeded(
            f"{shown(totals.total())} {name} are past the limit of {MAX_SAMPLES:.0e}"
        )
    kinds = [kind for kind in set(map(type, counts)) if issubclass(kind, float | np.floating)]
    epsilon = max((max(float(np.finfo(kind).eps), 2.0**-52) for kind in kinds), default=0.0)
    values = sorted(totals)
    return Tally(exact_array(values), np.array([totals[v] for v in values], np.int64), epsilon)


def _number(value: Any, place: str) -> int | float | Fraction:
    if isinstance(value, np.bool_):
        return int(value)
    if isinstance(value, np.timedelta64) or not isinstance(value, numbers.Real | Decimal):
        raise _not_a_number(place, shown(value))
    if value.is_nan() if isinstance(value, Decimal) else value != value:
        raise _not_a_number(place, "NaN")
    if isinstance(value, numbers.Rational):
        exact = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, Decimal) and value.is_finite():
        exact = Fraction(value)
    else:
        return int(float(value)) if float(value).is_integer() else float(value)
    return exact.numerator if exact.denominator == 1 else exact


def _not_a_number(place: str, text: str) -> InvalidArgument:
    kind = BadSample if text == "NaN" else InvalidArgument
    return kind(f"{place} is {text}; every sample must be a number")
