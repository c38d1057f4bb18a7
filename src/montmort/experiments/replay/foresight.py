"""Guesses at the number of paths, so that a hopeless search is refused at once.

They can only lead to a refusal, never to a law.
"""

import math
import statistics
from collections.abc import Callable, Sequence

from montmort.experiments.walker import MAX_CHOICES

# Runs the function with the choice that is wanted at each depth, taken modulo the number of
# options there, and gives those numbers.
Trial = Callable[[Callable[[int], int]], list[int]]

_TRIALS = 15
_LONGEST_ROUND = 24
_MOST_CHANGES = 128


def paths_at_least(trial: Trial, choices: list[int], sizes: list[int]) -> int:
    """A rough lower bound, given one long path and its numbers of options."""
    # If one round of a loop can be repeated for ever, the trial itself is refused.
    for end in {len(choices) // 2, 2 * len(choices) // 3}:
        for length in range(1, min(end, _LONGEST_ROUND) + 1):
            trial(_following([*choices[:end], *choices[end - length : end] * MAX_CHOICES]))
    # A path at random is taken with chance 1/size. If half have some size, half so many exist.
    scattered = (trial(lambda depth, seed=seed: _noise(seed, depth)) for seed in range(_TRIALS))  # type: ignore[misc]
    typical = statistics.median_low(map(math.prod, scattered))
    return max(typical // 2, _like_this(trial, choices, sizes))


def _like_this(trial: Trial, choices: Sequence[int], sizes: list[int]) -> int:
    """The paths of this one's shape, such as those that fail many tries in one way or another."""

    def keeps_shape(changed: Sequence[int]) -> bool:
        return trial(_following([x + (i in changed) for i, x in enumerate(choices)])) == sizes

    free = [i for i in range(min(len(choices), _MOST_CHANGES)) if keeps_shape([i])]
    mixes = ([i for i in free if _noise(seed, i) % 2] for seed in range(_TRIALS))
    return 2 ** len(free) // 2 if all(map(keeps_shape, mixes)) else 1


def _following(plan: Sequence[int]) -> Callable[[int], int]:
    return lambda depth: plan[depth] if depth < len(plan) else 0


def _noise(seed: int, depth: int) -> int:
    return hash((seed, depth, seed)) >> 16
