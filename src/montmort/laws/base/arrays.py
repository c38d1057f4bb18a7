"""A law's methods over arrays: correctly rounded doubles, at the cost of one table.

Points are sorted into runs of near neighbours. The far ends, where a double can only be 0 or 1,
are skipped. A value too near the boundary between two doubles is handed to the scalar method.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import lru_cache, partial
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base import mass_runs
from montmort.laws.base.arguments import MAX_POINTS, as_doubles, locate, to_level
from montmort.numerics.doubles.compensated import MAX_LENGTH
from montmort.numerics.doubles.rounding import Floats
from montmort.numerics.search import least
from montmort.parameters import is_narrow, out_of_range, shown
from montmort.real import working_precision
from montmort.real.arrays import as_objects

if TYPE_CHECKING:
    from montmort.laws.base.discrete import DiscreteLaw

# The gaps past which a fresh start is cheaper than a bridge of masses.
_MASS_GAP, _TAIL_GAP = 128, 512
_IN_DOUBLES = 6  # So many times longer, if the bridge is made in doubles.
_DENSE, _SHORT_SUPPORT = 4000, 128
_SEARCH = 1000  # Looking for one end of a table costs about as much as so many of its points.
_CACHED = 2**15
_score = NormalDist().inv_cdf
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
        if array.size > MAX_POINTS:
            raise LimitExceeded(f"{array.size:,} points are past the limit of {MAX_POINTS:,}")
        if array.dtype == np.longdouble:
            return array.astype(object)
        return as_doubles(array) if array.dtype.kind == "f" else array
    if isinstance(values, range) and max(abs(values.start), abs(values.stop)) < 2**62:
        return np.arange(values.start, values.stop, values.step)
    array = np.array(values, dtype=object)
    kinds = set(map(type, array.flat))
    if any(issubclass(kind, list | tuple | range) for kind in kinds) or (
        np.ndarray in kinds and any(map(np.ndim, array.flat))
    ):
        raise InvalidArgument(f"the rows of {shown(values)} are not all of one length")
    if kinds == {int}:
        return whole_array(array)
    return array.astype(float) if kinds == {float} else array


def as_given(values: Any) -> NDArray[Any]:
    """`as_array`, but narrow floats stay as they are: a double can look typed where they do not."""
    return as_objects(values) if is_narrow(values) else as_array(values)


def floors_of(law: "DiscreteLaw", k: Any) -> tuple[NDArray[Any], Any]:
    """The floors of an array, as int64 or as objects that may be infinite, and which are whole."""
    array = as_array(k)
    if array.dtype.kind in "iu":
        return array if array.dtype == np.int64 else whole_array(array), True
    flat = array.ravel()
    doubles = flat.astype(float) if flat.dtype.kind == "f" else np.full(flat.size, np.inf)
    is_plain = np.abs(doubles) < 2**53
    floors = np.floor(np.where(is_plain, doubles, 0)).astype(np.int64)
    is_whole = floors == doubles
    if others := np.flatnonzero(~is_plain).tolist():
        floors = floors.astype(object)
        for index, x in zip(others, flat[others].tolist(), strict=True):
            floors[index], is_whole[index] = locate(x, *law._ends)
    return floors.reshape(array.shape), is_whole.reshape(array.shape)


class _Points:
    """An array of k. The sorted `ks` have each floor from the least value to `top`."""

    def __init__(self, law: "DiscreteLaw", k: Any, top: Any) -> None:
        floors, self.is_whole = floors_of(law, k)
        self._shape, inner, low = floors.shape, floors.ravel(), law._ends[0]
        self._inside: Any = None
        self._places: Any = None
        if inner.dtype != object and inner.size > _SHORT_SUPPORT and _is_rising(inner):
            start, stop = bisect_left(inner, low, key=int), bisect_right(inner, top, key=int)
            self.ks, self._outside = inner[start:stop], (start, inner.size - stop)
            return
        first, last = _extremes(inner)
        if not (low <= first <= last <= top and max(-first, last) < math.inf):
            self._below = (inner < low) | (inner == -math.inf)
            self._inside = ~self._below & (inner <= top) & (inner != math.inf)
            inner = inner[self._inside]
            first, last = _extremes(inner)
        inner = inner.astype(np.int64 if max(-first, last) < 2**62 else object, copy=False)
        if last - first < inner.size:
            self._places = (inner - first).astype(np.intp, copy=False)
            self.ks = np.arange(last - first + 1).astype(inner.dtype, copy=False) + first
        else:
            self.ks, self._places = np.unique(inner, return_inverse=True)

    def spread(self, values: NDArray[Any], below: Any, above: Any) -> NDArray[Any]:
        """The answer, from the values at `ks` and those outside the support."""
        if self._places is None:
            before, after = map(np.full, self._outside, (below, above))
            return np.concatenate([before, values, after]).reshape(self._shape)
        found = values.take(self._places)
        if self._inside is not None:
            inner, found = found, np.where(self._below, below, above)
            found[self._inside] = inner
        return np.asarray(found).reshape(self._shape)


def _is_rising(ks: NDArray[np.int64]) -> bool:
    """Whether they are sorted already, as a table's are, with room for a difference."""
    return bool(-(2**62) < ks[0] < ks[1] < ks[-1] < 2**62 and (ks[:-1] < ks[1:]).all())


