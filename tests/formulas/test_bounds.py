from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm

N, M, POPULATION = sympy.symbols("n M N", positive=True, integer=True)
EPSILON, DELTA, P = sympy.symbols("epsilon delta p", positive=True)
shares = st.fractions("1/40", "39/40", max_denominator=40)


@pytest.mark.parametrize(("hypotheses", "size"), [(1, 18445), (10, 29958), (2**1000, 3484181)])
def test_hoeffding_sample_size_is_two_sided(hypotheses, size):
    assert mm.hoeffding_sample_size(epsilon=0.01, delta=0.05, hypotheses=hypotheses) == size


def test_values_agree_with_the_textbook_forms():
    with mpmath.workdps(70):
        n, gap, p = 4000, mpmath.mpf(1) / 50, mpmath.mpf(1) / 4

        def divergence(x):
            return x * mpmath.log(x / p) + (1 - x) * mpmath.log((1 - x) / (1 - p))

        for value, exponents in [
            (mm.hoeffding(10**18, 0.02, 3), [2 * gap**2 * 10**18] * 2),
            (mm.chernoff(n, 0.02, 0.25, 3), [n * divergence(p - gap), n * divergence(p + gap)]),
            (mm.bernstein(n, 0.02, "3/16", 3), [n * gap**2 / 2 / (p * (1 - p) + gap / 3)] * 2),
            (mm.serfling(n, 0.02, 10**4, 3), [2 * n * gap**2 * 10**4 / (10**4 - n + 1)] * 2),
        ]:
            assert abs(mpmath.mpf(value) / (3 * sum(mpmath.exp(-x) for x in exponents)) - 1) < 1e-50


def test_hoeffding_is_not_capped_and_inverts():
    assert mm.hoeffding(n=1, epsilon=0.01, hypotheses=10) > 19
    for n in (1, 4000):  # The first ε is above 1.
        assert mm.hoeffding(n, mm.hoeffding_epsilon(n, 0.05, 7), 7) == Fraction(1, 20)


@given(st.integers(1, 200), shares, st.fractions(0, 1, max_denominator=20))
def test_the_bounds_hold_and_are_ordered(n, epsilon, p):
    exact = mm.deviation_probability(n, epsilon, p)
    assert exact <= mm.chernoff(n, epsilon, p) < mm.hoeffding(n, epsilon)
    assert exact < mm.bernstein(n, epsilon, p * (1 - p))


@given(st.integers(2, 60), st.integers(0, 60), shares)
def test_serfling_holds_without_replacement(n, successes, epsilon):
    exact = mm.deviation_probability(n, epsilon, Fraction(successes, 60), population=60)
    assert exact < mm.serfling(n, epsilon, 60) < mm.hoeffding(n, epsilon)


def test_chernoff_at_the_edges():
    assert 0 < mm.chernoff(10**18, "3/4", "1/4") < mm.Real("1e-5000")
    assert mm.chernoff(10, "3/4", "1/4") == Fraction(1, 4**10)
    assert mm.chernoff(10, "1/2", "1/2") == Fraction(2, 2**10)
    assert mm.chernoff(10, 0.1, 0) == mm.chernoff(10, 2, 0.3) == 0


@pytest.mark.parametrize(
    ("bound", "size", "known"),
    [
        (mm.hoeffding, mm.hoeffding_sample_size, {}),
        (mm.chernoff, mm.chernoff_sample_size, {"p": 0.1}),
        (mm.bernstein, mm.bernstein_sample_size, {"variance": 0.09}),
        (mm.serfling, mm.serfling_sample_size, {"population": 10**5}),
    ],
)
@given(epsilon=shares, delta=shares, hypotheses=st.integers(1, 99))
def test_each_size_is_the_least_that_is_enough(bound, size, known, epsilon, delta, hypotheses):
    given = {"epsilon": epsilon, "hypotheses": hypotheses, **known}
    n = size(delta=delta, **given)
    assert type(n) is int
    assert bound(n=n, **given) <= delta
    assert n == 1 or bound(n=n - 1, **given) > delta


def test_serfling_never_asks_for_more_than_a_census():
    assert mm.serfling_sample_size("1e-6", 0.01, population=50) == 50
    assert mm.serfling_sample_size("1e-6", 0.01, POPULATION).subs(POPULATION, 50) == 50


def test_symbols():
    assert mm.hoeffding(N, EPSILON, M) == 2 * M * sympy.exp(-2 * EPSILON**2 * N)
    assert mm.hoeffding(N, 0.1) == 2 * sympy.exp(-N / 50)
    assert mm.hoeffding_epsilon(N, DELTA) == sympy.sqrt(sympy.log(2 / DELTA) / (2 * N))
    assert mm.hoeffding_sample_size(EPSILON, DELTA, M) == sympy.ceiling(
        sympy.log(2 * M / DELTA) / (2 * EPSILON**2)
    )


@pytest.mark.parametrize(
    ("formula", "symbols"),
    [
        (mm.chernoff, (N, EPSILON, P, M)),
        (mm.bernstein, (N, EPSILON, P, M)),
        (mm.serfling, (N, EPSILON, POPULATION, M)),
        (mm.serfling_sample_size, (EPSILON, DELTA, POPULATION, M)),
    ],
)
def test_a_symbol_in_any_place_agrees_with_its_number(formula, symbols):
    tenth = sympy.Rational(1, 10)
    at = {N: 20, M: 3, POPULATION: 900, EPSILON: tenth, DELTA: tenth, P: 3 * tenth}
    expected = float(formula(*[at[x] for x in symbols]))
    for free in symbols:
        form = formula(*[x if x is free else at[x] for x in symbols])
        assert float(form.subs(at)) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(
    ("formula", "arguments", "name"),
    [
        (mm.hoeffding, (-1, 0.1), "n"),
        (mm.hoeffding, (2.5, 0.1), "n"),
        (mm.hoeffding, (10, 0), "epsilon"),
        (mm.hoeffding, (10, float("nan")), "epsilon"),
        (mm.hoeffding, (10, 0.1, 0), "hypotheses"),
        (mm.hoeffding_epsilon, (10, 0), "delta"),
        (mm.hoeffding_sample_size, (0.1, 1.5), "delta"),
        (mm.chernoff, (10, 0.1, 1.5), "p"),
        (mm.chernoff_sample_size, (0.1, 0.1, P), "p"),
        (mm.bernstein, (10, 0.1, -1), "variance"),
        (mm.serfling, (11, 0.1, 10), "n"),
        (mm.exact_sample_size, (0.1, 0), "delta"),
    ],
)
def test_bad_input(formula, arguments, name):
    with pytest.raises(mm.InvalidArgument, match=f"^{name} must be"):
        formula(*arguments)


def test_a_minute_epsilon_needs_the_whole_population():
    assert mm.serfling_sample_size(mm.real.exp(-(10**6)), 0.05, population=7) == 7
