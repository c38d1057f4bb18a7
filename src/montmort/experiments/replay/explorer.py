"""Run a function down each of its paths, with as much checking as its reach calls for.

    It can reach                          What is checked
    constants, and lists that it leaves   that the lists stay as they are
    anything else that Python defines     each path is run again, later and in another order
    a library, or a source of randomness  that too, under a `Watch`

If it has changed anything that it holds, the whole search is made again at the end.

A path that used a uniform is also run on true floats, and must end in the same way.
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from traceback import walk_tb
from typing import Any, NamedTuple, NoReturn, TypeAlias

from montmort import definitions
from montmort.definitions import GENERATORS
from montmort.errors import InvalidArgument
from montmort.experiments.places import among, pointing
from montmort.experiments.replay.foresight import paths_at_least
from montmort.experiments.replay.reach import Lists, Reach
from montmort.experiments.replay.sweeps import sweep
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
from montmort.outcomes import as_outcome, as_outcomes
from montmort.parameters import Number, count, shown
from montmort.progress import Bar

# From a generator to an outcome, in a form that can be counted.
Call: TypeAlias = Callable[[Any], Hashable]

MAX_PATHS = 10**7
_BLOCK = 1024
_DEEP = 50
_BY_ADDRESS = " (objects of a class without __eq__ are never equal)"


@dataclass(frozen=True)
class CutShort:
    """Stands for the outcome of a path that was stopped on purpose, in a state so named."""

    state: Hashable = None
    visit: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Labelled:
    """The call that gives a function's result as an outcome."""

    function: Callable[[Any], Any]

    def __call__(self, rng: Any) -> Hashable:
        return as_outcome(self.function(rng))


class _Run(NamedTuple):
    call: Call
    path: Path
    outcome: Hashable


