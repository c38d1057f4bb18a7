import copy
import math
import operator
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Context, Decimal
from fractions import Fraction
from functools import reduce

import flint
import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from montmort import InvalidArgument, LimitExceeded, NotRational, Real, Undecided
from montmort.real import certified, exp, expm1, log, log1p, sqrt, to_ball

fractions = st.fractions(max_denominator=10**6) | st.builds(
    lambda m, e: m * Fraction(10) ** e, st.integers(-9999, 9999), st.integers(-30, 30)
)
TINY = exp(-(10**17))


def lazy(value):
    """A rational that must be found through balls, as a law's values are."""
    return certified(to_ball, Fraction(value), exact=Fraction)


def opaque_third():
    return certified(lambda: flint.arb(1) / 3)


@given(fractions, st.integers(1, 40), st.sampled_from([Real, lazy]))
def test_digits_are_those_of_the_fraction(value, digits, make):
    expected = Context(prec=digits).divide(value.numerator, value.denominator)
    assert Decimal(make(value).digits(digits)) == expected


@given(fractions, fractions, st.sampled_from(["add", "sub", "mul", "truediv", "mod", "floordiv"]))
def test_arithmetic_agrees_with_fractions(x, y, name):
    operate, y = getattr(operator, name), y or 1
    expected = operate(x, y)
    for found in (operate(lazy(x), lazy(y)), operate(x, lazy(y)), operate(Real(x), y)):
        assert found.fraction() == expected
        assert found == expected
        assert float(found) == float(expected)
        assert hash(found) == hash(expected)


@given(fractions, st.integers(-3, 6))
def test_rounding_to_whole_numbers_and_places(value, places):
    for rounding in (math.floor, math.ceil, int, round):
        assert rounding(lazy(value)) == rounding(value)
    assert round(lazy(value), places) == round(value, places)


@given(
    st.floats(allow_nan=False, allow_infinity=False, max_value=1e308), st.sampled_from([-1, 0, 1])
)
def test_float_is_right_at_and_beside_every_tie(below, side):
    tie = (Fraction(below) + Fraction(math.nextafter(below, math.inf))) / 2
    value = tie + side * Fraction(1, 10**400)
    assert float(lazy(value)) == float(value)
    assert float(tie + side * TINY) == float(value)


@given(fractions, st.integers(2, 200), st.sampled_from([Real, lazy]))
def test_mpf_is_correctly_rounded_at_the_callers_precision(value, bits, make):
    with mpmath.workprec(bits):
        assert mpmath.mpf(make(value)) == mpmath.fdiv(value.numerator, value.denominator)


@given(
    st.integers(1, 20),
    st.sampled_from([0, Fraction(-1, 2), Fraction(-1, 20), Fraction(1, 2)]),
    st.sampled_from([-1, 0, 1]),
    st.integers(1, 30),
    st.sampled_from([-1, 1]),
)
def test_digits_at_and_beside_ties_round_a_power_of_ten(digits, offset, side, depth, sign):
    for units in (10 ** (digits - 1), 10**digits):
        value = sign * (units + offset + side * Fraction(1, 10**depth)) / 1000
        found = Decimal(lazy(value).digits(digits))
        assert found == Context(prec=digits).divide(value.numerator, value.denominator)
        assert len(found.as_tuple().digits) == digits


def test_an_mpf_on_the_left_sees_a_gap_below_its_precision():
    above = log(exp("1/2") + Real("1e-100"))
    assert operator.lt(mpmath.mpf(0.5), above)
    assert mpmath.mpf(above, rounding="c") == math.nextafter(0.5, 1)
    assert mpmath.mpf(3 * opaque_third()) == 1


@pytest.mark.parametrize(
    "hide",
    [lambda x: x - x, lambda x: 0 * x, lambda x: x**0, lambda x: x**2, exp],
    ids=["cancelled", "times 0", "power 0", "squared", "exp"],
)
@pytest.mark.parametrize("ask", [float, bool, Real.fraction, sympy.sympify])
def test_simplifying_never_hides_an_undefined_part(hide, ask):
    zero = exp(1) - exp(1)
    for undefined in (1 / zero, zero**-1, log(zero), log(-2), sqrt(-1), sqrt(zero - TINY)):
        with pytest.raises((InvalidArgument, ZeroDivisionError)):
            ask(hide(undefined))


