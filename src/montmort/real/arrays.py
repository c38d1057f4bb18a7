"""What NumPy does with a `Real`: the exact thing if it can, and never a rounding that misleads."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montmort.errors import InvalidArgument
from montmort.parameters import is_narrow
from montmort.real.functions import ceil, exp, expm1, floor, log, log1p, sqrt
from montmort.real.number import Real

_TESTS: dict[np.ufunc, Callable[..., Any]] = {
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.isfinite: lambda x: -math.inf < x < math.inf,
    np.isinf: lambda x: abs(x) == math.inf,
    np.isnan: lambda x: not abs(x) <= math.inf,
    np.signbit: lambda x: x < 0,
}


def _extreme(pick: Callable[..., Any], x: Any, y: Any) -> Any:
    return math.nan if _TESTS[np.isnan](x) or _TESTS[np.isnan](y) else pick(x, y)


ARITHMETIC: dict[np.ufunc, Callable[..., Any]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.power: operator.pow,
    np.float_power: operator.pow,
    np.maximum: partial(_extreme, max),
    np.minimum: partial(_extreme, min),
    np.negative: operator.neg,
    np.positive: operator.pos,
    np.conjugate: operator.pos,
    np.absolute: abs,
    np.fabs: abs,
    np.square: lambda x: x * x,
    np.reciprocal: lambda x: 1 / x,
    np.sign: lambda x: Real((x > 0) - (x < 0)),
    np.floor: lambda x: Real(floor(x)),
    np.ceil: lambda x: Real(ceil(x)),
    np.trunc: lambda x: Real(math.trunc(x)),
    np.rint: lambda x: Real(round(x)),
    np.exp: exp,
    np.exp2: lambda x: 2**x,
    np.expm1: expm1,
    np.log: log,
    np.log2: lambda x: log(x) / log(2),
    np.log10: lambda x: log(x) / log(10),
    np.log1p: log1p,
    np.sqrt: sqrt,
}


class Holder(np.ndarray[Any, Any]):
    """One `Real` as an array. Unlike other arrays of objects, it can be asked `np.isfinite`."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if self.ndim == 0 and method == "__call__" and not options:
            held = (x.item() if isinstance(x, Holder) and x.ndim == 0 else x for x in inputs)
            return ufunc(*held)
        plain = (np.asarray(x) if isinstance(x, Holder) else x for x in inputs)
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        return getattr(ufunc, method)(*plain, **options)


def to_array(x: Real, dtype: Any) -> Any:
    """A `Real` is an object, as a `Fraction` is, unless another type is asked for."""
    if dtype is not None and np.dtype(dtype).kind != "O":
        is_whole = np.dtype(dtype).kind in "iu"
        return np.array(int(x) if is_whole else bool(x) if dtype == "?" else float(x), dtype)
    array = np.empty((), object)
    array[()] = x
    return array.view(Holder)


def apply_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: Any) -> Any:
    """Tests are exact, and so is arithmetic on scalars or on objects. The rest gives doubles."""
    is_call = method == "__call__" and not options
    if is_call and ufunc in _TESTS:
        return np.asarray(_each(_TESTS[ufunc], inputs), bool)[()]
    if is_call and ufunc in ARITHMETIC:
        arrays = [np.asarray(x) for x in inputs if not isinstance(x, Real) and np.ndim(x)]
        if not arrays or arrays[0].dtype == object:
            return _each(ARITHMETIC[ufunc], inputs)
    lost = next((x for x in inputs if isinstance(x, Real) and not _survives_rounding(x)), None)
    if lost is None:
        return getattr(ufunc, method)(*(_rounded(x) for x in inputs), **options)
    if is_call and ufunc in ARITHMETIC:
        return _each(ARITHMETIC[ufunc], inputs).astype(float)
    if method == "reduce" and ufunc in ARITHMETIC:
        return lost
    raise InvalidArgument(
        f"{ufunc.__name__} works in doubles, and a double would lose what sets {lost!r} apart from "
        "a whole number or an infinity; use montmort.real, or pass float(x) to accept that"
    )


def _survives_rounding(x: Real) -> bool:
    """Whether its double is exact, or still shows its distance from the nearest whole number."""
    double = float(x)
    if not math.isfinite(double):
        return False
    gap = abs(double - round(double))
    return gap > max(min(abs(double), 1) * 2.0**-26, 1e-300) or abs(double) > 2**26 or x == double


def _rounded(x: Any) -> Any:
    return float(x) if isinstance(x, Real) else x


def _each(function: Callable[..., Any], inputs: tuple[Any, ...]) -> Any:
    each = np.frompyfunc(lambda *items: function(*map(_plain, items)), len(inputs), 1)
    with np.errstate(invalid="ignore", over="ignore"):
        return each(*map(as_objects, inputs))


def as_objects(values: Any) -> NDArray[Any]:
    """NumPy would widen a float32 to a double, which means another number."""
    if not is_narrow(values):
        return np.asarray(values, object)
    return np.fromiter(np.ravel(values), object).reshape(np.shape(values))


def _plain(x: Any) -> Any:
    """A scalar whose operators do not lead back to NumPy."""
    if isinstance(x, np.floating):
        return Real(x) if np.isfinite(x) else float(x)
    return x.item() if isinstance(x, np.generic) else x
