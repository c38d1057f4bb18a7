"""A law at a glance: its moments, and a picture of its bulk."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from montmort.errors import MontmortError
from montmort.exhibits import Exhibit, Figure, Series, Table

_TAIL = "1/1000"
_POINTS = 101
_ROWS = 20


def exhibits(law: Any) -> Iterator[Exhibit]:
    """What the law refuses to give is left out."""
    summary = {}
    for name in ("mean", "standard_deviation"):
        with contextlib.suppress(MontmortError):
            summary[name.replace("_", " ").capitalize()] = f"{getattr(law, name)():.6g}"
    if summary:
        yield Table(caption="", columns=list(summary), rows=[list(summary.values())])
    with contextlib.suppress(MontmortError, OverflowError):
        exact = law.taken_exactly()
        yield _labels(exact) if not summary and hasattr(law, "table") else _picture(exact)


def _labels(law: Any) -> Table:
    masses = sorted(law.table().items(), key=lambda pair: -pair[1])
    caption = f"The {_ROWS} likeliest of {len(masses):,}" if len(masses) > _ROWS else ""
    rows = [(repr(label), f"{float(mass):.6g}") for label, mass in masses[:_ROWS]]
    return Table(caption=caption, columns=["Outcome", "Probability"], rows=rows)


def _picture(law: Any) -> Figure:
    low, high = law.icdf(_TAIL), law.iccdf(_TAIL)
    is_whole = isinstance(low, int) and isinstance(high, int) and high - low < _POINTS
    if is_whole and hasattr(law, "pmf") and law.cdf(high) > 0:
        x = np.array(range(low, high + 1))
        # A law may have outcomes between the whole numbers, which bars on these would hide.
        if (masses := law.pmf(x)).sum() > 0.997:
            bars = Series(label="", x=list(map(float, x)), y=list(masses), style="bars")
            return Figure(title="", x_label="outcome", y_label="probability", series=[bars])
    x = np.linspace(float(low), float(high), _POINTS)
    try:
        name, heights = "density", law.pdf(x)
    except (AttributeError, MontmortError):
        name, heights = "P(X ≤ x)", law.cdf(x)
    curve = Series(label="", x=list(x), y=list(heights))
    return Figure(title="", x_label="x", y_label=name, series=[curve])
