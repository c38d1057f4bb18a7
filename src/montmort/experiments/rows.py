"""Exact arithmetic on a chain's rows: one step forward, and the visits until it ends."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from montmort.errors import LimitExceeded
from montmort.outcomes import whole_weights
from montmort.real import to_fraction

MAX_TANGLED = 2500
_SPARE_FILL = 12


class Row(NamedTuple):
    """The states that one state leads to, each with a whole weight, and the total weight."""

    moves: tuple[tuple[int, int], ...]
    total: int

    @classmethod
    def of(cls, chances: Mapping[int, int | Fraction]) -> "Row":
        ways = whole_weights(chances)
        return cls(tuple(ways.items()), sum(ways.values()))


def stepped(weights: Mapping[int, int], rows: Any) -> tuple[dict[int, int], int]:
    """The weights one step later, and the factor by which their unit has shrunk."""
    factor = math.lcm(*{rows[state].total for state in weights})
    after: dict[int, int] = {}
    for state, weight in weights.items():
        moves, total = rows[state]
        if total != factor:
            weight *= factor // total
        for target, ways in moves:
            after[target] = after[target] + weight * ways if target in after else weight * ways
    return after, factor


def reached(starts: Sequence[int], onward: Callable[[int], Iterable[int]]) -> frozenset[int]:
    """The `starts`, and all that they lead to in any number of steps."""
    seen, waiting = set(starts), list(starts)
    while waiting:
        fresh = set(onward(waiting.pop())) - seen
        seen |= fresh
        waiting += fresh
    return frozenset(seen)


def trapped(rows: Sequence[Row | None]) -> set[int]:
    """The states from which no end can be reached. An end has None for its row."""
    sources: list[list[int]] = [[] for _ in rows]
    for state, row in enumerate(rows):
        for target, _ in row.moves if row else ():
            sources[target].append(state)
    finals = [state for state, row in enumerate(rows) if row is None]
    return set(range(len(rows))) - reached(finals, sources.__getitem__)


def ends(rows: Sequence[Row | None]) -> dict[int, Fraction]:
    """The chance of each end, from state 0. No state may be trapped."""
    found = visits(rows, {0: fmpq(1)})
    return {state: to_fraction(found[state]) for state, row in enumerate(rows) if row is None}


def visits(rows: Sequence[Row | None], start: Mapping[int, fmpq]) -> dict[int, fmpq]:
    """The expected visits x to each state, which solve x = start + x·P. No state may be trapped.

    An end is visited once at most, so its x is the chance of ending there. States are eliminated
    one at a time while that adds few terms, as on a line or a tree, and FLINT solves the rest.
    """
    given = {state: start.get(state, fmpq(0)) for state in range(len(rows))}
    into: list[dict[int, fmpq]] = [{} for _ in rows]
    onto: list[set[int]] = [set() for _ in rows]
    for state, row in enumerate(rows):
        for target, ways in row.moves if row else ():
            into[target][state] = fmpq(ways, row.total)  # type: ignore[union-attr]
            onto[state].add(target)

    solved: list[tuple[int, fmpq]] = []
    for spare in (0, _SPARE_FILL):
        waiting = list(given)[::-1]
        while waiting:
            state = waiting.pop()
            sources, targets = into[state], onto[state]
            ins, outs = len(sources) - (state in sources), len(targets) - (state in targets)
            if state not in given or ins * outs > ins + outs + spare:
                continue
            targets.discard(state)
            repeats = 1 / (1 - sources.pop(state, fmpq(0)))
            solved.append((state, own := given.pop(state) * repeats))
            for source in sources:
                sources[source] *= repeats
                onto[source].discard(state)
                onto[source] |= targets
            for target in targets:
                terms = into[target]
                chance = terms.pop(state)
                given[target] += own * chance
                for source, share in sources.items():
                    terms[source] = terms.get(source, 0) + share * chance
            waiting += [*sources, *targets]

    found = _solve(given, into)
    for state, own in reversed(solved):
        found[state] = sum((found[source] * share for source, share in into[state].items()), own)
    return found


def _solve(given: dict[int, fmpq], into: list[dict[int, fmpq]]) -> dict[int, fmpq]:
    if (size := len(given)) > MAX_TANGLED:
        raise LimitExceeded(
            f"{size:,} of the chain's states must be solved for together; the limit is "
            f"{MAX_TANGLED:,}"
        )
    places = {state: place for place, state in enumerate(given)}
    matrix = fmpq_mat(size, size)
    for state, place in places.items():
        matrix[place, place] = 1
        for source, chance in into[state].items():
            matrix[place, places[source]] -= chance
    answer = matrix.solve(fmpq_mat(size, 1, list(given.values()))).entries() if size else []
    return dict(zip(given, answer, strict=True))
