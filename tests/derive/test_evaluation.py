"""`evaluate` finds an answer and checks it, or says why not."""

import sys

import pytest
import sympy as sp
from sympy import Integral, Limit, Product, Sum, binomial, exp, oo

import montmort as mm
from montmort import derive
from montmort.derive.guess.bounded import ask
from montmort.derive.language.work import Work

x, y, c, p = sp.symbols("x y c p", real=True)
n, k = sp.symbols("n k", integer=True)


@pytest.mark.parametrize(
    ("expr", "where", "answer"),
    [
        (Integral(x**2 * exp(-(x**2) / 2), (x, -oo, oo)), [], sp.sqrt(2 * sp.pi)),
        (Integral(abs(x - y), (x, 0, 1)), y > 1, y - sp.S.Half),
        (Sum(binomial(n, k) ** 2, (k, 0, n)), n >= 0, binomial(2 * n, n)),
        (Sum(n / (n - k), (k, 0, n - 1)), n >= 1, n * sp.harmonic(n)),
        (Product(1 - 1 / k**2, (k, 2, n)), n >= 2, (n + 1) / (2 * n)),
        (Limit((1 + x / n) ** n, n, oo), [], exp(x)),
        (Limit(1 / x, x, 0), [], oo),
        (Limit(x**n, n, oo), [x >= 0, x <= 1], sp.Piecewise((1, sp.Eq(x, 1)), (0, True))),
        (derive.Expect(derive.variable("X", law=mm.Poisson(3)) ** 2), [], 12),
        (derive.Expect(derive.variable("X", mean=c, variance=2) ** 2), [], c**2 + 2),
        (derive.Pr(derive.variable("X", law=mm.Exponential(c)) > 2), c > 0, exp(-2 * c)),
    ],
    ids=str,
)
def test_answer(expr, where, answer):
    step = derive.evaluate(expr, where)
    assert (step.status, step.rhs) == ("checked", answer)


@pytest.mark.parametrize("expr", [Sum(1 / k, (k, 1, oo)), Integral(x**c, (x, 0, 1))], ids=str)
def test_what_diverges_is_refused(expr):
    with pytest.raises(mm.InvalidArgument, match="undefined"):
        derive.evaluate(expr)


@pytest.mark.parametrize(
    "expr",
    [Limit(sp.sin(x), x, oo), derive.Expect(derive.variable("X", between=(0, 1)) ** 2)],
    ids=str,
)
def test_what_has_no_closed_form_is_undecided(expr):
    with pytest.raises(mm.Undecided, match="no closed form"):
        derive.evaluate(expr)


@pytest.mark.parametrize(
    ("expr", "answer"),
    [
        (Sum(2**k, (k, 1, 10**10)), "-2 + 2**10000000001"),
        (Sum(1 / k, (k, 1, 10**9)), "harmonic(1000000000)"),
        (Product(k, (k, 1, 10**8)), "factorial(100000000)"),
        (Integral(x**10**9 * exp(-x), (x, 0, oo)), "factorial(1000000000)"),
    ],
    ids=range(4),
)
def test_a_huge_answer_is_not_written_out(expr, answer):
    assert sp.sstr(derive.evaluate(expr).rhs, order="none") == answer


def endless(expr):
    while True:
        expr = sp.expand(expr * (x + y))


@pytest.mark.parametrize(
    "question", [endless, lambda _: sp.S(3) ** 10**11, lambda _: sp.factorial(10**11)], ids=range(3)
)
def test_a_guesser_cannot_hang(question):
    tracer = sys.gettrace()
    assert ask(Work(), question, x) is None
    assert sys.gettrace() is tracer
