"""Sets of signs, and the facts and bounds that are stated with them."""

from collections.abc import Sequence
from typing import NamedTuple

from montmort.derive.language.terms import Term

Signs = frozenset[int]

NEGATIVE, NULL, POSITIVE = frozenset([-1]), frozenset([0]), frozenset([1])
NONPOSITIVE, NONZERO, NONNEGATIVE = NEGATIVE | NULL, NEGATIVE | POSITIVE, NULL | POSITIVE
ANY = NONZERO | NULL

# The signs of a - b, by SymPy's name for the relation of a to b.
RELATIONS = {
    "==": NULL,
    "!=": NONZERO,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    ">": POSITIVE,
    ">=": NONNEGATIVE,
}
RELATION_OF = {signs: name for name, signs in RELATIONS.items()}


def times(a: Signs, b: Signs) -> Signs:
    return frozenset(i * j for i in a for j in b)


def direction(signs: Signs) -> int:
    """1 if never negative, -1 if never positive, and 0 if both can happen."""
    return 1 if signs <= NONNEGATIVE else -1 if signs <= NONPOSITIVE else 0


class Fact(NamedTuple):
    """`term` is defined, and has one of these signs."""

    term: Term
    signs: Signs


class Bound(NamedTuple):
    value: Term
    strict: bool = False


class Bounds(NamedTuple):
    lower: tuple[Bound, ...] = ()
    upper: tuple[Bound, ...] = ()

    def joined(self, other: "Bounds") -> "Bounds":
        return Bounds(self.lower + other.lower, self.upper + other.upper)


def within(x: Term, ends: Sequence[Term], signs: Signs = NONNEGATIVE) -> list[Fact]:
    """x is past the first end and short of the second, if there are such ends."""
    return [Fact(side * (x - end), signs) for side, end in zip((1, -1), ends, strict=False)]


def between(x: Term, bounds: Bounds) -> list[Fact]:
    return [
        Fact(side * (x - bound.value), POSITIVE if bound.strict else NONNEGATIVE)
        for side, each in zip((1, -1), bounds, strict=True)
        for bound in each
    ]
