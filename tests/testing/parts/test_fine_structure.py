import numpy as np
import pytest
from scipy import special, stats

import montmort as mm
from montmort.testing import assert_follows, follows

TWO_PEAKS = stats.Mixture([stats.Normal(mu=-30), stats.Normal(mu=30)])


def draw(law, n, rng):
    return law.rvs(n, random_state=rng) if hasattr(law, "rvs") else law.sample(n, rng=rng)


@pytest.mark.parametrize(
    ("law", "wild"),
    [
        (mm.Normal(0, 1), 12.0),
        (stats.laplace(), -80.0),
        (stats.t(30), 1000.0),
        (stats.lognorm(1), 1e-9),
        (stats.gamma(50), 0.0),
        (TWO_PEAKS, 0.5),
        (mm.Poisson(rate=4), 60),
        (mm.Poisson(rate=10**8), 10**8 - 200_000),
        (stats.skellam(3, 5), 90),
        (stats.geom(1e-6), 10**8),
    ],
)
def test_one_wild_value(law, wild, rng):
    samples = draw(law, 20_000, rng)
    assert_follows(samples, law)
    samples[77] = wild
    assert not follows(samples, law)


@pytest.mark.parametrize(
    ("law", "top"),
    [
        (stats.norm(), 3.3),
        (stats.cauchy(), 500),
        (stats.geom(1e-7), 7 * 10**7),
        (stats.zipf(1.5), 10**6),
    ],
)
def test_a_clipped_tail(law, top, rng):
    with pytest.raises(AssertionError, match=f"the one value {top} was seen"):
        assert_follows(np.minimum(draw(law, 40_000, rng), top), law)


@pytest.mark.parametrize(
    "law",
    [
        stats.geom(1e-6),
        stats.dlaplace(1e-4),
        stats.nbinom(0.5, 1e-5),
        stats.logser(1 - 1e-5),
        stats.yulesimon(0.8),
        stats.betabinom(10**4, 0.5, 0.5),
    ],
)
def test_remainders_of_any_wide_law(law, rng):
    samples = draw(law, 20_000, rng)
    assert_follows(samples, law)
    odd = np.where((abs(samples) > 100) & (samples < law.support()[1]), samples | 1, samples)
    with pytest.raises(AssertionError, match=r"(odd|even) value|remainder"):
        assert_follows(odd, law)


@pytest.mark.parametrize("fault", ["top-k", "temperature"])
def test_a_large_table_is_tested_in_order_of_probability(fault, rng):
    logits = rng.permutation(-np.log(np.arange(1, 5001)))
    law = mm.Categorical(special.softmax(logits))
    assert_follows(rng.choice(5000, 3000, p=special.softmax(logits)), law)
    bent = np.where(logits > -np.log(4000), logits, -np.inf) if fault == "top-k" else logits / 0.92
    with pytest.raises(AssertionError, match=r"likel"):
        assert_follows(rng.choice(5000, 3000, p=special.softmax(bent)), law)
