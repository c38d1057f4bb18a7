from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.parameters import count, datum, positive, probability, rational


@pytest.mark.parametrize(
    "value",
    [
        0.3,
        "0.3",
        " 3/10 ",
        "3e-1",
        Decimal("0.30"),
        Fraction(3, 10),
        np.float64(0.3),
        np.float32(0.3),
        sympy.Rational(3, 10),
        sympy.Float("0.3"),
        sympy.Float("0.3", 40),
        mpmath.mpf("0.3"),
        flint.fmpq(3, 10),
        mm.Real("3/10"),
    ],
    ids=repr,
)
def test_every_spelling_means_the_decimal_that_was_typed(value):
    assert probability("p", value) == Fraction(3, 10)


@pytest.mark.parametrize("value", [1e18, "1e18", np.int64(10**18), sympy.Integer(10) ** 18])
def test_a_count_may_be_written_as_any_whole_number(value):
    assert count("n", value) == 10**18


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_reader_follows_the_rule_for_floats(x):
    is_typed = len(Decimal(repr(x)).normalize().as_tuple().digits) <= 12
    meant = Fraction(repr(x)) if is_typed else Fraction(x)
    assert rational("x", x) == datum("x", x) == mm.Real(x).fraction() == meant
    if abs(x) > 1e-300:
        for same in (np.float64(x), np.longdouble(x), mpmath.mpf(x), sympy.Float(x)):
            assert rational("x", same) == mm.Real(same).fraction() == meant


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        (0.123456789012, Fraction(123456789012, 10**12)),
        (0.1234567890123, Fraction(0.1234567890123)),
        (20349 / 2097152, Fraction(20349, 2097152)),
        (2.0**73, 2**73),
        (1541096362225563.0, 1541096362225563),
        (np.float32(1 / 3), Fraction(11184811, 2**25)),
        (np.float32(1e11), 10**11),
        (np.float16(0.1), Fraction(1, 10)),
    ],
)
def test_a_long_float_means_its_binary_value(value, meant):
    assert rational("x", value) == mm.Real(value) == meant


@pytest.mark.parametrize("make", [mpmath.mpf, sympy.Float])
def test_a_typed_float_may_be_past_the_range_of_doubles(make):
    assert probability("p", make("3e-400")) == Fraction(3, 10**400)


def test_a_long_float_is_not_cut_to_a_short_one():
    excess = probability("p", sympy.Float("0.5000000000000000000001", 30)) - Fraction(1, 2)
    assert float(excess) == pytest.approx(1e-22, rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("check", "value", "message"),
    [
        (probability, 1.5, "x must be a number from 0 to 1, not 1.5"),
        (probability, float("nan"), "from 0 to 1, not nan"),
        (probability, "1/0", "from 0 to 1, not '1/0'"),
        (probability, sympy.sqrt(2) / 2, "from 0 to 1, not sqrt"),
        (probability, 10**5000, r"not about 1e\+5000"),
        (probability, [10**5000], r"not \[about 1e\+5000\]"),
        (probability, 1 + Fraction(1, 10**50), r"not 1 \+ about 1e-50"),
        (probability, mm.Real(2) ** -0.5, "x must be rational.*not 0.7071"),
        (count, -1, "whole number of at least 0, not -1"),
        (count, 2.5, "whole number of at least 0, not 2.5"),
        (count, True, "not True"),
        (count, None, "not None"),
        (positive, 0, "above 0, not 0"),
        (positive, float("inf"), "above 0, not inf"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input_gives_the_value_and_the_range(check, value, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        check("x", value)


@pytest.mark.parametrize(
    ("check", "value"),
    [(rational, "1e999999999"), (rational, mpmath.mpf("3e-999999999")), (count, 10**31)],
)
def test_input_past_a_limit_is_refused(check, value):
    with pytest.raises(mm.LimitExceeded, match="limit"):
        check("x", value)
