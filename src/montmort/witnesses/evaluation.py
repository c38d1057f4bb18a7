"""Evaluate a SymPy formula in mpmath alone, so that the result owes nothing to the oracle.

SymPy supplies the tree, and derivatives. Its own `subs` would expand ((n-1)/n)^n as a fraction, and
both `evalf` and `lambdify` work in mpmath's shared context.

Values are intervals, since agreement between two precisions shows nothing: (1 - 2^-1000)^(2^1000)
is 1 at both 100 and 200 digits. Small rational parts stay exact, which settles zeros and floors.
"""

import functools
import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate, combinations
from typing import Any

import mpmath
import sympy

from montmort.errors import InvalidArgument, LimitExceeded, Undecided
from montmort.witnesses.estimates import SEQUENCE, Estimates
from montmort.witnesses.functions import FUNCTIONS, OPERATIONS

Point = Mapping[sympy.Symbol, Any]

MAX_TERMS = 20_000
MAX_NODES = 100_000

_CONSTANTS = {sympy.E: "e", sympy.pi: "pi", sympy.EulerGamma: "euler", sympy.GoldenRatio: "phi"}
_A, _B, _U = sympy.symbols("a b u", cls=sympy.Dummy)
_J = sympy.Dummy("j", integer=True)
# Each in terms of others, with a and b for its arguments.
_DEFINITIONS = {
    **dict.fromkeys(("UnevaluatedExpr", "re", "conjugate"), _A),
    **dict.fromkeys(("im", "DiracDelta"), sympy.S.Zero),
    "cot": sympy.cos(_A) / sympy.sin(_A),
    "sec": 1 / sympy.cos(_A),
    "csc": 1 / sympy.sin(_A),
    "coth": 1 / sympy.tanh(_A),
    "sech": 1 / sympy.cosh(_A),
    "csch": 1 / sympy.sinh(_A),
    "asec": sympy.acos(1 / _A),
    "acsc": sympy.asin(1 / _A),
    "acoth": sympy.atanh(1 / _A),
    "asech": sympy.acosh(1 / _A),
    "acsch": sympy.asinh(1 / _A),
    "acot": sympy.Piecewise((sympy.pi / 2, sympy.Eq(_A, 0)), (sympy.atan(1 / _A), True)),
    "sign": sympy.Piecewise((-1, _A < 0), (1, _A > 0), (0, True)),
    "Heaviside": sympy.Piecewise((0, _A < 0), (1, _A > 0), (_B, True)),
    "frac": _A - sympy.floor(_A),
    "Mod": _A - _B * sympy.floor(_A / _B),
    "loggamma": sympy.log(sympy.gamma(_A)),
    "polygamma": sympy.harmonic(_B + 1) - 1 / _B - 1 / (_B + 1) - sympy.EulerGamma,
    "lowergamma": sympy.Integral(_U ** (_A - 1) * sympy.exp(-_U), (_U, 0, _B)),
    "uppergamma": sympy.Integral(_U ** (_A - 1) * sympy.exp(-_U), (_U, _B, sympy.oo)),
    "beta": sympy.gamma(_A) * sympy.gamma(_B) / sympy.gamma(_A + _B),
    "FallingFactorial": sympy.binomial(_A, _B) * sympy.factorial(_B),
    "RisingFactorial": sympy.binomial(_A + _B - 1, _B) * sympy.factorial(_B),
    "catalan": sympy.binomial(2 * _A, _A) / (_A + 1),
    "fibonacci": (sympy.GoldenRatio**_A - (1 - sympy.GoldenRatio) ** _A) / sympy.sqrt(5),
    "subfactorial": sympy.factorial(_A) * sympy.Sum((-1) ** _J / sympy.factorial(_J), (_J, 0, _A)),
}
_SIGNS = {"==": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}


