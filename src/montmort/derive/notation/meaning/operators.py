"""Read what binds a variable: sums, products, limits, integrals and derivatives."""

from typing import Any

import sympy as sp

from montmort.derive.language.statements import Side
from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.arithmetic import added, negated
from montmort.derive.notation.meaning.products import Operand, combined, reach
from montmort.derive.notation.meaning.reading import Reading
from montmort.derive.notation.meaning.scope import indices_of
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.tree import Row, Tree, is_a

_MAX_ORDER = 20


def is_operator(factor: Tree) -> bool:
    """Whether it acts on the factors after it."""
    parts = _leibniz_parts(factor.atom)
    return is_a(factor.atom, "OPERATOR") or (parts is not None and not parts[0])


def applied(reader: Reading, head: Tree, following: list[Operand]) -> tuple[Expr, list[Operand]]:
    """The operator on the operands that it reaches, and those that it leaves."""
    atom = head.atom
    if is_a(atom, "OPERATOR", "some", "every"):
        raise Unreadable("this is read only as an event, before one event or bracket", head)
    scripts = {"lim": ["below"]}.get(atom, ["below", "above"]) if is_a(atom, "OPERATOR") else []
    if any(each.type not in scripts for each in head.marks):
        raise Unreadable("this operator has a mark that is not read", head)
    ranges: list[Any]
    if parts := _leibniz_parts(atom):
        build, ranges = sp.Derivative, _orders(reader, atom, parts[1])
    elif atom.value == "lim":
        build, ranges = _limit, [approach(reader, head.below or head)]
    else:
        build, ranges = sp.Sum if atom.value == "sum" else sp.Product, ranges_of(reader, head)
    taken = reach(head, [each[0] for each in ranges], following)
    return build(combined(following[:taken]), *ranges), following[taken:]


def _limit(body: Expr, way: tuple[Expr, Expr, Side]) -> Expr:
    variable, point, side = way
    return sp.Limit(body, variable, point, side or "+-")


def variable(reader: Reading, node: Any) -> Expr:
    found = reader.number(node) if node.letter else None
    if found is None or type(found) is not sp.Symbol:
        raise Unreadable("a letter that is free to vary is expected here", node)
    return found


def approach(reader: Reading, node: Any) -> tuple[Expr, Expr, Side]:
    r"""The variable, the point and the side of x \to 0^+."""
    if node.signs not in (["->"], ["->+"], ["->-"]):
        raise Unreadable(r"a limit needs its variable and its point, as in n \to \infty", node)
    letter, arrow, point = node.only.children
    *terms, last = point.children
    *factors, end = last.children
    side = end.children[-1].value if is_a(end.children[-1], "MARK", "+", "-") else None
    if side:
        point = Tree("sum", [*terms, Tree("term", [*factors, Tree("factor", end.children[:-1])])])
    moving, place = variable(reader, letter), reader.number(point)
    if moving in place.free_symbols:
        raise Unreadable(f"the point must not depend on {moving}", point)
    return moving, place, side or arrow[2:] or None


def ranges_of(reader: Reading, head: Tree) -> list[tuple[Expr, Expr, Expr]]:
    below, above = head.below, head.above
    *others, chain = below.children if below else [head]
    sides, signs = chain.sides, chain.signs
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
    below, above = atom.below, atom.above
    if below is None or above is None:
        raise Unreadable("an integral needs both of its ends", atom)
    *_, body, differential = atom.children
    if differential.value in reader.scope.integers | reader.values.keys():
        raise Unreadable(f"{differential} cannot be integrated over here; rename it", differential)
    integrand = reader.number(body) if is_a(body, "sum") else sp.S.One
    x = reader.scope.symbol(differential.value)
    return sp.Integral(integrand, (x, _end(reader, below, x), _end(reader, above, x)))


def _end(reader: Reading, node: Tree, x: Expr) -> Expr:
    """The a of `a` or of `x = a`."""
    is_stated = node.signs == ["="] and variable(reader, node.sides[0]) == x
    return reader.number(node.sides[1] if is_stated else node)


def evaluated(reader: Reading, factor: Tree) -> Expr:
    """[F]_a^b, or [F]_{x = a}."""
    bracket, below, above = factor.atom, factor.below, factor.above
    assert below is not None
    stated = below.sides if below.signs == ["="] else None
    is_square = bracket.children[::2] == ["[", "]"]
    if not is_square or len(factor.marks) != 1 + bool(above) or not (stated or above):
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
    if not is_a(atom, "fraction"):
        return None
    top, bottom = (part.row for part in atom.children[1:])
    d = top[0].atom if top else None
    if not is_a(d, "LETTER", "d", "partial") or len(bottom) < 2 or bottom[0].sole != d:
        return None
    return top[1:], bottom


def _orders(reader: Reading, fraction: Tree, bottom: Row) -> list[tuple[Expr, int]]:
    def order(factor: Tree) -> int:
        above = factor.above
        times = reader.number(above) if above else sp.S.One
        if not times.is_Integer or not 0 < times <= _MAX_ORDER:
            raise Unreadable(f"a derivative's order must be a number up to {_MAX_ORDER}", factor)
        return int(times)

    is_product = all(is_a(each, "factor") for each in bottom)
    if len(bottom) % 2 or not is_product or any(x.sole != bottom[0].sole for x in bottom[::2]):
        raise Unreadable("this may be a derivative or a fraction", fraction)
    found = [(variable(reader, each.without("above")), order(each)) for each in bottom[1::2]]
    if order(fraction.children[1].row[0]) != sum(times for _, times in found):
        raise Unreadable("the orders above and below the line differ", fraction)
    return found


def leibniz(reader: Reading, fraction: Tree) -> Expr | None:
    """d f/dx with f above the line, or None for a plain fraction."""
    if (parts := _leibniz_parts(fraction)) is None:
        if fraction.children[2].pieces[0] == "partial":
            raise Unreadable("this derivative is not read", fraction)
        return None
    orders = _orders(reader, fraction, parts[1])
    body = reader.number(Tree("term", parts[0]))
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
