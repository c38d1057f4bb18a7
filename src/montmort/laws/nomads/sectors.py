"""Integrate the Fourier series of the density over wedges, in closed form.

Seen from the origin, the upper half of the box is three triangles: towards its right side, its top
and its left side. A box far from the origin needs only the first, cut to a trapezium. In each, the
mass below a slope is a power series in that slope. So the law's cdf is a few polynomials, whose
distance from the truth is bounded everywhere.
"""

import itertools
import math
import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from flint import acb, arb, arb_mat, arb_poly, fmpq

from montmort.laws.base.record import cached
from montmort.laws.nomads.bounds import MAX_WAVES, Plan
from montmort.laws.nomads.model import Doubles, Model
from montmort.laws.nomads.tribe import characteristic, taylor_terms
from montmort.numerics.balls import within
from montmort.real import extra_precision, working_precision

if TYPE_CHECKING:
    from montmort.laws.nomads.panels import PanelTable


class Sector(NamedTuple):
    """The cdf at the angle x, as a polynomial in s = tan(x - quarter·π/2), from `start` to `stop`.

    It stands for a function whose nth derivative is at most steepness·rateⁿ⁻¹.
    """

    quarter: int
    start: fmpq
    stop: fmpq
    cdf: arb_poly
    steepness: arb
    rate: arb

    def angle(self, slope: fmpq) -> arb:
        return arb(slope).atan() + self.quarter * arb.pi() / 2


