"""Choose a box for the sum S and a finite Fourier series for its density, and bound what is lost.

Fold the plane onto a box B. The folded density is a Fourier series whose coefficients are φ/|B| on
a lattice. For any event, using finitely many of its terms errs by at most

    P(S is outside B) + √(Σ |φ(w)|² over the omitted w),

by Cauchy–Schwarz and Parseval. This module bounds both.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from flint import arb, fmpq

from montmort.laws.nomads.tribe import Group, Tribe
from montmort.numerics.search import least
from montmort.real import to_ball, working_precision

MAX_WAVES = 16_000
_MAX_WAVES_AN_AXIS = 320


class Plan(NamedTuple):
    """The box [left, right] × [-height, height], and enough waves to err by at most 2^-bits.

    If `left` is positive, the top and bottom that hold S are the rays to the right-hand corners.
    """

    tribe: Tribe
    bits: int
    left: fmpq
    right: fmpq
    height: fmpq
    x_waves: int
    y_waves: int


@lru_cache(maxsize=1024)
def plan(tribe: Tribe, bits: int) -> Plan | None:
    """None if that accuracy would take too many waves."""
    with working_precision(64 + tribe.guard_bits):
        # Each of the four sides takes 1/8 of the error, and the omitted waves the other half.
        left, right, height = _box(tribe, (bits + 3) * arb.const_log2())
        width = arb(right - left) / 2
        rest, norm = _spend_three_votes(tribe, width, arb(height))
        allowed = arb((1, -bits - 1)) / norm
        x_step, y_step = arb.pi() / width, arb.pi() / height
        envelope = _Envelope(rest, tribe.noise)
        most = _MAX_WAVES_AN_AXIS
        x_waves = least(lambda n: envelope.side(n * x_step) < allowed, 2, most)
        y_waves = least(lambda n: envelope.top(x_waves * x_step, n * y_step) < allowed, 2, most)
    if max(x_waves, y_waves) == most or x_waves * y_waves > MAX_WAVES:
        return None
    return Plan(tribe, bits, left, right, height, x_waves, y_waves)


def far_tail(tribe: Tribe, angle: arb) -> arb:
    """A bound on P(|arg S| > angle).

    For an angle of at most π/2, S must have crossed one of two lines through the origin. Its
    distance past a line is sub-Gaussian: the informed votes add 1-Lipschitz functions of θ.
    """
    margin = tribe.signal * angle.min(arb.pi() / 2).sin() - tribe.followers
    proxy = sum(size * _proxy(chance, tribe.noise**2) for size, chance in tribe.groups)
    return (2 * (-(margin**2) / (2 * proxy)).exp()).upper() if margin > 0 else arb(1)


def _proxy(chance: object, informed: arb) -> arb:
    """A variance proxy for one vote's projection: I₀(λ) ≤ exp(λ²/4), and Hoeffding's lemma."""
    return arb(0.5) if chance == 0 else informed.min(arb(1)) if chance == 1 else arb(1)


def _box(tribe: Tribe, depth: arb) -> tuple[fmpq, fmpq, fmpq]:
    """A box, each of whose sides S passes with a chance of at most exp(-depth).

    This is Bernstein's inequality. For an informed vote, ξ = 1 - cos θ lies in [0, θ²/2], so that
    E ξⁿ ≤ n!/2·(3σ⁴/4)·σ²⁽ⁿ⁻²⁾. A vote can also just be counted at its full length.
    """
    variance = tribe.noise**2

    def reach(informed: arb, scale: arb) -> arb:
        def deviation(groups: list[Group]) -> arb:
            proxy = sum((size * _proxy(chance, informed) for size, chance in groups), arb(0))
            return (2 * proxy * depth).sqrt() + scale * depth

        guesses = sum(size for size, chance in tribe.groups if chance == 0)
        others = [group for group in tribe.groups if group.chance]
        return tribe.followers + deviation([*tribe.groups]).min(guesses + deviation(others))

    along = reach(3 * variance**2 / 4, variance).min(reach(arb(1), arb(0)))
    left = max((tribe.signal - along).lower().fmpq(), fmpq(-tribe.size))
    right = min((tribe.signal + along).upper().fmpq(), fmpq(tribe.size))
    across = reach(variance, arb(0))
    if 3 * left > right and across < tribe.signal:
        # `across` holds in every direction, as in `far_tail`, so it bounds a cone about the mean.
        return left, right, (right * (across / tribe.signal).asin().tan()).upper().fmpq()
    return min(left, -right / 16), right, min(across.upper().fmpq(), fmpq(tribe.size))


def _spend_three_votes(tribe: Tribe, width: arb, height: arb) -> tuple[list[Group], arb]:
    """The other votes, and a bound on √Σ|φ|² over the whole lattice for three votes alone.

    For three guesses, J₀(|w|)⁶ ≤ g(w_x)·g(w_y) with g(u) = min(1, (2/π|u|)^1.5), and each sum is
    at most 1 plus an integral. An informed vote's density is at most 1 + √(2π)/σ times a guess's,
    and Parseval carries that factor over.
    """
    norm = ((1 + 1.25 * width) * (1 + 1.25 * height)).sqrt()
    rest, needed = [], 3
    for size, chance in sorted(tribe.groups, key=lambda group: group.chance):
        spent = min(size, needed)
        needed -= spent
        rest.append(Group(size - spent, chance))
        if chance and spent:
            norm *= (1 + to_ball(chance) * (2 * arb.pi()).sqrt() / tribe.noise) ** spent
    return rest, arb.nan() if needed else norm


class _Envelope:
    """A bound on |φ| that falls along every ray, and so is largest on a rectangle's edge.

    For two informed votes at angles M ± D, with M and D independent and of deviation s = σ/√2,

        1 - |ψ(w)|² = E[1 - cos(τ·sin D)],  where τ = 2(w_y·cos M - w_x·sin M).

    The integrand is not negative, so each density may be replaced by a smaller one. For |D| ≤ α and
    κ = α/sin α, that of sin D is at least 1/κ times a normal density of deviation s/κ. The normal's
    part beyond z = α/s holds a share of at most 2E[Z²; |Z| > z] of the integral, which in full is
    1 - exp(-τ²s²/2κ²). Next put t = tan M. By concavity, the factor cos²M = 1/(1 + t²) comes out of
    the exponent; it and the Jacobian are each at least exp(-t²), which leaves a normal density of
    variance 1/(1/s² + 4). So, with the constants below and q = 1 + spread·w_x²,

        |ψ(w)|² ≤ 1 - weight·(1 - exp(-rate·w_y²/q)/√q).

    That is weak for a wide noise. But then an informed vote is in part a guess: its density is at
    least 1 - 2Σ exp(-n²σ²/2) times the uniform one, and at least its two nearest turns at π.
    """

    def __init__(self, groups: list[Group], noise: arb) -> None:
        self._groups = groups
        self._weight = self._rate = self._spread = self._uniform = arb(0)
        if noise > 0:
            s = noise / arb(2).sqrt()
            alpha = (4 * s).min(arb.pi() / 2)
            kappa, z = alpha / alpha.sin(), alpha / s
            beyond = (z / arb(2).sqrt()).erfc() + z * (2 / arb.pi()).sqrt() * (-z * z / 2).exp()
            shrink = (1 + 4 * s * s).rsqrt()
            self._weight = (1 - 2 * beyond).max(arb(0)) / kappa * shrink
            self._rate = 2 * (s / kappa) ** 2
            self._spread = 2 * self._rate * (s * shrink) ** 2
            turns = (8 * arb.pi()).sqrt() / noise * (-((arb.pi() / noise) ** 2) / 2).exp()
            self._uniform = turns.max(1 - 2 / (s * s).expm1())

    def side(self, x: arb) -> arb:
        """The bound where w_x = x."""
        return self._product(x, (1 + self._spread * x * x).rsqrt())

    def top(self, x: arb, y: arb) -> arb:
        """The bound where w_y = y and |w_x| ≤ x. exp(-a/q)/√q peaks at q = 2a."""
        a = self._rate * y * y
        q = (2 * a).max(arb(1)).min(1 + self._spread * x * x)
        return self._product(y, (-a / q).exp() * q.rsqrt())

    def _product(self, radius: arb, decay: arb) -> arb:
        # J₀² + J₁² never rises, and is below 0.403² at 3.8; up to there, J₀ falls.
        j0 = radius.bessel_j(0)
        guess = j0.max(arb(0.403)) if not radius > 3.8 else (j0**2 + radius.bessel_j(1) ** 2).sqrt()
        informed = (1 - self._weight * (1 - decay)).sqrt().min(1 - self._uniform * (1 - guess))
        factors = (
            (to_ball(chance) * informed + to_ball(1 - chance) * guess) ** size
            for size, chance in self._groups
        )
        return math.prod(factors, start=arb(1))
