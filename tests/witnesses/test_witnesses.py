"""Value and enumeration evidence passes what is true, and catches a planted error."""

from fractions import Fraction

import mpmath
import pytest
import sympy

import montmort as mm
from montmort.witnesses.evaluation import Evaluator
from montmort.witnesses.functions import FUNCTIONS

n, j = sympy.symbols("n j", integer=True, nonnegative=True)
SIZES = [2, 10, 10**6, 10**18]
ALTERNATING = sympy.Sum((-1) ** j / sympy.factorial(j), (j, 0, n))


def deranged(n):
    return mm.FixedPoints(n=n).pmf(0)


@pytest.mark.parametrize(
    ("figure", "passes"),
    [
        ("0.368", True),
        ("36.8%", True),
        ("3.679e-1", True),
        ("0.369", False),
        ("0.3680", False),
        ("0.367", False),
        ("-0.368", False),
    ],
)
def test_rounds_to_goes_by_the_last_digit_written(figure, passes):
    assert bool(mm.rounds_to(deranged(52), figure)) is passes


def test_half_a_unit_is_within_and_a_hair_more_is_not():
    assert mm.rounds_to("0.125", "0.12")
    assert mm.rounds_to("0.125", "0.13")
    assert not mm.rounds_to(Fraction(1, 8) + Fraction(1, 10**80), "0.12")


def test_rounds_to_is_relative_in_a_far_tail():
    assert mm.rounds_to(mm.Binomial(n=10**6, p="1/3").cdf(0), "5.507e-176092")
    assert not mm.rounds_to(0, "5.507e-176092")


@pytest.mark.parametrize("figure", [0.37, "about a third", "nan", None])
def test_a_figure_must_keep_its_digits(figure):
    with pytest.raises(mm.InvalidArgument, match="figure"):
        mm.rounds_to("0.37", figure)


def test_compare_has_no_tolerance():
    tail = mm.Poisson(rate=1).cdf(100)
    assert mm.compare(tail, "<", 1)
    assert not mm.compare(tail, "==", 1)
    assert "by 3.94e-161" in mm.compare(tail, "==", 1).found


def test_undecided_evidence_raises_in_an_assert():
    hidden_tie = mm.real.gamma("1/4") * mm.real.gamma("3/4")
    evidence = mm.compare(hidden_tie, "<", mm.real.pi * mm.real.sqrt(2))
    assert evidence.outcome == "undecided"
    with pytest.raises(mm.Undecided):
        bool(evidence)


def test_all_of_names_the_check_that_failed():
    evidence = mm.all_of((mm.compare(k, "<", 3, f"{k} is small") for k in range(5)), "all small")
    assert not evidence
    assert "3 is small" in evidence.found
    with pytest.raises(mm.InvalidArgument):
        mm.all_of([], "nothing")


def test_a_formula_agrees_with_the_oracle_at_any_size():
    precision = mpmath.mp.prec
    assert mm.agrees(((n - 1) / n) ** n, {n: SIZES}, mm.never_drawn)
    assert mm.agrees(ALTERNATING, {n: [0, 1, *SIZES]}, deranged)
    assert mm.agrees(sympy.subfactorial(n) / sympy.factorial(n), {n: SIZES}, deranged)
    assert mpmath.mp.prec == precision


@pytest.mark.parametrize(
    "formula", [((n - 1) / n) ** (n - 1), ((n - 1) / n) ** n * (1 + sympy.Rational(2, 10**50))]
)
def test_a_wrong_formula_is_caught_in_the_fiftieth_digit(formula):
    evidence = mm.agrees(formula, {n: [10**18]}, mm.never_drawn)
    assert not evidence
    assert f"n = {10**18}" in evidence.found


def test_a_wrong_bound_on_the_gap_is_caught():
    def within(bound):
        return mm.agrees(
            ALTERNATING, {n: [2, 10, 200]}, deranged, limit=1 / sympy.E, gap_bound=bound
        )

    assert within(1 / sympy.factorial(n + 1))
    assert not within(1 / sympy.factorial(n + 2))
    assert not mm.agrees(1 / n, {n: 3}, lambda n: Fraction(1, n), limit=1 / n, gap_bound=-1)
    with pytest.raises(mm.InvalidArgument, match="limit"):
        mm.agrees(ALTERNATING, {n: SIZES}, deranged, gap_bound=0)


@pytest.mark.parametrize(("size", "outcome"), [(200, "failed"), (10**6, "undecided")])
def test_a_gap_that_is_hard_to_see_does_not_pass(size, outcome):
    formula = sympy.subfactorial(n) / sympy.factorial(n)
    evidence = mm.agrees(formula, {n: size}, deranged, limit=1 / sympy.E, gap_bound=0)
    assert evidence.outcome == outcome


