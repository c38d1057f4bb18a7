"""The worst of several polls."""

import math
import operator
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from flint import arb, arb_poly, ctx, fmpq

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.algebra.floors import masses
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.law import Sampler
from montmort.laws.base.record import cached
from montmort.laws.binomial import Binomial
from montmort.numerics.balls import within
from montmort.numerics.stretches import Expansion, power_sum
from montmort.parameters import Number, count, probability, shown
from montmort.real import Real, certified, extra_precision, require_exact_size, to_fmpq

_MAX_SUMMED = 10**6
_MAX_STRETCH_BITS = 1100
_LONG_SERIES_BITS = 500
_FEW_POLLS = 64
_NARROW = 10**6


class WorstOf(DiscreteLaw):
    """The largest deviation, in votes, of `hypotheses` independent polls from n·p.

    Each poll is Binomial(`n`, `p`), and n·p must be whole. The cdf is a power of one poll's.

    >>> mm.WorstOf(hypotheses=1000, n=10, p="1/2").pmf(5).digits(4)
    '0.8584'
    """

    hypotheses: int
    n: int
    p: Fraction

    def __init__(self, hypotheses: Number, n: Number, p: Number) -> None:
        super().__init__(
            hypotheses=count("hypotheses", hypotheses, 1), n=count("n", n), p=probability("p", p)
        )
        if (self.n * self.p).denominator != 1:
            if self.rests_on is not None:
                raise self.rests_on.refusal("n·p is not a whole number")
            raise InvalidArgument(f"n·p must be a whole number, not {shown(self.n * self.p)}")

    def mean(self) -> Real:
        return self._centre + self._moment(1)

    def variance(self) -> Real:
        return self._moment(2) - self._moment(1) ** 2

    @cached
    def _poll(self) -> Binomial:
        return Binomial(self.n, self.p)

    @cached
    def _expected(self) -> int:
        return int(self.n * self.p)

    def _support(self) -> tuple[int, int]:
        return 0, max(self._expected, self.n - self._expected) if 0 < self.p < 1 else 0

    def _one_beyond(self, k: int) -> Real:
        """P(one poll is more than k votes from n·p)."""
        return self._poll.cdf(self._expected - k - 1) + self._poll.ccdf(self._expected + k)

    def _tail(self, k: int, upper: bool) -> Real:
        within = 1 - self._one_beyond(k) if k else self._poll._mass(self._expected)
        below = within**self.hypotheses
        return 1 - below if upper else below

    def _mass(self, k: int) -> Real:
        return self.cdf(k) - self.cdf(k - 1)

    def _one_outside(self, ks: range) -> list[arb]:
        """`_one_beyond` for a run of k ≥ 0, added from the far end."""
        poll, centre, last = self._poll, self._expected, ks[-1]
        above = masses(poll, range(centre + ks[0] + 1, centre + last + 1))
        below = masses(poll, range(centre - last, centre - ks[0]))
        steps = map(operator.add, reversed(above), below)
        return list(accumulate(steps, initial=self._one_beyond(last).ball()))[::-1]

    def _log_cdfs(self, ks: range) -> list[arb]:
        return [self.hypotheses * (-outside).log1p() for outside in self._one_outside(ks)]

    def _masses(self, ks: range) -> list[arb]:
        with extra_precision(self.n.bit_length() + self.hypotheses.bit_length()):
            logs = self._log_cdfs(range(max(ks[0] - 1, 0), ks[-1] + 1))
            first = [logs[0].exp()] if ks[0] == 0 else []
            return first + [-b.exp() * (a - b).expm1() for a, b in pairwise(logs)]

    def _moment(self, order: int) -> Real:
        """E[(X - c)^order] about the median c, so that a variance near 0 does not cancel.

        Summed by parts, it is Σ w(k)·P(X > k) over k ≥ c, less Σ w(k)·P(X ≤ k) over k < c.
        """
        if self._ends[1] == 0:
            return Real(0)
        return certified(self._moment_ball, order, exact=self._exact_moment)

    def _weight(self, k: int, order: int) -> int:
        return 1 if order == 1 else 2 * (k - self._centre) + 1

    def _moment_ball(self, order: int) -> arb:
        high, spread = self._ends[1], math.sqrt(self._poll.variance())
        # By Bernstein, one poll is more than `stop` away with probability under 2·exp(-nats).
        nats = (ctx.prec + (self.hypotheses * high**order).bit_length()) * math.log(2)
        stop = min(math.ceil(math.sqrt(2 * nats) * spread + nats), high)
        is_wide = spread > 300 + 2 * ctx.prec and ctx.prec <= _MAX_STRETCH_BITS
        if not is_wide and stop * (1 + ctx.prec / 1000) > _MAX_SUMMED:
            raise LimitExceeded(
                f"so many digits of the moments of {self!r} are past the limit on work; "
                "300 digits are within it"
            )
        with extra_precision(32):
            total = (self._by_stretches if is_wide else self._by_terms)(order, stop)
            # Later tails are smaller than the last, and their weights total under high^order.
            last = self.hypotheses * self._one_beyond(stop).ball()
            return total + within(high**order * last)

    def _by_terms(self, order: int, stop: int) -> arb:
        """The moment's sum over k < stop."""
        total = arb(0)
        for k, log_cdf in enumerate(self._log_cdfs(range(stop))):
            tail = log_cdf.exp() if k < self._centre else log_cdf.expm1()
            total -= self._weight(k, order) * tail
        return total

    def _by_stretches(self, order: int, stop: int) -> arb:
        """The same sum: the weights from c on, which total (stop - c)^order, less Σ w·cdf.

        Before `start` the cdf is under 2^-bits, and the sizes of the weights total under c^order.
        """
        bits, centre = ctx.prec - 16, self._centre
        start = self.icdf(Fraction(1, 2**bits))
        skipped = arb(0, (centre**order, -bits))
        weight = arb_poly([1] if order == 1 else [self._weight(0, order), 2])
        # Long series are raised by Newton's method, which widens their balls far more.
        lost = bits // 8 if bits < _LONG_SERIES_BITS else bits
        with extra_precision(lost + (self.hypotheses * stop).bit_length()):
            total = power_sum(self._expand, self.hypotheses, weight, range(start, stop), bits)
            return arb(stop - centre) ** order - total + skipped

    def _expand(self, k: int) -> Expansion:
        """The chance that one poll is within k votes, and the two runs of masses beyond that."""
        poll, centre = self._poll, self._expected
        runs = poll._outward(centre + k, True), poll._outward(centre - k - 1, False)
        return 1 - self._one_beyond(k).ball(), [(poll._mass_ball(x), terms) for x, terms in runs]

    def _exact_moment(self, order: int) -> fmpq:
        high, centre = self._ends[1], self._expected
        require_exact_size(high * self.hypotheses * self.n * self.p.denominator.bit_length() / 8)
        within = total = fmpq(0)
        for k in range(high):
            for votes in {centre - k, centre + k}:
                within += to_fmpq(self._poll.pmf(votes).fraction())
            total += self._weight(k, order) * (int(k >= self._centre) - within**self.hypotheses)
        return total

    @cached
    def _centre(self) -> int:
        return int(self.median())

    def _guess_quantile(self, level: Real, upper: bool) -> int:
        outside = 1 - (1 - level if upper else level) ** fmpq(1, self.hypotheses)
        return self._poll._guess_quantile(outside / 2, True) - self._expected

    def _new_sampler(self) -> Sampler:
        import numpy as np

        from montmort.laws.base.sampling import sampler

        if self.hypotheses > _FEW_POLLS or self._poll.variance() < _NARROW:
            return sampler(self)

        # Few wide polls: too wide for a table, and the mass has a corner at 0 that no fit follows.
        def draw(size: int, rng: np.random.Generator) -> Any:
            worst = abs(self._poll.sample(size, rng=rng) - self._expected)
            for _ in range(self.hypotheses - 1):
                worst = np.maximum(worst, abs(self._poll.sample(size, rng=rng) - self._expected))
            return worst.astype(np.int64)

        return draw
