"""Functions on mpmath's intervals, and on fractions where the result is a small fraction.

mpmath rounds arithmetic, whole powers and square roots outwards, and widens its own sines. For exp,
log and gamma it only rounds an approximation that has some bits to spare, which may leave out the
value: its exp(2^-400) is the one point 1 + 2^-400. Such results are widened here by 2^64 units in
the last place, so that the last 19 digits of mpmath's work are never relied on.
"""

import math
from fractions import Fraction
from typing import Any

import mpmath

from montmort.errors import LimitExceeded, Undecided

_EXACT_BITS = 4096
# Up to here a product of integers is quicker than the gamma function.
_PRODUCT_BITS = 50_000
# The work of reducing an argument or an exponent grows with its length.
_ARGUMENT_BITS = 10_000
_SPARE_BITS = 64

# mpmath has no interval form of these, but each is monotone where it is real.
_MONOTONE = ("erf", "erfc", "asin", "acos", "atan", "sinh", "tanh", "asinh", "acosh", "atanh")
FUNCTIONS = (*_MONOTONE, "exp", "log", "sin", "cos", "tan", "cosh", "gamma", "factorial", "zeta")
OPERATIONS = ("Add", "Mul", "Pow", "Abs", "floor", "ceiling", "binomial", "Max", "harmonic")


class Functions:
    """Works to so many digits, in contexts of its own. A value is a Fraction or an interval."""

    def __init__(self, digits: int) -> None:
        self.intervals, self.floats = mpmath.MPIntervalContext(), mpmath.MPContext()
        self.intervals.dps, self.floats.dps = digits, digits + 20

    def text(self, interval: Any, digits: int, **style: bool) -> str:
        return str(self.floats.nstr(self.floats.mpf(interval.mid), digits, **style))

    def interval(self, x: Any) -> Any:
        return self.intervals.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x

    def apply(self, name: str, *arguments: Any) -> Any:
        if all(isinstance(x, Fraction) for x in arguments):
            exact = _exactly(name, *arguments)
            if exact is not None:
                value = Fraction(exact)
                return value if _bits(value) <= _EXACT_BITS else self.interval(value)
        value = self._on_intervals(name, *map(self.interval, arguments))
        if not isinstance(value, self.intervals.mpf) or abs(value).b == self.intervals.inf:
            raise Undecided
        return value

    def _on_intervals(self, name: str, x: Any, *others: Any) -> Any:
        iv = self.intervals
        reduced = others[0] if name == "Pow" else x
        is_reduced = name in ("Pow", "floor", "ceiling", *FUNCTIONS) and name != "log"
        if name == "exp" and x.b < -(2**_ARGUMENT_BITS):
            return iv.mpf([0, self._exp(iv.mpf(-(2**64))).b])
        if is_reduced and iv.mag(reduced) > _ARGUMENT_BITS:
            raise LimitExceeded(f"an argument of {name} is past the limit of 2^{_ARGUMENT_BITS}")
        match name:
            case "Add":
                return sum(others, x)
            case "Mul":
                return math.prod(others, start=x)
            case "Pow":
                return self._power(x, *others)
            case "Abs":
                return abs(x)
            case "Max":
                return iv.mpf([max(getattr(y, end) for y in (x, *others)) for end in "ab"])
            case "harmonic":
                return self._harmonic(x, *others)
            case "floor" | "ceiling":
                rounded = self.floats.floor if name == "floor" else self.floats.ceil
                return iv.mpf([rounded(self.floats.mpf(end)) for end in (x.a, x.b)])
            case "log" if others:
                return self.apply("log", x) / self.apply("log", *others)
            case "log":
                return self._widened(iv.log(x))
            case "exp":
                return self._exp(x)
            case "cosh":
                return (self._exp(x) + self._exp(-x)) / 2
            case "factorial":
                return self._on_intervals("gamma", x + 1)
            case "binomial":
                top, *bottom = (self.apply("factorial", y) for y in (x, *others, x - others[0]))
                return top / math.prod(bottom)
            case "zeta" if x.a <= 1:  # Only beyond its pole is it monotone.
                raise Undecided
            case "gamma" if x.a < -100:  # mpmath recurses once for each unit below 0.
                raise Undecided
            case "gamma" if not (iv.isint(x) and x < 100):  # Small factorials come from a table.
                return self._widened(iv.gamma(x))
            case _ if name in (*_MONOTONE, "zeta"):
                ends = [getattr(self.floats, name)(self.floats.mpf(end)) for end in (x.a, x.b)]
                if any(end.imag for end in ends):
                    raise Undecided
                return self._widened(iv.mpf(sorted(ends)))
        return getattr(iv, name)(x)

    def _power(self, x: Any, y: Any) -> Any:
        if x == 0 and y.a > 0:
            return x
        if self.intervals.isint(y) or y == 0.5:
            return x**y
        return self._exp(y * self._on_intervals("log", x))

    def _exp(self, x: Any) -> Any:
        return self.intervals.one if x == 0 else self._widened(self.intervals.exp(x))

    def _widened(self, x: Any) -> Any:
        return x * (1 + self.intervals.mpf([-1, 1]) * 2**_SPARE_BITS * self.intervals.eps)

    def _harmonic(self, n: Any, order: Any = 1) -> Any:
        """It grows with n, and falls with its order."""
        if n.a < 1:
            raise Undecided
        ends = [
            (self.floats.mpf(a), self.floats.mpf(b))
            for a, b in ((n.a, self.intervals.mpf(order).b), (n.b, self.intervals.mpf(order).a))
        ]
        if order == 1:
            return self._widened(self.intervals.mpf([self.floats.harmonic(a) for a, _ in ends]))
        whole, tail = (
            [self._widened(self.intervals.mpf(self.floats.zeta(s, a * far + 1))) for a, s in ends]
            for far in (0, 1)
        )
        return self.intervals.mpf([(whole[0] - tail[0]).a, (whole[1] - tail[1]).b])


def _exactly(name: str, *arguments: Fraction) -> Fraction | int | None:
    """None if the result may be irrational or large."""
    x, y = arguments[0], arguments[-1]
    whole = y.numerator if y.denominator == 1 else None
    match name:
        case "Add":
            return sum(arguments)
        case "Mul":
            return math.prod(arguments)
        case "Abs":
            return abs(x)
        case "Max":
            return max(arguments)
        case "harmonic" if x.denominator == 1 and 0 <= x <= 1000:
            order = y if arguments[1:] else Fraction(1)
            if x < 2 or (order.denominator == 1 and abs(order) < 20):
                return sum(Fraction(k) ** -order.numerator for k in range(1, x.numerator + 1))
        case "floor":
            return math.floor(x)
        case "ceiling":
            return math.ceil(x)
        case "Pow" if whole is not None and abs(whole) * (_bits(x) - 1) <= _EXACT_BITS:
            return x**whole
        case "factorial" if whole is not None and 0 <= whole * _bits(x) <= _PRODUCT_BITS:
            return math.factorial(whole)
        case "binomial" if whole is not None and x.denominator == 1 and x >= 0:
            fewer = min(whole, x.numerator - whole)
            if fewer * _bits(x) <= _PRODUCT_BITS:
                return math.comb(x.numerator, fewer) if fewer >= 0 else 0
        case "binomial" if whole is not None and 0 <= whole * _bits(x) <= _EXACT_BITS:
            return math.prod((x - i) / (i + 1) for i in range(whole))
    return None


def _bits(x: Fraction) -> int:
    return max(abs(x.numerator), x.denominator).bit_length()
