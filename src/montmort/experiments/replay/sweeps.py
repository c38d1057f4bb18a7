"""Many paths in one tight loop, on the guess that they make the same draws as the last one did.

Most do, as in a shuffle. The sweep ends before the first path on which anything else happens, and
leaves that one to be run with full care.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice, product
from typing import Any

from montmort.experiments.walker import Halt, Walker


def sweep(
    walker: Walker,
    call: Callable[[Any], Any],
    rng: Any,
    most: int,
    watched: Callable[[], bool] | None,
) -> tuple[list[Any], bool]:
    """The outcomes of fewer than `most` paths that follow the walker's, and whether the guess held.

    All choices are among equally likely options, so the paths have the chance of the last one. The
    walker is left on the last of them. `watched` ends the sweep by returning True.
    """
    last, length = tuple(walker.choices), len(walker.choices)
    spans = _spans(last, walker.sizes(), most)
    outcomes: list[Any] = []
    has_held = False
    walker.known, walker.is_running = length, True
    walker.guide = lambda _: walker.stop(Halt)
    with suppress(Exception, Halt):
        for choices in islice(product(*spans), 1, None):
            walker.choices, walker.depth = choices, 0  # type: ignore[assignment]
            outcome = call(rng)
            if walker.depth != length or walker.halt or walker.uniforms or (watched and watched()):
                break
            outcomes.append(outcome)
            last = choices
        else:
            has_held = True
    walker.choices, walker.guide, walker.halt = list(last), None, None
    walker.known, walker.is_running = 0, False
    return outcomes, has_held


def _spans(choices: tuple[int, ...], sizes: list[int], most: int) -> list[range]:
    """A range for each choice, whose product is a run of the odometer that starts at `choices`."""
    spans = [range(choice, choice + 1) for choice in choices]
    for depth in reversed(range(len(choices))):
        span = spans[depth] = range(choices[depth], min(sizes[depth], choices[depth] + most))
        if len(span) < sizes[depth]:
            break
        most //= len(span)
    return spans
