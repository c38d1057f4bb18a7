"""When two states are the same state, and how one is copied.

A step can tell 1 from True, a list from a tuple, one list held twice from two equal lists, and
equal sets by their order. So unlike outcomes, states are merged only if they agree in all that.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from fractions import Fraction
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any

from montmort.errors import InvalidArgument
from montmort.experiments.replay.reach import Reach
from montmort.experiments.replay.sets import layout, twin
from montmort.parameters import shown

_OWN_KEYS = frozenset({int, str, NoneType})
# Types whose equal values cannot be told apart. NumPy's join them when they are first met.
_tagged: set[type] = {bool, bytes, range, Fraction}


class States:
    """The states that some `functions` work on."""

    def __init__(self, functions: Sequence[Any]) -> None:
        self._functions = functions
        self._is_delicate = False  # Whether any has had a part that `deepcopy` would alter.

    def key(self, state: Any) -> Any:
        return self._key(state, {})

    def copy(self, state: Any) -> Any:
        """A copy of a state whose key has been taken. The members of its sets are not copied."""
        if type(state) in _OWN_KEYS or type(state) in _tagged:
            return state
        ready = dict(self._landmarks)
        parts = self._inside(state) if self._is_delicate else []
        for part in reversed(parts):
            if isinstance(part, set | frozenset):
                ready |= {id(each): each for each in self._inside(tuple(part))}
                ready.setdefault(id(part), twin(part) if isinstance(part, set) else part)
            elif _has_gaps(part) and id(part) not in ready:
                ready[id(part)] = _laid_out_like(part, deepcopy(part, ready))
        return deepcopy(state, ready)

    def guarded(self, function: Callable[..., Any], state: Any) -> Callable[..., Any]:
        """The function, in a form that can be called on this state and leaves it as it was."""
        if self.copy(state) is state and not self._is_delicate:
            return function
        key = self.key(state)

        def call(state: Any, *arguments: Any) -> Any:
            result = function(self.copy(state), *arguments)
            if self._is_delicate and self.key(state) != key:
                raise InvalidArgument("the step changes a member of a set; keep those in a list")
            return result

        return call

    def _inside(self, state: Any) -> list[Any]:
        """The objects that a state is made of, but for numbers, strings and tuples."""
        seen: dict[int, tuple[int, Any]] = {}
        self._key(state, seen)
        return [part for _, part in seen.values()]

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
        if not issubclass(kind, tuple):
            if id(state) in seen:
                return "again", seen[id(state)][0]
            seen[id(state)] = len(seen), state
        if numpy and kind is numpy.ndarray:
            arrays = (x for _, x in seen.values() if type(x) is kind and x is not state)
            if any(numpy.shares_memory(state, other) for other in arrays):
                raise InvalidArgument("two arrays of a state share their entries; copy one of them")
            self._is_delicate |= _has_gaps(state)
            entries = self._key(state.tolist(), seen) if state.dtype.hasobject else state.tobytes()
            return kind, state.dtype, state.shape, state.strides, entries
        parts = _parts(state, kind)
        if not _OWN_KEYS.issuperset(map(type, parts)):
            parts = [self._key(part, seen) for part in parts]
        if issubclass(kind, set | frozenset):
            self._is_delicate = True
            return kind, layout(state), *parts
        return kind, *parts


def _has_gaps(part: Any) -> bool:
    """Whether it is a view such as `a[::-1]`, on which `ravel` gives a copy and not a view."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and type(part) is numpy.ndarray and not part.flags.forc


def _laid_out_like(view: Any, entries: Any) -> Any:
    numpy = sys.modules["numpy"]
    span = int(numpy.abs(view.strides) @ view.shape) // view.itemsize + 1
    room = numpy.zeros(2 * span, view.dtype)
    made = numpy.lib.stride_tricks.as_strided(room[span:], view.shape, view.strides)
    made[...] = entries
    return made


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
