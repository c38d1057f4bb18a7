"""Read an integrand as a combination of Gamma or Beta densities, by its logarithmic derivative."""

from typing import NamedTuple

from montmort.derive.guess.parts import parts
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import ONE, ZERO, Term

MAX_SHAPES = 24
_NEVER = ("sin", "cos", "atan", "asin", "erf")


class Density(NamedTuple):
    """u**(s - 1) times exp(-c u**p) if `m` is None, and otherwise times (1 + c u**p)**-m."""

    s: Term
    p: Term
    c: Term
    m: Term | None

    def at(self, u: Term) -> Term:
        w = self.c * u**self.p
        return u ** (self.s - 1) * (t.exp(-w) if self.m is None else (1 + w) ** -self.m)


def combination(f: Ratio, u: Term, inside: Context) -> list[tuple[Term, Density]] | None:
    """Weights and densities in u > 0 that should add up to `f`."""
    pieces = list(parts(f, u, whole=inside.normal(u - 1).primitive()[1].term))
    shapes = dict.fromkeys(piece.shape for piece in pieces)
    fitted: dict[Term, tuple[Term, Density]] = {}
    for shape in shapes:
        if len(shapes) > MAX_SHAPES or not (found := _fitted(shape, u, inside)):
            return None
        fitted[shape] = found
    return [
        (coefficient * weight, density._replace(s=density.s + degree))
        for coefficient, degree, shape in pieces
        for weight, density in [fitted[shape]]
    ]


def _fitted(shape: Term, u: Term, inside: Context) -> tuple[Term, Density] | None:
    """With D = u d/du and w = c u**p, D log(shape) is s - 1 - p w, or s - 1 - m p w/(1 + w)."""

    def tidy(term: Term) -> Term:
        return inside.normal(term).term

    def slope(term: Term, divisor: Term = ONE) -> Term:
        return tidy(u * differentiate(term, u) / divisor)

    if any(u in part.free and part.op in _NEVER for part in shape.walk()):
        return None
    first = slope(shape, shape)
    if (second := slope(first)) == ZERO:
        density = Density(first + 1, ONE, -ONE, ZERO)
    elif (bend := slope(third := slope(second, second))) == ZERO:
        if third == ZERO:
            return None
        density = Density(first - second / third + 1, third, -second / third**2 / u**third, None)
    else:
        if u in (p := tidy(tidy(third**2 - 2 * bend) ** t.HALF)).free or p == ZERO:
            return None
        m, w = 2 * second / bend, (p - third) / (p + third)
        density = Density(first + m * p * w / (1 + w) + 1, p, w / u**p, m)
    density = Density(*(each and tidy(each) for each in density))  # type: ignore[arg-type]
    if any(each and u in each.free for each in density):
        return None
    return tidy(shape / density.at(u)), density


def centre(f: Ratio, x: Term, region: Context) -> Term:
    """Where a density on the whole line should be cut, to leave two of those above."""
    for _, _, shape in parts(f, x):
        if roots := region.roots(differentiate(shape, x) / shape, x):
            return roots[0]
    return ZERO
