"""The tails of a wide law at many scattered points, for the price of a few polynomials.

Let the masses be F(t) = exp(P(t)) on a window |t| ≤ T near the mode, with P a polynomial. With M
for Mills' ratio and s = ±1 for the side, the tail beyond a point x midway between two whole t is

    F(x)·(A·M(s·w(x)) + s·q(x)),

for a constant A and polynomials w, the normal score, and q, which is small. They are guessed by
series arithmetic, as in Temme's uniform expansions. Nothing rests on the guess: `_slip` bounds
how far they are from solving the equation that they should.

That equation fixes a tail only up to a constant, which is the formula's error at the window's edge.
With a wide margin past the points, both the formula and the tail are negligible there. Where P's
radius of convergence leaves no room for that, as in a skewed law, the error is measured instead.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, arb_poly, arb_series

from montmort.numerics.balls import series_length
from montmort.numerics.doubles import mills, pairs
from montmort.numerics.doubles.log_masses import TOLERANCE, evaluate, taylor
from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.mass_ratios import LogConcave
from montmort.numerics.normal import half_moments

# The window reaches so far past the outermost point that z² has grown by this much.
_MARGIN = 116
_SKEW = 1.06
_MOST_MILLS = 1.26  # M(0), and M falls.
_MAX_ORDER, _SPARE_TERMS = 24, 18
_MANY_POINTS, _WIDE_VARIANCE = 50, 4000**2


def reach(terms: LogConcave, points: int = 0) -> int:
    """How far from the centre, at which `terms` start, the points may lie. It may be 0.

    Many `points` of a very wide law repay the cost of a window that has no margin.
    """
    variance, least = 1 / terms.curvature(), terms.least_argument()
    window = min(variance / 8, 2**51, mills.MAX_ARGUMENT / 2 * math.sqrt(variance))
    if points > _MANY_POINTS and variance > _WIDE_VARIANCE:
        return min(int(window), least // 2)
    return int(math.sqrt(max((min(window, least / 8) / _SKEW) ** 2 - _MARGIN * variance, 0)))


def small_tails(
    terms: LogConcave, start: arb, t: Any, tail: Callable[[int, bool], arb]
) -> tuple[Pair, Any, Any, Any] | None:
    """(m, e, error, is_upper): m·2^e is the tail above t if `is_upper`, and else that up to t.

    `start` is the log of the mass at the centre, and t an int64 array within `reach` of it. The
    error is relative. None if the guess fails its check. `tail(t, is_upper)` gives one true tail.
    """
    variance, radius = 1 / terms.curvature(), int(np.abs(t).max()) + 1
    spread, least = math.sqrt(variance), terms.least_argument()
    if has_margin := radius <= reach(terms):
        window = int(_SKEW * math.sqrt(radius**2 + _MARGIN * variance)) + 1
        tolerance = TOLERANCE / 4
    else:  # A skewed law's guess takes many rounds, which spoil the highest terms.
        window = max(radius, int(spread))
        tolerance = TOLERANCE * max(window / least, 0.1) ** _SPARE_TERMS
    if 2 * window > least:
        return None
    p, cut = taylor(terms, window, tolerance)
    scale, w, c = _guess(p, min(variance, least**2 / variance))
    edge = window + arb(0.5)
    ends, slip = _euler_maclaurin(p, edge)
    peak = p[0] + w[0] ** 2 / 2
    slip += _slip(p, scale, w, c, edge) + cut + _size(p + w * w * arb(0.5) - peak, edge)
    if not slip < 2.0**-60:
        return None
    q = c + ends

    def beyond(side: int) -> float:
        """The log of how far the formula may be from the tail at that edge, less `start + peak`."""
        at = side * edge
        if has_margin:
            # By concavity the masses past the window fall by e or more in each further T, and so
            # come to under T times the last.
            last = p(side * window).max(p(at)) + cut
            size = (_MOST_MILLS * scale + abs(q(at)) + window).log()
            return float((last + size - peak).upper()) if last < -1 else math.inf
        formula = p(at).exp() * (scale * half_moments(side * w(at), arb(1), 1)[0] + side * q(at))
        gap = tail(window if side > 0 else -window - 1, side > 0) / start.exp() - formula
        return float((gap.abs_upper().log() - peak).upper())

    x, score = t + 0.5, 1 + radius / spread
    z, *z_errors = evaluate(w, x, radius, TOLERANCE / min(score, 40))
    small, *q_errors = evaluate(q, x, radius, TOLERANCE * spread / score)
    is_upper = z.value >= 0
    side = 2.0 * is_upper - 1
    z = z.times(side)
    ratio = Pair.of_ball(scale) * mills.mills_ratio(z) + small.times(side)
    square = (z * z).times(-0.5)
    height, exponent = pairs.exp(square + Pair.of_ball(start + peak))
    left_out = np.where(is_upper, beyond(1), beyond(-1))
    # An error d in z moves z²/2 by under d(z + 1), and log M by under d. M is over 1/(z + 1.26).
    error = sum(z_errors) * (z.value + 2) - 2.0**-98 * square.value
    error += (sum(q_errors) + np.exp(left_out - square.value)) / ratio.value
    fixed = slip + (start + peak).rad() + scale.rad() / scale + 2.0**-96 * (1 + abs(start))
    # A·M is at most 1 + `share` times the ratio, which magnifies its errors by as much.
    share = np.abs(small.value / ratio.value)
    error = 1.05 * (1 + share) * (error + (float(fixed.upper()) + mills.ERROR + pairs.EXP_ERROR))
    error[~((ratio.value > 0) & (share < 1))] = np.inf
    return height * ratio, exponent, error, is_upper


def _guess(p: arb_poly, gain: float) -> tuple[arb, arb_poly, arb_poly]:
    """A, w and c such that w²/2 + P is about constant, and c′ + P′c is about A·w′ - 1.

    Each round of the search for c cuts its error by a factor of about `gain`.
    """
    slope, mode, length = p.derivative(), arb(0), len(p) - 1
    bend = slope.derivative()
    for _ in range(4):
        mode = (mode - slope(mode) / bend(mode)).mid()
    about = p(arb_poly([mode, 1]))
    with series_length(length):
        root = (-2 * arb_series(about.coeffs()[2:], prec=length)).sqrt()
        over_slope = arb_poly(
            arb_series(about.derivative().coeffs()[1:], prec=length).inv().coeffs()
        )
    w = arb_poly([0, *root.coeffs()])
    rise, c = w.derivative(), arb_poly()
    for _ in range(2 + int(80 / math.log2(gain))):
        left = c.derivative() + 1
        scale = left[0] / rise[0]
        c = ((scale * rise - left).right_shift(1) * over_slope).truncate(length)
    back = arb_poly([-mode, 1])
    return scale.mid(), _exact(w(back)), _exact(c(back))


def _size(p: arb_poly, edge: arb) -> arb:
    """At least |p(x)| for real |x| ≤ edge."""
    return p(arb(0, edge)).abs_upper()


def _exact(p: arb_poly) -> arb_poly:
    return arb_poly([c.mid() for c in p.coeffs()])


def _slip(p: arb_poly, scale: arb, w: arb_poly, c: arb_poly, edge: arb) -> arb:
    """How far G = F·(A·M(w) + c) is from the integral of F, relative to the tail.

    As M′ = wM - 1, G′/F is -1 + A·M(w)·(P′ + ww′) + (1 - Aw′ + c′ + P′c), and the lower side is
    its mirror image. w rises, so M ≤ M(0) from a point outwards. And |P′| ≤ 1/4, so the integral
    about each whole t is under 1.14 times the mass there.
    """
    slope, rise = p.derivative(), w.derivative()
    if not (scale > 0 and _size(rise - rise[0], edge) < rise[0] and _size(slope, edge) < 0.25):
        return arb.pos_inf()
    first, second = slope + w * rise, 1 - scale * rise + c.derivative() + slope * c
    return 1.14 * (_MOST_MILLS * scale * _size(first, edge) + _size(second, edge))


def _euler_maclaurin(p: arb_poly, edge: arb) -> tuple[arb_poly, arb]:
    """E such that a sum of F from x + 1/2 up is its integral from x plus F·E, and the slip.

    F⁽ʲ⁾ is F times a polynomial D_j, and E is -Σ B_j(1/2)/j!·D_(j-1) over even j ≤ m. The
    remainder is under 4/(2π)ᵐ·∫|F⁽ᵐ⁾|. High terms of E are dropped into the slip, as a tail is
    at least 0.88·F(x).
    """
    slope = p.derivative()
    ends, derivative, steepest, slip = arb_poly(), slope, _size(slope, edge), arb.pos_inf()
    for order in range(2, _MAX_ORDER, 2):
        weight = (1 - arb((1, 1 - order))) * arb.bernoulli(order) / arb.fac_ui(order)
        ends += weight * derivative
        # D_m = D′ + P′D for the D before, and is bounded without being multiplied out.
        rise = derivative.derivative()
        most = _size(rise, edge) + steepest * _size(derivative, edge)
        if (slip := 1.14 * 4 * most / (2 * arb.pi()) ** order) < TOLERANCE:
            break
        derivative = rise + slope * derivative
        derivative = derivative.derivative() + slope * derivative
    kept = ends.truncate(len(p) + 1)
    return kept, slip + 2.3 * _size(ends - kept, edge)
