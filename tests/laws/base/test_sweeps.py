"""Arrays of parameters give what each law gives alone."""

import math
import pickle

import numpy as np
import pytest
import sympy

import montmort as mm

AT_POINTS = ("pmf", "cdf", "ccdf", "logpmf", "logcdf", "logccdf")


def bits(values):
    return [float(x).hex() for x in values]


@pytest.mark.parametrize("name", AT_POINTS)
@pytest.mark.parametrize(
    ("n", "k"), [(1, 0), (20, 0), (20, 19), (20, 20), (300, 90), (10**5, 31_000)]
)
def test_a_sweep_over_the_chance(n, k, name):
    rng = np.random.default_rng(n)
    near = (k / n + rng.normal(size=12) / math.sqrt(n)).clip(0, 1)
    ps = np.concatenate([np.linspace(0, 1, 21), near, [1e-300, 1e-9, 1 - 1e-9, 1 - 2**-53]])
    expected = [getattr(mm.Binomial(n, p), name)(k) for p in ps]
    assert bits(getattr(mm.Binomial(n, ps), name)(k)) == bits(expected)


@pytest.mark.parametrize("name", AT_POINTS)
@pytest.mark.parametrize("k", [-1, 0, 7, 5000, 10**9])
def test_a_sweep_over_the_rate(k, name):
    near = abs(k + math.sqrt(abs(k) + 1) * np.random.default_rng(abs(k)).normal(size=12))
    rates = np.concatenate([[0, 0.1, 2.5], np.geomspace(1e-13, 1e13, 14), near])
    expected = [getattr(mm.Poisson(rate), name)(k) for rate in rates]
    assert bits(getattr(mm.Poisson(rate=rates), name)(k=k)) == bits(expected)


def test_parameters_and_arguments_broadcast():
    sweep = mm.Hypergeometric(10, successes=[[2], [5]], draws=range(1, 4))
    laws = [mm.Hypergeometric(10, good, draws) for good in (2, 5) for draws in (1, 2, 3)]
    assert [law for row in sweep for law in row] == laws
    assert sweep.mean().ravel().tolist() == [float(law.mean()) for law in laws]
    found = sweep.cdf(np.reshape([0, 1.5], (2, 1, 1)))
    assert found.shape == (2, 2, 3)
    assert found.ravel().tolist() == [float(law.cdf(k)) for k in (0, 1.5) for law in laws]
    assert sweep.icdf("1/2").dtype == np.int64
    assert sweep.is_possible(3).tolist() == [[False] * 3, [False, False, True]]
    assert pickle.loads(pickle.dumps(sweep))[1, 2] == laws[-1]


def test_other_kinds_of_law_and_entry():
    assert mm.Normal([0, 1], 1).cdf(0)[0] == 0.5
    assert mm.Binomial(3, ["1/3", 0.5]).pmf(0).tolist() == [8 / 27, 1 / 8]
    assert mm.Poisson([0, 1]).icdf(1).tolist() == [0, math.inf]
    assert mm.Poisson(np.array([])).cdf(1).shape == (0,)
    assert isinstance(mm.PoissonBinomial([0.5, 0.1]), mm.PoissonBinomial)


def test_each_column_of_a_sample_has_its_own_law():
    sweep = mm.Poisson([2, 30])
    for column, law in zip(sweep.sample((3000, 2), rng=1).T, sweep, strict=True):
        assert mm.testing.follows(column, law)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mm.Binomial(3, [0.5, 1.5]), "p must be"),
        (lambda: mm.Binomial(3, [0.5, math.nan]), "p must be"),
        (lambda: mm.Binomial([1, 2.5], 0.5), "n must be"),
        (lambda: mm.Binomial([1, 2], [0.1, 0.2, 0.3]), "do not broadcast"),
        (lambda: mm.Poisson([1, 2]).pmf([1, 2, 3]), "do not broadcast"),
        (lambda: mm.Poisson([1, 2]).sample(1), "cannot hold"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        call()


def test_a_sweep_takes_the_arguments_of_its_laws():
    sweep = mm.Binomial(1, [0.25, 0.5])
    assert sweep.cdf(k=0).tolist() == [0.75, 0.5]
    with pytest.raises(TypeError, match="argument"):
        sweep.cdf()
    with pytest.raises(mm.InvalidArgument, match="not both"):
        mm.Binomial(sympy.Symbol("n"), [0.25, 0.5])
