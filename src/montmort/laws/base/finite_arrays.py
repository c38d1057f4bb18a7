"""A table's methods over arrays: find each point's row, and divide once for each row."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from montmort.laws.base.arguments import to_level
from montmort.laws.base.arrays import as_array, levels_in, whole_array
from montmort.numerics.doubles.quotients import quotients
from montmort.numerics.doubles.rounding import Floats

if TYPE_CHECKING:
    from montmort.laws.base.finite import Finite


def values_of(law: "Finite") -> NDArray[Any]:
    if law._is_whole:
        return whole_array(law._values)
    return np.array(list(law._by_double)) if law._by_double else np.array(law._values, object)


def _rows(law: "Finite", k: Any) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """How many values lie at or below each point, and whether the point is the last of those."""
    points, values = as_array(k), law._array
    kinds = values.dtype.kind + points.dtype.kind
    # Rounding keeps order, and a double that holds a value means that value.
    if kinds == "ii" or (
        kinds in ("if", "ff")
        and max(-law._values[0], law._values[-1]) < 2**53
        and not np.isnan(points).any()
    ):
        rows = np.searchsorted(values, points, "right")
        return rows, values[rows - 1] == points
    row_of = {value: row for row, value in enumerate(law._values, 1)}
    found = [law._locate(point) for point in points.ravel().tolist()]
    rows = np.array([row_of.get(value, 0) for value, _ in found], np.intp)
    is_value = np.array([is_value for _, is_value in found], bool)
    return rows.reshape(points.shape), is_value.reshape(points.shape)


def _shares(weights: list[int], rows: NDArray[np.intp], total: int, logarithm: bool) -> Floats:
    """weights[rows]/total, worked out only for the rows that are wanted."""
    wanted = np.flatnonzero(np.bincount(rows.ravel(), minlength=1))
    shares = np.empty(len(weights))
    shares[wanted] = quotients([weights[row] for row in wanted.tolist()], total, logarithm)
    return np.asarray(shares[rows])


def possible(law: "Finite", k: Any) -> NDArray[np.bool_]:
    return np.asarray(_rows(law, k)[1])


def masses(law: "Finite", k: Any, logarithm: bool) -> Floats:
    rows, is_value = _rows(law, k)
    return _shares([0, *law.weights.values()], rows * is_value, law._total, logarithm)


def tails(law: "Finite", k: Any, upper: bool, logarithm: bool) -> Floats:
    return _shares(_steps(law, upper), _rows(law, k)[0], law._total, logarithm)


def _steps(law: "Finite", upper: bool) -> list[int]:
    """The weight of the tail before each row, and after the last."""
    below = [0, *law._cumulative]
    return [law._total - weight for weight in below] if upper else below


def quantile(law: "Finite", q: Any, upper: bool) -> Any:
    levels = levels_in(q)
    flat = levels.ravel()
    rows, doubtful = np.zeros(flat.size, np.intp), np.ones(flat.size, bool)
    if flat.dtype.kind == "f":
        sign = -1 if upper else 1
        steps = sign * quotients(_steps(law, upper)[1:], law._total)
        rows = np.searchsorted(steps, sign * flat)
        # Rounding keeps order, so only a tail that rounds to the level itself is in doubt.
        doubtful = steps[rows] == sign * flat
    rows[doubtful] = [law._row(to_level(level), upper) for level in flat[doubtful].tolist()]
    return law._array[rows.reshape(levels.shape)]
