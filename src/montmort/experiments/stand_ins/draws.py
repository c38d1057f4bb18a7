"""The discrete draws, as choices of a `Walker`. The arguments have been checked."""

import math
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from montmort.experiments.walker import TooManyPaths, Walker
from montmort.outcomes import whole_weights
from montmort.parameters import datum

MAX_TRIALS = 10_000  # The weights of one binomial draw take the square of this many bits.
_MOST_TOSSES = 16


class Weights(NamedTuple):
    """The results that can happen, and their weights as whole numbers."""

    results: tuple[int, ...]
    ways: tuple[int, ...]

    @classmethod
    def of(cls, weights: Iterable[int | Fraction], first: int = 0) -> "Weights":
        rows = {result: weight for result, weight in enumerate(weights, first) if weight}
        return cls(tuple(rows), tuple(whole_weights(rows).values()))

    def draw(self, walker: Walker) -> int:
        return self.results[walker.pick(self.ways)]


@lru_cache(maxsize=4096, typed=True)
def exact(number: Any) -> Fraction:
    return datum("a weight", number)


@lru_cache(maxsize=256, typed=True)
def weights_of(*numbers: Any) -> Weights:
    return Weights.of(map(exact, numbers))


def shuffle(walker: Walker, items: MutableSequence[Any]) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = walker.below(last + 1)
        items[last], items[other] = items[other], items[last]


def distinct(walker: Walker, population: int, size: int) -> list[int]:
    """Different members, in random order: the first steps of a shuffle, which lists no others."""
    moved: dict[int, int] = {}
    chosen = []
    for left in range(population, population - size, -1):
        place = walker.below(left)
        chosen.append(moved.get(place, place))
        moved[place] = moved.get(left - 1, left - 1)
    return chosen


def distinct_by_floyd(walker: Walker, population: int, size: int) -> list[int]:
    """Different members, in the uneven order of Floyd's method, as NumPy leaves them unshuffled."""
    chosen: list[int] = []
    for last in range(population - size, population):
        member = walker.below(last + 1)
        chosen.append(last if member in chosen else member)
    return chosen


def distinct_by_weight(walker: Walker, weights: Weights, size: int) -> Iterator[int]:
    """Each is drawn by weight from those that are left."""
    results, ways = map(list, weights)
    for _ in range(size):
        place = walker.pick(tuple(ways))
        del ways[place]
        yield results.pop(place)


def binomial(walker: Walker, n: int, p: Fraction) -> int:
    _check_trials(walker, n)
    return _binomial_weights(n, p).draw(walker)


def hypergeometric(walker: Walker, good: int, bad: int, draws: int) -> int:
    _check_trials(walker, draws)
    return _hypergeometric_weights(good, bad, draws).draw(walker)


def multinomial(walker: Walker, n: int, chances: Sequence[Fraction]) -> Iterator[int]:
    left = sum(chances)
    for chance in chances:
        count = binomial(walker, n, chance / left) if chance else 0
        n, left = n - count, left - chance
        yield count


def colours(walker: Walker, counts: Sequence[int], draws: int) -> Iterator[int]:
    """How many of each colour are among draws without replacement."""
    left = sum(counts)
    for count in counts:
        left -= count
        drawn = hypergeometric(walker, count, left, draws)
        draws -= drawn
        yield drawn


def failures(walker: Walker, successes: int, p: Fraction) -> int:
    """The failures before so many successes. There is a path for each, so there is no end."""
    tosses = min(int(1 / p), _MOST_TOSSES)  # Several to a choice, lest the paths be too long.
    wait, count = _wait_weights(tosses, p), 0
    for _ in range(successes):
        while (failed := wait.draw(walker)) == tosses:
            count += tosses
        count += failed
    return count


@lru_cache(maxsize=256)
def _wait_weights(tosses: int, p: Fraction) -> Weights:
    """The failures before the first success, or all the tosses if there is none."""
    return Weights.of([*(p * (1 - p) ** k for k in range(tosses)), (1 - p) ** tosses])


def _check_trials(walker: Walker, trials: int) -> None:
    if trials > MAX_TRIALS:
        walker.refuse(f"one draw has {trials:,} trials; the limit is {MAX_TRIALS:,}", TooManyPaths)


@lru_cache(maxsize=256)
def _binomial_weights(n: int, p: Fraction) -> Weights:
    heads, tails = p.numerator, p.denominator - p.numerator
    if not tails:
        return Weights((n,), (1,))
    ways = [tails**n]
    for k in range(n):
        ways.append(ways[-1] * (n - k) * heads // ((k + 1) * tails))
    return Weights.of(ways)


@lru_cache(maxsize=256)
def _hypergeometric_weights(good: int, bad: int, draws: int) -> Weights:
    least = max(draws - bad, 0)
    ways = [math.comb(good, least) * math.comb(bad, draws - least)]
    for k in range(least, min(good, draws)):
        ways.append(ways[-1] * (good - k) * (draws - k) // ((k + 1) * (bad - draws + k + 1)))
    return Weights.of(ways, least)
