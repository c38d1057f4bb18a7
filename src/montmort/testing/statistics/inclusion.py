"""The chances of items and of subsets, when items are drawn by weight and are not put back."""

import math
from collections import defaultdict

import numpy as np

from montmort.testing.statistics.bounds import Floats

MAX_WORK = 2 * 10**6  # items times the size of a draw
MAX_ITEMS = 20_000
_STEPS = 2**28  # of the recursion, over all the times
_HELD = 2**23  # numbers in memory at once


def inclusion_bounds(chances: Floats, size: int) -> tuple[Floats, Floats]:
    """Bounds on each item's chance of being among the first `size` drawn.

    Give each item a clock that rings at an exponential time, at a rate that is its weight. An item
    is drawn if fewer than `size` others ring before it. The chance of that falls with the time at
    which it rings, so its values at the two ends of each step of time bound the integral. Every
    sum is of positive terms, so rounding adds a relative 2^-53 for each operation.
    """
    items = len(chances)
    times = _times(chances, size, min(max(_STEPS // (items * size), 128), 8192))
    chunk = max(_HELD // (items * size), 1)
    room = np.hstack(
        [
            _room_left(np.outer(chances, times[at : at + chunk]), size)
            for at in range(0, len(times), chunk)
        ]
    )
    starts, widths = np.append(0, times), np.append(np.diff(times, prepend=0), np.inf)
    rings = np.exp(-np.outer(chances, starts)) * -np.expm1(-np.outer(chances, widths))
    error = (8 * items + 4 * size + len(times) + 4096) * 2.0**-52
    low = (rings[:, :-1] * room).sum(axis=1)
    high = rings[:, 0] + (rings[:, 1:] * room).sum(axis=1)
    return low * (1 - error), np.minimum(high * (1 + error) + 1e-290, 1)


def _times(chances: Floats, size: int, steps: int) -> Floats:
    """Geometric steps across the time in which the last place is likely to be taken."""
    coarse = np.geomspace(1e-3, min(30 / np.sort(chances)[-size - 1], 1e300), 512)
    rung = np.array([-np.expm1(-chances * time).sum() for time in coarse])
    reach = 5 * math.sqrt(size)
    first, last = np.searchsorted(rung, [max(size - reach, size / 200), size + reach + 8])
    return np.geomspace(coarse[max(first - 1, 0)], coarse[min(last, len(coarse) - 1)], steps)


def _room_left(exposures: Floats, size: int) -> Floats:
    """For each item and time, the chance that fewer than `size` of the other items have rung."""
    silent, rung = np.exp(-exposures), -np.expm1(-exposures)
    items, times = exposures.shape

    def joined(counts: Floats, item: int) -> Floats:
        grown: Floats = counts * silent[item]
        grown[1:] += counts[:-1] * rung[item]
        return grown

    before = np.zeros((items, size, times))  # the law of the count among the earlier items
    before[0, 0] = 1
    for item in range(items - 1):
        before[item + 1] = joined(before[item], item)
    after, room = np.ones((size, times)), np.empty((items, times))  # the cdf among the later
    for item in reversed(range(items)):
        room[item] = np.einsum("ij,ij->j", before[item], after[::-1])
        after = joined(after, item)
    return room


def subset_chances(chances: Floats, size: int) -> dict[tuple[int, ...], float]:
    """The chance of every subset, each right to a relative 8·size·2^-53."""
    weights = chances.tolist()
    sets: dict[tuple[int, ...], float] = {(): 1.0}
    for _ in range(size):
        grown: dict[tuple[int, ...], float] = defaultdict(float)
        for taken, chance in sets.items():
            rest = [item for item in range(len(weights)) if item not in taken]
            left = math.fsum(weights[item] for item in rest)
            for item in rest:
                grown[tuple(sorted((*taken, item)))] += chance * weights[item] / left
        sets = grown
    return sets
