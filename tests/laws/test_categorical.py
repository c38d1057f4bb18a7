import math
import pickle
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

import montmort as mm

WEATHER = mm.Categorical({"sun": 5, "rain": 2.5, "snow": "5/2", "hail": 0})


def test_weights_are_normalised_exactly():
    assert WEATHER.table() == {"rain": F(1, 4), "snow": F(1, 4), "sun": F(1, 2)}
    assert mm.Categorical([0.1, 0.2, 0.7]).table() == {0: F(1, 10), 1: F(1, 5), 2: F(7, 10)}
    assert mm.Categorical(np.full(3, 1 / 3, np.float32)) == mm.Categorical([1, 1, 1])
    assert mm.Categorical(pd.Series({"a": 2, "b": 6})).pmf("a") == F(1, 4)
    softmax = np.random.default_rng(1).dirichlet(np.ones(5000))
    assert sum(mm.Categorical(softmax).table().values()) == 1


def test_masses():
    assert (WEATHER.pmf("sun"), WEATHER.pmf("hail"), WEATHER.pmf(3)) == (0.5, 0, 0)
    assert WEATHER.pmf(np.array([["sun"], ["fog"]])).tolist() == [[0.5], [0]]
    assert WEATHER.logpmf(["sun", "fog"]).tolist() == [math.log(0.5), -math.inf]
    assert WEATHER.is_possible(["sun", "hail"]).tolist() == [True, False]
    orders = mm.Categorical({(0, 1): 1, (1, 0): 3})
    assert orders.pmf((1, 0)) == orders.pmf([1, 0]) == orders.pmf(np.array([1, 0])) == 0.75


def test_it_is_an_immutable_value():
    assert pickle.loads(pickle.dumps(WEATHER)) == WEATHER == eval(f"mm.{WEATHER!r}")
    assert len({mm.Categorical({1: 1, "a": 2}), mm.Categorical({"a": 4, 1: 2})}) == 1
    WEATHER.table().clear()
    assert len(WEATHER.table()) == 3


def test_samples():
    draws = WEATHER.sample(4000, rng=1)
    mm.testing.assert_follows(draws == "sun", mm.Binomial(n=1, p=0.5))
    assert mm.Categorical({(0, 1): 1}).sample() == (0, 1)
    assert mm.Categorical([0, 1]).sample((2, 1)).dtype == np.int64


def test_numbers_as_labels_make_it_a_finite_law():
    law = mm.Categorical([1, 2, 1])
    assert (law.cdf(1), law.median(), law.variance(), law.support()) == (0.75, 1, 0.5, (0, 2))
    assert (law + law).table() == law.sum_of(2).table() == mm.Binomial(n=4, p=0.5).table()
    assert (mm.Poisson(rate=1) - law).mean() == 0
    for use in (WEATHER.mean, lambda: WEATHER.cdf(1), lambda: WEATHER + 1):
        with pytest.raises(mm.InvalidArgument, match="not all finite numbers"):
            use()


def test_total_variation_and_counts():
    assert mm.total_variation(WEATHER, mm.Categorical({"sun": 1, "fog": 3})) == 0.75
    assert mm.total_variation(mm.Categorical([1, 1]), mm.Binomial(n=1, p=0.2)) == 0.3
    assert mm.total_variation(mm.Poisson(rate=1), mm.Categorical({"a": 1, 0: 1})) < 0.64
    assert mm.counts_match({"sun": 2, "rain": 1, "snow": 1}, WEATHER)
    assert not mm.counts_match({"sun": 2, "rain": 2}, WEATHER)


@pytest.mark.parametrize(
    "weights", [[], [0, 0], [1, -1], [math.nan], {"a": "b"}, 3, "ab", {1, 2}, [[1, 2]], np.array(1)]
)
def test_bad_weights(weights):
    with pytest.raises(mm.InvalidArgument):
        mm.Categorical(weights)
