"""Ordinary calls that end in doubles, beside scipy.stats.

Each run draws new parameters and points, so nothing is tuned or cached, and every call includes
the law's construction. SciPy is called in its fastest ordinary way, as `binom.pmf(k, n, p)` with
no frozen law. A figure is the median, over the draws, of the best of a few calls.

    python benchmarks/ordinary_calls.py [--seed N] [--draws N] [--only TEXT]
"""

import argparse
import statistics
import time
from itertools import product

import numpy as np
from scipy import stats

import montmort as mm

METHODS = {"pmf": "pmf", "cdf": "cdf", "logpmf": "logpmf", "icdf": "ppf"}
SPREADS = 4


def between(rng, low, high):
    """Log-uniform, to three digits, as someone would type it."""
    return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.3g}")


def binomial(rng, large):
    n = int(between(rng, 1e6, 1e12) if large else between(rng, 10, 1000))
    p = round(rng.uniform(0.02, 0.98), 3)
    return lambda: mm.Binomial(n, p), lambda name, x: getattr(stats.binom, name)(x, n, p)


def poisson(rng, large):
    rate = between(rng, 1e5, 1e11) if large else between(rng, 0.5, 200)
    return lambda: mm.Poisson(rate), lambda name, x: getattr(stats.poisson, name)(x, rate)


def hypergeometric(rng, large):
    # SciPy takes minutes for 1,000 quantiles of a population much past this.
    size = int(between(rng, 3e4, 3e5) if large else between(rng, 30, 1000))
    counts = size, *(int(size * share) for share in rng.uniform(0.1, 0.9, 2))
    return (
        lambda: mm.Hypergeometric(*counts),
        lambda name, x: getattr(stats.hypergeom, name)(x, *counts),
    )


def uniform(rng, large):
    n = int(between(rng, 1e6, 1e15) if large else between(rng, 2, 100))
    return lambda: mm.DiscreteUniform(n), lambda name, x: getattr(stats.randint, name)(x, 0, n)


def table(rng, large):
    rows = int(between(rng, 300, 3000) if large else between(rng, 3, 20))
    values = np.sort(rng.choice(3 * rows, rows, replace=False))
    chances = rng.dirichlet(np.ones(rows))
    mapping = dict(zip(values.tolist(), chances.tolist(), strict=True))
    return (
        lambda: mm.Finite(mapping),
        lambda name, x: getattr(stats.rv_discrete(values=(values, chances)), name)(x),
    )


def arguments(rng, law, method, count):
    """Levels, or points scattered evenly over the support to four deviations from the mean."""
    if method == "icdf":
        found = rng.random(count)
    else:
        (low, high), mean, spread = law.support(), law.mean(), SPREADS * law.standard_deviation()
        found = rng.integers(max(int(mean - spread), low), min(int(mean + spread), high) + 1, count)
    return found.item() if count == 1 else found


def timed(call):
    """The result, and the least CPU time of up to 15 calls; of fewer, if they are slow.

    So the imports and tables of a first call are not counted, on either side.
    """
    times = []
    while len(times) < 15 and sum(times[1:]) < 0.01 and sum(times) < 0.3:
        start = time.process_time()
        result = call()
        times.append(time.process_time() - start)
    return result, min(times)


def measure(rng, family, large, method, count):
    build, peer = family(rng, large)
    x = arguments(rng, build(), method, count)
    finish = float if count == 1 else np.asarray
    ours, our_time = timed(lambda: finish(getattr(build(), method)(x)))
    theirs, their_time = timed(lambda: peer(METHODS[method], x))
    # SciPy keeps few digits for a large law, or gives NaN. This shows only that the calls match.
    np.testing.assert_allclose(ours, np.where(np.isnan(theirs), ours, theirs), rtol=1e-2, atol=1e-3)
    return our_time, their_time


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=np.random.default_rng().integers(10**6))
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--only", default="", help="time only the calls whose names hold this")
    options = parser.parse_args()
    rng, speedups, worst = np.random.default_rng(options.seed), [], (np.inf, "")
    print(f"Seed {options.seed}\n\n| Call | montmort | scipy.stats | Speed-up |\n|---|---|---|---|")
    families = binomial, poisson, hypergeometric, uniform, table
    for family, large, method, count in product(families, (False, True), METHODS, (1, 1000)):
        name = f"{'large' if large else 'small'} {family.__name__}, {method} at {count:,}"
        if options.only not in name:
            continue
        pairs = [measure(rng, family, large, method, count) for _ in range(options.draws)]
        ratios = [theirs / ours for ours, theirs in pairs]
        speedups.append(statistics.median(ratios))
        worst = min(worst, (min(ratios), name))
        ours, theirs = (1e6 * statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"| {name} | {ours:,.0f} µs | {theirs:,.0f} µs | {speedups[-1]:.2f}x |", flush=True)
    print(f"\nGeometric mean of {len(speedups)} calls: {statistics.geometric_mean(speedups):.2f}x")
    print(f"Worst single draw: {worst[0]:.2f}x, for {worst[1]}")


if __name__ == "__main__":
    main()
