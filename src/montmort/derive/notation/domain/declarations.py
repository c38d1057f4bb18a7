"""Turn the clauses of a domain into a scope and a list of conditions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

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
from montmort.derive.notation.meaning.scope import Definition, Scope
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.tree import Tree, factors_in, is_a
from montmort.derive.probability.notation.variables import Declaration, Variable

_SET = re.compile(r"[NZR](?:(?P<sign>[<>]=?)(?P<end>\d+)|0|\+|\+\+|\*)?")
# How the members of a set compare with 0, where that is not >=.
_SET_SIGNS = {"R": "", "Z": "", "R*": "!=", "Z*": "!=", "N*": ">", "N+": ">", "Z+": ">", "R++": ">"}


class Domain:
    """`doubtful` holds x > 0 for each x of a set, such as ℕ, that may or may not hold 0."""

    def __init__(self, clauses: list[Clause], statements: list[Tree]) -> None:
        self.scope = Scope()
        arrows = [chain for each in clauses if each.signs == ["->"] for chain in each.chains[-1:]]
        clauses = [each for each in clauses if each.signs != ["->"]]
        clauses = list(with_general_terms(clauses, statements))
        self._moving = {each.pieces[0].value for each in arrows}
        self._used = _subscripts(statements)
        self.reader = Reader(self.scope)
        self.doubtful: list[Expr] = []
        self._conditions: list[Expr] = []
        for clause in clauses:
            self._name_the_kinds(clause)
        everything = [*statements, *(tree for clause in clauses for tree in clause.trees)]
        self.scope.survey(everything)
        self._find_general_terms(clauses)
        self.scope.find_sequences(factors_in(*everything))
        rest = [clause for clause in clauses if not self._define(clause)]
        variables = RandomVariables(self.reader)
        rest.sort(key=lambda clause: "iid" not in clause.words)
        rest = [clause for clause in rest if not variables.declare(clause)]
        chains = [chain for each in rest for chain in each.chains if not variables.bound(chain)]
        self._ranges = list(dict.fromkeys(self._sums(everything)))
        self._conditions += variables.make(list(dict.fromkeys(high for _, high in self._ranges)))
        self._members = variables.general_members
        self._ranges += [(sp.S.One, size) for _, size, _ in self._members]
        for chain in chains:
            self._conditions += self._meaning(chain)
        for clause in rest:
            _require_variables(clause)
        # Only a plain letter is whole by its symbol; a term, a variable or a definition is not.
        for clause in (x for x in clauses if "integer" in x.words and x.signs != ["sim"]):
            _require_variables(clause)
            for subject in clause.subjects:
                self._conditions += conditions.whole(self.reader.number(subject))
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

    def confining(self, parts: list[Expr], where: list[Expr]) -> Reader:
        """A reader for which a condition on a definition's letter says where it is defined."""
        whole = sp.Tuple(*parts)
        bound = {x for each in whole.atoms(sp.Sum, sp.Product, sp.Integral) for x in each.variables}
        bound |= {each.args[1] for each in whole.atoms(sp.Limit)}
        confinement = replace(
            self.scope.confinement,
            conditions=[x for x in self._conditions if not x.has(sp.Indexed, Declaration)],
            granted=[x for x in where if not x.free_symbols & bound],
        )
        return Reader(replace(self.scope, confinement=confinement))

    def _name_the_kinds(self, clause: Clause) -> None:
        letters = [letter for each in clause.subjects if (letter := each.letter)]
        if "integer" in clause.words or (clause.signs == ["in"] and _is_whole(clause.chains[0])):
            if "real" in clause.words and letters[1:]:
                raise Unreadable("name the integers in a clause of their own", letters[-1])
            self.scope.integers.update(each.name for each in letters)
        if clause.signs == ["sim"]:
            self.scope.integers.update(counts_in(clause.chains[0].sides[1]))
        if "function" in clause.words:
            self.scope.functions.update(dict.fromkeys(each.name for each in letters))
        if clause.has_dots:
            *_, last = clause.ends()
            self.scope.integers.update(x.value for x in last.pieces if x.type == "LETTER")

    def _find_general_terms(self, clauses: list[Clause]) -> None:
        """x_i > 0 is about x_1 and x_2 too. After x_1, ..., x_n, the i of x_i is an index."""
        for start, _, _ in (clause.ends() for clause in clauses if clause.has_dots):
            subscripts = self.scope.subscripts[start.stem]
            self.scope.integers.update(x for x in subscripts if len(x) == 1 and x.isalpha())
        for letter, subscripts in _subscripts([x for each in clauses for x in each.trees]).items():
            used = self._used.get(letter, set())
            general = {each for each in subscripts - used if each in ("i", "j", "k", "t")}
            if general and (used or letter in self.scope.sequences):
                self.scope.sequences.add(letter)
                self.scope.integers |= general

    def _define(self, clause: Clause) -> bool:
        """Take f(x) = ..., a := ..., or a = ... with a sum, a chance or a letter that varies."""
        if clause.signs not in (["="], [":="]) or len(clause.subjects) > 1:
            return False
        head, sign, body = clause.chains[0].children
        row, letter = head.row, head.letter
        functions, definitions = self.scope.functions, self.scope.definitions
        if len(row) == 2 and is_a(row[0].atom, "LETTER") and is_bracketed(row[1]) and row[1].sole:
            parameters = [each.letter for each in contents(row[1].sole).children]
            if all(parameters) and row[0].name not in ("E", "P"):
                names = tuple(each.name for each in parameters if each)
                if len(set(names)) < len(names):
                    raise Unreadable("each argument of a definition needs its own letter", head)
                if sign.value == "=" and not set(names) <= _letters(body) - {"e", "pi"}:
                    raise Unreadable(
                        "this may be one value or a definition; to define, write :=", sign
                    )
                for base, subscripts in _subscripts([body]).items():
                    if indices := subscripts.intersection(names):
                        self.scope.sequences.add(base)
                        self.scope.integers |= indices
                return _stored(functions, row[0].name, Definition(names, body))
        if letter is None:
            return False
        is_deep = any(x.type in ("OPERATOR", "INTEGRAL") or x.isupper() for x in body.pieces)
        varied = self.scope.indices | self.scope.differentials | self._moving
        follows = (
            letter.stem not in varied | self.scope.sequences
            and letter.name not in body.pieces
            and not varied.isdisjoint(body.pieces)
        )
        is_a_term = letter.index in ("m", "n", "t") and letter.index in body.pieces
        if sign.value == ":=" or is_deep or follows:
            if is_a_term or letter.index in self.scope.integers:
                return _stored(definitions, f"{letter.stem}_", Definition((letter.index,), body))
            return _stored(definitions, letter.name, Definition((), body))
        used = self._used.get(letter.stem, set())
        # A clause on a_t is said of every term, if the formula has no a_t of its own.
        if is_a_term and used - {letter.index} and (letter.index != "t" or "t" in used):
            raise Unreadable("this may be said of one term or of each; write := for each", sign)
        return False

    def _sums(self, trees: list[Tree]) -> Iterator[tuple[Expr, Expr]]:
        """The ends of each sum and product, but for those that rest on another's index."""
        for factor in factors_in(*trees):
            if is_a(factor.atom, "OPERATOR", "sum", "prod", "some", "every"):
                bound = {x.value for x in factor.pieces} & self.scope.indices
                found = ranges_of(self.reader, factor)
                if len(bound) == len(found):
                    yield found[0][1:]

    def _meaning(self, chain: Tree) -> list[Expr]:
        if chain.signs != ["in"] or not is_a(numbers := chain.sides[1].sole, "SET"):
            return list(sp.And.make_args(conditions.event(self.reader, chain)))
        subject = self.reader.number(chain.sides[0])
        if not (found := _SET.fullmatch(numbers)):
            raise Unreadable("this set is not read", numbers)
        if numbers in ("N", "R+"):
            self.doubtful.append(related(subject, ">", sp.S.Zero))
        whole = [] if numbers[0] == "R" else conditions.whole(subject)
        sign = found["sign"] or _SET_SIGNS.get(numbers.value, ">=")
        return [*whole, related(subject, sign, sp.Integer(found["end"] or 0))] if sign else whole

    def _for_each_term(self, condition: Expr, parts: list[Expr]) -> list[Expr]:
        """A condition with an index that the formula does not leave free is about every term."""
        free = set().union(*(part.free_symbols for part in parts))
        terms, members = condition.atoms(sp.Indexed), condition.atoms(Variable)
        indices = {x for term in terms | members for x in term.indices} & condition.free_symbols
        general = indices - free - sp.Tuple(*self._ranges).free_symbols
        if len(general) != 1:
            return [condition]
        (index,) = general
        if stated := self._stated_range(index):
            return [every(condition, (index, *stated))]
        if sizes := [x.declaration.sizes[0] for x in members if index in x.indices]:
            return [every(condition, (index, 1, min(sizes, key=str)))]
        bases = {term.base for term in terms}
        used = (term for part in parts for term in sorted(part.atoms(sp.Indexed), key=str))
        places = [term.indices[0] for term in used if term.base in bases]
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


