"""A continuous law as a target, rounded as its samples were.

It is cut at the midpoints of the samples' grid. A sample then falls in the same cell as the real
number that it came from, so the cells' masses are exact however coarse the grid. When the grid is
read from the samples, every grid that could have been read takes its own share of the false-alarm
rate: an alarm under one of them is an alarm of that one fixed test, applied to the real numbers.
"""

import math
from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from montmort.testing.samples.grid import DOUBLE, SINGLE, Grid, grid_of
from montmort.testing.samples.tally import Tally, Values
from montmort.testing.statistics.bounds import TINY, Floats
from montmort.testing.targets.edges import edges_and_quartiles
from montmort.testing.targets.target import LEVELS, Target, spelled

_LARGEST = float(np.finfo(float).max)
_UNIFORM_STEP = 1e-9  # many samplers start from a uniform of only 31 or 32 bits
_LEAST_ATOM = 2.0**-24  # and some from a float32, whose every value has this chance
_FINE = 1e-5  # of a cell's width: a finer step is allowed for, and the edge stays where it is
# Steps, in interquartile ranges. Past these, samples pass only if their decimals are stated; only
# if their format is stated too; and not at all.
_DOUBTFUL, _COARSE, _BLIND = 1 / 8, 1.5, 4


class Curve(NamedTuple):
    """A law's name and support, its cdf with a bound on the error, and its log density or None."""

    name: str
    support: tuple[float, float]
    cdf: Callable[[Floats], Any]
    cdf_error: float
    log_density: Callable[[Floats], Any]


