from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import montmort as mm
from montmort.testing import assert_shuffled, is_shuffled
from montmort.testing.samples.tally import BadSample


def shuffled(rng, trials, n):
    return rng.random((trials, n)).argsort()


def by_swaps(trials, n, partner):
    table, rows = np.tile(np.arange(n), (trials, 1)), np.arange(trials)
    for i in range(n):
        j = partner(i)
        table[rows, i], table[rows, j] = table[rows, j], table[rows, i]
    return table


@pytest.mark.parametrize(("trials", "n"), [(100, 2), (5000, 3), (5000, 7), (500, 20), (20, 5000)])
def test_a_correct_shuffle_passes(trials, n, rng):
    assert "would have caught" in str(assert_shuffled(shuffled(rng, trials, n)))


@pytest.mark.parametrize(
    "items",
    [
        [1.5, 2, 10**30],
        "abcd",
        [1, "1", None],
        [(1, "x"), (1, "y"), (2, "x")],
        [frozenset({k}) for k in range(3)],
        [{"rank": k} for k in range(3)],
        list(np.eye(3)),
    ],
)
def test_any_distinct_items_will_do(items, rng):
    def decks(orders):
        return [[items[at] for at in order] for order in orders]

    n = len(items)
    assert_shuffled(decks(shuffled(rng, 500, n)))
    assert not is_shuffled(decks(np.roll(np.arange(n), turn) for turn in rng.integers(n, size=500)))


def test_a_shuffle_may_work_in_place(rng):
    def decks(deck):
        for _ in range(500):
            rng.shuffle(deck)
            yield deck

    assert_shuffled(decks([0, 1, 2, 3]))
    assert_shuffled(decks(np.arange(4)))
    assert_shuffled(map("".join, decks(list("abcd"))))


@pytest.mark.parametrize("bias", [0, 0.3])
def test_counts_of_orders_give_the_same_result(bias, rng):
    table = (rng.random((3000, 4)) + bias * np.arange(4)).argsort()
    assert str(is_shuffled(Counter(map(tuple, table.tolist())))) == str(is_shuffled(table))


def test_swapping_with_any_position(rng):
    assert not is_shuffled(by_swaps(10_000, 7, lambda i: rng.integers(7, size=10_000)))
    assert is_shuffled(by_swaps(10_000, 7, lambda i: rng.integers(i, 7, size=10_000)))


def test_never_leaving_an_item_in_place(rng):
    with pytest.raises(AssertionError, match="0 of the items left in place was seen 50 times"):
        assert_shuffled(by_swaps(50, 52, lambda i: rng.integers(min(i + 1, 51), 52, size=50)))


def test_an_item_that_never_moves_is_named(rng):
    table = np.column_stack([shuffled(rng, 10, 999), np.full(10, 999)])
    with pytest.raises(AssertionError, match="item 999 at position 999 was seen 10 times"):
        assert_shuffled(table)


@pytest.mark.parametrize("missing", [(0, 1, 2, 3), (2, 0, 3, 1), (3, 2, 1, 0)])
def test_an_order_that_never_comes_is_named(missing):
    with pytest.raises(AssertionError) as failure:
        assert_shuffled([order for order in permutations(range(4)) if order != missing] * 100)
    assert f"the order {missing} was never seen" in str(failure.value)


def test_too_few_seeds(rng):
    with pytest.raises(AssertionError, match="some orders are likelier"):
        assert_shuffled(shuffled(rng, 2**16, 15)[rng.integers(2**16, size=3000)])


def test_rows_that_are_not_permutations():
    assert "Permutation 1 has 2 items, not 3" in str(is_shuffled([[0, 1, 2], [2, 0]]))
    assert "Permutation 1 holds 2 more than once" in str(is_shuffled([[0, 1, 2], [2, 2, 0]]))
    assert "Permutation 1 does not hold the same" in str(is_shuffled([[0, 1, 2], [1, 2, 3]]))


@pytest.mark.parametrize("table", [[], [0, 1, 2], [[0]] * 99, [[0, 1], [1, 0]], [[0, 0, 1]] * 99])
def test_refusals(table):
    with pytest.raises(mm.InvalidArgument):
        is_shuffled(table)


def in_place(orders):
    """Each row rearranges the one before."""
    rows = [orders[0]]
    for order in orders[1:]:
        rows.append(rows[-1][order])
    return rows


