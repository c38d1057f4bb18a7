"""The methods that every law has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar

from montmort.display import Displayed
from montmort.errors import InvalidArgument
from montmort.laws.base.arguments import is_array, shaped_sample, to_level
from montmort.laws.base.record import Record, cached
from montmort.laws.base.signatures import gives_log, gives_real, gives_value
from montmort.parameters import Number
from montmort.real import Real, is_symbolic, log, sqrt

Sampler = Callable[[int, Any], Any]

_PLAIN = frozenset({int, float, str, Fraction, dict})


class Law(Record, Displayed, ABC):
    """The law of a random variable X. It is immutable, and its parameters are its attributes.

    A method gives a certified `Real` for a number, and float64 for an array. To write a law,
    subclass `DiscreteLaw` or `ContinuousLaw`.

    >>> law = mm.Binomial(n=4, p="1/2")
    >>> isinstance(law, mm.Law), law.n, law == mm.Binomial(4, 0.5)
    (True, 4, True)
    """

    # So many digits come quickly. `montmort eval` prints them unless it is asked for more.
    usual_digits: ClassVar[int] = 50

    if not TYPE_CHECKING:

        def __new__(cls, *values, **keywords):
            """An array for a parameter that is annotated as a `Number` gives a `Sweep`."""
            for value in (*values, *keywords.values()) if keywords else values:
                if type(value) not in _PLAIN and is_array(value):
                    sweep = _sweep(cls, value, values, keywords)
                    if sweep is not None:
                        return sweep
            return object.__new__(cls)

    @gives_real
    def cdf(self, x: Any) -> Any:
        """P(X ≤ x), for a real `x`, an infinity or an array. A discrete law calls it `k`.

        >>> mm.Binomial(n=4, p="1/2").cdf(1).fraction()
        Fraction(5, 16)
        """
        return self._either_tail(x, upper=False)

    @gives_real
    def ccdf(self, x: Any) -> Any:
        """P(X > x), for a real `x`, an infinity or an array. A discrete law calls it `k`.

        >>> mm.Poisson(rate=1).ccdf(1000).digits(5)
        '9.1424e-2572'
        """
        return self._either_tail(x, upper=True)

    @gives_log
    def logcdf(self, x: Any) -> Any:
        """The natural log of `cdf(x)`, or the float -inf for log 0.

        >>> mm.Poisson(rate=1000).logcdf([-1, 0])
        array([  -inf, -1000.])
        """
        return self._either_tail(x, upper=False, logarithm=True)

    @gives_log
    def logccdf(self, x: Any) -> Any:
        """The natural log of `ccdf(x)`, or the float -inf for log 0.

        >>> mm.Poisson(rate=1).logccdf(1000).digits(8)
        '-5920.0359'
        """
        return self._either_tail(x, upper=True, logarithm=True)

    @gives_value
    def icdf(self, q: Any) -> Any:
        """The least value with cdf ≥ q, for a level `q` from 0 to 1, or an array of levels.

        >>> mm.Poisson(rate=10).icdf([0.025, 0.975]).tolist()
        [4, 17]
        """
        return self._either_quantile(q, upper=False)

    @gives_value
    def iccdf(self, q: Any) -> Any:
        """The least value with ccdf ≤ q, for a level `q` from 0 to 1, or an array of levels.

        >>> mm.Poisson(rate=10).iccdf("1e-1000")
        703
        """
        return self._either_quantile(q, upper=True)

    def median(self) -> Any:
        """The least value with cdf ≥ 1/2.

        >>> mm.Poisson(rate=10).median()
        10
        """
        return self.icdf("1/2")

    @abstractmethod
    def mean(self) -> Real | Any:
        """E[X], as a `Real`, or as a SymPy expression if a parameter has a symbol.

        >>> mm.Binomial(n=10, p="1/3").mean().fraction()
        Fraction(10, 3)
        """

    @abstractmethod
    def variance(self) -> Real | Any:
        """E[(X - E[X])²], as a `Real`, or as a SymPy expression if a parameter has a symbol.

        >>> mm.Binomial(n=10, p="1/3").variance().fraction()
        Fraction(20, 9)
        """

    def standard_deviation(self) -> Real | Any:
        """The square root of the variance.

        >>> mm.Poisson(rate=2).standard_deviation().digits(10)
        '1.414213562'
        """
        return sqrt(self.variance())

    def support(self) -> tuple[Any, Any]:
        """The least and the greatest value, with a float infinity for an end that is unbounded.

        >>> mm.Poisson(rate=2).support()
        (0, inf)
        """
        return self._ends

    def sample(self, shape: Any = (), *, rng: Any = None) -> Any:
        """Independent draws: one, or an array of this `shape`. `rng` is a seed or a Generator.

        >>> mm.Poisson(rate=2).sample((2, 3), rng=1).shape
        (2, 3)
        """
        return shaped_sample(self._sampler, shape, rng)

    @abstractmethod
    def _support(self) -> tuple[Any, Any]:
        """The least and the greatest value."""

    @abstractmethod
    def _tail(self, x: Any, upper: bool) -> Real:
        """P(X > x) if `upper`, else P(X ≤ x), where that is neither 0 nor 1."""

    @abstractmethod
    def _place(self, x: Any) -> Any:
        """x as `_tail` takes it; but the float -inf where the cdf is 0, and inf where it is 1."""

    @abstractmethod
    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        """Tails or their logs in float64, for an array as the caller gave it."""

    @abstractmethod
    def _quantile(self, level: Real, upper: bool) -> Any:
        """The quantile at a level from 0 to 1."""

    @abstractmethod
    def _quantiles(self, q: Any, upper: bool) -> Any:
        """Quantiles for an array as the caller gave it."""

    @abstractmethod
    def _new_sampler(self) -> Sampler:
        """A function from (size, Generator) to a flat array of draws."""

    @cached
    def _sampler(self) -> Sampler:
        return self._new_sampler()

    @cached
    def _has_symbols(self) -> bool:
        return is_symbolic(*self._parameters.values())

    @cached
    def _ends(self) -> tuple[Any, Any]:
        if self._has_symbols:
            raise InvalidArgument(
                f"with symbols, {self!r} has only its mean, variance and mass or density"
            )
        return self._true_support()

    def _true_support(self) -> tuple[Any, Any]:
        """`_support`, less any ends that turn out to be impossible."""
        return self._support()

    def _either_tail(self, x: Any, upper: bool, logarithm: bool = False) -> Any:
        if is_array(x):
            return self._tails(x, upper, logarithm)
        point = self._place(x)
        if type(point) is not float:
            tail = self._tail(point, upper)
            return log(tail) if logarithm else tail if type(tail) is Real else Real(tail)
        if (point < 0) == upper:
            return Real(0 if logarithm else 1)
        return -math.inf if logarithm else Real(0)

    def _either_quantile(self, q: Any, upper: bool) -> Any:
        return self._quantiles(q, upper) if is_array(q) else self._quantile(to_level(q), upper)


def _sweep(family: Any, value: Any, values: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """The laws over these arguments, if `value` is an array in the place of a number; or None."""
    code, hints = family.__init__.__code__, family.__init__.__annotations__
    names = code.co_varnames[1 : code.co_argcount]
    given = dict(zip(names, values, strict=False), **keywords)
    is_number = (
        hints.get(name) in (Number, Number | None) for name, x in given.items() if x is value
    )
    if getattr(value, "ndim", 1) == 0 or len(given) < len(values) + len(keywords):
        return None
    if not any(is_number):
        return None
    from montmort.laws.base.sweeps import Sweep

    return Sweep(family, given)
