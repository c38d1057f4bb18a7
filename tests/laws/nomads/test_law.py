"""The law's interface: edges, arrays, sampling and refusals."""

import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import montmort as mm
from montmort.laws.nomads import balls

VOTE = mm.NomadDistance(nomads=500, informed=25)
SHARP = mm.NomadDistance(nomads=5000, informed=1500)
ALONE = mm.NomadDistance(nomads=1, informed=1)
LAWS = [VOTE, SHARP, ALONE, mm.NomadDistance(3, 0), mm.NomadDistanceByChance(1, 0.4)]


@pytest.mark.parametrize("law", LAWS)
def test_the_ends_are_exact(law):
    points = [-math.inf, -1, 0, 2, 3, math.inf]
    assert law.support() == (0, 2)
    assert [law.cdf(x).fraction() for x in points] == law.cdf(points).tolist() == [0, 0, 0, 1, 1, 1]
    assert [law.ccdf(x) for x in points] == law.ccdf(points).tolist() == [1, 1, 1, 0, 0, 0]
    assert law.logcdf(0) == law.logccdf(2) == law.logcdf([0])[0] == -math.inf
    assert law.logcdf(2) == law.logccdf([0])[0] == 0
    assert [law.icdf(0), law.icdf(1)] == law.icdf([0, 1]).tolist() == [0, 2]
    assert [law.iccdf(0), law.iccdf(1)] == law.iccdf([0, 1]).tolist() == [2, 0]


@pytest.mark.parametrize("law", LAWS)
def test_arrays_agree_with_scalars(law):
    levels = np.array([[1e-4, 0.01, 0.3], [0.5, 0.9, 0.9999]])
    points = law.icdf(levels)
    assert (points.shape, points.dtype) == ((2, 3), np.float64)
    for level, point in zip(levels.flat, points.flat, strict=True):
        assert float(law.icdf(level).digits(12)) == pytest.approx(point, rel=1e-10, abs=0)
        exact = law.cdf(point)
        assert exact - law.cdf_error < law.quick_cdf([point])[0] < exact + law.cdf_error
        assert law.cdf_error < 2e-12
        assert law.logccdf([point])[0] == pytest.approx(math.log1p(-level), rel=1e-9, abs=0)
    assert law.cdf([]).shape == law.icdf([]).shape == (0,)


@pytest.mark.parametrize(
    ("law", "method", "points"),
    [
        (SHARP, "ccdf", [1 / 7, 0.22, 0.01, 0.25, 0.22]),
        (SHARP, "logccdf", [0.2, 0.25, 1e-15]),
        (SHARP, "logcdf", [0.2, 0.25, 1e-15]),
        (SHARP, "cdf", [1e-9, 1e-13, 1e-30]),
        (SHARP, "iccdf", [1e-9, 1e-14, 1e-20]),
        (SHARP, "icdf", [1e-14, 1 - 1e-16, 1 - Fraction(1, 10**20), "1/3"]),
        (VOTE, "ccdf", [2 - 1e-15]),
        (ALONE, "ccdf", [1.9, 2 - 1e-15]),
        (mm.NomadDistance(1, 1, noise_degrees=1), "logccdf", [0.5, 1.9]),
        (mm.NomadDistance(1, 1, noise_degrees=100), "cdf", [1e-8, 1e-20, 1e-300]),
    ],
)
def test_an_array_has_ten_digits_far_out(law, method, points):
    ask = getattr(law, method)
    exact = [float(ask(point).digits(13)) for point in points]
    assert ask(points) == pytest.approx(exact, rel=1e-10, abs=0)


@pytest.mark.parametrize("method", ["ccdf", "logccdf", "logcdf"])
def test_an_entry_without_digits_is_refused(method):
    with pytest.raises(mm.LimitExceeded, match=r"entry at 0\.8 .* quick_cdf"):
        getattr(SHARP, method)([0.1, 0.8])
    assert SHARP.quick_cdf([0.8, 1e-300]) == pytest.approx([1, 0], abs=SHARP.cdf_error)


def test_an_entry_below_every_double_is_zero():
    assert mm.NomadDistance(500, 499).ccdf([1, 1.5]).tolist() == [0, 0]


