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


def stated(lhs: object, relation: Relation, rhs: object, where: Where, *way: Expr) -> Statement:
    """`way` is a limit's variable, point and side."""
    left, right, where = exact(lhs), exact(rhs), conditions(where)
    # What is declared of a random variable is part of the domain.
    where += tuple(each for each in declarations(left, right, *where) if each not in where)
    return Statement(left, relation, right, where, *way)


def _step(statement: Statement, reason: str, by: Rule, using: Using) -> Step:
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
    """The step that `lhs` and `rhs` are defined and equal, wherever the conditions `where` hold.

    `reason` is shown in the report. `by` is a named rule, or `cited`. `using` is a lemma or a list
    of lemmas, each a step or a chain, which the step may take as facts.

    >>> from sympy import Symbol, sqrt
    >>> x = Symbol("x", real=True)
    >>> mm.derive.equal(sqrt(x**2), x, x >= 0).status
    'checked'
    >>> mm.derive.equal(abs(x), x).counterexample
    {x: -1}
    """
    return _step(stated(lhs, "=", rhs, where), reason, by, using)


def at_most(
    lhs: Expr,
    rhs: Expr,
    where: Where = (),
    *,
    reason: str = "",
    by: Rule = directly,
    using: Using = (),
) -> Step:
    """The step that `lhs` <= `rhs`. `where`, `reason`, `by` and `using` are as for `equal`.

    >>> from sympy import Symbol, log
    >>> x = Symbol("x", real=True)
    >>> mm.derive.at_most(log(x), x - 1, where=x > 0).status
    'checked'
    """
    return _step(stated(lhs, "<=", rhs, where), reason, by, using)


def below(
    lhs: Expr,
    rhs: Expr,
    where: Where = (),
    *,
    reason: str = "",
    by: Rule = directly,
    using: Using = (),
) -> Step:
    """The step that `lhs` < `rhs`. `where`, `reason`, `by` and `using` are as for `equal`.

    >>> from sympy import Symbol, log
    >>> x = Symbol("x", real=True)
    >>> mm.derive.below(log(x), x - 1, where=x > 0).counterexample
    {x: 1}
    """
    return _step(stated(lhs, "<", rhs, where), reason, by, using)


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
    return _step(stated(expr, "->", value, where, x, exact(at), side), reason, by, using)


class Chain(Argument):
    """Steps on the domain `where`, from `start`, each beginning where the last ended.

    Each method returns a longer chain. `steps` lists the steps, and `title` heads them in a report.

    >>> from sympy import Symbol
    >>> x = Symbol("x", real=True)
    >>> mm.derive.Chain(2 * x - x**2).equals(1 - (x - 1) ** 2, "complete the square").at_most(1)
    PASSED: 2*x - x**2 <= 1
    2 steps checked
    """

    def __init__(self, start: Expr, where: Where = (), *, title: str = "") -> None:
        self.start, self.where, self.title = exact(start), conditions(where), title
        self.steps: Sequence[Step] = ()

    @property
    def statement(self) -> Statement:  # type: ignore[override]
        """What follows from the steps.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> print(mm.derive.Chain(x, x > 0).below(2 * x).equals(x + x).statement)
        x < 2*x, for x > 0
        """
        if not self.steps:
            raise InvalidArgument(f"the chain from {text(self.start)} has no step yet")
        parts = [step.statement for step in self.steps]
        strongest = max(parts, key=lambda part: ("=", "<=", "<", "->").index(part.relation))
        return replace(strongest, lhs=self.start, rhs=parts[-1].rhs, where=parts[-1].where)

    def equals(
        self, expr: Expr, reason: str = "", *, by: Rule = directly, using: Using = ()
    ) -> "Chain":
        """The chain, and then the step that its end equals `expr`.

        `reason`, `by` and `using` are as for `derive.equal`.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> mm.derive.Chain(x * (x + 1)).equals(x**2 + x, "expand").rhs
        x**2 + x
        """
        return self._then("=", expr, reason, by, using)

    def at_most(
        self, expr: Expr, reason: str = "", *, by: Rule = directly, using: Using = ()
    ) -> "Chain":
        """The chain, and then the step that its end is at most `expr`.

        `reason`, `by` and `using` are as for `derive.equal`.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> mm.derive.Chain(2 * x).at_most(x**2 + 1).outcome
        'passed'
        """
        return self._then("<=", expr, reason, by, using)

    def below(
        self, expr: Expr, reason: str = "", *, by: Rule = directly, using: Using = ()
    ) -> "Chain":
        """The chain, and then the step that its end is below `expr`.

        `reason`, `by` and `using` are as for `derive.equal`.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> mm.derive.Chain(2 * x).below(x**2 + 2).outcome
        'passed'
        """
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
        step = _step(stated(last, relation, expr, where, *approach), reason, by, using)
        longer.steps = (*self.steps, step)
        longer.statement  # noqa: B018 - This refuses a limit that has come to depend on n again.
        return longer
