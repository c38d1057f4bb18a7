"""A running total of the false-alarm rates that statistical tests have spent."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import TextIO

# Names the files through which the processes above this one hear what it spends.
_VARIABLE = "MONTMORT_LEDGERS"

_lock = threading.Lock()
_spent = 0.0
# The file that this process's children write to. By process id, since a fork inherits it.
_inboxes: dict[int, TextIO] = {}


def spend(alpha: float) -> None:
    global _spent
    with _lock:
        _spent += alpha
    inbox = _inboxes.get(os.getpid())
    for name in os.environ.get(_VARIABLE, "").split(os.pathsep):
        if name and not (inbox and inbox.name == name):
            # A file that has gone belonged to a run that has ended.
            with (
                contextlib.suppress(FileNotFoundError),
                open(os.open(name, os.O_WRONLY | os.O_APPEND), "w") as file,  # noqa: PTH123
            ):
                file.write(f"{float(alpha)!r}\n")


def drain() -> float:
    """What was spent since the last call."""
    global _spent
    with _lock:
        spent, _spent = _spent, 0.0
        return spent + sum(map(float, _inboxes.get(os.getpid(), ())))


@contextlib.contextmanager
def counting_children(folder: str | None = None) -> Iterator[None]:
    """Meanwhile, `drain` includes what is spent in the processes that this one starts."""
    import tempfile

    pid, above = os.getpid(), os.environ.get(_VARIABLE, "")
    descriptor, name = tempfile.mkstemp(prefix="montmort-", dir=folder)
    os.close(descriptor)
    outer = _inboxes.get(pid)
    os.environ[_VARIABLE] = os.pathsep.join(filter(None, [above, name]))
    try:
        with open(name) as _inboxes[pid]:  # noqa: PTH123
            yield
    finally:
        os.environ.pop(_VARIABLE, None)
        os.environ.update({_VARIABLE: above} if above else {})
        del _inboxes[pid]
        _inboxes.update({pid: outer} if outer else {})
        with contextlib.suppress(OSError):
            os.unlink(name)  # noqa: PTH108