def test_a_part_that_may_be_undefined_is_not_cancelled():
    doubtful = 1 / (opaque_third() - Fraction(1, 3))
    with pytest.raises(Undecided):
        bool(doubtful - doubtful)


def test_float_underflows_and_overflows():
    assert float(Real(2) ** -1075) == 0
    assert float(Real(2) ** -1075 + TINY) == 5e-324
    assert math.copysign(1, float(-TINY)) == -1
    assert float(1 / TINY) == float(Real(2**1024 - 2**970)) == math.inf
    assert float(Real(2**1024 - 2**970 - 1)) == sys.float_info.max


def test_values_beside_one_keep_their_distance():
    near = 1 - TINY
    assert near < 1
    assert float(near) == mpmath.mpf(near) == 1
    assert mpmath.mpf(1) > near
    assert math.floor(near) == 0
    assert (1 - near).digits(20) == TINY.digits(20) == (-log(near)).digits(20)
    assert (1 - near**1000).digits(20) == (1000 * TINY).digits(20)
    assert (1 / near - 1).digits(20) == expm1(TINY).digits(20) == log1p(TINY).digits(20)
    assert [(Real("0.25") + s * TINY).digits(1) for s in (-1, 0, 1)] == ["0.2", "0.2", "0.3"]


def test_elementary_functions_agree_with_mpmath():
    with mpmath.workdps(120):
        expected = mpmath.sqrt(2) * mpmath.log(3) - mpmath.exp(-0.25) ** mpmath.sqrt(5)
        tiny = mpmath.exp(-(10**17))
    assert (sqrt(2) * log(3) - exp("-1/4") ** sqrt(5)).digits(90) == mpmath.nstr(expected, 90)
    assert TINY.digits(30) == mpmath.nstr(tiny, 30, strip_zeros=False)
    with mpmath.workdps(70):
        assert mpmath.mpf(TINY) == +tiny


def test_equal_expressions_are_equal():
    assert exp(1) + TINY == TINY + exp(1)
    assert exp(sqrt(2)) * log(3) - log(3) * exp(sqrt(2)) == 0
    assert sqrt(2) ** 2 == 2
    assert exp(log("1/3")).fraction() == Fraction(1, 3)
    assert sqrt(lazy("1/3") - Fraction(1, 3)) + exp(1) > 2


def test_an_unprovable_tie_is_refused_but_approx_works():
    with pytest.raises(Undecided):
        _ = opaque_third() == Fraction(1, 3)
    assert opaque_third() == pytest.approx(opaque_third())
    assert pytest.approx(exp(-1)) == 0.3678794
    assert exp(-1) == pytest.approx(0.3678794)
    assert exp(-1) != pytest.approx(0.37)
    assert [exp(-1)] == pytest.approx([0.3678794])


@pytest.mark.parametrize(
    "half",
    [
        0.5,
        Fraction(1, 2),
        Decimal("0.5"),
        np.float32(0.5),
        np.float64(0.5),
        np.longdouble(0.5),
        mpmath.mpf(0.5),
        sympy.S.Half,
    ],
)
def test_other_numbers_on_either_side(half):
    x = exp(-1)
    assert x < half
    assert half > x
    assert lazy("1/2") == half
    assert float(x + half) == float(half + x) == pytest.approx(0.8678794411714423, rel=1e-15)


def test_floats_infinities_and_strangers():
    assert Real("3/10") == 0.3
    assert Real("1/3") > 1 / 3
    assert -math.inf < 1 / TINY < math.inf
    assert math.inf == TINY * math.inf
    assert ((1 - TINY) ** math.inf, (1 + TINY) ** math.inf) == (0, math.inf)
    assert Real("1/3") % math.inf == Fraction(1, 3)
    assert math.nan != TINY
    assert Decimal("1e-99999999999999999") < TINY < Decimal("1e-9999999999999999")
    assert TINY != "text"
    assert Real(2) == 2 + 0j
    with pytest.raises(TypeError):
        _ = exp(1) < flint.arb(3, 1)
    with pytest.raises(TypeError):
        _ = TINY + "1"


