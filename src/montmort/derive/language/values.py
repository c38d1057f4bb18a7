"""Each function's value: an exact fraction where that is cheap, otherwise an Arb ball."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpz

from montmort.derive.language.terms import MAX_BITS, fits

Value = Any  # fmpq or arb

MAX_EXACT_FACTORIAL = 3000


class Unknown(Exception):
    """No enclosure was found, at this precision."""


class Undefined(Unknown):
    """The term is certainly not a real number at the point."""


def whole(value: Value) -> int:
    if isinstance(value, fmpq) and value.q == 1:
        return int(value.p)
    raise Unknown


def require(certainly_fine: bool, certainly_not: bool) -> None:
    if not certainly_fine:
        raise Undefined if certainly_not else Unknown


def _fractional(value: Value) -> bool:
    return bool(value.q != 1 if isinstance(value, fmpq) else not value.contains_integer())


def power(base: Value, exponent: Value) -> Value:
    if base == 0:
        require(exponent > 0 or exponent == 0, exponent < 0)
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
        require(times >= 0, False)
        return arb(0, (base.abs_upper() ** times).upper()) if times else fmpq(1)
    require(base > 0, base < 0 and _fractional(exponent))
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q < 100:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return power(root, fmpq(exponent.p))
    return arb(base) ** arb(exponent)


def factorial(x: Value) -> Value:
    if isinstance(x, fmpq) and x.q == 1:
        require(x >= 0, True)
        if x <= MAX_EXACT_FACTORIAL:
            return fmpq(math.factorial(int(x.p)))
    return arb(x + 1).gamma()


def subfactorial(x: Value) -> Value:
    n = whole(x)
    require(n >= 0, True)
    if n > MAX_EXACT_FACTORIAL:  # It is within 1 of n!/e.
        return factorial(x) / arb.const_e() + arb(0, 1)
    return fmpq(reduce(lambda d, i: i * d + (-1) ** i, range(1, n + 1), fmpz(1)))


def binomial(top: Value, bottom: Value) -> Value:
    if isinstance(bottom, fmpq) and bottom.q == 1:
        k = int(bottom.p)
        natural = isinstance(top, fmpq) and top.q == 1 and top >= 0
        if k < 0 or (natural and k > top):
            return fmpq(0)
        if natural and top <= MAX_EXACT_FACTORIAL:
            return fmpq(fmpz.bin_uiui(int(top.p), k))
        if k <= 200:
            return reduce(lambda c, i: c * (top - i) / (i + 1), range(k), fmpq(1))
    require(bottom > -1 and top - bottom > -1 and top > -1, False)
    return factorial(top) / factorial(bottom) / factorial(top - bottom)


def harmonic(x: Value) -> Value:
    require(x > -1, False)
    if isinstance(x, fmpq) and x.q == 1 and x <= MAX_EXACT_FACTORIAL:
        return fmpq.harmonic(int(x.p))
    return arb(x + 1).digamma() + arb.const_euler()


def floor(x: Value) -> Value:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    known = x.floor().unique_fmpz() if x.abs_upper() < arb(2) ** MAX_BITS else None
    return x.floor() if known is None else fmpq(known)


def by_arb(
    name: str, exact: tuple[int, int] = (0, 0), outside: Callable[[Value], bool] = lambda _: False
) -> Callable[[Value], Value]:
    """Arb's function of this name, with one exact (argument, value). Arb gives no finite ball
    unless the whole argument is in the domain; `outside` tells that none of it is."""

    def value(x: Value) -> Value:
        require(not outside(x), True)
        return fmpq(exact[1]) if isinstance(x, fmpq) and x == exact[0] else getattr(arb(x), name)()

    return value
