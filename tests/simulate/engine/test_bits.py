"""Exactness that no sample of a feasible size could show."""

import itertools
import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import montmort as mm
from montmort.simulate import desert
from montmort.simulate.engine import bits
from montmort.simulate.shuffle import left_in_place


def scripted(*arrays, **methods):
    """A generator whose raw bits are those of the arrays, one a call."""
    script = (np.ascontiguousarray(each).view(np.uint64).copy() for each in arrays)
    raw = SimpleNamespace(random_raw=lambda _: next(script))
    return SimpleNamespace(bit_generator=raw, **methods)


@pytest.mark.parametrize("bound", [1, 2, 3, 7, 15, 16, 17, 255, 256, 1000, 4095])
def test_every_number_gets_the_same_share_of_the_words(bound):
    width = 8 if bound < 16 else 16
    every_word = np.arange(2**width, dtype=f"uint{width}")
    rng = scripted(every_word, integers=lambda bound, size: np.full(size, bound))
    *shares, redrawn = np.bincount(bits.below(rng, 2**width, bound), minlength=bound + 1)
    assert len(shares) == bound
    assert len(set(shares)) == 1
    assert redrawn < 2**width / 16


@pytest.mark.parametrize("bound", [4096, 2**28 - 1, 2**28, 2**32 + 1, 3 * 2**61, 2**63 - 1])
def test_wide_ranges_are_even(bound):
    values = bits.below(np.random.default_rng(1), 20_000, bound)
    assert values.max() < bound
    assert mm.testing.follows(values // -(-bound // 64), mm.DiscreteUniform(n=64))


@pytest.mark.parametrize("p", ["0", "1/2", "3/8", "1/256", "77/256", "255/256"])
def test_a_coin_is_heads_for_exactly_its_share_of_the_digit_strings(p):
    digits = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.uint8)
    heads = bits.toss(scripted(*digits), np.ones(256, np.uint8), Fraction(p))
    assert Fraction(int(heads.sum()), 256) == Fraction(p)


@pytest.mark.parametrize(("agreeing", "heads"), [(98, 0), (99, 1), (100, 0)])
def test_p_is_read_past_the_digits_of_a_double(agreeing, heads):
    """After the first, p's only digit 1 is its hundredth. A set bit differs from p's digit."""
    rounds = [np.zeros(1, np.uint64)] * agreeing + [np.ones(1, np.uint64)] * 9
    p = Fraction(1, 2) + Fraction(1, 2**100)
    assert bits.toss(scripted(*rounds), np.ones(1, np.uint64), p) == heads


def test_distinct_keys_leave_in_place_what_their_order_does():
    orders = np.array(list(itertools.permutations(range(6))))
    counts = left_in_place(orders, np.random.default_rng(1))
    assert np.array_equal(counts, (orders == np.arange(6)).sum(axis=1))


@pytest.mark.parametrize("keys", [1, 3, 10])
def test_a_shuffle_is_fair_even_when_keys_tie_all_the_time(keys):
    rng = np.random.default_rng(1)
    counts = left_in_place(rng.integers(keys, size=(10_000, 6)), rng)
    assert mm.testing.follows(counts, mm.FixedPoints(n=6))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("nomads", (1, 0)),
        ("nomads", (1, 1)),
        ("nomads", (9, 8, 0)),
        ("nomads_by_chance", (1, 0.5)),
        ("random_nomad", (500, 50)),
    ],
)
def test_a_lone_random_vote_repeats_no_outcome(name, arguments):
    """In float32, some hundreds of these would come up twice."""
    weeks = getattr(mm.simulate, name)(*arguments, trials=100_000, rng=1)
    assert np.unique(weeks).size == weeks.size


def assert_votes_within_a_millionth(angles, exact_angles):
    votes = np.zeros(angles.size, complex)
    desert.add_votes(votes, angles)
    assert np.abs(votes - np.exp(1j * exact_angles)).max() < 1e-6


def test_float32_guesses_keep_their_error_bound():
    grid = np.arange(-(2**31), 2**31, 2**32 // 500_000, dtype=np.int32)[:500_000]
    angles = desert.uniform_angles(scripted(grid), grid.size, voters=500)
    assert_votes_within_a_millionth(angles, grid * (math.pi / 2**31))


@pytest.mark.parametrize("noise", [1e-9, 0.1, 1, 60])
def test_float32_aims_keep_their_error_bound(noise):
    angles = desert.normal_angles(np.random.default_rng(1), 100_000, 500, noise)
    assert_votes_within_a_millionth(angles, np.random.default_rng(1).normal(0, noise, 100_000))
