"""The terms of this layer in messages."""

import sympy as sp
from sympy.core.function import AppliedUndef

from montmort.derive.language import terms as t
from montmort.derive.language.facts import RELATION_OF
from montmort.derive.language.statements import text
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Expr, to_sympy
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.operators import Expect, Pr, indicator
from montmort.derive.probability.rules.moments import body_of, is_moment


def shown(term: Term, symbols: dict[Expr, Term]) -> str:
    return text(unmarked(to_sympy(marked(term), symbols)))


def marked(term: Term) -> Term:
    """Each part that has its own notation becomes a function whose name starts with ?."""
    if is_moment(term):
        return marked(r.expect(body_of(term)))
    if r.is_event(term) and len({*term.args[1:]}) > 1:
        parts = term.args[0].args if term.args[0].op == "add" else term.args[:1]
        level = -t.add(*(x for x in parts if not r.is_random(x)))
        sides = marked(t.add(*filter(r.is_random, parts))), marked(level)
        label = RELATION_OF[r.branches(term)[t.ONE]]
        return Term("function", *sides, label=f"?event {label}")
    args = [marked(arg) for arg in term.args]
    if r.is_member(term) or term.op == "expect":
        return Term("function", *args, label=f"?{term.op} {term.label}")
    return t.rebuild(term, args) if args else term


def unmarked(expr: Expr) -> Expr:
    if isinstance(expr, tuple):
        return tuple(map(unmarked, expr))
    return expr.replace(lambda x: isinstance(x, AppliedUndef) and x.name[0] == "?", _unmarked)


def _unmarked(expr: Expr) -> Expr:
    kind, _, label = expr.name[1:].partition(" ")
    if kind == "function":
        return sp.IndexedBase(label)[expr.args] if expr.args else sp.Symbol(label)
    if kind == "event":
        return indicator(sp.Rel(*expr.args, label, evaluate=False))
    factors = sp.Mul.make_args(*expr.args)
    if all(isinstance(each, indicator) for each in factors):
        return Pr(sp.And(*(each.args[0] for each in factors)))
    return Expect(*expr.args)
