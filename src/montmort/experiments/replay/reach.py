"""Everything that a function can touch, read from its code and from the objects that it holds.

If all of it is plain data, Python code and a few well-known modules, the function has no way to
other randomness, and needs no watching. Anything that is not understood counts as a way.
"""

import builtins
import dis
import gc
import itertools
import operator
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FrameType,
    FunctionType,
    MethodType,
    ModuleType,
    NoneType,
)
from typing import Any

from flint import fmpq

from montmort.definitions import author
from montmort.experiments.replay.bytecode import IS_READABLE
from montmort.experiments.replay.sets import layout
from montmort.experiments.stand_ins.refusals import StandIn
from montmort.experiments.stand_ins.uniform import Draw, Uniform

_MAX_PARTS = 5000
_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE
_ASSIGNMENTS = ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "nonlocal")
_VALUES = frozenset({int, float, complex, bool, str, bytes, range, Fraction, fmpq, NoneType})
_FIXED = frozenset({tuple, frozenset, FunctionType, MethodType, BuiltinFunctionType, CellType})
_CONTAINERS = frozenset({list, tuple, set, frozenset, dict})
_DATA = frozenset({list, dict, set, frozenset, Counter, defaultdict})
_KNOWN = frozenset(
    """abc bisect builtins cmath collections copy dataclasses enum fractions functools heapq
    itertools math numpy operator string typing""".split()  # noqa: SIM905
)
_UNKNOWN = ("numpy.random", "numpy.matlib", "numpy.testing", "numpy.ctypeslib")
# What those modules have that can lead anywhere: to a name that is worked out, a file or the clock.
_DOORS = frozenset(
    """__import__ breakpoint delattr eval exec getattr globals id input locals setattr vars
    datetime64 fromfile fromregex genfromtxt load loadtxt memmap open_memmap""".split()  # noqa: SIM905
)