def _extremes(array: NDArray[Any]) -> tuple[Any, Any]:
    if array.size == 0:
        return 0, 0
    ends = array.min(), array.max()
    return ends if array.dtype == object else (int(ends[0]), int(ends[1]))


def possible(law: "DiscreteLaw", k: Any) -> NDArray[np.bool_]:
    low, high = law._ends
    points = _Points(law, k, high)
    found = np.ones(points.ks.size, bool)
    if not law.log_concave and low < high:
        found[:] = [law._is_possible(x) for x in points.ks.tolist()]
    return np.asarray(points.spread(found, False, False) & points.is_whole)


def masses(law: "DiscreteLaw", k: Any, logarithm: bool) -> Floats:
    low, high = law._ends
    points = _Points(law, k, high)
    ks, (nothing, everything) = points.ks, (-math.inf, 0.0) if logarithm else (0.0, 1.0)
    values = np.full(ks.size, everything if low == high else nothing)
    if low < high and ks.size:
        with working_precision(mass_runs.BITS), np.errstate(all="ignore"):
            visible = slice(None) if logarithm else _visible(law, ks)
            ks, part = ks[visible], values[visible]
            part[:] = np.nan
            if _is_scattered(ks, logarithm) and (terms := law._central_ratios):
                for piece in _pieces(ks.size):
                    part[piece] = mass_runs.scattered_masses(law, terms, ks[piece], logarithm)
            elif (found := law._closed_form(ks, None, logarithm)) is not None:
                part[:] = found
            route = partial(mass_runs.masses, law, logarithm=logarithm)
            _by_runs(law, part, ks, _MASS_GAP, route)
        _settle(part, ks, law.logpmf if logarithm else law.pmf)
    found = points.spread(values, nothing, nothing)
    return found if points.is_whole is True else np.where(points.is_whole, found, nothing)


def tails(law: "DiscreteLaw", k: Any, upper: bool, logarithm: bool) -> Floats:
    points = _Points(law, k, law._ends[1] - 1)
    nothing, everything = (-math.inf, 0.0) if logarithm else (0.0, 1.0)
    first, last = (everything, nothing) if upper else (nothing, everything)
    return points.spread(_sorted_tails(law, points.ks, upper, logarithm), first, last)


