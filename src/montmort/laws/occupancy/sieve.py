"""The law of the number of marked items, by inclusion and exclusion.

If W_i counts the draw sequences that mark i given items, whatever they do to the others, then

    Σ (-1)^(i-j) C(i, j) C(n, i) W_i      of the sequences mark exactly j, and
    Σ (-1)^(i-j) C(i-1, j-1) C(n, i) W_i  mark at least j ≥ 1.
"""

import math
from collections.abc import Iterator

from flint import arb, ctx, fmpq, fmpz, fmpz_poly

from montmort.errors import LimitExceeded
from montmort.laws.occupancy.urns import Urns
from montmort.numerics.ratio_sums import choose
from montmort.real import extra_precision

MAX_BITS = 10**7
# In terms times the bits of each, which tracks the time; this is a few seconds.
MAX_WORK = 10**9
# The same in balls, in terms times (bits of precision)^2.
MAX_BALL_WORK = 5 * 10**11
_POWERS_IN_A_GCD = 30
_OVERHEAD_BITS = 500
_FEW_ITEMS = 200
_CROWD = 50
_TABLE_WORK = 2 * 10**9


def exact_mass(urns: Urns, marked: int, budget: float = MAX_WORK) -> fmpq:
    """P(exactly `marked` items are marked)."""
    if urns.marks != (0,):
        return _sieve(urns, marked, budget, at_least=False)
    # FLINT sums the sieve for empty items far faster: it is a Stirling number S(m, seen).
    n, m, seen = urns.items, urns.draws, urns.items - marked
    _check_work(urns, seen * min(1, 2 * (m - seen) / max(m, 1)) / 10, budget)
    return fmpq(fmpz(marked + 1).rising(seen) * fmpz.stirling_s2(m, seen), fmpz(n) ** m)


def exact_at_least(urns: Urns, marked: int, budget: float = MAX_WORK) -> fmpq:
    """P(`marked` items or more are marked), for `marked` of at least 1."""
    low = urns.ends[0]
    if urns.marks == (0,) and (marked - low) * _POWERS_IN_A_GCD < urns.items - marked:
        share = budget / max(marked - low, 1)
        return fmpq(1) - sum(exact_mass(urns, j, share) for j in range(low, marked))
    return _sieve(urns, marked, budget, at_least=True)


def table(urns: Urns) -> list[fmpz] | None:
    """How many sequences mark exactly j items, for each j; None unless that is quick.

    These are the coefficients of Σ C(n, i) W_i (x - 1)^i, so one shift of a polynomial gives all.
    """
    n, bits = urns.items, urns.draws * math.log2(urns.items)
    if n * (n + _OVERHEAD_BITS) * (bits + n) > _TABLE_WORK / len(urns.marks) ** 3:
        return None
    sums = [choose(n, i) * ways for i, ways in enumerate(_ways(urns, _sizes(urns, 0)))]
    counts = fmpz_poly(sums)(fmpz_poly([-1, 1])).coeffs()
    return counts + [fmpz(0)] * (n + 1 - len(counts))


def first_crowded(urns: Urns) -> int:
    """From this many marked on, few items are left and they take many draws each.

    The sieve is then short and hardly cancels. The contour is at its slowest there: its integrand
    need not die away around the circle.
    """
    is_crowded = len(urns.marks) == 1 and urns.draws >= _CROWD * urns.items
    return urns.items - _FEW_ITEMS if is_crowded else urns.items + 1


def crowded_ball(urns: Urns, marked: int, *, at_least: bool) -> arb:
    """The same sums in ball arithmetic, at any number of draws."""
    n, m, (times,) = urns.items, urns.draws, urns.marks
    if len(_sizes(urns, marked)) * ctx.prec**2 > MAX_BALL_WORK:
        raise LimitExceeded(
            f"at {ctx.prec:,} bits this value's sum is past the limit on work; ask for fewer digits"
        )
    with extra_precision(urns.guard_bits):
        total, placings = arb(0), arb(m + 1).gamma() / arb(n) ** m
        orders = arb(times + 1).gamma()
        for i, weight in _weights(urns, marked, at_least=at_least):
            left = m - i * times
            total += weight * arb(n - i) ** left * arb(left + 1).rgamma() / orders**i
        return total * placings


def _sieve(urns: Urns, marked: int, budget: float, *, at_least: bool) -> fmpq:
    n, m, sizes = urns.items, urns.draws, _sizes(urns, marked)
    terms = sizes.stop - marked
    # A step of Horner's rule costs about a tenth of a power.
    powers = {(0,): terms, (0, 1): terms * (1 + min(n, m) / 10)}.get(urns.marks, sizes.stop)
    _check_work(urns, powers, budget)
    pairs = zip(_weights(urns, marked, at_least=at_least), _ways(urns, sizes), strict=True)
    return fmpq(sum(weight * ways for (_, weight), ways in pairs), fmpz(n) ** m)


def _sizes(urns: Urns, marked: int) -> range:
    """The i from j on for which there are draws enough."""
    fewest = urns.marks[0]
    return range(marked, (min(urns.items, urns.draws // fewest) if fewest else urns.items) + 1)


def _weights(urns: Urns, marked: int, *, at_least: bool) -> Iterator[tuple[int, fmpz]]:
    """Each i, with the factor of W_i in the sum."""
    weight = choose(urns.items, marked)
    for i in _sizes(urns, marked):
        yield i, weight
        weight = -weight * (urns.items - i) * (i + 1 - at_least) // ((i + 1) * (i + 1 - marked))


def _ways(urns: Urns, sizes: range) -> Iterator[fmpz]:
    """W_i for each i."""
    n, m = urns.items, urns.draws
    if urns.marks == (0,):
        yield from (fmpz(n - i) ** m for i in sizes)
    elif urns.marks == (0, 1):
        # Any s of the i items take one draw each: Σ C(i, s) m!/(m-s)! (n-i)^(m-s).
        for i in sizes:
            total = placings = fmpz(1)
            for s in range(min(i, m)):
                placings = placings * ((i - s) * (m - s)) // (s + 1)
                total = total * (n - i) + placings
            yield total * fmpz(n - i) ** (m - min(i, m))
    else:
        (times,), placings = urns.marks, fmpz(1)
        for i in range(sizes.stop):
            left = m - i * times
            if i >= sizes.start:
                yield placings * fmpz(n - i) ** left
            placings *= fmpz.bin_uiui(left, times)


def _check_work(urns: Urns, powers: float, budget: float) -> None:
    """Refuse a sum of this many powers, with its reduction to lowest terms, if it is too long."""
    bits = urns.draws * math.log2(urns.items)
    if bits > MAX_BITS or (powers + _POWERS_IN_A_GCD) * (bits + _OVERHEAD_BITS) > budget:
        raise LimitExceeded(
            f"the exact fraction is a sum over a denominator of {bits * math.log10(2):.3g} digits, "
            "which is past the limit on exact work; ask for digits instead"
        )