def test_no_model_is_built_for_a_law_or_for_a_hopeless_question(monkeypatch):
    monkeypatch.setattr(balls, "vote", lambda plan: pytest.fail("a model was built"))
    law = mm.NomadDistance(nomads=100, informed=10)
    for value in (law.mean(), law.median(), law.cdf(1)):
        with pytest.raises(mm.LimitExceeded, match="32 decimal places"):
            value.digits(50)


def test_a_quantile_is_itself_a_point():
    assert VOTE.ccdf(VOTE.iccdf("0.3")).digits(10) == "0.3000000000"


def test_more_digits_extend_fewer():
    assert VOTE.mean().digits(30).startswith(VOTE.mean().digits(12)[:-1])


def test_a_tail_too_small_for_digits_can_still_be_compared():
    ruin = mm.NomadDistance(nomads=500, informed=499).ccdf(1)
    assert ruin < mm.Real("1e-1000")
    assert float(1 - ruin) == 1
    with pytest.raises(mm.MontmortError, match="decimal places"):
        ruin.digits(3)


@pytest.mark.parametrize("law", LAWS)
def test_samples_follow_the_law(law):
    mm.testing.assert_mean(law.sample(20_000, rng=1), law.mean(), bounds=(0, 2))
    mm.testing.assert_follows(law.sample(20_000, rng=2), law)
    assert isinstance(law.sample(rng=3), float)
    assert np.array_equal(law.sample((2, 3), rng=4), law.sample((2, 3), rng=4))


def test_laws_and_their_values_can_be_stored():
    assert pickle.loads(pickle.dumps(VOTE)) == mm.NomadDistance(500, 25, "5") != SHARP
    assert pickle.loads(pickle.dumps(VOTE.cdf(1))) == VOTE.cdf(1)
    assert VOTE.cdf(1) + VOTE.ccdf(1) == 1
    assert repr(VOTE) == "NomadDistance(nomads=500, informed=25, noise_degrees=5, followers=0)"


@pytest.mark.parametrize(
    "call",
    [
        lambda: mm.NomadDistance(0, 0),
        lambda: mm.NomadDistance(500, 501),
        lambda: mm.NomadDistance(500, 0.05),
        lambda: mm.NomadDistance(500, 400, followers=101),
        lambda: mm.NomadDistance(500, 25, noise_degrees=-1),
        lambda: mm.NomadDistance(500, 500, noise_degrees=0),
        lambda: mm.NomadDistanceByChance(500, 1.5),
        lambda: VOTE.cdf(math.nan),
        lambda: VOTE.cdf("far"),
        lambda: VOTE.cdf([1, math.nan]),
        lambda: VOTE.cdf(np.array([1j])),
        lambda: VOTE.cdf([[1], [1, 2]]),
        lambda: VOTE.icdf(1.5),
        lambda: VOTE.icdf([0.5, -1]),
    ],
)
def test_bad_input(call):
    with pytest.raises(mm.InvalidArgument):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: mm.NomadDistance(2, 1),
        lambda: mm.NomadDistance(10, 3),
        lambda: mm.NomadDistance(500, 250, followers=250),
        lambda: mm.NomadDistance(500, 250, noise_degrees=0, followers=250),
        lambda: mm.NomadDistance(500, 25, noise_degrees=4000),
        lambda: VOTE.mean().digits(100),
        lambda: ALONE.mean().digits(2000),
    ],
)
def test_limits(call):
    with pytest.raises(mm.LimitExceeded):
        call()


def test_a_scalar_loads_no_large_library():
    program = (
        "import sys, montmort; montmort.NomadDistance(500, 25).median().digits(10);"
        "assert not {'numpy', 'scipy', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("law", [mm.NomadDistance(1, 0), mm.NomadDistance(1, 1)])
@pytest.mark.parametrize(
    ("method", "typed"),
    [("ccdf", "1.9999999999"), ("logcdf", "1.9999999999"), ("icdf", "0.9999999999")],
)
def test_an_entry_means_the_decimal_that_was_typed(law, method, typed):
    function = getattr(law, method)
    assert function([float(typed)])[0] == pytest.approx(float(function(typed)), rel=1e-10, abs=0)
