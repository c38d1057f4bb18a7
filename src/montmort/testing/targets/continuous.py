"""A continuous law as a target: where to cut it, and how far rounding may move a sample."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from montmort.testing.samples.tally import Precision, Values, float_type
from montmort.testing.statistics.bounds import TINY, Floats
from montmort.testing.targets.target import LEVELS, SCORE_STEP, Target
from montmort.text import counted

_FARTHEST = 4e307  # so that the sums and gaps of edges stay finite
_COARSEST_STEP = 0.01  # of decimal rounding that is allowed for, in interquartile ranges


class Continuous(Target):
    """A continuous law, whose samples have been rounded to floats, and perhaps to decimals.

    `loc` and `scale` only say where to start looking for its mass.
    """

    discrete = False
    rounded = True
    exact_support = False

    def __init__(
        self,
        name: str,
        support: tuple[float, float],
        cdf: Callable[[Floats], Floats],
        cdf_error: float,
        precision: Precision,
        loc: float = 0.0,
        scale: float = 1.0,
    ) -> None:
        self.name, self.support, self.epsilon = name, support, precision.coarsest
        self._cdf, self._decimals = cdf, precision.decimals
        self._floats = np.finfo(float_type(self.epsilon))
        # Uniform floats lie on a grid of this step, however near to 0 they are.
        self._error = cdf_error + self.epsilon
        tail = max(LEVELS[0], cdf_error)
        edges, below = _refined(cdf, _bracket(cdf, support, loc, scale, tail), tail)
        self.points = np.append(_tidied(edges), math.inf)
        self._quartiles = np.interp([0.25, 0.75], below, edges)
        # A sample made as `low + x` is as coarse as `low`, even where the sum is near 0.
        span = self.edges[-1] - self.edges[0]
        self._origin = min(abs(support[0]), span) if math.isfinite(support[0]) else 0.0
        if self._decimals:
            places, digits = self._decimals
            rounding = f"the samples are rounded to {counted(digits, 'significant digit')}"
            if 0 <= places <= digits:
                rounding = f"the samples are rounded to {counted(places, 'decimal place')}"
            if np.all(np.less_equal(*self._decimal_steps(abs(self._quartiles)))):
                self.allowance = f"{rounding}, which was allowed for"
            else:
                self.suspicion = f"{rounding}, which is coarse for this continuous law"

    def tails(self, edges: Values) -> tuple[Floats, Floats, float]:
        with np.errstate(all="ignore"):
            below = np.clip(self._cdf(edges.astype(np.float64)), 0, 1)
        return below, 1 - below, self._error

    def around(self, edges: Values) -> tuple[Values, Values]:
        edges, largest = edges.astype(np.float64), float(self._floats.max)
        size = np.minimum(abs(edges), largest)
        reach = (
            2 * self.epsilon * size
            + 2 * self.epsilon * self._origin
            + float(self._floats.smallest_normal)
            + np.minimum(*self._decimal_steps(size)) / 2
        )
        # All that is past the largest float overflows to infinity.
        return np.minimum(edges - reach, largest), np.maximum(edges + reach, -largest)

    def impossible(self, values: Values) -> Values:
        (low, _), (_, high) = self.around(np.array(self.support))
        values = values.astype(np.float64, copy=False)
        mask: Values = (values < low) | (values > high)
        if (infinite := np.isinf(values)).any():
            # Infinity is what a heavy tail overflows to, and a fault of any other.
            edge = math.sqrt(self._floats.max)
            mask |= infinite & (max(-self.edges[0], self.edges[-1]) < edge)
        return mask

    def _decimal_steps(self, size: Floats) -> tuple[Floats | float, Floats | float]:
        """The samples' decimal step at each size, and the greatest that is allowed for there.

        The step is read from the samples, so it is never finer than the true one. A greater step
        only widens every limit, so reading it from them adds no false alarms.
        """
        if not self._decimals:
            return 0.0, 0.0
        places, digits = self._decimals
        step = 10 ** np.maximum(np.floor(np.log10(size + TINY)) + 1 - digits, -places)
        typical = abs(self._quartiles).max() + TINY
        spread = np.ptp(self._quartiles) / typical
        return step, _COARSEST_STEP * spread * np.maximum(size, typical)


def _bracket(
    cdf: Callable[[Floats], Floats],
    support: tuple[float, float],
    loc: float,
    scale: float,
    tail: float,
) -> Floats:
    """Points that reach both tails. Steps start short: a cdf by quadrature goes wrong far out."""
    low, high = np.clip(support, -_FARTHEST, _FARTHEST).tolist()
    points = [start := min(max(loc, low), high)]
    for side, end in [(-1, low), (1, high)]:
        point, step, growth, beyond = start, scale, 2.0, 1.0
        while point != end and beyond > tail:
            point = min(max(start + side * step, low), high)
            with np.errstate(all="ignore"):
                below = cdf(np.array([point]))[0]
            before, beyond = beyond, (below if side < 0 else 1 - below)
            if not beyond <= before + tail:
                break
            points.append(point)
            step, growth = step * growth, growth * 1.2
    return np.unique(points)


def _refined(cdf: Callable[[Floats], Floats], points: Floats, tail: float) -> tuple[Floats, Floats]:
    """Edges at about even steps in a normal score, and their cdf. They need no accuracy.

    Bisection asks only for the cdf, because SciPy's quantiles are often slow or raise.
    """
    new, points, below = points, np.empty(0), np.empty(0)
    while len(new):
        with np.errstate(all="ignore"):
            points, below = np.append(points, new), np.append(below, cdf(new))
        order = points.argsort()
        points, below = points[order], np.fmax.accumulate(np.nan_to_num(below[order]))
        scores = ndtri(np.clip(below, tail, 1 - tail)) / SCORE_STEP
        wide = np.flatnonzero(np.diff(scores) > 1)
        new = np.setdiff1d(_middles(points[wide], points[wide + 1]), points)
    kept = np.unique(np.floor(scores), return_index=True)[1]
    kept[0] = max(int(np.count_nonzero(below <= tail)) - 1, 0)
    return points[kept], below[kept]


def _middles(left: Floats, right: Floats) -> Floats:
    """Halfway, but in orders of magnitude where there are many, as beside a pole at 0."""
    near, far = np.sort([abs(left), abs(right)], axis=0)
    near = np.where(near > 0, near, np.maximum(far * np.minimum(far, 1 / 16), TINY))
    spans_orders = (far > 8 * near) & ((left >= 0) | (right <= 0))
    geometric = np.sign(left + right) * np.sqrt(near) * np.sqrt(far)
    return np.where(far < TINY, left, np.where(spans_orders, geometric, left / 2 + right / 2))


def _tidied(edges: Floats) -> Floats:
    """Distinct edges, each with no more digits than tell it from its neighbours."""
    edges = np.unique(edges)
    gaps = np.minimum(np.diff(edges, prepend=-2 * _FARTHEST), np.diff(edges, append=2 * _FARTHEST))
    places = 1 - np.floor(np.log10(gaps)).astype(int)
    return np.unique(list(map(round, edges.tolist(), places.tolist())))
