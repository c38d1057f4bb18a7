"""The lazy laws against exact tables, and against closed forms where there is no table."""

import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import montmort as mm
from montmort.laws.algebra.affine import Affine
from montmort.laws.algebra.copies import Copies
from montmort.laws.algebra.extremes import Extreme
from montmort.laws.algebra.sums import Sum

DIE = mm.DiscreteUniform(n=6) + 1
SKELLAM = mm.Poisson(rate=3) - mm.Poisson(rate=2)
quick = settings(max_examples=30, derandomize=True, deadline=None)
values = st.integers(-6, 9)


def small_laws(values=values):
    tables = st.dictionaries(values, st.integers(1, 9), min_size=2, max_size=5)
    return tables.map(lambda weights: mm.Categorical(weights).as_numbers())


def by_brute_force(f, *laws):
    table = Counter()
    for rows in itertools.product(*(law.table().items() for law in laws)):
        table[f(*(value for value, _ in rows))] += math.prod(chance for _, chance in rows)
    return dict(table)


def same_digits(value, reference, digits=30):
    with mpmath.workdps(digits + 30):
        return abs(mpmath.mpf(value.digits(digits + 5)) / reference() - 1) < 10.0**-digits


def assert_same(lazy, exact, points=None):
    low, high = exact.support()
    ks = list(range(low - 1, high + 2)) if points is None else points
    assert lazy.support() == (low, high)
    for name in ("pmf", "cdf", "ccdf", "is_possible"):
        assert getattr(lazy, name)(ks).tolist() == getattr(exact, name)(ks).tolist()
    for k, name in itertools.product(ks[:: len(ks) // 7 + 1], ("pmf", "cdf", "ccdf")):
        assert getattr(lazy, name)(k).digits(25) == getattr(exact, name)(k).digits(25)
    assert lazy.mean().digits(25) == exact.mean().digits(25)
    assert lazy.variance().digits(25) == exact.variance().digits(25)
    assert lazy.icdf([0.01, 0.5, 0.93]).tolist() == exact.icdf([0.01, 0.5, 0.93]).tolist()


@quick
@given(small_laws(values | st.fractions(0, 2, max_denominator=4)), small_laws(), st.integers(1, 3))
def test_tables_agree_with_brute_force(x, y, n):
    assert (x + y).table() == by_brute_force(lambda a, b: a + b, x, y)
    assert (1 - x / 2 - 3 * y).table() == by_brute_force(lambda a, b: 1 - F(a, 2) - 3 * b, x, y)
    assert x.sum_of(n).table() == by_brute_force(lambda *a: sum(a), *[x] * n)
    assert x.max_of(n).table() == by_brute_force(lambda *a: max(a), *[x] * n)
    assert x.min_of(n).table() == by_brute_force(lambda *a: min(a), *[x] * n)
    assert x.map(abs).table() == by_brute_force(abs, x)
    assert x.expect(lambda k: k * k) == x.variance() + x.mean() ** 2
    assert x.given(lambda k: k == x.median()).table() == {x.median(): 1}


@settings(quick, max_examples=12)
@given(small_laws(), small_laws(), st.integers(2, 9), st.sampled_from([-3, -1, 2]))
def test_lazy_laws_agree_with_tables(x, y, n, scale):
    assert_same(Affine(x, scale, n), scale * x + n)
    assert_same(Sum((x, y)), x + y)
    assert_same(Sum((x, Affine(y, scale, 0), x)), x + scale * y + x)
    assert_same(Copies(x, n), x.sum_of(n))
    assert_same(Extreme(x, n, greatest=scale > 0), x.max_of(n) if scale > 0 else x.min_of(n))


def as_table(law):
    return mm.Finite(law.table())


def test_wide_laws_agree_with_tables_far_into_the_tails():
    x, y = mm.Binomial(n=400, p="1/3"), mm.Binomial(n=500, p="9/10")
    points = [-500, -499, -420, -317, -316, -200, 0, 399, 400]
    assert_same(x - y, as_table(x) - as_table(y), points)
    assert (x - y).cdf(-300).fraction() == (as_table(x) - as_table(y)).cdf(-300).fraction()
    assert_same(x.max_of(4), as_table(x).max_of(4), [0, 1, 100, 140, 300, 400])
    assert_same(x.min_of(4), as_table(x).min_of(4), [0, 1, 100, 140, 300, 400])
    points = [900, 901, 1500, 3100, 3150, 4000, 5399, 5400]
    assert_same(Copies(DIE, 900), DIE.sum_of(900), points)
    for k in (905, 3000, 5395):
        assert Copies(DIE, 900).ccdf(k).fraction() == DIE.sum_of(900).ccdf(k).fraction()


@pytest.mark.parametrize("k", [-1000, -7, 0, 1, 40, 1000])
def test_a_difference_of_poisson_laws_is_skellams(k):
    def mass(k):
        return mpmath.exp(-5) * mpmath.sqrt(1.5) ** k * mpmath.besseli(abs(k), 2 * mpmath.sqrt(6))

    assert same_digits(SKELLAM.pmf(k), lambda: mass(k))
    if k > 0:
        assert same_digits(SKELLAM.ccdf(k), lambda: sum(map(mass, range(k + 1, k + 70))))
    else:
        assert same_digits(SKELLAM.cdf(k), lambda: sum(map(mass, range(k - 70, k + 1))))


def test_a_law_with_no_end_on_either_side():
    assert (SKELLAM.support(), SKELLAM.mean(), SKELLAM.variance()) == ((-math.inf, math.inf), 1, 5)
    k = SKELLAM.icdf("1e-50")
    assert SKELLAM.cdf(k - 1) < mm.Real("1e-50") <= SKELLAM.cdf(k)
    assert SKELLAM.pmf(np.arange(-40, 40)).sum() == pytest.approx(1)
    assert pickle.loads(pickle.dumps(SKELLAM)) == SKELLAM
    assert repr(2 * SKELLAM - 1) == "2 * (Poisson(rate=3) - Poisson(rate=2)) - 1"
    rng = np.random.default_rng(1)
    mm.testing.assert_follows(rng.poisson(3, 5000) - rng.poisson(2, 5000), SKELLAM)
    mm.testing.assert_follows(SKELLAM.sample(5000, rng=rng), SKELLAM)
    assert not mm.testing.follows(rng.poisson(4, 5000) - rng.poisson(3, 5000), SKELLAM)


def test_large_sums_agree_with_the_closed_forms_that_they_do_not_use():
    n, coin = 10**6, mm.Finite({0: "2/3", 1: "1/3"})
    whole = mm.Binomial(n=n, p="1/3")
    halves = Sum((mm.Binomial(n=n - 10**4, p="1/3"), mm.Binomial(n=10**4, p="1/3")))
    for law, k in itertools.product((coin.sum_of(n), halves), (333_000, 345_000, 20_000)):
        assert law.pmf(k).digits(20) == whole.pmf(k).digits(20)
        assert law.logcdf(k).digits(20) == whole.logcdf(k).digits(20)
    three = Sum(tuple(mm.Poisson(rate=rate) for rate in (1, 2, 3)))
    assert three.ccdf(900).digits(20) == mm.Poisson(rate=6).ccdf(900).digits(20)
    assert Copies(mm.Poisson(rate=2), 500).cdf(900).digits(20) == mm.Poisson(1000).cdf(900).digits(
        20
    )


def test_closed_forms():
    assert mm.Binomial(n=3, p=0.5) + mm.Binomial(n=4, p=0.5) == mm.Binomial(n=7, p=0.5)
    assert sum([mm.Poisson(rate=1)] * 3).sum_of(10**9) == mm.Poisson(rate=3 * 10**9)
    assert SKELLAM.sum_of(10) == mm.Poisson(rate=30) - mm.Poisson(rate=20)
    assert mm.Geometric(p=0.5).sum_of(3) + mm.Geometric(p=0.5) == mm.NegativeBinomial(4, 0.5)
    assert (0 * SKELLAM).table() == DIE.sum_of(0).table() == {0: 1}
    assert DIE.sum_of(10**4 + 1).cdf(35_003) == 0.5


def test_fractions_of_a_wide_law():
    wide = mm.Binomial(n=30_000, p=0.3)
    share = wide / 30_000
    assert (share.support(), share.mean(), share.cdf(0.301)) == ((0, 1), 0.3, wide.cdf(9030))
    assert share.icdf(0.9) == F(wide.icdf(0.9), 30_000)
    assert share.pmf([9001 / 30_000, 0.30001]).tolist() == [float(wide.pmf(9001)), 0]
    assert share.is_possible(share.sample(20, rng=1)).all()
    assert (1 - share).ccdf([0.7]).tolist() == wide.cdf([8999]).tolist()
    assert 30_000 * share == wide
    assert share.max_of(2).cdf(0.3) == wide.cdf(9000) ** 2
    assert share.given(lambda x: x > 0.31).support() == (F(9301, 30_000), 1)
    assert share.expect(lambda x: x * x) == share.variance() + share.mean() ** 2
    mixed = mm.Poisson(rate=1) / 2 + mm.Finite({"1/3": 0.5, 1: 0.5})
    assert mixed.pmf(["5/6", 1.5, 2.25]).tolist() == [float(mm.real.exp(-1) / 2)] * 2 + [0]


def test_a_function_reads_floats_as_they_were_typed():
    tenths = mm.DiscreteUniform(n=10) / 10
    assert tenths.given(lambda x: x <= 0.3).support() == (0, F(3, 10))
    assert tenths.expect(lambda x: 1 - 2 * x == 0.4) == F(1, 10)
    assert tenths.map(lambda x: 0.1 * x + 0.2).support() == (F(1, 5), F(29, 100))
    assert tenths.map(lambda x: (x,)).pmf((F(1, 10),)) == F(1, 10)


def test_the_moments_of_an_extreme():
    for extreme in ("max_of", "min_of"):
        lazy = getattr(mm.DiscreteUniform(n=500), extreme)(7)
        exact = getattr(as_table(mm.DiscreteUniform(n=500)), extreme)(7)
        assert (lazy.mean(), lazy.variance()) == (exact.mean(), exact.variance())
    poisson, waits = mm.Poisson(rate=5), mm.NegativeBinomial(0.5, 0.3).max_of(3)
    assert poisson.min_of(10**6).mean().digits(9) == (poisson.ccdf(0) ** 10**6).digits(9)
    squares = waits.pmf(range(300)) @ np.arange(300) ** 2
    assert float(waits.variance() + waits.mean() ** 2) == pytest.approx(squares, rel=1e-12)


def test_holes():
    walk = mm.Finite({-1: 0.5, 1: 0.5}).sum_of(10**5)
    assert (walk.pmf(1), walk.pmf(0).digits(20)) == (
        0,
        mm.Binomial(10**5, 0.5).pmf(50_000).digits(20),
    )
    coins = mm.Categorical({0: 1, 3: 1, 5: 1}).sum_of(10**4)
    assert [k for k in range(12) if not coins.is_possible(k)] == [1, 2, 4, 7]
    mixed = 3 * mm.Poisson(rate=1) + 5 * mm.Poisson(rate=1)
    assert [k for k in range(12) if not mixed.is_possible(k)] == [1, 2, 4, 7]
    assert (2 * mm.Poisson(rate=1) - 4 * mm.Poisson(rate=1)).pmf(-3) == 0


def test_the_greatest_of_many_unbounded_draws():
    def above(k):
        return 1 - mpmath.gammainc(k + 1, 1, regularized=True) ** 10**6

    law = mm.Poisson(rate=1).max_of(10**6)
    assert same_digits(law.mean(), lambda: sum(map(above, range(60))))
    assert same_digits(law.ccdf(12), lambda: above(12))
    squares = law.variance() + law.mean() ** 2
    assert same_digits(squares, lambda: sum((2 * k + 1) * above(k) for k in range(60)))
    assert law.pmf(200).digits(20) == (10**6 * mm.Poisson(rate=1).pmf(200)).digits(20)
    assert (-mm.Poisson(rate=1)).min_of(10**6).median() == -law.median()
    assert DIE.max_of(10**9).pmf(5).digits(20) == (mm.Real("5/6") ** 10**9).digits(20)


FUNCTIONS = [
    abs,
    lambda k: k > 2,
    lambda k: k % 3,
    lambda k: k // 2,
    lambda k: max(k - 2, 0),
    lambda k: min(abs(k), 4),
    lambda k: (k - 2) ** 2,
    lambda k: k * (k - 1) * (k - 2) / 2 if abs(k) < 1000 else 0,
    lambda k: k**3 - 9 * k,
    lambda k: F(1, 2) * k > 1 and F(9, 2) > k,
    lambda k: k * k < 10 or k in (7, -8),
    lambda k: [5, 7, 5][k] if 0 <= k < 3 else -k,
]


@pytest.mark.parametrize("f", FUNCTIONS)
def test_functions_on_an_unbounded_support_agree_with_plain_sums(f):
    masses = dict(zip(range(-60, 70), SKELLAM.pmf(range(-60, 70)), strict=True))
    image, condition = SKELLAM.map(f), SKELLAM.given(f)
    mean = sum(f(k) * mass for k, mass in masses.items())
    assert float(SKELLAM.expect(f)) == pytest.approx(mean, rel=1e-12)
    assert float(image.mean()) == pytest.approx(mean, rel=1e-12)
    for y in (-10, 0, 1, 4, 5):
        at = sum(mass for k, mass in masses.items() if f(k) == y)
        below = sum(mass for k, mass in masses.items() if f(k) <= y)
        assert (float(image.pmf(y)), float(image.cdf(y))) == pytest.approx((at, below), rel=1e-12)
    kept = {k: mass for k, mass in masses.items() if f(k)}
    below = sum(mass for k, mass in kept.items() if k <= 3) / sum(kept.values())
    assert float(condition.cdf(3)) == pytest.approx(below, rel=1e-12)


def test_conditions_and_expectations_are_certified():
    poisson = mm.Poisson(rate=3)
    assert poisson.expect(lambda k: (k - poisson.mean()) ** 2) == 3
    assert same_digits(poisson.expect(lambda k: k**4), lambda: 309)
    assert same_digits(poisson.expect(lambda k: k % 2), lambda: (1 - mpmath.exp(-6)) / 2)
    assert poisson.given(lambda k: 2 < k < 5).table() == {3: F(4, 7), 4: F(3, 7)}
    far = poisson.given(lambda k: k > 500)
    assert far.support() == (501, math.inf)
    assert far.mean().digits(20) == (3 * poisson.ccdf(499) / poisson.ccdf(500)).digits(20)
    assert pickle.loads(pickle.dumps(far)) == far
    wide = mm.Binomial(n=10**12, p="1/2")
    assert wide.map(lambda k: k > 5 * 10**11 + 10**6).mean() == wide.ccdf(5 * 10**11 + 10**6)
    logs = poisson.given(lambda k: k < 100).expect(lambda k: mm.real.log(k + 1))
    assert same_digits(
        logs,
        lambda: (
            mpmath.nsum(lambda k: mpmath.log(k + 1) * 3**k / mpmath.factorial(k), [0, 99])
            / mpmath.exp(3)
        ),
    )


def test_a_computed_float_still_limits_the_answer():
    for law in (DIE + mm.Binomial(n=2, p=1 / 3), mm.Binomial(n=2, p=1 / 3) / 2):
        assert float(law.mean()) == pytest.approx(law.expect(lambda k: k))
        with pytest.raises(mm.InvalidArgument, match="computed float"):
            law.mean().fraction()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: SKELLAM.expect(math.exp), "f may use only"),
        (lambda: SKELLAM.expect(lambda k: 2**k), "f may use only"),
        (lambda: SKELLAM.given(lambda k: isinstance(k, int) and k in {50}), "f may use only"),
        (lambda: SKELLAM.given(lambda k: k * k < 0), "probability 0"),
        (lambda: (2 * SKELLAM).given(lambda k: k % 2), "probability 0"),
        (lambda: DIE.given(lambda k: k > 6), "probability 0"),
        (lambda: SKELLAM.map(lambda k: k if k > 0 else "lost"), "only fractions"),
        (lambda: DIE.sum_of(10**12).cdf(35 * 10**11).digits(5), "limit"),
        (lambda: SKELLAM.map(lambda k: "up" if k > 0 else "down"), "not whole numbers"),
        (lambda: SKELLAM.table(), "table"),
        (lambda: DIE * DIE, "not by another law"),
        (lambda: DIE / 0, "other than 0"),
        (lambda: DIE + mm.Normal(0, 1), "only discrete laws"),
        (lambda: DIE.max_of(0), "n must be"),
        (lambda: DIE.map(3), "a function"),
        (lambda: (mm.Poisson(1) + 10**400).cdf(3), "a term is past the limit"),
        (lambda: (mm.Poisson(1) * 10**400).pmf(0), "a factor or a term is past the limit"),
        (lambda: (mm.Poisson(1) / 10**400 + mm.Poisson(1)).pmf(0), "past the limit"),
        (lambda: DIE.expect(str), "finite number"),
        (lambda: (mm.Poisson(10**20) - mm.Poisson(10**20)).pmf(0).digits(5), "limit"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(mm.MontmortError, match=cause):
        call()


@pytest.mark.parametrize(
    "law", [mm.Poisson(3), mm.Binomial(6, 0.5), mm.Binomial(2000, 0.5), mm.Categorical([1, 0, 2])]
)
def test_arithmetic_in_a_function_is_not_rounded(law):
    mean, variance = law.mean().fraction(), law.variance().fraction()
    assert law.expect(lambda k: k / 3).fraction() == mean / 3
    assert law.expect(lambda k: 0.1 * k).fraction() == mean / 10
    assert law.expect(lambda k: (k - 3.3) ** 2).fraction() == variance + (mean - F(33, 10)) ** 2


def test_a_function_that_needs_an_int_keeps_its_floats():
    assert mm.DiscreteUniform(2).expect(lambda k: [0.25, 0.5][k]) == F(3, 8)
    assert mm.DiscreteUniform(3).map(lambda k: k / 3).table() == {
        F(k, 3): F(1, 3) for k in range(3)
    }


@pytest.mark.parametrize("n", [2000, 10**6])
def test_a_wide_law_maps_to_fractions(n):
    heads = mm.Binomial(n, 0.3)
    share = heads.map(lambda k: min(k / n, 0.3))
    assert share.support() == (0, F(3, 10))
    assert share.pmf(0.3).digits(20) == heads.ccdf(3 * n // 10 - 1).digits(20)
    assert share.cdf(0.299).digits(20) == heads.cdf(299 * n // 1000).digits(20)
