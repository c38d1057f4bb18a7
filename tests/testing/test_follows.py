import json
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import montmort as mm
from montmort import ledger
from montmort.testing import assert_follows, departs_from, follows, samples_needed

BUGS = json.loads(Path(__file__).with_name("planted-bugs.json").read_text())
COIN = mm.Binomial(n=1, p="1/2")


def counts_of(rng, values, pmf, n):
    return dict(zip(values, rng.multinomial(n, np.divide(pmf, sum(pmf))).tolist(), strict=True))


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug["name"])
def test_planted_bugs_are_caught_and_the_true_law_passes(bug, rng):
    law = getattr(mm, bug["law"]["name"])(**bug["law"]["params"])
    values = range(bug["support_start"], bug["support_start"] + len(bug["bug_pmf"]))
    n = bug["samples_limit"] * (16 if "scaled" in bug["name"] else 4)
    assert not follows(counts_of(rng, values, bug["bug_pmf"], n), law)
    assert follows(counts_of(rng, values, law.pmf(values), n), law)


@pytest.mark.parametrize("alpha", [0.05, 0.01])
def test_the_exact_false_alarm_rate_is_under_alpha(alpha):
    """Over every outcome of 30 samples of three values."""
    law, n, chance = mm.Finite({0: "0.6", 1: "0.3", 2: "0.1"}), 30, 0
    for zeros in range(n + 1):
        for ones in range(n + 1 - zeros):
            counts = [zeros, ones, n - zeros - ones]
            if not follows(dict(enumerate(counts)), law, alpha):
                chance += stats.multinomial.pmf(counts, n, [0.6, 0.3, 0.1])
    ledger.drain()
    assert alpha / 50 < chance <= alpha


@pytest.mark.parametrize("n", [10**9, 10**12, 10**15])
def test_huge_counts_keep_both_validity_and_power(n, rng):
    law = mm.Binomial(n=20, p="0.3")
    counts = counts_of(rng, range(21), law.pmf(range(21)), n)
    assert follows(counts, law)
    moved = 6 * int(n**0.5)
    assert not follows(counts | {5: counts[5] - moved, 6: counts[6] + moved}, law)


@pytest.mark.parametrize(
    "law",
    [
        mm.Poisson(rate=1),
        mm.Poisson(rate=10**16),
        mm.Binomial(n=10**7, p="1/3"),
        mm.Binomial(n=10, p="1e-30"),
        mm.Binomial(n=7, p=1),
        mm.Hypergeometric(population=100, successes=30, draws=20),
        mm.FixedPoints(n=6),
        mm.OutOfBag(rows=1000),
        mm.DrawnExactly(times=1, items=6, draws=6),
        mm.WorstOf(hypotheses=10, n=100, p="1/2"),
        mm.DiscreteUniform(n=5000),
        mm.DiscreteUniform(n=3 * 10**9),
        mm.DiscreteUniform(n=10**30),
        mm.Finite({-(10**25): "1/3", 0: "1/3", 10**25 + 1: "1/3"}),
        mm.Finite(dict.fromkeys(range(0, 6000, 20), "1/300")),
        mm.NomadDistance(nomads=500, informed=25),
    ],
    ids=repr,
)
def test_every_law_passes_its_own_samples_and_has_a_figure(law, rng):
    finding = assert_follows(law.sample(5000, rng=rng), law).finding()
    assert (finding.kind, finding.false_alarm) == ("simulation", 1e-9)
    assert json.loads(json.dumps(finding.details))["samples"] == 5000
    samples, exact, band = finding.exhibits[0].series
    for heights in (samples.y, exact.y):
        assert np.all(np.array(band.y[::2]) <= heights)
        assert np.all(np.array(band.upper[::2]) + 1 / 5000 >= heights)


def test_modulo_bias_in_a_wide_range(rng):
    samples = rng.integers(2**32, size=2000) % (3 * 10**9)
    assert "run too low" in str(follows(samples, mm.DiscreteUniform(n=3 * 10**9)))


