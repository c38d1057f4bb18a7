"""Wording shared by the terminal, pytest and the report."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, Context
from itertools import islice

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would otherwise obey."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def upper_bound(rate: float) -> str:
    """Three digits, rounded up, after dropping the noise that adding floats leaves."""
    return f"{float(Context(prec=3, rounding=ROUND_CEILING).create_decimal(f'{rate:.9g}')):.3g}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def abridged(texts: Iterable[str]) -> str:
    """The first dozen, with commas between, and dots for any more."""
    first = list(islice(texts, 13))
    return ", ".join([*first[:12], "..."] if first[12:] else first)


def command_line(arguments: Sequence[str]) -> str:
    """Quoted for this system's shell. On Windows, single quotes are not quotes."""
    if sys.platform != "win32":
        return shlex.join(arguments)
    quoted = (each.replace('"', r"\"") for each in arguments)
    return " ".join(each if re.fullmatch(r"[\w./\\:=-]+", each) else f'"{each}"' for each in quoted)
