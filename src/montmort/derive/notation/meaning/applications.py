"""Read a function, a probability or a moment, together with its argument."""

from collections.abc import Iterable
from typing import Any

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning import conditions
from montmort.derive.notation.meaning.arithmetic import FUNCTIONS, divided, raised
from montmort.derive.notation.meaning.products import bare_argument, is_bracketed
from montmort.derive.notation.meaning.reading import Reading
from montmort.derive.notation.source.commands import PAIRS
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.tree import Row, Tree, factors_in, is_a
from montmort.derive.probability.notation import operators as probability

_MOMENTS = {"Expect": 1, "Var": 1, "Cov": 2}
# Before a bracket, readers take these for functions that are not offered.
_SPECIAL = ("Phi", "zeta", "O", "Ocal", "o", "Theta", "Omega")
# And these for functions, unless they also stand as numbers.
_USUAL = ("f", "g", "F", "G", "H", "E", "P", "V", "sigma", "phi")


def contents(bracket: Tree, may_be_given: bool = False) -> Tree:
    opening, inside, *given, closing = bracket.children
    if PAIRS[opening.value] != closing.value:
        raise Unreadable(f"{opening} is closed by {closing}", closing)
    if given and not may_be_given:
        raise Unreadable("a condition is read only in a probability or an expectation", given[0])
    return inside  # type: ignore[no-any-return]


def applied(reader: Reading, head: Tree, row: Row) -> tuple[Expr, Row] | None:
    """The value and the rest of the row, or None if `head` is not a function."""
    atom, argument = head.atom, row[0] if row and is_bracketed(row[0]) else None
    if is_a(atom, "SUBFACTORIAL"):
        operand = row[0] if row and is_a(row[0], "factor") else None
        if head.marks or not operand or not (operand.sole or operand.letter):
            raise Unreadable("this ! needs one letter, number or bracket after it", head)
        return FUNCTIONS["subfactorial"](reader.number(operand)), row[1:]
    if is_a(atom, "LETTER") and argument:
        if _function_name(head) in reader.scope.functions:
            return _declared(reader, head, argument), row[1:]
        name = _by_custom(reader, head, argument.atom)
    elif is_a(head.sole, "LETTER", "E") and row and _holds(row[0], reader.scope.random):
        name = "Expect"
    else:
        name = atom.value if is_a(atom, "FUNCTION") else None
    if name is None:
        return None
    if name == "indicator" and (below := head.below) and len(head.marks) == 1:
        inner = below.sole
        event = contents(inner) if is_a(inner, "bracket") else below
        return probability.indicator(conditions.event(reader, event)), row
    if argument is None:
        inside, rest = bare_argument(head, row)
        return _function(reader, name, head, Tree("items", [Tree("term", inside)]), None), rest
    bracket = argument.atom
    items = contents(bracket, may_be_given=name in ("Pr", "Expect"))
    _require_one_power(name, head, argument, items)
    if name in ("sin", "cos", "tan") and row[1:] and "pi" in row[1].pieces and _is_sum(items):
        raise Unreadable("this may be inside the function's argument or not; add brackets", row[1])
    given = bracket.children[2] if len(bracket.children) > 3 else None
    return reader.scripted(_function(reader, name, head, items, given), argument), row[1:]


def _function_name(head: Tree) -> str:
    return head.without("MARK", "'").name


def _holds(node: Any, declared: Iterable[str]) -> bool:
    """Whether a tree has the letter of any of these variables."""
    letters = {name.partition("_")[0] for name in declared}
    return isinstance(node, Tree) and any(each.stem in letters for each in factors_in(node))


