"""The ways in which a function can take a value from the system, and the words for each."""

import dis
import io
import os
import stat
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from montmort.definitions import author
from montmort.experiments.places import callers

SEEDS = "makes or seeds a generator of its own"
READS = "reads from a device, a pipe, a socket or a bare descriptor"
_BYTES = "asks the system for random bytes"
CLOCK = "reads the clock"
_DRAWS = "draws from a random.Random other than its argument"
_STARTS = "starts a process, which cannot be watched"
INPUTS = (READS, CLOCK, _BYTES)
# Functions that are written in C: what they do, their modules or classes, and their names.
_TABLE = [
    (_DRAWS, "_random.Random", "random getrandbits"),
    (SEEDS, "_random.Random", "seed"),
    (_BYTES, "posix nt", "urandom getrandom"),
    (CLOCK, "time", "time monotonic perf_counter process_time thread_time clock_gettime"),
    (CLOCK, "time", "time_ns monotonic_ns perf_counter_ns process_time_ns thread_time_ns"),
    (CLOCK, "time", "clock_gettime_ns asctime ctime gmtime localtime strftime"),
    (CLOCK, "datetime.date posix nt resource", "now utcnow today times getrusage"),
    (_STARTS, "posix nt", "fork posix_spawn system"),
    (_STARTS, "_posixsubprocess _winapi", "fork_exec CreateProcess"),
    (READS, "_socket.socket", "recv recv_into recvfrom recvfrom_into recvmsg recvmsg_into _accept"),
    (READS, "_socket.socket _socket", "connect connect_ex getaddrinfo gethostbyname"),
    (READS, "_io._IOBase _ssl._SSLSocket posix nt builtins", "read readv pread input"),
    (READS, "_io._IOBase", "read1 readall readinto readinto1 readline readlines peek"),
]
CALLS = {name: (deed, set(of.split())) for deed, of, names in _TABLE for name in names.split()}
# These only time, name or log their work, or ask how many cores there are and what is installed.
_BYSTANDERS = tuple(
    """ctypes.util. hypothesis. ipykernel. joblib.externals.loky.backend.context. joblib.parallel.
    logging. montmort.progress. platform. sklearn. threading. threadpoolctl. tqdm.""".split()  # noqa: SIM905
)
_KERNEL = [Path("/proc").stat().st_dev] if os.path.ismount("/proc") else []


def deed_of(called: Any) -> str | None:
    """What a function in `CALLS` does, or None if it only shares its name or reads stored data."""
    deed, owners = CALLS[called.__name__]
    owner = called.__self__
    kinds = (owner if isinstance(owner, type) else type(owner)).__mro__
    names = [f"{kind.__module__}.{kind.__name__}" for kind in kinds]
    if owners.isdisjoint([owner.__name__] if isinstance(owner, ModuleType) else names):
        return None
    return None if isinstance(owner, io.IOBase) and not is_live(owner) else deed


def charge(deed: str, frame: FrameType) -> str | None:
    """The words with which to refuse a deed that is done in this frame; None if it is harmless."""
    if any(each.f_code.co_filename.startswith("<frozen importlib") for each in callers(frame)):
        return None
    if deed in (CLOCK, READS, _STARTS) or frame.f_globals.get("__name__") == "uuid":
        return None if _is_bystander(frame) else deed
    is_numpy = deed == _BYTES and frame.f_code.co_name == "getrandbits"
    return f"{deed}, as a new generator does" if is_numpy else deed


def _is_bystander(frame: FrameType) -> bool:
    """Whether the code that asks, by itself or through Python's library, makes no use of it."""
    for each in callers(frame):
        whose = author(each.f_code.co_filename)
        if whose != "user" and f"{each.f_globals.get('__name__')}.".startswith(_BYSTANDERS):
            return True
        if whose != "python":
            break
    return False


def is_live(file: Any) -> bool:
    """Whether a stream, a path or a descriptor gives what is made on the spot, and not stored."""
    with suppress(OSError, ValueError, AttributeError):
        status = os.stat(file.fileno() if isinstance(file, io.IOBase) else file)  # noqa: PTH116
        is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
        return not is_stored or status.st_dev in _KERNEL
    return False


def line_of_clock(code: CodeType) -> int | None:
    """Where it asks NumPy or pandas for the time. They are compiled, so no hook sees them do it."""
    steps = [x for x in dis.get_instructions(code) if isinstance(x.argval, str)]
    for step, following in pairwise(steps):
        is_word = following.opname in ("LOAD_CONST", "LOAD_ATTR", "LOAD_METHOD")
        is_date = step.argval in ("datetime64", "Timestamp", "to_datetime")
        if is_date and is_word and following.argval in ("now", "utcnow", "today"):
            return step.positions and step.positions.lineno
    return None
