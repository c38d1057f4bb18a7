"""Outcomes that are not numbers: strings, tuples, or any other objects."""

import hashlib
import numbers
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.outcomes import as_outcome
from montmort.parameters import shown
from montmort.testing.samples.tally import Values, one_dimensional

_NOT_LABELS = (numbers.Number, np.bool_, list, np.ndarray)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


@dataclass(frozen=True)
class _Printed:
    """An item that has no hash, known by its text."""

    text: str

    def __repr__(self) -> str:
        return self.text


def label(item: Any) -> Hashable:
    """An item in a form that can be counted."""
    try:
        return as_outcome(item)
    except InvalidArgument:
        is_row = isinstance(item, list | tuple)
        return tuple(map(label, item)) if is_row else _Printed(repr(item))


def listed(items: Any, name: str) -> Iterable[Any]:
    """The labels of a sequence, or the keys of a mapping."""
    if isinstance(items, str | bytes | Set) or not np.iterable(items):
        raise InvalidArgument(f"{name} must be a sequence, not {shown(items)}")
    return np.asarray(items).tolist() if hasattr(items, "__array__") else items


def as_numbers(items: Any, name: str) -> Values:
    """A sequence of numbers as an array; of labels, as their numbers in `numbered`."""
    items = list(items) if isinstance(items, Iterator) else items
    if not has_labels(items) or isinstance(items, Mapping):
        return one_dimensional(items, name)
    labels = [label(item) for item in listed(items, name)]
    number = numbered(labels)
    return np.array([number[each] for each in labels], np.int64)


def has_labels(items: Any) -> bool:
    if not np.iterable(items) or getattr(items, "ndim", 1) != 1:
        return False
    if hasattr(items, "__array__") and np.asarray(items).dtype.kind not in "OUST":
        return False
    return not all(issubclass(kind, _NOT_LABELS) for kind in set(map(type, items)))


def numbered(labels: Iterable[Any]) -> dict[Any, int]:
    """The distinct labels, numbered in sorted order if they have one.

    The tests rely on the numbers owing nothing to the order in which the labels were seen.
    """
    distinct = sorted(set(labels), key=_arbitrary_place)
    with suppress(TypeError):
        distinct = sorted(distinct)
    return {item: number for number, item in enumerate(distinct)}


def _arbitrary_place(item: Hashable) -> tuple[str, bytes]:
    return _text(item), hashlib.sha256(str(hash(item)).encode()).digest()


def _text(item: Any) -> str:
    """The same for equal items. A set's order and an address both tell how the item was made."""
    if isinstance(item, tuple | frozenset):
        parts = list(map(_text, item))
        return repr(sorted(parts) if isinstance(item, frozenset) else parts)
    return str(hash(item)) if isinstance(item, numbers.Number) else _ADDRESS.sub("", repr(item))
