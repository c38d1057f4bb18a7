import math
from collections import Counter
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm


def draw_sequences(rows, draws):
    return product(range(rows), repeat=draws)


@pytest.mark.parametrize(("items", "draws"), list(product(range(1, 5), range(6))))
def test_one_item_chances_match_enumeration(items, draws):
    times = Counter(sequence.count(0) for sequence in draw_sequences(items, draws))
    assert mm.never_drawn(items, draws).fraction() == Fraction(times[0], items**draws)
    assert mm.drawn_once(items, draws).fraction() == Fraction(times[1], items**draws)


def test_one_item_chances_keep_their_digits_at_a_huge_size():
    n = 10**18
    with mpmath.workdps(80):
        log_miss = mpmath.log1p(mpmath.mpf(-1) / n)
        assert mm.never_drawn(n).digits(50) == mpmath.nstr(mpmath.exp(n * log_miss), 50)
        assert mm.drawn_once(n).digits(50) == mpmath.nstr(mpmath.exp((n - 1) * log_miss), 50)


def test_one_item_chances_take_symbols():
    n, m = sympy.symbols("n m", positive=True, integer=True)
    assert mm.never_drawn(items=n) == ((n - 1) / n) ** n
    assert mm.drawn_once(items=n) == ((n - 1) / n) ** (n - 1)
    assert mm.never_drawn(items=10, draws=m) == sympy.Rational(9, 10) ** m
    assert mm.drawn_once(items=n, draws=m).subs({n: 4, m: 3}) == sympy.Rational(27, 64)


def test_weighted_share_matches_enumeration():
    owners = [0, 0, 0, 1, 2, 2]  # Row 3 has weight 0.
    left_out = sum(4 - len(set(bag)) for bag in product(owners, repeat=4))
    for weights in (
        [3, 1, 2, 0],
        [0.3, 0.1, 0.2, 0.0],
        np.array([3, 1, 2, 0]),
        ["1/2", "1/6", "1/3", 0],
    ):
        share = mm.oob_share(rows=4, weights=weights)
        assert share.digits(30) == mm.Real(Fraction(left_out, 4 * 6**4)).digits(30)
        assert share.fraction() == Fraction(left_out, 4 * 6**4)


def test_each_weight_follows_the_rule_for_floats():
    weights = [1 / 3, 0.1]
    p = Fraction(1 / 3) / (Fraction(1 / 3) + Fraction(1, 10))
    assert mm.oob_share(2, weights=weights).fraction() == (p**2 + (1 - p) ** 2) / 2


@pytest.mark.parametrize("kind", [np.float32, np.longdouble, mpmath.mpf, sympy.Float])
def test_other_floats_keep_every_bit(kind):
    third = kind(1) / kind(3)
    p = 1 / (1 + mm.Real(third).fraction())
    assert mm.oob_share(2, weights=[third, 1]).fraction() == (p**2 + (1 - p) ** 2) / 2


def test_unweighted_share_is_never_drawn_at_any_size():
    assert mm.oob_share(10**18) == mm.never_drawn(10**18)


@pytest.mark.parametrize(
    "weights",
    [
        [1, 2],
        [1, -1, 1],
        [0, 0, 0],
        [1, math.nan, 1],
        [1, math.inf, 1],
        "123",
        3,
        [[1], [2], [3]],
        {0: 1, 1: 1, 2: 1},
    ],
)
def test_bad_weights_are_refused(weights):
    with pytest.raises(mm.InvalidArgument, match="weight"):
        mm.oob_share(rows=3, weights=weights)


def test_weights_with_too_many_denominators_are_refused():
    with pytest.raises(mm.LimitExceeded, match="as floats"):
        mm.oob_share(rows=60_000, weights=[Fraction(1, 10**6 + i) for i in range(60_000)])


def test_632_uses_the_exact_weight():
    assert mm.error_632(training_error=0.1, oob_error=0.5, rows=2).fraction() == Fraction(2, 5)


@given(st.lists(st.fractions(0, 1), min_size=3, max_size=3, unique=True), st.integers(1, 30))
def test_632_plus_is_a_weighted_mean(errors, rows):
    training, oob, chance_level = sorted(errors)
    missed = Fraction(rows - 1, rows) ** rows
    weight = (1 - missed) / (1 - missed * (oob - training) / (chance_level - training))
    found = mm.error_632_plus(training, oob, chance_level, rows)
    assert found.fraction() == (1 - weight) * training + weight * oob


def test_632_plus_is_exact_at_full_overfitting():
    assert mm.error_632_plus(0.1, 0.5, 0.5, rows=10**9).fraction() == Fraction(1, 2)


def test_632_plus_outside_the_usual_order():
    assert mm.error_632_plus(0.3, 0.2, 0.5, rows=9) == mm.error_632(0.3, 0.2, rows=9)
    assert mm.error_632_plus(0.5, 0.6, 0.5, rows=9) == mm.error_632(0.5, 0.6, rows=9)
    assert mm.error_632_plus(0, 0.8, 0.4, rows=2).fraction() == Fraction(7, 10)
    with pytest.raises(mm.InvalidArgument, match="oob_error"):
        mm.error_632(0.1, math.nan, rows=9)


def test_birthdays():
    assert mm.birthday(items=365, draws=23).fraction() == 1 - Fraction(math.perm(365, 23), 365**23)
    assert mm.birthday(items=365, draws=366) == 1
    assert mm.birthday(items=365, draws=1) == mm.birthday(items=365, draws=0) == 0
    assert mm.birthday(items=10**30, draws=2).digits(5) == "1.0000e-30"


def test_coupons():
    assert mm.coupon_collector(items=6, draws=6).fraction() == Fraction(720, 6**6)
    assert mm.coupon_collector(items=6, draws=5) == 0
    assert mm.coupon_collector(items=6, draws=12) < 0.5 < mm.coupon_collector(items=6, draws=13)


def test_closed_forms_take_the_sizes_of_hashes():
    with mpmath.workdps(150):
        n, m = mpmath.mpf(2) ** 128, 10**12
        distinct = mpmath.exp(mpmath.loggamma(n + 1) - mpmath.loggamma(n - m + 1)) / n**m
        assert mm.birthday(2**128, m).digits(30) == mpmath.nstr(1 - distinct, 30, strip_zeros=False)
    assert mm.birthday(2**256, 2).fraction() == Fraction(1, 2**256)
    assert (mm.birthday(2**256, 1), mm.birthday(2**256, 2**256 + 1)) == (0, 1)
    assert 0 < 1 - mm.birthday(2**128, 2**128) < 1e-300
    assert mm.never_drawn(2**128).digits(10) == mm.drawn_once(2**128).digits(10) == "0.3678794412"