class Vote(Model):
    """The law of the distance, to within `error`."""

    def __init__(self, plan: Plan) -> None:
        tribe, bits, left, right, height, x_waves, y_waves = plan
        x_rate = 2 * math.pi * x_waves * float(right / (right - left))
        phase = max(math.pi * y_waves, x_rate if left < 0 else 0)
        self.precision = bits + tribe.guard_bits + math.ceil(1.5 * phase)
        self.error = arb((1, -bits))
        self.sectors: list[Sector] = []
        self._bits, self._half_area = bits + 16, (right - left) * height
        # The followers' series, like ours, cancels, and so needs its frequencies to more bits.
        with working_precision(2 * self.precision):
            xs = [2 * j * arb.pi() / (right - left) for j in range(x_waves)]
            ys = [k * arb.pi() / height for k in range(y_waves)]
        with working_precision(bits + tribe.guard_bits):
            cosines, sines = self._density(characteristic(tribe, xs, ys))
        with working_precision(self.precision):
            zero = fmpq(0)
            self._add(0, zero, height / right, (max(left, zero), right), xs, ys, [[cosines, sines]])
            if left < 0:
                turned = [[cosines.transpose()], [-sines.transpose()]]
                self._add(1, -right / height, -left / height, (zero, height), ys, xs, turned)
                self._add(2, height / left, zero, (zero, -left), xs, ys, [[cosines, -sines]])

    def ccdf(self, distance: arb) -> arb:
        with working_precision(self.precision):
            angle = 2 * (distance / 2).asin()
            cdf = arb(0)
            for sector in self.sectors:
                first, last = sector.angle(sector.start), sector.angle(sector.stop)
                if not angle < first:
                    slope = (angle.min(last) - sector.quarter * arb.pi() / 2).tan()
                    cdf = sector.cdf(slope) if angle > first else cdf.union(sector.cdf(slope))
            return 1 - cdf + within(self.error)

    def moment(self, order: int) -> arb:
        """E D or E D², as the integral of the ccdf against D = 2 sin(x/2) or D² = 2 - 2 cos x."""
        with working_precision(self.precision):
            total = sum(_integral(sector, order) for sector in self.sectors)
            return 2 * (total.imag if order == 1 else -total.real) + within(self.error * 2**order)

    def doubles(self, distances: Doubles, upper: bool) -> tuple[Doubles, Doubles]:
        return self._table(distances, upper)

    @property
    def doubles_error(self) -> float:
        return self._table.error

    @cached
    def _table(self) -> "PanelTable":
        from montmort.laws.nomads.panels import PanelTable

        with working_precision(self.precision):
            return PanelTable(self.sectors, self.error)

    def _density(self, grid: list[list[acb]]) -> tuple[arb_mat, arb_mat]:
        """Twice the density is `_unit`·Σ (cosines·cos(w_x·x) + sines·sin(w_x·x))·cos(w_y·y).

        The coefficients are rounded to whole numbers. The power series would magnify any radius,
        and Arb multiplies matrices fastest when their entries are short and share a scale.
        """
        scale = 2 ** (self._bits + MAX_WAVES.bit_length())
        terms = [
            [value * ((1 + (j > 0)) * (1 + (k > 0)) * scale) for k, value in enumerate(row)]
            for j, row in enumerate(grid)
        ]
        cosines = arb_mat([[value.real.mid().floor() for value in row] for row in terms]).mid()
        sines = arb_mat([[value.imag.mid().floor() for value in row] for row in terms]).mid()
        rounded = list(map(acb, cosines.entries(), sines.entries()))
        moved = map(operator.sub, itertools.chain(*terms), rounded)
        self.error += sum(map(acb.abs_upper, moved)) / scale
        self._unit = 1 / (scale * self._half_area)
        self._peak = sum(map(acb.abs_upper, rounded)) * self._unit
        return cosines, sines

    def _add(
        self,
        quarter: int,
        start: fmpq,
        stop: fmpq,
        span: tuple[fmpq, fmpq],
        along: Sequence[arb],
        across: Sequence[arb],
        blocks: list[list[arb_mat]],
    ) -> None:
        """Add the sector in which u runs over `span`, and v = s·u across it.

        blocks[i][j] holds the coefficients of a wave in v times a wave in u, where an index of 0
        means cosines and 1 sines. The wave in v is expanded by Taylor's theorem.
        """
        near, far = span
        steepness, rate = self._peak * arb(far * (far - near)), across[-1] * far
        widest = max(-start, stop)
        terms = taylor_terms(rate * widest, self._bits)
        moments = [_wave_moments(w * far, arb(near / far), terms, rate * widest) for w in along]
        slope = [arb(0)] * terms  # The derivative of the cdf.
        for parity, matrices in enumerate(blocks):
            orders = range(parity, terms, 2)
            parts = [
                arb_mat([[getattr(row[n], part) for row in moments] for n in orders]) * matrix
                for part, matrix in zip(("real", "imag"), matrices, strict=False)
            ]
            # The frequencies across are the whole multiples k of the first.
            powers = [arb(k**parity) for k in range(len(across))]
            for n, row in zip(orders, sum(parts[1:], parts[0]).tolist(), strict=True):
                total = sum(map(operator.mul, row, powers))
                powers = [power * (k * k) for k, power in enumerate(powers)]
                slope[n] = total * (-1) ** (n // 2) * (across[1] * far) ** n / arb.fac_ui(n)
        mass = arb_poly(slope).integral() * (far**2 * self._unit)
        below = self.sectors[-1].cdf(self.sectors[-1].stop) if self.sectors else 0
        self.error += 2 * steepness * widest * (rate * widest) ** terms / arb.fac_ui(terms + 1)
        self.sectors.append(
            Sector(quarter, start, stop, mass + (below - mass(start)), steepness, rate)
        )


def _wave_moments(z: arb, near: arb, terms: int, phase: arb) -> list[acb]:
    """∫ uⁿ⁺¹·exp(izu) du from `near` to 1, for each n below `terms`.

    By parts, iz·Iₙ + n·Iₙ₋₁ is known. Iₙ will be weighted by up to phaseⁿ/n!, so the recurrence
    loses nothing upwards if z > phase, and otherwise downwards, even from a start of 0 ± 1.
    """
    iz = acb(0, z)
    outer, inner = iz.exp(), (iz * near).exp()
    ends = [outer - inner] + [outer] * terms
    if not near.is_zero():
        for n in range(1, terms + 1):
            inner *= near
            ends[n] = outer - inner
    if z > phase:
        moments = [ends[0] / iz]
        for n in range(1, terms + 1):
            moments.append((ends[n] - n * moments[-1]) / iz)
        return moments[1:]
    moments = [acb(arb(0, 1), arb(0, 1))]
    for n in range(terms, 1, -1):
        moments.append((ends[n] - iz * moments[-1]) / n)
    return moments[::-1]


def _integral(sector: Sector, order: int) -> acb:
    """∫ (1 - cdf) dE over the sector, for E = exp(iνx) and ν = order/2.

    As (1 + s²)E' = iνE, the integrals μₙ = ∫ sⁿ dE have a recurrence. It does not shrink its errors
    as sⁿ shrinks, so a narrow sector needs more bits. For μ₁, s = -i(1 - 2/(1 + E^(2/ν))) once E is
    measured from the sector's axis, and that goes into partial fractions.
    """
    coefficients = (1 - sector.cdf).coeffs()
    narrowness = max(0.0, -math.log2(float(max(-sector.start, sector.stop))))
    with extra_precision(math.ceil(len(coefficients) * narrowness)):
        start, stop, i_nu = arb(sector.start), arb(sector.stop), acb(0, order / 2)
        low, high = (i_nu * start.atan()).exp(), (i_nu * stop.atan()).exp()
        poles = [acb(fmpq((2 * j + 1) * order, 4)).exp_pi_i() for j in range(4 // order)]
        logs = sum(pole * ((1 - high / pole).log() - (1 - low / pole).log()) for pole in poles)
        moments = [high - low, -acb(0, 1) * (high - low + logs * order / 2)]
        for n in range(1, len(coefficients) - 1):
            low, high = low * start, high * stop
            moments.append(i_nu * (high - low - moments[n]) / n - moments[n - 1])
        total = sum((c * moment for c, moment in zip(coefficients, moments, strict=True)), acb(0))
        return total * (i_nu * sector.angle(fmpq(0))).exp()


vote = lru_cache(maxsize=32)(Vote)