def test_numpy_arrays():
    assert (np.array([0.0, 1.0]) < 1 - TINY).tolist() == [True, False]
    assert (Real(2) * np.arange(3)).tolist() == [0, 2, 4]
    assert np.array([exp(0), Real("1/4")]).tolist() == [1, 0.25]
    assert np.log(TINY) == -(10**17)
    assert (np.floor(1 - TINY), np.sign(TINY), np.int64(1) // (1 + TINY)) == (0, 1, 0)
    np.testing.assert_allclose(exp(-1), math.exp(-1))


def test_sympy_forms():
    n = sympy.Symbol("n")
    assert sympy.sympify(1 - 2 * exp(-1)) == 1 - 2 / sympy.E
    assert sympy.sympify(lazy("2/3")) == sympy.Rational(2, 3)
    assert exp(-1) * n + log1p(n) == n / sympy.E + sympy.log(1 + n)
    assert exp(-1) == sympy.exp(-1)
    assert Real(3) < sympy.pi
    huge = (1 - Real(1) / 10**18) ** 10**18
    assert str((2 * sympy.sympify(huge)).evalf(40)) == (2 * huge).digits(40)


def test_sympy_is_kept_from_what_it_gets_wrong_or_cannot_finish():
    assert str(sympy.sympify(log1p("1e-70")).evalf(5)) == "1.0000e-70"
    base = Real("1.000001")
    awkward = (base**base) ** Real("22/5")
    assert str(sympy.sympify(awkward).evalf(30)) == awkward.digits(30)
    long = sympy.sympify(Real("2/3") ** 10_000)
    assert str(long) == repr(Real("2/3") ** 10_000)
    assert long.doit() == sympy.Rational(2, 3) ** 10_000


@given(
    st.floats(-1e22, 1e22).filter(lambda x: abs(x) > 1e-3),
    st.sampled_from(
        [
            ".3f",
            ".25e",
            "g",
            "+.10G",
            "12.4g",
            "*<14,.3f",
            "015.3e",
            "_.4f",
            "*=+14.2f",
            "<012.1e",
            "016,.1f",
        ]
    ),
)
def test_format_is_that_of_floats(value, specification):
    assert format(Real(Fraction(value)), specification) == format(value, specification)


def test_display():
    assert repr(exp(-1)) == "Real(0.367879441171442)"
    assert [str(x) for x in (lazy("1/4"), Real(0), 1 - TINY)] == ["0.25", "0", "1.00000000000000"]
    assert (Real(0).digits(5), f"{Real(0):.2e}") == ("0", "0.00e+00")
    assert f"{exp(-1):.1%}" == "36.8%"
    assert Real("1.5e-9")._repr_latex_() == r"$1.5 \times 10^{-9}$"
    assert Real("1/3").digits(6000) == "0." + "3" * 6000


def test_a_long_recurrence_that_loses_bits():
    x = exp(1)
    for _ in range(300):
        x = 2 * x - 1 / (1 / x)
    assert x.digits(20) == exp(1).digits(20)


def test_deep_sums_evaluate_and_pickle():
    total = sum(lazy(Fraction(1, k * (k + 1))) for k in range(1, 5000))
    assert total == Fraction(4999, 5000)
    assert pickle.loads(pickle.dumps(total)).digits(4) == copy.deepcopy(total).digits(4) == "0.9998"


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (NotRational, lambda: sqrt(2).fraction()),
        (LimitExceeded, lambda: (Real(3) ** 10**12).fraction()),
        (LimitExceeded, lambda: exp(1).digits(10**9)),
        (LimitExceeded, lambda: int(1 / TINY)),
        (LimitExceeded, lambda: float(exp(1 / TINY))),
        (LimitExceeded, lambda: reduce(pow, [2**63] * 240, 1 / lazy(2)).digits(5)),
        (InvalidArgument, lambda: exp(1).digits(0)),
        (InvalidArgument, lambda: Real("nan")),
        (InvalidArgument, lambda: float(log(-1))),
        (InvalidArgument, lambda: float(sqrt(-1))),
        (ZeroDivisionError, lambda: float(1 / (exp(1) - exp(1)))),
    ],
)
def test_refusals(error, call):
    with pytest.raises(error):
        call()


def test_threads_agree_and_leave_the_precisions_alone():
    before = flint.ctx.prec, mpmath.mp.prec
    sizes = [5, 300, 40] * 100
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda size: log(3).digits(size), sizes))
    assert found == [log(3).digits(size) for size in sizes]
    assert (flint.ctx.prec, mpmath.mp.prec) == before


