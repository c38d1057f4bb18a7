import math
import pickle
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import montmort as mm
from montmort import Real
from montmort.calculator.expression import evaluate
from montmort.real import exp, pi, sqrt

LAWS = [
    mm.Uniform("-1/3", 2),
    mm.Normal(-3, 0.7),
    mm.Exponential(2.5),
    mm.Gamma(0.4, 3),
    mm.ChiSquared(7),
    mm.Beta(2.5, 0.6),
    mm.StudentT(5.5),
]
each_law = pytest.mark.parametrize("law", LAWS, ids=repr)


def uniform(x, low, high):
    return 1 / (high - low), (x - low) / (high - low), (high - x) / (high - low)


def normal(x, mean, spread):
    z = (x - mean) / spread
    return mpmath.npdf(z) / spread, mpmath.ncdf(z), mpmath.ncdf(-z)


def gamma(x, shape, scale):
    v = x / scale
    density = v ** (shape - 1) * mpmath.exp(-v) / mpmath.gamma(shape) / scale
    ends = (0, v), (v, mpmath.inf)
    return density, *(mpmath.gammainc(shape, *pair, regularized=True) for pair in ends)


def beta(x, a, b):
    below = mpmath.betainc(a, b, 0, x, regularized=True)
    above = mpmath.betainc(b, a, 0, 1 - x, regularized=True)
    return x ** (a - 1) * (1 - x) ** (b - 1) / mpmath.beta(a, b), below, above


def student(x, n):
    outside = mpmath.betainc(n / 2, 0.5, 0, n / (n + x * x), regularized=True) / 2
    density = (1 + x * x / n) ** (-(n + 1) / 2) / mpmath.sqrt(n) / mpmath.beta(n / 2, 0.5)
    return density, *((outside, 1 - outside) if x < 0 else (1 - outside, outside))


REFERENCES = {
    mm.Uniform: uniform,
    mm.Normal: normal,
    mm.Exponential: lambda x, rate: gamma(x, 1, 1 / rate),
    mm.Gamma: gamma,
    mm.ChiSquared: lambda x, degrees: gamma(x, degrees / 2, 2),
    mm.Beta: beta,
    mm.StudentT: student,
}


def to_mpf(x):
    return mpmath.mpf(x.numerator) / x.denominator


@pytest.mark.parametrize("family", REFERENCES, ids=lambda family: family.__name__)
def test_random_parameters_agree_with_mpmath(family):
    rng = random.Random(family.__name__)
    size = 1 if family in (mm.Exponential, mm.ChiSquared, mm.StudentT) else 2
    for _ in range(25):
        parameters = [Fraction(f"{10 ** rng.uniform(-0.5, 3):.3g}") for _ in range(size)]
        law = family(*(sorted(parameters) if family is mm.Uniform else parameters))
        level = Fraction(rng.randrange(1, 1000), 10 ** rng.choice([3, 3, 5, 12]))
        upper = rng.random() < 0.5
        x = Fraction((law.iccdf if upper else law.icdf)(level).digits(100))
        with mpmath.workdps(150):
            expected = REFERENCES[family](to_mpf(x), *map(to_mpf, law._parameters.values()))
            assert abs(expected[1 + upper] / to_mpf(level) - 1) < 1e-45
            for name, value in zip(("pdf", "cdf", "ccdf"), expected, strict=True):
                assert getattr(law, name)(x).digits(45) == Real(value).digits(45)
                logarithm = Real(mpmath.log(value))
                assert getattr(law, "log" + name)(x).digits(45) == logarithm.digits(45)


@each_law
def test_moments_are_integrals_of_the_quantiles(law):
    # Tanh-sinh quadrature over the levels.
    steps = np.arange(-40, 41) / 8
    small = 1 / (1 + np.exp(abs(np.pi * np.sinh(steps))))
    weights = np.pi * np.cosh(steps) * small * (1 - small) / 8
    x = np.where(steps < 0, law.icdf(small), law.iccdf(small))
    mean = weights @ x
    assert float(law.mean()) == pytest.approx(mean, rel=1e-10, abs=1e-12)
    assert float(law.variance()) == pytest.approx(weights @ (x - mean) ** 2, rel=1e-10)
    assert law.standard_deviation() ** 2 == law.variance()


