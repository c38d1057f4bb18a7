"""Whether montmort.testing keeps its two promises. Prints Markdown.

`alarms` runs every test on correct samples. `named` plants the faults that a pass says it would
have caught, at the sizes that it gives.

    python benchmarks/calibration.py [alarms | named] [RUNS]
"""

import re
import sys

import numpy as np
from power import counts_of, fails, table
from scipy import special, stats

import montmort as mm
from montmort import testing as t

RUNS = next((int(x) for x in sys.argv[1:] if x.isdigit()), 200)
rng = np.random.default_rng()

POISSON, NORMAL, COIN = mm.Poisson(rate=4), mm.Normal(0, 1), mm.DiscreteUniform(n=2)
ZIPF, PLANE = stats.zipf(1.5), stats.multivariate_normal([1, 2], [[2, 0.9], [0.9, 1]])
COUNTS = stats.multinomial(10, [0.2, 0.3, 0.5])
TOKENS = special.softmax(rng.normal(scale=2, size=300))
WEIGHTS, GROUPS = np.arange(1, 9) / 36, np.arange(30) % 3


def orders(n, items, weights=1):
    return np.argsort(rng.exponential(size=(n, items)) / weights)


def decoded(n):
    logits = rng.normal(scale=2, size=(n, 20))
    return np.argmax(logits + rng.gumbel(size=logits.shape), 1), special.softmax(logits, 1)


def on_the_line(samples, alpha):
    """The mean is the very end of the range, so to decide at all is wrong."""
    return t.mean_between(samples, 0.3, None, (0, 1), alpha).outcome == "undecided"


def stays(samples, alpha):
    return not t.departs_from(samples, POISSON, mm.Poisson(rate=8), alpha).passed


def following(draw, law):
    return t.follows, lambda n: (draw(n), law), {}


# A test, its arguments for n correct samples, and its keywords.
CORRECT = {
    "follows, a coin": following(lambda n: rng.integers(2, size=n), COIN),
    "follows, Poisson(4)": following(lambda n: rng.poisson(4, n), POISSON),
    "follows, 1,000 times as many, as counts": following(
        lambda n: counts_of(np.arange(60), POISSON.pmf(range(60)), 1000 * n), POISSON
    ),
    "follows, a table": following(lambda n: rng.choice(300, n, p=TOKENS), mm.Categorical(TOKENS)),
    "follows, a wide range": following(
        lambda n: rng.integers(5000, size=n), mm.DiscreteUniform(n=5000)
    ),
    "follows, a heavy tail": following(lambda n: rng.zipf(1.5, n), ZIPF),
    "follows, continuous": following(lambda n: rng.normal(size=n), NORMAL),
    "follows, to one decimal": following(lambda n: rng.normal(size=n).round(1), NORMAL),
    "follows, widened float16": following(
        lambda n: np.float16(rng.normal(size=n)).tolist(), NORMAL
    ),
    "follows, sorted": following(lambda n: np.sort(rng.poisson(4, n)), POISSON),
    "follows, multinomial": following(lambda n: COUNTS.rvs(n, random_state=rng), COUNTS),
    "follows, vectors": following(lambda n: PLANE.rvs(n, rng), PLANE),
    "has_mean, with bounds": (t.has_mean, lambda n: (rng.random(n) < 0.3, 0.3, (0, 1)), {}),
    "has_mean, with a variance": (
        t.has_mean,
        lambda n: (rng.exponential(size=n), 1),
        {"variance": 1},
    ),
    "mean_between, a wrong verdict": (on_the_line, lambda n: (rng.random(n) < 0.3,), {}),
    "departs_from, a wrong pass": (stays, lambda n: (rng.poisson(4, n),), {}),
    "same_law": (t.same_law, lambda n: rng.poisson(4, (2, n)), {}),
    "are_independent": (t.are_independent, lambda n: (rng.random(n), *rng.poisson(4, (2, n))), {}),
    "is_shuffled, 4 items": (t.is_shuffled, lambda n: (orders(n, 4),), {}),
    "is_shuffled, with groups": (
        t.is_shuffled,
        lambda n: (orders(n, 60),),
        {"groups": np.tile(GROUPS, 2)},
    ),
    "is_bootstrap, with groups": (
        t.is_bootstrap,
        lambda n: (rng.integers(30, size=(n, 30)), 30),
        {"groups": GROUPS},
    ),
    "is_bootstrap, with weights": (
        t.is_bootstrap,
        lambda n: (rng.choice(8, (n, 8), p=WEIGHTS), 8, 8, WEIGHTS),
        {},
    ),
    "are_subsets, with groups": (
        t.are_subsets,
        lambda n: (orders(n, 30)[:, :6], 30, 6),
        {"groups": GROUPS},
    ),
    "are_subsets, with weights": (
        t.are_subsets,
        lambda n: (orders(n, 8, WEIGHTS)[:, :3], 8, 3, WEIGHTS),
        {},
    ),
    "is_sampled_from": (t.is_sampled_from, decoded, {}),
}
SIZES = (20, 1000)