@pytest.mark.parametrize("kind", [np.int64, np.float32, np.float64])
def test_lost_low_bits(kind, rng):
    samples = np.floor(rng.random(2000).astype(np.float32) * 2**25).astype(kind)
    with pytest.raises(AssertionError, match=r"an (odd|even) value was seen"):
        assert_follows(samples, mm.DiscreteUniform(n=2**25))


def test_a_stuck_middle_bit(rng):
    samples = rng.integers(2**64, size=200, dtype=np.uint64) | np.uint64(2**33)
    with pytest.raises(AssertionError, match="bit 33 set was seen 200 times"):
        assert_follows(samples, mm.DiscreteUniform(n=2**64))


def test_too_few_distinct_values_in_a_wide_range(rng):
    samples = rng.choice(rng.integers(10**12, size=10**6), 20_000)
    with pytest.raises(AssertionError, match="pairs of them were equal"):
        assert_follows(samples, mm.DiscreteUniform(n=10**12))


def test_wrong_variance_at_a_huge_mean(rng):
    samples = 10**16 + np.rint(rng.normal(0, 1.4**0.5 * 1e8, 5000)).astype(np.int64)
    with pytest.raises(AssertionError, match="too spread out"):
        assert_follows(samples, mm.Poisson(rate=10**16))


@pytest.mark.parametrize("law", [mm.Poisson(rate=10**16), mm.DiscreteUniform(n=2**64)], ids=repr)
def test_doubles_past_2_to_the_53_are_tested_on_ranges_alone(law, rng):
    samples = law.sample(5000, rng=rng).astype(float)
    assert "Low bits were not tested" in str(assert_follows(samples, law))
    assert not follows(np.sort(samples)[:4000], law)


def test_impossible_values_come_from_the_exact_support():
    law = mm.FixedPoints(n=5)
    for value in (4, 6, -1, 0.5, np.inf, 10**400):
        assert "is impossible" in str(follows([0, value], law))
    # This mass underflows to 0, yet the value is possible.
    rare = follows({1: 1, 632: 1}, mm.Occupancy(items=1000))
    assert not rare
    assert "impossible" not in str(rare)


def test_a_rare_value_is_not_pooled_with_a_near_certain_one():
    assert not follows([0, 0, 1], mm.Binomial(n=10, p="1e-30"))


def test_a_failure_gives_the_value_and_both_counts():
    with pytest.raises(AssertionError, match=r"of 0 was seen 700 times .* about 500 were expected"):
        assert_follows({0: 700, 1: 300}, COIN)


def test_a_pass_gives_bounds_that_are_true():
    passed = follows({0: 500, 1: 500}, COIN, what="heads").finding()
    assert passed.claimed == "the distribution of heads is Binomial(n=1, p=0.5)"
    assert "would have caught" in passed.found
    low, high = passed.details["values"]["counts"][0]["accepted"]
    assert not follows({0: low - 1, 1: 1001 - low}, COIN)
    assert not follows({0: high + 1, 1: 999 - high}, COIN)


@pytest.mark.parametrize("samples", [[], {}, {0: 0}, [0, 1, 1], [1] * 20])
def test_a_test_that_could_not_have_failed_is_an_error(samples):
    with pytest.raises(mm.InvalidArgument, match="could not have failed"):
        follows(samples, COIN)


def test_a_handful_of_samples_can_fail_but_cannot_pass():
    assert not follows([50], mm.Poisson(rate=4))
    with pytest.raises(mm.InvalidArgument, match="too small"):
        follows([3, 4, 5], mm.Poisson(rate=4))


@pytest.mark.parametrize("alpha", [0, 1, -0.1, np.nan, "often", None, True])
def test_bad_alpha(alpha):
    with pytest.raises(mm.InvalidArgument, match="alpha must be"):
        follows({0: 50, 1: 50}, COIN, alpha)


@pytest.mark.parametrize("law", [None, "Poisson(1)", mm.Poisson, mm.NomadDistance, {0: 1}])
def test_bad_law(law):
    with pytest.raises(mm.InvalidArgument, match="law must be"):
        follows([1] * 100, law)


