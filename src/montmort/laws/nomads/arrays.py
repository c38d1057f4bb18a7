"""The law on arrays of doubles: an entry is kept if its error bound is small, or else redone.

An entry means what it would as a scalar, which may be the decimal that was typed. So the bounds
allow for any number that rounds to it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize.elementwise import find_root

from montmort.errors import LimitExceeded, Undecided
from montmort.laws.base.arguments import as_doubles
from montmort.laws.nomads.model import Doubles, Model
from montmort.parameters import out_of_range, shown
from montmort.real import Real

Scalar = Callable[[Any], Real | float]

_DIGITS = 10
_TOLERANCE = 10.0**-_DIGITS / 2  # The half pays for a logarithm, which magnifies by 1/ln 2 at most.
_UNDERFLOW = Real(2) ** -1075
_STEEP = 1.9  # Below it, rounding a distance moves its angle by under 3 units, as models allow.
_BRACKETS = np.concatenate([[0], np.geomspace(1e-30, 2, 8192)])


def floats(name: str, values: Any) -> Doubles:
    try:
        if np.iscomplexobj(values) or np.ma.is_masked(values):
            raise TypeError
        array = np.asarray(as_doubles(np.asarray(values)), np.float64)
    except (TypeError, ValueError, OverflowError):
        raise out_of_range(name, values, "a real number or an array of them") from None
    if np.isnan(array).any():
        raise out_of_range(name, np.nan, "a number")
    return array


def is_finer_than_doubles(values: Any) -> bool:
    """Whether entries such as "1/7" or a Fraction could be moved by reading them as doubles."""
    try:
        kind = np.asarray(values).dtype
    except ValueError:
        return False  # It is ragged, which `floats` refuses.
    return kind.kind in "OU" or (kind.kind == "f" and kind.itemsize > 8)


def one_by_one(values: Any, scalar: Scalar) -> Doubles:
    points = np.asarray(values, object)
    return np.reshape([_rounded(scalar, point) for point in points.flat], points.shape)


def quick_tails(model: Model, x: Doubles, upper: bool) -> tuple[Doubles, Doubles]:
    """The cdf or the ccdf, and a bound on each entry's absolute error."""
    values, errors = model.doubles(np.clip(x, 0, 2), upper)
    ends = [x <= 0, x >= 2]
    exact = [float(upper), float(not upper)]
    return np.select(ends, exact, np.clip(values, 0, 1)), np.select(ends, [0, 0], errors)


def tails(model: Model, x: Doubles, upper: bool, scalar: Scalar) -> Doubles:
    values, errors = _tails_around(model, x, upper)
    return _redone(values, errors > _TOLERANCE * values, x, scalar)


def log_tails(model: Model, x: Doubles, upper: bool, scalar: Scalar) -> Doubles:
    this, that = _tails_around(model, x, upper), _tails_around(model, x, not upper)
    is_small = this[0] < 0.5
    smaller, errors = np.where(is_small, this, that)
    with np.errstate(divide="ignore"):
        values = np.where(is_small, np.log(smaller), np.log1p(0 - smaller))
    values = _redone(values, errors > _TOLERANCE * smaller, x, scalar)
    return np.where((values == 0) & (x > 0) & (x < 2), -0.0, values)  # It underflowed.


def quantiles(model: Model, q: Doubles, upper: bool, scalar: Scalar) -> Doubles:
    """A root is kept if the tail surely crosses its level within the tolerance on either side."""
    if (outside := (q < 0) | (q > 1)).any():
        raise out_of_range("q", float(q[outside][0]), "a number from 0 to 1")
    x, is_sure = np.empty_like(q), np.empty(q.shape, bool)
    for chosen, levels, side in _halves(q, upper):
        x[chosen] = roots = _solve(model, levels, side)
        step = -_TOLERANCE if side else _TOLERANCE
        below, error_below = quick_tails(model, roots * (1 - step), side)
        above, error_above = quick_tails(model, roots * (1 + step), side)
        room = np.minimum(levels - below - error_below, above - error_above - levels)
        is_sure[chosen] = room > np.spacing(q[chosen])
    return _redone(x, ~is_sure, q, scalar)


def invert(model: Model, q: Doubles) -> Doubles:
    """The inverse of the quick cdf."""
    x = np.empty_like(q)
    for chosen, levels, side in _halves(q, upper=False):
        x[chosen] = _solve(model, levels, side)
    return x


def _tails_around(model: Model, x: Doubles, upper: bool) -> tuple[Doubles, Doubles]:
    """`quick_tails`, with errors that hold at every number that rounds to an entry."""
    values, errors = quick_tails(model, x, upper)
    steep = (x > _STEEP) & (x < 2)
    for end in (0, 2) if steep.any() else ():
        beside, error = quick_tails(model, np.nextafter(x[steep], end), upper)
        errors[steep] = np.maximum(errors[steep], abs(beside - values[steep]) + error)
    return values, errors


def _halves(q: Doubles, upper: bool) -> list[tuple[Any, Doubles, bool]]:
    """Each level as one of the smaller tail, where doubles are the finer."""
    is_small = q < 0.5
    return [(is_small, q[is_small], upper), (~is_small, 1 - q[~is_small], not upper)]


def _solve(model: Model, q: Doubles, upper: bool) -> Doubles:
    sign = -1 if upper else 1
    rising = np.maximum.accumulate(sign * quick_tails(model, _BRACKETS, upper)[0])
    place = np.searchsorted(rising, sign * q).clip(min=1)
    found = find_root(  # type: ignore[call-overload]
        lambda x, q: quick_tails(model, x, upper)[0] - q,
        (_BRACKETS[place - 1], _BRACKETS[place]),
        args=(q,),
        tolerances={"xrtol": 1e-14},
    )
    return np.asarray(found.x, np.float64)


def _redone(values: Doubles, doubtful: Any, points: Doubles, scalar: Scalar) -> Doubles:
    """Replace the doubtful entries. The extremes go first, so that a refusal comes early."""
    distinct, places = np.unique(points[doubtful], return_inverse=True)
    rounded = [_rounded(scalar, point) for point in np.roll(distinct, 1).tolist()]
    values[doubtful] = np.roll(rounded, -1)[places]
    return values


def _rounded(scalar: Scalar, point: Any) -> float:
    if isinstance(value := scalar(point), float):
        return value
    try:
        return 0.0 if -_UNDERFLOW < value < _UNDERFLOW else float(value.digits(_DIGITS + 1))
    except (LimitExceeded, Undecided) as error:
        raise LimitExceeded(
            f"the entry at {shown(point)} cannot be given to {_DIGITS} digits, as this law's error "
            "is absolute; leave it out, or use quick_cdf, which is right to within cdf_error"
        ) from error
