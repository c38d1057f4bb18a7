r"""How far a function, a big operator or a slash reaches along a row of factors.

A reach that readers would take in two ways is refused: 1/2n, \log x (1 - x), \prod_i x_i c.
"""

from typing import Any, NamedTuple

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.arithmetic import divided, multiplied, negated
from montmort.derive.notation.source.pieces import Piece, Unreadable, first
from montmort.derive.notation.source.syntax import Tree, is_piece, named, pieces_of, script

Row = list[Any]
_BIG = (sp.Sum, sp.Product, sp.Limit, sp.Integral)


class Operand(NamedTuple):
    """`operator` is the * or / before it, or "" where it just stands next to the last one."""

    operator: str
    value: Expr
    place: Tree


def atom_of(item: Any) -> Any:
    return item if isinstance(item, Piece) else item.children[0]


def combined(operands: list[Operand]) -> Expr:
    factors: list[Expr] = []
    for before, each in zip([None, *operands], operands, strict=False):
        if before and before.operator == "/" and each.operator != "*":
            raise Unreadable(r"this may be inside the denominator or not; use \frac", each.place)
        if before and not each.operator:
            _require_a_product(before.place, each.place)
        factors = (
            [divided(multiplied(factors), each.value)]
            if each.operator == "/"
            else [*factors, each.value]
        )
    return multiplied(factors)


def _require_a_product(left: Tree, right: Tree) -> None:
    before, after = atom_of(left), atom_of(right)
    bare = len(right.children) == 1
    numerals = is_piece(before, "NUMBER") and len(left.children) == 1
    if is_piece(after, "NUMBER") and (numerals or (bare and is_piece(before, "LETTER"))):
        raise Unreadable(r"a number stands where a factor would not; add \cdot or braces", right)
    is_figure = all(each.type in ("FRAC", "NUMBER") for each in pieces_of(after))
    if numerals and named(after, "fraction") and is_figure:
        raise Unreadable(r"this may be a mixed number; write + or \cdot", right)


def signed(operand: Operand, sign: str) -> Operand:
    return operand._replace(value=negated(operand.value)) if sign == "-" else operand


def is_applied(item: Any) -> bool:
    return any(is_piece(atom_of(item), kind) for kind in ("FUNCTION", "OPERATOR")) or named(
        atom_of(item), "integral"
    )


def bare_argument(name: Tree, row: Row) -> tuple[Row, Row]:
    r"""The argument of \log 2x or \log\log n, which has no brackets, and the rest of the row."""
    start = 0
    while start < len(row) and is_piece(atom_of(row[start]), "FUNCTION"):
        start += 1
    if start == len(row) or isinstance(row[start], Piece):
        raise Unreadable("this function has no argument", name)
    if is_piece(atom_of(row[start]), "OPERATOR"):
        return row, []
    end = start + 1
    if start and is_bracketed(row[start]):
        return row[:end], row[end:]
    while end < len(row) and _is_simple(row[end - 1]) and _is_simple(row[end]):
        if first(row[end]).spaced or atom_of(row[end]).value == "e":
            break
        end += 1
    rest = row[end:]
    following = rest[1:] if rest and is_piece(rest[0], "SLASH") else rest
    if following and not (is_piece(following[0], "TIMES") or is_applied(following[0])):
        raise Unreadable("this may be inside the function's argument or not; add brackets", rest[0])
    return row[:end], rest


def is_bracketed(item: Any) -> bool:
    atom = atom_of(item)
    return named(atom, "bracket") and atom.children[0].value in "([{"


def _is_simple(item: Any) -> bool:
    is_atom = is_piece(atom_of(item), "NUMBER") or is_piece(atom_of(item), "LETTER")
    return is_atom and not isinstance(item, Piece)


def reach(operator: Tree, variables: list[Expr], following: list[Operand]) -> int:
    """How many operands a big operator takes: all up to the last that holds its variable."""
    if not following or following[0].operator:
        raise Unreadable("this operator has nothing to act on", operator)
    holding = [i for i, each in enumerate(following) if each.value.free_symbols & set(variables)]
    taken = holding[-1] + 1 if holding else len(following)
    # A constant factor may stand on either side of a sum, a limit or a derivative, but not here.
    doubtful = [each.place for each in following[taken:][:1] if not isinstance(each.value, _BIG)]
    if doubtful and is_piece(atom_of(operator), "OPERATOR", "prod"):
        raise Unreadable("this may be inside the product or not; add brackets", doubtful[0])
    if named(atom_of(operator), "fraction"):
        _require_one_reach(following[:taken])
    return taken


def _require_one_reach(operands: list[Operand]) -> None:
    closed = is_bracketed(operands[0].place) and script(operands[0].place, "above") is None
    for each in operands[1:]:
        if closed or each.operator == "*" or isinstance(each.value, sp.Derivative):
            raise Unreadable("this may be inside the derivative or not; add brackets", each.place)
