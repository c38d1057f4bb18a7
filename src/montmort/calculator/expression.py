"""The little language of `montmort eval`: Python's syntax, parsed and walked but never executed."""

import ast
import contextlib
import itertools
import operator
import warnings
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from montmort.calculator import vocabulary
from montmort.errors import InvalidArgument, LimitExceeded, MontmortError
from montmort.laws.algebra.pieces import Probe
from montmort.parameters import count, rational, shown
from montmort.real import Real

_SIGNS: dict[type[ast.AST], Callable[[Any], Any]] = {ast.UAdd: operator.pos, ast.USub: operator.neg}
_ARITHMETIC: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_RELATIONS: dict[type[ast.AST], Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
}


def evaluate(text: str) -> Any:
    """The value of an expression: a number, a truth value, a law, or a list or pair of them."""
    source = text.strip()
    try:
        tree = _parse(source)
        with zero_divisors_refused():
            return _Walk(source).visit(tree)
    except (RecursionError, MemoryError):
        raise LimitExceeded("the expression is nested too deeply") from None


def parse_law(text: str) -> Any:
    """The law that an expression such as `OutOfBag(rows=100)` describes."""
    law = evaluate(text)
    if not vocabulary.is_law(law):
        raise InvalidArgument(f"expected a law, such as Poisson(rate=1), not {shown(text)}")
    return law


def usual_digits(text: str) -> int:
    """How many digits come quickly from every law that a valid expression names."""
    nodes = ast.walk(_parse(text.strip()))
    return min(vocabulary.usual_digits(getattr(x, "id", getattr(x, "attr", ""))) for x in nodes)


@contextlib.contextmanager
def zero_divisors_refused() -> Iterator[None]:
    """A lazy value may meet its zero as late as when it is printed."""
    try:
        yield
    except ZeroDivisionError:
        raise InvalidArgument("the expression divides by zero") from None


def _lengthened(items: list[Any], operation: ast.operator, other: Any) -> list[Any] | None:
    """Flat lists join and repeat, as in `weights=[9]*100 + [1]*900`."""
    if isinstance(operation, ast.Add) and isinstance(other, list):
        vocabulary.require_length(len(items) + len(other))
        return items + other
    if isinstance(operation, ast.Mult) and not any(isinstance(x, list | tuple) for x in items):
        times = count("the number of repeats", other, 0, vocabulary.MAX_ITEMS)
        vocabulary.require_length(len(items) * times)
        return items * times
    return None


def _of_laws(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    try:
        return operation(
            *(x if vocabulary.is_law(x) else rational("a number", x) for x in (left, right))
        )
    except TypeError:
        raise InvalidArgument(
            "discrete laws can be added, subtracted, and multiplied or divided by a number"
        ) from None


def _alike(left: Any, right: Any) -> tuple[Any, Any]:
    """A `Probe` stands for many values of a law at once, and works with fractions."""
    return (_plain(left), _plain(right)) if Probe in (type(left), type(right)) else (left, right)


def _plain(value: Any) -> Any:
    """A `Real` as an int or a fraction, if it is known to be one."""
    with contextlib.suppress(MontmortError):
        return _label(value) if type(value) in (Real, Decimal) else value
    return value


def _label(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_label, key))
    exact = key if key is None or isinstance(key, str | bool) else rational("a value", key)
    return int(exact) if isinstance(exact, Fraction) and exact.denominator == 1 else exact


def _parse(source: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError) as error:
        reason = str(getattr(error, "msg", error))
        if "integer string conversion" in reason:
            reason = "a whole number is too long to type; end it with a point, or use a power"
        raise InvalidArgument(f"cannot read {shown(source)}: {reason}") from None


