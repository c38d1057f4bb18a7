"""Learning by counting.

Heads over tosses learns a coin. With twelve coins, a table of every joint outcome needs more data
than anyone has, and assuming independence makes the same rare event learnable.
"""

from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import sympy

import montmort as mm

COINS, ROWS = 12, 10_000
HEADS = mm.Binomial(n=ROWS, p="1/4")
ALL_HEADS = mm.Binomial(n=COINS, p="1/4").pmf(COINS)


@mm.claim(
    "Likelihood, fitting and prediction are three conditional probabilities",
    sources=["counting.three-probabilities"],
)
def three_probabilities():
    yield mm.remark("Terminology. The fit shown is the posterior's mode under a flat prior.")


def toss_as_written(p, rng):
    return int(rng.random() < 0.3)


def toss_mended(p, rng):
    return int(rng.random() < p)


def chance_of_heads(toss, p):
    """Exactly, by running the generator down each of its branches."""
    return mm.law_of(lambda rng: toss(p, rng)).mean()


@mm.claim(
    "The single-coin generator uses the probability that it is given",
    sources=["counting.generator-ignores-p"],
    expect="refuted",
)
def generator_uses_p():
    """Its body has 0.3 where its argument belongs, and the demonstration happens to ask for 0.3.

    Here it is asked for 0.9.
    """
    heads = chance_of_heads(toss_as_written, 0.9)
    yield mm.compare(heads, "==", "0.9", "it gives heads as often as was asked", "enumeration")


@mm.claim(
    "The generator always tosses a 0.3 coin; with its argument in that place, it is right",
    sources=["counting.generator-ignores-p"],
    corrects=generator_uses_p,
)
def generator_corrected(rng):
    """The article's later generator, for many coins, does use its argument."""
    asked = [0, 0.1, 0.3, 0.9, 1]
    for toss, chances, what in [
        (toss_as_written, [0.3] * len(asked), "as written, it gives heads with chance 0.3"),
        (toss_mended, asked, "mended, it gives heads with the chance asked for"),
    ]:
        checks = (
            mm.compare(chance_of_heads(toss, p), "==", chance, f"p = {p}", "enumeration")
            for p, chance in zip(asked, chances, strict=True)
        )
        yield mm.all_of(checks, what)
    tosses = [toss_mended(0.9, rng) for _ in range(20_000)]
    yield mm.testing.has_mean(tosses, "0.9", (0, 1), what="a toss of the mended code")


@mm.claim(
    "0.30155 is a plausible estimate from 20,000 tosses at 0.3",
    sources=["counting.printed-estimate"],
)
def printed_estimate():
    """The article's run had no seed, so only its plausibility can be checked."""
    law, heads = mm.Binomial(n=20_000, p="0.3"), Fraction("0.30155") * 20_000
    yield mm.compare(law.pmf(heads), ">", 0, f"it is a possible count, {heads} heads")
    gap = abs(heads - law.mean())
    yield mm.compare(gap / law.standard_deviation(), "<", 1, "it is under a standard deviation off")
    as_far = law.cdf(law.mean() - gap) + law.ccdf(law.mean() + gap - 1)
    yield mm.compare(as_far, ">", "1/2", "most runs are at least as far off")


@mm.claim(
    "Heads over tosses is unbiased, and its error falls as 1/√n",
    sources=["counting.count-and-divide", "counting.accuracy-vs-size"],
)
def error_against_size(rng):
    sizes = [10, 30, 100, 300, 1000, 3000, 10_000, 20_000]
    laws = {n: mm.Binomial(n=n, p="0.3") for n in sizes}
    exact = {n: law.standard_deviation() / n for n, law in laws.items()}
    yield mm.compare(laws[100].mean() / 100, "==", "0.3", "the estimate's mean is p")
    yield mm.compare((exact[100] / exact[10_000]) ** 2, "==", 100, "its variance falls as 1/n")
    yield mm.counts_match(mm.enumeration.heads(n=10, p="0.3"), laws[10])
    yield errors_by_size(exact)
    heads = {n: mm.simulate.heads(n=n, p="0.3", trials=5000, rng=rng) for n in sizes}
    yield mm.testing.follows(heads[20_000], laws[20_000], what="heads in 20,000 tosses")
    yield simulated_errors(sizes, exact, heads)


