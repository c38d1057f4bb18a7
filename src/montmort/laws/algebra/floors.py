"""Lower bounds on all the masses of a law at once.

The true masses add up to 1, so whatever the bounds fall short of 1 is the most by which any mass,
or any tail, can exceed its bound. Rounding down, dropping the far ends and convolving all keep
lower bounds lower bounds, and so need no analysis of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from flint import arb, fmpz, fmpz_poly

from montmort.errors import LimitExceeded
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.real import Real, working_precision

MAX_VALUES = 2 * 10**6
_MAX_BITS = 2**29  # In a whole table.


@dataclass(frozen=True)
class Floor:
    """P(X = first + i) ≥ units[i]/2^bits."""

    first: int
    units: Sequence[Any]
    bits: int

    @classmethod
    def under(cls, first: int, masses: Sequence[arb], bits: int) -> "Floor":
        scale = arb((1, bits))
        with working_precision(bits + 32):
            units = [(x.lower() * scale).floor().fmpz() if x > 0 else 0 for x in masses]
        return cls._trimmed(first, units, bits)

    @classmethod
    def _trimmed(cls, first: int, units: list[Any], bits: int) -> "Floor":
        kept = [i for i, unit in enumerate(units) if unit] or [0]
        return cls(first + kept[0], units[kept[0] : kept[-1] + 1] or [0], bits)

    def __add__(self, other: "Floor") -> "Floor":
        require_size(len(self.units) + len(other.units), self.bits)
        mine = fmpz_poly(list(self.units))
        product = mine * (mine if other is self else fmpz_poly(list(other.units)))
        units = [unit >> self.bits for unit in product.coeffs()]
        return self._trimmed(self.first + other.first, units, self.bits)

    def sum_of(self, n: int) -> "Floor":
        total = self
        for digit in f"{n:b}"[1:]:
            total += total
            total = total + self if digit == "1" else total
        return total

    def scaled(self, scale: int, shift: int) -> "Floor":
        require_size(length := (len(self.units) - 1) * abs(scale) + 1, self.bits)
        units = [0] * length
        units[::scale] = self.units
        last = self.first + len(self.units) - 1
        return Floor(min(self.first * scale, last * scale) + shift, units, self.bits)

    def mass(self, k: int) -> arb:
        place = k - self.first
        return self.ball(self.units[place] if 0 <= place < len(self.units) else 0)

    def tail(self, k: int, upper: bool) -> arb:
        below = self._totals[min(max(k - self.first + 1, 0), len(self.units))]
        return self.ball(self._totals[-1] - below if upper else below)

    def ball(self, units: Any) -> arb:
        """From so many units, to that and the shortfall."""
        return (self._shortfall + arb(units)) * arb((1, -self.bits))

    @cached_property
    def _totals(self) -> list[Any]:
        return list(accumulate(self.units, initial=fmpz(0)))

    @cached_property
    def _shortfall(self) -> arb:
        return arb(0).union(arb(2**self.bits - self._totals[-1]))


@lru_cache(maxsize=16)
def floor_of(law: DiscreteLaw, bits: int) -> Floor:
    if own := getattr(law, "_floor", None):
        return own(bits)  # type: ignore[no-any-return]
    ks = likely(law, bits)
    require_size(ks.stop - ks.start, bits)
    with working_precision(bits + 32):
        return Floor.under(ks.start, masses(law, ks), bits)


def likely(law: DiscreteLaw, bits: int) -> range:
    """A run of values, beyond each end of which lies a probability of at most 2^-bits."""
    low, high = law.support()
    if high - low <= 64:
        return range(low, high + 1)
    level = Real(2) ** -bits * 69 / 71  # An odd factor keeps it from a tie with a tail.
    return range(law.icdf(level), law.iccdf(level) + 1)


def masses(law: DiscreteLaw, ks: range) -> list[arb]:
    """Balls for any run of whole numbers, in the support or not."""
    low, high = law.support()
    if isinstance(law, Finite):
        weights, total = law.weights, sum(law.weights.values())
        return [arb(weights.get(k, 0)) / total for k in ks]
    inside = range(max(ks.start, low), min(ks.stop, high + 1))
    if not inside:
        return [arb(0)] * len(ks)
    found = law.mass_balls(inside) if low < high else [arb(1)]
    return [arb(0)] * (inside.start - ks.start) + found + [arb(0)] * (ks.stop - inside.stop)


def require_size(values: int, bits: int) -> None:
    if values > MAX_VALUES or values * bits > _MAX_BITS:
        raise LimitExceeded(
            f"this needs {values:,} masses of {bits:,} bits each; the limit is {MAX_VALUES:,} "
            f"masses, and {_MAX_BITS:.0e} bits in all"
        )
