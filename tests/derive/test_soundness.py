"""The places where a fact enters from outside, and the ways in which a step can be misread."""

import math
from fractions import Fraction
from itertools import product

import pytest
import sympy as sp
from sympy import And, Or, Piecewise, Rational, Sum, exp, harmonic, log, oo, sqrt

import montmort as mm
from montmort import derive
from montmort.derive import Chain, at_most, below, cited, equal, quantity
from montmort.derive.language.statements import latex
from montmort.derive.refute import counterexamples

x, y = sp.symbols("x y", real=True)
n, k = sp.symbols("n k", integer=True)
q = quantity("q", "q(#1)")
TRUST = {"by": cited, "reason": "a theorem"}
NEAR_ONE = [x > Rational(99, 100), y > Rational(99, 100)]


@pytest.fixture
def blind(monkeypatch):
    monkeypatch.setattr(counterexamples, "counterexample", lambda *_, **__: None)


def test_a_condition_is_read_between_the_integers():
    point = at_most(1, y, [*NEAR_ONE, y >= harmonic(x)]).counterexample
    assert harmonic(point[x]).evalf() <= point[y] < 1


@pytest.mark.usefixtures("blind")
@pytest.mark.parametrize(
    "bound", [harmonic(x), harmonic(x, 2), Sum(1 / k, (k, 1, x)), sp.subfactorial(x + 1)], ids=str
)
def test_a_condition_is_not_assumed_to_be_defined(bound):
    assert at_most(1, y, [*NEAR_ONE, y >= bound]).status == "undecided"


@pytest.mark.parametrize("value", [harmonic(Rational(1, 2)), Sum(1 / k, (k, 1, n / 2))], ids=str)
def test_a_citation_is_not_assumed_to_be_defined(value):
    fact = equal(q(0), value, sp.Eq(n, 1), **TRUST)
    assert at_most(100, q(0), sp.Eq(n, 1), using=fact).status == "undecided"


@pytest.mark.usefixtures("blind")
def test_a_citation_does_not_narrow_the_domain():
    assert below(0, x, using=equal(q(x), log(x), **TRUST)).status == "undecided"
    assert below(0, q(x), using=at_most(log(q(x)), x, **TRUST)).status == "checked"


def test_a_citation_does_not_hide_the_roots_of_a_factor():
    unknown, p = quantity("u", "u(#1)"), x**5 + x - 3
    fact = at_most(log(p**2 * unknown(x)), 1, by=cited, reason="a theorem")
    assert below(0, p**2, using=fact).status != "checked"
    assert at_most(log(p**2 * unknown(x)), 2, x > 2, using=fact).status == "checked"


def test_two_quantities_with_one_name_are_refused():
    upper, lower = quantity("tail", "U(#1)"), quantity("tail", "L(#1)")
    with pytest.raises(mm.InvalidArgument, match="named tail"):
        at_most(lower(x), 1, using=at_most(upper(x), 1, **TRUST))
    with pytest.raises(mm.InvalidArgument, match="named tail"):
        equal(lower(x), upper(x))
    assert equal(upper(x), quantity("tail", "U(#1)")(x))


def test_an_index_is_not_captured_by_its_namesake():
    i, j = sp.Dummy("k", integer=True), sp.Dummy("k", integer=True)
    nested = Sum(2 * Sum(3 * Sum(i * j, (j, 0, 1)), (i, 2, 2)), (i, 0, 0))
    assert (equal(nested, 12).status, equal(nested, 6).status) == ("checked", "refuted")


@pytest.mark.parametrize(
    "expr",
    [
        sp.Function("f", imaginary=True)(x) ** 2,
        sp.Function("f", complex=True)(x) ** 2,
        sp.IndexedBase("a", imaginary=True)[n] ** 2,
        sp.Subs(sp.floor(n) + n, n, Rational(3, 2)),
        sp.Subs(sp.Symbol("p", positive=True), sp.Symbol("p", positive=True), x),
    ],
    ids=str,
)
def test_an_assumption_that_is_broken_is_refused(expr):
    with pytest.raises(mm.InvalidArgument):
        below(0, expr + 1)


@pytest.mark.parametrize(
    "condition",
    [
        And(x > 0, log(x) < 1),
        Or(x <= 0, log(x) < 1),
        And(sqrt(x) < 2, x >= 0, y > 0),
        Or(And(x > 1, log(log(x)) < 0), y > 0),
    ],
    ids=str,
)
def test_a_guard_protects_the_rest_of_its_condition(condition):
    assert at_most(Piecewise((1, condition), (0, True)), 1).status == "checked"


def test_tests_that_guard_each_other_refute_nothing():
    condition = And(log(x**2 + y**2 + 1) * x > 0, 1 / x > y)
    assert at_most(Piecewise((1, condition), (0, True)), 1).status != "refuted"


def test_a_comparison_with_infinity_keeps_its_domain():
    assert below(0, x, log(x) < oo).status == "checked"
    assert below(0, x, sqrt(x) < oo).status == "refuted"


