import math

import numpy as np
import pytest

import montmort as mm
from montmort import Real
from montmort.real import exp

TINY = exp(-1000)


def test_a_list_of_reals_keeps_its_order():
    votes = [mm.majority(n, 0.7) for n in (1001, 2001, 501)]
    assert (np.argmax(votes), np.argsort(votes).tolist()) == (1, [2, 0, 1])
    assert np.max(votes) == votes[1]
    assert (1 - np.array(votes) > 0).all()
    assert np.log(votes)[0].digits(5) == (votes[0] - 1).digits(5)
    assert np.array(votes, float).tolist() == [1, 1, 1]
    assert np.array(votes, int).tolist() == [0, 0, 0]


def test_a_list_of_reals_as_levels():
    law = mm.NomadDistance(1, 1)
    assert law.icdf([law.cdf(0.8)]) == pytest.approx([0.8], rel=1e-9)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: np.trunc(1 - TINY), 0),
        (lambda: np.rint(0.5 + TINY), 1),
        (lambda: np.round(0.5 + TINY), 1),
        (lambda: np.maximum(TINY, 0), TINY),
        (lambda: np.log10(Real("1e-999")), -999),
        (lambda: np.isfinite(1 / TINY), True),
        (lambda: np.signbit(-TINY), True),
        (lambda: np.sum(TINY), TINY),
        (lambda: np.float32(0.3) + Real(0), Real("0.3")),
        (lambda: (np.ones(1) - (1 - exp(-100)))[0], float(exp(-100))),
        (lambda: (np.array([1e300]) * TINY)[0], float(TINY * 10**300)),
        (lambda: np.sin(Real("0.5")), np.sin(0.5)),
    ],
)
def test_numpy_does_not_round_first(call, expected):
    assert call() == expected


@pytest.mark.parametrize("call", [lambda: np.arccos(1 - TINY), lambda: np.sin(TINY)])
def test_a_function_of_doubles_refuses_what_a_double_loses(call):
    with pytest.raises(mm.InvalidArgument, match=r"float\(x\)"):
        call()


def test_numpys_tolerances_take_a_real_on_either_side():
    for pair in ((exp(-1), math.exp(-1)), (1 - TINY, 1.0), (exp(-1), np.full(2, math.exp(-1)))):
        for actual, desired in (pair, pair[::-1]):
            np.testing.assert_allclose(actual, desired)
            assert np.allclose(actual, desired)
    with pytest.raises(AssertionError):
        np.testing.assert_allclose(0.4, exp(-1))
