"""The value of a term at a point: an exact fraction where that is cheap, otherwise an Arb ball."""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz

from montmort.derive.language.facts import ANY, Signs
from montmort.derive.language.terms import MAX_BITS, Term, fits
from montmort.real.precision import working_precision

Value = Any  # fmpq or arb
Point = Mapping[Term, Value]

BITS = 128
MAX_EXACT_FACTORIAL = 3000
MAX_TERMS = 20_000
FEW_TERMS = 12

_EXACT: dict[tuple[str, Value], int] = {
    ("exp", 0): 1,
    ("cos", 0): 1,
    ("log", 1): 0,
    **{(op, 0): 0 for op in ("sin", "atan", "asin", "erf")},
}


class Unknown(Exception):
    """No enclosure was found, at this precision."""


class Undefined(Unknown):
    """The term is certainly not a real number at the point."""


def signs_of(value: Value) -> Signs:
    """The signs that the value may have. A comparison of balls is true only when it is certain."""
    excluded = {-1: value >= 0, 0: value > 0 or value < 0, 1: value <= 0}
    return frozenset(sign for sign, certain in excluded.items() if not certain)


def evaluate(t: Term, point: Point, bits: int = BITS, terms: int = MAX_TERMS) -> Value:
    """`terms` bounds the number of summands, over all the sums in `t`."""
    with working_precision(bits):
        return _Evaluation(point, terms).value(t)


def cost(t: Term) -> int:
    """Roughly, the work of one evaluation."""
    return 1 + len(t.text) // (40 if "sum[" in t.text else 300)


def signs_at(t: Term, point: Point, bits: int = BITS, terms: int = MAX_TERMS) -> Signs:
    try:
        return signs_of(evaluate(t, point, bits, terms))
    except Unknown:
        return ANY


def constant_signs(t: Term, spend: Callable[[int], None]) -> Signs:
    """Raise the precision until the sign is certain, or up to a cap that grows with the input."""
    for bits in (BITS, 1024, min(8192 + 8 * len(t.text), MAX_BITS)):
        evaluation = _Evaluation({}, FEW_TERMS if t.uses("series") else MAX_TERMS)
        allowed, signs = evaluation.terms, ANY
        with working_precision(bits), suppress(Unknown):
            signs = signs_of(evaluation.value(t))
        spend((allowed - evaluation.terms) // 2)
        if len(signs) == 1:
            break
    return signs


def approximate(t: Term, point: Point, terms: int = FEW_TERMS) -> fmpq:
    """A fraction at or near the value. Good for choosing points, not for deciding."""
    value = evaluate(t, point, 4 * BITS, terms)
    if isinstance(value, fmpq):
        return value
    if abs(value.mid().man_exp()[1]) > MAX_BITS:
        raise Unknown
    return fmpq(value.mid().fmpq())


def real_roots(coefficients: list[Term]) -> list[arb]:
    """A ball around each real root of a polynomial with rational coefficients."""
    with working_precision(2 * BITS):
        roots: Any = fmpq_poly([c.label for c in coefficients]).complex_roots()
        return [root.real for root, _ in roots if root.imag.contains(0)]


def _whole(value: Value) -> int:
    if isinstance(value, fmpq) and value.q == 1:
        return int(value.p)
    raise Unknown


def _require(certainly_fine: bool, certainly_not: bool) -> None:
    if not certainly_fine:
        raise Undefined if certainly_not else Unknown


def _fractional(value: Value) -> bool:
    return bool(value.q != 1 if isinstance(value, fmpq) else not value.contains_integer())


def _power(base: Value, exponent: Value) -> Value:
    if base == 0:
        _require(exponent > 0 or exponent == 0, exponent < 0)
        return fmpq(int(exponent == 0))
    if base == 1:
        return fmpq(1)
    if isinstance(exponent, fmpq) and exponent.q == 1:
        times = int(exponent.p)
        if isinstance(base, fmpq) and fits(base, 8 * times):
            return base**times
        if base > 0 or base < 0:
            size = abs(arb(base)) ** arb(times)
            return -size if base < 0 and times % 2 else size
        _require(times >= 0, False)
        return arb(0, (base.abs_upper() ** times).upper()) if times else fmpq(1)
    _require(base > 0, base < 0 and _fractional(exponent))
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q < 100:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _power(root, fmpq(exponent.p))
    return arb(base) ** arb(exponent)


def _factorial(x: Value) -> Value:
    if isinstance(x, fmpq) and x.q == 1:
        _require(x >= 0, True)
        if x <= MAX_EXACT_FACTORIAL:
            return fmpq(math.factorial(int(x.p)))
    return arb(x + 1).gamma()


def _subfactorial(x: Value) -> Value:
    n = _whole(x)
    _require(n >= 0, True)
    if n > MAX_EXACT_FACTORIAL:  # It is within 1 of n!/e.
        return _factorial(x) / arb.const_e() + arb(0, 1)
    return fmpq(reduce(lambda d, i: i * d + (-1) ** i, range(1, n + 1), fmpz(1)))


def _binomial(top: Value, bottom: Value) -> Value:
    if isinstance(bottom, fmpq) and bottom.q == 1:
        k = int(bottom.p)
        natural = isinstance(top, fmpq) and top.q == 1 and top >= 0
        if k < 0 or (natural and k > top):
            return fmpq(0)
        if natural and top <= MAX_EXACT_FACTORIAL:
            return fmpq(fmpz.bin_uiui(int(top.p), k))
        if k <= 200:
            return reduce(lambda c, i: c * (top - i) / (i + 1), range(k), fmpq(1))
    _require(bottom > -1 and top - bottom > -1 and top > -1, False)
    return _factorial(top) / _factorial(bottom) / _factorial(top - bottom)


def _floor(x: Value) -> Value:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    whole = x.floor().unique_fmpz() if x.abs_upper() < arb(2) ** MAX_BITS else None
    return x.floor() if whole is None else fmpq(whole)


def _elementary(op: str, x: Value) -> Value:
    if op == "log":
        _require(x > 0, x <= 0)
    if op == "asin":
        _require(abs(x) <= 1, abs(x) > 1)
    if isinstance(x, fmpq) and (op, x) in _EXACT:
        return fmpq(_EXACT[op, x])
    return getattr(arb(x), op)()


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "add": lambda *args: reduce(operator.add, args),
    "mul": lambda *args: fmpq(0) if any(arg == 0 for arg in args) else reduce(operator.mul, args),
    "pow": _power,
    "abs": abs,
    "floor": _floor,
    "factorial": _factorial,
    "subfactorial": _subfactorial,
    "binomial": _binomial,
    "pi": arb.pi,
    "euler": arb.const_euler,
}


