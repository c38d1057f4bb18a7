"""Cover a bounded domain with boxes, in ball arithmetic; and bring a goal to such a domain."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import add, mul
from typing import TYPE_CHECKING, Any

from flint import arb, arb_series

from montmort.derive.asymptotics import limits
from montmort.derive.guess.zeros import closed_forms
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Fact
from montmort.derive.language.functions import FUNCTIONS
from montmort.derive.language.terms import HALF, ZERO, Term, TooHard
from montmort.derive.language.values import Unknown, require
from montmort.real.precision import working_precision

if TYPE_CHECKING:
    from montmort.derive.prover.goals import Goal

ORDER = 9
MAX_PIECES = 300
MAX_BOXES = 600
NARROW = 2.0**-20

Box = dict[Term, arb]


def _ball(constant: Term | None) -> arb:
    if constant is None:
        raise Unknown
    return arb(balls.evaluate(constant, {}))


def _variable(goal: "Goal") -> Term | None:
    """The goal's one variable, if it has no other and is more than a polynomial."""
    term = goal.ratio.term
    smooth = all(_is_smooth(part) for part in term.walk() if part.free)
    curved = any(atom.args and atom.free for atom in goal.ratio.atoms)
    return min(term.free) if len(term.free) == 1 and smooth and curved else None


def _is_smooth(part: Term) -> bool:
    plain = part.op in ("real", "integer", "add", "mul", "pow")
    return plain or (part.op in FUNCTIONS and hasattr(arb_series, part.op))


def _series(f: Term, x: arb) -> Any:
    """Raises Unknown, or gives balls that are not finite, unless f is analytic throughout x."""
    if not f.args or not f.free:
        return arb_series([x, 1] if f.free else [balls.evaluate(f, {})], prec=ORDER + 1)
    args = [_series(arg, x) for arg in f.args]
    if f.op in ("add", "mul"):
        return reduce(add if f.op == "add" else mul, args)
    u, times = args[0], f.args[-1].whole
    if f.op == "pow" and times is not None and 0 < abs(times) <= 64:
        require(times > 0 or u[0] > 0 or u[0] < 0, False)
        return reduce(mul, [u if times > 0 else u.inv()] * abs(times))
    require(u[0] > 0 if f.op in ("pow", "log") else f.op != "asin" or abs(u[0]) < 1, False)
    return (args[1] * u.log()).exp() if f.op == "pow" else getattr(u, f.op)()


def _taylor(f: Term, x: arb) -> list[arb]:
    """Balls around f(y), f'(y), f''(y)/2! and so on, for each y in x."""
    series = _series(f, x)
    require(series.prec > ORDER and all(c.is_finite() for c in series.coeffs()), False)
    return [series[i] for i in range(ORDER + 1)]


def _is_positive(f: Term, box: arb) -> bool:
    """By the Taylor polynomial at the middle, with Lagrange's remainder."""
    with suppress(Unknown):
        everywhere, step = _taylor(f, box), arb(0, box.rad())
        coefficients = [everywhere[-1], *reversed(_taylor(f, box.mid())[:-1])]
        return bool(everywhere[0] > 0 or reduce(lambda v, c: v * step + c, coefficients) > 0)
    return False


def _order_of_zero(goal: "Goal", x: Term, zero: Term) -> int:
    """m, if the goal is (x - zero)**m times a function that is analytic there, and the region
    keeps that power from being negative (or from 0, for a strict goal). Otherwise 0."""
    f, region = goal.ratio.term, goal.region
    with suppress(Unknown, TooHard):
        near = _taylor(f, _ball(zero))
        m = next((i for i, c in enumerate(near) if not c.contains(0)), 0)
        side, far = (1 if near[m] > 0 else -1), region.fresh(f)
        if m and region.holds(side * (x - zero) ** m, goal.signs):
            # The lower coefficients are exactly 0 if f is smaller than the power before.
            scaled = t.substitute(f, {x: zero + 1 / far}) * far ** (m - 1)
            return side * m if limits.limit(scaled, far, type(region)(region.work)) == ZERO else 0
    return 0


