"""Test a mean, given bounds on the values or a bound on their variance."""

import math
from collections.abc import Sequence

import numpy as np

from montmort.errors import InvalidArgument
from montmort.evidence import Outcome
from montmort.parameters import Number, double, out_of_range
from montmort.testing.parts.betting import Bets, Gamblers, VarianceBets, mean_part
from montmort.testing.parts.results import Account, Part, SampleEvidence, assertion
from montmort.testing.samples.tally import Samples, tally
from montmort.testing.statistics.budget import ALPHA, Budget, chance


def has_mean(
    samples: Samples,
    mean: Number,
    bounds: Sequence[Number] | None = None,
    alpha: Number = ALPHA,
    *,
    variance: Number | None = None,
    what: str | None = None,
) -> SampleEvidence:
    """Evidence that independent samples have this mean.

    If they do, it fails with chance at most `alpha`. `samples` is a sequence, or a mapping from
    value to count. Give either `bounds`, which must hold every possible value, or `variance`,
    which must be at least the true one. `what` says what a sample measures.

    >>> mm.testing.has_mean({1: 2000, 0: 7000, -1: 1000}, mean=0.1, bounds=(-1, 1)).passed
    True
    >>> mm.testing.has_mean({1: 2000, 0: 7000, -1: 1000}, mean=0, variance=0.3).passed
    False
    """
    rate, bets = chance("alpha", alpha), _gamblers(samples, bounds, variance)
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
    variance: Number | None = None,
    what: str | None = None,
) -> SampleEvidence:
    """Evidence that passes only if the samples rule out every mean outside (low, high).

    Either end may be left out. It fails if they rule out every mean inside, and is undecided if
    they do neither. A wrong pass or a wrong failure has chance at most `alpha`. The chance of
    no decision is not bounded: it depends on how near to an end the mean lies. `samples`, `bounds`,
    `variance` and `what` are as in `has_mean`. To compare two means, give the paired differences.

    >>> mm.testing.mean_between({1: 2000, 0: 7000, -1: 1000}, low=0, bounds=(-1, 1)).passed
    True
    """
    rate, bets = chance("alpha", alpha), _gamblers(samples, bounds, variance)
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


def _gamblers(
    samples: Samples, bounds: Sequence[Number] | None, variance: Number | None
) -> Gamblers:
    if (bounds is None) == (variance is None):
        raise InvalidArgument(
            "give either bounds on the values or a bound on their variance; with neither, no "
            "sample can show anything of a mean"
        )
    if variance is None:
        return Bets(tally(samples), *_bounds(bounds))
    if (most := double("variance", variance, "a finite number above 0")) <= 0:
        raise out_of_range("variance", variance, "a finite number above 0")
    return VarianceBets(tally(samples), most)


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
