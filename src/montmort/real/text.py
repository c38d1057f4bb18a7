"""Correctly rounded decimal text. Integers are printed by FLINT, which has no 4300-digit limit."""

import re
from decimal import Decimal

from flint import fmpz

from montmort.errors import LimitExceeded
from montmort.parameters import COMPUTED_DIGITS, Computed, out_of_range, shown
from montmort.real.decide import MAX_DIGITS, decide, decide_to_units, nearest, sign, significant
from montmort.real.enclosure import MAX_POWER_OF_TEN, Enclosure, out_of_scale
from montmort.real.expression import Node

SHOWN_DIGITS = 15
_SPECIFICATION = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>^=]))?(?P<sign>[-+ ]?)(?P<unsigned_zero>z?)(?P<keep>#?)"
    r"(?P<zero>0?)(?P<width>\d{0,9})(?P<group>[,_]?)(?:\.(?P<precision>\d{1,18}))?"
    r"(?P<kind>[eEfFgGn%]?)",
    re.DOTALL,
)


def bits_for(digits: int) -> int:
    if digits > MAX_DIGITS:
        raise LimitExceeded(f"{shown(digits)} digits were asked for; the limit is {MAX_DIGITS:,}")
    return digits * 3322 // 1000 + 1


def require_meaningful(digits: int, rests_on: Computed | None) -> None:
    if rests_on is not None and digits > COMPUTED_DIGITS:
        raise rests_on.refusal(f"more than {COMPUTED_DIGITS} digits would mislead")


def to_places(node: Node, places: int, rests_on: Computed | None) -> int:
    """The value times 10^places, rounded half to even."""
    units = decide_to_units(node, bits_for(abs(places)) + 32, lambda x: nearest(x, 10, -places))
    if rests_on is not None:
        require_meaningful(len(str(fmpz(abs(units)))), rests_on)
    return units


def to_digits(node: Node, digits: int, plain_from: int | None = -5) -> tuple[str, int | None]:
    """`digits` significant digits and the power of ten, which is None in plain notation."""
    figures, leading = decide(node, bits_for(digits), lambda x: _figures(x, digits))
    if plain_from is not None and plain_from <= leading < digits:
        return _with_point(figures, 0 if figures == "0" else digits - 1 - leading), None
    if abs(leading) > MAX_POWER_OF_TEN:
        raise out_of_scale()
    return _with_point(figures, digits - 1), leading


def _figures(x: Enclosure, digits: int) -> tuple[str, int] | None:
    """The rounded figures with their sign, and the power of ten of the first.

    Arb puts the value within (middle ± radius)·10^place, which settles it if no tie is in reach.
    Below a power of ten the steps are a tenth as long, hence the twentieth of a step.
    """
    ball = x.ball()
    middle, radius, place = ball.mid_rad_10exp(digits + 4)
    text = str(middle)
    end = digits + (text[0] == "-")
    figures, dropped = text[:end], text[end:]
    if dropped and ball.is_finite():
        half, rest, reach = 10 ** len(dropped) // 2, int(dropped), int(radius)
        if 10 * reach < half and abs(rest - half) > reach:
            if rest > half:
                figures = str(fmpz(figures) + (-1 if end > digits else 1))
            return figures[:end], int(place) + len(dropped) + len(figures) - end + digits - 1
    found = significant(x, 10, digits)
    if found is None:
        return None
    units, last = found
    return str(fmpz(units)), last + digits - 1 if units else 0


def _with_point(figures: str, places: int) -> str:
    text = figures.zfill(places + 1 + (figures[0] == "-"))
    return f"{text[:-places]}.{text[-places:]}" if places else text


def joined(mantissa: str, exponent: int | None) -> str:
    return mantissa if exponent is None else f"{mantissa}e{exponent:+}"


def without_trailing_zeros(mantissa: str) -> str:
    return mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa


def formatted(node: Node, specification: str, rests_on: Computed | None) -> str:
    """What `format` gives for a float, from the true value and to any number of digits."""
    match = _SPECIFICATION.fullmatch(specification)
    if match is None:
        raise out_of_range("a format", specification, "one for floats, like .3e")
    kind = match["kind"].lower()
    precision = int(match["precision"] or (6 if kind else SHOWN_DIGITS))
    exponent = None
    if kind in ("f", "%"):
        units = to_places(node, precision + 2 * (kind == "%"), rests_on)
        mantissa = _with_point(str(fmpz(units)), precision)
        if not units and not match["unsigned_zero"] and sign(node) < 0:
            mantissa = "-" + mantissa
    elif kind == "e":
        require_meaningful(precision + 1, rests_on)
        mantissa, exponent = to_digits(node, precision + 1, plain_from=None)
    else:
        require_meaningful(precision, rests_on)
        mantissa, exponent = to_digits(node, max(precision, 1), plain_from=-4)
        mantissa = mantissa if match["keep"] else without_trailing_zeros(mantissa)
    suffix = "%" if kind == "%" else "" if exponent is None else f"e{exponent:+03}"
    return _laid_out(mantissa, suffix.upper() if match["kind"].isupper() else suffix, match)


def _laid_out(mantissa: str, suffix: str, match: re.Match[str]) -> str:
    """The sign, the groups of digits and the padding."""
    width, fill = int(match["width"] or 0), match["fill"] or match["zero"] or " "
    align = match["align"] or ("=" if match["zero"] else ">")
    room = width - len(suffix) if align == "=" else 0
    zeros = f"0{room}" if fill == "0" and room > 0 else ""
    text = format(Decimal(mantissa), f"{match['sign']}{zeros}{',' if match['group'] else ''}f")
    text = text.replace(",", match["group"]) + suffix
    if align == "=":
        lead = text[0] if text[0] in "+- " else ""
        return lead + text.removeprefix(lead).rjust(width - len(lead), fill)
    return format(text, f"{fill}{align}{width or ''}")
