"""Sums 1 + r₁ + r₁r₂ + ..., given the numerators and denominators of the ratios r."""

import math
from collections.abc import Iterable
from itertools import islice

from flint import arb, ctx, fmpq, fmpz

from montmort.real import require_exact_size

Ratios = Iterable[tuple[int, int]]

_BLOCK = 24
_GUARD_BITS = 56
_NEGLIGIBLE = 1 << 54


def falling_sum(ratios: Ratios) -> arb:
    """The sum at the working precision, for positive ratios that are at most 1 and never rise.

    Terms are integers in fixed point. Each division loses under one unit, and earlier losses are
    not magnified, so term i is short by under i units and the sum by under i². Once a term is
    negligible, the rest is at most a geometric series in the last ratio.
    """
    scale = ctx.prec + _GUARD_BITS
    term = total = 1 << scale if scale < 2000 else fmpz(1) << scale
    steps = rest = 0
    for steps, (top, bottom) in enumerate(ratios, 1):
        term = term * top // bottom
        total += term
        if term < _NEGLIGIBLE:
            rest = (int(term) + steps) * top // (bottom - top) + 1
            break
    return arb((total, -scale), (steps * steps + rest, -scale))


def split_sum(ratios: Ratios) -> tuple[fmpz, fmpz]:
    """The exact sum as a numerator over the product of the denominators, by binary splitting."""
    # A run of ratios is (P, Q, T): their product is P/Q, and their partial products sum to T/Q.
    runs = []
    remaining = iter(ratios)
    while block := list(islice(remaining, _BLOCK)):
        p, q, t = 1, 1, 0
        for top, bottom in block:
            p *= top
            q *= bottom
            t = t * bottom + p
        runs.append((fmpz(p), fmpz(q), fmpz(t)))
    while len(runs) > 1:
        pairs = zip(runs[::2], runs[1::2], strict=False)
        merged = [(p * r, q * s, t * s + p * u) for (p, q, t), (r, s, u) in pairs]
        runs = merged + runs[2 * len(merged) :]
    _, denominator, partial = runs[0] if runs else (fmpz(1), fmpz(1), fmpz(0))
    return denominator + partial, denominator


def exact_sum(ratios: Ratios) -> fmpq:
    return fmpq(*split_sum(ratios))


def log2_factorial(n: int) -> float:
    """About the number of bits in n!."""
    return math.lgamma(min(n, 2**200) + 1) / math.log(2)


def log2_choose(n: int, k: int) -> float:
    """An upper bound on the number of bits in C(n, k), which is at most (en/k)^k."""
    k = min(k, n - k)
    return k * math.log2(math.e * n / k) if k else 0


def factorial(n: int) -> fmpz:
    return fmpz.fac_ui(fmpz(n))


def choose(n: int, k: int) -> fmpz:
    """C(n, k) for 0 ≤ k ≤ n, within the limit on exact size."""
    k = min(k, n - k)
    require_exact_size(log2_choose(n, k))
    return fmpz.bin_uiui(n, k) if n < 2**64 else fmpz(n - k + 1).rising(k) // factorial(k)


def exact_rising(x: fmpq, n: int) -> fmpq:
    """x(x + 1)...(x + n - 1), within the limit on exact size."""
    require_exact_size(n * (x + n).height_bits())
    if x.q == 1:
        return fmpq(x.p.rising(n))
    return fmpq(split_sum((1, int(x.p + i * x.q)) for i in range(n))[1], x.q**n)
