"""A computed float is accepted everywhere, and only an answer that would mislead is refused."""

import copy
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.parameters import probability
from montmort.real import exp

ADVICE = r'computed float.*"1/3", or Fraction\(x\)'


class Coin(mm.DiscreteLaw):
    """A user's law, which does nothing about floats."""

    def __init__(self, p):
        super().__init__(p=probability("p", p))

    def _support(self):
        return 0, 1

    def _mass(self, k):
        return mm.Real(Fraction(self.p if k else 1 - self.p))


VALUES = {
    "mass": lambda p: mm.Binomial(10, p).pmf(3),
    "tail": lambda p: mm.Binomial(10, p).ccdf(k=3),
    "variance": lambda p: mm.Poisson(p).variance(),
    "arithmetic": lambda p: abs(1 - 2 * -mm.Binomial(10, p).cdf(3)) ** 2,
    "as a parameter": lambda p: mm.Binomial(3, mm.Binomial(1, p).mean()).pmf(1),
    "pickled value": lambda p: pickle.loads(pickle.dumps(mm.Binomial(10, p).cdf(3))),
    "pickled law": lambda p: pickle.loads(pickle.dumps(mm.Binomial(10, p))).cdf(3),
    "copied law": lambda p: copy.deepcopy(mm.Binomial(10, p)).cdf(3),
    "own law": lambda p: Coin(p).cdf(0),
    "majority": lambda p: mm.majority(5, 0.6, copying=p),
    "deviation": lambda p: mm.deviation_probability(10, 0.1, p),
    "distance": lambda p: mm.total_variation(mm.Binomial(4, 0.5), mm.Binomial(4, p)),
    "bound": lambda p: mm.hoeffding(10, p),
    "function": lambda p: exp(mm.Binomial(10, p).logcdf(3)),
    "interval": lambda p: mm.clopper_pearson(3, 10, p).upper,
}
TOO_MUCH = [
    mm.Real.fraction,
    mm.Real.digits,
    lambda x: x.digits(18),
    lambda x: f"{x:.17e}",
    lambda x: f"{x:.25f}",
    lambda x: f"{x:.18g}",
    lambda x: round(x, 25),
    sympy.sympify,
    mpmath.workdps(30)(mpmath.mpf),
]


@pytest.mark.parametrize("make", VALUES.values(), ids=VALUES)
def test_seventeen_digits_are_those_of_the_binary_value_and_no_more_are_given(make):
    value, meant = make(1 / 3), make(Fraction(1 / 3))
    assert value.digits(17) == meant.digits(17)
    for ask in (float, str, hash, "{:.16e}".format, mpmath.mpf):
        assert ask(value) == ask(meant)
    meant.digits(30)
    for ask in TOO_MUCH:
        with pytest.raises(mm.InvalidArgument, match=ADVICE):
            ask(value)


@pytest.mark.parametrize(
    "call",
    [
        lambda: mm.deviation_probability(n=30, epsilon=0.1, p=1 / 3),
        lambda: mm.deviation_probability(n=30, epsilon=1 / 3, p=0.5 - 0.1),
        lambda: mm.deviation_probability(n=3, epsilon=0.1, p=1 / 3, population=30),
        lambda: mm.Binomial(3, 1 / 3).icdf("8/27"),
        lambda: mm.Binomial(10**18, 1 / 3).median(),
        lambda: Coin(1 / 3).iccdf(q=Fraction(1, 3)),
        lambda: mm.hoeffding_sample_size(1e-9, 1 / 3),
        lambda: mm.WorstOf(10, 3, 1 / 3),
        lambda: mm.counts_match({0: 2, 1: 1}, mm.Binomial(1, 1 / 3)),
        lambda: mm.rounds_to(mm.Binomial(1, 1 / 3).mean(), "0.33333333333333331483"),
        lambda: (mm.Binomial(2, 0.5) + mm.Binomial(2, 1 / 3)).pmf(1).fraction(),
        lambda: (mm.Binomial(2, 0.5) + mm.Binomial(2, 1 / 3)).table(),
        lambda: pickle.loads(pickle.dumps(mm.Finite({0: 1 / 3, 1: 2 / 3}))).table(),
        lambda: mm.enumeration.heads(3, 1 / 3),
        lambda: mm.Binomial(sympy.Symbol("n"), 1 / 3).mean(),
    ],
)
def test_a_count_that_jumps_or_an_exact_answer_is_refused(call):
    with pytest.raises(mm.InvalidArgument, match=ADVICE):
        call()


def test_the_advice_gives_the_fraction_that_was_meant():
    with pytest.raises(mm.InvalidArgument, match='"1/51"'):
        mm.deviation_probability(n=51, epsilon=1 / 51, p="1/3")
    assert mm.deviation_probability(n=51, epsilon="1/51", p="1/3").digits(3) == "0.656"


def test_counts_that_do_not_jump_are_given():
    assert mm.Binomial(100, 1 / 3).icdf(0.975) == mm.Binomial(100, "1/3").icdf(0.975)
    for size in (mm.hoeffding_sample_size, mm.exact_sample_size):
        assert size(0.1, 0.05 / 3) == size(0.1, "1/60")
    assert mm.trees_for_oob(100, 1 - 0.05 / 3) == mm.trees_for_oob(100, "59/60")


def test_a_printed_figure_can_be_checked():
    assert mm.rounds_to(mm.Binomial(10, 1 / 3).cdf(3), "0.55926433978560")


def test_a_table_can_be_taken_exactly():
    law = mm.Finite({0: 1 / 3, 1: 2 / 3}).taken_exactly()
    assert law.table() == {0: Fraction(1, 3), 1: Fraction(2, 3)}


def test_reported_inputs():
    law = mm.Binomial(21, "1/2")
    assert law.pmf(5) == 20349 / 2097152
    assert law.icdf(law.cdf([12])).tolist() == [12]
    assert mm.Binomial(2.0**73, 0.5).n == 2**73
    assert mm.Binomial(1541096362225563.0, 0.5).mean().fraction() == Fraction(1541096362225563, 2)
    assert mm.Binomial(101184, 0.9988219676207195).cdf(101073).digits(12) == "0.785731365075"
    assert repr(mm.Binomial(10, 1 / 3)) == "Binomial(n=10, p=0.3333333333333333)"


def test_data_is_never_refused():
    assert mm.Binomial(4, 0.5).cdf(4 / 3).fraction() == Fraction(5, 16)
    assert mm.Real(1 / 3).fraction() == Fraction(1 / 3)
    mm.oob_share(2, weights=[1 / 3, 2 / 3]).fraction()
    mm.error_632(1 / 30, 1 / 3, rows=5).digits(50)
    assert mm.Binomial(10**18, 1 / 3).sample(2, rng=1).shape == (2,)


@given(st.integers(1, 60), st.floats(1e-3, 1 - 1e-3), st.floats(0, 1))
def test_a_property_test_can_use_any_float(n, p, share):
    law, k = mm.Binomial(n, p), round(share * n)
    assert law.icdf(law.cdf(k)) == k
    assert law.cdf(np.array([k]))[0] == float(law.cdf(k))
    assert law.cdf(k) + law.ccdf(k) == 1


def test_a_quantile_minds_the_floats_in_a_list_of_chances():
    law = mm.PoissonBinomial([1 / 3, 0.5, 1 / 3])
    assert law.icdf(0.3) == 1
    with pytest.raises(mm.InvalidArgument, match="jumps within its rounding"):
        law.icdf("2/9")
