"""From SymPy to the checker's terms, node by node and with no evaluation, and back for display."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.core.function import AppliedUndef

from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import ANY, NONNEGATIVE, RELATIONS, Fact, Signs
from montmort.derive.language.functions import FUNCTIONS, READINGS
from montmort.derive.language.terms import HALF, PI, UNDEFINED, ZERO, Term, TooHard
from montmort.errors import InvalidArgument

Expr = Any  # SymPy has no type annotations.
Cases = list[list[Fact]]  # Any one of these lists, each read as all of its facts.

MAX_CASES = 64
MAX_ORDER = 8


_CONSTANTS = {sp.pi: PI, sp.E: t.exp(1), sp.EulerGamma: t.EULER_GAMMA}
_CONSTANTS |= {sp.GoldenRatio: (1 + t.power(5, HALF)) / 2}
_CONSTANTS |= {sp.nan: UNDEFINED, sp.zoo: UNDEFINED}


class Translator:
    """Remembers the free symbols that it has met, and the term that stands for each."""

    def __init__(self, functions: dict[str, Expr] | None = None) -> None:
        self.symbols: dict[Expr, Term] = {}
        # The opaque functions and sequences, by name.
        self.functions: dict[str, Expr] = {} if functions is None else functions
        self._indices: dict[Expr, Term] = {}
        self._depth = 0
        self.bound_symbols: list[Expr] = []

    def term(self, expr: Expr) -> Term:
        if expr.is_Rational:
            return t.term(fmpq(expr.p, expr.q))
        if isinstance(expr, AppliedUndef | sp.Indexed):
            return self._opaque(expr)
        if isinstance(expr, sp.IndexedBase):
            raise InvalidArgument(f"the sequence {expr} needs an index, as in {expr}[i]")
        if expr.is_Symbol:
            return self._indices.get(expr) or self.symbol(expr)
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.func in READINGS:
            return READINGS[expr.func](*map(self.term, expr.args))
        if isinstance(expr, sp.Derivative):
            return self._derivative(expr)
        if isinstance(expr, sp.Subs):
            return self._substituted(expr)
        if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
            return self._binder(expr, list(expr.limits))
        if isinstance(expr, sp.Limit):
            return self._limit(*expr.args)
        if isinstance(expr, sp.Piecewise):
            result = UNDEFINED
            for value, condition in reversed(expr.args):
                result = choice(self.cases(condition), self.term(value), result)
            return result
        raise TooHard(f"the checker has no rules for {expr.func.__name__}")

    def variable(self, symbol: Expr) -> Term:
        x = self.term(symbol)
        if x.op not in ("real", "integer"):
            raise TooHard(f"{symbol} cannot vary freely")
        return x

    def symbol(self, symbol: Expr) -> Term:
        if symbol not in self.symbols:
            _require_real(symbol)
            if any(str(other) == str(symbol) and not other.is_Dummy for other in self.symbols):
                raise InvalidArgument(
                    f"two symbols are named {symbol}, with different assumptions; use only one"
                )
            name = f"{symbol.name} {symbol.dummy_index}" if symbol.is_Dummy else symbol.name
            x = t.variable(f"'{name}", integer=bool(symbol.is_integer))
            self.symbols[symbol] = 2 * x if symbol.is_even else 2 * x + 1 if symbol.is_odd else x
        return self.symbols[symbol]

    def _opaque(self, expr: Expr) -> Term:
        _require_real(expr)
        indexed = isinstance(expr, sp.Indexed)
        head, args = (expr.base, expr.indices) if indexed else (expr.func, expr.args)
        name = str(head) + "[]" * indexed
        if self.functions.setdefault(name, head) != head:
            raise InvalidArgument(f"two different things are named {head}; rename one")
        op = next((op for op, signs in t.OPAQUE.items() if signs == _signs(expr)), "function")
        return Term(op, *map(self.term, args), label=name)

    def _substituted(self, expr: Expr) -> Term:
        """SymPy has already simplified with what each symbol assumes, so its value must agree."""
        values = {}
        for symbol, value in zip(expr.variables, expr.point, strict=True):
            whole = value.is_integer or not symbol.is_integer
            if not (whole and is_plain(symbol) and _signs(value) <= _signs(symbol)):
                raise InvalidArgument(f"{value} is not known to meet the assumptions on {symbol}")
            values[self.variable(symbol)] = self.term(value)
        return t.substitute(self.term(expr.expr), values) + 0 * t.add(*values.values())

    def assumptions(self) -> list[Fact]:
        """What the symbols say of their signs. Any other assumption is left unused by proofs."""
        facts = []
        for symbol, x in sorted(self.symbols.items(), key=lambda each: each[1]):
            signs = _signs(symbol)
            if symbol.is_prime or symbol.is_composite:
                facts.append(Fact(x - 2, NONNEGATIVE))
            elif signs != ANY:
                facts.append(Fact(x, signs))
        return facts

    def _derivative(self, expr: Expr) -> Term:
        original = result = self.term(expr.expr)
        for symbol, order in expr.variable_count:
            if not (symbol.is_Symbol and order.is_Integer and order <= MAX_ORDER):
                raise TooHard("a derivative must be with respect to a symbol, and of low order")
            for _ in range(order):
                result = differentiate(result, self.variable(symbol)) + 0 * result
        return t.guarded(result, original)

    @contextmanager
    def bound(self, symbol: Expr, integer: bool) -> Iterator[Term]:
        """The symbol as an index. It is named for its depth, so that no inner one captures it."""
        self.bound_symbols.append(symbol)
        outer, index = self._indices, t.variable(f"#index {self._depth}", integer)
        self._indices, self._depth = {**outer, symbol: index}, self._depth + 1
        try:
            yield index
        finally:
            self._indices, self._depth = outer, self._depth - 1

    def end(self, expr: Expr) -> Term:
        """A term, or one of the two infinities."""
        return {-sp.oo: -t.INFINITY, sp.oo: t.INFINITY}.get(expr) or self.term(expr)

    def _limit(self, body: Expr, symbol: Expr, at: Expr, direction: Expr) -> Term:
        """From limits as an index goes to infinity. Two sides must agree."""
        if symbol.is_integer and not at.is_infinite:
            raise InvalidArgument(f"the integer {symbol} cannot come ever nearer to {at}")
        point = self.end(at)
        with self.bound(symbol, integer=bool(symbol.is_integer)) as n:
            f = self.term(body)
        if point in t.INFINITIES:
            paths = [n if point == t.INFINITY else -n]
        else:
            paths = [point + (1 if side == "+" else -1) / n for side in str(direction)]
        first, *other = (t.bind("limit", n, t.substitute(f, {n: path})) for path in paths)
        value = t.switch(first - other[0], UNDEFINED, first, UNDEFINED) if other else first
        return value if point in t.INFINITIES or not point.args else value + 0 * point

    def _binder(self, expr: Expr, limits: list[Expr]) -> Term:
        if not limits:
            return self.term(expr.function)
        if len(limits[-1]) != 3:
            raise TooHard("an integral needs both of its limits")
        symbol, first, last = limits[-1]
        with self.bound(symbol, integer=not isinstance(expr, sp.Integral)) as index:
            body = self._binder(expr, limits[:-1])
        if isinstance(expr, sp.Integral):
            return t.integral(index, body, self.end(first), self.end(last))
        if first == -sp.oo and isinstance(expr, sp.Sum):  # Each half must converge by itself.
            end = t.term(-1) if last == sp.oo else self.term(last)
            lower = t.bind("series", index, t.substitute(body, {index: -index}), -end)
            return lower + t.bind("series", index, body, 0) if last == sp.oo else lower
        op = "series" if last == sp.oo else "sum"
        ends = [self.term(first)] + ([] if op == "series" else [self.term(last)])
        if isinstance(expr, sp.Product) and op == "sum":
            return t.bind("product", index, body, *ends)
        if isinstance(expr, sp.Product):
            return t.guarded(t.exp(t.bind(op, index, t.log(body), *ends)), ZERO)
        return t.bind(op, index, body, *ends)

    def cases(self, condition: Expr, negated: bool = False) -> Cases:
        if condition in (sp.true, sp.false):
            return [[]] if bool(condition) != negated else []
        if isinstance(condition, sp.Not):
            return self.cases(condition.args[0], not negated)
        if isinstance(condition, sp.ITE | sp.Implies | sp.Xor | sp.Equivalent):
            return self.cases(condition.to_nnf(simplify=False), negated)
        if hasattr(condition, "cases"):  # `every` and `some` read themselves.
            return condition.cases(self, negated)  # type: ignore[no-any-return]
        if isinstance(condition, sp.And | sp.Or):
            parts = [self.cases(arg, negated) for arg in condition.args]
            if isinstance(condition, sp.And) != negated:
                return all_of(parts)
            return [case for part in parts for case in part]
        if not isinstance(condition, sp.core.relational.Relational):
            raise InvalidArgument(f"{condition} is not a condition; use relations such as x > 0")
        signs = RELATIONS[condition.rel_op]
        signs = ANY - signs if negated else signs
        left, right = ({sp.oo: 1, -sp.oo: -1}.get(side, 0) for side in condition.args)
        if left != right:
            # A comparison with infinity still says that the other side is defined.
            finite = [self.term(side) for side in condition.args if side not in (sp.oo, -sp.oo)]
            defined = [Fact(side, ANY) for side in finite if side.args]
            return [defined] if (1 if left > right else -1) in signs else []
        return [[Fact(self.term(condition.lhs) - self.term(condition.rhs), signs)]]


def _require_real(expr: Expr) -> None:
    if expr.is_real is False or (expr.is_complex and not expr.is_real):
        raise InvalidArgument(f"{expr} is not real; symbols and functions must be real")


def _signs(expr: Expr) -> Signs:
    says = {-1: expr.is_extended_negative, 0: expr.is_zero, 1: expr.is_extended_positive}
    return frozenset(sign for sign, possible in says.items() if possible is not False)


def is_plain(symbol: Expr) -> bool:
    """Whether the symbol assumes no more than a sign, and being real or an integer."""
    special = ["even", "odd"] + ([] if symbol.is_positive is False else ["prime", "composite"])
    special += [] if symbol.is_integer else ["integer", "rational", "algebraic"]
    return all(getattr(symbol, f"is_{key}") is None for key in special)


def all_of(parts: list[Cases]) -> Cases:
    cases: Cases = [[]]
    for part in parts:
        cases = [a + b for a, b in product(cases, part)]
        if len(cases) > MAX_CASES:
            raise TooHard("a condition has too many cases")
    return cases


def choice(cases: Cases, chosen: Term, otherwise: Term) -> Term:
    """One false part settles an And, and one true part an Or, though another be undefined. So the
    tests that may be undefined go last; and where several may be, no order is sure to do."""
    ordered = [sorted(facts, key=lambda fact: _risks([fact])) for facts in cases]
    for facts in sorted(ordered, key=_risks, reverse=True):
        result = chosen
        for test, signs in reversed(facts):
            result = t.switch(test, *(result if s in signs else otherwise for s in (-1, 0, 1)))
        otherwise = result
    risky = {fact.term for facts in cases for fact in facts if _risks([fact])}
    return t.guarded(otherwise, ZERO) if len(risky) > 1 else otherwise


def _risks(facts: list[Fact]) -> int:
    """How many parts of these facts may be undefined."""
    parts = (part for fact in facts for part in fact.term.walk() if part.args)
    others = (p for p in parts if p.op != "pow" or (p.args[1].whole or -1) < 0)
    return sum(p.op not in ("add", "mul", "exp", "sin", "cos", "abs", "floor") for p in others)


_BACK = {
    **{op: row.sympy for op, row in FUNCTIONS.items()},
    "add": sp.Add,
    "mul": sp.Mul,
    "sum": lambda k, body, a, b, **_: sp.Sum(body, (k, a, b)),
    "product": lambda k, body, a, b, **_: sp.Product(body, (k, a, b)),
    "series": lambda k, body, a, **_: sp.Sum(body, (k, a, sp.oo)),
    "integral": lambda x, body, a=-sp.oo, b=sp.oo, **_: sp.Integral(body, (x, a, b)),
    "limit": lambda n, body, **_: sp.Limit(body, n, sp.oo),
    "list": lambda *parts, **_: parts,
    "guarded": lambda value, original, **_: value,
    "switch": sp.Function("by_sign_of"),
}


def _is_steep(term: Term) -> bool:
    if term.op == "integral" and not term.free:  # SymPy would find its sign by quadrature.
        return True
    if term.op not in ("pow", "exp", "factorial", "subfactorial", "binomial"):
        return False
    parts = list(term.args[-1].walk())
    large = any(each.op == "number" and abs(each.label) > 1000 for each in parts)
    return large or (
        not term.free and any(each.op in ("pow", "exp", "factorial") for each in parts)
    )


def to_sympy(term: Term, symbols: dict[Expr, Term], indices: Sequence[Expr] = ()) -> Expr:
    """For display only. Large numbers are left unevaluated, as SymPy would write them out."""
    names = {x: symbol for symbol, x in symbols.items()}
    names |= {PI: sp.pi, t.EULER_GAMMA: sp.EulerGamma, t.INFINITY: sp.oo}

    taken = set(map(str, symbols))

    def letter(x: Term) -> str:
        """For a variable of the checker's own: one of the user's indices, or a letter left free."""
        if x.label[0] not in "@#":
            return str(x.label).lstrip("'")
        own = [str(each) for each in indices if bool(each.is_integer) == (x.op == "integer")]
        letters = [*own, *("kjiml" if x.op == "integer" else "uvwzs")]
        spare = (each for each in letters if each not in taken and each[0] != "_")
        taken.add(name := next(spare, f"u{len(taken)}"))
        return name

    def back(part: Term) -> Expr:
        if part in names:
            return names[part]
        if part.op == "number":
            return sp.Rational(int(part.label.p), int(part.label.q))
        if part.op in ("real", "integer"):
            return names.setdefault(part, sp.Symbol(letter(part)))
        factors = part.args[0].args if part.op == "exp" and part.args[0].op == "mul" else ()
        if len(logs := [each for each in factors if each.op == "log"]) == 1:
            return back(logs[0].args[0] ** t.mul(*(each for each in factors if each not in logs)))
        args = [back(arg) for arg in part.args]
        if part.op in t.OPAQUE:
            name = part.label.removesuffix("[]")
            return sp.Function(name)(*args) if name == part.label else sp.IndexedBase(name)[args]
        head = _BACK.get(part.op) or sp.Function(part.op)
        return head(*args, evaluate=not any(map(_is_steep, part.walk())))

    return back(term)
