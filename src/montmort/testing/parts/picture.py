"""The samples drawn over their law, with the counts that the test accepts."""

import math

import numpy as np

from montmort.exhibits import Figure, Series
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import Integers
from montmort.testing.targets.tables import Labelled
from montmort.testing.targets.target import BINNED_TAIL, Target

_MAX_BARS = 128
_VISIBLE = 1e-4


def picture(
    target: Target, counts: Integers, level: float, alpha: float, what: str
) -> list[Figure]:
    """One bar a possible value where that fits, and otherwise a density over the law's bins."""
    cells, n = target.cells, int(counts.sum())
    seen = cells.range_counts(counts)
    shown = _values_to_show(target, counts)
    by_value = len(shown) > 0
    if by_value:
        right, widths = target.points[shown].tolist(), np.ones(len(shown))
    elif len(cells.bins) > 2:
        shown = np.arange(2 * cells.size - 1, len(seen))
        edges = target.edges[cells.bins - 1].astype(object)
        right, widths = edges[1:].tolist(), np.diff(edges).astype(float)
    else:
        return []

    # Values such as 10^20 ± 10^3 cannot be told apart as floats.
    span, origin = max(right[-1] - right[0], widths[0]), 0
    if abs(right[0]) > 1e6 * span:
        origin = round(right[len(right) // 2], -math.floor(math.log10(span)))
    middles = np.array([float(edge - origin) for edge in right]) - (widths - target.discrete) / 2
    ranges = cells.ranges
    least, most = bounds.accepted_counts(n, ranges.low[shown], ranges.high[shown], level)
    low, high, sampled, exact = (
        (heights / widths).tolist()
        for heights in (least / n, most / n, seen[shown] / n, ranges.mass[shown])
    )
    half = np.diff(middles).min(initial=1) / 2 if by_value else widths / 2
    x, steps = middles.tolist(), np.column_stack([middles - half, middles + half]).ravel().tolist()
    title = f"{n:,} samples over {target.name}"
    if (outside := 1 - seen[shown].sum() / n) >= 0.01:
        title += f" ({outside:.0%} lie beyond the plot)"
    if isinstance(target, Labelled):
        what += ", numbered from the likeliest"
    figure = Figure(
        title=title,
        x_label=f"{what} − {origin}" if origin else what,
        y_label="share of samples" if by_value else "density",
        series=[
            Series(label="samples", x=x, y=sampled, style="bars" if by_value else "points"),
            Series(label="exact law", x=x, y=exact, style="points" if by_value else "line"),
            Series(
                label=f"accepted at α = {alpha:g}",
                x=steps,
                y=np.repeat(low, 2).tolist(),
                upper=np.repeat(high, 2).tolist(),
                style="band",
            ),
        ],
        simulated=True,
    )
    return [figure]


def _values_to_show(target: Target, counts: Integers) -> Integers:
    """The cells of the law's bulk, and all that were seen if they fit too; none if too many."""
    cells = target.cells
    depth = np.minimum(cells.below[1:], cells.above[:-1])
    for wanted in ((depth >= _VISIBLE) | (counts > 0), depth >= _VISIBLE, depth >= BINNED_TAIL):
        first, last = np.flatnonzero(wanted)[[0, -1]]
        if target.listed and last - first < _MAX_BARS:
            return np.arange(first, last + 1)
    return np.empty(0, np.int64)
