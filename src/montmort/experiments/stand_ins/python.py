"""The stand-in for `random.Random`."""

import operator
import random
import sys
from collections.abc import Sequence
from typing import Any

from montmort.experiments.stand_ins import draws
from montmort.experiments.stand_ins.refusals import StandIn, refusing_the_rest
from montmort.experiments.stand_ins.uniform import between
from montmort.experiments.walker import Walker


@refusing_the_rest("VERSION", "choice", "randbytes", "randrange", "shuffle")
class Random(StandIn, random.Random):
    """The methods that it inherits draw through `_randbelow` and `getrandbits` alone."""

    gauss_next = None

    def __init__(self, walker: Walker) -> None:
        self._walker, self._randbelow = walker, walker.below

    def _spare_state(self) -> object:
        return random.Random.getstate(self)

    def random(self) -> Any:
        return between(self._walker)

    def uniform(self, a: Any, b: Any) -> Any:
        return between(self._walker, a, b)

    def randint(self, a: Any, b: Any) -> int:
        if type(a) is int and type(b) is int and a <= b:
            return a + self._walker.below(b - a + 1)
        return super().randint(a, b)

    def getrandbits(self, k: int, /) -> int:
        if operator.index(k) < 0:
            raise ValueError("number of bits must be non-negative")
        return self._walker.below(1 << operator.index(k))

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        """In a long population the original redraws each repeat, which would have no end."""
        if counts is None and isinstance(population, Sequence) and 0 <= k <= len(population):
            return [population[i] for i in draws.distinct(self._walker, len(population), k)]
        return super().sample(population, k, counts=counts)

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        """The original adds the weights up in floats, and so rounds them."""
        weights = weights if weights is None or isinstance(weights, int) else list(weights)
        super().choices(population, weights, cum_weights=cum_weights, k=0)
        if cum_weights is not None:
            totals = list(map(draws.exact, cum_weights))
            weights = list(map(operator.sub, totals, [0, *totals]))
        if weights is None:
            return [self.choice(population) for _ in range(k)]
        if min(weights) < 0:
            self._walker.refuse("choices is given a weight below 0, which has no meaning")
        table = draws.weights_of(*weights)
        return [population[table.draw(self._walker)] for _ in range(k)]

    if sys.version_info >= (3, 12):

        def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
            if n < 0 or not 0 <= p <= 1:
                raise ValueError("n must be non-negative, and p in the range 0.0 <= p <= 1.0")
            return draws.binomial(self._walker, operator.index(n), draws.exact(p))
