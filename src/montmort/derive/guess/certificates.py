"""Certificates for sums of hypergeometric terms, by the algorithms of Gosper and Zeilberger.

See Petkovšek, Wilf and Zeilberger, "A = B", chapters 5 and 6. SymPy has only the first, which is
the case of one summand here.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import permutations, product
from math import prod
from typing import NamedTuple

from montmort.derive.guess.parts import parts
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.ratios import Field, Full, Ratio
from montmort.derive.language.terms import ZERO, Term, TooHard

MAX_SHIFT = 16
MAX_DEGREE = 16
MAX_ATOMS = 12
_NEVER = ("log", "sin", "cos", "subfactorial", *t.OPAQUE, *t.BINDERS)
MAX_WAVE_ORDER = 4


class Certificate(NamedTuple):
    """The summands, with these weights, should add up to G(k + 1) - G(k)."""

    weights: list[Term]
    antidifference: Term


def certificate(summands: Sequence[Term], k: Term, region: Context) -> Certificate | None:
    if any(k in part.free and part.op in _NEVER for part in summands[0].walk()):
        return None
    if (key := Term("certificate", k, *summands)) not in region.worked_out:
        region.worked_out[key] = _certificate(summands, k, region)
    return region.worked_out[key]  # type: ignore[no-any-return]


def _certificate(summands: Sequence[Term], k: Term, region: Context) -> Certificate | None:
    first = summands[0]
    try:
        ratios = [
            region.normal(f / first).term for f in (t.substitute(first, {k: k + 1}), *summands)
        ]
        found = _Gosper(k, region).solve(ratios[0], ratios[1:])
        return found and Certificate(found[0], region.normal(found[1] * first).term)
    except (TooHard, Full):
        return None


def by_shifts(f: Ratio, k: Term, region: Context) -> Term | None:
    """For any kind of term: G, from those parts of `f` that are minus a shift of another part."""
    pieces = [c * k**degree * shape if degree else c * shape for c, degree, shape in parts(f, k)]
    left, found = [each for each in pieces if k in each.free][:MAX_ATOMS], list[Term]()
    for (a, b), h in product(permutations(left, 2), (1, 2, 3)):
        if a in left and b in left and region.normal(t.substitute(a, {k: k + h}) + b).value == 0:
            left = [each for each in left if each not in (a, b)]
            found += (-t.substitute(a, {k: k + i}) for i in range(h))
    return t.add(*found) if found else None


def by_waves(f: Term, k: Term, region: Context) -> Term | None:
    """G, if f obeys a recurrence with constant coefficients, as x**k cos(k t) does."""
    reader, rows = _Gosper(k, region), dict[tuple[int, Term], int]()
    shifts = [t.substitute(f, {k: k + j}) for j in range(MAX_WAVE_ORDER + 1)]
    # Marked and added up, so that they share one normal form.
    marks = [t.variable(f"#mark {j}") for j in range(len(shifts))]
    together = region.normal(t.add(*(mark * g for mark, g in zip(marks, shifts, strict=True))))
    try:
        cells = [
            (rows.setdefault((degree, shape), len(rows)), c)
            for c, degree, shape in parts(together, k)
        ]
        one = reader.field.number(1)
        columns = [[one * 0] * len(rows) for _ in marks]
        for row, c in cells:
            (j,) = (j for j, mark in enumerate(marks) if mark in c.free)
            columns[j][row] += reader.read(t.substitute(c, {marks[j]: t.ONE}))
        cs = [each.term for each in _dependence(columns, 0, one) or []]
    except Full:
        return None
    total = t.add(*(t.add(*cs[j + 1 :]) * g for j, g in enumerate(shifts)))
    return -total / t.add(*cs) if cs else None


class _Gosper:
    """Works on rational functions of k, whose other unknowns are whatever does not depend on k."""

    def __init__(self, k: Term, region: Context) -> None:
        self.k, self.field = k, Field(MAX_ATOMS, region.work.spend)

    def read(self, term: Term) -> Ratio:
        match term.op:
            case "number":
                return self.field.number(term.label)
            case "add":
                return reduce(Ratio.__add__, map(self.read, term.args))
            case "mul":
                return reduce(Ratio.__mul__, map(self.read, term.args))
            case "pow" if (times := term.args[1].whole) is not None and abs(times) <= MAX_DEGREE:
                return self.read(term.args[0]) ** times
        if term != self.k and self.k in term.free:
            raise TooHard("the term is not hypergeometric")
        return self.field.atom(term)

    def shifted(self, f: Ratio, h: int) -> Ratio:
        return self.read(t.substitute(f.term, {self.k: self.k + h}))

    def coefficients(self, polynomial: Ratio) -> list[Ratio]:
        return [self.read(c) for c in polynomial.coefficients(self.k)]

    def _overlap(self, r: Ratio) -> tuple[Ratio, int] | None:
        """A factor g of the denominator, and an h > 0 for which g(k + h) divides the numerator."""
        above, below = (
            [
                (f, self.coefficients(f))
                for f, times in r.factored[1]
                if side * times > 0 and self.k in f.term.free
            ]
            for side in (1, -1)
        )
        for (f, a), (g, b) in product(above, below):
            h = ((a[-2] / a[-1] - b[-2] / b[-1]) / (len(a) - 1)).term.whole or 0
            if 0 < h <= MAX_SHIFT and self.k not in (f / self.shifted(g, h)).term.free:
                return g, h
        return None

    def solve(self, ratio: Term, multiples: list[Term]) -> tuple[list[Term], Term] | None:
        """Weights, and G over the first summand. `ratio` is that summand's own, from k to k + 1.

        With the ratio written as a(k) c(k + 1) / (b(k + 1) c(k)), and p the weighted sum of the
        multiples, G is b x / c for a polynomial x with a(k) x(k + 1) - b(k) x(k) = c(k) p(k).
        """
        one, ps = self.field.number(1), [self.read(each) for each in multiples]
        c = reduce(lambda common, p: common * (common * p).denominator, ps, one)
        r = self.read(ratio) * c / self.shifted(c, 1)
        while overlap := self._overlap(r):
            g, h = overlap
            r, c = r * g / self.shifted(g, h), prod((self.shifted(g, i) for i in range(h)), start=c)
        a, b, k = r.numerator, self.shifted(r.denominator, -1), self.read(self.k)
        sides = [self.coefficients(-c * p) for p in ps]
        degree = _degree(self.coefficients(a), self.coefficients(b), max(map(len, sides)) - 1)
        if degree > MAX_DEGREE:
            return None
        columns = [self.coefficients(a * (k + 1) ** i - b * k**i) for i in range(degree + 1)]
        if not (solution := _dependence([*columns, *sides], len(columns), one)):
            return None
        x = sum((each * k**i for i, each in enumerate(solution[: len(columns)])), one * 0)
        weights = solution[len(columns) :]
        scale = reduce(lambda common, w: common * (common * w).denominator, weights, one)
        return [(w * scale).term for w in weights], (scale * b * x / c).term


def _degree(a: list[Ratio], b: list[Ratio], right: int) -> int:
    """The most that x can have, given that of the right side."""
    if len(a) != len(b) or (a[-1] - b[-1]).term != ZERO:
        return right - max(len(a), len(b)) + 1
    cancelling = ((b[-2] - a[-2]) / a[-1]).term.whole if len(a) > 1 else None
    return max(right - len(a) + 2, cancelling or 0)


def _dependence(columns: list[list[Ratio]], wanted: int, one: Ratio) -> list[Ratio] | None:
    """Multiples of the columns that add up to 0, and use one from `wanted` on."""
    zero, height = one * 0, max(map(len, columns))
    rows = [[each[i] if i < len(each) else zero for each in columns] for i in range(height)][::-1]
    pivots: dict[int, list[Ratio]] = {}
    for j in [*reversed(range(wanted)), *range(wanted, len(columns))]:
        if pivot := next((row for row in rows if not row[j].top.is_zero()), None):
            rows = [row for row in rows if row is not pivot]
            pivots[j] = pivot = [each / pivot[j] for each in pivot]
            for row in (row for row in rows if not row[j].top.is_zero()):
                row[:] = [each - row[j] * other for each, other in zip(row, pivot, strict=True)]
        elif j >= wanted:
            solution = [one if i == j else zero for i in range(len(columns))]
            for i, row in reversed(pivots.items()):
                solution[i] = -sum((x * y for x, y in zip(row, solution, strict=True)), zero)
            return solution
    return None
