"""Compare a computed value with a reference, by relative error alone."""

import math
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.evidence import Finding
from montmort.parameters import Number, double, is_float, out_of_range
from montmort.real import Real


def assert_close(actual: Any, expected: Any, rtol: Number = 1e-9) -> Finding:
    """Raise AssertionError unless |actual - expected| <= rtol·|expected|, entry by entry.

    There is no absolute tolerance, so 0 is not close to a tail of 1e-400. `actual` and `expected`
    may each be a `Real`, any other number, or a sequence of them.

    >>> mm.testing.assert_close(0.3678794411714, mm.Poisson(rate=1).pmf(0), rtol=1e-12).passed
    True
    """
    __tracebackhide__ = True
    allowed = "a number from 0 up to, but not including, 1"
    if not 0 <= (tolerance := double("rtol", rtol, allowed)) < 1:
        raise out_of_range("rtol", rtol, allowed)
    ours, theirs = np.asarray(actual, object), np.asarray(expected, object)
    if theirs.ndim and ours.shape != theirs.shape:
        raise AssertionError(f"the shape is {ours.shape}, but {theirs.shape} was expected")
    if not ours.size:
        raise InvalidArgument("there are no values, so the test could not have failed")
    theirs = np.broadcast_to(theirs, ours.shape)
    for index in np.ndindex(ours.shape):
        if fault := _fault(ours[index], theirs[index], tolerance):
            raise AssertionError(f"at {list(index)}, {fault}" if index else fault)
    return Finding(
        kind="value",
        outcome="passed",
        claimed=f"the relative error is at most {tolerance:g}",
        found=f"That holds for {'the value' if ours.size == 1 else f'all {ours.size:,} values'}.",
    )


def _fault(actual: Any, expected: Any, tolerance: float) -> str | None:
    are_floats = type(actual) is type(expected) is float
    if are_floats and abs(actual - expected) < tolerance * abs(expected):
        return None
    if actual is expected and isinstance(actual, Real):
        return None
    value, reference = _number(actual), _number(expected)
    if isinstance(value, float) or isinstance(reference, float) or reference == 0:
        return None if value == reference else f"got {value}, but {reference} was expected"
    ratio = value / reference
    if 1 - Real(tolerance) <= ratio <= 1 + Real(tolerance):
        return None
    digits = max(17, 3 - math.floor(math.log10(tolerance or 1)))
    return (
        f"got {value.digits(digits)}, but {reference.digits(digits)} was expected: a relative "
        f"error of {abs(ratio - 1).digits(2)}, above rtol = {tolerance:g}"
    )


def _number(value: Any) -> Real | float:
    """A Real, or a float if it is infinite or NaN."""
    is_special = is_float(value) and (value != value or abs(value) == math.inf)
    return float(value) if is_special else Real(value)
