"""Arrays of floats as the pairs that they mean: a short float is the decimal that was typed."""

from typing import Any

import numpy as np

from montmort.numerics.doubles.pairs import Pair
from montmort.parameters import TYPED_DIGITS

_POWERS = np.array([float(10**i) for i in range(23)])  # These are exact.
_BOUNDS = np.array([float(f"1e{i}") for i in range(TYPED_DIGITS - 22, TYPED_DIGITS)])


def meant(x: Any) -> tuple[Pair, Any]:
    """What each double means, to 2^-101, and where that is known: from 1e-11 up to 1e12.

    This is `parameters.float_parts` for an array. A decimal of 12 digits is a whole number over a
    power of ten, both of them doubles, so their rounded quotient is x if x stands for it.
    """
    is_known = (x > 10.0 ** (TYPED_DIGITS - 23)) & (x < 10.0**TYPED_DIGITS)
    # The power of ten that gives 12 digits before the point.
    power = _POWERS.take(_BOUNDS.size - _BOUNDS.searchsorted(x, "right"), mode="clip")
    digits = np.rint(x * power)
    is_typed = digits / power == x
    if not is_typed.any():
        return Pair(x), is_known
    return Pair(x, is_typed * (Pair(digits) / Pair(power) - Pair(x)).value), is_known


def floors_of_multiples(x: Any, n: int) -> tuple[Any, Any]:
    """⌊n·x⌋ as int64, for n < 2^62 and x from 0 to 1, and where n·x is surely not whole."""
    level, is_known = meant(x)
    multiple = level * Pair.of_whole(n)
    whole = np.floor(multiple.value)
    rest = (multiple.value - whole) + multiple.correction
    is_known &= np.abs(rest - np.rint(rest)) > 2.0**-36
    return whole.astype(np.int64) + np.floor(rest).astype(np.int64), is_known