def alarm_rows():
    for name, (test, arguments, keywords) in CORRECT.items():
        counts = np.zeros((len(SIZES), 2), int)
        for row, n in zip(counts, SIZES, strict=True):
            for _ in range(RUNS):
                given = arguments(n)
                # Samples that pass at one alpha pass at any smaller one.
                if fails(test, *given, alpha=0.05, **keywords):
                    row += [1, fails(test, *given, alpha=0.01, **keywords)]
        yield name, *(f"{five} and {one}" for five, one in counts)


def named(evidence, pattern):
    """The figures in the fault that a pass names."""
    caught = evidence.finding().found.partition("would have caught")[2]
    return [float(figure.rstrip(".")) for figure in re.search(pattern, caught).groups()]


def raised(pmf, at, to):
    return np.where(np.arange(len(pmf)) == at, to, pmf * (1 - to) / (1 - pmf[at]))


def named_faults():
    """Each is a name, and a trial that returns evidence on fresh faulty samples."""
    n, die = 2000, mm.DiscreteUniform(n=6)
    passed = t.follows(rng.integers(6, size=n), die)
    (gap,) = named(passed, r"error of (\S+) in the cdf")
    moved = np.full(6, 1 / 6) + np.repeat([gap, -gap], 3) / 3
    yield "follows: the cdf", lambda: t.follows(rng.choice(6, n, p=moved), die)
    value, rate = named(passed, r"value of (\d) having probability (\S+)")
    loaded = raised(np.full(6, 1 / 6), int(value), rate)
    yield "follows: one value", lambda: t.follows(rng.choice(6, n, p=loaded), die)
    (stray,) = named(passed, r"impossible values having probability (\S+)")
    strays = np.append(np.full(6, (1 - stray) / 6), stray)
    yield "follows: impossible values", lambda: t.follows(rng.choice(7, n, p=strays), die)

    (gap,) = named(t.follows(rng.normal(size=n).round(1), NORMAL), r"error of (\S+) in the cdf")
    shift = 2 * special.ndtri(0.5 + gap / 2)
    yield (
        "follows, to one decimal: the cdf",
        lambda: t.follows(rng.normal(shift, 1, n).round(1), NORMAL),
    )
    values, size = np.arange(-600, 601) / 100, t.samples_needed(0.002)
    pmf = np.diff(special.ndtr(values[:-1] + 0.005 - 0.00502), prepend=0, append=1)
    yield (
        "samples_needed(0.002), to two decimals",
        lambda: t.follows(counts_of(values, pmf, size), NORMAL),
    )

    (apart,) = named(t.same_law(*rng.integers(2, size=(2, n))), r"gap of (\S+) between")
    yield (
        "same_law: the cdf",
        lambda: t.same_law(*(rng.random(n) < 0.5 + s * apart / 2 for s in (1, -1))),
    )

    def pinned(rate, items, size):
        """Orders in which item 0 is among the first `size` with this chance."""
        rest = 1 + orders(500, items - 1)
        places = np.where(
            rng.random(500) < rate, rng.integers(size, size=500), rng.integers(size, items, 500)
        )
        return np.array([np.insert(row, at, 0) for row, at in zip(rest, places, strict=True)])

    (first,) = named(t.is_shuffled(orders(500, 10)), r"position 0 having probability (\S+)")
    yield "is_shuffled: one place", lambda: t.is_shuffled(pinned(first, 10, 1))
    (held,) = named(t.are_subsets(orders(500, 10)[:, :3], 10, 3), r"having probability (\S+)")
    yield "are_subsets: one item", lambda: t.are_subsets(pinned(held, 10, 3)[:, :3], 10, 3)

    (share,) = named(
        t.is_bootstrap(rng.integers(20, size=(200, 20)), 20), r"row 0 having probability (\S+)"
    )

    def whole_resamples():
        is_stuck = rng.random((200, 1)) < (share - 0.05) / 0.95
        return t.is_bootstrap(rng.integers(20, size=(200, 20)) * ~is_stuck, 20)

    yield "is_bootstrap: one row, in whole resamples", whole_resamples

    rows = np.tile([0.5, 0.3, 0.2], (n, 1))
    (lift,) = named(t.is_sampled_from(rng.choice(3, n, p=rows[0]), rows), r"by (\S+) on average")
    greedy = raised(rows[0], 0, 0.5 + lift)
    yield (
        "is_sampled_from: the likeliest",
        lambda: t.is_sampled_from(rng.choice(3, n, p=greedy), rows),
    )


def named_rows():
    for name, trial in named_faults():
        runs = 10 * RUNS if "impossible" in name else RUNS
        caught = sum(fails(trial) for _ in range(runs))
        yield name, f"{caught:,} of {runs:,}", f"{caught / runs:.1%}"


if __name__ == "__main__":
    if "named" not in sys.argv:
        columns = ["test", *(f"{n:,} samples" for n in SIZES)]
        table(f"False alarms in {RUNS:,} runs, at α = 0.05 and 0.01", columns, alarm_rows())
    if "alarms" not in sys.argv:
        table("Faults that a pass names", ["fault", "caught", "share"], named_rows())
