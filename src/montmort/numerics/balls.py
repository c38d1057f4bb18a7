"""Small helpers on Arb's balls."""

from flint import arb, arb_poly


def within(error: arb) -> arb:
    """The ball around 0 that holds everything up to `error` in size."""
    return arb(0, error.abs_upper())


def size(p: arb_poly, radius: int | arb) -> arb:
    """At least |p(x)|, for complex |x| ≤ radius."""
    return arb_poly([c.abs_upper() for c in p.coeffs()])(radius)
