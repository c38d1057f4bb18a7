"""Small helpers on Arb's balls."""

from flint import arb


def within(error: arb) -> arb:
    """The ball around 0 that holds everything up to `error` in size."""
    return arb(0, error.abs_upper())
