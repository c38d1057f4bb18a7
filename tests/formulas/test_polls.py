"""The exact poll and its sample size, against brute force in exact fractions."""

import math
from fractions import Fraction
from functools import cache
from itertools import pairwise

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.formulas import worst_case


def chance_of(counts, n, p):
    hit, miss = p.numerator, p.denominator - p.numerator
    return Fraction(
        sum(math.comb(n, k) * hit**k * miss ** (n - k) for k in counts), p.denominator**n
    )


@cache
def supremum(n, margin):
    """Of P(|X - np| > margin): each stretch of p with one set of good counts, at three points."""
    edges = {(k + side * margin) / n for k in range(n + 1) for side in (-1, 1)}
    edges = sorted({Fraction(0), Fraction(1)} | {p for p in edges if 0 < p < 1})
    risks = []
    for left, right in pairwise(edges):
        middle = (left + right) / 2
        good = range(max(0, math.ceil(n * middle - margin)), min(n, int(n * middle + margin)) + 1)
        risks += [1 - chance_of(good, n, p) for p in (left, middle, right)]
    return max(risks)


def brute_force(epsilon, level):
    sizes = range(1, math.ceil(math.log(2 / level) / (2 * epsilon**2)) + 1)
    return 1 + max((n for n in sizes if supremum(n, n * epsilon) > level), default=0)


@pytest.mark.parametrize(
    ("epsilon", "delta", "hypotheses", "size"),
    [(0.01, 0.05, 10, 19750), (1, 0.05, 1, 1), (0.99, 0.05, 1, 1)],
)
def test_known_sizes(epsilon, delta, hypotheses, size):
    assert mm.exact_sample_size(epsilon=epsilon, delta=delta, hypotheses=hypotheses) == size


@pytest.mark.parametrize(
    ("n", "passes"), [(19600, False), (19699, False), (19700, True), (19749, False), (19750, True)]
)
def test_sizes_are_not_monotone(n, passes):
    assert worst_case.WorstCase(Fraction(1, 200)).holds(n, Fraction(n, 100)) is passes


@pytest.mark.parametrize("epsilon", ["0.13", "1/6", "0.25", "0.37", "0.5", "0.62", "0.9"])
def test_agrees_with_brute_force(epsilon):
    gap = Fraction(epsilon)
    smallest = 2 * math.exp(-2 * gap**2 * 70)
    for level in map(Fraction, ("0.99", "0.8", "0.5", "0.2", "0.05", "1e-3", "1e-7", "1e-20")):
        if level > smallest:
            assert mm.exact_sample_size(gap, level) == brute_force(gap, level)


@pytest.mark.parametrize("epsilon", ["0.2", "0.31", "0.7"])
def test_a_level_that_ties_with_the_risk_passes_and_a_hair_less_fails(epsilon):
    gap = Fraction(epsilon)
    for n in range(3, 36, 4):
        tie = supremum(n, n * gap)
        for level in (tie, tie * (1 - Fraction(1, 10**40))):
            assert mm.exact_sample_size(gap, level) == brute_force(gap, level)


@pytest.mark.parametrize(("n", "margin"), [(90, "2.3"), (120, "11"), (150, "31.5"), (101, "70.2")])
def test_the_search_over_p_finds_the_supremum(n, margin):
    worst = supremum(n, Fraction(margin))
    assert worst_case.WorstCase(worst).holds(n, Fraction(margin))
    assert not worst_case.WorstCase(worst * (1 - Fraction(1, 10**30))).holds(n, Fraction(margin))


@given(st.integers(1, 25), st.fractions(1, 12, max_denominator=10))
def test_more_trials_with_the_same_margin_are_worse(n, margin):
    assert supremum(n, margin) <= supremum(n + 1, margin)


