"""Each error bound, against exact fractions, at precisions low enough for the bound to matter."""

import math
from fractions import Fraction
from itertools import islice

import pytest
from flint import arb, arb_poly, fmpq
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.laws.fixed_points import exact_subfactorial
from montmort.numerics import stretches, wide_tail
from montmort.numerics.doubles import compensated
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.ratio_sums import exact_sum, falling_sum
from montmort.real import to_fmpq, working_precision

WIDE = [
    MassRatios(1, 1, (20_000,), (20_000,)),
    MassRatios(1, 3, (12_040,), (36_000,)),
    MassRatios(1, 3, (14_000,), (36_000,)),
    MassRatios(1, 1, (40_100, 60_000), (30_000, 80_000)),
    MassRatios(1, 9000, (), (9000,)),
]


def contains(ball, value):
    with working_precision(2000):
        return ball.contains(arb(value))


@given(st.integers(0, 400), st.integers(1, 400), st.integers(1, 9), st.integers(2, 100))
def test_the_walk_encloses_the_exact_sum(a, b, slowdown, bits):
    terms = MassRatios(a + 1, b * slowdown, (a,), (b,))
    with working_precision(bits):
        ball = falling_sum(terms.ratios())
    assert contains(ball, exact_sum(terms.ratios()))
    assert ball.rel_accuracy_bits() >= bits


@pytest.mark.parametrize("terms", WIDE, ids=str)
def test_the_integral_encloses_the_exact_sum_however_it_is_cut(terms):
    exact = exact_sum(terms.ratios())
    with working_precision(80):
        plan = wide_tail.plan(terms, 80)
        whole = wide_tail.wide_sum(terms, plan)
        # Each cut makes one part of the error bound the largest.
        cuts = [
            {"degree": 3},
            {"degree": 7},
            {"order": 2},
            {"order": 4},
            {"known": 3},
            {"known": 5},
        ]
        cuts.append({"length": plan.length // 3, "order": 6})
        balls = [wide_tail.wide_sum(terms, plan._replace(**cut)) for cut in cuts]
    assert whole.rel_accuracy_bits() >= 75
    assert all(ball.is_finite() and contains(ball, exact) for ball in [whole, *balls])


def test_the_integral_keeps_its_accuracy_a_trillion_deviations_out():
    terms = MassRatios(10**28, 1, (11 * 10**27,), ())
    with working_precision(100):
        integral, walk = (
            wide_tail.wide_sum(terms, wide_tail.plan(terms, 100)),
            falling_sum(terms.ratios()),
        )
    assert integral.overlaps(walk)
    assert integral.rel_accuracy_bits() >= 95


@pytest.mark.parametrize("bits", [8, 20, 64])
@pytest.mark.parametrize("n", [2, 9, 30, 100])
def test_the_alternating_sums_enclose_the_count_of_permutations(n, bits):
    law = mm.FixedPoints(n)
    ways = [math.comb(n, k) * exact_subfactorial(n - k) for k in range(n + 1)]
    assert sum(ways) == math.factorial(n)
    for k in (0, 1, n // 2):
        with working_precision(bits):
            mass, tail = law._mass_ball(k), law._tail_ball(k, True)
        assert contains(mass, fmpq(ways[k], sum(ways)))
        assert contains(tail, fmpq(sum(ways[k + 1 :]), sum(ways)))


def test_the_cut_sum_for_a_moment_encloses_the_exact_one():
    law = mm.WorstOf(3, 400, "1/4")
    for order in (1, 2):
        with working_precision(12):
            ball = law._moment_ball(order)
        assert contains(ball, law._exact_moment(order))


@pytest.mark.parametrize("hypotheses", [1, 2, 40, 1000, 10**18])
@pytest.mark.parametrize("bits", [4, 16, 100])
def test_the_sum_by_stretches_encloses_the_sum_by_terms(hypotheses, bits):
    law = mm.WorstOf(hypotheses, 10**5, "1/10")
    ks = range(law.icdf("1e-9"), law.iccdf("1e-9"))
    with working_precision(300):  # So that the ball is as wide as the bounds alone make it.
        ball = stretches.power_sum(law._expand, hypotheses, arb_poly([-7, 2]), ks, bits)
        cdfs = map(arb.exp, law._log_cdfs(ks))
        assert ball.contains(sum((2 * k - 7) * x for k, x in zip(ks, cdfs, strict=True)))
    assert ball.rel_accuracy_bits() >= bits - 4


@pytest.mark.parametrize("scale", [1, 3, 50])
def test_a_running_sum_cut_short_is_within_its_bound(scale):
    p = arb_poly([1] * 20)
    with working_precision(200):
        exact = sum(p(arb(t) / scale) for t in range(scale))
    with working_precision(12):
        total, rest = stretches._running_sum(p, scale)
        assert (total(1) + arb(0, rest.abs_upper())).contains(exact)


@pytest.mark.parametrize("c", [10**7, 10**17 + 7])
def test_compensated_doubles_stay_within_their_bound_over_the_longest_run(c):
    terms, length = MassRatios(6, 7, (c, 3 * c), (c + 1, 7 * c // 2)), compensated.MAX_LENGTH
    with working_precision(120):
        values, exponents = compensated.masses(arb(1) / 3**20, terms.as_steps(), length)
    run = values.shifted(exponents + 600)
    totals = compensated.running_sums(run.value, run.correction)
    ratios = list(islice(terms.ratios(), length - 1))
    last = fmpq(math.prod(top for top, _ in ratios), math.prod(bottom for _, bottom in ratios))
    for pair, exact in ((run, last), (totals, exact_sum(ratios))):
        found = to_fmpq(Fraction(pair.value[-1]) + Fraction(pair.correction[-1])) * 3**20 / 2**600
        assert abs(found / exact - 1) < fmpq(1, 2**72)


@pytest.mark.parametrize(
    "law",
    [
        mm.BetaBinomial(8191, "1/3", "1e-20"),
        mm.BetaBinomial(8191, "1e-25", 10**9 + 0.7),
        mm.NegativeBinomial("7/3", 0.001),
    ],
    ids=repr,
)
def test_compensated_doubles_stay_within_their_bound_with_fractional_shapes(law):
    with working_precision(200):
        run, exponents = compensated.masses(law.pmf(0).ball(), law._steps(0), 8192)
        for k in (1, 4000, 8190, 8191):
            found = (arb(run.value[k]) + run.correction[k]) * arb((1, int(exponents[k])))
            assert abs(found / law.pmf(k).ball() - 1) < compensated.ERROR


def test_compensated_doubles_decline_more_factorials_than_their_bound_counts():
    terms = MassRatios(1, 1, (5, 6, 7), (100, 200))
    with working_precision(120):
        assert compensated.masses(arb(1), terms.as_steps(), 60) is None
