"""Exact arithmetic within a stated size. FLINT aborts the process on an oversized integer."""

import numbers
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq, fmpz

from montmort.errors import LimitExceeded, NotRational

Rational: TypeAlias = int | Fraction | fmpz | fmpq

MAX_EXACT_BITS = 2**25


def require_exact_size(bits: float) -> None:
    """Refuse exact work on integers of about so many `bits`, if that is past the limit.

    >>> mm.real.require_exact_size(10**9)
    Traceback (most recent call last):
    montmort.errors.LimitExceeded: the exact value needs more than the limit of 33,554,432 bits ...
    """
    if bits > MAX_EXACT_BITS:
        raise LimitExceeded(
            f"the exact value needs more than the limit of {MAX_EXACT_BITS:,} bits (10 million "
            "digits); ask for digits instead"
        )


def to_fmpq(value: Rational) -> fmpq:
    """A rational `value` as python-flint's fraction.

    >>> mm.real.to_fmpq(mm.Real("1/3").fraction())
    1/3
    """
    return fmpq(*value.as_integer_ratio()) if isinstance(value, Fraction) else fmpq(value)


def to_ball(value: Rational) -> arb:
    """A rational `value` as a ball at the working precision.

    >>> mm.real.to_ball(3)
    3.00000000000000
    """
    return arb(to_fmpq(value) if isinstance(value, Fraction) else value)


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int


def to_fraction(value: fmpq) -> Fraction:
    """python-flint's fraction `value` as Python's.

    >>> mm.real.to_fraction(mm.real.to_fmpq(2) / 6)
    Fraction(1, 3)
    """
    # Fraction trusts a Rational to be in lowest terms; its own gcd would take quadratic time.
    return Fraction(_LowestTerms(int(value.p), int(value.q)))  # type: ignore[call-overload,no-any-return]


def exact_power(base: fmpq, exponent: fmpq) -> fmpq:
    """base ** exponent, if it is rational and within the limit."""
    if base == 1 or exponent == 0:
        return fmpq(1)
    if base == 0:
        return base if exponent > 0 else 1 / base
    if exponent.q != 1:
        base = fmpq(_root(base.p, exponent.q), _root(base.q, exponent.q))
    if base == -1:
        return base if exponent.p % 2 else -base
    require_exact_size(int(abs(exponent.p)) * int(max(abs(base.p), base.q) - 1).bit_length())
    return base ** int(exponent.p)


def _root(value: fmpz, degree: fmpz) -> fmpz:
    if value == 1:
        return value
    if value > 0 and degree < value.bit_length():
        root = value.root(int(degree))
        if root**degree == value:
            return root
    raise not_rational()


def not_rational() -> NotRational:
    return NotRational("the value is not known to be rational; ask for digits instead")
