"""Laws that a user writes on the public bases."""

import inspect
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import montmort as mm
from montmort.real import exp


class Listed(mm.DiscreteLaw):
    def __init__(self, masses):
        super().__init__(masses=tuple(masses))

    def _support(self):
        return 0, len(self.masses) - 1

    def _mass(self, k):
        return self.masses[k]


def test_masses_alone_give_every_method():
    masses = [0, Fraction(1, 6), Fraction(1, 2), 0, Fraction(1, 3), 0]
    law, table = Listed(masses), mm.Finite(dict(enumerate(masses)))
    points, levels = [-1, 0, 1, 1.5, 2, 3, 4, 5, math.inf], [0, 0.1, 0.5, "2/3", 0.7, 1]
    for name in ("pmf", "cdf", "ccdf", "logpmf", "logcdf", "logccdf", "is_possible"):
        ours, theirs = getattr(law, name), getattr(table, name)
        assert [ours(k) for k in points] == [theirs(k) for k in points]
        assert ours(points).tolist() == theirs(points).tolist()
    for name in ("icdf", "iccdf"):
        assert getattr(law, name)(levels).tolist() == getattr(table, name)(levels).tolist()
    for name in ("support", "mean", "variance", "median"):
        assert getattr(law, name)() == getattr(table, name)()
    assert set(law.sample(200, rng=1).tolist()) == {1, 2, 4}


def test_masses_may_be_irrational():
    weights = [exp(-k) for k in range(4)]
    law = Listed(weight / sum(weights) for weight in weights)
    assert float(law.ccdf(2)) == pytest.approx(math.exp(-3) / float(sum(weights)), rel=1e-15)


@pytest.mark.parametrize("masses", [["1/2", "1/3"], ["3/2", "-1/2"], [0, 0]])
def test_masses_that_are_no_law_are_refused(masses):
    with pytest.raises(mm.InvalidArgument, match="add up to 1"):
        Listed(masses).pmf(0)


def test_a_long_support_needs_its_own_tails():
    with pytest.raises(mm.LimitExceeded, match="its own _tail"):
        Listed([1] + [0] * 100_000).cdf(3)


def test_a_point_is_k_or_x():
    assert list(inspect.signature(mm.Poisson(1).cdf).parameters) == ["k"]
    assert mm.Poisson(1).cdf(k=0) == exp(-1)
    assert mm.NomadDistance(1, 0).cdf(x=2) == 1


class Logistic(mm.ContinuousLaw):
    def __init__(self, centre, scale):
        super().__init__(centre=Fraction(centre), scale=Fraction(scale))

    def mean(self):
        return mm.Real(self.centre)

    def variance(self):
        return (mm.Real(sympy.pi) * self.scale) ** 2 / 3

    def _support(self):
        return -math.inf, math.inf

    def _density(self, x):
        odds = exp((x - self.centre) / self.scale)
        return odds / (1 + odds) ** 2 / self.scale

    def _tail(self, x, upper):
        return 1 / (1 + exp((x - self.centre) / self.scale * (1 if upper else -1)))


class Power(mm.ContinuousLaw):
    """The cdf is ((x - 2)/3)^a."""

    def __init__(self, a):
        super().__init__(a=Fraction(a))

    mean = variance = None

    def _support(self):
        return 2, 5

    def _density(self, x):
        return self.a / 3 * ((x - 2) / 3) ** (self.a - 1)

    def _tail(self, x, upper):
        below = mm.Real((x - 2) / 3) ** self.a
        return 1 - below if upper else below


@pytest.mark.parametrize("level", ["1e-300", "1e-9", "0.3", "0.75"])
@pytest.mark.parametrize(("centre", "scale"), [(0, 1), (-7, "1e9"), (10**18, 10**9), (3, "1e-20")])
def test_quantiles_on_the_line(centre, scale, level):
    law = Logistic(centre, scale)
    with mpmath.workdps(400):
        q = mpmath.mpf(level)
        shift = mpmath.mpf(scale) * mpmath.log(q / (1 - q))
        for found, true in ((law.icdf(level), centre + shift), (law.iccdf(level), centre - shift)):
            assert abs(mpmath.mpf(found.digits(60)) / true - 1) < 1e-59


@pytest.mark.parametrize("level", ["1e-30", "0.3", "0.5", "0.75"])
@pytest.mark.parametrize("a", ["0.1", "3", "1e18"])
def test_quantiles_on_an_interval(a, level):
    law = Power(a)
    true = 2 + 3 * mm.Real(level) ** (1 / Fraction(a))
    assert law.icdf(level).digits(40) == true.digits(40)


def test_a_continuous_law_has_the_whole_interface():
    law = Power(2)
    assert law.pdf([1, 2, 3.5, 5, math.inf]).tolist() == [0, 0, 1 / 3, 2 / 3, 0]
    assert law.logpdf(2) == law.logcdf(2) == law.logccdf(5) == -math.inf
    assert law.cdf([[0, 3.5], [5, 9]]).tolist() == [[0, 0.25], [1, 1]]
    assert law.icdf([0, 0.25, 1]).tolist() == [2, 3.5, 5]
    assert Logistic(0, 1).iccdf(0) == math.inf
    x = sympy.Symbol("x")
    assert sympy.expand(law.pdf(x) - 2 * (x - 2) / 9) == 0
    draws = law.sample(20, rng=1)
    assert len(set(draws)) == 20
    assert np.all((draws > 2) & (draws < 5))


def test_hooks_may_give_plain_numbers_and_an_end_may_be_irrational():
    class Flat(mm.ContinuousLaw):
        def __init__(self, width):
            super().__init__(width=width)

        def _support(self):
            return 0, self.width

        def _density(self, x):
            return 1 / self.width

        def _tail(self, point, above):
            return 1 - point / self.width if above else point / self.width

        mean = variance = None

    assert Flat(mm.real.pi).icdf(0.9).digits(20) == (mm.real.pi * 0.9).digits(20)
    law = Flat(Fraction(3))
    assert law.cdf(1).digits(3) == law.pdf(1).digits(3) == "0.333"
    assert law.icdf(0.3).digits(3) == "0.900"


def test_masses_that_miss_by_their_rounding_are_pointed_to_a_table():
    class Thirds(mm.DiscreteLaw):
        def _support(self):
            return 0, 2

        def _mass(self, k):
            return 1 / 3

    with pytest.raises(mm.InvalidArgument, match=r"off by -5.55e-17; .* Finite"):
        Thirds().mean()
