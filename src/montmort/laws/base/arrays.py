"""A law's methods over arrays: correctly rounded doubles, at the cost of one table.

Points are sorted into runs of near neighbours. The far ends, where a double can only be 0 or 1,
are skipped. A value too near the boundary between two doubles is handed to the scalar method.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.laws.base import mass_runs
from montmort.laws.base.arguments import as_doubles, locate, to_level
from montmort.laws.base.discrete import DiscreteLaw
from montmort.numerics.compensated import MAX_LENGTH
from montmort.numerics.search import least
from montmort.parameters import out_of_range
from montmort.real import Real, log, working_precision

Floats = NDArray[np.float64]

# The gaps past which a fresh start is cheaper than a bridge of masses.
_MASS_GAP, _TAIL_GAP = 128, 512
_UNDERFLOW = arb((1, -1076))


def whole_array(values: Any) -> NDArray[Any]:
    """int64 with room for a difference, or else Python integers."""
    array = values if isinstance(values, np.ndarray) else np.array(list(values), dtype=object)
    fits = array.size == 0 or -(2**62) < array.min() <= array.max() < 2**62
    return array.astype(np.int64 if fits else object, copy=False)


def as_array(values: Any) -> NDArray[Any]:
    """An array of machine numbers if that loses nothing, or else of the objects themselves."""
    if hasattr(values, "dtype"):
        array = np.asarray(values)
        if array.dtype == np.longdouble:
            return array.astype(object)
        return as_doubles(array) if array.dtype.kind == "f" else array
    if isinstance(values, range) and max(abs(values.start), abs(values.stop)) < 2**62:
        return np.arange(values.start, values.stop, values.step)
    array = np.array(values, dtype=object)
    kinds = set(map(type, array.flat))
    return (
        whole_array(array) if kinds == {int} else array.astype(float) if kinds == {float} else array
    )


class _Points:
    """The floors of an array of k, and the distinct ones that lie in a law's support."""

    def __init__(self, law: DiscreteLaw, k: Any) -> None:
        array = as_array(k)
        self.shape = array.shape
        flat = array.ravel()
        low, high = law.support()
        if flat.dtype.kind in "iu":
            floors, self.is_whole = whole_array(flat), np.ones(flat.size, bool)
        else:
            doubles = flat.astype(float) if flat.dtype.kind == "f" else np.full(flat.size, np.inf)
            is_plain = np.abs(doubles) < 2**53
            floors = np.floor(np.where(is_plain, doubles, 0)).astype(np.int64)
            self.is_whole = floors == doubles
            if others := np.flatnonzero(~is_plain).tolist():
                floors = floors.astype(object)
                for index, x in zip(others, flat[others].tolist(), strict=True):
                    floors[index], self.is_whole[index] = locate(x, low, high)
        self.below = (floors < low) | (floors == -math.inf)
        self.inside = ~self.below & (floors <= high) & (floors != math.inf)
        inner = whole_array(floors[self.inside])
        self._places: Any = slice(None)
        if not (inner[1:] > inner[:-1]).all():
            inner, self._places = np.unique(inner, return_inverse=True)
        self.distinct = inner

    def spread(self, values: NDArray[Any], below: Any, above: Any) -> NDArray[Any]:
        """A flat array from the values at the distinct points and those outside the support."""
        result: NDArray[Any] = np.where(self.below, below, above)
        result[self.inside] = values[self._places]
        return result


def possible(law: DiscreteLaw, k: Any) -> NDArray[np.bool_]:
    points = _Points(law, k)
    found = np.ones(points.distinct.size, bool)
    if not law.log_concave and len(set(law.support())) > 1:
        found[:] = [law._is_possible(x) for x in points.distinct.tolist()]
    return np.reshape(points.spread(found, False, False) & points.is_whole, points.shape)


def masses(law: DiscreteLaw, k: Any, logarithm: bool) -> Floats:
    points = _Points(law, k)
    ks, (low, high) = points.distinct, law.support()
    nothing, everything = (-math.inf, 0.0) if logarithm else (0.0, 1.0)
    values = np.full(ks.size, everything if low == high else nothing)
    if not logarithm and (shares := law._quotients(ks, None)) is not None:
        values[:] = shares
    elif low < high:
        for part in _runs(ks, slice(0, ks.size) if logarithm else _visible(law, ks), _MASS_GAP):
            values[part] = mass_runs.masses(law, ks[part], logarithm)
    _settle(values, ks, law.logpmf if logarithm else law.pmf)
    result = points.spread(values, nothing, nothing)
    result[~points.is_whole] = nothing
    return result.reshape(points.shape)


def tails(law: DiscreteLaw, k: Any, upper: bool, logarithm: bool) -> Floats:
    points = _Points(law, k)
    ks, high = points.distinct, law.support()[1]
    nothing, everything = (-math.inf, 0.0) if logarithm else (0.0, 1.0)
    first, last = (everything, nothing) if upper else (nothing, everything)
    values = np.full(ks.size, last)
    ks = ks[ks < high]
    if not logarithm and (shares := law._quotients(ks, upper)) is not None:
        values[: ks.size] = shares
    elif ks.size:
        middle = int(np.count_nonzero(ks < law._centre))
        values[:middle] = first
        shown = _visible(law, ks)
        start = 0 if logarithm and not upper else shown.start
        stop = ks.size if logarithm and upper else shown.stop
        for side, span in ((False, slice(start, middle)), (True, slice(middle, stop))):
            for part in _runs(ks, span, _TAIL_GAP):
                values[part] = mass_runs.tails(law, ks[part], side, upper, logarithm)
    _settle(values, points.distinct, lambda x: law._either_tail(x, upper, logarithm))
    return points.spread(values, first, last).reshape(points.shape)


