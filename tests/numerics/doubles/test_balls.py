"""Each operation's ball holds the result for any numbers within its operands."""

import math
import operator

import numpy as np
import pytest
from flint import arb

import montmort as mm
from montmort.numerics.doubles.balls import Balls
from montmort.numerics.doubles.pairs import Pair
from montmort.real import working_precision


@pytest.fixture(autouse=True)
def _many_bits():
    with working_precision(2400), np.errstate(all="ignore"):
        yield


def drawn(rng, octaves, signs):
    """Balls, and a number on the edge of each."""
    size = 2 ** rng.uniform(*octaves, 200) * rng.choice(signs, 200)
    middle = Pair.of_sum(size, size * rng.uniform(-1, 1, 200) / 2**53)
    radius = abs(size) * 2 ** rng.uniform(-130, -35, 200)
    rows = zip(middle.value, middle.correction, radius * rng.choice([-1, 1], 200), strict=True)
    return Balls(middle, radius), [sum(map(arb, row)) for row in rows]


def assert_holds(found, true):
    rows = np.flatnonzero(np.isfinite(found.radius + found.middle.value + found.middle.correction))
    assert rows.size > 100
    for row in rows:
        gap = true[row] - found.middle.value[row] - found.middle.correction[row]
        assert abs(gap) <= 1.001 * found.radius[row]


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("octaves", [(-1, 1), (-1070, 1020)])
def test_arithmetic(operation, octaves):
    rng = np.random.default_rng(1)
    (a, xs), (b, ys) = drawn(rng, octaves, [-1, 1]), drawn(rng, octaves, [1])
    assert_holds(operation(a, b), list(map(operation, xs, ys)))


@pytest.mark.parametrize(
    ("name", "octaves"),
    [("exp", (-30, 11)), ("log", (-1070, 1020)), ("log", (-0.01, 0.01)), ("log1p", (-90, 30))],
)
def test_functions(name, octaves):
    a, xs = drawn(np.random.default_rng(2), octaves, [-1, 1, 1, 1])
    assert_holds(getattr(a, name)(), [getattr(x, name)() for x in xs])


def test_what_is_out_of_range_rounds_to_nan():
    x = Balls.about(Pair(np.array([-800.0, -math.inf, math.nan, -1e308])))
    for found in (x.log(), x.log1p(), x.exp(), x * 10**307, x / x):
        assert np.isnan(found.nearest()).all()


@pytest.mark.parametrize(
    ("successes", "p"), [(0.5, 1e-6), (3, 1e-4), ("77/3", 1e-12), (200.5, 1e-6), (10**9, 0.5)]
)
def test_a_wide_negative_binomial(successes, p):
    law = mm.NegativeBinomial(successes, p)
    ks = np.unique(np.append(law.sample(60, rng=3), [0, 5, 33]))
    for upper, name in ((None, "pmf"), (False, "cdf"), (True, "ccdf")):
        for logarithm in (False, True):
            method = getattr(law, "log" * logarithm + name)
            assert method(ks).tolist() == [float(method(k)) for k in ks.tolist()]
            assert np.isnan(law._closed_form(ks, upper, logarithm)).sum() < 8
    levels = np.random.default_rng(4).random(20)
    assert law.icdf(levels).tolist() == list(map(law.icdf, levels))
    assert law.iccdf(levels).tolist() == list(map(law.iccdf, levels))
