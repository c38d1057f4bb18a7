"""From SymPy to the checker's terms, node by node and with no evaluation, and back for display."""

import re
from itertools import product
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.core.function import AppliedUndef

from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Fact,
)
from montmort.derive.language.functions import FUNCTIONS, READINGS
from montmort.derive.language.terms import HALF, PI, UNDEFINED, ZERO, Term, TooHard
from montmort.errors import InvalidArgument

Expr = Any  # SymPy has no type annotations.
Cases = list[list[Fact]]  # Any one of these lists, each read as all of its facts.

MAX_CASES = 64
MAX_ORDER = 8

RELATIONS = {
    "==": NULL,
    "!=": NONZERO,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    ">": POSITIVE,
    ">=": NONNEGATIVE,
}


_CONSTANTS = {sp.pi: PI, sp.E: t.exp(1), sp.EulerGamma: t.EULER_GAMMA}
_CONSTANTS |= {sp.GoldenRatio: (1 + t.power(5, HALF)) / 2}
_CONSTANTS |= {sp.nan: UNDEFINED, sp.zoo: UNDEFINED}


class Translator:
    """Remembers the free symbols that it has met, and the term that stands for each."""

    def __init__(self) -> None:
        self.symbols: dict[Expr, Term] = {}
        self._indices: dict[Expr, Term] = {}

    def term(self, expr: Expr) -> Term:
        if expr.is_Rational:
            return t.term(fmpq(expr.p, expr.q))
        if expr.is_Symbol:
            return self._indices.get(expr) or self._symbol(expr)
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.func in READINGS:
            return READINGS[expr.func](*map(self.term, expr.args))
        if isinstance(expr, AppliedUndef):
            op = "positive" if expr.is_positive else "function"
            return Term(op, *map(self.term, expr.args), label=expr.name)
        if isinstance(expr, sp.Derivative):
            return self._derivative(expr)
        if isinstance(expr, sp.Subs):
            values = dict(zip(map(self.variable, expr.variables), map(self.term, expr.point)))  # noqa: B905
            return t.substitute(self.term(expr.expr), values) + 0 * t.add(*values.values())
        if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
            return self._binder(expr, list(expr.limits))
        if isinstance(expr, sp.Piecewise):
            result = UNDEFINED
            for value, condition in reversed(expr.args):
                result = _choice(self.cases(condition), self.term(value), result)
            return result
        raise TooHard(f"the checker has no rules for {expr.func.__name__}")

    def variable(self, symbol: Expr) -> Term:
        x = self.term(symbol)
        if x.op not in ("real", "integer"):
            raise TooHard(f"{symbol} cannot vary freely")
        return x

    def _symbol(self, symbol: Expr) -> Term:
        if symbol not in self.symbols:
            if symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
                raise InvalidArgument(f"the symbol {symbol} is not real; symbols must be real")
            if any(str(other) == str(symbol) and not other.is_Dummy for other in self.symbols):
                raise InvalidArgument(
                    f"two symbols are named {symbol}, with different assumptions; use only one"
                )
            name = f"{symbol.name} {symbol.dummy_index}" if symbol.is_Dummy else symbol.name
            x = t.variable(f"'{name}", integer=bool(symbol.is_integer))
            self.symbols[symbol] = 2 * x if symbol.is_even else 2 * x + 1 if symbol.is_odd else x
        return self.symbols[symbol]

    def assumptions(self) -> list[Fact]:
        """What the symbols say of their signs. Any other assumption is left unused by proofs."""
        facts = []
        for symbol, x in sorted(self.symbols.items(), key=lambda each: each[1]):
            says = {
                -1: symbol.is_extended_negative,
                0: symbol.is_zero,
                1: symbol.is_extended_positive,
            }
            signs = frozenset(sign for sign, possible in says.items() if possible is not False)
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

    def _binder(self, expr: Expr, limits: list[Expr]) -> Term:
        if not limits:
            return self.term(expr.function)
        if len(limits[-1]) != 3:
            raise TooHard("an integral needs both of its limits")
        (symbol, first, last), outer = limits[-1], self._indices
        integral, endless = isinstance(expr, sp.Integral), last == sp.oo
        ends = [self.term(first)] + ([] if endless and not integral else [self.term(last)])
        index = t.variable(f"#index {len(outer)} {len(limits)} {symbol}", integer=not integral)
        self._indices = {**outer, symbol: index}
        body = self._binder(expr, limits[:-1])
        self._indices = outer
        op = "integral" if integral else "series" if endless else "sum"
        if isinstance(expr, sp.Product):
            return t.guarded(t.exp(t.bind(op, index, t.log(body), *ends)), ZERO)
        return t.bind(op, index, body, *ends)

    def cases(self, condition: Expr, negated: bool = False) -> Cases:
        if condition in (sp.true, sp.false):
            return [[]] if bool(condition) != negated else []
        if isinstance(condition, sp.Not):
            return self.cases(condition.args[0], not negated)
        if isinstance(condition, sp.ITE | sp.Implies | sp.Xor):
            return self.cases(condition.to_nnf(simplify=False), negated)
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
            return [[]] if (1 if left > right else -1) in signs else []
        return [[Fact(self.term(condition.lhs) - self.term(condition.rhs), signs)]]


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


def _choice(cases: Cases, chosen: Term, otherwise: Term) -> Term:
    for facts in cases:
        result = chosen
        for test, signs in facts:
            result = t.switch(test, *(result if s in signs else otherwise for s in (-1, 0, 1)))
        otherwise = result
    return otherwise


_BACK = {
    **{op: row.sympy for op, row in FUNCTIONS.items()},
    "add": sp.Add,
    "mul": sp.Mul,
    "sum": lambda k, body, a, b, **_: sp.Sum(body, (k, a, b)),
    "series": lambda k, body, a, **_: sp.Sum(body, (k, a, sp.oo)),
    "integral": lambda x, body, a, b, **_: sp.Integral(body, (x, a, b)),
    "guarded": lambda value, original, **_: value,
    "switch": lambda *args, **_: sp.Function("by_sign_of")(*args),
}


def _is_steep(term: Term) -> bool:
    if term.op not in ("pow", "exp", "factorial", "subfactorial", "binomial"):
        return False
    parts = list(term.args[-1].walk())
    large = any(each.op == "number" and abs(each.label) > 1000 for each in parts)
    return large or (
        not term.free and any(each.op in ("pow", "exp", "factorial") for each in parts)
    )


def to_sympy(term: Term, symbols: dict[Expr, Term]) -> Expr:
    """For display only. Large numbers are left unevaluated, as SymPy would write them out."""
    names = {x: symbol for symbol, x in symbols.items()}
    names |= {PI: sp.pi, t.EULER_GAMMA: sp.EulerGamma, t.INFINITY: sp.oo}

    def back(part: Term) -> Expr:
        if part in names:
            return names[part]
        if part.op == "number":
            return sp.Rational(int(part.label.p), int(part.label.q))
        if part.op in ("real", "integer"):
            return sp.Symbol(re.sub("^[@#]", "i_", part.label).lstrip("'"))
        args = [back(arg) for arg in part.args]
        if part.op in t.OPAQUE:
            return sp.Function(part.label)(*args)
        return _BACK[part.op](*args, evaluate=not any(map(_is_steep, part.walk())))

    return back(term)
