"""Where the loops of a function begin, and what a round of each can use."""

import dis
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from montmort.experiments.rows import reached

# Bytecode changes with each release. On any other, every function is watched and no loop is merged.
IS_READABLE = sys.implementation.name == "cpython" and sys.version_info < (3, 15)

_EXITS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_BUILDERS = ("LIST_APPEND", "SET_ADD", "MAP_ADD")
_READ_ANY = frozenset({"locals", "vars", "eval", "exec"})


class Loop(NamedTuple):
    """`body` has the offsets on any way from the top round to the top again. `live` names the
    variables that the body uses, if their values at the top may yet be read. A `for` loop takes its
    next item at the offsets in `fetch`, puts it in `targets`, which the body leaves alone, and goes
    on from `entry`.
    """

    body: frozenset[int]
    live: list[str]
    fetch: range = range(0)
    targets: tuple[str, ...] = ()
    entry: int | None = None


@lru_cache(maxsize=1024)
def loops_of(code: CodeType) -> dict[int, Loop]:
    """Each loop, by the offset of its top. A comprehension is left out: its result has no name."""
    if not IS_READABLE or code.co_name == "<genexpr>":
        return {}
    flow = _Flow(code)
    tops = {x.argval for x in flow.steps.values() if _is_jump(x) and x.argval <= x.offset}
    return {top: loop for top in tops if (loop := flow.loop(top))}


class _Flow:
    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.steps = {step.offset: step for step in dis.get_instructions(code)}
        self._handlers = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
        self._following = dict(zip(self.steps, list(self.steps)[1:], strict=False))
        self._sources: dict[int, list[int]] = {offset: [] for offset in self.steps}
        for offset in self.steps:
            for target in [*self._on_error(offset), *self._onward(offset)]:
                self._sources[target].append(offset)

    def loop(self, top: int) -> Loop | None:
        body = reached([top], lambda offset: (x for x in self._sources[offset] if x >= top))
        first, *rest = (self.steps[x] for x in sorted(body) if not self._is_prefix(x))
        used = [name for step in (first, *rest) for name in _variables(step)]
        live = [name for name in dict.fromkeys(used) if self._is_read(name, top, body)]
        # `super()` takes the first argument without naming it.
        live += self.code.co_varnames[: "__class__" in self.code.co_freevars]
        if first.opname in ("SEND", "GET_ANEXT"):
            return None
        if first.opname != "FOR_ITER":
            return Loop(body, live)
        targets, entry = _targets(rest)
        stored = [name for step in rest for name in _stored(step)]
        if any(x.opname in _BUILDERS for x in rest) or any(stored.count(x) > 1 for x in targets):
            return None
        fetch = range(top, self._following[first.offset])
        return Loop(body, live, fetch, targets, entry) if targets else None

    def _is_prefix(self, offset: int) -> bool:
        return self.steps[offset].opname == "EXTENDED_ARG"

    def _is_read(self, name: str, top: int, body: frozenset[int]) -> bool:
        """Whether some way on from `top` may use the variable before it assigns to it.

        A closure that the body can call is part of its state. After the loop, any might be called.
        """

        def is_set(offset: int) -> bool:
            return name in _stored(step := self.steps[offset]) and step.opname != "DELETE_FAST"

        def onward(offset: int) -> list[int]:
            return self._on_error(offset) + ([] if is_set(offset) else self._onward(offset))

        unset = reached([top], onward)
        if name in self.code.co_freevars or (name in self.code.co_cellvars and unset - body):
            return True
        if _READ_ANY.intersection(self.code.co_names):
            return True
        return any(name in _variables(self.steps[x]) and not is_set(x) for x in unset)

    def _on_error(self, offset: int) -> list[int]:
        return [each.target for each in self._handlers if each.start <= offset < each.end]

    def _onward(self, offset: int) -> list[int]:
        step = self.steps[offset]
        goes_on = step.opname not in _EXITS + _JUMPS
        return [step.argval] * _is_jump(step) + ([self._following[offset]] if goes_on else [])


def _targets(steps: list[dis.Instruction]) -> tuple[tuple[str, ...], int]:
    """The variables in which these steps first store an item, if any, and the next offset."""
    names: list[str] = []
    parts, following = 1, iter(steps)
    while len(names) < parts:
        if (step := next(following)).opname == "UNPACK_SEQUENCE":
            parts += step.argval - 1
        elif stored := list(_stored(step)):
            names += stored
        else:
            return (), step.offset
    return tuple(names), next(following).offset


def _is_jump(step: dis.Instruction) -> bool:
    return step.opcode in dis.hasjrel


def _variables(step: dis.Instruction) -> tuple[str, ...]:
    if step.opcode not in dis.haslocal and step.opcode not in dis.hasfree:
        return ()
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _stored(step: dis.Instruction) -> Iterator[str]:
    """The variables that a step sets or deletes. From Python 3.13, one step may be two joined."""
    deeds = [word for word in step.opname.split("_") if word in ("LOAD", "STORE", "DELETE")]
    return (name for name, deed in zip(_variables(step), deeds, strict=False) if deed != "LOAD")
