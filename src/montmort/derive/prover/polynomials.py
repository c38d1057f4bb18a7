"""Rules for polynomials in several atoms, under conditions."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq_mpoly_ctx

from montmort.derive.guess.multipliers import multipliers
from montmort.derive.language.envelopes import signed
from montmort.derive.language.facts import NONNEGATIVE, NULL, POSITIVE, Fact, between, direction
from montmort.derive.language.ratios import Polynomial, Ratio, product_of
from montmort.derive.language.terms import HALF, Term

if TYPE_CHECKING:
    from montmort.derive.prover.goals import Goal

MAX_ATOMS = 5
MAX_DEGREE = 16
MAX_ROUNDS = 9


class Cone(NamedTuple):
    """The points at which no variable is negative, and forms that the goal and the region give."""

    goal: Polynomial
    # Linear: the first are never negative, and the second are always positive.
    weak: tuple[Polynomial, ...]
    strict: tuple[Polynomial, ...]

    def at(self, values: list[Polynomial]) -> "Cone":
        weak, strict = (tuple(f.compose(*values) for f in each) for each in self[1:])
        return Cone(self.goal.compose(*values), weak, strict)


def by_ordering(goal: "Goal") -> bool:
    """Yang's successive difference substitution. The goal is made homogeneous, and the region is
    cut into cones. In each, the variables are put in every order and replaced by their differences,
    until the goal has no negative coefficient."""
    atoms = [atom for atom in goal.ratio.atoms if not _root_of(atom, goal.ratio.atoms)]
    if goal.depth != 1 or not 1 < len(atoms) <= MAX_ATOMS or goal.ratio.top.total_degree() < 2:
        return False
    ring: Any = fmpq_mpoly_ctx.get(("r", len(atoms) + 1), "lex")
    *xs, one = ring.gens()
    values = dict(zip(atoms, xs, strict=True))
    values |= {
        atom: values[root] ** int(root.args[1].label.q)
        for atom in goal.ratio.atoms
        if (root := _root_of(atom, atoms))
    }
    form = _homogeneous(goal.ratio, values, one)
    if form is None or form.total_degree() > MAX_DEGREE:
        return False
    weak, strict = list[Polynomial](), [one]
    for atom in atoms:
        bounds = goal.region.limits_of(atom).joined(signed(goal.region.signs(atom)))
        for term, signs in between(atom, bounds):
            linear = _homogeneous(goal.region.normal(term), values, one)
            if linear is not None and linear.total_degree() == 1:
                (weak if 0 in signs else strict).append(linear)
    whole = Cone(form, tuple(weak), tuple(strict))
    orthants = (whole.at([*sides, one]) for sides in product(*([x, -x] for x in xs)))
    return all(
        _is_settled(goal, cone, MAX_ROUNDS) for each in orthants for cone in _cut(goal, each)
    )


def _root_of(atom: Term, atoms: list[Term]) -> Term | None:
    """atom**(1/q), if that is among the atoms."""
    roots = (each for each in atoms if each.op == "pow" and each.args[0] == atom)
    return next((r for r in roots if r.args[1].op == "number" and r.args[1].label.p == 1), None)


def _homogeneous(ratio: Ratio, values: dict[Term, Polynomial], one: Polynomial) -> Polynomial:
    """The polynomial, with each monomial made up to one degree by a variable that stands for 1."""
    if not ratio.bottom.is_one() or not values.keys() >= set(ratio.atoms):
        return None
    parts = []
    for c, powers in ratio.monomials:
        parts.append(c * one**0)
        for atom, times in powers.items():
            parts[-1] *= values[atom] ** times
    degree = max((part.total_degree() for part in parts), default=0)
    return sum((part * one ** (degree - part.total_degree()) for part in parts), 0 * one)


def _cut(goal: "Goal", cone: Cone) -> Iterator[Cone]:
    """Cones that cover the region's part of this one, and in which no condition can fail."""
    goal.region.work.spend(1 + len(cone.goal) // 20)
    xs = list(cone.goal.context().gens())
    if any(all(c < 0 for c in form.coeffs()) for form in cone.strict):
        return
    for form in (*cone.strict, *cone.weak):
        slopes = [form.derivative(i) for i in range(len(xs))]
        rising, falling = (
            [i for i, c in enumerate(slopes) if c and s * c.coeffs()[0] > 0] for s in (1, -1)
        )
        if falling and not rising:  # The form is 0 or less, so those variables are 0.
            yield from _cut(goal, cone.at([0 * x if i in falling else x for i, x in enumerate(xs)]))
            return
        if falling:  # One of the two terms is the larger, and the smaller cancels from the form.
            for i, j in permutations([rising[0], falling[0]]):
                larger = xs[i] - xs[j] * slopes[j] / slopes[i]
                yield from _cut(goal, cone.at([*xs[:i], larger, *xs[i + 1 :]]))
            return
    yield cone


def _is_settled(goal: "Goal", cone: Cone, rounds: int) -> bool:
    goal.region.work.spend(1 + len(cone.goal) // 20)
    xs, form = list(cone.goal.context().gens()), cone.goal
    if all(c > 0 for c in form.coeffs()):
        return not goal.strict or _is_positive(cone)
    if not rounds or any(c < 0 and sum(map(bool, powers)) < 2 for powers, c in form.terms()):
        return False
    for order in permutations(i for i, degree in enumerate(form.degrees()) if degree > 0):
        sums = {i: sum(xs[j] for j in order[: place + 1]) for place, i in enumerate(order)}
        if not _is_settled(goal, cone.at([sums.get(i, x) for i, x in enumerate(xs)]), rounds - 1):
            return False
    return True


def _is_positive(cone: Cone) -> bool:
    """No form has a negative coefficient, so each one's sign is fixed by which variables are 0."""
    corners = product((0, 1), repeat=cone.goal.context().nvars())
    return all(cone.goal(*x) > 0 for x in corners if all(form(*x) > 0 for form in cone.strict))


def by_a_quadratic_condition(goal: "Goal") -> bool:
    """If a x**2 + b x + c is 0, or is negative with a > 0, x is a root or lies between them."""
    region = goal.region
    for term, signs in region.known.items():
        if term in goal.spent or not direction(signs):
            continue
        ratio = region.normal(term)
        for x in (atom for atom in ratio.atoms if atom in goal.ratio.atoms and not atom.args):
            if len(cs := ratio.coefficients(x)) != 3 or any(x in c.free for c in cs):
                continue
            side = direction(region.signs(cs[2])) if 0 not in region.signs(cs[2]) else 0
            if not side or not ratio.bottom.is_one() or side in signs:
                continue
            c, b, a = (side * each for each in cs)
            spread, centre = b**2 - 4 * a * c, 2 * a * x + b
            gaps = [spread**HALF - centre, spread**HALF + centre]
            inside = [[Fact(gap, NONNEGATIVE if 0 in signs else POSITIVE) for gap in gaps]]
            cases = [[Fact(gap, NULL)] for gap in gaps] if signs == NULL else inside
            inner = goal.spending(term)
            real = Fact(spread, NONNEGATIVE)
            return all(inner.follows(goal.ratio.term, None, real, *case) for case in cases)
    return False


def by_a_multiplier(goal: "Goal") -> bool:
    """Subtract the multiple of a quadratic condition that leaves a sum of squares."""
    region = goal.region
    for term in region.known:
        if term in goal.spent or (known := region.normal(term)).top.total_degree() != 2:
            continue
        inner = goal.spending(term)
        for c in multipliers(goal.ratio, known):
            if region.holds(c * term, NONNEGATIVE) and inner.follows(goal.ratio.term - c * term):
                return True
    return False


def by_an_equation(goal: "Goal") -> bool:
    """Subtract a multiple of an equation that could not be solved, to cancel a monomial."""
    region = goal.region
    equations = [term for term, signs in region.known.items() if signs == NULL]
    for term in (each for each in equations if each not in goal.spent):
        known, inner = region.normal(term), goal.spending(term)
        scales = dict.fromkeys(
            c / d * product_of({atom: n - theirs.get(atom, 0) for atom, n in ours.items()})
            for d, theirs in known.monomials
            for c, ours in goal.ratio.monomials
            if all(ours.get(atom, 0) >= n for atom, n in theirs.items()) and (theirs or not ours)
        )
        if any(inner.follows(goal.ratio.term - scale * term) for scale in list(scales)[:4]):
            return True
    return False
