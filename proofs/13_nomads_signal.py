"""Why the nomads' vote works

Of N lost nomads, k = pN point at an oasis 7 days off, with a normal error of 5 degrees, and the
other m guess. The tribe walks for a week along the sum of their unit vectors. The informed votes
add up to a signal of about k, and the guesses only to a noise of about √m. The claims here follow
from that contest.
"""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import sympy

import montmort as mm

DAYS = 7
INFORMED_NOMAD = mm.NomadDistance(nomads=1, informed=1)


def vote(nomads, p):
    return mm.NomadDistance(nomads=nomads, informed=nomads * Fraction(p))


def strength(nomads, p):
    return nomads * mm.Real(p) ** 2 / (1 - mm.Real(p))


def mean_days(law):
    return DAYS * law.mean()


@mm.claim(
    "In the nomads' vote the guesses cancel, while the informed votes add up",
    sources=["nomads.random-votes-cancel"],
)
def random_votes_cancel(rng):
    """The squared length of a sum of m guesses is m, plus the cosines of the angles between pairs,
    and each of those averages 0. So the noise grows as √m, while the signal grows as k. The guesses
    cancel only in that relative sense.
    """
    guess = mm.derive.iid("Theta", 2, law=mm.Uniform(low=0, high=2 * sympy.pi))
    cosine = mm.derive.Expect(sympy.cos(guess[1] - guess[2]))
    yield mm.derive.equal(cosine, 0, reason="two guesses are uniform and independent")

    informed, guessers, law = 50, 450, vote(500, "0.1")
    # A vote that would leave the tribe d weeks off has the component 1 - d²/2 towards the oasis.
    signal = informed * (1 - (INFORMED_NOMAD.variance() + INFORMED_NOMAD.mean() ** 2) / 2)
    noise = mm.Real(guessers) ** 0.5
    yield mm.compare(signal, ">", 2 * noise, what="50 informed outweigh 450 guesses twice over")
    yield signal_and_noise(signal, noise, law)

    votes = mm.simulate.nomad_votes(nomads=500, informed=informed, trials=40_000, rng=rng)
    truth, guesses = votes["informed"], votes["guessers"]
    yield mm.testing.has_mean(truth.real, signal, (-informed, informed), what="the signal")
    yield mm.testing.has_mean(
        abs(guesses) ** 2, guessers, (0, guessers**2), what="the squared noise"
    )
    yield clouds_of_sums(truth, guesses)
    yield signal_overtakes(signal)


@mm.claim(
    "In the nomads' vote, any trade of a lower informed share p for a larger tribe N pays",
    sources=["nomads.trade-p-for-n"],
    expect="refuted",
)
def any_trade_pays():
    """The article says that the trade pays, and sets no rate of exchange. It hardly means any rate
    at all, but the rate matters: keep the same 25 informed nomads, and add 4500 who only guess.
    """
    large, small = vote(5000, "0.005"), vote(500, "0.05")
    what = "5000 nomads at p = 0.005 end nearer than 500 at p = 0.05, in mean days"
    yield mm.compare(mean_days(large), "<", mean_days(small), what=what)


@mm.claim(
    "In a large tribe's vote, trading a lower informed share p for more nomads N pays, as a rule, "
    "if Np²/(1 - p) rises",
    sources=["nomads.trade-p-for-n"],
    qualifies=any_trade_pays,
)
def trade_pays_if_signal_rises(rng):
    """Np²/(1 - p) is the squared signal, (pN)², over the mean squared noise, (1 - p)N. So ten
    times the tribe lets the share fall to about a third. This is a rule and no theorem. It is
    checked on the tribes listed, and two of them lie close on either side of 500 at p = 0.05.
    """
    tribes = [(500, p) for p in ("0.05", "0.1", "0.3")]
    tribes += [(5000, p) for p in ("0.005", "0.015", "0.017", "0.05")]
    tribes.sort(key=lambda tribe: strength(*tribe))
    worse = "{} at p = {} end farther off than {} at p = {}"
    steps = (
        mm.compare(mean_days(vote(*a)), ">", mean_days(vote(*b)), what=worse.format(*a, *b))
        for a, b in pairwise(tribes)
    )
    yield mm.all_of(steps, what="the mean distance falls whenever Np²/(1 - p) rises")
    yield by_strength(tribes)
    weeks = mm.simulate.nomads(nomads=5000, informed=25, trials=2000, rng=rng)
    what = "the days left for 5000 nomads at p = 0.005"
    yield mm.testing.has_mean(DAYS * weeks, mean_days(vote(5000, "0.005")), (0, 14), what=what)


