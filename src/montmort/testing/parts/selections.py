"""Checks on trials that each select some items, and whose rows are sorted."""

import hashlib
import math
from collections.abc import Callable

import numpy as np

from montmort.testing.parts.dependence import RESEEDED, order_part, sorted_part
from montmort.testing.parts.results import NO_OBJECTION, Part
from montmort.testing.samples.stream import Stream
from montmort.testing.samples.tally import Values
from montmort.testing.statistics.bounds import TINY, Floats
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.guesses import mixed
from montmort.testing.statistics.orders import log_repeats

_MAX_TRIALS = 2**15
_FEWEST_SORTED = 20  # fewer rows may well be in order by chance


class Repeats:
    """Trials that come again, among the first. They are known by digests, and so can stream."""

    def __init__(self, log_chances: Callable[[Values], Floats]) -> None:
        """`log_chances` bounds the chance of each row from above."""
        self._logs: dict[bytes, float] = {}
        self._log_chances, self._trials, self.is_whole = log_chances, 0, True

    def add(self, rows: Values) -> "Repeats":
        room = _MAX_TRIALS - self._trials
        rows, self.is_whole = rows[:room], len(rows) <= room
        digests = (hashlib.blake2b(row.tobytes(), digest_size=32).digest() for row in rows)
        self._logs.update(zip(digests, self._log_chances(rows).tolist(), strict=True))
        self._trials += len(rows)
        return self

    def part(self, budget: Budget, things: str, unordered: int = 0) -> Part:
        """A trial repeats an earlier one with at most the total chance of all that were seen.

        If the rows are counts or are sorted, they stand for so many `unordered` trials. Their first
        are then no fair sample, so all must have been added.
        """
        if unordered and not self.is_whole:
            return NO_OBJECTION
        trials = unordered or self._trials
        seen = np.exp(np.minimum(list(self._logs.values()), 0)).sum() * (1 + 2.0**-40) + TINY
        repeats = trials - len(self._logs)
        if log_repeats(repeats, trials * seen) < -math.log(budget.spend()):
            return NO_OBJECTION
        return Part([f"{repeats:,} of {trials:,} {things} repeat an earlier one; {RESEEDED}"])


def order_of_trials(rows: Values, in_order: bool, budget: Budget, things: str) -> Part:
    """Test the order of a number that rises with each row's items, and tells most rows apart."""
    if not in_order:
        return sorted_part(things)
    summary = rows.sum(axis=1, dtype=float) + mixed(rows).sum(axis=1) / 2.0**64
    return order_part(Stream(summary), budget, things).quiet()


def in_dictionary_order(rows: Values) -> bool:
    """Whether the rows were sorted, and so have lost their order; not if they are all the same."""
    if len(rows) < _FEWEST_SORTED or np.any(rows[1:, 0] < rows[:-1, 0]):
        return False
    differs = rows[1:] != rows[:-1]
    at = np.arange(len(differs)), differs.argmax(axis=1)
    return bool(differs.any() and np.all(rows[:-1][at] <= rows[1:][at]))
