"""Single steps, and chains of steps that read like a derivation on paper."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace

from sympy import oo

from montmort.derive.language.statements import (
    Relation,
    Side,
    Statement,
    Where,
    conditions,
    exact,
    text,
)
from montmort.derive.language.translation import Expr
from montmort.derive.probability.notation.reading import declarations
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
    *approach: Expr,
) -> Step:
    left, right, where = exact(lhs), exact(rhs), conditions(where)
    # What is declared of a random variable is part of the domain.
    where += tuple(each for each in declarations(left, right, *where) if each not in where)
    statement = Statement(left, relation, right, where, *approach)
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
    x: Expr,
    value: Expr,
    where: Where = (),
    at: Expr = oo,
    side: Side = None,
    *,
    reason: str = "",
    by: Rule = directly,
    using: Using = (),
) -> Step:
    """For each value of the other symbols, `expr` tends to `value` as `x` goes to `at`.

    `at` is `oo`, `-oo` or a point. A point is approached from above if `side` is "+", from below
    if it is "-", and otherwise from each side that `where` allows. `value` may be `oo` or `-oo`.
    `where`, `reason`, `by` and `using` are as for `equal`.

    >>> from sympy import Symbol, sin
    >>> x = Symbol("x", real=True)
    >>> mm.derive.tends_to(sin(x) / x, x, 1, at=0).status
    'checked'
    >>> mm.derive.tends_to(abs(x) / x, x, 1, at=0).found
    'the limit from the left is -1'
    """
    return _step(expr, "->", value, where, reason, by, using, x, exact(at), side)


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
        return replace(strongest, lhs=self.start, rhs=parts[-1].rhs, where=parts[-1].where)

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
        self,
        x: Expr,
        value: Expr,
        reason: str = "",
        *,
        at: Expr = oo,
        side: Side = None,
        by: Rule = directly,
        using: Using = (),
    ) -> "Chain":
        """The chain, and then the step that its end tends to `value` as `x` goes to `at`.

        `at` and `side` are as for `derive.tends_to`; `reason`, `by` and `using` as for `equals`.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> chain = mm.derive.Chain((x**2 - 1) / (x - 1), x > 1).equals(x + 1)
        >>> print(chain.tends_to(x, 2, at=1, side="+").statement)
        (x**2 - 1)/(x - 1) -> 2 as x -> 1+, for x > 1
        """
        return self._then("->", value, reason, by, using, x, exact(at), side)

    def _then(
        self, relation: Relation, expr: Expr, reason: str, by: Rule, using: Using, *approach: Expr
    ) -> "Chain":
        others = [step.statement.relation for step in self.steps if step.statement.relation != "="]
        if others and relation != "=" and "->" in (relation, *others):
            raise InvalidArgument(
                "a chain with a limit step may otherwise hold only equations; use derive.squeeze"
            )
        last = self.rhs if self.steps else self.start
        where = self.statement.where if self.steps else self.where
        longer = copy(self)
        longer.steps = (
            *self.steps,
            _step(last, relation, expr, where, reason, by, using, *approach),
        )
        longer.statement  # noqa: B018 - This refuses a limit that has come to depend on n again.
        return longer
