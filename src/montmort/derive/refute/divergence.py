"""Why an integral with no free variable is undefined."""

from contextlib import suppress

from montmort.derive.analysis.integrals import approach, ends_of, suspects
from montmort.derive.asymptotics import limits
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NEGATIVE, POSITIVE
from montmort.derive.language.terms import ZERO, Term, TooHard
from montmort.derive.prover.region import Region
from montmort.derive.refute import subsequences


def diverges(integral: Term, region: Region) -> bool:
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
        if subsequences.is_undefined(near, far, region) or limits.diverges(near, far, region):
            return True
    if ends[1] != t.INFINITY:
        return False
    partial = t.integral(x, f, finite[0][0] if finite else ZERO, far)
    with suppress(TooHard):
        values = [value for _, value in subsequences.limits_along(partial, far, region, str)]
        gaps = (value - values[0] for value in values)
        return any(value in t.INFINITIES for value in values) or any(
            region.is_defined(gap) and 0 not in region.signs(gap) for gap in gaps
        )
    return False
