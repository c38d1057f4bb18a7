"""The greatest or the least of many copies of one law."""

from itertools import accumulate, pairwise
from typing import Any

from flint import arb, fmpq_poly

from montmort.laws.algebra.affine import operand
from montmort.laws.algebra.expectations import expectation
from montmort.laws.algebra.floors import masses
from montmort.laws.algebra.norms import norm_bound
from montmort.laws.algebra.pieces import K, Piece
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.base.record import cached
from montmort.laws.discrete_uniform import DiscreteUniform
from montmort.real import Real, extra_precision

_MAX_POWER = 2000


class Extreme(DiscreteLaw):
    """The greatest or the least of `n` independent copies of a law on the integers."""

    law: DiscreteLaw
    n: int
    greatest: bool

    def __init__(self, law: DiscreteLaw, n: int, greatest: bool) -> None:
        super().__init__(law=law, n=n, greatest=greatest)

    def __repr__(self) -> str:
        return f"{operand(self.law)}.{'max' if self.greatest else 'min'}_of({self.n})"

    def mean(self) -> Real:
        return self._moments[0]

    def variance(self) -> Real:
        return self._moments[1]

    @cached
    def _moments(self) -> tuple[Real, Real]:
        """About the median, so that little cancels when nearly all the mass is there."""
        gap = K - self._centre
        if isinstance(self.law, Finite):
            chances = {k - self._centre: self.pmf(k) for k in self.law.weights}
            first, second = (sum((k**i * x for k, x in chances.items()), Real(0)) for i in (1, 2))
        elif isinstance(self.law, DiscreteUniform) and self.n <= _MAX_POWER:
            return _of_uniforms(self.law.n, self.n, self.greatest)
        else:
            (low, high), middle = self.support(), self._centre
            sides = [(middle + 1, 1, high - middle), (middle - 1, -1, middle - low)]
            first, second = (
                expectation(self, [Piece(*side, gap**i) for side in sides if side[2]])
                for i in (1, 2)
            )
        return self._centre + first, second - first**2

    @cached
    def _centre(self) -> int:
        return self._guess_quantile(Real(36) / 71, upper=False)

    def _guess_quantile(self, level: Real, upper: bool) -> int:
        # The chance that all n copies stay within the quantile, and so the chance that one does.
        each = (1 - level if upper == self.greatest else level) ** (Real(1) / self.n)
        return int(self.law.icdf(each) if self.greatest else self.law.iccdf(each))

    def _support(self) -> tuple[Any, Any]:
        return self.law.support()

    def _is_possible(self, k: int) -> bool:
        return self.law.is_possible(k)

    def _within(self, k: int) -> Real:
        """The chance that one copy is at most k, for a greatest; or above k, for a least."""
        return self.law.cdf(k) if self.greatest else self.law.ccdf(k)

    def _tail(self, k: int, upper: bool) -> Real:
        every = self._within(k) ** self.n
        return 1 - every if upper == self.greatest else every

    def _mass(self, k: int) -> Real:
        gap = self._within(k) ** self.n - self._within(k - 1) ** self.n
        return gap if self.greatest else -gap

    def _masses(self, ks: range) -> list[arb]:
        """Fⁿ - (F - p)ⁿ is Fⁿ·(1 - (1 - p/F)ⁿ), in which nothing cancels."""
        way, found = 1 if self.greatest else -1, []
        with extra_precision(self.n.bit_length() + len(ks).bit_length() + 8):
            own = masses(self.law, ks)[::way]
            start = self._within(ks[0] - 1 if self.greatest else ks[-1]).ball()
            for mass, (before, after) in zip(
                own, pairwise(accumulate(own, initial=start)), strict=True
            ):
                if mass < before:
                    found.append(-(after**self.n) * (self.n * (-mass / after).log1p()).expm1())
                else:
                    found.append(after**self.n - before**self.n)
        return [x if x.is_finite() else arb(0.5, 0.5) for x in found[::way]]

    def _norm_bound(self, order: int) -> arb:
        """It is one of the copies, so its moment is at most n times a copy's."""
        return self.n * norm_bound(self.law, order)


def _of_uniforms(size: int, n: int, greatest: bool) -> tuple[Real, Real]:
    """The mean and variance, from P(greatest < j) = (j/size)ⁿ and Faulhaber's sums of powers."""
    first, second = (
        Real((b := fmpq_poly.bernoulli_poly(i + 1))(size + 1) - b(1)) / (i + 1) / size**n
        for i in (n, n + 1)
    )
    mean = size - first
    return mean if greatest else size - 1 - mean, size**2 - 2 * second + first - mean**2
