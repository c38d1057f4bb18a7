"""The law of a function with too many paths, whose loops pass through few states.

The paths are cut at the tops of loops, and those that arrive in the same state are explored once.
What is left is a chain, which is solved exactly even if it can go round for ever.
"""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from montmort.errors import InvalidArgument
from montmort.experiments.replay.bytecode import loops_of
from montmort.experiments.replay.explorer import Explorer
from montmort.experiments.replay.runner import Call, CutShort
from montmort.experiments.replay.visits import stopping
from montmort.experiments.rows import Row, ends, trapped
from montmort.experiments.walker import Path, TooManyPaths
from montmort.outcomes import whole_weights

MAX_WORK = 10**6  # In choices; a few seconds.
MAX_WORK_FOR_BOUNDS = 10**7  # Here, even loops with no end of states repay the work.
_CHOICES_A_RUN, _CHOICES_A_UNIFORM = 20, 3
_TRIAL_STATES = 200


class Bounds(NamedTuple):
    """Each outcome has at least its chance here, and `left` is the chance of all other paths."""

    chances: dict[Any, Fraction]
    left: Fraction


def weights(explorer: Explorer, call: Call) -> dict[Any, int]:
    """The whole weight of each outcome. Loops are looked into only if the paths are too many."""
    return explorer.counted(lambda: _weights(explorer, call))


def _weights(explorer: Explorer, call: Call) -> dict[Any, int]:
    refusal = explorer.refusal_of_loops
    if refusal is None:
        try:
            return explorer.tally(call)
        except TooManyPaths as error:
            refusal = explorer.refusal_of_loops = error  # The next state of a chain is spared this.
    for chances, left in merged(explorer, call, may_stop_early=False):
        if not left:
            return whole_weights(chances)
    raise refusal


def merged(explorer: Explorer, call: Call, may_stop_early: bool) -> Iterator[Bounds]:
    """Bounds that close in as the states are explored, if `may_stop_early`, and then the law.

    It ends sooner if the loops cannot be seen into, or if their states are too many.
    """
    walker, codes = explorer.walker, explorer.reach.codes
    # A cache's count of its hits is left out of a state, or a loop that used one would not merge.
    if not any(map(loops_of, codes)) or any("cache_info" in code.co_names for code in codes):
        return
    numbers: dict[Hashable, int] = {CutShort(None): 0}
    rows: list[Row | None] = [None]
    waiting: list[tuple[int, Path | None, int]] = [(0, None, 0)]
    work = merges = due = 0
    most_work = MAX_WORK_FOR_BOUNDS if may_stop_early else MAX_WORK
    explorer.guess_soon()
    for done, (number, start, visit) in enumerate(waiting, 1):
        moves: dict[int, Fraction] = {}
        try:
            for outcome in explorer.paths(stopping(explorer, call, visit), start):
                is_state = type(outcome) is CutShort
                if (target := numbers.setdefault(_tagged(outcome), len(rows))) < len(rows):
                    merges += is_state
                else:
                    rows.append(None)
                    waiting += [(target, walker.path(), outcome.visit)] if is_state else []
                moves[target] = moves.get(target, 0) + Fraction(*walker.chance())
                work += walker.depth + _CHOICES_A_UNIFORM * len(walker.uniforms) + _CHOICES_A_RUN
                if work > most_work or (done > _TRIAL_STATES and 8 * merges < done):
                    return
        except TooManyPaths:
            return
        rows[number] = Row.of(moves)
        if done == len(waiting) or (may_stop_early and done >= due):
            due = done + done // 2
            if trapped(rows):
                raise InvalidArgument("the function may never return: a loop can have no way out")
            found = ends(rows)
            chances = {key[0]: found[i] for key, i in numbers.items() if type(key) is tuple}
            yield Bounds(chances, 1 - sum(chances.values(), Fraction(0)))


def _tagged(outcome: Hashable) -> Hashable:
    return outcome if type(outcome) is CutShort else (outcome,)
