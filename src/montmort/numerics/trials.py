"""The law of the successes in independent trials, as a product of polynomials 1 - p + p·z."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from flint import arb, arb_poly

Item = TypeVar("Item")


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
    """Balls for the masses and the tails, at the working precision and to about 2^-depth.

    Smaller masses are dropped as the product goes, which keeps its cost close to linear. No
    coefficient is negative and each factor's add up to 1, so a product lacks at most what its
    factors lack.
    """

    def __init__(self, chances: Sequence[tuple[int, int]], depth: int) -> None:
        self._floor = arb((1, -depth))
        parts = [_Part(0, arb_poly([arb(b - a) / b, arb(a) / b]), arb(0)) for a, b in chances]
        self._first, product, lost = paired(self._times, parts)
        self.is_whole, self._lost = lost.is_zero(), lost.union(arb(0))
        self._masses = product.coeffs()
        self._below = list(accumulate(self._masses, initial=self._lost))
        self._above = list(accumulate(self._masses[::-1], initial=self._lost))[::-1]

    def mass(self, k: int) -> arb:
        place = k - self._first
        return self._lost + (self._masses[place] if 0 <= place < len(self._masses) else 0)

    def tail(self, k: int, upper: bool) -> arb:
        place = min(max(k + 1 - self._first, 0), len(self._masses))
        return (self._above if upper else self._below)[place]

    def _times(self, x: _Part, y: _Part) -> _Part:
        product, first, lost = x.masses * y.masses, x.first + y.first, x.lost + y.lost
        if len(product) < 64:
            return _Part(first, product, lost)
        masses = product.coeffs()
        kept = [place for place, mass in enumerate(masses) if not mass < self._floor]
        lost += (len(masses) - (kept[-1] + 1 - kept[0])) * self._floor
        return _Part(first + kept[0], arb_poly(masses[kept[0] : kept[-1] + 1]), lost)
