"""Single steps, and chains of steps that read like a derivation on paper."""

from collections.abc import Iterable, Sequence
from copy import copy

from montmort.derive.language.statements import Relation, Statement, Where, conditions, exact, text
from montmort.derive.language.translation import Expr
from montmort.derive.rules import directly
from montmort.derive.steps import Argument, Lemma, Rule, Step, as_lemma
from montmort.errors import InvalidArgument

Using = Argument | Lemma | Iterable[Argument | Lemma]


def _step(
    lhs: object,
    relation: Relation,
    rhs: object,
    where: Where,
    reason: str,
    by: Rule,
    using: Using,
    variable: Expr = None,
) -> Step:
    statement = Statement(exact(lhs), relation, exact(rhs), conditions(where), variable)
    lemmas = using if isinstance(using, Iterable) else [using]
    return Step(statement, reason, by, [as_lemma(each) for each in lemmas])


def equal(
    lhs: Expr,
    rhs: Expr,
    where: Where = (),
    *,
    reason: str = "",
    by: Rule = directly,
    using: Using = (),
) -> Step:
    """Both sides are defined and equal at every point of the domain."""
    return _step(lhs, "=", rhs, where, reason, by, using)


def at_most(
    lhs: Expr,
    rhs: Expr,
    where: Where = (),
    *,
    reason: str = "",
    by: Rule = directly,
    using: Using = (),
) -> Step:
    """Both sides are defined, and lhs <= rhs, at every point of the domain."""
    return _step(lhs, "<=", rhs, where, reason, by, using)


def below(
    lhs: Expr,
    rhs: Expr,
    where: Where = (),
    *,
    reason: str = "",
    by: Rule = directly,
    using: Using = (),
) -> Step:
    """Both sides are defined, and lhs < rhs, at every point of the domain."""
    return _step(lhs, "<", rhs, where, reason, by, using)


def tends_to(
    expr: Expr,
    n: Expr,
    value: Expr,
    where: Where = (),
    *,
    reason: str = "",
    by: Rule = directly,
    using: Using = (),
) -> Step:
    """For each value of the other symbols, `expr` tends to `value` as n goes to infinity."""
    return _step(expr, "->", value, where, reason, by, using, n)


class Chain(Argument):
    """Steps on one domain, each starting where the last ended. A method returns a longer chain."""

    def __init__(self, start: Expr, where: Where = (), *, title: str = "") -> None:
        self.start, self.where, self.title = exact(start), conditions(where), title
        self.steps: Sequence[Step] = ()

    @property
    def statement(self) -> Statement:  # type: ignore[override]
        """What follows from the steps."""
        if not self.steps:
            raise InvalidArgument(f"the chain from {text(self.start)} has no step yet")
        parts = [step.statement for step in self.steps]
        strongest = max(parts, key=lambda part: ("=", "<=", "<", "->").index(part.relation))
        return Statement(
            self.start, strongest.relation, parts[-1].rhs, self.where, strongest.variable
        )

    def equals(
        self, expr: Expr, reason: str = "", *, by: Rule = directly, using: Using = ()
    ) -> "Chain":
        return self._then("=", expr, reason, by, using)

    def at_most(
        self, expr: Expr, reason: str = "", *, by: Rule = directly, using: Using = ()
    ) -> "Chain":
        return self._then("<=", expr, reason, by, using)

    def below(
        self, expr: Expr, reason: str = "", *, by: Rule = directly, using: Using = ()
    ) -> "Chain":
        return self._then("<", expr, reason, by, using)

    def tends_to(
        self, n: Expr, value: Expr, reason: str = "", *, by: Rule = directly, using: Using = ()
    ) -> "Chain":
        return self._then("->", value, reason, by, using, n)

    def _then(
        self, relation: Relation, expr: Expr, reason: str, by: Rule, using: Using, n: Expr = None
    ) -> "Chain":
        others = [step.statement.relation for step in self.steps if step.statement.relation != "="]
        if others and relation != "=" and "->" in (relation, *others):
            raise InvalidArgument(
                "a chain with a limit step may otherwise hold only equations; use derive.squeeze"
            )
        last = self.rhs if self.steps else self.start
        longer = copy(self)
        longer.steps = (*self.steps, _step(last, relation, expr, self.where, reason, by, using, n))
        longer.statement  # noqa: B018 - This refuses a limit that has come to depend on n again.
        return longer
