"""A claim together with its result."""

from dataclasses import dataclass
from pathlib import Path

from montmort.claims.check import Result, Verdict, check
from montmort.claims.define import Claim, Topic
from montmort.claims.seeds import fresh_seed
from montmort.display import Displayed
from montmort.parameters import count
from montmort.text import printable


@dataclass(frozen=True, eq=False, repr=False)
class Checked(Displayed):
    topic: Topic
    name: str
    result: Result
    seed: int

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    def __bool__(self) -> bool:
        return self.result.as_expected

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {self.claim.statement}"]
        if self.result.as_expected:
            lines += (f"Cited:   {each}" for each in self.result.citations)
        else:
            lines += [self.result.explanation(), f"Seed:    {self.seed}"]
        return printable("\n".join(lines))

    @property
    def claim(self) -> Claim:
        return self.topic.claims[self.name]


def alone(claim: Claim, seed: int | None) -> Checked:
    """Check one claim in this process."""
    seed = fresh_seed() if seed is None else count("seed", seed, maximum=2**128)
    name = getattr(claim.argument, "__name__", "claim")
    topic = Topic(claim.place[0] or Path(), "", "", {name: claim})
    return Checked(topic, name, check(claim, name, seed), seed)
