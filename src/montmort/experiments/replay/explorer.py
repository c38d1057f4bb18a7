"""Run a function down each of its paths, with as much checking as its reach calls for.

    It can reach                          What is checked
    constants, and lists that it leaves   that the lists stay as they are
    anything else that Python defines     each path is run again, later and in another order
    a library, or a source of randomness  that too, under a `Watch`

If it has changed anything that it holds, the whole search is made again at the end.
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from montmort import definitions
from montmort.experiments.replay.foresight import paths_at_least
from montmort.experiments.replay.reach import Reach
from montmort.experiments.replay.runner import Call, CutShort, Run, Runner
from montmort.experiments.replay.sweeps import sweep
from montmort.experiments.replay.watch import Watch
from montmort.experiments.walker import Path, TooManyPaths, Unrepeatable, Walker, unrepeatable
from montmort.outcomes import as_outcome, as_outcomes
from montmort.parameters import Number, count
from montmort.progress import Bar

MAX_PATHS = 10**7
_BLOCK = 1024


@dataclass(frozen=True)
class Labelled:
    """The call that gives a function's result as an outcome."""

    function: Callable[[Any], Any]

    def __call__(self, rng: Any) -> Hashable:
        return as_outcome(self.function(rng))


class Explorer(Runner):
    """A context manager. `roots` are the user's functions and objects that the calls will use."""

    def __init__(
        self, roots: Sequence[Any], like: type | None, max_paths: Number, is_chain: bool = False
    ) -> None:
        super().__init__(Walker(count("max_paths", max_paths, 1)), like)
        self.reach = Reach(roots)
        definitions.enumerated(self.reach.codes)
        self.runs = self._next_check = self._next_guess = self._next_sweep = self._wait = 0
        self._search_start = 0
        self.refusal_of_loops: TooManyPaths | None = None
        # For the bar: what is being done, and the share that is done.
        self.progress: Callable[[], tuple[str, float]] = self._odometer
        self._roots, self._is_chain = roots, is_chain
        self._counts: list[tuple[Callable[[], Any], Any]] = []
        changeable = self.reach.changeable
        is_plain = all(type(each) is list for each in changeable)
        self._replays = not (self.reach.is_closed and is_plain and not self.reach.assigns)
        # While it can change nothing but these lists, a glance at them does instead of replays.
        self._lists = [] if self._replays else changeable
        self._copies = list(map(list, self._lists))

    def __enter__(self) -> "Explorer":
        self._bar = Bar()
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
        self._replays, self._lists, self._next_sweep = False, [], sys.maxsize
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
        if self._lists and _differ(self._lists, self._copies):
            self._replays, self._lists = True, []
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
                self._block.append(Run(call, walker.path(), outcome))
                self.show()
            self.runs += 1
            if self.runs >= self._next_check:
                self._first = self._first or Run(call, walker.path(), outcome)
                self._pause(call, may_foresee=start is None)
            yield outcome
            if not walker.advance(fixed):
                return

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

    def show(self) -> None:
        if self._bar.is_due():
            self._bar.show(*self.progress())

    def _odometer(self) -> tuple[str, float]:
        share, unit = 0.0, 1.0
        for choice, size in zip(self.walker.choices, self.walker.sizes(), strict=True):
            unit /= size
            share += choice * unit
        return f"{self.runs:,} paths", share


def _differ(lists: list[Any], copies: list[Any]) -> bool:
    try:
        return lists != copies
    except (ValueError, TypeError):  # They now hold arrays, which have no plain ==.
        return True