def _by_custom(reader: Reading, head: Tree, bracket: Tree) -> str | None:
    """The function that a plain letter is, before this bracket. None makes it a product."""
    letter, inside = head.name, bracket.children[1]
    if letter in _SPECIAL or head.stem.endswith("prime"):
        raise Unreadable(f"{letter} may be a function; define it, or write \\cdot", head)
    is_random = _holds(bracket, reader.scope.random)
    is_union = any(x.value in ("some", "every") for x in inside.pieces)
    is_event = (
        not is_a(inside.children[0], "sum") or _holds(bracket, reader.scope.events) or is_union
    )
    if letter in ("P", "I") and (is_event or len(bracket.children) > 3):
        return "Pr" if letter == "P" else "indicator"
    if letter == "E" and (is_random or bracket.children[0].value == "["):
        return "Expect"
    if letter == "V" and is_random:
        return "Var"
    if (letter, len(inside.children)) in (("Gamma", 1), ("B", 2)):
        return letter
    # Nobody brackets one letter to multiply by it.
    is_single = inside.letter or is_a(inside.sole, "NUMBER")
    is_usual = head.stem in _USUAL and not head.above
    if is_single or (is_usual and letter not in reader.scope.unbracketed):
        raise Unreadable(f"{letter} may be a function; define it, or write \\cdot", head)
    return None


def _is_sum(items: Tree) -> bool:
    return is_a(items.children[0], "sum") and len(items.children[0].children) > 1


def _require_one_power(name: str, head: Tree, argument: Tree, items: Tree) -> None:
    r"""\log(1 - p)^n and E(X - m)^2 are each written for two things."""
    if not argument.marks:
        return
    is_letter = items.sole is not None and not is_a(items.sole, "fraction")
    is_doubtful = not is_letter if name in ("log", "ln") else name in _MOMENTS and _is_sum(items)
    if is_doubtful or head.above:
        problem = "this may act on the function or on its argument; add brackets"
        raise Unreadable(problem, argument.marks[0])


def _function(reader: Reading, name: str, head: Tree, items: Tree, given: Any) -> Expr:
    below, above = head.below, head.above
    if len(head.marks) > bool(above) + bool(below and name == "log"):
        raise Unreadable("this function has a subscript or a mark that is not read", head)
    if name in ("Pr", "indicator", *_MOMENTS):
        value = _probabilistic(reader, name, head, items, given)
    else:
        _require_count(head, items, None if name in ("min", "max") else 1 + (name == "B"))
        value = FUNCTIONS[name](*map(reader.number, items.children))
    if below:
        value = divided(value, FUNCTIONS["log"](reader.number(below)))
    if above and above.pieces[0].value in ("-", "("):
        raise Unreadable("this may mean an inverse, an iterate or a power", above)
    return raised(value, reader.number(above)) if above else value


def _require_count(head: Tree, items: Tree, count: int | None) -> None:
    if len(items.children) != count if count else len(items.children) < 2:
        raise Unreadable(f"this function takes {count or 'two or more'} in its brackets", head)


def _probabilistic(reader: Reading, name: str, head: Tree, items: Tree, given: Any) -> Expr:
    before = reader.tally.random
    if name in _MOMENTS:
        _require_count(head, items, _MOMENTS[name])
        arguments = [reader.number(each) for each in items.children]
    else:
        arguments = [conditions.event(reader, items)]
    if reader.tally.random == before and name != "indicator":
        advice = r"declare it, as in X \text{ random} or X \sim \mathrm{Poisson}(1)"
        raise Unreadable(f"nothing here is a random variable; {advice}", items)
    options = {"given": conditions.event(reader, given)} if given else {}
    return getattr(probability, name)(*arguments, **options)


def _declared(reader: Reading, head: Tree, argument: Tree) -> Expr:
    name, above = _function_name(head), head.above
    arguments = [reader.number(each) for each in contents(argument.atom).children]
    primes = sum(is_a(each, "MARK", "'") for each in head.children)
    marked = any(is_a(x, "BANG") or is_a(x, "MARK", *"%°+-") for x in head.children)
    if above or marked or (primes and len(arguments) > 1):
        raise Unreadable("this mark on a function is not read; put a power after the bracket", head)

    definition = reader.scope.functions[name]

    def at(values: list[Expr]) -> Expr:
        if definition is None:
            return sp.Function(name, real=True)(*values)
        return reader.defined(definition, values, head)

    x = sp.Dummy("u", real=True)
    value = sp.Subs(sp.Derivative(at([x]), (x, primes)), x, *arguments) if primes else at(arguments)
    return reader.scripted(reader.scope.confined(value, definition, arguments), argument)
