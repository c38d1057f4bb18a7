from fractions import Fraction
from math import comb

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm

alternatives = st.sampled_from(["two-sided", "less", "greater"])
cells = st.integers(0, 12)


def by_definition(masses, seen, alternative):
    counts = {
        "two-sided": lambda k: masses[k] <= masses[seen],
        "less": lambda k: k <= seen,
        "greater": lambda k: k >= seen,
    }[alternative]
    return Fraction(sum(masses[k] for k in masses if counts(k)), sum(masses.values()))


@given(st.integers(0, 14), st.fractions(0, 1, max_denominator=8), alternatives)
def test_the_binomial_test_adds_up_the_rarer_outcomes(n, p, alternative):
    masses = {k: comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)}
    for k in masses:
        found = mm.binomial_test(k, n, p, alternative)
        assert found.fraction() == by_definition(masses, k, alternative)


@given(cells, cells, cells, cells, alternatives)
def test_fishers_test_adds_up_the_rarer_tables(a, b, c, d, alternative):
    masses = {k: comb(a + b, k) * comb(c + d, a + c - k) for k in range(a + c + 1)}
    found = mm.fisher_exact([[a, b], [c, d]], alternative)
    assert found.fraction() == by_definition(masses, a, alternative)


def test_larger_cases_agree_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(20):
        n, p = int(rng.integers(100, 10**5)), rng.random()
        k = int(np.clip(n * p + rng.normal() * n**0.5, 0, n))
        expected = scipy.stats.binomtest(k, n, p).pvalue
        assert float(mm.binomial_test(k, n, p)) == pytest.approx(expected, rel=1e-8, abs=1e-250)
        table = rng.integers(0, 300, (2, 2))
        expected = scipy.stats.fisher_exact(table).pvalue
        assert float(mm.fisher_exact(table)) == pytest.approx(expected, rel=1e-8, abs=0)


def test_ties_at_any_size():
    n = 10**18
    k = n // 2 - 10**10
    assert mm.mcnemar(k, n - k) == mm.mcnemar(n - k, k) == 2 * mm.Binomial(n, 0.5).cdf(k)
    assert mm.mcnemar(n, n) == mm.mcnemar(n, n + 1) == mm.mcnemar(0, 0) == 1
    table = [[k, n - k], [n - k, k]]
    assert mm.fisher_exact(table) == 2 * mm.fisher_exact(table, "less")
    assert mm.binomial_test(n // 3 + 10**9, n, "1/3").digits(5) == "0.033895"


def test_a_tie_within_the_rounding_of_a_computed_float_is_refused():
    assert mm.binomial_test(0, 2, "1/3") == 1
    with pytest.raises(mm.InvalidArgument, match='"1/3"'):
        mm.binomial_test(0, 2, 1 / 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mm.binomial_test(11, 10, 0.5), "from 0 to 10"),
        (lambda: mm.mcnemar(1, 2, "both"), "two-sided"),
        (lambda: mm.fisher_exact([[1, 2, 3], [4, 5, 6]]), "two rows of two"),
        (lambda: mm.fisher_exact(["12", "34"]), "two rows of two"),
        (lambda: mm.fisher_exact(4), "two rows of two"),
        (lambda: mm.fisher_exact([[1, 2], [3, -4]]), "at least 0"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        call()
