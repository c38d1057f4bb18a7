"""Arrays of floats as the pairs that they mean: a short float is the decimal that was typed."""

from fractions import Fraction
from typing import Any

import numpy as np

from montmort.numerics.doubles.pairs import Pair
from montmort.parameters import TYPED_DIGITS, datum

_POWERS = np.array([float(10**i) for i in range(23)])  # These are exact.
_BOUNDS = np.array([float(f"1e{i}") for i in range(TYPED_DIGITS - 22, TYPED_DIGITS)])
_DENOMINATORS = np.array([10**i for i in range(23)] + [2**i for i in range(94)], object)


def _decimals(x: Any) -> tuple[Any, Any, Any, Any]:
    """Whole digits over a power of ten; where that is what x means; and where that can be told.

    This is `parameters.float_parts` for an array, from 1e-11 up to 1e12. The digits and the power
    are both doubles, so their rounded quotient is x just if x stands for that decimal.
    """
    is_known = (x > 10.0 ** (TYPED_DIGITS - 23)) & (x < 10.0**TYPED_DIGITS)
    places = (_BOUNDS.size - _BOUNDS.searchsorted(x, "right")).clip(max=_POWERS.size - 1)
    digits = np.rint(x * _POWERS[places])
    return digits, places, digits / _POWERS[places] == x, is_known


def meant(x: Any) -> tuple[Pair, Any]:
    """What each double means, to 2^-101, and where that is known."""
    digits, places, is_typed, is_known = _decimals(x)
    if not is_typed.any():
        return Pair(x), is_known
    return Pair(x, is_typed * (Pair(digits) / Pair(_POWERS[places]) - Pair(x)).value), is_known


def meant_anywhere(x: Any) -> Pair:
    """`meant` for either sign and any size, with a NaN where a pair cannot hold it."""
    size, is_known = meant(np.abs(x))
    correction = size.correction * np.sign(x)
    for place in np.flatnonzero(~is_known & (x != 0)).tolist():
        double = float(x[place])
        if not 1e-290 < abs(double) < 1e290:
            correction[place] = np.nan
        elif float(f"{double:.{TYPED_DIGITS}g}") == double:
            correction[place] = datum("x", double) - Fraction(double)
        else:
            correction[place] = 0.0
    return Pair(x, correction)


def ratios(x: Any) -> tuple[Any, Any, Any, Any]:
    """What each double means, as an int64 over an `int`; where it was typed; and where known."""
    digits, places, is_typed, is_known = _decimals(x)
    mantissas, exponents = np.frexp(x)
    tops = np.where(is_typed, digits, mantissas * 2.0**53).astype(np.int64)
    rows = np.where(is_typed, places, _POWERS.size + 53 - exponents)
    return tops, _DENOMINATORS.take(rows, mode="clip"), is_typed, is_known


def meant_ratios(chances: list[float]) -> tuple[list[int], list[int], list[int]]:
    """Numerators and denominators, and the places of those that must be read one by one.

    Those are all outside 1e-11 to 1, and the first computed float.
    """
    x = np.array(chances)
    is_plain = (x > _BOUNDS[0] / 10) & (x < 1)
    x[~is_plain] = 0.5
    tops, bottoms, is_typed, is_known = ratios(x)
    is_left = ~(is_plain & is_known)
    is_left[np.argmax(~is_typed)] = True
    return tops.tolist(), bottoms.tolist(), np.flatnonzero(is_left).tolist()


def floors_of_multiples(x: Any, n: int) -> tuple[Any, Any]:
    """⌊n·x⌋ as int64, for n < 2^62 and x from 0 to 1, and where n·x is surely not whole."""
    level, is_known = meant(x)
    multiple = level * Pair.of_whole(n)
    whole = np.floor(multiple.value)
    rest = (multiple.value - whole) + multiple.correction
    is_known &= np.abs(rest - np.rint(rest)) > 2.0**-36
    return whole.astype(np.int64) + np.floor(rest).astype(np.int64), is_known
