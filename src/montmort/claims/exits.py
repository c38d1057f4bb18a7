"""`os._exit(0)` in a user's code must not end the run as if all had passed."""

import contextlib
import os
from collections.abc import Iterator
from typing import NoReturn


@contextlib.contextmanager
def exit_raises() -> Iterator[None]:
    """Meanwhile `os._exit` raises, as `sys.exit` does. A forked child still needs the real one."""
    real, pid, is_on = os._exit, os.getpid(), True

    def stand_in(status: int) -> NoReturn:
        if is_on and os.getpid() == pid:
            raise SystemExit(f"os._exit({status}) would have ended the process")
        real(status)

    os._exit = stand_in
    try:
        yield
    finally:
        os._exit, is_on = real, False
