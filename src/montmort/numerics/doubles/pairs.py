"""Arrays of numbers held as two doubles each, which gives about 100 bits.

The error of a product or a sum of two doubles is itself a double, and is found exactly (Dekker's
product, Knuth's sum). Only products of two such errors are lost. Throughout, u is 2^-53.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.real import working_precision

EXP_ERROR = 2.0**-70
_GRID = 512
_EXP = (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2)
_ROUNDER = 1.5 * 2**26
_ATANH = (2 / 7, 2 / 5, 2 / 3)


def sum_error(a: Any, b: Any, total: Any) -> Any:
    """a + b - total, exactly, where total is a + b rounded."""
    part = total - a
    return (a - (total - part)) + (b - part)


def halves(a: Any) -> tuple[Any, Any]:
    """Two doubles of 26 bits each that add up to a."""
    spread = a * (2.0**27 + 1)
    top = spread - (spread - a)
    return top, a - top


def product_error(a: Any, b: Any, product: Any, b_halves: tuple[Any, Any] | None = None) -> Any:
    """a·b - product, exactly, where product is a·b rounded."""
    (a1, a2), (b1, b2) = halves(a), b_halves or halves(b)
    error = a1 * b1 - product
    if type(b2) is float and not b2:
        return error + a2 * b1
    error += a1 * b2
    error += a2 * b1
    error += a2 * b2
    return error


class Pair:
    """value + correction. Given corrections under 2u of their values, so are those of a result.

    A product or a quotient is then right to 2^-101 of itself, and a sum to 2^-102 of its terms.
    """

    __slots__ = ("correction", "value")

    def __init__(self, value: Any, correction: Any = 0.0) -> None:
        self.value, self.correction = value, correction

    @classmethod
    def of_ball(cls, ball: arb) -> "Pair":
        """The midpoint, to 2^-105 of itself."""
        value = float(ball)
        return cls(value, float(ball - value))

    @classmethod
    def of_whole(cls, whole: Any) -> "Pair":
        """An `int` under 2^106, or an int64 array under 2^62, exactly."""
        if isinstance(whole, int):
            return cls(float(whole), float(whole - int(float(whole))))
        value = whole.astype(float)
        return cls(value, (whole - value.astype(np.int64)).astype(float))

    @classmethod
    def of_sum(cls, a: Any, b: Any) -> "Pair":
        return cls(total := a + b, sum_error(a, b, total))

    def __add__(self, other: "Pair") -> "Pair":
        total = self.value + other.value
        rest = sum_error(self.value, other.value, total) + (self.correction + other.correction)
        return Pair.of_sum(total, rest)

    def __sub__(self, other: "Pair") -> "Pair":
        return self + other.times(-1)

    def __mul__(self, other: "Pair") -> "Pair":
        product = self.value * other.value
        cross = self.value * other.correction + self.correction * other.value
        return _tidied(product, product_error(self.value, other.value, product) + cross)

    def __truediv__(self, other: "Pair") -> "Pair":
        ratio = self.value / other.value
        back = ratio * other.value
        left = (self.value - back) - product_error(ratio, other.value, back)
        return _tidied(ratio, (left + (self.correction - ratio * other.correction)) / other.value)

    def times(self, factor: Any) -> "Pair":
        """The product with a sign or a power of two, which is exact."""
        return Pair(self.value * factor, self.correction * factor)

    def shifted(self, exponent: Any) -> "Pair":
        """The product with 2^exponent, which may underflow or overflow."""
        exponent = np.minimum(np.maximum(exponent, -3000), 3000).astype(np.intc)
        return Pair(np.ldexp(self.value, exponent), np.ldexp(self.correction, exponent))


def _tidied(large: Any, small: Any) -> Pair:
    return Pair(total := large + small, small - (total - large))


def horner(top: Any, coefficients: list[Pair], x: Any) -> Pair:
    """The polynomial in the doubles x with these low coefficients, and then `top` times xᵐ.

    With m coefficients, it is right to 8(m + 1)²u² of the sum of the sizes of its terms, as for
    the compensated Horner scheme of Graillat, Langlois and Louvet.
    """
    value, correction, x_halves = top, 0.0, halves(x)
    if not np.count_nonzero(x_halves[1]):  # As for whole numbers under 2^26.
        x_halves = x, 0.0
    for c in reversed(coefficients):
        product = value * x
        lost = product_error(value, x, product, x_halves) + c.correction
        value = product + c.value
        correction = correction * x + (lost + sum_error(product, c.value, value))
    return Pair.of_sum(value, correction)


def plain_horner(coefficients: Any, x: Any) -> Any:
    """A polynomial in doubles, from the highest power down."""
    total = coefficients[0] if len(coefficients) else 0.0
    for c in coefficients[1:]:
        total = total * x
        total += c
    return total


@cache
def _grid_logs() -> tuple[NDArray[np.float64], NDArray[np.float64], Pair]:
    """The values and the corrections of log(i/512) for i/512 near 1, and log 2."""
    with working_precision(128):
        logs = [Pair.of_ball((arb(max(i, 256)) / _GRID).log()) for i in range(3 * _GRID // 2)]
        two = Pair.of_ball(arb.const_log2())
    return np.array([x.value for x in logs]), np.array([x.correction for x in logs]), two


def log(x: Pair, exponent: Any = 0) -> tuple[Pair, Any]:
    """log(x·2^exponent) and a bound on its error, for x > 0 with a correction under 2^-20 of it."""
    return _log(x.value, x.correction, None, exponent)


def log1p(x: Pair) -> tuple[Pair, Any]:
    """log(1 + x) and a bound on its error, as if x were off by 2^-103 of itself; 1 + x > 2^-30."""
    total = Pair.of_sum(1.0, x.value)
    return _log(total.value, total.correction, x.correction, 0)


def _log(value: Any, second: Any, third: Any, exponent: Any) -> tuple[Pair, Any]:
    """The sum of the three is 2^e·c·(1 + s)/(1 - s), with c on the grid and |s| < 2^-10.4.

    Its log is e·log 2 + log c + 2s + 2s³/3 + ... The terms after 2s are summed in doubles, up to
    s⁷, and are off by under 16u of themselves. The first three are pairs, and as c is within √2
    of 1, none is more than three times the size of the total.
    """
    logs, corrections, two = _grid_logs()
    power = np.frexp(value * math.sqrt(0.5))[1]
    scale = np.ldexp(1.0, -power)
    index = np.rint(value * scale * _GRID)
    centre = index / _GRID
    gap = Pair.of_sum(value * scale - centre, second * scale)
    if third is not None:
        gap = Pair.of_sum(gap.value, gap.correction + third * scale)
    width = _tidied(2 * centre, gap.value)
    s = gap / Pair(width.value, width.correction + gap.correction)
    square = s.value * s.value
    series = square * s.value * plain_horner(_ATANH, square)
    rows = index.astype(np.intp)
    whole = two * Pair(np.add(power, exponent, dtype=float))
    total = whole + Pair(logs.take(rows, mode="clip"), corrections.take(rows, mode="clip"))
    near = _tidied(2 * s.value, series)
    total += Pair(near.value, near.correction + 2 * s.correction)
    return total, 2.0**-49 * np.abs(series) + 2.0**-97 * np.abs(total.value)


@cache
def _grid_powers() -> tuple[NDArray[np.float64], NDArray[np.float64], list[float]]:
    """2^(i/512) as h·exp(τ), with h of 26 bits; and (log 2)/512 in parts of 21, 21 and 53 bits."""
    with working_precision(160):
        step, parts = arb.const_log2() / _GRID, []
        heads = [round(2 ** (25 + i / _GRID)) / 2**25 for i in range(_GRID)]
        rests = [float(i * step - arb(head).log()) for i, head in enumerate(heads)]
        for unit in (2**30, 2**52):
            parts.append(round(float(step) * unit) / unit)
            step -= parts[-1]
        return np.array(heads), np.array(rests), [*parts, float(step)]


def exp(x: Pair) -> tuple[Pair, Any]:
    """(m, e) such that m·2^e is exp(x) to a relative `EXP_ERROR`, for |x| < 2^22.

    x is n·(log 2)/512 + r, with |n| < 2^32 and |r| < 2^-10.5. The first two parts of that multiple
    are taken off exactly. With r₁ the multiple of 2^-26 nearest to r, h·(1 + r₁) is exact too. The
    rest of the series is under 2^-20 and loses under 8u of that.
    """
    heads, rests, (first, second, third) = _grid_powers()
    n = np.rint(x.value * (_GRID / math.log(2)))
    whole = n.astype(np.int64)
    rows = whole & (_GRID - 1)
    r = (x.value - n * first) - n * second
    coarse = (r + _ROUNDER) - _ROUNDER
    fine = (r - coarse) + ((x.correction - n * third) + rests.take(rows))
    r, head = coarse + fine, heads.take(rows)
    rest = fine + r * r * plain_horner(_EXP, r)
    return _tidied(head * (1 + coarse), head * rest), whole // _GRID
