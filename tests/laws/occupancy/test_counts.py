import math
import pickle
from collections import Counter
from fractions import Fraction
from itertools import accumulate, product

import mpmath
import numpy as np
import pytest
import sympy
from flint import fmpz
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.real import log

# Each law of n items and m draws, with the numbers of draws that make an item count.
KINDS = {
    "occupancy": (mm.Occupancy, lambda times: times > 0),
    "out of bag": (mm.OutOfBag, lambda times: times == 0),
    "repeatedly": (mm.DrawnRepeatedly, lambda times: times > 1),
    **{
        f"exactly {t}": (lambda n, m, t=t: mm.DrawnExactly(t, n, m), lambda times, t=t: times == t)
        for t in range(5)
    },
}
kinds = st.sampled_from([law for law, _ in KINDS.values()])


@pytest.mark.parametrize("kind", KINDS)
def test_laws_match_enumeration(kind):
    make, counts = KINDS[kind]
    for n, m in [*product(range(1, 5), range(7)), (2, 8), (2, 9), (3, 8), (7, 3)]:
        tally = Counter(
            sum(counts(draws.count(item)) for item in range(n))
            for draws in product(range(n), repeat=m)
        )
        law, ks = make(n, m), range(-1, n + 2)
        masses = [Fraction(tally[k], n**m) for k in ks]
        assert law.support() == (min(tally), max(tally))
        assert [law.is_possible(k) for k in ks] == [k in tally for k in ks]
        assert [law.pmf(k).fraction() for k in ks] == masses
        assert [law.cdf(k).fraction() for k in ks] == list(accumulate(masses))
        mean = sum(k * p for k, p in zip(ks, masses, strict=True))
        assert law.mean().fraction() == mean
        assert law.variance().fraction() == sum(
            (k - mean) ** 2 * Fraction(ways, n**m) for k, ways in tally.items()
        )


@given(kinds, st.integers(1, 60), st.integers(0, 90))
def test_tables_are_the_exact_fractions_rounded(make, n, m):
    law, ks = make(n, m), range(n + 1)
    masses = [law.pmf(k).fraction() for k in ks]
    assert sum(masses) == 1
    assert law.pmf(ks).tolist() == [float(p) for p in masses]
    assert law.cdf(ks).tolist() == [float(p) for p in accumulate(masses)]
    assert law.ccdf(ks).tolist() == [float(1 - p) for p in accumulate(masses)]


@given(kinds, st.integers(2, 40), st.integers(2, 60), st.data())
def test_quantiles_invert_at_exact_ties(make, n, m, data):
    law = make(n, m)
    k = data.draw(st.integers(*law.support()).filter(law.is_possible))
    assert law.icdf(law.cdf(k).fraction()) == law.iccdf(law.ccdf(k).fraction()) == k


@pytest.mark.parametrize(
    "law",
    [
        mm.Occupancy(10**18),
        mm.Occupancy(10**18, 10**10),
        mm.OutOfBag(10**16, 35 * 10**16),
        mm.DrawnExactly(1, 10**5),
        mm.DrawnExactly(1, 10**6, 3000),
        mm.DrawnExactly(100, 10**4, 10**6),
        mm.DrawnExactly(10**16, 100, 10**18),
        mm.DrawnRepeatedly(10**4),
    ],
    ids=repr,
)
@pytest.mark.parametrize("level", ["1e-5000", "0.3"])
def test_large_tails_step_by_their_masses(law, level):
    for k in law.icdf(level), law.iccdf(level):
        assert (law.cdf(k) - law.cdf(k - 1)).digits(30) == law.pmf(k).digits(30)
    k = law.icdf(level)
    assert law.cdf(k - 1) < mm.Real(level) <= law.cdf(k)


def test_reported_alternating_sum():
    assert mm.OutOfBag(rows=1000).pmf(368).digits(4) == "0.04043"


@pytest.mark.parametrize("seen", [2, 1614, 6321, 9999, 10_000])
def test_masses_match_stirling_numbers(seen):
    n = 10_000
    ways = fmpz.stirling_s2(n, seen) * math.perm(n, seen)
    assert mm.Occupancy(n).pmf(seen).digits(50) == (mm.Real(ways) / mm.Real(n) ** n).digits(50)


def test_nearly_every_item_drawn_its_fair_share():
    n, times = 1000, 10**12
    law = mm.DrawnExactly(times, n, n * times)
    with mpmath.workdps(80):
        power = mpmath.loggamma(n * times + 1) - n * mpmath.loggamma(times + 1)
        every = mpmath.exp(power - n * times * mpmath.log(n))
        # Two items share 2·times draws, in any way but evenly.
        uneven = mpmath.mpf(4) ** times / mpmath.binomial(2 * times, times) - 1
        expected = every * (1 + math.comb(n, 2) * uneven)
        assert law.ccdf(n - 3).digits(40) == mpmath.nstr(expected, 40, strip_zeros=False)


