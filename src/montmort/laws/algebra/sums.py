"""The sum of different laws."""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, islice
from typing import Any

from flint import arb, ctx

from montmort.errors import LimitExceeded
from montmort.laws.algebra import tables
from montmort.laws.algebra.affine import added
from montmort.laws.algebra.convolved import Convolved, Event, chance
from montmort.laws.algebra.floors import Floor, floor_of, masses, require_size
from montmort.laws.algebra.norms import norm_bound
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.base.law import Sampler
from montmort.laws.base.record import cached
from montmort.numerics.trials import paired
from montmort.real import Real, extra_precision

_LISTED = 3000
_MAX_TRIES = 10**5
_FEW = 32


class Sum(Convolved):
    """Two or more independent laws on the integers, added. None is itself a `Sum`."""

    parts: tuple[DiscreteLaw, ...]

    def __init__(self, parts: tuple[DiscreteLaw, ...]) -> None:
        super().__init__(parts=parts)
        vars(self)["log_concave"] = all(part.log_concave for part in parts)

    def __repr__(self) -> str:
        texts = [repr(part) for part in self.parts]
        return texts[0] + "".join(f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in texts[1:])

    def mean(self) -> Real | Any:
        return sum(part.mean() for part in self.parts)

    def variance(self) -> Real | Any:
        return sum(part.variance() for part in self.parts)

    def _support(self) -> tuple[Any, Any]:
        lows, highs = zip(*(part.support() for part in self.parts), strict=True)
        return sum(lows), sum(highs)

    def _floor(self, bits: int) -> Floor:
        return paired(operator.add, [floor_of(part, bits) for part in self.parts])

    def _norm_bound(self, order: int) -> arb:
        return sum((norm_bound(part, order) for part in self.parts), arb(0))

    def _new_sampler(self) -> Sampler:
        return lambda size, rng: added([(1, part.sample(size, rng=rng)) for part in self.parts])

    @cached
    def _split(self) -> tuple[DiscreteLaw, DiscreteLaw]:
        """The part with the fewest likely values, and the rest."""

        def breadth(law: DiscreteLaw) -> float:
            if isinstance(law, Finite):
                return len(law.weights) * (len(law.weights) > _FEW)
            return 25 * math.sqrt(float(law.variance() + 1))

        first, *rest = sorted(self.parts, key=breadth)
        return first, Sum(tuple(rest)) if rest[1:] else rest[0]

    def _terms(self, k: int) -> tuple[Any, Any]:
        """The least and the greatest value of the first part that leave the rest one of its own."""
        (low, high), (other_low, other_high) = (law.support() for law in self._split)
        return max(low, k - other_high), min(high, k - other_low)

    def _outwards(self, k: int) -> Iterator[int]:
        """Those values, from the likeliest outwards."""
        low, high = self._terms(k)
        if isinstance(first := self._split[0], Finite):
            yield from first.weights
            return
        left = right = self._likeliest(k)
        while left >= low or right < high:
            yield from [left] * (left >= low) + [right + 1] * (right < high)
            left, right = left - 1, right + 1

    def _likeliest(self, k: int) -> int:
        """A guess, as if the laws were normal."""
        first, (low, high) = self._split[0], self._terms(k)
        guess = first.mean() + (k - self.mean()) * first.variance() / self.variance()
        return int(min(max(int(guess.ball().mid().floor().mid().fmpz()), low), high))

    def _is_possible(self, k: int) -> bool:
        if self.log_concave or (self.parts[2:] and self._read(k, "at", 64) > 0):
            return True
        first, rest = self._split
        tried = self._outwards(k)
        if any(first.is_possible(j) and rest.is_possible(k - j) for j in islice(tried, _MAX_TRIES)):
            return True
        if next(tried, None) is not None:
            raise LimitExceeded(f"{_MAX_TRIES:,} tries did not settle whether {self!r} can be {k}")
        return False

    def _exact(self, k: int, event: Event) -> Fraction | None:
        if not self.parts[2:]:
            return tables.exact_sum(self._written(k, event), self._count(k))
        if self._table is None:
            return None
        return chance(self._table, k, event).fraction()

    @cached
    def _table(self) -> Finite | None:
        total: tables.Weights | None = {0: 1}
        for part in self.parts:
            weights = total and tables.weights_of(part, _LISTED)
            total = total and weights and tables.add(total, weights)
        return Finite.from_weights(total) if total else None

    def _count(self, k: int) -> Any:
        first, (low, high) = self._split[0], self._terms(k)
        return min(high - low + 1, len(first.weights) if isinstance(first, Finite) else math.inf)

    def _written(self, k: int, event: Event) -> Iterator[Real]:
        """Term by term. Beyond the terms, the event is either impossible or sure."""
        (first, rest), (low, high) = self._split, self._terms(k)
        if event != "at":
            yield first.ccdf(high) if event == "above" else first.cdf(low - 1)
        for j in first.weights if isinstance(first, Finite) else range(low, high + 1):
            if low <= j <= high:
                yield first.pmf(j) * chance(rest, k - j, event)

    def _chance(self, k: int, event: Event) -> Real:
        if self._count(k) <= _FEW and not self.parts[2:]:
            return sum(self._written(k, event), Real(0))
        return super()._chance(k, event)

    def _ball(self, k: int, event: Event) -> arb:
        if self.parts[2:]:
            return super()._ball(k, event)
        first, (low, high) = self._split[0], self._terms(k)
        if isinstance(first, Finite) and 16 * self._count(k) < high - low:
            return sum(self._written(k, event), Real(0)).ball()
        left = right = self._likeliest(k)
        reach = 8 + int(math.sqrt(ctx.prec * float(first.variance() + 1)))
        is_short = [True, True]
        while any(is_short):
            left = max(left - reach * is_short[0], low)
            right = min(right + reach * is_short[1], high)
            with extra_precision(24):
                total, doubts = self._window(k, event, range(left, right + 1))
            enough = total.upper() * arb((1, -ctx.prec))
            is_short = [
                left > low and not doubts[0] <= enough,
                right < high and not doubts[1] <= enough,
            ]
            reach = max(reach // 2, (right - left) // 2)
        return total + arb(0).union(doubts[0] + doubts[1])

    def _window(self, k: int, event: Event, js: range) -> tuple[arb, list[arb]]:
        """A lower bound from the terms with A in `js`, and what either side may add to it.

        If A is below them, then A + B < k unless B > k - js[0]. If A is above them, then A + B > k
        unless B < k - js[-1]. Only those two exceptions leave any event in doubt.
        """
        a, b = self._split
        require_size(len(js), ctx.prec)
        others = masses(b, range(k - js[-1], k - js[0] + 1))
        under, over = a.cdf(js[0] - 1).ball(), a.ccdf(js[-1]).ball()
        low, high = b.cdf(k - js[-1] - 1).ball(), b.ccdf(k - js[0]).ball()
        if event == "at":
            total, others = arb(0), others[::-1]
        elif event == "below":
            total = under * b.cdf(k - js[0]).ball()
            others = list(accumulate(others, initial=low))[:0:-1]
        else:
            total = over * b.ccdf(k - js[-1] - 1).ball()
            others = list(accumulate(others[:0:-1], initial=high))
        total = sum(map(operator.mul, masses(a, js), others), total)
        return total, [(under * high).upper(), (over * low).upper()]
