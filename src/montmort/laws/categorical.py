"""A law on labels of any kind."""

import math
import numbers
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from types import MappingProxyType
from typing import Any

from montmort.errors import InvalidArgument, MontmortError
from montmort.laws.base.arguments import is_array
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.base.law import Law, Sampler
from montmort.laws.base.operators import Operators
from montmort.laws.base.record import cached
from montmort.laws.base.values import exactly
from montmort.outcomes import as_outcome, in_order, whole_weights
from montmort.parameters import Number, datum, out_of_range, shown
from montmort.real import Real, log
from montmort.text import abridged


def _on_numbers(name: str) -> Callable[..., Any]:
    return lambda self, *arguments: getattr(self.as_numbers(), name)(*arguments)


class Categorical(Law, Operators):
    """A law on labels, each with a probability in proportion to its weight.

    `weights` is a mapping from any hashable labels, or a sequence for the labels 0, 1, .... Floats
    are welcome, and are normalised exactly. If every label is a number, the law also has the
    methods and the operators of a `Finite`, such as `mean`, `cdf` and `+`.

    >>> weather = mm.Categorical({"sun": 0.5, "rain": 0.25})
    >>> weather.table()
    {'rain': Fraction(1, 3), 'sun': Fraction(2, 3)}
    >>> mm.Categorical([1, 2, 1]).mean()
    Real(1)
    """

    _ways: Mapping[Any, int]

    def __init__(self, weights: Mapping[Any, Number] | Iterable[Number]) -> None:
        if not (hasattr(weights, "items") or is_array(weights)) or not getattr(weights, "ndim", 1):
            raise out_of_range("weights", weights, "a mapping from labels to weights, or a list")
        rows: dict[Hashable, Fraction] = {}
        for label, weight in weights.items() if hasattr(weights, "items") else enumerate(weights):
            name, allowed = f"the weight of {shown(label)}", "a finite number of at least 0"
            if (exact := datum(name, weight, allowed)).numerator < 0:
                raise out_of_range(name, weight, allowed)
            if exact:
                label = as_outcome(label)
                rows[label] = rows[label] + exact if label in rows else exact
        if not rows:
            raise InvalidArgument("at least one weight must be above 0")
        self._set(whole_weights(rows))

    def _set(self, weights: dict[Any, int]) -> None:
        if (common := math.gcd(*weights.values())) > 1:
            weights = {label: weight // common for label, weight in weights.items()}
        held = MappingProxyType(weights)
        vars(self).update(_ways=held, _parameters={"weights": held})

    @cached
    def weights(self) -> Mapping[Any, int]:
        """The least whole weights of the possible labels, in sorted order if they have one.

        >>> dict(mm.Categorical({"b": 0.5, "a": 0.25}).weights)
        {'a': 1, 'b': 2}
        """
        return MappingProxyType(in_order(self._ways))

    def table(self) -> dict[Any, Fraction]:
        """Each possible label with its probability, in sorted order if the labels have one.

        >>> mm.Categorical([0.1, 0, 0.3]).table()
        {0: Fraction(1, 4), 2: Fraction(3, 4)}
        """
        chances = {ways: Fraction(ways, self._total) for ways in set(self.weights.values())}
        return {label: chances[ways] for label, ways in self.weights.items()}

    def pmf(self, k: Any) -> Any:
        """The probability of the label `k`, as a `Real`.

        A list or an array gives float64 for each entry, unless some labels are tuples.

        >>> mm.Categorical({"a": 1, "b": 3}).pmf("b"), mm.Categorical([1, 3]).pmf([0, 5])
        (Real(0.75), array([0.25, 0.  ]))
        """
        if self._is_many(k):
            return self._each(k, lambda ways: ways / self._total, float)
        return Real(Fraction(self._weight(k), self._total))

    def logpmf(self, k: Any) -> Any:
        """The natural log of `pmf(k)`, or the float -inf where `k` is impossible.

        >>> mm.Categorical({"a": 1, "b": 1}).logpmf("a").digits(5)
        '-0.69315'
        """

        def of(ways: int) -> Any:
            return log(Fraction(ways, self._total)) if ways else -math.inf

        return self._each(k, of, float) if self._is_many(k) else of(self._weight(k))

    def is_possible(self, k: Any) -> Any:
        """Whether the label `k` has a probability above 0.

        >>> mm.Categorical({"a": 1, "b": 0}).is_possible("b")
        False
        """
        return self._each(k, bool, bool) if self._is_many(k) else self._weight(k) > 0

    def map(self, f: Callable[[Any], Any]) -> "Finite | Categorical":
        """The law of `f(label)`: a `Finite` if those are all numbers.

        >>> mm.Categorical({"sun": 2, "rain": 1, "snow": 1}).map(len).table()
        {3: Fraction(1, 2), 4: Fraction(1, 2)}
        """
        return law_from(mapped(self.weights, f))

    def given(self, f: Callable[[Any], Any]) -> "Categorical":
        """The law on condition that `f(label)` is true.

        >>> mm.Categorical({"sun": 2, "rain": 1, "snow": 1}).given(lambda day: day != "sun")
        Categorical({'rain': 1, 'snow': 1})
        """
        return _categorical(kept(self.weights, f))

    def expect(self, f: Callable[[Any], Any]) -> Real:
        """The mean of `f(label)`. True and False count as 1 and 0.

        >>> mm.Categorical({"sun": 2, "rain": 1, "snow": 1}).expect(len)
        Real(3.5)
        """
        return averaged(self.weights, f)

    def as_numbers(self) -> Finite:
        """The same law as a `Finite`. Every label must be a number.

        >>> mm.Categorical([1, 3]).as_numbers()
        Finite({0: 0.25, 1: 0.75})
        """
        if not isinstance(self._numbers, Finite):
            raise InvalidArgument(
                f"the labels of {self!r} are not all finite numbers; use map to make them so"
            )
        return self._numbers

    def mean(self) -> Real:
        return self.as_numbers().mean()

    def variance(self) -> Real:
        return self.as_numbers().variance()

    _support, _place, _tail = _on_numbers("_support"), _on_numbers("_place"), _on_numbers("_tail")
    _tails, _quantile = _on_numbers("_tails"), _on_numbers("_quantile")
    _quantiles = _on_numbers("_quantiles")

    def __hash__(self) -> int:
        return self._hash

    @cached
    def _hash(self) -> int:
        return hash(frozenset(self.weights.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.weights),)

    def __repr__(self) -> str:
        rows = (f"{shown(label)}: {shown(ways)}" for label, ways in self.weights.items())
        return f"Categorical({{{abridged(rows)}}})"

    def _weight(self, label: Any) -> int:
        return self._ways.get(as_outcome(label), 0)

    def _is_many(self, k: Any) -> bool:
        return (
            is_array(k)
            and getattr(k, "ndim", 1) > 0
            and not (isinstance(k, tuple | Real) or self._has_tuples)
        )

    def _each(self, labels: Any, of_weight: Callable[[int], Any], dtype: type) -> Any:
        import numpy as np

        array = np.asarray(labels, object)
        values = [of_weight(self._weight(k)) for k in array.flat]
        return np.array(values, dtype).reshape(array.shape)

    @cached
    def _has_tuples(self) -> bool:
        return any(isinstance(label, tuple) for label in self.weights)

    @cached
    def _total(self) -> int:
        return sum(self._ways.values())

    @cached
    def _numbers(self) -> "Finite | Categorical":
        return law_from(dict(self.weights))

    def _new_sampler(self) -> Sampler:
        import numpy as np

        from montmort.laws.base.arrays import whole_array
        from montmort.laws.base.sampling import by_inversion

        labels = np.fromiter(self.weights, object)
        labels = whole_array(labels) if set(map(type, labels)) == {int} else labels
        cdf = np.array([ways / self._total for ways in accumulate(self.weights.values())])
        return lambda size, rng: by_inversion(labels, cdf, size, rng)


def law_from(weights: dict[Any, int]) -> Finite | Categorical:
    """The law of outcomes with these whole weights above 0: a `Finite` if it can hold them."""
    if all(isinstance(outcome, numbers.Number) for outcome in weights):
        with suppress(MontmortError):  # An infinity, a NaN or a vast number.
            return Finite.from_weights(weights)
    return _categorical(weights)


def mass_at(law: DiscreteLaw | Categorical, outcome: Hashable) -> Real:
    """The probability of any outcome. A law on numbers gives 0 for one that is no number."""
    is_number = isinstance(outcome, numbers.Real) and outcome is not math.nan
    if isinstance(law, Categorical):
        return Real(Fraction(law._weight(outcome), law._total))
    return law.pmf(int(outcome) if type(outcome) is bool else outcome) if is_number else Real(0)  # type: ignore[call-overload]


def mapped(weights: Mapping[Any, int], f: Callable[[Any], Any]) -> dict[Any, int]:
    merged: dict[Any, int] = {}
    f = exactly(f)
    for label, ways in weights.items():
        image = as_outcome(f(label))
        merged[image] = merged.get(image, 0) + ways
    return merged


def kept(weights: Mapping[Any, int], f: Callable[[Any], Any]) -> dict[Any, int]:
    f = exactly(f)
    if not (rows := {label: ways for label, ways in weights.items() if f(label)}):
        raise never_true()
    return rows


def never_true() -> InvalidArgument:
    return InvalidArgument("the condition has probability 0, so there is no law given it")


def averaged(weights: Mapping[Any, int], f: Callable[[Any], Any]) -> Real:
    f = exactly(f)
    total = sum(ways * real_value(f(label)) for label, ways in weights.items())
    return Real(total) / sum(weights.values())


def real_value(value: Any) -> Any:
    """What a function under `expect` returned: a whole number, a fraction or a `Real`."""
    if type(value) is int or isinstance(value, Real):
        return value
    if isinstance(value, str):
        raise out_of_range("the value of f", value, "a finite number")
    return datum("the value of f", value, "a finite number")


def _categorical(weights: dict[Any, int]) -> Categorical:
    law = Categorical.__new__(Categorical)
    law._set(weights)
    return law
