"""The gamma and beta laws as laws of u = log v, where v is the gamma variable or the beta odds.

In u, both have a density f = exp(g) whose logarithm is concave for every shape, and satisfies

    |g‴| ≤ |g″|    wherever |Im u| ≤ π/2.

For the gamma law g″ = g‴ = -v. For the beta law g‴ = -tanh(u/2)·g″. The other modules here rest on
those two facts alone. Parameters are whole numbers over one `unit`, so that they hash quickly.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from montmort.numerics.incomplete.series import Series
from montmort.real import working_precision


class GammaBell(NamedTuple):
    """f = vᵃe⁻ᵛ/Γ(a)."""

    a: int
    unit: int

    def mode(self) -> tuple[int, int]:
        return self.a, self.unit

    def size_bits(self, log2_point: int) -> int:
        """About the bits before the point in the terms of g, at a v of about 2^log2_point."""
        return max((self.a * (abs(log2_point) + 256) // self.unit).bit_length(), log2_point)

    def log_density(self, v: arb) -> arb:
        return self.a * v.log() / self.unit - v - _log_gammas((self.a,), self.unit)

    def slope_and_bend(self, v: arb) -> tuple[arb, arb]:
        """g′ and -g″."""
        return arb(self.a) / self.unit - v, v

    def curved_part(self, v: Any) -> Any:
        """g, but for a linear function of u. v may be a series."""
        return -v

    def series(self, p: int, q: int, upper: bool) -> tuple[fmpq, Series]:
        """The tail at v = p/q is f(v) times this factor, times the sum of the series.

        Below v, the ratios are v/(a + 1 + k), which fall. Above it, integration by parts gives the
        ratios (a - 1 - k)/v, and leaves the n-th term times Γ(s, v)/(vˢ⁻¹e⁻ᵛ), with s = a - n.
        Since (1 + t/v)ˢ⁻¹ ≤ exp(t·max(s - 1, 0)/v), that is between 0 and 1/(1 - ρ).
        """
        a, unit = self
        if upper:
            return fmpq(q, p), Series((a - unit) * q, -unit * q, p * unit, 0)
        return fmpq(unit, a), Series(p * unit, 0, (a + unit) * q, unit * q)


class BetaBell(NamedTuple):
    """f = vᵃ/((1 + v)ᵃ⁺ᵇ·B(a, b)), where v = x/(1 - x)."""

    a: int
    b: int
    unit: int

    def mode(self) -> tuple[int, int]:
        return self.a, self.b

    def size_bits(self, log2_point: int) -> int:
        return ((self.a + self.b) * (abs(log2_point) + 256) // self.unit).bit_length()

    def log_density(self, v: arb) -> arb:
        a, b, unit = self
        return (a * v.log() - (a + b) * v.log1p()) / unit - _log_gammas((a, b), unit)

    def slope_and_bend(self, v: arb) -> tuple[arb, arb]:
        a, b, unit = self
        below = unit * (1 + v)
        return (a - b * v) / below, (a + b) * v / (below * (1 + v))

    def curved_part(self, v: Any) -> Any:
        return (1 + v).log() * (arb(-self.a - self.b) / self.unit)

    def series(self, p: int, q: int, upper: bool) -> tuple[fmpq, Series]:
        """As for the gamma law. The tail above v is that below 1/v, with a and b swapped.

        The usual series (DLMF 8.17.8) has the ratios x(a + b + k)/(a + 1 + k), which move steadily
        towards x. It is slow near x = 1. There, integration by parts gives the ratios
        v(b - 1 - k)/(a + 1 + k). With c = a + n and d = b - n, it leaves the n-th term times the
        mean of ((1 - t)/(1 - x))ᵈ⁻¹ under the density c·tᶜ⁻¹/xᶜ on (0, x). Since (1 - t)/(1 - x) is
        between 1 and (x/t)ᵛ, that is between 0 and 1/(1 - ρ).
        """
        a, b, unit = self
        if upper:
            a, b, p, q = b, a, q, p
        if p > 2 * q or (b % unit == 0 and b < unit * ctx.prec // 2):
            series = Series((b - unit) * p, -unit * p, (a + unit) * q, unit * q)
            return fmpq(unit * (p + q), a * q), series
        return fmpq(unit, a), Series((a + b) * p, unit * p, (a + unit) * (p + q), unit * (p + q))


Bell = GammaBell | BetaBell


def _log_gammas(shapes: tuple[int, ...], unit: int) -> arb:
    """log Γ(a) or log B(a, b), at a precision that is rounded up to be found again often."""
    return _remembered(shapes, unit, ctx.prec | 63)


@lru_cache(256)
def _remembered(shapes: tuple[int, ...], unit: int, bits: int) -> arb:
    with working_precision(bits):
        total = (arb(shapes[0]) / unit).lgamma()
        if len(shapes) == 2:
            total += (arb(shapes[1]) / unit).lgamma() - (arb(sum(shapes)) / unit).lgamma()
        return total
