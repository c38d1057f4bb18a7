"""Gather what a domain says of each random variable, and then make the variables."""

from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.domain.clauses import Clause
from montmort.derive.notation.domain.laws import law_in
from montmort.derive.notation.meaning.products import atom_of
from montmort.derive.notation.meaning.reading import Reading
from montmort.derive.notation.meaning.scope import Scope, full_name, lone_letter, stem
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.syntax import (
    Tree,
    is_piece,
    named,
    pieces_of,
    row_of,
    script,
    sole,
)
from montmort.derive.probability.notation.operators import independent
from montmort.derive.probability.notation.variables import family, iid, variable

_RANDOM = {"random", "iid", "independent", "event"}
_MOMENTS = {"Expect": "mean", "E": "mean", "Var": "variance"}


@dataclass
class _Described:
    place: Tree
    options: dict[str, Any] = field(default_factory=dict)
    shift: Expr = sp.S.Zero
    size: Expr = None
    is_iid: bool = False


class RandomVariables:
    """A family X_1 .. X_n has the key `X_`."""

    def __init__(self, reader: Reading) -> None:
        self.reader, self.scope = reader, reader.scope
        self._described: dict[str, _Described] = {}
        self._independent: list[list[str]] = []
        self._conditions: list[Expr] = []

    def declare(self, clause: Clause) -> bool:
        """Take a clause that makes its subjects random. False if it is of another kind."""
        chains = list(clause.each_condition())
        subjects = clause.subjects or [each.children[0] for each in chains]
        if clause.condition and set(clause.relations) == {"perp"}:
            self._independent.append([self._key(x) for x in clause.condition.children[::2]])
            return True
        if chains and clause.relations in (["="], ["<"]) and all(map(_moment, subjects)):
            for chain in chains:
                self._set_moment(chain)
            return True
        if clause.relations != ["sim"] and not clause.words & _RANDOM:
            return False
        keys = self._keys(subjects)
        for key in keys:
            self._described[key].is_iid |= bool(clause.words & {"iid", "independent"})
            if clause.relations == ["sim"]:
                law, self._described[key].shift = law_in(self.reader, chains[0].children[2])
                self._set(key, "law", law)
        if "iid" in clause.words and len(keys) > 1 and clause.relations != ["sim"]:
            raise Unreadable("give these a law, or name them as X_1, ..., X_n", subjects[0])
        if clause.words & {"iid", "independent"} and len(keys) > 1:
            self._independent.append(keys)
        self.scope.events.update(keys if "event" in clause.words else [])
        return clause.relations in ([], ["sim"])

    def bound(self, chain: Tree) -> bool:
        r"""Take X \ge 0, 0 \le X \le 1 or X \in [0, 1]. False if it is about something else."""
        sides, signs = chain.children[::2], [each.value for each in chain.children[1::2]]
        keys = [_key_of(letter, self.scope) if (letter := lone_letter(x)) else "" for x in sides]
        place = next((i for i, key in enumerate(keys) if key in self._described), None)
        if place is None or not named(chain, "chain"):
            return False
        ends = {}
        if signs == ["in"] and named(interval := sole(sides[1]), "bracket"):
            if interval.children[0].value == "[" and len(interval.children[1].children) == 2:
                ends = dict(enumerate(map(self.reader.number, interval.children[1].children)))
                ends = ends if interval.children[-1].value == "]" or ends[1] is sp.oo else {}
        elif set(signs) in ({"<="}, {">="}) and len(sides) <= 2 + (place == 1):
            others = ((i, side) for i, side in enumerate(sides) if i != place)
            ends = {
                int((i > place) == (signs[0] == "<=")): self.reader.number(x) for i, x in others
            }
        if not ends or sum(key in self._described for key in keys) > 1:
            raise Unreadable(r"a random variable's range is read only with \le or \ge", chain)
        options = self._described[keys[place]].options
        known = options.get("between", (-sp.oo, sp.oo))
        options["between"] = tuple(ends.get(i, known[i]).doit() for i in (0, 1))
        return True

    def make(self, sizes: list[Expr]) -> list[Expr]:
        """Put the variables in the scope, and give their conditions. `sizes` are the sums' ends."""
        made = {}
        for key, each in self._described.items():
            # A shifted law is that of X' + 1, say.
            name = key.removesuffix("_") + "prime" * bool(each.shift)
            if not key.endswith("_"):
                made[key] = variable(name, **each.options)
                self.scope.random[key] = made[key] + each.shift
                continue
            if each.size is None and len(sizes) != 1:
                raise Unreadable(r"say how many there are, as in X_1, \dots, X_n", each.place)
            size = sizes[0] if each.size is None else each.size
            made[key] = (iid if each.is_iid else family)(name, size, **each.options)
            self.scope.random[key] = _member(made[key], each.shift, each.place)
        together = [independent(*(made[key] for key in keys)) for keys in self._independent]
        return [*self._conditions, *together]

    def _key(self, node: Tree) -> str:
        if (letter := lone_letter(node)) is None:
            raise Unreadable("the name of a random variable is expected here", node)
        key = _key_of(letter, self.scope)
        self._described.setdefault(key, _Described(node))
        return key

    def _keys(self, subjects: list[Tree]) -> list[str]:
        if not any(is_piece(sole(each), "DOTS") for each in subjects):
            return [self._key(each) for each in subjects]
        start, end = lone_letter(subjects[0]), lone_letter(subjects[-1])
        ends = [script(each, "below") for each in (start, end) if each]
        if (
            not (start and end and all(ends))
            or stem(start) != stem(end)
            or pieces_of(ends[0]) != ["1"]
        ):
            raise Unreadable(r"a family is read only as X_1, \dots, X_n", subjects[0])
        described = self._described.setdefault(f"{stem(start)}_", _Described(subjects[0]))
        described.size = self.reader.number(ends[1]).doit()
        return [f"{stem(start)}_"]

    def _set(self, key: str, option: str, value: Any) -> None:
        described = self._described[key]
        if described.options.setdefault(option, value) != value:
            raise Unreadable(f"the {option} of this variable is stated twice", described.place)

    def _set_moment(self, chain: Tree) -> None:
        subject, sign, stated = chain.children
        option, name = _moment(subject) or ("", subject)
        key, value = self._key(name), self.reader.number(stated).doit()
        if sign.value == "<":
            if value is not sp.oo:
                raise Unreadable("name this moment with =, and then bound the name", sign)
            value = sp.Symbol(f"{option[0]}_{key.rstrip('_')}", real=True)
        self._set(key, option, value)
        if option == "variance" and not value.is_nonnegative:
            self._conditions.append(value >= 0)


def _member(members: Any, shift: Expr, place: Tree) -> Any:
    def at(*indices: Expr) -> Expr:
        if len(indices) != 1:
            raise Unreadable("a member of this family has one index", place)
        return members[indices[0].doit()] + shift

    return at


def _key_of(letter: Tree, scope: Scope) -> str:
    below = script(letter, "below")
    is_member = below is not None and stem(letter) in scope.sequences
    return (
        f"{stem(letter)}_" if is_member and is_piece(sole(below), "LETTER") else full_name(letter)
    )


def _moment(node: Tree) -> tuple[str, Tree] | None:
    """The kind and the variable of E[X] or Var(X)."""
    row = row_of(node)
    if len(row) != 2 or not isinstance(name := sole(row[0]), str) or name not in _MOMENTS:
        return None
    argument = Tree("sum", [Tree("term", row[1:])])
    if named(atom_of(row[1]), "bracket") and sole(row[1]) and atom_of(row[1]).children[0] in "([":
        argument = Tree("items", atom_of(row[1]).children[1:-1])
    elif is_piece(name, "LETTER"):
        return None
    return (_MOMENTS[name], argument) if lone_letter(argument) else None
