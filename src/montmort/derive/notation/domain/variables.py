"""Gather what a domain says of each random variable, and then make the variables."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.domain.clauses import Clause
from montmort.derive.notation.domain.laws import law_in
from montmort.derive.notation.meaning.expressions import Reader
from montmort.derive.notation.meaning.scope import Scope
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.tree import Tree, factors_in, is_a
from montmort.derive.probability.notation.operators import independent
from montmort.derive.probability.notation.variables import MEMBER, family, iid, variable

_RANDOM = {"random", "iid", "independent", "event"}
_MOMENTS = {"Expect": "mean", "E": "mean", "Var": "variance"}


@dataclass
class _Described:
    place: Tree
    options: dict[str, Any] = field(default_factory=dict)
    shift: Expr = sp.S.Zero
    size: Expr = None
    is_iid: bool = False
    is_independent: bool = False
    # The i of each X_i that was described, and the options that differ with it.
    indices: dict[Expr, Tree] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)


class RandomVariables:
    """A family X_1 .. X_n has the key `X_`."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.scope = reader, reader.scope
        self._described: dict[str, _Described] = {}
        self._independent: list[list[str]] = []
        self._conditions: list[Expr] = []
        self.general_members: list[tuple[Expr, Expr, Tree]] = []

    def declare(self, clause: Clause) -> bool:
        """Take a clause that makes its subjects random. False if it is of another kind."""
        chains, subjects = clause.chains, clause.subjects
        if {sign.value for sign in clause.signs} == {"perp"}:
            keys = [self._key(x) for x in chains[-1].sides]
            if any(key.endswith("_") for key in keys):
                raise Unreadable("this may be said of each member or of all together", chains[0])
            self._independent.append(keys)
            return True
        is_finite = clause.signs == ["<"] and chains[0].sides[1].pieces == ["oo"]
        is_equation = {sign.value for sign in clause.signs} == {"="}
        described = [*subjects, *chains[0].sides[1:-1]] if is_equation else subjects
        moments = [moment for each in described if (moment := _moment(each, is_finite))]
        if (is_finite or is_equation) and len(moments) == len(described):
            if any(x.letter and self._is_defined(x.letter.name) for _, x in moments):
                return False
            for option, name in moments:
                self._set_moment(option, name, None if is_finite else chains[0].sides[-1])
            return True
        if clause.signs != ["sim"] and not clause.words & _RANDOM:
            return False
        keys = [self._family(clause)] if clause.has_dots else list(map(self._key, subjects))
        for key in keys:
            self._described[key].is_iid |= "iid" in clause.words
            self._described[key].is_independent |= "independent" in clause.words
            if clause.signs == ["sim"]:
                reader = self._reader(key, "law", stated := chains[0].sides[1])
                law, self._described[key].shift = law_in(reader, stated)
                self._set(key, "law", law)
        if "iid" in clause.words and len(keys) > 1 and clause.signs != ["sim"]:
            raise Unreadable("give these a law, or name them as X_1, ..., X_n", subjects[0])
        if clause.words & {"iid", "independent"} and len(keys) > 1:
            self._independent.append(keys)
        elif clause.words & {"iid", "independent"} and "_" not in keys[0]:
            raise Unreadable("name all the variables that are independent", subjects[0])
        self.scope.events.update(keys if "event" in clause.words else [])
        return clause.signs in ([], ["sim"])

    def bound(self, chain: Tree) -> bool:
        r"""Take X \ge 0, 0 \le X \le 1 or X \in [0, 1]. False if it is another condition."""
        sides, signs = chain.sides, [each.value for each in chain.signs]
        keys = [_key_of(letter, self.scope) if (letter := x.letter) else "" for x in sides]
        place = next((i for i, key in enumerate(keys) if key in self._described), None)
        if place is None or not is_a(chain, "chain"):
            return False
        ends: dict[int, Tree] = {}
        if signs == ["in"] and is_a(interval := sides[1].sole, "bracket"):
            if interval.children[0].value == "[" and len(interval.children[1].children) == 2:
                ends = dict(enumerate(interval.children[1].children))
                is_closed = interval.children[-1].value == "]" or ends[1].pieces == ["oo"]
                ends = ends if is_closed else {}
        elif set(signs) in ({"<="}, {">="}) and len(sides) <= 2 + (place == 1):
            others = ((i, side) for i, side in enumerate(sides) if i != place)
            ends = {int((i > place) == (signs[0] == "<=")): x for i, x in others}
        if not ends or sum(key in self._described for key in keys) > 1:
            return False
        key = self._key(sides[place])
        known = list(self._described[key].options.get("between", (-sp.oo, sp.oo)))
        if "law" in self._described[key].options or any(known[i].is_finite for i in ends):
            return False
        for i, end in ends.items():
            known[i] = self._reader(key, "between", end).number(end).doit()
        self._described[key].options["between"] = tuple(known)
        return True

    def make(self, sizes: list[Expr]) -> list[Expr]:
        """Put the variables in the scope, and give their conditions. `sizes` are the sums' ends."""
        made = {}
        for key, each in self._described.items():
            if self._is_defined(key):
                raise Unreadable("this letter has a definition; describe its parts", each.place)
            # A shifted law is that of X' + 1, say.
            name = key.removesuffix("_") + "prime" * bool(each.shift)
            if not key.endswith("_"):
                if "_" in key and f"{key.partition('_')[0]}_" in self._described:
                    raise Unreadable("describe all the members of a family at once", each.place)
                made[key] = variable(name, **each.options)
                self.scope.random[key] = made[key] + each.shift
                continue
            if each.size is None and len(sizes) != 1:
                raise Unreadable(r"say how many there are, as in X_1, \dots, X_n", each.place)
            size = sizes[0] if each.size is None else each.size
            for index, place in each.indices.items():
                if index in size.free_symbols:
                    problem = "this may be the last member or each; use another index"
                    raise Unreadable(problem, place)
                self.general_members.append((index, size, place))
            is_alike = "law" in each.options and not each.varying
            is_iid = each.is_iid or (each.is_independent and is_alike)
            varying = {option: partial(_constant, each.options[option]) for option in each.varying}
            made[key] = (iid if is_iid else family)(name, size, **each.options | varying)
            if made[key].free_symbols & each.indices.keys():
                raise Unreadable("write out what differs between the members", each.place)
            if each.is_independent and not is_iid:
                self._independent.append([key])
            self.scope.random[key] = _member(made[key], each.shift, each.place)
        together = [independent(*(made[key] for key in keys)) for keys in self._independent]
        return [*self._conditions, *together]

    def _is_defined(self, name: str) -> bool:
        return not self.scope.definitions.keys().isdisjoint(
            {name, "".join(name.partition("_")[:2])}
        )

    def _key(self, node: Tree) -> str:
        if (letter := node.letter) is None:
            raise Unreadable("the name of a random variable is expected here", node)
        key = _key_of(letter, self.scope)
        described = self._described.setdefault(key, _Described(node))
        if key.endswith("_"):
            described.indices[self.reader.number(letter.below)] = node
        return key

    def _reader(self, key: str, option: str, stated: Tree) -> Reader:
        """One that takes the i of X_i for the index of whichever member is meant."""
        described = self._described[key]
        indices = {str(each) for each in described.indices}
        if indices.isdisjoint(stated.pieces):
            if key.endswith("_") and any(x.index in ("i", "j", "k") for x in factors_in(stated)):
                raise Unreadable("to let this differ between members, say it of X_i", stated)
            return self.reader
        described.varying.add(option)
        return replace(self.reader, values=dict.fromkeys(indices, MEMBER))

    def _family(self, clause: Clause) -> str:
        start, low, high = clause.ends()
        if low.pieces != ["1"]:
            raise Unreadable(r"a family is read only as X_1, \dots, X_n", start)
        described = self._described.setdefault(f"{start.stem}_", _Described(start))
        if described.size not in (None, size := self.reader.number(high).doit()):
            raise Unreadable("this family has two sizes; describe all its members at once", high)
        described.size = size
        return f"{start.stem}_"

    def _set(self, key: str, option: str, value: Any) -> None:
        described = self._described[key]
        if described.options.setdefault(option, value) != value:
            raise Unreadable(f"the {option} of this variable is stated twice", described.place)

    def _set_moment(self, option: str, name: Tree, stated: Tree | None) -> None:
        """With None, the moment is only known to be finite, and gets a name."""
        key = self._key(name)
        label = f"{option[0]}_{key.rstrip('_')}"
        if stated is not None:
            value = self._reader(key, option, stated).number(stated).doit()
        elif key.endswith("_") and not self._described[key].is_iid:
            self._described[key].varying.add(option)
            value = sp.IndexedBase(label, real=True)[MEMBER]
        else:
            value = sp.Symbol(label, real=True)
        self._set(key, option, value)
        if option == "variance" and not value.is_nonnegative and not value.has(MEMBER):
            self._conditions.append(value >= 0)