@each_law
def test_samples_follow_the_law(law):
    """By the Dvoretzky-Kiefer-Wolfowitz inequality, a gap of 0.025 has a chance under 1e-10."""
    levels = np.sort(law.cdf(law.sample(20_000, rng=1)))
    assert abs(levels - np.linspace(0, 1, levels.size)).max() < 0.025
    assert isinstance(law.sample(rng=1), float)


@each_law
def test_ends_and_points_outside(law):
    low, high = law.support()
    assert (law.icdf(0), law.icdf(1), law.iccdf(1)) == (low, high, low)
    assert (law.cdf(low), law.ccdf(low), law.cdf(high), law.logccdf(high)) == (0, 1, 1, -math.inf)
    assert (law.pdf(math.inf), law.logpdf(low - 1), law.cdf(low - 1)) == (0, -math.inf, 0)


@each_law
def test_a_quantile_undoes_a_tail_exactly(law):
    x = Fraction(3, 7)
    assert law.icdf(law.cdf(x)) == x == law.iccdf(law.ccdf(x))
    assert law.cdf(x) + law.ccdf(x) == 1


@each_law
def test_laws_and_their_values_pickle_and_print(law):
    assert pickle.loads(pickle.dumps(law)) == evaluate(repr(law)) == law
    for value in (law.cdf(0.5), law.pdf(0.5), law.icdf(0.3)):
        assert pickle.loads(pickle.dumps(value)).digits(30) == value.digits(30)
    assert evaluate(f"{law!r}.logpdf([0.5])") == [law.logpdf(0.5)]


@each_law
def test_symbols_give_the_formulas(law):
    numbers = {sympy.Symbol(name): sympy.Rational(x) for name, x in law._parameters.items()}
    general, x = type(law)(*numbers), sympy.Symbol("x")
    for formula, value in [
        (general.mean(), law.mean()),
        (general.variance(), law.variance()),
        (general.pdf(x), law.pdf(0.5)),
        (general.logpdf(0.5), law.logpdf(0.5)),
        (law.pdf(x), law.pdf(0.5)),
    ]:
        found = sympy.sympify(formula).subs(numbers | {x: sympy.S.Half})
        assert float(found) == pytest.approx(float(value), rel=1e-13)
    for ask in (lambda: general.cdf(1), general.sample, general.median):
        with pytest.raises(mm.InvalidArgument):
            ask()


@pytest.mark.parametrize(
    "law",
    [
        mm.Normal(0, 1),
        mm.Exponential(3),
        mm.Gamma(10**18, 1),
        mm.Gamma("1e-30", 1),
        mm.Beta(10**18, 0.5),
        mm.Beta("1e-9", 10**12),
        mm.Beta(10**30, 10**25),
        mm.StudentT(10**18),
        mm.StudentT(0.01),
    ],
    ids=repr,
)
@pytest.mark.parametrize("level", [Real("0.4999"), Real("1e-30"), exp(-(10**20))], ids=str)
def test_quantiles_at_any_size_and_level(law, level):
    assert law.cdf(law.icdf(level)).digits(25) == level.digits(25)
    assert law.ccdf(law.iccdf(level)).digits(25) == level.digits(25)


def test_a_law_of_many_degrees_is_nearly_normal():
    # The first correction is φ(t)(t + t³)/4ν.
    gap = mm.StudentT(10**18).ccdf(3) - mm.Normal(0, 1).ccdf(3)
    assert (gap * 10**18).digits(15) == (mm.Normal(0, 1).pdf(3) * 30 / 4).digits(15)


def test_values_beside_the_middle_keep_their_distance():
    tiny = exp(-(10**19))
    for law in (mm.Normal(0, 1), mm.StudentT(3)):
        assert (law.cdf(tiny) - 0.5).digits(20) == (tiny * law.pdf(0)).digits(20)
        assert law.icdf(0.5 - tiny).digits(20) == (-tiny / law.pdf(0)).digits(20)
        assert law.median() == 0


def test_densities_at_the_ends():
    assert [mm.Gamma(shape, 2).pdf(0) for shape in (0.5, 1, 2)] == [math.inf, 0.5, 0]
    assert [mm.Beta(3, b).pdf(1) for b in (0.5, 1, 2)] == [math.inf, 3, 0]
    assert mm.Beta(0.5, 2).logpdf([0, 1]).tolist() == [math.inf, -math.inf]
    assert mm.Uniform(0, 4).pdf(4) == 0.25


