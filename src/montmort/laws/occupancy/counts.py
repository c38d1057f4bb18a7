"""The laws of drawing with replacement: how many items come up, and how often."""

import contextlib
from fractions import Fraction
from itertools import product
from types import ModuleType
from typing import Any, ClassVar

from flint import arb, ctx, fmpq, fmpz

from montmort.errors import LimitExceeded
from montmort.laws.base.discrete import DiscreteLaw, writable
from montmort.laws.base.record import cached
from montmort.laws.kernel_law import KernelLaw
from montmort.laws.occupancy import sieve, waiting
from montmort.laws.occupancy.urns import Urns
from montmort.numerics.ratio_sums import choose, log2_choose
from montmort.parameters import Number, count
from montmort.real import Real, certified, extra_precision, is_symbolic, lift, or_symbol

_SHORT_BITS = 2**12
_FEW_MASSES, _FEW_DRAWS = 1, 200


class _Marked(KernelLaw):
    """The number of items that are drawn a number of times in `marks`.

    Every law below is this one or its complement, so that ties between two of them are settled.
    """

    items: int
    draws: int
    marks: tuple[int, ...]

    def mean(self) -> Real | Any:
        return self.items * self._all_marked(1)

    def variance(self) -> Real | Any:
        if is_symbolic(self.items, self.draws, *self.marks):
            return self._variance_formula()
        if self._ends[0] == self._ends[1]:
            return Real(0)
        return certified(self._variance_ball, exact=self._exact_variance)

    def _variance_formula(self) -> Any:
        mean = self.mean()
        return mean + self.items * (self.items - 1) * self._all_marked(2) - mean**2

    def _variance_ball(self) -> arb:
        with extra_precision(self._urns.guard_bits):  # Terms of size n² can cancel down to 1/n.
            return Real(self._variance_formula()).ball()

    def _exact_variance(self) -> Fraction:
        return Real(self._variance_formula()).fraction()

    def _all_marked(self, given: int) -> Any:
        """The chance that so many given items are all marked: a sum of multinomial masses."""
        n, total = lift(self.items), lift(0)
        for counts in product(self.marks, repeat=given):
            chance, left = lift(1), self.draws
            if is_symbolic(left, *counts) or sum(counts) <= left:
                for times in counts:
                    chance, left = chance * _binomial(left, times) / n**times, left - times
                total += chance * ((n - given) / n) ** left
        return total

    @cached
    def _urns(self) -> Urns:
        return Urns(self.items, self.draws, self.marks)

    @cached
    def _table(self) -> list[fmpz] | None:
        return sieve.table(self._urns)

    def _support(self) -> tuple[int, int]:
        return self._urns.ends

    def _is_possible(self, k: int) -> bool:
        return self._urns.is_possible(k)

    def _masses(self, ks: range) -> list[arb]:
        if len(ks) > _FEW_MASSES and self._table:
            total = arb(self.items) ** self.draws
            return [self._table[k] / total for k in ks]
        if len(ks) > _FEW_MASSES and self.marks == (0,) and self.draws <= _FEW_DRAWS:
            return [arb(self._exact_mass(k)) for k in ks]
        cut = max(sieve.first_crowded(self._urns) - ks.start, 0)
        return self._urns.masses(ks[:cut]) + [
            sieve.crowded_ball(self._urns, k, at_least=False) if self._is_possible(k) else arb(0)
            for k in ks[cut:]
        ]

    def _mass_ball(self, k: int) -> arb:
        with contextlib.suppress(LimitExceeded):
            return arb(self._exact_mass(k, _work_of_a_contour()))
        return self._masses(range(k, k + 1))[0]

    def _tail(self, k: int, upper: bool) -> Real:
        while not self._is_possible(k + 1):  # The tails are the same on both sides of a hole.
            k += 1
        return super()._tail(k, upper)

    def _tail_ball(self, k: int, upper: bool) -> arb:
        with contextlib.suppress(LimitExceeded):
            return arb(self._exact_tail(k, upper, 4 * _work_of_a_contour()))
        if k + 1 >= sieve.first_crowded(self._urns):
            above = sieve.crowded_ball(self._urns, k + 1, at_least=True)
            return above if upper else 1 - above
        (low, high), seen = self._ends, self.items - k - 1
        if self.marks == (0,) and waiting.is_smooth(self.draws, seen):
            return waiting.distinct_tail(self.items, self.draws, seen, more=not upper)
        return self._urns.tail(range(k + 1, high + 1) if upper else range(k, low - 1, -1))

    def _exact_mass(self, k: int, budget: float = sieve.MAX_WORK) -> fmpq:
        return sieve.exact_mass(self._urns, k, budget)

    def _exact_tail(self, k: int, upper: bool, budget: float = sieve.MAX_WORK) -> fmpq:
        above = sieve.exact_at_least(self._urns, k + 1, budget)
        return above if upper else 1 - above


