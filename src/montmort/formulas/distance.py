"""The total variation distance between two discrete laws."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import count, pairwise, takewhile
from typing import Any

from flint import arb, ctx, fmpq, fmpz, fmpz_poly

from montmort.errors import LimitExceeded, Undecided
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.categorical import Categorical, mass_at
from montmort.laws.fixed_points import FixedPoints
from montmort.laws.occupancy.counts import DrawnExactly, OutOfBag
from montmort.laws.poisson import Poisson
from montmort.numerics.search import least
from montmort.parameters import computed_among, out_of_range
from montmort.real import Real, certified, marked, require_exact_size, to_fmpq, working_precision

MAX_TERMS = 100_000
MAX_EXACT_TERMS = 2000
_NEAR = 16


def total_variation(a: DiscreteLaw | Categorical, b: DiscreteLaw | Categorical) -> Real:
    """The most that the laws `a` and `b` differ on any event: half the sum of |a(k) - b(k)|.

    >>> mm.total_variation(mm.FixedPoints(n=10), mm.Poisson(rate=1)).digits(6)
    '0.0000219535'
    """
    for name, law in (("a", a), ("b", b)):
        if not isinstance(law, DiscreteLaw | Categorical):
            raise out_of_range(name, law, "a discrete law, such as Poisson(rate=1)")
    return marked(_distance(a.taken_exactly(), b.taken_exactly()), computed_among((a, b)))


def _distance(a: Any, b: Any) -> Real:
    for law, other in ((a, b), (b, a)):
        if isinstance(law, Categorical):
            rows = ((label, Real(chance)) for label, chance in law.table().items())
            return 1 - sum((min(chance, mass_at(other, label)) for label, chance in rows), Real(0))
    shared = _shared(a.support(), b.support())
    if _plainest(a) == _plainest(b):
        return Real(0)
    if shared[0] > shared[1]:
        return Real(1)
    a, b = sorted((a, b), key=lambda law: (law.support()[1], repr(law)))
    for law, other in ((a, b), (b, a)):
        low, high = law.support()
        if low == high:
            return Real(1 - other.pmf(low))
    for law, other in ((a, b), (b, a)):
        if isinstance(law, Finite):
            return 1 - _overlap(law, other)
    if isinstance(a, FixedPoints) and (isinstance(b, FixedPoints) or b == Poisson(rate=1)):
        return certified(_from_fixed_points, a, b, exact=_exact_from_fixed_points)
    if all(law.mass_ratios(shared[0]) for law in (a, b)):
        return _between_crossings(a, b)
    return certified(_summed, a, b, exact=_exact_distance, same_as=_point_by_point)


def _overlap(table: Finite, other: DiscreteLaw) -> Real:
    """Σ min(table(k), other(k))."""
    if not isinstance(other, Finite):
        return certified(_overlap_ball, table, other, exact=_exact_overlap, same_as=_row_by_row)
    ours, theirs = (sum(law.weights.values()) for law in (table, other))
    rows = table.weights.items()
    shared = sum(min(weight * theirs, other.weights.get(k, 0) * ours) for k, weight in rows)
    return Real(shared) / (ours * theirs)


def _overlap_ball(table: Finite, other: DiscreteLaw) -> arb:
    (low, high), unit, total = other.support(), sum(table.weights.values()), arb(0)
    ks = [k for k in table.weights if type(k) is int and low <= k <= high]
    starts = [i for i, k in enumerate(ks) if not i or k - ks[i - 1] > _NEAR]
    for start, stop in pairwise([*starts, len(ks)]):
        masses = other.mass_balls(range(ks[start], ks[stop - 1] + 1))
        for k in ks[start:stop]:
            total += masses[k - ks[start]].min(arb(table.weights[k]) / unit)
    return total


def _row_by_row(table: Finite, other: DiscreteLaw) -> Real:
    return sum((min(table.pmf(k), other.pmf(k)) for k in table.weights), Real(0))


def _exact_overlap(table: Finite, other: DiscreteLaw) -> Fraction:
    return _row_by_row(table, other).fraction()


def _plainest(law: DiscreteLaw) -> DiscreteLaw:
    if isinstance(law, DrawnExactly) and law.times == 0:
        return OutOfBag(rows=law.items, draws=law.draws)
    return law


def _shared(first: tuple[int, Any], second: tuple[int, Any]) -> tuple[int, Any]:
    return max(first[0], second[0]), min(first[1], second[1])


def _summed(a: DiscreteLaw, b: DiscreteLaw) -> arb:
    """1 - Σ min(a(k), b(k)). Each term left out is in one of four tails of 2^-precision at most."""
    level = Fraction(1, 2**ctx.prec)
    low, high = _shared(*[(law.icdf(level), law.iccdf(level)) for law in (a, b)])
    if high - low >= MAX_TERMS:
        raise LimitExceeded(
            f"{a!r} and {b!r} share {high - low + 1:,} likely values; the limit is {MAX_TERMS:,}"
        )
    points = range(low, high + 1)
    smaller = map(arb.min, a.mass_balls(points), b.mass_balls(points)) if points else ()
    return 1 - sum(smaller, arb(0, (4, -ctx.prec)))


def _point_by_point(a: DiscreteLaw, b: DiscreteLaw) -> Real | None:
    """The distance in terms of tails, if so few values are shared that each can be compared."""
    low, high = _shared(a.support(), b.support())
    if high - low >= MAX_EXACT_TERMS:
        return None
    points = range(low, high + 1)
    with working_precision(64):
        gaps = [x - y for x, y in zip(a.mass_balls(points), b.mass_balls(points), strict=True)]
    leads = [
        a.pmf(k) > b.pmf(k) if 0 in gap else gap > 0 for k, gap in zip(points, gaps, strict=True)
    ]
    changes = [k for k in range(low, high) if leads[k - low] != leads[k - low + 1]]
    return _over_pieces(a, b, [low - 1, *changes, high])


def _exact_distance(a: DiscreteLaw, b: DiscreteLaw) -> Fraction | None:
    if isinstance(b, Poisson):
        return None
    if (distance := _point_by_point(a, b)) is None:
        raise LimitExceeded(
            f"an exact distance is limited to {MAX_EXACT_TERMS:,} shared values; ask for digits"
        )
    return distance.fraction()


def _over_pieces(a: DiscreteLaw, b: DiscreteLaw, cuts: list[int]) -> Real:
    """The distance, if a(k) - b(k) keeps its sign on each piece of the line, cut after each cut."""
    gaps = [Real(0), *(a.cdf(k) - b.cdf(k) for k in sorted(cuts)), Real(0)]
    return sum((abs(after - before) for before, after in pairwise(gaps)), Real(0)) / 2


def _from_fixed_points(a: FixedPoints, b: DiscreteLaw) -> arb:
    """The distance to FixedPoints(m) for m > n, or to Poisson(1) as m = ∞, with no cancellation."""
    edge = arb(a.n + 1).rgamma()
    first = edge * arb((1, a.n))
    total, negligible = b.ccdf(a.n).ball(), first * arb((1, -ctx.prec)) / (a.n + 1)
    for term in _mismatches(a.n, b.support()[1], first, edge):
        total += term
        if abs(term) < negligible:  # The terms alternate and shrink, so the rest is smaller still.
            break
    return arb(total, negligible.upper()) / 2


def _exact_from_fixed_points(a: FixedPoints, b: DiscreteLaw) -> Any:
    if not isinstance(b, FixedPoints):
        return None
    require_exact_size((b.n - a.n) * b.n * b.n.bit_length())
    edge = fmpq(1, fmpz.fac_ui(a.n))  # type: ignore[arg-type]
    beyond = to_fmpq(b.ccdf(a.n).fraction())
    return sum(_mismatches(a.n, b.n, edge * 2**a.n, edge), beyond) / 2


def _mismatches(n: int, m: float, term: Any, edge: Any) -> Iterator[Any]:
    """Terms that add up to Σ |a(k) - b(k)| over k <= n, from 2ⁿ/n! and 1/n! as balls or fractions.

    Each |a(k) - b(k)| is the alternating sum of 1/(k!(n+i-k)!) over i = 1..m-n. Add over k first:
    Pascal's rule gives each such sum from the one before and its edge, 1/(n!·i!).
    """
    for i in takewhile(lambda i: n + i <= m, count(1)):
        term = (2 * term - edge) / (n + i)
        edge /= i
        yield term if i % 2 else -term


def _between_crossings(a: Any, b: Any) -> Real:
    """The distance for laws whose neighbouring masses are in a rational ratio.

    a(k)/b(k) is monotone between its turns, so it crosses 1 there at most once, and bisection
    finds the place. The cost does not grow with the width of the laws.
    """
    low, high = _shared(a.support(), b.support())
    if high == math.inf:  # Two Poisson laws cross between their rates.
        high = math.ceil(max(a.rate, b.rate))
    cuts = [low - 1, high]
    if low < high:
        (rise_a, fall_a), (rise_b, fall_b) = _step(a, low), _step(b, low)
        lead = rise_a * fall_b - rise_b * fall_a
        if lead.is_zero() and a.support() == b.support():
            return Real(0)
        turns = {low + t for t in _around_roots(lead) if 0 < t < high - low}
        for stretch in pairwise(sorted({low, high} | turns)):
            cuts += _crossing(a, b, *stretch)
    return _over_pieces(a, b, cuts)


def _step(law: Any, start: int) -> tuple[fmpz_poly, fmpz_poly]:
    """mass(start + t + 1)/mass(start + t), as a numerator and a denominator in t."""
    terms = law.mass_ratios(start)
    return (
        math.prod((fmpz_poly([b, -1]) for b in terms.falling), start=fmpz_poly([terms.top])),
        math.prod((fmpz_poly([a + 1, 1]) for a in terms.rising), start=fmpz_poly([terms.bottom])),
    )


def _around_roots(polynomial: fmpz_poly) -> set[int]:
    """The whole numbers on both sides of each real root that could be a count."""
    with working_precision(160):
        found: Any = polynomial.complex_roots()
        roots = [z.real for z, _ in found if z.imag == 0 and abs(z) < 2**128]
        return {int(root.mid().floor().fmpz()) + shift for root in roots for shift in range(-1, 3)}


def _crossing(a: DiscreteLaw, b: DiscreteLaw, low: int, high: int, ties: int = 2) -> list[int]:
    """Where to cut low..high, on which a(k)/b(k) is monotone, so that no piece holds both signs.

    A tie that is too large to confirm gets a piece to itself, up to `ties` times.
    """
    if low >= high:
        return []
    tried = []

    def leads(k: int) -> bool:
        tried.append(k)
        return a.pmf(k) > b.pmf(k)

    try:
        first = leads(low)
        if leads(high) == first:
            return []
        return [least(lambda k: leads(k) != first, low + 1, high) - 1]
    except Undecided:
        if not ties:
            raise
        k = tried[-1]
        sides = _crossing(a, b, low, k - 1, ties - 1) + _crossing(a, b, k + 1, high, ties - 1)
        return [k - 1, k, *sides]
