"""Many hypotheses.

Ten hypotheses are scored on the same 4000 voters. The best of many looks better than it is, so the
bound for one hypothesis must be multiplied by their number, M.
"""

from fractions import Fraction

import numpy as np

import montmort as mm

M, N, CITIZENS, FOR_DAENERYS = 10, 4000, 10**6, 1000

# The article's table: each hypothesis's votes for Daenerys and for Jon, and its error in per cent.
PRINTED = {
    1: (2000, 2000, 100),
    2: (1900, 2100, 90),
    3: (1800, 2200, 80),
    4: (1700, 2300, 70),
    5: (1600, 2400, 60),
    6: (1500, 2500, 50),
    7: (1400, 2700, 40),
    8: (1300, 2700, 30),
    9: (1200, 2800, 20),
    10: (1000, 3000, 0),
}
SOUND_ROWS = [row for row in PRINTED if row != 7]


def row_checks(row, daenerys, jon, error):
    yield mm.compare(daenerys + jon, "==", N, f"the votes of h{row} add up to {N}")
    relative = Fraction(100 * abs(daenerys - FOR_DAENERYS), FOR_DAENERYS)
    yield mm.compare(relative, "==", error, f"the error of h{row} is {error}%")


@mm.claim(
    "Nine rows of the table of hypotheses add up, and give the right error",
    sources=[f"hoeffding.row-h{row}" for row in SOUND_ROWS],
)
def table_rows():
    checks = (check for row in SOUND_ROWS for check in row_checks(row, *PRINTED[row]))
    yield mm.all_of(checks, "every row but h7 is consistent")


@mm.claim(
    "Hypothesis 7 splits the 4000 votes as 1400 and 2700",
    sources=["hoeffding.row-h7"],
    expect="refuted",
)
def row_seven():
    yield from row_checks(7, *PRINTED[7])


@mm.claim(
    "Hypothesis 7 gives Jon 2600 votes; its 40% is right",
    sources=["hoeffding.row-h7"],
    corrects=row_seven,
)
def row_seven_corrected():
    daenerys, _, error = PRINTED[7]
    yield from row_checks(7, daenerys, 2600, error)


# A hypothesis that names 1000 voters at random: how many of them really are for Daenerys.
OVERLAP = mm.Hypergeometric(population=N, successes=FOR_DAENERYS, draws=FOR_DAENERYS)


def share_misjudged(overlap):
    return 2 * (FOR_DAENERYS - overlap) / mm.Real(N)


@mm.claim(
    "Matching the vote totals means that hypothesis 10 is right about every voter",
    sources=["hoeffding.zero-error-is-success"],
    expect="refuted",
)
def totals_are_success():
    """A hypothesis that names any 1000 voters at random matches the totals too."""
    yield mm.compare(share_misjudged(OVERLAP.mean()), "==", 0, "it misjudges no one, on average")


@mm.claim(
    "Hypothesis 10 is right about the totals, which allow half of the voters to be misjudged",
    sources=["hoeffding.zero-error-is-success"],
    qualifies=totals_are_success,
)
def totals_only():
    yield from row_checks(10, *PRINTED[10])
    least, most = OVERLAP.support()
    yield mm.compare(share_misjudged(least), "==", "1/2", "at worst, half are misjudged")
    yield mm.compare(share_misjudged(most), "==", 0, "at best, none is")


MISTAKES = mm.Binomial(n=N, p="1/2")


