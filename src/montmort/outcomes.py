"""The outcomes of an experiment: when two are the same, their order and their weights."""

import math
import numbers
import sys
from collections.abc import (
    Callable,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
)
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Any

from montmort.errors import InvalidArgument
from montmort.parameters import shown

_PLAIN = frozenset({int, bool, str, bytes, Fraction, type(None)})
# NumPy's integers and truth values, which join when they are first met, and Python's for each.
_wrappers: dict[type, Callable[[Any], int]] = {}


def as_outcome(value: Any) -> Hashable:
    """A result in a form that can be counted. Results that are equal in Python stay equal.

    Lists and arrays become tuples, sets become frozen sets, and a dict the frozen set of its items.
    NumPy's scalars become Python's, and every NaN becomes `math.nan`, which a dict can find again.
    """
    kind = type(value)
    if kind is tuple or kind is list:
        return tuple(value if _PLAIN.issuperset(map(type, value)) else map(as_outcome, value))
    if kind in _PLAIN or (kind is float and value == value):
        return value  # type: ignore[no-any-return]
    if kind in _wrappers:
        return _wrappers[kind](value)
    if (inner := _from_array(value)) is not value:
        return as_outcome(inner)
    if isinstance(value, numbers.Number) and not hasattr(value, "ball") and value != value:
        return math.nan
    if isinstance(value, Mapping):
        return frozenset(map(as_outcome, value.items()))
    if isinstance(value, Set):
        return frozenset(map(as_outcome, value))
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return getattr(value, "_make", tuple)(map(as_outcome, value))
    if isinstance(value, Iterator):
        raise InvalidArgument(
            f"an outcome cannot be a {kind.__name__}, which has yet to give its items; make a "
            "tuple of it"
        )
    try:
        hash(value)
    except TypeError:
        raise InvalidArgument(
            f"an outcome must be hashable, or a list, array, set or dict, not {shown(value)}; "
            "give a tuple of the parts that matter"
        ) from None
    return value  # type: ignore[no-any-return]


def as_outcomes(values: list[Any]) -> Iterable[Hashable]:
    """`as_outcome` for each, and quicker if they are all plain, or all rows of plain items."""
    if (kinds := set(map(type, values))) <= _PLAIN:
        return values
    are_rows = kinds <= {tuple, list} and set(map(type, chain.from_iterable(values))) <= _PLAIN
    return map(tuple if are_rows else as_outcome, values)


def in_order(table: Mapping[Any, Any]) -> dict[Any, Any]:
    """A table with its outcomes sorted, if they can be."""
    with suppress(TypeError):
        return {outcome: table[outcome] for outcome in sorted(table)}
    return dict(table)


def whole_weights(weights: Mapping[Any, int | Fraction]) -> dict[Any, int]:
    """The same outcomes, with the least whole numbers in the same proportions."""
    unit = math.lcm(*{weight.denominator for weight in weights.values()})
    ways = {key: x.numerator * (unit // x.denominator) for key, x in weights.items()}
    common = math.gcd(*ways.values())
    return {key: x // common for key, x in ways.items()} if common > 1 else ways


def _from_array(value: Any) -> Any:
    """The lists or the Python scalar that an array holds; anything else as it is."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not hasattr(value, "__array__") or hasattr(value, "ball"):
        return value
    if isinstance(value, numpy.ndarray):
        return value[()] if value.ndim == 0 else value.tolist()
    if isinstance(value, numpy.generic):
        if value.dtype.kind in "biu":
            _wrappers[type(value)] = bool if value.dtype.kind == "b" else int
        # A date may come out as a bare integer, and a long double stays one.
        return value if value.dtype.kind in "mM" or value.dtype.char in "gG" else value.item()
    return numpy.asarray(value)
