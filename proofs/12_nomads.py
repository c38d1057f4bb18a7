"""Nomads

A tribe of N nomads is lost one week, or 7 days, from an oasis. Exactly k = pN of them are informed:
they point at the oasis, with a normal error of 5 degrees. The others point anywhere, and all are
independent. The tribe must choose one heading and walk for a week. If the heading is off by θ, it
ends 2·|sin(θ/2)| weeks from the oasis.

There are three ways to choose: throw a dagger, follow one nomad picked at random, or vote, by
walking along the sum of everyone's unit vectors. The article does not say whether the number of
informed is fixed or random, so both readings are given where it prints a figure.
"""

from fractions import Fraction

import montmort as mm

DAYS = 7
ONE_DAY = Fraction(1, DAYS)
BOUNDS = 0, 2 * DAYS
DAGGER = mm.NomadDistance(nomads=1, informed=0)


def vote(nomads, p):
    return mm.NomadDistance(nomads=nomads, informed=nomads * Fraction(p))


def random_nomad(p):
    return mm.NomadDistanceByChance(nomads=1, p=p)


def days(weeks, digits=6):
    return (DAYS * weeks).digits(digits)


def walks(nomads, p, trials, rng):
    return mm.simulate.nomads(nomads=nomads, informed=nomads * Fraction(p), trials=trials, rng=rng)


@mm.claim(
    "A random heading ends 1.27 weeks from the oasis on average, and 1.41 at the median",
    sources=["nomads.baseline-mean", "nomads.baseline-median"],
)
def dagger(rng):
    yield mm.rounds_to(DAGGER.mean(), "1.27", what="the mean in weeks")
    yield mm.rounds_to(DAGGER.median(), "1.41", what="the median in weeks")
    weeks = mm.simulate.nomads(nomads=1, informed=0, trials=200_000, rng=rng)
    yield mm.testing.follows(weeks, DAGGER, what="the weeks left after a throw")


@mm.claim(
    "Following one random nomad is little better than a random heading, if a tenth are informed",
    sources=["nomads.random-nomad-small-gain"],
)
def one_nomad_gains_little(rng):
    """The nomad is informed with chance p, so the mean falls in a straight line as p rises."""
    law = random_nomad("0.1")
    gain = 1 - law.mean() / DAGGER.mean()
    yield mm.compare(gain, ">", 0, what="at p = 0.1 there is a gain on the dagger")
    yield mm.compare(gain, "<", "0.1", what="it is under a tenth")
    yield mm.compare(law.mean(), ">", 1, what="the mean is still more than the week at the start")
    yield following_one(law, gain)
    weeks = mm.simulate.random_nomad(nomads=500, informed=50, trials=200_000, rng=rng)
    yield mm.testing.follows(weeks, law, what="the weeks left after following one nomad")


@mm.claim(
    "The nomads' vote pays from the first informed nomad", sources=["nomads.voting-pays-at-once"]
)
def voting_pays_at_once(rng):
    laws = {k: (random_nomad(Fraction(k, 500)), vote(500, Fraction(k, 500))) for k in (1, 5)}
    for k, (single, voted) in laws.items():
        yield mm.compare(
            DAGGER.mean() - voted.mean(),
            ">",
            10 * (DAGGER.mean() - single.mean()),
            what=f"with {k} informed of 500, the vote gains over ten times what one nomad gains",
        )
    yield first_informed(laws)
    left = DAYS * walks(500, "0.01", 10_000, rng)
    what = "the days left after a vote with 5 informed"
    yield mm.testing.has_mean(left, DAYS * vote(500, "0.01").mean(), BOUNDS, what=what)
    yield strategies(500, rng)


@mm.claim(
    "When 500 nomads vote and 25 are informed, they end a mean of about 3 days from the oasis",
    sources=["nomads.n500-p05-mean"],
    expect="refuted",
)
def mean_is_three_days():
    """The article says "average", beside a box plot. This reads the word as the mean."""
    readings = vote(500, "0.05"), mm.NomadDistanceByChance(nomads=500, p="0.05")
    nearer = min((DAYS * law.mean() for law in readings), key=lambda mean: abs(mean - 3))
    yield mm.rounds_to(nearer, "3", what="the mean in days, on the reading that comes nearer,")


@mm.claim(
    "When 500 nomads vote and 25 are informed, they end a mean of 3.7 days from the oasis; "
    "about 3 days is the median, which the article's box plot shows",
    sources=["nomads.n500-p05-mean"],
    corrects=mean_is_three_days,
)
def mean_is_nearer_four_days(rng):
    """A few long misses pull the mean up. The article's box plot shows the median and hides the
    outliers, and its figure fits either the median or the mean of the walks that are left. That
    last mean is an integral of the cdf, so it lies between two Riemann sums.
    """
    law = vote(500, "0.05")
    yield mm.rounds_to(DAYS * law.mean(), "3.7", what="the mean in days")
    yield mm.rounds_to(DAYS * law.median(), "3", what="the median in days")
    yield both_readings(500, "0.05")

    lower, upper = law.icdf("1/4"), law.icdf("3/4")
    whisker = Fraction((upper + (upper - lower) * 1.5).digits(6))
    step = whisker / 100
    most = whisker - step * sum(law.cdf(i * step) for i in range(100)) / law.cdf(whisker)
    yield mm.rounds_to(DAYS * (most - step), "3", what="without outliers, the mean's lower bound")
    yield mm.rounds_to(DAYS * most, "3", what="without outliers, the mean's upper bound")

    left = DAYS * walks(500, "0.05", 20_000, rng)
    yield mm.testing.has_mean(left, DAYS * law.mean(), BOUNDS, what="the days left")


