"""Notice randomness that a function takes from anywhere but its argument.

Every generator in the process is found, wherever it is held, and must keep its state. A profiling
hook sees the calls that make a new generator, ask the system for random bytes or read the clock.
"""

import gc
import pickle
import random
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

from montmort.definitions import author
from montmort.errors import InvalidArgument
from montmort.experiments.places import among, callers, place, pointing
from montmort.experiments.walker import Walker

_ADVICE = "so its law would be that of only a part of its randomness; draw everything from its rng"
_NEW = "makes or seeds a generator of its own"
_CLOCKS = "clock_gettime monotonic perf_counter process_time thread_time time"
# For a function written in C: its module or class, and what a call to it does.
_CALLS = {
    "random": ("Random", "draws from a random.Random other than its argument"),
    "getrandbits": ("Random", "draws from a random.Random other than its argument"),
    "seed": ("Random", _NEW),
    **dict.fromkeys(["urandom", "getrandom"], ("posix nt", "asks the system for random bytes")),
    **dict.fromkeys(["now", "utcnow", "today"], ("date datetime", "reads the clock")),
    **{
        name + unit: ("time", "reads the clock") for name in _CLOCKS.split() for unit in ("", "_ns")
    },
    **dict.fromkeys(
        ["fork", "fork_exec", "posix_spawn", "system", "CreateProcess"],
        ("posix nt _posixsubprocess _winapi", "starts a process, which cannot be watched"),
    ),
}


class Watch:
    """Runs from its making until `close`. Its hook refuses at once; `moved` must be asked."""

    def __init__(self, walker: Walker, rng: Any) -> None:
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
        return None

    def _hook(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            if called.__name__ in _CALLS:
                self._judge(frame, _deed(frame, called))
        elif event == "call" and frame.f_code.co_name == "inner":
            # Seeding any NumPy generator calls this method, through a decorator in Python.
            if getattr(frame.f_locals.get("func"), "__name__", "") == "generate_state":
                self._judge(frame, _NEW)
        elif not self._is_open:
            sys.setprofile(None)

    def _judge(self, frame: FrameType, deed: str | None) -> None:
        walker = self._walker
        if deed and self._is_open and walker.is_running and walker.halt is None:
            files = [each.f_code.co_filename for each in callers(frame)]
            if not any(file.startswith("<frozen importlib") for file in files):
                walker.halt, walker.known = refusal(deed, place(frame)), 0


def refusal(deed: str, where: str) -> InvalidArgument:
    return InvalidArgument(pointing(f"the function {deed}, {_ADVICE}", where))


class Tracer:
    """For `sys.settrace`: finds the line during which the result of `read` first changes."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read, self._state = read, read()
        self._lines: list[tuple[FrameType, int]] = []
        self.where = ""

    def __call__(self, frame: FrameType, *_: object) -> "Tracer | None":
        if self.where or author(frame.f_code.co_filename) != "user":
            return None
        if self._read() != self._state:
            self.where = among(self._lines)
        self._lines = [(frame, frame.f_lineno)]
        return self


def _deed(frame: FrameType, called: Any) -> str | None:
    """What a call to a function written in C does, if that is something to refuse."""
    owners, deed = _CALLS[called.__name__]
    owner = called.__self__
    if owners == "Random":
        return deed if isinstance(owner, random.Random) else None
    kinds = owner.__mro__ if isinstance(owner, type) else [owner]
    if not any(getattr(kind, "__name__", "") in owners.split() for kind in kinds):
        return None
    # Libraries time their work, name it with a UUID and ask other programs about the machine.
    if "clock" in deed:
        return deed if author(frame.f_code.co_filename) == "user" else None
    if "process" in deed or frame.f_globals.get("__name__") == "uuid":
        authors = (author(each.f_code.co_filename) for each in callers(frame))
        return deed if next(filter("python".__ne__, authors), "user") == "user" else None
    is_numpy = frame.f_back is not None and frame.f_code.co_name == "getrandbits"
    return f"{deed}, as a new generator does" if is_numpy else deed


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
