"""The bootstrap and its out-of-bag rows.

A bootstrap sample is N draws with replacement from N rows. The rows that it never draws are out of
the bag, and can test whatever was fitted to the sample.
"""

from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
import sympy

import montmort as mm


@mm.claim(
    "For 1000 rows and 1000 trials, the histogram of left-out shares sits at 0.368 and is narrow",
    sources=["oob.simulation-mean", "oob.simulation-spread"],
)
def out_of_bag_histogram(rng):
    """The assignment's own experiment, and then the same with a hundred times the trials.

    The rows compete for the draws, so the share varies less than if each were left out by its own
    coin. The plots give each possible count its own bar: the assignment's 30 equal bins hold
    unequal numbers of possible values, and show spikes that are not in the law.
    """
    law, share = mm.OutOfBag(rows=1000), mm.never_drawn(items=1000)
    yield mm.rounds_to(law.mean() / 1000, "0.368", "the mean share")
    spread, if_independent = law.standard_deviation() / 1000, (share * (1 - share) / 1000) ** 0.5
    yield mm.compare(spread, "<", "0.01", "its standard deviation is under 0.01")
    yield mm.compare(spread, "<", if_independent, "that is below that of independent rows")
    yield moments_of_the_share(share, spread)
    for trials in (1000, 100_000):
        left_out = mm.simulate.out_of_bag(rows=1000, trials=trials, rng=rng)
        yield mm.testing.follows(left_out, law, what="rows left out")


@mm.claim("A bootstrap sample all but surely leaves rows out", sources=["oob.always-leaves-out"])
def leaves_rows_out():
    """It is not strictly certain: with chance N!/N^N the sample is a permutation of the rows."""
    for rows, rarity in ((10, "1e-3"), (1000, "1e-400")):
        none_out = mm.OutOfBag(rows=rows).pmf(0)
        yield mm.compare(none_out, "<", rarity, f"the chance that all {rows} are drawn is tiny")
    yield mm.compare(mm.never_drawn(items=300), ">", "1/3", "over a third of 300 rows are left out")
    yield mm.all_of(
        (
            mm.counts_match(mm.enumeration.out_of_bag(rows=n), mm.OutOfBag(rows=n))
            for n in range(1, 8)
        ),
        "every bootstrap sample of up to 7 rows gives the law of the rows left out",
    )


@mm.claim(
    "Making x draws from x points without replacement leaves points to hold out",
    sources=["one-in-e.bootstrap-without-replacement"],
    expect="refuted",
)
def recipe_without_replacement():
    """The recipe says "without" where the rest of the article says "with": a slip of one word."""
    drawn = mm.Hypergeometric(population=100, successes=1, draws=100).pmf(1)
    yield mm.compare(
        1 - drawn, ">", 0, "a given point of 100 has a chance above 0 of being held out"
    )


@mm.claim(
    "The bootstrap draws with replacement, and so holds out 36.6% of 100 points",
    sources=["one-in-e.bootstrap-without-replacement"],
    corrects=recipe_without_replacement,
)
def recipe_with_replacement(rng):
    share = mm.never_drawn(items=100)
    yield mm.rounds_to(share, "36.6%", "the share held out")
    held_out = mm.simulate.out_of_bag(rows=100, trials=100_000, rng=rng)
    yield mm.testing.has_mean(held_out, 100 * share, (0, 99), what="points held out")


@mm.claim(
    "Holding out the points picked exactly once gives the same split, in the limit",
    sources=["one-in-e.swap-holdout"],
)
def hold_out_the_once_picked(rng):
    """The share is larger by the factor n/(n - 1), and the holdout's size varies more."""
    n, sizes = sympy.Symbol("n", integer=True), [2, 100, 10**6, 10**18]
    share_once, share_never = (1 - 1 / n) ** (n - 1), (1 - 1 / n) ** n
    yield mm.agrees(share_once, {n: sizes}, mm.drawn_once, what="the share picked once")
    yield mm.agrees(share_never, {n: sizes}, mm.never_drawn, what="the share never picked")
    yield mm.derive.tends_to(share_once - share_never, n, 0, reason="both tend to 1/e")
    once, never = mm.DrawnExactly(times=1, items=100, draws=100), mm.OutOfBag(rows=100)
    yield mm.compare(once.mean() / never.mean(), "==", "100/99", "the mean sizes are as 100 to 99")
    yield mm.compare(once.variance(), ">", never.variance(), "the once-picked count varies more")
    yield mm.all_of(
        (
            mm.counts_match(
                mm.enumeration.drawn_exactly(times=1, items=n, draws=n),
                mm.DrawnExactly(times=1, items=n, draws=n),
            )
            for n in range(2, 8)
        ),
        "every bootstrap sample of up to 7 points gives the law of those picked once",
    )
    picked = mm.simulate.drawn_exactly(times=1, items=100, draws=100, trials=200_000, rng=rng)
    yield mm.testing.follows(picked, once, what="points picked exactly once")


def variance_of_the_mean(ones, draws, data=100):
    """For a resample of data that are half ones, in units of the usual estimate s²/n."""
    return ones.variance() / draws**2 / (Fraction(1, 4) / (data - 1))


