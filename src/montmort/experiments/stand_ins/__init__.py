"""Generators that take their draws from a `Walker`, and refuse those that cannot be enumerated."""

import random
from typing import Any

from montmort.definitions import GENERATORS
from montmort.experiments.walker import Walker
from montmort.parameters import out_of_range


def stand_in(like: type | None, walker: Walker) -> Any:
    """An instance of `like`, which is NumPy's `Generator` if it is None."""
    if like is random.Random:
        from montmort.experiments.stand_ins.python import Random

        return Random(walker)
    import numpy as np

    from montmort.experiments.stand_ins.numpy import Generator, RandomState

    if like is None or like is np.random.Generator:
        return Generator(walker)
    if like is np.random.RandomState:
        return RandomState(walker)
    raise out_of_range("like", like, GENERATORS)
