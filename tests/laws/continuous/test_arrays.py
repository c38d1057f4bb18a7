"""Each entry of an array is the double nearest to what the scalar method gives."""

import math
from fractions import Fraction

import numpy as np
import pytest

import montmort as mm
from montmort.laws.continuous.panels import Panels
from montmort.numerics.doubles.pairs import Pair

LAWS = [
    mm.Uniform("-1/3", 2),
    mm.Uniform(0, 1),
    mm.Normal(-3, 0.7),
    mm.Normal(10**9, mm.real.sqrt(2)),
    mm.Exponential("1e-15"),
    mm.Gamma(0.4, 3),
    mm.Gamma(10**18, 1),
    mm.Beta(2.5, 0.6),
    mm.Beta(10**6, 30),
    mm.StudentT(1.5),
]
each_law = pytest.mark.parametrize("law", LAWS, ids=repr)


def assert_same(method, points):
    expected = np.array([float(method(x)) for x in points.tolist()])
    assert method(points).tobytes() == expected.tobytes()


@each_law
@pytest.mark.parametrize("name", ["pdf", "logpdf", "cdf", "ccdf", "logcdf", "logccdf"])
def test_values(law, name):
    draws = law.sample(60, rng=2)
    typed = [float(f"{x:.11g}") for x in draws[:20]]
    ends = [-math.inf, *map(float, law.support()), 0.0, math.inf]
    assert_same(getattr(law, name), np.concatenate([draws, typed, ends]))


@each_law
@pytest.mark.parametrize("name", ["icdf", "iccdf"])
def test_quantiles(law, name):
    levels = np.random.default_rng(3).random(40)
    edges = [1e-40 * (1 + levels[:6]), 1 - 1e-9 * (1 + levels[:6]), [0, 0.5, 1]]
    assert_same(getattr(law, name), np.concatenate([levels, levels[:10].round(3), *edges]))


@pytest.mark.parametrize("name", ["pdf", "cdf", "ccdf", "logcdf", "logccdf"])
def test_through_the_subnormals_to_signed_zero(name):
    assert_same(getattr(mm.Normal(0, 1), name), np.linspace(37, 39, 150))
    assert_same(getattr(mm.Exponential(1), name), np.arange(690, 760))


@each_law
@pytest.mark.parametrize("is_density", [False, True])
def test_a_panel_is_within_its_bound_and_the_bound_is_tight(law, is_density):
    points = np.unique(law.sample(200, rng=4))
    panels = Panels(law, points, is_density)
    covered = np.flatnonzero(panels.index >= 0)
    assert covered.size > 140
    value, _, error = panels.evaluate(Pair(points[covered]), panels.index[covered])
    assert np.median(error / value.value) < 2.0**-62
    for row in range(0, covered.size, 4):
        panel = panels.index[covered[row]]
        method = law.pdf if is_density else law.ccdf if panels.upper[panel] else law.cdf
        true = method(Fraction(points[covered[row]])) / mm.Real(2) ** int(panels.exponent[panel])
        found = Fraction(value.value[row]) + Fraction(value.correction[row])
        assert abs(true - found) <= Fraction(error[row])


def test_shapes_and_kinds_of_array():
    law = mm.Normal(0, 1)
    grid = np.linspace(-2, 2, 41).round(1)
    assert law.cdf(grid.astype(np.float32)).tolist() == law.cdf(grid).tolist()
    assert law.cdf(grid[1:].reshape(2, 4, 5)).shape == (2, 4, 5)
    assert law.cdf(["1/3", 1]).tolist() == [float(law.cdf("1/3")), float(law.cdf(1))]
    assert law.icdf([]).shape == law.pdf(np.array([])).shape == (0,)


@pytest.mark.parametrize("bad", [math.nan, 1.5, -0.1])
def test_one_bad_level_refuses_the_array(bad):
    with pytest.raises(mm.InvalidArgument):
        mm.Normal(0, 1).icdf([*np.linspace(0.1, 0.9, 30).tolist(), bad])
