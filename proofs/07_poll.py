"""A poll of 4000.

Of a million citizens, 4000 are asked whom they would crown. The sample's share ν estimates the
population's share μ, and the gap is |ν - μ|. Hoeffding's bound is set beside the exact chances.
"""

from fractions import Fraction

import montmort as mm

N, CITIZENS, SHARE = 4000, 10**6, Fraction(1, 4)
TOLERANCES = ("0.01", "0.02", "0.05")


def under_the_bound(population):
    return mm.all_of(
        (
            mm.compare(
                mm.deviation_probability(n=N, epsilon=epsilon, p=share, population=population),
                "<=",
                mm.hoeffding(n=N, epsilon=epsilon),
                f"μ = {share}, ε = {epsilon}",
            )
            for share in ("1/4", "1/2")
            for epsilon in TOLERANCES
        ),
        "the exact chance of a gap above ε is at most the bound",
    )


@mm.claim("1000 and 3000 votes are shares of 0.25 and 0.75", sources=["hoeffding.sample-fractions"])
def sample_shares():
    yield mm.compare(1000 + 3000, "==", N, "the votes add up to the sample")
    yield mm.compare(Fraction(1000, N), "==", "0.25", "Daenerys has 0.25")
    yield mm.compare(Fraction(3000, N), "==", "0.75", "Jon has 0.75")


@mm.claim(
    "The share in any sample of 4000 tells us about the population's",
    sources=["hoeffding.sample-informs-population"],
    expect="refuted",
)
def any_sample_informs():
    """Let μ be 0.6, and let all 4000 come from one district of 100,000, where the share is 0.25."""
    mu = Fraction("0.6")
    votes = mm.Hypergeometric(population=100_000, successes=25_000, draws=N)
    close = votes.cdf(N * (mu + Fraction("0.1"))) - votes.cdf(N * (mu - Fraction("0.1")))
    yield mm.compare(close, ">=", "1/2", "as often as not, the sample's share is within 0.1 of μ")


@mm.claim(
    "If the sample is uniformly random, its share is within 0.0215 of μ, 95% of the time or more",
    sources=["hoeffding.sample-informs-population"],
    qualifies=any_sample_informs,
)
def random_sample_informs():
    """The article's crows do fly to random people. The guarantee is likely, and never certain."""
    half_width = mm.hoeffding_epsilon(n=N, delta="0.05")
    yield mm.rounds_to(half_width, "0.0215", "the half-width by Hoeffding's bound")
    yield mm.compare(half_width, "<=", "0.0215", "that figure is rounded up")
    shares = [Fraction(k, 20) for k in range(1, 20)]
    worst = max(mm.deviation_probability(n=N, epsilon="0.0215", p=p) for p in shares)
    yield mm.compare(worst, "<=", "0.05", "a larger gap is that rare for μ = 0.05, 0.1, ..., 0.95")
    spread = mm.Binomial(n=N, p=SHARE).standard_deviation() / N
    yield mm.compare(spread, "<", "0.007", "at μ = 1/4 a standard deviation is under a third of it")


@mm.claim("The gap is random because μ is a random quantity", sources=["hoeffding.mu-is-random"])
def mu_is_random():
    yield mm.remark(
        "A slip of wording. μ is fixed and unknown, and the gap is random through ν. The sentence "
        "is fair if it only means that μ is a probability."
    )


@mm.claim(
    "For one poll, a gap above ε has chance at most 2·exp(-2ε²N)",
    sources=["hoeffding.single-bound"],
)
def single_bound(rng):
    """The article's formula was an image, now lost; this is the standard form."""
    yield under_the_bound(population=None)
    votes = mm.simulate.heads(n=N, p=SHARE, trials=200_000, rng=rng)
    yield mm.testing.follows(votes, mm.Binomial(n=N, p=SHARE), what="votes for Daenerys")


