"""What every statistical test shares: its arguments, its parts and the evidence that it returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from inspect import cleandoc
from typing import Any, ParamSpec

from montmort import ledger
from montmort.errors import InvalidArgument
from montmort.evidence import Evidence, Finding, Outcome
from montmort.exhibits import Exhibit
from montmort.testing.statistics.bounds import POWER
from montmort.text import printable

_MOST_OBJECTIONS = 4  # one fault often trips many checks, and the first say it best
_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True)
class Account:
    """What a reader is told of one part: its bounds and reach, as words, data and pictures.

    `caught` lists faults that the part would have caught with chance POWER.
    """

    text: str
    details: Mapping[str, object] = field(default_factory=dict)
    exhibits: Sequence[Exhibit] = ()
    caught: Sequence[str] = ()


@dataclass(frozen=True)
class Part:
    """One check within a test. It passed if it has no objections, nor a `refusal` to pass."""

    objections: Sequence[str]
    could_fail: bool = True
    account: Callable[[], Account] = lambda: Account("")
    refusal: str = ""

    @classmethod
    def note(cls, text: str, **details: object) -> "Part":
        """No check, but a sentence for the account of a pass."""
        return cls([], False, lambda: Account(text, details))

    def quiet(self) -> "Part":
        """This check as a further one, which adds nothing to the account of a pass."""
        return Part(self.objections, False)


NO_OBJECTION = Part([], could_fail=False)


class SampleEvidence(Evidence):
    """The outcome of a statistical test, described only when someone reads it.

    It fails if any part objects, and is `otherwise` if none does.
    """

    def __init__(
        self,
        claimed: str,
        parts: Sequence[Part],
        n: int,
        alpha: float,
        otherwise: Outcome = "passed",
    ) -> None:
        self.objections = [each for part in parts for each in part.objections][:_MOST_OBJECTIONS]
        if not self.objections and (refusals := [part.refusal for part in parts if part.refusal]):
            raise InvalidArgument(refusals[0])
        if not self.objections and not any(part.could_fail for part in parts):
            raise InvalidArgument(
                f"a sample of {n:,} is too small, or too coarsely rounded, to test at alpha = "
                f"{alpha:g} that {claimed}: short of wild values, the test could not have failed. "
                "Draw more samples, or raise alpha"
            )
        self.outcome = "failed" if self.objections else otherwise
        self.claimed, self.parts, self.n, self.false_alarm = claimed, parts, n, alpha
        ledger.spend(alpha)

    def finding(self) -> Finding:
        return self._finding

    @cached_property
    def _finding(self) -> Finding:
        accounts = [part.account() for part in self.parts]
        sentences = self.objections or [account.text for account in accounts if account.text]
        if not self.objections and (caught := [each for told in accounts for each in told.caught]):
            sentences.append(
                f"with probability {POWER:.0%} or more, the test would have caught "
                f"{'any of these: ' if len(caught) > 1 else ''}{'; '.join(caught)}"
            )
        details = {key: value for account in accounts for key, value in account.details.items()}
        return Finding(
            kind="simulation",
            outcome=self.outcome,
            claimed=self.claimed,
            found=" ".join(capitalised(text) + "." * (text[-1] != "?") for text in sentences),
            false_alarm=self.false_alarm,
            exhibits=[exhibit for account in accounts for exhibit in account.exhibits],
            details={"samples": self.n, "alpha": self.false_alarm, **details},
        )

    def require(self) -> "SampleEvidence":
        __tracebackhide__ = True
        if not self.passed:
            lines = [
                f"It is not so that {self.claimed}:",
                *(f"  {objection}" for objection in self.objections),
                f"Correct code fails this test with probability at most {self.false_alarm:g}.",
            ]
            raise AssertionError(printable("\n".join(lines)))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Finding.finding, (self.finding(),)


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def assertion(
    name: str, test: Callable[_Arguments, SampleEvidence], example: str
) -> Callable[_Arguments, SampleEvidence]:
    """A test as an assertion, documented by the test's own text and an example of its own."""

    @wraps(test)
    def asserted(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> SampleEvidence:
        __tracebackhide__ = True
        return test(*args, **kwargs).require()

    asserted.__name__ = asserted.__qualname__ = name
    text = cleandoc(test.__doc__ or "").partition(">>>")[0]
    summary = f"Raise AssertionError unless `{test.__name__}` passes, and return its evidence."
    asserted.__doc__ = f"{summary}\n\n{text.strip()}\n\n{cleandoc(example)}"
    return asserted
