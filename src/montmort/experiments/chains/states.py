"""When two states are the same state.

A step can tell 1 from True and a list from a tuple, so unlike outcomes, states are merged only if
their types agree too.
"""

import sys
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any

from montmort.errors import InvalidArgument
from montmort.parameters import shown

_OWN_KEYS = frozenset({int, str, NoneType})


def key_of(state: Any) -> Any:
    kind: Any = type(state)
    if kind in _OWN_KEYS:
        return state
    if kind in _tagged:
        return kind, state
    if kind in (tuple, list):
        return kind, *(state if _OWN_KEYS.issuperset(map(type, state)) else map(key_of, state))
    if kind in (set, frozenset):
        return kind, frozenset(map(key_of, state))
    if kind in (dict, deque):
        parts = state.items() if kind is dict else [state.maxlen, *state]
        return kind, *map(key_of, parts)
    if kind in (float, complex):
        return kind, repr(state)  # This keeps -0.0 from 0.0, and makes NaN equal to itself.
    if issubclass(kind, type | FunctionType | BuiltinFunctionType):
        return kind, state
    numpy = sys.modules.get("numpy")
    if numpy and issubclass(kind, numpy.integer | numpy.bool_) and state.dtype.kind != "m":
        _tagged.add(kind)
        return kind, state
    if numpy and (kind is numpy.ndarray or issubclass(kind, numpy.generic)):
        entries = key_of(state.tolist()) if state.dtype.hasobject else state.tobytes()
        return kind, state.dtype, state.shape, entries
    return kind, *map(key_of, _recipe(state))


# Types whose equal values cannot be told apart. NumPy's join them when they are first met.
_tagged: set[type] = {bool, bytes, range, Fraction}


def _recipe(state: Any) -> list[Any]:
    """What `copy` and `pickle` would build an object from."""
    try:
        recipe = state.__reduce_ex__(4)
    except TypeError:
        raise InvalidArgument(
            f"a state must be data that can be copied, such as numbers, tuples, lists, arrays and "
            f"plain objects, not {shown(state)}"
        ) from None
    parts = [recipe] if isinstance(recipe, str) else recipe[1:]
    return [list(part) if isinstance(part, Iterator) else part for part in parts]
