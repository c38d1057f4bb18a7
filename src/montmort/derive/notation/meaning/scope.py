"""What the letters of one formula stand for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.confinement import Confinement
from montmort.derive.notation.meaning.products import is_bracketed
from montmort.derive.notation.source.pieces import Piece
from montmort.derive.notation.source.tree import Tree, factors_in, is_a


class Definition(NamedTuple):
    parameters: tuple[str, ...]
    body: Tree


@dataclass
class Scope:
    integers: set[str] = field(default_factory=set)
    # The letters that a sum, a product or a limit binds, and those that come after a d.
    indices: set[str] = field(default_factory=set)
    differentials: set[str] = field(default_factory=set)
    sequences: set[str] = field(default_factory=set)
    # The names that stand somewhere with no bracket after them.
    unbracketed: set[str] = field(default_factory=set)
    # The subscripts of each letter, with "" for none.
    subscripts: dict[str, set[str]] = field(default_factory=dict)
    # A function of which nothing is known has None. `S_` is the key of a defined S_n.
    functions: dict[str, Definition | None] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    random: dict[str, Any] = field(default_factory=dict)
    events: set[str] = field(default_factory=set)
    confinement: Confinement = field(default_factory=Confinement)

    def confined(self, value: Expr, definition: Definition | None, arguments: list[Expr]) -> Expr:
        if definition is None:
            return value
        parameters = map(self.symbol, definition.parameters)
        return self.confinement.confined(value, dict(zip(parameters, arguments, strict=True)))

    def symbol(self, name: str) -> Expr:
        kind = "integer" if name in self.integers else "real"
        return sp.Symbol(name, **{kind: True})

    def sequence(self, letter: str) -> Expr:
        """SymPy would take x_i for a part of the number x, were both named x."""
        return sp.IndexedBase(letter + "_" * ("" in self.subscripts.get(letter, ())), real=True)

    def survey(self, trees: list[Tree]) -> None:
        """Find the indices, which are integers as their ends are, and then the sequences."""
        factors = factors_in(*trees)
        for factor in factors:
            if is_a(atom := factor.atom, "OPERATOR"):
                self.indices |= (bound := set(indices_of(factor)))
                if atom.value != "lim":
                    self.integers.update(bound, _plain_ends(factor))
            elif is_a(factor.atom, "fraction"):
                top, bottom = (part.pieces for part in factor.atom.children[1:])
                if top[0] == bottom[0] and top[0].value in ("d", "partial"):
                    self.differentials |= {x.value for x in bottom if x.type == "LETTER"} - {top[0]}
        for tree in trees:
            self.differentials |= {p.value for p in tree.pieces if p.type == "DIFFERENTIAL"}
            for row in (term.children for term in tree.find_data("term")):
                alone = (x for x, after in zip_longest(row, row[1:]) if not is_bracketed(after))
                self.unbracketed.update(x.name for x in alone if isinstance(x, Tree))
        self.find_sequences(factors)

    def find_sequences(self, factors: list[Tree]) -> None:
        for factor in factors:
            if is_a(factor.atom, "LETTER"):
                self._note_subscript(factor)

    def _note_subscript(self, factor: Tree) -> None:
        pieces = below.pieces if (below := factor.below) else []
        self.subscripts.setdefault(factor.stem, set()).add("".join(pieces))
        letters = [each.value for each in pieces if each.type == "LETTER"]
        counts = len(letters) == 1 and letters[0] in self.integers and "(" not in pieces
        if counts or self.indices.intersection(letters) or any(p.type == "SIGN" for p in pieces):
            self.sequences.add(factor.stem)
            self.integers.update(letters)


def indices_of(operator: Tree) -> list[Piece]:
    """The letters that are bound by `k = 0`, `i, j = 1`, `0 < k < n` or `n -> oo` beneath."""
    if not operator.below:
        return []
    *others, last = operator.below.children
    atoms = (each.sole for each in [*others, last.sides[len(last.sides) == 3]])
    return [atom for atom in atoms if is_a(atom, "LETTER")]


def _plain_ends(operator: Tree) -> Iterator[str]:
    """The letters of ends such as n or n - 1."""
    for script in filter(None, [operator.below, operator.above]):
        for end in script.children[-1].sides:
            atoms = [term.sole for term in end.children if is_a(term, "term")]
            if all(isinstance(atom, Piece) for atom in atoms):
                yield from (atom.value for atom in atoms if atom.type == "LETTER")
