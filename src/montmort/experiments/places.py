"""How a message points to a line of the function that is being explored."""

import linecache
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType

from montmort.definitions import author
from montmort.text import printable

_EXPERIMENTS = str(Path(__file__).parent)


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    """This frame and those above it, as far as the function that is being explored."""
    while frame is not None and frame.f_code.co_qualname != "Runner.run":
        if not frame.f_code.co_filename.startswith(_EXPERIMENTS):
            yield frame
        frame = frame.f_back


def place(frame: FrameType | None = None) -> str:
    """The innermost line of the user's own code, or else of a library; "" if there is neither."""
    return among([(each.f_code, each.f_lineno) for each in callers(frame or sys._getframe())])


def among(lines: list[tuple[CodeType, int]]) -> str:
    """The same, given code and its lines from the inside out."""
    for wanted in ("user", "library"):
        for code, line in lines:
            if author(file := code.co_filename) == wanted:
                text = linecache.getline(file, line).strip()
                return printable(f"{Path(file).name}, line {line}{text and f': {text}'}")
    return ""


def pointing(message: str, where: str) -> str:
    return f"{message}\n  at {where}" if where else message
