"""Normal forms of sums and series.

A short sum is written out. A finite one with no closed form is split by linearity, and written
from the shortest one of its kind, so that induction can cancel it.
"""

from typing import TYPE_CHECKING

from montmort.derive.algebra.closed_forms import Summation
from montmort.derive.algebra.rewrites import simpler
from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.series import OpenSign
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NULL, POSITIVE
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import Term

if TYPE_CHECKING:
    from montmort.derive.algebra.normal import Algebra

MAX_WRITTEN_OUT = 300
LATEST_START = 10


def convert(algebra: "Algebra", term: Term) -> Ratio:
    region, binder = algebra.region, term.args[0] if term.op == "diverges" else term
    binder = Term(binder.op, *binder.args[:2], *(region.normal(e).term for e in binder.args[2:]))
    if binder.op == "sum":
        first, last = binder.args[2:]
        size = region.normal(last - first + 1).term
        if size.whole is not None and 0 <= size.whole <= MAX_WRITTEN_OUT:
            return algebra.convert(
                t.add(*(t.body_at(binder, first + i) for i in range(size.whole)))
            )
        if (signs := region.signs(size)) != POSITIVE:  # An empty sum's terms need not be defined.
            return algebra.number(0) if signs == NULL else algebra.stuck(binder, size)
    summation, closed = _summed(binder, region)
    if term.op == "diverges":
        try:
            if closed or limits.is_summable(summation.body, summation.k, region):
                return algebra.number(0)
        except OpenSign as unsettled:
            summation.questions.append(unsettled.question)
        return algebra.stuck(term, *summation.questions)
    if closed:
        return algebra.convert(closed)
    algebra.questions += summation.questions
    if binder.op == "series":
        return algebra.atom(t.bind("series", summation.k, summation.body, summation.first))
    parts = (
        _peeled(algebra, summation, part) * algebra.convert(c) for c, part in summation.parts()
    )
    return sum(parts, algebra.number(0))


def _summed(binder: Term, region: Context) -> tuple[Summation, Term | None]:
    if binder not in region.worked_out:
        summation = Summation(binder, region)
        region.worked_out[binder] = summation, simpler(summation)
    return region.worked_out[binder]  # type: ignore[no-any-return]


def _peeled(algebra: "Algebra", whole: Summation, part: Term) -> Ratio:
    k, first, last = whole.k, whole.first, whole.ends[0]
    own, closed = _summed(t.bind("sum", k, part, first, last), algebra.region)
    if closed:
        return algebra.convert(closed)
    if (moved := own.reindexed()) and moved.args[1].free < own.binder.args[1].free:
        return algebra.convert(moved)
    if joined := _joined(algebra, own.binder):
        return algebra.convert(joined)
    least, steps = algebra.shift("sum", algebra.convert(last), t.bind("series", k, part, first))
    extra = (t.substitute(part, {k: least.term + i}) for i in range(1, steps + 1))
    return algebra.atom(t.bind("sum", k, part, first, least.term)) + algebra.convert(t.add(*extra))


def _joined(algebra: "Algebra", binder: Term) -> Term | None:
    """A sum that starts where another one in the term ends is their union, less that other one."""
    index, body, first, last = binder.args

    def earliest(start: int, end: Term) -> int:
        """Of this start, and those of the sums met that have this end."""
        family = Term("sum", index, body, t.ZERO, algebra.convert(end).term)
        return start - algebra.shift("start", algebra.number(start), family)[1]

    if first.whole is not None:
        earliest(first.whole, last)
    elif (start := t.term(earliest(LATEST_START, first - 1))).label < LATEST_START:
        return Term("sum", index, body, start, last) - Term("sum", index, body, start, first - 1)
    return None
