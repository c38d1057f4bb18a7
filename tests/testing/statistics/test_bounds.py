"""The bounds against exact fractions and ball arithmetic: rounding never favours an alarm."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.real import working_precision
from montmort.testing.parts.betting import Bets
from montmort.testing.parts.left_out import left_out_moments
from montmort.testing.samples.tally import tally
from montmort.testing.statistics import bounds, cells, dispersion
from montmort.testing.two_samples import _log_dealt

SIZES = [10, 10**3, 10**6, 10**9, 10**12, 10**15]


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("p", [2.0**-40, 0.001, 0.3, 0.5, 1 - 2.0**-20])
@pytest.mark.parametrize("deviations", [0.5, 7, 40])
def test_binomial_tail_is_an_upper_bound_and_a_close_one(n, p, deviations):
    count = min(n, math.ceil(n * p + deviations * math.sqrt(n * p * (1 - p))))
    true = float(mm.Binomial(n=n, p=Fraction(p)).logccdf(count - 1))
    bound = bounds.log_at_least(count, n, p)
    assert bound >= true
    if deviations >= 7 and n <= 10**9:
        assert bound <= true + 0.05


@given(st.integers(1, 60), st.integers(1, 60), st.data())
def test_hypergeometric_tail_is_an_upper_bound(n, other, data):
    size = data.draw(st.integers(0, n + other))
    count = data.draw(st.integers(max(0, size - other), min(n, size)))
    law = mm.Hypergeometric(population=n + other, successes=size, draws=n)
    assert _log_dealt(count, size, n, other) >= float(law.logccdf(count - 1))


def test_accepted_counts_are_exactly_those_that_raise_no_alarm():
    n, rate, level = 500, np.array(0.3), 1e-6
    least, most = bounds.accepted_counts(n, rate, rate, level)
    quiet = bounds.log_surprise(np.arange(n + 1), n, rate, rate) > math.log(level)
    assert np.flatnonzero(quiet).tolist() == list(range(least, most + 1))


def test_the_rate_said_to_be_caught_is_caught_nine_times_in_ten():
    rate = bounds.rate_that_reaches(200, 1000)
    assert 0.9 <= mm.Binomial(n=1000, p=Fraction(rate)).ccdf(199) < 0.95


@pytest.mark.parametrize("n", SIZES)
def test_scatter_is_never_above_its_value_in_ball_arithmetic(n):
    mass = np.arange(1, 128, 2) / 64**2
    counts = np.random.default_rng(n).multinomial(n, mass)
    with working_precision(200):
        ratios = []
        for strength in map(arb, n * dispersion.strengths(64)):
            log_ratio = strength.lgamma() - (strength + n).lgamma()
            for p, count in zip(map(arb, mass), counts.tolist(), strict=True):
                log_ratio += (strength * p + count).lgamma() - (strength * p).lgamma()
                log_ratio -= count * p.log()
            ratios.append(log_ratio.exp())
        true = (sum(ratios) / len(ratios)).log()
        computed = dispersion.log_scatter(counts, mass, mass, 64)
        assert computed <= true
        assert computed >= true - 1e-10 * n


def test_cumulants_cover_rounding_and_an_error_in_the_cdf():
    mass, slack = np.array([1, 4, 6, 4, 1]) / 16, np.full(4, 2.0**-20)
    for scores in cells._orthonormal(mass):
        computed = cells._cumulants(scores, mass, slack, 5)
        for signs in np.ndindex(2, 2, 2, 2):
            true_mass = mass + np.diff(slack * (2 * np.array(signs) - 1), prepend=0, append=0)
            with working_precision(200):
                for tilt, bound in zip(cells._TILTS[::9], computed[::9], strict=True):
                    terms = zip(true_mass, scores, strict=True)
                    assert sum((arb(g) * tilt).exp() * p for p, g in terms).log() <= bound


@pytest.mark.parametrize("side", [1, -1])
def test_wealth_from_pooled_samples_is_never_above_the_true_wealth(side):
    samples = np.random.default_rng(0).beta(2, 5, 5000)
    bets, mean = Bets(tally(samples), 0, 1), 2 / 7 - side * 0.02
    gains = side * (samples - mean) / (mean if side > 0 else 1 - mean)
    true = math.log(np.mean([math.exp(math.fsum(np.log1p(f * gains))) for f in bets.stakes]))
    assert true - 0.01 < bets._log_wealth(bets.values, bets.counts, mean, side) <= true


@pytest.mark.parametrize("draws", [1, 3, 40, 41, 200])
@pytest.mark.parametrize("weights", [[1], [1, 1], [97, 2, 1, 0], [1, 2, 3, 4, 5] * 8])
def test_moments_of_the_rows_left_out_match_the_sum_over_pairs(weights, draws):
    chances = [Fraction(weight, sum(weights)) for weight in weights]
    mean = sum((1 - a) ** draws for a in chances)
    pairs = sum((1 - a - b) ** draws for i, a in enumerate(chances) for b in chances[:i])
    got_mean, got_variance, error = left_out_moments(np.array(chances, float), draws)
    assert abs(got_mean - mean) <= error < 1e-8
    assert abs(got_variance - (mean + 2 * pairs - mean**2)) <= error