def few_swaps(rng, trials, n, swaps):
    orders = np.tile(np.arange(n), (trials, 1))
    for order in orders:
        at = rng.choice(n, swaps, replace=False)
        order[at] = rng.permutation(at)
    return in_place([rng.permutation(n), *orders])


def batches_again(rng):
    batches = rng.permutation(1024).reshape(32, 32)
    return [rng.permuted(batches[rng.permutation(32)], axis=1).ravel() for _ in range(5)]


DEPENDENT = {
    "one order again": (
        lambda r: shuffled(r, 50, 500)[[*range(49), 3]],
        "1 of 50 permutations repeat",
    ),
    "seeded for each epoch": (
        lambda r: in_place([r.permutation(500)] * 10),
        "seeded again for each",
    ),
    "the same batches, stirred": (batches_again, "previous order stay together"),
    "shuffled within chunks": (
        lambda r: [
            (shuffled(r, 20, 250) + 250 * r.permutation(20)[:, None]).ravel() for _ in range(4)
        ],
        "sorted order stay together",
    ),
    "a few swaps each time": (
        lambda r: few_swaps(r, 300, 30, 20),
        "previous order|the time before",
    ),
    "turned over": (
        lambda r: np.repeat(shuffled(r, 20, 99), 2, 0)[
            np.arange(40)[:, None], np.arange(99) * (1 - np.arange(40)[:, None] % 2 * 2)
        ],
        "seeded again|previous order",
    ),
    "a fixed number of swaps": (
        lambda r: by_swaps(100, 1000, lambda i: (i + r.integers(1, 1000, 100)) % 1000),
        "odd number of swaps",
    ),
    "workers, with three items": (
        lambda r: np.repeat(shuffled(r, 400, 3).reshape(-1, 1, 8, 3), 2, 1).reshape(-1, 3),
        "batch of 8 appears 2",
    ),
    "every order in turn": (
        lambda r: r.permutation(list(permutations(range(4))) * 100),
        "too evenly",
    ),
}


@pytest.mark.parametrize("name", DEPENDENT)
def test_dependence_is_caught_and_named(name, rng):
    draw, message = DEPENDENT[name]
    with pytest.raises(AssertionError, match=message):
        assert_shuffled(draw(rng))


def test_rows_that_the_user_sorted_pass(rng):
    assert_shuffled(sorted(shuffled(rng, 2000, 5).tolist()))


def test_groups(rng):
    groups = rng.permutation(np.arange(600) % 3)
    members = np.argsort(groups, kind="stable").reshape(3, 200)
    assert "groups were spread" in str(assert_shuffled(shuffled(rng, 10, 600), groups=groups))

    def dealt(size):
        """Each batch takes `size` items from each group."""
        batches = rng.permuted(members, axis=1).reshape(3, -1, size).swapaxes(0, 1)
        return rng.permuted(batches.reshape(-1, 3 * size), axis=1).ravel()

    with pytest.raises(AssertionError, match="too evenly; is the sampling stratified"):
        assert_shuffled([dealt(10) for _ in range(10)], groups=dict(enumerate(groups)))
    runs = [
        rng.permutation(rng.permuted(members, axis=1).reshape(-1, 10)).ravel() for _ in range(10)
    ]
    with pytest.raises(AssertionError, match="too unevenly"):
        assert_shuffled(runs, groups=groups)
    with pytest.raises(mm.InvalidArgument, match="600 entries"):
        is_shuffled(runs, groups=[0, 1])


def test_a_sort_by_keys_that_tie_fails_either_way_round(rng):
    orders = np.argsort(rng.integers(128, size=(5000, 52)), kind="stable")
    assert "neighbouring places" in str(is_shuffled(orders))
    assert "neighbouring items" in str(is_shuffled(np.argsort(orders)))


def test_sorted_permutations_are_tested_as_counts(rng):
    orders = sorted(rng.permutation(6).tolist() for _ in range(2000))
    assert "are sorted" in str(assert_shuffled(orders))
    with pytest.raises(mm.InvalidArgument, match="not sorted or counted"):
        is_shuffled(orders, groups=[0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("workers", [2, 3, 8])
def test_workers_that_each_shuffle_their_own_stride(workers, rng):
    shares = np.arange(1200).reshape(-1, workers)
    epochs = [rng.permuted(shares, axis=0).ravel() for _ in range(2)]
    assert "only its own share" in str(is_shuffled(epochs))


def test_nan_is_no_item():
    with pytest.raises(BadSample, match="permutation 0 holds NaN"):
        is_shuffled([[1.0, np.nan, 2.0]] * 30)
