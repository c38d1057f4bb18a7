"""The chance h that one beta variable is below another, at a cost that hardly grows with size.

Write the shapes as a table with rows (a, b) and (c, d) and total S. Let Y be the first variable's
log odds less the second's, so that h = P(Y < 0). Three facts do the work.

1. The density of Y at 0 is g = B(a + c, b + d)/(B(a, b)·B(c, d)). Adding 1 to a or d lowers h by g
   over that cell, and adding 1 to b or c raises it likewise, by the recurrence of the incomplete
   beta function in its shapes.
2. That density is log-concave, as a convolution of two such, and its log has the slope
   (ad - bc)/S at 0. So the smaller side of 0 has a chance of at most g·S/|ad - bc|.
3. M(s) = E exp(-sY) is Γ(a - s)Γ(b + s)Γ(c + s)Γ(d - s) over its value at 0, and h is the integral
   of M(s)/(2πis) up any line with 0 < Re s < min(a, d).

At the saddle point of M, each gamma's argument is its cell's row total times its column total,
over S. While one of those is small, that cell is raised, which either leaves a negligible rest or
makes them all large. The integrand is then close to a normal curve, and a few dozen points do.
"""

import math
from fractions import Fraction

from flint import acb, arb, ctx

from montmort.errors import LimitExceeded
from montmort.numerics.balls import within
from montmort.real import working_precision

_MAX_BITS = 2**13
_STRIDE = 24
_SIGNS = (1, -1, -1, 1)


def smaller_beta(*shapes: int | Fraction) -> arb:
    """P(Beta(a, b) < Beta(c, d)) for independent variables, at the working precision."""
    bits, unit = ctx.prec, math.lcm(*(x.denominator for x in shapes))
    if bits > _MAX_BITS:
        raise LimitExceeded("so many digits of so wide a tail are past the limit on work")
    cells = [int(x * unit) for x in shapes]
    # The log gammas are about S·log S in size, and cancel. Raising b or c can cancel too.
    guard = (sum(cells) // unit + bits).bit_length() + 24
    for spare in (0, bits, 4 * bits):
        with working_precision(bits + spare + guard):
            chance = _raised(cells.copy(), unit, bits, spare)
        if chance.rel_accuracy_bits() >= bits - 4:
            break
    return chance


def _raised(cells: list[int], unit: int, bits: int, spare: int) -> arb:
    """The cells are in multiples of 1/unit, and are raised in place."""
    shapes = [arb(cell) / unit for cell in cells]
    margins = [shapes[i] + shapes[j] for i, j in ((0, 1), (2, 3), (0, 2), (1, 3))]
    below = sum(map(arb.lgamma, shapes), (margins[0] + margins[1]).lgamma())
    density, chance = (sum(map(arb.lgamma, margins), -below)).exp(), arb(0)
    while True:
        total, lead = sum(cells), cells[0] * cells[3] - cells[1] * cells[2]
        if lead:
            rest, nearly = density * (total * unit) / abs(lead), chance + int(lead < 0)
            if rest < nearly.abs_upper() * arb((1, -bits)):
                return nearly + within(rest)
        products = [(x + cells[i ^ 1]) * (x + cells[i ^ 2]) for i, x in enumerate(cells)]
        i = products.index(min(products))
        if products[i] > (bits + 64) * total * unit:
            a, b, c, d = (arb(cell) / unit for cell in cells)
            if lead >= 0:
                return chance + _integral(a, b, c, d, bits + spare)
            return chance + 1 - _integral(b, a, d, c, bits + spare)
        row, column, others, steps = cells[i ^ 1], cells[i ^ 2], total - cells[i], arb(0)
        for cell in range(cells[i], cells[i] + _STRIDE * unit, unit):
            step = density / cell
            steps += step
            density = step * ((cell + row) * (cell + column)) / (cell + others)
        chance += _SIGNS[i] * unit * steps
        cells[i] += _STRIDE * unit


def _integral(a: arb, b: arb, c: arb, d: arb, bits: int) -> arb:
    """h by the trapezoid rule with step 2π/L on the line Re s = σ, for ad ≥ bc.

    By Poisson's formula the rule gives Σ P(Y < mL)·exp(-σmL) over all whole m, and m = 0 is h. By
    Chernoff, P(Y < y) ≤ M(s)·exp(sy) for s ≥ 0; an s below σ bounds the terms with m > 0 by a
    geometric series, and one above it those with m < 0.

    |Γ(x + iy)| falls as y grows, and so does |Γ(x + 1 + iy)| = |Γ(x + iy)|·|x + iy|. So past the
    last point Y, the integrand is under |M(σ + iY)|·|x + iY|/y², for x any gamma's argument.
    """
    constant = a.lgamma() + b.lgamma() + c.lgamma() + d.lgamma()

    def log_m(s: arb) -> arb:
        return (a - s).lgamma() + (b + s).lgamma() + (c + s).lgamma() + (d - s).lgamma() - constant

    saddle = (a * d - b * c) / (a + b + c + d)
    arguments = a - saddle, b + saddle, c + saddle, d - saddle
    width = 1 / sum((1 / x for x in arguments), arb(0)).sqrt()
    room, nats = a.min(d) - saddle, (bits + 8) * math.log(2)
    # The line keeps away from the pole at 0, at a cost in cancellation.
    line = saddle.max((width * math.sqrt(nats / 4)).min(room / 4)).mid()
    log_target = log_m(saddle.max(arb(0))) - nats - (1 + saddle / width).log()
    reach = width * math.sqrt(2 * nats)
    sides = (line - reach).max(arb(0)).mid(), (line + reach.min(room / 2)).mid()
    heights = [(log_m(s), abs(s - line)) for s in sides]
    period = max(((height - log_target) / gap).mid() for height, gap in heights)
    error = sum((height.exp() / (gap * period).expm1() for height, gap in heights), arb(0))

    peak, step = log_m(line), 2 * arb.pi() / period
    target, least = log_target.exp(), min(x.mid() for x in (a - line, b + line, c + line, d - line))
    with working_precision(ctx.prec + max(int(float((peak - log_target - nats) / 0.69)), 0)):
        constant = a.lgamma() + b.lgamma() + c.lgamma() + d.lgamma()
        total, y = log_m(line).exp() / line / 2, arb(0)
        while True:
            y += step
            s = acb(line, y)
            value = log_m(s).exp()  # type: ignore[arg-type]
            total += (value / s).real
            rest = abs(value) * (least + 1 + y) / y
            if not rest > target:
                return total * step / arb.pi() + within(error + rest)
