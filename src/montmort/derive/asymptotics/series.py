"""Asymptotic series as n goes to infinity, each with a bound on what it leaves out.

A scale is a product of powers of n, log n, log log n, ... and of exponentials of larger-than-1
scales. It is stored as its logarithm: a map from keys to coefficients, in which the key i stands
for the i-th iterated logarithm of n, and any other key is itself a scale. Coefficients are terms
in the parameters, which are held fixed.
"""

from collections.abc import Iterable
from functools import cmp_to_key
from typing import NamedTuple, Union

from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NEGATIVE, NULL, POSITIVE
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard

Key = Union[int, "Scale"]
Scale = tuple[tuple[Key, Term], ...]  # The fastest-growing key comes first.
CONSTANT: Scale = ()
N: Scale = ((1, ONE),)


class Shallow(TooHard):
    """The terms cancelled; a longer expansion may succeed."""


class OpenSign(TooHard):
    """The answer depends on the sign of `question`, a term in the parameters."""

    def __init__(self, question: Term) -> None:
        super().__init__("the limit depends on a sign that is not known")
        self.question = question


class Series(NamedTuple):
    """The sum of the terms, largest first, plus O(error). With no error it is exact."""

    terms: tuple[tuple[Scale, Term], ...] = ()
    error: Scale | None = None


def as_scale(key: Key) -> Scale:
    return ((key + 1, ONE),) if isinstance(key, int) else key


def as_key(scale: Scale) -> Key:
    (key, power), *rest = scale
    return key - 1 if isinstance(key, int) and key > 1 and power == ONE and not rest else scale