def test_alpha_is_spent_once_and_evidence_crosses_processes():
    ledger.drain()
    evidence = follows({0: 50, 1: 50}, COIN, alpha=1e-6 / 7)
    assert pickle.loads(pickle.dumps(evidence)) == evidence.finding()
    assert ledger.drain() == 1e-6 / 7


def test_planned_size_gives_the_resolution():
    n = samples_needed(resolution=0.01)
    details = follows({0: n // 2, 1: n - n // 2}, COIN).finding().details
    assert 0.00999 < details["values"]["cdf"]["would_catch"] <= 0.01
    least_rejected = details["values"]["counts"][0]["accepted"][1] + 1
    assert mm.Binomial(n=n, p="0.51").ccdf(least_rejected - 1) > 0.9


def test_departs_from_passes_on_the_truth_and_fails_on_the_law(rng):
    law, truth = mm.Poisson(rate=1), mm.FixedPoints(n=4)
    assert departs_from(truth.sample(2000, rng=rng), law, truth=truth)
    assert not departs_from(law.sample(2000, rng=rng), law, truth=truth)
    assert departs_from(rng.poisson(0.5, 2000), law, truth=truth)
    assert departs_from(rng.normal(1, size=500), stats.norm(), truth=stats.norm(1))


def test_departs_from_is_sized_so_that_both_errors_are_under_alpha():
    truth = mm.Binomial(n=1, p="0.8")
    with pytest.raises(mm.InvalidArgument, match="needs 101 samples, not 100"):
        departs_from([1] * 100, COIN, truth=truth, alpha=0.01)
    heads = np.arange(102)
    passes = np.array([bool(departs_from({1: k, 0: 101 - k}, COIN, truth, 0.01)) for k in heads])
    ledger.drain()
    assert mm.Binomial(n=101, p="0.5").pmf(heads[passes]).sum() <= 0.01
    assert mm.Binomial(n=101, p="0.8").pmf(heads[~passes]).sum() <= 0.01
    with pytest.raises(mm.InvalidArgument, match="no sample can"):
        departs_from([1] * 100, COIN, truth=COIN)


def test_a_rise_that_a_pass_would_have_caught_is_caught_that_often():
    passed = follows({0: 500, 1: 500}, COIN).finding()
    assert "a value of 0 having probability 0.625 instead of 0.5" in passed.found
    most = passed.details["values"]["counts"][0]["accepted"][1]
    assert mm.Binomial(n=1000, p="0.625").ccdf(most) > 0.9


@pytest.mark.parametrize(
    "held", [lambda k: k * 0.1, lambda k: (k / 10).astype(np.float32).tolist()]
)
def test_rounded_fractions_are_possible_values(held, rng):
    law = mm.Finite({Fraction(k, 10): "1/4" for k in range(4)})
    assert_follows(held(rng.integers(4, size=1000)), law)
    assert "is impossible" in str(follows(held(np.array([0, 1, 2, 3.001])), law))


def test_exact_fractions_may_be_mixed_with_floats():
    assert_follows({Fraction(1, 3): 250, 0.5: 250}, mm.Finite({"1/3": "1/2", "1/2": "1/2"}))


@pytest.mark.parametrize("error", [AssertionError, mm.InvalidArgument])
def test_nan_both_fails_an_assertion_and_is_bad_input(error):
    with pytest.raises(error, match="is NaN"):
        assert_follows([0, 1, np.nan], COIN)


@pytest.mark.parametrize("size", [2, 100])
def test_labels_may_be_numbers_past_the_range_of_a_double(size):
    keys = [1 + 10**400 * k for k in range(size)]
    law = mm.Categorical(dict.fromkeys(keys, 1))
    counts = np.random.default_rng(0).multinomial(5000, [1 / size] * size).tolist()
    assert follows(dict(zip(keys, counts, strict=True)), law).finding().outcome == "passed"
    assert follows({keys[-1]: 5000}, law).finding().outcome == "failed"
