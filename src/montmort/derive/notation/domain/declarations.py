"""Turn the clauses of a domain into a scope and a list of conditions."""

import re
from collections.abc import Iterator

import sympy as sp

from montmort.derive.language.quantifiers import every
from montmort.derive.language.translation import Expr
from montmort.derive.notation.domain.clauses import Clause, with_general_terms
from montmort.derive.notation.domain.laws import counts_in
from montmort.derive.notation.domain.variables import RandomVariables
from montmort.derive.notation.meaning import conditions
from montmort.derive.notation.meaning.applications import contents
from montmort.derive.notation.meaning.arithmetic import related
from montmort.derive.notation.meaning.expressions import Reader
from montmort.derive.notation.meaning.operators import approach, ranges_of, require_constants
from montmort.derive.notation.meaning.products import is_bracketed
from montmort.derive.notation.meaning.scope import Definition, Scope, full_name, lone_letter, stem
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.syntax import (
    Tree,
    factors_in,
    is_piece,
    pieces_of,
    row_of,
    script,
    sole,
)
from montmort.derive.probability.notation.variables import Declaration, Variable

_SET = re.compile(r"([NZR])(?:(>=|>|<=|<)(\d+)|(0|\+|\+\+|\*))?")
_SIGN_WORDS = {"positive": ">", "nonnegative": ">="}


