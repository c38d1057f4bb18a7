"""A side at a point where balls cannot evaluate it: its closed form, or why it is undefined."""

from collections.abc import Iterator
from contextlib import suppress

from montmort.derive.analysis.integrals import approach, ends_of, suspects
from montmort.derive.asymptotics import limits
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NEGATIVE, NONPOSITIVE, NULL, POSITIVE
from montmort.derive.language.terms import ZERO, Term, TooHard
from montmort.derive.language.work import Work
from montmort.derive.prover import definedness
from montmort.derive.prover.region import Region
from montmort.derive.refute import wrong_limits


def closed_at(side: Term, values: dict[Term, Term], work: Work) -> Term:
    """The side at a point, as far as algebra can take it."""
    fixed, anywhere = t.substitute(side, values), Region(work)
    with suppress(TooHard):
        doubt = definedness.doubtful_part(anywhere, fixed, 1)
        if doubt is None:
            return anywhere.normal(fixed).term
        if doubt in _needed(fixed, anywhere) and _is_undefined(doubt, anywhere):
            return t.UNDEFINED
    return fixed


def _is_undefined(part: Term, anywhere: Region) -> bool:
    """For a constant whose own parts are defined."""
    match part.op:
        case "pow":
            base, exponent = part.args
            return anywhere.holds(base, NULL) and anywhere.holds(exponent, NEGATIVE)
        case "log":
            return anywhere.holds(part.args[0], NONPOSITIVE)
        case "series":
            k, body, _ = anywhere.opened(part)
            return limits.diverges(body, k, anywhere)
        case "integral":
            return _diverges(part, anywhere)
        case "limit":
            n = anywhere.fresh(part, integer=part.args[0].op == "integer")
            return limits.limit(t.body_at(part, n), n, anywhere) in t.INFINITIES
    return False


def _needed(term: Term, anywhere: Region) -> Iterator[Term]:
    """The parts without which the term is undefined."""
    yield term
    unconditional = {"switch": term.args[:1], "guarded": term.args[1:]}.get(term.op, term.args)
    if term.op == "switch" and anywhere.is_defined(test := term.args[0]):
        signs = anywhere.signs(test)
        unconditional = (term.args[2 + min(signs)],) if len(signs) == 1 else ()
    for arg in term.args[2:] if term.op in t.BINDERS else unconditional:
        yield from _needed(arg, anywhere)


def _diverges(integral: Term, region: Region) -> bool:
    """On one side of a point of the range, the integrand is undefined, or it keeps its sign and is
    too large. Or else the integral swings as its upper end goes to infinity."""
    x, far = t.variable("#x"), t.variable("#far")
    f, ends = t.body_at(integral, x), ends_of(integral)
    if integral.args[3:] and not region.holds(ends[1] - ends[0], POSITIVE):
        if not region.holds(ends[1] - ends[0], NEGATIVE):
            return False
        ends = ends[1], ends[0]
    ways = list(zip(ends, (1, -1), strict=True))
    finite = [(end, side) for end, side in ways if end not in t.INFINITIES]
    for test in dict.fromkeys(suspects(f)):
        for point in filter(region.is_defined, region.roots(test, x, approximate=True)):
            if all(region.holds(side * (point - end), POSITIVE) for end, side in finite):
                ways += [(point, 1), (point, -1)]
    for end, side in dict.fromkeys(ways):
        path, speed = approach(end, side, far)
        near = t.substitute(f, {x: path}) * speed
        if wrong_limits.is_undefined(near, far, region) or limits.diverges(near, far, region):
            return True
    if ends[1] != t.INFINITY:
        return False
    partial = t.integral(x, f, finite[0][0] if finite else ZERO, far)
    with suppress(TooHard):
        values = [value for _, value in wrong_limits.limits_along(partial, far, region, str)]
        gaps = (value - values[0] for value in values)
        return any(value in t.INFINITIES for value in values) or any(
            region.is_defined(gap) and 0 not in region.signs(gap) for gap in gaps
        )
    return False
