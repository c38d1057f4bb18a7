"""Normal forms of the circular functions, their inverses and erf."""

from typing import TYPE_CHECKING

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import HALF, PI, Term

if TYPE_CHECKING:
    from montmort.derive.algebra.normal import Algebra

Rotation = tuple[Ratio, Ratio]  # cosine and sine

_ROOT_2, _ROOT_6 = t.power(2, HALF), t.power(6, HALF)
_TWELFTH_OF_PI = (_ROOT_6 + _ROOT_2) / 4, (_ROOT_6 - _ROOT_2) / 4


def convert(algebra: "Algebra", op: str, x: Ratio) -> Ratio:
    if op in ("cos", "sin"):
        total = algebra.number(1), algebra.number(0)
        for c, part in x.summands():
            total = _compose(total, _rotation(algebra, c, part))
        return total[op == "sin"]
    # The others are odd functions.
    if x.value == 0:
        return x
    if x.factored[0] < 0:
        return -convert(algebra, op, -x)
    atom = Term(op, x.term)
    if op != "erf" and not atom.free and (angle := _familiar_angle(algebra, atom)):
        return algebra.convert(angle)
    return algebra.atom(atom)


def _compose(a: Rotation, b: Rotation) -> Rotation:
    return a[0] * b[0] - a[1] * b[1], a[1] * b[0] + a[0] * b[1]


def _rotation(algebra: "Algebra", c: fmpq, part: Term) -> Rotation:
    """Through the angle c * part."""
    turns = algebra.convert(c * part / PI) if PI in (part, *part.args) else None
    if turns is not None and t.is_integer(turns.term):
        return algebra.alternating(turns), algebra.number(0)
    if part == PI and (12 * c).q == 1:
        cosine, sine = map(algebra.convert, _TWELFTH_OF_PI)
        times = int((12 * c).p % 24)
    elif part.op in ("atan", "asin") and c.q == 1 and abs(c) <= 20:
        u = part.args[0]
        size = (1 + u**2) ** -HALF
        pair = (size, u * size) if part.op == "atan" else ((1 - u**2) ** HALF, u)
        (cosine, sine), times = map(algebra.convert, pair), int(c.p)
    else:
        unit, times = algebra.unit("angle", part, c)
        sine = algebra.atom(t.sin(unit * part))
        square = -(sine * sine) + 1
        cosine = algebra.atom(t.cos(unit * part), 2, square if square.bottom.is_one() else None)
    total = algebra.number(1), algebra.number(0)
    for _ in range(abs(times)):
        total = _compose(total, (cosine, sine if times > 0 else -sine))
    return total


def _familiar_angle(algebra: "Algebra", inverse: Term) -> Term | None:
    """Guess a multiple of pi/12 from the numbers, then confirm it exactly."""
    try:
        twelfths = balls.approximate(12 * inverse / PI + HALF, {}).floor()
    except balls.Unknown:
        return None
    angle, u = twelfths * PI / 12, inverse.args[0]
    miss = t.sin(angle) - (u * t.cos(angle) if inverse.op == "atan" else u)
    return angle if abs(twelfths) <= 6 and algebra.region.normal(miss).value == 0 else None
