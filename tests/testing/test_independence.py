import numpy as np
import pytest

import montmort as mm
from montmort.testing import are_independent, assert_independent


def overlapping(rng):
    x = rng.random(9980)
    return x[:5000], x[4980:]


def sometimes_equal(rng):
    a, b = rng.integers(10**4, size=(2, 5000))
    return a, np.where(rng.random(5000) < 0.02, a, b)


FAULTS = {
    "one seed, two laws": (lambda r: ((u := r.random(300)) < 0.1, -np.log(u)), "correlation"),
    "the same": (lambda r: [r.normal(size=100)] * 2, "stream 1 is stream 0 again"),
    "one pair of many": (lambda r: [*(x := r.random((12, 500))), x[4] < 0.5], "streams 4 and 12"),
    "a weak echo": (
        lambda r: ((x := r.normal(size=9000))[900:], x[:-900] + 6 * r.normal(size=8100)),
        "900 places apart",
    ),
    "a shared size": (
        lambda r: ((x := r.normal(size=900)), x * r.choice([-1, 1], 900)),
        "distances from the median",
    ),
    "a wrapped multiple": (lambda r: ((u := r.random(9000)), 7 * u % 1), "related"),
    "shared low bits": (
        lambda r: ((k := r.integers(2**30, size=900)), r.integers(2**26, size=900) * 16 + k % 16),
        "lowest bits",
    ),
    "a short overlap": (overlapping, "20 samples of stream 1"),
    "sometimes equal": (sometimes_equal, "were equal in"),
    "labels": (
        lambda r: ((x := r.choice(["a", "b", "c"], 400)), [each == "c" for each in x]),
        "correlation",
    ),
    "a stream that repeats": (
        lambda r: (r.random(400), np.tile(r.random(200), 2)),
        "stream 1 start again",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_caught_and_named(name, rng):
    draw, message = FAULTS[name]
    with pytest.raises(AssertionError, match=message):
        assert_independent(*draw(rng))


def test_streams_of_any_kind_and_length_pass(rng):
    words = rng.choice(["cat", "dog"], 700).tolist()
    huge = [2**80 + k for k in rng.integers(99, size=500).tolist()]
    streams = rng.normal(size=900), rng.random(5000) < 0.2, rng.permutation(800), iter(words), huge
    assert "Had any been a copy" in str(assert_independent(*streams))


@pytest.mark.parametrize(
    ("streams", "message"),
    [
        ([[1, 2, 3]], "two or more"),
        ([[1, 3, 2], [3, 1, 2]], "could not have failed"),
        ([[1] * 99, [0, 1] * 50], "one value only"),
        ([{0: 50, 1: 50}, [0, 1]], "must be a sequence"),
        ([np.eye(9), np.eye(9)], "one-dimensional"),
    ],
)
def test_refusals(streams, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        are_independent(*streams)


def test_a_third_stream_that_two_others_decide(rng):
    a, b = rng.random((2, 2000))
    assert "from streams 0 and 1 together" in are_independent(a, b, (a + b) % 1).objections[0]


def test_integers_and_doubles_from_one_seed():
    whole, real = (np.random.default_rng(5) for _ in range(2))
    found = are_independent(whole.integers(100, size=2000), real.random(2000))
    assert "every other sample" in found.objections[0]


def test_the_same_values_in_another_order(rng):
    a, b = rng.random((2, 2000))
    leaked = rng.permutation(np.append(b, a[:100]))
    assert "100 values in common" in are_independent(a, leaked).objections[0]
    assert_independent(map(str, a), map(str, b))
    assert_independent(*rng.integers(20_000, size=(2, 2000)))
