"""The stand-ins for NumPy's `Generator` and `RandomState`.

Each method first makes the same call to a true generator. That raises NumPy's own errors, and its
result is a blank of the right type and shape, in which every entry is then replaced.
"""

import math
from collections.abc import Callable, Iterable, MutableSequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from montmort.experiments.stand_ins import draws
from montmort.experiments.stand_ins.refusals import StandIn, refusing_the_rest
from montmort.experiments.stand_ins.uniform import between
from montmort.experiments.walker import Walker

_INT64, _MOST = np.int64, 1024
_SMALL = list(np.arange(_MOST, dtype=np.int64))  # Looking one up is quicker than making it.
_INTEGERS = frozenset({int, np.int64})
_ROUNDING = Fraction(1, 2**50)


def _filled(blank: Any, draw: Callable[..., Any], *arguments: Any) -> Any:
    """A value like `blank`, with `draw` of the broadcast arguments for each entry."""
    if not isinstance(blank, np.ndarray):
        return type(blank)(draw(*(np.asarray(each).item() for each in arguments)))
    columns = [
        np.broadcast_to(each, blank.shape).ravel().tolist()
        if each.ndim
        else [each.item()] * blank.size
        for each in map(np.asarray, arguments)
    ]
    blank[...] = np.fromiter(map(draw, *columns), blank.dtype).reshape(blank.shape)
    return blank


class _Shared(StandIn):
    """The methods that mean the same in both classes."""

    __slots__ = ()
    _real: Any
    _spare: Any

    def _spare_state(self) -> object:
        return self._spare.state["state"]["state"].tolist()

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        def draw(n: int, p: float) -> int:
            return draws.binomial(self._walker, int(n), draws.exact(float(p)))

        return _filled(self._real.binomial(n, p, size), draw, n, p)

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
        def draw(*counts: int) -> int:
            return draws.hypergeometric(self._walker, *map(int, counts))

        blank = self._real.hypergeometric(ngood, nbad, nsample, size)
        return _filled(blank, draw, ngood, nbad, nsample)

    def geometric(self, p: Any, size: Any = None) -> Any:
        return _filled(self._real.geometric(p, size), lambda p: 1 + self._failures(1, p), p)

    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return _filled(self._real.negative_binomial(n, p, size), self._failures, n, p)

    def _failures(self, n: float, p: float) -> int:
        if n != int(n):
            self._walker.refuse("negative_binomial cannot be enumerated unless n is whole")
        return draws.failures(self._walker, int(n), draws.exact(float(p)))

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        blank = self._real.multinomial(n, pvals, size)
        trials = np.broadcast_to(n, blank.shape[:-1])
        rows = np.broadcast_to(np.asarray(pvals, float), blank.shape)
        for index in np.ndindex(trials.shape):
            chances: list[Any] = list(map(draws.exact, rows[index].tolist()))
            # The last takes whatever is left, unless the total is 1 but for rounding.
            if abs(sum(chances) - 1) > _ROUNDING:
                chances[-1] = max(1 - sum(chances[:-1]), Fraction(0))
            blank[index] = list(draws.multinomial(self._walker, int(trials[index]), chances))
        return blank

    def bytes(self, length: int) -> bytes:
        return bytes(self._walker.below(256) for _ in self._real.bytes(length))

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return self._uniforms(self._real.uniform(low, high, size), low, high)

    def _uniforms(self, blank: Any, low: Any = 0.0, high: Any = 1.0) -> Any:
        draw = partial(between, self._walker)
        if not isinstance(blank, np.ndarray):
            return draw(float(low), float(high))
        kind = object if self._walker.floats is None else float
        return _filled(blank.astype(kind), draw, np.asarray(low, float), np.asarray(high, float))

    def _integers(self, blank: Any, low: Any, high: Any, extra: int = 0) -> Any:
        def draw(low: int, high: int) -> int:
            return int(low) + self._walker.below(int(high) - int(low) + extra)

        low, high = (0, low) if high is None else (low, high)
        return _filled(blank, draw, np.asarray(low, object), np.asarray(high, object))

    def _one_of(self, a: Any, p: Any) -> Any:
        """The usual `choice`, without the cost of NumPy's checks; None if it might fail them."""
        items = range(a) if type(a) is int and a <= _MOST else np.asarray(a)
        is_row = type(items) is range or (items.ndim == 1 and not items.dtype.hasobject)
        if not (is_row and len(items)):
            return None
        if p is None:
            return items[self._walker.below(len(items))]
        chances = np.asarray(p)
        if chances.dtype != np.float64 or chances.shape != (len(items),):
            return None
        if abs(sum(weights := chances.tolist()) - 1) < 1e-9 and min(weights) >= 0:
            return items[draws.weights_of(*weights).draw(self._walker)]
        return None

    def _choice(
        self, blank: Any, a: Any, size: Any, replace: Any, p: Any, axis: int, shuffle: Any
    ) -> Any:
        walker, items = self._walker, np.asarray(a)
        population = items.shape[axis] if items.ndim else int(items)
        count = 1 if size is None else math.prod(np.ravel(size).tolist())
        places: Iterable[int]
        if p is not None:
            table = draws.weights_of(*np.asarray(p, float).tolist())
            places = (
                (table.draw(walker) for _ in range(count))
                if replace
                else draws.distinct_by_weight(walker, table, count)
            )
        elif replace:
            places = (walker.below(population) for _ in range(count))
        else:
            choose = draws.distinct if shuffle else draws.distinct_by_floyd
            places = choose(walker, population, count)
        chosen = np.fromiter(places, np.int64).reshape(() if size is None else size)
        if size is None:
            return items.take(chosen, axis) if items.ndim else type(blank)(chosen)
        blank[...] = items.take(chosen, axis) if items.ndim else chosen
        return blank

    def _order(self, n: int) -> list[int]:
        draws.shuffle(self._walker, order := list(range(n)))
        return order

    def _shuffle(self, x: Any, *axis: int) -> None:
        if type(x) is list and not any(axis):
            draws.shuffle(self._walker, x)
        elif isinstance(x, np.ndarray):
            self._real.permutation(x, *axis) if x.ndim else len(x)
            rows = x.swapaxes(0, *axis) if axis else x
            rows[...] = rows[self._order(len(rows))]
        elif any(axis):
            raise NotImplementedError("Axis argument is only supported on ndarray objects")
        elif isinstance(x, MutableSequence):
            draws.shuffle(self._walker, x)
        else:
            self._real.shuffle(x)  # NumPy raises an error, or warns that items may be lost.
            self._walker.refuse(f"shuffle needs an array or a list, not a {type(x).__name__}")

    def _permutation(self, x: Any, *axis: int) -> Any:
        if type(x) is int and 0 <= x <= _MOST and axis == (0,):
            return np.array(self._order(x), np.int64)
        blank = self._real.permutation(x, *axis)
        if isinstance(x, int | np.integer):
            blank[...] = self._order(len(blank))
            return blank
        rows = np.asarray(x) if axis else np.asanyarray(x)
        return rows.take(self._order(rows.shape[sum(axis)]), sum(axis))