def _stored(table: dict[str, Any], name: str, definition: Definition) -> bool:
    # A definition of a_n is also one of a_0.
    pairs = (sorted([name, other]) for other in table.keys() - {name})
    overlaps = any(short.endswith("_") and long.startswith(short) for short, long in pairs)
    if overlaps or table.get(name) not in (None, definition):
        problem = f"{name.rstrip('_')} is defined twice; use another letter, or `cases`"
        raise Unreadable(problem, definition.body)
    table[name] = definition
    return True


def _require_variables(clause: Clause) -> None:
    for subject in clause.subjects:
        if not clause.condition and not subject.letter:
            raise Unreadable(r"a condition is expected here, such as n \in \mathbb{Z}", subject)
        if is_a(subject.sole, "LETTER", "e", "pi") and clause.signs in ([], ["="], ["in"]):
            raise Unreadable("this letter is a constant; rename it, or define it with :=", subject)


def _is_whole(membership: Tree) -> bool:
    r"""Whether what follows \in is a set of integers."""
    opening, *rest = membership.sides[1].pieces
    is_listed = opening == "{" and all(re.fullmatch(r"[-{}]|\d+", each) for each in rest)
    return is_listed or "..." in rest or (opening.type == "SET" and opening[0] in "NZ")


def _names(expr: Expr) -> set[str]:
    """Its letters, with those of its functions and of its random variables' parameters."""
    functions = {str(each.func) for each in expr.atoms(sp.core.function.AppliedUndef)}
    return functions | {str(each) for each in expr.free_symbols if not isinstance(each, sp.Indexed)}


def _letters(tree: Tree) -> set[str]:
    return {x.name for x in factors_in(tree) if is_a(x.atom, "LETTER")} | set(map(str, tree.pieces))


def _subscripts(trees: list[Tree]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for factor in factors_in(*trees):
        if is_a(factor.atom, "LETTER") and (below := factor.below):
            found.setdefault(factor.stem, set()).add("".join(below.pieces))
    return found
