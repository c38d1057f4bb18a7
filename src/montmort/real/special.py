"""Enclosures of the error function and the gamma function."""

from flint import arb, ctx, fmpq, fmpz

from montmort.errors import InvalidArgument
from montmort.real.enclosure import (
    CLOSE,
    NOTHING,
    ONE,
    ZERO,
    Enclosure,
    exp,
    is_slight,
    squared,
    whole_bits,
)
from montmort.real.exact import not_rational, require_exact_size
from montmort.real.precision import extra_precision

_TWO = fmpq(2)
_FAR_SCORE = 1000


def erfc(x: Enclosure) -> Enclosure:
    """Anchored at 1 beside 0, and at 2 on the far left, so that erf = 1 - erfc loses nothing."""
    ball = x.ball()
    if is_slight(ball):  # The series of erf alternates: |erf x - 2x/√π| ≤ |x|³ ≤ x².
        return Enclosure(ONE, -2 * ball / arb.pi().sqrt() + squared(ball))
    if abs(ball) < CLOSE:
        return Enclosure(ONE, -ball.erf())
    with extra_precision(2 * whole_bits(x)):
        ball = x.ball()
        return Enclosure(_TWO, -_erfc(-ball)) if ball < -3 else Enclosure(ZERO, _erfc(ball))


def _erfc(x: arb) -> arb:
    return exp(Enclosure(ZERO, -x * x)).ball() * scaled_erfc(x) if x > _FAR_SCORE else x.erfc()


def scaled_erfc(x: arb) -> arb:
    """exp(x²)·erfc(x)."""
    if x > _FAR_SCORE:  # Arb's erfc loses its accuracy far out. This is DLMF 7.11.5.
        return (x * x).hypgeom_u(0.5, 0.5) / arb.pi().sqrt()
    return (x * x).exp() * x.erfc()


def gamma(x: Enclosure) -> Enclosure:
    ball = x.ball()
    if x.anchor.q == 1 and x.anchor <= 0 and x.rest.is_zero():
        raise InvalidArgument(f"gamma has a pole at {x.anchor}")
    if ball > 2**16 or (x.anchor in (ONE, _TWO) and abs(x.rest) < CLOSE):
        with extra_precision(whole_bits(x) + 16):
            return exp(loggamma(x))
    if x.anchor.q == 1 and ball < NOTHING:
        # Γ(x)Γ(1 - x) = π/sin πx, and only the distance from the pole matters to the sine.
        sine = x.rest.sin_pi() * (-1 if x.anchor.p % 2 else 1)
        size = gamma(Enclosure(1 - x.anchor, -x.rest)).ball()
        return Enclosure(ZERO, arb.pi() / (sine * size))
    return Enclosure(ZERO, ball.gamma())


def loggamma(x: Enclosure) -> Enclosure:
    ball = x.ball()
    if ball <= NOTHING:
        raise InvalidArgument(f"loggamma needs a number above 0, not {ball.str(6, radius=False)}")
    if x.anchor in (ONE, _TWO) and abs(x.rest) < CLOSE:
        if is_slight(x.rest):  # Beside its zeros, the second derivative is between 0 and 2.
            return Enclosure(ZERO, arb(x.anchor).digamma() * x.rest + squared(x.rest))
        with extra_precision(ctx.prec):
            return Enclosure(ZERO, x.ball().lgamma())
    if is_slight(1 / ball):  # Arb gives up on a huge exponent. Stirling's formula is within 1.
        return Enclosure(ZERO, (ball - 0.5) * ball.log() - ball + arb(0, 1))
    return Enclosure(ZERO, ball.lgamma())


def exact_gamma(x: fmpq) -> fmpq:
    if x.q != 1 or x < 1:
        raise not_rational()
    require_exact_size(int(x.p) * x.p.bit_length())
    return fmpq(fmpz.fac_ui(int(x.p) - 1))  # type: ignore[arg-type]


def exact_loggamma(x: fmpq) -> fmpq:
    if x not in (ONE, _TWO):
        raise not_rational()
    return ZERO
