"""The formulas over arrays enclose the certified values, and decide nearly every double."""

import numpy as np
import pytest

import montmort as mm
from montmort.laws.continuous import direct
from montmort.numerics.doubles import typed
from montmort.real import working_precision

LAWS = [
    mm.Uniform(-1, mm.real.sqrt(2)),
    mm.Normal(-3, 0.7),
    mm.Exponential("1e-15"),
    mm.Gamma(0.4, 3),
    mm.ChiSquared(75),
    mm.Beta(2.5, 0.6),
    mm.Beta(3, 900),
    mm.StudentT(1.5),
    mm.StudentT(10**5),
]
each_law = pytest.mark.parametrize("law", LAWS, ids=repr)


@pytest.fixture(autouse=True)
def _many_bits():
    with working_precision(200), np.errstate(all="ignore"):
        yield


@each_law
@pytest.mark.parametrize("upper", [False, True])
def test_the_balls_hold_the_true_values(law, upper):
    x = np.array([float(f"{x:.{6 + i % 12}g}") for i, x in enumerate(law.sample(50, rng=5))])
    z, rate = direct._standardised(law, typed.meant_anywhere(x))
    tails, densities = direct._tails(law, z, upper)
    for found, method in ((tails, law.ccdf if upper else law.cdf), (densities * rate, law.pdf)):
        assert np.median(found.share()) < 2.0**-64
        for row in np.flatnonzero(np.isfinite(found.radius)):
            gap = method(x[row]).ball(120) - found.middle.value[row] - found.middle.correction[row]
            assert abs(gap) <= found.radius[row]


@each_law
def test_few_points_are_left_over(law):
    x, levels = law.sample(1000, rng=6), np.random.default_rng(7).random(1000)
    for upper in (None, False, True):
        for logarithm in (False, True):
            assert np.isnan(direct.values(law, upper, logarithm, x)).sum() < 10
    assert np.isnan(direct.quantiles(law, True, levels)).sum() < 10


@pytest.mark.parametrize("law", [mm.Normal(0, 1), mm.Gamma(0.4, 3), mm.Beta(30, 2)], ids=repr)
def test_a_poor_guess_never_gives_a_wrong_quantile(law, monkeypatch):
    levels = np.random.default_rng(8).random(60)
    true = np.array([float(law.icdf(q)) for q in levels])
    guesses = true * (1 + 2.0 ** -np.linspace(22, 53, levels.size))
    monkeypatch.setattr(direct, "rough_quantiles", lambda *_: guesses)
    found = direct.quantiles(law, False, levels)
    is_kept = ~np.isnan(found)
    assert 10 < is_kept.sum() < 50
    assert found[is_kept].tolist() == true[is_kept].tolist()


def test_a_uniform_law_rounds_its_ties_to_even():
    levels = 0.5 + np.arange(1, 200, 2) / 2**53
    assert direct.quantiles(mm.Uniform(1, 2), False, levels).tolist() == (1 + levels).tolist()