class Domain:
    """`doubtful` holds x > 0 for each x of a set, such as ℕ, that may or may not hold 0."""

    def __init__(self, clauses: list[Clause], statements: list[Tree]) -> None:
        self.scope = Scope()
        arrows = [x.condition for x in clauses if x.condition and x.relations == ["->"]]
        clauses = [each for each in clauses if each.relations != ["->"]]
        clauses = list(with_general_terms(clauses, statements))
        self._moving = {x.value for each in arrows for x in pieces_of(each)[:1]}
        self.reader = Reader(self.scope)
        self.doubtful: list[Expr] = []
        self._conditions: list[Expr] = []
        for clause in clauses:
            self._name_the_kinds(clause)
        everything = [*statements, *(tree for clause in clauses for tree in clause.trees)]
        self.scope.survey(everything)
        self._find_general_terms(clauses, statements)
        self.scope.survey(everything)
        rest = [clause for clause in clauses if not self._define(clause)]
        variables = RandomVariables(self.reader)
        rest.sort(key=lambda clause: "iid" not in clause.words)
        rest = [clause for clause in rest if not variables.declare(clause)]
        chains = [(each, chain) for each in rest for chain in each.each_condition()]
        chains = [(each, chain) for each, chain in chains if not variables.bound(chain)]
        self._ranges = list(dict.fromkeys(self._sums(everything)))
        self._conditions += variables.make(list(dict.fromkeys(high for _, high in self._ranges)))
        self._members = variables.general_members
        self._ranges += [(sp.S.One, size) for _, size, _ in self._members]
        for clause, chain in chains:
            self._conditions += self._meaning(clause, chain)
        for clause in rest:
            self._add_words(clause)
        self.approaches = [approach(self.reader, each) for each in arrows]

    def conditions_on(self, parts: list[Expr]) -> list[Expr]:
        """Those that bear on the parts, with one about x_i said of each term."""
        wanted = set().union(*map(_names, parts))
        for index, size, place in self._members:
            if str(index) not in wanted and self._stated_range(index) not in (None, (1, size)):
                raise Unreadable("this is read only of all the members of a family", place)
        pending = [each for x in self._conditions for each in self._for_each_term(x, parts)]
        chosen: set[Expr] = set()
        while bearing := [
            x for x in pending if x not in chosen and (_names(x) & wanted or not _names(x))
        ]:
            chosen.update(bearing)
            wanted = wanted.union(*map(_names, bearing))
        require_constants([x for x in chosen if isinstance(x, sp.Eq)], parts)
        return [each for each in dict.fromkeys(pending) if each in chosen]

    def _name_the_kinds(self, clause: Clause) -> None:
        subjects = clause.subjects or [each.children[0] for each in clause.each_condition()]
        letters = [letter for each in subjects if (letter := lone_letter(each))]
        stated = (
            pieces_of(clause.condition.children[-1])
            if clause.condition and clause.relations == ["in"]
            else []
        )
        in_a_list = "..." in stated or (
            stated[:1] == ["{"] and all(re.fullmatch(r"[-{}]|\d+", x) for x in stated)
        )
        in_integers = bool(stated) and stated[0].type == "SET" and stated[0][0] in "NZ"
        if "integer" in clause.words or clause.more or in_a_list or in_integers:
            self.scope.integers.update(map(full_name, letters))
        if clause.condition and clause.relations == ["sim"]:
            self.scope.integers.update(counts_in(clause.condition.children[2]))
        if "function" in clause.words:
            self.scope.functions.update(dict.fromkeys(map(full_name, letters)))
        if any(is_piece(sole(each), "DOTS") for each in subjects) and letters:
            last = script(letters[-1], "below")
            self.scope.integers.update(
                x.value for x in pieces_of(last or []) if is_piece(x, "LETTER")
            )

    def _find_general_terms(self, clauses: list[Clause], statements: list[Tree]) -> None:
        """x_i > 0 is about x_1 and x_2 too. After x_1, ..., x_n, the i of x_i is an index."""
        for clause in clauses:
            is_list = any(is_piece(sole(each), "DOTS") for each in clause.subjects)
            if is_list and (first := lone_letter(clause.subjects[0])):
                self.scope.integers |= {
                    x for x in self.scope.subscripts[stem(first)] if len(x) == 1 and x.isalpha()
                }
        for letter, subscripts in _subscripts([x for each in clauses for x in each.trees]).items():
            used = _subscripts(statements).get(letter, set())
            general = {each for each in subscripts - used if each in ("i", "j", "k", "t")}
            if general and (used or letter in self.scope.sequences):
                self.scope.sequences.add(letter)
                self.scope.integers |= general

    def _define(self, clause: Clause) -> bool:
        """Take f(x) = ..., a := ..., or a = ... with a sum, a chance or a letter that varies."""
        if clause.relations not in (["="], [":="]) or clause.subjects or clause.more:
            return False
        assert clause.condition is not None
        head, sign, body = clause.condition.children
        row, letter = row_of(head), lone_letter(head)
        if (
            len(row) == 2
            and is_bracketed(row[1])
            and sole(row[1])
            and is_piece(row[0].children[0], "LETTER")
        ):
            parameters = [lone_letter(each) for each in contents(sole(row[1])).children]
            if all(parameters) and full_name(row[0]) not in ("E", "P"):
                names = tuple(full_name(each) for each in parameters if each)
                for base, subscripts in _subscripts([body]).items():
                    if indices := subscripts.intersection(names):
                        self.scope.sequences.add(base)
                        self.scope.integers |= indices
                self.scope.functions[full_name(row[0])] = Definition(names, body)
                return True
        is_deep = any(
            each.type in ("OPERATOR", "INTEGRAL") or each.value.isupper()
            for each in pieces_of(body)
        )
        varied = self.scope.indices | self.scope.differentials | self._moving
        follows = (
            letter is not None
            and stem(letter) not in varied | self.scope.sequences
            and full_name(letter) not in pieces_of(body)
            and not varied.isdisjoint(pieces_of(body))
        )
        if letter and (sign.value == ":=" or is_deep or follows):
            index = sole(script(letter, "below"))
            if is_piece(index, "LETTER") and index.value in self.scope.integers:
                self.scope.definitions[f"{stem(letter)}_"] = Definition((index.value,), body)
            else:
                self.scope.definitions[full_name(letter)] = Definition((), body)
            return True
        return False

    def _sums(self, trees: list[Tree]) -> Iterator[tuple[Expr, Expr]]:
        """The ends of each sum and product, but for those that rest on another's index."""
        for factor in factors_in(*trees):
            if is_piece(factor.children[0], "OPERATOR", "sum", "prod", "some", "every"):
                bound = {x.value for x in pieces_of(factor)} & self.scope.indices
                found = ranges_of(self.reader, factor)
                if len(bound) == len(found):
                    yield found[0][1:]

    def _meaning(self, clause: Clause, chain: Tree) -> list[Expr]:
        if not clause.more and not (
            clause.relations == ["in"] and is_piece(sole(chain.children[2]), "SET")
        ):
            return list(sp.And.make_args(conditions.event(self.reader, chain)))
        subject = self.reader.number(chain.children[0])
        whole = [] if subject.is_integer else [related(subject, "=", sp.floor(subject))]
        if clause.more:
            ends = conditions.listed_range(self.reader, [chain.children[2], *clause.more])
            assert ends is not None
            return whole + conditions.between(subject, *ends)
        if not (found := _SET.fullmatch(numbers := sole(chain.children[2]))):
            raise Unreadable("this set is not read", numbers)
        letter, sign, least, mark = found.groups()
        whole = whole if letter != "R" else []
        if sign:
            return [*whole, related(subject, sign, sp.Integer(least))]
        if letter + (mark or "") in ("N", "R+"):
            self.doubtful.append(related(subject, ">", sp.S.Zero))
        sign = {
            "R": "",
            "Z": "",
            "R*": "!=",
            "Z*": "!=",
            "N*": ">",
            "N+": ">",
            "Z+": ">",
            "R++": ">",
        }.get(numbers.value, ">=")
        return [*whole, related(subject, sign, sp.S.Zero)] if sign else whole

    def _add_words(self, clause: Clause) -> None:
        for subject in clause.subjects:
            if not clause.condition and not lone_letter(subject):
                raise Unreadable(r"a condition is expected here, such as n \in \mathbb{Z}", subject)
        subjects = clause.subjects or [each.children[0] for each in clause.each_condition()]
        for sign in (_SIGN_WORDS[word] for word in sorted(clause.words) if word in _SIGN_WORDS):
            self._conditions += [related(self.reader.number(x), sign, sp.S.Zero) for x in subjects]

    def _for_each_term(self, condition: Expr, parts: list[Expr]) -> list[Expr]:
        """A condition with an index that the formula does not leave free is about every term."""
        free = set().union(*(part.free_symbols for part in parts))
        terms, members = condition.atoms(sp.Indexed), condition.atoms(Variable)
        indices = {x for term in terms | members for x in term.indices} & condition.free_symbols
        general = [
            x
            for x in indices - free
            if not any(x in sp.Tuple(*ends).free_symbols for ends in self._ranges)
        ]
        if len(general) != 1:
            return [condition]
        (index,) = general
        if stated := self._stated_range(index):
            return [every(condition, (index, *stated))]
        if sizes := [x.declaration.sizes[0] for x in members if index in x.indices]:
            return [every(condition, (index, 1, min(sizes, key=str)))]
        bases = {term.base for term in terms}
        places = [
            term.indices[0]
            for part in parts
            for term in sorted(part.atoms(sp.Indexed), key=str)
            if term.base in bases
        ]
        with sp.evaluate(False):
            single = [condition.xreplace({index: at}) for at in places if at.free_symbols <= free]
        return single + [every(condition, (index, *ends)) for ends in self._ranges]

    def _stated_range(self, index: Expr) -> tuple[Expr, Expr] | None:
        plain = (x for x in self._conditions if not x.has(sp.Indexed, Declaration))
        about = [x for x in plain if index in x.free_symbols]
        lows = [x.lts for x in about if isinstance(x, sp.Le | sp.Ge) and x.gts == index]
        highs = [x.gts for x in about if isinstance(x, sp.Le | sp.Ge) and x.lts == index]
        if about and (len(about), len(lows), len(highs)) != (2, 1, 1):
            raise Unreadable(rf"give {index} one range, as in {index} = 1, \dots, n, or none")
        return (lows[0], highs[0]) if about else None


def _plain(subject: Tree) -> str:
    return "".join(pieces_of(subject))


def _names(expr: Expr) -> set[str]:
    """Its letters, with those of its functions and of its random variables' parameters."""
    functions = {str(each.func) for each in expr.atoms(sp.core.function.AppliedUndef)}
    return functions | {str(each) for each in expr.free_symbols if not isinstance(each, sp.Indexed)}


def _subscripts(trees: list[Tree]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for factor in factors_in(*trees):
        if is_piece(factor.children[0], "LETTER") and (below := script(factor, "below")):
            found.setdefault(stem(factor), set()).add(_plain(below))
    return found
