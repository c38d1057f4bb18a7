"""Test the mean of bounded values by betting against it.

A gambler who stakes a fixed share of their wealth on each sample's being above m has a fair game
or worse if the mean is at most m. By Markov's inequality they multiply their wealth by 1/a with
chance at most a, and the same goes for an average of such gamblers. The best stake depends on the
variance, so this needs far fewer samples than Hoeffding's bound when the variance is small.
"""

import math
from collections.abc import Sequence

import numpy as np

from montmort.errors import InvalidArgument
from montmort.evidence import Outcome
from montmort.parameters import Number, double, out_of_range, shown
from montmort.testing.parts.results import Account, Part, SampleEvidence, assertion
from montmort.testing.samples.tally import BadSample, Samples, Tally, plain, tally
from montmort.testing.statistics.bounds import ROUNDING, TINY, Floats, boundary, log_average
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.text import counted

_BLOCKS = 1024
_BOLDEST = 0.99


def has_mean(
    samples: Samples,
    mean: Number,
    bounds: Sequence[Number],
    alpha: Number = ALPHA,
    *,
    what: str | None = None,
) -> SampleEvidence:
    """Evidence that independent samples, always within `bounds`, have this mean.

    If they do, it fails with chance at most `alpha`.
    """
    rate, bets = chance("alpha", alpha), Bets(tally(samples), *_bounds(bounds))
    claimed = bets.within_bounds("mean", mean)
    part = mean_part(bets, claimed, Budget(rate), "the mean")
    return SampleEvidence(f"{_subject(what)} is {claimed:.12g}", [part], bets.n, rate)


assert_mean = assertion(
    "assert_mean",
    has_mean,
    """
    >>> mm.testing.assert_mean({0: 700, 1: 300}, 0.5, bounds=(0, 1))
    Traceback (most recent call last):
    AssertionError: It is not so that the mean is 0.5:...
    """,
)


def mean_between(
    samples: Samples,
    low: Number | None = None,
    high: Number | None = None,
    bounds: Sequence[Number] | None = None,
    alpha: Number = ALPHA,
    *,
    what: str | None = None,
) -> SampleEvidence:
    """Evidence that passes only if the samples rule out every mean outside (low, high).

    Either end may be left out. It fails if they rule out every mean inside, and is undecided if
    they do neither. A wrong pass or a wrong failure has chance at most `alpha`. The chance of
    no decision is not bounded: it depends on how near to an end the mean lies.
    """
    rate, bets = chance("alpha", alpha), Bets(tally(samples), *_bounds(bounds))
    ends = {
        side: bets.within_bounds(name, end)
        for side, name, end in [(1, "low", low), (-1, "high", high)]
        if end is not None
    }
    if not ends:
        raise InvalidArgument("give low, high or both; with neither, the test could not fail")
    if ends.get(1, bets.low) >= ends.get(-1, bets.high):
        raise InvalidArgument(f"no mean within the bounds is between {low} and {high}")
    span = " and ".join(f"{'above' if s > 0 else 'below'} {end:.12g}" for s, end in ends.items())
    level = Budget(rate).spend(ways=2)

    def account() -> Account:
        text, details = bets.survivors(level, "the mean")
        caveat = (
            f"A false claim would pass with probability at most {rate:g}; how often a true one is "
            "left undecided is not proved"
        )
        return Account(f"{text}. {caveat}", {**details, "miss_proved": False})

    inside = all(bets.rule_out(end, side, level) for side, end in ends.items())
    outside = any(bets.rule_out(end, -side, level) for side, end in ends.items())
    part = Part([bets.survivors(level, "the mean")[0]] if outside else [], True, account)
    otherwise: Outcome = "passed" if inside else "undecided"
    return SampleEvidence(f"{_subject(what)} is {span}", [part], bets.n, rate, otherwise)


class Bets:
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

    def within_bounds(self, name: str, value: Number) -> float:
        if not self.low <= (mean := double(name, value)) <= self.high:
            raise out_of_range(name, mean, f"within the bounds ({self.low:g}, {self.high:g})")
        return mean

    def rule_out(self, mean: float, side: int, level: float) -> bool:
        """Whether the true mean is shown to be above `mean` (side 1) or below it (side -1)."""
        return self._log_wealth(self.values, self.counts, mean, side) >= -math.log(level)

    def could_rule_out(self, mean: float, side: int, level: float) -> bool:
        best = np.array([self.high if side > 0 else self.low])
        return self._log_wealth(best, np.array([self.n]), mean, side) >= -math.log(level)

    def survivors(
        self, level: float, subject: str, unit: str = "sample"
    ) -> tuple[str, dict[str, object]]:
        """The means that are not ruled out, in words and as data."""
        least = boundary(lambda mean: self.rule_out(mean, 1, level), self.low, self.average)
        most = boundary(lambda mean: self.rule_out(mean, -1, level), self.high, self.average)
        places = 2 - math.floor(math.log10(most - least + TINY))
        outward = 10.0**-places / 2
        seen, low, high = (
            min(max(round(x, places), self.low), self.high)
            for x in (self.average, least - outward, most + outward)
        )
        text = (
            f"in {counted(self.n, unit)}, {subject} was {seen:.15g}, which puts the true value "
            f"between {low:.15g} and {high:.15g}"
        )
        return text, {subject.split()[1]: {"seen": self.average, "accepted": [least, most]}}

    def _log_wealth(self, values: Floats, counts: Floats, mean: float, side: int) -> float:
        pivot = mean + side * self.slack
        worst_loss = pivot - self.low if side > 0 else self.high - pivot
        gains = side * (values - pivot) / worst_loss
        terms = counts * np.log1p(np.outer(self.stakes, gains))
        # Near the boldest stake, log1p magnifies its argument's rounding 22 times.
        return log_average(terms.sum(axis=1) - 2 * ROUNDING * abs(terms).sum(axis=1))


def mean_part(bets: Bets, mean: float, budget: Budget, subject: str, unit: str = "sample") -> Part:
    """The two-sided test of one mean."""
    level = budget.spend(ways=2)

    def account() -> Account:
        text, details = bets.survivors(level, subject, unit)
        return Account(f"{text}; a claim outside that range would have been caught", details)

    rejected = any(bets.rule_out(mean, side, level) for side in (1, -1))
    return Part(
        [f"{bets.survivors(level, subject, unit)[0]}; {mean:.12g} was expected"]
        if rejected
        else [],
        any(bets.could_rule_out(mean, side, level) for side in (1, -1)),
        account,
    )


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


def _bounds(bounds: Sequence[Number] | None) -> tuple[float, float]:
    allowed = "a pair of finite numbers, the least possible value and a greater one"
    if bounds is None or isinstance(bounds, str) or not np.iterable(bounds):
        raise out_of_range("bounds", bounds, allowed)
    ends = [double("each bound", end) for end in bounds]
    if len(ends) != 2 or not 0 < ends[1] - ends[0] < math.inf:
        raise out_of_range("bounds", bounds, allowed)
    return ends[0], ends[1]


def _subject(what: str | None) -> str:
    return f"the mean of {what}" if what else "the mean"
