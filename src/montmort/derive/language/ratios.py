"""Exact quotients of polynomials, whose unknowns (`atoms`) are terms such as x or log(x + 1).

Atoms count as independent except for the relations given to `Field.atom`. A relation that
is missed can cost a proof, but cannot make a false one.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from montmort.derive.language.terms import Term, TooHard, add, mul

Polynomial = Any  # fmpq_mpoly

MAX_PRODUCT = 40_000
MAX_DEGREE = 400
MAX_FACTORED = 300


class Full(Exception):
    """The field has no room for another atom."""


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > MAX_PRODUCT or a.total_degree() + b.total_degree() > 10 * MAX_DEGREE:
        raise TooHard("a polynomial grew too large")
    return a * b


class Field:
    def __init__(self, size: int, spend: Callable[[int], None]) -> None:
        self.spend = spend
        self.ring: Any = fmpq_mpoly_ctx.get(("k", size), "lex")
        self.size = size
        self.atoms: list[Term] = []
        self.relations: list[Polynomial] = []

    def number(self, value: Any) -> "Ratio":
        return Ratio(self, self.ring.constant(value))

    def atom(self, atom: Term, degree: int = 0, equals: "Ratio | None" = None) -> "Ratio":
        """Optionally with the relation atom**degree = equals, a polynomial in older atoms."""
        if atom in self.atoms:
            return Ratio(self, self._generator(self.atoms.index(atom)))
        if len(self.atoms) == self.size:
            raise Full
        generator = self._generator(len(self.atoms))
        self.atoms.append(atom)
        if equals is not None:
            self.relations.insert(0, generator**degree - equals.top)
        return Ratio(self, generator)

    def _generator(self, age: int) -> Polynomial:
        # Newer atoms lead, so that division by a relation lowers its own atom's degree.
        return self.ring.gen(self.size - 1 - age)

    def quotient(self, top: Polynomial, bottom: Polynomial) -> "Ratio":
        self.spend((len(top) + len(bottom)) * (8 + len(self.relations)) * self.size // 1000)
        for relation in self.relations:
            top, bottom = top % relation, bottom % relation
        if bottom.is_zero():
            raise TooHard("division by zero")
        common = bottom if bottom.is_constant() else top.gcd(bottom)
        top, bottom = top / common, bottom / common
        scale = bottom.leading_coefficient()
        return Ratio(self, top / scale, bottom / scale)

    def monomials(self, polynomial: Polynomial) -> Iterator[tuple[fmpq, dict[Term, int]]]:
        self.spend(len(polynomial) * (1 + self.size // 32))
        for powers, coefficient in polynomial.terms():
            pairs = zip(self.atoms, reversed(powers), strict=False)
            yield coefficient, {atom: int(times) for atom, times in pairs if times}


def product_of(powers: dict[Term, int]) -> Term:
    return mul(*(atom**times for atom, times in powers.items()))


class Ratio:
    """In lowest terms. The denominator is never zero where the original term is defined."""

    def __init__(self, field: Field, top: Polynomial, bottom: Polynomial = None) -> None:
        self.field, self.top = field, top
        self.bottom = field.ring.constant(1) if bottom is None else bottom

    def _like(self, other: "Ratio | int | fmpq") -> "Ratio":
        return other if isinstance(other, Ratio) else self.field.number(other)

    def __add__(self, other: "Ratio | int | fmpq") -> "Ratio":
        other = self._like(other)
        if self.bottom == other.bottom:
            return self.field.quotient(self.top + other.top, self.bottom)
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return self.field.quotient(top, _product(self.bottom, other.bottom))

    def __neg__(self) -> "Ratio":
        return Ratio(self.field, -self.top, self.bottom)

    def __sub__(self, other: "Ratio | int | fmpq") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio | int | fmpq") -> "Ratio":
        other = self._like(other)
        top = _product(self.top, other.top)
        return self.field.quotient(top, _product(self.bottom, other.bottom))

    def __truediv__(self, other: "Ratio | int | fmpq") -> "Ratio":
        return self * self._like(other) ** -1

    def __pow__(self, times: int) -> "Ratio":
        if times < 0:
            return self.field.quotient(self.bottom, self.top) ** -times
        if times <= 1:
            return self if times else self.field.number(1)
        half = self ** (times // 2)
        return half * half * self if times % 2 else half * half

    @property
    def numerator(self) -> "Ratio":
        return Ratio(self.field, self.top)

    @property
    def denominator(self) -> "Ratio":
        return Ratio(self.field, self.bottom)

    @cached_property
    def monomials(self) -> list[tuple[fmpq, dict[Term, int]]]:
        """The numerator's, in an order that does not depend on the field."""
        return sorted(self.field.monomials(self.top), key=lambda each: product_of(each[1]))

    @cached_property
    def term(self) -> Term:
        top = add(*(c * product_of(powers) for c, powers in self.field.monomials(self.top)))
        return top if self.bottom.is_one() else top / self.denominator.term

    @cached_property
    def value(self) -> fmpq | None:
        """The number, if this is one."""
        return self.term.label if self.top.is_constant() and self.bottom.is_one() else None

    @cached_property
    def atoms(self) -> list[Term]:
        """The numerator's, the largest first."""
        degrees = zip(self.field.atoms, reversed(self.top.degrees()), strict=False)
        return sorted((atom for atom, degree in degrees if degree > 0), reverse=True)

    def coefficients(self, atom: Term) -> list[Term]:
        """Of the numerator as a polynomial in `atom`, from the constant up."""
        groups: dict[int, list[Term]] = {}
        for c, powers in self.monomials:
            rest = {other: times for other, times in powers.items() if other != atom}
            groups.setdefault(powers.get(atom, 0), []).append(c * product_of(rest))
        return [add(*groups.get(i, ())) for i in range(max(groups, default=0) + 1)]

    def primitive(self) -> tuple[fmpq, "Ratio"]:
        """A number, times a polynomial with coprime integer coefficients and a fixed sign."""
        scale = fmpq(0)
        for c, _ in self.monomials:
            scale = scale.gcd(c)
        scale = -scale if self.monomials[-1][0] < 0 else scale
        return scale, Ratio(self.field, self.top / scale)

    @cached_property
    def factored(self) -> tuple[fmpq, list[tuple["Ratio", int]]]:
        """A number and powers of primitive polynomials, negative ones for the denominator."""
        if self.value is not None:
            return self.value, []
        number, factors = fmpq(1), []
        for polynomial, side in ((self.top, 1), (self.bottom, -1)):
            small = len(polynomial) <= MAX_FACTORED and polynomial.total_degree() <= MAX_DEGREE
            whole = small or len(polynomial) == 1
            content, parts = polynomial.factor() if whole else (fmpq(1), [(polynomial, 1)])
            number *= content**side
            for part, times in parts:
                scale, primitive = Ratio(self.field, part).primitive()
                number *= scale ** (side * int(times))
                factors.append((primitive, side * int(times)))
        return number, sorted(factors, key=lambda each: each[0].term)

    def summands(self) -> Iterator[tuple[fmpq, Term]]:
        """As a sum of numbers times terms, with the polynomial part split off."""
        whole, rest = divmod(self.top, self.bottom)
        for c, powers in self.field.monomials(whole):
            yield c, product_of(powers)
        for powers, c in rest.terms():
            part = self.field.quotient(self.field.ring.from_dict({powers: 1}), self.bottom)
            scale, bottom = part.denominator.primitive()
            yield c / scale, part.numerator.term / bottom.term
