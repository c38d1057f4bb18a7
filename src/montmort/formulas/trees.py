"""How many trees a forest needs before every row has been out of bag at least once."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import accumulate, count, pairwise
from typing import TypeVar

from flint import arb, ctx, fmpq

from montmort import parameters
from montmort.errors import InvalidArgument, LimitExceeded
from montmort.formulas.irrational import through_fractions
from montmort.formulas.weights import Weights
from montmort.numerics.balls import within
from montmort.numerics.search import least
from montmort.parameters import Number
from montmort.real import (
    Real,
    certified,
    require_exact_size,
    rests_on,
    to_ball,
    working_precision,
)

_Value = TypeVar("_Value", arb, fmpq)

MAX_TREES = 10**300
MAX_STRANDED = 700
"""The most rows that may be expected never to be out of bag; the sum's cost grows with its cube."""
# In products times (bits of precision)^1.5, which tracks the time; this is some ten seconds.
MAX_WORK = 5 * 10**11
_MANY_STRANDED = 40
_COMPARISON_BITS = 64


def every_row_oob(rows: Number, trees: Number, draws: Number | None = None) -> Real:
    """The chance that each of the `rows` is left out of at least one of `trees` bootstrap samples.

    Each sample takes `draws` rows, by default as many as there are.

    >>> mm.every_row_oob(rows=2, trees=2).fraction()
    Fraction(1, 8)
    """
    n = parameters.count("rows", rows, 1)
    m = n if draws is None else parameters.count("draws", draws)
    return _every_row_oob(n, m, parameters.count("trees", trees))


@rests_on("confidence")
def trees_for_oob(
    rows: Number,
    confidence: Number,
    draws: Number | None = None,
    weights: Iterable[Number] | None = None,
) -> int:
    """Trees enough that, with this `confidence`, each of the `rows` is out of bag for at least one.

    Each tree takes `draws` rows, by default as many as there are, in proportion to `weights`.
    With equal weights, or none, this is the least such number. With unequal weights it is the
    least that the union bound guarantees.

    >>> mm.trees_for_oob(rows=1000, confidence=0.99)
    26
    """
    n = parameters.count("rows", rows, 1)
    m = n if draws is None else parameters.count("draws", draws)
    weights = list(weights) if isinstance(weights, Iterator) else weights
    if trees := through_fractions(trees_for_oob, n, confidence, m, weights):
        return trees
    level = parameters.probability("confidence", confidence, strict=True)
    shares = Weights.parse(weights, n)
    if m == 0:
        return 1
    if shares.levels[0] == shares.total:
        raise InvalidArgument(
            "one row takes every draw, so no number of trees leaves it out of bag; "
            "at least 2 rows must have a weight above 0"
        )
    with working_precision(256):
        rarest = shares.never_drawn(shares.levels[0], m)
        if not rarest * MAX_TREES > 1:
            raise LimitExceeded(
                f"a row is out of bag with chance {rarest.str(3, radius=False)}, so the answer is "
                f"past the limit of {MAX_TREES:.0e} trees"
            )
    with working_precision(256 + 2 * int(-math.log2(float(rarest)))):
        if len(shares.levels) == 1 or shares.levels[1] == 0:
            return _least_for_equal_weights(shares.counts[0], m, level)
        return _least_by_union_bound(shares, m, 1 - level)


def _trees_below(chance: arb, log_in_bag: arb) -> int:
    """A number of trees with fewer than which a row stays in every bag with more than `chance`."""
    return max(1, int((chance.log() / log_in_bag).lower().ceil().fmpz()))


def _log_in_bag(weights: Weights, level: int, draws: int) -> arb:
    missed = weights.never_drawn(level, draws)
    if missed < 0.5:
        return (-missed).log1p()
    return (-(draws * (arb(-level) / weights.total).log1p()).expm1()).log()


def _least_for_equal_weights(rows: int, draws: int, confidence: Fraction) -> int:
    # Counts of draws are negatively associated (Joag-Dev and Proschan, 1983), so every row gets
    # out no more often than independent rows would. That rules out all but the last few numbers.
    half = Fraction(1, 2)
    log = to_ball(confidence).log() if confidence < half else to_ball(confidence - 1).log1p()
    start = _trees_below(-(log / rows).expm1(), _log_in_bag(Weights.parse(None, rows), 1, draws))
    return least(lambda trees: _every_row_oob(rows, draws, trees) >= confidence, start)


def _every_row_oob(rows: int, draws: int, trees: int) -> Real:
    if trees == 0 or draws == 0:
        return Real(int(trees > 0))
    if rows == 1 or trees == 1:
        return Real(0)
    expected = _expected_stranded(rows, draws, trees)
    # The sum's leading 1 goes inside the kernel when it is to cancel, and stays exact otherwise.
    lead = int(expected > 1)
    return 1 - lead + certified(_sieve_ball, rows, draws, trees, lead, exact=_sieve_exact)


