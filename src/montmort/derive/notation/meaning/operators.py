"""Read what binds a variable: sums, products, limits, integrals and derivatives."""

from typing import Any

import sympy as sp

from montmort.derive.language.statements import Side
from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.arithmetic import added, negated
from montmort.derive.notation.meaning.products import Operand, Row, combined, reach
from montmort.derive.notation.meaning.reading import Reading
from montmort.derive.notation.meaning.scope import indices_of, lone_letter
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

_MAX_ORDER = 20


def is_operator(factor: Tree) -> bool:
    """Whether it acts on the factors after it."""
    atom = factor.children[0]
    parts = _leibniz_parts(atom)
    return is_piece(atom, "OPERATOR") or (parts is not None and not parts[0])


def applied(reader: Reading, head: Tree, following: list[Operand]) -> tuple[Expr, list[Operand]]:
    """The operator on the operands that it reaches, and those that it leaves."""
    atom = head.children[0]
    if is_piece(atom, "OPERATOR", "some", "every"):
        raise Unreadable("this is read only as an event, before one event or bracket", head)
    scripts = {"lim": ["below"]}.get(atom, ["below", "above"]) if is_piece(atom, "OPERATOR") else []
    if not all(any(named(each, rule) for rule in scripts) for each in head.children[1:]):
        raise Unreadable("this operator has a mark that is not read", head)
    ranges: list[Any]
    if parts := _leibniz_parts(atom):
        build, ranges = sp.Derivative, _orders(reader, atom, parts[1])
    elif atom.value == "lim":
        build, ranges = _limit, [approach(reader, script(head, "below") or head)]
    else:
        build, ranges = sp.Sum if atom.value == "sum" else sp.Product, ranges_of(reader, head)
    taken = reach(head, [each[0] for each in ranges], following)
    return build(combined(following[:taken]), *ranges), following[taken:]


def _limit(body: Expr, way: tuple[Expr, Expr, Side]) -> Expr:
    variable, point, side = way
    return sp.Limit(body, variable, point, side or "+-")


def variable(reader: Reading, node: Any) -> Expr:
    found = reader.number(node) if lone_letter(node) else None
    if found is None or type(found) is not sp.Symbol:
        raise Unreadable("a letter that is free to vary is expected here", node)
    return found


def approach(reader: Reading, node: Any) -> tuple[Expr, Expr, Side]:
    r"""The variable, the point and the side of x \to 0^+."""
    chain = node.children[0] if named(node, "items") and len(node.children) == 1 else node
    if not named(chain, "chain") or chain.children[1::2] not in (["->"], ["->+"], ["->-"]):
        raise Unreadable(r"a limit needs its variable and its point, as in n \to \infty", node)
    letter, arrow, point = chain.children
    *terms, last = point.children
    *factors, end = last.children
    side = end.children[-1].value if is_piece(end.children[-1], "MARK", "+", "-") else None
    if side:
        end = Tree("factor", end.children[:-1])
        point = Tree("sum", [*terms, Tree("term", [*factors, end])])
    moving, place = variable(reader, letter), reader.number(point)
    if moving in place.free_symbols:
        raise Unreadable(f"the point must not depend on {moving}", point)
    return moving, place, side or arrow[2:] or None


def ranges_of(reader: Reading, head: Tree) -> list[tuple[Expr, Expr, Expr]]:
    below, above = script(head, "below"), script(head, "above")
    *others, chain = below.children if below else [None]
    parts = chain.children if chain and named(chain, "chain") else []
    sides, signs = parts[::2], [each.value for each in parts[1::2]]
    indices = [reader.scope.symbol(each.value) for each in indices_of(head)]
    ends = None
    if len(indices) == len(others) + 1 and not reader.values.keys() & set(map(str, indices)):
        if signs == ["="] and above:
            ends = reader.number(sides[1]), reader.number(above)
        elif signs in ([">="], [">"]) and not above:
            ends = _next(reader.number(sides[1]), signs[0], 1), sp.oo
        elif len(signs) == 2 and set(signs) <= {"<", "<="} and not above and not others:
            low, high = reader.number(sides[0]), reader.number(sides[2])
            ends = _next(low, signs[0], 1), _next(high, signs[1], -1)
    if ends is None or any(end.free_symbols & set(indices) for end in ends):
        raise Unreadable(r"give this index both of its ends, as in \sum_{k=0}^n", head)
    return [(index, *ends) for index in indices]


def _next(end: Expr, relation: str, step: int) -> Expr:
    return end if relation.endswith("=") or end in (sp.oo, -sp.oo) else added([end, step])


