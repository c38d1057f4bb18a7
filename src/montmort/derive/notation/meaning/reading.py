"""What the readers of single constructs may ask of the reader of expressions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.products import Operand
from montmort.derive.notation.meaning.scope import Definition, Scope
from montmort.derive.notation.source.tree import Row, Tree


@dataclass
class Tally:
    """Terms and random variables read so far. Definitions can make the terms very many."""

    terms: int = 0
    random: int = 0


class Reading(Protocol):
    @property
    def scope(self) -> Scope: ...
    @property
    def tally(self) -> Tally: ...
    @property
    def values(self) -> Mapping[str, Expr]: ...
    def number(self, node: Any) -> Expr: ...
    def operands(self, row: Row) -> list[Operand]: ...
    def scripted(self, value: Expr, factor: Tree) -> Expr: ...
    def declared_event(self, factor: Tree) -> Expr | None: ...
    def defined(self, definition: Definition, arguments: list[Expr], place: Tree) -> Expr: ...
