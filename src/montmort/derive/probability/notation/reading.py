"""From SymPy to terms: every chance and moment is an expectation, and every event is 0 or 1."""

from collections.abc import Callable, Sequence

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONPOSITIVE, POSITIVE
from montmort.derive.language.functions import READINGS
from montmort.derive.language.quantifiers import Quantifier, every
from montmort.derive.language.terms import ONE, UNDEFINED, ZERO, Term, TooHard
from montmort.derive.language.translation import MAX_ORDER, Expr, Translator
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.operators import (
    Branches,
    Cov,
    Event,
    Independent,
    Operator,
    Pr,
    Var,
    indicator,
)
from montmort.derive.probability.notation.terms import expect, has_sign, member
from montmort.derive.probability.notation.variables import Declaration, Inert, Variable
from montmort.errors import InvalidArgument


def is_probabilistic(*parts: Expr) -> bool:
    return any(part.has(Inert, Declaration) for part in parts)


def declarations(*parts: Expr) -> list[Declaration]:
    found = sorted(set().union(*(part.atoms(Declaration) for part in parts)), key=str)
    names = [each.name for each in found]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InvalidArgument(
            f"two random variables are named {twice}, with different declarations; use only one"
        )
    return found


class Reader(Translator):
    def term(self, expr: Expr) -> Term:
        if not is_probabilistic(expr):
            return super().term(expr)
        if isinstance(expr, Variable):
            self._refuse_bound(expr.declaration)
            return member(expr.declaration.name, *map(self.term, expr.indices))
        if isinstance(expr, indicator):
            return self.event(expr.args[0])
        if isinstance(expr, Operator):
            return self._operator(expr)
        if isinstance(expr, Branches | sp.Piecewise):
            result = UNDEFINED
            for value, condition in (pair.args for pair in reversed(expr.args)):
                result = t.switch(self.event(condition), result, result, self.term(value))
            return result
        if isinstance(expr, sp.Product):
            *inner, outer = expr.limits
            body = sp.Product(expr.function, *inner) if inner else expr.function
            return Term("product", *self._sum(lambda: self.term(body), *outer).args)
        if isinstance(expr, sp.Derivative):
            return self._slope(self.term(expr.expr), expr.variable_count)
        # A limit would miss the symbols that a declaration holds.
        if expr.func in READINGS or isinstance(
            expr, AppliedUndef | sp.Indexed | sp.Sum | sp.Integral
        ):
            return super().term(expr)
        raise TooHard(f"the checker has no rules for {expr.func.__name__} with random variables")

    def _slope(self, body: Term, orders: Sequence[Expr]) -> Term:
        is_low = all(x.is_Symbol and k.is_Integer and k <= MAX_ORDER for x, k in orders)
        if r.is_random(body) or not (is_low and r.has_means(body)):
            raise TooHard("a derivative must be of a chance or a moment, and of low order")
        for symbol, order in orders:
            for _ in range(order):
                body = Term("slope", body, self.variable(symbol))
        return body

    def _sum(self, body: Callable[[], Term], symbol: Expr, first: Expr, last: Expr) -> Term:
        if last.is_infinite:
            raise TooHard("a product or a condition on random variables needs a finite range")
        ends = self.term(first), self.term(last)
        with self.bound(symbol, integer=True) as index:
            return t.bind("sum", index, body(), *ends)

    def _refuse_bound(self, declaration: Declaration) -> None:
        for symbol in declaration.free_symbols & self._indices.keys():
            raise InvalidArgument(
                f"{symbol} is both an index and a parameter of {declaration.name}; rename the index"
            )

    def _operator(self, expr: Operator) -> Term:
        condition = None if expr.given is None else self.event(expr.given)

        def mean(body: Term) -> Term:
            if condition is None:
                return expect(body)
            return expect(t.switch(condition, 0, 0, body)) / expect(condition)

        if isinstance(expr, Pr):
            return mean(self.event(expr.operands[0]))
        values = [self.term(each) for each in expr.operands]
        if isinstance(expr, Var):
            return mean((values[0] - mean(values[0])) ** 2)
        if isinstance(expr, Cov):
            return mean(t.mul(*(each - mean(each) for each in values)))
        return mean(values[0])

    def event(self, event: Expr) -> Term:
        """Its indicator."""
        if isinstance(event, Event):
            return self.event(sp.Eq(*event.args, 1))
        if isinstance(event, sp.Not):
            return has_sign(self.event(event.args[0]), NONPOSITIVE)
        if isinstance(event, sp.And | sp.Or):
            return _joined(list(map(self.event, event.args)), isinstance(event, sp.And))
        if isinstance(event, sp.ITE | sp.Implies | sp.Xor | sp.Equivalent):
            return self.event(event.to_nnf(simplify=False))
        if isinstance(event, Quantifier):
            is_every = isinstance(event, every)
            counted = sp.Not(event.condition) if is_every else event.condition
            count = self._sum(lambda: self.event(counted), *event.args[1])
            return has_sign(count, NONPOSITIVE if is_every else POSITIVE)
        if isinstance(event, Independent | Declaration):
            raise InvalidArgument(f"{event} can only stand by itself in `where`")
        if isinstance(event, Relational) and (spread := _spread(event)) is not None:
            return self.event(spread)
        match self.cases(event):
            case [[fact]]:
                return has_sign(*fact)
            case cases:
                return ONE if cases else ZERO


def _joined(events: list[Term], is_and: bool) -> Term:
    """One false part settles an And, and one true part an Or, though another be undefined."""
    risky = [each for each in events if any(map(r.is_random, r.partial_parts(each)))]
    whole = has_sign((t.mul if is_and else t.add)(*(risky or events)), POSITIVE)
    if len(risky) > 1:  # No order is sure to do, so where one is undefined nothing is known.
        whole = t.guarded(whole, ZERO)
    settling = ZERO if is_and else ONE
    for each in (each for each in events if risky and each not in risky):
        test, *branches = each.args if r.is_event(each) else (each, ZERO, ZERO, ONE)
        whole = t.switch(test, *(x if x == settling else whole for x in branches))
    return whole


def _spread(relation: Expr) -> Expr:
    """Max(X, Y) < a is X < a and Y < a, and so on."""
    if relation.rel_op in ("==", "!="):
        return None
    small, large, kind = relation.lts, relation.gts, sp.Lt if "=" not in relation.rel_op else sp.Le
    if isinstance(small, sp.Max | sp.Min) and small.has(Variable):
        join = sp.And if isinstance(small, sp.Max) else sp.Or
        return join(*(kind(each, large, evaluate=False) for each in small.args))
    if isinstance(large, sp.Max | sp.Min) and large.has(Variable):
        join = sp.And if isinstance(large, sp.Min) else sp.Or
        return join(*(kind(small, each, evaluate=False) for each in large.args))
    return None
