"""The exact law of a function with a loop that draws until it is content.

Suppose that a call comes back to the top of a `while` loop, and all that it can still read is as
it was on an earlier visit. Then its future has the same law as it had on that visit. So the path
is cut there, and its chance is shared among the other paths from that visit, in proportion.
"""

import dis
import sys
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from types import CodeType, FrameType
from typing import Any, NamedTuple

from montmort.errors import InvalidArgument
from montmort.experiments.replay.explorer import Call, CutShort, Explorer
from montmort.experiments.replay.reach import Reach
from montmort.experiments.walker import TooManyPaths
from montmort.outcomes import whole_weights

_KEPT_VISITS = 8
_EXITS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")


class Row(NamedTuple):
    choices: tuple[int, ...]
    outcome: Hashable
    chance: Fraction


def weights(explorer: Explorer, call: Call) -> dict[Any, int]:
    """The whole weight of each outcome. Loops are looked into only if the paths are too many."""
    return explorer.counted(lambda: _weights(explorer, call))


def _weights(explorer: Explorer, call: Call) -> dict[Any, int]:
    if not explorer.folds_loops:
        try:
            return explorer.tally(call)
        except TooManyPaths:
            has_loops = explorer.reach.is_closed and any(map(_tops, explorer.reach.codes))
            if not has_loops or explorer.runs > explorer.walker.max_paths:
                raise
            explorer.start_folding()
    chances: dict[Any, Fraction] = {}
    for _, outcome, chance in _folded(explorer, call):
        chances[outcome] = chances.get(outcome, 0) + chance
    return dict(zip(chances, whole_weights(chances.values()), strict=True))


def _folded(explorer: Explorer, call: Call) -> list[Row]:
    """Paths to each outcome, with chances that add up to its probability."""
    walker = explorer.walker
    traced = _traced(explorer, call)
    rows = [
        Row(tuple(walker.choices), outcome, Fraction(*walker.chance()))
        for outcome in explorer.paths(traced)
    ]
    depths = {row.outcome.depth for row in rows if type(row.outcome) is CutShort}
    for depth in sorted(depths, reverse=True):
        visits = groupby(rows, lambda row, depth=depth: row.choices[:depth])  # type: ignore[misc]
        rows = [row for _, visit in visits for row in _shared_out(list(visit), depth)]
    return rows


def _shared_out(rows: list[Row], depth: int) -> list[Row]:
    kept = [row for row in rows if not (type(row.outcome) is CutShort and row.outcome[0] == depth)]
    if len(kept) == len(rows):
        return rows
    if not kept:
        raise InvalidArgument("the function may never return: it can enter a loop with no way out")
    factor = Fraction(sum(row.chance for row in rows)) / sum(row.chance for row in kept)
    return [row._replace(chance=row.chance * factor) for row in kept]


def _traced(explorer: Explorer, call: Call) -> Call:
    walker, codes = explorer.walker, explorer.reach.codes

    def on_call(frame: FrameType, *_: object) -> Callable[..., Any] | None:
        if frame.f_code not in codes or not (tops := _tops(frame.f_code)):
            return None
        # A generator starts afresh each time that it is resumed, since its caller has moved on.
        visits: dict[int, list[tuple[int, Reach]]] = {}

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            here = frame.f_lasti
            # Code above a loop may change what the interpreter holds for it, such as an iterator.
            for top in [top for top in visits if here < top]:
                del visits[top]
            if event != "line" or here not in tops:
                return on_line
            earlier = visits.setdefault(here, [])
            if not earlier or earlier[-1][0] < walker.depth:
                variables = frame.f_locals
                live = [variables.get(name, NotImplemented) for name in tops[here]]
                state = Reach(live, frame.f_code, frame.f_globals)
                for depth, before in earlier:
                    if state.is_same_as(before):
                        walker.stop(CutShort(depth))
                earlier[:] = [*earlier[-_KEPT_VISITS:], (walker.depth, state)]
            return on_line

        return on_line

    def traced(rng: Any) -> Hashable:
        outer = sys.gettrace()
        sys.settrace(on_call if walker.floats is None else outer)
        try:
            return call(rng)
        finally:
            sys.settrace(outer)

    return traced


@lru_cache(maxsize=1024)
def _tops(code: CodeType) -> dict[int, list[str]]:
    """The offset of the top of each `while` loop, with the variables that may be read after it."""
    steps = {step.offset: step for step in dis.get_instructions(code)}
    following = dict(zip(steps, list(steps)[1:], strict=False))
    handlers = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    jumps = {*dis.hasjrel, *dis.hasjabs}

    def is_while(offset: int) -> bool:
        while steps[offset].opname == "EXTENDED_ARG":
            offset = following[offset]
        return steps[offset].opname not in ("FOR_ITER", "SEND", "GET_ANEXT")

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

    tops = {
        step.argval
        for step in steps.values()
        if step.opcode in jumps and step.argval <= step.offset and is_while(step.argval)
    }
    own = dict.fromkeys([*code.co_varnames, *code.co_cellvars])
    return {top: [*code.co_freevars, *(x for x in own if is_read(x, top))] for top in tops}
