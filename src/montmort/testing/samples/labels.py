"""Outcomes that are not numbers: strings, tuples, or any other objects."""

import hashlib
import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from montmort.testing.samples.tally import plain

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


@dataclass(frozen=True)
class _Printed:
    """An item that has no hash, known by its text."""

    text: str

    def __repr__(self) -> str:
        return self.text


def label(item: Any) -> Hashable:
    """An item in a form that can be counted."""
    if isinstance(item, list | tuple | np.ndarray):
        return tuple(map(label, item))
    return plain(item) if isinstance(item, Hashable) else _Printed(repr(item))


def numbered(labels: Iterable[Any]) -> dict[Any, int]:
    """The distinct labels, numbered in sorted order if they have one.

    The tests rely on the numbers owing nothing to the order in which the labels were seen.
    """
    distinct = sorted(set(labels), key=_arbitrary_place)
    with suppress(TypeError):
        distinct = sorted(distinct)
    return {item: number for number, item in enumerate(distinct)}


def _arbitrary_place(item: Hashable) -> tuple[str, bytes]:
    """Addresses follow the order of creation. So the text drops them, and the hash is scrambled."""
    return _ADDRESS.sub("", repr(item)), hashlib.sha256(str(hash(item)).encode()).digest()