def _member(members: Any, shift: Expr, place: Tree) -> Any:
    def at(*indices: Expr) -> Expr:
        if len(indices) != 1:
            raise Unreadable("a member of this family has one index", place)
        index = indices[0].doit()
        return members[index] + shift.xreplace({MEMBER: index})

    return at


def _constant(value: Any, _: Expr) -> Any:
    return value


def _key_of(letter: Tree, scope: Scope) -> str:
    """X_n is one variable, if X has no other subscript and nothing binds n."""
    has_fellows = len(scope.subscripts[letter.stem] - {""}) > 1
    is_member = letter.index in scope.integers and (letter.index in scope.indices or has_fellows)
    return f"{letter.stem}_" if is_member else letter.name


def _moment(node: Tree, only_finite: bool) -> tuple[str, Tree] | None:
    """The kind and the variable of E[X] or Var(X). E|X| and E[X^2] are finite where those are."""
    row = node.row
    if len(row) != 2 or not isinstance(name := row[0].sole, str) or name not in _MOMENTS:
        return None
    argument = row[1]
    if is_a(bracket := argument.sole, "bracket") and bracket.children[0] in "([":
        argument = Tree("items", bracket.children[1:-1]).only
    elif is_a(name, "LETTER"):
        return None
    kind, inside = _MOMENTS[name], argument.row
    if only_finite and kind == "mean" and len(inside) == 1:
        if is_a(bars := inside[0].sole, "bracket") and bars.children[0] == "|":
            argument = bars.children[1]
        elif inside[0].above and inside[0].above.pieces == ["2"]:
            kind, argument = "variance", inside[0].without("above")
    return (kind, argument) if argument.letter else None
