"""Tables, figures and lines of mathematics, as plain data for the report to render.

Every string is shown as text, except a `Math`, which is LaTeX.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from montmort.display import Displayed

Status = Literal["checked", "refuted", "undecided", "cited"]


class Math(str):
    r"""LaTeX source, without dollar signs. A report typesets it, and shows other strings as text.

    >>> column = mm.Math(r"\frac{!n}{n!}")
    """

    __slots__ = ()

    def _repr_latex_(self) -> str:
        return f"${self}$"


@dataclass(frozen=True, kw_only=True)
class Table(Displayed):
    """A claim yields this for the report: a `caption`, headings for its `columns`, and `rows`.

    `simulated` marks content that depends on the seed.

    >>> rows = [(n, mm.FixedPoints(n=n).pmf(0).digits(4)) for n in (3, 4)]
    >>> mm.Table(caption="Nobody is matched", columns=["Guests", "Chance"], rows=rows).rows
    [(3, '0.3333'), (4, '0.3750')]
    """

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int]]
    simulated: bool = False


@dataclass(frozen=True, kw_only=True)
class Series:
    """One layer of a `Figure`: the points `x` and `y`, with a `label` for the legend.

    `style` is "line", "dashed", "points", "bars" or "band". A band fills from `y` up to `upper`.

    >>> bars = mm.Series(label="a fair coin", x=[0, 1], y=[0.5, 0.5], style="bars")
    """

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "dashed", "points", "bars", "band"] = "line"
    upper: Sequence[float] = ()


@dataclass(frozen=True, kw_only=True)
class Figure(Displayed):
    """A claim yields this for the report: a `title`, `x_label`, `y_label` and a list of `series`.

    `log_x` and `log_y` make an axis logarithmic, and `equal_axes` gives both one scale.
    `simulated` marks content that depends on the seed.

    >>> heads = mm.Series(label="", x=range(11), y=mm.Binomial(n=10, p=0.5).pmf(range(11)))
    >>> figure = mm.Figure(title="Ten tosses", x_label="heads", y_label="chance", series=[heads])
    """

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    equal_axes: bool = False
    simulated: bool = False


@dataclass(frozen=True, kw_only=True)
class Line:
    """One step of a derivation. `math` may open with a relation, to continue the line above.

    `statement` is the step with both of its sides, and `conditions` lists the side conditions that
    its rule checked.
    """

    math: str
    reason: str
    status: Status
    statement: str
    conditions: Sequence[Math] = ()


@dataclass(frozen=True, kw_only=True)
class Working(Displayed):
    """A derivation, set out line by line. `domain` is LaTeX, and empty if nothing is assumed."""

    title: str
    domain: str
    lines: Sequence[Line]


Exhibit = Table | Figure | Working
