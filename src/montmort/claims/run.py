"""Check many claims, on every core."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path

from montmort import ledger
from montmort.claims.check import Result, Verdict, check, failure
from montmort.claims.define import Claim
from montmort.claims.discovery.find import Topic, load
from montmort.claims.discovery.importing import beside
from montmort.cores import spread
from montmort.errors import InvalidArgument


@dataclass(frozen=True, eq=False)
class Checked:
    topic: Topic
    name: str
    result: Result

    @property
    def claim(self) -> Claim:
        return self.topic.claims[self.name]


@dataclass(frozen=True)
class Run:
    seed: int
    scale: int
    claims: Sequence[Checked]

    @property
    def passed(self) -> bool:
        return bool(self.claims) and all(each.result.as_expected for each in self.claims)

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
    executor: Executor | None = None,
    on_checked: Callable[[Checked], None] = lambda _: None,
) -> Run:
    """`scale` multiplies the trials of every simulation, and `executor` carries them out."""
    jobs = [(topic.path, name, seed, scale, executor) for topic, name in found]
    claims = []
    # An executor cannot be sent to another process, and already spreads the work.
    with contextlib.closing(spread(_check, jobs, parallel=executor is None)) as outcomes:
        for (topic, name), outcome in zip(found, outcomes, strict=True):
            try:
                result = outcome()
            except Exception as error:  # Its process died, or could not send the result back.
                result = failure(topic.claims[name], error)
            claims.append(Checked(topic, name, result))
            on_checked(claims[-1])
    return Run(seed, scale, claims)


def _check(path: Path, name: str, seed: int, scale: int, executor: Executor | None) -> Result:
    from montmort.simulate import settings

    topic = load(path)
    if topic.loaded and name not in topic.claims:
        raise InvalidArgument(f"{path.name} makes other claims when it is imported again")
    ledger.drain()
    with beside(path), settings(scale=scale, executor=executor, progress=False):
        result = check(topic.claims[name if topic.loaded else "import"], name, seed)
    return replace(result, spent=ledger.drain())
