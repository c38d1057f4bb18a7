"""The kinds of document, each with its loader. The pytest plugin asks here of every file."""

import importlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

from montmort.errors import InvalidArgument, LimitExceeded

if TYPE_CHECKING:
    from montmort.claims.documents.marks import Document

LOADERS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".tex": "tex",
    ".ipynb": "notebook",
}
# A comment that opens with about the right word, or a tag.
_HINT = re.compile(rb'(?i)(?:--|%)(?:[\s",]|\\[nr])*(?:c[hec]{2}|chk|heck)|mon\w?m\w?r')


def is_document(path: Path) -> bool:
    return path.suffix.lower() in LOADERS


def read(path: Path) -> "Document":
    from montmort.claims.documents.marks import marked_up

    if not is_document(path):
        raise InvalidArgument(f"a document ends in {', '.join(LOADERS)}, and {path} does not")
    loader = importlib.import_module(f"{__package__}.{LOADERS[path.suffix.lower()]}")
    try:
        return marked_up(loader.read(path))
    except RecursionError:
        raise LimitExceeded(f"{path} is nested too deeply") from None


def asks_for_checks(path: Path) -> bool:
    content = path.read_bytes().replace(b"\0", b"")
    if not _HINT.search(content):
        return False
    try:
        return read(path).asks_for_checks
    except (InvalidArgument, LimitExceeded):  # If it has a mark, loading it shows the fault.
        return bool(re.search(rb"(?:<!--|%) *check *[:=]", content))
