"""Parse pieces with the grammar, and ask about the shape of a tree."""

import functools
from collections.abc import Iterator
from typing import Any

import lark

from montmort.derive.notation.source.brackets import with_bars, with_differentials
from montmort.derive.notation.source.pieces import Piece, Unreadable

_ADVICE = {
    r"\|": "norms and vectors are not read",
    r"\pm": "write the two formulas out",
    **dict.fromkeys(
        (r"\implies", r"\Rightarrow", r"\Longrightarrow", r"\iff", r"\Leftrightarrow"),
        "give the hypothesis as a condition, and check the conclusion",
    ),
}


class Tree(lark.Tree[Any]):
    children: list[Any]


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


def named(node: object, rule: str) -> bool:
    return isinstance(node, lark.Tree) and node.data == rule


def is_piece(node: object, kind: str, *texts: str) -> bool:
    return isinstance(node, lark.Token) and node.type == kind and (not texts or node.value in texts)


def row_of(node: Any) -> list[Any]:
    """The factors and operators of a tree that is one term with no sign, or else nothing."""
    while any(named(node, rule) for rule in ("items", "sum")) and len(node.children) == 1:
        node = node.children[0]
    return list(node.children) if named(node, "term") else []


def sole(node: Any) -> Any:
    """The atom of a tree that is one factor with no script, or else None."""
    row = [node] if named(node, "factor") else row_of(node)
    return row[0].children[0] if len(row) == 1 and len(row[0].children) == 1 else None


def pieces_of(node: Any) -> list[Piece]:
    return list(node.scan_values(lambda _: True)) if isinstance(node, lark.Tree) else [node]


def factors_in(*trees: Any) -> list[Tree]:
    return [factor for tree in trees for factor in tree.find_data("factor")]


def script(factor: Tree, rule: str) -> Tree | None:
    """What stands `above` or `below` an atom."""
    found = [each.children[0] for each in factor.children[1:] if named(each, rule)]
    if len(found) > 1:
        raise Unreadable("two scripts stand in one place; add brackets", found[1])
    return found[0] if found else None
