"""Cut a run into blocks of trials, and work through them on threads or on any executor.

A block's trials and its random stream depend on the experiment, the seed and the block's number
alone. So outcomes never depend on who does the work, and a lost block can simply be run again.
"""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar
from uuid import UUID, uuid4

import numpy as np
from numpy.typing import DTypeLike

from montmort.cores import usable_cores
from montmort.errors import LimitExceeded
from montmort.progress import Bar
from montmort.simulate.engine.bits import Array

T = TypeVar("T")

BLOCK_STEPS = 2**19  # a few megabytes and milliseconds: in the cache, yet worth a stream
MAX_STEPS = 10**8  # keeps one trial, which cannot be interrupted, to a few seconds


@dataclass(frozen=True)
class Experiment:
    """`perform(rng, trials)` gives a block's outcomes, at about `steps` random values a trial."""

    perform: Callable[[np.random.Generator, int], Array]
    steps: int
    least_block: int = 1
    dtype: DTypeLike = np.int64
    suits_threads: bool = True

    def __post_init__(self) -> None:
        if self.steps > MAX_STEPS:
            raise LimitExceeded(
                f"one trial would take {self.steps:,} random steps; the limit is {MAX_STEPS:,}"
            )

    @property
    def block(self) -> int:
        """The trials in a block. Even a trial without steps takes room."""
        return max(BLOCK_STEPS // max(self.steps, 8), self.least_block)


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know to perform any block."""

    experiment: Experiment
    trials: int
    entropy: int
    # Dask merges equal tasks, and would leave a rerun waiting on those that Ctrl-C cancelled.
    name: UUID = field(default_factory=uuid4)

    def blocks(self, share: range) -> Iterator[Array]:
        """The outcomes of a range of trials that starts where a block does."""
        block = self.experiment.block
        for number, size in enumerate(pieces(len(share), block), share.start // block):
            stream = np.random.SeedSequence(self.entropy, spawn_key=(number,))
            yield self.experiment.perform(np.random.Generator(np.random.SFC64(stream)), size)

    def shares(self, at_least: int, most_steps: int) -> Iterator[range]:
        """Ranges of whole blocks: if blocks allow, `at_least` so many, each within `most_steps`."""
        block, trials = self.experiment.block, range(self.trials)
        longest = min(self.trials // at_least, most_steps // max(self.experiment.steps, 8))
        size = max(longest - longest % block, block)
        return (trials[first : first + size] for first in trials[::size])


def pieces(total: int, size: int = BLOCK_STEPS) -> Iterator[int]:
    """Sizes of at most `size` that add up to `total`."""
    return (min(size, total - done) for done in range(0, total, size))


@contextmanager
def results(
    task: Callable[[Job, range], T], run: Job, executor: Executor | None
) -> Iterator[Iterator[tuple[range, T]]]:
    """Shares of the trials with `task`'s result for each, as they finish. Leaving stops work."""
    with ExitStack() as stack:
        if executor is not None:
            # Enough tasks for a cluster, each long enough to pay for the trip.
            finished = _as_finished(executor, task, run, run.shares(32, 64 * BLOCK_STEPS), 256)
        elif run.trials <= run.experiment.block or not run.experiment.suits_threads:
            finished = ((share, task(run, share)) for share in run.shares(1, BLOCK_STEPS))
        else:
            # Vast trials take turns, so that memory does not multiply with the cores.
            threads = min(usable_cores(), MAX_STEPS // max(run.experiment.steps, 1))
            pool = ThreadPoolExecutor(threads, thread_name_prefix="montmort")
            stack.callback(pool.shutdown, wait=False)
            shares = run.shares(8 * threads, 8 * BLOCK_STEPS)
            finished = _as_finished(pool, task, run, shares, 2 * threads)
        stack.callback(finished.close)
        yield _with_progress(finished, run.trials, stack.enter_context(closing(Bar())))


def _as_finished(
    executor: Executor,
    task: Callable[[Job, range], T],
    run: Job,
    shares: Iterator[range],
    in_flight: int,
) -> Generator[tuple[range, T]]:
    pending: dict[Future[T], range] = {}
    # Unlike `concurrent.futures.wait`, a callback also hears of tasks that a shutdown cancels.
    done: SimpleQueue[Future[T]] = SimpleQueue()
    try:
        while True:
            for share in islice(shares, in_flight - len(pending)):
                future = executor.submit(task, run, share)
                pending[future] = share
                future.add_done_callback(done.put)
            if not pending:
                return
            future = done.get()
            yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()


def _with_progress(
    finished: Iterator[tuple[range, T]], trials: int, bar: Bar
) -> Iterator[tuple[range, T]]:
    done = 0
    for share, result in finished:
        yield share, result
        done += len(share)
        if bar.is_due():
            bar.show(f"{trials:,} trials", done / trials)
