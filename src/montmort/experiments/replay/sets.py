"""What settles the order in which a set gives its members, and a copy that keeps it.

Equal sets may differ in that order, now or after some change, since it comes of their history.
CPython keeps the members in a table of slots. It marks each slot that a member has left, and the
one at which the next `pop` will start to look. Sets that agree in all this always behave alike.
"""

import struct
from copy import copy
from ctypes import string_at
from typing import Any, NamedTuple

from montmort.errors import InvalidArgument
from montmort.experiments.replay.bytecode import IS_READABLE

_FIELDS = struct.Struct("nnnPnn")  # fill, used, mask, table, hash and finger, in setobject.h
_SLOT = struct.Struct("Pn")  # A member's address and its hash.
_LEFT = -1  # In place of the hash of a member that has left.
_PEG = 3 << 58  # In a table of any size, the number `_PEG + i` goes to slot i.


class Layout(NamedTuple):
    """`hashes` has each slot that has been used, with the hash that is there."""

    size: int
    next_pop: int
    hashes: tuple[tuple[int, int], ...]


def layout(members: set[Any] | frozenset[Any]) -> Layout:
    if not IS_READABLE:
        raise InvalidArgument("a set in a state needs CPython 3.11 to 3.14; use a sorted tuple")
    fields = string_at(id(members) + object.__basicsize__, _FIELDS.size)
    _, _, mask, table, _, finger = _FIELDS.unpack(fields)
    slots = _SLOT.iter_unpack(string_at(table, (mask + 1) * _SLOT.size))
    return Layout(mask + 1, finger, tuple((i, code) for i, (at, code) in enumerate(slots) if at))


def twin(members: set[Any]) -> set[Any]:
    """A new set with the same members and the same layout, which `copy` would not keep."""
    wanted = layout(members)
    made = copy(members)
    made.clear()
    made.update(range(wanted.next_pop))
    while made:
        made.pop()
    # Once many members have left, the table is rebuilt with 8 slots for each that remains.
    pegs, crowd = [_PEG + slot for slot, _ in wanted.hashes], range(4 * wanted.size)
    made.update(pegs[: wanted.size // 8], crowd)
    made.difference_update(crowd)
    # With a peg in each slot that was used, a member goes to the one whose peg was just pulled.
    made.update(pegs)
    held = (_PEG + slot for slot, code in wanted.hashes if code != _LEFT)
    for member, peg in zip(members, held, strict=True):
        made.discard(peg)
        made.add(member)
    for peg in pegs:
        made.discard(peg)
    if layout(made) != wanted:
        raise InvalidArgument("a set in a state cannot be copied in its order; use a sorted tuple")
    return made
