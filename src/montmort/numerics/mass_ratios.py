"""The run of masses that leads away from a point, relative to the mass at that point."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import count, repeat
from operator import mul
from typing import Any, NamedTuple

from flint import arb, arb_series, fmpq

from montmort.real import extra_precision, to_ball


class Steps(NamedTuple):
    """Masses with f(t + 1)/f(t) = factor·∏(c + s·t)/∏(c + s·t), over (c, s) `above` and `below`.

    Each s is 1 or -1. At most two of the c are not whole.
    """

    factor: Fraction
    above: Sequence[tuple[int | Fraction, int]]
    below: Sequence[tuple[int | Fraction, int]]


class MassRatios(NamedTuple):
    """f(t) = xᵗ · ∏ a!/(a + t)! · ∏ b!/(b - t)!, over a in `rising` and b in `falling`.

    x is top/bottom. f(0) = 1, and f is log-concave in real t, since log Γ is convex.
    """

    top: int
    bottom: int
    rising: tuple[int, ...]
    falling: tuple[int, ...]

    def reverse(self) -> "MassRatios":
        """f(-t)."""
        return MassRatios(self.bottom, self.top, self.falling, self.rising)

    def steps(self) -> float:
        """The last t at which f(t) is not 0."""
        return min(self.falling, default=math.inf)

    def ratios(self) -> Iterator[tuple[int, int]]:
        """f(t + 1)/f(t) for t = 0, 1, ..., as numerators and denominators."""
        tops: Iterable[int] = repeat(self.top)
        bottoms: Iterable[int] = repeat(self.bottom)
        # The constants go into the steps of the first counts, which saves a product for each term.
        for place, b in enumerate(self.falling):
            tops = map(mul, tops, range(b, 0, -1)) if place else range(self.top * b, 0, -self.top)
        for place, a in enumerate(self.rising):
            step = self.bottom
            bottoms = map(mul, bottoms, count(a + 1)) if place else count(step * (a + 1), step)
        return zip(tops, bottoms, strict=False)

    def as_steps(self) -> Steps:
        above, below = [(b, -1) for b in self.falling], [(a + 1, 1) for a in self.rising]
        return Steps(Fraction(self.top, self.bottom), above, below)

    def decay(self) -> float:
        """-log f(1), roughly."""
        top, bottom = next(self.ratios())
        if bottom < 2 * top:
            return math.log1p((bottom - top) / top)
        return math.log(bottom) - math.log(top)

    def curvature(self) -> float:
        """-(log f)″(0), roughly: the reciprocal of the local variance."""
        return sum([1 / (c + 1) for c in self.rising + self.falling])

    def least_argument(self) -> int:
        """c, the distance to the nearest pole of log f, and so its series' radius."""
        return min(self.rising + self.falling) + 1

    def log_series(self, size: int, known: int) -> list[arb]:
        """So many Taylor coefficients g_j of log f, within `series_length`. The first is unused.

        Those after the first `known` are not computed, but enclosed by |g_j| ≤ |g₂|/cʲ⁻², which
        `wide_tail` shows.
        """
        least, needed = self.least_argument(), max(min(known, size), 3)
        series = arb_series([0, arb(fmpq(self.top, self.bottom)).log()], prec=needed)
        for sign, arguments in ((1, self.rising), (-1, self.falling)):
            for c in arguments:
                series -= arb_series([c + 1, sign], prec=needed).lgamma()
        found = [series[j] for j in range(needed)]
        bound = arb(0, found[2].abs_upper()) / arb(least) ** (needed - 3)
        return found + [bound := bound / least for _ in range(needed, size)]

    def offset_at(self, score: Any) -> Any:
        """Roughly, the t at which the cdf is that of a normal `score`, if f starts at the mode.

        This is Cornish and Fisher's expansion, and its ceiling is nearly always the quantile.
        """
        variance, skew = 1 / self.curvature(), 0.0
        for sign, counts in ((1, self.rising), (-1, self.falling)):
            for c in counts:
                skew += sign * (variance / (c + 1)) ** 2
        level = -self.decay() * variance if self.steps() else 0.0
        return level + math.sqrt(variance) * score + skew * (score * score + 2) / 6


class WaitRatios(NamedTuple):
    """f(t) = xᵗ·Γ(c + d + t)/Γ(c + t) over its value at 0, for d > 0, as in a negative binomial.

    For j ≥ 2, the j-th coefficient of log f has the size ∫ ζ(j + 1, y) dy from c to c + d, and
    there ζ(j + 2, y) ≤ ζ(j + 1, y)/c. So, as for `MassRatios`, whose methods these are, f is
    log-concave and |g_j| ≤ |g₂|/cʲ⁻².
    """

    x: Fraction
    c: int
    d: Fraction

    def curvature(self) -> float:
        return float(self.d / (self.c * (self.c + self.d)))

    def least_argument(self) -> int:
        return self.c

    def log_series(self, size: int, known: int) -> list[arb]:
        with extra_precision(self.c.bit_length()):  # The two log gammas all but cancel.
            series = arb_series([0, to_ball(self.x).log()], prec=size)
            series += arb_series([to_ball(self.c + self.d), 1], prec=size).lgamma()
            series -= arb_series([self.c, 1], prec=size).lgamma()
        return [series[j] for j in range(size)]


LogConcave = MassRatios | WaitRatios