class Continuous(Target):
    """`loc`, `scale` and `rough_cdf` only say where to cut."""

    discrete = False
    rounded = True
    is_exact = False
    epsilon = DOUBLE

    def __init__(
        self,
        curve: Curve,
        loc: float = 0.0,
        scale: float = 1.0,
        rough_cdf: Callable[[Floats], Any] | None = None,
    ) -> None:
        self.name, self.support, self._curve = curve.name, curve.support, curve
        tail = max(LEVELS[0], curve.cdf_error)
        self._natural, self.quartiles = edges_and_quartiles(
            rough_cdf or curve.cdf, curve.support, loc, scale, tail
        )
        self.points, self.grid, self._noise = np.append(self._natural, math.inf), Grid(), 0.0
        self._spread = max(float(np.ptp(self.quartiles)), TINY)
        # A sample made as `low + x` is as coarse as `low`, even where the sum is near 0.
        low, span = curve.support[0], self._natural[-1] - self._natural[0]
        self._origin = min(abs(low), span) if math.isfinite(low) else 0.0
        self._on_grid = lru_cache(maxsize=16)(self._rounded_to)

    def suited(self, found: Tally, precision: Any) -> "Continuous":
        return self._on_grid(grid_of(found, precision), precision is not None)

    def with_noise(self, noise: float) -> "Continuous":
        """For values that are each within `noise` of a sample of the law."""
        target = self._copy()
        target._noise = noise
        if noise > self._spread * _DOUBTFUL:
            target.refusal = "the samples are rounded too coarsely to test how they go together"
        return target

    def tails(self, edges: Values) -> tuple[Floats, Floats, float]:
        with np.errstate(all="ignore"):
            below = np.clip(self._curve.cdf(edges.astype(np.float64)), 0, 1)
        return below, 1 - below, self._curve.cdf_error + _UNIFORM_STEP + 2 * self.epsilon

    def around(self, edges: Values) -> tuple[Values, Values]:
        edges = edges.astype(np.float64)
        finite = np.clip(edges, -_LARGEST / 2, _LARGEST / 2)
        reach = np.where(
            self.grid.midpoints(finite) == finite, self.grid.blur(finite), self.grid.reach(finite)
        )
        return self._widened(edges, reach)

    def spelled_point(self, at: int) -> str:
        """No sample is within half a step of a midpoint, so its further digits say nothing."""
        point = float(self.points[at])
        step = float(self.grid.steps(point)) if math.isfinite(point) else 0
        return spelled(
            round(point, 1 - math.floor(math.log10(step))) if step > 1e-13 * abs(point) else point
        )

    def edges_near(self, values: Floats) -> Floats:
        return np.unique(self.grid.midpoints(values))

    def sources(self, values: Values) -> list[Values]:
        values = values.astype(np.float64)
        finite = np.clip(values, -_LARGEST / 2, _LARGEST / 2)
        return [values, *self._widened(values, self.grid.reach(finite))]

    def masses(self, values: Values) -> Floats:
        (left, _, error), (right, _, _) = map(self.tails, self.sources(values)[1:])
        return np.nan_to_num(abs(right - left), nan=1.0) + max(2 * error, _LEAST_ATOM)

    def coarsest_mass(self, value: float) -> float:
        """At least the chance of this value, under any rounding with which samples could pass."""
        reach = _COARSE * self._spread / 2
        if self.grid.stated:
            reach = max(reach, float(self.grid.stated.steps(value)) / 2)
        left, right = self._widened(np.array([value]), np.array([reach]))
        below, _, error = self.tails(np.append(left, right))
        return min(float(np.ptp(below)) + 2 * error, 1.0)

    def log_density(self, values: Values) -> Floats | None:
        logs = self._curve.log_density(values)
        return None if logs is None else np.asarray(logs, float)

    def impossible(self, values: Values) -> Values:
        _, (low, _), (_, high) = self.sources(np.array(self.support))
        values = values.astype(np.float64, copy=False)
        mask: Values = (values < low) | (values > high)
        if (infinite := np.isinf(values)).any():
            # Infinity is what a heavy tail overflows to, and a fault of any other.
            bulk = max(math.sqrt(self._largest), min(self._largest, 3e4))
            mask |= infinite & (abs(self._natural).max() < bulk)
        return mask

    @property
    def _largest(self) -> float:
        formats = self.grid.formats if self.grid.overflows else ()
        return min((each.largest for each in formats), default=_LARGEST)

    def _copy(self) -> "Continuous":
        twin = copy(self)
        vars(twin).pop("cells", None)
        return twin

    def _widened(self, points: Floats, reach: Floats) -> tuple[Floats, Floats]:
        """Arithmetic adds a few units in the last place, which matter beside a pole or an end."""
        size = np.minimum(abs(points), _LARGEST / 2)
        ends = [end for end in self.support if math.isfinite(end)]
        is_near = np.any(
            [0 * size > 0, *(abs(points - end) <= 64 * self.epsilon * size for end in ends)], axis=0
        )
        reach = (
            reach
            + self._noise
            + 4 * DOUBLE * size
            + 2 * self.epsilon * (self._origin + is_near * size)
        )
        reach = reach + (SINGLE.least_normal if self.grid.formats else 2.0**-1022)
        # All that is past the largest float overflows to infinity.
        return np.minimum(points - reach, self._largest), np.maximum(points + reach, -self._largest)

    def _edges_on(self, grid: Grid) -> Floats:
        edges = self._natural
        widths = np.gradient(edges) if len(edges) > 1 else 0
        return np.unique(np.where(grid.steps(edges) > _FINE * widths, grid.midpoints(edges), edges))

    def _rounded_to(self, grid: Grid, is_stated: bool) -> "Continuous":
        target, quartiles = self._copy(), self.quartiles
        target.grid = grid
        target.epsilon = SINGLE.epsilon if grid.formats else DOUBLE
        target.points = np.append(self._edges_on(grid), math.inf)
        target.share = 1 / 4 if is_stated else self._share(grid, target.edges)
        typical = float(abs(quartiles).max())
        blamed = grid.own if grid.own.steps(typical) > self._spread * _BLIND else grid
        step, name = float(blamed.steps(typical)), blamed.name(typical)
        shown = np.append(quartiles, self._natural[grid.steps(self._natural) > 1e-20][:1])
        coarseness = grid.steps(shown) / (abs(shown) + self._spread * _FINE)
        if coarseness.max() > 16 * DOUBLE:
            at = typical if grid.binary_steps(typical) > _FINE * self._spread else min(abs(shown))
            target.allowance = f"the samples are rounded to {grid.name(at)}, which was allowed for"
        if step > self._spread * _DOUBTFUL and name:
            target.suspicion = (
                f"the samples all fit a rounding to {name}, which is coarse for this continuous law"
            )
        is_binary = step == grid.binary_steps(typical)
        is_known = is_stated or step == grid.own.steps(typical)
        if step > self._spread * _BLIND:
            target.refusal = (
                f"rounding to {name} is too coarse to show anything of {self.name}: the step is "
                f"{step:.3g}, and the middle half of the law spans {self._spread:.3g}"
            )
        elif step > self._spread * (_COARSE if is_binary else _DOUBTFUL) and not is_known:
            precision = repr(name) if is_binary else f"{step:g}"
            target.refusal = (
                f"the samples fit {self.name} only if they were rounded to {name}, which is "
                f"coarse for that law; if that is meant, say so with precision={precision}"
            )
        return target

    def _share(self, grid: Grid, edges: Floats) -> float:
        """A half for the edges that the samples' own type gives, and the rest among all others.

        There are 32 choices of formats and flags, and 16 of digits. The steps are the powers of
        ten, where the kth on either side of the law's spread takes 1/((k + 1)(k + 2)) of a quarter.
        """
        if not grid.overflows and np.array_equal(edges, self._edges_on(grid.own)):
            return 1 / 2
        if np.array_equal(edges, self._edges_on(Grid(grid.formats))):
            return 1 / 4 / 32
        step = grid.decimals.step
        k = abs(math.log10(self._spread) - math.log10(step)) if step else 0
        return 1 / 4 / 32 / 16 / (4 * (k + 1) * (k + 2) if step else 2)
