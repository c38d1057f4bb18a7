"""Checks on trials that each select some items, and whose rows are sorted."""

import hashlib
import math

import numpy as np

from montmort.testing.parts.dependence import order_part
from montmort.testing.parts.results import Part
from montmort.testing.samples.stream import Stream
from montmort.testing.samples.tally import Values
from montmort.testing.statistics.bounds import TINY, Floats, Integers
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.orders import log_repeats

_MAX_TRIALS = 2**15
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Repeats:
    """Trials that come again, among the first. They are known by digests, and so can stream."""

    def __init__(self) -> None:
        self._logs: dict[bytes, float] = {}
        self._trials = 0

    @property
    def has_room(self) -> bool:
        return self._trials < _MAX_TRIALS

    def add(self, rows: Values, log_chances: Floats) -> None:
        """`log_chances` bounds the chance of each row from above."""
        digests = (hashlib.blake2b(row.tobytes(), digest_size=32).digest() for row in rows)
        self._logs.update(zip(digests, log_chances.tolist(), strict=True))
        self._trials += len(rows)

    def part(self, times: Integers | None, budget: Budget, things: str) -> Part:
        """A trial repeats an earlier one with at most the total chance of all that were seen."""
        if times is not None and len(times) > self._trials:
            return Part([], False)
        trials = self._trials if times is None else int(times.sum())
        seen = np.exp(np.minimum(list(self._logs.values()), 0)).sum() * (1 + 2.0**-40) + TINY
        repeats = trials - len(self._logs)
        if log_repeats(repeats, trials * seen) < -math.log(budget.spend()):
            return Part([], False)
        cause = "is the generator seeded again, or do the workers share a seed?"
        return Part([f"{repeats:,} of {trials:,} {things} repeat an earlier one; {cause}"])


def order_of_trials(rows: Values, budget: Budget, things: str) -> Part:
    """Test the order of a number that rises with each row's items, and tells most rows apart."""
    if in_dictionary_order(rows):
        return Part([], False)
    mixed = (rows.astype(np.uint64) + np.uint64(1)) * _ODD
    mixed = (mixed ^ mixed >> np.uint64(31)) * _ODD
    summary = rows.sum(axis=1, dtype=float) + mixed.sum(axis=1) / 2.0**64
    return Part(order_part(Stream(summary), budget, things).objections, False)


def in_dictionary_order(rows: Values) -> bool:
    """Whether the rows were sorted, and so have lost their order; not if they are all the same."""
    if len(rows) < 3 or np.any(rows[1:, 0] < rows[:-1, 0]):
        return False
    differs = rows[1:] != rows[:-1]
    at = np.arange(len(differs)), differs.argmax(axis=1)
    return bool(differs.any() and np.all(rows[:-1][at] <= rows[1:][at]))
