"""The negative binomial law."""

import math
from fractions import Fraction
from types import ModuleType
from typing import Any

from flint import arb, fmpq

from montmort.laws.base.discrete import DiscreteLaw, writable
from montmort.laws.base.quantiles import normal_score
from montmort.laws.base.record import cached
from montmort.laws.continuous.smooth import shape
from montmort.laws.geometric import success_chance
from montmort.numerics.incomplete import beta_tail
from montmort.numerics.mass_ratios import Steps, WaitRatios
from montmort.numerics.ratio_sums import exact_rising, factorial
from montmort.parameters import Number
from montmort.real import Real, certified, extra_precision, lift, log, or_symbol, to_ball, to_fmpq

_WORTH_VECTORS, _LONGEST_RUN = 16, 10_000
_NEARLY_NORMAL = 120  # Of successes·(1 - p). Past it the series of a tail is too long.


class NegativeBinomial(DiscreteLaw):
    """The failures before so many `successes`, when each trial succeeds with chance `p`.

    `successes` may be fractional. The law is then that of a Poisson count whose rate is itself
    drawn from a gamma law, which is the usual model for counts that vary too much.

    >>> mm.NegativeBinomial(successes=3, p="1/2").cdf(2).fraction()
    Fraction(1, 2)
    >>> mm.NegativeBinomial(successes=0.5, p=1e-9).iccdf(0.05)
    1920729409
    """

    successes: Fraction
    p: Fraction

    def __init__(self, successes: Number, p: Number) -> None:
        super().__init__(
            successes=shape("successes", successes), p=or_symbol(success_chance, "p", p)
        )

    def mean(self) -> Real | Any:
        return lift(self.successes) * (1 - self.p) / self.p

    def variance(self) -> Real | Any:
        return self.mean() / self.p

    @cached
    def log_concave(self) -> bool:
        return self.successes >= 1

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        r, p = sympy.sympify(writable("successes", self.successes)), sympy.sympify(self.p)
        return sympy.binomial(k + r - 1, k) * p**r * (1 - p) ** k

    def _support(self) -> tuple[int, Any]:
        return 0, math.inf if self.p < 1 else 0

    def _mass(self, k: int) -> Real:
        first = Real(self.p) ** self.successes
        if k == 0:
            return first
        return first * Real(1 - self.p) ** k * certified(self._ways, k, exact=self._exact_ways)

    def _ways(self, k: int) -> arb:
        """Γ(r + k)/(Γ(r)·k!). The logs are about k·log k in size, and cancel."""
        with extra_precision((k + math.ceil(self.successes)).bit_length() + 16):
            r = to_ball(self.successes)
            return ((r + k).lgamma() - r.lgamma() - arb(k + 1).lgamma()).exp()

    def _exact_ways(self, k: int) -> fmpq:
        r = self.successes
        if r.denominator == 1 and r <= k:
            return exact_rising(fmpq(k + 1), int(r) - 1) / factorial(int(r) - 1)
        return exact_rising(to_fmpq(r), k) / factorial(k)

    def _masses(self, ks: range) -> list[arb]:
        with extra_precision((ks[0] + math.ceil(self.successes)).bit_length()):
            mass = self._mass(ks[0]).ball()
        r, failure = to_ball(self.successes), to_ball(1 - self.p)
        return [mass] + [mass := mass * failure * (r + k) / (k + 1) for k in ks[:-1]]

    def _steps(self, k: int) -> Steps:
        return Steps(1 - self.p, [(self.successes + k, 1)], [(k + 1, 1)])

    def _closed_form(self, ks: Any, upper: bool | None, logarithm: bool) -> Any:
        import numpy as np

        from montmort.laws.base.mass_runs import scattered_masses, scattered_tails

        is_bell = self.successes * (1 - self.p) > _NEARLY_NORMAL * (2 if upper is None else 1)
        longest_run = (3 if is_bell and upper is not None else 1) * _LONGEST_RUN + ks.size
        if ks.size < _WORTH_VECTORS or ks[-1] - ks[0] < longest_run:
            return None
        found = np.full(ks.size, np.nan)
        if is_bell:
            terms = WaitRatios(1 - self.p, self._centre + 1, self.successes - 1)
            if upper is None:
                found = scattered_masses(self, terms, ks, logarithm)
            else:
                found = scattered_tails(self, terms, ks, upper, logarithm)
        if ks.dtype != object and (is_left := np.isnan(found)).sum() >= _WORTH_VECTORS:
            found[is_left] = self._by_series(ks[is_left], upper, logarithm)
        return found

    def _by_series(self, ks: Any, upper: bool | None, logarithm: bool) -> Any:
        from montmort.numerics.doubles import balls, log_masses, pairs, tail_ratios

        r, k = self.successes, balls.Balls(pairs.Pair.of_whole(ks), 0.0)
        start = (r * log(self.p)).ball() - to_ball(r).lgamma()
        logs = log_masses.gamma_ratio(k + 1, r - 1) + k * log(1 - self.p).ball() + start
        if upper is None:
            return (logs if logarithm else logs.exp()).nearest()
        base, ratio = tail_ratios.negative_binomial(r, self.p, k)
        tails = (logs.exp() * ratio).tail(base, upper)
        return (tails.log() if logarithm else tails).nearest()

    @cached
    def _like_a_gamma(self) -> tuple[float, float, float]:
        """The shape, scale and shift that give a gamma law the same first three moments."""
        p = float(self.p)
        shift = float(self.successes) * float(1 - self.p) / (2 - p)
        return 4 * shift / (2 - p), 1 / p - 0.5, shift + 0.5

    def _guess_quantile(self, level: Real, upper: bool) -> int:
        """By Wilson and Hilferty, the cube root of a gamma variable is nearly normal."""
        (size, scale, shift), rough = self._like_a_gamma, float(level.ball(32))
        if rough < 1e-300 or not 1e-3 < size < 1e24:
            return super()._guess_quantile(level, upper)
        score = -normal_score(rough) if upper else normal_score(rough)
        root = 1 - 1 / (9 * size) + score / math.sqrt(9 * size)
        return math.ceil(size * root**3 * scale - shift)

    def _guess_quantiles(self, levels: Any, upper: bool) -> Any:
        import numpy as np
        import scipy.special

        if self.variance() < (4 * levels.size) ** 2:  # A table of every tail is quicker.
            return None
        inverse = scipy.special.gammainccinv if upper else scipy.special.gammaincinv
        size, scale, shift = self._like_a_gamma
        return np.ceil(inverse(size, levels) * scale - shift)

    def _tail(self, k: int, upper: bool) -> Real:
        if k == 0:
            return 1 - self._mass(0) if upper else self._mass(0)
        return beta_tail(self.successes, k + 1, self.p, upper)
