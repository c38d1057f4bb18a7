import numpy as np
import pytest

import montmort as mm
from montmort import ledger
from montmort.testing import assert_mean, has_mean, mean_between


def test_a_bootstrap_that_skips_a_row(rng):
    mean = mm.never_drawn(items=1000)
    assert_mean(mm.OutOfBag(rows=1000).sample(200_000, rng=rng) / 1000, mean, (0, 1))
    skipping = (mm.OutOfBag(rows=999, draws=1000).sample(200_000, rng=rng) + 1) / 1000
    with pytest.raises(AssertionError, match=r"0\.367695424771 was expected"):
        assert_mean(skipping, mean, (0, 1))


@pytest.mark.parametrize("p", ["0.5", "0.02"])
def test_the_exact_false_alarm_rate_is_under_alpha(p):
    failing = [k for k in range(201) if not has_mean({1: k, 0: 200 - k}, p, (0, 1), alpha=0.05)]
    ledger.drain()
    assert 0 < mm.Binomial(n=200, p=p).pmf(failing).sum() <= 0.05


def test_a_pass_gives_the_means_that_would_have_failed(rng):
    samples = rng.uniform(-3, 5, 20_000)
    low, high = has_mean(samples, 1, (-3, 5)).finding().details["mean"]["accepted"]
    assert [bool(has_mean(samples, mean, (-3, 5))) for mean in (low, low + 1e-6)] == [False, True]
    assert [bool(has_mean(samples, mean, (-3, 5))) for mean in (high, high - 1e-6)] == [False, True]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_rounding_is_no_fault_at_any_size(kind):
    assert has_mean({kind(0.1): 10**15}, "1/10", (0, "1/10"))
    assert has_mean({kind(1 / 3): 10**15}, 1 / 3, (0.3, 0.4))


def test_a_mean_at_a_bound():
    assert has_mean([0] * 100, 0, (0, 1))
    assert not has_mean([0] * 99 + [1], 0, (0, 1))


@pytest.mark.parametrize(
    ("samples", "mean", "bounds", "message"),
    [
        ([0.5] * 5, 0.5, (0, 1), "could not have failed"),
        ([0, 2], 0.5, (0, 1), "a sample is 2, outside the bounds"),
        ([0, 1], 2, (0, 1), "mean must be within"),
        ([0, 1], np.nan, (0, 1), "mean must be"),
        ([0, 1], 0.5, (1, 0), "bounds must be"),
        ([0, 1], 0.5, (0, np.inf), "bound must be"),
        ([0, 1], 0.5, 1, "bounds must be"),
    ],
)
def test_refusals(samples, mean, bounds, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        has_mean(samples, mean, bounds)


@pytest.mark.parametrize(
    ("low", "high", "outcome"),
    [
        (0, None, "passed"),
        (0.05, 0.15, "passed"),
        (None, 0.15, "passed"),
        (0.15, None, "failed"),
        (-0.5, 0.05, "failed"),
        (0.099, 0.5, "undecided"),
    ],
)
def test_mean_between(low, high, outcome):
    evidence = mean_between({1: 2000, 0: 7000, -1: 1000}, low, high, (-1, 1))
    assert evidence.outcome == outcome
    assert outcome == "failed" or "undecided is not proved" in str(evidence)


def test_mean_between_needs_a_range():
    for low, high in [(None, None), (0.6, 0.4)]:
        with pytest.raises(mm.InvalidArgument):
            mean_between([0, 1], low, high, (0, 1))


def test_a_sample_out_of_bounds_fails_the_assertion():
    with pytest.raises(AssertionError, match="outside the bounds"):
        assert_mean([0, 1, 2], 0.5, (0, 1))


def test_loose_bounds_do_not_round_the_mean_away(rng):
    with pytest.raises(AssertionError, match=r"the mean was (3\.9\d|4(\.0\d)?),"):
        assert_mean(rng.poisson(4, 100_000), 3, (0, 10**6))


def test_a_bound_on_the_variance(rng):
    samples = rng.standard_t(3, 50_000)
    low, high = assert_mean(samples, 0, variance=3).finding().details["mean"]["accepted"]
    assert high - low < 0.11
    assert not has_mean(samples, high + 1e-6, variance=3)
    assert mean_between(samples, low=-0.2, high=0.2, variance=3)
    assert has_mean([*samples, 1e9], 0, variance=3)


@pytest.mark.parametrize("p", [0.5, 0.02, 0.0005])
def test_the_exact_false_alarm_rate_with_a_variance_is_under_alpha(p):
    tests = (has_mean({1: k, 0: 200 - k}, p, alpha=0.05, variance=p * (1 - p)) for k in range(201))
    failing = [k for k, passed in enumerate(tests) if not passed]
    ledger.drain()
    assert 0 < mm.Binomial(n=200, p=p).pmf(failing).sum() <= 0.05


@pytest.mark.parametrize("keywords", [{}, {"variance": 0}, {"variance": 1, "bounds": (0, 1)}])
def test_one_kind_of_bound_is_needed(keywords):
    with pytest.raises(mm.InvalidArgument, match="variance"):
        has_mean([0, 1] * 50, 0.5, **keywords)
