"""Counts that stray too far from their masses, or too little: a chi-square with no asymptotics.

Each statistic is the chance of the samples under a mixture of urn schemes, over their chance as
independent draws. A likelihood ratio has mean at most 1, so by Markov's inequality it reaches 1/a
with chance at most a. The urns need no accuracy, since any scheme would do. The true masses do,
and dividing by `high`, which is at least the true mass, only lowers the ratio.

`counts` is a row of cells, or a table of independent rows. Cells never seen may be left out, and
one entry may stand for `times` cells.
"""

import math
from functools import reduce
from typing import Any

import numpy as np
from scipy.special import gammaln, xlogy

from montmort.testing.statistics.bounds import ROUNDING, TINY, Floats, log_average, rounded_up


def log_scatter(
    counts: Any, mass: Any, high: Any, cells: float, times: Any = 1, *, sizes: Any = None
) -> float:
    """Grows with many small departures. The urn is Pólya's: each ball goes back with a copy.

    An urn is filled before any draw. So if a row's total is random, `sizes` must forecast it.
    """
    n = np.sum(times * counts, axis=-1, keepdims=True)
    null, ratios = _total(-times * xlogy(counts, np.clip(high, TINY, 1))), []
    for strength in strengths(cells):
        balls = strength * np.maximum(n if sizes is None else sizes, 1)
        each = np.maximum(balls * mass, TINY)
        drawn = _total(times * gammaln(each + counts), -times * gammaln(each))
        ratios.append(drawn + _total(gammaln(balls), -gammaln(balls + n)) + null)
    return log_average(np.array(ratios))


def log_evenness(counts: Any, mass: Any, high: Any, times: Any = 1) -> float:
    """Grows when the counts fit too well. The balls are dealt, and none goes back.

    An urn with (1 + spare)·n balls shrinks each variance by spare/(1 + spare). Here no cell may be
    left out, because the urn's size is summed from them.
    """
    n = np.sum(times * counts, axis=-1, keepdims=True)
    null, ratios = _total(-times * xlogy(counts, np.clip(high, TINY, 1))), []
    expected = n * mass
    if np.max(np.sum(times * (expected + 1), axis=-1)) > 2.0**47:
        return -math.inf  # the urn's size would not be exact as a double
    finest = math.log2(max(float(np.mean(expected)), 1))
    for spare in 2.0 ** np.concatenate([[4, 3, 2, 1], np.arange(0, -finest, -2), [-60]]):
        each = np.maximum(np.ceil((1 + spare) * expected - 1e-6), 1)
        balls = np.sum(times * each, axis=-1, keepdims=True)
        if np.any((counts > each) & (times > 0)):
            ratios.append(-1 / TINY)
            continue
        drawn = _total(times * gammaln(each + 1), -times * gammaln(abs(each - counts) + 1))
        ratios.append(drawn + _total(gammaln(balls - n + 1), -gammaln(balls + 1)) + null)
    return log_average(np.array(ratios))


def log_association(table: Any, *, even: bool = False, sequences: int = 1, depth: int = 0) -> float:
    """Either statistic, for a sequence whose every order is equally likely, given its totals.

    The columns are its values. A sample's row is fixed beforehand, or else is the `depth` values
    before it: either way one urn a row gives a law on sequences. The null chance of a sequence is
    that of independent draws at the observed shares, over the chance that those give these totals.
    The table may hold several independent `sequences` that have the same totals.
    """
    totals = table.sum(axis=0) // sequences
    mass = totals / (n := totals.sum())
    sizes = n * reduce(np.kron, [mass] * depth)[:, None] if depth else None
    table, totals, mass = (each[..., totals > 0] for each in (table, totals, mass))
    given = sequences * _total(gammaln(n + 1.0), -gammaln(totals + 1.0), totals * np.log(mass))
    if even:
        return log_evenness(table, mass, mass) + given
    return log_scatter(table, mass, mass, table.size, sizes=sizes) + given


def log_uneven_deal(tables: list[Any]) -> float:
    """At most the log chance of a deal into two hands, if each cell has a beta-binomial law.

    Each table has a row for each hand, and is one way to divide the pooled values into cells. The
    cells and the priors rest only on the pooled values and the hands' sizes, so these chances add
    up to at most 1 over all deals. The null is that every deal is equally likely.
    """
    logs = []
    for counts in tables:
        pooled, sizes = counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
        for strength in strengths(len(pooled)):
            prior = strength * pooled * sizes / sizes.sum()
            drawn, balls = _total(gammaln(prior + counts), -gammaln(prior)), prior.sum(axis=0)
            logs.append(drawn + _total(gammaln(balls), -gammaln(balls + pooled)))
    return log_average(np.array(logs))


def log_shared(once: int, often: int, n: int, m: int) -> float:
    """Evidence that independent samples of sizes n and m, of any two laws, share too many values.

    A value that is `once` in each multiplies the wealth by 1 + c, and one that is more `often` in
    either by 1 - c. If the sizes were Poisson, each value's two counts would be independent, with
    some means x and y, and the bet no better than fair, because xy <= (x² + y²)/2. The sizes are
    then n and m with chance at least 1/(e²·sqrt(nm)).
    """
    stakes = np.array([1 / 8, 1 / 2, 63 / 64])
    wealth = -rounded_up(-once * np.log1p(stakes), -often * np.log1p(-stakes))
    return log_average(wealth) - 2 - math.log(n * m) / 2


def strengths(cells: float) -> Floats:
    """Prior strengths per sample. A departure that is just detectable calls for sqrt(cells)/9."""
    return 2.0 ** np.arange(-3, min(max(5, math.log2(cells) / 2 + 1), 20))


def _total(*terms: Any) -> float:
    """At most the true sum of these computed arrays."""
    return float(sum(np.sum(t) - ROUNDING * (np.size(t) + np.sum(abs(t))) for t in terms))
