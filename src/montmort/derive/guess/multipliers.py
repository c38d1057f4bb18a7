"""Lagrange multipliers for a quadratic goal under a quadratic condition."""

from collections.abc import Iterator
from itertools import pairwise

from flint import fmpq, fmpq_mat, fmpq_poly

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import ONE, Term

MAX_ATOMS = 6


def multipliers(goal: Ratio, condition: Ratio) -> Iterator[fmpq]:
    """Numbers c for which goal - c * condition may be a sum of squares.

    Those that serve form an interval, at whose ends the matrix of that quadratic is singular.
    """
    degrees = {sum(powers.values()) for f in (goal, condition) for _, powers in f.monomials}
    atoms = [ONE] * (degrees != {2}) + sorted({*goal.atoms, *condition.atoms})
    quadratic = all(f.bottom.is_one() and f.top.total_degree() <= 2 for f in (goal, condition))
    if not quadratic or len(atoms) > MAX_ATOMS:
        return
    a, b = _matrix(goal, atoms), _matrix(condition, atoms)
    places = range(len(atoms) + 1)
    powers = fmpq_mat([[i**j for j in places] for i in places])
    values = fmpq_mat([[(a - i * b).det()] for i in places])
    determinant = fmpq_poly(powers.solve(values).entries())
    roots = balls.real_roots([t.term(c) for c in determinant.coeffs()])
    near = sorted(fmpq((root.mid().fmpq() * 2**20 + fmpq(1, 2)).floor(), 2**20) for root in roots)
    exact = [root for root, _ in determinant.roots()]
    for c in [*exact, *((low + high) / 2 for low, high in pairwise(near))]:
        # With no negative eigenvalue, the polynomial whose roots are their negatives has no
        # negative coefficient.
        if all(each >= 0 for each in (c * b - a).charpoly().coeffs()):
            yield c


def _matrix(f: Ratio, atoms: list[Term]) -> fmpq_mat:
    matrix = fmpq_mat(len(atoms), len(atoms))
    for c, powers in f.monomials:
        i, j, *_ = [atoms.index(x) for x, times in powers.items() for _ in range(times)] + [0, 0]
        matrix[i, j] += c / 2
        matrix[j, i] += c / 2
    return matrix
