"""What a statement says of its random variables, sorted by kind."""

import sympy as sp

from montmort.derive.language.facts import ANY, POSITIVE, Fact
from montmort.derive.language.statements import Statement
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Expr, all_of
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.operators import Independent, Operator, indicator
from montmort.derive.probability.notation.reading import Reader, declarations, is_probabilistic
from montmort.derive.probability.notation.variables import Declaration, Variable
from montmort.derive.probability.rules.model import LAST_INDEX, Declared


class Hypotheses:
    def __init__(self, statement: Statement, functions: dict[str, Expr] | None = None) -> None:
        self.statement, self.reader = statement, Reader(functions)
        reader, sides = self.reader, (statement.lhs, statement.rhs)
        for symbol in statement.symbols:
            reader.term(symbol)
        self.declarations = declarations(*sides, *statement.where)
        self.declared = {each.name: Declared.read(each, reader) for each in self.declarations}
        # An infinite limit is left as it is.
        self.sides = [None if side in (sp.oo, -sp.oo) else reader.term(side) for side in sides]
        given = [part for each in statement.where for part in sp.And.make_args(each)]
        # Those conditions that say nothing of the variables.
        self.plain = [each for each in given if not is_probabilistic(each)]
        self.partitions: list[list[list[Term]]] = []
        self.unlinked: set[str] = set()
        # Those that hold at every outcome, and the cases of those on chances and moments.
        self.sure: list[Fact] = []
        on_means = []
        for each in given:
            if isinstance(each, Independent):
                self._independent(each)
            elif _is_random(each):
                self.sure.append(self._surely(each))
            elif each not in self.plain and not isinstance(each, Declaration):
                on_means.append(reader.cases(each))
        self.on_means = all_of(on_means)
        self.cases = all_of([reader.cases(each) for each in self.plain])
        self.cases = [reader.assumptions() + case for case in self.cases]

    def _independent(self, condition: Independent) -> None:
        def read(x: Expr) -> Term:
            return self.reader.term(x) if isinstance(x, Variable) else r.member(x.name)

        groups = [[read(x) for x in group] for group in condition.args]
        if len(groups) == 1:
            self.unlinked.add(groups[0][0].label)
        else:
            self.partitions.append(groups)

    def _surely(self, condition: Expr) -> Fact:
        event = self.reader.event(condition)
        signs = frozenset(s for s in ANY if event.args and event.args[2 + s].whole)
        return Fact(event.args[0], signs) if event.args else Fact(event, POSITIVE)

    @property
    def ties_variables(self) -> bool:
        """Whether `where` limits the variables by more than their independence."""
        return bool(self.sure or any(self.on_means))

    @property
    def conditions(self) -> list[Fact]:
        """What the declarations say of the parameters, unless that varies with an index."""
        parts = (Fact(x, ANY) for each in self.declared.values() for x in each.parts if x.args)
        facts = (fact for each in self.declared.values() for fact in each.conditions)
        return [fact for fact in (*parts, *facts) if LAST_INDEX not in fact.term.free]


def _is_random(expr: Expr) -> bool:
    if isinstance(expr, Declaration) or (
        isinstance(expr, Operator) and type(expr) is not indicator
    ):
        return False
    return isinstance(expr, Variable) or any(map(_is_random, expr.args))
