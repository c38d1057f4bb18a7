"""Integrals, limits and slow series, for which mpmath has estimates but no proved bounds.

Each is found twice, from different points, and the interval spans both results. So it is narrow
only if they agree, which they do not where there is a pole, a swing or slow convergence.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import sympy

from montmort.errors import Undecided
from montmort.witnesses.functions import Functions

Integrand = Callable[[Any], Any]  # from an interval to an interval

MAX_DIGITS = 400
MAX_DEGREE = 24
SEQUENCE = 260


class Estimates(Functions):
    def spanning(self, values: Sequence[Any]) -> Any:
        """An interval around these, as wide again on each side."""
        low, high = (pick(self.intervals.mpf(x).mid for x in values) for pick in (min, max))
        spread = (high - low) + sum(self.intervals.mpf(x).delta for x in values)
        return low + spread * self.intervals.mpf([-1, 2])

    def limit_of_sequence(self, values: Sequence[Any]) -> Any:
        """From its last terms, or by Richardson's extrapolation of its even and its odd terms."""
        middles = [self.floats.mpf(each.mid) for each in values]
        runs = [self.floats.richardson(each) for each in (middles[::2], middles[1:-20:2])]
        noise = max(each.delta for each in values) * max(size for _, size in runs)
        extrapolated = self.spanning([x for x, _ in runs]) + noise * self.intervals.mpf([-1, 1])
        plain = self.spanning([values[-1], values[-2], values[-len(values) // 8]])
        return min(plain, extrapolated, key=lambda each: each.delta.b)

    def quadrature(self, f: Integrand, ends: list[Any], form: sympy.Expr, x: sympy.Symbol) -> Any:
        """The integral of `f`, which is `form` in `x`, between ends that may be infinite."""
        if self.intervals.dps > MAX_DIGITS:
            raise Undecided
        a, b = (self.floats.mpf(end.mid if end.a != end.b else end.a) for end in ends)
        polynomial, cuts = _is_polynomial(form, x), map(self.floats.mpf, _landmarks(form, x))
        inner = sorted(cut for cut in cuts if min(a, b) < cut < max(a, b))
        total = self.intervals.zero
        for low, high in pairwise([min(a, b), *inner, max(a, b)]):
            total += self._piece(f, low, high, polynomial) if low < high else 0
        return total if a < b else -total

    def _piece(self, f: Integrand, low: Any, high: Any, polynomial: bool) -> Any:
        intervals, floats = self.intervals, self.floats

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
        return self.spanning(runs)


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