class Reach:
    """What can be reached from `roots`, and from the steps at `offsets` in the code of `frame`.

    `is_closed` says that the search saw all of it. Then `objects` lists all that is no constant,
    and `assigns` is true if any code assigns to a global, a nonlocal or an attribute. `known`
    names the classes and functions of the well-known modules that it came to.
    """

    def __init__(
        self,
        roots: Iterable[Any],
        frame: FrameType | None = None,
        offsets: frozenset[int] | None = None,
    ) -> None:
        self.objects: list[Any] = []
        self.codes: set[CodeType] = set()
        self.known: set[str] = set()
        self.assigns = self._has_hidden_state = False
        self._contents: list[Any] = []
        self.is_closed = IS_READABLE
        named = self._named(frame.f_code, frame.f_globals, offsets) if frame else ()
        self._search([*roots, *named])
        self.is_closed &= self.known.isdisjoint(_DOORS)

    @property
    def changeable(self) -> list[Any]:
        """The objects that a call could change with no assignment."""
        return [item for item in self.objects if type(item) not in _FIXED]

    def described(self, earlier: "Reach") -> Hashable:
        """All that it saw, in a form that holds from one call to the next; None if it cannot be.

        An object that `earlier` saw is named by its place there, since others may hold it too.
        Plain data that is newer is told apart only by its contents.
        """
        if not all(each.is_closed and not each._has_hidden_state for each in (self, earlier)):
            return None
        names = {id(item): place for place, item in reversed(list(enumerate(earlier._contents)))}
        words: list[Any] = []
        for item in self._contents:
            if _is_value(item):
                words.append(constant(item))
            elif item is tuple or _is_known(item):
                words.append(item)
            elif id(item) in names or _is_data(type(item)):
                words.append(names.setdefault(id(item), -len(words) - 1))
            else:
                return None
        return tuple(words)

    def holds_the_same(self, other: "Reach") -> bool:
        """Whether they certainly saw the same objects and values, as far as they went."""
        return (
            not (self._has_hidden_state or other._has_hidden_state)
            and len(self._contents) == len(other._contents)
            and all(
                a is b or (_is_value(a) and constant(a) == constant(b))
                for a, b in zip(self._contents, other._contents, strict=True)
            )
        )

    def outline(self) -> list[Any]:
        """The values that it saw, and the types of the rest. If this differs, so do the data."""
        return [constant(item) if _is_value(item) else type(item) for item in self._contents]

    def _search(self, waiting: list[Any]) -> None:
        seen = set()
        while waiting:
            item = waiting.pop()
            kind = type(item)
            self._contents.append(tuple if kind is tuple else item)
            if _is_value(item) or (kind is not tuple and id(item) in seen):
                continue
            seen.add(id(item))
            if issubclass(kind, StandIn) or _is_known(item):
                self.known.add(getattr(item, "__name__", ""))
                continue
            if kind is not tuple:
                self.objects.append(item)
            self._contents.append(len(item) if kind in _CONTAINERS else _attributes(item))
            parts = self._parts(item, kind)
            if parts is None or len(self._contents) + len(waiting) + len(parts) > _MAX_PARTS:
                self.is_closed = False
                self._has_hidden_state |= parts is not None
                continue
            self._contents.append(len(parts))
            waiting += parts

    def _parts(self, item: Any, kind: type) -> list[Any] | None:
        """What an object leads to, or None if that could be anything."""
        if kind is FunctionType:
            held = [*(item.__closure__ or ()), *(item.__defaults__ or ()), *vars(item).values()]
            held += (item.__kwdefaults__ or {}).values()
            if author(item.__code__.co_filename) == "user":
                return [*held, *self._named(item.__code__, item.__globals__)]
            self.is_closed &= _is_known_module(item.__globals__.get("__name__"))
            return held
        if kind is Uniform:
            return [item._draw, item._scale, item._offset]
        if kind is Draw:
            return [item.start, item.width, item.ranked]
        if issubclass(kind, ModuleType) or kind is CodeType:
            return None
        if issubclass(kind, type):
            file = getattr(sys.modules.get(item.__module__), "__file__", None) or ""
            is_in_c = item.__flags__ & _IMMUTABLE or any(map(_is_c_method, vars(item).values()))
            if is_in_c or (author(file) != "user" and not _is_known_module(item.__module__)):
                return None
            return [kind, *item.__bases__, *vars(item).values()]
        if kind is BuiltinFunctionType and isinstance(item.__self__, ModuleType | NoneType):
            return None
        if kind in _CONTAINERS and len(item) > _MAX_PARTS:
            self._has_hidden_state = True
            return None
        parts = [kind, *gc.get_referents(item)]
        if issubclass(kind, dict):
            parts += dict.keys(item) if kind is dict else item
        if issubclass(kind, set | frozenset) and IS_READABLE:
            parts += [repr(layout(item))]
        if _is_known_module(kind.__module__) and hasattr(kind, "tobytes"):
            if getattr(getattr(item, "dtype", None), "hasobject", False):
                parts += item.ravel()[: _MAX_PARTS + 1].tolist()
            self._has_hidden_state |= item.nbytes > 8 * _MAX_PARTS
            parts += [] if self._has_hidden_state else _entries(item)
        elif issubclass(kind, Iterator | bytearray) or hasattr(kind, "__array__"):
            self._has_hidden_state = True
            parts += [_position(item)]
        return parts

    def _named(
        self, code: CodeType, names: dict[str, Any], offsets: frozenset[int] | None = None
    ) -> Iterator[Any]:
        """The values of the global names in some code, with `module.name` taken as one name."""
        dotted, opcodes, codes = _read(code, offsets)
        self.is_closed &= "IMPORT_NAME" not in opcodes
        self.assigns |= not opcodes.isdisjoint(_ASSIGNMENTS)
        self.codes |= codes
        for first, *rest in dotted:
            value = names.get(first, vars(builtins).get(first))
            while rest and type(value) is ModuleType and rest[0] in vars(value):
                value = vars(value)[rest.pop(0)]
            yield value


