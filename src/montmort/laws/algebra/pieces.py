"""A user's function on a vast or unbounded support, as polynomials on a few runs of values.

The function is called with a `Probe`, which stands for every value of a run at once. Arithmetic
builds a polynomial. A comparison answers for the first value, and shortens the run to those that
would answer alike. So the result holds on all that is left of the run, and the next run starts
after it. A use that cannot be followed leaves a run of one value, which gets a plain call.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn

from flint import fmpq, fmpq_poly

from montmort.errors import InvalidArgument
from montmort.laws.base.discrete import DiscreteLaw
from montmort.parameters import datum
from montmort.real import to_fmpq, to_fraction, working_precision

K = fmpq_poly([0, 1])

MAX_POINTS = 100_000
_MAX_PIECES = 3000
_TRY_COST = 32  # In plain calls.
_MAX_STRIDE = 1000
_MAX_DEGREE = 64


class Piece(NamedTuple):
    """The `count` values start, start + step, ..., with a polynomial or a constant for them."""

    start: int
    step: int
    count: Any
    value: Any = None

    @property
    def ends(self) -> list[Any]:
        return sorted([self.start, self.point(self.count - 1)])

    @property
    def varies(self) -> bool:
        return isinstance(self.value, fmpq_poly)

    def point(self, i: Any) -> Any:
        """The value that is numbered i, from 0."""
        return self.start + i * self.step

    def at(self, k: int) -> Any:
        return to_fraction(self.value(k)) if self.varies else self.value

    def between(self, first: int, stop: Any) -> "Piece":
        """Its values from the one numbered `first`, up to but without the one numbered `stop`."""
        return self._replace(start=self.point(first), count=stop - first)

    def within(self, ks: range) -> range:
        low, high = max(self.ends[0], ks.start), min(self.ends[1], ks.stop - 1)
        return range(low + (self.start - low) % abs(self.step), high + 1, abs(self.step))

    def __hash__(self) -> int:
        return hash(self[:3])

    def __reduce__(self) -> tuple[Any, ...]:
        value = self.value.coeffs() if self.varies else self.value
        return _rebuilt, (self.start, self.step, self.count, value, self.varies)


def _rebuilt(start: int, step: int, count: Any, value: Any, varies: bool) -> Piece:
    return Piece(start, step, count, fmpq_poly(value) if varies else value)


def _covering(law: DiscreteLaw) -> list[Piece]:
    """One run over the whole support, or two if it has no end on either side."""
    low, high = law.support()
    if low > -math.inf:
        return [Piece(low, 1, high - low + 1)]
    if high < math.inf:
        return [Piece(high, -1, math.inf)]
    return [Piece(0, 1, math.inf), Piece(-1, -1, math.inf)]


def pieces_of(law: DiscreteLaw, f: Callable[[Any], Any]) -> tuple[Piece, ...]:
    """Pieces that hold every possible value once. Each polynomial is monotone on its piece."""
    low, high = law.support()
    tries = min(high - low, _TRY_COST * _MAX_PIECES) // _TRY_COST
    if (found := list(_followed(law, f, tries)))[-1] is not None:
        return tuple(filter(None, found))
    if high - low >= MAX_POINTS:
        raise InvalidArgument(
            f"on a support of over {MAX_POINTS:,} values, f may use only +, -, *, whole powers, "
            "division by a number, //, %, abs, min, max and comparisons. For any other f, first "
            "keep to a finite range with given"
        )
    points = range(low, high + 1)
    return tuple(_joined(Piece(k, 1, 1, f(k)) for k in points if law.is_possible(k)))


def _followed(law: DiscreteLaw, f: Callable[[Any], Any], tries: int) -> Iterator[Piece | None]:
    """It ends with None if the pieces are too many."""
    waiting = _covering(law)
    for _ in range(tries):
        rest = waiting.pop()
        run = _Run(rest)
        try:
            piece = run.follow(f)
        except Exception:  # A plain call raises it again, if it is the function's own.
            piece = None
        if run.stride > 1:
            counts = [math.inf] * run.stride
            if rest.count < math.inf:
                counts = [len(range(i, rest.count, run.stride)) for i in range(run.stride)]
            step = rest.step * run.stride
            waiting += [Piece(rest.point(i), step, n) for i, n in enumerate(counts) if n]
            continue
        if piece is None or run.is_lost:
            piece = rest._replace(count=1)
            if law.is_possible(rest.start):
                yield piece._replace(value=f(rest.start))
        else:
            yield piece
        if piece.count < rest.count:
            waiting.append(rest.between(piece.count, rest.count))
        if not waiting:
            return
    yield None


def _joined(points: Iterator[Piece]) -> list[Piece]:
    pieces: list[Piece] = []
    for point in points:
        if pieces and _continues(last := pieces[-1], point):
            pieces[-1] = last._replace(count=last.count + 1)
        else:
            pieces.append(point)
    return pieces


def _continues(piece: Piece, point: Piece) -> bool:
    is_next, kind = piece.start + piece.count == point.start, type(point.value)
    is_comparable = kind in (bool, int, str) and kind is type(piece.value)
    return is_next and is_comparable and piece.value == point.value


class _Run:
    """The values for which every answer so far holds."""

    def __init__(self, piece: Piece) -> None:
        self.piece, self.stride, self.is_lost = piece, 1, False

    def follow(self, f: Callable[[Any], Any]) -> Piece | None:
        value = f(Probe(self, K))
        if type(value) is Probe:
            polynomial = value.polynomial
            self.sign(polynomial(K + self.piece.step) - polynomial)
            value = polynomial if polynomial.degree() > 0 else to_fraction(polynomial(0))
        piece = self.piece._replace(value=value)
        # Plain calls catch a function that rounds in floats, or that asks for its argument's type.
        for i in {min(i, piece.count - 1) for i in (0, 1, 2, 7, 10**6 + 3)}:
            plain = f(k := piece.point(i))
            if (datum("f", plain) if piece.varies else plain) != piece.at(k):
                return None
        return piece

    def sign(self, polynomial: fmpq_poly) -> int:
        """Its sign at the start. The run is ended before the first root from there on."""
        along = polynomial(self.piece.start + self.piece.step * K)
        count = self.piece.count
        if along.degree() > 0:
            with working_precision(along.numer().height_bits() + 64):
                roots: Any = along.numer().complex_roots()
                for root, _ in roots:
                    if root.imag.contains(0) and not root.real < 0:
                        count = min(count, max(int(root.real.lower().ceil().lower().fmpz()), 1))
        self.piece = self.piece._replace(count=count)
        return (along(0) > 0) - (along(0) < 0)

    def lose(self) -> NoReturn:
        self.is_lost = True
        raise TypeError


def _operator(combine: Callable[..., Any]) -> Callable[["Probe", Any], Any]:
    def operate(self: "Probe", other: Any) -> Any:
        if type(other) is Probe:
            return combine(self, other.polynomial)
        try:
            number = None if isinstance(other, str) else to_fmpq(datum("a number", other))
        except ValueError:
            number = None
        return self.run.lose() if number is None else combine(self, fmpq_poly([number]))

    return operate


def _arithmetic(combine: Callable[[Any, Any], Any]) -> Callable[["Probe", Any], Any]:
    return _operator(lambda self, other: Probe(self.run, combine(self.polynomial, other)))


def _comparison(relation: Callable[[Any, Any], bool]) -> Callable[["Probe", Any], Any]:
    return _operator(lambda self, other: relation(self.run.sign(self.polynomial - other), 0))


class Probe:
    def __init__(self, run: _Run, polynomial: fmpq_poly) -> None:
        self.run, self.polynomial = run, polynomial
        if polynomial.degree() > _MAX_DEGREE:
            run.lose()

    def _constant(self, other: fmpq_poly) -> fmpq:
        return other(0) if other.degree() < 1 else self.run.lose()

    def _remainder(self, other: fmpq_poly) -> Any:
        """A polynomial over d is constant modulo m along a run whose step is a multiple of d·m."""
        modulus, piece = self._constant(other), self.run.piece
        ratio = self.polynomial / modulus
        stride = int(ratio.denom()) // math.gcd(int(ratio.denom()), piece.step)
        if stride > 1 and ratio.degree() > 0 and piece.count > 1:
            self.run.stride = stride if stride * abs(piece.step) <= _MAX_STRIDE else 1
            self.run.lose()
        rest = to_fraction(self.polynomial(piece.start)) % to_fraction(modulus)
        return rest.numerator if rest.denominator == 1 else rest

    def _power(self, other: fmpq_poly) -> "Probe":
        if (power := self._constant(other)).q != 1 or not 0 <= power <= _MAX_DEGREE:
            self.run.lose()
        return Probe(self.run, self.polynomial ** int(power.p))

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(lambda a, b: b - a)
    __truediv__ = _operator(lambda self, x: Probe(self.run, self.polynomial / self._constant(x)))
    __mod__, __pow__ = _operator(_remainder), _operator(_power)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __floordiv__(self, other: Any) -> Any:
        return (self - self % other) / other

    def __neg__(self) -> "Probe":
        return Probe(self.run, -self.polynomial)

    def __abs__(self) -> "Probe":
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def _lose(self, *_: object) -> NoReturn:
        self.run.lose()

    __hash__ = __index__ = __float__ = __repr__ = __format__ = _lose

    def __getattr__(self, name: str) -> NoReturn:
        if hasattr(int, name):
            self.run.lose()
        raise AttributeError(name)

    # A `Fraction` compares itself with any rational number through these.
    numerator, denominator = property(lambda self: self), 1

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` takes it for an int, but for the arithmetic of a `Fraction`."""
        return Probe if sys._getframe(1).f_globals.get("__name__") == "fractions" else int
