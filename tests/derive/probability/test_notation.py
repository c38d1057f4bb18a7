"""How variables are declared and shown, and what is said of a step about them."""

# ruff: noqa: SIM300

import pytest
import sympy as sp
from sympy import Eq, Sum, exp, oo

import montmort as mm
from montmort.derive import (
    Cov,
    Expect,
    Pr,
    Var,
    at_most,
    equal,
    family,
    iid,
    independent,
    indicator,
    shuffle,
    some,
    variable,
)

a, m, t, v = sp.symbols("a m t v", real=True)
i, n = sp.symbols("i n", integer=True)
X, W = (variable(name, mean=m, variance=v) for name in "XW")
P, F = variable("P", between=(0, 1), mean=m), family("F", n, mean=m, variance=v)


@pytest.mark.parametrize(
    ("expr", "latex"),
    [
        (Pr(X > a, given=W > 0), r"\Pr\left(X > a \mid W > 0\right)"),
        (Pr((X > a) & (W > 0)), r"\Pr\left(W > 0 \wedge X > a\right)"),
        (Expect(X) ** 2, r"\mathbb{E}\left[X\right]^{2}"),
        (Cov(F[1], F[n]), r"\mathrm{Cov}\left({F}_{1}, {F}_{n}\right)"),
        (Var(indicator(X > 0)), r"\mathrm{Var}\left(\mathbf{1}\left[X > 0\right]\right)"),
        (independent(X, W), r"X, W \text{ independent}"),
        (P.declaration, r"0 \le P \le 1,\quad \mathbb{E}[P] = m"),
    ],
    ids=str,
)
def test_latex(expr, latex):
    assert sp.latex(expr) == latex


def test_named_events_are_shown_as_sets():
    chain = mm.derive.latex(r"P((A \cup B)^c) = P(A^c \cap B^c)", r"A, B \text{ events}")
    assert (chain.outcome, chain.statement.latex()) == (
        "passed",
        r"\Pr\left({\left(A \cup B\right)}^c\right) = \Pr\left({A}^c \cap {B}^c\right)",
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: variable("X", law=mm.Poisson(rate=1), mean=1), "give it alone"),
        (lambda: variable("X", between=1), "must be a pair"),
        (lambda: variable("X", mean=W), "cannot hold another random variable"),
        (lambda: variable("X", law=mm.Binomial(n=2, p=1 / 3)), "computed float"),
        (lambda: iid("Y", n, mean=lambda i: i), "only in a family"),
        (lambda: F[1, 2], "takes 1 indices"),
        (lambda: Pr(X == 1), "write Eq or Ne"),
        (lambda: Pr(X), "not an event"),
        (lambda: Expect(F), "take one member"),
        (lambda: independent(X, X), "each variable once"),
        (lambda: independent(X + W, P), "takes variables and families"),
        (lambda: equal(Expect(X), Expect(variable("X", mean=0))), "two random variables are named"),
        (lambda: equal(Sum(Expect(F[1]), (n, 1, 2)), 0), "both an index and a parameter"),
        (lambda: equal(Expect(variable("Z", between=(0, 1), mean=2)), 5), "is empty"),
        (lambda: equal(Expect(variable("Z", variance=-1)), 5), "is empty"),
        (lambda: equal(Expect(variable("Z", law={0: 1, 1: 1})), 5), "is empty"),
        (lambda: equal(Expect(P), 5, m > 1), "is empty"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        make()


@pytest.mark.parametrize(
    "where",
    [
        [P > 1],
        [n >= 2, independent(shuffle("s", n)[1], shuffle("s", n)[2])],
        [n >= 1, v > 0, independent(F, F[1])],
        [Eq(Expect(variable("C", law=mm.StudentT(degrees=1))), 0)],
    ],
    ids=str,
)
def test_nothing_follows_from_hypotheses_that_no_variables_meet(where):
    assert equal(Expect(P + X + W), 100, where).status == "undecided"


@pytest.mark.parametrize(
    ("step", "lacking"),
    [
        (lambda: equal(Var(X + W), 2 * v), "W and X are not declared independent"),
        (lambda: at_most(Pr(X >= a), m / a, a > 0), "X is not declared to be at least 0"),
        (
            lambda: equal(Var(Sum(F[i], (i, 1, n))), n * v, n >= 1),
            "the members of F are not declared independent",
        ),
        (
            lambda: at_most(Pr(P >= a), exp(-t * a) * Expect(exp(t * P))),
            "`where` does not say that t > 0",
        ),
        (lambda: at_most(Pr(X > 0, given=W > 0), 1), "`where` does not say that Pr(W > 0) > 0"),
    ],
)
def test_a_refutation_names_what_is_lacking(step, lacking):
    assert step().found.endswith(f"; {lacking}")


def test_no_hypothesis_is_named_if_none_would_help():
    assert ";" not in equal(Var(X - W), 0 * v, v > 0).found


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (lambda: at_most(Pr(P >= a), m / a, a > 0), "Markov's inequality"),
        (lambda: at_most(Pr(abs(X - m) >= a), v / a**2, a > 0), "Chebyshev's inequality"),
        (lambda: at_most(Pr(P >= a), exp(-t * a) * Expect(exp(t * P)), t > 0), "Chernoff's step"),
        (lambda: at_most(exp(m), Expect(exp(P))), "Jensen's inequality"),
        (lambda: equal(Expect(X * W), m**2, independent(X, W)), "independence"),
        (
            lambda: at_most(Pr(some(F[i] > 0, (i, 1, n))), Sum(Pr(F[i] > 0), (i, 1, n)), n >= 1),
            "the union bound",
        ),
    ],
)
def test_a_checked_step_names_its_rule(step, reason):
    step = step()
    assert (step.line(continued=False).reason, reason in step.explain()) == (reason, True)