class Evaluator(Estimates):
    def __init__(self, digits: int) -> None:
        super().__init__(digits)
        self.estimated = False  # Whether some interval rests on an estimate.
        self._nodes = 0

    def enclose(self, formula: sympy.Expr, point: Point) -> Any:
        """An interval around the formula's value; Undecided if it may not be finite and real."""
        return self.interval(self.value(formula, point))

    def value(self, formula: sympy.Expr, point: Point) -> Any:
        """The same, but a Fraction where that is cheap."""
        self._nodes = 0
        try:
            return self._value(formula, point)
        except (ZeroDivisionError, mpmath.libmp.ComplexResult):
            raise Undecided from None

    def _value(self, formula: sympy.Expr, point: Point) -> Any:
        if formula.is_Symbol:
            return point[formula]
        if formula.is_Rational:
            return Fraction(formula.p, formula.q)
        if formula in _CONSTANTS:
            return +getattr(self.intervals, _CONSTANTS[formula])
        match name := type(formula).__name__:
            case "Sum" | "Product":
                return self._fold(formula, point)
            case "Integral" | "Limit" | "Derivative" | "Piecewise":
                return getattr(self, f"_{name.lower()}")(formula, point)
            case "Subs":
                values = (self._value(each, point) for each in formula.point)
                return self._value(
                    formula.expr, {**point, **dict(zip(formula.variables, values, strict=True))}
                )
            case "Min":
                return -self.apply("Max", *(-self._value(each, point) for each in formula.args))
        is_kin = name in ("fibonacci", "zeta") and len(formula.args) > 1
        is_kin |= name == "polygamma" and formula.args[0] != 0
        if is_kin or name not in (*FUNCTIONS, *OPERATIONS, *_DEFINITIONS):
            raise InvalidArgument(f"{formula} ({name}) is not exact, or has no meaning in mpmath")
        arguments = [self._value(argument, point) for argument in formula.args]
        if name in _DEFINITIONS:
            return self._value(_DEFINITIONS[name], {_A: arguments[0], _B: arguments[-1]})
        return self.apply(name, *arguments)

    def _sign(self, formula: sympy.Expr, point: Point) -> int:
        x = self._value(formula, point)
        low, high = (x, x) if isinstance(x, Fraction) else (x.a, x.b)
        if low > 0 or high < 0 or low == high:
            return int(low > 0) - int(high < 0)
        raise Undecided

    def _holds(self, condition: Any, point: Point) -> bool:
        if condition.is_Relational:
            far = [int(side == sympy.oo) - int(side == -sympy.oo) for side in condition.args]
            gap = sympy.Integer(far[0] - far[1]) if any(far) else condition.lhs - condition.rhs
            return self._sign(gap, point) in _SIGNS[condition.rel_op]
        if not condition.args:
            return bool(condition)
        if not isinstance(condition, sympy.And | sympy.Or):
            return self._holds(condition.to_nnf(simplify=False), point)
        decisive = isinstance(condition, sympy.Or)
        for part in condition.args:  # One part may settle it, though another has no value.
            with suppress(Undecided, ZeroDivisionError, mpmath.libmp.ComplexResult):
                if self._holds(part, point) == decisive:
                    return decisive
        return all(self._holds(part, point) for part in condition.args)

    def _piecewise(self, formula: sympy.Piecewise, point: Point) -> Any:
        for value, condition in formula.args:
            if self._holds(condition, point):
                return self._value(value, point)
        raise Undecided

    def _derivative(self, formula: sympy.Derivative, point: Point) -> Any:
        """SymPy's, except at a kink or a jump, where it gives one side or their mean."""
        self._value(formula.expr, point)
        parts = [
            each
            for each in sympy.preorder_traversal(formula.expr)
            if each.free_symbols <= point.keys()
        ]
        tests = [
            each.args[0]
            for each in parts
            if isinstance(each, sympy.Abs | sympy.sign | sympy.Heaviside)
        ]
        for each in parts:
            if each.is_Relational or isinstance(each, sympy.Max | sympy.Min):
                tests += [a - b for a, b in combinations(each.args, 2)]
        if any(test.has(*formula.variables) and not self._sign(test, point) for test in tests):
            raise Undecided
        real = {x: sympy.Dummy(real=True) for x in formula.free_symbols}
        slope = formula.xreplace(real).doit(deep=False)
        if slope.has(sympy.Derivative):
            raise InvalidArgument(f"SymPy has no formula for {formula}")
        return self._value(slope, {new: point[x] for x, new in real.items()})

    def _peeled(self, formula: Any) -> tuple[Any, ...]:
        """What is inside the outermost range, and that range's variable and ends."""
        *inner, outer = formula.limits
        if len(outer) != 3:
            raise InvalidArgument(f"{formula} needs both of its limits")
        return formula.func(formula.function, *inner) if inner else formula.function, *outer

    def _node(self, formula: sympy.Expr, point: Point) -> Any:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise LimitExceeded(f"mpmath needs {formula} at more than {MAX_NODES:,} points")
        return self._value(formula, point)

    def _integral(self, formula: sympy.Integral, point: Point) -> Any:
        f, x, *ends = self._peeled(formula)
        self.estimated = True
        far = {sympy.oo: self.intervals.inf, -sympy.oo: self.intervals.ninf}
        fixed = {
            s: sympy.Rational(v if isinstance(v, Fraction) else self.text(v, 100))
            for s, v in point.items()
            if s != x
        }
        with sympy.evaluate(False):
            plain = f.xreplace(fixed)
        ends = [far[end] if end in far else self.interval(self._value(end, point)) for end in ends]
        return self.quadrature(
            lambda value: self.interval(self._node(f, {**point, x: value})), ends, plain, x
        )

    def _limit(self, formula: sympy.Limit, point: Point) -> Any:
        f, x, at, direction = formula.args
        self.estimated = True
        sides = {"+": [1], "-": [-1]}.get(str(direction), [1, -1])

        def values(n: int) -> list[Any]:
            if at.is_infinite:
                near = [Fraction(n if at == sympy.oo else -n)]
            else:
                near = [self.apply("Add", self._value(at, point), Fraction(s, n)) for s in sides]
            return [self.interval(self._node(f, {**point, x: each})) for each in near]

        far = 10 ** (5 * math.isqrt(self.intervals.dps))
        with suppress(LimitExceeded):  # A sum whose end grows cannot be taken far out.
            return self.spanning([*values(far + 1), *values(7 * far)])
        self._nodes = 0
        rows = zip(*map(values, range(10, 10 + SEQUENCE)), strict=True)
        return self.spanning([self.limit_of_sequence(row) for row in rows])

    def _fold(self, formula: sympy.Sum | sympy.Product, point: Point) -> Any:
        term, index, first, last = self._peeled(formula)
        adding = isinstance(formula, sympy.Sum)
        combine = functools.partial(self.apply, "Add" if adding else "Mul")
        if adding and first == -sympy.oo:
            end = -1 if last == sympy.oo else last
            halves = [(term.subs(index, -index), -end), (term, 0)][: 1 + (last == sympy.oo)]
            series = (sympy.Sum(f, (index, start, sympy.oo)) for f, start in halves)
            return combine(*(self._fold(each, point) for each in series))
        first = self._whole(first, point)
        last = math.inf if last == sympy.oo else self._whole(last, point)
        if last < first - 1:
            raise InvalidArgument(f"{formula} must run upwards")
        ratio = functools.cache(lambda: _ratio(term, index, point) if adding else None)
        if last == math.inf and not _is_geometric(ratio()):
            self.estimated = True
            indices = map(Fraction, range(first, first + SEQUENCE))
            totals = accumulate((self._node(term, {**point, index: k}) for k in indices), combine)
            return self.limit_of_sequence([*map(self.interval, totals)])
        total = Fraction(not adding)
        for k in range(first, first + MAX_TERMS + 1):
            if k > last:
                return total
            value = self._value(term, {**point, index: Fraction(k)})
            total = combine(total, value)
            if adding and (k % 64 == 0 or k == first + MAX_TERMS) and k < last:
                size, so_far = abs(self.interval(value)), self.interval(total)
                negligible = size.b < (abs(so_far) * self.intervals.eps).b or k == first + MAX_TERMS
                # If each term is at most r times the last, the rest is within r/(1 - r) of this.
                if size.a > 0 and negligible and (r := _shrinks_by(ratio(), k)):
                    return so_far + self.intervals.mpf([-1, 1]) * size * self.interval(r / (1 - r))
        raise LimitExceeded(f"{formula} needs more than {MAX_TERMS} terms")

    def _whole(self, end: sympy.Expr, point: Point) -> int:
        value = self._value(end, point)
        if value.denominator == 1 if isinstance(value, Fraction) else self.intervals.isint(value):
            return int(value)
        raise InvalidArgument(f"a sum's ends must be whole numbers, and {end} is not one")