def rescaled_variance(m, n):
    ones = mm.Hypergeometric(population=n, successes=n // 2, draws=m)
    return variance_of_the_mean(ones, m, n) / (Fraction(n, m) - 1)


SUBSAMPLE = mm.Hypergeometric(population=100, successes=50, draws=63)
RESAMPLE = mm.Binomial(n=100, p="1/2")


@mm.claim(
    "A fixed 63% without replacement gives parameter ranges as wide as the bootstrap's",
    sources=["one-in-e.subsample-instead"],
    expect="refuted",
)
def subsample_for_ranges():
    """Take 100 data, half of them ones, and let the parameter be their mean."""
    ratio = variance_of_the_mean(SUBSAMPLE, 63) / variance_of_the_mean(RESAMPLE, 100)
    yield mm.compare(abs(ratio - 1), "<", "0.1", "the variances differ by under a tenth")


@mm.claim(
    "A subsample of m in n serves for splits; for ranges, rescale it by 1/√(n/m - 1)",
    sources=["one-in-e.subsample-instead"],
    qualifies=subsample_for_ranges,
)
def subsample_rescaled(rng):
    """The article prefers it for splits, and there it does as well. Variances are over s²/n."""
    yield mm.rounds_to(1 - mm.never_drawn(items=100), "63%", "the bootstrap's training share")
    checks = (
        mm.compare(rescaled_variance(m, n), "==", 1, f"{m} of {n}")
        for m, n in ((63, 100), (10, 100), (632, 1000), (5, 10**6))
    )
    yield mm.all_of(checks, "a subsample's variance, over n/m - 1, is 1")
    resample = variance_of_the_mean(RESAMPLE, 100)
    yield mm.compare(resample, "==", Fraction(99, 100), "the bootstrap's variance is (n - 1)/n")
    width = (1 / (1 - mm.never_drawn(items=10**18)) - 1) ** 0.5
    yield mm.compare(width, "<", 1, "at n = 10^18 the unscaled range is still too narrow")
    ones = mm.simulate.poll(population=100, successes=50, draws=63, trials=100_000, rng=rng)
    yield mm.testing.follows(ones, SUBSAMPLE, what="ones in the subsample")


# Five points. The first feature carries nearly all of y, and the second nearly none.
SIGNAL = np.array([Fraction(x) for x in (1, 2, 3, 4, 5)])
SPARE = np.array([Fraction(x) for x in (1, -1, 1, 1, -1)])
Y = SIGNAL + np.array([Fraction(x, 10) for x in (1, -1, -1, 1, 1)])


def fit(a, b, y):
    """Least squares on two features, in exact fractions."""
    determinant = (a @ a) * (b @ b) - (a @ b) ** 2
    return np.array([(b @ b) * a - (a @ b) * b, (a @ a) * b - (a @ b) * a]) @ y / determinant


def bootstrap_fits(a, b):
    """The coefficients from every resample, but for the five that hold a single point."""
    resamples = (list(rows) for rows in combinations_with_replacement(range(5), 5))
    return np.array([fit(a[r], b[r], Y[r]) for r in resamples if len(set(r)) > 1])


def loss_with_only(feature):
    return Y @ Y - (feature @ Y) ** 2 / (feature @ feature)


@mm.claim(
    "A coefficient with a wide bootstrap range matters little to the model",
    sources=["one-in-e.wide-range-unimportant"],
    expect="refuted",
)
def wide_range_unimportant():
    """Five points in which y follows a length, and a second feature is nearly idle.

    With the length in kilometres and not metres, its coefficient has much the wider range.
    """
    length = SIGNAL / 1000
    wide, narrow = np.ptp(bootstrap_fits(length, SPARE), axis=0)
    what = "the length's range is over 100 times the other's"
    yield mm.premise(mm.compare(wide / narrow, ">", 100, what, "enumeration"))
    without_wide, without_narrow = (mm.Real(loss_with_only(x)) for x in (SPARE, length))
    yield mm.compare(
        without_wide, "<=", without_narrow, "dropping it leaves less error than the other"
    )


@mm.claim(
    "A wide range shows that a coefficient is poorly determined, and depends on its units",
    sources=["one-in-e.wide-range-unimportant"],
    corrects=wide_range_unimportant,
)
def wide_range_poorly_determined():
    """Two near copies of the signal carry all of it together, yet each has a huge range."""
    in_metres, _ = np.ptp(bootstrap_fits(SIGNAL, SPARE), axis=0)
    in_kilometres, _ = np.ptp(bootstrap_fits(SIGNAL / 1000, SPARE), axis=0)
    yield mm.compare(in_kilometres / in_metres, "==", 1000, "units scale the range", "enumeration")
    twins = bootstrap_fits(SIGNAL, SIGNAL + SPARE / 1000)
    each, of_sum = min(np.ptp(twins, axis=0)), np.ptp(twins.sum(axis=1))
    yield mm.compare(mm.Real(each / of_sum), ">", 100, "each range over their sum's", "enumeration")


@mm.claim(
    "In NumPy, bootstrap drawing is about 40% slower than drawing without replacement",
    sources=["one-in-e.timing-40-percent"],
)
def drawing_speed():
    yield mm.remark("A timing. It depends on the machine, the size and the call; no code is given.")


@mm.claim(
    "The 1979 bootstrap paper mentions a cost of $4 on an IBM 370/168",
    sources=["one-in-e.original-paper"],
)
def original_paper():
    yield mm.remark("History: a statement about another text.")


# Figures and tables


def moments_of_the_share(share, spread):
    return mm.Table(
        caption="The share left out",
        columns=["Mean", "Variance", "Standard deviation", "Standard error, 1000 trials"],
        rows=[[f"{x:.6g}" for x in (share, spread**2, spread, (spread**2 / 1000) ** 0.5)]],
    )
