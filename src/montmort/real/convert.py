"""Other libraries' numbers as expressions, each with its exact value."""

import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpz

from montmort.parameters import float_parts, is_float, out_of_range
from montmort.real.expression import PI, Node, apply, quotient

_DOUBLE_RANGE = 1200
_MPMATH_CONSTANTS = {
    "pi": PI,
    "e = exp(1)": apply("exp", Node(fmpq(1))),
    "ln(2)": apply("log", Node(fmpq(2))),
    "ln(10)": apply("log", Node(fmpq(10))),
    "1 deg = pi / 180": apply("multiply", PI, Node(fmpq(1, 180))),
}


def parse(value: Any) -> Node:
    """Any finite number, or its text."""
    try:
        if isinstance(value, str):
            top, slash, bottom = value.partition("/")
            node = parse(Decimal(top))
            return quotient(node, parse(Decimal(bottom))) if slash else node
        found = to_node(value)
    except (ValueError, ArithmeticError):
        found = None
    if found is None:
        raise out_of_range("value", value, "a finite real number")
    return found


def to_node(value: Any) -> Node | None:
    """None if `value` is not a number. An infinity or a NaN raises ValueError."""
    if type(value) is Fraction:
        return Node(fmpq(*value.as_integer_ratio()))
    if isinstance(value, (int, fmpq, fmpz)):
        return Node(fmpq(value))
    if isinstance(node := getattr(value, "_node", None), Node):
        return node
    if is_float(value):
        return _scaled(*float_parts(value))
    if hasattr(value, "_mpf_") and callable(value):  # A constant of mpmath's, at any precision.
        return _MPMATH_CONSTANTS.get(value.name)
    if isinstance(value, numbers.Rational):
        return Node(fmpq(int(value.numerator), int(value.denominator)))
    if isinstance(value, Decimal):
        sign, digits, exponent = value.as_tuple()
        if not isinstance(exponent, int):
            raise ValueError("not finite")
        return _scaled((-1) ** sign * fmpz("".join(map(str, digits))), 10, exponent)
    if hasattr(value, "is_Atom"):
        from montmort.real.symbolic import from_sympy

        return from_sympy(value)
    if isinstance(value, arb) and value.is_exact():  # Any other ball is not one number.
        mantissa, power = value.man_exp()
        return _scaled(mantissa, 2, int(power))
    return None


def _scaled(mantissa: int | fmpz, base: int, exponent: int) -> Node:
    if abs(exponent) < _DOUBLE_RANGE:
        return Node(fmpq(base) ** exponent * mantissa)
    scale = apply("power", Node(fmpq(base)), Node(fmpq(exponent)))
    return apply("multiply", Node(fmpq(mantissa)), scale)
