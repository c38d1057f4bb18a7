"""A density or a tail at many points, from one Taylor polynomial for each cluster of them.

Each law here has f′/f = P/Q, with P linear and Q quadratic. So one certified value at the centre of
a panel gives the whole series there, and a bound on P/Q over a disc bounds what is left of it.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_poly, arb_series

from montmort.laws.continuous.smooth import SmoothLaw
from montmort.numerics.balls import log2_size, series_length
from montmort.numerics.doubles.pairs import Pair, horner, plain_horner
from montmort.real import Real, working_precision

_BITS, _WORKING_BITS = 76, 128
_MOST_GROWTH = 12
_FEWEST_POINTS = 4
_LEFT_OUT, _IN_DOUBLES = 2.0**-78, 2.0**-22


class _Panel(NamedTuple):
    """At centre + s·radius, with |s| ≤ 1, the value is 2^exponent·(Σ cⱼsʲ ± error)."""

    centre: float
    radius: float
    exponent: int
    upper: bool  # Which tail it is: the smaller one at the centre.
    error: float
    coefficients: list[Pair]


class Panels:
    """The panels for sorted points inside a law's support. `index` is -1 where a point has none."""

    def __init__(self, law: SmoothLaw, points: Any, is_density: bool) -> None:
        self.index = np.full(points.size, -1)
        panels: list[_Panel] = []
        for span, centre, radius, slope in _clusters(law, points):
            if panel := _panel(law, centre, radius, slope, is_density):
                self.index[span] = len(panels)
                panels.append(panel)
        if not panels:
            return
        self.centre, self.radius, self.exponent, self.upper, error = (
            np.array(column) for column in list(zip(*panels, strict=True))[:-1]
        )
        table = np.zeros((2, max(len(x.coefficients) for x in panels) + 1, len(panels)))
        for column, panel in enumerate(panels):
            table[:, : len(panel.coefficients), column] = np.transpose(
                [(x.value, x.correction) for x in panel.coefficients]
            )
        sizes = np.abs(table[0])
        rests = np.cumsum(sizes[::-1], axis=0)[::-1]
        kept, paired = (int((rests.max(axis=1) > size).sum()) for size in (_LEFT_OUT, _IN_DOUBLES))
        self._values, self._corrections = table[0, : kept + 1], table[1, :paired]
        self._slopes = self._values[1:] * np.arange(1, kept + 1)[:, None]
        self._steepest = np.abs(self._slopes).sum(axis=0)
        # In doubles, the i-th term from the first is rounded 2i + 2 times, with its coefficient.
        # The pairs, and the derivative that carries the low part of s, lose under 2^-89 of the sum
        # of the terms' sizes.
        rounding = 2.0**-52 * rests[paired:].sum(axis=0) + 2.0**-89 * rests[0]
        self._error = 1.01 * (error + rests[kept] + rounding)

    def evaluate(self, x: Pair, index: Any) -> tuple[Pair, Any, Any]:
        """Over 2^exponent: the values, their derivatives roughly, and bounds on the errors.

        x may be off by 2^-100 of itself. Outside its panel, the bound is infinite.
        """
        radius = self.radius.take(index)
        s = (x - Pair(self.centre.take(index))).times(1 / radius)
        values, corrections = self._values.take(index, 1), self._corrections.take(index, 1)
        top = plain_horner(values[len(corrections) :][::-1], s.value)
        slope = plain_horner(self._slopes.take(index, 1)[::-1], s.value)
        total = horner(top, list(map(Pair, values, corrections)), s.value)
        moved = 2.0**-98 * (np.abs(x.value) / radius + 1) * self._steepest.take(index)
        error = np.where(np.abs(s.value) < 0.9999, self._error.take(index) + moved, np.inf)
        return total + Pair(slope * s.correction), slope / radius, error


def _clusters(law: SmoothLaw, points: Any) -> Iterator[tuple[slice, float, float, Any]]:
    """Cover the middle point, and then what is left on each side of it."""
    with working_precision(_WORKING_BITS + 400):  # Shapes of up to 1e100 cancel in P.
        top, bottom = (arb_poly([Real(c).ball() for c in part]) for part in law._log_slope())
    spans = [(0, points.size)]
    while spans:
        start, stop = spans.pop()
        if stop - start < _FEWEST_POINTS:
            continue
        middle = (start + stop) // 2
        centre = float(points[middle])
        with working_precision(_WORKING_BITS + 400):
            here = arb_poly([centre, 1])
            slope = [(p[0], p[1], p[2]) for p in (top(here), bottom(here))]
        with working_precision(30):
            radius = _radius(slope, float(points[stop - 1] - points[start]))
        inner = 0.999 * radius
        first, last = points.searchsorted([centre - inner, centre + inner]).tolist()
        first, last = max(min(first, middle), start), min(max(last, middle + 1), stop)
        if radius and last - first >= _FEWEST_POINTS:
            yield slice(first, last), centre, radius, slope
        spans += [(start, first), (last, stop)]


def _growth(slope: Any, reach: float) -> arb:
    """A bound on |log f - log f(centre)| over the complex disc of this radius."""
    (p0, p1, _), (q0, q1, q2) = ([abs(c) for c in part] for part in slope)
    least = q0 - (q1 + q2 * reach) * reach
    return (p0 + p1 * reach / 2) * reach / least if least > 0 else arb.pos_inf()


def _radius(slope: Any, width: float) -> float:
    """A power of two, at three times which the growth is still modest; or else 0."""
    (p0, p1, _), (q0, q1, q2) = ([abs(c) for c in part] for part in slope)
    rate = ((p0 / 4 + 3 * q1) / q0).max(((p1 / 3 + 9 * q2) / q0).sqrt())
    most = min(1 / max(float(rate), 1e-290), 2 * width)  # A NaN stays one.
    radius = 2.0 ** math.floor(math.log2(most)) if most > 1e-290 else 0
    while radius > 1e-290 and not _growth(slope, 3 * radius) < _MOST_GROWTH:
        radius /= 2
    return radius if radius > 1e-290 else 0


def _panel(
    law: SmoothLaw, centre: float, radius: float, slope: Any, is_density: bool
) -> _Panel | None:
    point = Fraction(centre)
    height = law._density(Real(point)).ball(_BITS)
    level, upper = height, False
    if not is_density:
        below = law._tail(point, False)
        upper = bool((level := below.ball(_BITS)) > 0.5)
        level = (1 - below).ball(_BITS) if upper else level
    if not -(2**40) < (exponent := log2_size(level)) < 300:
        return None
    with working_precision(_WORKING_BITS):
        growth = _growth(slope, 3 * radius)
        terms = int((_BITS + 1.45 * float(growth)) / math.log2(3))
        with series_length(terms + 1):
            top, bottom = (
                arb_series([c0, c1 * radius, c2 * radius * radius], prec=terms - 1)
                for c0, c1, c2 in slope
            )
            shape = (top * radius / bottom).integral().exp()
            # By Cauchy, the j-th coefficient of f/f(centre) is at most exp(growth)/3ʲ.
            rest = 1.5 * growth.exp() / 3**terms
            size = height * arb((1, -exponent))
            if not is_density:
                size *= -radius if upper else radius
                shape = shape.integral()
            balls = (shape * size).coeffs()
        balls[0] = level * arb((1, -exponent))
        error = sum((ball.rad() for ball in balls), rest * abs(size))
        coefficients = list(map(Pair.of_ball, balls))
        return _Panel(centre, radius, exponent, upper, float(error.upper()), coefficients)
