"""A uniform draw that is never given a value: only an interval, which each question cuts.

A draw is `start + width·t`, with t uniform on (0, 1). Draws that have been compared with each other
share a list, in rising order of t; given all that has been asked, their t's are independent
uniforms in that order. Each cut and merge below keeps this true, with the exact chance of each way.
"""

import math
import numbers
import operator
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NoReturn

from flint import fmpq

from montmort.errors import LimitExceeded
from montmort.experiments.walker import Walker
from montmort.parameters import datum
from montmort.real import to_fmpq

MAX_UNIFORMS = 10_000
_ZERO, _HALF, _ONE = fmpq(0), fmpq(1, 2), fmpq(1)
_INSIDE = fmpq(61803, 100000)  # Far from any simple fraction.
_NARROW = fmpq(1, 2**40)
_MAX_OFFSET = 2**20  # A float this far from 0 still holds 33 bits of the draw.


class Draw:
    __slots__ = ("ranked", "start", "walker", "width")

    def __init__(self, walker: Walker) -> None:
        self.walker, self.start, self.width, self.ranked = walker, _ZERO, _ONE, [self]

    def example(self) -> float | None:
        """A float that answers every question as this draw did, if floats have room for one."""
        step = self.width / (len(self.ranked) + 1)
        value = self.start + step * (self.ranked.index(self) + _INSIDE)
        return float(value) if abs(step) > _NARROW else None

    def cut(self, at: fmpq) -> None:
        """Settle on which side of `at` each t of the list is. The number below is binomial."""
        ranked = self.ranked
        count = len(ranked) - self._pick(_ways_above(len(ranked), int(at.p), int(at.q)))
        lower, upper = ranked[:count], ranked[count:]
        for draw in lower:
            draw.width, draw.ranked = draw.width * at, lower
        for draw in upper:
            draw.start += draw.width * at
            draw.width, draw.ranked = draw.width * (1 - at), upper

    def merge(self, other: "Draw") -> None:
        """Join two lists. Every way to interleave them is equally likely."""
        lists, merged = [self.ranked[:], other.ranked[:]], []
        while all(lists):
            merged.append(lists[self._pick(tuple(map(len, lists)))].pop(0))
        merged += lists[0] + lists[1]
        for draw in merged:
            draw.ranked = merged

    def flip(self) -> None:
        """Describe the same draws by 1 - t."""
        self.ranked.reverse()
        for draw in self.ranked:
            draw.start, draw.width = draw.start + draw.width, -draw.width

    def _pick(self, weights: tuple[int, ...]) -> int:
        self.walker.cuts.add(self.walker.depth)
        return self.walker.pick(weights)


@lru_cache(maxsize=1024)
def _ways_above(n: int, top: int, bottom: int) -> tuple[int, ...]:
    """The weights with which 0, ..., n of n uniforms are above top/bottom."""
    return tuple(math.comb(n, k) * top ** (n - k) * (bottom - top) ** k for k in range(n + 1))


def between(walker: Walker, low: Any = 0, high: Any = 1) -> Any:
    """A new draw, uniform from `low` to `high`."""
    if walker.floats is not None:
        return low + (high - low) * next(walker.floats, 0.5)
    walker.below(1)  # This refuses if the run is over.
    if len(walker.uniforms) == MAX_UNIFORMS:
        walker.refuse(f"one call draws over {MAX_UNIFORMS:,} uniforms", LimitExceeded)
    walker.uniforms.append(draw := Draw(walker))
    if type(high) is int and (low, high) == (0, 1):
        return Uniform(draw, _ONE, _ZERO)
    start = _exact(low)
    return _affine(draw, _exact(high) - start, start)


def _affine(draw: Draw, scale: fmpq, offset: fmpq) -> Any:
    if not scale:
        return float(offset)
    if offset and abs(offset) > _MAX_OFFSET * abs(scale):
        draw.walker.refuse("a uniform draw is added to a number so large that a float rounds it")
    return Uniform(draw, scale, offset)


