"""What every law is: an immutable record of its parameters."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial, wraps
from types import FunctionType
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Self, TypeVar

from montmort.parameters import TYPED_DIGITS, Computed, computed_among, is_float, rational, shown
from montmort.real import Real, marked, require_steady, unmarked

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
_OPERATORS = [f"__{x}__" for x in ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "neg")]
_QUANTILES = ("icdf", "iccdf", "median")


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
    """Laws of one kind with equal parameters are equal. A subclass checks the parameters.

    `rests_on` is the computed float among them, if there is one. Every public method of a subclass
    then passes that on to its answer, with no work on the subclass's part.
    """

    _parameters: dict[str, Any]
    rests_on: Computed | None = None

    def __init__(self, **parameters: Any) -> None:
        source = computed_among(parameters.values())
        vars(self).update(parameters, _parameters=parameters, rests_on=source)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        members = {name: x for base in reversed(cls.__mro__) for name, x in vars(base).items()}
        for name, method in members.items():
            is_public = name in _OPERATORS or not (name.startswith("_") or name in vars(Record))
            if is_public and type(method) is FunctionType and not hasattr(method, "minds_floats"):
                setattr(cls, name, _minding_floats(method, name in _QUANTILES))

    def taken_exactly(self) -> Self:
        """The same law, with each computed float taken for the binary fraction that it is.

        >>> mm.Binomial(n=1, p=1 / 3).taken_exactly().mean().fraction()
        Fraction(6004799503160661, 18014398509481984)
        """
        return self if self.rests_on is None else self._exact_twin

    @cached
    def _exact_twin(self) -> Any:
        plain = {name: _exactly(x) for name, x in self._parameters.items()}
        attributes = {name: x for name, x in plain.items() if name in vars(self)}
        return self._copy(**attributes, _parameters=plain, rests_on=None)

    def _copy(self, **changes: Any) -> Self:
        law = object.__new__(type(self))
        vars(law).update(vars(self), **changes)
        return law

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other)["_parameters"] == self._parameters

    def __hash__(self) -> int:
        return hash((type(self), *self._parameters.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._parameters), (), {"rests_on": self.rests_on}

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


def _minding_floats(method: Callable[..., Any], is_quantile: bool) -> Callable[..., Any]:
    """A public method, made to refuse what a computed float would make misleading."""

    @wraps(method)
    def answer(law: Record, /, *values: Any, **keywords: Any) -> Any:
        given = (*values, *keywords.values()) if keywords else values
        source = computed_among(given) if law.rests_on is None else law.rests_on
        if source is None:
            return method(law, *values, **keywords)
        found = method(law.taken_exactly(), *values, **keywords)
        if isinstance(found, Record):
            return found._copy(rests_on=source)
        if isinstance(found, Mapping):
            raise source.refusal("a table of fractions would mislead")
        if is_quantile and isinstance(found, int | Fraction) and all(map(_is_exact, given)):
            require_steady(
                found,
                lambda **nearby: method(type(law)(**nearby), *values, **keywords),
                "the quantile",
                law._parameters,
            )
        return marked(found, source)

    vars(answer)["minds_floats"] = True
    return answer


def _exactly(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_exactly, value))
    if type(value) is Real:
        return unmarked(value)
    return Fraction(value) if type(value) is Computed else value


def _is_exact(level: Any) -> bool:
    """A level that was itself computed, as from the law's own cdf, asks about the binary values."""
    return computed_among([rational("q", level) if is_float(level) else level]) is None


def literal(value: Any) -> str:
    """A parameter as it would be typed."""
    if type(value) is not Fraction:
        return repr(value)
    if value.denominator == 1 and abs(value) < 10**40:
        return shown(value)
    typed = repr(float(value)) if abs(value) < 10**300 else "0"
    if len(Decimal(typed).as_tuple().digits) <= TYPED_DIGITS and Fraction(typed) == value:
        return typed
    text = shown(value)
    return repr(f"1 - {shown(1 - value)}" if text.startswith("about") and 0.9 < value < 1 else text)
