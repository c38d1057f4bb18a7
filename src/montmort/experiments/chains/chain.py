"""The states that a step can reach, each with the row of chances that leads on from it."""

import sys
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.experiments.chains.states import States
from montmort.experiments.replay import loops
from montmort.experiments.replay.explorer import Explorer
from montmort.experiments.rows import Row
from montmort.outcomes import as_outcome
from montmort.parameters import shown

MAX_STATES = 200_000
_MAX_BYTES = 2 * 10**8


class Chain:
    """The states are numbered as they are met, from 0 for the start."""

    def __init__(
        self, explorer: Explorer, step: Callable[[Any, Any], Any], start: Any, stop: Any = None
    ) -> None:
        self._explorer, self._step, self._stop = explorer, step, stop
        self._states = States([step, stop])
        self.states: list[Any] = []
        self._numbers: dict[Hashable, int] = {}
        self._bytes = 0
        self._number(self._states.key(start), start)
        explorer.describe = lambda x: shown(self.states[x] if type(x) is int else x)

    def row(self, number: int) -> Row:
        numbers, state = self._numbers, self.states[number]
        step = self._states.guarded(self._step, state)

        def call(rng: Any) -> Hashable:
            after = step(state, rng)
            key = after if type(after) is int else self._states.key(after)
            found = numbers.get(key)
            return self._number(key, after) if found is None else found

        return Row.of(loops.weights(self._explorer, call))

    def rows_until_stopped(self) -> list[Row | None]:
        """A row for every state that can be reached, and None for each that ends the chain."""
        rows: list[Row | None] = []
        self._explorer.progress = lambda: (f"{len(rows):,} states", len(rows) / len(self.states))
        for number, state in enumerate(self.states):
            (is_end,) = loops.weights(self._explorer, partial(self._is_end, state))
            rows.append(None if is_end else self.row(number))
        return rows

    def by_outcome(self, weights: dict[int, int]) -> dict[Any, int]:
        merged: dict[Any, int] = {}
        for number, weight in weights.items():
            outcome = as_outcome(self.states[number])
            merged[outcome] = merged.get(outcome, 0) + weight
        return merged

    def _is_end(self, state: Any, _: object) -> bool:
        if (answer := self._states.guarded(self._stop, state)(state)) is None:
            raise InvalidArgument("stop must return True or False, but it returned None")
        return bool(answer)

    def _number(self, key: Hashable, state: Any) -> int:
        self._bytes += sys.getsizeof(key)
        if len(self.states) == MAX_STATES or self._bytes > _MAX_BYTES:
            error = LimitExceeded(
                f"the chain has too many states, or no end of them: the limit is {MAX_STATES:,}, "
                f"in {_MAX_BYTES // 10**6} MB, and it reaches {shown(state)}. Keep in the state "
                "only what later steps need, or stop at a bound. Equal sets with other histories "
                "are other states, so a step that adds and removes should return set(sorted(...))"
            )
            self._explorer.walker.stop(error)
        number = self._numbers[key] = len(self.states)
        self.states.append(self._states.copy(state))
        return number
