"""Exchange the order of a double sum."""

from itertools import product

from montmort.derive.analysis.comparisons import linear, outermost
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import Fact, direction, within
from montmort.derive.language.terms import Term


def swapped(outer: Term, region: Context) -> Term | None:
    """The same terms in the other order. If there are infinitely many, they must have one sign.

    The new ends are guessed, and then each set of pairs is shown to lie within the other.
    """
    k = region.fresh(outer, integer=True)
    j = region.fresh(outer, k, integer=True)
    body, rows = t.body_at(outer, k), within(k, outer.args[2:])
    inners = sorted(set(outermost(body, "sum", "series")))
    found = linear(body, inners, region.assuming(*rows)) if len(inners) == 1 else None
    if not found or region.normal(found[1]).value != 0:
        return None
    (inner,), ((weight,), _) = inners, found
    f, old = weight * t.body_at(inner, j), [*rows, *within(j, inner.args[2:])]
    if "series" in (outer.op, inner.op) and not direction(region.assuming(*old).signs(f, 1)):
        return None
    edges = [root for end in inner.args[2:] for root in region.roots(j - end, k)]
    corners = [
        [t.substitute(end, {k: corner}) for corner in outer.args[2:]] for end in inner.args[2:]
    ]
    choices = (
        corners[0],
        [*(corners[1] if corners[1:] else ()), None],
        [outer.args[2], *edges],
        [*outer.args[3:], *edges, None],
    )
    for ends in product(*choices):
        columns, heights = ([end for end in pair if end] for pair in (ends[:2], ends[2:]))
        new = [*within(j, columns), *within(k, heights)]
        if _implies(old, new, region) and _implies(new, old, region):
            column = t.bind("sum" if heights[1:] else "series", k, f, *heights)
            whole = t.bind("sum" if columns[1:] else "series", j, column, *columns)
            if region.is_defined(whole, 1):
                return whole
    return None


def _implies(given: list[Fact], wanted: list[Fact], region: Context) -> bool:
    inside = region.assuming(*given)
    return all(inside.holds(*fact) for fact in wanted)
