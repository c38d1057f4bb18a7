"""Run a function along one path, and make sure that nothing but the path decided its outcome.

Runs that were kept are made again, later and in another order. A path that used a uniform is also
run on true floats, and must end in the same way.
"""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from traceback import walk_tb
from typing import Any, NamedTuple, NoReturn, TypeAlias

from montmort.definitions import GENERATORS
from montmort.errors import InvalidArgument
from montmort.experiments.places import among, pointing
from montmort.experiments.replay.watch import Tracer, Watch, refusal
from montmort.experiments.stand_ins import stand_in
from montmort.experiments.stand_ins.trail import recorded
from montmort.experiments.walker import (
    Halt,
    Path,
    TooManyPaths,
    Unrepeatable,
    Walker,
    endless,
    unrepeatable,
)
from montmort.parameters import shown

# From a generator to an outcome, in a form that can be counted.
Call: TypeAlias = Callable[[Any], Hashable]

_DEEP = 50
_BY_ADDRESS = " (objects of a class without __eq__ are never equal)"


@dataclass(frozen=True)
class CutShort:
    """Stands for the outcome of a path that was stopped on purpose, in a state so named."""

    state: Hashable = None
    visit: int = field(default=0, compare=False)


class Run(NamedTuple):
    call: Call
    path: Path
    outcome: Hashable


class Runner:
    """`check` makes again the runs in `_block`, and `_first`. `describe` shows their outcomes."""

    def __init__(self, walker: Walker, like: type | None) -> None:
        self.walker, self.rng = walker, stand_in(like, walker)
        self.describe: Callable[[Any], str] = shown
        self._spare, self._tracer = self.rng._spare_state(), sys.gettrace()
        self._watch: Watch | None = None
        self._first: Run | None = None
        self._block: list[Run] = []
        self._is_explaining = False

    def run(self, call: Call) -> Any:
        """One call, along the walker's path and then on from its end."""
        walker = self.walker
        walker.depth, walker.known, walker.is_running = 0, len(walker.choices), True
        if walker.uniforms:
            walker.uniforms, walker.cuts = [], set()
        try:
            outcome = call(self.rng)
        except (Exception, Halt) as error:
            if isinstance(error, RecursionError) and walker.depth > _DEEP:
                walker.halt = walker.halt or TooManyPaths(endless(walker.depth))
            if walker.halt is None:
                walker.is_running = False
                self._explain(error, call)
                raise
        finally:
            walker.known, walker.is_running = 0, False
        if walker.halt is not None:
            outcome, walker.halt = walker.halt, None
            if sys.gettrace() is not self._tracer:
                sys.settrace(self._tracer)
            if isinstance(outcome, Exception):
                self._refuse(outcome)
        if walker.depth < len(walker.choices):
            self._refuse(Unrepeatable(unrepeatable("it made fewer draws")))
        return outcome

    def check(self) -> None:
        """Run the latest paths again, backwards, and the very first; then look for other draws."""
        self._look_around()
        with self._detour():
            for call, path, outcome in [*reversed(self._block), *filter(None, [self._first])]:
                again = self._replay(call, path, type(outcome) is CutShort)
                if again is not outcome and again != outcome:
                    how = f"it gave {self.describe(outcome)} and then {self.describe(again)}"
                    hint = _BY_ADDRESS if _is_by_address(again) else ""
                    self._refuse(Unrepeatable(unrepeatable(how + hint)))
        self._look_around()
        self._block = []
        if self.rng._spare_state() != self._spare:
            raise refusal("draws through the true generator's class, past the stand-in", "")

    def trail(self, call: Call, path: Path) -> list[str]:
        """The draws along a path, in words."""
        with self._detour(), recorded(self.rng) as read:
            self.walker.follow(path)
            _fails(self.run, call)
            return read()

    def _replay(self, call: Call, path: Path, was_cut: bool = False) -> Any:
        walker = self.walker

        def guide(_: int) -> int:
            if was_cut:
                walker.stop(CutShort())
            walker.refuse(unrepeatable("it made more draws"), Unrepeatable)

        walker.follow(path)
        walker.guide = guide
        return self.run(call)

    @contextmanager
    def _detour(self, guide: Callable[[int], int] | None = None) -> Iterator[None]:
        walker = self.walker
        path, outer, walker.guide = walker.path(), walker.guide, guide
        try:
            yield
        finally:
            walker.follow(path)
            walker.guide, walker.floats = outer, None

    def _confirm(self, call: Call, outcome: Hashable) -> None:
        """Catches a use of a uniform in which it differs from a float, and says nothing of it."""
        again = self._on_floats(call)
        if again is not None and again != [outcome]:
            raise InvalidArgument(
                f"the function gives {self.describe(again[0])} on floats, but "
                f"{self.describe(outcome)} when its uniforms are followed exactly, so it depends "
                "on their rounding or on their type"
            )

    def _on_floats(self, call: Call) -> list[Any] | None:
        """A list of the outcome, when floats that fit the last run stand for its uniforms."""
        walker = self.walker
        floats: list[Any] = [draw.example() for draw in walker.uniforms]
        if None in floats:
            return None
        kept = [
            step for i, step in enumerate(zip(*walker.path(), strict=True)) if i not in walker.cuts
        ]
        with self._detour():
            walker.floats = iter(floats)
            return [self._replay(call, Path(*zip(*kept, strict=True)))]

    def _explain(self, error: BaseException, call: Call) -> None:
        """The function raised an error of its own. Say on which path, or that we are the cause."""
        walker = self.walker
        if walker.floats is not None or self._is_explaining:
            return
        if getattr(error, "obj", None) is self.rng or repr(self.rng) in str(error):
            error.add_note(f"The function was given a {self.rng!r}. `like=` takes {GENERATORS}.")
        self._is_explaining = True
        try:
            if walker.uniforms and not _fails(self._on_floats, call):
                why = f"a uniform draw is used in a way that cannot be followed exactly: {error}"
                where = among([(x.f_code, line) for x, line in walk_tb(error.__traceback__)][::-1])
                raise InvalidArgument(pointing(why, where)) from error
            if draws := self.trail(call, walker.path()):
                error.add_note("\n  ".join(["This happens after the draws:", *draws]))
        finally:
            self._is_explaining = False

    def _refuse(self, error: Exception) -> NoReturn:
        """A draw from another generator is the cause of whatever else went wrong."""
        if not isinstance(error, Unrepeatable):
            raise error from None
        self._look_around()
        if self.walker.floats is not None:
            raise InvalidArgument(
                "the function makes other draws on floats than when its uniforms are followed "
                "exactly, so it depends on their rounding or their type, or does not repeat itself"
            )
        raise error from None

    def _look_around(self) -> None:
        if self._watch is None or self._is_explaining or not (moved := self._watch.moved()):
            return
        name, read = moved
        tracer = Tracer(read)
        self._is_explaining = True
        for call, path, _ in self._block * 2:  # RandomState draws normals in pairs.
            sys.settrace(tracer)
            _fails(self._replay, call, path)
            sys.settrace(self._tracer)
            if tracer.where:
                break
        deed = f"draws from {name}" + ("" if tracer.where else " (or another thread does)")
        raise refusal(deed, tracer.where)


def _is_by_address(outcome: Any) -> bool:
    return outcome is not None and outcome.__class__.__eq__ is object.__eq__


def _fails(function: Callable[..., Any], *arguments: Any) -> bool:
    try:
        return function(*arguments) is None
    except Exception:
        return True
