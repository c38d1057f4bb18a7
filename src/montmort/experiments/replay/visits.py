"""Stop a call at the top of a loop, and name the state that it is in.

Take two paths that are the same up to their first visit to a loop, and have stayed in it since.
Whatever they have changed could be reached on that visit. If all that is now alike, and so are the
variables that the loop may still read, then their futures have the same law. In a `for` loop they
must also have taken as many items, from an iterator that runs no Python and so draws nothing.
"""

import sys
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import count
from types import FrameType
from typing import Any

from montmort.experiments.replay.bytecode import tops_of
from montmort.experiments.replay.explorer import Call, CutShort, Explorer
from montmort.experiments.replay.reach import Reach


def stopping(explorer: Explorer, call: Call, start: int) -> Call:
    """The call, cut short at the top of a loop once it has passed the visit numbered `start`."""
    walker, codes = explorer.walker, explorer.reach.codes

    def traced(rng: Any) -> Hashable:
        serials = count(1)

        def on_call(frame: FrameType, *_: object) -> "_Loops | None":
            if (caller := frame.f_back) and isinstance(caller.f_trace, _Loops):
                caller.f_trace.on_call_from(caller.f_lasti)
            # A generator starts afresh each time that it is resumed, since its caller has moved on.
            has_loops = frame.f_code in codes and tops_of(frame.f_code)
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
    items: int = 0


class _Loops:
    """Traces the lines of one frame."""

    def __init__(self, explorer: Explorer, frame: FrameType, start: int, serials: Any) -> None:
        self._walker, self._start, self._serials = explorer.walker, start, serials
        self._tops = tops_of(frame.f_code)
        self._visits: dict[int, _FirstVisit | None] = {}  # None if its state cannot be seen.

    def on_call_from(self, offset: int) -> None:
        self._visits |= {top: None for top, x in self._tops.items() if offset in x.fetch}

    def __call__(self, frame: FrameType, event: str, _: object) -> "_Loops":
        here, walker = frame.f_lasti, self._walker
        # Code above a loop may change what the interpreter holds for it, such as an iterator.
        for top in [top for top in self._visits if here < top]:
            del self._visits[top]
        if event != "line" or here not in self._tops:
            return self
        serial, is_for = next(self._serials), bool(self._tops[here].fetch)
        if is_first := here not in self._visits:
            name = serial, tuple(walker.choices[: walker.depth])
            self._visits[here] = _FirstVisit(name, self._state(frame, []), walker.depth)
        if (first := self._visits[here]) is None:
            return self
        has_drawn, first.depth = walker.depth > first.depth, walker.depth
        first.items += is_for
        if serial > self._start and (has_drawn or (is_first and not is_for)):
            state = self._state(frame, first.state.changeable).described(first.state)
            if state is not None:
                walker.stop(CutShort((first.name, first.items, state), serial))
            self._visits[here] = None
        return self

    def _state(self, frame: FrameType, also: list[Any]) -> Reach:
        variables = frame.f_locals
        live = [variables.get(name, "\0unset") for name in self._tops[frame.f_lasti].live]
        return Reach([*live, *also], frame.f_code, frame.f_globals)
