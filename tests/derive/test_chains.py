"""Chains, lemmas, and the side conditions of each named rule."""

import pytest
import sympy as sp
from sympy import Abs, Derivative, Rational, Sum, cos, exp, factorial, log, oo, sin, sqrt

import montmort as mm
from montmort import derive
from montmort.derive import Chain, cited, equal, over, tends_to
from montmort.derive.refute import counterexamples

x, y = sp.symbols("x y", real=True)
n, k = sp.symbols("n k", integer=True)
f = derive.quantity("f", "f_{#1}")


def lines(evidence):
    return [line for working in evidence.finding().exhibits for line in working.lines]


def test_the_conclusion_follows_from_the_steps():
    chain = Chain(x * (1 - x)).equals(x - x**2).at_most(Rational(1, 4))
    assert (chain.lhs, chain.statement.relation, chain.rhs) == (x * (1 - x), "<=", Rational(1, 4))
    assert chain.below(1).statement.relation == "<"
    assert len(chain.steps) == 2
    assert chain


def test_a_failing_chain_names_the_step():
    chain = Chain((x + 1) ** 2).equals(x**2 + 2 * x + 1).equals(x**2 + 1).at_most(x**2 + 2)
    assert chain.failure is chain.steps[1]
    assert chain.finding().found.startswith("step 2 is refuted")
    assert [line.status for line in lines(chain)] == ["checked", "refuted", "checked"]


@pytest.mark.parametrize(
    "build",
    [
        lambda: Chain(1 / n, n > 0).at_most(2 / n).tends_to(n, 0),
        lambda: Chain(1 / n, n > 0).tends_to(n, 0).at_most(1),
        lambda: Chain(1 / n, n > 0).tends_to(n, 0).equals(sin(n) ** 2 + cos(n) ** 2 - 1),
        lambda: Chain(x).finding(),
        lambda: equal(x, x).at({y: 1}),
        lambda: derive.continuity(exp),
        lambda: equal(x, x, by=derive.squeeze(tends_to(0, n, 0), tends_to(0, n, 0))),
    ],
)
def test_a_chain_with_no_conclusion_is_refused(build):
    with pytest.raises(mm.InvalidArgument):
        build()


def test_a_citation_alone_is_not_a_pass():
    fact = equal(f(x), x, by=cited, reason="a definition")
    assert (fact.status, fact.outcome) == ("cited", "cited")
    with pytest.raises(mm.Undecided):
        bool(fact)


def test_cited_steps_show_through_lemmas_once():
    fact = derive.at_most(f(x), x, by=cited, reason="a theorem")
    lemma = Chain(f(x)).at_most(x + 1, using=fact).at_most(x + 2, using=fact)
    shown = Chain(f(0)).at_most(2, using=lemma.at({x: 0}))
    assert [line.status for line in lines(shown)] == ["cited", "checked", "checked", "checked"]
    brief = Chain(f(0)).at_most(2, using=lemma.recalled().at({x: 0}))
    assert [line.status for line in lines(brief)] == ["cited", "checked"]
    assert brief.citations == [fact]


def test_a_lemma_is_used_only_on_its_own_domain():
    fact = equal(f(n), 0, n > 0, by=cited, reason="a theorem")
    assert equal(f(k + 1), 0, k >= 0, using=fact.at({n: k + 1}))
    assert "conditions of the lemma" in equal(f(k), 0, k >= 0, using=fact.at({n: k})).leftover
    assert "is an integer" in equal(f(x), 0, x > 0, using=fact.at({n: x})).leftover


def test_nothing_is_checked_from_a_false_lemma():
    false = equal(sqrt(x**2), x)
    step = equal(x, x, using=false)
    assert (step.status, step.outcome, step.failure) == ("undecided", "failed", false)


def by_lhopital(top, bottom, value, slopes=None, variable=x):
    domain = [variable > 1]
    slopes = slopes or (top.diff(variable), bottom.diff(variable))
    df, dg = (
        equal(Derivative(h, variable), d, domain)
        for h, d in zip((top, bottom), slopes, strict=True)
    )
    rule = derive.lhopital(df, dg, tends_to(over(*slopes), variable, value, domain))
    return tends_to(over(top, bottom), variable, value, domain, by=rule)


