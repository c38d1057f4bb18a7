"""A value of `montmort eval` as text."""

import contextlib
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import fmpz

from montmort.calculator.expression import zero_divisors_refused
from montmort.calculator.vocabulary import is_law
from montmort.errors import InvalidArgument, LimitExceeded, MontmortError, Undecided
from montmort.laws.categorical import Categorical
from montmort.parameters import shown
from montmort.real import Real, to_fmpq

# The digits to fall back on, if none were asked for and the usual number cannot be had.
_FEWER = (15, 8)


@dataclass(frozen=True)
class Display:
    digits: int | None
    exact: bool
    usual_digits: int

    def of(self, value: Any) -> str:
        """A list takes a line for each item, and a law a line for each fact about it."""
        with zero_divisors_refused():
            if is_law(value):
                return self._law(value)
            if isinstance(value, list):
                return "\n".join(map(self._inline, value))
            return self._inline(value)

    def _inline(self, value: Any) -> str:
        if isinstance(value, list | tuple):
            items = ", ".join(map(self._inline, value))
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        if isinstance(value, dict):
            raise InvalidArgument(
                f"a table is for Finite or Categorical, as in Finite({shown(value)})"
            )
        if value is None or isinstance(value, bool | str | float) or is_law(value):
            return str(value)
        if isinstance(value, int) and (self.digits is None or abs(value) < Real(10) ** self.digits):
            return str(fmpz(value))
        if self.exact or isinstance(value, Fraction):
            return str(to_fmpq(Real(value).fraction()))
        return self._rounded(Real(value))

    def _rounded(self, value: Real) -> str:
        """Unless digits were asked for, a value gives as many as it can, and is not padded."""
        if self.digits is not None:
            return value.digits(self.digits)
        *tries, fewest = dict.fromkeys((self.usual_digits, *_FEWER))
        for digits in tries:
            with contextlib.suppress(LimitExceeded, Undecided):
                return _unpadded(value, digits)
        return _unpadded(value, fewest)

    def _law(self, law: Any) -> str:
        if isinstance(law, Categorical):
            rows = (
                f"  {self._inline(label):<19} {self._inline(x)}" for label, x in law.table().items()
            )
            return "\n".join([repr(law), *rows])
        low, high = law.support()
        brief = replace(self, usual_digits=_FEWER[0])
        lines = [repr(law), f"  {'support':<20}{brief._inline(low)} to {brief._inline(high)}"]
        for name in ("mean", "median", "variance", "standard_deviation"):
            if hasattr(law, name):
                try:
                    fact = brief._inline(getattr(law, name)())
                except MontmortError as error:
                    fact = f"({error})"
                lines.append(f"  {name:<20}{fact}")
        return "\n".join(lines)


def _unpadded(value: Real, digits: int) -> str:
    """Trailing zeros are dropped only if nothing follows them."""
    text = value.digits(digits)
    with contextlib.suppress(Undecided):
        if text.partition("e")[0].endswith("0") and value == Real(text):
            return format(value, f".{digits}g")
    return text