@pytest.mark.parametrize("law", [mm.Occupancy(210, 10_500), mm.DrawnExactly(50, 210, 10_500)])
def test_tables_join_the_contour_to_the_sieve(law):
    ks = range(5, 15) if isinstance(law, mm.DrawnExactly) else range(196, 206)
    exact = [mm.Real(law.pmf(k).fraction()) for k in ks]
    assert law.logpmf(ks).tolist() == [float(log(mass)) for mass in exact]


def test_mass_near_one_keeps_its_logarithm():
    # Some item is missed with chance 10·0.9^m, to a relative (8/9)^m.
    m = 10**18
    assert mm.Occupancy(10, m).logpmf(10).digits(40) == (-10 * mm.Real("0.9") ** m).digits(40)


def test_equal_values_of_two_laws_are_equal_at_any_size():
    n, k = 10**18, 4 * 10**17
    assert mm.OutOfBag(n).ccdf(k) == mm.Occupancy(n).cdf(n - k - 1)
    assert mm.OutOfBag(n).pmf(k) == mm.DrawnExactly(0, n).pmf(k)


def test_many_digits():
    assert mm.Occupancy(3, 3).pmf(2).digits(20_000) == "0." + "6" * 19_999 + "7"
    n, m = 10**12, 10**6
    with mpmath.workdps(350):
        power = mpmath.loggamma(n + 1) - mpmath.loggamma(n - m + 1) - m * mpmath.log(n)
        assert mm.Occupancy(n, m).pmf(m).digits(300) == mpmath.nstr(
            mpmath.exp(power), 300, strip_zeros=False
        )


def test_moments_do_not_cancel():
    n = 10**30
    assert mm.DrawnRepeatedly(n, 2).variance().digits(50) == mm.Real(Fraction(n - 1, n * n)).digits(
        50
    )
    assert float(mm.Occupancy(n).variance() / n) == float((sympy.E - 2).n(30) / sympy.E.n(30) ** 2)


@pytest.mark.parametrize("kind", KINDS)
def test_symbolic_moments(kind):
    make, _ = KINDS[kind]
    n, m = sympy.symbols("n m", positive=True, integer=True)
    numeric = make(7, 9)
    for law in make(n, m), make(7, m), make(n, 9):
        assert law.mean().subs({n: 7, m: 9}) == numeric.mean().fraction()
        assert law.variance().subs({n: 7, m: 9}) == numeric.variance().fraction()


def test_symbolic_mass():
    n, k = sympy.symbols("n k", positive=True, integer=True)
    for make in mm.Occupancy, mm.OutOfBag:
        assert make(n).pmf(k).subs({n: 6, k: 2}).doit() == make(6).pmf(2).fraction()


@pytest.mark.parametrize(
    "law", [mm.OutOfBag(100), mm.Occupancy(10**18), mm.DrawnExactly(1, 10**6, 2000)], ids=repr
)
def test_samples_follow_the_law(law):
    samples = law.sample(20_000, rng=1)
    assert law.is_possible(samples).all()
    for level in "0.1", "0.5", "0.9":
        k = law.icdf(level)
        # By Hoeffding, a gap of 0.025 has a chance of 3e-11.
        assert abs(np.mean(samples <= k) - float(law.cdf(k))) < 0.025


def test_values_pickle():
    law = mm.DrawnExactly(2, 1000)
    values = [law.pmf(180), law.cdf(170), law.variance()]
    assert pickle.loads(pickle.dumps([law, *values])) == [law, *values]


@pytest.mark.parametrize(
    "value",
    [
        mm.Occupancy(10**6).pmf(632_120),
        mm.Occupancy(10**6).cdf(632_120),
        mm.DrawnExactly(10**16, 200, 2 * 10**18).pmf(1),
    ],
    ids=["contour", "wait", "sieve"],
)
def test_too_many_digits_are_refused(value):
    with pytest.raises(mm.LimitExceeded, match="fewer digits"):
        value.digits(100_000)


def test_refusals():
    with pytest.raises(mm.LimitExceeded, match="exact"):
        mm.Occupancy(10**6).pmf(632_000).fraction()
    with pytest.raises(mm.LimitExceeded, match="limit on work"):
        mm.DrawnExactly(1, 10**18).cdf(367_879_441_171_442_321).digits(10)
    with pytest.raises(mm.InvalidArgument, match="rows must be a whole number of at least 1"):
        mm.OutOfBag(rows=0)
    with pytest.raises(mm.InvalidArgument, match="times"):
        mm.DrawnExactly(times=1.5, items=3, draws=3)
