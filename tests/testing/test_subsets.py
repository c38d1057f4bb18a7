import numpy as np
import pytest

import montmort as mm
from montmort.testing import are_subsets, assert_subsets
from montmort.testing.statistics.inclusion import inclusion_bounds, subset_chances


def drawn(rng, trials, population, size, weights=1):
    return np.argsort(rng.exponential(size=(trials, population)) / weights)[:, :size]


FAULTS = {
    "never the last": (lambda r: drawn(r, 300, 99, 20), "item 99 was never drawn"),
    "a window": (
        lambda r: (r.integers(100, size=(300, 1)) + np.arange(20)) % 100,
        "from the first 50",
    ),
    "every fifth": (
        lambda r: r.integers(5, size=(100, 1)) + 5 * np.arange(20),
        "repeat an earlier",
    ),
    "folds": (lambda r: drawn(r, 60, 100, 100).reshape(-1, 20), "in the draw before|balanced"),
    "by halves": (
        lambda r: np.hstack([drawn(r, 300, 50, 10), 50 + drawn(r, 300, 50, 10)]),
        "from the first 50",
    ),
    "a slope": (lambda r: drawn(r, 1000, 100, 20, np.linspace(1, 1.4, 100)), "first"),
    "scattered favour": (lambda r: drawn(r, 2000, 100, 20, r.choice([1, 1.25], 100)), "favoured"),
    "a few copies": (
        lambda r: drawn(r, 300, 100, 20)[[*range(297), 5, 9, 70]],
        "3 of 300 draws repeat",
    ),
    "with replacement": (lambda r: r.integers(100, size=(50, 20)), "more than once"),
    "one short": (lambda r: drawn(r, 50, 100, 19), "has 19 indices, not 20"),
    "from 1": (lambda r: drawn(r, 200, 100, 20) + 1, "holds 100"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_caught_and_named(name, rng):
    draw, message = FAULTS[name]
    with pytest.raises(AssertionError, match=message):
        assert_subsets(draw(rng), population=100, size=20)


@pytest.mark.parametrize(
    ("trials", "population", "size"),
    [(100, 2, 1), (3000, 6, 3), (3000, 70, 68), (3000, 40, 2), (40, 5000, 4000), (500, 1000, 1)],
)
def test_a_correct_sampler_passes(trials, population, size, rng):
    assert "would have caught" in str(
        assert_subsets(drawn(rng, trials, population, size), population, size)
    )


def test_items_may_be_labels_and_draws_may_be_sets(rng):
    names = list("abcdefg")
    draws = [{names[at] for at in row} for row in drawn(rng, 500, 7, 3)]
    assert_subsets(draws, names, 3)
    assert_subsets(map(set, drawn(rng, 500, 7, 3).tolist()), 7, 3)
    assert "holds 'z', which is not in" in str(are_subsets([*draws, "abz"], names, 3))


def test_strata(rng):
    groups = rng.permutation(np.arange(100) % 4)
    members = np.argsort(groups, kind="stable").reshape(4, 25)
    stratified = np.hstack([each[drawn(rng, 60, 25, 5)] for each in members])
    assert_subsets(drawn(rng, 60, 100, 20), 100, 20, groups=groups)
    with pytest.raises(AssertionError, match="groups are spread too evenly"):
        assert_subsets(stratified, 100, 20, groups=groups)


@pytest.mark.parametrize(("population", "size"), [(5, 1), (8, 5), (200, 30)])
def test_weights(population, size, rng):
    weights = np.append(rng.permutation(np.geomspace(1, 20, population - 1)), 0)
    draws = [rng.choice(population, size, False, weights / weights.sum()) for _ in range(3000)]
    assert_subsets(draws, population, size, weights)
    assert not are_subsets(draws, population, size, weights**0.7)
    assert "its weight is 0" in str(are_subsets(draws, population, size, weights[::-1]))


@pytest.mark.parametrize("size", [1, 3, 6])
@pytest.mark.parametrize("weights", [np.arange(1.0, 9), 10.0 ** np.arange(-20, 20, 5)])
def test_the_bounds_on_inclusion_hold_the_sum_over_subsets(weights, size):
    table = subset_chances(weights / weights.sum(), size)
    exact = [sum(chance for subset, chance in table.items() if item in subset) for item in range(8)]
    low, high = inclusion_bounds(weights / weights.sum(), size)
    assert np.all((low <= exact) & (exact <= high * (1 + 1e-14)))
    assert np.max(high - low) < 0.002


@pytest.mark.parametrize(
    "arguments",
    [
        ([], 5, 2),
        ([[0, 1]], 5, 2),
        ([[0, 1]] * 99, 2, 2),
        ([0, 1], 5, 1),
        ([[0]] * 99, [1, 1], 1),
        ({(0,): 9}, 5, 1),
        ([[0]] * 99, 3, 1, [1, 0, 0]),
    ],
)
def test_refusals(arguments):
    with pytest.raises(mm.InvalidArgument):
        are_subsets(*arguments)


@pytest.mark.parametrize("weights", [np.ones(50), np.linspace(1, 9, 50)])
def test_the_first_of_many_sorted_draws_are_not_taken_for_a_fair_sample(weights, rng):
    rows = np.sort(np.argsort(rng.exponential(size=(100_000, 50)) / weights)[:, :5])
    assert "are sorted" in str(assert_subsets(rows[np.lexsort(rows.T[::-1])], 50, 5, weights))


def test_weighted_draws_that_keep_half_their_keys(rng):
    weights, keys = np.linspace(1, 9, 50), rng.exponential(size=(2000, 50))
    keys[1::2] = np.where(rng.random((1000, 50)) < 0.5, keys[::2], keys[1::2])
    found = are_subsets(np.argsort(keys / weights)[:, :5], 50, 5, weights)
    assert "an item of the draw before" in found.objections[0]


@pytest.mark.parametrize("items", [range(10), list("zyxwvutsrq"), [(-at, "a") for at in range(10)]])
def test_a_sorted_list_of_draws_is_tested_as_counts(items, rng):
    draws = [[items[at] for at in rng.permutation(10)[:3]] for _ in range(2000)]
    assert "are sorted" in str(assert_subsets(sorted(draws), items, 3))
    assert "are sorted" in str(assert_subsets(sorted(map(sorted, draws)), items, 3))
    assert not are_subsets(sorted(draws)[:1500], items, 3).passed


def test_items_need_have_no_order(rng):
    items = [None, "a", 1, (2, 3), 4.5]
    draws = [[items[at] for at in rng.permutation(5)[:2]] for _ in range(500)]
    assert "are sorted" not in str(assert_subsets(draws, items, 2))