def _sorted_tails(law: "DiscreteLaw", ks: NDArray[Any], upper: bool, logarithm: bool) -> Floats:
    """Each route leaves NaN where it cannot tell, for the next to try."""
    values = np.full(ks.size, np.nan)
    if not ks.size:
        return values
    with working_precision(mass_runs.BITS), np.errstate(all="ignore"):
        visible = _visible(law, ks)
        # A log that underflows keeps its sign.
        nothing, everything = (np.nan, -0.0) if logarithm else (0.0, 1.0)
        values[: visible.start] = everything if upper else nothing
        values[visible.stop :] = nothing if upper else everything
        wanted = np.flatnonzero(np.isnan(values))
        if wanted.size > 2 and (terms := law._central_ratios):
            found = mass_runs.narrow_tails(law, ks[wanted], upper, logarithm)
            if found is not None:
                values[wanted] = found
            elif wanted.size < _DENSE or _is_scattered(ks[wanted]):
                for rows in map(wanted.__getitem__, _pieces(wanted.size)):
                    values[rows] = mass_runs.scattered_tails(law, terms, ks[rows], upper, logarithm)
        elif (found := law._closed_form(ks[wanted], upper, logarithm)) is not None:
            values[wanted] = found
        if np.isnan(values).any():
            middle = int(np.count_nonzero(ks < law._centre))
            for side, half in ((False, slice(middle)), (True, slice(middle, None))):
                route = partial(mass_runs.tails, law, side=side, upper=upper, logarithm=logarithm)
                _by_runs(law, values[half], ks[half], _TAIL_GAP, route)
    _settle(values, ks, lambda x: law._either_tail(x, upper, logarithm))
    return values


def _is_scattered(ks: NDArray[Any], logarithm: bool = False) -> bool:
    """Whether polynomials cost less than runs through all the points between."""
    longest_run = 1200 + ks.size if logarithm else 2000 + 3 * ks.size
    return ks.size > 4 and int(ks[-1]) - int(ks[0]) > longest_run


def _pieces(size: int) -> list[slice]:
    """Of about one length, and short enough for the arithmetic to stay in the cache."""
    length = math.ceil(size / math.ceil(size / _CACHED))
    return [slice(start, start + length) for start in range(0, size, length)]