@mm.claim("Nothing can be learned without an assumption", sources=["counting.no-free-lunch"])
def no_free_lunch():
    """The finite form: 8 inputs, of which 4 are seen, and all 256 labellings equally likely.

    A learner is any way to choose 4 guesses from the 4 labels seen. So it is enough that, whatever
    is seen, every choice of guesses scores the same.
    """
    labellings, halves = list(product((0, 1), repeat=8)), list(product((0, 1), repeat=4))

    def accuracy(seen, guesses):
        unseen = np.array([labels[4:] for labels in labellings if labels[:4] == seen])
        return Fraction(int((unseen == guesses).sum()), unseen.size)

    scores = [accuracy(seen, guesses) for seen in halves for guesses in halves]
    yield mm.compare(max(scores), "==", "1/2", "the best learner scores a half", "enumeration")
    yield mm.compare(min(scores), "==", "1/2", "so does the worst", "enumeration")


@mm.claim("Which assumption justified the counting?", sources=["counting.assumption-exercise"])
def which_assumption():
    yield mm.remark("An open question. The answer meant: independent tosses of an unchanging coin.")


@mm.claim(
    "The joint table grows exponentially with the coins, and the independent model linearly",
    sources=["counting.joint-table-size"],
)
def table_size():
    """The joint model counts each row that can come up; the other, each face of each coin."""

    def toss_all(rng):
        return tuple(int(rng.random() < 0.25) for _ in range(COINS))

    rows = mm.law_of(toss_all).table()
    faces = {face for row in rows for face in enumerate(row)}
    yield mm.compare(len(rows), "==", 2**COINS, "12 coins need 2^12 cells", "enumeration")
    yield mm.compare(len(faces), "==", 2 * COINS, "or 2 · 12 counters", "enumeration")
    d, heads = sympy.symbols("d h", integer=True)
    cells = sympy.Sum(sympy.binomial(d, heads), (heads, 0, d))
    yield mm.derive.equal(cells, 2**d, d >= 0, reason="count the rows of d coins by their heads")
    at_the_cap = cells.subs(d, 23).doit()
    yield mm.compare(at_the_cap, ">", 8 * 10**6, "the article's cap of 23 is over 8 million cells")


@mm.claim(
    "Above 23 coins, the estimator raises its own message", sources=["counting.dimension-guard"]
)
def dimension_guard():
    yield mm.remark(
        "False as written, in code and not in mathematics. It raises a bare string, which Python 3 "
        "answers with a TypeError: it stops, but with the wrong error."
    )


@mm.claim(
    "Twelve coins at 0.25 all land heads with chance 5.960464477539063e-08",
    sources=["counting.true-all-heads"],
)
def all_heads():
    yield mm.rounds_to(ALL_HEADS, "5.960464477539063e-08", "the chance")


@mm.claim(
    "Counting joint outcomes in 10,000 rows almost always estimates that chance as 0",
    sources=["counting.joint-estimate-zero"],
)
def joint_estimate(rng):
    rows = mm.Binomial(n=ROWS, p=ALL_HEADS)
    yield mm.compare(rows.mean(), "<", "0.001", "under a thousandth of a row is expected")
    yield mm.compare(rows.pmf(0), ">", "0.999", "no row is all heads, 999 times in 1000")
    found = mm.simulate.all_heads(coins=COINS, n=ROWS, p="1/4", trials=20_000, rng=rng)["rows"]
    yield mm.testing.follows(found, rows, what="all-heads rows")


def product_moments(heads, rows, coins):
    """The mean and variance of a product of independent shares, from the law of one count."""
    mean, mean_square = heads.mean() / rows, (heads.variance() + heads.mean() ** 2) / rows**2
    return mean**coins, mean_square**coins - mean ** (2 * coins)


