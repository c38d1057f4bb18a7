"""The terms of this layer in messages."""

import sympy as sp
from sympy.core.function import AppliedUndef

from montmort.derive.language import terms as t
from montmort.derive.language.statements import text
from montmort.derive.language.terms import ONE, ZERO, Term
from montmort.derive.language.translation import Expr, to_sympy
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.operators import Expect, Pr, indicator
from montmort.derive.probability.rules.moments import body_of, is_moment

_RELATIONS = {"001": sp.Gt, "011": sp.Ge, "010": sp.Eq, "101": sp.Ne, "100": sp.Lt, "110": sp.Le}


def shown(term: Term, symbols: dict[Expr, Term]) -> str:
    return text(to_sympy(_marked(term), symbols).replace(_is_marked, _unmarked))


def _marked(term: Term) -> Term:
    """Each part that has its own notation becomes a function whose name starts with ?."""
    if is_moment(term):
        return _marked(r.expect(body_of(term)))
    args = [_marked(arg) for arg in term.args]
    if r.is_member(term) or term.op == "expect":
        return Term("function", *args, label=f"?{term.op} {term.label}")
    if term.op == "switch" and {*args[1:]} == {ZERO, ONE}:
        return Term("function", args[0], label="?event " + "".join(str(x.whole) for x in args[1:]))
    return t.rebuild(term, args) if args else term


def _is_marked(expr: Expr) -> bool:
    return isinstance(expr, AppliedUndef) and expr.name.startswith("?")


def _unmarked(expr: Expr) -> Expr:
    kind, _, label = expr.name[1:].partition(" ")
    if kind == "function":
        return sp.IndexedBase(label)[expr.args] if expr.args else sp.Symbol(label)
    (inner,) = expr.args
    if kind == "event":
        return indicator(_RELATIONS[label](inner, 0, evaluate=False))
    factors = sp.Mul.make_args(inner)
    if all(isinstance(each, indicator) for each in factors):
        return Pr(sp.And(*(each.args[0] for each in factors)))
    return Expect(inner)
