"""Sums of a power of a cdf over a long stretch, at a cost that does not grow with its length.

About its middle m, a stretch is the points k = m + L·x with |x| ≤ 1, where L is its `scale`. There
each smooth function is a polynomial in x, to within a bound. Sums of polynomials over whole k lead
from the masses to the cdf, and from the cdf's power to the total.
"""

import math
from collections.abc import Callable

from flint import arb, arb_poly, arb_series, ctx

from montmort.numerics.balls import series_length, within
from montmort.numerics.mass_ratios import MassRatios

# F(m), and pairs (a, f) such that F(m + t + 1) - F(m + t) = Σ a·f(t), for t of either sign.
Expansion = tuple[arb, list[tuple[arb, MassRatios]]]

_RADIUS = 4


def power_sum(
    expand: Callable[[int], Expansion], power: int, weight: arb_poly, ks: range, bits: int
) -> arb:
    """Σ weight(k)·F(k)^power, for 0 ≤ F ≤ 1 and a linear weight.

    The stretch is halved until a polynomial is within 2^-bits of the power.
    """
    middle, scale = (ks.start + ks.stop) // 2, (ks.stop - ks.start + 1) // 2
    degree = 3 * (bits + power.bit_length()) // 4
    with series_length(degree):
        cdf, slip = _cdf(expand(middle), scale, degree)
        # The first part is the mean value theorem, since the polynomial is at most 1 + slip.
        error = power * slip * (power * slip).exp() + _cut(_size(cdf, _RADIUS) ** power, degree)
        if scale > 1 and not error < arb((1, -bits)):
            halves = range(ks.start, middle), range(middle, ks.stop)
            return sum((power_sum(expand, power, weight, half, bits) for half in halves), arb(0))
        series = arb_series(cdf, prec=degree)
        # The logarithm is quicker, and a large power keeps the cdf away from 0.
        raised = (power * series.log()).exp() if power > 2 * bits else series**power
    totals, rest = _running_sum(
        arb_poly(raised.coeffs()) * weight(arb_poly([middle, scale])), scale
    )
    total = totals(arb(ks.stop - middle) / scale) - totals(arb(ks.start - middle) / scale)
    heaviest = abs(weight(ks.start)) + abs(weight(ks.stop))
    return total + within(2 * scale * heaviest * error + 2 * rest)


def _cdf(expansion: Expansion, scale: int, degree: int) -> tuple[arb_poly, arb]:
    """A polynomial for F on the stretch, and a bound on its error."""
    start, runs = expansion
    steps, slip, radius = arb_poly(), arb(0), _RADIUS * scale
    for mass, terms in runs:
        room = terms.least_argument() - 1
        if 2 * radius > room:
            return steps, arb.pos_inf()
        known = 4 + int((ctx.prec + 24) / math.log2(room / scale))
        logs = terms.log_series(degree, known)
        exponent = arb_poly([0, *logs[1:]])(arb_poly([0, scale]))
        steps += mass * arb_poly(arb_series(exponent, prec=degree).exp().coeffs())
        # Integrating (B) of `wide_tail` bounds |f| on the radius.
        most = (abs(logs[1]) * radius + 2 * abs(logs[2]) * radius**2).exp()
        slip += scale * mass * _cut(most, degree)
    rise, rest = _running_sum(steps, scale)
    return start + rise, slip + rest


def _size(p: arb_poly, radius: int) -> arb:
    """At least |p(x)|, for complex |x| ≤ radius."""
    return arb_poly([c.abs_upper() for c in p.coeffs()])(radius)


def _cut(most: arb, degree: int) -> arb:
    """By Cauchy, the terms from x^degree on, for |x| ≤ 1, of a function up to `most` on _RADIUS."""
    return most / arb(_RADIUS) ** (degree - 1) / (_RADIUS - 1)


def _running_sum(p: arb_poly, scale: int) -> tuple[arb_poly, arb]:
    """A polynomial for Σ p(t/scale) over 0 ≤ t < scale·x, and a bound on its error for |x| ≤ 1.

    This is Euler-Maclaurin in t. Its remainder is under 4/(2π)ᵐ times the integral of the size of
    the m-th derivative, and vanishes past the degree.
    """
    gain = math.log2(2 * math.pi * scale / (len(p) + 1))
    order = 2 + 2 * int(min(ctx.prec / max(gain, 1), len(p)) / 2)
    total, derivative, step = scale * p.integral() - arb(0.5) * p, p, 1 / arb(scale)
    for j in range(2, order + 1, 2):
        derivative = step * derivative.derivative()
        total += arb.bernoulli(j) / arb.fac_ui(j) * derivative
        derivative = step * derivative.derivative()
    total[0] = 0
    return total, 4 * scale * _size(derivative, 1) / (2 * arb.pi()) ** order
