"""Named lemmas, and the values that are guessed for a lemma's symbols."""

import pytest
import sympy as sp
from sympy import Rational, exp

import montmort as mm
from montmort import derive
from montmort.derive import Chain, at_most, cited, equal, lemma

x, y, t = sp.symbols("x y t", real=True)
n, k = sp.symbols("n k", integer=True)
tail, g = derive.quantity("tail", "T(#1)"), derive.quantity("g", "g(#1, #2)")


@lemma
def markovs_bound():
    return Chain(tail(x), x > 0).at_most(1 / x, "Markov", by=cited).at_most(2 / x)


def statuses(evidence):
    return [line.status for working in evidence.finding().exhibits for line in working.lines]


def test_a_lemma_is_checked_once_and_only_when_needed():
    calls = []

    @lemma
    def a_square_is_not_negative():
        calls.append(1)
        return at_most(0, x**2)

    assert not hasattr(a_square_is_not_negative, "pytestmark")
    assert not calls
    assert (a_square_is_not_negative.rhs, a_square_is_not_negative.status) == (x**2, "checked")
    assert a_square_is_not_negative.finding().exhibits[0].title == "A square is not negative"
    assert calls == [1]


def test_it_is_set_out_where_it_is_yielded_and_its_citations_wherever_it_is_used():
    assert statuses(markovs_bound) == ["cited", "checked"]
    step = at_most(tail(x), 3 / x, x > 0, using=markovs_bound)
    assert statuses(step) == ["cited", "checked"]
    assert step.finding().details["cited"] == ["Markov: tail(x) <= 1/x, for x > 0"]


def test_a_chain_goes_on_from_a_lemma():
    assert markovs_bound.below(3 / x).statement.relation == "<"


@pytest.mark.parametrize(
    ("lhs", "rhs", "where"),
    [
        (tail(4), Rational(1, 2), []),
        (tail(n**2 + 2), 1, []),
        (tail(x) + tail(2 * y), 2 / x + 1 / y, [x > 0, y > 0]),
        (tail(-x), -2 / x, [x < 0]),
    ],
)
def test_values_are_guessed(lhs, rhs, where):
    assert at_most(lhs, rhs, where, using=markovs_bound).status == "checked"


def test_a_guess_is_solved_for_and_may_complete_the_values_given():
    fact = at_most(g(n + 1, 2 * x), exp(x) * t**2 + n, t >= 1, by=cited, reason="a theorem")
    assert at_most(g(k, y), exp(y / 2) + k - 1, using=fact.at({t: 1})).status == "checked"
    assert at_most(g(y, y), exp(y / 2) + y, using=fact.at({t: 1})).status == "undecided"


def test_a_guess_must_lie_in_the_lemmas_domain():
    assert "conditions of the lemma" in at_most(tail(-1), -2, using=markovs_bound).leftover


def test_a_bad_lemma_is_refused():
    @lemma
    def circular():
        return equal(x, x, using=circular)

    for build in (lambda: circular.lhs, lambda: lemma(lambda: x).lhs, lambda: lemma(lambda a: a)):
        with pytest.raises(mm.InvalidArgument):
            build()


def test_a_lemma_is_used_under_a_sum_or_a_product():
    terms, a = (k, 1, n), sp.IndexedBase("a", real=True)
    total = sp.Sum(tail(k**2), terms)
    assert at_most(total, sp.Sum(2 / k**2, terms), n >= 1, using=markovs_bound).status == "checked"
    bound = at_most(sp.Sum(tail(a[k]), terms), n, [n >= 1], using=markovs_bound)
    assert "conditions of the lemma" in bound.leftover
    large = [n >= 1, derive.every(a[k] >= 2, terms)]
    assert at_most(sp.Sum(tail(a[k]), terms), n, large, using=markovs_bound).status == "checked"
    product = sp.Product(exp(tail(a[k])), terms)
    assert at_most(product, exp(n), large, using=markovs_bound).status == "checked"
    from_zero = sp.Sum(tail(k), (k, 0, n))
    assert at_most(from_zero, 2 * n + 2, n >= 1, using=markovs_bound).status == "undecided"
