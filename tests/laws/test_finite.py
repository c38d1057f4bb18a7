"""Tables whose values are not whole numbers."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm

LAW = mm.Finite({0.5: "1/4", "1/3": "1/4", -2: 0.3, 0.1: 0.2})
values = st.fractions(-3, 3, max_denominator=12)


@given(st.dictionaries(values, st.integers(1, 5), min_size=1), st.lists(values))
def test_every_method_agrees_with_the_table(weights, points):
    table = {k: Fraction(w, sum(weights.values())) for k, w in weights.items()}
    law, points = mm.Finite(table), [*points, *table]
    masses = [table.get(k, 0) for k in points]
    below = [sum(p for value, p in table.items() if value <= k) for k in points]
    for method, exact in [(law.pmf, masses), (law.cdf, below), (law.ccdf, [1 - x for x in below])]:
        assert [method(k) for k in points] == exact
        for array in (points, np.array(points, float)):
            assert method(array).tolist() == [float(x) for x in exact]
    for method in (law.logpmf, law.logcdf, law.logccdf, law.is_possible):
        assert method(np.array(points, float)).tolist() == [float(method(k)) for k in points]
    for k in table:
        assert law.icdf(law.cdf(k)) == law.iccdf(law.ccdf(k)) == k
    levels = np.arange(21) / 20
    for method in (law.icdf, law.iccdf):
        assert method(levels).tolist() == [float(method(Fraction(i, 20))) for i in range(21)]
    assert law.support() == (min(table), max(table))
    assert law.mean() == sum(k * p for k, p in table.items())
    assert pickle.loads(pickle.dumps(law)) == law


def test_values_are_exact_however_they_are_typed():
    assert repr(LAW) == "Finite({-2: 0.3, 0.1: 0.2, '1/3': 0.25, 0.5: 0.25})"
    assert LAW.median() == Fraction(1, 10)
    assert LAW.pmf(1 / 3) == LAW.pmf("1/3") == 0.25
    assert LAW.pmf(Fraction(1 / 3)) == LAW.pmf(math.nextafter(1 / 3, 1)) == 0
    assert LAW.cdf([-math.inf, math.inf]).tolist() == [0, 1]
    assert mm.total_variation(LAW, mm.Finite({"1/3": 0.5, 7: 0.5})) == 0.75


def test_samples_follow_the_table():
    draws = LAW.sample(10_000, rng=0)
    assert draws.dtype == np.float64
    assert LAW.is_possible(draws).all()
    assert mm.testing.follows(draws, LAW)
    assert not mm.testing.follows(np.where(draws == 0.5, 0.1, draws), LAW)


def test_values_that_share_a_double_are_kept_apart():
    low, high = Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**30)
    law = mm.Finite({low: 0.5, high: 0.5})
    assert set(law.sample(100, rng=0)) == {low, high}
    assert law.icdf([0.2, 0.7]).tolist() == [low, high]


@pytest.mark.parametrize(
    "call",
    [
        lambda: LAW.cdf([2.0, math.nan]),
        lambda: LAW.icdf([0.9, 1.5]),
        lambda: LAW.iccdf([-0.1, 0.1]),
    ],
)
def test_refusals(call):
    with pytest.raises(mm.InvalidArgument):
        call()


def test_the_table_is_an_attribute_and_a_method():
    law = mm.Finite.from_weights({7: 2, 0: 0, "1/2": 4, 0.5: 2})
    assert law.table == law.table() == {Fraction(1, 2): Fraction(3, 4), 7: Fraction(1, 4)}
    assert list(law.table) == [Fraction(1, 2), 7]
    same = mm.Finite({7: 0.25, 0.5: 0.75})
    assert (law, hash(law)) == (same, hash(same))
    assert mm.FixedPoints(n=2).table() == {0: Fraction(1, 2), 2: Fraction(1, 2)}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_computed_floats_need_add_up_only_within_their_rounding(dtype):
    scores = np.exp(np.random.default_rng(0).normal(size=300)).astype(dtype)
    chances = scores / scores.sum()
    law = mm.Finite(dict(enumerate(chances)))
    np.testing.assert_allclose(law.pmf(range(300)), chances, rtol=50 * np.finfo(dtype).eps)
    assert pickle.loads(pickle.dumps(law)).rests_on == law.rests_on
    for exact in (law.table, law.mean().fraction):
        with pytest.raises(mm.InvalidArgument, match="computed float"):
            exact()
    with pytest.raises(mm.InvalidArgument, match="add up"):
        mm.Finite(dict(enumerate(chances[1:])))


@pytest.mark.parametrize("chance", [math.nan, math.inf, -1 / 3, Fraction(3, 2), None])
def test_a_bad_row_is_named(chance):
    with pytest.raises(mm.InvalidArgument, match="the probability of 5"):
        mm.Finite({0: 1 / 3, 5: chance})


@pytest.mark.parametrize("digits", [5, 12, 17])
def test_a_long_table_of_floats_is_read_as_its_rows_are(digits):
    scores = np.random.default_rng(digits).random(2000) ** 9 / 400
    chances = [0.0, *(float(f"{score:.{digits}g}") for score in scores), 1 / 7]
    chances.append(1 - math.fsum(chances))
    exact = [mm.Real(chance).fraction() for chance in chances]
    law, total = mm.Finite(dict(enumerate(chances))), sum(exact)
    assert dict(law.table) == {k: chance / total for k, chance in enumerate(exact) if chance}
    assert law.rests_on is not None
    with pytest.raises(mm.InvalidArgument, match="the probability of 9"):
        mm.Finite(dict(enumerate(chances)) | {9: math.nan})


def test_a_long_table_of_typed_floats_is_exact():
    law = mm.Finite(dict.fromkeys(range(1000), 0.001))
    assert law.mean().fraction() == Fraction(999, 2)


def test_the_table_follows_the_computed_float_through_copies():
    law = mm.Finite({0: 1 / 3, 1: 2 / 3})
    assert sum(law.taken_exactly().table().values()) == 1
    for copy in (pickle.loads(pickle.dumps(law)), mm.Binomial(2, 0.5) + mm.Binomial(2, 1 / 3)):
        with pytest.raises(mm.InvalidArgument, match="computed float"):
            copy.table()
