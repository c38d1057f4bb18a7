"""The one reader of numbers: what a caller gave as an exact number, or a refusal with the reason.

`float_parts` holds the rule for floats. The policies that build on it are:

    rational, count, whole,
    probability, positive                     a parameter of a law or a formula
    datum                                     a point, a level, a weight or a sample
    double                                    a setting that needs only double precision
    Real(value), in `montmort.real`           a datum that may be irrational, or of any size
"""

import math
import numbers
import reprlib
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat, TypeAlias

from montmort.errors import InvalidArgument, LimitExceeded, MontmortError, NotRational

Number: TypeAlias = int | float | str | Fraction | Decimal | SupportsFloat

MAX_COUNT = 10**30
MAX_EXPONENT = 100_000
TYPED_DIGITS = 12
COMPUTED_DIGITS = 17
_PLAIN = frozenset({int, Fraction, str, float, type(None)})
_DOUBLE_BITS = sys.float_info.mant_dig


class Computed(Fraction):
    """The exact value of a parameter that was given as a computed float, such as `1 / 3`.

    What was meant is taken to lie within `rounding` of it: two units in the float's last place.
    Arithmetic on it gives plain fractions; `montmort.real.marked` carries the doubt to an answer.
    """

    __slots__ = ("name", "rounding")
    name: str
    rounding: Fraction

    @classmethod
    def of(cls, name: str, value: Fraction, rounding: Fraction) -> "Computed":
        computed = cls(value)
        computed.name, computed.rounding = name, rounding
        return computed

    @property
    def rests_on(self) -> "Computed":
        return self

    def refusal(self, why: str) -> InvalidArgument:
        simple = self.limit_denominator(10**5)
        meant = simple if abs(simple - self) <= 8 * self.rounding else self
        return InvalidArgument(
            f"{self.name} is {self}, a computed float, so {why}; give an exact form such as "
            f'"{meant}", or Fraction(x) to mean this very float'
        )

    def __repr__(self) -> str:
        return repr(float(self)) if 1e-307 < abs(self) < 1e308 else shown(Fraction(self))

    __str__ = __repr__

    def __format__(self, specification: str) -> str:
        """From Python 3.13, a fraction would show its own long form even with no specification."""
        return super().__format__(specification) if specification else repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Computed.of, (self.name, Fraction(self), self.rounding)

    def __deepcopy__(self, memo: Any = None) -> "Computed":
        return self

    __copy__ = __deepcopy__


def computed_among(values: Iterable[Any]) -> Computed | None:
    """The first computed float that any of these parameters, `Real`s or laws rests on.

    Tuples, and the values of mappings, are looked into.
    """
    for value in values:
        if type(value) in _PLAIN:
            continue
        if isinstance(value, tuple | Mapping):
            source = computed_among(value if isinstance(value, tuple) else value.values())
        else:
            source = getattr(value, "rests_on", None)
        if source is not None:
            return source
    return None


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return shown(x)