def _is_covered(goal: "Goal", is_settled: Callable[[Box], bool], most: int, narrow: float) -> bool:
    """Start from a box around the region, and halve each that is neither settled nor narrow."""
    ends = {x: goal.region.interval(x) for x in sorted(goal.ratio.term.free)}
    boxes = [{x: (_ball(low).lower(), _ball(high).upper()) for x, (low, high) in ends.items()}]
    for _ in range(most):
        if not boxes:
            return True
        box = boxes.pop()
        if not is_settled({x: low.union(high) for x, (low, high) in box.items()}):
            widest = max(box, key=lambda x: float(box[x][1] - box[x][0]))
            low, high = box[widest]
            if not high - low > narrow:
                return False
            middle = ((low + high) / 2).mid()
            boxes += [box | {widest: (low, middle)}, box | {widest: (middle, high)}]
    return False


def by_boxes(goal: "Goal") -> bool:
    """On each box, the value is a positive ball."""
    f = goal.ratio.term

    def is_settled(box: Box) -> bool:
        goal.region.work.spend(balls.cost(f))
        return balls.signs_at(f, box, terms=balls.FEW_TERMS) == POSITIVE

    if goal.depth != 1 or not 0 < len(f.free) <= 2:
        return False
    with working_precision(balls.BITS), suppress(Unknown):
        return _is_covered(goal, is_settled, MAX_BOXES, 2.0**-40)
    return False


def by_taylor_series(goal: "Goal") -> bool:
    """On each piece of an interval the goal is positive, or else it has a zero of order m nearby,
    and its m-th derivative keeps the right sign from there across the piece."""
    if goal.depth != 1 or not (x := _variable(goal)) or not all(ends := goal.region.interval(x)):
        return False
    f, orders = goal.ratio.term, dict[Term, int]()

    def is_beside_a_zero(piece: arb) -> bool:
        for zero, m in orders.items():
            with suppress(Unknown):
                if m and _taylor(f, piece.union(_ball(zero)))[abs(m)] * m > 0:
                    return True
        return False

    def is_settled(box: Box) -> bool:
        goal.region.work.spend(4 * balls.cost(f))
        if _is_positive(f, piece := box[x]) or is_beside_a_zero(piece):
            return True
        if piece.rad() > NARROW:
            return False
        guesses = [*filter(None, ends), *closed_forms(piece.mid(), 100 * NARROW)]
        orders.update({z: _order_of_zero(goal, x, z) for z in guesses if z not in orders})
        return is_beside_a_zero(piece)

    with working_precision(balls.BITS), suppress(Unknown):
        analytic = all(_taylor(f, _ball(end)) for end in ends)
        return analytic and _is_covered(goal, is_settled, MAX_PIECES, NARROW)
    return False


def by_cutting(goal: "Goal") -> bool:
    """Treat apart each end that is infinite, or at which the goal is not analytic."""
    f = goal.ratio.term
    if goal.depth != 3 or not (x := _variable(goal)) or x in goal.spent:
        return False
    inner, middle = goal.spending(x), []
    for end, side in zip(goal.region.interval(x), (-1, 1), strict=True):
        with working_precision(balls.BITS), suppress(Unknown):
            if _taylor(f, _ball(end)):
                continue
        cuts = (
            [end - side * HALF**i for i in (3, 8)] if end else [t.term(side * s) for s in (4, 64)]
        )
        beyond = (Fact(side * (x - cut), NONNEGATIVE) for cut in cuts)
        if not (found := next((fact for fact in beyond if inner.follows(f, None, fact)), None)):
            return False
        middle.append(Fact(found.term, NONPOSITIVE))
    return bool(middle) and inner.follows(f, None, *middle)


def by_one_variable_for_several(goal: "Goal") -> bool:
    """Name a product or quotient of variables, if they enter a function only through it."""
    region, f = goal.region, goal.ratio.term
    arguments = {part.args[0] for part in f.walk() if part.op in ("exp", "sin", "cos", "erf")}
    plain = [
        u for u in sorted(arguments) if len(u.free) > 1 and u.free <= f.free and _is_monomial(u)
    ]
    if goal.depth != 3 or not plain or not region.is_defined(u := plain[0]):
        return False
    name = region.alias(u, f)
    named = region.assuming(Fact(name, region.signs(u)), Fact(name - u, NULL))
    return named.normal(f).term != f and named.holds(f, goal.signs, goal.depth)


def _is_monomial(u: Term) -> bool:
    return all(
        part.op in ("number", "real", "mul") or (part.op == "pow" and part.args[1].whole)
        for part in u.walk()
    )