class _Walk(ast.NodeVisitor):
    """Each kind of node that the language has is a method here. Any other is refused."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.lines = source.encode().splitlines()
        self.variables: dict[str, Any] = {}

    def generic_visit(self, node: ast.AST) -> Any:
        raise InvalidArgument(
            f"cannot evaluate {self._quoted(node)}: an expression holds only laws, their methods, "
            "formulas, numbers, lists, arithmetic and comparisons"
        )

    def visit_Constant(self, node: ast.Constant) -> Any:
        if isinstance(node.value, float):
            try:
                # ast.get_source_segment would rescan the whole text for each number of a table.
                typed = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset]
                return Decimal(typed.decode())
            except ArithmeticError:
                raise LimitExceeded(f"the exponent of {self._quoted(node)} is too long") from None
        if node.value is None or isinstance(node.value, int | str):
            return node.value
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self.variables:
            return self.variables[node.id]
        return self._called_for(node, vocabulary.look_up(node.id))

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self._called_for(node, self._resolve(node))

    def visit_Call(self, node: ast.Call) -> Any:
        function = self._resolve(node.func)
        if not callable(function):
            raise InvalidArgument(f"{self._quoted(node.func)} is not a function")
        if any(keyword.arg is None for keyword in node.keywords):
            return self.generic_visit(node)
        read = self._function if function.__name__ in vocabulary.TAKE_A_FUNCTION else self.visit
        keywords = {str(keyword.arg): read(keyword.value) for keyword in node.keywords}
        if len(keywords) < len(node.keywords):
            raise InvalidArgument(f"{self._quoted(node)} repeats a keyword")
        return vocabulary.call(function, list(map(read, node.args)), keywords)

    def _function(self, node: ast.expr) -> Callable[[Any], Any]:
        """The argument of a law's `map`, `given` or `expect`."""
        match node:
            case ast.Lambda(ast.arguments([], [ast.arg(name)], None, [], _, None, []), body):
                inner, outer = _Walk(self.source), self.variables

                def function(value: Any) -> Any:
                    inner.variables = {**outer, name: value}
                    return _plain(inner.visit(body))

                return function
            case ast.Name() if callable(named := self._resolve(node)):
                return lambda value: _plain(vocabulary.call(named, [value], {}))
        raise InvalidArgument(f"{self._quoted(node)} must be a function, such as lambda k: k > 0")

    def visit_BoolOp(self, node: ast.BoolOp) -> bool:
        return (all if isinstance(node.op, ast.And) else any)(map(self._truth, node.values))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        return self.visit(node.body if self._truth(node.test) else node.orelse)

    def _truth(self, node: ast.expr) -> bool:
        if type(value := self.visit(node)) is not bool:
            raise InvalidArgument(f"{self._quoted(node)} is not a comparison")
        return value

    def visit_List(self, node: ast.List) -> list[Any]:
        return [self.visit(item) for item in node.elts]

    def visit_Tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(self.visit(item) for item in node.elts)

    def visit_Dict(self, node: ast.Dict) -> dict[Any, Any]:
        keys = [self.visit(key) if key else self.generic_visit(node) for key in node.keys]
        table = dict(zip(map(_label, keys), map(self.visit, node.values), strict=True))
        if len(table) < len(keys):
            raise InvalidArgument(f"{self._quoted(node)} repeats a value")
        return table

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        items = self.visit(node.value)
        if not isinstance(items, list | tuple) or not items:
            raise InvalidArgument(f"{self._quoted(node.value)} has no items to pick from")
        return items[count("an index", self.visit(node.slice), -len(items), len(items) - 1)]

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if type(node.op) not in _SIGNS:
            return self.generic_visit(node)
        if vocabulary.is_law(value := self.visit(node.operand)):
            return _of_laws(operator.mul, value, _SIGNS[type(node.op)](1))
        return _SIGNS[type(node.op)](self._as_number(node.operand, value))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.BitXor):
            raise InvalidArgument(f"cannot evaluate {self._quoted(node)}: write a power with **")
        if type(node.op) not in _ARITHMETIC:
            return self.generic_visit(node)
        left, right = self.visit(node.left), self.visit(node.right)
        if vocabulary.is_law(left) or vocabulary.is_law(right):
            return _of_laws(_ARITHMETIC[type(node.op)], left, right)
        items, other = (left, right) if isinstance(left, list) else (right, left)
        if isinstance(items, list) and (longer := _lengthened(items, node.op, other)) is not None:
            return longer
        operands = self._as_number(node.left, left), self._as_number(node.right, right)
        if any(isinstance(operand, float) for operand in operands):
            raise InvalidArgument(f"{self._quoted(node)} does arithmetic on an infinity")
        return _ARITHMETIC[type(node.op)](*_alike(*operands))

    def visit_Compare(self, node: ast.Compare) -> Any:
        if any(type(relation) not in _RELATIONS for relation in node.ops):
            return self.generic_visit(node)
        values = [(side, self.visit(side)) for side in (node.left, *node.comparators)]
        if self.variables and all(isinstance(value, str | tuple) for _, value in values):
            sides = [_label(value) for _, value in values]
        else:
            sides = [self._as_number(*each) for each in values]
        pairs = zip(node.ops, itertools.pairwise(sides), strict=True)
        return all(_RELATIONS[type(op)](*_alike(*pair)) for op, pair in pairs)

    def _resolve(self, node: ast.expr) -> Any:
        """What a name stands for, with or without the `mm.` of a Python session."""
        match node:
            case ast.Name(name) | ast.Attribute(ast.Name("mm" | "montmort"), name):
                return vocabulary.look_up(name)
            case ast.Attribute(owner, name):
                return vocabulary.member(self.visit(owner), name)
        return self.visit(node)

    def _called_for(self, node: ast.expr, value: Any) -> Any:
        if callable(value):
            usage = vocabulary.usage(value)
            raise InvalidArgument(f"{self._quoted(node)} must be called, as in {usage}")
        return value

    def _as_number(self, node: ast.expr, value: Any) -> Real | float:
        """An operand. A `Real` is lazy, so that no power, however large, is multiplied out."""
        if isinstance(value, float):  # An infinite end of a support, or the log of 0.
            return value
        if type(value) is Probe:
            return value  # type: ignore[return-value]
        with contextlib.suppress(MontmortError):
            if not isinstance(value, bool):
                return Real(value)
        raise InvalidArgument(f"{self._quoted(node)} is not a number")

    def _quoted(self, node: ast.AST) -> str:
        return shown(ast.get_source_segment(self.source, node))
