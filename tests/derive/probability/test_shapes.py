"""The formulas of each law in a derivation, against the law's own numbers."""

from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq

import montmort as mm
from montmort.derive import variable
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.probability.notation.reading import Reader
from montmort.derive.probability.notation.variables import LAWS
from montmort.derive.probability.rules.model import Declared

EXAMPLES = [
    mm.DiscreteUniform(n=5),
    mm.Binomial(n=7, p="2/7"),
    mm.Poisson(rate="3/2"),
    mm.Geometric(p="2/3"),
    mm.NegativeBinomial(successes="5/2", p="3/4"),
    mm.Hypergeometric(population=11, successes=4, draws=6),
    mm.BetaBinomial(n=6, a="3/2", b=4),
    mm.FixedPoints(n=5),
    mm.Uniform(low=-1, high="5/2"),
    mm.Normal(mean="1/2", standard_deviation="3/2"),
    mm.Exponential(rate=3),
    mm.Gamma(shape="7/2", scale="1/3"),
    mm.ChiSquared(degrees=5),
    mm.Beta(a=3, b="5/2"),
    mm.StudentT(degrees=7),
]
each_law = pytest.mark.parametrize("law", EXAMPLES, ids=repr)


def number(term):
    return float(arb(balls.evaluate(term, {})))


def shape_of(law):
    return Declared.read(variable("X", law=law).declaration, Reader()).shape


def points(law):
    if shape_of(law).whole:
        return range(int(min(law.support()[1], 60)) + 1)
    return [Fraction(k, 8) for k in (1, 3, 7)]


def test_each_law_has_an_example():
    assert {type(law).__name__ for law in EXAMPLES} == {*LAWS}


@each_law
def test_range_moments_and_weights(law):
    shape = shape_of(law)
    low, high = map(float, law.support())
    assert number(shape.low) <= low if shape.low else low == -mpmath.inf
    assert number(shape.high) >= high if shape.high else high == mpmath.inf
    assert number(shape.mean) == pytest.approx(float(law.mean()), rel=1e-13)
    assert number(shape.variance) == pytest.approx(float(law.variance()), rel=1e-13)
    for x in points(law):
        own = law.pmf(x) if shape.whole else law.pdf(x)
        weight = shape.weight(t.term(fmpq(x.numerator, x.denominator)))
        assert number(weight) == pytest.approx(float(own), rel=1e-13)


@pytest.mark.parametrize("law", [law for law in EXAMPLES if shape_of(law).generating], ids=repr)
def test_the_generating_function_and_sums_of_copies(law):
    shape, s = shape_of(law), t.term(fmpq(-1, 3))
    if shape.whole:
        own = sum(float(law.pmf(k)) * mpmath.exp(-k / 3) for k in points(law))
    else:
        ends = [max(float(law.support()[0]), -15), 1, 5, 60]
        own = mpmath.quad(lambda x: float(law.pdf(float(x))) * mpmath.exp(-x / 3), ends)
    assert number(shape.generating(s)) == pytest.approx(float(own), rel=1e-11)
    three = shape.copies(t.term(3))
    assert number(three.generating(s)) == pytest.approx(float(own) ** 3, rel=1e-11)
