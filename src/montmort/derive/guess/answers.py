"""Candidates for the answer of `evaluate`, in the forms in which people write them."""

from collections.abc import Iterator

import sympy as sp

from montmort.derive.guess.bounded import ask
from montmort.derive.guess.certificates import certificate
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NEGATIVE
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Expr
from montmort.derive.language.work import Work


def as_product(total: Term, n: Term, start: Term, region: Context) -> Term | None:
    """A sum as its value at n = start, times the ratios that a first-order recurrence gives."""
    m = region.fresh(total, start, integer=True)
    k = region.fresh(total, start, m, integer=True)
    summands = [t.body_at(t.substitute(total, {n: m + j}), k) for j in (0, 1)]
    if not (guess := certificate(summands, k, region)) or guess.weights[1] == t.ZERO:
        return None
    ratio = -guess.weights[0] / guess.weights[1]
    path = region.within(m, start, n - 1)
    side = -1 if path.signs(ratio) == NEGATIVE else 1
    size = t.exp(t.bind("sum", m, t.log(side * ratio), start, n - 1))
    return t.substitute(total, {n: start}) * t.power(side, n - start) * size


def by_sympy(expr: Expr) -> Iterator[Expr]:
    """SymPy's own answer; and each branch of it, since it does not know the domain."""
    if (found := ask(Work(), _done, expr)) is not None:
        yield from [each.expr for each in found.args] if isinstance(found, sp.Piecewise) else []
        yield found


def _done(expr: Expr) -> Expr:
    return sp.piecewise_fold(expr.doit())


def plain(expr: Expr) -> Expr:
    """With powers, gamma functions and harmonic numbers, which the normal form takes apart."""
    found = ask(Work(), _plain, expr)
    return expr if found is None else found


def _plain(expr: Expr) -> Expr:
    return expr.replace(sp.exp, _power).replace(sp.factorial, _gamma).replace(sp.Sum, _harmonic)


def _power(exponent: Expr) -> Expr:
    logs = [each for each in sp.Mul.make_args(exponent) if isinstance(each, sp.log)]
    return logs[0].args[0] ** (exponent / logs[0]) if len(logs) == 1 else sp.exp(exponent)


def _gamma(x: Expr) -> Expr:
    return sp.factorial(x, evaluate=False) if x.is_integer else sp.gamma(x + 1)


def _harmonic(f: Expr, *limits: Expr) -> Expr:
    (k, first, last), (base, power) = limits[0], f.as_base_exp()
    if len(limits) > 1 or base != k or last == sp.oo or not (first.is_Integer and 0 < first < 99):
        return sp.Sum(f, *limits)
    order = [] if power == -1 else [-power]
    return sp.harmonic(last, *order, evaluate=False) - sp.harmonic(first - 1, *order)


def tidied(expr: Expr) -> list[Expr]:
    """Equal forms, the shortest first. The last is `expr` itself."""
    work = Work()
    forms = [ask(work, tidy, expr) for tidy in (_factored, _simplified) if expr.args]
    shorter = [each for each in forms if each is not None and _size(each) < _size(expr)]
    return [*sorted(dict.fromkeys(shorter), key=_size), expr]


def _size(expr: Expr) -> int:
    return sum(1 for _ in sp.preorder_traversal(expr))


def _factored(expr: Expr) -> Expr:
    if not isinstance(expr, sp.Expr):  # A condition, which may be an interval of one symbol.
        (x, *others) = expr.free_symbols
        return expr if others else expr.as_set().as_relational(x)
    return sp.powsimp(sp.factor(expr))


def _simplified(expr: Expr) -> Expr:
    simple = sp.simplify(expr, doit=False)
    return simple.replace(sp.gamma, lambda x: _gamma(x - 1))
