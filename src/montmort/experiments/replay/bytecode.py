"""Where the loops of a function begin, and which variables matter from there on."""

import dis
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

_EXITS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_BUILDERS = ("LIST_APPEND", "SET_ADD", "MAP_ADD")


class Top(NamedTuple):
    """`fetch` holds the offsets at which a `for` loop takes its next item; for a `while`, none."""

    live: list[str]
    fetch: range


@lru_cache(maxsize=1024)
def tops_of(code: CodeType) -> dict[int, Top]:
    """The top of each loop, by its offset. A comprehension is left out: its result has no name."""
    if code.co_name == "<genexpr>":
        return {}
    steps = {step.offset: step for step in dis.get_instructions(code)}
    following = dict(zip(steps, list(steps)[1:], strict=False))
    handlers = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    jumps = {*dis.hasjrel, *dis.hasjabs}

    def is_read(name: str, top: int) -> bool:
        """Whether some way on from `top` uses the variable before it assigns to it."""
        waiting, seen = [top], set()
        while waiting:
            if (offset := waiting.pop()) in seen:
                continue
            seen.add(offset)
            step = steps[offset]
            waiting += [each.target for each in handlers if each.start <= offset < each.end]
            if step.opcode in dis.haslocal or step.opcode in dis.hasfree:
                names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
                if names[0] == name and step.opname.startswith("STORE_"):
                    continue
                if name in names:
                    return True
            if step.opname in _EXITS:
                if name in code.co_cellvars:  # A closure may outlive the call.
                    return True
                continue
            waiting += [step.argval] if step.opcode in jumps else []
            waiting += [following[offset]] if step.opname not in _JUMPS else []
        return False

    tops = {}
    own = dict.fromkeys([*code.co_varnames, *code.co_cellvars])
    for top in {x.argval for x in steps.values() if x.opcode in jumps and x.argval <= x.offset}:
        first = next(x for x in steps.values() if x.offset >= top and x.opname != "EXTENDED_ARG")
        is_for = first.opname == "FOR_ITER"
        body = [x.opname for x in steps.values() if is_for and top < x.offset < first.argval]
        if first.opname not in ("SEND", "GET_ANEXT") and not set(body) & set(_BUILDERS):
            live = [*code.co_freevars, *(name for name in own if is_read(name, top))]
            tops[top] = Top(live, range(top, following[first.offset] if is_for else top))
    return tops
