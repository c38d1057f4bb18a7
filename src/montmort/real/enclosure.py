"""Ball arithmetic around an exact anchor.

A plain ball cannot tell 1 - 10^-5000 from 1 without 5000 digits. An `Enclosure` holds the 1
exactly and the rest as a ball, so that its complement, its logarithm and its side of 1 are all
known at any precision. Every operation here returns an enclosure of the true result, which is
finite only if that result is certainly defined.
"""

from flint import arb, ctx, fmpq

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.real.precision import extra_precision

ZERO, HALF, ONE = fmpq(0), fmpq(1, 2), fmpq(1)
NOTHING = arb(0)
CLOSE = arb(2.0**-12)
_ANCHOR_BITS = 2**14
MAX_POWER_OF_TEN = 10**3000
_MAX_LOGARITHM = arb(MAX_POWER_OF_TEN)


class Enclosure:
    """The set anchor + rest."""

    __slots__ = ("anchor", "rest")

    def __init__(self, anchor: fmpq, rest: arb) -> None:
        self.anchor = anchor
        self.rest = rest

    def ball(self) -> arb:
        return self.rest + self.anchor if self.anchor else self.rest

    def sign(self) -> int | None:
        ball = self.ball()
        return 1 if ball > NOTHING else -1 if ball < NOTHING else 0 if ball.is_zero() else None


def _anchored(anchor: fmpq, rest: arb) -> Enclosure:
    """Keep an anchor only while it is short and the value is close to it."""
    if anchor and not (anchor.height_bits() < _ANCHOR_BITS and abs(rest) < CLOSE * abs(anchor)):
        return Enclosure(ZERO, rest + anchor)
    return Enclosure(anchor, rest)


def add(x: Enclosure, y: Enclosure) -> Enclosure:
    return _anchored(x.anchor + y.anchor, x.rest + y.rest)


def multiply(x: Enclosure, y: Enclosure) -> Enclosure:
    if not (x.anchor and y.anchor):
        return Enclosure(ZERO, x.ball() * y.ball())
    return _anchored(x.anchor * y.anchor, x.ball() * y.rest + x.rest * y.anchor)


def invert(x: Enclosure) -> Enclosure:
    if x.sign() == 0:
        raise ZeroDivisionError("division by zero")
    if not x.anchor:
        return Enclosure(ZERO, 1 / x.rest)
    return Enclosure(1 / x.anchor, -x.rest / (x.ball() * x.anchor))


def absolute(x: Enclosure) -> Enclosure:
    sign = x.sign()
    return Enclosure(sign * x.anchor, sign * x.rest) if sign else Enclosure(ZERO, abs(x.ball()))


def whole_bits(x: Enclosure) -> int:
    """The bits before the point of a large exact value. An exponential of it loses that many."""
    bits = x.anchor.p.bit_length() - x.anchor.q.bit_length()
    return min(bits, _ANCHOR_BITS) if bits > 12 and x.rest.is_zero() else 0


def exp(x: Enclosure) -> Enclosure:
    if lost := whole_bits(x):
        with extra_precision(lost):
            return _exp(x.ball())
    return _exp(x.ball())


def _exp(ball: arb) -> Enclosure:
    size = abs(ball)
    if size > _MAX_LOGARITHM:
        raise out_of_scale()
    if size < CLOSE:
        return Enclosure(ONE, ball + squared(ball) if is_slight(ball) else ball.expm1())
    return Enclosure(ZERO, ball.exp())


def is_slight(x: arb) -> bool:
    """Whether x² is lost beside x. Arb's series lose accuracy where x has a huge exponent."""
    return bool(abs(x) < arb((1, -ctx.prec - 12)))


def squared(x: arb) -> arb:
    """The ball from -x² to x², which holds the error of e^x - 1 ≈ x and of log(1 + x) ≈ x."""
    return arb(0, (x * x).abs_upper())


def out_of_scale() -> LimitExceeded:
    return LimitExceeded("the value's power of ten is past the limit of 3,000 digits")


def log(x: Enclosure) -> Enclosure:
    ball = x.ball()
    if ball <= NOTHING:
        raise InvalidArgument(
            f"a logarithm needs a number above 0, not {ball.str(6, radius=False)}"
        )
    if x.anchor and ball > HALF:
        excess = x.rest + (x.anchor - ONE)
        return Enclosure(ZERO, excess + squared(excess) if is_slight(excess) else excess.log1p())
    return Enclosure(ZERO, ball.log())


def power(x: Enclosure, y: Enclosure) -> Enclosure:
    if lost := whole_bits(y):
        with extra_precision(lost):
            return _power(x, y)
    return _power(x, y)


def _power(x: Enclosure, y: Enclosure) -> Enclosure:
    base, exponent = x.ball(), y.ball()
    is_rational = y.rest.is_zero()
    whole = y.anchor.p if is_rational and y.anchor.q == 1 else None
    if abs(base - ONE) < CLOSE:
        return _exp(exponent * log(x).rest)
    if whole is not None and whole.bit_length() <= 64 and base.is_finite() and not base.is_zero():
        return Enclosure(ZERO, base**whole)
    if base > NOTHING:
        is_root = is_rational and y.anchor == HALF
        return Enclosure(ZERO, base.sqrt()) if is_root else _exp(exponent * base.log())
    if base < NOTHING and whole is not None:
        size = _power(absolute(x), y)
        return Enclosure(-size.anchor, -size.rest) if whole % 2 else size
    if base < NOTHING and not exponent.contains_integer():
        raise InvalidArgument("a fractional power needs a base of at least 0, not a negative one")
    if base.is_zero() and (sign := y.sign()) is not None:
        if sign < 0:
            raise ZeroDivisionError("zero to a negative power")
        return Enclosure(ZERO if sign else ONE, NOTHING)
    return Enclosure(ZERO, arb.nan())
