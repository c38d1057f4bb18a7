"""The subfactorial: how many permutations leave nothing in place."""

from fractions import Fraction
from typing import Any

from flint import arb, fmpz

from montmort.errors import LimitExceeded
from montmort.laws.fixed_points import FixedPoints, exact_subfactorial
from montmort.parameters import Number, count
from montmort.real import Real, certified, is_symbolic


class Whole(int):
    """An `int` that prints at any length, and answers `digits` and `fraction` as a `Real` does."""

    def __repr__(self) -> str:
        return str(fmpz(self))

    def __format__(self, specification: str) -> str:
        """An int's own decimal formats stop at 4300 digits, or round through a float."""
        if specification.endswith(tuple("bcnoxX")):
            return super().__format__(specification)
        if not specification.endswith(tuple("eEfFgG%")):
            specification = specification.removesuffix("d") + ".0f"
        return format(Real(self), specification)

    def digits(self, digits: int = 50) -> str:
        return Real(self).digits(digits)

    def fraction(self) -> Fraction:
        return Fraction(self)


def subfactorial(n: Number) -> Any:
    """!n, the permutations of `n` items that move all, as an `int`; SymPy's for a symbol.

    Past the limit on exact size (n near 1.7 million) it is a `Real`, which still gives digits.

    >>> mm.subfactorial(10)
    1334961
    """
    if is_symbolic(n):
        import sympy

        return sympy.subfactorial(n)
    n = count("n", n)
    try:
        return Whole(exact_subfactorial(n))
    except LimitExceeded:
        return certified(_subfactorial_ball, n, exact=exact_subfactorial)


def _subfactorial_ball(n: int) -> arb:
    return Real(FixedPoints(n=n).pmf(0)).ball() * arb(n + 1).gamma()
