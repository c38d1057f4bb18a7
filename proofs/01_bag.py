"""Drawing from a bag.

A bag holds the numbers 1 to 100. We draw 100 times and put each number back. Everything about the
game follows from the law of the number of distinct values seen, Occupancy.
"""

from fractions import Fraction
from itertools import pairwise

import montmort as mm

GAME = mm.Occupancy(items=100, draws=100)


@mm.claim(
    "One draw from N items picks a given one with chance 1/N, and misses it otherwise",
    sources=["one-in-e.miss-one-draw", "oob.one-draw"],
)
def one_draw():
    yield mm.compare(mm.never_drawn(items=100, draws=1), "==", "99/100", "one of 100 is missed")
    yield mm.compare(mm.drawn_once(items=1000, draws=1), "==", "1/1000", "one of 1000 is picked")
    yield mm.compare(mm.never_drawn(items=1000, draws=1), "==", "999/1000", "or else it is missed")


@mm.claim(
    "In 100 draws from 100, a given number is missed with chance 0.366 and picked with 63.4%",
    sources=["one-in-e.never-picked-100", "one-in-e.picked-100"],
)
def hundred_draws(rng):
    missed = mm.never_drawn(items=100)
    yield mm.rounds_to(missed, "0.366", "the chance of being missed")
    yield mm.rounds_to(1 - missed, "63.4%", "the chance of being picked")
    yield mm.all_of(
        (
            mm.counts_match(mm.enumeration.occupancy(items=n), mm.Occupancy(items=n, draws=n))
            for n in range(1, 8)
        ),
        "every sequence of n draws from n items, for n up to 7, gives the law of distinct values",
    )
    distinct = mm.simulate.occupancy(items=100, trials=200_000, rng=rng)
    yield mm.testing.follows(distinct, GAME, what="distinct numbers")
    yield mm.testing.has_mean(distinct, 100 * (1 - missed), (1, 100), what="distinct numbers")


@mm.claim(
    "One run of 1000 draws gives 634 distinct values on average",
    sources=["one-in-e.unique-634-one-run"],
    expect="refuted",
)
def distinct_in_one_run():
    """The article does not say which bag is meant. The figure fits neither."""
    means = [mm.Occupancy(items=items, draws=1000).mean() for items in (1000, 100)]
    nearer = min(means, key=lambda mean: abs(mean - 634))
    yield mm.rounds_to(nearer, "634", "the nearer of the means for a bag of 1000 and of 100")


@mm.claim(
    "One run gives 632 from a bag of 1000; 634 is the total of ten separate rounds of 100",
    sources=["one-in-e.unique-634-one-run"],
    corrects=distinct_in_one_run,
)
def distinct_in_one_run_corrected(rng):
    law = mm.Occupancy(items=1000, draws=1000)
    yield mm.rounds_to(law.mean(), "632", "the mean for a bag of 1000")
    yield mm.rounds_to(10 * GAME.mean(), "634", "the total of ten rounds")
    distinct = mm.simulate.occupancy(items=1000, trials=20_000, rng=rng)
    yield mm.testing.has_mean(distinct, law.mean(), (1, 1000), what="distinct values in one run")


@mm.claim(
    "Ten rounds of 100 draws give 634 distinct values, counted round by round",
    sources=["one-in-e.unique-634-ten-rounds"],
)
def distinct_in_ten_rounds(rng):
    """This is the reading on which the article's figure is right."""
    yield mm.rounds_to(10 * GAME.mean(), "634", "the expected total")
    totals = mm.simulate.occupancy(items=100, trials=100_000, rng=rng).reshape(-1, 10).sum(axis=1)
    yield mm.testing.has_mean(totals, 10 * GAME.mean(), (10, 1000), what="the total of ten rounds")


def distinct_after(draws):
    return mm.Occupancy(items=100, draws=draws)


@mm.claim(
    "A repeat has chance 1/100 at the second draw, and 60/100 once 60 values are seen",
    sources=["one-in-e.duplicate-second-pick", "one-in-e.duplicate-after-60"],
)
def repeats(rng):
    yield mm.compare(distinct_after(2).pmf(1), "==", "1/100", "draw two repeats draw one")
    new_after_60 = distinct_after(61).pmf(61) / distinct_after(60).pmf(60)
    yield mm.compare(1 - new_after_60, "==", "60/100", "a draw repeats one of 60 values")
    yield mm.counts_match(mm.enumeration.occupancy(items=100, draws=2), distinct_after(2))
    repeated = mm.simulate.occupancy(items=100, draws=2, trials=1_000_000, rng=rng) == 1
    yield mm.testing.has_mean(repeated, "1/100", (0, 1), what="a repeat at the second draw")