def shown(value: object) -> str:
    """A short form of any value for a message, clear of Python's limit on printing integers."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool | Computed):
        top, bottom = int(value.numerator), int(value.denominator)
        if max(abs(top), bottom) < 10**40:
            return str(Fraction(top, bottom))
        exponent, mantissa = divmod(math.log10(abs(top)) - math.log10(bottom), 1)
        if abs(top - bottom) * 1000 < bottom:  # "about 1" would not say which side of it.
            return f"1 {'+' if top > bottom else '-'} {shown(abs(Fraction(top, bottom) - 1))}"
        if abs(exponent) < 300:
            return f"about {top / bottom:.3g}"
        return f"about {'-' if top < 0 else ''}{10**mantissa:.3g}e{exponent:+.0f}"
    if isinstance(value, Decimal) or hasattr(value, "ball"):
        return reprlib.repr(str(value)).strip("'")
    return _Brief().repr(value)


def rational(name: str, value: Number, allowed: str = "a finite rational number") -> Fraction:
    """The exact value of a parameter, which is `Computed` if a computed float gave it.

    `allowed` describes its range, for the error.
    """
    if type(value) is Fraction or type(value) is Computed:
        return value
    if type(value) is int:
        return Fraction(value)
    try:
        return _exact(name, value)
    except NotRational:
        raise out_of_range(name, value, "rational, such as its digits(30)") from None
    except MontmortError:
        raise
    except (TypeError, ValueError, ArithmeticError):
        raise out_of_range(name, value, allowed) from None


def count(name: str, value: Number, minimum: int = 0, maximum: int | None = None) -> int:
    """A whole number from `minimum` to `maximum`."""
    if type(value) is int and minimum <= value <= (MAX_COUNT if maximum is None else maximum):
        return value
    span = f"of at least {minimum}" if maximum is None else f"from {minimum} to {maximum}"
    allowed = f"a whole number {span}"
    exact = rational(name, value, allowed)
    if exact.denominator != 1 or exact < minimum or (maximum is not None and exact > maximum):
        raise out_of_range(name, value, allowed)
    if exact > MAX_COUNT:
        raise LimitExceeded(f"{name} is {shown(exact)}; the limit on a count is {MAX_COUNT:.0e}")
    return exact.numerator


def whole(name: str, value: Number, minimum: int = 0) -> int:
    """A count of any size, for a closed form: 2^1000 hypotheses are a fair input."""
    if type(value) is int and value >= minimum:
        return value
    allowed = f"a whole number of at least {minimum}"
    exact = rational(name, value, allowed)
    if exact.denominator != 1 or exact < minimum:
        raise out_of_range(name, value, allowed)
    return exact.numerator


def probability(name: str, value: Number, *, strict: bool = False) -> Fraction:
    """The `value` of the parameter `name` as a fraction in [0, 1], or in (0, 1) if `strict`.

    >>> from montmort.parameters import probability
    >>> probability("p", 0.3)
    Fraction(3, 10)
    """
    allowed = "a number strictly between 0 and 1" if strict else "a number from 0 to 1"
    exact = rational(name, value, allowed)
    top, bottom = exact.as_integer_ratio()
    if not (0 < top < bottom if strict else 0 <= top <= bottom):
        raise out_of_range(name, value, allowed)
    return exact


def positive(name: str, value: Number, *, or_zero: bool = False) -> Fraction:
    """A number above 0, or at least 0 if `or_zero`."""
    allowed = "a finite number of at least 0" if or_zero else "a finite number above 0"
    exact = rational(name, value, allowed)
    if exact.numerator < (0 if or_zero else 1):
        raise out_of_range(name, value, allowed)
    return exact


def datum(name: str, value: Number, allowed: str = "a finite rational number") -> Fraction:
    """The exact value of a point, a level, a weight or a sample. True and False are 1 and 0."""
    is_truth = type(value).__name__ in ("bool", "bool_")
    exact = Fraction(bool(value)) if is_truth else rational(name, value, allowed)
    return exact if type(exact) is Fraction else Fraction(exact)


def double(name: str, value: Number, allowed: str = "a finite number") -> float:
    """The nearest double to a setting that needs no more, such as a tolerance."""
    try:
        rounded = float(rational(name, value, allowed) if isinstance(value, str | bool) else value)
    except (TypeError, ValueError, OverflowError):
        rounded = math.nan
    if not math.isfinite(rounded):
        raise out_of_range(name, value, allowed)
    return rounded


def out_of_range(name: str, value: object, allowed: str) -> InvalidArgument:
    return InvalidArgument(f"{name} must be {allowed}, not {shown(value)}")


def is_float(value: object) -> bool:
    """Whether this is a binary floating-point number: Python's, NumPy's, mpmath's or SymPy's."""
    if isinstance(value, float) or hasattr(value, "is_Float"):
        return bool(getattr(value, "is_Float", True))
    is_inexact = isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)
    # mpmath's constants, such as pi, can be called with a precision, and are no floats.
    return (
        is_inexact and not callable(value) and (hasattr(value, "_mpf_") or hasattr(value, "dtype"))
    )


def is_narrow(values: Any) -> bool:
    """Whether this is a NumPy float, or an array of them, that is narrower than a double."""
    return getattr(getattr(values, "dtype", None), "name", "") in ("float16", "float32")


def float_parts(value: Any) -> tuple[int, int, int]:
    """(m, base, e) such that a float means m·base^e. An infinity or a NaN raises ValueError.

    A float whose shortest form has up to 12 significant digits means the decimal that was typed,
    and has the base 10. Any other was computed, and means its exact binary value; then 2^e is a
    unit in its last place. A narrower float has fewer digits in proportion: 5 for a float32.
    """
    if isinstance(value, float):
        text, bits = repr(float(value)), _DOUBLE_BITS
    elif hasattr(value, "_mpf_"):
        return _long_float_parts(*value._mpf_)
    elif value == float(value) and value.itemsize > 8:  # A long double that holds a double.
        return float_parts(float(value))
    else:
        numpy = sys.modules["numpy"]
        text, bits = numpy.format_float_scientific(value), numpy.finfo(value).nmant + 1
    if text.endswith(("inf", "nan")):
        raise ValueError("not finite")
    if typed := _typed(text, min(TYPED_DIGITS, TYPED_DIGITS * bits // _DOUBLE_BITS)):
        return typed
    top, bottom = value.as_integer_ratio()
    spare = bits - top.bit_length()
    return top << spare if spare > 0 else top >> -spare, 2, 1 - bottom.bit_length() - spare


def _long_float_parts(sign: int, mantissa: int, exponent: int, length: int) -> tuple[int, int, int]:
    """The precision that such a float was made at is not kept, but is at least its length."""
    from mpmath import libmp

    if not mantissa and exponent:
        raise ValueError("not finite")
    raw, bits = (sign, mantissa, exponent, length), max(length, _DOUBLE_BITS)
    short = libmp.to_str(raw, TYPED_DIGITS)
    if libmp.from_str(short, bits, "n") == raw and (typed := _typed(short, TYPED_DIGITS)):
        return typed
    return (-1) ** sign * int(mantissa) << (bits - length), 2, int(exponent) - bits + length


def _typed(text: str, digits: int) -> tuple[int, int, int] | None:
    mantissa, _, exponent = text.partition("e")
    whole, _, places = mantissa.partition(".")
    figures = whole + places
    if len(figures.strip("-0")) > digits:
        return None
    return int(figures), 10, int(exponent or 0) - len(places)


def _exact(name: str, value: Any) -> Fraction:
    if is_float(value):
        mantissa, base, exponent = float_parts(value)
        _require_size(name, exponent if base == 10 else exponent * 3 // 10)
        top, bottom = (1, base**-exponent) if exponent < 0 else (base**exponent, 1)
        exact = Fraction(mantissa * top, bottom)
        return exact if base == 10 else Computed.of(name, exact, Fraction(2 * top, bottom))
    if isinstance(value, str):
        top, slash, bottom = value.partition("/")
        exact = _exact(name, Decimal(top))
        return exact / _exact(name, Decimal(bottom)) if slash else exact
    if isinstance(value, Decimal):
        _require_size(name, max(abs(value.adjusted()), len(str(value))))
        return Fraction(*value.as_integer_ratio())
    if hasattr(value, "denominator") and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if hasattr(value, "fraction"):  # A `Real`, which is as doubtful as the float behind it.
        exact = value._fraction()
        return exact if value.rests_on is None else Computed.of(name, exact, abs(exact) / 2**51)
    raise TypeError


def _require_size(name: str, digits: int) -> None:
    if abs(digits) > MAX_EXPONENT:
        raise LimitExceeded(f"{name} has an exponent or a length past the limit of {MAX_EXPONENT}")
