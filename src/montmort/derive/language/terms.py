"""The checker's own language: a small set of real functions, with no automatic simplification.

SymPy rewrites as it builds, and so can lose the very subexpression that is undefined. Here only
rational numbers are ever combined: a term is defined exactly where all that was put into it is.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from typing import Any, Union

from flint import fmpq, fmpz

from montmort.derive.language.work import Obstacle, count_built

MAX_TEXT = 400_000
MAX_BITS = 200_000

# The arguments of these are (index, body, *range), and the index is bound in the body.
# "every" is 1 if the body has one of the signs in its label at each index, and otherwise 0.
BINDERS = ("sum", "product", "series", "integral", "limit", "every")
# Functions of which nothing is known, except the signs that they may have.
OPAQUE = {
    "function": frozenset([-1, 0, 1]),
    "positive": frozenset([1]),
    "nonnegative": frozenset([0, 1]),
    "negative": frozenset([-1]),
    "nonpositive": frozenset([-1, 0]),
}
Operand = Union["Term", int, fmpz, fmpq]


_NONE: frozenset["Term"] = frozenset()


class TooHard(Obstacle):
    """A piece of work is too large, or outside the language."""


class Term:
    """An immutable tree. Its text is its identity and its order, alike in every process."""

    __slots__ = ("args", "free", "label", "op", "text")

    def __init__(self, op: str, *args: "Term", label: Any = "") -> None:
        self.op, self.args, self.label = op, args, label
        self.text: str = f"{op}[{label!r}]({','.join([arg.text for arg in args])})"
        count_built(1 + len(self.text) // 2000)
        if len(self.text) > MAX_TEXT:
            raise TooHard("an expression grew too large")
        self.free: frozenset[Term] = _NONE.union(*[arg.free for arg in args]) if args else _NONE
        if op in ("real", "integer"):
            self.free = frozenset([self])
        elif op in BINDERS:
            self.free = (args[1].free - {args[0]}).union(*(end.free for end in args[2:]))

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.text == other.text

    def __lt__(self, other: "Term") -> bool:
        """Smaller trees first. This says nothing of their values."""
        return (len(self.text), self.text) < (len(other.text), other.text)

    def __add__(self, other: Operand) -> "Term":
        return add(self, other)

    def __sub__(self, other: Operand) -> "Term":
        return add(self, mul(-1, other))

    def __rsub__(self, other: Operand) -> "Term":
        return add(other, -self)

    def __neg__(self) -> "Term":
        return mul(-1, self)

    def __mul__(self, other: Operand) -> "Term":
        return mul(self, other)

    def __truediv__(self, other: Operand) -> "Term":
        return mul(self, power(other, -1))

    def __rtruediv__(self, other: Operand) -> "Term":
        return mul(other, power(self, -1))

    def __pow__(self, other: Operand) -> "Term":
        return power(self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def whole(self) -> int | None:
        """The value, if this is literally an integer."""
        return int(self.label.p) if self.op == "number" and self.label.q == 1 else None

    def walk(self) -> Iterator["Term"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def uses(self, *ops: str) -> bool:
        return any(each.op in ops for each in self.walk())


_SMALL = {whole: Term("number", label=fmpq(whole)) for whole in range(-32, 33)}


def term(value: Operand) -> Term:
    if isinstance(value, Term):
        return value
    small = isinstance(value, int) and _SMALL.get(value)
    return small or Term("number", label=fmpq(value))


ZERO, ONE, HALF = term(0), term(1), term(fmpq(1, 2))
PI, EULER_GAMMA, INFINITY = Term("pi"), Term("euler"), Term("infinity")
UNDEFINED = Term("pow", ZERO, term(-1))


def _gather(op: str, operands: Iterable[Operand], unit: int) -> Term:
    number, rest = fmpq(unit), []
    for operand in map(term, operands):
        for each in operand.args if operand.op == op else (operand,):
            if each.op != "number":
                rest.append(each)
            else:
                number = number * each.label if unit else number + each.label
    if number != unit or not rest:
        rest.append(term(number))
    return rest[0] if len(rest) == 1 else Term(op, *sorted(rest))


def add(*operands: Operand) -> Term:
    return _gather("add", operands, 0)


def mul(*operands: Operand) -> Term:
    return _gather("mul", operands, 1)


INFINITIES = (-INFINITY, INFINITY)


def fits(base: fmpq, exponent: int) -> bool:
    """Whether the exact power is small enough to write out."""
    return base.height_bits() * abs(exponent) <= MAX_BITS


def power(base: Operand, exponent: Operand) -> Term:
    base, exponent = term(base), term(exponent)
    times = exponent.whole
    if times == 1:
        return base
    if base.op == "number" and base != ZERO and times is not None and fits(base.label, times):
        return term(base.label**times)
    return Term("pow", base, exponent)


def _function(op: str) -> Callable[..., Term]:
    return lambda *args: Term(op, *map(term, args))


exp, log, sin, cos, atan, asin, erf = map(
    _function, ("exp", "log", "sin", "cos", "atan", "asin", "erf")
)
absolute, floor, factorial, subfactorial, binomial = map(
    _function, ("abs", "floor", "factorial", "subfactorial", "binomial")
)
# switch(test, a, b, c) is a, b or c as test is negative, zero or positive.
switch = _function("switch")
# guarded(value, original) stands for a construct that the language lacks. It is undefined where
# `original` is. Where only `value` is undefined, nothing is known.
guarded = _function("guarded")


def gamma(x: Term) -> Term:
    return factorial(x - 1)


def beta(a: Term, b: Term) -> Term:
    return gamma(a) * gamma(b) / gamma(a + b)


def variable(name: str, integer: bool = False) -> Term:
    return Term("integer" if integer else "real", label=name)


def fresh(taken: Iterable[Term], integer: bool = False, prefix: str = "#") -> Term:
    names = {each.label for each in taken}
    return variable(next(n for i in count() if (n := f"{prefix}{i}") not in names), integer)


def bind(op: str, index: Term, body: Term, *ends: Operand, label: Any = "") -> Term:
    """A sum, series or integral. Its index is renamed, so that equal sums are the same term."""
    inner = (each.args[0] for each in body.walk() if each.op in BINDERS)
    bound = fresh(inner, integer=index.op == "integer", prefix="@")
    return Term(op, bound, substitute(body, {index: bound}), *map(term, ends), label=label)


def integral(x: Term, body: Term, low: Term, high: Term) -> Term:
    """Either end may be INFINITY or -INFINITY. The binder itself holds only finite ends: two, or
    the lower one, or none for the whole line."""
    if low == INFINITY or high == -INFINITY:
        return UNDEFINED if low == high else -integral(x, body, high, low)
    if low == -INFINITY and high != INFINITY:
        return bind("integral", x, substitute(body, {x: -x}), -high)
    return bind("integral", x, body, *(end for end in (low, high) if end not in INFINITIES))


def exp_of_sum(product: Term) -> Term:
    """A product as exp of a sum. That is defined only where every factor is positive."""
    index, body, *ends = product.args
    return exp(Term("sum", index, log(body), *ends))


def body_at(binder: Term, index: Operand) -> Term:
    return substitute(binder.args[1], {binder.args[0]: term(index)})


def rebuild(old: Term, args: Iterable[Term]) -> Term:
    if build := {"add": add, "mul": mul, "pow": power}.get(old.op):
        return build(*args)  # type: ignore[operator, no-any-return]
    return Term(old.op, *args, label=old.label)


def substitute(old: Term, values: Mapping[Term, Term]) -> Term:
    if old.free.isdisjoint(values):
        return old
    if not old.args:
        return values[old]
    if old.op in BINDERS:
        index, body, *ends = old.args
        inside = {name: value for name, value in values.items() if name != index}
        outside = (substitute(end, values) for end in ends)
        return Term(old.op, index, substitute(body, inside), *outside, label=old.label)
    return rebuild(old, (substitute(arg, values) for arg in old.args))


def replace(old: Term, values: Mapping[Term, Term]) -> Term:
    """As `substitute`, for any parts."""
    if old in values or not old.args:
        return values.get(old, old)
    return rebuild(old, (replace(arg, values) for arg in old.args))


def is_integer(t: Term) -> bool:
    """Whether `t` is an integer wherever it is defined, by its form alone."""
    if t.op == "pow":
        base, times = t.args[0], t.args[1].whole
        return base.whole == -1 or (times is not None and times >= 0 and is_integer(base))
    if t.op in ("add", "mul", "abs", "factorial", "binomial"):
        return all(map(is_integer, t.args))
    return t.op in ("integer", "floor", "subfactorial") or t.whole is not None