Quotient = tuple[sympy.Poly, sympy.Poly] | None


def _ratio(term: sympy.Expr, index: sympy.Symbol, point: Point) -> Quotient:
    """term(k + 1)/term(k), if it is a quotient of polynomials with rational coefficients."""
    ratio = sympy.hypersimp(term, index)
    if ratio is None:
        return None
    others = {
        s: sympy.Rational(x) for s, x in point.items() if s != index and isinstance(x, Fraction)
    }
    top, bottom = (
        sympy.Poly(each, index) for each in sympy.fraction(sympy.cancel(ratio.xreplace(others)))
    )
    return (top, bottom) if {top.domain, bottom.domain} <= {sympy.ZZ, sympy.QQ} else None


def _far_ratio(top: sympy.Poly, bottom: sympy.Poly) -> sympy.Expr:
    excess = top.degree() - bottom.degree()
    return abs(top.LC() / bottom.LC()) if excess == 0 else sympy.Integer(int(bool(excess > 0)))


def _is_geometric(ratio: Quotient) -> bool:
    return ratio is not None and not ratio[0].is_zero and bool(_far_ratio(*ratio) < 1)


def _shrinks_by(ratio: Quotient, start: int) -> Fraction | None:
    """An r < 1 that is above |a/b| at every k from `start`: r²b² - a² is positive there, and has
    no root from there on."""
    if ratio is None or not ratio[1].eval(start):
        return None
    a, b = ratio
    r = (1 + max(abs(a.eval(start) / b.eval(start)), _far_ratio(a, b))) / 2
    margin = b**2 * r**2 - a**2
    shrinks = r < 1 and margin.eval(start) > 0 and margin.count_roots(start) == 0
    return Fraction(r.p, r.q) if shrinks else None
