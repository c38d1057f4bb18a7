"""Jupyter notebooks. Their outputs are not read."""

import re
import warnings
from pathlib import Path
from typing import Any

from montmort.claims.documents import markdown
from montmort.claims.documents.pieces import CODE, Code, Passage, masked, text_of
from montmort.errors import InvalidArgument


def read(path: Path) -> list[Passage]:
    import nbformat

    text = text_of(path)
    try:
        # Not `nbformat.reads`, which would validate megabytes of outputs and only log the faults.
        with warnings.catch_warnings(action="ignore"):
            cells = nbformat.convert(nbformat.reader.reads(text), 4).cells
        return [_passage(path, cell, number) for number, cell in enumerate(cells, 1)]
    except (ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError) as error:
        raise InvalidArgument(f"{path} is not a Jupyter notebook: {error}") from None


def _passage(path: Path, cell: Any, number: int) -> Passage:
    source = re.sub(r"\r\n?", "\n", cell.source)
    if cell.cell_type == "markdown":
        return markdown.passage(path, source, number)
    tags = ["python", *cell.metadata.get("tags", ())] if cell.cell_type == "code" else []
    hidden = masked(source, [(0, len(source), CODE)])
    return Passage(path, hidden, [Code(0, len(source), source, tags)], number)
