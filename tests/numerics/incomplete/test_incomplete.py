"""Each method's ball must hold the true value, and most of all where it is cut short."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq

from montmort import Binomial, Poisson, Real
from montmort.numerics import incomplete
from montmort.numerics.incomplete import inverse, laplace, tails
from montmort.real import exp, sqrt, to_fmpq, working_precision


def true_ratio(bell, v, upper):
    """The tail over the density in u, from mpmath's incomplete functions."""
    with mpmath.workdps(150):
        v = mpmath.mpf(int(v.p)) / int(v.q)
        a, *rest = (mpmath.mpf(shape) / bell.unit for shape in bell[:-1])
        if not rest:
            tail = mpmath.gammainc(a, *((v, mpmath.inf) if upper else (0, v)))
            ratio = tail / (v**a * mpmath.exp(-v))
        else:
            a, b, v = (*rest, a, 1 / v) if upper else (a, *rest, v)
            tail = mpmath.betainc(a, b, 0, v / (1 + v))
            ratio = tail * (1 + v) ** (a + b) / v**a
        return arb(ratio.man_exp)


def random_case(rng, most):
    a, b = (Fraction(int(7 * 10 ** rng.uniform(-0.8, most)), 7) for _ in range(2))
    bell = incomplete.gamma_bell(a) if rng.random() < 0.4 else incomplete.beta_bell(a, b)
    shift = rng.gauss(0, 4) / (1 + float(min(a, b))) ** 0.5
    return bell, fmpq(*bell.mode()) * to_fmpq(Fraction(2**shift).limit_denominator(10**6))


@pytest.mark.parametrize("seed", range(4))
def test_balls_hold_the_true_value_at_every_precision(seed):
    rng = random.Random(seed)
    for _ in range(25):
        bell, v = random_case(rng, 2.7)
        expected = true_ratio(bell, v, v > fmpq(*bell.mode()))
        for bits in (8, 30, 80, 250):
            with working_precision(bits):
                ratio = tails.outer_tail(bell, v).ratio
            assert ratio.contains(expected)
            assert ratio.rel_accuracy_bits() > bits - 25


def test_a_series_that_diverges_early_says_so():
    rng = random.Random(5)
    for _ in range(40):
        bell, v = random_case(rng, 1.3)
        upper = v > fmpq(*bell.mode())
        factor, series = bell.series(int(v.p), int(v.q), upper)
        with working_precision(100):
            assert (series.total() * factor).contains(true_ratio(bell, v, upper))


@pytest.mark.parametrize("degree", [4, 10, 25, 60])
def test_a_short_expansion_is_within_its_bound(degree):
    rng, sharp = random.Random(degree), 0
    for _ in range(12):
        a, b = rng.randrange(300, 900), rng.randrange(300, 900)
        bell = rng.choice([incomplete.gamma_bell(a), incomplete.beta_bell(a, b)])
        v = fmpq(*bell.mode()) * fmpq(rng.randrange(70, 140), 100)
        upper = v > fmpq(*bell.mode())
        with working_precision(200):
            plan = laplace.Plan(degree, rng.uniform(4, 14), 40)
            ball = laplace.tail_over_density(bell, int(v.p), int(v.q), upper, plan)
        assert ball.contains(true_ratio(bell, v, upper))
        sharp += ball.rel_accuracy_bits() > 4
    assert sharp or degree == 4


@pytest.mark.parametrize("v", [fmpq(1, 3**90), fmpq(3**70, 7)])
@pytest.mark.parametrize(
    "bell", [incomplete.gamma_bell(Fraction(1, 3)), incomplete.beta_bell(2, 9)]
)
def test_a_far_tail_is_within_its_bound(bell, v):
    with working_precision(300):
        far = tails._far_tail(bell, arb(v), arb(0), 20)
        assert far.ratio.contains(true_ratio(bell, v, v > 1))


@pytest.mark.parametrize("size", [10**4, 10**6, 10**12, 10**18, 10**29])
@pytest.mark.parametrize("score", [-3000, -6, 0, 1, 40])
def test_large_shapes_agree_with_the_discrete_laws(size, score):
    k = max(size // 3 + score * int(size**0.5) // 2, 5)
    found = incomplete.beta_tail(k + 1, size - k, "1/3", upper=score <= 0)
    law = Binomial(size, "1/3")
    assert found.digits(50) == (law.cdf(k) if score <= 0 else law.ccdf(k)).digits(50)
    found = incomplete.tail(incomplete.gamma_bell(k + 1), fmpq(size, 3), upper=score <= 0)
    law = Poisson(Fraction(size, 3))
    assert found.digits(50) == (law.cdf(k) if score <= 0 else law.ccdf(k)).digits(50)


def test_a_wide_ball_as_the_point():
    bell = incomplete.gamma_bell(Fraction(41, 2))
    with working_precision(100):
        wide = tails.outer_tail(bell, arb(30, 0.001))
        for v in (fmpq(29999, 1000), fmpq(30001, 1000)):
            end = tails.outer_tail(bell, v)
            assert (wide.log_density.exp() * wide.ratio).contains(end.log_density.exp() * end.ratio)


def test_an_irrational_point():
    with mpmath.workdps(60):
        expected = mpmath.betainc(2.5, 7, 0, 1 / mpmath.sqrt(2), regularized=True)
    found = incomplete.beta_tail(Fraction(5, 2), 7, 1 / sqrt(2), upper=False)
    assert found.digits(45) == mpmath.nstr(expected, 45, strip_zeros=False)
    tiny = exp(-(10**19))
    assert incomplete.beta_tail(1, 3, tiny, upper=False).digits(30) == (3 * tiny).digits(30)


@pytest.mark.parametrize("offset", ["0.96", "0.99", "1.0001", "1.03"])
@pytest.mark.parametrize("upper", [False, True])
def test_the_certain_step_reaches_the_root_from_afar(offset, upper):
    bell, root = incomplete.beta_bell(4, 17), fmpq(1, 2) if upper else fmpq(1, 12)
    v = root * to_fmpq(Fraction(offset))
    gap = incomplete.tail(bell, root, False) - incomplete.tail(bell, v, False)
    with working_precision(100):
        step = inverse._certain_step(bell, arb(v), gap.ball() / bell.log_density(arb(v)).exp())
        assert (v * step.exp()).contains(root)


def test_exact_values():
    assert incomplete.beta_tail(Fraction(1, 2), 2, "1/4", upper=False) == Fraction(11, 16)
    assert incomplete.beta_tail(10**18, 10**18, "1/2", upper=True) == Fraction(1, 2)
    assert incomplete.beta_tail(400, 601, "2/5", False) == Binomial(1000, "2/5").ccdf(399)
    assert incomplete.tail(incomplete.gamma_bell(3), Real(2), upper=True) == 5 * exp(-2)


def test_a_rough_ball_with_a_huge_exponent_is_not_written_out():
    with working_precision(60):
        rough = arb(1, 0.9) * arb((1, 10**19))
        assert not tails.outer_tail(incomplete.beta_bell(2, 3), rough).ratio.is_finite()
