"""The budget of work for one step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

BUDGET = 170_000
PATIENCE = 12_000
MAX_NESTING = 36
MAX_BUILT = 1_100_000

_ALLOWED: ContextVar[list[int] | None] = ContextVar("allowed", default=None)


class Obstacle(Exception):
    """An attempt came to nothing. It never means `false`."""


class Exhausted(Obstacle):
    """The budget of work is spent."""


@contextmanager
def bounded(terms: int = MAX_BUILT) -> Iterator[None]:
    """Limits the terms that are built inside, so that no loop runs on by forgetting to `spend`."""
    token = _ALLOWED.set([terms])
    try:
        yield
    finally:
        _ALLOWED.reset(token)


@contextmanager
def attempting() -> Iterator[None]:
    """For a search that may come to nothing: it is `bounded`, and any obstacle just ends it."""
    with bounded(), suppress(Obstacle, RecursionError):
        yield


def count_built(size: int) -> None:
    if allowed := _ALLOWED.get():
        allowed[0] -= size
        if allowed[0] < 0:
            raise Exhausted


class Work:
    """Counts elementary operations, so that a verdict does not depend on the machine's load.

    `hopeless` is asked once, when the work turns out to be long, whether to give up.
    """

    def __init__(self, hopeless: Callable[[], object] | None = None) -> None:
        self.left, self.nesting, self._hopeless = BUDGET, 0, hopeless
        self._reserve = 0
        self.answers: dict[object, object] = {}  # The guesses that are paid for.

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self._hopeless and self.left < BUDGET - PATIENCE:
            hopeless, self._hopeless = self._hopeless, None
            self.left = -1 if hopeless() else self.left
        if self.left < self._reserve:
            raise Exhausted

    def within(self, share: int, attempt: Callable[[], bool]) -> bool:
        """An attempt that needs more than its share fails, and leaves the rest for others."""
        outer = self._reserve
        self._reserve = max(outer, self.left - share)
        try:
            return attempt()
        except Exhausted:
            if not outer <= self.left < self._reserve:
                raise
            return False
        finally:
            self._reserve = outer

    @contextmanager
    def nested(self) -> Iterator[bool]:
        """Tells whether there is room for one more goal inside the open ones."""
        self.nesting += 1
        try:
            yield self.nesting <= MAX_NESTING
        finally:
            self.nesting -= 1
