"""Normal forms of integrals, limits, sums, series and products.

`diverges(binder)` only serves to state a goal: it converts to 0 if the binder converges.
"""

from typing import TYPE_CHECKING

from montmort.derive.algebra import sums
from montmort.derive.analysis.integrals import Integration
from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.series import OpenSign
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NONZERO, POSITIVE
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import Term, TooHard

if TYPE_CHECKING:
    from montmort.derive.algebra.normal import Algebra


def convert(algebra: "Algebra", term: Term) -> Ratio:
    binder = term.args[0] if term.op == "diverges" else term
    if binder.op == "integral":
        return _integral(algebra, term, Integration.of(binder, algebra.region))
    return _limit(algebra, term, binder) if binder.op == "limit" else sums.convert(algebra, term)


def _integral(algebra: "Algebra", term: Term, found: Integration) -> Ratio:
    if term.op == "diverges":
        return algebra.number(0) if found.converges else algebra.stuck(term, *found.questions)
    if found.equal:
        return algebra.convert(found.equal)
    scale, atom = found.standard
    return algebra.convert(scale) * algebra.stuck(atom, *found.questions)


def _limit(algebra: "Algebra", term: Term, binder: Term) -> Ratio:
    n = algebra.region.fresh(binder, integer=binder.args[0].op == "integer")
    try:
        value = limits.limit(t.body_at(binder, n), n, algebra.region)
    except OpenSign as unsettled:
        return algebra.stuck(term, unsettled.question)
    except TooHard:
        return algebra.stuck(term)
    if value.uses("infinity"):
        return algebra.stuck(term)
    return algebra.number(0) if term.op == "diverges" else algebra.convert(value)


def product(region: Context, binder: Term) -> Term:
    """Through a sum of logarithms, with the sign and any factor of 0 set apart."""
    index, factor, first, last = binder.args
    size = region.normal(last - first + 1).term.whole
    if size is not None and 0 <= size <= sums.MAX_WRITTEN_OUT:
        return t.mul(*(t.body_at(binder, first + i) for i in range(size)))
    _, body, inside = region.opened(binder)
    if inside.holds(body, POSITIVE, 1):
        return t.exp_of_sum(binder)
    flips = t.power(-1, Term("sum", index, t.switch(factor, 1, 0, 0), first, last))
    whole = flips * t.exp_of_sum(Term("product", index, t.absolute(factor), first, last))
    return t.switch(Term("every", *binder.args, label=sorted(NONZERO)), 0, 0, whole)
