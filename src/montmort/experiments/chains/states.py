"""When two states are the same state, and how one is copied.

A step can tell 1 from True, a list from a tuple, and one list held twice from two equal lists. So
unlike outcomes, states are merged only if they agree in all that.
"""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from copy import deepcopy
from fractions import Fraction
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any

from montmort.errors import InvalidArgument
from montmort.experiments.replay.reach import Reach
from montmort.parameters import shown

_OWN_KEYS = frozenset({int, str, NoneType})
# Types whose equal values cannot be told apart. NumPy's join them when they are first met.
_tagged: set[type] = {bool, bytes, range, Fraction}


class States:
    """The states that some `functions` work on."""

    def __init__(self, functions: Sequence[Any]) -> None:
        self._functions = functions

    def key(self, state: Any) -> Any:
        return self._key(state, {})

    def copy(self, state: Any) -> Any:
        kind = type(state)
        return (
            state if kind in _OWN_KEYS or kind in _tagged else deepcopy(state, {**self._landmarks})
        )

    @cached_property
    def _landmarks(self) -> dict[int, Any]:
        """What the functions hold and may know by its address, as in `node is goal`."""
        return {id(x): x for x in Reach(self._functions).objects if type(x).__hash__ is not None}

    def _key(self, state: Any, seen: dict[int, tuple[int, Any]]) -> Any:
        kind: Any = type(state)
        if kind in _OWN_KEYS:
            return state
        if kind in _tagged:
            return kind, state
        if kind in (float, complex):
            return kind, repr(state)  # This keeps -0.0 from 0.0, and makes NaN equal to itself.
        numpy = sys.modules.get("numpy")
        if numpy and issubclass(kind, numpy.generic):
            if state.dtype.kind in "biu":
                _tagged.add(kind)
                return kind, state
            return kind, state.dtype, state.tobytes()
        if issubclass(kind, type | FunctionType | BuiltinFunctionType):
            return kind, state
        if kind not in (tuple, list) and id(state) in self._landmarks:
            return "landmark", id(state)
        if not issubclass(kind, tuple | frozenset):
            if id(state) in seen:
                return "again", seen[id(state)][0]
            seen[id(state)] = len(seen), state
        if numpy and kind is numpy.ndarray:
            arrays = (x for _, x in seen.values() if type(x) is kind and x is not state)
            if any(numpy.shares_memory(state, other) for other in arrays):
                raise InvalidArgument("two arrays of a state share their entries; copy one of them")
            entries = self._key(state.tolist(), seen) if state.dtype.hasobject else state.tobytes()
            return kind, state.dtype, state.shape, entries
        parts = _parts(state, kind)
        if not _OWN_KEYS.issuperset(map(type, parts)):
            parts = [self._key(part, seen) for part in parts]
        return (kind, frozenset(parts)) if kind in (set, frozenset) else (kind, *parts)


def _parts(state: Any, kind: type) -> Any:
    """What `copy` and `pickle` would build an object from."""
    if kind in (tuple, list, set, frozenset):
        return state
    if kind in (dict, deque):
        return state.items() if kind is dict else [state.maxlen, *state]
    try:
        recipe = state.__reduce_ex__(4)
    except TypeError:
        raise InvalidArgument(
            f"a state must be data that can be copied, such as numbers, tuples, lists, arrays and "
            f"plain objects, not {shown(state)}"
        ) from None
    parts = [recipe] if isinstance(recipe, str) else recipe[1:]
    return [list(part) if isinstance(part, Iterator) else part for part in parts]