def test_lhopital_checks_both_forms():
    assert by_lhopital(log(1 - 1 / x), 1 / x, -1)
    assert by_lhopital(log(x), x, 0)
    assert by_lhopital(exp(x), x, oo)


def test_lhopital_needs_its_hypotheses():
    assert "0/0" in by_lhopital(1 + 1 / x, 1 + 1 / x, 1).leftover
    assert by_lhopital(1 + 2 / x, 1 + 1 / x, 2).status == "refuted"
    assert by_lhopital(x + sin(x), x, 1).status == "undecided"  # f'/g' has no limit.
    assert "real" in by_lhopital(log(n), n, 0, variable=n).leftover


def test_lhopital_catches_a_wrong_derivative_with_the_right_limit():
    step = by_lhopital(log(1 - 1 / x), 1 / x, -1, slopes=(1 / x**2, -1 / x**2))
    assert step.outcome == "failed"
    assert step.failure.lhs == Derivative(log(1 - 1 / x), x)


def test_lhopital_needs_the_limit_of_the_right_quotient():
    df, dg = equal(Derivative(log(x), x), 1 / x, x > 1), equal(Derivative(x, x), 1)
    rule = derive.lhopital(df, dg, tends_to(1 / x**2, x, 0))
    assert "f'/g'" in tends_to(log(x) / x, x, 0, x > 1, by=rule).leftover


def test_continuity():
    small = tends_to(1 / x, x, 0)
    assert tends_to(exp(1 / n), n, 1, n > 0, by=derive.continuity(exp, small))
    for function, value in [(sp.sign, 1), (sp.floor, 0), (lambda u: 0**u, 0), (log, -oo)]:
        step = tends_to(function(1 / x), x, value, x > 1, by=derive.continuity(function, small))
        assert step.status == "undecided"


def test_a_limit_along_integers_says_nothing_of_reals():
    along = tends_to(sin(sp.pi * n, evaluate=False), n, 0)
    step = tends_to(sin(sp.pi * x), x, 0, by=derive.continuity(lambda u: u, along))
    assert step.status == "refuted"


def test_squeeze():
    low, high, one = tends_to(-1 / x, x, 0), tends_to(1 / x, x, 0), tends_to(1, x, 1)
    assert tends_to(sin(x) / x, x, 0, x > 1, by=derive.squeeze(low, high))
    assert tends_to(2 * sin(x) / x, x, 0, x > 1, by=derive.squeeze(low, high)).leftover
    assert tends_to(sin(x) / x, x, 0, x > 1, by=derive.squeeze(low, one)).leftover


def test_induction_needs_every_base_case_and_the_step():
    rule = equal(f(n + 2), 3 * f(n + 1) - 2 * f(n), n >= 0, by=cited, reason="a recurrence")
    zero, one = (equal(f(i), i, by=cited, reason="a first value") for i in (0, 1))

    def solve(closed, facts, least=0):
        return equal(f(n), closed, n >= least, by=derive.induction(n, order=2), using=facts)

    assert solve(2**n - 1, [rule, zero, one])
    assert "n = 1" in solve(2**n - 1, [rule, zero]).leftover
    assert "carries over" in solve(n, [rule, zero, one]).leftover
    assert "starts at" in solve(2**n - 1, [rule, zero, one], least=-1).leftover


def test_convexity():
    rule = derive.convexity(x, at=0)
    assert derive.at_most(1 + x, exp(x), by=rule)
    assert "slopes" in derive.at_most(x / 2, exp(x), by=rule).leftover
    assert "convex" in derive.at_most(cos(x), 1, by=rule).leftover
    assert "interval" in derive.at_most(1 + x, exp(x), sp.Ne(x, 1), by=rule).leftover
    assert "interval" in derive.at_most(1 + x, exp(x), x**4 >= x**2, by=rule).leftover
    assert "inside" in derive.at_most(1 + x, exp(x), 2 * x > 1, by=rule).leftover
    assert derive.at_most(0, x**3, 2 * x + y >= y, by=rule)