def test_exact_values_and_ties_between_laws():
    assert mm.Beta(2, 3).pdf(0.5).fraction() == Fraction(3, 2)
    assert mm.Gamma(1, 4).cdf(3) == mm.Exponential(0.25).cdf(3)
    assert mm.ChiSquared(6).ccdf(4) == mm.Poisson(2).cdf(2)
    assert mm.Beta(10**18, 10**18).median() == 0.5
    assert mm.Beta(2.5, 7).cdf(0.2) == mm.Beta(7, 2.5).ccdf(0.8)


def test_a_location_or_a_scale_may_be_irrational():
    assert mm.Normal(0, sqrt(2)).ccdf(2) == mm.real.erfc(1) / 2
    assert mm.Uniform(0, 2 * sympy.pi).cdf(pi) == 0.5
    assert mm.Gamma(2, pi).cdf(pi).digits(30) == (1 - 2 * exp(-1)).digits(30)


def test_a_computed_float_limits_the_digits():
    poll = mm.Binomial(100, 1 / 3)
    for law in (mm.Normal(1 / 3, 1), mm.ChiSquared(1 / 3), mm.Normal(0, poll.standard_deviation())):
        assert law.icdf(0.3).digits(17) == law.taken_exactly().icdf(0.3).digits(17)
        law.taken_exactly().cdf(1).digits(50)
        law.taken_exactly().variance().digits(50)
        with pytest.raises(mm.InvalidArgument, match="computed float"):
            law.cdf(1).digits(18)


def test_students_missing_moments():
    assert mm.StudentT(2).variance() == mm.StudentT(1.5).standard_deviation() == math.inf
    for moment in (mm.StudentT(1).mean, mm.StudentT(0.5).variance):
        with pytest.raises(mm.InvalidArgument, match="more than 1 degree"):
            moment()


@pytest.mark.parametrize(
    ("error", "call", "message"),
    [
        (mm.InvalidArgument, lambda: mm.Uniform(1, 1), "above low"),
        (mm.InvalidArgument, lambda: mm.Normal(0, 0), "standard_deviation must be"),
        (mm.InvalidArgument, lambda: mm.Normal(math.inf, 1), "mean must be"),
        (mm.InvalidArgument, lambda: mm.Normal([0, None], 1), "mean must be"),
        (mm.InvalidArgument, lambda: mm.Gamma(sqrt(2), 1), "shape must be rational"),
        (mm.InvalidArgument, lambda: mm.Beta(1, -1), "b must be"),
        (mm.InvalidArgument, lambda: mm.Exponential(1).icdf(1.5), "from 0 to 1"),
        (mm.InvalidArgument, lambda: mm.Exponential(1).cdf(math.nan), "x must be"),
        (mm.LimitExceeded, lambda: mm.StudentT(10**101), "limits are"),
        (mm.LimitExceeded, lambda: mm.Normal(0, "1e-400").sample(), "range of a sample"),
        (mm.LimitExceeded, lambda: mm.Gamma(2, 1).ccdf(exp(10**19)).digits(5), "power of ten"),
    ],
)
def test_refusals(error, call, message):
    with pytest.raises(error, match=message):
        call()


def test_a_point_that_turns_out_to_be_an_end():
    assert mm.Beta(0.5, 0.5).pdf(sqrt(2) ** 2 / 2) == math.inf
    assert mm.Gamma(0.5, 1).logpdf(0 * exp(1)) == math.inf
    assert mm.Beta(1, 3).pdf(exp(1) - exp(1)) == 3


def test_a_quantile_has_a_ball_at_the_least_precision():
    with mm.real.working_precision(2):
        assert mm.ChiSquared(2).iccdf("1e-5000").ball().contains(23025.850929940457)


def test_a_gamma_tail_whose_exponent_has_thousands_of_digits():
    x = 10**2000
    assert (mm.Gamma(2, 1).ccdf(x) / exp(-x) / x).digits(5) == "1.0000"
    assert (mm.ChiSquared(2.5).logccdf(x) / x).digits(5) == "-0.50000"


def test_a_tail_has_a_ball_at_the_least_precision():
    with mm.real.working_precision(3):
        assert mm.Gamma(0.000319, 1.01e-10).ccdf(exp(-57)).ball().contains(0.0106)