def _order(index: Term, body: Term) -> fmpq:
    """s, if the summand is 1/index**s, and otherwise 0."""
    if body.op == "pow" and body.args[1].op == "number":
        return fmpq(body.args[1].label * _order(index, body.args[0]))
    return fmpq(-1 if body == index else 0)


class _Evaluation:
    def __init__(self, point: Point, terms: int) -> None:
        self.point, self.terms = point, terms
        self.indices: dict[Term, Value] = {}

    def value(self, t: Term) -> Value:
        if t.op == "number":
            return t.label
        value = self._value(t)
        if isinstance(value, fmpq):
            return value if value.height_bits() <= MAX_BITS else arb(value)
        _require(value.is_finite(), False)
        return value

    def _value(self, t: Term) -> Value:
        if t.op in _FUNCTIONS:
            return _FUNCTIONS[t.op](*map(self.value, t.args))
        match t.op:
            case "real" | "integer":
                return self.indices[t] if t in self.indices else self.point[t]
            case "exp" | "log" | "sin" | "cos" | "atan" | "asin" | "erf":
                return _elementary(t.op, self.value(t.args[0]))
            case "switch":
                signs = signs_of(self.value(t.args[0]))
                _require(len(signs) == 1, False)
                return self.value(t.args[2 + min(signs)])
            case "guarded":
                self.value(t.args[1])
                try:
                    return self.value(t.args[0])
                except Undefined:
                    raise Unknown from None
            case "sum":
                return self._sum(*t.args)
            case "series" if (order := _order(*t.args[:2])) > 1:
                if (start := _whole(self.value(t.args[2]))) > 0:
                    with working_precision(2 * BITS):  # More would be slow.
                        return arb(order).zeta(start)
        raise Unknown

    def _sum(self, index: Term, body: Term, first: Term, last: Term) -> Value:
        start, stop = _whole(self.value(first)), _whole(self.value(last)) + 1
        if _order(index, body) == 1 and 0 < start < stop - self.terms:
            return arb(stop).digamma() - arb(start).digamma()
        # Authors disagree on the value of a reversed sum.
        _require(0 <= stop - start <= self.terms, False)
        self.terms -= stop - start
        total: Value = fmpq(0)
        outer = self.indices
        for k in range(start, stop):
            self.indices = {**outer, index: fmpq(k)}
            total += self.value(body)
            if isinstance(total, fmpq) and total.height_bits() > MAX_BITS:
                total = arb(total)
        self.indices = outer
        return total
