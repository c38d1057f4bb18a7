"""The sectors' polynomials, cut into panels short enough to evaluate in doubles."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb, arb_mat
from scipy.interpolate import PPoly

from montmort.laws.nomads.model import ROUNDING, Doubles
from montmort.real import working_precision

if TYPE_CHECKING:
    from montmort.laws.nomads.sectors import Sector

_NODES = 26
_PANEL_PHASE = 4
_LEBESGUE = 4  # At least 1 + (2/π)·ln 25, which bounds the Lebesgue constant of these nodes.


class PanelTable:
    """The cdf or the ccdf in doubles, with a bound on each entry's error. None is above `error`."""

    def __init__(self, sectors: Sequence["Sector"], error: arb) -> None:
        self._borders = [float(2 * (s.angle(s.start) / 2).sin()) for s in sectors[1:]]
        self._panels = [_Panels(sector, error) for sector in sectors]
        self.error = max(panels.error for panels in self._panels)

    def __call__(self, distances: Doubles, upper: bool) -> tuple[Doubles, Doubles]:
        values, errors = np.empty_like(distances), np.empty_like(distances)
        places = np.searchsorted(self._borders, distances, side="right")
        for place, panels in enumerate(self._panels):
            inside = places == place
            values[inside], errors[inside] = panels(2 * np.arcsin(distances[inside] / 2), upper)
        return values, errors


class _Panels:
    """One sector's cdf, interpolated at Chebyshev–Lobatto nodes at the working precision.

    On a panel of width h, interpolation at n such nodes errs by at most 4(h/4)ⁿ/n! times the nth
    derivative. Then comes rounding, in Σ aⱼtʲ for t from 0 to 1, whose gradient is at most
    g = Σ j|aⱼ|. The sum errs by 2n + 1 units of Σ|aⱼ|tʲ ≤ |value| + 2gt, and t by 20 units of
    `_reach`, which is at least t.
    """

    def __init__(self, sector: "Sector", error: arb) -> None:
        nodes, fit = _interpolation()
        count = math.ceil(float(sector.rate * (sector.stop - sector.start)) / _PANEL_PHASE)
        width = (sector.stop - sector.start) / count
        starts = [sector.start + width * i for i in range(count)]
        values = arb_mat([[sector.cdf(s + width * node) for node in nodes] for s in starts])
        balls = (values.mid() * fit).tolist()
        lower = np.array([[float(a) for a in row] for row in balls])
        upper = -lower
        upper[:, 0] = [float(1 - row[0]) for row in balls]
        self._tails = [PPoly(tail.T[::-1], np.arange(count + 1)) for tail in (lower, upper)]
        self._gradients = np.abs(lower) @ np.arange(_NODES)
        self._start, self._stop, self._width = map(float, (sector.start, sector.stop, width))
        self._axis = sector.quarter * math.pi / 2

        derivative = sector.steepness * sector.rate ** (_NODES - 1)
        floor = 4 * derivative * (width / 4) ** _NODES / arb.fac_ui(_NODES)
        floor += _LEBESGUE * (error + max(value.rad() for value in values.entries()))
        self._floor = float((floor + max(sum(a.rad() for a in row) for row in balls)).upper())
        reach = self._reach(self._axis + math.atan(self._stop), max(-self._start, self._stop))
        self.error = float(self._floor + ROUNDING * (2 + self._gradients.max() * reach))

    def __call__(self, angles: Doubles, upper: bool) -> tuple[Doubles, Doubles]:
        turns = np.clip(angles - self._axis, math.atan(self._start), math.atan(self._stop))
        slopes = np.tan(turns)
        places = (slopes - self._start) / self._width
        values = self._tails[upper](places)
        gradients = self._gradients.take(places.astype(int), mode="clip")
        reach = self._reach(self._axis + turns, slopes)
        return values, self._floor + ROUNDING * (abs(values) + gradients * reach)

    def _reach(self, angle: Any, slope: Any) -> Any:
        """The size, in panels, of all that is rounded on the way from a distance to its place."""
        return (angle * (1 + slope**2) + abs(slope) - self._start) / self._width


@cache
def _interpolation() -> tuple[list[arb], arb_mat]:
    """The nodes, and the matrix from values to coefficients, whose inversion loses 300 bits."""
    with working_precision(2048):
        nodes = [(arb(j) / (2 * _NODES - 2)).sin_pi() ** 2 for j in range(_NODES)]
        return nodes, arb_mat([[node**n for node in nodes] for n in range(_NODES)]).inv()