def test_a_gap_may_equal_its_bound():
    assert mm.agrees(1 + 1 / n, {n: 3}, lambda _: "4/3", limit=1, gap_bound=1 / n)


def test_what_rounding_leaves_of_a_formula_is_not_taken_for_its_value():
    formula = (1 - 2**-n) ** 2**n
    assert not mm.agrees(formula, {n: 1000}, lambda _: 1)
    assert mm.agrees(formula, {n: 1000}, lambda _: mm.Real(1 / sympy.E))
    assert mm.agrees(1 - (1 - 2**-n) ** 5, {n: 10**4}, lambda _: 0).outcome == "undecided"


@pytest.mark.parametrize(
    "formula",
    [1 / (n - 1), sympy.log(n - 1), sympy.sqrt(n - 5), sympy.factorial(n - 5), sympy.asin(n + 1)],
    ids=str,
)
def test_a_formula_with_no_real_value_settles_nothing(formula):
    assert mm.agrees(formula, {n: 1}, lambda _: 0).outcome == "undecided"


@pytest.mark.parametrize(
    "function",
    [*(each for each in FUNCTIONS if each not in ("acosh", "zeta")), "sqrt", "floor", "ceiling"],
)
def test_each_function_means_what_it_does_in_sympy(function):
    """Those that are defined only past 1 are in test_evaluation.py."""
    formula = getattr(sympy, function)(3 / (n + sympy.sqrt(2))) + sympy.binomial(n + sympy.pi, n)
    assert mm.agrees(formula, {n: [2, 50]}, lambda size: str(formula.subs(n, size).evalf(70)))


def test_a_binomial_coefficient_may_have_a_negative_top():
    assert mm.agrees(sympy.binomial(-n, 3), {n: 3}, lambda _: -10)


def test_a_sum_is_not_cut_short_where_its_terms_grow_again():
    dips = sympy.Sum(1 / sympy.binomial(n, j), (j, 0, n))
    exact = sum(Fraction(1, int(sympy.binomial(2000, k))) for k in range(2001))
    assert mm.agrees(dips, {n: 2000}, lambda _: exact)


def test_enumeration_catches_the_wrong_law_and_one_lost_case():
    counts = mm.enumeration.fixed_points(n=6)
    assert mm.counts_match(counts, mm.FixedPoints(n=6))
    assert not mm.counts_match(counts, mm.Poisson(rate=1))
    assert not mm.counts_match({**counts, 0: counts[0] - 1}, mm.FixedPoints(n=6))


def test_one_outcome_written_twice_does_not_stand_for_two():
    assert not mm.counts_match({"1": 1, "1.0": 1}, mm.Binomial(n=1, p="1/2"))


def test_an_enumerations_weights_may_be_of_any_size():
    assert mm.counts_match(mm.enumeration.heads(n=12, p="0.123"), mm.Binomial(n=12, p="0.123"))


@pytest.mark.parametrize(
    "formula",
    [
        sympy.exp(1 / n) - 1 - 1 / n,
        sympy.log(1 + 1 / n**2) - 1 / n**2 + 1 / (2 * n**4),
        sympy.cosh(1 / n) - 1 - 1 / (2 * n**2),
        (1 + 1 / n) ** sympy.Rational(1, 4) - 1 - 1 / (4 * n),
        sympy.gamma(1 + 1 / n) - 1 + sympy.EulerGamma / n,
    ],
)
@pytest.mark.parametrize("bits", [200, 300, 400])
def test_an_interval_holds_what_lies_past_the_working_precision(formula, bits):
    point = {n: Fraction(2**bits)}
    assert Evaluator(1600).enclose(formula, point) in Evaluator(200).enclose(formula, point)


def test_a_root_of_what_may_be_zero_is_enclosed():
    vanishing = abs(sympy.sin(n) ** 2 + sympy.cos(n) ** 2 - 1)
    assert 0 in Evaluator(200).enclose(sympy.cbrt(vanishing), {n: Fraction(2)})


def test_a_tiny_remainder_is_not_taken_for_zero():
    formula, at = sympy.exp(1 / n) - 1 - 1 / n, {n: 2**400}
    assert mm.agrees(formula, at, lambda n: 0).outcome == "failed"
    assert mm.agrees(formula, at, lambda n: Fraction(1, 2 * n**2)).outcome == "passed"


@pytest.mark.parametrize(
    "formula", [1 - sympy.exp(-n), sympy.gamma(n + 3) - 2, (n + 1) ** sympy.pi - 1, n**sympy.pi]
)
def test_exact_zeros_survive_the_widening(formula):
    assert mm.agrees(formula, {n: 0}, lambda n: 0).outcome == "passed"
