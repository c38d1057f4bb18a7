"""A quotient of polynomials as a linear combination of what depends on one variable."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from montmort.derive.language import terms as t
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import Term


class Part(NamedTuple):
    """coefficient * x**degree * shape, where only the last two depend on x."""

    coefficient: Term
    degree: int
    shape: Term


def parts(f: Ratio, x: Term, whole: Term | None = None) -> Iterator[Part]:
    """They add up to `f`. The numerator is multiplied out, but for its factor `whole`."""
    number, factors = f.factored
    kept = {g.term: times for g, times in factors if times < 0 or g.term == whole}
    spread = (g**times for g, times in factors if g.term not in kept)
    for c, powers in prod(spread, start=f.field.number(number)).monomials:
        degree = powers.get(x, 0)
        every = [*((g, times) for g, times in powers.items() if g != x), *kept.items()]
        moving, fixed = (
            t.mul(*(g**times for g, times in every if (x in g.free) == side))
            for side in (True, False)
        )
        yield Part(c * fixed, degree, moving)
