"""Masses and tails as `Real`s, from a law's balls and exact fractions."""

from abc import abstractmethod
from typing import Any

from flint import arb, fmpq

from montmort.laws.base.discrete import DiscreteLaw
from montmort.real import Real, certified
from montmort.real.enclosure import Enclosure
from montmort.real.exact import Rational

_NEARLY_ONE = 0.999


class KernelLaw(DiscreteLaw):
    """A law that gives `_mass_ball` and `_tail_ball`, and its exact values if it has any.

    Only the tail that leads away from the centre is ever computed, and the other is 1 minus it.
    Values that are equal by symmetry, or at the ends of the support, are given the same
    expression, so that such ties are settled at any size.
    """

    @abstractmethod
    def _mass_ball(self, k: int) -> arb:
        """P(X = k) at the working precision, for a possible k."""

    @abstractmethod
    def _tail_ball(self, k: int, upper: bool) -> arb:
        """P(X > k) if `upper` (asked when k ≥ `_centre`), else P(X ≤ k) (when k < `_centre`)."""

    def _exact_mass(self, k: int) -> Rational | None:
        """None if it is irrational. Call `require_exact_size` before any large product."""
        return None

    def _exact_tail(self, k: int, upper: bool) -> Rational | None:
        return None

    def _written_mass(self, k: int) -> Real | None:
        """The same value in elementary terms, which can cancel against another value's."""
        return None

    def _written_tail(self, k: int, upper: bool) -> Real | None:
        return None

    def _residue(self, k: int, upper: bool | None = None, *, prime: int) -> Any:
        """The exact mass, or with `upper` the exact tail, modulo a prime; None for no shortcut."""
        return None

    def _is_symmetric(self) -> bool:
        """Whether the mass is unchanged when the support is turned end to end."""
        return False

    def _masses(self, ks: range) -> list[arb]:
        return [self._mass_ball(k) if self._is_possible(k) else arb(0) for k in ks]

    def _mass(self, k: int) -> Real:
        if self._is_symmetric():
            k = min(k, sum(self._ends) - k)
        ball = self._central_mass if k == self._centre else self._mass_ball
        return certified(
            ball, k, exact=self._exact_mass, same_as=self._written_mass, residue=self._residue
        )

    def _central_mass(self, k: int) -> arb | Enclosure:
        """A mass near 1 is 1 less both tails, which keeps its logarithm and its complement."""
        mass = self._mass_ball(k)
        if not mass > _NEARLY_ONE:
            return mass
        low, high = self._ends
        below = self._tail_ball(k - 1, False) if k > low else arb(0)
        above = self._tail_ball(k, True) if k < high else arb(0)
        return Enclosure(fmpq(1), -below - above)

    def _tail(self, k: int, upper: bool) -> Real:
        low, high = self._ends
        if self._is_symmetric():
            mirrored = low + high - 1 - k
            if mirrored < k:
                k, upper = mirrored, not upper
            if 2 * k + 1 == low + high:
                return Real(fmpq(1, 2))
            if 2 * (k + 1) == low + high:
                middle = self._mass(k + 1)
                return (1 + middle if upper else 1 - middle) / 2
        if k == low:
            tail, is_upper = self._mass(low), False
        elif k == high - 1:
            tail, is_upper = self._mass(high), True
        else:
            is_upper = k >= self._centre
            tail = certified(
                self._tail_ball,
                k,
                is_upper,
                exact=self._exact_tail,
                same_as=self._written_tail,
                residue=self._residue,
            )
        return tail if is_upper == upper else 1 - tail
