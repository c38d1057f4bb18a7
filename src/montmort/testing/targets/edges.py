"""Where to cut a continuous law. The edges need no accuracy: any would give a valid test."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from montmort.testing.statistics.bounds import TINY, Floats
from montmort.testing.targets.target import SCORE_STEP

_FARTHEST = 4e307  # so that the sums and gaps of edges stay finite


def edges_and_quartiles(
    cdf: Callable[[Floats], Floats],
    support: tuple[float, float],
    loc: float,
    scale: float,
    tail: float,
) -> tuple[Floats, Floats]:
    """Edges out to `tail` on each side. `loc` and `scale` say where to start looking."""
    # Points that reach both tails. Steps start short: a cdf by quadrature goes wrong far out.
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
    edges, below = _refined(cdf, np.unique(points), tail)
    return _tidied(edges), np.interp([0.25, 0.75], below, edges)


def _refined(cdf: Callable[[Floats], Floats], points: Floats, tail: float) -> tuple[Floats, Floats]:
    """Edges at about even steps in a normal score, and their cdf.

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
