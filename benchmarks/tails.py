"""Time 50-digit tails beside mpmath, and at parameters of 1e18 beside 1e6.

Run it as `python benchmarks/tails.py [SEED]`. Parameters and points are drawn anew for every call,
and each call builds its law. mpmath is given its best form: the small tail, directly. Where it
fails, takes over `PATIENCE` seconds or gets under 35 digits right, the row says so and is left out
of the mean. Times are medians of CPU time.
"""

import math
import random
import signal
import statistics
import sys
import time
from fractions import Fraction

import mpmath
from mpmath import mpf

import montmort as mm

DIGITS, CALLS, PATIENCE = 50, 21, 0.5
SIZES = (1, 10, 100, 10**3, 10**4, 10**6, 10**18)
rng = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else None)


def near(size):
    """A number from `size` to three times that, with three decimal places."""
    return Fraction(rng.randrange(1000 * size, 3000 * size), 1000)


def chance():
    return Fraction(rng.randrange(100, 900), 1000)


def big(x):
    return mpf(x.numerator) / x.denominator


def incomplete_gamma(a, x, upper):
    return mpmath.gammainc(a, *((x, mpmath.inf) if upper else (0, x)), regularized=True)


def incomplete_beta(a, b, x, upper):
    return mpmath.betainc(*((b, a, 0, 1 - x) if upper else (a, b, 0, x)), regularized=True)


def beta_binomial(n, a, b, k, upper):
    if upper:
        a, b, k = b, a, n - k - 1
    mass = mpmath.binomial(n, k) * mpmath.beta(k + a, n - k + b) / mpmath.beta(a, b)
    return mass * mpmath.hyp3f2(1, -k, n - k + b, n - k + 1, 1 - k - a, 1)


def poisson_binomial(chances, k, upper):
    masses = [mpf(1)]
    for p in chances:
        q = 1 - p
        masses = [x * q + y * p for x, y in zip([*masses, 0], [0, *masses], strict=True)]
    return mpmath.fsum(masses[int(k) + 1 :] if upper else masses[: int(k) + 1])


# For each law: its parameters at a size, and mpmath's tail from them, the point and the side.
LAWS = {
    "Uniform": (
        lambda size: (near(size), near(3 * size)),
        lambda low, high, x, upper: (high - x if upper else x - low) / (high - low),
    ),
    "Normal": (
        lambda size: (near(size), near(math.isqrt(size))),
        lambda mean, spread, x, upper: mpmath.ncdf((mean - x if upper else x - mean) / spread),
    ),
    "Exponential": (
        lambda size: (near(size),),
        lambda rate, x, upper: mpmath.exp(-rate * x) if upper else -mpmath.expm1(-rate * x),
    ),
    "Gamma": (
        lambda size: (near(size), near(1)),
        lambda shape, scale, x, upper: incomplete_gamma(shape, x / scale, upper),
    ),
    "ChiSquared": (
        lambda size: (math.ceil(near(size)),),
        lambda degrees, x, upper: incomplete_gamma(degrees / 2, x / 2, upper),
    ),
    "Beta": (lambda size: (near(size), near(size)), incomplete_beta),
    "StudentT": (
        lambda size: (math.ceil(near(size)),),
        lambda n, x, upper: incomplete_beta(n / 2, 0.5, n / (n + x * x), False) / 2,
    ),
    "Geometric": (
        lambda size: (1 / near(5 * size),),
        lambda p, k, upper: (mpmath.exp if upper else lambda t: -mpmath.expm1(t))(
            (k + 1) * mpmath.log1p(-p)
        ),
    ),
    "NegativeBinomial": (
        lambda size: (near(size), chance()),
        lambda successes, p, k, upper: incomplete_beta(successes, k + 1, p, upper),
    ),
    "NegativeBinomial, few successes": (
        lambda size: (near(1), chance() / size),
        lambda successes, p, k, upper: incomplete_beta(successes, k + 1, p, upper),
    ),
    "BetaBinomial, small shapes": (
        lambda size: (math.ceil(near(size)), near(1), near(1)),
        beta_binomial,
    ),
    "BetaBinomial": (lambda size: (math.ceil(near(size)), near(size), near(size)), beta_binomial),
    "PoissonBinomial": (lambda size: ([chance() for _ in range(size + 1)],), poisson_binomial),
}


def build(name, parameters):
    return getattr(mm, name.partition(",")[0])(*parameters)


def draw(name, size):
    """Parameters, a point at a level between 0.4 and 1e-12, and the side of its small tail."""
    while True:
        parameters, upper = LAWS[name][0](size), rng.random() < 0.5
        law = build(name, parameters)
        level = Fraction(f"{0.4 * 10 ** -(12 * rng.random() ** 2):.3g}")
        x = law.iccdf(level) if upper else law.icdf(level)
        if isinstance(x, mm.Real):
            x = Fraction(x.digits(15))
        elif upper:
            x -= 1
        if 0 < law.cdf(x) < 1:
            return parameters, x, upper


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def ours(name, parameters, x, upper):
    law = build(name, parameters)
    return (law.ccdf(x) if upper else law.cdf(x)).digits(DIGITS)


def theirs(name, parameters, x, upper):
    with mpmath.workdps(DIGITS):
        numbers = [list(map(big, each)) if type(each) is list else big(each) for each in parameters]
        return str(LAWS[name][1](*numbers, big(x), upper))


def give_up(*_):
    raise TimeoutError


def their_time(name, cases, answers):
    """mpmath's median time, or else why there is none."""
    times = []
    for case, answer in zip(cases, answers, strict=True):
        signal.setitimer(signal.ITIMER_REAL, PATIENCE)
        try:
            found, seconds = timed(theirs, name, *case)
        except TimeoutError:
            return f"over {PATIENCE} s"
        except (ValueError, ArithmeticError, mpmath.libmp.NoConvergence):
            return "fails"
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        if not abs(mm.Real(found) / mm.Real(answer) - 1) < 1e-35:
            return "under 35 digits"
        times.append(seconds)
    return statistics.median(times)


def main():
    signal.signal(signal.SIGALRM, give_up)
    ratios, growth = {}, {}
    print("| Law | Size | montmort | mpmath | Ratio |\n|---|---|---|---|---|")
    for name in LAWS:
        times = {}
        for size in SIZES[:3] if name == "PoissonBinomial" else SIZES:
            cases = [draw(name, size) for _ in range(CALLS)]
            answers, seconds = zip(*(timed(ours, name, *case) for case in cases), strict=True)
            times[size], peer = statistics.median(seconds), their_time(name, cases, answers)
            if not isinstance(peer, str):
                ratios.setdefault(name, []).append(peer / times[size])
                peer = f"{peer * 1000:.3g} ms | {ratios[name][-1]:.1f}x"
            print(f"| {name} | {size:.0e} | {times[size] * 1000:.3g} ms | {peer} |", flush=True)
        if 10**18 in times:
            growth[name] = times[10**18] / times[10**6]
    print("\n| Law | Speed beside mpmath | Cost at 1e18 over 1e6 |\n|---|---|---|")
    for name, found in ratios.items():
        cost = f"{growth[name]:.2g}x" if name in growth else ""
        print(f"| {name} | {statistics.geometric_mean(found):.2g}x | {cost} |")
    overall = statistics.geometric_mean(ratio for found in ratios.values() for ratio in found)
    print(f"\nGeometric mean: {overall:.2f}x mpmath's speed (target: at least 2x).")
    print(f"Worst cost at 1e18 over 1e6: {max(growth.values()):.2f}x (target: at most 10x).")


if __name__ == "__main__":
    main()
