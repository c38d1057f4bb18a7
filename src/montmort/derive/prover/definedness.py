"""Whether a term is a real number at every point of a region."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from montmort.derive.algebra import sums
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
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
        _, body, inside = sums.opened(term, region)
        yield inside, body
    else:
        yield from ((region, arg) for arg in term.args)


def _meets_own_condition(region: "Region", term: Term, depth: int) -> bool:
    def whole(part: Term) -> bool:
        return t.is_integer(part) or t.is_integer(region.normal(part).term)

    def positive(*parts: Term) -> bool:
        return all(region.holds(part, POSITIVE, depth) for part in parts)

    u = term.args[0]
    match term.op:
        case "pow":
            return _is_power_defined(region, u, term.args[1], whole(term.args[1]), depth)
        case "log":
            return positive(u)
        case "asin":
            return region.holds(1 - u**2, NONNEGATIVE, depth)
        case "factorial":
            return positive(u + 1) or region.holds(u - t.floor(u), POSITIVE)
        case "subfactorial":
            return whole(u) and positive(u + 1)
        case "binomial":
            k = term.args[1]
            return whole(k) or positive(u + 1, k + 1, u - k + 1)
        case "sum":
            first, last = term.args[2:]
            return whole(first) and whole(last) and positive(last - first + 2)
        case "series":
            return whole(term.args[2]) and region.holds(Term("diverges", term), NULL, depth)
        case "integral":
            ordered = region.holds(term.args[3] - term.args[2], NONNEGATIVE, depth)
            return ordered and t.is_continuous(term.args[1], u)
    return True


def _is_power_defined(
    region: "Region", base: Term, exponent: Term, whole: bool, depth: int
) -> bool:
    """0**0 is 1, and a negative base needs an integer exponent."""
    if exponent.op == "number":
        if whole:
            return exponent.label >= 0 or region.holds(base, NONZERO, depth)
        return region.holds(base, NONNEGATIVE if exponent.label > 0 else POSITIVE, depth)
    if whole and region.holds(exponent, NONNEGATIVE):
        return True
    allowed = t.switch(base, int(whole), t.switch(exponent, 0, 1, 1), 1)
    return region.holds(allowed, POSITIVE, depth)
