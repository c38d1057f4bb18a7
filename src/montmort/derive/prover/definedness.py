"""Whether a term is a real number at every point of a region."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NULL, POSITIVE, Fact
from montmort.derive.language.functions import FUNCTIONS
from montmort.derive.language.terms import Term

if TYPE_CHECKING:
    from montmort.derive.prover.region import Region


def doubtful_part(region: "Region", term: Term, depth: int) -> Term | None:
    """The innermost part that was not shown to be defined, if there is one."""
    if region.empty or not term.args or ("defined", term) in region.goals:
        return None
    for where, part in _parts(region, term):
        if doubt := doubtful_part(where, part, depth):
            return doubt
    try:
        if not _meets_own_condition(region, term, depth):
            return term
    except t.TooHard:
        return term
    region.goals["defined", term] = 0
    return None


def _parts(region: "Region", term: Term) -> Iterator[tuple["Region", Term]]:
    """Lazily, as the later regions make sense only once the earlier parts are defined."""
    if term.op == "switch":
        test = term.args[0]
        yield region, test
        for sign in sorted(region.signs(test)):
            yield region.assuming(Fact(test, frozenset([sign]))), term.args[2 + sign]
    elif term.op in t.BINDERS:
        yield from ((region, end) for end in term.args[2:])
        if term.op not in ("integral", "limit"):  # Their bodies need not be defined everywhere.
            _, body, inside = region.opened(term)
            yield inside, body
    else:
        yield from ((region, arg) for arg in term.args)


def _meets_own_condition(region: "Region", term: Term, depth: int) -> bool:
    if term.op in FUNCTIONS:
        return FUNCTIONS[term.op].defined(region, depth, *term.args)
    match term.op:
        case "sum" | "product":
            first, last = term.args[2:]
            whole = region.is_whole(first) and region.is_whole(last)
            return whole and region.holds(last - first + 2, POSITIVE, depth)
        case "every":
            return all(map(region.is_whole, term.args[2:]))
        case "series":
            whole = region.is_whole(term.args[2])
            return whole and region.holds(Term("diverges", term), NULL, depth)
        case "integral" | "limit":
            return region.holds(Term("diverges", term), NULL, depth)
    return True
