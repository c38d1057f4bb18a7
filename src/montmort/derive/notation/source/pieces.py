"""The pieces of a formula, each of which knows its place in the text."""

from collections.abc import Sequence
from typing import Any

import lark

from montmort.errors import InvalidArgument

OPENING = frozenset({"OPEN", "_LB", "_BEGIN_CASES"})
CLOSING = frozenset({"CLOSE", "_RB", "_END_CASES"})
_ATOMS = frozenset({"NUMBER", "LETTER", "INFINITY", "SET", "DOTS"})
ENDS_OPERAND = _ATOMS | CLOSING | {"BANG", "MARK", "DIFFERENTIAL"}
STARTS_OPERAND = (
    _ATOMS
    | (OPENING - {"_LB"})
    | {"FUNCTION", "OPERATOR", "FRAC", "BINOM", "SQRT", "ROOT", "INTEGRAL", "SUBFACTORIAL"}
)


class Piece(lark.Token):
    r"""`spaced` says that a space such as \, stands before it."""

    spaced = False

    @property
    def pieces(self) -> list["Piece"]:
        return [self]


def piece(kind: str, text: str, at: int | None, spaced: bool = False) -> Piece:
    made = Piece(kind, text, start_pos=at)
    made.spaced = spaced
    return made


class Unreadable(InvalidArgument):
    """`offset` is the place in the text, counted from 0."""

    def __init__(self, problem: str, place: Any = None) -> None:
        super().__init__(problem)
        known = place is None or isinstance(place, int)
        self.offset: int | None = place if known else place.pieces[0].start_pos


def depths(pieces: Sequence[Piece], depth: int = 0) -> list[int]:
    """How many brackets hold each piece. A bracket does not hold itself."""
    found = []
    for each in pieces:
        depth -= each.type in CLOSING
        found.append(depth)
        depth += each.type in OPENING
    return found


def outermost(pieces: Sequence[Piece]) -> list[Piece]:
    """Those that no bracket holds."""
    return [each for each, level in zip(pieces, depths(pieces), strict=True) if not level]


def has_relation(pieces: Sequence[Piece]) -> bool:
    return any(each.type == "RELATION" for each in outermost(pieces))