@lru_cache(maxsize=1024)
def _read(
    code: CodeType, offsets: frozenset[int] | None = None
) -> tuple[list[list[str]], set[str], set[CodeType]]:
    """The dotted global names, the opcodes and the code objects, of some code and all inside it."""
    dotted: list[list[str]] = []
    opcodes, codes, is_dotted = set(), {code}, False
    steps = [x for x in dis.get_instructions(code) if offsets is None or x.offset in offsets]
    for step in steps:
        is_nonlocal = step.opname in ("STORE_DEREF", "DELETE_DEREF")
        opcodes.add("nonlocal" if is_nonlocal and step.argval in code.co_freevars else step.opname)
        if step.opname.endswith(("_GLOBAL", "_NAME", "_GLOBALS")):
            dotted.append([step.argval])
            is_dotted = True
        elif is_dotted and step.opname in ("LOAD_ATTR", "LOAD_METHOD") and not step.is_jump_target:
            dotted[-1].append(step.argval)
        else:
            is_dotted = False
    for inner in (step.argval for step in steps):
        if isinstance(inner, CodeType):
            more = _read(inner)
            dotted, opcodes, codes = dotted + more[0], opcodes | more[1], codes | more[2]
    return dotted, opcodes, codes


def constant(item: Any) -> Any:
    """A value or a tuple of them, in a form that tells 1 from True; None for anything else."""
    if type(item) is tuple:
        return None if None in (parts := tuple(map(constant, item))) else parts
    if not _is_value(item):
        return None
    return type(item), item if isinstance(item, int | bytes | Fraction | fmpq) else repr(item)


def _attributes(item: Any) -> str:
    """The names of those that are set. The garbage collector shows only their values."""
    with suppress(Exception):  # A class may do anything when an attribute is asked for.
        slots = (name for kind in type(item).__mro__ for name in vars(kind).get("__slots__", ()))
        return repr([*getattr(item, "__dict__", ()), *(x for x in slots if hasattr(item, x))])
    return ""


def _position(iterator: Any) -> Any:
    """How far it has gone, where one of Python's own shows that."""
    if type(iterator) is itertools.count:
        return repr(iterator)
    with suppress(OverflowError):
        return type(iterator).__module__ == "builtins" and operator.length_hint(iterator)
    return None


def _is_value(item: Any) -> bool:
    numpy = sys.modules.get("numpy")
    kind = type(item)
    return kind in _VALUES or (numpy is not None and issubclass(kind, numpy.number | numpy.bool_))


def _entries(array: Any) -> list[Any]:
    """An array's entries, and where they lie in any other array that shares them."""
    base = getattr(array, "base", None)
    is_masked = hasattr(array, "mask")  # Its own `tobytes` would fill in the hidden entries.
    is_view = hasattr(base, "ctypes") and hasattr(array, "ctypes")
    offset = array.ctypes.data - base.ctypes.data if is_view else 0  # type: ignore[union-attr]
    return [
        (array.__array__() if is_masked else array).tobytes(),
        str(getattr(array, "dtype", "")),
        array.shape,
        array.strides,
        base,
        offset,
    ]


def _is_data(kind: Any) -> bool:
    """Whether an object of this type is no more than the parts that are found in it."""
    is_array = kind.__module__ == "numpy" and hasattr(kind, "tobytes")
    is_plain = kind.__new__ is object.__new__ and not kind.__flags__ & _IMMUTABLE
    return kind in _DATA or is_array or is_plain


def _is_known_module(name: object) -> bool:
    return (
        isinstance(name, str)
        and name.partition(".")[0].lstrip("_") in _KNOWN
        and not name.startswith(_UNKNOWN)
    )


def _is_known(item: Any) -> bool:
    """Whether it is a class or a function that one of the known modules gives by its own name."""
    if issubclass(type(item), type):
        is_built_in = item.__flags__ & _IMMUTABLE
        if is_built_in and _is_known_module(item.__module__):
            return True
    elif not (callable(item) and _is_known_module(type(item).__module__)):
        return False
    module, name = getattr(item, "__module__", "numpy"), getattr(item, "__name__", "")
    return _is_known_module(module) and vars(sys.modules.get(module, builtins)).get(name) is item


def _is_c_method(item: Any) -> bool:
    return type(item).__name__ in ("method_descriptor", "wrapper_descriptor")
