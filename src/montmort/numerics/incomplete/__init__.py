"""The regularised incomplete gamma and beta functions and their inverses, certified at any size.

Shapes are rational, from 1e-100 to 1e+100. A point or a level is a rational or any `Real`. Only the
tail that leads away from the mode is computed, and the other is exactly 1 minus it.
"""

import math
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from montmort.numerics.balls import log2_size
from montmort.numerics.crossing import short_root
from montmort.numerics.incomplete.bells import Bell, BetaBell, GammaBell
from montmort.numerics.incomplete.inverse import point
from montmort.numerics.incomplete.tails import lost_bits, outer_tail
from montmort.numerics.ratio_sums import exact_sum
from montmort.real import (
    Real,
    certified,
    constant,
    exp,
    extra_precision,
    require_exact_size,
    to_fmpq,
    unmarked,
)
from montmort.real.enclosure import HALF, ONE, ZERO, Enclosure
from montmort.real.enclosure import exp as exp_enclosure
from montmort.real.exact import exact_power

__all__ = ["BetaBell", "beta_bell", "beta_tail", "gamma_bell", "quantile", "tail"]

Shape = Fraction | int

_MAX_WRITTEN = 200


def gamma_bell(a: Shape) -> GammaBell:
    return GammaBell(a.numerator, a.denominator)


def beta_bell(a: Shape, b: Shape) -> BetaBell:
    unit = math.lcm(a.denominator, b.denominator)
    return BetaBell(a.numerator * unit // a.denominator, b.numerator * unit // b.denominator, unit)


def beta_tail(a: Shape, b: Shape, x: Any, upper: bool) -> Real:
    """P(X > `x`) if `upper`, else P(X ≤ `x`), for X of the law Beta(`a`, `b`) and 0 < `x` < 1.

    >>> from montmort.numerics.incomplete import beta_tail
    >>> beta_tail(2, 3, "1/4", upper=False).fraction()
    Fraction(67, 256)
    """
    x = _plain(Real(x))
    return tail(beta_bell(a, b), x / (1 - x), upper)


def tail(bell: Bell, v: Real | fmpq, upper: bool) -> Real:
    """A bell's tail at a `v` above 0, which for the beta law is the odds."""
    v = _plain(v)
    if isinstance(bell, BetaBell) and bell.a > bell.b:  # One form for a law and its mirror image.
        bell, v, upper = BetaBell(bell.b, bell.a, bell.unit), 1 / v, not upper
    top, bottom = bell.mode()
    if isinstance(v, Real):
        side = bool(v.ball(8) * bottom > top)
    elif isinstance(bell, BetaBell) and top == bottom and v >= 1:
        return Real(HALF) if v == 1 else tail(bell, 1 / v, not upper)
    else:
        side = v * bottom > top
    value = certified(_ball, bell, v, side, exact=_exact, same_as=_written)
    return value if side == upper else 1 - value


def _ball(bell: Bell, v: Real | fmpq, upper: bool) -> arb | Enclosure:
    """That tail at the working precision."""
    spot: Any = v
    if isinstance(v, Real):
        if not (spot := v.ball()) > 0:
            return arb.nan()
        with extra_precision(lost_bits(bell, spot)):
            spot = v.ball()
    side, log_density, ratio = outer_tail(bell, spot)
    # Arb gives up on the exponential of a number that has more bits than the precision.
    with extra_precision(max(log2_size(log_density) - 64, 0)):
        value = exp_enclosure(Enclosure(ZERO, log_density)).ball() * ratio
    return value if side == upper else Enclosure(ONE, -value)


def quantile(bell: Bell, level: Real, upper: bool) -> Real:
    """The v at which that tail is `level`, which is above 0 and below 1."""
    if level.ball(8) > 0.5:
        level, upper = 1 - level, not upper
    return certified(point, bell, _plain(level), upper, exact=_exact_point)


def _plain(x: Real | fmpq) -> Real | fmpq:
    exact = constant(x) if isinstance(x, Real) else x
    return x if exact is None else exact


def _exact_point(bell: Bell, level: Real | fmpq, upper: bool) -> Fraction | None:
    return short_root(
        lambda: point(bell, level, upper), lambda v: tail(bell, to_fmpq(v), upper) == level
    )


def _finite_sum(bell: Bell, v: fmpq, most: float) -> tuple[bool, Any, fmpq] | None:
    """A whole shape makes one tail a power times a finite sum: its side, the power and the sum."""
    p, q = int(v.p), int(v.q)
    if isinstance(bell, GammaBell):
        if bell.unit > 1 or bell.a > most:
            return None
        return True, None, exact_sum((p, q * k) for k in range(1, bell.a))
    a, b, unit = bell
    upper = a % unit == 0 and (b % unit != 0 or a < b)
    if upper:
        a, b, p, q = b, a, q, p
    if b % unit or b // unit > most:
        return None
    require_exact_size((a + b) // unit * (p + q).bit_length())
    require_exact_size(b // unit * ((a + b) * (p + q)).bit_length())
    ratios = (((a + k * unit) * q, (k + 1) * unit * (p + q)) for k in range(b // unit - 1))
    return upper, (fmpq(p, p + q), fmpq(a, unit)), exact_sum(ratios)


def _exact(bell: Bell, v: Real | fmpq, upper: bool) -> fmpq | None:
    if isinstance(bell, GammaBell):
        return None
    odds = to_fmpq(unmarked(v).fraction()) if isinstance(v, Real) else v
    found = _finite_sum(bell, odds, math.inf)
    if found is None:
        return None
    side, power, total = found
    value = exact_power(*power) * total
    return value if side == upper else 1 - value


def _written(bell: Bell, v: Real | fmpq, upper: bool) -> Real | None:
    is_short = isinstance(v, fmpq) and v.height_bits() * sum(bell[:-1]) < 2**20 * bell.unit
    found = _finite_sum(bell, v, _MAX_WRITTEN) if isinstance(v, fmpq) and is_short else None
    if found is None:
        return None
    side, power, total = found
    value: Real = (exp(-v) if power is None else Real(power[0]) ** power[1]) * total
    return value if side == upper else 1 - value
