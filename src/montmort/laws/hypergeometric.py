"""The hypergeometric law."""

from types import ModuleType
from typing import Any

from flint import arb, fmpq

from montmort.laws.base.discrete import writable
from montmort.laws.base.record import cached
from montmort.laws.factorial_law import FactorialLaw, StandIn, log_factorial
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.ratio_sums import choose
from montmort.parameters import Number, count
from montmort.real import Real, is_symbolic, lift, or_symbol


class Hypergeometric(FactorialLaw):
    """The number of successes among `draws` taken without replacement from a `population`.

    `successes` is how many the population holds.

    >>> mm.Hypergeometric(population=52, successes=4, draws=5).pmf(4).fraction()
    Fraction(1, 54145)
    """

    population: int
    successes: int
    draws: int

    def __init__(self, population: Number, successes: Number, draws: Number) -> None:
        size = or_symbol(count, "population", population)
        most = None if is_symbolic(size) else size
        super().__init__(
            population=size,
            successes=or_symbol(count, "successes", successes, 0, most),
            draws=or_symbol(count, "draws", draws, 0, most),
        )

    def mean(self) -> Real | Any:
        return lift(self.draws * self.successes) / (self.population or 1)

    def variance(self) -> Real | Any:
        size = self.population
        spread = self.successes * (size - self.successes) * self.draws * (size - self.draws)
        return lift(spread) / (size**2 * (size - 1) or 1)

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        ways, size, draws = sympy.binomial, self.population, writable("draws", self.draws)
        return ways(self.successes, k) * ways(size - self.successes, draws - k) / ways(size, draws)

    def _support(self) -> tuple[int, int]:
        overlap = self.successes + self.draws - self.population
        return max(overlap, 0), min(self.successes, self.draws)

    @cached
    def _centre(self) -> int:
        return (self.draws + 1) * (self.successes + 1) // (self.population + 2)

    def _is_symmetric(self) -> bool:
        return self.population in (2 * self.successes, 2 * self.draws)

    def _size(self) -> int:
        return self.population

    @cached
    def _stand_in(self) -> StandIn | None:
        """The four cells of a two-by-two table fix each other: the one with the smallest margins.

        Its exact values are also the shortest.
        """
        size, marked, drawn, offset, sign = self.population, self.successes, self.draws, 0, 1
        if 2 * marked > size:
            marked, offset, sign = size - marked, drawn, -1
        if 2 * drawn > size:
            drawn, offset, sign = size - drawn, offset + sign * marked, -sign
        margins = max(marked, drawn), min(marked, drawn)
        if margins == (self.successes, self.draws):
            return None
        return Hypergeometric(size, *margins), offset, sign

    def _terms(self, k: int) -> MassRatios:
        neither = self.population - self.successes - self.draws + k
        return MassRatios(1, 1, (k, neither), (self.successes - k, self.draws - k))

    def _log_mass(self, k: int) -> arb:
        size, terms = self.population, self._terms(k)
        margins = (self.successes, size - self.successes, self.draws, size - self.draws)
        cells = sum(map(log_factorial, terms.rising + terms.falling), log_factorial(size))
        return sum(map(log_factorial, margins), -cells)

    def _exact_mass(self, k: int) -> fmpq:
        total = choose(self.population, self.draws)
        failures = self.population - self.successes
        return fmpq(choose(self.successes, k) * choose(failures, self.draws - k), total)