class Arithmetic:
    """On series of at most `length` terms."""

    def __init__(self, region: Context, length: int) -> None:
        self.region, self.length = region, length

    def tidy(self, c: Term) -> Term:
        return c if c.op == "number" else self.region.normal(c).term

    def sign(self, c: Term) -> int:
        signs = self.region.signs(c, depth=1)
        if signs in (POSITIVE, NEGATIVE, NULL):
            return min(signs)
        # Cases on a - b serve better than cases on log(a) - log(b).
        if c.uses("log") and not (alike := self.tidy(t.exp(c) - 1)).uses("log", "exp"):
            return self.sign(alike)
        raise OpenSign(c)

    def compare_keys(self, a: Key, b: Key) -> int:
        if isinstance(a, int) and isinstance(b, int):
            return b - a
        return self.compare(as_scale(a), as_scale(b))

    def _collect(self, pairs: Iterable[tuple[Key, Term]]) -> Scale:
        """Sort by size, merge equals and drop zeros."""
        merged: list[tuple[Key, Term]] = []
        size = cmp_to_key(self.compare_keys)
        for key, c in sorted(pairs, key=lambda pair: size(pair[0]), reverse=True):
            if merged and self.compare_keys(merged[-1][0], key) == 0:
                c += merged.pop()[1]
            merged.append((key, c))
        return tuple((key, tidy) for key, c in merged if (tidy := self.tidy(c)) != ZERO)

    def times(self, a: Scale, b: Scale, power: Term = ONE) -> Scale:
        """a * b**power"""
        self.region.work.spend(1)
        return self._collect([*a, *((key, c * power) for key, c in b)])

    def compare(self, a: Scale, b: Scale) -> int:
        """Positive if a/b tends to infinity, negative if to 0, and 0 if they are equal."""
        if a == b:
            return 0
        return next((sign for _, c in self.times(a, b, -ONE) if (sign := self.sign(c))), 0)

    def series(self, terms: Iterable[tuple[Scale, Term]], *errors: Scale | None) -> Series:
        error = max(
            (e for e in errors if e is not None), key=cmp_to_key(self.compare), default=None
        )
        kept = [(s, c) for s, c in terms if error is None or self.compare(s, error) > 0]
        merged: list[tuple[Scale, Term]] = list(self._collect(kept))  # type: ignore[arg-type]
        if len(merged) > self.length:
            error = merged[self.length][0]
        return Series(tuple(merged[: self.length]), error)

    def constant(self, c: Term) -> Series:
        return self.series([(CONSTANT, c)])

    def add(self, *parts: Series) -> Series:
        return self.series((each for p in parts for each in p.terms), *(p.error for p in parts))

    def size(self, a: Series) -> Scale | None:
        """a is O(this). None if a is exactly zero."""
        return a.terms[0][0] if a.terms else a.error

    def multiply(self, a: Series, b: Series) -> Series:
        pairs = ((a.error, self.size(b)), (b.error, self.size(a)))
        errors = [self.times(x, y) for x, y in pairs if x is not None and y is not None]
        terms = ((self.times(x, y), c * d) for x, c in a.terms for y, d in b.terms)
        return self.series(terms, *errors)

    def scaled(self, a: Series, c: Term, scale: Scale = CONSTANT) -> Series:
        return self.multiply(a, self.series([(scale, c)]))

    def leading(self, a: Series) -> tuple[Scale, Term, int] | None:
        """The scale, coefficient and sign that `a` is asymptotic to. None if it is exactly zero."""
        for scale, c in a.terms:
            if sign := self.sign(c):
                return scale, c, sign
        if a.error is not None:
            raise Shallow("the leading terms cancel")
        return None

    def split(self, a: Series) -> tuple[Series, Term, Series]:
        """Into the part that grows, the constant, and the part that tends to 0."""
        if a.error is not None and self.compare(a.error, CONSTANT) >= 0:
            raise Shallow("the remainder is not small")
        sides = [(self.compare(scale, CONSTANT), scale, c) for scale, c in a.terms]
        large, small = (tuple((s, c) for at, s, c in sides if at * side > 0) for side in (1, -1))
        return Series(large), t.add(*(c for at, _, c in sides if not at)), Series(small, a.error)

    def taylor(self, coefficients: Iterable[Term], small: Series) -> Series:
        """The sum of c[j] * small**j, where the rest of it is O(the next power)."""
        total, power = Series(), self.constant(ONE)
        for c, _ in zip(coefficients, range(self.length + 1), strict=False):
            total = self.add(total, self.scaled(power, c))
            power = self.multiply(power, small)
            if self.size(power) is None:
                break
        return self.add(total, Series(error=self.size(power)))

    def factor_out(self, a: Series) -> tuple[Scale, Term, int, Series]:
        """a as c * scale * (1 + small), with the sign of c."""
        if (leading := self.leading(a)) is None:
            raise TooHard("an expression is zero where it must not be")
        scale, c, sign = leading
        rest = Series(a.terms[a.terms.index((scale, c)) + 1 :], a.error)
        return scale, c, sign, self.scaled(rest, 1 / c, self.times(CONSTANT, scale, -ONE))

    def power(self, a: Series, exponent: Term) -> Series:
        """To a fixed exponent."""
        times = exponent.whole
        if times is not None and 0 <= times <= 8:
            return self.multiply(a, self.power(a, exponent - 1)) if times else self.constant(ONE)
        scale, c, sign, small = self.factor_out(a)
        if sign < 0 and not t.is_integer(exponent):
            raise TooHard("a negative number has a fractional power")
        unit = self.taylor((t.binomial(exponent, j) for j in range(self.length + 1)), small)
        return self.scaled(unit, c**exponent, self.times(CONSTANT, scale, exponent))

    def log(self, a: Series) -> Series:
        scale, c, sign, small = self.factor_out(a)
        if sign < 0:
            raise TooHard("a negative number has no logarithm")
        coefficients = [t.log(c), *(t.term((-1) ** (j + 1)) / j for j in range(1, self.length + 1))]
        growth = self.series((as_scale(key), power) for key, power in scale)
        return self.add(growth, self.taylor(coefficients, small))

    def exp(self, a: Series) -> Series:
        large, c, small = self.split(a)
        unit = self.taylor((1 / t.factorial(j) for j in range(self.length + 1)), small)
        return self.scaled(unit, t.exp(c), tuple((as_key(s), power) for s, power in large.terms))
