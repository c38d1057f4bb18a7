"""The chance of a piece, and the mean of a function that is given in pieces."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import arb, arb_poly, ctx, fmpq_poly

from montmort.laws.algebra.floors import likely, masses, require_size
from montmort.laws.algebra.norms import norm_bound
from montmort.laws.algebra.pieces import Piece
from montmort.laws.algebra.tables import exact_sum
from montmort.laws.base.discrete import DiscreteLaw
from montmort.numerics.balls import log2_size, within
from montmort.real import Real, certified, extra_precision, to_fraction

_WRITTEN = 300


def chance_of(law: DiscreteLaw, piece: Piece) -> Real:
    if piece.count == 1:
        return law.pmf(piece.start)
    if abs(piece.step) == 1:
        return _between(law, *piece.ends)
    return _summed(law, piece._replace(value=fmpq_poly([1])))


def expectation(law: DiscreteLaw, pieces: Sequence[Piece], has_moments: bool = False) -> Real:
    """Σ value·mass over the pieces. With `has_moments`, the law's mean and variance may be used."""
    total = Real(0)
    for piece in pieces:
        if not piece.varies:
            total += piece.value * chance_of(law, piece)
        elif has_moments and (short := _by_moments(law, piece)) is not None:
            total += short
        else:
            total += _summed(law, piece)
    return total


def _between(law: DiscreteLaw, low: int, high: int) -> Real:
    if low > law._centre:
        return law.ccdf(low - 1) - law.ccdf(high)
    return law.cdf(high) - law.cdf(low - 1)


def _by_moments(law: DiscreteLaw, piece: Piece) -> Real | None:
    """A quadratic over all but a few values of the support, which are then taken off."""
    (low, high), (first, last) = law.support(), piece.ends
    gaps = [(a, b) for a, b in ((low, first), (last + 1, high + 1)) if a != b]
    if abs(piece.step) > 1 or piece.value.degree() > 2 or sum(b - a for a, b in gaps) > 20:
        return None
    c, b, a = (to_fraction(piece.value[i]) for i in range(3))
    whole = c + b * law.mean() + (a * (law.variance() + law.mean() ** 2) if a else 0)
    return whole - sum(piece.at(k) * law.pmf(k) for gap in gaps for k in range(*gap))


def _summed(law: DiscreteLaw, piece: Piece) -> Real:
    if piece.count <= _WRITTEN:
        return sum(_terms(law, piece), Real(0))
    return certified(_ball, law, piece, exact=_exact)


def _terms(law: DiscreteLaw, piece: Piece) -> Iterator[Real]:
    return (piece.at(k) * law.pmf(k) for k in map(piece.point, range(piece.count)))


def _exact(law: DiscreteLaw, piece: Piece) -> Fraction | None:
    return exact_sum(_terms(law, piece), piece.count)


def _ball(law: DiscreteLaw, piece: Piece) -> arb:
    """The likely terms. By Cauchy–Schwarz, the rest add up to at most ‖f‖₂·√P(the rest)."""
    size = norm_of(law, piece.value, 2)
    share = _between(law, *piece.ends).ball(8)
    if share.is_zero():
        return share
    bits = 2 * (ctx.prec + _bits(size) + _bits(1 / share))
    ks = piece.within(likely(law, bits)) or range(0)
    require_size(ks.stop - ks.start, ctx.prec)
    with extra_precision(_bits(size) + 24):
        value = arb_poly(piece.value)
        terms = zip(ks, masses(law, range(ks.start, ks.stop))[:: ks.step], strict=True)
        total = sum((value(k) * mass for k, mass in terms), arb(0))
    return total + within(size * arb((1, 1 - bits)).sqrt())


def norm_of(law: DiscreteLaw, polynomial: fmpq_poly, order: int) -> arb:
    """An upper bound on the norm of a polynomial of X, by Minkowski's inequality."""
    terms = (
        abs(arb(c)) * (norm_bound(law, i * order) ** i if i else 1)
        for i, c in enumerate(polynomial.coeffs())
    )
    return sum(terms, arb(0))


def _bits(x: arb) -> int:
    return max(log2_size(x.upper()), 0)
