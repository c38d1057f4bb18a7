"""Where a term may be zero."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import arb, fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.functions import FUNCTIONS
from montmort.derive.language.terms import HALF, ONE, PI, ZERO, Term

MAX_ROOTS = 12
MAX_DEGREE = 39
_VALUE = t.variable("#value")


def roots(term: Term, x: Term, region: Context, approximate: bool) -> list[Term]:
    """Values of x at which a factor of the term may be zero."""
    found: list[Term] = []
    for factor, _ in region.normal(term).factored[1]:
        moving = [atom for atom in factor.atoms if x in atom.free]
        if len(moving) != 1:
            continue
        cs = factor.coefficients(moving[0])
        degree = len(cs) - 1
        if moving[0] != x:
            if all(c == ZERO for c in cs[1:-1]):
                level = (-cs[0] / cs[-1]) ** (ONE / degree)
                found += _inverted(moving[0], level, x, region, approximate)
        elif degree == 1:
            found.append(region.normal(-cs[0] / cs[1]).term)
        elif approximate and degree == 2:
            spread = (cs[1] ** 2 - 4 * cs[0] * cs[2]) ** HALF
            found += [(side * spread - cs[1]) / (2 * cs[2]) for side in (1, -1)]
        elif approximate and factor.atoms == [x] and degree <= MAX_DEGREE:
            found += [t.term(root.mid().fmpq()) for root in balls.real_roots(cs)]
    return found


def _inverted(atom: Term, level: Term, x: Term, region: Context, approximate: bool) -> list[Term]:
    """Values of x at which a function reaches this level."""
    row = FUNCTIONS.get(atom.op)
    if not (row and row.inverse) or (row.periodic and not approximate):
        return []
    values = row.inverse(level, *atom.args[1:])
    inner = roots(atom.args[0] - _VALUE, x, region, approximate)[:MAX_ROOTS]
    return [t.substitute(root, {_VALUE: value}) for value in values for root in inner]


def closed_forms(near: arb, tolerance: float) -> Iterator[Term]:
    """Those that a number may be: a simple fraction r, or r pi, log r, a root of r, or exp r."""
    forms: list[tuple[arb, Callable[[Term], Term]]]
    forms = [(near, lambda r: r), (near / arb.pi(), lambda r: r * PI), (near.exp(), t.log)]
    forms += [(near * near, lambda r: r**HALF * (1 if near > 0 else -1)), (near.log(), t.exp)]
    for value, back in forms:
        if abs(value) < 1000:
            simple = Fraction(float(value)).limit_denominator(100)
            if abs(float(value) - simple) < tolerance:
                yield back(t.term(fmpq(*simple.as_integer_ratio())))
