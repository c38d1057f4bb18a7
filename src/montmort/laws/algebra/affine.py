"""A whole multiple of a law, plus a whole number."""

from typing import Any

from flint import arb

from montmort.laws.algebra.floors import Floor, floor_of, masses
from montmort.laws.algebra.norms import norm_bound
from montmort.laws.base.discrete import DiscreteLaw, load_arrays
from montmort.laws.base.law import Sampler
from montmort.real import Real


class Affine(DiscreteLaw):
    """scale·X + shift, where scale is not 0."""

    law: DiscreteLaw
    scale: int
    shift: int

    def __init__(self, law: DiscreteLaw, scale: int, shift: int) -> None:
        super().__init__(law=law, scale=scale, shift=shift)
        vars(self)["log_concave"] = law.log_concave and abs(scale) == 1

    def __repr__(self) -> str:
        factor = {1: "", -1: "-"}.get(self.scale, f"{self.scale} * ")
        term = f" {'+' if self.shift > 0 else '-'} {abs(self.shift)}" if self.shift else ""
        return f"{factor}{operand(self.law) if factor else repr(self.law)}{term}"

    def mean(self) -> Real | Any:
        return self.scale * self.law.mean() + self.shift

    def variance(self) -> Real | Any:
        return self.scale**2 * self.law.variance()

    def _support(self) -> tuple[Any, Any]:
        low, high = sorted(self.scale * end + self.shift for end in self.law.support())
        return low, high

    def _is_possible(self, k: int) -> bool:
        point, rest = divmod(k - self.shift, self.scale)
        return not rest and self.law.is_possible(point)

    def _mass(self, k: int) -> Real:
        return self.law.pmf((k - self.shift) // self.scale)

    def _tail(self, k: int, upper: bool) -> Real:
        # With a scale below 0, scale·X + shift > k is scale·X + shift ≥ k + 1, a lower tail of X.
        point = (k + (self.scale < 0) - self.shift) // self.scale
        return self.law.ccdf(point) if upper == (self.scale > 0) else self.law.cdf(point)

    def _masses(self, ks: range) -> list[arb]:
        balls, stride = [arb(0)] * len(ks), abs(self.scale)
        if taken := ks[(first := (self.shift - ks.start) % stride) :: stride]:
            low, high = sorted((k - self.shift) // self.scale for k in (taken[0], taken[-1]))
            balls[first::stride] = masses(self.law, range(low, high + 1))[:: self.scale // stride]
        return balls

    def _floor(self, bits: int) -> Floor:
        return floor_of(self.law, bits).scaled(self.scale, self.shift)

    def _norm_bound(self, order: int) -> arb:
        return abs(self.scale) * norm_bound(self.law, order) + abs(self.shift)

    def _new_sampler(self) -> Sampler:
        return lambda size, rng: added([(self.scale, self.law.sample(size, rng=rng))], self.shift)


def added(terms: list[tuple[int, Any]], shift: int = 0) -> Any:
    """shift + Σ scale·draws, in Python's integers if int64 might overflow."""
    reach = abs(shift) + sum(abs(scale) * int(abs(x).max(initial=1)) for scale, x in terms)
    kind = "int64" if reach < 2**62 else object
    return load_arrays().whole_array(sum(scale * x.astype(kind) for scale, x in terms) + shift)


def operand(law: DiscreteLaw) -> str:
    """A law's text, in brackets if it is a sum or a multiple."""
    return f"({law!r})" if type(law).__name__ in ("Affine", "Sum") else repr(law)
