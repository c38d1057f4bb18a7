"""Closed forms, where the heading is that of one vote: normal with some chance, or else uniform.

A tribe in which nobody is informed has no preferred direction, and so is the uniform case.
"""

import math

from flint import acb, arb, ctx

from montmort.laws.nomads.model import ROUNDING, Doubles, Model
from montmort.laws.nomads.tribe import Tribe
from montmort.numerics.balls import within
from montmort.real import to_ball


class OneVote(Model):
    """The normal angle wraps round the circle. Each sum over its turns alternates and falls."""

    doubles_error = 1e-12  # At the widest noise, the sizes in `doubles` sum to under 30.

    def __init__(self, tribe: Tribe) -> None:
        self._tribe = tribe
        self._chance = tribe.informed

    def ccdf(self, distance: arb) -> arb:
        uniform = 2 * (distance / 2).acos() / arb.pi()
        if not self._chance:
            return uniform
        angle, scale = 2 * (distance / 2).asin(), self._tribe.noise * arb(2).sqrt()
        *turns, last = (2 * arb.pi() * j for j in self._turns(ctx.prec))
        normal = (angle / scale).erfc() + within(((last - angle) / scale).erfc())
        for turn in turns:
            normal += ((turn + angle) / scale).erfc() - ((turn - angle) / scale).erfc()
        return self._mix(normal, uniform)

    def moment(self, order: int) -> arb:
        uniform = 4 / arb.pi() if order == 1 else arb(2)
        if not self._chance:
            return uniform
        variance, scale = self._tribe.noise**2, self._tribe.noise * arb(2).sqrt()
        if order == 2:
            return self._mix(-2 * (-variance / 2).expm1(), uniform)

        def beyond(start: arb) -> arb:
            """E[2 sin(|θ|/2); |θ| > start]. The sine changes sign at each turn."""
            return 2 * (-variance / 8).exp() * (acb(start, -variance / 2) / scale).erfc().imag

        *turns, last = (2 * arb.pi() * j for j in self._turns(ctx.prec))
        normal = beyond(arb(0)) + within(4 * (last / scale).erfc())
        for j, turn in enumerate(turns, 1):
            normal += 2 * (-1) ** j * beyond(turn)
        return self._mix(normal, uniform)

    def iccdf(self, q: arb) -> arb:
        return super().iccdf(q) if self._chance else 2 * (q / 2).cos_pi()

    def doubles(self, distances: Doubles, upper: bool) -> tuple[Doubles, Doubles]:
        """erfc(z) magnifies the 16 units of error in z by under 2(1 + z²), and adds about as many.

        The turns left out come to less than 2⁻⁶⁴ of the first.
        """
        import numpy as np
        from scipy.special import erf, erfc

        angles = 2 * np.arcsin(distances / 2)
        uniform = (2 * np.arccos(distances / 2) if upper else angles) / math.pi
        values = size = float(1 - self._chance) * uniform
        if self._chance:
            scale = math.radians(self._tribe.noise_degrees) * math.sqrt(2)
            z = angles / scale
            normal = erfc(z) if upper else erf(z)
            sizes = normal * (1 + upper * z * z)
            for j in self._turns(64):
                for sign in (1, -1):
                    z = (math.tau * j + sign * angles) / scale
                    term = erfc(z)
                    normal = normal + (sign if upper else -sign) * term
                    sizes = sizes + term * (1 + z * z)
            values, size = values + float(self._chance) * normal, size + float(self._chance) * sizes
        return values, ROUNDING * size + 1e-300

    def _turns(self, bits: int) -> range:
        noise = math.radians(self._tribe.noise_degrees)
        return range(1, 4 + int(noise * math.sqrt(2 * bits * math.log(2)) / math.tau))

    def _mix(self, normal: arb, uniform: arb) -> arb:
        return to_ball(self._chance) * normal + to_ball(1 - self._chance) * uniform
