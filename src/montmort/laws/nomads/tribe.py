"""The sum S = (X, Y) of a tribe's votes, and its characteristic function φ(w) = E exp(i w·S).

A guess is a uniform unit vector and contributes the factor J₀(|w|). An informed vote, at a normal
angle θ with deviation σ, contributes ψ(w) = E exp(i w·(cos θ, sin θ)).
"""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, arb_mat, arb_poly, ctx

from montmort.numerics.balls import within
from montmort.real import extra_precision, to_ball


class Group(NamedTuple):
    """`size` nomads, each of whom is informed with this chance and otherwise guesses."""

    size: int
    chance: Fraction


class Tribe(NamedTuple):
    groups: tuple[Group, ...]
    followers: int
    noise_degrees: Fraction

    @property
    def size(self) -> int:
        return self.followers + sum(group.size for group in self.groups)

    @property
    def informed(self) -> Fraction:
        """The expected number of informed nomads."""
        return sum((size * chance for size, chance in self.groups), Fraction(0))

    @property
    def noise(self) -> arb:
        """σ in radians, at the working precision."""
        return to_ball(self.noise_degrees) * arb.pi() / 180

    @property
    def signal(self) -> arb:
        """E X."""
        return to_ball(self.informed) * (-(self.noise**2) / 2).exp()

    @property
    def guard_bits(self) -> int:
        """Pays for raising a factor to the power N, and for phases as large as N/σ²."""
        return 32 + 2 * (self.size + math.ceil(60 / (self.noise_degrees or 1))).bit_length()


def taylor_terms(size: arb, bits: int) -> int:
    """An n > 2·size at which sizeⁿ/n! is below 2^-bits."""
    x = max(float(size), 1)
    n = math.ceil(math.e * x)
    while n * math.log(x) - math.lgamma(n + 1) > -bits * math.log(2):
        n += 1
    return n


def characteristic(tribe: Tribe, xs: Sequence[arb], ys: Sequence[arb]) -> list[list[acb]]:
    """φ on the grid of two increasing lists of frequencies, none negative."""
    squares = [[x * x + y * y for y in ys] for x in xs]
    groups = [(size, to_ball(chance), to_ball(1 - chance)) for size, chance in tribe.groups]
    has_guesses = any(chance < 1 for _, chance in tribe.groups)

    def value(square: arb, informed: acb) -> acb:
        guess = square.sqrt().bessel_j(0) if has_guesses else 0
        factors = ((p * informed + q * guess) ** size for size, p, q in groups)
        return math.prod(factors, start=acb(1))

    informed = _informed(tribe.noise, xs, ys)
    grid = [list(map(value, *rows)) for rows in zip(squares, informed, strict=True)]
    if tribe.followers:
        factors = _followers(tribe, xs, ys)
        grid = [list(map(operator.mul, *rows)) for rows in zip(grid, factors, strict=True)]
    return grid


def _informed(noise: arb, xs: Sequence[arb], ys: Sequence[arb]) -> list[list[acb]]:
    """ψ by the trapezoid rule in z = θ/σ, which on a grid is a product of matrices.

    If an analytic integrand has an absolute integral of at most M along each line |Im z| ≤ b, the
    rule with step h errs by at most 2M/(exp(2πb/h) - 1), by Poisson summation. Here the normal
    density grows by exp(b²/2), and the wave by exp((w_x·|sin θ| + w_y)·sinh σb), in which |sin θ|
    is at most 1 and at most σ|z|.
    """
    depth = ctx.prec * arb.const_log2()

    def longest_step(b: arb) -> arb:
        stretch = (noise * b).sinh()
        along = (xs[-1] * stretch).min((xs[-1] * stretch * noise) ** 2 / 2 + 1)
        return (2 * arb.pi() * b / (b * b / 2 + along + ys[-1] * stretch + depth)).lower()

    step = max(longest_step(arb(2 ** (i / 2))) for i in range(-16, 10))
    last = math.ceil(float((2 * depth).sqrt() / step))
    error = within(4 * (-depth).exp() + (last * step / arb(2).sqrt()).erfc())

    nodes = [step * i for i in range(last + 1)]
    weights = [step * (-z * z / 2).exp() * (2 / arb.pi()).sqrt() for z in nodes]
    weights[0] /= 2
    votes = [(noise * z).sin_cos() for z in nodes]
    across = arb_mat(
        [[(y * sin).cos() * w for y in ys] for (sin, _), w in zip(votes, weights, strict=False)]
    )
    waves = [[(x * cos).sin_cos() for _, cos in votes] for x in xs]
    imaginary, real = (
        (arb_mat([[pair[part] for pair in row] for row in waves]) * across).tolist()
        for part in (0, 1)
    )
    return [
        [acb(a + error, b + error) for a, b in zip(*rows, strict=False)]
        for rows in zip(real, imaginary, strict=False)
    ]


