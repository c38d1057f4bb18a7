"""Bounds on patterns in a sequence whose every order is equally likely.

Independent samples of any one law are such a sequence, given their values. So nothing here needs
the law, or minds how the samples were rounded. Given the samples so far, the next is drawn evenly
from those that remain. Each statistic is the wealth of a gambler who takes fair bets on those
draws, and so reaches 1/a with chance at most a (Markov; or Ville, if it may stop early).
"""

import math
from typing import Any

import numpy as np

from montmort.testing.statistics.bounds import ROUNDING, Floats, Integers, log_average

_BOLDEST = 4.0  # the log of the most that one sample can multiply a stake by
_ODDS = 2.0 ** np.arange(-14, 7.1, 0.5)


def log_correlation(hints: Any, codes: Any, start: int, stake: float) -> float:
    """Bet that codes[start + i] rises with hints[i], which must be known before it is drawn.

    The payout exp(stake·hint·code) is divided by its mean over the codes that remain, so it is
    exactly fair. Both arrays hold few distinct values, and the hints are centred.
    """
    rest = codes[start:]
    values = np.arange(int(codes.max()) + 1) - codes.mean()
    remaining = np.arange(len(rest), len(rest) - len(hints), -1)
    wealth = 0.0
    for hint in np.unique(hints).tolist():
        exponents, bets = stake * hint * values, np.flatnonzero(hints == hint)
        sums = np.cumsum(np.exp(exponents)[rest[::-1]])[::-1]
        wealth += np.sum(exponents[rest[bets]] - np.log(sums[bets] / remaining[bets]))
    # A running sum of m positive terms is off by a relative m·2^-53 at most.
    return float(wealth - len(hints) * (len(rest) * 2.0**-52 + 4 * _BOLDEST * ROUNDING))


def stake_for(hints: Any, codes: Any, pairs: int, level: float) -> float:
    """The best stake for a correlation that is just detectable. It ignores the samples' order."""
    spread = math.sqrt(np.var(hints) * np.var(codes) * pairs)
    extreme = float(abs(hints).max() * abs(codes - codes.mean()).max())
    return min(math.sqrt(-2 * math.log(level)) / spread, _BOLDEST / extreme)


def log_excess(hits: Any, trials: int, expected: Any, side: int) -> Any:
    """Evidence of too many hits (side 1) or too few (-1), in trials that may depend on the past.

    `expected` sums each trial's chance q given the past, or bounds that sum on the cautious side.
    A hit multiplies the wealth by e^t, and each trial divides it by 1 + (e^t - 1)q. The logarithm
    is concave, so the average q in place of each only lowers the wealth.
    """
    tilts = side * _ODDS
    cost = trials * np.log1p(np.expm1(tilts) * min(expected / trials, 1 - 2.0**-20 * (side < 0)))
    return log_average(tilts * hits - cost - 2**20 * ROUNDING * (abs(tilts) * hits + abs(cost)))


def is_far_off(hits: float, trials: int, least: float, most: float, level: float) -> bool:
    """That test at `level` on each side, where the sum of the chances is from `least` to `most`."""
    if least <= hits <= most:
        return False
    expected, side = (most, 1) if hits > most else (least, -1)
    return bool(log_excess(hits, trials, expected, side) >= -math.log(level))


def log_repeats(repeats: int, expected: float) -> float:
    """Evidence of too many hits, where only a bound on the sum of their chances is known."""
    return log_average(_ODDS * repeats * (1 - ROUNDING) - np.expm1(_ODDS) * expected)


def expected_matches(hints: Integers, ranks: Integers, start: int) -> float:
    """The sum of the chances that ranks[start + i] is hints[i], each given the ranks before it."""
    n = len(ranks)
    keys, places = np.sort(ranks * n + np.arange(n)), np.arange(start, start + len(hints))
    order = np.argsort(hints, kind="stable")  # sorted searches stay in the cache
    hints, places = hints[order], places[order]
    left = np.searchsorted(keys, (hints + 1) * n) - np.searchsorted(keys, hints * n + places)
    return float(np.sum(left / (n - places)))


def log_copy(copies: Floats, n: int) -> float:
    """Evidence from a stretch that repeats another, where copies[k] other samples share its kth.

    Reveal the two stretches side by side. At step k no more than 2k + 1 of the n samples are known,
    so the match has chance at most copies[k]/(n - 2k - 1). The gambler stakes all on each.
    """
    copies = copies[: (n - 1) // 2]
    gains = np.log((n - 2.0 * np.arange(len(copies)) - 1) / copies)
    return float(np.sum(np.maximum(gains, 0)) * (1 - ROUNDING) - len(gains) * ROUNDING)
