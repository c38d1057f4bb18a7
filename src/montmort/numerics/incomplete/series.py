"""Sums 1 + r₀ + r₀r₁ + ..., in which the top and the bottom of rₖ are both linear in k."""

import math
from itertools import count
from typing import Any, NamedTuple

from flint import arb, ctx, fmpz

_GUARD_BITS = 40
_NEGLIGIBLE = 1 << 30


class Series(NamedTuple):
    """rₖ = (top + k·top_step)/(bottom + k·bottom_step), with top_step < bottom_step.

    It must be one of the series in `bells`. For each of them, what is left from the n-th term on
    is at most that term over 1 - ρ, if ρ < 1. Here ρ is the greatest of 0, top_step/bottom_step,
    and the top of rₙ over the bottom of rₙ₋₁.
    """

    top: int
    top_step: int
    bottom: int
    bottom_step: int

    def length(self, nats: float) -> float:
        """About how many terms it takes them to fall by so many `nats`; 0 if they fall by half."""
        top, top_step, bottom, bottom_step = self
        if not bottom // 2 < top <= bottom:
            return 0
        decay = math.log1p((bottom - top) / top)
        bend = max(bottom_step / bottom - top_step / top, 0)
        return 2 * nats / (decay + math.sqrt(decay**2 + 2 * bend * nats) + 1e-300)

    def useful_terms(self) -> int | None:
        """How many ratios come before the first below -1. None if the series converges or ends."""
        top, top_step, bottom, bottom_step = self
        if top_step >= -bottom_step or (top >= 0 and top % top_step == 0):
            return None
        return (top + bottom) // -(top_step + bottom_step) + 1

    def total(self) -> arb:
        """The sum at the working precision, or a wider ball if the useful terms run out.

        Terms are integers in fixed point, and each division errs by under one unit. The error made
        in term j is t_k/t_j units by term k. The terms rise in size, if at all, only at first and
        while all are positive, so that is at most max(1, |t_k|). Over n terms with the sum S, it
        comes to under n(n + S) units.
        """
        top, top_step, bottom, bottom_step = self
        scale, useful = ctx.prec + _GUARD_BITS, self.useful_terms()
        term: Any = 1 << scale if scale < 2000 else fmpz(1) << scale
        total = 0
        for n in count(1) if useful is None else range(1, max(useful, 1) + 1):  # noqa: B007
            total += term
            term = term * top // bottom
            top += top_step
            bottom += bottom_step
            if -_NEGLIGIBLE < term < _NEGLIGIBLE:
                break
        bottom -= bottom_step
        if top >= bottom:
            return arb.nan()
        repeats = max(bottom // (bottom - top), bottom_step // (bottom_step - top_step)) + 1
        error = n * (n + 2 * (abs(total) >> scale) + 3) + (abs(term) + n) * repeats
        return arb((total, -scale), (error, -scale))
