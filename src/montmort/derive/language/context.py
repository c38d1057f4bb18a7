"""What the lower layers may ask of the place where a term stands. `prover.Region` answers."""

from typing import Any, NamedTuple, Protocol, Self

from montmort.derive.language.facts import Fact, Signs
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import Term
from montmort.derive.language.work import Work


class Form(NamedTuple):
    """A normal form, and the terms whose signs would have taken it further."""

    ratio: Ratio
    questions: tuple[Term, ...]


class Context(Protocol):
    work: Work
    empty: bool
    solved: dict[Term, Term]
    # What is known of a sum or an integral here, kept since it is costly to find.
    worked_out: dict[Term, Any]

    def form(self, term: Term) -> Form: ...
    def normal(self, term: Term) -> Ratio: ...
    def holds(self, term: Term, signs: Signs, depth: int = 0) -> bool: ...
    def signs(self, term: Term, depth: int = 0) -> Signs: ...
    def is_defined(self, term: Term, depth: int = 0) -> bool: ...
    def is_whole(self, term: Term) -> bool: ...
    def fresh(self, *terms: Term, integer: bool = False) -> Term: ...
    def roots(self, term: Term, x: Term, approximate: bool = False) -> list[Term]: ...
    def about(self, term: Term) -> Self: ...
    def assuming(self, *facts: Fact) -> Self: ...
