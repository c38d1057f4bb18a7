"""What a loader finds in a document. Each `start` and `end` is a position in a passage's text."""

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from montmort.claims.places import Place
from montmort.errors import InvalidArgument

# These stand for each character of code, and of a comment, so that positions are kept.
CODE, COMMENT = "\0", "\1"


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    text: str


class Comment(Piece):
    pass


@dataclass(frozen=True)
class Heading(Piece):
    level: int


@dataclass(frozen=True)
class Formula(Piece):
    """`text` is its LaTeX, character for character from `start`, without the delimiters.

    Each of those takes `margin` characters.
    """

    is_display: bool
    margin: int = 0


class Macro(Piece):
    """A definition, such as a \\newcommand."""


@dataclass(frozen=True)
class Code(Piece):
    """`tags` are the words that say what it is, such as "python"."""

    tags: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Passage:
    """A file, or one cell of a notebook. `prose` is its text with code and comments masked."""

    path: Path
    prose: str
    pieces: Sequence[Piece]
    cell: int = 0

    def place(self, position: int) -> Place:
        return Place(self.path, bisect.bisect_left(self._line_ends, position) + 1, self.cell)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.prose)]


def text_of(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        text = CODE
    if CODE in text:
        raise InvalidArgument(f"{path} is not UTF-8 text; save it in that encoding")
    return text


def without(text: str, pieces: Sequence[Piece]) -> str:
    """The text with these pieces masked, but for headings."""
    hidden = (each for each in pieces if not isinstance(each, Heading))
    spans = [(x.start, x.end, COMMENT if isinstance(x, Comment | Macro) else CODE) for x in hidden]
    return masked(text, spans)


def masked(text: str, spans: Sequence[tuple[int, int, str]]) -> str:
    """Each span is a start, an end and the mask to put there. Line ends stay."""
    parts, done = [], 0
    for start, end, mask in sorted(spans):
        parts += [text[done:start], re.sub(".", mask, text[max(start, done) : end])]
        done = max(done, end)
    return "".join([*parts, text[done:]])
