"""Statements of a first course, settled with no citation. Model-labelled."""

import pytest
import sympy as sp
from sympy import Eq, Ne, Sum, exp, log, oo

import montmort as mm
from montmort.derive import (
    Chain,
    Expect,
    Pr,
    Var,
    at_most,
    below,
    equal,
    every,
    family,
    iid,
    independent,
    indicator,
    some,
    theorems,
    variable,
)

n, M, k = sp.symbols("n M k", integer=True, positive=True)
i, j, h = sp.symbols("i j h", integer=True)
c, t, sigma, epsilon, delta = sp.symbols("c t sigma epsilon delta", positive=True)
p, mu = sp.symbols("p mu", real=True)


def a_finite_class_is_learnable():
    loss = iid("loss", n, entries=M, between=(0, 1))
    gap = abs(Sum(loss[i, h], (i, 1, n)) / n - Expect(loss[1, h]))
    fact = theorems.hoeffding_union_bound.of(loss, epsilon=epsilon)
    return (
        Chain(1 - delta, n >= log(2 * M / delta) / (2 * epsilon**2))
        .at_most(1 - 2 * M * exp(-2 * n * epsilon**2))
        .at_most(Pr(every(gap <= epsilon, (h, 1, M))), using=fact)
    )


def independent_variances_add():
    X, Y = variable("X", variance=c), variable("Y", variance=t)
    return equal(Var(X + Y), Var(X) + Var(Y), independent(X, Y))


def markov():
    X = variable("X", between=(0, oo), mean=mu)
    return at_most(Pr(t <= X), Expect(X) / t)


def chebyshev():
    X = variable("X", mean=mu, variance=sigma**2)
    return at_most(Pr(abs(X - mu) > c * sigma), 1 / c**2)


def the_plain_sample_variance_is_biased():
    Y = iid("Y", n, variance=sigma**2)
    squares = Sum((Y[i] - Sum(Y[j], (j, 1, n)) / n) ** 2, (i, 1, n))
    return equal(Expect(squares / n), (n - 1) * sigma**2 / n)


def the_rule_of_succession():
    """Toss i is heads if U[i] falls below the bias."""
    unit = mm.Uniform(low=0, high=1)
    bias, U = variable("P", law=unit), iid("U", n + 1, law=unit)
    heads = Sum(indicator(U[i] < bias), (i, 1, n))
    again = Pr(U[n + 1] < bias, given=Eq(heads, h))
    return equal(again, (h + 1) / (n + 2), [h >= 0, h <= n, independent(bias, U)])


def chernoff_for_a_binomial():
    X, level = variable("X", law=mm.Binomial(n=n, p=p)), (1 + delta) * n * p
    return at_most(
        Pr(level <= X), (exp(delta) / (1 + delta) ** (1 + delta)) ** (n * p), [p > 0, p < 1]
    )


def the_mean_wait_for_every_coupon():
    """The model is the usual one: the misses before the ith new coupon are geometric."""
    misses = family("G", n, law=lambda i: mm.Geometric(p=(n - i + 1) / n))
    return equal(Expect(Sum(misses[i] + 1, (i, 1, n))), n * sp.harmonic(n))


def a_coupon_is_missing_after(draws):
    D = iid("D", draws, law=mm.DiscreteUniform(n=n))
    return Pr(some(every(Ne(D[i], j), (i, 1, draws)), (j, 0, n - 1)))


def the_true_tail_of_the_wait():
    return at_most(a_coupon_is_missing_after(k), n * (1 - 1 / n) ** k, n >= 2)


@pytest.mark.parametrize(
    "statement",
    [
        a_finite_class_is_learnable,
        independent_variances_add,
        markov,
        chebyshev,
        the_plain_sample_variance_is_biased,
        the_rule_of_succession,
        chernoff_for_a_binomial,
        the_mean_wait_for_every_coupon,
        the_true_tail_of_the_wait,
    ],
)
def test_it_is_checked(statement):
    proof = statement()
    assert (proof.outcome, proof.citations) == ("passed", [])


def test_a_tail_of_the_wait_that_forgets_to_round_is_refuted():
    """The wait is x or more if a coupon is missing after the last draw before x."""
    draws = sp.ceiling(n * log(n) + c * n) - 1
    step = below(a_coupon_is_missing_after(draws), exp(-c), n >= 2)
    assert step.status == "refuted"
    point = {x: step.counterexample[x] for x in (n, c)}
    assert all(f"{x} = {value}" in step.found for x, value in point.items())
    seen = mm.Occupancy(items=point[n], draws=draws.subs(point))
    assert 1 - seen.pmf(point[n]) >= mm.Real(exp(-point[c]))