def integral(reader: Reading, atom: Tree) -> Expr:
    below, above = script(atom, "below"), script(atom, "above")
    if below is None or above is None:
        raise Unreadable("an integral needs both of its ends", atom)
    *_, body, differential = atom.children
    if differential.value in reader.scope.integers | reader.values.keys():
        raise Unreadable(f"{differential} cannot be integrated over here; rename it", differential)
    integrand = reader.number(body) if named(body, "sum") else sp.S.One
    x = reader.scope.symbol(differential.value)
    return sp.Integral(integrand, (x, _end(reader, below, x), _end(reader, above, x)))


def _end(reader: Reading, node: Tree, x: Expr) -> Expr:
    """The a of `a` or of `x = a`."""
    stated = _equation(node)
    return reader.number(stated[1] if stated and variable(reader, stated[0]) == x else node)


def _equation(node: Tree) -> list[Tree] | None:
    chain = node.children[0]
    is_equation = (
        len(node.children) == 1 and named(chain, "chain") and chain.children[1::2] == ["="]
    )
    return chain.children[::2] if is_equation else None


def evaluated(reader: Reading, factor: Tree) -> Expr:
    """[F]_a^b, or [F]_{x = a}."""
    bracket, *scripts = factor.children
    below, above = script(factor, "below"), script(factor, "above")
    assert below is not None
    stated = _equation(below)
    is_square = [each.value for each in bracket.children[::2]] == ["[", "]"]
    if not is_square or len(scripts) != 1 + bool(above) or not (stated or above):
        raise Unreadable("a subscript on a bracket is read only as in [F]_a^b", below)
    body = reader.number(bracket.children[1])
    integrated = {x for x in body.free_symbols if str(x) in reader.scope.differentials}
    candidates = {variable(reader, stated[0])} if stated else integrated or body.free_symbols
    if len(candidates) != 1:
        raise Unreadable("say which letter takes these values, as in [F]_{x=a}^b", below)
    (x,) = candidates

    def at(node: Tree) -> Expr:
        end = _end(reader, node, x)
        return sp.Limit(body, x, end) if end in (sp.oo, -sp.oo) else sp.Subs(body, x, end)

    return added([at(above), negated(at(below))]) if above else at(below)


def _leibniz_parts(atom: Any) -> tuple[Row, Row] | None:
    """For d f/dx: what follows the upper d, and the row beneath."""
    if not named(atom, "fraction"):
        return None
    top, bottom = map(row_of, atom.children[1:])
    d = top[0].children[0] if top else None
    if not is_piece(d, "LETTER", "d", "partial") or len(bottom) < 2 or sole(bottom[0]) != d:
        return None
    return top[1:], bottom


def _orders(reader: Reading, fraction: Tree, bottom: Row) -> list[tuple[Expr, int]]:
    def order(factor: Tree) -> int:
        above = script(factor, "above")
        times = reader.number(above) if above else sp.S.One
        if not times.is_Integer or not 0 < times <= _MAX_ORDER:
            raise Unreadable(f"a derivative's order must be a number up to {_MAX_ORDER}", factor)
        return int(times)

    if (
        len(bottom) % 2
        or any(not named(each, "factor") for each in bottom)
        or any(sole(each) != sole(bottom[0]) for each in bottom[::2])
    ):
        raise Unreadable("this may be a derivative or a fraction", fraction)
    found = []
    for factor in bottom[1::2]:
        bare = Tree("factor", [each for each in factor.children if not named(each, "above")])
        found.append((variable(reader, Tree("sum", [Tree("term", [bare])])), order(factor)))
    if order(row_of(fraction.children[1])[0]) != sum(times for _, times in found):
        raise Unreadable("the orders above and below the line differ", fraction)
    return found


def leibniz(reader: Reading, fraction: Tree) -> Expr | None:
    """d f/dx with f above the line, or None for a plain fraction."""
    if (parts := _leibniz_parts(fraction)) is None:
        if any(each.value == "partial" for each in pieces_of(fraction.children[2])[:1]):
            raise Unreadable("this derivative is not read", fraction)
        return None
    orders = _orders(reader, fraction, parts[1])
    body = combined(reader.operands(parts[0]))
    if not all(x in body.free_symbols for x, _ in orders):
        raise Unreadable("what is above the line does not hold the variable; define it", fraction)
    return sp.Derivative(body, *orders)


def require_constants(equations: list[Expr], parts: list[Expr]) -> None:
    """Given p + q = 1, readers differ on whether q varies with p under d/dp."""
    links = [each.free_symbols for each in equations if not each.has(sp.Indexed)]
    for each in sp.Tuple(*parts).atoms(sp.Sum, sp.Product, sp.Integral, sp.Derivative, sp.Limit):
        varied = {each.args[1]} if isinstance(each, sp.Limit) else set(each.variables)
        tied = varied
        for _ in links:
            tied = tied.union(*(letters for letters in links if letters & tied))
        if doubtful := (tied - varied) & each.args[0].free_symbols:
            a, b = (min(letters, key=str) for letters in (doubtful, varied))
            raise Unreadable(f"{a} may or may not vary with {b}; define it, as in {a} := ...")
