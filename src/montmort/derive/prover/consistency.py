"""Whether facts contradict each other."""

from collections.abc import Sequence
from contextlib import suppress

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import ANY, Fact
from montmort.derive.language.terms import TooHard
from montmort.derive.language.work import Exhausted, Work
from montmort.derive.prover import points
from montmort.derive.prover.region import Region

POINTS = 16


def is_contradictory(facts: Sequence[Fact], work: Work, depth: int = 3) -> bool:
    anywhere = Region(work)

    def is_denied(fact: Fact) -> bool:
        others = anywhere.given(other for other in facts if other != fact)
        return others.holds(fact.term, ANY - fact.signs, depth)

    return anywhere.given(facts).empty or any(map(is_denied, facts))


def clash(region: Region, facts: Sequence[Fact]) -> balls.Point | None:
    """A point of the region at which no values of the opaque functions meet these further facts."""
    variables, work = frozenset().union(*(fact.term.free for fact in facts)), Work()
    work.left //= 20
    plain = [fact for fact in region.facts if not fact.term.uses(*t.OPAQUE)]
    with suppress(Exhausted, TooHard):
        for point in points.candidates(region, variables, {}, POINTS):
            if all(balls.signs_at(f, point, terms=balls.FEW_TERMS) <= signs for f, signs in plain):
                values = {x: t.term(value) for x, value in point.items()}
                there = [Fact(t.substitute(f, values), signs) for f, signs in facts]
                if is_contradictory(there, work, depth=0):
                    return point
    return None
