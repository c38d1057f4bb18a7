import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import montmort as mm
from montmort.testing import assert_close

TAIL = mm.Poisson(rate=1000).cdf(5)
THIRD = mm.Real("1/3")


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (1 / 3, THIRD),
        (THIRD, Fraction(1, 3)),
        (mpmath.mpf(TAIL), TAIL),
        (TAIL, mm.Poisson(rate=1000).cdf(5)),
        (-math.exp(-1), -mm.Poisson(rate=1).pmf(0)),
        (0.0, mm.FixedPoints(n=5).pmf(4)),
        (-math.inf, mm.FixedPoints(n=5).logpmf(4)),
        (np.array([1 / 3, 0.0]), [THIRD, 0]),
    ],
)
def test_close(actual, expected):
    assert assert_close(actual, expected)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (0.0, TAIL),
        (1e-300, 0),
        (0.3333, THIRD),
        (math.nan, math.nan),
        (math.inf, THIRD),
        (1.0, math.inf),
        ([1 / 3, 0.3], THIRD),
        ([1.0], [1.0, 1.0]),
    ],
)
def test_not_close(actual, expected):
    with pytest.raises(AssertionError, match="expected"):
        assert_close(actual, expected)


def test_the_tolerance_can_be_finer_than_a_double():
    assert_close("0." + "3" * 60, THIRD, rtol=1e-55)
    with pytest.raises(AssertionError, match=r"relative error of 5\.6e-17"):
        assert_close(1 / 3, THIRD, rtol=1e-20)


@pytest.mark.parametrize("arguments", [(1, 1, -1), (1, 1, 1), ([], []), (None, 1)])
def test_refusals(arguments):
    with pytest.raises(mm.InvalidArgument):
        assert_close(*arguments)
