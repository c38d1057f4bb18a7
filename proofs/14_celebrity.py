"""The celebrity

One nomad, who has no idea where the oasis is, sways some of those who would have guessed. The
article gives no model for this, so both of the models here are our assumptions. In each, the
celebrity's direction is uniform, and 50 of 500 nomads are informed unless a claim says otherwise.

With followers, some guessers point the celebrity's way instead, with the same 5 degree noise as the
informed. With a pull, every guesser turns a fraction of the shorter arc towards the celebrity.
The first model has an exact law; the second is only simulated.

The tribe starts 7 days from the oasis. We call a vote useless if on average it ends no nearer.
"""

import sympy

import montmort as mm

DAYS = 7
BOUNDS = 0, 2 * DAYS


def mean_days(followers, nomads=500):
    return DAYS * mm.NomadDistance(nomads, informed=nomads // 10, followers=followers).mean()


def days_left(rng, trials, nomads=500, **celebrity):
    return DAYS * mm.simulate.nomads(nomads, nomads // 10, **celebrity, trials=trials, rng=rng)


def weight(pull):
    """The mean of the 450 guessers' sum, along the celebrity's direction."""
    arc = sympy.pi * (1 - sympy.Rational(pull))
    return float(450 * sympy.sin(arc) / arc)


@mm.claim(
    "The nomads' vote cannot tell a celebrity's followers from the informed",
    sources=["nomads.celebrity-looks-like-truth"],
)
def looks_like_truth(rng):
    """Take 50 informed and 50 followers, with the celebrity at the angle c. The reflection from θ
    to c - θ swaps the two groups and leaves the law of the votes as it was. It also swaps the
    heading's closeness to the oasis with its closeness to the celebrity, so the odds are even.
    """
    heading, c = sympy.symbols("theta c", real=True)
    towards_celebrity = sympy.cos(heading) * sympy.cos(c) + sympy.sin(heading) * sympy.sin(c)
    yield mm.derive.equal(
        towards_celebrity.subs(heading, c - heading),
        sympy.cos(heading),
        reason="the reflection swaps the two closenesses",
    )

    votes = mm.simulate.nomad_votes(500, informed=50, followers=50, trials=20_000, rng=rng)
    total = votes["informed"] + votes["followers"] + votes["guessers"]
    is_misled = (total / votes["celebrity"]).real > total.real
    what = "heading nearer the celebrity (1) or the oasis (0)"
    yield mm.testing.has_mean(is_misled, "1/2", (0, 1), what=what)


@mm.claim(
    "Even a slight bias towards a celebrity makes the nomads' vote useless",
    sources=["nomads.celebrity-ruins-vote"],
    expect="refuted",
)
def slight_bias_ruins_the_vote(rng):
    """The article speaks of a bias that is not substantial, and gives it no size. We try one nomad
    in twenty as followers, and a pull of 0.02.

    The chance that the simulation misses is not proved. Its margin is wide, about 1.9 days against
    7, which is over 100 standard errors. The verdict does not rest on it: the exact value refutes.
    """
    yield mm.compare(mean_days(25), ">=", DAYS, what="with 25 followers the mean is 7 days or more")
    pulled = days_left(rng, 4000, pull="0.02")
    yield mm.testing.mean_between(
        pulled, low=DAYS, bounds=BOUNDS, what="the days at a pull of 0.02"
    )


@mm.claim(
    "With 50 informed nomads of 500, a celebrity must rival them to spoil the vote: 50 followers "
    "triple the distance left to the oasis, and 100 make the vote useless",
    sources=["nomads.celebrity-ruins-vote"],
    qualifies=slight_bias_ruins_the_vote,
)
def strong_bias_ruins_the_vote(rng):
    """What counts is the celebrity's weight in votes, against the 50 informed. A pull b on 450
    guessers weighs 450·sin(πb)/(π(1 - b)) votes. To be fair to the article, a pull of 0.1 is not
    large, yet it weighs 49 votes and triples the distance.

    The weight of a pull is tested against that formula. The distances under a pull have no exact
    value to be tested against, so they are shown, but are not counted as evidence.
    """
    equal, double = mean_days(50), mean_days(100)
    yield mm.rounds_to(equal / mean_days(0), "3", what="the factor lost to 50 followers")
    yield mm.compare(double, ">", DAYS, what="with 100 followers the mean is over 7 days")
    yield by_followers()

    law = mm.NomadDistance(nomads=500, informed=50, followers=50)
    weeks = mm.simulate.nomads(nomads=500, informed=50, followers=50, trials=15_000, rng=rng)
    yield mm.testing.follows(weeks, law, what="the weeks left with 50 followers")

    votes = mm.simulate.nomad_votes(500, informed=50, pull="0.1", trials=10_000, rng=rng)
    towards = (votes["guessers"] / votes["celebrity"]).real
    yield mm.testing.has_mean(towards, weight("0.1"), (-450, 450), what="a 0.1 pull's weight")
    pulled = {b: days_left(rng, 4000, pull=b) for b in ("0.02", "0.05", "0.1", "0.15", "0.2")}
    yield by_pull(pulled)

    yield by_weight(pulled, rng)


@mm.claim(
    "A larger tribe does not cancel a celebrity who sways the same share of it",
    sources=["nomads.celebrity-survives-large-n"],
)
def survives_a_larger_tribe(rng):
    """Let a tenth be informed and a tenth follow. As the tribe grows the guesses fade, and the
    heading halves the angle c between the oasis and the celebrity. That leaves 14·sin(c/4) days.
    """
    c = sympy.Symbol("c", real=True)
    limit = 56 / sympy.pi * (1 - sympy.cos(sympy.pi / 4))
    yield mm.derive.equal(
        sympy.Integral(14 * sympy.sin(c / 4), (c, 0, sympy.pi)) / sympy.pi,
        limit,
        reason="the size of the angle c is uniform",
        by=mm.derive.antiderivative(-56 * sympy.cos(c / 4)),
    )

    small, large = mean_days(50), mean_days(500, nomads=5000)
    yield mm.compare(large, ">", small, what="5000 nomads end farther off than 500, in mean days")
    yield mm.rounds_to(large / mm.Real(limit), "0.99", what="their share of the limit")
    yield by_tribe(small, large, limit)
    # The test allows for the rounding of float32 samples, which dwarfs that of the 10 digits.
    walks = days_left(rng, 2000, nomads=5000, followers=500).astype("float32")
    yield mm.testing.has_mean(walks, large.digits(10), BOUNDS, what="the days left for 5000 nomads")


# Figures and tables


def by_followers():
    return mm.Table(
        caption="500 nomads, of whom 50 are informed",
        columns=["Followers", "Mean (days)"],
        rows=[[followers, mean_days(followers).digits(6)] for followers in (0, 25, 50, 100)],
    )


def by_pull(pulled):
    return mm.Table(
        caption="The same tribe under a pull, simulated",
        columns=["Pull", "Weight (votes)", "Mean (days)", "Standard error"],
        rows=[
            [b, f"{weight(b):.1f}", f"{run.mean():.2f}", f"{run.std() / len(run) ** 0.5:.2f}"]
            for b, run in pulled.items()
        ],
        simulated=True,
    )


def by_weight(pulled, rng):
    counts = [0, 10, 25, 37, 50, 62, 78, 92, 110]
    ends = [counts[0], counts[-1]]
    dagger = float(DAYS * mm.NomadDistance(nomads=1, informed=0).mean())
    return mm.Figure(
        title="A celebrity against 50 informed nomads of 500",
        x_label="the celebrity's weight, in votes",
        y_label="mean days from the oasis after a week",
        series=[
            mm.Series(
                label="followers: exact",
                x=counts,
                y=[float(mean_days(count).digits(4)) for count in counts],
            ),
            mm.Series(
                label="pulls of 0.02 to 0.2: simulated",
                x=[weight(pull) for pull in pulled],
                y=[run.mean() for run in pulled.values()],
                style="points",
            ),
            mm.Series(label="staying put", x=ends, y=[DAYS, DAYS], style="dashed"),
            mm.Series(label="a thrown dagger", x=ends, y=[dagger, dagger], style="dashed"),
            mm.Series(
                label="followers: simulated",
                x=counts[::2],
                y=[days_left(rng, 2000, followers=count).mean() for count in counts[::2]],
                style="points",
            ),
        ],
        simulated=True,
    )


def by_tribe(small, large, limit):
    return mm.Table(
        caption="A tenth informed and a tenth followers",
        columns=["Nomads", "Mean (days)"],
        rows=[[500, small.digits(6)], [5000, large.digits(6)], ["limit", mm.Real(limit).digits(6)]],
    )
