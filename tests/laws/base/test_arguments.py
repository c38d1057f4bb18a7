import numpy as np
import pytest
import sympy

import montmort as mm


@pytest.mark.parametrize("law", [mm.Poisson(1), mm.Normal(0, 1), mm.NomadDistance(1, 0)], ids=repr)
def test_a_huge_range_is_refused(law):
    with pytest.raises(mm.LimitExceeded, match="points"):
        law.cdf(range(10**12))


def test_a_short_float32_means_its_decimal_in_an_array_too():
    law = mm.NomadDistance(1, 0)
    assert law.cdf(np.array([0.3], np.float32)) == law.cdf([0.3])


@pytest.mark.parametrize(
    ("law", "x"),
    [(mm.Poisson(1), 500), (mm.Normal(0, 1), 50), (mm.NomadDistance(1, 1, 1), 1.5)],
    ids=repr,
)
def test_a_log_that_underflows_keeps_its_sign(law, x):
    assert law.logcdf([x, np.inf]).tobytes() == np.array([-0.0, 0.0]).tobytes()


def test_tails_with_huge_exponents_and_their_inverses():
    one = mm.Binomial(10**19, 0.5).ccdf(9 * 10**18)
    assert mm.WorstOf(10, 10**19, 0.5).ccdf(4 * 10**18).digits(20) == (20 * one).digits(20)
    far = mm.Poisson(1000).ccdf(4000)
    assert abs(round(1 / far) - 1 / far) < 0.5


@pytest.mark.parametrize("law", [mm.Poisson(1), mm.Normal(0, 1)], ids=repr)
def test_an_array_that_is_ragged_or_huge_is_refused(law):
    for ragged in ([[1, 2], [3]], [np.zeros(2), np.zeros(1)], [1, (2, 3)]):
        with pytest.raises(mm.InvalidArgument, match="not all of one length"):
            law.cdf(ragged)
    with pytest.raises(mm.LimitExceeded, match="points"):
        law.cdf(np.broadcast_to(1, 10**12))


@pytest.mark.parametrize(
    "call",
    [
        lambda s: mm.Binomial(10**9, s).pmf(10**8),
        lambda s: mm.FixedPoints(s).pmf(10**9),
        lambda s: mm.Hypergeometric(10**9, 10**8, 10**8).pmf(s),
        lambda s: mm.NegativeBinomial(10**9, 0.3).pmf(s),
        lambda s: mm.BetaBinomial(10**4, s, 2).logpmf(3),
        lambda s: mm.Occupancy(10**9).pmf(s),
    ],
)
def test_a_formula_that_would_be_multiplied_out_for_hours_is_refused(call):
    with pytest.raises(mm.LimitExceeded, match="beside a symbol"):
        call(sympy.Symbol("s"))


def test_an_array_is_refused_where_it_has_no_meaning():
    law = mm.Beta(2, sympy.Symbol("b"))
    for call in (law.pdf, law.logpdf, lambda x: mm.coupon_collector(x, 5)):
        with pytest.raises(mm.InvalidArgument, match=r"not \[1, 2\]"):
            call([1, 2])


def test_a_law_with_symbols_gives_nothing_outside_its_support():
    s = sympy.Symbol("s", positive=True)
    outside = [(mm.Exponential(s), -1), (mm.Beta(s, 2), 2), (mm.Uniform(0, s), -1)]
    for law, x in [*outside, (mm.Normal(s, 1), np.inf)]:
        assert (law.pdf(x), law.logpdf(x)) == (0, -np.inf)
    assert mm.Exponential(s).pdf(1) == s * sympy.exp(-s)
    assert mm.BetaBinomial(3, s, 2).pmf(5) == 0


def test_a_float32_means_the_same_in_an_array_even_if_its_double_looks_typed():
    x = np.random.default_rng(0).uniform(5e-4, 9e-4, 100_000).astype(np.float32)
    odd = np.array([y for y in x.tolist() if float(f"{y:.12g}") == y], "f")
    assert odd.size > 5
    law, x = mm.Normal(0, 1e-4), np.concatenate([odd, x[:20], np.array([0.3, 1e-42, 1e30], "f")])
    expected = [float(law.ccdf(y)) for y in x]
    assert law.ccdf(x).tolist() == expected
    assert law.ccdf(x[:3]).tolist() == expected[:3]
    assert mm.Poisson(odd).pmf(40).tolist() == [float(mm.Poisson(y).pmf(40)) for y in odd]
