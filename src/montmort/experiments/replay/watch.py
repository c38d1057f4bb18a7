"""Notice randomness that a function takes from anywhere but its argument.

Every generator in the process is found, wherever it is held, and must keep its state. So must each
file that the function holds, unless it seeks in it. A profiling hook sees the calls that make a new
generator or take a value from the system.
"""

import gc
import io
import os
import pickle
import random
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from types import BuiltinFunctionType, CodeType, FrameType
from typing import Any

from montmort.definitions import author
from montmort.errors import InvalidArgument
from montmort.experiments.places import among, place, pointing
from montmort.experiments.replay import system
from montmort.experiments.replay.reach import Reach
from montmort.experiments.walker import Walker
from montmort.parameters import shown

_ADVICE = "so its law would be that of only a part of its randomness; draw everything from its rng"


class Watch:
    """Runs from its making until `close`. Its hook refuses at once; `moved` must be asked."""

    def __init__(self, walker: Walker, rng: Any, reach: Reach) -> None:
        _refuse_the_unseen(reach)
        self._files = [(file, _place_in(file)) for file in filter(_is_input, reach.objects)]
        self._sought: set[object] = set()
        _listen_for_files()
        self._walker, self._rng, self._is_open = walker, rng, True
        self._modules = 0
        self._global = _nudge_numpy()
        self._states: list[tuple[str, Callable[[], Any], Any]] = []
        self.moved()
        self._outer = sys.getprofile(), threading.getprofile()
        threading.setprofile(self._hook)
        sys.setprofile(self._hook)

    def close(self) -> None:
        self._is_open = False
        outer, for_threads = self._outer
        threading.setprofile(for_threads)
        sys.setprofile(outer if callable(outer) else None)
        if hasattr(outer, "enable"):  # cProfile
            outer.enable()  # type: ignore[union-attr]
        self._global()

    def moved(self) -> tuple[str, Callable[[], Any]] | None:
        """The name of a generator whose state has changed, and a function that reads that state.

        An import may draw a name from `random`, and may bring new generators.
        """
        has_imported = self._modules != len(sys.modules)
        for name, read, state in self._states:
            if read() != state and not (has_imported and "random.Random" in name):
                if name == "the global NumPy generator":
                    _nudge_numpy()  # So that a search for the line sees it seeded again.
                return name, read
        if has_imported:
            self._states = [(name, read, read()) for name, read in _generators(self._rng)]
            self._modules = len(sys.modules)
        for file, start in self._files:
            if getattr(file, "name", "") not in self._sought and _place_in(file) != start:
                return "a file that it holds open and never rewinds", partial(_place_in, file)
        return None

    def _hook(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            if called.__name__ in system.CALLS:
                self._judge(frame, system.deed_of(called))
            elif called.__name__ == "seek":
                self._sought.add(getattr(called.__self__, "name", None))
        elif event == "call" and frame.f_code.co_name == "inner":
            # Seeding any NumPy generator calls this method, through a decorator in Python.
            if getattr(frame.f_locals.get("func"), "__name__", "") == "generate_state":
                self._judge(frame, system.SEEDS)
        elif not self._is_open:
            sys.setprofile(None)

    def _judge(self, frame: FrameType, deed: str | None) -> None:
        walker = self._walker
        is_watched = self._is_open and walker.is_running and walker.halt is None
        if deed and is_watched and (words := system.charge(deed, frame)):
            walker.halt, walker.known = refusal(words, place(frame)), 0


def refusal(deed: str, where: str) -> InvalidArgument:
    return InvalidArgument(pointing(f"the function {deed}, {_ADVICE}", where))


class Tracer:
    """For `sys.settrace`: finds the line during which the result of `read` first changes."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read, self._state = read, read()
        self._lines: list[tuple[CodeType, int]] = []
        self.where = ""

    def __call__(self, frame: FrameType, *_: object) -> "Tracer | None":
        if self.where or author(frame.f_code.co_filename) != "user":
            return None
        if self._read() != self._state:
            self.where = among(self._lines)
        self._lines = [(frame.f_code, frame.f_lineno)]
        return self


@cache
def _listen_for_files() -> None:
    """Only an audit hook is told what file is opened. It cannot be removed, so it is added once."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and type(watch := getattr(sys.getprofile(), "__self__", None)) is Watch:
            file, _, flags = arguments
            if not flags & os.O_WRONLY and system.is_live(file):
                watch._judge(sys._getframe(1), system.READS)

    sys.addaudithook(audit)


def _refuse_the_unseen(reach: Reach) -> None:
    """No hook sees a call that compiled code makes, so it is enough that one could be made."""
    for code in reach.codes:
        if line := system.line_of_clock(code):
            raise refusal(system.CLOCK, among([(code, line)]))
    for item in reach.objects:
        if _is_input(item) and system.is_live(item):
            raise refusal(f"holds {shown(item)}, a device or a pipe", "")
        called = item.func if type(item) is partial else None
        is_listed = type(called) is BuiltinFunctionType and called.__name__ in system.CALLS
        if is_listed and (deed := system.deed_of(called)) in system.INPUTS:
            raise refusal(f"holds a partial that {deed}", "")


def _is_input(item: Any) -> bool:
    with suppress(ValueError):  # It is closed.
        return issubclass(type(item), io.IOBase) and item.readable() and not item.writable()
    return False


def _place_in(file: io.IOBase) -> object:
    with suppress(OSError, ValueError):  # A text file does not tell while a loop reads it.
        return file.tell()
    return object()


def _generators(rng: Any) -> list[tuple[str, Callable[[], Any]]]:
    """Each generator in the process but the stand-in's own: its name, and a reader of its state."""
    numpy = sys.modules.get("numpy.random")
    bases = (random.Random, numpy.BitGenerator) if numpy else (random.Random,)
    gc.unfreeze()  # `get_objects` leaves out whatever a program has frozen.
    everything = gc.get_objects()
    kinds = {kind for kind in set(map(type, everything)) if issubclass(kind, bases)}
    found = {id(each): each for each in everything if type(each) in kinds}
    shared = [random.random.__self__, *([numpy.get_bit_generator()] if numpy else [])]  # type: ignore[attr-defined]
    found.update({id(each): each for each in shared})
    found.pop(id(getattr(getattr(rng, "_real", None), "_bit_generator", None)), None)
    readers: list[tuple[str, Callable[[], Any]]] = []
    for each in found.values():
        which = "the global" if any(each is other for other in shared) else "another"
        if isinstance(each, random.Random):
            readers.append((f"{which} random.Random", partial(random.Random.getstate, each)))
        elif type(each) is not bases[-1]:
            readers.append((f"{which} NumPy generator", partial(_numpy_state, each)))
    if torch := getattr(sys.modules.get("torch"), "get_rng_state", None):
        readers.append(("the global PyTorch generator", lambda: torch().tolist()))
    return readers


def _numpy_state(bits: Any) -> bytes:
    return pickle.dumps(bits.state)


def _nudge_numpy() -> Callable[[], None]:
    """Move NumPy's global generator on by one draw, and return a function that moves it back.

    Else a function that seeds it, and has just been called, would leave it as it found it.
    """
    numpy = sys.modules.get("numpy.random")
    if numpy is None:
        return lambda: None
    bits = numpy.get_bit_generator()
    before = bits.state
    bits.random_raw()
    nudged = _numpy_state(bits)

    def restore() -> None:
        if _numpy_state(bits) == nudged:
            bits.state = before

    return restore
