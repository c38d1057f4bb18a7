"""Ways to write a sum or a series through simpler ones, when no classical formula fits."""

from contextlib import suppress

from montmort.derive.algebra.closed_forms import Summation
from montmort.derive.algebra.rational_series import by_partial_fractions
from montmort.derive.analysis.double_sums import swapped
from montmort.derive.analysis.telescoping import telescoped
from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.partial_sums import LARGE
from montmort.derive.asymptotics.series import OpenSign
from montmort.derive.guess.certificates import by_shifts, by_waves, certificate
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NONZERO, Fact
from montmort.derive.language.terms import HALF, ZERO, Term, TooHard


def simpler(s: Summation) -> Term | None:
    """An equal term. It is defined on the region, and so a series converges."""
    if closed := s.closed():
        return closed
    own = [_telescoped] if s.ends else [_of_partial_sums, by_partial_fractions]
    for rule in [_cut] if s.edge_cases else [*own, _swapped]:
        with suppress(TooHard):
            if (found := rule(s)) and s.region.is_defined(found, 1):
                return found
    return None


def _cut(s: Summation) -> Term | None:
    """Where a linear part of the summand changes sign: at a kink, or where a binomial vanishes."""
    region, k = s.region, s.k
    crossing = [u for u in s.edge_cases if s.inside.signs(u) >= NONZERO]
    for u in dict.fromkeys(crossing or s.edge_cases):
        if (slope := s.slope(u)).op != "number" or slope == ZERO:
            continue
        zero = region.normal(k - u / slope).term
        if k in zero.free or not region.is_defined(zero):
            continue
        # Those k at which u is 0 go with its positive values if they can, and else with the others.
        for start in [-t.floor(-zero), t.floor(zero) + 1][:: 1 if slope.label > 0 else -1]:
            sizes = [start - s.first, *(last - start + 1 for last in s.ends)]
            signs = [region.signs(size) for size in sizes]
            if all(1 in each for each in signs):
                if all(each <= NONNEGATIVE for each in signs):
                    return _piece(s, s.first, start - 1) + _piece(s, start, *s.ends)
                # With the half there are two cases, not three.
                s.questions += (a + HALF for a, b in zip(sizes, signs, strict=True) if b >= NONZERO)
                break
    return None


def _piece(s: Summation, first: Term, *last: Term) -> Term:
    inside = s.region.within(s.k, first, *last)
    if inside.empty or inside.normal(s.body).value == 0:
        return ZERO
    return t.bind("sum" if last else "series", s.k, s.body, first, *last)


def _telescoped(s: Summation) -> Term | None:
    k, ends = s.k, [s.first, *s.ends]
    if guess := certificate([s.body], k, s.inside):
        return telescoped(s.body, guess.antidifference / guess.weights[0], k, ends, s.region)
    if s.body.uses("sin", "cos") and (g := by_waves(s.body, k, s.inside)):
        return telescoped(s.body, g, k, ends, s.region)
    if not (g := by_shifts(s.ratio, k, s.inside)):
        return None
    f = t.substitute(g, {k: k + 1}) - g
    rest = t.bind("sum", k, s.inside.normal(s.body - f).term, *ends)
    rise = telescoped(f, g, k, ends, s.region)
    return rise + rest if rise and not s.region.normal(rest).term.uses("sum") else None


def _swapped(s: Summation) -> Term | None:
    """A double sum in the other order, if its inner sums then have a closed form."""
    written = t.bind(s.binder.op, s.k, s.body, s.first, *s.ends)
    if not (s.body.uses("sum", "series") and (other := swapped(written, s.region))):
        return None
    j, column, inside = s.region.opened(other)
    closed = inside.normal(column).term
    return None if closed.uses("sum", "series") else t.bind(other.op, j, closed, *other.args[2:])


def _of_partial_sums(s: Summation) -> Term | None:
    """A series is the limit of its partial sums, if those have a closed form."""
    n = s.region.fresh(s.binder, s.k, integer=True)
    far = s.region.assuming(Fact(n - s.first - LARGE, NONNEGATIVE))
    partial = t.bind("sum", s.k, s.body, s.first, n)
    if not far.is_defined(partial, 1):
        return None
    closed, questions = far.form(partial)
    if any(part.op == "sum" and n in part.free for part in closed.term.walk()):
        s.questions += (each for each in questions if n not in each.free)
        return None
    try:
        value = limits.limit(closed.term, n, s.region)
    except OpenSign as unsettled:
        s.questions.append(unsettled.question)
        return None
    return None if value.uses("infinity") else value
