"""Evidence that failed or was undecided, and whose outcome nobody has looked at.

`follows(...)` with no `yield` or `assert` before it would otherwise pass in silence. Nothing is
recorded unless a claim or a test is being watched.
"""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

# By id, and in order of making: the evidence, the line that asked for it, and who is watching.
pending: dict[int, tuple[Any, str, object]] = {}
_watchers: list[object] = []


def note(evidence: Any) -> None:
    if _watchers and getattr(evidence, "outcome", None) in ("failed", "undecided"):
        pending[id(evidence)] = evidence, _caller(), _watchers[-1]


@contextlib.contextmanager
def watching() -> Iterator[list[str]]:
    """On leaving, the list describes the evidence that was made meanwhile and is still unread."""
    dropped: list[str] = []
    _watchers.append(dropped)
    try:
        yield dropped
    finally:
        _watchers.pop()
        ours = [pending.pop(key) for key, entry in list(pending.items()) if entry[2] is dropped]
        dropped += [
            f"{place}: nobody read this evidence; yield it or assert it.\n{evidence!r}"
            for evidence, place, _ in ours[:3]
        ]


def _caller() -> str:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("montmort."):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"
