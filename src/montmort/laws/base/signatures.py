"""The types of the methods that take a number, an array or a symbol, and answer in kind."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar, overload

from montmort.real import Real

if TYPE_CHECKING:
    from decimal import Decimal
    from fractions import Fraction

    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from sympy import Expr

Scalar: TypeAlias = "float | str | Fraction | Decimal | Real | np.number[Any]"
Array: TypeAlias = "ArrayLike | list[Any] | tuple[Any, ...]"
Floats: TypeAlias = "NDArray[np.float64]"
One = TypeVar("One", covariant=True)
Many = TypeVar("Many", covariant=True)


class Symbolic(Protocol):
    @property
    def free_symbols(self) -> set[Any]: ...


class Elementwise(Protocol[One, Many]):
    """The argument may be given by its name, which is k, x or q."""

    @overload
    def __call__(self, at: Symbolic = ..., /, **named: Symbolic) -> "Expr": ...
    @overload
    def __call__(self, at: Scalar = ..., /, **named: Scalar) -> One: ...
    @overload
    def __call__(self, at: Array = ..., /, **named: Array) -> Many: ...


Quantiles: TypeAlias = Elementwise[One, "NDArray[Any]"]


def _unchanged(method: Any) -> Any:
    return method


gives_real: Callable[[Any], Elementwise[Real, Floats]] = _unchanged
gives_log: Callable[[Any], Elementwise[Real | float, Floats]] = _unchanged
gives_value: Callable[[Any], Quantiles[Any]] = _unchanged
gives_truth: Callable[[Any], Elementwise[bool, "NDArray[np.bool_]"]] = _unchanged
