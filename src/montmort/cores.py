"""Spread jobs of pure Python over the machine's cores."""

import contextlib
import functools
import itertools
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Container, Generator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
Job = tuple[Any, ...]
Setting = Callable[[], contextlib.AbstractContextManager[object]]

# Windows can wait on no more pipes than about this at once.
_MOST_WORKERS = 60
# Enough of them to repay the start of a process.
_FEWEST_JOBS = 25


class ProcessEnded(Exception):
    """A job ended the process that was running it."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shared_out(jobs: Sequence[T]) -> list[Sequence[T]]:
    """Short jobs that can see nothing of each other, as one group for each core."""
    size = max(_FEWEST_JOBS, -(-len(jobs) // usable_cores()))
    return [jobs[i : i + size] for i in range(0, len(jobs), size)]


def spread(
    function: Callable[..., T],
    groups: Sequence[Sequence[Job]],
    setting: Setting = contextlib.nullcontext,
    slow: Container[int] = (),
) -> Generator[Callable[[], T], None, None]:
    """For each job in order, a call that gives `function(*job)`. Closing this ends the workers.

    Each group runs in order in a new process of its own, so what a job can see of the others does
    not depend on timing or on the number of cores. If a job ends the process, its call raises
    ProcessEnded, and the rest of its group goes on in another. A process works within `setting()`.
    The groups whose positions are in `slow` start first, lest they be left running alone.
    """
    from multiprocessing.connection import wait

    method = "fork" if _can_fork() else "spawn"
    places = itertools.count()
    numbered = [deque((next(places), job) for job in group) for group in groups]
    order = sorted(range(len(groups)), key=lambda position: position not in slow)
    waiting = deque(numbered[position] for position in order if groups[position])
    work = functools.partial(_work, function, setting)
    replies: dict[int, bytes] = {}
    workers: list[_Worker] = []
    try:
        for place in range(next(places)):
            while place not in replies:
                while waiting and len(workers) < min(usable_cores(), _MOST_WORKERS):
                    workers.append(_Worker(method, work, waiting.popleft()))
                # A dead worker's own children may hold its pipe open, hence the timeout.
                wait([worker.pipe for worker in workers], timeout=1)
                for worker in [each for each in workers if not each.collect(replies)]:
                    workers.remove(worker)
                    if worker.jobs:
                        waiting.appendleft(worker.jobs)
            yield functools.partial(_opened, replies.pop(place))
    finally:
        for worker in workers:
            worker.end(patience=0)


class _Worker:
    def __init__(self, method: str, work: Callable[..., None], jobs: deque[tuple[int, Job]]):
        import multiprocessing

        context: Any = multiprocessing.get_context(method)
        self.jobs = jobs
        self.pipe, theirs = context.Pipe(duplex=False)
        self.process = context.Process(target=work, args=([job for _, job in jobs], theirs))
        with theirs:
            self.process.start()

    def collect(self, replies: dict[int, bytes]) -> bool:
        """Take the replies that have come, and say whether more may follow."""
        try:
            is_alive = self.process.is_alive()
            while self.jobs and self.pipe.poll():
                reply = self.pipe.recv_bytes()
                replies[self.jobs.popleft()[0]] = reply
        except (EOFError, OSError):
            is_alive = False
        if is_alive and self.jobs:
            return True
        status = self.end(patience=1)
        if self.jobs:
            how = f"exit status {status}" if status >= 0 else f"signal {-status}"
            ended = ProcessEnded(f"it ended its process, with {how}")
            replies[self.jobs.popleft()[0]] = pickle.dumps((None, ended))
        return False

    def end(self, patience: float) -> int:
        self.process.join(patience)
        self.process.kill()
        self.process.join()
        self.pipe.close()
        return int(self.process.exitcode)


def _opened(reply: bytes) -> Any:
    value, error = pickle.loads(reply)
    if error:
        raise error
    return value


def _work(
    function: Callable[..., object], setting: Setting, jobs: Sequence[Job], pipe: "Connection"
) -> None:
    """Ctrl-C is the parent's to handle, and if the parent is killed the worker must not linger."""
    import multiprocessing

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()
    with setting():
        for job in jobs:
            try:
                reply = pickle.dumps((function(*job), None))
            except Exception as error:
                reply = pickle.dumps((None, error))
            pipe.send_bytes(reply)


def _can_fork() -> bool:
    """A fork saves importing everything again, but could copy a lock that another thread holds."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    with contextlib.suppress(OSError), warnings.catch_warnings(action="ignore"):
        # OpenBLAS retires its threads at a fork. Those that remain, such as OpenMP's, are unsafe.
        if not (child := os.fork()):
            os._exit(0)
        os.waitpid(child, 0)
        return len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208
    return False
