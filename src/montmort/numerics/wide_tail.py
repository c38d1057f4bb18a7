"""The sum of a slowly falling run of masses, at a cost that does not grow with its length.

Write the terms as f(t) = exp(-βt - αt²/2)·h(t), where log h = Σ g_j tʲ over j ≥ 3. The g_j come
from log Γ(c ± t), whose j-th coefficient has size ζ(j, c)/j. With c the least argument,
ζ(j + 1, ·) ≤ ζ(j, ·)/c, so for complex |z| ≤ c/2:

    (A)  Σ |g_j||z|ʲ ≤ κ|z|³/(1 - |z|/c), where κ = Σ ζ(3, ·)/3 ≤ α/(3c);
    (B)  |(log f)′(z)| ≤ |β| + 2α|z|.

Euler-Maclaurin turns the sum over [0, L] into an integral. The integral is that of a Gaussian
times the Taylor polynomial of h, a sum of moments that follow from erfc by a recurrence.
"""

import math
from operator import mul
from typing import NamedTuple

from flint import arb, arb_series

from montmort.numerics.balls import series_length, within
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.normal import half_moments
from montmort.real import extra_precision

_MAX_DEGREE = 2**13


class Plan(NamedTuple):
    """Choices made in floats. They decide the width of the ball, never whether it is right."""

    length: int  # L: the terms past it are negligible.
    degree: int  # J: the terms kept in the series of h.
    radius: int  # R ≥ L: where the size of h is taken, to bound the rest of its series.
    order: int  # m, even: the derivative in the Euler-Maclaurin remainder.
    lost_bits: int
    known: int  # The g_j that are computed; the rest are only bounded.


def reach(decay: float, curvature: float, nats: float) -> float:
    """The t at which decay·t + curvature·t²/3 comes to `nats`."""
    return 2 * nats / (decay + math.sqrt(decay**2 + 4 * curvature * nats / 3))


def plan(terms: MassRatios, bits: int) -> Plan | None:
    """How to reach so many `bits`; None if the terms fall too fast for this method."""
    nats = (bits + 4) * math.log(2)
    beta, alpha, least = terms.decay(), terms.curvature(), terms.least_argument()
    length = math.ceil(reach(beta, alpha, nats))
    growth = beta + 4 * alpha * length
    if 4 * length > least or growth > 0.9:
        return None
    order = 2 * math.ceil(nats / math.log(2 * math.pi / growth) / 2)

    cubic = sum(1 / (c + 1) ** 2 for c in terms.rising + terms.falling) / 6
    degree = max(4, int(nats / math.log(least + beta**3 / max(cubic, 1e-300) + 1)))
    while degree < _MAX_DEGREE:
        best = (degree / 3 / max(cubic, 1e-300)) ** (1 / 3)
        radius = int(max(min(best, least // 4), length))
        peak = 2 * degree / (beta + math.sqrt(beta**2 + 4 * alpha * degree))
        log_error = (
            cubic * float(radius) ** 3 / (1 - radius / least)
            + degree * math.log(peak / radius)
            - (beta + alpha * peak / 2) * peak
        )
        if log_error < -nats:
            # Each step of the moments' recurrence loses the ratio of its two solutions.
            half, root = max(beta, 0) / math.sqrt(alpha) / 2, math.sqrt(degree + 1)
            lost = 3 * root**2 * (math.asinh(half / root) + half / (half + math.hypot(half, root)))
            lost += degree // 8 + length.bit_length() + 16
            known = 3 + int((nats + 4) / math.log(least / min(peak, length)))
            return Plan(length, degree, radius, order, int(lost), known)
        degree += 1 + degree // 8
    return None


def wide_sum(terms: MassRatios, plan: Plan) -> arb:
    """Σ f(t) over t ≥ 0, at the working precision."""
    size = max(plan.degree, plan.order)
    with extra_precision(plan.lost_bits), series_length(size):
        exponent = terms.log_series(size, plan.known)
        h = arb_series([0, 0, 0, *exponent[3:]], prec=plan.degree).exp().coeffs()
        f = arb_series([0, *exponent[1:]], prec=plan.order).exp()
        beta, alpha = -exponent[1], -2 * exponent[2]
        moments = half_moments(beta, alpha, plan.degree)
        integral = sum(map(mul, h, moments), arb(0))
        ends = sum(arb.bernoulli(j) / j * f[j - 1] for j in range(2, plan.order + 1, 2))
        total = integral + arb(0.5) - ends
    return total + within(_error(terms, plan, beta, alpha, moments[-1], integral))


def _error(terms: MassRatios, plan: Plan, beta: arb, alpha: arb, moment: arb, integral: arb) -> arb:
    length, radius, order = arb(plan.length), arb(plan.radius), plan.order
    arguments = [arb(c + 1) for c in terms.rising + terms.falling]
    least = min(arguments)
    growth = abs(beta) + 4 * alpha * length
    drop = beta * length + alpha * length * length / 3
    if not (drop > 0 and order / length < growth < 1 and length <= radius <= least / 4):
        return arb.pos_inf()

    # By (A), with L ≤ c/4, f(L) ≤ exp(-drop). By concavity f(t) ≤ exp(-drop·t/L) from there on,
    # which bounds both the sum and the integral past L.
    last = (-drop).exp()
    beyond = last * length / drop

    # exp Σ|g_j|tʲ has positive coefficients that dominate those of h. So (t/R)^J times its value
    # at R bounds what the polynomial leaves out for t ≤ R, and the polynomial itself for t ≥ R.
    kappa = sum((1 / c + arb(0.5)) / (c * c) for c in arguments) / 3
    truncation = (kappa * radius**3 / (1 - radius / least)).exp() * moment / radius**plan.degree

    # By (B), |f(t + w)| ≤ f(t)·exp(γ|w|) for t ≤ L and |w| ≤ L, where γ is `growth`. Cauchy's
    # estimate at |w| = j/γ gives |f⁽ʲ⁾(t)| ≤ e√j·γʲ·f(t). So the Bernoulli terms at L, with f(L)/2,
    # come to under f(L); and the remainder, 2ζ(m)/(2π)ᵐ·∫|f⁽ᵐ⁾|, to under 9√m·(γ/2π)ᵐ·∫f.
    area = abs(integral) + truncation + beyond
    remainder = 9 * arb(order).sqrt() * (growth / (2 * arb.pi())) ** order * area
    return truncation + 2 * beyond + last + remainder
