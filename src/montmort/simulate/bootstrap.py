"""Draw items with replacement, and count the items by how often each was drawn."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from montmort.parameters import Number, count
from montmort.simulate.engine.bits import Array, addressable, below, by_trial, count_true, set_bits
from montmort.simulate.engine.blocks import BLOCK_STEPS, Experiment, pieces
from montmort.simulate.engine.simulation import Simulation


@Simulation
def out_of_bag(rows: Number, draws: Number | None = None) -> Experiment:
    """The rows never drawn, by `draws` draws with replacement from `rows` rows.

    `draws` defaults to `rows`, as in a bootstrap sample. `trials`, `rng` and `executor` are as for
    every simulation.

    >>> left_out = mm.simulate.out_of_bag(rows=1000, trials=500, rng=1)
    >>> round(float(left_out.mean()) / 1000, 2)
    0.37
    """
    return _experiment(addressable("rows", rows, 1), draws, 0, or_more=False)


@Simulation
def occupancy(items: Number, draws: Number | None = None) -> Experiment:
    """The distinct items among `draws` draws with replacement from `items` items.

    `draws` defaults to `items`. `trials`, `rng` and `executor` are as for every simulation.

    >>> sorted(set(mm.simulate.occupancy(items=6, draws=2, trials=500, rng=1).tolist()))
    [1, 2]
    """
    return _experiment(addressable("items", items, 1), draws, 1, or_more=True)


@Simulation
def drawn_exactly(times: Number, items: Number, draws: Number | None = None) -> Experiment:
    """How many of `items` items are picked exactly `times` times, by draws with replacement.

    `draws` defaults to `items`. `trials`, `rng` and `executor` are as for every simulation.

    >>> list(mm.simulate.drawn_exactly.counts(times=1, items=3, trials=500, rng=1))
    [0, 1, 3]
    """
    return _experiment(addressable("items", items, 1), draws, count("times", times), or_more=False)


@Simulation
def drawn_repeatedly(items: Number, draws: Number | None = None) -> Experiment:
    """How many of `items` items are picked twice or more, by draws with replacement.

    `draws` defaults to `items`. `trials`, `rng` and `executor` are as for every simulation.

    >>> shared = mm.simulate.drawn_repeatedly(items=365, draws=23, trials=5000, rng=1)
    >>> round(float((shared > 0).mean()), 1)
    0.5
    """
    return _experiment(addressable("items", items, 1), draws, 2, or_more=True)


def _experiment(items: int, draws: Number | None, times: int, *, or_more: bool) -> Experiment:
    draws = items if draws is None else count("draws", draws)
    times = min(times, draws + 1)
    if (times, or_more) in ((0, False), (1, True)) and items <= max(8 * draws, 64):
        return Experiment(partial(_marked, or_more, items, draws), steps=draws)
    method = _tallied if items <= draws else _sorted
    return Experiment(partial(method, times, or_more, items, draws), steps=draws)


def _marked(drawn: bool, items: int, draws: int, rng: np.random.Generator, trials: int) -> Array:
    """Where only drawn or not matters, a mark does for a tally."""
    distinct = (_marked_in_words if items <= 64 else _marked_in_table)(items, draws, rng, trials)
    return distinct if drawn else items - distinct


def _marked_in_words(items: int, draws: int, rng: np.random.Generator, trials: int) -> Array:
    """Few items: each trial marks them in the bits of one word."""
    marks = np.zeros(trials, np.min_scalar_type(2**items - 1))
    for size in pieces(draws):
        picks = below(rng, trials * size, items).astype(marks.dtype)
        marks |= np.bitwise_or.reduce(by_trial(1 << picks, trials), axis=1)
    return set_bits(marks).astype(np.int64)


def _marked_in_table(items: int, draws: int, rng: np.random.Generator, trials: int) -> Array:
    marks = np.zeros(trials * items, np.bool_)
    for cells in _cells(items, draws, rng, trials):
        marks[cells] = True
    return count_true(marks.reshape(trials, items))


def _tallied(
    times: int, or_more: bool, items: int, draws: int, rng: np.random.Generator, trials: int
) -> Array:
    tally = np.zeros(trials * items, np.uint32)
    for cells in _cells(items, draws, rng, trials):
        np.add.at(tally, cells, np.uint32(1))
    return count_true((tally >= times if or_more else tally == times).reshape(trials, items))


def _cells(items: int, draws: int, rng: np.random.Generator, trials: int) -> Iterator[Array]:
    """The draws as places in a flat table with a row for each trial. Pieces share one buffer."""
    buffer = np.empty(trials * min(draws, BLOCK_STEPS), np.intp)
    for size in pieces(draws):
        cells = buffer[: trials * size]
        cells[:] = below(rng, cells.size, items)
        if trials > 1:
            rows = cells.reshape(trials, size)
            rows += np.arange(0, trials * items, items)[:, None]
        yield cells


def _sorted(
    times: int, or_more: bool, items: int, draws: int, rng: np.random.Generator, trials: int
) -> Array:
    """Too many items for a table: sort each trial's draws, so that equal ones form a run."""
    picks = below(rng, trials * draws, items).reshape(trials, draws)
    picks = picks.astype(np.promote_types(picks.dtype, np.uint32), copy=False)
    picks.sort()

    def equal_at(distance: int) -> Array:
        return count_true(picks[:, distance:] == picks[:, : max(draws - distance, 0)])

    def at_least(length: int) -> Array:
        # A run of r holds max(r - d, 0) pairs at distance d, which falls by 1 at each d <= r.
        return equal_at(length - 1) - equal_at(length) if length else np.full(trials, items)

    return at_least(times) if or_more else at_least(times) - at_least(times + 1)
