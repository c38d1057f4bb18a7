"""A long sum of rational terms modulo a prime, in far less time than its exact value takes."""

import math

from flint import nmod, nmod_poly

from montmort.numerics.mass_ratios import MassRatios


def modular_sum(terms: MassRatios, prime: int) -> nmod:
    """Σ f(t) over t ≥ 0, for terms that end. It raises ZeroDivisionError if a divisor is 0.

    As in `split_sum`, a run of ratios is (P, Q, T). Here those are polynomials in the run's start,
    so one block of about √n ratios is built by doubling, and is then evaluated √n times.
    """
    steps, t = int(terms.steps()), nmod_poly([0, 1], prime)
    top = math.prod((b - t for b in terms.falling), start=terms.top + 0 * t)
    bottom = math.prod((a + 1 + t for a in terms.rising), start=terms.bottom + 0 * t)
    blocks = {1: (top, bottom, top)}
    while 8 * (length := max(blocks)) ** 2 < steps:
        p, q, total = blocks[length]
        r, s, more = (x(t + length) for x in (p, q, total))
        blocks[2 * length] = p * r, q * s, total * s + p * more
    start, product, divisor, partial = 0, nmod(1, prime), nmod(1, prime), nmod(0, prime)
    for length, block in reversed(blocks.items()):
        while start + length <= steps:
            a, b, c = (x(start) for x in block)
            product, divisor, partial = product * a, divisor * b, partial * b + product * c
            start += length
    return 1 + partial / divisor
