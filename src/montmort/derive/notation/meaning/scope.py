"""What the letters of one formula stand for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.source.pieces import Piece
from montmort.derive.notation.source.syntax import (
    Tree,
    factors_in,
    is_piece,
    named,
    pieces_of,
    row_of,
    script,
    sole,
)

_SUFFIXES = {"'": "prime", "*": "^*"}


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
    # The subscripts of each letter, with "" for none.
    subscripts: dict[str, set[str]] = field(default_factory=dict)
    # A function of which nothing is known has None. `S_` is the key of a defined S_n.
    functions: dict[str, Definition | None] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    random: dict[str, Any] = field(default_factory=dict)
    events: set[str] = field(default_factory=set)

    def symbol(self, name: str) -> Expr:
        return (
            sp.Symbol(name, integer=True) if name in self.integers else sp.Symbol(name, real=True)
        )

    def sequence(self, letter: str) -> Expr:
        """SymPy would take x_i for a part of the number x, were both named x."""
        return sp.IndexedBase(letter + "_" * ("" in self.subscripts.get(letter, ())), real=True)

    def survey(self, trees: Iterable[Tree]) -> None:
        """Find the indices, which are integers as their ends are, and then the sequences."""
        trees = list(trees)
        factors = factors_in(*trees)
        for factor in factors:
            if is_piece(atom := factor.children[0], "OPERATOR"):
                self.indices |= (bound := set(indices_of(factor)))
                if atom.value != "lim":
                    self.integers |= bound | _plain_ends(factor)
        for factor in factors:
            if is_piece(factor.children[0], "LETTER"):
                self._note_subscript(factor)
            elif named(factor.children[0], "fraction"):
                top, bottom = map(pieces_of, factor.children[0].children[1:])
                if top[0] == bottom[0] and top[0].value in ("d", "partial"):
                    self.differentials |= {x.value for x in bottom if x.type == "LETTER"} - {top[0]}
        for tree in trees:
            self.differentials |= {p.value for p in pieces_of(tree) if p.type == "DIFFERENTIAL"}

    def _note_subscript(self, factor: Tree) -> None:
        pieces = pieces_of(below) if (below := script(factor, "below")) else []
        self.subscripts.setdefault(stem(factor), set()).add("".join(pieces))
        letters = [each.value for each in pieces if each.type == "LETTER"]
        counts = len(letters) == 1 and letters[0] in self.integers and "(" not in pieces
        if counts or self.indices.intersection(letters) or any(p.type == "SIGN" for p in pieces):
            self.sequences.add(stem(factor))
            self.integers.update(letters)


def stem(factor: Tree) -> str:
    """A letter with its primes and stars."""
    marks = (each for each in factor.children if is_piece(each, "MARK", *_SUFFIXES))
    return str(factor.children[0]) + "".join(_SUFFIXES[each] for each in marks)


def full_name(factor: Tree) -> str:
    below = script(factor, "below")
    if below is None:
        return stem(factor)
    return f"{stem(factor)}_{','.join(''.join(pieces_of(each)) for each in below.children)}"


def lone_letter(node: Any) -> Tree | None:
    """The factor of a tree that is one letter, with at most a subscript, primes and stars."""
    row = row_of(node)
    if len(row) != 1 or not is_piece(row[0].children[0], "LETTER"):
        return None
    others = [each for each in row[0].children[1:] if not is_piece(each, "MARK", *_SUFFIXES)]
    return row[0] if len(others) == (script(row[0], "below") is not None) else None


def indices_of(operator: Tree) -> list[Piece]:
    """The letters that are bound by `k = 0`, `i, j = 1`, `0 < k < n` or `n -> oo` beneath."""
    below = script(operator, "below")
    *others, last = below.children if below else [None]
    sides = last.children[::2] if last is not None and last.data == "chain" else [last]
    atoms = map(sole, [*others, sides[len(sides) == 3]])
    return [atom for atom in atoms if is_piece(atom, "LETTER")]


def _plain_ends(operator: Tree) -> set[str]:
    """The letters of ends such as n or n - 1."""
    ends = (
        side
        for part in operator.children[1:]
        if not isinstance(part, Piece)
        for side in _sides(part)
    )
    plain = ([sole(term) for term in end.children if not isinstance(term, Piece)] for end in ends)
    return {
        atom.value
        for atoms in plain
        if all(isinstance(atom, Piece) for atom in atoms)
        for atom in atoms
        if atom.type == "LETTER"
    }


def _sides(part: Tree) -> list[Tree]:
    last = part.children[0].children[-1]
    return [
        each
        for each in (last.children[::2] if last.data == "chain" else [last])
        if each.data == "sum"
    ]
