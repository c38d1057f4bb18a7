"""The law of f(X), or of X given a condition, when X is too wide for a table."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from flint import arb, fmpq_poly

from montmort.errors import LimitExceeded
from montmort.laws.algebra.affine import operand
from montmort.laws.algebra.expectations import chance_of, expectation, norm_of
from montmort.laws.algebra.floors import masses
from montmort.laws.algebra.pieces import Piece
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.record import cached
from montmort.numerics.search import least
from montmort.real import Real

_MAX_TRIES = 10**5


class Image(DiscreteLaw):
    """The value of the piece that X falls in; if `is_conditional`, given that it falls in one.

    The values are whole numbers, and each piece is monotone and has been `trimmed`.
    """

    law: DiscreteLaw
    pieces: tuple[Piece, ...]
    is_conditional: bool

    def __init__(self, law: DiscreteLaw, pieces: tuple[Piece, ...], is_conditional: bool) -> None:
        super().__init__(law=law, pieces=pieces, is_conditional=is_conditional)

    def __repr__(self) -> str:
        return f"{operand(self.law)}.{'given' if self.is_conditional else 'map'}(...)"

    def mean(self) -> Real:
        return expectation(self.law, self.pieces, has_moments=True) / self._total

    def variance(self) -> Real:
        squares = [piece._replace(value=piece.value**2) for piece in self.pieces]
        return expectation(self.law, squares, has_moments=True) / self._total - self.mean() ** 2

    @cached
    def _total(self) -> Real:
        return self._chance(self.pieces) if self.is_conditional else Real(1)

    def _chance(self, pieces: Iterable[Piece]) -> Real:
        return sum((chance_of(self.law, piece) for piece in pieces if piece.count), Real(0))

    def _support(self) -> tuple[Any, Any]:
        values = [end for ends in self._ranges for end in ends]
        return min(values), max(values)

    def _is_possible(self, k: int) -> bool:
        return any(trimmed(self.law, piece) for piece in self._giving(k, k))

    def _mass(self, k: int) -> Real:
        return self._chance(self._giving(k, k)) / self._total

    def _tail(self, k: int, upper: bool) -> Real:
        is_upper_small = k >= self._centre
        ends = (k + 1, math.inf) if is_upper_small else (-math.inf, k)
        small = self._chance(self._giving(*ends)) / self._total
        return small if upper == is_upper_small else 1 - small

    def _masses(self, ks: range) -> list[arb]:
        if not self.is_conditional:
            return super()._masses(ks)
        own, total, found = masses(self.law, ks), self._total.ball(), [arb(0)] * len(ks)
        for piece in self.pieces:
            for k in piece.within(ks):
                found[k - ks.start] = own[k - ks.start] / total
        return found

    def _giving(self, low: Any, high: Any) -> Iterator[Piece]:
        """The parts of the pieces whose values are from `low` to `high`."""
        for piece, (first, last) in zip(self.pieces, self._ranges, strict=True):
            if low <= min(first, last) and max(first, last) <= high:
                yield piece
            elif low <= max(first, last) and min(first, last) <= high:
                way, near, far = (1, low, high) if first < last else (-1, -high, -low)
                yield piece.between(_reaching(piece, way, near), _reaching(piece, way, far + 1))

    @cached
    def _ranges(self) -> list[tuple[Any, Any]]:
        return list(map(_extremes, self.pieces))

    def _norm_bound(self, order: int) -> arb:
        sizes = (norm_of(self.law, fmpq_poly(piece.value), order) for piece in self.pieces)
        return sum(sizes, arb(0)) / self._total.ball(8)


def trimmed(law: DiscreteLaw, piece: Piece) -> Piece | None:
    """The piece less any impossible values at its ends, or None if it has no others."""

    def skipped(end: Any, step: int) -> Any:
        for i in range(min(piece.count, _MAX_TRIES)):
            if law.is_possible(end + i * step):
                return i
        if piece.count > _MAX_TRIES:
            raise LimitExceeded(f"{_MAX_TRIES:,} tries found no value of {law!r} that fits")
        return piece.count

    if (first := skipped(piece.start, piece.step)) == piece.count:
        return None
    last = skipped(piece.point(piece.count - 1), -piece.step) if piece.count < math.inf else 0
    return piece.between(first, piece.count - last)


def _extremes(piece: Piece) -> tuple[Any, Any]:
    """Its first value and its last."""
    first = int(piece.at(piece.start))
    if piece.count < math.inf or not piece.varies:
        return first, int(piece.at(piece.point(piece.count - 1)))
    return first, math.inf if piece.at(piece.point(1)) > first else -math.inf


def _reaching(piece: Piece, way: int, bound: Any) -> Any:
    """The number of its values, times `way`, that are below `bound`."""
    if abs(bound) == math.inf:
        return piece.count if bound > 0 else 0
    return least(lambda i: way * piece.at(piece.point(i)) >= bound, 0, piece.count)