@pytest.mark.parametrize("where", [[x != 0], x != 0, [x > 0, x == 1]])
def test_a_condition_that_python_decided_is_refused(where):
    with pytest.raises(mm.InvalidArgument, match=r"Ne\(x, 0\)"):
        below(0, x**2, where)


def test_a_citation_is_searched_like_any_step():
    assert Chain(1).equals(2, "obvious", by=cited).equals(2).outcome == "failed"
    assert at_most(x**2, 10**6, **TRUST).status == "refuted"
    assert derive.tends_to(1 / n, n, 1, **TRUST).limit == 0
    assert "undefined" in equal(q(x), 1 / x, **TRUST).found
    assert at_most(x, 0, using=at_most(x**2, -1, **TRUST)).status == "refuted"
    assert at_most(sp.airyai(x), 2, x > 2, **TRUST).status == "cited"


def test_what_follows_from_citations_is_searched_too():
    facts = [at_most(x, q(x), **TRUST), at_most(q(x), 10**9, **TRUST)]
    assert at_most(x, 10**9, using=facts).status == "refuted"


@pytest.mark.parametrize(
    "facts",
    [
        [(q(x), 0), (1, q(x))],
        [(q(x), 1), (x, q(x))],
        [(q(x) ** 2, -1)],
        [(q(x) + q(0), 0), (1, q(x)), (0, q(0))],
    ],
    ids=str,
)
def test_lemmas_that_contradict_each_other_are_refused(facts):
    with pytest.raises(mm.InvalidArgument, match="cannot all be true"):
        at_most(q(x), 5, using=[at_most(*sides, **TRUST) for sides in facts])


def test_a_wrong_step_is_told_from_a_false_conclusion():
    def is_false(argument):
        return argument.finding().details["conclusion_refuted"]

    detour = Chain(x * (1 - x)).equals(-(x**2))
    assert is_false(detour)
    assert not is_false(detour.at_most(1))
    assert is_false(detour.at_most(0))
    assert "conclusion is false too" in detour.at_most(0).finding().found
    assert not is_false(equal(x, x, using=detour))


def coupons_needed_at_least(size, time):
    """By going through every sequence of the draws before that time."""
    draws = math.ceil(time) - 1
    if size**draws > 1000:
        return None
    unfinished = sum(len(set(seen)) < size for seen in product(range(size), repeat=draws))
    return Fraction(unfinished, size**draws)


def test_a_citation_is_tested_against_the_true_value_of_its_quantity():
    late = quantity("late", r"\Pr(T_{#1} \ge #2)", value=coupons_needed_at_least)
    tail, domain = late(n, n * log(n) + x * n), [n >= 2, x > 0]
    point = below(tail, exp(-x), domain, **TRUST).counterexample
    size, c = int(point[n]), float(point[x])
    assert coupons_needed_at_least(size, size * math.log(size) + c * size) >= math.exp(-c)
    assert below(tail, exp(1 / n - x), domain, **TRUST).status == "cited"
    assert below(tail, exp(-x), domain).status == "refuted"


def test_an_oracle_is_asked_only_of_small_cases_and_its_floats_are_not_exact():
    asked = []
    third = quantity("third", "t", value=lambda size: asked.append(size) or size / 3)
    assert equal(third(n), n / 3, n >= 1, **TRUST).status == "cited"
    assert set(asked) == set(range(1, 7))
    assert equal(third(n), n / 4, n >= 50, **TRUST).counterexample == {n: 50}


@pytest.mark.parametrize("function", [sp.sin, sp.atan, lambda u: log(2 + u**2), sp.erf])
def test_deep_nesting_ends_with_a_verdict(function):
    expr = x
    for _ in range(25):
        expr = function(expr)
    assert at_most(expr, 1 + x**2 + 10).status != "refuted"


@pytest.mark.parametrize("name", ["a$b", "`x`", r"\href{a}{b}", "x}", "a\n# b", "<b>", "[a](b)"])
def test_a_name_stays_text(name):
    for expr in (sp.Symbol(name), sp.Function(name)(x), sp.IndexedBase(sp.Symbol(name))[n]):
        shown = latex(expr)
        assert not set(shown) & set("$`\n#<[")
        assert "\\href" not in shown
        assert shown.count("{") == shown.count("}")


def test_a_name_in_latex_is_kept():
    assert latex(sp.Symbol(r"\hat{p}_{n}")) == r"\hat{p}_{n}"
    assert latex(sp.Symbol("mu_1")) == r"\mu_{1}"


@pytest.mark.usefixtures("blind")
def test_cases_are_not_taken_on_a_sign_that_may_not_exist():
    """The integral is 0 where y < -3. To say that log(y) > 0 would leave those points out."""
    area = sp.Integral(Piecewise((1 / log(y), x + x**5 < y), (0, True)), (x, 0, 1))
    assert below(0, area, y**2 > 9).status == "undecided"
    assert below(0, area, y > 3).status == "checked"
