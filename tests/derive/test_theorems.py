"""The exported theorems, said of other variables than their own. Model-labelled."""

import pytest
import sympy as sp
from sympy import Rational, Sum, exp

import montmort as mm
from montmort.derive import (
    Expect,
    Pr,
    at_most,
    every,
    family,
    iid,
    independent,
    indicator,
    judging,
    shuffle,
    some,
    theorems,
    variable,
)

# Some of these are the theorems' own letters, with other assumptions.
a, b, p, x = sp.symbols("a b p x", real=True)
t, s = sp.symbols("t s", positive=True)
n, j, h, K = sp.symbols("n j h K", integer=True)
COIN, NORMAL = mm.Binomial(n=1, p=p), mm.Normal(mean=0, standard_deviation=1)


@pytest.fixture
def rules_alone(monkeypatch):
    """No counterexample helps to stop a step."""
    monkeypatch.setattr(judging, "refutation", lambda *_, **__: None)


def gap(term, count=n):
    average = Sum(term(j), (j, 1, count)) / count
    return average - Expect(average)


def two_tails(term, width, where=(), count=n, **values):
    fact = theorems.hoeffding_inequality.of(term, epsilon=s, **values)
    bound = 2 * exp(-2 * count * s**2 / width**2)
    return at_most(Pr(abs(gap(term, count)) > s), bound, [n >= 1, *where], using=fact)


@pytest.mark.parametrize("name", theorems.__all__)
def test_a_theorem_cites_nothing(name):
    theorem = getattr(theorems, name)
    assert (theorem.outcome, theorem.citations) == ("passed", [])


SWAPPED = iid("X", n, between=(b, a))
UNLIKE = family("Y", n, between=(-1, 3), mean=lambda i: 1 / i)
COINS, NORMALS = iid("L", n, law=COIN), iid("Z", n, law=NORMAL)
SQUARES = iid("W", 2 * n, between=(-2, 3))
FITS = {
    "the theorem's letters, swapped": (lambda i: SWAPPED[i], a - b, [b < a]),
    "different laws": (lambda i: UNLIKE[i], 4, [independent(UNLIKE)]),
    "coins": (lambda i: COINS[i], 1),
    "events": (lambda i: indicator(NORMALS[i] <= x), 1),
    "squares": (lambda i: SQUARES[i] ** 2, 9, [], 2 * n),
}


@pytest.mark.parametrize("name", FITS)
def test_the_count_and_the_range_are_read_off(name):
    step = two_tails(*FITS[name])
    assert step.status == "checked", step.found


def test_a_part_of_a_family_and_a_wider_range():
    step = two_tails(lambda i: SQUARES[i + n], 7, n=n, a=-3, b=4)
    assert step.status == "checked", step.found


UNIT, LOOSE, ORDER = iid("U", n, between=(0, 1)), family("V", n, between=(0, 1)), shuffle("o", n)
SHARED = variable("C", between=(0, 1))
MISFITS = {
    "dependent members": (lambda i: LOOSE[i], {}, "independent"),
    "a shuffle": (lambda i: ORDER[i] / n, {"a": 0, "b": 1}, "independent"),
    "one member again": (lambda i: UNIT[1], {"n": n}, "independent"),
    "a shared factor": (lambda i: UNIT[i] * SHARED, {}, "independent"),
    "too wide": (lambda i: 2 * UNIT[i], {"a": 0, "b": 1}, "in that range"),
    "unbounded": (lambda i: NORMALS[i], {"a": 0, "b": 1}, "in that range"),
    "too few": (lambda i: UNIT[i], {"n": n + 1}, "defined"),
}


@pytest.mark.parametrize("name", MISFITS)
def test_a_hypothesis_that_is_not_met_is_named(name, rules_alone):
    term, values, missing = MISFITS[name]
    step = two_tails(term, 1, **values)
    assert step.status == "undecided"
    assert missing in step.leftover.partition("as it must be")[0]


def test_it_gives_no_more_than_it_says(rules_alone):
    assert two_tails(lambda i: UNIT[i], Rational(99, 100)).status == "undecided"


def test_the_lemma_for_a_function_of_a_variable():
    W = variable("W", between=(-1, 2))
    fact = theorems.hoeffding_lemma.of(W**2, t=-t)
    step = at_most(Expect(exp(t * (Expect(W**2) - W**2))), exp(2 * t**2), using=fact)
    assert step.status == "checked", step.found


def test_the_union_bound_for_thresholds_on_one_sample():
    def below(i, m):
        return indicator(NORMALS[i] <= m)

    miss = abs(Sum(below(j, h), (j, 1, n)) / n - Pr(NORMALS[1] <= h))
    fact = theorems.hoeffding_union_bound.of(below, epsilon=s, M=K)
    chance = Pr(some(miss > s, (h, 1, K)))
    step = at_most(chance, 2 * K * exp(-2 * n * s**2), [n >= 1, K >= 1], using=fact)
    assert step.status == "checked", step.found


def test_the_union_bound_for_a_table_of_a_given_size():
    T = iid("T", 4000, entries=10, between=(0, 1))
    miss = abs(Sum(T[j, h], (j, 1, 4000)) / 4000 - Expect(T[1, h]))
    fact = theorems.hoeffding_union_bound.of(T, epsilon=Rational(3, 100))
    all_close = Pr(every(miss <= Rational(3, 100), (h, 1, 10)))
    assert at_most(Rational(98, 100), all_close, using=fact).status == "checked"


@pytest.mark.parametrize(
    ("variables", "values", "message"),
    [
        (UNIT, {}, "give epsilon="),
        (NORMALS, {"epsilon": 1}, "give a= and b="),
        (family("Y", n, between=lambda i: (0, i)), {"epsilon": 1}, "give b="),
        (UNIT, {"eps": 1}, "has no letter eps; its letters are a, b, epsilon, n"),
        (UNIT, {"epsilon": 0.1}, "must be exact"),
        (SHARED, {"epsilon": 1}, "cannot stand for the family"),
        (iid("T", n, entries=2), {"epsilon": 1}, "takes 2 indices"),
    ],
)
def test_what_cannot_be_read_is_asked_for(variables, values, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        theorems.hoeffding_inequality.of(variables, **values)


def test_a_lemma_said_of_an_opposite_is_not_turned_twice(rules_alone):
    positive, negative = variable("X", between=(0, 1)), variable("X", between=(-1, 0))
    fact = at_most(Expect(-positive), 0).at({positive: -negative})
    assert at_most(Expect(negative), 0, using=fact).status == "checked"
    assert at_most(Expect(-negative), 0, using=fact).status == "undecided"
    fact = at_most(-a, Expect(positive), a >= 0).at({a: -a})
    assert at_most(-a, Expect(positive), a <= 0, using=fact).status == "undecided"
