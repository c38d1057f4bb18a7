"""Keep track of the answers that rest on a computed float, so that none of them misleads."""

import functools
import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import Any, ParamSpec, TypeVar

from montmort.errors import InvalidArgument
from montmort.parameters import TYPED_DIGITS, Computed, computed_among, is_float, rational
from montmort.real.number import Real

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

_EXACT = frozenset({int, str, Fraction, type(None)})


def marked(answer: Answer, source: Computed | None) -> Answer:
    """The `answer`, with each `Real` in it resting on `source`, which may be None.

    >>> mm.real.marked(mm.Real(2), mm.Binomial(n=3, p=1 / 3).rests_on).fraction()
    Traceback (most recent call last):
    montmort.errors.InvalidArgument: p is 0.3333333333333333, a computed float, so a fraction ...
    """
    found: Any = answer
    if source is None:
        return answer
    if isinstance(answer, Real):
        found = Real(answer)
        found.rests_on = source
    elif isinstance(answer, tuple):
        found = getattr(answer, "_make", tuple)(marked(each, source) for each in answer)
    elif hasattr(answer, "free_symbols"):
        raise source.refusal("an exact formula would mislead")
    return found  # type: ignore[no-any-return]


def unmarked(x: Real) -> Real:
    """The same value as `x`, with any computed float behind it taken for its binary value.

    >>> mm.real.unmarked(mm.Binomial(n=1, p=1 / 3).mean()).digits(20)
    '0.33333333333333331483'
    """
    value = Real(x)
    value.rests_on = None
    return value


def require_steady(
    answer: object, count: Callable[..., object], what: str, parameters: dict[str, Any]
) -> None:
    """Refuse `answer`, which is `count(**parameters)`, if a computed float's rounding can move it.

    The count must be monotone in each parameter, so that the corners of their box decide. `what`
    names it in the refusal.

    >>> from montmort.parameters import probability
    >>> third = {"p": probability("p", 1 / 3)}
    >>> mm.real.require_steady(3, lambda p: 10 * p // 1, "the share", third)
    >>> mm.real.require_steady(2, lambda p: 9 * p // 1, "the share", third)
    Traceback (most recent call last):
    montmort.errors.InvalidArgument: p is 0.3333333333333333, a computed float, so the share ...
    """
    loose = {name: x for name, x in parameters.items() if _moved(x, 1) is not x}
    ends = [(_moved(x, -1), _moved(x, 1)) for x in loose.values()]
    if (source := computed_among(loose.values())) is None:
        return
    for corner in itertools.product(*ends):
        try:
            other = count(**parameters | dict(zip(loose, corner, strict=True)))
        except InvalidArgument:
            continue  # No value outside the parameter's range can have been meant.
        if other != answer:
            raise source.refusal(f"{what} jumps within its rounding")


def _moved(x: Any, sign: int) -> Any:
    """One end of a parameter's rounding. The entries of a tuple move together."""
    if type(x) is tuple and computed_among(x) is not None:
        return tuple(_moved(entry, sign) for entry in x)
    return x + sign * x.rounding if type(x) is Computed else x


def _is_plain(value: Any) -> bool:
    """A quick look, which clears most arguments of resting on a computed float."""
    return type(value) in _EXACT or (type(value) is float and len(repr(value)) <= TYPED_DIGITS)


def rests_on(*names: str) -> Callable[[Callable[Arguments, Answer]], Callable[Arguments, Answer]]:
    """Decorate a formula, with the `names` of its parameters that are neither counts nor data.

    If one is a computed float, a `Real` that the formula returns is `marked`, and an `int` is put
    to `require_steady`. A law needs no decorator: `Law` does the same for its methods.

    >>> @mm.real.rests_on("p")
    ... def odds(p):
    ...     return mm.Real(p) / (1 - mm.Real(p))
    >>> odds(0.2).fraction(), odds(1 / 3).digits(10)
    (Fraction(1, 4), '0.5000000000')
    """

    def decorate(formula: Callable[..., Any]) -> Callable[..., Any]:
        order = formula.__code__.co_varnames[: formula.__code__.co_argcount]

        @functools.wraps(formula)
        def answer(*values: Any, **keywords: Any) -> Any:
            found = formula(*values, **keywords)
            if all(map(_is_plain, (*values, *keywords.values()))):
                return found
            given = dict(zip(order, values, strict=False), **keywords)
            given |= {
                name: rational(name, given[name]) for name in names if is_float(given.get(name))
            }
            source = computed_among(given.get(name) for name in names)
            if source is not None and isinstance(found, int):
                require_steady(found, formula, "the answer", given)
            return marked(found, source)

        return answer

    return decorate
