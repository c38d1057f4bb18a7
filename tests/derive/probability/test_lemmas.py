"""A lemma is used only of variables that meet its hypotheses."""

# ruff: noqa: SIM300

import pytest
import sympy as sp
from sympy import Sum, oo

import montmort as mm
from montmort.derive import (
    Expect,
    Pr,
    Var,
    at_most,
    equal,
    every,
    family,
    iid,
    independent,
    indicator,
    induction,
    shuffle,
    some,
    squeeze,
    tends_to,
    variable,
)

blind = pytest.mark.usefixtures("blind")

a, c, m, v = sp.symbols("a c m v", real=True)
i, n = sp.symbols("i n", integer=True)
X, U = variable("X", between=(0, oo), mean=m), variable("U", mean=1, variance=1)
Y, F = iid("Y", n, mean=m, variance=v), family("F", n, mean=m, variance=v)


def is_usable(lemma, about, where=()):
    """The step is plainly true, so only the lemma's hypotheses can stand in its way."""
    return at_most(Pr(about > 0), 1, where, using=lemma).status == "checked"


@blind
def test_a_range_and_a_mean_are_checked():
    markov = at_most(Pr(X >= a), m / a, a > 0)
    assert is_usable(markov.at({X: U**2, m: 2, a: 4}), U)
    assert not is_usable(markov.at({X: U**2, m: 1, a: 4}), U)
    assert not is_usable(markov.at({X: U, m: 1, a: 4}), U)
    assert not is_usable(markov.at({X: U**2, m: 2, a: -4}), U)
    assert not is_usable(markov.at({X: U**4, m: Expect(U**4), a: 4}), U)


@blind
def test_a_namesake_is_not_taken_for_the_variable():
    signed = variable("X", mean=m)
    assert not is_usable(at_most(Pr(X >= a), m / a, a > 0), signed, [a > 0, m > 0])


@blind
def test_copies_must_be_independent_and_alike():
    added = equal(Var(Sum(Y[i], (i, 1, n))), n * v, n >= 1)
    assert is_usable(added.at({Y: lambda i: 2 * m - Y[i]}), Y[1], n >= 1)
    assert not is_usable(added.at({Y: F}), F[1], n >= 1)
    assert not is_usable(added.at({Y: lambda i: Y[1]}), Y[1], n >= 1)
    assert not is_usable(added.at({Y: lambda i: Y[i + 1]}), Y[1], n >= 1)


@blind
def test_rows_must_be_independent_as_wholes():
    L, K = (iid(name, 2, entries=2, mean=0, variance=1) for name in "LK")
    Z = iid("Z", 4, mean=0, variance=1)
    across = equal(Expect(L[1, 2] * L[2, 1]), 0)
    assert is_usable(across.at({L: lambda i, j: -K[i, 3 - j]}), K[1, 1])
    assert is_usable(across.at({L: lambda i, j: Z[i]}), Z[1])
    assert not is_usable(across.at({L: lambda i, j: Z[i + j]}), Z[1])


@blind
def test_independence_in_where_is_checked():
    W, Z = variable("W", mean=1, variance=1), variable("Z", mean=1, variance=1)
    product = equal(Expect(U * W), 1, independent(U, W))
    assert is_usable(product.at({W: Z}), U + Z, independent(U, Z))
    assert not is_usable(product.at({W: Z}), U + Z)
    assert not is_usable(product.at({W: 2 - U}), U)


@blind
def test_a_law_is_checked():
    coin = variable("C", law=mm.Binomial(n=1, p=c))
    spread, chance = equal(Var(coin), c * (1 - c)), Pr(U > 0)
    assert is_usable(spread.at({coin: indicator(U > 0), c: chance}), U)
    assert not is_usable(spread.at({coin: indicator(U > 1), c: chance}), U)
    assert not is_usable(spread.at({coin: indicator(U > 0) / 2, c: chance / 2}), U)


@blind
def test_a_shuffle_is_checked():
    s, other, longer = shuffle("s", n), shuffle("o", n), shuffle("l", n + 1)
    first = equal(Expect(s[1]), (n + 1) / 2, n >= 1)
    assert is_usable(first.at({s: other}), other[1], n >= 1)
    assert not is_usable(first.at({s: longer}), longer[1], n >= 1)
    assert not is_usable(first.at({s: lambda i: other[1]}), other[1], n >= 1)


@blind
def test_a_covariance_is_checked():
    G = family("G", n, mean=m, variance=v, covariance=c)
    pair = equal(Expect(G[1] * G[2]), c + m**2, n >= 2)
    assert is_usable(pair.at({G: Y, c: 0}), Y[1], n >= 2)
    assert not is_usable(pair.at({G: Y, c: v}), Y[1], n >= 2)
    assert not is_usable(pair.at({G: F, c: 0}), F[1], n >= 2)


@blind
def test_a_variable_that_the_step_lacks_must_be_possible():
    Z = variable("Z", between=(0, 1), mean=c)
    highest = at_most(Expect(Z), 1)
    assert at_most(c * Pr(U > 0), 1, [c >= 0, c <= 1], using=highest).status == "checked"
    assert at_most(c * Pr(U > 0), 1, c >= 0, using=highest).status == "undecided"


@blind
def test_a_condition_on_each_member_is_checked():
    E = family("E", n)
    rare = [n >= 1, every(Pr(E[i] > 0) <= c, (i, 1, n))]
    union = at_most(Pr(some(E[i] > 0, (i, 1, n))), n * c, rare).at({E: F})
    assert is_usable(union, F[1], [n >= 1, every(Pr(F[i] > 0) <= c, (i, 1, n))])
    assert not is_usable(union, F[1], [n >= 1, c > 0])
    assert not is_usable(union, F[1], [n >= 1, every(Pr(F[i] > 0) >= c, (i, 1, n))])


@blind
def test_an_induction_does_not_carry_a_hypothesis_to_other_values():
    """Where X >= 1/n, the lemma 1/n <= m holds of that n, and not of those before it."""
    where = [n >= 1, n * X >= 1]
    least = at_most(1 / n, Expect(X), where)
    assert least.status == "checked"
    step = at_most(n / (2 * n - 1), Expect(X), where, by=induction(n, 1), using=least)
    assert step.status == "undecided"


def test_the_weak_law_of_large_numbers():
    far = Pr(abs(Sum(Y[i], (i, 1, n)) / n - m) >= a)
    chebyshev, where = at_most(far, v / (n * a**2), [n >= 1, a > 0]), [n >= 1, a > 0]
    ends = squeeze(tends_to(0, n, 0), tends_to(v / (n * a**2), n, 0, a > 0))
    assert tends_to(far, n, 0, where, by=ends, using=chebyshev).status == "checked"


@blind
def test_a_limit_needs_only_large_values_and_a_closed_form():
    average = Sum(Y[i], (i, 1, n)) / n
    assert tends_to(Var(average), n, 0).status == "checked"
    assert "closed form. A rule such as by=squeeze" in tends_to(Pr(average > m + 1), n, 0).found


@blind
def test_a_limit_needs_variables_all_the_way():
    Z = variable("Z", between=(0, 1))
    assert tends_to(Pr(Z > 5), n, 0, [n >= 1]).status == "checked"
    assert tends_to(Pr(Z > n - 2), n, 1, [n >= 1, Z >= n]).status != "checked"


@pytest.mark.parametrize("value", [3, "Y", U])
def test_a_family_needs_a_family(value):
    with pytest.raises(mm.InvalidArgument, match="cannot stand for the family Y"):
        equal(Expect(Y[1]), m, n >= 1).at({Y: value})
