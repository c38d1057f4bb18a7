"""What is known of one variable: a row for each law, and one for a range and moments.

The formulas are written here, apart from montmort.laws, so that each can be tested by the other.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from flint import fmpq

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NULL, POSITIVE, Fact
from montmort.derive.language.terms import HALF, ONE, PI, ZERO, Term

Formula = Callable[[Term], Term]
MAX_ROWS = 1500


@dataclass(frozen=True)
class Shape:
    """Some variable has this shape if, and only if, `conditions` hold and `counts` are whole."""

    conditions: Sequence[Fact] = ()
    low: Term | None = None
    high: Term | None = None
    mean: Term | None = None
    variance: Term | None = None
    counts: Sequence[Term] = ()
    whole: bool = False
    # The mass at each integer from low to high if `whole`, and otherwise the density.
    weight: Formula | None = None
    # Or else each value with its chance.
    table: Sequence[tuple[Term, Term]] = ()
    # E exp(sX), as a formula in s that is smooth wherever `converges` is positive.
    generating: Formula | None = None
    converges: Formula = lambda _: ONE
    # With a law, all moments exist, or else those of order below this.
    heaviness: Term | None = None
    # The law of a sum of that many independent copies.
    copies: Callable[[Term], "Shape | None"] = lambda _: None
    is_normal: bool = False

    @property
    def has_law(self) -> bool:
        return bool(self.weight or self.table)

    @property
    def is_finite(self) -> bool:
        return bool(self.table or (self.whole and self.low and self.high))


def _at_least_zero(*parts: Term) -> list[Fact]:
    return [Fact(part, NONNEGATIVE) for part in parts]


def _positive(*parts: Term) -> list[Fact]:
    return [Fact(part, POSITIVE) for part in parts]


def described(low: Term | None, high: Term | None, m: Term | None, v: Term | None) -> Shape:
    """Two values meet any such description: the greatest variance is that of the two ends."""
    gaps = [] if m is None else [side * (m - end) for side, end in ((1, low), (-1, high)) if end]
    parts = [*gaps, *([high - low] if low and high else []), *([v] if v else [])]
    if v and low and high:
        parts.append((t.mul(*gaps) if m else (high - low) ** 2 / 4) - v)
    elif v and gaps:  # A variable whose mean is at an end is constant.
        parts.append(t.switch(gaps[0], -v, -v, 0))
    return Shape(_at_least_zero(*parts), low, high, m, v)


def table(*cells: Term) -> Shape:
    values, chances = cells[::2], cells[1::2]
    numbers = sorted(x.label for x in values) if all(x.op == "number" for x in values) else []
    rows = list(zip(values, chances, strict=True))
    return Shape(
        [*_at_least_zero(*chances), Fact(t.add(*chances) - 1, NULL)],
        low=t.term(numbers[0]) if numbers else None,
        high=t.term(numbers[-1]) if numbers else None,
        whole=all(map(t.is_integer, values)),
        table=rows,
        copies=lambda n: _convolved(rows, n),
    )


def _convolved(rows: Sequence[tuple[Term, Term]], n: Term) -> Shape | None:
    if n.whole is None or any(cell.op != "number" for row in rows for cell in row):
        return None
    total = {fmpq(0): fmpq(1)}
    for _ in range(n.whole):
        earlier, total = total, {}
        if len(earlier) * len(rows) * n.whole > 400 * MAX_ROWS or len(earlier) > MAX_ROWS:
            return None
        for x, p in earlier.items():
            for y, q in rows:
                total[x + y.label] = total.get(x + y.label, 0) + p * q.label
    return table(*(t.term(cell) for row in total.items() for cell in row))


def discrete_uniform(n: Term) -> Shape:
    rows = [(t.term(k), 1 / n) for k in range(n.whole)] if 0 < (n.whole or 0) <= 200 else []  # type: ignore[arg-type]
    return Shape(
        *(_positive(n), ZERO, n - 1, (n - 1) / 2, (n**2 - 1) / 12, [n], True),
        weight=lambda _: 1 / n,
        copies=lambda times: _convolved(rows, times) if rows else None,
    )


def binomial(n: Term, p: Term) -> Shape:
    return Shape(
        *(_at_least_zero(n, p, 1 - p), ZERO, n, n * p, n * p * (1 - p), [n], True),
        weight=lambda k: t.binomial(n, k) * p**k * (1 - p) ** (n - k),
        generating=lambda s: (1 - p + p * t.exp(s)) ** n,
        copies=lambda times: binomial(times * n, p),
    )


def poisson(rate: Term) -> Shape:
    return Shape(
        *(_at_least_zero(rate), ZERO, None, rate, rate, [], True),
        weight=lambda k: t.exp(-rate) * rate**k / t.factorial(k),
        generating=lambda s: t.exp(rate * (t.exp(s) - 1)),
        copies=lambda times: poisson(times * rate),
    )


def negative_binomial(r: Term, p: Term) -> Shape:
    q = 1 - p
    return Shape(
        *([*_positive(r, p), *_at_least_zero(q)], ZERO, None, r * q / p, r * q / p**2, [], True),
        weight=lambda k: (ONE if r == ONE else t.binomial(k + r - 1, k)) * p**r * q**k,
        generating=lambda s: (p / (1 - q * t.exp(s))) ** r,
        converges=lambda s: 1 - q * t.exp(s),
        copies=lambda times: negative_binomial(times * r, p),
    )


def hypergeometric(size: Term, good: Term, n: Term) -> Shape:
    spread = n * good * (size - good) * (size - n) / (size**2 * (size - 1))
    return Shape(
        *(_at_least_zero(good, n, size - good, size - n), ZERO, n),
        *(t.switch(size, 0, 0, n * good / size), t.switch(size - 1, 0, 0, spread)),
        *([size, good, n], True),
        weight=lambda k: t.binomial(good, k) * t.binomial(size - good, n - k) / t.binomial(size, n),
    )


def beta_binomial(n: Term, a: Term, b: Term) -> Shape:
    variance = n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1))
    return Shape(
        *([*_at_least_zero(n), *_positive(a, b)], ZERO, n, n * a / (a + b), variance, [n], True),
        weight=lambda k: t.binomial(n, k) * t.beta(k + a, n - k + b) / t.beta(a, b),
    )


def fixed_points(n: Term) -> Shape:
    return Shape(
        *(_at_least_zero(n), ZERO, n, t.switch(n, 0, 0, 1), t.switch(n - 1, 0, 0, 1), [n], True),
        weight=lambda k: t.subfactorial(n - k) / (t.factorial(k) * t.factorial(n - k)),
    )


def matches(places: Term, n: Term, misses: bool) -> Shape:
    """How many of so many places a shuffle of n fixes, or else misses, by inclusion and exclusion:
    any r of them are all fixed with chance (n - r)!/n!."""

    def weight(k: Term) -> Term:
        k = places - k if misses else k
        j = t.fresh(k.free | places.free | n.free, integer=True)
        r = k + j
        term = t.binomial(r, k) * t.binomial(places, r) * t.factorial(n - r) / t.factorial(n)
        return t.bind("sum", j, t.power(-1, j) * term, 0, places - k)

    return Shape(low=ZERO, high=places, whole=True, weight=weight)


def uniform(a: Term, b: Term) -> Shape:
    return Shape(
        _positive(b - a), a, b, (a + b) / 2, (b - a) ** 2 / 12, weight=lambda _: 1 / (b - a)
    )


def normal(m: Term, sd: Term) -> Shape:
    return Shape(
        *(_positive(sd), None, None, m, sd**2),
        weight=lambda x: t.exp(-((x - m) ** 2) / (2 * sd**2)) / (sd * (2 * PI) ** HALF),
        generating=lambda s: t.exp(m * s + sd**2 * s**2 / 2),
        copies=lambda times: normal(times * m, times**HALF * sd),
        is_normal=True,
    )


def gamma(k: Term, scale: Term) -> Shape:
    return Shape(
        *(_positive(k, scale), ZERO, None, k * scale, k * scale**2),
        weight=lambda x: (
            (ONE if k == ONE else x ** (k - 1) / t.gamma(k)) * (t.exp(-x / scale) / scale**k)
        ),
        generating=lambda s: (1 - scale * s) ** -k,
        converges=lambda s: 1 - scale * s,
        copies=lambda times: gamma(times * k, scale),
    )


def beta(a: Term, b: Term) -> Shape:
    return Shape(
        *(_positive(a, b), ZERO, ONE, a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))),
        weight=lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / t.beta(a, b),
    )


def student(d: Term) -> Shape:
    """Its mean and variance are used only once they are shown to exist."""
    return Shape(
        *(_positive(d), None, None, ZERO, d / (d - 2)),
        weight=lambda x: (1 + x**2 / d) ** (-(d + 1) / 2) / (d**HALF * t.beta(HALF, d / 2)),
        heaviness=d,
    )


LAWS: dict[str, Callable[..., Shape]] = {
    "Table": table,
    "DiscreteUniform": discrete_uniform,
    "Binomial": binomial,
    "Poisson": poisson,
    "Geometric": lambda p: negative_binomial(ONE, p),
    "NegativeBinomial": negative_binomial,
    "Hypergeometric": hypergeometric,
    "BetaBinomial": beta_binomial,
    "FixedPoints": fixed_points,
    "Uniform": uniform,
    "Normal": normal,
    "Exponential": lambda rate: replace(gamma(ONE, 1 / rate), conditions=_positive(rate)),
    "Gamma": gamma,
    "ChiSquared": lambda degrees: gamma(degrees / 2, t.term(2)),
    "Beta": beta,
    "StudentT": student,
}
