"""The geometric, negative binomial, beta-binomial and Poisson binomial laws."""

import math
import pickle
import random
from fractions import Fraction
from itertools import accumulate

import mpmath
import numpy as np
import pytest
import sympy

import montmort as mm


def typed(rng, low, high):
    return Fraction(f"{10 ** rng.uniform(low, high):.4g}")


def mpf(x):
    return mpmath.mpf(x.numerator) / x.denominator


def negative_binomial(rng):
    r, p = rng.choice([typed(rng, -3, 2), Fraction(rng.randint(1, 30))]), typed(rng, -1.3, -0.01)
    masses = [mpmath.binomial(k + mpf(r) - 1, k) * mpf(1 - p) ** k for k in range(200)]
    return mm.NegativeBinomial(r, p), [mass * mpf(p) ** mpf(r) for mass in masses]


def geometric(rng):
    p = typed(rng, -3, -0.01)
    return mm.Geometric(p), [mpf(p) * mpf(1 - p) ** k for k in range(200)]


def beta_binomial(rng):
    n, (a, b) = rng.randint(1, 150), rng.choice([(typed(rng, -3, 3), typed(rng, -3, 3)), (2, 5)])
    scale = mpmath.beta(mpf(a), mpf(b))
    return mm.BetaBinomial(n, a, b), [
        mpmath.binomial(n, k) * mpmath.beta(k + mpf(a), n - k + mpf(b)) / scale
        for k in range(n + 1)
    ]


def poisson_binomial(rng):
    chances, masses = [typed(rng, -4, -0.001) for _ in range(rng.randint(1, 40))], [1]
    for p in chances:
        masses = [
            x * mpf(1 - p) + y * mpf(p) for x, y in zip([*masses, 0], [0, *masses], strict=True)
        ]
    return mm.PoissonBinomial(chances), masses


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("family", [negative_binomial, geometric, beta_binomial, poisson_binomial])
def test_random_parameters_agree_with_mpmath(family, seed):
    rng = random.Random(seed)
    with mpmath.workdps(450):
        law, masses = family(rng)
        below = list(accumulate(masses))
        for k in rng.choices(range(len(masses) - 1), k=4):
            for name, true in (("pmf", masses[k]), ("cdf", below[k]), ("ccdf", 1 - below[k])):
                for method, value in ((name, true), ("log" + name, mpmath.log(true))):
                    found = getattr(law, method)(k)
                    assert abs(mpmath.mpf(found.digits(50)) / value - 1) < 1e-49, (law, method, k)
                    assert getattr(law, method)(range(len(masses)))[k] == float(found)
            assert law.icdf(law.cdf(k)) == law.iccdf(law.ccdf(k)) == k
        if law.support()[1] < math.inf:
            mean = mpmath.fdot(masses, range(len(masses)))
            spread = mpmath.fdot(masses, [(k - mean) ** 2 for k in range(len(masses))])
            assert mpmath.almosteq(mpmath.mpf(law.mean()), mean, 1e-100)
            assert mpmath.almosteq(mpmath.mpf(law.variance()), spread, 1e-100)
            assert sum(law.table().values()) == 1
    assert pickle.loads(pickle.dumps(law)) == law


def test_special_cases_are_other_laws():
    pairs = [
        (mm.NegativeBinomial(1, "1e-18"), mm.Geometric("1e-18"), 7 * 10**17),
        (mm.BetaBinomial(10**18, 1, 1), mm.DiscreteUniform(10**18 + 1), 10**17),
        (mm.PoissonBinomial([0, "1/3", 1] * 300), mm.Binomial(300, "1/3") + 300, 390),
    ]
    for law, same, k in pairs:
        assert law.support() == same.support()
        assert (law.mean(), law.variance()) == (same.mean(), same.variance())
        for name in ("pmf", "cdf", "logccdf"):
            assert getattr(law, name)(k).digits(50) == getattr(same, name)(k).digits(50)
        for q in (0, "1e-300", 0.123, "1/2", 1):
            assert (law.icdf(q), law.iccdf(q)) == (same.icdf(q), same.iccdf(q))


