import numpy as np
import pytest

import montmort as mm
from montmort import ledger
from montmort.testing import assert_same_law, same_law

PAIRS = {
    "rate": (lambda r, n: r.poisson(4, n), lambda r, n: r.poisson(4.4, n)),
    "spread": (lambda r, n: r.normal(size=n), lambda r, n: r.normal(0, 1.25, n)),
    "atom": (lambda r, n: r.normal(size=n), lambda r, n: r.normal(size=n) * (r.random(n) > 0.01)),
    "parity": (lambda r, n: r.integers(10**9, size=n), lambda r, n: r.integers(10**9, size=n) | 1),
    "scatter": (
        lambda r, n: r.integers(100, size=2 * n),
        lambda r, n: 100 * r.integers(256, size=2 * n) // 256,
    ),
    "huge": (
        lambda r, n: [2**70 + k for k in r.integers(3, size=n).tolist()],
        lambda r, n: [2**70 + k for k in r.integers(2, size=n).tolist()],
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_law_passes_against_itself_and_fails_against_another(name):
    rng, (right, wrong) = np.random.default_rng(0), PAIRS[name]
    assert "would have caught" in str(assert_same_law(right(rng, 20_000), right(rng, 7000)))
    with pytest.raises(AssertionError, match="same law"):
        assert_same_law(right(rng, 20_000), wrong(rng, 15_000))


def test_the_exact_false_alarm_rate_is_under_alpha():
    """Over every way of dealing 30 ones among samples of 40 and 60."""
    failing = [
        k for k in range(31) if not same_law({1: k, 0: 40 - k}, {1: 30 - k, 0: 30 + k}, alpha=0.05)
    ]
    ledger.drain()
    assert 0 < mm.Hypergeometric(population=100, successes=30, draws=40).pmf(failing).sum() <= 0.05


def test_the_type_of_float_is_no_difference():
    a, b = np.random.default_rng(0).normal(1e6, 1, (2, 100_000))
    assert_same_law(a.astype(np.float32), b)
    assert_same_law([1.0] * 50, [1] * 50)


@pytest.mark.parametrize(("a", "b"), [([], [1] * 100), ([1, 2, 3], [4, 5, 6])])
def test_too_few_samples_is_an_error(a, b):
    with pytest.raises(mm.InvalidArgument, match="could not have failed"):
        same_law(a, b)


@pytest.mark.parametrize("labels", [["a", "b", "c"], [None, 1, (2, "x")]])
def test_labels(labels):
    rng = np.random.default_rng(0)
    a, b = ([labels[at] for at in rng.integers(3, size=2000)] for _ in range(2))
    assert_same_law(a, iter(b))
    assert f"of {labels[2]!r}" in str(same_law(a, {labels[0]: 500, labels[1]: 500}))


def test_labels_that_never_repeat_cannot_be_compared():
    a, b = np.random.default_rng(0).normal(size=(2, 500, 2)).tolist()
    with pytest.raises(mm.InvalidArgument, match="repeat too seldom"):
        same_law(map(tuple, a), map(tuple, b))


def test_low_bits_of_integers_past_64_bits():
    a, b = np.random.default_rng(0).integers(2**40, size=(2, 500)).astype(object) + 2**70
    assert "remainder" in str(same_law(a, b - b % 4))


class Unprinted:
    """Its text holds its address, which tells when it was made."""

    def __init__(self, key):
        self.key = int(key)

    def __eq__(self, other):
        return self.key == other.key

    def __hash__(self):
        return self.key


class Unhashed(Unprinted):
    __hash__ = None


def test_the_order_in_which_labels_were_made_raises_no_alarm():
    keys = np.random.default_rng(0).integers(3000, size=(2, 4000))
    assert_same_law(*([Unprinted(key) for key in row] for row in keys))
    with pytest.raises(mm.InvalidArgument, match="too seldom"):
        same_law(*([Unhashed(key) for key in row] for row in keys))


def test_the_gap_that_a_pass_names_is_caught_nine_times_in_ten(rng):
    gap = same_law({0: 500, 1: 500}, {0: 1000, 1: 1000}).finding().details["cdf"]["would_catch"]
    ones = rng.binomial([1000, 2000], [0.5 - gap / 2, 0.5 + gap / 2], (50, 2)).tolist()
    assert sum(not same_law({0: 1000 - a, 1: a}, {0: 2000 - b, 1: b}) for a, b in ones) >= 45


def test_small_differences_in_many_values_add_up(rng):
    tilted = rng.permutation(np.repeat([0.92, 1.08], 500)) / 1000
    found = same_law(rng.integers(1000, size=200_000), rng.choice(1000, 200_000, p=tilted))
    assert "each a little likelier" in found.objections[0]
