"""The names that an expression may use, and the help that it gets when one is wrong."""

import ast
import difflib
import functools
import importlib
import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from montmort import real
from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.algebra.pieces import Probe
from montmort.laws.base.law import Law
from montmort.laws.base.record import RENAMED
from montmort.laws.categorical import Categorical
from montmort.parameters import MAX_COUNT, Number, count, rational, shown
from montmort.real import Real

MAX_ITEMS = 1_000_000

_IN_LOGS = ("pmf", "pdf", "cdf", "ccdf")
_AT_A_POINT = (*_IN_LOGS, *(f"log{name}" for name in _IN_LOGS), "icdf", "iccdf", "is_possible")
TAKE_A_FUNCTION = ("map", "given", "expect")
_COMBINING = ("sum_of", "max_of", "min_of", "table", *TAKE_A_FUNCTION)
_OF_A_LAW = (
    *_AT_A_POINT,
    *_COMBINING,
    "mean",
    "median",
    "variance",
    "standard_deviation",
    "support",
)
_OF_A_RESULT = ("digits", "fraction", "lower", "upper")

# What SciPy and the textbooks call our laws and their parameters.
_ELSEWHERE = {
    "binom": "Binomial",
    "hypergeom": "Hypergeometric",
    "randint": "DiscreteUniform",
    "rv_discrete": "Finite",
    "binomtest": "binomial_test",
    "norm": "Normal",
    "expon": "Exponential",
    "chi2": "ChiSquared",
    "t": "StudentT",
    "df": "degrees",
    "loc": "mean",
    "sd": "standard_deviation",
    "ln": "log",
    "lgamma": "loggamma",
    "gammaln": "loggamma",
    "mu": "rate",
    "lam": "rate",
    "eps": "epsilon",
    "M": "hypotheses",
    "k": "successes",
    "confidence_level": "confidence",
}


def require_length(length: int) -> None:
    if length > MAX_ITEMS:
        raise LimitExceeded(f"a list of {shown(length)} items is past the limit of {MAX_ITEMS:,}")


def span(start: Number, stop: Number | None = None, step: Number = 1) -> list[int]:
    ends = (0, start) if stop is None else (start, stop)
    low, high = (count("the end of a range", end, -MAX_COUNT) for end in ends)
    stride = count("the step of a range", step, 1)
    require_length(-((low - high) // stride))
    return list(range(low, high, stride))


def absolute(x: Any) -> Any:
    return abs(x if type(x) is Probe else Real(x))


def least(a: Any, b: Any) -> Any:
    return min(*_comparable(a, b))


def greatest(a: Any, b: Any) -> Any:
    return max(*_comparable(a, b))


def _comparable(*values: Any) -> list[Any]:
    read: Any = Real if Probe not in map(type, values) else functools.partial(rational, "a number")
    return [x if type(x) is Probe else read(x) for x in values]


def log10(x: Number) -> Any:
    return real.log(x) / real.log(10)


def ratio(numerator: Number, denominator: Number = 1) -> Real:
    return Real(numerator) / Real(denominator)


def log2(x: Number) -> Any:
    return real.log(x) / real.log(2)


def factorial(n: Number) -> Any:
    return real.gamma(count("n", n) + 1)


_FUNCTIONS = "ceil erf erfc exp expm1 floor gamma log log1p loggamma sqrt"
_ELEMENTARY = {
    "abs": absolute,
    "min": least,
    "max": greatest,
    "Fraction": ratio,
    "range": span,
    "inf": math.inf,
    "e": real.exp(1),
    "pi": real.pi,
    "factorial": factorial,
    "log10": log10,
    "log2": log2,
} | {name: getattr(real, name) for name in _FUNCTIONS.split()}


@functools.cache
def _homes() -> dict[str, str]:
    """The module of each public law and formula, read from the stub so that none is imported."""
    stub = ast.parse((Path(__file__).parents[1] / "__init__.pyi").read_text(encoding="utf-8"))
    return {
        alias.name: f"montmort.{line.module}"
        for line in stub.body
        if isinstance(line, ast.ImportFrom) and str(line.module).startswith(("laws.", "formulas."))
        for alias in line.names
        if not alias.name.endswith("Law")  # The abstract bases.
    }


def look_up(name: str) -> Any:
    if name in _ELEMENTARY:
        return _ELEMENTARY[name]
    if name not in _homes():
        raise _unknown(f"there is no law or formula {shown(name)}", name, [*_homes(), *_ELEMENTARY])
    return getattr(importlib.import_module(_homes()[name]), name)


def is_law(value: object) -> bool:
    return isinstance(value, Law)


def usual_digits(name: str) -> int:
    return getattr(look_up(name) if name in _homes() else Law, "usual_digits", Law.usual_digits)


def member(owner: object, name: str) -> Any:
    """A method or field from the fixed lists above; nothing else of an object can be reached."""
    offered = _OF_A_LAW if is_law(owner) else _OF_A_RESULT
    known = [item for item in offered if not isinstance(owner, str) and hasattr(owner, item)]
    if name not in known:
        what = type(owner).__name__ if known else shown(owner)
        raise _unknown(f"{what} has no {shown(name)}", name, known)

    def table() -> list[tuple[Any, Any]]:
        return list(getattr(owner, name)().items())

    return table if name == "table" else getattr(owner, name)


def call(function: Callable[..., Any], values: list[Any], keywords: Mapping[str, Any]) -> Any:
    """Check the arguments' names, then call. A law's method is applied to each item of a list."""
    signature = inspect.signature(function)
    for name in keywords:
        if name not in signature.parameters:
            raise _unknown(f"{usage(function)} takes no {shown(name)}", name, signature.parameters)
    try:
        bound = signature.bind(*values, **keywords)
    except TypeError as error:
        raise InvalidArgument(f"{usage(function)}: {error}") from None
    if function.__name__ in _AT_A_POINT:
        (points,) = bound.arguments.values()
        is_label = isinstance(points, tuple) and isinstance(function.__self__, Categorical)  # type: ignore[attr-defined]
        if isinstance(points, list | tuple) and not is_label:
            return [call(function, [point], {}) for point in points]
    found = function(*bound.args, **bound.kwargs)
    if isinstance(function, type) and not isinstance(found, function):
        raise InvalidArgument(f"{usage(function)} takes single numbers here, and no list")
    return found


def usage(function: Callable[..., Any]) -> str:
    name = next((name for name, item in _ELEMENTARY.items() if item is function), function.__name__)
    return f"{name}({', '.join(inspect.signature(function).parameters)})"


def _unknown(problem: str, name: str, known: Iterable[str]) -> InvalidArgument:
    by_spelling = {item.lower(): item for item in known}
    renamed = (_ELSEWHERE | RENAMED).get(name)
    if renamed in by_spelling.values():
        return InvalidArgument(f"{problem}; here it is called {renamed}")
    if nearest := difflib.get_close_matches(name.lower(), by_spelling, n=1):
        return InvalidArgument(f"{problem}; did you mean {by_spelling[nearest[0]]}?")
    choices = ", ".join(sorted(by_spelling.values()))
    return InvalidArgument(f"{problem}; choose from {choices}" if choices else problem)
