"""Samples in the order in which they were drawn."""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from montmort.testing.samples.tally import Tally, Values, sortable, tally
from montmort.testing.statistics.bounds import Integers

Codes: TypeAlias = NDArray[np.uint8]

CLASSES = 16
_BLOCK = 2**16  # samples coded at a time, to stay in the cache
_MAX_TABLE = 2**20


class Stream:
    """`keys` are machine numbers that compare as the samples do, and `found` counts them.

    Each way of coding the samples depends on their values and never on their order. So if every
    order of the samples is equally likely, the same holds for the codes, and for any head of them.
    """

    def __init__(self, samples: Values, found: Tally | None = None) -> None:
        found = found or tally(samples)
        self.samples, self.n, self.found = samples, len(samples), found
        self.keys = sortable(samples)
        self.is_whole = all(type(x) is int for x in found.values[:CLASSES].tolist())
        if samples.dtype.kind == "b":
            self.keys = samples.view(np.uint8)
        elif samples.dtype.kind not in "iuf":
            self.keys = np.unique(samples, return_inverse=True)[1]
            self.found = tally(self.keys)
        self.distinct = len(self.found.values)

    @cached_property
    def is_sorted(self) -> bool:
        heads = self.keys[:64], self.keys
        return any(
            all(in_order(keys[:-1], keys[1:]).all() for keys in heads)
            for in_order in (np.less_equal, np.greater_equal)
        )

    @cached_property
    def tie_rate(self) -> float:
        """The chance that two of the samples are equal."""
        if self.distinct == self.n:
            return 0.0
        counts = self.found.counts.astype(float)
        return float(counts @ (counts - 1)) / (self.n * (self.n - 1))

    @cached_property
    def ranks(self) -> Integers:
        return np.unique(self.keys, return_inverse=True)[1].astype(np.int64)

    @cached_property
    def codes(self) -> Codes:
        """The samples in up to 16 classes of about equal size, numbered from the least."""
        values, running = self.found.values, self.found.running
        wanted = np.arange(1, CLASSES) / CLASSES * self.n
        after = np.searchsorted(running, np.ceil(wanted).astype(np.int64))
        nearest = after - (running[after] - wanted > wanted - running[after - 1])
        floors = values[np.setdiff1d(nearest, [0, self.distinct])]
        codes, low, high = np.zeros(self.n, np.uint8), values[0].item(), values[-1].item()
        if self.keys.dtype.kind == "i" and 0 <= low <= high < min(_MAX_TABLE, 16 * self.n):
            table = np.searchsorted(floors, np.arange(high + 1), side="right").astype(np.uint8)
            return np.take(table, self.keys, out=codes, mode="clip")
        floors = floors.astype(self.keys.dtype)
        for start in range(0, self.n, _BLOCK):
            keys, block = self.keys[start : start + _BLOCK], codes[start : start + _BLOCK]
            for floor in floors:
                block += (keys >= floor).view(np.uint8)
        return codes

    def spreads(self, size: int) -> Codes:
        """How far each of the first samples lies from the middle class."""
        top = int(self.codes.max())
        return (abs(2 * self.codes[:size].view(np.int8) - top) // 2).astype(np.uint8)

    def low_digits(self, size: int) -> Codes:
        """The last four bits of each of the first samples, if they are whole numbers."""
        head = self.samples[:size]
        if not self.is_whole or self.distinct <= 2:
            return np.zeros(len(head), np.uint8)
        if head.dtype.kind in "iu":
            return head.astype(np.uint8) & np.uint8(CLASSES - 1)
        if head.dtype.kind == "O":
            head = np.array([x % CLASSES if abs(x) < np.inf else 0 for x in head.tolist()], float)
        return (head % CLASSES).astype(np.uint8) % np.uint8(CLASSES)

    def counts_of(self, keys: Any) -> Any:
        """How often each of these keys, which must all be in the stream, was seen."""
        return self.found.counts[np.searchsorted(self.found.values.astype(keys.dtype), keys)]
