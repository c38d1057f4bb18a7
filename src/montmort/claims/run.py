"""Check many claims, on every core."""

import contextlib
import functools
import importlib
import itertools
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from montmort import ledger
from montmort.claims.check import Result, Verdict, check, failure
from montmort.claims.checked import Checked
from montmort.claims.cluster import executor_at
from montmort.claims.define import Topic
from montmort.claims.discovery.find import load
from montmort.claims.discovery.importing import beside
from montmort.cores import shared_out, spread, usable_cores
from montmort.errors import InvalidArgument


@dataclass(frozen=True)
class Run:
    seed: int
    scale: int
    claims: Sequence[Checked]

    @property
    def passed(self) -> bool:
        return self.checked_something and not self.failures

    @property
    def failures(self) -> list[Checked]:
        return [each for each in self.claims if not each.result.as_expected]

    @property
    def checked_something(self) -> bool:
        """Remarks alone leave nothing to check, but a skipped claim does."""
        return set(self.verdicts) not in (set(), {"skipped"}, {"skipped", "remark"})

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(each.result.verdict for each in self.claims)

    @property
    def false_alarm(self) -> float:
        """By the union bound, which needs no independence between the tests."""
        return min(1.0, math.fsum(each.result.false_alarm for each in self.claims))


def run(
    found: Sequence[tuple[Topic, str]],
    *,
    seed: int,
    scale: int = 1,
    scheduler: str | None = None,
    on_checked: Callable[[Checked], None] = lambda _: None,
) -> Run:
    """`scale` multiplies the trials of every simulation, and Dask's `scheduler` carries them out.

    Each file's claims run in order, in a process that runs no other file's. Those of a document
    with no code share nothing, and may use several processes.
    """
    with executor_at(scheduler):
        pass  # A cluster that cannot be used is refused once, and not by every claim.
    files = [list(each) for _, each in itertools.groupby(found, lambda entry: entry[0].path)]
    groups = [
        each for file in files for each in ([file] if file[0][0].has_code else shared_out(file))
    ]
    jobs = [[(topic.path, name, seed) for topic, name in group] for group in groups]
    slow = {i for i, group in enumerate(groups) if any(t.claims[x].requires for t, x in group)}
    if len(files) > usable_cores():
        importlib.import_module("montmort.testing.fit")  # Once, for all the workers that fork.
    claims = []
    with (
        tempfile.TemporaryDirectory(prefix="montmort-", ignore_cleanup_errors=True) as scratch,
        contextlib.closing(
            spread(_check, jobs, functools.partial(_setting, scale, scheduler, scratch), slow)
        ) as outcomes,
    ):
        for (topic, name), outcome in zip(found, outcomes, strict=True):
            try:
                result = outcome()
            except Exception as error:  # Its process died, or could not send the result back.
                result = failure(topic.claims[name], error)
            claims.append(Checked(topic, name, result, seed))
            on_checked(claims[-1])
    return Run(seed, scale, claims)


@contextlib.contextmanager
def _setting(scale: int, scheduler: str | None, scratch: str) -> Iterator[None]:
    from montmort.simulate import settings

    with (
        ledger.counting_children(scratch),
        executor_at(scheduler) as executor,
        settings(scale=scale, executor=executor, progress=False),
    ):
        yield


def _check(path: Path, name: str, seed: int) -> Result:
    topic = load(path)
    if topic.loaded and name not in topic.claims:
        raise InvalidArgument(f"{path.name} makes other claims when it is imported again")
    ledger.drain()
    with beside(path):
        result = check(topic.claims[name if topic.loaded else "import"], name, seed)
    return replace(result, spent=ledger.drain())
