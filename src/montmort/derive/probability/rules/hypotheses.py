"""What a statement says of its random variables, sorted by kind."""

import sympy as sp

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NULL, POSITIVE, Fact
from montmort.derive.language.statements import Statement
from montmort.derive.language.terms import Term, TooHard
from montmort.derive.language.translation import Expr, all_of
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.operators import Independent, Operator, indicator
from montmort.derive.probability.notation.reading import Reader, declarations, is_probabilistic
from montmort.derive.probability.notation.variables import Declaration, Variable
from montmort.derive.probability.rules.model import Declared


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
        plain = [each for each in given if not is_probabilistic(each)]
        self.partitions: list[list[list[Term]]] = []
        self.unlinked: set[str] = set()
        # Those that hold at every outcome, and the cases of those on chances and moments.
        self.sure: list[Fact] = []
        on_means = []
        for each in given:
            if isinstance(each, Independent):
                self._independent(each)
            elif _is_random(each):
                self.sure += self._surely(each)
            elif each not in plain and not isinstance(each, Declaration):
                on_means.append(reader.cases(each))
        self.on_means = all_of(on_means)
        self.cases = all_of([reader.cases(each) for each in plain])
        if any(fact.term.uses("slope") for facts in (*self.on_means, self.sure) for fact in facts):
            raise TooHard("the checker has no rules for the derivative of a mean in `where`")
        # A limit at infinity speaks only of large values.
        is_far = statement.variable and statement.at == sp.oo
        far = [Fact(reader.term(statement.variable) - 1, POSITIVE)] if is_far else []
        self.cases = [reader.assumptions() + case + far for case in self.cases]

    def _independent(self, condition: Independent) -> None:
        def read(x: Expr) -> Term:
            return self.reader.term(x) if isinstance(x, Variable) else r.member(x.name)

        groups = [[read(x) for x in group] for group in condition.args]
        if any(len(x.args) > 1 for group in groups for x in group):
            raise TooHard("independence can be declared of rows only as a whole")
        if len(groups) == 1:
            self.unlinked.add(groups[0][0].label)
        else:
            self.partitions.append(groups)

    def _surely(self, condition: Expr) -> list[Fact]:
        if isinstance(condition, sp.Or) and all(isinstance(x, sp.Eq) for x in condition.args):
            gaps = (self.reader.term(x.lhs) - self.reader.term(x.rhs) for x in condition.args)
            return [Fact(t.mul(*gaps), NULL)]
        return r.unpacked(Fact(self.reader.event(condition), POSITIVE))

    @property
    def named(self) -> list[Term]:
        """The members whose independence is declared one by one, and one of each whole family."""
        members = (x for groups in self.partitions for group in groups for x in group if x.args)
        return [*members, *(r.member(name, t.ONE) for name in sorted(self.unlinked))]

    @property
    def conditions(self) -> list[Fact]:
        """What the declarations say of the parameters."""
        return [fact for each in self.declared.values() for fact in each.conditions]

    @property
    def assurances(self) -> list[Fact]:
        return [fact for each in self.declared.values() for fact in each.assurances]


def _is_random(expr: Expr) -> bool:
    if isinstance(expr, Declaration) or (
        isinstance(expr, Operator) and type(expr) is not indicator
    ):
        return False
    return isinstance(expr, Variable) or any(map(_is_random, expr.args))
