"""The rows that a weighted bootstrap leaves out, whose law is known only by its moments."""

import math

import numpy as np

from montmort.testing.parts.betting import Bets, mean_part
from montmort.testing.parts.results import Part
from montmort.testing.samples.tally import Tally
from montmort.testing.statistics.bounds import ROUNDING, Floats
from montmort.testing.statistics.budget import Budget
from montmort.text import counted

TOPIC = "rows left out"
_SERIES_TERMS = 40


def moment_parts(left_out: Tally, chances: Floats, draws: int, budget: Budget) -> list[Part]:
    """Bet on the exact mean and variance of the rows left out, where there is no exact law.

    Bets are stronger within narrow bounds. Missed rows are negatively associated, so Bernstein's
    inequality holds as if they were independent, and gives a reach that a count passes with chance
    under `rare`. Clipping to that reach moves the two means by under `rare` times their range.
    """
    rows = len(chances)
    mean, variance, error = left_out_moments(chances, draws)
    missed = (1 - chances) ** draws
    rare = min(budget.spend(1 / 4, ways=left_out.n), 1e-3 / rows**2)
    log_odds = math.log(2 / rare)
    reach = 1 + 2 * log_odds / 3 + math.sqrt(2 * log_odds * np.sum(missed * (1 - missed)))
    values, counts = left_out.floats(), left_out.counts
    if (far := abs(values - mean)).max() > reach:
        stray = int(values[far.argmax()])
        return [
            Part([f"a resample left out {counted(stray, 'row')}; about {mean:,.1f} were expected"])
        ]

    low, high = max(mean - reach, 0), min(mean + reach, rows)
    order = np.argsort(far)
    squares = Tally(far[order] ** 2, counts[order])
    on_mean = Bets(left_out, low, high, error + rare * rows)
    on_variance = Bets(
        squares, 0, max(mean - low, high - mean) ** 2, error + error**2 + rare * rows**2
    )
    return [
        mean_part(on_mean, mean, budget.part(3 / 8), f"the mean number of {TOPIC}", "resample"),
        mean_part(
            on_variance, variance, budget.part(3 / 8), f"the variance of the {TOPIC}", "resample"
        ),
    ]


def left_out_moments(chances: Floats, draws: int) -> tuple[float, float, float]:
    """The mean and variance of the number of rows never drawn, and a bound on their errors.

    Rows of chance a and b are both missed with chance (1-a-b)^m. Since 1-a-b is (1-a)(1-b) - ab,
    the binomial theorem gives their covariance as the sum over k >= 1 of (-1)^k C(m,k) f(a) f(b),
    where f(a) = a^k (1-a)^(m-k). Each term sums over all pairs in one pass, and by Bonferroni's
    inequalities the error is under the last term kept.
    """
    chances, rows = np.unique(np.minimum(chances, 1 - 2.0**-53), return_counts=True)
    log_miss = np.log1p(-chances)
    missed = np.exp(draws * log_miss)
    mean, variance = np.sum(rows * missed), np.sum(rows * missed * (1 - missed))
    size, term = 1 + mean, 0.0
    for k in range(1, min(draws, _SERIES_TERMS) + 1):
        f = chances**k * np.exp((draws - k) * log_miss + math.log(math.comb(draws, k)) / 2)
        term = np.sum(rows * f) ** 2 - np.sum(rows * f**2)
        variance += (-1) ** k * term
        size += np.sum(rows * f) ** 2
    # exp magnifies the rounding of its argument, which is under 745 unless the result is 0.
    error = 64 * ROUNDING * size + (abs(term) if draws > _SERIES_TERMS else 0)
    return float(mean), max(float(variance), 0), float(error)
