"""A bar on the terminal, for work that has proved long."""

import sys
import time
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.1

shows_progress = ContextVar("shows_progress", default=True)


class Bar:
    """Call `show` whenever `is_due`, and `close` at the end."""

    def __init__(self) -> None:
        is_seen = shows_progress.get() and sys.stderr is not None and sys.stderr.isatty()
        self._due = time.monotonic() + QUIET_SECONDS if is_seen else None
        self._bar: Progress | None = None

    def is_due(self) -> bool:
        return self._due is not None and time.monotonic() >= self._due

    def show(self, text: str, share: float) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(text, total=1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=text, completed=share, refresh=True)
        self._due = time.monotonic() + _REFRESH_SECONDS

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
