"""The classical continuous laws over arrays: correctly rounded doubles.

The formulas in `direct` are tried first, and `panels` takes what they leave. A point with few
neighbours, or whose value is too near the boundary between two doubles, goes to the scalar method.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from montmort.laws.base.arrays import as_array, one_by_one
from montmort.laws.continuous import direct
from montmort.laws.continuous.panels import Panels
from montmort.laws.continuous.smooth import SmoothLaw
from montmort.numerics.doubles import typed
from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.doubles.rounding import Floats, rounder
from montmort.parameters import is_narrow
from montmort.real import Real, working_precision

Scalar = Callable[[Any], Any]
Route = Callable[[Floats], Any]

_FEW = 16
_CHUNK = 4096
_BITS = 160
_NEWTON_STEPS = 3


def values(law: SmoothLaw, x: Any, scalar: Scalar, upper: bool | None, logarithm: bool) -> Floats:
    """Tails, or densities if `upper` is None. `scalar` is the method to agree with."""
    first = partial(direct.values, law, upper, logarithm)
    return _filled(x, scalar, _ends(law), first, partial(_values, law, scalar, upper, logarithm))


def quantiles(law: SmoothLaw, q: Any, scalar: Scalar, upper: bool) -> Floats:
    first = partial(direct.quantiles, law, upper)
    return _filled(q, scalar, [0, 1], first, partial(_quantiles, law, upper))


def _filled(given: Any, scalar: Scalar, ends: list[float], first: Route, second: Route) -> Floats:
    """`first` takes doubles between the `ends`, and `second` distinct sorted doubles.

    Each leaves a NaN where it is unsure.
    """
    array = as_array(given)
    is_exact = array.dtype.kind == "f" or (array.dtype.kind in "iu" and (abs(array) < 2**53).all())
    if array.size < _FEW or not is_exact or np.isnan(array).any():
        return one_by_one(scalar, given)
    points, found = array.astype(float).ravel(), np.full(array.size, np.nan)
    with np.errstate(all="ignore"), working_precision(_BITS):
        for chunk in _chunks((points > ends[0]) & (points < ends[1])):
            found[chunk] = first(points[chunk])
    if (is_left := np.isnan(found)).any():
        left, places = np.unique(points[is_left], return_inverse=True)
        with np.errstate(all="ignore"):
            rest = second(left) if left.size >= _FEW else np.full(left.size, np.nan)
        unsure = np.isnan(rest)
        rest[unsure] = one_by_one(scalar, left[unsure])
        found[is_left] = rest[places]
    if is_narrow(given):  # About one in 10,000 widens to a double that reads as a typed decimal.
        with np.errstate(all="ignore"):
            is_decimal = typed.meant_anywhere(points).correction != 0
        misread = is_decimal & (points == np.asarray(given).ravel())
        found[misread] = one_by_one(scalar, np.asarray(given).ravel()[misread])
    return found.reshape(array.shape)


def _values(
    law: SmoothLaw, scalar: Scalar, upper: bool | None, logarithm: bool, points: Floats
) -> Floats:
    found = np.full(points.size, np.nan)
    low, high = _ends(law)
    found[points < low], found[points > high] = float(scalar(-math.inf)), float(scalar(math.inf))
    start, stop = points.searchsorted(low, "right"), points.searchsorted(high, "left")
    inner, results = points[start:stop], found[start:stop]
    if upper is not None and inner.size:
        _fill_saturated(scalar, inner, results)
        _fill_saturated(scalar, inner[::-1], results[::-1])
    open_places = np.flatnonzero(np.isnan(results))
    panels = Panels(law, inner[open_places], is_density=upper is None)
    for chunk in _chunks(panels.index >= 0):
        places, index = open_places[chunk], panels.index[chunk]
        value, _, error = panels.evaluate(typed.meant_anywhere(inner[places]), index)
        error = np.where(value.value > 2 * error, error / value.value, np.nan)
        complement = upper is not None and panels.upper.take(index) != upper
        nearest = rounder(logarithm)(value, panels.exponent.take(index), 1.01 * error, complement)
        results[places] = np.where(np.isnan(error), np.nan, nearest)
    return found


def _fill_saturated(tail: Scalar, outside_in: Floats, results: Floats) -> None:
    """A tail is monotone, so once its double has come to 0 or 1, it stays there."""
    if (last := float(tail(outside_in[0]))) in (0, 1):
        results[: bisect_left(outside_in, True, key=lambda x: float(tail(x)) != last)] = last


def _quantiles(law: SmoothLaw, upper: bool, levels: Floats) -> Floats:
    """SciPy guesses. A double is kept if the tail crosses the level between its two boundaries."""
    found, guesses = np.full(levels.size, np.nan), direct.rough_quantiles(law, upper, levels)
    low, high = _ends(law)
    order = np.flatnonzero((guesses > low) & (guesses < high))
    order = order[np.argsort(guesses[order])]
    panels = Panels(law, guesses[order], is_density=False)
    for chunk in _chunks(panels.index >= 0):
        places, x, index = order[chunk], guesses[order[chunk]], panels.index[chunk]
        for _ in range(_NEWTON_STEPS):
            x, is_sure = _newton(panels, index, x, typed.meant_anywhere(levels[places]), upper)
            is_sure &= (x > low) & (x < high) & (np.abs(x) > 1e-290)
            found[places[is_sure]] = x[is_sure]
            if is_sure.all():
                break
            places, x, index = places[~is_sure], x[~is_sure], index[~is_sure]
    return found


def _newton(panels: Panels, index: Any, x: Floats, level: Pair, upper: bool) -> tuple[Floats, Any]:
    """One step, and where it ends on the double that is nearest to the root."""
    side, shift = panels.upper.take(index), -panels.exponent.take(index)
    flipped = side != upper
    goal = (Pair(flipped * 1.0) + level.times(1 - 2.0 * flipped)).shifted(shift)
    slack = 2.0**-98 * Pair(np.maximum(level.value, flipped)).shifted(shift).value
    value, slope, _ = panels.evaluate(Pair(x), index)
    x = x - (value - goal).value / slope
    is_sure = level.value > 1e-290
    for way in (-1, 1):
        boundary = Pair(x, (np.nextafter(x, way * np.inf) - x) / 2)
        value, _, error = panels.evaluate(boundary, index)
        is_sure &= (value - goal).value * np.where(side, -way, way) > 1.01 * (error + slack)
    return x, is_sure


def _ends(law: SmoothLaw) -> list[float]:
    """Rounding keeps order, so any other double lies on the side of each that it seems to."""
    return [end if type(end) is float else float(Real(end)) for end in law.support()]


def _chunks(is_wanted: Any) -> Iterator[Any]:
    """The places that are wanted, a cache's worth at a time."""
    places = np.flatnonzero(is_wanted)
    return (places[start : start + _CHUNK] for start in range(0, places.size, _CHUNK))
