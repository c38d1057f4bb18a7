"""One seed for a run, and a stream of its own for each claim or test."""

import contextlib
import os
import random
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4))


def generator(seed: int, name: str) -> "np.random.Generator":
    """Keyed by name, so that the stream is the same whatever else runs, and in whatever order."""
    from numpy.random import SeedSequence, default_rng

    return default_rng(SeedSequence(seed, spawn_key=tuple(name.encode(errors="replace"))))


@contextlib.contextmanager
def seeded_globals(seed: int, name: str) -> Iterator[None]:
    """Seed `random` and NumPy's global generator meanwhile, each with a stream of its own."""
    import numpy as np

    source = generator(seed, f"{name}\0globals")
    python, numpy = random.getstate(), np.random.get_state(legacy=False)
    random.seed(source.bytes(16))
    np.random.seed(int(source.integers(2**32)))
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