@given(st.integers(2, 80), st.fractions("1/99", "98/99", max_denominator=99), st.data())
def test_the_inequalities_of_zubkov_and_serov(n, p, data):
    k = data.draw(st.integers(1, n - 1))
    share = Fraction(k, n)
    divergence = sum(x * math.log(x / y) for x, y in ((share, p), (1 - share, 1 - p)))
    score = math.copysign(math.sqrt(2 * n * max(divergence, 0)), share - p)
    with mpmath.workprec(1000):
        normal = Fraction(*mpmath.libmp.to_rational(mpmath.ncdf(score)._mpf_))
    assert chance_of(range(k), n, p) <= normal <= chance_of(range(k + 1), n, p)


@given(st.integers(8, 400), st.fractions("1/50", "9/10", max_denominator=99), st.data())
def test_the_bend_bounds_the_second_difference(n, share, data):
    gap = n * share
    k = data.draw(st.integers(2, max(2, int(n - gap) - 2)))
    bend = worst_case._tail_bend(n, k - 1, k + 1, gap)
    if bend is not None:
        before, at, after = (chance_of(range(j + 1), n, (j + gap) / n) for j in (k - 1, k, k + 1))
        assert math.log1p(at**2 / (before * after) - 1) <= bend


@given(st.integers(3, 120), st.fractions("1/20", "9/10", max_denominator=99), st.data())
def test_the_normal_bound_never_clears_a_failing_point(n, share, data):
    margin = n * share
    k = data.draw(st.integers(0, math.ceil(n - margin) - 1))
    risk = 1 - chance_of(range(k + 1, min(n, k + int(2 * margin)) + 1), n, (k + margin) / n)
    search = worst_case._Search(n, margin, worst_case.WorstCase(risk))
    assert not search._normal_bound_clears(k, k)


@pytest.mark.parametrize(("epsilon", "delta"), [("0.001", "1e-30"), ("1e-9", "0.01")])
def test_large_sizes_are_tight(epsilon, delta):
    n, gap = mm.exact_sample_size(epsilon, delta), Fraction(epsilon)

    def risk_near_a_half(n):
        return mm.deviation_probability(n, gap, Fraction(n // 2 - int(n * gap), n) + gap + gap**9)

    assert risk_near_a_half(n) <= Fraction(delta) < risk_near_a_half(n - 1)
    assert n < mm.hoeffding_sample_size(epsilon, delta)


def test_limits(monkeypatch):
    with pytest.raises(mm.LimitExceeded, match="count"):
        mm.exact_sample_size("1e-20", 0.05)
    monkeypatch.setattr(worst_case, "MAX_RISKS", 3)
    with pytest.raises(mm.LimitExceeded, match="binomial tails"):
        mm.exact_sample_size(0.01, 0.05)


@given(st.integers(1, 30), *[st.fractions(0, 1, max_denominator=10)] * 2)
def test_deviation_probability_counts_strictly(n, epsilon, p):
    far = [k for k in range(n + 1) if abs(Fraction(k, n) - p) > epsilon]
    assert mm.deviation_probability(n, epsilon, p).fraction() == chance_of(far, n, p)


def test_a_poll_of_a_million():
    poll = {"n": 4000, "epsilon": 0.02, "p": 0.25}
    assert mm.deviation_probability(**poll).digits(6) == "0.00328553"
    assert mm.deviation_probability(**poll, population=10**6).digits(6) == "0.00322356"
    with pytest.raises(mm.InvalidArgument, match="whole number"):
        mm.deviation_probability(**poll, population=10**6 + 1)


def test_one_formulas_epsilon_feeds_another():
    epsilon = mm.hoeffding_epsilon(n=400, delta=0.05)
    near = epsilon.digits(20)
    assert mm.deviation_probability(400, epsilon, 0.5) == mm.deviation_probability(400, near, 0.5)
    assert mm.exact_sample_size(epsilon, 0.05) == mm.exact_sample_size(near, 0.05)
    assert mm.hoeffding_sample_size(epsilon, 0.05) == 400
