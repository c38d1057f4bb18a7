"""The sum of many copies of one law."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq, fmpz, fmpz_poly

from montmort.errors import LimitExceeded
from montmort.laws.algebra import tables
from montmort.laws.algebra.affine import operand
from montmort.laws.algebra.convolved import Convolved, Event, is_sharp
from montmort.laws.algebra.floors import Floor, floor_of, masses, require_size
from montmort.laws.algebra.norms import norm_bound
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.record import cached
from montmort.numerics.search import least
from montmort.real import Real, extra_precision, to_fraction, working_precision

_MAX_TILTED = 10**4
_MAX_LISTED = 3000
_MAX_EXACT_BITS = 2**29
_MAX_SEARCH = 10**7


class Copies(Convolved):
    """The sum of `n` independent copies of a law on the integers."""

    law: DiscreteLaw
    n: int

    def __init__(self, law: DiscreteLaw, n: int) -> None:
        super().__init__(law=law, n=n)
        vars(self)["_spare_bits"] = Convolved._spare_bits + n.bit_length()
        vars(self)["log_concave"] = law.log_concave or self._is_table_log_concave()

    def __repr__(self) -> str:
        return f"{operand(self.law)}.sum_of({self.n})"

    def mean(self) -> Real | Any:
        return self.n * self.law.mean()

    def variance(self) -> Real | Any:
        return self.n * self.law.variance()

    def _support(self) -> tuple[Any, Any]:
        low, high = self.law.support()
        return self.n * low, self.n * high

    def _norm_bound(self, order: int) -> arb:
        return self.n * norm_bound(self.law, order)

    def _floor(self, bits: int) -> Floor:
        # The likely values span about so many deviations. It is better to refuse before the work.
        low, high = self.support()
        require_size(min(high - low, int(1.5 * math.sqrt(bits * float(self.variance())))), bits)
        return floor_of(self.law, bits).sum_of(self.n)

    @cached
    def _weights(self) -> list[int] | None:
        """One copy's weights, from its least value to its greatest, if they are few and exact."""
        (low, high), weights = self.law.support(), tables.weights_of(self.law, _MAX_LISTED)
        if not weights or high - low >= _MAX_TILTED:
            return None
        return [weights.get(k, 0) for k in range(low, high + 1)]

    def _is_table_log_concave(self) -> bool:
        x = (tables.is_short(self.law) and self._weights) or [0]
        return all(x) and all(b * b >= a * c for a, b, c in zip(x, x[1:], x[2:], strict=False))

    def _tail(self, k: int, upper: bool) -> Real:
        if 2 * k + 1 == sum(self.support()) and (x := self._weights) and x == x[::-1]:
            return Real("1/2")
        return super()._tail(k, upper)

    def _is_possible(self, k: int) -> bool:
        if self.log_concave or (self._weights and all(self._weights)):
            return True
        with working_precision(64):
            if self._ball(k, "at") > 0:
                return True
        # From the nearer end, k is a sum of at most n steps, each to another value of one copy.
        (low, high), ends = self.support(), self.law.support()
        distance, start, way = min((k - low, ends[0], 1), (high - k, ends[1], -1))
        if distance * min(distance, ends[1] - ends[0]) > _MAX_SEARCH:
            raise LimitExceeded(f"whether {self!r} can be {k} is past the limit on work")
        reach = range(1, min(distance, ends[1] - ends[0]) + 1)
        steps = [step for step in reach if self.law.is_possible(start + way * step)]
        fewest = [0.0]
        for far in range(1, distance + 1):
            fewest.append(1 + min((fewest[far - x] for x in steps if x <= far), default=math.inf))
        return fewest[-1] <= self.n

    def _exact(self, k: int, event: Event) -> Fraction | None:
        if (weights := self._weights) is None:
            return None
        (low, high), total = self.support(), sum(weights)
        # Only the coefficients between k and the nearer end are needed.
        if is_high := high - k < k - low:
            weights, event = weights[::-1], _OPPOSITE[event]
        place = high - k - (event != "at") if is_high else k - low
        if (place + 64) * self.n * total.bit_length() > _MAX_EXACT_BITS:
            raise LimitExceeded(f"this fraction of {self!r} is past the limit; ask for digits")
        ways = _leading(tuple(weights), self.n, 1 << place.bit_length())
        favourable = ways[place] if event == "at" else ways.truncate(place + 1)(1)
        share = to_fraction(fmpq(favourable, fmpz(total) ** self.n))
        return 1 - share if event == "above" else share

    def _ball(self, k: int, event: Event) -> arb:
        low, high = self.law.support()
        if high - low >= _MAX_TILTED:
            return super()._ball(k, event)
        ball = self._read(k, event, ctx.prec)
        return ball if is_sharp(ball) else self._tilted(k, event)

    def _tilted(self, k: int, event: Event) -> arb:
        """Far out, weigh each copy by e^(θ·x), with θ such that k is near the middle.

        The sum then has masses q(j) = P(j)·e^(θ·j)/Z^n. On a tail that leads away from the mean,
        e^(-θ·(j - k)) is at most 1, so the floor's shortfall bounds the error in the whole tail.
        """
        (low, high), bits = self.law.support(), ctx.prec + self._spare_bits
        k -= self.n * low
        with extra_precision(2 * self._spare_bits):
            own = masses(self.law, range(low, high + 1))
            aim = min(max(k + 0.5 * (event != "at"), 0.5), self.n * (high - low) - 0.5) / self.n
            theta = arb(_tilt(own, aim))
            theta = theta if event == "at" else theta.max(0) if event == "above" else theta.min(0)
            own = [mass * (theta * x).exp() for x, mass in enumerate(own)]
            total = sum(own, arb(0))
            floor = Floor.under(0, [mass / total for mass in own], bits).sum_of(self.n)
            if event == "at":
                tilted = floor.mass(k)
            else:
                rows, is_above = enumerate(floor.units, floor.first), event == "above"
                terms = (
                    units * (theta * (k - j)).exp() for j, units in rows if (j > k) == is_above
                )
                tilted = floor.ball(sum(terms, arb(0)))
            return tilted * arb.exp(self.n * total.log() - theta * k)


_OPPOSITE: dict[Event, Event] = {"at": "at", "below": "above", "above": "below"}


@lru_cache(maxsize=2)
def _leading(weights: tuple[int, ...], n: int, length: int) -> fmpz_poly:
    return fmpz_poly(list(weights)).pow_trunc(n, length)


def _tilt(masses: list[arb], mean: float) -> float:
    """The θ at which the weighted mean of 0, 1, ... is about `mean`. Any answer is safe."""
    logs = {x: float(mass.mid().log()) for x, mass in enumerate(masses) if mass > 0}
    unit, reach = 2.0**-40, int(max(logs.values()) - min(logs.values()) + 100) << 40

    def is_enough(units: int) -> bool:
        top = max(log + units * unit * x for x, log in logs.items())
        return sum((x - mean) * math.exp(y + units * unit * x - top) for x, y in logs.items()) >= 0

    return least(is_enough, -reach, reach) * unit