@mm.claim(
    "5.9374e-08 is a plausible, though lucky, product of the twelve estimated shares",
    sources=["counting.independent-estimate"],
)
def independent_estimate(rng):
    """Plausible but lucky means that between 1 and 10 runs in 100 come as close to the truth.

    The chance that the simulation misses is not proved. About 5 in 100 come as close, which is
    over 15 standard errors from either end.
    """
    _, variance = product_moments(HEADS, ROWS, COINS)
    error, typical = mm.Real("5.9374e-08") / ALL_HEADS - 1, variance**0.5 / ALL_HEADS
    yield mm.compare(abs(error), "<", typical / 10, "its error is under a tenth of the usual one")
    estimates = mm.simulate.all_heads(coins=COINS, n=ROWS, p="1/4", trials=10_000, rng=rng)
    as_close = abs(estimates["product"] / float(ALL_HEADS) - 1) <= float(abs(error))
    yield mm.testing.mean_between(as_close, "0.01", "0.1", (0, 1), what="coming as close")
    yield estimates_beside_the_printed(estimates, error)


@mm.claim(
    "Assuming independence makes the rare event learnable",
    sources=["counting.independence-scales"],
)
def independence_scales(rng):
    """Both estimators are unbiased here, because the coins really are independent.

    The formulas for the product are checked on a small table, of 3 coins and 4 rows.
    """
    rows = mm.Binomial(n=ROWS, p=ALL_HEADS)
    joint = rows.mean() / ROWS, rows.variance() / ROWS**2
    independent = product_moments(HEADS, ROWS, COINS)
    yield mm.compare(independent[0], "==", joint[0], "the two estimators have the same mean")
    yield mm.compare(joint[1] / independent[1], ">", 10**5, "the ratio of their variances")
    yield estimators(joint, independent)
    mean, variance = product_moments(mm.Binomial(n=4, p="1/4"), 4, 3)
    weights = mm.enumeration.heads(n=4, p="1/4")
    tables = [
        (Fraction(prod(heads), 4**3), prod(weights[k] for k in heads))
        for heads in product(weights, repeat=3)
    ]
    total = sum(weight for _, weight in tables)
    counted = sum(weight * (estimate - mean) ** 2 for estimate, weight in tables) / total
    yield mm.compare(
        counted, "==", variance, "every small table gives that variance", "enumeration"
    )
    estimates = mm.simulate.all_heads(coins=3, n=4, p="1/4", trials=500_000, rng=rng)["product"]
    yield mm.testing.has_mean(estimates, mean, (0, 1), what="the product in a small table")


@mm.claim(
    "The joint estimator took 7.82 ms and the independent one 30.4 ms", sources=["counting.timings"]
)
def timings():
    yield mm.remark(
        "Timings, which depend on the machine. Independence saves data, not time, here."
    )


# Figures and tables


def errors_by_size(exact):
    return mm.Table(
        caption="The estimate's error at p = 0.3",
        columns=["Tosses", "Mean square", "Root mean square"],
        rows=[[n, f"{exact[n] ** 2:.6g}", f"{exact[n]:.6g}"] for n in (100, 10_000, 20_000)],
    )


def simulated_errors(sizes, exact, heads):
    simulated = [np.sqrt(np.mean((heads[n] / n - 0.3) ** 2)) for n in sizes]
    return mm.Figure(
        title="Accuracy against the size of the data",
        x_label="tosses",
        y_label="root-mean-square error",
        log_x=True,
        log_y=True,
        series=[
            mm.Series(label="exact", x=sizes, y=list(map(float, exact.values()))),
            mm.Series(label="simulated", x=sizes, y=simulated, style="points"),
        ],
        simulated=True,
    )


def estimates_beside_the_printed(estimates, error):
    density, edges = np.histogram(estimates["product"] / float(ALL_HEADS), 50, (0.75, 1.25))
    return mm.Figure(
        title="The independent model's estimate of all heads, from 10,000 rows",
        x_label="estimate over the true chance",
        y_label="share of runs",
        series=[
            mm.Series(
                label="simulated runs",
                x=edges[:-1] + 0.005,
                y=density / len(estimates),
                style="bars",
            ),
            mm.Series(label="the article's run", x=[float(1 + error)] * 2, y=[0, 0.075]),
        ],
        simulated=True,
    )


def estimators(joint, independent):
    return mm.Table(
        caption="Each estimator, relative to the true chance",
        columns=["Estimator", "Mean", "Variance", "Standard deviation"],
        rows=[
            [name, *(f"{x:.6g}" for x in (m / ALL_HEADS, v / ALL_HEADS**2, v**0.5 / ALL_HEADS))]
            for name, (m, v) in (("joint table", joint), ("independent model", independent))
        ],
    )
