import math
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from montmort import InvalidArgument, Real
from montmort.real import erf, erfc, exp, gamma, loggamma, pi, sqrt

points = st.builds(
    lambda m, e: Fraction(m, 997) * Fraction(10) ** e, st.integers(-996, 996), st.integers(-40, 8)
)


@given(points.filter(bool))
def test_values_agree_with_mpmath(x):
    pairs = [(erf(x), mpmath.erf), (erfc(x), mpmath.erfc), (gamma(x), mpmath.gamma)]
    with mpmath.workdps(120):
        for ours, theirs in pairs + [(loggamma(x), mpmath.loggamma)] * (x > 0):
            expected = theirs(mpmath.mpf(x.numerator) / x.denominator)
            assert abs(mpmath.mpf(ours.digits(40)) / expected - 1) < 1e-39


def test_values_beside_zeros_and_poles():
    tiny = exp(-(10**19))
    assert erf(tiny).digits(30) == (2 * tiny / sqrt(pi)).digits(30)
    assert (loggamma(1 + tiny) / tiny).digits(15) == "-0.577215664901533"
    assert (loggamma(2 - tiny) / tiny).digits(15) == "-0.422784335098467"
    assert (gamma(tiny - 3) * tiny).digits(10) == "-0.1666666667"
    assert (2 - erfc(-(10**9))).digits(30) == erfc(10**9).digits(30)


def test_exact_values_and_ties():
    assert (erf(0), loggamma(1), loggamma(2), gamma(30)) == (0, 0, 0, math.factorial(29))
    assert erf("-1/3") == -erf("1/3") == erfc("1/3") - 1
    assert gamma("1/2") ** 2 == pi


def test_symbols_pass_both_ways():
    x = sympy.Symbol("x")
    for ours in (erf, erfc, gamma, loggamma):
        theirs = getattr(sympy, ours.__name__)
        assert ours(x) == theirs(x)
        assert Real(theirs(sympy.Rational(7, 3))) == ours("7/3")
        assert str(sympy.sympify(ours("7/3")).evalf(30)) == ours("7/3").digits(30)
    assert str(sympy.sympify(gamma(10**9)).evalf(10)) == gamma(10**9).digits(10)


@pytest.mark.parametrize(
    "make",
    [lambda: gamma(0), lambda: gamma(-2), lambda: gamma(sqrt(4) - 3), lambda: loggamma(-0.5)],
)
def test_a_pole_is_refused_even_if_it_would_cancel(make):
    with pytest.raises(InvalidArgument):
        float(make() - make())


def test_the_gamma_function_at_arguments_with_huge_exponents():
    tiny, huge = exp(-(10**19)), Real(10) ** 10**100
    assert ((gamma(1 + tiny) - 1) / tiny).digits(10) == "-0.5772156649"
    assert ((gamma(2 - tiny) - 1) / tiny).digits(10) == "-0.4227843351"
    assert (loggamma(huge) / huge).digits(10) == "2.302585093e+100"
