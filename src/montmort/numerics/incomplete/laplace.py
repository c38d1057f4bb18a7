"""The tail of a narrow bell, at a cost that falls as its shapes grow.

Measure s outwards from the point, in units of 1/√α, where α = -g″. Over f, the integrand is

    exp(-zs - s²/2)·h(s),    with z ≥ 0 and log h = O(s³).

The Taylor polynomial of h is integrated term by term, against moments that follow from erfc.
"""

import math
from operator import mul
from typing import NamedTuple

from flint import arb, arb_series

from montmort.numerics.balls import series_length, within
from montmort.numerics.incomplete.bells import Bell
from montmort.numerics.normal import half_moments
from montmort.real import extra_precision

_MAX_DEGREE = 2**13
_MAX_RADIUS = 1.5  # In u, and under π/2.


class Plan(NamedTuple):
    """Choices made in floats. They decide the width of the ball, never whether it is right."""

    degree: int  # J: the terms kept in the series of h.
    radius: float  # R: where the size of h is taken, in units of s.
    lost_bits: int


def plan(score: float, root: float, nats: float) -> Plan | None:
    """How to reach so many `nats`, given z and √α. None if the bell is too wide for it."""
    reach = 2.4 * nats / (score + math.sqrt(score**2 + 2 * nats))
    degree = max(6, int(4 * nats / math.log(root * (1 + score) ** 3 + 3) / 3))
    while degree < _MAX_DEGREE and reach < root:
        best = (2 * degree * root) ** (1 / 3)
        radius = min(max(best * math.exp(-min(best / root, 1.5) / 3), reach), 1.4 * root)
        peak = 2 * degree / (score + math.sqrt(score**2 + 4 * degree))
        size = radius**3 * math.exp(radius / root) / (6 * root)
        if size + degree * math.log(peak / radius) - (score + peak / 2) * peak < -nats - 8:
            # The rounding errors in the moments grow by up to z + √J at each step.
            growth = max(math.log2((score + math.sqrt(degree)) / radius), 0)
            return Plan(degree, radius, int(degree * growth + 1.5 * size) + 8)
        degree += 1 + degree // 8
    return None


def tail_over_density(bell: Bell, p: int, q: int, upper: bool, plan: Plan) -> arb:
    """The tail that leads from v = p/q away from the mode, over f(v)."""
    with extra_precision(plan.lost_bits), series_length(plan.degree):
        v = arb(p) / q
        slope, bend = bell.slope_and_bend(v)
        root = bend.sqrt()
        score = (-slope if upper else slope) / root
        step = arb_series([0, (1 if upper else -1) / root], prec=plan.degree)
        exponent = bell.curved_part(v * step.exp()).coeffs()
        h = arb_series([0, 0, 0, *exponent[3:]], prec=plan.degree).exp().coeffs()
        moments = half_moments(score, arb(1), plan.degree)
        integral = sum(map(mul, h, moments), arb(0))
    return (integral + within(_error(score, root, moments[-1], plan))) / root


def _error(z: arb, root: arb, moment: arb, plan: Plan) -> arb:
    degree, radius = plan.degree, arb(plan.radius)
    # Since |g‴| ≤ |g″|, both are at most α·e^|t| at a distance t in u. So on the circle |s| = R,
    # |h| ≤ H = exp(R³·e^(R/√α)/(6√α)), and by Cauchy the j-th coefficient of h is at most H/Rʲ.
    size = (radius**3 * (radius / root).exp() / (6 * root)).exp()
    # Let L = R(1 - 1/J). Up to L, the terms left out add to at most HJ(s/R)^J. From L on, each term
    # kept is at most H(s/L)^J ≤ 4H(s/R)^J. Either way 4HJ(s/R)^J covers the polynomial's part.
    truncation = 4 * degree * size * moment / radius**degree
    # On the real line -g″ ≥ α·e^(-t), so by L the log of the integrand has fallen by `drop`. It is
    # concave, so it goes on falling at least in proportion.
    length = radius * (degree - 1) / degree
    drop = z * length + length**2 / 2 * (1 - length / (3 * root))
    if not (degree >= 2 and radius < _MAX_RADIUS * root and drop > 0):
        return arb.pos_inf()
    return truncation + (-drop).exp() * length / drop
