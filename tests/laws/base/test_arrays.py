"""Every route through an array gives the very double that the certified scalar does."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import montmort as mm
from montmort.laws.base import mass_runs
from montmort.real import working_precision

AT_POINTS = ("pmf", "cdf", "ccdf", "logpmf", "logcdf", "logccdf")


def random_law(rng):
    size = 10 ** rng.uniform(0.5, rng.choice([4, 8, 19, 29]))
    share = Fraction(f"{rng.choice([rng.uniform(0.01, 0.99), 10 ** rng.uniform(-9, 0)]):.6g}")
    return rng.choice(
        [
            mm.Binomial(int(size), rng.choice([share, 1 - share])),
            mm.Poisson(Fraction(f"{size / 100:.5g}")),
            mm.Hypergeometric(int(size), int(int(size) * share), int(size * rng.uniform(0, 0.99))),
            mm.DiscreteUniform(int(size)),
            mm.Geometric(Fraction(f"{1 / size:.3g}")),
        ]
    )


@pytest.mark.parametrize("seed", range(60))
def test_scattered_points(seed):
    rng = random.Random(seed)
    law = random_law(rng)
    reach = rng.choice([1, 4, 45, 3000]) * (float(law.standard_deviation()) + 1)
    ks = [int(law.mean()) + int(rng.uniform(-reach, reach)) for _ in range(rng.choice([3, 12, 90]))]
    for name in AT_POINTS:
        method = getattr(law, name)
        expected = [float(method(k)).hex() for k in ks[:12]]
        assert [x.hex() for x in method(ks).tolist()[:12]] == expected, (law, name)
    levels = [0.25, 0.3, *(rng.random() ** rng.choice([1, 30]) for _ in range(8))]
    for q, k, top in zip(
        levels, law.icdf(levels).tolist(), law.iccdf(levels).tolist(), strict=True
    ):
        assert law.cdf(k - 1) < q <= law.cdf(k)
        assert law.ccdf(top) <= q < law.ccdf(top - 1)
        assert (k, top) == (law.icdf(q), law.iccdf(q))


@pytest.mark.parametrize(
    "law",
    [mm.Poisson(200_000), mm.Binomial(10**11, 0.3), mm.Hypergeometric(10**25, 10**24, 10**20)],
)
def test_the_polynomials_leave_few_points_in_doubt(law):
    ks = np.array([law.median() + int(z * law.standard_deviation()) for z in range(-36, 37)])
    terms = law._central_ratios
    with working_precision(mass_runs.BITS), np.errstate(all="ignore"):
        for logarithm in (False, True):
            assert np.isnan(mass_runs.scattered_masses(law, terms, ks, logarithm)).sum() < 2
            assert np.isnan(mass_runs.scattered_tails(law, terms, ks, True, logarithm)).sum() < 2


@pytest.mark.parametrize(
    "law",
    [
        mm.Binomial(150, 0.3),
        mm.Poisson(40),
        mm.Geometric(0.1),
        mm.DiscreteUniform(1),
        mm.FixedPoints(12),
        mm.Binomial(150, 0.3) - 200,
    ],
)
@pytest.mark.parametrize(("start", "stop"), [(-250, 250), (-600, -400), (3, 140), (200, 400)])
def test_a_sorted_table_is_the_same_as_one_out_of_order(law, start, stop):
    ks = np.arange(start, stop)
    for name in AT_POINTS:
        method = getattr(law, name)
        assert method(ks).tobytes() == method(ks[::-1])[::-1].tobytes(), name
        assert method(ks / 2 + ks).tobytes() == method((ks / 2 + ks)[::-1])[::-1].tobytes(), name
    assert ks.tolist() == list(range(start, stop))


@pytest.mark.parametrize(
    ("law", "start"),
    [
        (mm.Poisson(30_000), 28_000),
        (mm.Poisson("1e-3"), 10**17),
        (mm.Poisson(10**29), 10**29),
        pytest.param(mm.Poisson(3), 10**270, id="far out"),
        pytest.param(mm.Poisson(3), 10**400, id="past the doubles"),
        (mm.Binomial(10**6, 0.3), 10**6 - 30_000),
        (mm.Binomial(10**30, "1e-25"), 99_000),
        (mm.Hypergeometric(10**9, 10**8, 10**7), 5 * 10**6),
    ],
)
def test_a_long_run_of_logs(law, start):
    ks = range(start, start + 3000)
    expected = [float(law.logpmf(k)) for k in ks[::37]]
    assert law.logpmf(ks)[::37].tolist() == expected


@pytest.mark.parametrize("name", ["pmf", "logpmf", "cdf", "logccdf"])
def test_very_many_scattered_points(name):
    law = mm.Binomial(10**13, 0.3)
    ks, method = law.sample(70_001, rng=1), getattr(law, name)
    assert method(ks)[::1000].tolist() == [float(method(k)) for k in ks[::1000].tolist()]


@pytest.mark.parametrize(
    "law", [mm.NegativeBinomial(5, "1/100"), mm.Poisson(500), mm.Binomial(10**6, "1/3")]
)
def test_a_quantile_at_a_level_that_no_double_is_provably_nearest_to(law):
    normal, midway = mm.Normal(0, 1), Fraction(1, 4) + Fraction(1, 2**55)
    assert law.icdf(3 * normal.cdf(normal.icdf("1/3")) * midway) == law.icdf(midway)


def test_a_log_that_underflows_keeps_its_sign():
    for ks in ([500], range(500), range(150, 50_000, 999)):
        assert math.copysign(1, mm.Poisson(1).logcdf(ks)[-1]) == -1
    assert mm.Binomial(3, 0.5).logcdf([3])[0].hex() == "0x0.0p+0"


@pytest.mark.parametrize("n", [10, 1000, 10**15, 2**62 - 1, 10**25])
def test_uniform_quantiles_at_typed_and_computed_levels(n):
    levels = [*np.linspace(0, 1, 41), 1 / 3, 1e-11, 1.23456789012e-7, 1e-30, 0.999999999999]
    law = mm.DiscreteUniform(n)
    assert law.icdf(levels).tolist() == [law.icdf(q) for q in levels]
    assert law.iccdf(np.array(levels)).tolist() == [law.iccdf(q) for q in levels]


def test_a_narrow_float_means_what_its_scalar_does():
    assert mm.DiscreteUniform(10).icdf(np.float32([0.3])).tolist() == [2]
    assert mm.Finite({0.3: 1}).pmf(np.float32([0.3])).tolist() == [1]


@pytest.mark.parametrize("law", [mm.Binomial(5000, 0.3), mm.Hypergeometric(9000, 3000, 4000)])
def test_a_long_value_hashes_as_its_fraction(law):
    k = law.median() + 7
    for x in (law.cdf(k), law.ccdf(k), law.pmf(k), -law.cdf(k - 20) / 3, law.ccdf(k) ** 2):
        assert hash(x) == hash(x.fraction())


def test_the_first_draws_are_those_of_the_table():
    rng, law = np.random.default_rng(3), mm.Binomial(100, 0.3)
    assert [law.sample(rng=rng) for _ in range(9)] == law.sample(9, rng=3).tolist()
