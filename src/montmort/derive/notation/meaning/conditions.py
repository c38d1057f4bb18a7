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
from montmort.derive.notation.source.tree import Tree, is_a


def event(reader: Reading, node: Any) -> Expr:
    """A comma means "and"."""
    if is_a(node, "items"):
        return sp.And(*(event(reader, each) for each in node.children))
    if is_a(node, "logic"):
        if len(words := {each.value for each in node.signs}) > 1:
            raise Unreadable('"and" and "or" are mixed; add brackets', node)
        for each in node.sides[:-1]:
            if is_a(each.pieces[0], "OPERATOR", "some", "every"):
                raise Unreadable("what follows may be inside this or not; add brackets", each)
        join = sp.And if "and" in words else sp.Or
        return join(*(event(reader, each) for each in node.sides))
    if is_a(node, "chain"):
        return sp.And(*relations(reader, node))
    return _named_event(reader, node)


def _named_event(reader: Reading, node: Tree) -> Expr:
    """A declared event or a bracket, with ^c for its complement, or a union of many of them."""
    row = node.row
    if (
        len(row) > 1
        and is_a(row[1], "factor")
        and is_a(big := row[0].atom, "OPERATOR", "some", "every")
    ):
        found = _named_event(reader, Tree("term", row[1:]))
        for limits in ranges_of(reader, row[0]):
            found = getattr(quantifiers, big.value)(found, limits)
        return found
    if len(row) == 1:
        is_complement = row[0].above is not None and row[0].above.pieces in (["c"], ["C"])
        factor = row[0].without("above") if is_complement else row[0]
        if is_bracketed(factor) and len(factor.atom.children) == 3 and not factor.marks:
            found = event(reader, factor.atom.children[1])
        else:
            found = reader.declared_event(factor)
        if found is not None:
            return sp.Not(found) if is_complement else found
    raise Unreadable(r"a condition is expected here, such as x > 0 or a declared event", node)


def relations(reader: Reading, chain: Tree) -> list[Expr]:
    sides, signs = chain.sides, chain.signs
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
    dots = [i for i, each in enumerate(items) if is_a(each.sole, "DOTS")]
    if not dots:
        return None
    start, end = items[: dots[0]], items[dots[0] + 1 :]
    firsts = [reader.number(each) for each in start]
    in_steps_of_one = all(each == firsts[0] + i for i, each in enumerate(firsts) if i)
    is_whole = all(x.is_Integer for x in firsts) or (len(firsts) == 1 and not firsts[0].is_number)
    if not start or len(end) > 1 or not is_whole or not in_steps_of_one:
        raise Unreadable("dots are read only for integers, as in 1, 2, ..., n", items[dots[0]])
    return firsts[0], reader.number(end[0]) if end else sp.oo


def membership(reader: Reading, value: Expr, node: Tree) -> list[Expr]:
    """That `value` lies in an interval or a listed set."""
    bracket = node.sole
    if is_a(bracket, "bracket") and len(bracket.children) == 3:
        opening, inside, closing = bracket.children
        if (opening.value, closing.value) == ("{", "}"):
            if (ends := listed_range(reader, inside.children)) is None:
                return [sp.Or(*(related(value, "=", reader.number(x)) for x in inside.children))]
            return whole(value) + _between(value, *ends)
        if opening.value in "([" and closing.value in ")]" and len(inside.children) == 2:
            low, high = map(reader.number, inside.children)
            return _between(value, low, high, opening.value == "(", closing.value == ")")
    raise Unreadable(r"a set is expected here, such as (0, 1] or \{1, \dots, n\}", node)


def whole(value: Expr) -> list[Expr]:
    return [] if value.is_integer else [related(value, "=", sp.floor(value))]


def _between(
    value: Expr, low: Expr, high: Expr, open_low: bool = False, open_high: bool = False
) -> list[Expr]:
    ends = [(low, ">" if open_low else ">=", -sp.oo), (high, "<" if open_high else "<=", sp.oo)]
    return [related(value, sign, end) for end, sign, endless in ends if end is not endless]


def by_cases(reader: Reading, cases: Tree) -> Expr:
    def holds(node: Tree) -> Expr:
        words = [each.value.strip(".,") for each in node.pieces]
        return sp.true if words in (["otherwise"], ["else"]) else event(reader, node)

    rows = (each.children for each in cases.children)
    return sp.Piecewise(*((reader.number(a), holds(b)) for a, b in rows), evaluate=False)
