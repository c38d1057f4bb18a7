"""Stop a call at the top of a loop, and name the state that it is in.

Take two paths that are the same up to their first visit to a loop, and have stayed in it since.
Whatever they have changed, the loop's body could reach on that visit. If all that is now alike, and
so are the variables that the body has set, then their futures have the same law. A `for` loop's
iterator cannot be seen. So it must run no Python, and have given both paths the same constants.
Those must tell how far it has gone, which they do not if it skips through what the body changes.
"""

import sys
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count
from types import FrameType
from typing import Any

from montmort.experiments.replay.bytecode import Loop, loops_of
from montmort.experiments.replay.explorer import Explorer
from montmort.experiments.replay.reach import Reach, constant
from montmort.experiments.replay.runner import Call, CutShort

_SKIPPING = {
    "chain",
    "compress",
    "cycle",
    "dropwhile",
    "filter",
    "filterfalse",
    "groupby",
    "zip_longest",
}


def stopping(explorer: Explorer, call: Call, start: int) -> Call:
    """The call, cut short at the top of a loop once it has passed the visit numbered `start`."""
    walker, codes = explorer.walker, explorer.reach.codes

    def traced(rng: Any) -> Hashable:
        serials = count(1)

        def on_call(frame: FrameType, *_: object) -> "_Loops | None":
            if (caller := frame.f_back) and isinstance(caller.f_trace, _Loops):
                caller.f_trace.on_call_from(caller.f_lasti)
            # A generator starts afresh each time that it is resumed, since its caller has moved on.
            has_loops = frame.f_code in codes and loops_of(frame.f_code)
            return _Loops(explorer, frame, start, serials) if has_loops else None

        outer = sys.gettrace()
        sys.settrace(on_call if walker.floats is None else outer)
        try:
            return call(rng)
        finally:
            sys.settrace(outer)

    return traced


@dataclass
class _FirstVisit:
    name: Hashable
    state: Reach
    depth: int  # At the latest visit.
    items: list[Hashable] = field(default_factory=list)


class _Loops:
    """Traces the lines of one frame."""

    def __init__(self, explorer: Explorer, frame: FrameType, start: int, serials: Any) -> None:
        self._walker, self._start, self._serials = explorer.walker, start, serials
        self._may_skip = not _SKIPPING.isdisjoint(explorer.reach.known)
        self._loops = loops_of(frame.f_code)
        self._entries = {loop.entry: top for top, loop in self._loops.items()}
        self._visits: dict[int, _FirstVisit | None] = {}  # None if its state cannot be seen.

    def on_call_from(self, offset: int) -> None:
        self._visits |= {top: None for top, x in self._loops.items() if offset in x.fetch}

    def __call__(self, frame: FrameType, event: str, _: object) -> "_Loops":
        here = frame.f_lasti
        # Code above a loop may change what the interpreter holds for it, such as an iterator.
        for top in [top for top in self._visits if here < top]:
            del self._visits[top]
        if event == "line":
            # No line begins at the top of a `for` loop until its second round.
            if here in self._entries and self._entries[here] not in self._visits:
                self._begin(frame, self._entries[here])
            if here in self._loops:
                self._visit(frame, here)
        return self

    def _begin(self, frame: FrameType, top: int) -> None:
        depth = self._walker.depth
        name = next(self._serials), tuple(self._walker.choices[:depth])
        self._visits[top] = _FirstVisit(name, _state(frame, self._loops[top], []), depth)

    def _visit(self, frame: FrameType, top: int) -> None:
        walker, loop = self._walker, self._loops[top]
        if is_first := top not in self._visits:
            self._begin(frame, top)
        if (first := self._visits[top]) is None:
            return
        serial = next(self._serials)
        has_drawn, first.depth = walker.depth > first.depth, walker.depth
        if loop.targets:
            first.items.append(constant(tuple(map(frame.f_locals.get, loop.targets))))
        may_have_skipped = loop.targets and self._may_skip and first.state.changeable
        if may_have_skipped or first.items[-1:] == [None]:
            self._visits[top] = None
        elif serial > self._start and (has_drawn or (is_first and not loop.targets)):
            state = _state(frame, loop, first.state.objects).described(first.state)
            if state is not None:
                walker.stop(CutShort((first.name, *first.items, state), serial))
            self._visits[top] = None


def _state(frame: FrameType, loop: Loop, also: list[Any]) -> Reach:
    variables = frame.f_locals
    live = [variables.get(name, "\0unset") for name in loop.live]
    return Reach([*live, *also], frame, loop.body)
