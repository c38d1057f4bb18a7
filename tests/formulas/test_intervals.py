import pickle
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm


def assert_ends_are_roots(k, n, confidence, digits=45):
    """The tail crosses its level within a relative 10^-digits of each end, and of 1 less it."""
    tail = (1 - Fraction(confidence)) / 2
    lower, upper = mm.clopper_pearson(k, n, confidence)
    for end, hits, flip in ((lower, k, False), (upper, n - k, True)):
        if hits:
            p = 1 - end if flip else end
            odds, hair = Fraction((p / (1 - p)).digits(digits + 2)), Fraction(1, 10**digits)
            below, above = (x / (1 + x) for x in (odds * (1 - hair), odds * (1 + hair)))
            assert (
                mm.Binomial(n, below).ccdf(hits - 1) < tail < mm.Binomial(n, above).ccdf(hits - 1)
            )


def test_zero_successes_at_a_high_confidence():
    lower, upper = mm.clopper_pearson(successes=0, n=1000, confidence="0.9999999")
    assert lower == 0
    assert upper.digits(25) == "0.01667072243152070951910792"
    assert mm.clopper_pearson(7, 7, 0.9).upper == 1


def test_agrees_with_mpmath():
    with mpmath.workdps(60):
        lower, upper = map(mpmath.mpf, mm.clopper_pearson(4, 20, 0.95))
        assert abs(mpmath.betainc(4, 17, 0, lower, regularized=True) * 40 - 1) < 1e-55
        assert abs(mpmath.betainc(5, 16, upper, 1, regularized=True) * 40 - 1) < 1e-55


@given(st.integers(1, 60), st.fractions("1/999", "998/999", max_denominator=999), st.data())
def test_small_intervals(n, confidence, data):
    assert_ends_are_roots(data.draw(st.integers(0, n)), n, confidence)


@pytest.mark.parametrize("confidence", ["1e-40", "0.95", 1 - Fraction(1, 10**300)], ids=range(3))
@pytest.mark.parametrize("n", [5, 10**4, 10**18])
def test_large_and_lopsided_intervals(n, confidence):
    for k in (1, 2, n // 3, n - 2):
        assert_ends_are_roots(k, n, confidence)


def test_many_digits():
    assert_ends_are_roots(30, 100, "0.99", digits=1000)


def test_a_rational_end_settles_ties():
    lower = mm.clopper_pearson(2, 3, "11/16").lower
    assert lower.fraction() == Fraction(1, 4)
    assert lower.digits(1) == "0.2"
    with pytest.raises(mm.NotRational):
        mm.clopper_pearson(2, 3, 0.95).lower.fraction()


def test_successes_and_failures_mirror_exactly():
    assert mm.clopper_pearson(3, 10, 0.9).lower == 1 - mm.clopper_pearson(7, 10, 0.9).upper


def test_pickles():
    interval = mm.clopper_pearson(4, 20, 0.95)
    assert pickle.loads(pickle.dumps(interval)) == interval


@pytest.mark.parametrize(
    "arguments", [(5, 4, 0.9), (-1, 4, 0.9), (0, 0, 0.9), (1, 4, 95), (1, 4, 1)]
)
def test_bad_input(arguments):
    with pytest.raises(mm.InvalidArgument):
        mm.clopper_pearson(*arguments)
