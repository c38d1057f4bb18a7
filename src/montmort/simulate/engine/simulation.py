"""What every simulation shares: its run arguments, its two forms of result, and the settings."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import partial, update_wrapper
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.outcomes import as_outcome, in_order
from montmort.parameters import Number, count, out_of_range, positive
from montmort.progress import shows_progress
from montmort.simulate.engine.bits import Array, addressable
from montmort.simulate.engine.blocks import Experiment, Job, results

Seed: TypeAlias = int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None

MAX_ARRAY_BYTES = 4 * 10**9


class _Settings(NamedTuple):
    scale: Fraction = Fraction(1)
    executor: Executor | None = None


_DEFAULTS = _Settings()
_settings = ContextVar("settings", default=_DEFAULTS)


@contextmanager
def settings(
    scale: Number = 1, executor: Executor | None = None, progress: bool = True
) -> Iterator[None]:
    """Change every simulation that this thread starts inside the `with` block.

    `scale` multiplies the trials, rounding up. `executor` serves the calls that name none.
    `progress` allows a long run, of a simulation or of `law_of`, to show a bar on a terminal.

    >>> with mm.simulate.settings(scale=10):
    ...     len(mm.simulate.heads(n=20, p=0.5, trials=50))
    500
    """
    token = _settings.set(_Settings(positive("scale", scale), _checked(executor)))
    bars = shows_progress.set(progress)
    try:
        yield
    finally:
        _settings.reset(token)
        shows_progress.reset(bars)


class Simulation:
    """Decorates a function that checks its parameters and describes an `Experiment`."""

    __name__: str

    def __init__(self, describe: Callable[..., Experiment]) -> None:
        self._describe = describe
        update_wrapper(self, describe)
        own = inspect.signature(describe).parameters.values()
        shared = inspect.signature(self.__call__).parameters.values()
        self.__signature__ = inspect.Signature(
            [*own, *(each for each in shared if each.kind is each.KEYWORD_ONLY)],
            return_annotation=np.ndarray,
        )

    def __call__(
        self,
        *args: Any,
        trials: Number,
        rng: Seed = None,
        executor: Executor | None = None,
        **parameters: Any,
    ) -> Array:
        """An array with one outcome a trial."""
        run = _plan(self._describe(*args, **parameters), trials, rng)
        limit = MAX_ARRAY_BYTES // np.dtype(run.experiment.dtype).itemsize
        if run.trials > limit:
            raise LimitExceeded(
                f"an array of {run.trials:,} outcomes is past the limit of {limit:,}; "
                "a simulation's counts method takes any number of trials"
            )
        outcomes = np.empty(run.trials, run.experiment.dtype)
        with results(_outcomes, run, _where(executor)) as finished:
            for share, values in finished:
                outcomes[share.start : share.stop] = values
        return _packed(outcomes) if outcomes.dtype == object else outcomes

    def counts(
        self,
        *args: Any,
        trials: Number,
        bins: ArrayLike | None = None,
        rng: Seed = None,
        executor: Executor | None = None,
        **parameters: Any,
    ) -> dict[Any, int]:
        """How often each outcome came up, of the same outcomes that the array would hold.

        `args`, `parameters`, `trials`, `rng` and `executor` are those of the simulation. Continuous
        outcomes need `bins`, a rising sequence of edges. The key i then counts the outcomes with
        bins[i - 1] < outcome <= bins[i]; 0 and len(bins) count those beyond the ends.

        >>> mm.simulate.heads.counts(n=3, p=1, trials=1000)
        {3: 1000}
        """
        run = _plan(self._describe(*args, **parameters), trials, rng)
        kind = np.dtype(run.experiment.dtype).kind
        if kind == "V":
            raise InvalidArgument(f"{self.__name__} gives records, and only numbers are counted")
        if kind == "f" and bins is None:
            raise InvalidArgument(f"{self.__name__} has continuous outcomes, so counts needs bins")
        task = partial(_tally, None if bins is None else _edges(bins))
        total: Counter[Any] = Counter()
        with results(task, run, _where(executor)) as finished:
            for _, tally in finished:
                for outcome, times in tally.items():
                    total[as_outcome(outcome)] += times  # A NaN from another process is a new one.
        return in_order(total)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<simulation {self.__name__}>"


def _plan(experiment: Experiment, trials: Number, rng: Seed) -> Job:
    scaled = addressable("trials", math.ceil(count("trials", trials) * _settings.get().scale))
    try:
        source = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise out_of_range("rng", rng, "a whole number of at least 0, or a Generator") from None
    return Job(experiment, scaled, entropy=int.from_bytes(source.bytes(16)))


def _where(executor: Executor | None) -> Executor | None:
    return _settings.get().executor if executor is None else _checked(executor)


def _checked(executor: object) -> Executor | None:
    if executor is None or isinstance(executor, Executor):
        return executor
    allowed = "a concurrent.futures.Executor, such as a Dask client's get_executor()"
    raise out_of_range("executor", executor, allowed)


def _edges(bins: ArrayLike) -> Array:
    refusal = out_of_range("bins", bins, "a rising sequence of edges")
    try:
        edges = np.asarray(bins, dtype=np.float64)
    except (TypeError, ValueError):
        raise refusal from None
    is_sequence = edges.ndim == 1 and edges.size and not np.isnan(edges).any()
    if not (is_sequence and (edges[1:] > edges[:-1]).all()):
        raise refusal
    return edges


def _outcomes(run: Job, share: range) -> Array:
    return np.concatenate(list(run.blocks(share)))


def _packed(objects: Array) -> Array:
    """Numbers, or rows of numbers, in an array of NumPy's own type if that loses nothing."""
    values = objects.tolist()
    if not set(map(type, values)) <= {bool, int, float, tuple}:
        return objects
    try:
        packed = np.array(values)
    except ValueError:  # Rows of different lengths.
        return objects
    if packed.dtype.kind == "f":  # Among floats, a vast whole number is rounded.
        is_rounded = (abs(packed) >= 2**53) & (packed != np.array(values, object))
        return objects if is_rounded.any() else packed
    return packed if packed.dtype.kind in "bi" else objects


def _tally(edges: Array | None, run: Job, share: range) -> Counter[Any]:
    tally: Counter[Any] = Counter()
    for outcomes in run.blocks(share):
        if outcomes.dtype == object:
            if edges is None:
                tally.update(outcomes.tolist())
                continue
            outcomes = _packed(outcomes)
            if outcomes.dtype == object or outcomes.ndim > 1 or np.isnan(outcomes).any():
                raise InvalidArgument("bins need outcomes that are all numbers")
        keys = outcomes if edges is None else np.searchsorted(edges, outcomes)
        least = int(keys.min())
        counts = np.bincount(keys - least)
        (seen,) = counts.nonzero()
        tally.update(dict(zip((seen + least).tolist(), counts[seen].tolist(), strict=True)))
    return tally
