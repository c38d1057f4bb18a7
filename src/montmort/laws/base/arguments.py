"""The arguments of a law's methods. A point k and a level q are data, so any float is accepted."""

import math
import numbers
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.parameters import count, datum, is_narrow, out_of_range, shown
from montmort.real import Real, plain

MAX_POINT = 10**1000
MAX_POINTS = 10**8
MAX_SAMPLE = 10**9


def is_array(value: Any) -> bool:
    if isinstance(value, int | str | bytes | numbers.Number):
        return False
    if isinstance(value, range) and value[MAX_POINTS:]:
        raise LimitExceeded(f"{shown(value)} is past the limit of {MAX_POINTS:,} points")
    return isinstance(value, Sequence) or hasattr(value, "__array__")


def as_doubles(array: Any) -> Any:
    """A NumPy array of floats as the doubles that mean the same: 0.3 in float32 is 3/10."""
    import numpy as np

    if not is_narrow(array):
        return array
    widened = array.astype(float)
    with np.errstate(all="ignore"):  # Only one that is close to 5 digits can have been typed.
        digits = widened * 10 ** (4 - np.floor(np.log10(np.abs(widened))))
        is_long = (np.abs(digits - np.rint(digits)) > 0.02) & (np.abs(widened) > 1e-37)
    is_doubtful = np.isfinite(widened) & ~(is_long & (array.itemsize == 4))
    distinct, places = np.unique(array[is_doubtful], return_inverse=True)
    widened[is_doubtful] = np.array([float(datum("x", x)) for x in distinct])[places]
    return widened


def to_point(k: Any, name: str = "k") -> Any:
    """An `int`, a `Fraction`, a `Real` or an infinite float."""
    if type(k) in (int, Fraction):
        return k
    try:
        return datum(name, k) if type(k) is float else plain(Real(k))
    except InvalidArgument:
        if not _is_infinite(k):
            raise out_of_range(name, k, "a real number or an infinity") from None
        return float(k)


def locate(k: Any, low: int, high: Any) -> tuple[Any, bool]:
    """The floor of k and whether k is whole; -inf or inf for a point outside [low, high]."""
    if type(k) is int and low <= k <= high and k <= MAX_POINT:
        return k, True
    k = to_point(k)
    if type(k) is float:
        return k, False
    if k < low:
        return -math.inf, False
    if k > high:
        return math.inf, False
    if high == math.inf and k > MAX_POINT:
        raise LimitExceeded("k is past the limit of 1e+1000")
    point = math.floor(k)
    return point, k == point


def _is_infinite(value: Any) -> bool:
    try:
        return math.isinf(float(value))
    except (TypeError, ValueError):
        return False


def to_level(q: Any) -> Real:
    if isinstance(q, float) and 0 <= q <= 1:
        return Real(q)
    try:
        level = Real(q)
    except InvalidArgument:
        level = Real(-1)
    if not 0 <= level <= 1:
        raise out_of_range("q", q, "a number from 0 to 1")
    return level


def shaped_sample(draw: Callable[[int, Any], Any], shape: Any, rng: Any) -> Any:
    """A Python scalar or an array of this shape, from `draw(size, Generator)`, a flat array."""
    import numpy as np

    shape = tuple(count("shape", size) for size in (shape if is_array(shape) else [shape]))
    if math.prod(shape) > MAX_SAMPLE:
        raise LimitExceeded(f"a sample of shape {shape} is past the limit of {MAX_SAMPLE:,} draws")
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise out_of_range("rng", rng, "a seed of at least 0 or a Generator") from None
    draws = draw(math.prod(shape), generator)
    return draws.reshape(shape) if shape else draws.item()
