import numpy as np
import pytest
from scipy import signal, stats

import montmort as mm
from montmort.testing import assert_follows, follows

COIN, DIE, NORMAL = mm.DiscreteUniform(n=2), mm.DiscreteUniform(n=6), stats.norm()
UNIFORM, WIDE = stats.uniform(), mm.DiscreteUniform(n=1000)


def echo(rng, n, lag, weight):
    z = rng.normal(size=n + lag)
    return (z[lag:] + weight * z[:-lag]) / np.hypot(1, weight)


def reused(rng, samples, lag, rate):
    at = lag + np.flatnonzero(rng.random(len(samples) - lag) < rate)
    samples[at] = samples[at - lag]
    return samples


def copied(samples, start, to, size):
    samples[to : to + size] = samples[start : start + size]
    return samples


def congruential(multiplier, increment, modulus, n):
    states = [12345]
    for _ in range(n):
        states.append((multiplier * states[-1] + increment) % modulus)
    return np.array(states[1:])


def third_from_two(rng, n):
    bits = rng.integers(2, size=(n, 3))
    bits[:, 2] = bits[:, 0] ^ bits[:, 1]
    return bits.ravel()


def half_sorted(rng, n):
    x = rng.normal(size=n)
    return x[np.argsort(x + 12 * rng.normal(size=n))]


FAULTS = {
    "workers": (
        lambda r: np.repeat(r.normal(size=(40, 1, 32)), 8, 1).ravel(),
        NORMAL,
        "each batch of 32 appears 8 times",
    ),
    "two workers": (
        lambda r: np.repeat(r.integers(6, size=(50, 1, 7)), 2, 1).ravel(),
        DIE,
        "each batch of 7 appears 2 times",
    ),
    "each twice": (
        lambda r: np.repeat(r.random(200), 2),
        UNIFORM,
        "each one of the samples appears 2 times",
    ),
    "a short period": (lambda r: np.arange(600) % 6, DIE, "start again after 6;"),
    "a chain": (
        lambda r: signal.lfilter([0.995], [1, -0.1], r.normal(size=20_000)),
        NORMAL,
        "neighbouring samples have a correlation",
    ),
    "a far echo": (lambda r: echo(r, 50_000, 12_345, 0.1), NORMAL, "12,345 apart"),
    "a far echo in a long run": (
        lambda r: (echo(r, 1_200_000, 700_001, 0.1) > 0) * 1,
        COIN,
        "700,001 apart",
    ),
    "antithetic pairs": (
        lambda r: np.outer(r.normal(size=300), [1, -1]).ravel(),
        NORMAL,
        "correlation of -0",
    ),
    "an antithetic half": (
        lambda r: np.outer([1, -1], r.normal(size=300)).ravel(),
        NORMAL,
        "300 apart",
    ),
    "sizes that linger": (
        lambda r: abs(echo(r, 30_000, 3, 1)) * r.choice([-1, 1], 30_000),
        NORMAL,
        "distances from the median",
    ),
    "a copied stretch": (
        lambda r: copied(r.integers(2, size=50_000), 100, 31_000, 120),
        COIN,
        "repeat those from position",
    ),
    "a copied stretch in a long run": (
        lambda r: copied(r.integers(6, size=10**6), 5, 900_000, 300),
        DIE,
        "repeat those from position",
    ),
    "a copied last batch": (
        lambda r: copied(r.random(5000), 0, 4984, 16),
        UNIFORM,
        "the 16 samples from position 4,984",
    ),
    "a stale value": (
        lambda r: reused(r, r.integers(1000, size=30_000), 1, 0.005),
        WIDE,
        "neighbouring samples were equal",
    ),
    "a stale slot": (
        lambda r: reused(r, r.integers(1000, size=30_000), 32, 0.01),
        WIDE,
        "samples 32 apart were equal",
    ),
    "bags": (
        lambda r: r.random((300, 1000)).argsort().ravel()[:-500],
        WIDE,
        "equal 0 times|equal [12] time",
    ),
    "rare events in bursts": (
        lambda r: np.repeat(r.random(30_000) < 0.002, 2)[1:],
        mm.Binomial(n=1, p=0.002),
        "neighbouring",
    ),
    "a parity bit": (lambda r: third_from_two(r, 2000), COIN, "foretold"),
    "RANDU": (
        lambda r: congruential(65539, 0, 2**31, 100_000) / 2**31,
        UNIFORM,
        "foretold from the 2 before",
    ),
    "low bits that cycle": (
        lambda r: congruential(1103515245, 12345, 2**31, 2000),
        mm.DiscreteUniform(n=2**31),
        "lowest bits",
    ),
    "a drift": (lambda r: half_sorted(r, 40_000), NORMAL, "changes from one part"),
    "copies in any order": (
        lambda r: r.permutation(np.append(x := r.normal(size=5000), x[:50])),
        NORMAL,
        "repeat another",
    ),
    "strata": (
        lambda r: r.permutation(np.arange(1000) + r.random(1000)) / 1000,
        UNIFORM,
        "fit too well",
    ),
    "quantiles": (lambda r: NORMAL.ppf((np.arange(500) + 0.5) / 500), NORMAL, "fit too well"),
    "no replacement": (
        lambda r: r.choice(10**6, 20_000, replace=False),
        mm.DiscreteUniform(n=10**6),
        "too evenly",
    ),
    "rounded expectations": (
        lambda r: {k: round(1e6 * stats.poisson.pmf(k, 9)) for k in range(40)},
        mm.Poisson(rate=9),
        "fit too well",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_caught_and_named(name, rng):
    draw, law, message = FAULTS[name]
    with pytest.raises(AssertionError, match=message):
        assert_follows(draw(rng), law)


@pytest.mark.parametrize("n", [40, 1000, 200_000])
@pytest.mark.parametrize(
    "form", [np.asarray, np.uint8, np.float32, lambda x: x.astype(object), iter]
)
def test_independent_samples_pass_in_any_form(n, form, rng):
    assert "no repeats" in str(assert_follows(form(rng.poisson(4, n)), mm.Poisson(rate=4)))


@pytest.mark.parametrize("step", [1, -1])
def test_sorted_samples_are_tested_as_counts(step, rng):
    samples = np.sort(rng.normal(size=5000))[::step]
    assert "tested as counts" in str(assert_follows(samples, NORMAL))
    assert not follows(samples + 0.3, NORMAL)


def test_labels(rng):
    law = mm.Categorical({"sun": 5, "rain": 3, ("hail", 2): 1})
    samples = law.sample(3000, rng=rng).tolist()
    assert_follows(samples, law)
    assert "tested as counts" in str(assert_follows(sorted(samples, key=str), law))
    assert "start again after 1,500" in str(follows(samples[:1500] * 2, law))
    assert "'snow' is impossible" in str(follows([*samples, "snow"], law))
    assert "'rain' or ('hail', 2) was seen 800 times" in str(
        follows({"sun": 100, "rain": 600, ("hail", 2): 200}, law)
    )


@pytest.mark.parametrize("size", [32, 100])
def test_a_slight_tie_among_all_of_a_batch(size, rng):
    law, x = mm.Normal(0, 1), rng.normal(size=(400, size))
    centred = (x - x.mean(axis=1, keepdims=True)) * (size / (size - 1)) ** 0.5
    assert f"batches of {size} samples are too alike" in follows(centred.ravel(), law).objections[0]


def test_a_batch_that_shares_a_random_number(rng):
    samples = 0.99 * rng.normal(size=(100, 256)) + 0.141 * rng.normal(size=(100, 1))
    assert "differ too much" in follows(samples.ravel(), mm.Normal(0, 1)).objections[0]
