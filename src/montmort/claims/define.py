"""What a claim is."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from montmort.claims.places import Place
from montmort.display import Displayed
from montmort.errors import InvalidArgument
from montmort.evidence import Evidence
from montmort.exhibits import Exhibit
from montmort.parameters import out_of_range, shown

if TYPE_CHECKING:
    from montmort.claims.checked import Checked

Expectation = Literal["holds", "conditional", "refuted", "undecided"]

# The module that shows each extra to be installed.
EXTRAS = {"forests": "sklearn", "dask": "distributed"}


@dataclass(frozen=True)
class Remark:
    reason: str


def remark(reason: str) -> Remark:
    """Yield this alone where there is nothing to compute, or beside evidence as a note.

    `reason` is a sentence, which the report shows.

    >>> @mm.claim("Montmort posed the matching problem in 1708")
    ... def history():
    ...     yield mm.remark("This is history, so there is nothing to compute.")
    """
    if not isinstance(reason, str) or not reason.strip():
        raise out_of_range("reason", reason, "a sentence")
    return Remark(reason)


@dataclass(frozen=True)
class Presupposed:
    evidence: Evidence


def premise(evidence: Evidence) -> Presupposed:
    """Yield this for what an argument presupposes, such as that its example is an example.

    If `evidence` fails or is undecided, the claim is an error, and never refuted. Premises alone
    do not make a claim hold.

    >>> @mm.claim("Voters who are mostly wrong gain by voting", expect="refuted")
    ... def poor_voters():
    ...     yield mm.premise(mm.compare("0.4", "<", "1/2", "these voters are mostly wrong"))
    ...     yield mm.compare(mm.majority(voters=11, p="0.4"), ">", "0.4")
    """
    if not isinstance(evidence, Evidence):
        raise InvalidArgument(
            f"a premise is evidence, such as compare(a, '<', b), not {shown(evidence)}"
        )
    return Presupposed(evidence)


Yielded = Evidence | Presupposed | Exhibit | Remark
Argument = Callable[..., Iterable[Yielded] | Yielded]


@dataclass(eq=False, kw_only=True)
class Claim(Displayed):
    """A statement, and the function that yields the evidence for or against it.

    One from a document has an `origin` there. For a formula, `place_of` finds a position in it.
    """

    statement: str
    argument: Argument
    sources: tuple[str, ...]
    expect: Expectation
    requires: str | None
    corrects: "Claim | None"
    qualifies: "Claim | None"
    origin: Place | None = None
    place_of: Callable[[int | None], Place] | None = None

    def check(self, seed: int | None = None) -> "Checked":
        """Check it here and now, as in a notebook's cell. `seed` is fresh unless it is given.

        The answer is true if the verdict is the expected one.

        >>> @mm.claim("A third is about 0.33")
        ... def third():
        ...     yield mm.rounds_to("1/3", "0.33")
        >>> third.check()
        holds: A third is about 0.33
        """
        from montmort.claims.checked import alone

        return alone(self, seed)

    @property
    def prose(self) -> str:
        return inspect.getdoc(self.argument) or ""

    @property
    def place(self) -> tuple[Path | None, int]:
        """The file and line of its function."""
        if self.origin:
            return self.origin.path.absolute(), self.origin.line
        code = getattr(self.argument, "__code__", None)
        return (Path(code.co_filename), code.co_firstlineno) if code else (None, 1)


@dataclass(frozen=True)
class Topic:
    """One file of claims. Its docstring gives the title and the introduction."""

    path: Path
    title: str
    introduction: str
    claims: dict[str, Claim]
    loaded: bool = True
    has_code: bool = True


def claim(
    statement: str,
    sources: Iterable[str] = (),
    expect: Expectation = "holds",
    *,
    requires: str | None = None,
    corrects: Claim | None = None,
    qualifies: Claim | None = None,
) -> Callable[[Argument], Claim]:
    """Make a claim of a function that yields evidence. This runs nothing and registers nothing.

    `statement` is what is claimed, and `expect` the verdict that passes. The function may take
    `rng`. `sources` names the statements that it settles, and `requires` an extra without which
    it is skipped. `corrects` is a refuted claim that this one puts right; `qualifies` is one that
    only lacked a condition.

    >>> @mm.claim("Nobody gets their own coat back 36.8% of the time")
    ... def coats():
    ...     yield mm.rounds_to(mm.FixedPoints(n=52).pmf(0), "36.8%")
    """
    if not isinstance(statement, str) or not statement.strip():
        raise out_of_range("statement", statement, 'a sentence, as in @claim("...")')
    names = (sources,) if isinstance(sources, str) else tuple(sources)
    if not all(isinstance(name, str) for name in names):
        raise out_of_range("sources", names, "a list of names")
    if expect not in get_args(Expectation):
        raise out_of_range("expect", expect, f"one of {', '.join(get_args(Expectation))}")
    if requires is not None and requires not in EXTRAS:
        raise out_of_range("requires", requires, f"one of {', '.join(EXTRAS)}")
    for other in (corrects, qualifies):
        if other is not None and not (isinstance(other, Claim) and other.expect == "refuted"):
            raise InvalidArgument('corrects and qualifies take a claim with expect="refuted"')

    return lambda argument: Claim(
        statement=statement,
        argument=argument,
        sources=names,
        expect=expect,
        requires=requires,
        corrects=corrects,
        qualifies=qualifies,
    )
