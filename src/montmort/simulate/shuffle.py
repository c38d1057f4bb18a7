"""Shuffle by sorting on random keys, and count the items that stay in place."""

from functools import partial

import numpy as np

from montmort.parameters import Number, count
from montmort.simulate.engine.bits import Array, words
from montmort.simulate.engine.blocks import Experiment
from montmort.simulate.engine.simulation import Simulation


@Simulation
def fixed_points(n: Number) -> Experiment:
    """The items that a uniformly random shuffle of `n` leaves in place.

    `trials`, `rng` and `executor` are as for every simulation.

    >>> list(mm.simulate.fixed_points.counts(n=4, trials=1000, rng=1))
    [0, 1, 2, 4]
    """
    n = count("n", n)
    return Experiment(partial(_shuffle, n), steps=n)


def _shuffle(n: int, rng: np.random.Generator, trials: int) -> Array:
    return left_in_place(words(rng, trials * n, np.uint32).reshape(trials, n), rng)


def left_in_place(keys: Array, rng: np.random.Generator) -> Array:
    """How many items of each row stay put when it is sorted by key, with ties in random order.

    Independent keys and random ties treat all items alike, so every order is equally likely.
    """
    trials, n = keys.shape
    ordered = np.sort(keys)
    flat = ordered.ravel()
    (kept,) = (flat == keys.ravel()).nonzero()
    rows = kept // max(n, 1)
    counts = np.bincount(rows, minlength=trials)
    # A place that keeps its key keeps its item, unless the key is shared. A neighbour from another
    # row costs only a needless second look.
    kept_keys = flat[kept]
    before, after = (flat.take(kept + side, mode="wrap") for side in (-1, 1))
    shared = (before == kept_keys) | (after == kept_keys)
    ties = set(zip(rows[shared].tolist(), kept_keys[shared].tolist(), strict=True))
    for row, key in sorted(ties):
        (items,) = (keys[row] == key).nonzero()
        (places,) = (ordered[row] == key).nonzero()
        counts[row] -= np.count_nonzero(ordered[row, items] == key)
        counts[row] += np.count_nonzero(rng.permutation(items) == places)
    return counts
