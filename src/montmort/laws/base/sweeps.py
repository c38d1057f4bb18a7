"""A family of laws over arrays of parameters."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base.arguments import is_array, shaped_sample
from montmort.laws.base.arrays import as_given, whole_array
from montmort.laws.base.mass_runs import BITS
from montmort.laws.base.record import cached
from montmort.numerics.doubles import pairs, rounding, tilts
from montmort.numerics.doubles.typed import meant
from montmort.real import is_symbolic, working_precision

MAX_LAWS = 10**7
_WORTH_VECTORS = 24
_AT_POINTS = ("pmf", "pdf", "cdf", "ccdf")
_WITH_ARGUMENT = (*_AT_POINTS, *(f"log{x}" for x in _AT_POINTS), "icdf", "iccdf", "is_possible")
_WITHOUT = ("mean", "variance", "standard_deviation", "median")


class Sweep:
    """What a law's constructor gives if a parameter is an array: a law for each entry.

    It has the methods of those laws, which broadcast their argument against the parameters, as in
    NumPy, and give arrays. Indexing it gives one law.

    >>> sweep = mm.Binomial(n=4, p=[0.1, 0.5, 0.9])
    >>> sweep.cdf(1)
    array([0.9477, 0.3125, 0.0037])
    >>> sweep[1]
    Binomial(n=4, p=0.5)
    """

    def __init__(self, family: Any, parameters: dict[str, Any]) -> None:
        self._family = family
        self._laws: dict[int, Any] = {}
        self._fixed = {name: x for name, x in parameters.items() if not is_array(x)}
        arrays = {name: as_given(x) for name, x in parameters.items() if is_array(x)}
        self.shape = _common_shape(*(x.shape for x in arrays.values()))
        self._columns = {name: np.broadcast_to(x, self.shape).ravel() for name, x in arrays.items()}
        # Making the laws checks the parameters. For a range of floats, its ends will do.
        ends = () if self._tilting is None else (self._tilting.argmin(), self._tilting.argmax())
        for place in ends or range(int(np.prod(self.shape))):
            self._law(int(place))

    def __repr__(self) -> str:
        return f"<{self._family.__name__} over {', '.join(self._columns)}, of shape {self.shape}>"

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        place = self._places[index]
        if place.ndim == 0:
            return self._law(int(place))
        return Sweep(self._family, self._fixed | {k: x[place] for k, x in self._columns.items()})

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name in _WITHOUT:
            return lambda: self._each(lambda law: getattr(law, name)())
        if name in _WITH_ARGUMENT and hasattr(self._family, name):
            signature = inspect.signature(getattr(self._family, name))

            def method(*values: Any, **keywords: Any) -> Any:
                return self._at(name, signature.bind(self, *values, **keywords).args[1])

            return method
        raise AttributeError(f"a sweep has no {name!r}; index it to get one law")

    def support(self) -> tuple[Any, Any]:
        """An array of least values, and one of greatest.

        >>> mm.DiscreteUniform(n=[2, 6]).support()
        (array([0, 0]), array([1, 5]))
        """
        return self._each(lambda law: law.support()[0]), self._each(lambda law: law.support()[1])

    def sample(self, shape: Any = None, *, rng: Any = None) -> Any:
        """One draw from each law, or an array of this `shape`, to which the parameters broadcast.

        `rng` is a seed or a Generator.

        >>> mm.Binomial(n=3, p=[0, 1]).sample((2, 2), rng=1).tolist()
        [[0, 3], [0, 3]]
        """
        shape = self.shape if shape is None else tuple(shape) if is_array(shape) else (shape,)

        def draw(size: int, generator: Any) -> Any:
            if _common_shape(self.shape, shape) != shape:
                raise InvalidArgument(f"a sample of shape {shape} cannot hold {self!r}")
            places = np.broadcast_to(self._places, shape).ravel()
            return self._by_law(places, lambda law, rows: law.sample(rows.size, rng=generator))

        return shaped_sample(draw, shape, rng)

    @cached
    def _places(self) -> NDArray[np.intp]:
        return np.arange(int(np.prod(self.shape))).reshape(self.shape)

    @cached
    def _tilting(self) -> Any:
        """The doubles of the one parameter that varies, if the family can take them all at once."""
        (name, column), *others = self._columns.items()
        is_tilt = not others and name == getattr(self._family, "_tilting_parameter", None)
        return column if is_tilt and column.dtype.kind == "f" and column.size else None

    def _law(self, place: int) -> Any:
        if place not in self._laws:
            entries = {name: column.item(place) for name, column in self._columns.items()}
            if is_symbolic(*self._fixed.values(), *entries.values()):
                raise InvalidArgument("a law takes symbols or arrays as parameters, but not both")
            self._laws[place] = self._family(**self._fixed, **entries)
        return self._laws[place]

    def _each(self, answer: Callable[[Any], Any]) -> Any:
        return self._by_law(self._places.ravel(), lambda law, _: [answer(law)]).reshape(self.shape)

    def _by_law(self, places: NDArray[np.intp], answer: Callable[[Any, Any], Any]) -> Any:
        """Call `answer` once for each law, with the rows of `places` that name it."""
        order = np.argsort(places, kind="stable")
        starts = np.flatnonzero(np.diff(places[order], prepend=-1)).tolist()
        found = np.empty(places.size, object)
        for rows in map(order.__getitem__, map(slice, starts, [*starts[1:], None])):
            found[rows] = answer(self._law(places.item(rows[0])).taken_exactly(), rows)
        kinds = set(map(type, found))
        if kinds == {int}:
            return whole_array(found)
        is_exact = all(abs(x) <= 2**53 for x in found if type(x) is int)
        return found.astype(bool if kinds == {bool} else float if is_exact else object)

    def _at(self, name: str, x: Any) -> Any:
        given = as_given(x if is_array(x) else [x])
        given = given if is_array(x) else given.reshape(())
        shape = _common_shape(self.shape, given.shape)
        places, points = (np.broadcast_to(a, shape).ravel() for a in (self._places, given))
        found, rest = np.full(places.size, np.nan), np.arange(places.size)
        if self._tilting is not None and given.dtype.kind == "i" and name[0] != "i":
            ks = np.unique(given).tolist()
            is_worth = len(ks) <= min(places.size // _WORTH_VECTORS, self._tilting.size)
            for k in ks if is_worth else ():
                rows = np.flatnonzero(points == k)
                found[rows] = self._tilted(name, k, self._tilting[places[rows]])
            rest = np.flatnonzero(np.isnan(found))

        def answer(law: Any, rows: Any) -> Any:
            method, wanted = getattr(law, name), points[rest[rows]]
            return method(wanted) if rows.size > 1 else [method(wanted.item())]

        others = self._by_law(places[rest], answer)
        if rest.size == places.size:
            return others.reshape(shape)
        found[rest] = others
        return found.reshape(shape)

    def _tilted(self, name: str, k: int, column: Any) -> Any:
        """Masses or tails at k, with NaN where in doubt."""
        logarithm = name.startswith("log")
        with working_precision(BITS + 128), np.errstate(all="ignore"):
            parameter, is_known = meant(column)
            found = self._law(int(self._tilting.argmin()))._tilt(k, parameter)
            if found is None:
                return np.nan
            is_known &= np.isfinite(found.error) & np.isfinite(found.log_mass.value)
            if name.endswith("pmf"):
                values = rounding.nearest_exps(found.log_mass, found.error, logarithm)
            else:
                is_known &= found.log_mass.value > -(2.0**21)
                mass, exponent = pairs.exp(found.log_mass)
                sums, slip, is_upper = tilts.small_tails(found)
                error = 1.01 * (1.01 * np.expm1(found.error) + pairs.EXP_ERROR + slip)
                complement = is_upper != name.endswith("ccdf")
                values = rounding.rounder(logarithm)(mass * sums, exponent, error, complement)
            return np.where(is_known, values, np.nan)


def _common_shape(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(map(str, shapes))
        raise InvalidArgument(f"arrays of shapes {listed} do not broadcast together") from None
    if np.prod(shape, dtype=float) > MAX_LAWS:
        raise LimitExceeded(f"a sweep of shape {shape} is past the limit of {MAX_LAWS:,} entries")
    return shape