def test_what_is_left_is_said_of_the_variables():
    Z = variable("Z", between=(0, oo))
    assert "Expect(Z) exists" in at_most(0, Expect(Z)).leftover
    assert "random" in equal(Expect(F[1 + indicator(Eq(Z, 0))]), m, n >= 2).leftover


w = sp.IndexedBase("w", real=True)
S, T = variable("S", law=mm.Exponential(rate=a)), variable("T", law=mm.Exponential(rate=t))
TRUST = {"by": mm.derive.cited, "reason": "a theorem"}


@pytest.mark.parametrize(
    "step",
    [
        lambda: equal(sp.Derivative(Expect(S + T), a), -1 / a**2, **TRUST),
        lambda: equal(
            Expect(S + T) + sp.Integral(a * t, (t, 0, 2)), 1 / a + 1 / t + 2 * a, **TRUST
        ),
        lambda: mm.derive.tends_to(Expect(S + T), t, 1 / a, **TRUST),
        lambda: mm.derive.tends_to(Expect(S + T), a, Expect(T), **TRUST),
        lambda: at_most(Pr(S + T > 1 / (a - t)), 1, a > t, **TRUST),
        lambda: equal(sp.Derivative(w[1] * w[2], w[1]) * Expect(P), w[2] * m, **TRUST),
        lambda: mm.derive.below(0, w[1] ** 2 + Expect(P), w[1] / w[2] > 0, **TRUST),
        lambda: at_most(Pr(P > 1 / (w[1] - w[2])), 1, w[1] > w[2], **TRUST),
    ],
)
def test_a_special_case_with_two_numbers_equal_refutes_nothing_true(step):
    assert step().status == "cited"


def test_two_variables_may_be_one_if_their_parameters_are_equal():
    assert "if T is S and t = a" in equal(Var(S + T), 1 / a**2 + 1 / t**2).found


def test_a_mean_in_where_keeps_the_condition_for_it_to_exist():
    heavy = variable("H", law=mm.StudentT(degrees=a))
    assert mm.derive.below(1, a, Eq(Expect(heavy), 0), **TRUST).status == "cited"


def test_a_moment_below_infinity_exists():
    Z = variable("Z")
    assert at_most(0, Var(Z), Expect(Z**2) < oo).status == "checked"
    assert at_most(0, Var(Z), (Expect(Z**2) < oo) & (a > 0)).status == "checked"
    assert at_most(0, Var(Z), Expect(abs(Z)) < oo).status == "undecided"


def test_a_special_case_keeps_the_condition_for_a_mean_to_exist():
    first, second = (variable(name, law=mm.StudentT(degrees=a)) for name in "GH")
    assert at_most(Pr(first > second), a - 1, Expect(second**2) < oo).status != "refuted"
    assert at_most(2, a, Expect(first**2) <= Expect(second**2)).status != "refuted"


def test_a_mean_of_zero_by_symmetry_still_has_to_exist():
    heavy = variable("H", law=mm.StudentT(degrees=a))
    sign = variable("R", law={-1: sp.S.Half, 1: sp.S.Half})
    where = [independent(heavy, sign), Expect(heavy * sp.sin(heavy * sign)) < oo]
    assert at_most(1, a, where).status != "refuted"
