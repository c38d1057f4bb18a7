"""`os._exit(0)` in a user's code must not end the run as if all had passed."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import NoReturn

_real_exit = os._exit
# The processes and threads that are running a user's code.
_guarded: list[tuple[int, int]] = []


@contextlib.contextmanager
def exit_raises() -> Iterator[None]:
    """Meanwhile `os._exit` raises, as `sys.exit` does."""
    before, os._exit = os._exit, _exit
    _guarded.append((os.getpid(), threading.get_ident()))
    try:
        yield
    finally:
        os._exit = before
        _guarded.pop()


def _exit(status: int) -> NoReturn:
    """A forked child needs the real one. So does a watchdog's thread, but not to report success."""
    if (os.getpid(), threading.get_ident()) in _guarded:
        raise SystemExit(f"os._exit({status}) would have ended the process")
    _real_exit(status or any(pid == os.getpid() for pid, _ in _guarded))
