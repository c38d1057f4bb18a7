"""Question different members of a population: draws without replacement."""

from functools import partial

import numpy as np

from montmort.parameters import Number, count
from montmort.simulate.engine.bits import Array, addressable, below
from montmort.simulate.engine.blocks import Experiment
from montmort.simulate.engine.simulation import Simulation

# Drawing for all of a block's trials at once pays only in a wide block, which long polls forgo.
_WIDE_BLOCK = 2**14
_LONG_POLL = 2**13


@Simulation
def poll(population: Number, successes: Number, draws: Number) -> Experiment:
    """The successes among `draws` different members of a `population` that holds `successes`.

    `trials`, `rng` and `executor` are as for every simulation.

    >>> list(mm.simulate.poll.counts(population=5, successes=4, draws=3, trials=500, rng=1))
    [2, 3]
    """
    population = addressable("population", population)
    successes = count("successes", successes, 0, population)
    draws = count("draws", draws, 0, population)
    perform = partial(_poll, population, successes, draws)
    if draws <= _LONG_POLL:
        return Experiment(perform, steps=draws, least_block=_WIDE_BLOCK)
    # NumPy's `choice` takes about ten steps' time a draw, and may list 20 members for each.
    return Experiment(perform, steps=10 * draws)


def _poll(
    population: int, successes: int, draws: int, rng: np.random.Generator, trials: int
) -> Array:
    """The successes stand first in line. Loop over the trials if few, or else over the draws."""
    if trials < min(draws, 512):
        samples = (
            rng.choice(population, draws, replace=False, shuffle=False) for _ in range(trials)
        )
        return np.array([np.count_nonzero(sample < successes) for sample in samples])
    waiting = np.full(trials, successes, np.min_scalar_type(population))
    for members in range(population, population - draws, -1):
        waiting -= below(rng, trials, members) < waiting
    return successes - waiting.astype(np.int64)
