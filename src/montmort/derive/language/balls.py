"""The value of a term at a point: an exact fraction where that is cheap, otherwise an Arb ball."""

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpq_poly

from montmort.derive.language.facts import ANY, Signs
from montmort.derive.language.functions import FUNCTIONS
from montmort.derive.language.terms import MAX_BITS, OPAQUE, Term, rebuild, substitute, term
from montmort.derive.language.values import Undefined as Undefined
from montmort.derive.language.values import Unknown as Unknown
from montmort.derive.language.values import Value as Value
from montmort.derive.language.values import require, whole
from montmort.real.precision import working_precision

Point = Mapping[Term, Value]

BITS = 128
MAX_TERMS = 20_000
FEW_TERMS = 12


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
    return 1 + len(t.text) // (40 if "@0" in t.text else 300)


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


def _order(index: Term, body: Term) -> fmpq:
    """s, if the summand is 1/index**s, and otherwise 0."""
    if body.op == "pow" and body.args[1].op == "number":
        return fmpq(body.args[1].label * _order(index, body.args[0]))
    return fmpq(-1 if body == index else 0)


def _folded(combine: Callable[[Value, Value], Value], values: Iterator[Value], unit: int) -> Value:
    total: Value = fmpq(unit)
    for value in values:
        total = combine(total, value)
        if isinstance(total, fmpq) and total.height_bits() > MAX_BITS:
            total = arb(total)
    return total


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
        require(value.is_finite(), False)
        return value

    def _value(self, t: Term) -> Value:
        if t.op in FUNCTIONS:
            return FUNCTIONS[t.op].value(*map(self.value, t.args))
        match t.op:
            case "add":
                return reduce(operator.add, map(self.value, t.args))
            case "mul":
                factors = [self.value(arg) for arg in t.args]
                return fmpq(0) if any(x == 0 for x in factors) else reduce(operator.mul, factors)
            case "pi" | "euler":
                return arb.pi() if t.op == "pi" else arb.const_euler()
            case "real" | "integer":
                return self.indices[t] if t in self.indices else self.point[t]
            case "switch":
                signs = signs_of(self.value(t.args[0]))
                require(len(signs) == 1, False)
                return self.value(t.args[2 + min(signs)])
            case "guarded":
                self.value(t.args[1])
                try:
                    return self.value(t.args[0])
                except Undefined:
                    raise Unknown from None
            case op if op in OPAQUE:
                return self._looked_up(t)
            case "every" if len(t.args) == 4:
                signs = frozenset(t.label)
                found = [signs_of(value) for value in self._along(*t.args, reversible=True)]
                require(all(each <= signs or each.isdisjoint(signs) for each in found), False)
                return fmpq(all(each <= signs for each in found))
            case "sum":
                return self._sum(*t.args)
            case "product":
                return _folded(operator.mul, self._along(*t.args), 1)
            case "series" if (order := _order(*t.args[:2])) > 1:
                if (start := whole(self.value(t.args[2]))) > 0:
                    with working_precision(2 * BITS):  # More would be slow.
                        return arb(order).zeta(start)
        raise Unknown

    def _sum(self, index: Term, body: Term, first: Term, last: Term) -> Value:
        start, stop = whole(self.value(first)), whole(self.value(last)) + 1
        if _order(index, body) == 1 and 0 < start < stop - self.terms:
            return arb(stop).digamma() - arb(start).digamma()
        return _folded(operator.add, self._along(index, body, first, last), 0)

    def _along(
        self, index: Term, body: Term, first: Term, last: Term, *, reversible: bool = False
    ) -> Iterator[Value]:
        indices = range(whole(self.value(first)), whole(self.value(last)) + 1)
        size = indices.stop - indices.start
        # Authors disagree on the value of a reversed sum.
        require((reversible or size >= 0) and size <= self.terms, False)
        self.terms -= len(indices)
        outer = self.indices
        for k in indices:
            self.indices = {**outer, index: fmpq(k)}
            yield self.value(body)
        self.indices = outer

    def _looked_up(self, t: Term) -> Value:
        """A point may hold values of an opaque function, under keys such as f(2) and f(log(3))."""
        fixed = {x: self.value(x) for x in t.free}
        require(all(isinstance(value, fmpq) for value in fixed.values()), False)
        args = (
            term(value)
            if isinstance(value := self.value(arg), fmpq)
            else substitute(arg, {x: term(v) for x, v in fixed.items()})
            for arg in t.args
        )
        try:
            return self.point[rebuild(t, args)]
        except KeyError:
            raise Unknown from None
