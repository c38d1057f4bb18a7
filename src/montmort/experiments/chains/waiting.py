"""The law of the number of steps until a chain ends."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from montmort.errors import LimitExceeded
from montmort.experiments.rows import Row, stepped, visits
from montmort.laws.algebra.norms import halvings_norm
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.base.record import cached
from montmort.outcomes import whole_weights
from montmort.real import Real, certified, extra_precision, to_ball, to_fraction, working_precision
from montmort.text import counted

MAX_MOVES = 10**8
_MAX_EXACT_WORK = 3 * 10**11
_PRODUCTS_A_MOVE = 20  # Arb multiplies matrices so much faster than Python follows moves.
_SPARE_BITS = 32


def waiting_time(rows: Sequence[Row | None]) -> DiscreteLaw:
    """`rows` has None for each end. The chain starts in state 0, and is sure to end."""
    graph = {state: [to for to, _ in row.moves] for state, row in enumerate(rows) if row}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        return StepsUntil(tuple(rows))
    masses = {k: Fraction(x, unit) for k, (x, _, unit) in enumerate(_exact_steps(rows)) if x}
    return Finite.from_weights(whole_weights(masses))


def _exact_steps(rows: Sequence[Row | None]) -> Iterator[tuple[int, dict[int, int], int]]:
    """For k = 0, 1, ...: the weights of ending at step k and of going on, and their unit."""
    weights, unit = {0: 1}, 1
    while weights:
        ended = sum(weights.pop(state) for state in list(weights) if rows[state] is None)
        yield ended, weights, unit
        weights, factor = stepped(weights, rows)
        unit *= factor


class StepsUntil(DiscreteLaw):
    """The steps until a chain with a cycle ends. `mm.steps_until` makes it."""

    rows: tuple[Row | None, ...]

    def __init__(self, rows: tuple[Row | None, ...]) -> None:
        super().__init__(rows=rows)

    def __repr__(self) -> str:
        return f"<the steps until a chain of {counted(len(self.rows), 'state')} stops>"

    def __hash__(self) -> int:
        return len(self.rows)

    def mean(self) -> Real:
        return Real(to_fraction(sum(self._visits.values(), fmpq(0))))

    def variance(self) -> Real:
        return Real(2 * self._pairs) - self.mean() * (1 + self.mean())

    @cached
    def _visits(self) -> dict[int, fmpq]:
        return self._going_on(visits(self.rows, {0: fmpq(1)}))

    @cached
    def _pairs(self) -> Fraction:
        """E[T(T + 1)/2], which counts each visit once for itself and once for each later visit."""
        return to_fraction(sum(self._going_on(visits(self.rows, self._visits)).values(), fmpq(0)))

    def _going_on(self, found: dict[int, fmpq]) -> dict[int, fmpq]:
        return {state: x for state, x in found.items() if self.rows[state]}

    def _norm_bound(self, order: int) -> arb:
        """The mean waits from the states, weighted by their visits, add up to `_pairs`. So none is
        over `longest`, and by Markov's inequality twice that ends it with chance 1/2 or more.
        """
        longest = to_ball(self._pairs) / arb(min(self._visits.values()))
        return (2 * longest + 1) * halvings_norm(order)

    def _support(self) -> tuple[int, Any]:
        states, steps = {0}, 0
        while all(rows := [self.rows[state] for state in states]):
            states, steps = {to for row in rows if row for to, _ in row.moves}, steps + 1
        return steps, math.inf

    def _is_possible(self, k: int) -> bool:
        """Sums and products of balls that are exactly 0 stay exactly 0, and no others become so."""
        with working_precision(64):
            return not self._balls(k)[0].is_zero()

    def _mass(self, k: int) -> Real:
        return certified(self._ball, k, 0, exact=self._exact)

    def _tail(self, k: int, upper: bool) -> Real:
        if upper == (k >= self._centre):
            return certified(self._ball, k, 1 + upper, exact=self._exact)
        return 1 - certified(self._ball, k, 2 - upper, exact=self._exact)

    def _masses(self, ks: range) -> list[arb]:
        return [self._ball(k, 0) for k in ks]

    def _ball(self, k: int, which: int) -> arb:
        return self._balls(k)[which]

    def _exact(self, k: int, which: int) -> Fraction:
        bits = math.lcm(*(row.total for row in self.rows if row)).bit_length()
        if k * self._moves * (4000 + k * bits) > _MAX_EXACT_WORK:
            raise LimitExceeded(f"a fraction after {k:,} steps is past the limit; ask for digits")
        ended, weights, unit = next(x for i, x in enumerate(_exact_steps(self.rows)) if i == k)
        later = sum(weights.values())
        return Fraction((ended, unit - later, later)[which], unit)

    @cached
    def _moves(self) -> int:
        return sum(len(row.moves) for row in self.rows if row)

    @cached
    def _walks(self) -> dict[int, "_Walk"]:
        return {}

    def _balls(self, k: int) -> tuple[arb, arb, arb]:
        """P(T = k), P(T ≤ k) and P(T > k). Every term is at least 0, so nothing cancels."""
        bits = min((bits for bits in self._walks if bits >= ctx.prec), default=max(ctx.prec, 128))
        with working_precision(bits + _SPARE_BITS):
            walk = self._walks.get(bits) or self._walks.setdefault(bits, _Walk(self.rows))
            by_steps = (k - len(walk.found)) * self._moves
            by_powers = 2 * k.bit_length() * len(self.rows) ** 3 // _PRODUCTS_A_MOVE
            if min(by_steps, by_powers) > MAX_MOVES:
                raise LimitExceeded(f"{k:,} steps of {self!r} are past the limit on work")
            return walk.at(k) if by_steps <= max(by_powers, 10**5) else walk.leap(k)


class _Walk:
    """A chain's law at each step, in balls of one precision."""

    def __init__(self, rows: Sequence[Row | None]) -> None:
        self._moves = {
            state: [(to, arb(ways) / row.total) for to, ways in row.moves]
            for state, row in enumerate(rows)
            if row
        }
        self._now = {0: arb(1)}
        self._size = len(rows)
        self._squares: list[arb_mat] = []
        self.found = [(arb(0), arb(0), arb(1))]

    def at(self, k: int) -> tuple[arb, arb, arb]:
        moves, nothing = self._moves, arb(0)
        while len(self.found) <= k:
            after: dict[int, arb] = {}
            for state, chance in self._now.items():
                for to, share in moves[state]:
                    after[to] = after[to] + chance * share if to in after else chance * share
            ended = sum((after.pop(end) for end in after.keys() - moves.keys()), nothing)
            self.found.append((ended, self.found[-1][1] + ended, sum(after.values(), nothing)))
            self._now = after
        return self.found[k]

    def leap(self, k: int) -> tuple[arb, arb, arb]:
        """By squaring. Each end leads to one more state, which the chain never leaves."""
        past = self._size
        with extra_precision(k.bit_length()):
            if len(self._squares) < k.bit_length():
                matrix = arb_mat(past + 1, past + 1)
                for state in range(past + 1):
                    for to, share in self._moves.get(state, [(past, arb(1))]):
                        matrix[state, to] = share
                self._squares = [matrix]
                while len(self._squares) < k.bit_length():
                    self._squares.append(self._squares[-1] * self._squares[-1])
            now = arb_mat(1, past + 1, [1] + [0] * past)
            for place, square in enumerate(self._squares):
                now = now * square if k >> place & 1 else now
        *chances, before = now.entries()
        ended = sum((x for state, x in enumerate(chances) if state not in self._moves), arb(0))
        return ended, before + ended, sum((chances[state] for state in self._moves), arb(0))