def _followers(tribe: Tribe, xs: Sequence[arb], ys: Sequence[arb]) -> list[list[arb]]:
    """The followers' factor E J₀(tR), with t = |w| and R the length of their sum.

    R² stays close to a centre C, so expand J₀(tR) in powers of R² - C. Its nth derivative in R² is
    at most (t²/4)ⁿ/n!, so for an even n the nth moment bounds the remainder. What is kept is a
    power series in t². As |R² - C| ≤ C, its jth term is at most (2Ct²)ʲ/(2j)!.
    """
    bits, c = ctx.prec, tribe.followers
    top = xs[-1] ** 2 + ys[-1] ** 2
    size = c * (2 * top).sqrt()
    terms = taylor_terms(size, bits) // 2 + 1
    with extra_precision(2 * math.ceil(float(size))):
        centre = c * c * (-(tribe.noise**2)).exp().max(arb(0.5))
        order, remainder = 8, arb(1)
        while not remainder < arb((1, -bits + tribe.guard_bits // 2)):
            order *= 2
            # Exponential generating functions of the moments of R²/C, and then of R²/C - 1.
            moments = _length_moments(tribe.noise, c, order)
            raw = arb_poly([m / centre**j / arb.fac_ui(j) for j, m in enumerate(moments)])
            central = raw * _exponential(-1, order + 1)
            remainder = central[order] * (centre * top / 4) ** order / arb.fac_ui(order)
            if order > terms:
                break
        kept = central.truncate(order) * _exponential(1, terms)
        series = arb_poly([kept[j] * (-centre / 4) ** j / arb.fac_ui(j) for j in range(terms)])
        error = within(remainder) + within(2 * size ** (2 * terms) / arb.fac_ui(2 * terms))
        return [[series(x * x + y * y) + error for y in ys] for x in xs]


def _exponential(sign: int, terms: int) -> arb_poly:
    return arb_poly([sign**j / arb.fac_ui(j) for j in range(terms)])


def _length_moments(noise: arb, votes: int, order: int) -> list[arb]:
    """E R²ʲ for j up to `order`, where R is the length of a sum of informed votes.

    Averaged over a, (E exp(2y·cos(θ - a)))^votes is Σ E R²ʲ·y²ʲ/j!². Each coefficient is a
    trigonometric polynomial in a, for which the midpoint rule is exact.
    """
    length, angles = 2 * order + 1, order // 2 + 1
    inverse = [1 / arb.fac_ui(i) for i in range(length + order)]
    harmonics = []  # Iₙ(2y)·E cos nθ, doubled to stand for n and -n.
    for n in range(length):
        bessel = [0 if i % 2 else inverse[i // 2] * inverse[n + i // 2] for i in range(length - n)]
        damping = (-((n * noise) ** 2) / 2).exp()
        harmonics.append(arb_poly([0] * n + bessel) * damping * (1 + (n > 0)))
    total = arb_poly()
    for i in range(angles):
        angle = arb.pi() * (2 * i + 1) / (4 * angles)
        one = sum((h * (n * angle).cos() for n, h in enumerate(harmonics)), arb_poly())
        power = one
        for bit in f"{votes:b}"[1:]:
            power = (power * power).truncate(length)
            if bit == "1":
                power = (power * one).truncate(length)
        total += power
    return [total[2 * j] * arb.fac_ui(j) ** 2 / angles for j in range(order + 1)]