@mm.claim(
    "The bound also covers 4000 different citizens out of a million, at each μ and ε tried",
    sources=["hoeffding.finite-population"],
)
def finite_population(rng):
    """Asking nobody twice makes the count hypergeometric, and its tails a little lighter."""
    yield under_the_bound(population=CITIZENS)
    yield bound_against_tails()
    yield mm.counts_match(
        mm.enumeration.poll(population=12, successes=3, draws=4),
        mm.Hypergeometric(population=12, successes=3, draws=4),
    )
    poll = {"population": CITIZENS, "successes": CITIZENS // 4, "draws": N}
    votes = mm.simulate.poll(**poll, trials=10_000, rng=rng)
    yield mm.testing.follows(votes, mm.Hypergeometric(**poll), what="votes for Daenerys")


@mm.claim("The bound falls quickly as the sample grows", sources=["hoeffding.decays-in-n"])
def decays_in_n():
    small, usual, large = (mm.hoeffding(n=n, epsilon="0.02") for n in (1000, 4000, 16_000))
    yield mm.compare(usual, "<", small, "at ε = 0.02 it is lower for 4000 than for 1000")
    yield mm.compare(large, "<", usual, "it is lower again for 16,000")
    yield mm.compare(large / 2, "==", (usual / 2) ** 4, "four times the sample is the fourth power")
    yield bound_by_size()


@mm.claim(
    "A tiny tolerance undoes a large sample: halving ε needs four times the data",
    sources=["hoeffding.epsilon-tradeoff"],
)
def tolerance_against_size():
    least = mm.hoeffding_epsilon(n=N, delta=1 - Fraction(1, 10**20))
    yield mm.compare(least, ">", "0.009", "for 4000, the bound says nothing until ε passes 0.009")
    halved, usual = mm.hoeffding(n=4 * N, epsilon="0.01"), mm.hoeffding(n=N, epsilon="0.02")
    yield mm.compare(
        halved, "==", usual, "half the ε and four times the sample give the same bound"
    )
    yield samples_needed()


@mm.claim("Too large an ε is not tolerant enough", sources=["hoeffding.large-epsilon-intolerant"])
def large_epsilon():
    yield mm.remark(
        "A slip of wording, reversed. A large ε tolerates too much, and so says little."
    )


# Figures and tables


def bound_against_tails():
    gaps = [Fraction(k, 800) for k in range(1, 41)]

    def curve(label, chance, style):
        y = [float(chance(epsilon)) for epsilon in gaps]
        return mm.Series(label=label, x=list(map(float, gaps)), y=y, style=style)

    return mm.Figure(
        title="Hoeffding's bound against the exact tails, for 4000 of a million at μ = 1/4",
        x_label="tolerance ε",
        y_label="chance of a gap above ε",
        log_y=True,
        series=[
            curve("Hoeffding", lambda e: mm.hoeffding(N, e), "dashed"),
            curve("binomial", lambda e: mm.deviation_probability(N, e, SHARE), "line"),
            curve(
                "hypergeometric",
                lambda e: mm.deviation_probability(N, e, SHARE, population=CITIZENS),
                "points",
            ),
        ],
    )


def bound_by_size():
    sizes = range(100, 16_001, 100)
    return mm.Figure(
        title="The negative exponent: 2·exp(-2ε²N)",
        x_label="sample size N",
        y_label="bound",
        series=[
            mm.Series(label=f"ε = {e}", x=sizes, y=[float(mm.hoeffding(n, e)) for n in sizes])
            for e in TOLERANCES
        ],
    )


def samples_needed():
    return mm.Table(
        caption="The sample needed for 95% confidence",
        columns=["ε", "By Hoeffding's bound", "By the exact tails"],
        rows=[
            [e, mm.hoeffding_sample_size(e, "0.05"), mm.exact_sample_size(e, "0.05")]
            for e in ("0.04", "0.02", "0.01")
        ],
    )
