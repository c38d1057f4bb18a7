"""Read a tree as a condition or an event."""

from typing import Any

import sympy as sp

from montmort.derive.language import quantifiers
from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.arithmetic import RELATIONS, related
from montmort.derive.notation.meaning.operators import ranges_of
from montmort.derive.notation.meaning.products import is_bracketed
from montmort.derive.notation.meaning.reading import Reading
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.syntax import (
    Tree,
    is_piece,
    named,
    pieces_of,
    row_of,
    script,
    sole,
)


def event(reader: Reading, node: Any) -> Expr:
    """A comma means "and"."""
    if named(node, "items"):
        return sp.And(*(event(reader, each) for each in node.children))
    if named(node, "logic"):
        if len(words := {each.value for each in node.children[1::2]}) > 1:
            raise Unreadable('"and" and "or" are mixed; add brackets', node)
        for each in node.children[:-1:2]:
            if is_piece(pieces_of(each)[0], "OPERATOR", "some", "every"):
                raise Unreadable("what follows may be inside this or not; add brackets", each)
        join = sp.And if "and" in words else sp.Or
        return join(*(event(reader, each) for each in node.children[::2]))
    if named(node, "chain"):
        return sp.And(*relations(reader, node))
    return _named_event(reader, node)


def _named_event(reader: Reading, node: Tree) -> Expr:
    """A declared event or a bracket, with ^c for its complement, or a union of many of them."""
    row = row_of(node)
    if len(row) > 1 and is_piece(big := row[0].children[0], "OPERATOR", "some", "every"):
        found = _named_event(reader, Tree("sum", [Tree("term", row[1:])]))
        for limits in ranges_of(reader, row[0]):
            found = getattr(quantifiers, big.value)(found, limits)
        return found
    atom, above = (row[0].children[0], script(row[0], "above")) if len(row) == 1 else (None, None)
    is_complement = above is not None and pieces_of(above) == ["c"]
    if atom is not None:
        marks = [x for x in row[0].children[1:] if not (is_complement and named(x, "above"))]
        if is_bracketed(row[0]) and len(atom.children) == 3 and not marks:
            found = event(reader, atom.children[1])
        else:
            found = reader.declared_event(Tree("factor", [atom, *marks]))
        if found is not None:
            return sp.Not(found) if is_complement else found
    raise Unreadable(r"a condition is expected here, such as x > 0 or a declared event", node)


def relations(reader: Reading, chain: Tree) -> list[Expr]:
    sides, signs = chain.children[::2], chain.children[1::2]
    if signs == ["in"]:
        return membership(reader, reader.number(sides[0]), sides[1])
    if unknown := [each for each in signs if each.value not in RELATIONS]:
        raise Unreadable("this relation is not read in a condition", unknown[0])
    if "!=" in signs and len(signs) > 1:
        raise Unreadable(r"\ne in a chain may or may not compare its ends", chain)
    values = [reader.number(each) for each in sides]
    links = zip(values, signs, values[1:], strict=False)
    return [related(a, sign.value, b) for a, sign, b in links if not _is_empty(a, sign.value, b)]


def _is_empty(a: Expr, sign: str, b: Expr) -> bool:
    """x < oo says nothing of a letter."""
    low, high = (a, b) if sign.startswith("<") else (b, a)
    is_strict = sign in ("<", ">")
    return is_strict and ((high is sp.oo and low.is_Symbol) or (low is -sp.oo and high.is_Symbol))


def listed_range(reader: Reading, items: list[Tree]) -> tuple[Expr, Expr] | None:
    """The ends of 1, 2, ..., n, or None if there are no dots."""
    dots = [i for i, each in enumerate(items) if is_piece(sole(each), "DOTS")]
    if not dots:
        return None
    start, end = items[: dots[0]], items[dots[0] + 1 :]
    firsts = [reader.number(each) for each in start]
    in_steps_of_one = all(each == firsts[0] + i for i, each in enumerate(firsts) if i)
    if not start or len(end) > 1 or not all(x.is_Atom for x in firsts[1:]) or not in_steps_of_one:
        raise Unreadable("dots are read only in steps of one, as in 1, 2, ..., n", items[dots[0]])
    return firsts[0], reader.number(end[0]) if end else sp.oo


def membership(reader: Reading, value: Expr, node: Tree) -> list[Expr]:
    """That `value` lies in an interval or a listed set."""
    bracket = sole(node)
    if named(bracket, "bracket") and len(bracket.children) == 3:
        opening, inside, closing = bracket.children
        if (opening.value, closing.value) == ("{", "}"):
            if (ends := listed_range(reader, inside.children)) is None:
                return [sp.Or(*(related(value, "=", reader.number(x)) for x in inside.children))]
            whole = [] if value.is_integer else [related(value, "=", sp.floor(value))]
            return whole + between(value, *ends)
        if opening.value in "([" and closing.value in ")]" and len(inside.children) == 2:
            low, high = map(reader.number, inside.children)
            return between(value, low, high, opening.value == "(", closing.value == ")")
    raise Unreadable(r"a set is expected here, such as (0, 1] or \{1, \dots, n\}", node)


def between(
    value: Expr, low: Expr, high: Expr, open_low: bool = False, open_high: bool = False
) -> list[Expr]:
    ends = [(low, ">" if open_low else ">=", -sp.oo), (high, "<" if open_high else "<=", sp.oo)]
    return [related(value, sign, end) for end, sign, endless in ends if end is not endless]


def by_cases(reader: Reading, cases: Tree) -> Expr:
    def holds(node: Tree) -> Expr:
        words = [each.value.strip(".,") for each in pieces_of(node)]
        return sp.true if words in (["otherwise"], ["else"]) else event(reader, node)

    rows = (each.children for each in cases.children)
    return sp.Piecewise(*((reader.number(a), holds(b)) for a, b in rows), evaluate=False)
