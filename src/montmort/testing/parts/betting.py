"""Test a mean by betting against it.

A gambler who stakes a fixed share of their wealth on each sample's being above m has a fair game
or worse if the mean is at most m. By Markov's inequality they multiply their wealth by 1/a with
chance at most a, and the same goes for an average of such gamblers. The best stake depends on the
variance, so this needs far fewer samples than Hoeffding's bound when the variance is small.
"""

import math
from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from montmort.parameters import Number, double, out_of_range, shown
from montmort.testing.parts.results import Account, Part
from montmort.testing.samples.tally import BadSample, Tally, plain
from montmort.testing.statistics.bounds import ROUNDING, TINY, Floats, boundary, log_average
from montmort.testing.statistics.budget import Budget
from montmort.text import counted

_BLOCKS = 1024
_BOLDEST = 0.99


class Gamblers(ABC):
    """Bets on `n` samples, whose mean is known to lie from `low` to `high`."""

    n: int
    low: float
    high: float
    average: float

    @abstractmethod
    def rule_out(self, mean: float, side: int, level: float) -> bool:
        """Whether the true mean is shown to be above `mean` (side 1) or below it (side -1)."""

    @abstractmethod
    def could_rule_out(self, mean: float, side: int, level: float) -> bool:
        """Whether any n samples would show it."""

    def far_off(self, side: int, level: float) -> float:
        """A mean that is ruled out from this side, or else the last that is possible."""
        return self.low if side > 0 else self.high

    def within_bounds(self, name: str, value: Number) -> float:
        if not self.low <= (mean := double(name, value)) <= self.high:
            raise out_of_range(name, mean, f"within the bounds ({self.low:g}, {self.high:g})")
        return mean

    def survivors(
        self, level: float, subject: str, unit: str = "sample"
    ) -> tuple[str, dict[str, object]]:
        """The means that are not ruled out, in words and as data."""
        least, most = (
            boundary(partial(self.rule_out, side=side, level=level), far, self.average)
            if math.isfinite(far := self.far_off(side, level))
            else far
            for side in (1, -1)
        )

        def rounded(x: float, outward: int) -> str:
            """To three digits of the range's width, and to no fewer of the figure itself."""
            scale = min(most - least, abs(x) or math.inf)
            places = 2 - math.floor(math.log10(min(scale, 1e300) + TINY))
            figure = round(x + outward * 10.0**-places / 2, places)
            return f"{min(max(figure, self.low), self.high):.15g}"

        text = (
            f"in {counted(self.n, unit)}, {subject} was {rounded(self.average, 0)}, which puts the "
            f"true value between {rounded(least, -1)} and {rounded(most, 1)}"
        )
        ends = [end if math.isfinite(end) else None for end in (least, most)]
        return text, {subject.split()[1]: {"seen": self.average, "accepted": ends}}