@refusing_the_rest()
class Generator(_Shared, np.random.Generator):
    __slots__ = ("__dict__", "_real", "_spare", "_walker")  # Methods are found sooner so.

    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._spare, self._real = np.random.SFC64(0), np.random.Generator(np.random.SFC64(0))
        np.random.Generator.__init__(self, self._spare)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: Any = 0
    ) -> Any:
        if size is None and dtype is _INT64 and not endpoint:
            walker = self._walker
            depth = walker.depth
            # `Walker.below`, without the cost of a call.
            if high is None and depth < walker.known and walker.options[depth] is low:
                walker.depth = depth + 1
                return (
                    _SMALL[choice] if (choice := walker.choices[depth]) < _MOST else _INT64(choice)
                )
            first, stop = (0, low) if high is None else (low, high)
            if type(first) in _INTEGERS and type(stop) in _INTEGERS and 0 <= first < stop <= _MOST:
                return _SMALL[first + walker.below(int(stop - first if first else stop))]
        blank = self._real.integers(low, high, size, dtype, bool(endpoint))
        return self._integers(blank, low, high, bool(endpoint))

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        if size is None and dtype is np.float64 and out is None:
            return between(self._walker)
        blank = self._real.random(size, dtype)
        if out is not None or np.dtype(dtype) != np.float64:
            self._walker.refuse("random cannot be followed exactly with out= or in float32")
        return self._uniforms(blank)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: Any = True,
        p: Any = None,
        axis: int = 0,
        shuffle: Any = True,
    ) -> Any:
        if size is None and replace and axis == 0 and (item := self._one_of(a, p)) is not None:
            return item
        blank = self._real.choice(a, size, replace, p, axis, shuffle)
        return self._choice(blank, a, size, replace, p, axis, shuffle)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        self._shuffle(x, axis)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        return self._permutation(x, axis)

    def permuted(self, x: Any, *, axis: Any = None, out: Any = None) -> Any:
        items = np.array(x)
        result = self._real.permuted(x, axis=axis, out=out)
        lines = items.reshape(1, -1) if axis is None else np.moveaxis(items, axis, -1)
        for index in np.ndindex(lines.shape[:-1]):
            lines[index] = lines[index][self._order(lines.shape[-1])]
        result[...] = lines.reshape(items.shape) if axis is None else items
        return result

    def multivariate_hypergeometric(
        self, colors: Any, nsample: int, size: Any = None, method: Any = "marginals"
    ) -> Any:
        blank = self._real.multivariate_hypergeometric(colors, nsample, size, method)
        for index in np.ndindex(blank.shape[:-1]):
            blank[index] = list(draws.colours(self._walker, list(map(int, colors)), int(nsample)))
        return blank


@refusing_the_rest("random_integers")
class RandomState(_Shared, np.random.RandomState):
    __slots__ = Generator.__slots__

    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._spare, self._real = np.random.SFC64(0), np.random.RandomState(np.random.SFC64(0))
        np.random.RandomState.__init__(self, self._spare)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        if size is None and dtype is int:
            first, stop = (0, low) if high is None else (low, high)
            if type(first) is type(stop) is int and 0 <= first < stop < 2**31:
                return first + self._walker.below(stop - first)
        return self._integers(self._real.randint(low, high, size, dtype), low, high)

    def random_sample(self, size: Any = None) -> Any:
        return self._uniforms(self._real.random_sample(size))

    random = random_sample

    def rand(self, *shape: int) -> Any:
        return self.random_sample(shape or None)

    def choice(self, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        if size is None and replace and (item := self._one_of(a, p)) is not None:
            return item
        return self._choice(self._real.choice(a, size, replace, p), a, size, replace, p, 0, True)

    def shuffle(self, x: Any) -> None:
        self._shuffle(x)

    def permutation(self, x: Any) -> Any:
        return self._permutation(x)