def test_convexity_takes_a_mean():
    coin = derive.variable("X", law={-1: Rational(1, 2), 1: Rational(1, 2)})
    assert derive.at_most(1, derive.Expect(exp(x * coin)), by=derive.convexity(x, at=0))


def test_cases_must_cover_the_domain():
    assert derive.at_most(x, Abs(x), by=derive.cases(x < 0, x >= 0))
    assert "cover" in derive.at_most(x, Abs(x), by=derive.cases(x < 0, x > 0)).leftover


def tail(term, bound, **ratio):
    series = Sum(term, (k, 1, oo))
    distance = Abs(series - Sum(term, (k, 1, n)))
    return derive.at_most(distance, bound, n >= 1, by=derive.series_tail(series, n, **ratio))


def test_series_tail():
    assert tail((-1) ** k / k**3, (n + 1) ** -3)
    assert tail(1 / factorial(k), 2 / factorial(n + 1), ratio=Rational(1, 2))
    assert tail(1 / factorial(k), 1 / factorial(n + 1)).status == "refuted"
    assert "ratio" in tail(1 / k**2, 1, ratio=Rational(1, 2)).leftover


def test_antiderivative():
    def integrate(integrand, primitive, value):
        return equal(sp.Integral(integrand, (x, -1, 1)), value, by=derive.antiderivative(primitive))

    assert integrate(x**2, x**3 / 3, Rational(2, 3))
    assert "antiderivative" in integrate(x**2, x / 3, Rational(2, 3)).leftover
    assert "undefined" in integrate(x**-2, -1 / x, -2).found


def test_lines_show_what_was_checked():
    first, second = lines(Chain(over(f(x), 1 / x), x > 0).equals(x * f(x)).at_most(x * Abs(f(x))))
    assert first.math == r"\frac{f_{x}}{\frac{1}{x}} = x f_{x}"
    assert second.math.startswith(r"\le ")
    assert "operatorname" not in lines(equal(sp.atan(x), sp.atan(x)))[0].math


def test_shared_lemmas_are_visited_and_counted_once():
    lemma = fact = Chain(f(x)).equals(x, "a definition", by=cited)
    for _ in range(40):
        lemma = Chain(f(x)).equals(x, using=[lemma, lemma.recalled()])
    assert len(lemma.lemmas()) == 40
    assert fact.equals(f(x), using=lemma).finding().found == "41 steps checked, 1 step cited"


def test_a_citation_inside_a_rule_is_reported():
    small = tends_to(f(x), x, 0, by=cited, reason="a theorem")
    step = tends_to(exp(f(x)), x, 1, by=derive.continuity(exp, small.recalled()))
    assert (step.status, step.citations) == ("checked", [small])
    assert [line.status for line in lines(step)] == ["cited", "checked"]
    assert len(lines(step)[1].conditions) == 1


def test_a_value_put_into_a_lemma_is_not_captured_by_its_index():
    fact = equal(f(x), Sum(k * x, (k, 1, 3)), by=cited, reason="a definition")
    assert equal(f(k), 6 * k, using=fact.at({x: k}))
    assert equal(f(k), 14, using=fact.at({x: k})).status == "undecided"


def test_the_parameters_of_a_limit_cannot_move_with_it(monkeypatch):
    monkeypatch.setattr(counterexamples, "counterexample", lambda *_, **__: None)
    small = tends_to(y / x, x, 0)
    for lemma, variable in [(small.at({y: x}), x), (small.at({y: n}), n), (small, y)]:
        rule = derive.continuity(lambda u: u, lemma)
        assert tends_to(1, variable, 0, variable > 0, by=rule).status == "undecided"


def test_a_limit_is_refuted_only_on_the_values_that_n_may_take():
    prime = sp.Symbol("n", prime=True)
    assert tends_to((-1) ** prime, prime, -1).status == "undecided"
    assert "n = 2*m," in tends_to((-1) ** n, n, -1).found
    assert "sin(n) tends to" in tends_to(sin(n), n, 0).found
    assert "undefined" in tends_to(log(1 - x), x, 0).found