class Bets(Gamblers):
    """Gamblers on samples from `low` to `high`, whose mean may be off by `slack`."""

    def __init__(self, found: Tally, low: float, high: float, slack: float = 0.0) -> None:
        self.n, self.low, self.high = found.n, low, high
        # Rounding a sample, a bound or the mean to a float moves it by less than this.
        blur = 4 * max(found.epsilon, 2.0**-52) * max(abs(low), abs(high)) + TINY
        values = found.floats()
        for end in (0, -1):
            if not low - blur <= values[end] <= high + blur:
                raise BadSample(
                    f"a sample is {shown(plain(found.values[end]))}, outside the bounds "
                    f"({low:g}, {high:g}), which must hold every possible value"
                )
        step = -(-len(values) // _BLOCKS)
        self.values, self.counts = _spread(
            np.clip(values, low, high), found.counts.astype(float), step
        )
        self.slack = slack + blur + step * 2.0**-52 * (high - low)
        self.average = float(self.values @ (self.counts / self.n))
        self.stakes = np.minimum(2 ** -np.arange(0, math.log2(self.n) + 1, 0.5), _BOLDEST)

    def rule_out(self, mean: float, side: int, level: float) -> bool:
        return self._log_wealth(self.values, self.counts, mean, side) >= -math.log(level)

    def could_rule_out(self, mean: float, side: int, level: float) -> bool:
        best = np.array([self.high if side > 0 else self.low])
        return self._log_wealth(best, np.array([self.n]), mean, side) >= -math.log(level)

    def _log_wealth(self, values: Floats, counts: Floats, mean: float, side: int) -> float:
        pivot = mean + side * self.slack
        worst_loss = pivot - self.low if side > 0 else self.high - pivot
        gains = side * (values - pivot) / worst_loss
        terms = counts * np.log1p(np.outer(self.stakes, gains))
        # Near the boldest stake, log1p magnifies its argument's rounding 22 times.
        return log_average(terms.sum(axis=1) - 2 * ROUNDING * abs(terms).sum(axis=1))


class VarianceBets(Gamblers):
    """Catoni's bets on samples with no bounds, whose variance is at most `variance`.

    For y = t·(x - mean), the payout is 1 + y + y²/2 if y is positive, and else 1/(1 - y + y²/2),
    which is less. At the true mean that averages at most 1 + t²·variance/2, and it only falls as
    the mean that is bet against rises. It grows so slowly that no one sample can decide much.
    """

    low, high = -math.inf, math.inf

    def __init__(self, found: Tally, variance: float) -> None:
        self.n, self.values, self.counts = found.n, found.floats(), found.counts.astype(float)
        if (largest := abs(self.values[[0, -1]]).max()) == math.inf:
            raise BadSample("a sample is infinite, which no finite variance allows")
        self.average = float(self.values @ (self.counts / self.n))
        self._deviation, self._epsilon = math.sqrt(variance), 2 * max(found.epsilon, 2.0**-52)
        self._width = self._deviation / math.sqrt(self.n) + largest * 2.0**-52

    def rule_out(self, mean: float, side: int, level: float) -> bool:
        stake = math.sqrt(-2 * math.log(level) / self.n)
        with np.errstate(over="ignore"):
            # Each sample is moved against the bet by as much as its rounding can have moved it.
            gains = side * (self.values - mean) - self._epsilon * (abs(self.values) + abs(mean))
            y = np.clip(gains / self._deviation * stake, -1e150, 1e150)
        terms = self.counts * np.sign(y) * np.log1p(abs(y) + y * y / 2)
        cost = self.n * math.log1p(stake**2 / 2) - math.log(level)
        return bool(terms.sum() - ROUNDING * (abs(terms).sum() + cost) >= cost)

    def could_rule_out(self, mean: float, side: int, level: float) -> bool:
        return self.n > -math.log(level)

    def far_off(self, side: int, level: float) -> float:
        means = (self.average - side * self._width * 16.0**power for power in range(1, 24))
        return next((mean for mean in means if self.rule_out(mean, side, level)), -side * math.inf)


def mean_part(
    bets: Gamblers, mean: float, budget: Budget, subject: str, unit: str = "sample"
) -> Part:
    """The two-sided test of one mean."""
    level = budget.spend(ways=2)

    def account() -> Account:
        text, details = bets.survivors(level, subject, unit)
        return Account(f"{text}; a claim outside that range would have been caught", details)

    objections = []
    if any(bets.rule_out(mean, side, level) for side in (1, -1)):
        objections = [f"{bets.survivors(level, subject, unit)[0]}; {mean:.12g} was expected"]
    could_fail = any(bets.could_rule_out(mean, side, level) for side in (1, -1))
    return Part(objections, could_fail, account)


def _spread(values: Floats, counts: Floats, step: int) -> tuple[Floats, Floats]:
    """Move each block of sorted values out to its two ends, keeping its mean.

    The logarithm is concave, so no gambler gains by it, and a bet then costs the same at any size.
    """
    if step <= 2:
        return values, counts
    starts = np.arange(0, len(values), step)
    first, last = values[starts], values[np.minimum(starts + step, len(values)) - 1]
    lift = np.add.reduceat(counts * (values - np.repeat(first, step)[: len(values)]), starts)
    total = np.add.reduceat(counts, starts)
    at_last = np.minimum(lift / np.where(last > first, last - first, 1), total)
    return np.append(first, last), np.append(total - at_last, at_last)