def _by_runs(
    law: "DiscreteLaw", values: Floats, ks: NDArray[Any], gap: int, route: Callable[[Any], Any]
) -> None:
    """Fill in the NaNs, in short runs of points that are no more than `gap` apart."""
    wanted = np.flatnonzero(np.isnan(values))
    if wanted.size <= (ks.size > _SHORT_SUPPORT):  # One that is left over is quicker as a scalar.
        return
    part, starts = ks[wanted], list(range(MAX_LENGTH, wanted.size, MAX_LENGTH))
    span = part[-1] - part[0]
    has_gaps = span >= wanted.size
    if has_gaps and span >= min(wanted.size + gap, MAX_LENGTH):
        gap *= 1 if law._steps(law._centre) is None else _IN_DOUBLES
        breaks = (np.diff(part) > gap) | (np.diff((part - part[0]) // MAX_LENGTH) != 0)
        starts = (np.flatnonzero(breaks) + 1).tolist()
    for run in map(slice, [0, *starts], [*starts, None]):
        values[wanted[run]] = route(part[run])


def _visible(law: "DiscreteLaw", ks: NDArray[Any]) -> slice:
    """A span of the sorted points outside which both the mass and the small tail round to 0."""
    if law._ends[1] - law._ends[0] < _SHORT_SUPPORT:
        return slice(0, ks.size)
    centre, terms, near = law._centre, law._central_ratios, 0
    if law.log_concave and (terms or ks.size > _DENSE):
        # Bernstein's bound for a sum of trials underflows here. It is only a first place to look.
        variance = 1 / terms.curvature() if terms else min(float(law.variance()), 1e300)
        near = 250 + int(math.sqrt(250**2 + 1600 * variance))
        if max(centre - int(ks[0]), int(ks[-1]) - centre) <= near + min(ks.size, _SEARCH):
            return slice(0, ks.size)

    def is_visible(point: Any) -> bool:
        k = int(point)
        if abs(k - centre) <= near:
            return True
        if law.log_concave:
            # A mass this small is under 1/e of the centre's. By concavity the masses go on
            # falling by at least that much in each further stretch of the same length.
            bound = law.pmf(k).ball() * (1 + abs(k - centre))
        else:
            bound = (law.cdf(k) if k < centre else law.ccdf(k - 1)).ball()
        return not bound < _UNDERFLOW

    def hidden(outside_in: NDArray[Any]) -> int:
        is_far = (outside_in < centre - near) | (outside_in > centre + near)
        guess = int(np.count_nonzero(is_far)) - 1 if near else 0
        return least(
            lambda place: is_visible(outside_in[place]),
            0,
            outside_in.size,
            lambda tried: guess if tried is None else guess + 1 if tried == guess else None,
        )

    middle = int(np.count_nonzero(ks < centre))
    return slice(hidden(ks[:middle]), ks.size - hidden(ks[middle:][::-1]))


def _settle(values: Floats, ks: NDArray[Any], scalar: Callable[[int], Any]) -> None:
    for index in np.isnan(values).nonzero()[0]:
        values[index] = float(scalar(int(ks[index])))


def one_by_one(scalar: Callable[[Any], Any], values: Any) -> Floats:
    array = as_given(values)
    return np.reshape([float(scalar(x)) for x in array.ravel().tolist()], array.shape)


def levels_in(q: Any) -> NDArray[Any]:
    """An array of levels. Floats are checked here, and others as they are used."""
    levels = as_array(q)
    if levels.dtype.kind == "f" and levels.size and not 0 <= levels.min() <= levels.max() <= 1:
        raise out_of_range("q", q, "numbers from 0 to 1")
    return levels


def quantile(law: "DiscreteLaw", q: Any, upper: bool) -> NDArray[Any]:
    """Integers. With an unbounded end among them, floats if those are exact, or else objects."""
    levels = levels_in(q)
    flat = levels.ravel()
    found, is_known = np.zeros(flat.size, np.int64), np.zeros(flat.size, bool)
    if flat.dtype.kind == "f" and law._ends[0] < law._ends[1]:
        inner = np.flatnonzero((flat > 0) & (flat < 1))
        if inner.size > 4 and (looked_up := _looked_up(law, flat[inner], upper)):
            found = found.astype(looked_up[0].dtype, copy=False)
            found[inner], is_known[inner] = looked_up
    if is_known.all():
        return found.reshape(levels.shape)
    scalar = lru_cache(None, typed=True)(lambda x: law._quantile(to_level(x), upper))
    rest = flat[~is_known].tolist()
    found = found.astype(object)
    found[~is_known] = list(map(scalar if flat.dtype.kind == "f" else scalar.__wrapped__, rest))
    bounded = abs(found) != math.inf
    if bounded.all():
        found = whole_array(found)
    elif (abs(found[bounded]) <= 2**53).all():
        found = found.astype(float)
    return found.reshape(levels.shape)


def _looked_up(law: "DiscreteLaw", levels: Floats, upper: bool) -> tuple[Any, Any] | None:
    """Quantiles from a table of tails, and which are certain; None if a search for each is cheaper.

    The table has every point between the two extreme quantiles, or just those by each guess.
    """
    low, high = law._ends
    sign, extremes = -1 if upper else 1, (float(levels.min()), float(levels.max()))
    if terms := law._central_ratios:
        ends = [law._centre + math.ceil(terms.offset_at(sign * _score(q))) for q in extremes]
        first, last = max(min(ends) - 3, low), min(max(ends) + 2, high)
    else:
        first, last = sorted(law._quantile(to_level(q), upper) for q in extremes)
        first = max(first - 1, low)
    guesses, is_sparse = None, 4 * levels.size + 4000 < last - first < 2**53
    if is_sparse and terms:
        scores = sign * np.fromiter(map(_score, levels.tolist()), float)
        guesses = np.ceil(terms.offset_at(scores)).astype(np.int64) + (law._centre - first)
    elif is_sparse and (rough := law._guess_quantiles(levels, upper)) is not None:
        guesses = (rough - float(first)).astype(np.int64)
    if guesses is not None:
        offsets = np.unique(np.append(guesses - 1, guesses).clip(0, last - first))
    elif 0 <= last - first < 500 * levels.size:
        offsets = np.arange(last - first + 1)
    else:
        return None
    ks = first + (offsets if max(-first, last) < 2**62 else offsets.astype(object))
    table = np.full(ks.size, float(not upper))
    below_top = ks.size - (ks[-1] == high)
    table[:below_top] = _sorted_tails(law, ks[:below_top], upper, False)
    table, levels = sign * table, sign * levels
    places = np.searchsorted(table, levels).clip(max=ks.size - 1)
    # Rounding keeps order, so a point is the quantile if its tail is past the level, and the
    # table shows that the point before it falls short.
    follows = np.append(ks[0] == low, offsets[1:] - offsets[:-1] == 1)
    return ks[places], (table[places] > levels) & follows[places]