def test_a_vast_beta_binomial_is_close_to_its_beta_law():
    n = 10**24
    with mpmath.workdps(40):
        limit = mpmath.betainc(0.5, 2.25, 0, 0.125, regularized=True)
        assert abs(mpmath.mpf(mm.BetaBinomial(n, 0.5, 2.25).cdf(n // 8)) - limit) < 1e-23


@pytest.mark.parametrize(
    "law",
    [
        mm.Geometric(1),
        mm.NegativeBinomial(2.5, 1),
        mm.BetaBinomial(0, 2, 0.5),
        mm.PoissonBinomial([]),
        mm.PoissonBinomial([0, 0]),
    ],
    ids=repr,
)
def test_a_sure_thing(law):
    assert (law.support(), law.mean(), law.variance(), law.median()) == ((0, 0), 0, 0, 0)
    assert law.pmf([0, 1]).tolist() == law.ccdf([-1, 0]).tolist() == [1, 0]
    assert law.sample(3, rng=0).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    "law",
    [
        mm.Geometric(0.3),
        mm.Geometric("1e-22"),
        mm.NegativeBinomial(0.3, 1e-9),
        mm.NegativeBinomial(10**12, 0.4),
        mm.BetaBinomial(10**7, 0.4, 0.7),
        mm.PoissonBinomial([0.1, 0.7, 0.4] * 20),
    ],
    ids=repr,
)
def test_samples_follow_the_law(law):
    assert mm.testing.follows(law.sample(5000, rng=1), law)


def test_symbols():
    a, b, n, k = sympy.symbols("a b n k", positive=True)
    values = {a: sympy.Rational(1, 3), b: sympy.Rational(3, 4), n: 5, k: 2}
    for law, numeric in [
        (mm.Geometric(a), mm.Geometric("1/3")),
        (mm.NegativeBinomial(n, a), mm.NegativeBinomial(5, "1/3")),
        (mm.BetaBinomial(n, a, b), mm.BetaBinomial(5, "1/3", 0.75)),
        (mm.PoissonBinomial([a, b, 0.5]), mm.PoissonBinomial(["1/3", 0.75, 0.5])),
    ]:
        assert law.pmf(k).subs(values) == numeric.pmf(2).fraction()
        assert law.mean().subs(values) == numeric.mean().fraction()
        assert law.variance().subs(values) == numeric.variance().fraction()


@pytest.mark.parametrize(
    ("build", "name"),
    [
        (lambda: mm.Geometric(0), "p"),
        (lambda: mm.NegativeBinomial(0, 0.5), "successes"),
        (lambda: mm.BetaBinomial(3, 1, -1), "b"),
        (lambda: mm.PoissonBinomial([0.5, np.nan]), r"chances\[1\]"),
        (lambda: mm.PoissonBinomial(0.5), "chances"),
        (lambda: mm.PoissonBinomial("0.5"), "chances"),
    ],
)
def test_refusals(build, name):
    with pytest.raises(mm.InvalidArgument, match=f"^{name} must be"):
        build()


def test_far_tails_of_many_trials():
    law, same = mm.PoissonBinomial(["0.3"] * 1500), mm.Binomial(1500, "0.3")
    for k in (1499, 450, 0, 1100, 37, 451):
        for name in ("pmf", "cdf", "ccdf"):
            assert getattr(law, name)(k).digits(30) == getattr(same, name)(k).digits(30)
    for name in ("pmf", "logpmf", "logccdf"):
        assert getattr(law, name)(range(1501)).tolist() == getattr(same, name)(range(1501)).tolist()


def test_a_negative_binomial_tail_past_the_range_of_a_double():
    law, k = mm.NegativeBinomial(2.5, 0.5), 10**400
    assert (law.ccdf(k) / law.pmf(k)).digits(300) == "1." + "0" * 299
    assert law.iccdf(law.ccdf(k) * 1.1) == k


def test_draws_of_hundreds_of_bits():
    draws = mm.NegativeBinomial(10**80, "1/2").sample(2000, rng=1)
    scores = [(x - 10**80) / 2**0.5 / 1e40 for x in draws]
    mm.testing.assert_follows(scores, mm.Normal(0, 1))
    mm.testing.assert_follows([x % 8 for x in draws], mm.DiscreteUniform(8))


@pytest.mark.parametrize("name", ["pmf", "logpmf", "cdf", "ccdf", "logcdf", "logccdf"])
@pytest.mark.parametrize(
    "law", [mm.NegativeBinomial(2.5, 0.05), mm.BetaBinomial(20_000, 0.5, 300.25)], ids=repr
)
def test_long_runs_round_as_their_scalars_do(law, name):
    ks = [0, 1, *random.Random(1).sample(range(20_000), 40), 19_999, 20_000]
    assert getattr(law, name)(ks).tolist() == [float(getattr(law, name)(k)) for k in ks]
