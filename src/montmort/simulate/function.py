"""Simulate a user's own function, one call a trial."""

import inspect
import io
import pickle
import random
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from montmort import definitions
from montmort.definitions import author
from montmort.errors import InvalidArgument
from montmort.outcomes import as_outcome
from montmort.parameters import out_of_range
from montmort.simulate.engine.bits import Array
from montmort.simulate.engine.blocks import Experiment
from montmort.simulate.engine.simulation import Simulation

# A call in Python takes as long as hundreds of vectorised steps, so a block has 1,024 trials.
_STEPS_A_CALL = 2**9


@Simulation
def run(function: Callable[[Any], Any], *, like: type | None = None) -> Experiment:
    """The result of `function(rng)` in each of `trials` calls, on a true generator.

    That is NumPy's `Generator`, unless `like` is `numpy.random.RandomState` or `random.Random`.
    Numbers give an array of numbers, and sequences of them of one length give a row a trial.
    Anything else gives an array of objects, in which lists and arrays are tuples. `rng` is a seed
    or a Generator, and `executor` carries out the blocks; by default this thread does.

    >>> def two_dice(rng): return rng.integers(1, 7, size=2).sum()
    >>> mm.simulate.run(two_dice, trials=1000, rng=1).shape
    (1000,)
    >>> list(mm.simulate.run.counts(lambda rng: rng.choice(["a", "b"]), trials=100, rng=1))
    ['a', 'b']
    """
    definitions.checked_function("function", function, "rng")
    if not any(like is kind for kind in (None, *_MAKERS)):
        raise out_of_range("like", like, definitions.GENERATORS)
    definitions.simulated(function)
    perform = _Calls(function, like or np.random.Generator)
    # The function may not be safe in threads, which would gain little under Python's lock anyway.
    return Experiment(perform, steps=_STEPS_A_CALL, dtype=object, suits_threads=False)


_MAKERS: dict[type, Callable[[np.random.Generator], Any]] = {
    np.random.Generator: lambda rng: rng,
    np.random.RandomState: lambda rng: np.random.RandomState(rng.bit_generator),
    random.Random: lambda rng: random.Random(rng.bytes(32)),
}


@dataclass(frozen=True)
class _Calls:
    function: Callable[[Any], Any]
    like: type

    def __call__(self, stream: np.random.Generator, trials: int) -> Array:
        function, rng = self.function, _MAKERS[self.like](stream)
        return np.fromiter((as_outcome(function(rng)) for _ in range(trials)), object, trials)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker cannot import a lambda, nor a file of claims, so it is sent the code itself."""
        import cloudpickle  # type: ignore[import-untyped]

        inner = self.function.func if isinstance(self.function, partial) else self.function
        module = inspect.getmodule(inner)
        is_own = author(getattr(module, "__file__", None) or "<frozen") == "user"
        with _pickling, ExitStack() as stack:
            registered = cloudpickle.list_registry_pickle_by_value()
            if module and is_own and module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            return _rebuilt, (_packed(self.function), self.like)


_pickling = threading.Lock()


def _packed(function: Callable[[Any], Any]) -> bytes:
    """A pickle of the function, and of the generators that are copied with it."""
    import cloudpickle

    held: dict[int, Any] = {}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, item: Any) -> None:
            if isinstance(item, tuple(_MAKERS)):
                held[id(item)] = item

    Pickler(file := io.BytesIO()).dump((function, held))
    return file.getvalue()


def _rebuilt(packed: bytes, like: type) -> Callable[[np.random.Generator, int], Array]:
    function, held = pickle.loads(packed)
    return partial(_in_a_worker, _Calls(function, like), list(held.values()))


def _in_a_worker(calls: _Calls, held: list[Any], stream: np.random.Generator, trials: int) -> Array:
    """Each block has its own copy of the `held` generators, and each fork a copy of NumPy's."""

    def states() -> list[bytes]:
        return [pickle.dumps(each) for each in (np.random.get_state(legacy=False), *held)]

    before, outcomes = states(), calls(stream, trials)
    if states() != before:
        raise InvalidArgument(
            "the function draws from a generator other than its argument, and each worker would "
            "repeat those draws; draw everything from its rng"
        )
    return outcomes