def best_misleads(hypotheses, epsilon):
    """The chance that the fewest mistakes among M fair coins are over εN from N/2."""
    margin = N * Fraction(epsilon)
    none_below = MISTAKES.ccdf(N // 2 - margin - 1) ** hypotheses
    all_above = MISTAKES.ccdf(N // 2 + margin) ** hypotheses
    return 1 - none_below + all_above


def any_misleads(hypotheses, epsilon):
    return mm.WorstOf(hypotheses=hypotheses, n=N, p="1/2").ccdf(N * Fraction(epsilon))


def union_bound_checks(epsilon):
    """The union bound, and then the bound's own share for each of the M."""
    one, bound = any_misleads(1, epsilon), mm.hoeffding(N, epsilon, hypotheses=M)
    what = f"at ε = {epsilon}, "
    yield mm.compare(any_misleads(M, epsilon), "<=", M * one, what + "M misses at most M times one")
    yield mm.compare(one, "<=", bound / M, what + "one misses at most the bound over M")


@mm.claim(
    "The bound for one hypothesis does not cover many at once",
    sources=["hoeffding.single-bound-fails-for-many"],
)
def single_bound_breaks(rng):
    """Take independent hypotheses that each have a true error of 1/2, and ε = 0.02.

    The bound still holds for each one alone. Here the best of 10 stays under it too, but the best
    of 100 does not.
    """
    single = mm.hoeffding(n=N, epsilon="0.02")
    yield mm.compare(any_misleads(1, "0.02"), "<=", single, "one hypothesis keeps the bound")
    yield mm.compare(any_misleads(10, "0.02"), ">", single, "the worst gap of 10 breaks it")
    yield mm.compare(best_misleads(10, "0.02"), "<=", single, "the best of 10 keeps it")
    best = best_misleads(100, "0.02")
    yield mm.compare(best, ">", single, "the best of 100 breaks it")

    mistakes = mm.simulate.heads(n=N, p="1/2", trials=100 * 4000, rng=rng).reshape(-1, 100)
    misled = abs(mistakes.min(axis=1) - N // 2) > N // 50
    what = "a gap above 0.02 in the best of 100"
    yield mm.testing.has_mean(misled, best, (0, 1), what=what)
    at_the_bound = mm.Binomial(n=1, p=round(single, 3))
    yield mm.testing.departs_from(misled, at_the_bound, truth=mm.Binomial(n=1, p=best), what=what)


@mm.claim(
    "For M hypotheses fixed in advance, any gap above ε has chance at most 2M·exp(-2ε²N)",
    sources=["hoeffding.union-bound"],
)
def union_bound_holds(rng):
    """The article's formulas were images, now lost; this is the standard form."""
    checks = (check for e in ("0.002", "0.02", "0.03", "0.05") for check in union_bound_checks(e))
    yield mm.all_of(checks, "for M = 10 fair coins, the exact chance is at most the bound")
    nearly = (M - 1) * any_misleads(1, "0.03")
    yield mm.compare(any_misleads(M, "0.03"), ">", nearly, "M - 1 would be too small a factor")
    half_width = mm.hoeffding_epsilon(n=N, delta="0.05", hypotheses=M)
    yield mm.compare(half_width, "<", "0.03", "with 95% confidence, all ten gaps are below 0.03")
    yield mm.counts_match(
        mm.enumeration.worst_of(hypotheses=3, n=4, p="1/4"), mm.WorstOf(hypotheses=3, n=4, p="1/4")
    )
    worst = mm.simulate.worst_of(hypotheses=M, n=N, p="1/2", trials=100_000, rng=rng)
    law = mm.WorstOf(hypotheses=M, n=N, p="1/2")
    yield mm.testing.follows(worst, law, what="votes in the largest of ten gaps")
    yield rates_of_large_gaps(worst)
    yield bounds_by_number()


@mm.claim(
    "M = 10 covers ten hypotheses that were built from the sample itself",
    sources=["hoeffding.union-bound-fitted"],
    expect="refuted",
)
def fitted_hypotheses():
    """Let one of the ten memorise the sample and say Jon elsewhere, where μ = 1/4.

    It makes no mistake on the sample, and misjudges everyone else who is for Daenerys.
    """
    supporters, epsilon = CITIZENS // 4, Fraction("0.05")
    votes = mm.Hypergeometric(population=CITIZENS, successes=supporters, draws=N)
    # The gap is its true error, (supporters - votes)/CITIZENS.
    large_gap = votes.cdf(supporters - epsilon * CITIZENS - 1)
    bound = mm.hoeffding(n=N, epsilon=epsilon, hypotheses=M)
    yield mm.compare(large_gap, "<=", bound, "the chance of a gap above 0.05 keeps to the bound")


@mm.claim(
    "The ten must be fixed before the sample is seen, or M must count all that might be built",
    sources=["hoeffding.union-bound-fitted"],
    qualifies=fitted_hypotheses,
)
def fixed_hypotheses():
    checks = (check for epsilon in ("0.002", "0.05") for check in union_bound_checks(epsilon))
    yield mm.all_of(checks, "ten fixed hypotheses keep the bound")
    # A memoriser could have been any set of 1000 citizens, so M is far above even this.
    honest = mm.hoeffding(n=N, epsilon="0.05", hypotheses=10**30)
    yield mm.compare(honest, ">", 1, "counting 10^30 of the possible memorisers voids it, rightly")


# Figures and tables


def rates_of_large_gaps(worst):
    return mm.Table(
        caption="The rate of large gaps, beside the bound",
        columns=["ε", "Simulated", "Exact", "Single bound", "Union bound"],
        rows=[
            [e, f"{np.mean(worst > int(N * Fraction(e))):.3g}"]
            + [f"{x:.6g}" for x in (any_misleads(10, e), *(mm.hoeffding(N, e, m) for m in (1, 10)))]
            for e in ("0.02", "0.025", "0.03")
        ],
        simulated=True,
    )


def bounds_by_number():
    counts = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000]

    def curve(label, chance, style):
        return mm.Series(label=label, x=counts, y=[float(chance(m)) for m in counts], style=style)

    return mm.Figure(
        title="Many hypotheses break the single bound and keep the union bound (ε = 0.03)",
        x_label="hypotheses M",
        y_label="chance of a gap above ε",
        log_x=True,
        log_y=True,
        series=[
            curve("any of M", lambda m: any_misleads(m, "0.03"), "line"),
            curve("the best of M", lambda m: best_misleads(m, "0.03"), "points"),
            curve("single bound", lambda _: mm.hoeffding(N, "0.03"), "dashed"),
            curve("union bound", lambda m: mm.hoeffding(N, "0.03", m), "dashed"),
        ],
    )
