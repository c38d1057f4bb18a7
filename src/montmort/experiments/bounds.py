"""Ever closer lower bounds on the law of a function whose paths have no end."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from montmort.experiments.replay.explorer import Explorer
from montmort.experiments.replay.loops import Bounds, merged
from montmort.experiments.replay.runner import Call, CutShort
from montmort.experiments.walker import Path, TooManyPaths

MAX_WAITING = 100_000
_FIRST_FLOOR, _FLOOR_STEP = 2**8, 4


def narrowing(explorer: Explorer, call: Call) -> Iterator[Bounds]:
    """The whole law, if it can be had. Otherwise bounds, until the limits on work are reached."""
    try:
        weights = explorer.counted(lambda: explorer.tally(call))
    except TooManyPaths:
        if explorer.runs > explorer.walker.max_paths:
            raise
        yield from merged(explorer, call, may_stop_early=True)
        for bounds in _likeliest_first(explorer, call):
            yield bounds
        if 2 * bounds.left > 1:  # Not a loop that mostly ends soon, then, but a mere multitude.
            raise
    else:
        total = sum(weights.values())
        yield Bounds({k: Fraction(ways, total) for k, ways in weights.items()}, Fraction(0))


def path_to(explorer: Explorer, call: Call, wanted: Any) -> Path | None:
    """One of the likelier paths to an outcome, or None if they are all too far down."""
    with suppress(TooManyPaths):
        for outcome in _rounds(explorer, call):
            if [outcome] == [wanted]:
                return explorer.walker.path()
    return None


def _likeliest_first(explorer: Explorer, call: Call) -> Iterator[Bounds]:
    chances: dict[Any, Fraction] = {}
    left = Fraction(1)
    explorer.progress = lambda: (
        f"{explorer.runs:,} paths, {float(left):.1e} left",
        float(1 - left),
    )
    try:
        for outcome in _rounds(explorer, call):
            if outcome is _END_OF_ROUND:
                left = 1 - sum(chances.values(), Fraction(0))
                yield Bounds(chances, left)
            else:
                chances[outcome] = chances.get(outcome, 0) + Fraction(*explorer.walker.chance())
    except TooManyPaths:
        yield Bounds(chances, 1 - sum(chances.values(), Fraction(0)))


_END_OF_ROUND = object()


def _rounds(explorer: Explorer, call: Call) -> Iterator[Any]:
    """The outcomes of all paths. A round puts off each path whose chance falls below 1/floor."""
    walker, floor = explorer.walker, _FIRST_FLOOR

    def guide(_: int) -> int:
        top, bottom = walker.chance()
        if top * floor < bottom:
            walker.stop(CutShort())
        return 0

    waiting = [(Path(), 1, 1)]
    while waiting:
        later = []
        for start, top, bottom in waiting:
            if top * floor < bottom:
                later.append((start, top, bottom))
                continue
            walker.guide = guide
            for outcome in explorer.paths(call, start):
                if type(outcome) is not CutShort:
                    yield outcome
                elif len(later) < MAX_WAITING:
                    later.append((walker.path(), *walker.chance()))
                else:
                    raise TooManyPaths
        yield _END_OF_ROUND
        waiting, floor = later, floor * _FLOOR_STEP
