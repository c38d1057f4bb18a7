"""The ways to make a law from discrete laws. Each operand is an independent copy."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from montmort.parameters import Number
from montmort.real import Real

if TYPE_CHECKING:
    from montmort.laws.base.discrete import DiscreteLaw


def _operations() -> Any:
    """The algebra is built on the laws, and is loaded only when one of them is first combined."""
    return import_module("montmort.laws.algebra.operations")


class Operators:
    """`X + Y`, `X - Y`, `2 * X + 1`, `X / 2` and `-X` are laws, and so `X + X` is not `2 * X`."""

    def __add__(self, other: "Operators | Number") -> "DiscreteLaw":
        return _operations().add(self, other)  # type: ignore[no-any-return]

    __radd__ = __add__

    def __sub__(self, other: "Operators | Number") -> "DiscreteLaw":
        return _operations().subtract(self, other)  # type: ignore[no-any-return]

    def __rsub__(self, other: Number) -> "DiscreteLaw":
        return (-self).__add__(other)

    def __mul__(self, factor: Number) -> "DiscreteLaw":
        return _operations().multiply(self, factor)  # type: ignore[no-any-return]

    __rmul__ = __mul__

    def __truediv__(self, divisor: Number) -> "DiscreteLaw":
        return _operations().divide(self, divisor)  # type: ignore[no-any-return]

    def __neg__(self) -> "DiscreteLaw":
        return self * -1

    def sum_of(self, n: Number) -> "DiscreteLaw":
        """The law of the sum of `n` independent copies.

        >>> (mm.DiscreteUniform(n=6) + 1).sum_of(3).pmf(10).fraction()
        Fraction(1, 8)
        """
        return _operations().sum_of(self, n)  # type: ignore[no-any-return]

    def max_of(self, n: Number) -> "DiscreteLaw":
        """The law of the greatest of `n` independent copies.

        >>> mm.Poisson(rate=1).max_of(10**6).median()
        9
        """
        return _operations().extreme(self, n, greatest=True)  # type: ignore[no-any-return]

    def min_of(self, n: Number) -> "DiscreteLaw":
        """The law of the least of `n` independent copies.

        >>> (mm.DiscreteUniform(n=6) + 1).min_of(2).mean().fraction()
        Fraction(91, 36)
        """
        return _operations().extreme(self, n, greatest=False)  # type: ignore[no-any-return]

    def map(self, f: Callable[[Any], Any]) -> Any:
        """The law of `f(X)`, which is a `Categorical` if its values are not numbers.

        On a vast or unbounded support, `f` may use only arithmetic, comparisons, abs, min and max.

        >>> (mm.Poisson(rate=3) - mm.Poisson(rate=2)).map(abs).pmf(1).digits(6)
        '0.305039'
        """
        return _operations().image(self, f)

    def given(self, f: Callable[[Any], Any]) -> Any:
        """The law of X on condition that `f(X)` is true. `f` is as in `map`.

        >>> mm.Poisson(rate=1).given(lambda k: k > 0).mean().digits(6)
        '1.58198'
        """
        return _operations().given(self, f)

    def expect(self, f: Callable[[Any], Any]) -> Real:
        """E[f(X)]. `f` is as in `map`, and True and False count as 1 and 0.

        >>> mm.Poisson(rate=3).expect(lambda k: max(k - 5, 0)).digits(6)
        '0.134621'
        """
        return _operations().expect(self, f)  # type: ignore[no-any-return]