def _expected_stranded(rows: int, draws: int, trees: int) -> arb:
    with working_precision(64 + (trees * draws * rows).bit_length()):
        return next(_stranded_terms(rows, draws, trees, arb(1)))


def _stranded_terms(rows: int, draws: int, trees: int, one: _Value) -> Iterator[_Value]:
    """C(n, j) q_j^T for j = 1, 2, ..., where a bag holds j given rows with chance q_j.

    By inclusion and exclusion, their alternating sum is the chance that some row is in every bag,
    and q_j is itself the j-th difference of the chances (1 - i/n)^m of missing i given rows.
    """
    differences, choices = [one], one
    for j in range(1, min(rows, draws) + 1):
        missed = (one * (rows - j) / rows) ** draws
        differences = list(accumulate(differences, lambda new, old: old - new, initial=missed))
        choices = choices * (rows - j + 1) / j
        yield choices * differences[-1] ** trees


def _sieve_ball(rows: int, draws: int, trees: int, lead: int) -> arb:
    """`lead`, less the chance that some row is in every bag."""
    expected = _expected_stranded(rows, draws, trees)
    if expected > _MANY_STRANDED and ctx.prec <= _COMPARISON_BITS:
        # By negative association the chance is at most exp(-expected), which settles most
        # comparisons without the sum.
        return within((-expected.lower()).exp())
    if expected > MAX_STRANDED:
        raise LimitExceeded(
            f"{expected.str(3, radius=False)} rows are expected never to be out of bag, and the "
            f"limit is {MAX_STRANDED}; the chance that none is lies below 1e-304"
        )
    # By negative association the j-th term is at most expected^j/j!, which gives their number. The
    # sum cancels from e^expected down to about e^-expected, and each difference loses bits too.
    size = int(float(expected) / math.log(2))
    bits = ctx.prec + size
    with working_precision(64):
        tolerance = expected.min(arb(1)) * arb((1, -bits))
        ceilings = accumulate(count(2), lambda top, j: top * expected / j, initial=expected)
        terms = next(
            j for j, top in enumerate(ceilings, 1) if top < tolerance or j == min(rows, draws)
        )
    bits += size + (trees * draws * rows).bit_length() + terms * (1 + rows // draws).bit_length()
    if terms * (trees * draws).bit_length() * bits**1.5 > MAX_WORK:
        raise LimitExceeded(
            f"the chance that every row is out of bag is a sum of {terms:,} terms at {bits:,} "
            "bits, which is past the limit on work"
        )
    with working_precision(bits):
        total = arb(lead)
        for j, term in enumerate(_stranded_terms(rows, draws, trees, arb(1))):
            if j == terms:  # Bonferroni: the first term left out bounds the error.
                return total + within(term)
            total += term if j % 2 else -term
        return total


def _sieve_exact(rows: int, draws: int, trees: int, lead: int) -> fmpq:
    most = min(rows, draws)
    require_exact_size(most * max(trees, most // 10) * draws * rows.bit_length())
    terms = _stranded_terms(rows, draws, trees, fmpq(1))
    return sum((term if j % 2 else -term for j, term in enumerate(terms)), fmpq(lead))


def _least_by_union_bound(weights: Weights, draws: int, allowed: Fraction) -> int:
    """The least T with Σ q^T ≤ `allowed` over the rows, where a bag holds one with chance q."""
    before, risk = [0, *accumulate(weights.counts)], to_ball(allowed)
    drawable = len(weights.levels) - (weights.levels[-1] == 0)
    log_in_bag = cache(lambda index: _log_in_bag(weights, weights.levels[index], draws))

    def is_enough(trees: int) -> bool:
        # q falls along the levels, so the ends of a span bound its rows. Only spans that leave the
        # answer in doubt are split, and a million weights cost a few thousand powers.
        stranded = cache(lambda index: (trees * log_in_bag(index)).exp())
        cuts = [0, drawable]
        while True:
            spans = list(pairwise(cuts))
            most = [(before[stop] - before[start]) * stranded(start) for start, stop in spans]
            least = [(before[stop] - before[start]) * stranded(stop - 1) for start, stop in spans]
            if sum(most) <= risk or sum(least) > risk:
                return bool(sum(most) <= risk)
            usual = (sum(most) - sum(least)) / (4 * len(spans))
            wide = (span for span, x, y in zip(spans, most, least, strict=True) if x - y > usual)
            if not (more := [(start + stop) // 2 for start, stop in wide if stop - start > 1]):
                return _exact_union_bound(weights, draws, trees) <= allowed  # Too near for balls.
            cuts = sorted(cuts + more)

    return least(is_enough, _trees_below(risk / weights.counts[0], log_in_bag(0)))


def _exact_union_bound(weights: Weights, draws: int, trees: int) -> Real:
    groups = zip(weights.levels, weights.counts, strict=True)
    misses = ((Real(fmpq(weights.total - level, weights.total)), rows) for level, rows in groups)
    return sum((rows * (1 - miss**draws) ** trees for miss, rows in misses), Real(0))
