"""Ordinary calls that end in doubles, beside scipy.stats.

Each run draws new parameters and points, so nothing is tuned or cached, and every call includes
the law's construction. SciPy is called in its fastest ordinary way, as `binom.pmf(k, n, p)` with
no frozen law. A figure is the median, over the draws, of the best of a few calls.

    python benchmarks/ordinary_calls.py [--seed N] [--draws N] [--only TEXT] [--continuous]
"""

import argparse
import statistics
import time
from functools import partial
from itertools import product

import numpy as np
from scipy import stats

import montmort as mm

METHODS = {"pmf": "pmf", "cdf": "cdf", "logpmf": "logpmf", "icdf": "ppf"}
CONTINUOUS_METHODS = {"pdf": "pdf", "logpdf": "logpdf", "cdf": "cdf", "ccdf": "sf", "icdf": "ppf"}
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


def negative_binomial(rng, large):
    successes = between(rng, 100, 1e6) if large else between(rng, 0.5, 50)
    p = between(rng, 1e-6, 0.01) if large else round(rng.uniform(0.02, 0.98), 3)
    return (
        lambda: mm.NegativeBinomial(successes, p),
        lambda name, x: getattr(stats.nbinom, name)(x, successes, p),
    )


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


def continuous_laws(rng):
    """Each family with its parameters, and then SciPy's with its own."""
    a, b, size = between(rng, 0.3, 30), between(rng, 0.3, 30), between(rng, 0.01, 100)
    origin, degrees = round(rng.uniform(-10, 10), 2), int(between(rng, 1, 300))
    return [
        (mm.Uniform, (origin, round(origin + size, 4)), stats.uniform, (origin, size)),
        (mm.Normal, (origin, size), stats.norm, (origin, size)),
        (mm.Exponential, (size,), stats.expon, (0, 1 / size)),
        (mm.Gamma, (a, size), stats.gamma, (a, 0, size)),
        (mm.ChiSquared, (degrees,), stats.chi2, (degrees,)),
        (mm.Beta, (a, b), stats.beta, (a, b)),
        (mm.StudentT, (degrees,), stats.t, (degrees,)),
    ]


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
    return compared(lambda: finish(getattr(build(), method)(x)), lambda: peer(METHODS[method], x))


def measure_continuous(rng, row, method):
    """At 1,000 levels, or at as many draws from the law."""
    family, parameters, peer, its_parameters = continuous_laws(rng)[row]
    x = rng.random(1000) if method == "icdf" else family(*parameters).sample(1000, rng=rng)
    return compared(
        lambda: getattr(family(*parameters), method)(x),
        lambda: getattr(peer, CONTINUOUS_METHODS[method])(x, *its_parameters),
    )


def compared(our_call, their_call):
    (ours, our_time), (theirs, their_time) = timed(our_call), timed(their_call)
    # SciPy keeps few digits for a large law, or gives NaN. This shows only that the calls match.
    np.testing.assert_allclose(ours, np.where(np.isnan(theirs), ours, theirs), rtol=1e-2, atol=1e-3)
    return our_time, their_time


def discrete_calls(rng):
    families = binomial, poisson, negative_binomial, hypergeometric, uniform, table
    for family, large, method, count in product(families, (False, True), METHODS, (1, 1000)):
        name = f"{'large' if large else 'small'} {family.__name__}, {method} at {count:,}"
        yield name, partial(measure, rng, family, large, method, count)


def continuous_calls(rng):
    for (row, (family, *_)), method in product(enumerate(continuous_laws(rng)), CONTINUOUS_METHODS):
        yield f"{family.__name__}, {method} at 1,000", partial(measure_continuous, rng, row, method)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=np.random.default_rng().integers(10**6))
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--only", default="", help="time only the calls whose names hold this")
    parser.add_argument("--continuous", action="store_true", help="time those laws' arrays instead")
    options = parser.parse_args()
    rng, speedups, worst = np.random.default_rng(options.seed), [], (np.inf, "")
    print(f"Seed {options.seed}\n\n| Call | montmort | scipy.stats | Speed-up |\n|---|---|---|---|")
    for name, call in (continuous_calls if options.continuous else discrete_calls)(rng):
        if options.only not in name:
            continue
        pairs = [call() for _ in range(options.draws)]
        ratios = [theirs / ours for ours, theirs in pairs]
        speedups.append(statistics.median(ratios))
        worst = min(worst, (min(ratios), name))
        ours, theirs = (1e6 * statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"| {name} | {ours:,.0f} µs | {theirs:,.0f} µs | {speedups[-1]:.2f}x |", flush=True)
    print(f"\nGeometric mean of {len(speedups)} calls: {statistics.geometric_mean(speedups):.2f}x")
    print(f"Worst single draw: {worst[0]:.2f}x, for {worst[1]}")


if __name__ == "__main__":
    main()