@mm.claim(
    "One informed nomad's 5 degree noise leaves the tribe half a day off; a vote averages it away",
    sources=["nomads.single-nomad-floor", "nomads.vote-removes-noise"],
)
def vote_removes_noise(rng):
    floor, voted = INFORMED_NOMAD.mean(), vote(500, 1).mean()
    yield mm.rounds_to(DAYS * floor, "0.5", what="one informed nomad's mean, in days,")
    yield mm.compare(floor / voted, ">", 20, what="the vote of 500 is over 20 times nearer")
    yield mm.rounds_to(voted / vote(2000, 1).mean(), "2.000", what="the gain from 4 times as many")
    yield one_against_the_vote()
    alone = mm.simulate.random_nomad(nomads=500, informed=500, trials=100_000, rng=rng)
    yield mm.testing.follows(alone, INFORMED_NOMAD, what="the weeks left after following one nomad")
    together = mm.simulate.nomads(nomads=500, informed=500, trials=10_000, rng=rng)
    yield mm.testing.follows(together, vote(500, 1), what="the weeks left after the vote")


@mm.claim(
    "One ignorant nomad in 500 can ruin a tribe that follows one nomad, but hardly one that votes",
    sources=["nomads.vote-stabilises"],
)
def vote_stabilises():
    """Ruin is ending farther off than at the start, which takes an error of over 60 degrees.

    Suppose that no informed nomad errs by over 45 degrees. Then their votes sum to x ≥ 499/√2
    towards the oasis and at most x across. The last vote changes each by at most 1, so the error
    stays under 60 degrees. So the vote is ruined at most as often as someone errs that far.
    """
    x = sympy.Symbol("x", positive=True)
    yield mm.derive.below(
        (x + 1) / (x - 1),
        sympy.tan(sympy.pi / 3),
        where=[x >= 499 / sympy.sqrt(2)],
        reason="the tangent of the error is below that of 60°",
    )
    single = mm.NomadDistanceByChance(nomads=1, p="499/500").ccdf(1)
    anyone_strays = 499 * INFORMED_NOMAD.ccdf(mm.Real(2 * sympy.sin(sympy.pi / 8)))
    yield mm.compare(single, ">", "1/1000", what="the single pick is ruined over once in 1000")
    yield mm.compare(anyone_strays, "<", "1e-15", what="the vote is ruined under once in 10¹⁵")


# Figures and tables


def signal_and_noise(signal, noise, law):
    return mm.Table(
        caption="500 nomads with p = 0.1",
        columns=["Signal", "Noise (root mean square)", "Mean (days)", "Chance within a day"],
        rows=[[value.digits(6) for value in (signal, noise, mean_days(law), law.cdf("1/7"))]],
    )


def clouds_of_sums(truth, guesses):
    sums = {"450 guesses": guesses, "all 500 votes": truth + guesses, "50 informed votes": truth}
    return mm.Figure(
        title="Signal against noise: 400 trials of 500 nomads with p = 0.1",
        x_label="sum of the votes, towards the oasis",
        y_label="sum of the votes, across",
        series=[
            mm.Series(label=label, x=total[:400].real, y=total[:400].imag, style="points")
            for label, total in sums.items()
        ],
        equal_axes=True,
        simulated=True,
    )


def signal_overtakes(signal):
    counted = np.arange(501)
    return mm.Figure(
        title="With p = 0.1, the signal soon overtakes the noise",
        x_label="votes counted",
        y_label="length of the sum",
        series=[
            mm.Series(label="informed: mean", x=counted, y=counted * float(signal) / 500),
            mm.Series(
                label="guesses: root mean square",
                x=counted,
                y=(0.9 * counted) ** 0.5,
                style="dashed",
            ),
        ],
    )


def by_strength(tribes):
    return mm.Table(
        caption="Tribes in order of strength",
        columns=["N", "p", "Np²/(1 - p)", "Mean (days)"],
        rows=[[*t, strength(*t).digits(3), mean_days(vote(*t)).digits(6)] for t in tribes],
    )


def one_against_the_vote():
    return mm.Table(
        caption="Mean days from the oasis, for 500 nomads",
        columns=["p", "One nomad", "Vote"],
        rows=[
            [
                p,
                *(
                    mean_days(law).digits(6)
                    for law in (mm.NomadDistanceByChance(1, p), vote(500, p))
                ),
            ]
            for p in ("0.9", "1")
        ],
    )
