"""Parse pieces with the grammar."""

import functools
from collections.abc import Iterator

import lark

from montmort.derive.notation.source.brackets import with_bars, with_differentials
from montmort.derive.notation.source.pieces import Piece, Unreadable
from montmort.derive.notation.source.tree import Tree

_ADVICE = {
    r"\|": "norms and vectors are not read",
    r"\pm": "write the two formulas out",
    **dict.fromkeys(
        (r"\implies", r"\Rightarrow", r"\Longrightarrow", r"\iff", r"\Leftrightarrow"),
        "give the hypothesis as a condition, and check the conclusion",
    ),
}


class _Pieces(lark.lexer.Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, pieces: list[Piece]) -> Iterator[Piece]:  # type: ignore[override]
        yield from pieces


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark.open(
        "grammar.lark",
        rel_to=__file__,
        start="items",
        parser="lalr",
        lexer=_Pieces,
        tree_class=Tree,
    )


def parsed(pieces: list[Piece]) -> Tree:
    for each in pieces:
        if each.type == "UNKNOWN":
            advice = _ADVICE.get(each, "it is not a known command or character")
            raise Unreadable(f"{each} is not read: {advice}", each)
    parser = _parser().parse_interactive()
    last = None
    try:
        for last in with_differentials(with_bars(pieces)):
            parser.feed_token(last)
    except lark.UnexpectedToken:
        raise Unreadable(f"{last} is not expected here", last) from None
    try:
        return parser.feed_eof()  # type: ignore[no-any-return, no-untyped-call]
    except lark.UnexpectedToken:
        raise Unreadable("the formula stops short: a bracket or a term is missing", last) from None
