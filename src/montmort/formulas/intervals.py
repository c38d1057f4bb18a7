"""The Clopper-Pearson interval, whose ends are quantiles of beta laws."""

from fractions import Fraction
from typing import NamedTuple

from montmort import parameters
from montmort.numerics import incomplete
from montmort.parameters import Number
from montmort.real import Real, rests_on


class Interval(NamedTuple):
    lower: Real
    upper: Real


@rests_on("confidence")
def clopper_pearson(successes: Number, n: Number, confidence: Number) -> Interval:
    """The two-sided interval that covers p with at least this `confidence`, from `n` trials.

    At the lower end, `successes` or more has the chance (1 - confidence)/2; at the upper end,
    `successes` or fewer has. With no successes the lower end is 0; with all, the upper end is 1.

    >>> lower, upper = mm.clopper_pearson(successes=4, n=20, confidence=0.95)
    >>> lower.digits(6), upper.digits(6)
    ('0.0573340', '0.436614')
    """
    n = parameters.count("n", n, 1)
    k = parameters.count("successes", successes, 0, n)
    tail = (1 - parameters.probability("confidence", confidence, strict=True)) / 2
    return Interval(_lower_end(k, n, tail)[0], _lower_end(n - k, n, tail)[1])


def _lower_end(k: int, n: int, tail: Fraction) -> tuple[Real, Real]:
    """The p at which P(X >= k) = tail, and 1 - p."""
    if k == 0:
        return Real(0), Real(1)
    if k == n:
        p = Real(tail) ** Fraction(1, n)
        return p, 1 - p
    if k == 1:
        q = Real(1 - tail) ** Fraction(1, n)
        return 1 - q, q
    q = 1 / (1 + incomplete.quantile(incomplete.beta_bell(k, n - k + 1), Real(tail), upper=False))
    return 1 - q, q
