r"""How far a function, a big operator or a slash reaches along a row of factors.

A reach that readers would take in two ways is refused: 1/2n, \log x (1 - x), \prod_i x_i c.
"""

from typing import Any, NamedTuple

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.arithmetic import divided, multiplied
from montmort.derive.notation.source.pieces import Piece, Unreadable
from montmort.derive.notation.source.tree import Row, Tree, is_a

_SIMPLE = ("NUMBER", "LETTER")
_APPLIED = ("FUNCTION", "OPERATOR", "integral")
_BIG = (sp.Sum, sp.Product, sp.Limit, sp.Integral)


class Operand(NamedTuple):
    """`operator` is the * or / before it, or "" where it just stands next to the last one."""

    operator: str
    value: Expr
    place: Tree


def combined(operands: list[Operand]) -> Expr:
    factors: list[Expr] = []
    for before, each in zip([None, *operands], operands, strict=False):
        if before and before.operator == "/" and each.operator != "*":
            raise Unreadable(r"this may be inside the denominator or not; use \frac", each.place)
        if before and not each.operator:
            _require_a_product(before.place, each.place)
        if each.operator == "/":
            factors = [divided(multiplied(factors), each.value)]
        else:
            factors.append(each.value)
    return multiplied(factors)


def _require_a_product(left: Tree, right: Tree) -> None:
    before, after = left.atom, right.atom
    numerals = is_a(before, "NUMBER") and not left.marks
    if is_a(after, "NUMBER") and (numerals or (not right.marks and is_a(before, "LETTER"))):
        raise Unreadable(r"a number stands where a factor would not; add \cdot or braces", right)
    # Nobody writes 1y, so x > 1 y > 0 is two conditions that lack a comma.
    if is_a(left.sole, "NUMBER", "0", "1") and is_a(after, "LETTER"):
        raise Unreadable(r"this may be a factor or a new clause; add \cdot or a comma", right)
    is_change = is_a(left.sole, "LETTER", "Delta") and is_a(after, "LETTER") and not after.spaced
    if is_change or is_a(before, "LETTER", "partial"):
        raise Unreadable(r"this may be a factor or an operator; rename it, or add \cdot", left)
    is_figure = all(each.type in ("FRAC", "NUMBER") for each in after.pieces)
    if numerals and is_a(after, "fraction") and is_figure:
        raise Unreadable(r"this may be a mixed number; write + or \cdot", right)


def _opens_with(item: Any, *kinds: str) -> bool:
    """Whether this item of a row is a factor, with an atom of one of these kinds."""
    return is_a(item, "factor") and item.atom.type in kinds


def is_bracketed(item: Any) -> bool:
    return _opens_with(item, "bracket") and item.atom.children[0].value in "([{"


def bare_argument(name: Tree, row: Row) -> tuple[Row, Row]:
    r"""The argument of \log 2x or \log\log n, which has no brackets, and the rest of the row."""
    start = 0
    while start < len(row) and _opens_with(row[start], "FUNCTION"):
        start += 1
    if start == len(row) or isinstance(row[start], Piece):
        raise Unreadable("this function has no argument", name)
    if is_a(row[start].atom, "OPERATOR"):
        return row, []
    end = start + 1
    if start and is_bracketed(row[start]):
        return row[:end], row[end:]
    while end < len(row) and all(_opens_with(x, *_SIMPLE) for x in (row[end - 1], row[end])):
        if row[end].atom.spaced or row[end].atom.value == "e":
            break
        end += 1
    rest = row[end:]
    following = rest[1:] if rest and is_a(rest[0], "SLASH") else rest
    if following and not (is_a(following[0], "TIMES") or _opens_with(following[0], *_APPLIED)):
        raise Unreadable("this may be inside the function's argument or not; add brackets", rest[0])
    return row[:end], rest


def reach(operator: Tree, variables: list[Expr], following: list[Operand]) -> int:
    """How many operands a big operator takes: all up to the last that holds its variable."""
    if not following or following[0].operator:
        raise Unreadable("this operator has nothing to act on", operator)
    holding = [i for i, each in enumerate(following) if each.value.free_symbols & set(variables)]
    taken = holding[-1] + 1 if holding else len(following)
    # A constant factor may stand on either side of a sum, a limit or a derivative, but not here.
    doubtful = [each.place for each in following[taken:][:1] if not isinstance(each.value, _BIG)]
    if doubtful and is_a(operator.atom, "OPERATOR", "prod"):
        raise Unreadable("this may be inside the product or not; add brackets", doubtful[0])
    if is_a(operator.atom, "fraction"):
        _require_one_reach(following[:taken])
    return taken


def _require_one_reach(operands: list[Operand]) -> None:
    closed = is_bracketed(operands[0].place) and operands[0].place.above is None
    for each in operands[1:]:
        if closed or each.operator == "*" or isinstance(each.value, sp.Derivative):
            raise Unreadable("this may be inside the derivative or not; add brackets", each.place)
