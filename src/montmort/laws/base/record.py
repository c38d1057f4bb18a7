"""What every law is: an immutable record of its parameters."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from montmort.parameters import shown

# SciPy's older names for the methods.
RENAMED = {
    "sf": "ccdf",
    "logsf": "logccdf",
    "ppf": "icdf",
    "isf": "iccdf",
    "var": "variance",
    "std": "standard_deviation",
    "rvs": "sample",
}


Value = TypeVar("Value")


class cached(Generic[Value]):
    """`functools.cached_property` without the lock that it takes in Python 3.11.

    That lock and the lock on the working precision can be taken in either order, and so deadlock.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


class Record:
    """Laws of one kind with equal parameters are equal. A subclass checks the parameters."""

    _parameters: dict[str, Any]

    def __init__(self, **parameters: Any) -> None:
        vars(self).update(parameters, _parameters=parameters)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other)["_parameters"] == self._parameters

    def __hash__(self) -> int:
        return hash((type(self), *self._parameters.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._parameters), ()

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={literal(x)}" for name, x in self._parameters.items())
        return f"{type(self).__name__}({arguments})"

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a law cannot be changed; make a new {type(self).__name__}")

    __delattr__ = __setattr__

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            hint = f"; it is called {RENAMED[name]} here" if name in RENAMED else ""
            message = f"{type(self).__name__} has no attribute {name!r}{hint}"
            raise AttributeError(message, name=name, obj=self)


def literal(value: Any) -> str:
    """A parameter as it would be typed."""
    if not isinstance(value, Fraction):
        return repr(value)
    if value.denominator == 1:
        return shown(value)
    typed = repr(float(value)) if abs(value) < 10**15 else "0"
    if len(Decimal(typed).as_tuple().digits) <= 15 and Fraction(typed) == value:
        return typed
    text = shown(value)
    return repr(f"1 - {shown(1 - value)}" if text.startswith("about") and 0.9 < value < 1 else text)
