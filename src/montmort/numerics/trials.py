"""The law of the successes in independent trials, as a product of polynomials 1 - p + p·z."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from flint import arb, arb_poly

from montmort.numerics.search import least

Item = TypeVar("Item")

_STEPS = 256


def paired(combine: Callable[[Item, Item], Item], items: list[Item]) -> Item:
    """Combine neighbours first, so that long operands meet only at the end."""
    while len(items) > 1:
        items = [*map(combine, items[::2], items[1::2]), *items[len(items) & ~1 :]]
    return items[0]


class _Part(NamedTuple):
    """z^first times a polynomial, from which coefficients that total up to `lost` are missing."""

    first: int
    masses: arb_poly
    lost: arb


class Successes:
    """Balls for the masses and the tails at the working precision, given each chance as a ratio.

    Masses under 2^-depth are dropped as the product goes, which keeps its cost close to linear. No
    coefficient is negative and each factor's add up to 1, so a product lacks at most what its
    factors lack. To reach a far count, `about`, every trial's odds are first multiplied by a θ that
    makes it the mean; that multiplies the mass at k by θᵏ, and a constant.
    """

    def __init__(self, chances: Sequence[tuple[int, int]], depth: int, about: int | None) -> None:
        self._floor, self._trials = arb((1, -depth)), len(chances)
        self._tilt = arb(1) if about is None else arb(_log_tilt(chances, about)).exp().mid()
        self._constant, parts = arb(1), []
        for top, bottom in chances:
            success = top * self._tilt
            total = success + (bottom - top)
            self._constant *= total / bottom
            parts.append(_Part(0, arb_poly([(bottom - top) / total, success / total]), arb(0)))
        self._first, product, lost = paired(self._times, parts)
        self.is_whole, self._lost = lost.is_zero(), lost.union(arb(0))
        self._masses = [x * self._scale(k) for k, x in enumerate(product.coeffs(), self._first)]
        self._below = list(accumulate(self._masses, initial=arb(0)))
        self._above = list(accumulate(self._masses[::-1], initial=arb(0)))[::-1]

    def mass(self, k: int) -> arb:
        place = k - self._first
        kept = self._masses[place] if 0 <= place < len(self._masses) else 0
        return kept + self._lost * self._scale(k)

    def tail(self, k: int, upper: bool) -> arb:
        place = min(max(k + 1 - self._first, 0), len(self._masses))
        first, last = (k + 1, self._trials) if upper else (0, k)
        most = self._scale(first).max(self._scale(last))
        return (self._above if upper else self._below)[place] + self._lost * most

    def _scale(self, k: int) -> arb:
        return self._constant / self._tilt**k

    def _times(self, x: _Part, y: _Part) -> _Part:
        product, first, lost = x.masses * y.masses, x.first + y.first, x.lost + y.lost
        if len(product) < 64:
            return _Part(first, product, lost)
        masses = product.coeffs()
        kept = [place for place, mass in enumerate(masses) if not mass < self._floor]
        lost += (len(masses) - (kept[-1] + 1 - kept[0])) * self._floor
        return _Part(first + kept[0], arb_poly(masses[kept[0] : kept[-1] + 1]), lost)


def _log_tilt(chances: Sequence[tuple[int, int]], mean: int) -> float:
    """Roughly, what to add to every trial's log odds to give this mean. Any answer is safe."""
    odds = [math.log(top) - math.log(bottom - top) for top, bottom in chances]
    lead = 2 * min(max(mean, 0.5), len(odds) - 0.5) - len(odds)

    def is_enough(steps: int) -> bool:
        return sum([math.tanh((x + steps / _STEPS) / 2) for x in odds]) >= lead

    return least(is_enough, -math.inf) / _STEPS
