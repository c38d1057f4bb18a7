"""Fifty digits of a geometric, negative binomial, beta-binomial or Poisson binomial tail.

Each is timed beside the quickest way that mpmath has to it, on parameters drawn anew on each run,
and then alone at parameters of 10^6 and of 10^18. The law's construction is included.

    python benchmarks/discrete_tails.py [SEED]
"""

import random
import statistics
import sys
from fractions import Fraction

import mpmath
from mpmath import mpf
from ordinary_calls import timed

import montmort as mm

DIGITS = 50


def typed(rng, low, high):
    return Fraction(f"{rng.uniform(low, high):.3g}")


def as_mpf(x):
    return mpf(x.numerator) / x.denominator


def geometric(rng, size):
    p = typed(rng, 0.1, 0.9) / size
    return lambda: mm.Geometric(p), lambda k: -mpmath.expm1((k + 1) * mpmath.log1p(-as_mpf(p)))


def negative_binomial(rng, size):
    r, p = size + typed(rng, 0.1, 0.9), typed(rng, 0.2, 0.8)
    return (
        lambda: mm.NegativeBinomial(r, p),
        lambda k: mpmath.betainc(as_mpf(r), k + 1, 0, as_mpf(p), regularized=True),
    )


def overdispersed(rng, size):
    r, p = typed(rng, 0.5, 9), typed(rng, 0.2, 0.8) / size
    return (
        lambda: mm.NegativeBinomial(r, p),
        lambda k: mpmath.betainc(as_mpf(r), k + 1, 0, as_mpf(p), regularized=True),
    )


def beta_binomial(rng, size, shapes=1):
    n, (a, b) = size, (shapes * typed(rng, 1, 9) + typed(rng, 0.1, 0.9) for _ in range(2))

    def peer(k):
        x, y = as_mpf(a), as_mpf(b)
        mass = mpmath.binomial(n, k) * mpmath.beta(k + x, n - k + y) / mpmath.beta(x, y)
        return mass * mpmath.hyp3f2(1, -k, n - k + y, n - k + 1, 1 - k - x, 1, maxterms=10**7)

    return lambda: mm.BetaBinomial(n, a, b), peer


def sharp_beta_binomial(rng, size):
    return beta_binomial(rng, size, shapes=size)


def poisson_binomial(rng, size):
    chances = [typed(rng, 0.01, 0.99) for _ in range(size)]

    def peer(k):
        masses = [mpf(1)] + [mpf(0)] * k
        for p in map(as_mpf, chances):
            masses = [x + (y - x) * p for x, y in zip(masses, [0, *masses], strict=False)]
        return mpmath.fsum(masses)

    return lambda: mm.PoissonBinomial(chances), peer


def case(rng, family, size, score):
    """Our call and mpmath's, at a point so many deviations below the mean."""
    build, peer = family(rng, size)
    law = build()
    k = max(int(law.mean() - score * law.standard_deviation()), int(law.mean() / 3))
    return lambda: build().cdf(k).digits(DIGITS), lambda: mpmath.nstr(peer(k), DIGITS)


def main(seed):
    rng, speedups = random.Random(seed), []
    mpmath.mp.dps = DIGITS + 5
    families = geometric, negative_binomial, overdispersed, beta_binomial, sharp_beta_binomial
    print(f"Seed {seed}\n\n| Law | Size | montmort | mpmath | Speed-up |\n|---|---|---|---|---|")
    for family in (*families, poisson_binomial):
        for size in (10, 100, 300 if family is poisson_binomial else 2000):
            (ours, our_time), (theirs, their_time) = map(
                timed, case(rng, family, size, rng.random())
            )
            assert mpmath.almosteq(mpf(ours), mpf(theirs), 1e-45)
            speedups.append(their_time / our_time)
            times = f"{1e6 * our_time:,.0f} µs | {1e6 * their_time:,.0f} µs"
            print(f"| {family.__name__} | {size:,} | {times} | {speedups[-1]:.1f}x |")
    print(f"\nGeometric mean: {statistics.geometric_mean(speedups):.1f}x\n")
    print("| Law | Deviations | At 10^6 | At 10^18 | Ratio |\n|---|---|---|---|---|")
    for family in families:
        for score in (0.5, 30):
            small, large = (
                timed(case(random.Random(seed), family, size, score)[0])[1]
                for size in (10**6, 10**18)
            )
            times = f"{1e6 * small:,.0f} µs | {1e6 * large:,.0f} µs"
            print(f"| {family.__name__} | {score} | {times} | {large / small:.1f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else random.randrange(10**6))
