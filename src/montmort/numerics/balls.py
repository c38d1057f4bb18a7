"""Small helpers on Arb's balls and series."""

from collections.abc import Iterator
from contextlib import contextmanager

from flint import arb, ctx, fmpq


def within(error: arb) -> arb:
    """The ball around 0 that holds everything up to `error` in size."""
    return arb(0, error.abs_upper())


def log2_size(x: fmpq | arb) -> int:
    """For a ball, the e with 2^(e-1) ≤ |middle| < 2^e, or else 0. For a fraction, about that."""
    if isinstance(x, fmpq):
        return x.p.bit_length() - x.q.bit_length()
    mantissa, exponent = (x.mid() if x.is_finite() else arb(0)).man_exp()
    return int(exponent) + mantissa.bit_length()


@contextmanager
def series_length(size: int) -> Iterator[None]:
    """Within `working_precision`, whose lock covers this too: let flint's series be this long."""
    outer, ctx.cap = ctx.cap, size
    try:
        yield
    finally:
        ctx.cap = outer
