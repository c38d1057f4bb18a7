"""Integrals, limits and slow series, for which mpmath has estimates but no proved bounds.

Each is found twice, from different points, and the interval spans both results. So it is narrow
only if they agree, which they do not where there is a pole, a swing or slow convergence.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import sympy

from montmort.errors import Undecided

MAX_DIGITS = 400
MAX_DEGREE = 24
SEQUENCE = 260


def spanning(intervals: Any, values: Sequence[Any]) -> Any:
    """An interval around these, as wide again on each side."""
    low, high = (pick(intervals.mpf(x).mid for x in values) for pick in (min, max))
    spread = (high - low) + sum(intervals.mpf(x).delta for x in values)
    return low + spread * intervals.mpf([-1, 2])


def _landmarks(integrand: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """The real zeros and turning points of its polynomial parts. Kinks, poles and narrow peaks lie
    there, and quadrature looks most closely at the ends of a piece."""
    found = set()
    for part in sympy.preorder_traversal(integrand):
        if part.is_Relational or isinstance(part, sympy.Max | sympy.Min):
            sides = [a - b for a in part.args for b in part.args]
        else:
            sides = [part] if part.is_Add or part == x else []
        for side in sides:
            if side.free_symbols == {x} and _is_polynomial(side, x):
                polynomial = sympy.Poly(side, x)
                for each in (polynomial, polynomial.diff()):
                    if each.degree() == 1:
                        found.add(-each.TC() / each.LC())
                    elif each.degree() > 1 and each.domain in (sympy.ZZ, sympy.QQ):
                        found.update(each.real_roots())
    return [root.evalf(MAX_DIGITS) for root in found]


def _is_polynomial(f: sympy.Expr, x: sympy.Symbol) -> bool:
    """Of low degree, and perhaps under an integral sign."""
    if isinstance(f, sympy.Integral):
        ends = (end for _, *both in f.limits for end in both)
        inside = all(_is_polynomial(f.function, y) for y in (x, *f.variables))
        return inside and all(end.is_finite is not False and _is_polynomial(end, x) for end in ends)
    steep = any(power.exp.is_Integer and power.exp > MAX_DEGREE for power in f.atoms(sympy.Pow))
    return bool(f.is_polynomial(x)) and not steep


def integral(
    intervals: Any,
    floats: Any,
    f: Callable[[Any], Any],
    ends: list[Any],
    form: sympy.Expr,
    x: sympy.Symbol,
) -> Any:
    """Of `f`, which takes an interval and is `form` in `x`, between ends that may be infinite."""
    if intervals.dps > MAX_DIGITS:
        raise Undecided
    a, b = (floats.mpf(end.mid) if end.a != end.b else floats.mpf(end.a) for end in ends)
    polynomial = _is_polynomial(form, x)
    inner = sorted(
        cut for cut in map(floats.mpf, _landmarks(form, x)) if min(a, b) < cut < max(a, b)
    )
    total = intervals.zero
    for low, high in pairwise([min(a, b), *inner, max(a, b)]):
        total += _piece(intervals, floats, f, low, high, polynomial) if low < high else 0
    return total if a < b else -total


def _piece(
    intervals: Any, floats: Any, f: Callable[[Any], Any], low: Any, high: Any, polynomial: bool
) -> Any:
    def run(digits: int, scale: Any, points: list[Any], degree: int = 7) -> Any:
        def scaled(x: Any) -> Any:
            return floats.mpf(f(intervals.mpf(x)).mid) / scale

        with floats.workdps(digits):  # mpmath's tolerance is absolute, hence the scale.
            return floats.quad(scaled, points, method=method, maxdegree=degree) * scale

    finite, digits = floats.isfinite(high - low), intervals.dps // 3
    if finite:
        middle = low + (high - low) * 3 / 7
    else:
        middle = low + 1 if floats.isfinite(low) else high - 1 if floats.isfinite(high) else 0
    # Gauss's rule is exact for a polynomial. The other rule crowds its points near the ends.
    method = "gauss-legendre" if finite and polynomial else "tanh-sinh"
    scale = abs(run(10, 1, [low, high], 2)) or 1
    runs = run(digits, scale, [low, high]), run(digits + 10, scale, [low, middle, high])
    return spanning(intervals, runs)


def limit_of_sequence(intervals: Any, floats: Any, values: Sequence[Any]) -> Any:
    """From its last terms, or by Richardson's extrapolation of its even and of its odd terms."""
    middles = [floats.mpf(each.mid) for each in values]
    runs = [floats.richardson(each) for each in (middles[::2], middles[1:-20:2])]
    noise = max(each.delta for each in values) * max(size for _, size in runs)
    extrapolated = spanning(intervals, [value for value, _ in runs]) + noise * intervals.mpf(
        [-1, 1]
    )
    plain = spanning(intervals, [values[-1], values[-2], values[-len(values) // 8]])
    return min(plain, extrapolated, key=lambda each: each.delta.b)