class Explorer:
    """A context manager. `roots` are the user's functions and objects that the calls will use."""

    def __init__(
        self, roots: Sequence[Any], like: type | None, max_paths: Number, is_chain: bool = False
    ) -> None:
        self.walker = Walker(count("max_paths", max_paths, 1))
        self.rng = stand_in(like, self.walker)
        self.reach = Reach(roots)
        definitions.enumerated(self.reach.codes)
        self.runs = self._next_check = self._next_guess = self._next_sweep = self._wait = 0
        self._search_start, self._is_explaining = 0, False
        self.refusal_of_loops: TooManyPaths | None = None
        # For the bar: what is being done, and the share that is done.
        self.progress: Callable[[], tuple[str, float]] = self._odometer
        self._spare = self.rng._spare_state()
        self._first: _Run | None = None
        self._block: list[_Run] = []
        self._roots, self._is_chain = roots, is_chain
        self._counts: list[tuple[Callable[[], Any], Any]] = []
        changeable = self.reach.changeable
        is_plain = all(type(each) is list for each in changeable)
        self._replays = not (self.reach.is_closed and is_plain and not self.reach.assigns)
        self._lists = Lists(changeable) if changeable and not self._replays else None

    def __enter__(self) -> "Explorer":
        self._bar = Bar()
        self._tracer = sys.gettrace()
        self._watch = None if self.reach.is_closed else Watch(self.walker, self.rng, self.reach)
        return self

    def __exit__(self, kind: type | None, error: object, _: object) -> None:
        try:
            if kind is None:
                self.check()
                self._count_again()
        finally:
            if self._watch:
                self._watch.close()
            self._bar.close()

    def guess_soon(self) -> None:
        """A new search has begun, so judge it by its own first paths."""
        self._next_check, self._next_guess, self._search_start = 0, 0, self.runs

    def counted(self, count: Callable[[], dict[Any, Any]]) -> dict[Any, Any]:
        """The result of a search, which is kept in case the search must be made again."""
        found = count()
        if self._lists or self._replays:
            self._counts.append((count, found))
        return found

    def _count_again(self) -> None:
        """If the function has changed what it holds, one path may have altered an earlier one."""
        if not self._replays or Reach(self._roots).holds_the_same(self.reach):
            return
        self._replays, self._lists, self._next_sweep = False, None, sys.maxsize
        held = self._held_after_recount()
        # A chain's rows serve for every step, so a count of the steps would go unseen. A cache, or
        # room for working, is left the same by each search.
        if self._is_chain and held != self.reach.outline() and held != self._held_after_recount():
            raise Unrepeatable(
                "the step keeps changing something outside its state, such as a counter or a log, "
                "so later steps might have another law; move that into the state, or remove it"
            )

    def _held_after_recount(self) -> list[Hashable]:
        self.runs, self.walker.guide = 0, None
        self.guess_soon()
        if any(count() != found for count, found in self._counts):
            self._refuse(Unrepeatable(unrepeatable("it came to have another law")))
        self._look_around()
        return Reach(self._roots).outline()

    def tally(self, call: Call) -> dict[Any, int]:
        """The whole weight of each outcome."""
        by_bottom: dict[int, Counter[Any]] = defaultdict(Counter)
        walker = self.walker
        for outcome in self.paths(call):
            top, bottom = walker.chance()
            ways = by_bottom[bottom]
            ways[outcome] = ways.get(outcome, 0) + top
            if self.runs >= self._next_sweep and not (self._replays or walker.is_weighted):
                ways.update(self._sweep(call))
        total = math.lcm(*by_bottom)
        weights = by_bottom.pop(total, Counter())
        for bottom, ways in by_bottom.items():
            for outcome, top in ways.items():
                weights[outcome] = weights.get(outcome, 0) + top * (total // bottom)
        return dict(weights)

    def _sweep(self, call: Call) -> Iterable[Any]:
        if self.walker.uniforms or not self.walker.choices:
            return []
        most = min(32 * self.runs, _BLOCK, self.walker.max_paths + 1 - self.runs)
        watched = self._has_changed if self._lists else None
        bare = call.function if isinstance(call, Labelled) else call
        outcomes, has_held = sweep(self.walker, bare, self.rng, most, watched)
        self.runs += len(outcomes)
        # A guess that fails costs a few runs, so each early failure doubles the wait for the next.
        self._wait = 0 if has_held or len(outcomes) > 8 else min(2 * self._wait + 1, _BLOCK)
        self._next_sweep = self.runs + self._wait
        return outcomes if bare is call else as_outcomes(outcomes)

    def _has_changed(self) -> bool:
        if self._lists is not None and self._lists.have_changed():
            self._replays, self._lists = True, None
        return self._replays

    def paths(self, call: Call, start: Path | None = None) -> Iterator[Any]:
        """The outcome of each path that begins with `start`, while the walker is on that path."""
        walker, fixed = self.walker, len(start.choices) if start else 0
        walker.follow(start or Path())
        while True:
            outcome = self.run(call)
            if walker.uniforms and type(outcome) is not CutShort:
                self._confirm(call, outcome)
            if self._has_changed():
                self._block.append(_Run(call, walker.path(), outcome))
                self.show()
            self.runs += 1
            if self.runs >= self._next_check:
                self._first = self._first or _Run(call, walker.path(), outcome)
                self._pause(call, may_foresee=start is None)
            yield outcome
            if not walker.advance(fixed):
                return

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
                    how = f"it gave {shown(outcome)} and then {shown(again)}"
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
            self.run(call)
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

    def _pause(self, call: Call, may_foresee: bool) -> None:
        walker = self.walker
        if self.runs > walker.max_paths:
            raise TooManyPaths(f"the function has too many paths: max_paths is {self.runs - 1:,}")
        done = self.runs - self._search_start
        self._next_check = min(self.runs + min(done, _BLOCK), walker.max_paths + 1)
        if self._replays:
            self.check()
        is_due = may_foresee and self.runs >= self._next_guess
        if is_due and math.prod(walker.sizes()) > walker.max_paths:
            self._next_guess = self.runs + done
            self._foresee(call)
        self.show()

    def _foresee(self, call: Call) -> None:
        walker = self.walker

        def trial(wanted: Callable[[int], int]) -> list[int]:
            with self._detour(lambda options: wanted(walker.depth) % options):
                walker.follow(Path())
                self.run(call)
                return walker.sizes()

        if (paths := paths_at_least(trial, walker.choices[:], walker.sizes())) > walker.max_paths:
            raise TooManyPaths(
                f"the function has too many paths: some {float(min(paths, 10**300)):.0e} or more, "
                f"and max_paths is {walker.max_paths:,}. Try a smaller size, law_after, "
                "testing.has_law or simulate.run"
            )

    def _confirm(self, call: Call, outcome: Hashable) -> None:
        """Catches a use of a uniform in which it differs from a float, and says nothing of it."""
        again = self._on_floats(call)
        if again is not None and again != [outcome]:
            raise InvalidArgument(
                f"the function gives {shown(again[0])} on floats, but {shown(outcome)} when its "
                "uniforms are followed exactly, so it depends on their rounding or on their type"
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
            has_failed_on_floats = not walker.uniforms or _fails(self._on_floats, call)
            if not has_failed_on_floats:
                why = f"a uniform draw is used in a way that cannot be followed exactly: {error}"
                where = among([(x.f_code, line) for x, line in walk_tb(error.__traceback__)][::-1])
                raise InvalidArgument(pointing(why, where)) from error
            with self._detour(), recorded(self.rng) as read:
                _fails(self.run, call)
                if draws := read():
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

    def show(self) -> None:
        if self._bar.is_due():
            self._bar.show(*self.progress())

    def _odometer(self) -> tuple[str, float]:
        share, unit = 0.0, 1.0
        for choice, size in zip(self.walker.choices, self.walker.sizes(), strict=True):
            unit /= size
            share += choice * unit
        return f"{self.runs:,} paths", share


def _is_by_address(outcome: Any) -> bool:
    return outcome is not None and outcome.__class__.__eq__ is object.__eq__


def _fails(function: Callable[..., Any], *arguments: Any) -> bool:
    try:
        return function(*arguments) is None
    except Exception:
        return True
