"""What a step says of its own verdict."""

import sympy as sp
from sympy import Sum, exp, log

from montmort import derive
from montmort.derive import explanations
from montmort.derive.prover import binders, calculus, estimates, goals

x, y = sp.symbols("x y", real=True)
n, i = sp.symbols("n i", integer=True)
a, q = sp.IndexedBase("a", positive=True), derive.quantity("q", "q(#1)")


def test_a_checked_step_names_its_rules_and_what_each_showed():
    lines = derive.at_most(1 + x + x**2 / 2, exp(x), x >= 0).explain().splitlines()
    assert lines[0].startswith("checked: ")
    assert any("the sign of a derivative" in line for line in lines)
    assert lines[-1].startswith("  ")


def test_a_named_rule_and_its_lemmas_are_named():
    fact = derive.at_most(q(n), n, by=derive.cited, reason="a theorem")
    said = derive.below(n, 2**n, n >= 0, by=derive.induction(n), using=fact).explain()
    assert "by induction" in said
    assert "using q(n) <= n" in said
    assert "on trust (a theorem)" in fact.explain()


def test_each_rule_has_words():
    rules = [*goals._COSTLY, *estimates.CHEAP, *calculus.RULES, *binders.RULES]
    assert {rule.__name__ for rule in rules} <= explanations.WORDS.keys()


def test_what_is_left_is_in_the_users_symbols(monkeypatch):
    monkeypatch.setattr("montmort.derive.language.work.BUDGET", 5000)
    step = derive.at_most(2**x * q(y), Sum(a[i], (i, 1, n)), n >= 1)
    assert step.leftover == "could not show that 2**x*q(y) <= Sum(a[i], (i, 1, n))"
    assert "Nothing is known of q" in step.explain()


def test_an_undefined_part_gets_its_own_advice():
    assert "Add to `where`" in derive.at_most(log(q(x)), q(x)).found


def test_a_series_that_converges_by_cases_is_explained():
    series = Sum(n**2 * x * (1 - x) ** (n - 1), (n, 1, sp.oo))
    said = derive.equal(series, (2 - x) / x**2, [x > 0, x <= 1]).explain()
    assert "converges, by cases" in said
