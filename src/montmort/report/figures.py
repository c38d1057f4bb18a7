"""Draw a `Figure` with Matplotlib."""

import contextlib
import io
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from montmort.errors import InvalidArgument
from montmort.exhibits import Figure, Math, Series
from montmort.text import printable

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

# Okabe and Ito's palette for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_MARKERS = "osD^vPX"
_DASHES = ("--", ":", "-.")
_STYLE = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "legend.fontsize": 9,
}


def png(figure: Figure, metadata: dict[str, str] | None = None) -> bytes:
    image = io.BytesIO()
    try:
        with _canvas(figure) as canvas:
            canvas.savefig(image, format="png", metadata=metadata)
    except (ValueError, TypeError, OverflowError) as error:  # Such as LaTeX that Matplotlib lacks.
        raise InvalidArgument(f"the figure {figure.title!r} cannot be drawn: {error}") from error
    return image.getvalue()


def draw(figure: Figure, path: Path) -> None:
    """The format follows the file's ending."""
    # Of Matplotlib's other formats, pgf needs a TeX installation and the raw ones have no header.
    endings = "eps jpeg jpg pdf png ps svg svgz tif tiff webp"
    if path.suffix[1:].lower() not in endings.split():
        raise InvalidArgument(f"{str(path)!r} must end in one of .{endings.replace(' ', ', .')}")
    with _canvas(figure) as canvas:
        canvas.savefig(path)


@contextlib.contextmanager
def _canvas(figure: Figure) -> Iterator["matplotlib.figure.Figure"]:
    import matplotlib.figure
    import matplotlib.style

    with matplotlib.style.context(["default", _STYLE]):
        canvas = matplotlib.figure.Figure(figsize=(7.5, 4.2), dpi=110, layout="constrained")
        axes = canvas.subplots()
        axes.set_title(_label(figure.title, 80), loc="left")
        axes.set_xlabel(_label(figure.x_label, 80))
        axes.set_ylabel(_label(figure.y_label, 42))
        axes.set_xscale("log" if figure.log_x else "linear")
        axes.set_yscale("log" if figure.log_y else "linear")
        if figure.equal_axes:
            axes.set_aspect("equal", adjustable="datalim")
        layers = [(_layer(axes, each, i), each.label) for i, each in enumerate(figure.series)]
        if named := [(layer, _label(label, 90)) for layer, label in layers if label]:
            handles, labels = zip(*named, strict=True)
            columns = max(1, min(len(labels), 100 // (max(map(len, labels)) + 8)))
            canvas.legend(handles, labels, loc="outside lower center", ncols=columns)
        yield canvas


def _layer(axes: "Axes", series: Series, index: int) -> object:
    """Draw one series, and return its handle for the legend."""
    x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
    colour = _COLOURS[index % len(_COLOURS)]
    match series.style:
        case "band":
            upper = np.asarray(series.upper, dtype=float)
            return axes.fill_between(x, y, upper, color="#999999", alpha=0.3, linewidth=0)
        case "bars":
            gaps = np.diff(np.unique(x))
            width = 0.85 * (gaps.min() if gaps.size else 1)
            if (x == x.round()).all() and axes.get_xscale() == "linear":
                axes.locator_params(axis="x", integer=True)
            return axes.bar(x, y, width, color=colour, alpha=0.55)
        case "points":
            marker, size = _MARKERS[index % len(_MARKERS)], 4.5 if x.size < 60 else 2.5
            return axes.plot(x, y, marker, color=colour, markersize=size, zorder=3)[0]
        case "line" | "dashed":
            dashes = "-" if series.style == "line" else _DASHES[index % len(_DASHES)]
            return axes.plot(x, y, dashes, color=colour, linewidth=1.6)[0]


def _label(content: str, width: int) -> str:
    if isinstance(content, Math):
        return f"${content}$"
    return textwrap.fill(printable(content), width).replace("$", r"\$")
