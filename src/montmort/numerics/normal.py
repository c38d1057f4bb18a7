"""The tail of the standard normal law, its inverse, and its moments."""

from fractions import Fraction

from flint import arb, fmpq

from montmort.numerics.crossing import short_root
from montmort.real import Real, certified, constant, erfc, extra_precision, special, sqrt
from montmort.real.enclosure import HALF, ZERO, Enclosure, is_slight, squared

_HALF = Real(HALF)


def normal_tail(z: Real, upper: bool) -> Real:
    """P(Z > z) if `upper`, else P(Z ≤ z). Only the tail that leads away from 0 is computed."""
    score = constant(z)
    if score == 0:
        return _HALF
    if z.ball() < 0 if score is None else score < 0:
        z, score, upper = -z, score and -score, not upper
    tail = certified(_above, z if score is None else score, same_as=_written)
    return tail if upper else 1 - tail


def _above(z: Real | fmpq) -> Enclosure:
    # The exponent z²/2 needs the bits before its point too.
    lost = 0 if isinstance(z, Real) else 2 * max(z.p.bit_length() - z.q.bit_length(), 0)
    with extra_precision(min(lost, 2**14)):
        ball = z.ball() if isinstance(z, Real) else arb(z)
        twice = special.erfc(Enclosure(ZERO, ball * arb(2).rsqrt()))
        return Enclosure(twice.anchor * HALF, twice.rest / 2)


def _written(z: Real | fmpq) -> Real:
    return Real(erfc(Real(z) / sqrt(2)) / 2)


def normal_score(level: Real) -> Real:
    """The z with P(Z > z) = `level`, which is above 0 and at most about 1/2."""
    exact = constant(level)
    if exact == HALF:
        return Real(0)
    return certified(_score, level if exact is None else exact, exact=_exact_score)


def _score(level: Real | fmpq) -> arb:
    twice = 2 * Real(level)
    if twice.ball() < 0.5:
        return twice.ball().erfcinv() * arb(2).sqrt()
    gap = (1 - twice).ball()
    # The inverse of erf is √π/2·(y + πy³/12 + ...).
    inverse = gap * arb.pi().sqrt() / 2 + squared(gap) if is_slight(gap) else gap.erfinv()
    return inverse * arb(2).sqrt()


def _exact_score(level: Real | fmpq) -> Fraction | None:
    return short_root(lambda: _score(level), lambda z: normal_tail(Real(z), True) == level)


def half_moments(beta: arb, alpha: arb, degree: int) -> list[arb]:
    """M_j = ∫ tʲ exp(-βt - αt²/2) dt over t ≥ 0, up to `degree`, by integration by parts."""
    with extra_precision(24):
        root = (2 * alpha).sqrt()
        before = arb.pi().sqrt() / root * special.scaled_erfc(beta / root)
    moments = [before, moment := (1 - beta * before) / alpha]
    for j in range(1, degree):
        before, moment = moment, (j * before - beta * moment) / alpha
        moments.append(moment)
    return moments