def _runs(ks: NDArray[Any], span: slice, gap: int) -> Iterator[slice]:
    """Split a span of sorted points at each step of more than `gap`, and into short runs."""
    part = ks[span]
    if part.size:
        breaks = (np.diff(part) > gap) | (np.diff((part - part[0]) // MAX_LENGTH) != 0)
        starts = (np.flatnonzero(breaks) + span.start + 1).tolist()
        yield from map(slice, [span.start, *starts], [*starts, span.stop])


def _visible(law: DiscreteLaw, ks: NDArray[Any]) -> slice:
    """The span of sorted points outside which both the mass and the small tail round to 0."""
    centre = law._centre
    if ks.size and ks[-1] - ks[0] < MAX_LENGTH // 2 and law.mass_ratios(centre):
        return slice(0, ks.size)  # One run costs less than the search.

    def is_visible(point: Any) -> bool:
        k = int(point)
        with working_precision(mass_runs.BITS):
            if law.log_concave:
                # A mass this small is under 1/e of the centre's. By concavity the masses go on
                # falling by at least that much in each further stretch of the same length.
                bound = law.pmf(k).ball() * (1 + abs(k - centre))
            else:
                bound = (law.cdf(k) if k < centre else law.ccdf(k - 1)).ball()
            return not bound < _UNDERFLOW

    def hidden(outside_in: NDArray[Any]) -> int:
        if outside_in.size == 0 or is_visible(outside_in[0]):
            return 0
        return least(lambda place: is_visible(outside_in[place]), 1, outside_in.size)

    middle = int(np.count_nonzero(ks < centre))
    return slice(hidden(ks[:middle]), ks.size - hidden(ks[middle:][::-1]))


def _settle(values: Floats, ks: NDArray[Any], scalar: Callable[[int], Any]) -> None:
    for index in np.flatnonzero(np.isnan(values)):
        values[index] = float(scalar(int(ks[index])))


def one_by_one(scalar: Callable[[Any], Any], values: Any) -> Floats:
    array = as_array(values)
    return np.reshape([float(scalar(x)) for x in array.ravel().tolist()], array.shape)


def quotients(tops: Any, bottom: int, logarithm: bool = False) -> Floats:
    """The nearest doubles to tops/bottom or to their logs, for whole tops from 0 to bottom."""
    if logarithm:
        return np.array([_log_quotient(int(top), bottom) for top in tops], float)
    return np.array(np.asarray(tops, np.int64 if bottom < 2**53 else object) / bottom, float)


def _log_quotient(top: int, bottom: int) -> float:
    return float(log(Real(top) / bottom)) if top else -math.inf


def levels_in(q: Any) -> NDArray[Any]:
    """An array of levels. Floats are checked here, and others as they are used."""
    levels = as_array(q)
    if levels.dtype.kind == "f" and levels.size and not 0 <= levels.min() <= levels.max() <= 1:
        raise out_of_range("q", q, "numbers from 0 to 1")
    return levels


def quantile(law: DiscreteLaw, q: Any, upper: bool) -> NDArray[Any]:
    """Integers. With an unbounded end among them, floats if those are exact, or else objects."""
    array = levels_in(q)
    if array.dtype.kind != "f":
        found = np.array(
            [law._quantile(to_level(x), upper) for x in array.ravel().tolist()], object
        )
    else:
        levels, places = np.unique(array.astype(float).ravel(), return_inverse=True)
        found = _sorted_quantiles(law, levels, upper)[places]
    bounded = abs(found) != math.inf
    if bounded.all():
        found = whole_array(found)
    elif (abs(found[bounded]) <= 2**53).all():
        found = found.astype(float)
    return found.reshape(array.shape)


def _sorted_quantiles(law: DiscreteLaw, levels: Floats, upper: bool) -> NDArray[Any]:
    """Look levels up in a table of tails, if that is cheaper than a search for each."""
    found = np.full(levels.size, None, dtype=object)
    inner = np.flatnonzero((levels > 0) & (levels < 1))
    if inner.size > 4:
        ends = [law._quantile(to_level(levels[i]), upper) for i in inner[[0, -1]]]
        if max(ends) - min(ends) < 500 * inner.size:
            ks = whole_array(range(min(ends), max(ends) + 1))
            sign = -1 if upper else 1
            table, wanted = sign * tails(law, ks, upper, False), sign * levels[inner]
            places = np.searchsorted(table, wanted)
            # Rounding keeps order, so only a tail that rounds to the level itself is in doubt.
            sure = table[places] != wanted
            found[inner[sure]] = ks[places[sure]].tolist()
    for index in np.flatnonzero(np.equal(found, None)):  # type: ignore[call-overload]
        found[index] = law._quantile(to_level(levels[index]), upper)
    return found