def test_a_first_value_loads_no_heavy_library():
    program = (
        "import sys, montmort as mm; mm.Poisson(9).cdf(7).digits(50);"
        "assert not {'sympy', 'scipy', 'matplotlib', 'numpy', 'mpmath'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_fraction_is_not_rounded_on_its_way_to_a_power():
    n = 10**18
    assert ((1 - Fraction(1, n)) ** Real(n)).digits(15) == "0.367879441171442"
    assert (Fraction(1, 3) ** Real(2)).fraction() == Fraction(1, 9)
    assert 0.5 ** Real(2) == Fraction(1, 4)


def test_mpmaths_constants_are_exact_or_refused():
    with mpmath.workdps(40):
        expected = [mpmath.nstr(x * 1, 30) for x in (mpmath.pi, mpmath.e, mpmath.ln2)]
    assert [(Real(1) * x).digits(30) for x in (mpmath.pi, mpmath.e, mpmath.ln2)] == expected
    for use in (Real, Real(1).__mul__, Real(1).__lt__):
        with pytest.raises(InvalidArgument):
            use(mpmath.euler)


@pytest.mark.parametrize("specification", [".2f", "+.0f", "08.1%", "z.2f", "<9,.1f"])
def test_a_negative_value_that_rounds_to_zero_keeps_its_sign(specification):
    assert format(Real("-0.0001"), specification) == format(-0.0001, specification)
    assert format(-TINY, specification) == format(-1e-300, specification)
    assert format(exp(1) - exp(1), specification) == format(0.0, specification)


def test_equality_does_not_depend_on_who_asks():
    class ApproxNothing:
        def same(self):
            return opaque_third() == Fraction(1, 3)

    with pytest.raises(Undecided):
        ApproxNothing().same()
    assert [opaque_third()] == pytest.approx([Fraction(1, 3)])


def test_a_recurrence_that_cancels_thirty_thousand_digits():
    v = Real("0.6")
    for _ in range(20):
        v = 3 * v**2 - 2 * v**3
    with mpmath.workdps(40):
        gap = mpmath.mpf("0.4")
        for _ in range(20):
            gap = 3 * gap**2 - 2 * gap**3
        assert (1 - v).digits(20) == mpmath.nstr(gap, 20, strip_zeros=False)


@pytest.mark.parametrize("rounds", [3, 30, 300])
def test_sympy_is_not_handed_a_form_that_doubles(rounds):
    v = exp(-1)
    for _ in range(rounds):
        v = v * (1 - v)
    assert str(sympy.sympify(v).evalf(15)) == v.digits(15)


@pytest.mark.parametrize("function", [expm1, log1p, lambda x: ((1 + x) ** 3 - 1) / 3])
def test_an_argument_with_a_huge_exponent(function):
    slight = exp(-(10**19))
    assert function(slight).digits(40) == slight.digits(40)


def test_a_large_value_is_rounded_to_units():
    large = certified(lambda: flint.arb(3000).exp())
    with mpmath.workdps(1400):
        assert round(large) == int(mpmath.nint(mpmath.exp(3000)))
        assert math.floor(large) == int(mpmath.exp(3000))


@given(st.fractions("1/1000", 1000, max_denominator=1000), st.integers(1, 9), st.integers(-30, 30))
def test_ties_among_logarithms_are_settled(base, below, above):
    assert log(base * 6) == log(base * 2) + log(3)
    if base != 1:
        assert (log(base**above) / log(base**below)).fraction() == Fraction(above, below)
        assert math.floor(log(Real(base) ** (10**20 * above)) / log(base)) == 10**20 * above
    assert log(base * 6) != log(base * 2) + log(3 + Fraction(1, 10**300))


def test_a_ball_of_too_many_bits_is_refused():
    with pytest.raises(LimitExceeded):
        exp(1).ball(2**31)


def test_a_hidden_zero_inside_a_larger_value():
    assert (sqrt(2) ** 2 - 2 + TINY).digits(20) == TINY.digits(20)


def test_the_log_of_an_exponential_on_a_tie_between_doubles():
    tie = (Fraction(1e-200) + Fraction(math.nextafter(1e-200, 1))) / 2
    assert float(log(exp(tie))) == float(tie)


def test_the_module_is_there_whatever_was_imported_first():
    subprocess.run([sys.executable, "-c", "import montmort as mm; mm.real.exp(1)"], check=True)