@lru_cache(maxsize=4096, typed=True)
def _exact(number: Any) -> fmpq:
    # Arithmetic widens a float32 to the double with its exact value.
    is_narrow = hasattr(number, "dtype") and number.dtype.kind == "f"
    return to_fmpq(datum("a number", float(number) if is_narrow else number))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | numbers.Real) or type(value).__name__.startswith("bool")


def _refusal(how: str) -> Callable[..., NoReturn]:
    def refuse(self: "Uniform", *_: object) -> NoReturn:
        self._refuse(how)

    return refuse


def _comparison(relation: Callable[[Any, Any], bool]) -> Callable[["Uniform", Any], Any]:
    # It equals a given number with chance 0, so there is no need to ask on which side it is.
    is_ordering = relation not in (operator.eq, operator.ne)

    def compare(self: "Uniform", other: Any) -> Any:
        if type(other) is float and is_ordering and 0 < other < 1:
            return relation(self._side(_exact(other)), 0)
        if type(other) is Uniform:
            return relation(self._against(other), 0)
        if not _is_number(other):
            return NotImplemented
        if isinstance(other, float) and not math.isfinite(other):
            return relation(0.0, other)
        answer = relation(self._side(self._number(other)) if is_ordering else 1, 0)
        return sys.modules["numpy"].bool_(answer) if hasattr(other, "dtype") else answer

    return compare


def _arithmetic(combine: Callable[[fmpq, fmpq, fmpq], tuple[fmpq, fmpq]]) -> Callable[..., Any]:
    """An operator with a number, from what it makes of the scale and the offset."""

    def operate(self: "Uniform", other: Any) -> Any:
        if not _is_number(other):
            return NotImplemented
        return _affine(self._draw, *combine(self._scale, self._offset, self._number(other)))

    return operate