@mm.claim(
    "When 500 nomads vote and 5% (25) are informed, the median distance left is about 3 days",
    sources=["nomads.five-percent-is-25", "nomads.n500-p05-median"],
)
def median_is_three_days(rng):
    yield mm.compare(mm.Real("0.05") * 500, "==", 25, what="5% of 500 is 25")
    law = vote(500, "0.05")
    yield mm.rounds_to(DAYS * law.median(), "3", what="the median in days")
    weeks = walks(500, "0.05", 20_000, rng)
    yield mm.testing.follows(weeks, law, what="the weeks left after the vote")


@mm.claim(
    "When 500 nomads vote and 30% are informed, they end within a day more than 3 times in 4",
    sources=["nomads.n500-p30-within-day"],
)
def usually_within_a_day(rng):
    chance = vote(500, "0.3").cdf(ONE_DAY)
    yield mm.compare(chance, ">", "3/4", what="the chance of ending within a day is above 3/4")
    yield both_readings(500, "0.3")
    is_near = walks(500, "0.3", 10_000, rng) <= 1 / DAYS
    yield mm.testing.has_mean(is_near, chance, (0, 1), what="ending within a day (1) or not (0)")


@mm.claim(
    "When 5000 nomads vote and 5% are informed, the median distance left is about a day",
    sources=["nomads.n5000-p05-median"],
)
def median_is_one_day(rng):
    law = vote(5000, "0.05")
    yield mm.rounds_to(DAYS * law.median(), "1", what="the median in days")
    yield both_readings(5000, "0.05")
    weeks = walks(5000, "0.05", 5000, rng)
    yield mm.testing.follows(weeks, law, what="the weeks left after the vote")
    yield strategies(5000, rng)


@mm.claim(
    "When 5000 nomads vote and 30% are informed, ending within a day is all but certain",
    sources=["nomads.n5000-p30-within-day"],
)
def all_but_certain():
    """A simulation would need millions of votes to see one miss."""
    law = vote(5000, "0.3")
    yield mm.compare(law.ccdf(ONE_DAY), "<", "1e-6", what="a miss is rarer than one in a million")
    yield near_certainty(law)


# Figures and tables


def strategies(nomads, rng):
    """The three strategies over p: exact curves, with simulated means on them."""
    shares = [Fraction(k, 500) for k in (1, 2, 5, 10, 25, 50, 90, 150, 250, 350, 450, 500)]
    x = [float(p) for p in shares]

    def curve(label, value, style="line", **more):
        y = [float(days(value(p), 4)) for p in shares]
        return mm.Series(label=label, x=x, y=y, style=style, **more)

    marked = [shares[i] for i in (0, 2, 4, 5, 7, 10, 11)]
    runs = [
        *(mm.simulate.nomads(1, 0, trials=4000, rng=rng) for _ in marked),
        *(mm.simulate.random_nomad(nomads, nomads * p, trials=4000, rng=rng) for p in marked),
        *(walks(nomads, p, 500, rng) for p in marked),
    ]
    upper = [float(days(vote(nomads, p).icdf("3/4"), 4)) for p in shares]
    return mm.Figure(
        title=f"Three ways to choose a heading, for {nomads} nomads",
        x_label="share of the nomads who are informed, p",
        y_label="days from the oasis after a week",
        series=[
            curve("dagger: mean", lambda _: DAGGER.mean()),
            curve("one nomad: mean", lambda p: random_nomad(p).mean(), "dashed"),
            curve("vote: mean", lambda p: vote(nomads, p).mean()),
            curve("vote: median", lambda p: vote(nomads, p).median(), "dashed"),
            mm.Series(
                label="simulated means",
                x=3 * [float(p) for p in marked],
                y=[DAYS * run.mean() for run in runs],
                style="points",
            ),
            curve("vote: middle half", lambda p: vote(nomads, p).icdf("1/4"), "band", upper=upper),
        ],
        log_x=True,
        log_y=True,
        simulated=True,
    )


def both_readings(nomads, p):
    laws = {
        "exactly pN": vote(nomads, p),
        "each with chance p": mm.NomadDistanceByChance(nomads, p),
    }
    return mm.Table(
        caption=f"The vote of {nomads} nomads with p = {p}",
        columns=["Informed", "Mean (days)", "Median", "Upper quartile", "Chance within a day"],
        rows=[
            [
                name,
                *map(days, (law.mean(), law.median(), law.icdf("3/4"))),
                law.cdf(ONE_DAY).digits(6),
            ]
            for name, law in laws.items()
        ],
    )


def following_one(law, gain):
    return mm.Table(
        caption="Following one nomad at p = 0.1",
        columns=["Mean (weeks)", "Median (weeks)", "Gain on the dagger"],
        rows=[[value.digits(6) for value in (law.mean(), law.median(), gain)]],
    )


def first_informed(laws):
    return mm.Table(
        caption="Mean days from the oasis, for 500 nomads",
        columns=["Informed", "Dagger", "One nomad", "Vote"],
        rows=[[k, *(days(law.mean()) for law in (DAGGER, *pair))] for k, pair in laws.items()],
    )


def near_certainty(law):
    return mm.Table(
        caption="The vote of 5000 nomads with p = 0.3",
        columns=["Mean (days)", "Chance of ending more than a day off"],
        rows=[[days(law.mean()), law.ccdf(ONE_DAY).digits(10)]],
    )
