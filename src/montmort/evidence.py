"""What the four witnesses have in common."""

import inspect
from abc import ABCMeta, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MethodType
from typing import TYPE_CHECKING, Literal, TypeVar, cast

from montmort import unread
from montmort.display import Displayed
from montmort.errors import Undecided
from montmort.exhibits import Exhibit

Kind = Literal["derivation", "value", "enumeration", "simulation"]
Outcome = Literal["passed", "failed", "undecided", "cited"]
E = TypeVar("E", bound="Evidence")

# To ask for one of these is to read the evidence. To build on a step's `rhs` is not.
_TELLING = frozenset(
    {"outcome", "finding", "found", "details", "exhibits", "objections"}
    | {"steps", "failure", "status", "counterexample", "leftover", "limit", "failure_offset"}
)


def as_unread(evidence: E) -> E:
    """For a function that looks at its evidence before returning it: the caller has yet to."""
    unread.note(evidence)
    return evidence


def _read(evidence: E) -> E:
    unread.pending.pop(id(evidence), None)
    return evidence


class _Noted(ABCMeta):
    if not TYPE_CHECKING:

        def __call__(cls, *arguments, **keywords):
            made = super().__call__(*arguments, **keywords)
            return made if cls._is_lazy else as_unread(made)

        @property
        def __signature__(cls):
            """The class's own, which `help` would otherwise take from `__call__`."""
            return inspect.signature(MethodType(cls.__init__, cls))


class Evidence(Displayed, metaclass=_Noted):
    """What a check returns. Its `outcome` is "passed", "failed", "undecided" or "cited".

    It is true in an `if` or an `assert` only when it passed, and raises `Undecided` when nothing
    was decided. Evidence that did not pass, and that nobody yields, asserts or looks at, fails the
    claim or the pytest test that made it.

    >>> evidence = mm.rounds_to("1/3", "0.34")
    >>> evidence.outcome, bool(evidence)
    ('failed', False)
    """

    outcome: Outcome
    _is_lazy = False  # Whether to ask for the outcome is to set off the check.

    @abstractmethod
    def finding(self) -> "Finding":
        """Describe this for a reader, as plain data.

        >>> mm.rounds_to("1/3", "0.33").finding().found
        'it is 0.3333333333'
        """

    @property
    def passed(self) -> bool:
        """The same as `bool(evidence)`.

        >>> mm.compare(1, "<", 2).passed
        True
        """
        if self.outcome in ("undecided", "cited"):
            raise Undecided(str(self))
        return self.outcome == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        finding = self.finding()
        return f"{finding.outcome.upper()}: {finding.claimed}\n{finding.found}"

    if not TYPE_CHECKING:

        def __getattribute__(self, name):
            value = object.__getattribute__(self, name)
            if unread.pending and name in _TELLING:
                unread.pending.pop(id(self), None)
            # A description is made for a reader, and so needs no reading in its turn.
            return (lambda: _read(value())) if name == "finding" else value


@dataclass(frozen=True, kw_only=True, repr=False)
class Finding(Evidence):
    """Evidence as plain data, which can cross processes and be written as JSON.

    `claimed` never depends on the seed. `false_alarm` bounds the chance that the outcome is not
    the expected one although the claim's author is right. `details` holds JSON values. `premise`
    marks what an argument presupposes, which is evidence neither for its statement nor against.
    """

    kind: Kind
    outcome: Outcome
    claimed: str
    found: str
    false_alarm: float = 0.0
    exhibits: Sequence[Exhibit] = ()
    details: Mapping[str, object] = field(default_factory=dict)
    premise: bool = False

    def finding(self) -> "Finding":
        return self

    @property
    def citations(self) -> Sequence[str]:
        """The steps that it takes on trust."""
        return cast(Sequence[str], self.details.get("cited", ()))

    @property
    def has_wrong_step(self) -> bool:
        """Whether a derivation failed on the way, which says nothing against its conclusion."""
        return self.outcome == "failed" and self.details.get("conclusion_refuted") is False
