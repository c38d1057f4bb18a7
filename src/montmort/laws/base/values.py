"""How a user's function is called on the values of a law.

To Python, Fraction(3, 10) is above the float 0.3. So that `lambda x: x <= 0.3` means what it says,
the fractions that it is given read a float by the rule for floats, and so do their results.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from montmort.parameters import datum

_ROUNDING = {"rel_tol": 1e-6, "abs_tol": 1e-9}  # Any further off, f went another way.


def _minding_floats(name: str) -> Callable[..., Any]:
    def operate(self: Fraction, *others: Any) -> Any:
        read = (datum("x", x) if isinstance(x, float) and math.isfinite(x) else x for x in others)
        return given_as(getattr(Fraction, name)(self, *read))

    return operate


class _Value(Fraction):
    __slots__ = ()
    __hash__ = Fraction.__hash__

    def __repr__(self) -> str:
        return repr(Fraction(self))


_ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod"]
for _name in [*_ARITHMETIC, *(f"r{x}" for x in _ARITHMETIC), *"pow neg abs eq lt le gt ge".split()]:  # noqa: SIM905
    setattr(_Value, f"__{_name}__", _minding_floats(f"__{_name}__"))


def given_as(value: Any) -> Any:
    return _Value(value) if type(value) is Fraction else value


def exactly(f: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Where f makes a float of a whole number, as k / 3 does, it is asked again with a fraction."""

    def call(value: Any) -> Any:
        result = f(given_as(value))
        if type(value) is int and isinstance(result, float):
            with suppress(Exception):  # It needs an int, as an index does.
                exact = f(_Value(value))
                if isinstance(exact, Fraction) and math.isclose(exact, result, **_ROUNDING):
                    return Fraction(exact)
        return result

    return call
