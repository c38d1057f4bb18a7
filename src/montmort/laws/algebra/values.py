"""The fractions that a user's function is given.

To Python, Fraction(3, 10) is above the float 0.3. So that `lambda x: x <= 0.3` means what it says,
these read a float by the rule for floats, and so do the results of arithmetic on them.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from montmort.parameters import datum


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