@mm.claim(
    "Repeats grow likelier with each of the 100 draws", sources=["one-in-e.duplicate-chance-rises"]
)
def repeats_rise():
    """A draw is new with the chance by which it raises the expected number of distinct values."""
    draws = range(1, 101)
    chances = [1 - (distinct_after(j).mean() - distinct_after(j - 1).mean()) for j in draws]
    least_rise = min(later - earlier for earlier, later in pairwise(chances))
    yield mm.compare(least_rise, ">", 0, "the least rise from one draw to the next is positive")
    yield mm.compare(chances[-1], "==", 1 - Fraction(99, 100) ** 99, "draw 100 has 1 - 0.99^99")
    yield rising_chances(draws, chances)


@mm.claim(
    "Draws are independent, but repeats are not: a new value makes the next repeat likelier",
    sources=["one-in-e.duplicates-dependent"],
)
def repeats_depend():
    two, three = distinct_after(2), distinct_after(3)
    after_repeat = three.pmf(1) / two.pmf(1)
    after_new = 1 - three.pmf(3) / two.pmf(2)
    yield mm.compare(after_new, ">", after_repeat, "draw three repeats more after a new draw two")
    yield mm.counts_match(mm.enumeration.occupancy(items=100, draws=3), three)


@mm.claim(
    "A 63.4% coin for each number keeps as many on average, but its count varies far more",
    sources=["one-in-e.coin-same-mean", "one-in-e.coin-more-variable"],
)
def coin_for_each_number(rng):
    coin = mm.Binomial(n=100, p="0.634")
    yield mm.rounds_to(GAME.mean(), f"{coin.mean():.1f}", "the mean number of distinct values")
    yield mm.compare(coin.variance() / GAME.variance(), ">", 2, "the ratio of the variances")
    yield spreads(GAME, coin)
    missed, huge = mm.never_drawn(items=10**18), mm.Occupancy(items=10**18, draws=10**18)
    ratio = 10**18 * missed * (1 - missed) / huge.variance()
    yield mm.compare(ratio, ">", 2, "the ratio stays above 2 for a bag of 10^18")
    yield against_a_coin(GAME, coin, range(45, 83), "numbers kept")
    kept = mm.simulate.heads(n=100, p="0.634", trials=20_000, rng=rng)
    yield mm.testing.departs_from(kept, GAME, truth=coin, what="numbers kept by the coins")


@mm.claim(
    "Taking 63 numbers without replacement leaves no variation in the count",
    sources=["one-in-e.fixed-63-no-variance"],
)
def fixed_subsample():
    """Every number in the bag counts, so the count is hypergeometric with 100 successes."""
    taken = mm.Hypergeometric(population=100, successes=100, draws=63)
    yield mm.compare(taken.variance(), "==", 0, "its variance is zero")
    yield mm.compare(taken.variance(), "<", GAME.variance(), "the draws' variance is not")


@mm.claim(
    "The count picked twice or more varies far less than that of a 26.4% coin",
    sources=["one-in-e.twice-less-variable"],
)
def picked_twice_or_more(rng):
    law, coin = mm.DrawnRepeatedly(items=100), mm.Binomial(n=100, p="0.264")
    yield mm.rounds_to(law.mean(), f"{coin.mean():.1f}", "the mean number picked twice or more")
    yield mm.compare(coin.variance() / law.variance(), ">", 3, "the ratio of the variances")
    yield spreads(law, coin)
    yield against_a_coin(law, coin, range(10, 44), "numbers picked twice or more")
    yield mm.all_of(
        (
            mm.counts_match(mm.enumeration.drawn_repeatedly(items=n), mm.DrawnRepeatedly(items=n))
            for n in range(2, 8)
        ),
        "every sequence of n draws from n items, for n up to 7, gives the law",
    )
    twice = mm.simulate.drawn_repeatedly(items=100, trials=200_000, rng=rng)
    yield mm.testing.follows(twice, law, what="numbers picked twice or more")


# Figures and tables


def against_a_coin(law, coin, values, counted):
    """The law of a count, beside that of a coin tossed for each number."""
    return mm.Figure(
        title="The same mean, but a coin for each number spreads wider",
        x_label=counted,
        y_label="probability",
        series=[
            mm.Series(label="100 draws from the bag", x=values, y=law.pmf(values), style="bars"),
            mm.Series(
                label=f"a {coin.mean():.3g}% coin for each number", x=values, y=coin.pmf(values)
            ),
        ],
    )


def spreads(law, coin):
    ratio = coin.variance() / law.variance()
    return mm.Table(
        caption="The spread of the count",
        columns=["Variance, draws", "Variance, coins", "Ratio", "Ratio of standard deviations"],
        rows=[[f"{x:.6g}" for x in (law.variance(), coin.variance(), ratio, ratio**0.5)]],
    )


def rising_chances(draws, chances):
    return mm.Figure(
        title="The chance that a draw repeats an earlier one",
        x_label="draw",
        y_label="probability",
        series=[mm.Series(label="", x=draws, y=list(map(float, chances)))],
    )
