"""Where in a file something is."""

from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    """Lines and cells count from 1. Only a notebook has cells, each with its own lines."""

    path: Path
    line: int
    cell: int = 0

    def __str__(self) -> str:
        if self.cell:
            return f"{self.path}, cell {self.cell}, line {self.line}"
        return f"{self.path}:{self.line}"
