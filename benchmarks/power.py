"""The power and cost of montmort.testing, beside other tests. Prints Markdown.

The baseline fails when sup|F_n - F| > sqrt(ln(2/alpha)/2n), as TensorFlow Probability's
`assert_true_cdf_equal_by_dkwm` does. The Neyman-Pearson limits are stored with the planted bugs:
each is the size at which the best test that is told the bug has the same power.

    python benchmarks/power.py [planted | random | dependence | cost] [SEED]
"""

import json
import math
import sys
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy import signal, special

import montmort as mm
from montmort import testing

ALPHA, POWER, MOST = 1e-9, 0.9, 10**6
BUGS = json.loads((Path(__file__).parents[1] / "tests/testing/planted-bugs.json").read_text())
SEED = next((int(x) for x in sys.argv[1:] if x.isdigit()), np.random.SeedSequence().entropy % 10**6)
rng = np.random.default_rng(SEED)


def table(title, columns, rows):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def rounded(number):
    return f"{float(f'{number:.3g}'):,.10g}" if number < 1e10 else f"{number:.3g}"


def fails(test, *arguments, **keywords):
    """A refusal, for a sample too small to fail, is not a failure."""
    try:
        return not test(*arguments, **keywords)
    except mm.InvalidArgument:
        return False


def counts_of(values, pmf, n):
    counts = rng.multinomial(n, pmf)
    return dict(zip(values[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True))


def samples_for_power(detects, steps=700, most=math.inf):
    """Robbins-Monro on log n: down a little after a catch, up nine times as far after a miss."""
    n = 8
    while not all(detects(n) for _ in range(4)):
        if (n := math.ceil(n * 1.5)) > most:
            return most
    path = [math.log(n)]
    for step in range(steps):
        caught = detects(round(math.exp(path[-1])))
        path.append(path[-1] + (POWER - caught) / (3 + step / 40))
    return math.exp(np.mean(path[steps // 4 :]))


def dkw_band(n):
    return math.sqrt(math.log(2 / ALPHA) / (2 * n))


def both_sizes(law, values, pmf, steps=700):
    """The samples that DKW needs, and that `follows` needs."""
    cdf = law.cdf(values)

    def dkw(n):
        return np.abs(np.cumsum(rng.multinomial(n, pmf)) / n - cdf).max() > dkw_band(n)

    def ours(n):
        return fails(testing.follows, counts_of(values, pmf, n), law)

    return samples_for_power(dkw, 4 * steps), samples_for_power(ours, steps)


def planted(bug):
    pmf = np.array(bug["bug_pmf"])
    law = getattr(mm, bug["law"]["name"])(**bug["law"]["params"])
    return law, bug["support_start"] + np.arange(len(pmf)), pmf / pmf.sum()


def planted_rows():
    gains, costs = [], []
    for number, bug in enumerate(BUGS, 1):
        (dkw, ours), limit = both_sizes(*planted(bug)), bug["samples_limit"]
        gains.append(dkw / ours)
        costs.append(ours / limit)
        yield bug["name"], *map(rounded, (dkw, ours, limit, gains[-1], costs[-1]))
        if number == 17:
            means = (f"**{geometric_mean(ratios):.2f}**" for ratios in (gains, costs))
            yield "**geometric mean of these 17**", "", "", "", *means
            yield (
                "**worst of these 17**",
                "",
                "",
                "",
                f"**{min(gains):.2f}**",
                f"**{max(costs):.2f}**",
            )


def random_rows():
    """Fresh perturbations of other laws, each with a chi-square divergence of about 0.03²."""
    laws = [
        mm.Binomial(n=30, p="0.4"),
        mm.Poisson(rate=25),
        mm.Hypergeometric(population=500, successes=60, draws=80),
        mm.DiscreteUniform(n=37),
        mm.OutOfBag(rows=300),
        mm.FixedPoints(n=20),
    ]
    kinds = {
        "step": lambda k, at, p: k > at,
        "noise": lambda k, at, p: rng.normal(size=len(k)),
        "wave": lambda k, at, p: np.sin(
            2 * np.pi * (rng.uniform(1, 4) * p.cumsum() + rng.random())
        ),
        "one value": lambda k, at, p: k == at,
        "neighbours": lambda k, at, p: (k == at) / p - (k == at + 1) / p,
        "periodic": lambda k, at, p: (k - at) % rng.integers(2, 6) == 0,
    }
    every = []
    for name, kind in kinds.items():
        gains = []
        for law in laws:
            values = np.arange(law.icdf("1e-12"), law.iccdf("1e-12") + 1)
            pmf = law.pmf(values)
            at = rng.integers(law.icdf("0.02"), law.iccdf("0.02"))
            change = kind(values, at, pmf) * rng.choice([-1.0, 1.0])
            change -= pmf @ change
            bent = pmf * np.maximum(1 + 0.03 * change / math.sqrt(pmf @ change**2), 0)
            dkw, ours = both_sizes(law, values, bent / bent.sum(), steps=200)
            gains.append(dkw / ours)
        every += gains
        yield name, f"{geometric_mean(gains):.2f}", f"{min(gains):.2f}"
    yield f"**all {len(every)}**", f"**{geometric_mean(every):.2f}**", f"**{min(every):.2f}**"


def mean_rows():
    """The share of 1,000 rows left out, when the last row is never drawn."""
    left_out = np.arange(250, 500)
    values, pmf = left_out / 1000, mm.OutOfBag(rows=999, draws=1000).pmf(left_out - 1)
    mean = float(mm.never_drawn(items=1000))

    def dkw(n):
        # The mean of a variable on [0, 1] is the integral of 1 - F, for each side of the band.
        cdf = np.append(0, np.cumsum(rng.multinomial(n, pmf)) / n)
        widths = np.diff(values, prepend=0, append=1)
        low, high = (widths @ (1 - np.clip(cdf + s * dkw_band(n), 0, 1)) for s in (1, -1))
        return not low <= mean <= high

    theirs = samples_for_power(dkw)
    ours = samples_for_power(
        lambda n: fails(testing.has_mean, counts_of(values, pmf, n), mean, (0, 1))
    )
    yield "bootstrap that skips a row", *map(rounded, (theirs, ours, theirs / ours))


def dependence_rows():
    """Each fault keeps a standard normal law, and so shows only in the order of the samples."""

    def chain(n):
        return signal.lfilter([math.sqrt(0.99)], [1, -0.1], rng.normal(size=n + 20))[20:]

    def echo(n):
        z = rng.normal(size=n + 64)
        return (z[64:] + 0.1 * z[:-64]) / math.sqrt(1.01)

    def workers(n):
        return np.repeat(rng.normal(size=(n // 128 + 1, 1, 32)), 4, axis=1).ravel()[:n]

    def restart(n):
        return np.tile(rng.normal(size=n // 2 + 1), 2)[:n]

    def mirrored(n):
        return np.outer(rng.normal(size=n // 2 + 1), [1, -1]).ravel()[:n]

    def lingering_size(n):
        z = rng.normal(size=n + 1)
        return abs(z[1:] + z[:-1]) / math.sqrt(2) * rng.choice([-1, 1], n)

    def stale(n):
        z = rng.normal(size=n + 1)
        return np.where(rng.random(n) < 0.01, z[:-1], z[1:])

    law = mm.Normal(0, 1)
    tests = [
        lambda x: runs_test(x) < ALPHA,
        lambda x: ljung_box(x) < ALPHA,
        lambda x: fails(testing.follows, x, law),
    ]
    faults = {
        "a correlation of 0.1 at lag 1": chain,
        "a correlation of 0.1 at lag 64": echo,
        "four workers share a seed, in batches of 32": workers,
        "the stream starts again halfway": restart,
        "antithetic pairs": mirrored,
        "sizes are correlated, and signs are not": lingering_size,
        "1% of samples repeat the one before": stale,
    }
    for name, draw in faults.items():
        sizes = (
            samples_for_power(lambda n, test=test, draw=draw: test(draw(n)), 240, MOST)
            for test in tests
        )
        yield name, *(rounded(size) if size < MOST else f"over {MOST:,}" for size in sizes)


def runs_test(x):
    """The two-sided p-value of Wald and Wolfowitz, for each row, about its mean."""
    high = x > x.mean(axis=-1, keepdims=True)
    n, ones = x.shape[-1], high.sum(axis=-1)
    mean = 2 * ones * (n - ones) / n + 1
    runs = 1 + np.count_nonzero(np.diff(high), axis=-1)
    deviation = np.sqrt(np.maximum((mean - 1) * (mean - 2) / (n - 1), 1e-300))
    return 2 * special.ndtr(-abs(runs - mean) / deviation)


def ljung_box(x, lags=10):
    """The p-value for each row. Ten lags are the default of statsmodels."""
    n, x = x.shape[-1], x - x.mean(axis=-1, keepdims=True)
    lags, total = min(lags, n // 2), np.einsum("...i,...i", x, x) + 1e-300
    squares = (
        (np.einsum("...i,...i", x[..., k:], x[..., :-k]) / total) ** 2 / (n - k)
        for k in range(1, lags + 1)
    )
    return special.chdtrc(lags, n * (n + 2) * sum(squares))


def rival_alarm_rows():
    """How often each test rejects independent samples, at a nominal rate of 10⁻⁹."""
    cases = {
        "100 of a normal law": (mm.Normal(0, 1), 100),
        "100 of Student's t, 1 degree": (mm.StudentT(1), 100),
        "1,000 of Student's t, 1 degree": (mm.StudentT(1), 1000),
        "1,000 of a coin with p = 0.005": (mm.Binomial(n=1, p=0.005), 1000),
    }
    for name, (law, n) in cases.items():
        samples = law.sample(10**7, rng=rng).reshape(-1, n).astype(float)
        rivals = [test(samples) < ALPHA for test in (runs_test, ljung_box)]
        # Ours is also given every sample that misled either of the others.
        tried = np.union1d(np.flatnonzero(np.any(rivals, axis=0)), np.arange(500))
        ours = sum(fails(testing.follows, samples[at], law) for at in tried)
        theirs = (f"{alarms.sum():,} of {len(samples):,}" for alarms in rivals)
        yield name, *theirs, f"{ours} of {len(tried):,}"


def cost_rows():
    def best(call):
        return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=5)) * 1000

    for law in [mm.Poisson(rate=4), mm.OutOfBag(rows=1000), mm.DiscreteUniform(n=1000)]:
        samples = law.sample(10**7, rng=rng)
        counts = {k: c for k, c in enumerate(np.bincount(samples).tolist()) if c}
        from_counts, raw = (best(partial(testing.follows, data, law)) for data in (counts, samples))
        floor = best(partial(np.bincount, samples))
        yield f"`{law}`", f"{from_counts:.2f}", f"{raw:.0f}", f"{floor:.0f}", f"{raw / floor:.2f}"


def planted_section():
    columns = ["bug", "DKW", "montmort", "limit", "DKW / montmort", "montmort / limit"]
    table("Samples needed for planted bugs", columns, planted_rows())


def random_section():
    columns = ["kind", "DKW / montmort, geometric mean", "worst"]
    table("Random alternatives", columns, random_rows())
    columns = ["bug", "DKW test of a mean", "assert_mean", "ratio"]
    table("Samples needed for a mean", columns, mean_rows())


def dependence_section():
    tests = ["runs test", "Ljung–Box", "montmort"]
    table("Samples needed for faults of dependence", ["fault", *tests], dependence_rows())
    table(
        "True false alarms at a nominal 10⁻⁹", ["independent samples", *tests], rival_alarm_rows()
    )


def cost_section():
    columns = ["law", "from counts, ms", "10⁷ ordered samples, ms", "numpy.bincount, ms", "ratio"]
    table("Cost of a decision", columns, cost_rows())


if __name__ == "__main__":
    print(f"Seed {SEED}. Sizes are for 90% power at α = 10⁻⁹, and are good to about 5%.")
    sections = {
        "planted": planted_section,
        "random": random_section,
        "dependence": dependence_section,
        "cost": cost_section,
    }
    for name in [name for name in sections if name in sys.argv] or sections:
        sections[name]()