class Uniform:
    """`offset + scale·draw`. It is no subclass of float, since C code would read such a value."""

    __slots__ = ("_draw", "_offset", "_scale")

    def __init__(self, draw: Draw, scale: fmpq, offset: fmpq) -> None:
        self._draw, self._scale, self._offset = draw, scale, offset

    def _refuse(self, how: str) -> NoReturn:
        self._draw.walker.refuse(
            f"a uniform draw {how}, which cannot be followed exactly. It can be scaled, shifted, "
            "compared, sorted, rounded, floored and bisected"
        )

    def _number(self, other: Any) -> fmpq:
        if type(other) is Uniform:
            self._refuse("is combined with another")
        try:
            return _exact(other)
        except ValueError:
            self._refuse(f"meets the number {other}, which is no fraction")

    def _ends(self) -> tuple[fmpq, fmpq]:
        """The values at t = 0 and t = 1."""
        draw = self._draw
        if draw not in draw.walker.uniforms:
            self._refuse("is kept from an earlier call")
        first = self._offset + self._scale * draw.start
        return first, first + self._scale * draw.width

    def _side(self, point: fmpq) -> int:
        """The sign of self - point."""
        draw = self._draw
        is_fresh = draw.width == self._scale == _ONE and not self._offset
        if is_fresh and draw in draw.walker.uniforms and _ZERO < point < _ONE:  # A coin, mostly.
            draw.cut(point)
            return 1 if draw.start else -1
        first, last = self._ends()
        if first < point < last or last < point < first:
            self._draw.cut((point - first) / (last - first))
            first, last = self._ends()
        return 1 if first + last > 2 * point else -1

    def _against(self, other: "Uniform") -> int:
        """The sign of self - other. Cuts leave their intervals apart, or else the same."""
        mine, theirs = self._draw, other._draw
        if mine is theirs:
            gap = self - other
            return gap._side(_ZERO) if type(gap) is Uniform else (gap > 0) - (gap < 0)
        for one, another, sign in ((self, other, 1), (other, self, -1)):
            low, high = sorted(another._ends())
            if mine.ranked is theirs.ranked and self._ends() != other._ends():
                if min(one._ends()) >= high:
                    return sign
            elif one._side(low) < 0:
                return -sign
            elif one._side(high) > 0:
                return sign
        if mine.ranked is not theirs.ranked:
            if self._ends() != other._ends():
                theirs.flip()
            mine.merge(theirs)
        first, last = self._ends()
        if (first, last) != other._ends():
            self._refuse("is compared with another on two different scales")
        return 1 if (mine.ranked.index(mine) > mine.ranked.index(theirs)) == (last > first) else -1

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    _shifted = _arithmetic(lambda scale, offset, x: (scale, offset + x))
    __rsub__ = _arithmetic(lambda scale, offset, x: (-scale, x - offset))
    __mul__ = __rmul__ = _arithmetic(lambda scale, offset, x: (scale * x, offset * x))
    __truediv__ = _arithmetic(lambda scale, offset, x: (scale / x, offset / x))

    def __add__(self, other: Any) -> Any:
        if type(other) is Uniform and other._draw is self._draw:
            return _affine(self._draw, self._scale + other._scale, self._offset + other._offset)
        return self._shifted(other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return -(-self + other) if _is_number(other) else NotImplemented

    def __neg__(self) -> "Uniform":
        return Uniform(self._draw, -self._scale, -self._offset)

    def __pos__(self, _: object = None) -> "Uniform":
        return self

    __copy__ = __deepcopy__ = item = __pos__

    def __abs__(self) -> "Uniform":
        return self if self._side(_ZERO) > 0 else -self

    def __floor__(self) -> int:
        first, last = sorted(self._ends())
        low, high = int(first.floor()), int(last.ceil())
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self._side(fmpq(middle)) > 0 else (low, middle)
        return low

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __trunc__(self) -> int:
        return (below := math.floor(self)) + (below < 0)

    __int__ = __trunc__

    def __round__(self, places: int | None = None) -> float:
        unit = fmpq(10) ** -(places or 0)
        units = math.floor(Uniform(self._draw, self._scale / unit, self._offset / unit + _HALF))
        return units if places is None else float(units * unit)

    def rint(self) -> float:
        """What `numpy.round` calls."""
        return round(self, 0)

    def __divmod__(self, other: Any) -> Any:
        if not _is_number(other):
            return NotImplemented
        times = math.floor(self / other)
        rest = Uniform(self._draw, self._scale, self._offset - times * self._number(other))
        return float(times), rest

    def __floordiv__(self, other: Any) -> Any:
        return divmod(self, other)[0] if _is_number(other) else NotImplemented

    def __mod__(self, other: Any) -> Any:
        return divmod(self, other)[1] if _is_number(other) else NotImplemented

    __float__ = __complex__ = _refusal("is turned into a float, or given to a function of floats")
    __pow__ = __rpow__ = _refusal("is part of a power")
    __rtruediv__ = __rfloordiv__ = __rmod__ = __rdivmod__ = _refusal("divides a number")
    __hash__ = _refusal("is an outcome, a state or a key")
    __reduce_ex__ = _refusal("is pickled, or kept in a state")

    def __repr__(self) -> str:
        if self._draw.walker.is_running:
            self._refuse("is printed")
        return "<a uniform draw>"

    def __format__(self, _: str) -> str:
        return repr(self)

    def __getattr__(self, name: str) -> NoReturn:
        """NumPy applies a function such as `log` to an object by calling its method so named."""
        numpy = sys.modules.get("numpy")
        is_function = numpy and isinstance(vars(numpy).get(name), numpy.ufunc)
        if not name.startswith("_") and (is_function or hasattr(float, name)):
            self._refuse(f"is used by {name}")
        raise AttributeError(f"'float' object has no attribute {name!r}")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` takes it for a float. A `Fraction` must not, or it asks for its value."""
        return Uniform if sys._getframe(1).f_globals.get("__name__") == "fractions" else float
