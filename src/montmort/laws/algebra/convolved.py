"""What sums have in common: their masses come from a `Floor`."""

from abc import abstractmethod
from contextlib import suppress
from fractions import Fraction
from typing import Literal

from flint import arb, ctx

from montmort.errors import LimitExceeded
from montmort.laws.algebra.floors import Floor, floor_of
from montmort.laws.base.discrete import DiscreteLaw
from montmort.real import Real, certified

# P(X = k), P(X ≤ k) or P(X > k).
Event = Literal["at", "below", "above"]

DOUBLE_RANGE = 1300  # With so many bits after the point, every double is settled.


class Convolved(DiscreteLaw):
    _spare_bits = 64  # Room for the roundings, and for masses that are only somewhat small.

    @abstractmethod
    def _floor(self, bits: int) -> Floor:
        """Lower bounds on the masses, in units of 2^-bits."""

    @abstractmethod
    def _exact(self, k: int, event: Event) -> Fraction | None:
        """The chance of the event, or None if it is not known to be a fraction."""

    def _mass(self, k: int) -> Real:
        return self._chance(k, "at")

    def _tail(self, k: int, upper: bool) -> Real:
        is_upper_small = k >= self._centre
        small = self._chance(k, "above" if is_upper_small else "below")
        return small if upper == is_upper_small else 1 - small

    def _chance(self, k: int, event: Event) -> Real:
        return certified(self._ball, k, event, exact=self._exact)

    def _ball(self, k: int, event: Event) -> arb:
        """A floor is good to so many places, so a tiny value needs a deeper one. Those are costly,
        and are tried only when more is wanted than the value's nearest double."""
        ball, depth = self._read(k, event, ctx.prec), ctx.prec
        with suppress(LimitExceeded):
            while ctx.prec > DOUBLE_RANGE and not is_sharp(ball):
                ball = self._read(k, event, depth := 2 * depth)
        return ball

    def _read(self, k: int, event: Event, bits: int) -> arb:
        floor = self._floor_for(bits)
        return floor.mass(k) if event == "at" else floor.tail(k, event == "above")

    def _floor_for(self, bits: int) -> Floor:
        return floor_of(self, -(-(bits + self._spare_bits) // 128) * 128)

    def _masses(self, ks: range) -> list[arb]:
        if len(ks) <= 2:
            return super()._masses(ks)
        floor = self._floor_for(ctx.prec)
        if ctx.prec < DOUBLE_RANGE and not all(is_sharp(floor.mass(k)) for k in (ks[0], ks[-1])):
            with suppress(LimitExceeded):
                floor = self._floor_for(DOUBLE_RANGE)
        return list(map(floor.mass, ks))


def is_sharp(ball: arb) -> bool:
    return bool(ball.rel_accuracy_bits() >= ctx.prec - 8)


def chance(law: DiscreteLaw, k: int, event: Event) -> Real:
    return (law.pmf if event == "at" else law.cdf if event == "below" else law.ccdf)(k)
