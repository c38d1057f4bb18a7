"""`agrees` evaluates all that a derivation may hold, and settles on no value that is not there."""

from fractions import Fraction

import pytest
import sympy as sp

import montmort as mm
from montmort.derive.language.functions import READINGS

x, y, a = sp.symbols("x y a", real=True)
n, k = sp.symbols("n k", integer=True)
NAMES = {each.name: each for each in (x, y, a, n, k)}
AT = {a: Fraction(2, 3), n: 5}
BINARY = (sp.Add, sp.Mul, sp.Pow, sp.Max, sp.Min, sp.Mod, sp.beta, sp.binomial, sp.ff, sp.rf)
ABOVE_ONE = (sp.acosh, sp.asec, sp.acsc, sp.acoth, sp.zeta, sp.harmonic, sp.subfactorial)
ARGUMENTS = {each: [a, n] for each in BINARY} | {each: [n] for each in (*ABOVE_ONE, sp.fibonacci)}
ARGUMENTS |= {sp.lowergamma: [n, a], sp.uppergamma: [n, a], sp.polygamma: [0, a]}


def outcome(formula, value):
    exact = sp.sympify(value, NAMES).subs(AT)
    return mm.agrees(sp.sympify(formula, NAMES), AT, lambda *_: str(exact.evalf(70))).outcome


@pytest.mark.parametrize("function", READINGS, ids=lambda each: each.__name__)
def test_each_function_of_the_checker(function):
    formula = function(*ARGUMENTS.get(function, [a])) + 7
    value = formula.doit().subs(AT).doit().evalf(70)
    assert mm.agrees(formula, AT, lambda *_: str(value))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("Product(1 + a/k, (k, 1, n))", "binomial(n + a, n)"),
        ("Product(1 - 1/(4*k**2), (k, 1, oo))", "2/pi"),
        ("harmonic(n, 2) + harmonic(201*n)", "harmonic(5, 2) + harmonic(1005)"),
        ("harmonic(201*n, 3)", "harmonic(1005, 3)"),
        ("Piecewise((1, And(a < 0, log(-a) < 1)), (a, n > 2), (0, True))", "a"),
        ("Derivative(Abs(a - 1)*exp(a**2), a, 2)", "diff((1 - a)*exp(a**2), a, 2)"),
        ("Subs(Derivative(sin(x), x), x, a)", "cos(a)"),
        ("Sum(k*Rational(9, 10)**k, (k, 1, oo))", "90"),
        ("Sum((a/9)**Abs(k), (k, -oo, oo))", "(9 + a)/(9 - a)"),
        ("Sum(2**k, (k, -oo, n))", "2**(n + 1)"),
        ("Sum(1/k**2, (k, 1, oo))", "pi**2/6"),
        ("Sum((-1)**k/k, (k, 1, oo))", "-log(2)"),
        ("Integral(x**n*exp(-a*x), (x, 0, oo))", "factorial(n)/a**(n + 1)"),
        ("Integral(Abs(x - a), (x, 1, 0))", "-(a**2 - a + Rational(1, 2))"),
        ("Integral(log(1 - x), (x, 0, 1))", "-1"),
        ("Integral(x*y, (y, 0, x), (x, 0, a))", "a**4/8"),
        ("Integral(exp(-1000 - x), (x, 0, 1))", "exp(-1000) - exp(-1001)"),
        ("Limit((1 + a/x)**x, x, oo)", "exp(a)"),
        ("Limit((1 - cos(x))/x**2, x, 0, '+-')", "1/2"),
        ("Limit(Abs(x)/x, x, 0, '-')", "-1"),
        ("Limit(Sum(k, (k, 1, n))/n**2, n, oo)", "1/2"),
    ],
)
def test_a_value_passes_and_a_near_one_fails(formula, value):
    assert outcome(formula, value) == "passed"
    if "Integral" not in formula or "Abs" in formula:
        assert outcome(formula, f"({value})*(1 + 10**-45)") == "failed"


def test_an_estimate_is_called_one():
    assert "estimate" in mm.agrees(sp.Integral(x, (x, 0, n)), {n: 2}, lambda _: 2).found
    assert "estimate" not in mm.agrees(sp.Sum(k, (k, 0, n)), {n: 2}, lambda _: 3).found


@pytest.mark.parametrize(
    ("formula", "tempting"),
    [
        ("1 + Integral(1/x, (x, -1, 1))", "1"),
        ("Integral(1 + exp(-10**4*(x - a)**2), (x, 0, 40))/40", "1"),
        ("Sum((-1)**k, (k, 0, oo))", "1/2"),
        ("Sum(2**k, (k, 0, oo))", "-1"),
        ("Limit(Abs(x)/x, x, 0, '+-')", "1"),
        ("Limit((-1)**k, k, oo)", "1"),
        ("1 + Derivative(Abs(3*a - 2), a)", "1"),
    ],
)
def test_a_tempting_value_does_not_pass(formula, tempting):
    assert outcome(formula, tempting) != "passed"