def _work_of_a_contour() -> float:
    """What the sieve could do in the same time. It is quicker for few items or many digits."""
    return float(min(2e5 + ctx.prec**2.4, sieve.MAX_WORK))


def _binomial(n: Any, k: Any) -> Any:
    if is_symbolic(n, k):
        import sympy

        return sympy.binomial(n, k)
    if log2_choose(n, k) < _SHORT_BITS:
        return int(choose(n, k))
    return certified(_binomial_ball, n, k, exact=choose)


def _binomial_ball(n: int, k: int) -> arb:
    return arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


class _DrawnLaw(DiscreteLaw):
    """The number of marked items, or of all the others."""

    _counts_others: ClassVar[bool] = False
    _marked: _Marked

    def _mark(self, items: Any, *marks: Any) -> None:
        vars(self)["_marked"] = _Marked(items=items, draws=self._parameters["draws"], marks=marks)

    def mean(self) -> Real | Any:
        return self._flip(self._marked.mean())

    def variance(self) -> Real | Any:
        return self._marked.variance()

    def _flip(self, k: Any) -> Any:
        return self._marked.items - k if self._counts_others else k

    def _support(self) -> tuple[int, int]:
        low, high = sorted(map(self._flip, self._marked.support()))
        return low, high

    @cached
    def _centre(self) -> int:
        return int(self._flip(self._marked._centre))

    def _is_possible(self, k: int) -> bool:
        return self._marked._is_possible(self._flip(k))

    def _mass(self, k: int) -> Real:
        return self._marked._mass(self._flip(k))

    def _masses(self, ks: range) -> list[arb]:
        if self._counts_others:
            flipped = range(self._flip(ks.stop - 1), self._flip(ks.start - 1))
            return self._marked._masses(flipped)[::-1]
        return self._marked._masses(ks)

    def _tail(self, k: int, upper: bool) -> Real:
        if self._counts_others:
            return self._marked._tail(self._flip(k) - 1, not upper)
        return self._marked._tail(k, upper)

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        if self._marked.marks != (0,):
            return super()._mass_formula(sympy, k)
        n, m = sympy.sympify(self._marked.items), writable("draws", self._marked.draws)
        seen, i = n - self._flip(k), sympy.Dummy("i")
        onto = (-1) ** i * sympy.binomial(seen, i) * (seen - i) ** m
        return sympy.binomial(n, seen) * sympy.Sum(onto, (i, 0, seen)) / n**m


def items_and_draws(items: Any, draws: Any, name: str = "items") -> dict[str, Any]:
    """The checked sizes of an experiment, by name. `draws` defaults to the number of items."""
    n = or_symbol(count, name, items, 1)
    return {name: n, "draws": n if draws is None else or_symbol(count, "draws", draws)}


class Occupancy(_DrawnLaw):
    """The number of distinct items in `draws` uniform draws, with replacement, from `items`.

    >>> mm.Occupancy(items=365, draws=23).cdf(22).digits(6)
    '0.507297'
    """

    items: int
    draws: int
    log_concave = True
    _counts_others = True

    def __init__(self, items: Number, draws: Number | None = None) -> None:
        super().__init__(**items_and_draws(items, draws))
        self._mark(self.items, 0)


class OutOfBag(_DrawnLaw):
    """The number of rows that a bootstrap sample of `draws` rows, by default `rows`, leaves out.

    >>> mm.OutOfBag(rows=3).mean().fraction()
    Fraction(8, 9)
    """

    rows: int
    draws: int
    log_concave = True

    def __init__(self, rows: Number, draws: Number | None = None) -> None:
        super().__init__(**items_and_draws(rows, draws, "rows"))
        self._mark(self.rows, 0)


class DrawnExactly(_DrawnLaw):
    """The number of items that are drawn exactly `times` times, in `draws` draws from `items`.

    The support can have holes: if all draws but one are of items drawn once, so is the last.

    >>> mm.DrawnExactly(times=1, items=3, draws=3).pmf([0, 1, 2, 3]).round(3)
    array([0.111, 0.667, 0.   , 0.222])
    """

    times: int
    items: int
    draws: int

    def __init__(self, times: Number, items: Number, draws: Number | None = None) -> None:
        super().__init__(times=or_symbol(count, "times", times), **items_and_draws(items, draws))
        self._mark(self.items, self.times)


class DrawnRepeatedly(_DrawnLaw):
    """The number of items that are drawn twice or more, in `draws` draws from `items`.

    >>> mm.DrawnRepeatedly(items=3, draws=3).pmf(1).fraction()
    Fraction(7, 9)
    """

    items: int
    draws: int
    _counts_others = True

    def __init__(self, items: Number, draws: Number | None = None) -> None:
        super().__init__(**items_and_draws(items, draws))
        self._mark(self.items, 0, 1)
