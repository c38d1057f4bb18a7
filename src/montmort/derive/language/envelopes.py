"""What the checker knows of each function's size, wherever it is defined. The manual lists the
same. `costly` asks also for the bounds that bring in new terms."""

from collections.abc import Iterator

from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NONNEGATIVE, POSITIVE, Bound, Bounds, Signs, direction
from montmort.derive.language.terms import PI, Term


def span(lower: t.Operand | None, upper: t.Operand | None, strict: bool = False) -> Bounds:
    return Bounds(*(() if v is None else (Bound(t.term(v), strict),) for v in (lower, upper)))


def signed(signs: Signs, value: t.Operand = 0) -> Bounds:
    """For a function whose distance from `value` has one of these signs."""
    side = direction(signs)
    return span(value if side > 0 else None, value if side < 0 else None, 0 not in signs)


def like(at: Context, test: Term, value: t.Operand) -> Bounds:
    """For a function that compares with `value` as `test` does with 0."""
    return signed(at.signs(test), value)


def exp(at: Context, costly: bool, u: Term) -> Iterator[Bounds]:
    yield like(at, u, 1)
    yield span(0, None, True)
    if costly:
        yield span(1 + u, None, 0 not in at.signs(u))


def log(at: Context, costly: bool, u: Term) -> Iterator[Bounds]:
    yield like(at, u - 1, 0)
    if costly and u.op == "factorial" and at.holds(n := u.args[0], POSITIVE):
        stirling = n * t.log(n) - n + t.log(2 * PI * n) / 2
        most = stirling + 1 / (12 * n)
        yield span(stirling, most, True)
        yield span(most - 1 / (360 * n**3), None, True)


def sign_of_sine(at: Context, u: Term) -> Iterator[Bounds]:
    for angle in (u - 2 * turns * PI for turns in (0, 1, -1)):
        if at.holds(PI - angle, NONNEGATIVE) and at.holds(PI + angle, NONNEGATIVE):
            yield like(at, angle * (PI - angle) * (PI + angle), 0)


def sin(at: Context, costly: bool, u: Term) -> Iterator[Bounds]:
    yield from sign_of_sine(at, u)
    yield span(-1, 1, at.holds(PI**2 - 4 * u**2, POSITIVE))
    if costly:
        yield like(at, -u, u)


def floor(at: Context, costly: bool, u: Term) -> Iterator[Bounds]:
    yield Bounds((Bound(u - 1, True),), (Bound(u),))
    yield span(0 if at.holds(u, NONNEGATIVE) else None, None)


def factorial(at: Context, costly: bool, u: Term) -> Iterator[Bounds]:
    if at.holds(u + 1, POSITIVE):
        yield span(1, None) if t.is_integer(u) else span(0, None, True)


def subfactorial(at: Context, costly: bool, u: Term) -> Iterator[Bounds]:
    """The partial sums of 1 - 1 + 1/2 - 1/6 + ... nest, so each pair bounds all later ones."""
    many, some = (at.holds(u - least, NONNEGATIVE) for least in (2, 1))
    yield span(int(many), t.factorial(u) / (2 if some else 1))
    yield span(t.factorial(u) / 3 if many else None, None)
    middle, tail = t.factorial(u) / t.exp(1), 1 / (u + 1)
    yield span(middle - tail, middle + tail, True)


def binomial(at: Context, costly: bool, n: Term, k: Term) -> Iterator[Bounds]:
    if t.is_integer(n) and t.is_integer(k) and at.holds(n, NONNEGATIVE):
        yield span(0, None)


def power(at: Context, costly: bool, base: Term, exponent: Term) -> Iterator[Bounds]:
    if base.whole == -1:
        yield span(-1, 1)
    elif exponent.op == "number" and exponent.whole is None:
        yield like(at, (base - 1) * exponent, 1)
        yield span(0, None, 0 not in at.signs(base))
    elif at.holds(base, NONNEGATIVE):
        yield span(0, None)
