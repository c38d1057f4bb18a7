"""Random integrals, sums and limits: what the rules make of each, beside mpmath's value.

No search for counterexamples runs here, so only the rules stand between a trap and a wrong value.
"""

import random
from contextlib import suppress
from functools import partial
from itertools import product

import mpmath
import pytest
import sympy as sp
from sympy import Integral, Limit, Rational, Sum, binomial, cos, exp, log, oo, pi, sin, sqrt

from montmort import derive
from montmort.derive.analysis.enclosures import enclosed
from montmort.derive.analysis.telescoping import telescoped
from montmort.derive.guess import antiderivatives
from montmort.derive.language import terms, work
from montmort.derive.language.facts import NONNEGATIVE
from montmort.derive.language.statements import Statement
from montmort.derive.language.translation import to_sympy
from montmort.derive.prover import goals
from montmort.derive.prover.binders import by_an_integral
from montmort.derive.prover.consistency import is_contradictory
from montmort.derive.prover.problems import Problem
from montmort.derive.refute import counterexamples

x, u, a = sp.symbols("x u a", real=True)
n, k, j = sp.symbols("n k j", integer=True)
HALF, INVERSION = Rational(1, 2), derive.substitution(x, 1 / u)


@pytest.fixture(autouse=True)
def _blind(monkeypatch):
    monkeypatch.setattr(counterexamples, "counterexample", lambda *_, **__: None)
    monkeypatch.setattr(work, "BUDGET", 30_000)
    with mpmath.workdps(25):
        yield


@pytest.fixture
def draw():
    return random.Random(0)


def read(expr, *where):
    problem = Problem(Statement(expr, "=", sp.S.Zero, where))
    (region,) = problem.regions(work.Work())
    return problem, region


def closed_form(expr, *where):
    """None, unless the rules show that it is defined and give it a value."""
    with work.bounded(), suppress(terms.TooHard, work.Exhausted):
        problem, region = read(expr, *where)
        if region.is_defined(problem.left, 2):
            found = to_sympy(region.normal(problem.left).term, problem.translator.symbols)
            return None if found.has(Integral, Sum, Limit) else found
    return None


def numeric(expr, *symbols):
    return sp.lambdify(symbols, expr, "mpmath")


def agree(found, expected, digits=9):
    return abs(numeric(found)() - expected) <= (1 + abs(expected)) / 10**digits


def quadrature(f, *points):
    return mpmath.quad(numeric(f, x), [numeric(sp.S(each))() for each in points])


def test_integrals_across_kinks_and_poles(draw):
    """A pole makes it undefined, though the antiderivative has a value at both ends."""
    closed = 0
    for _ in range(40):
        c, low, high = (Rational(draw.randint(-4, 4), 2) for _ in range(3))
        poles = [1 / (x - c), (x - c) ** -2, 1 / abs(x - c)]
        kinks = [abs(x - c), sp.sign(x - c), sp.Max(x, c), log(abs(x - c)), abs(x**2 - c**2)]
        part = draw.choice([*poles, *kinks, sp.Piecewise((x**2, x < c), (1, True))])
        f = part * draw.choice([1, x**2 + 1, 3 * x - 1])
        if (found := closed_form(Integral(f, (x, low, high)))) is None or low == high:
            continue
        inside = [each for each in {c, -c} if min(low, high) < each < max(low, high)]
        assert part not in poles or not min(low, high) <= c <= max(low, high), (f, low, high)
        points = sorted([low, *inside, high], reverse=bool(low > high))
        assert agree(found, quadrature(f, *points)), (f, low, high)
        closed += 1
    assert closed >= 20


def test_antiderivatives_that_jump(draw):
    """SymPy's hold tan(x/2), or the arctangent of a quotient."""
    integrands = [1 / (2 + cos(x)), 1 / (5 + 3 * sin(x)), (1 + x**2) / (1 + x**4), abs(sin(x))]
    closed = 0
    for f, _ in product(integrands, range(2)):
        low, high = draw.choice([-4, -1, 0]), draw.choice([2, pi, 4, 2 * pi])
        if (found := closed_form(Integral(f, (x, low, high)))) is not None:
            assert agree(found, quadrature(f, low, *([0] * (low < 0)), sp.Min(pi, high), high), 4)
            closed += 1
    assert closed >= 3


def test_eulers_integrals(draw, monkeypatch):
    """Each comes with the condition under which it converges."""
    monkeypatch.setattr(antiderivatives, "antiderivative", lambda *_: None)
    closed = 0
    for _ in range(36):
        s, m = (Rational(draw.randint(-1, 7), 2) for _ in range(2))
        p, c = draw.choice([1, 2, 3]), draw.choice([HALF, 1, 3, -1])
        shape, end, converges = draw.choice(
            [
                (exp(-c * x**p), oo, c > 0),
                ((1 + abs(c) * x**p) ** -m, oo, m * p > s),
                ((1 - x**p) ** (m - 1), 1, m > 0),
            ]
        )
        f = x ** (s - 1) * shape * draw.choice([1, log(x)] if end == oo or m > 0 else [1])
        if (found := closed_form(Integral(f, (x, 0, end)))) is not None:
            assert s > 0 and converges, f  # noqa: PT018
            assert agree(found, quadrature(f, 0, HALF, *sorted({1, end})), 6), f
            closed += 1
    assert closed >= 12


def test_gaussian_integrals(draw):
    for _ in range(8):
        centre, width = Rational(draw.randint(-3, 3), 2), draw.choice([HALF, 1, 3])
        f = (x ** draw.randint(0, 4) + draw.choice([0, exp(x)])) * exp(-((x - centre) ** 2) / width)
        low = draw.choice([-oo, -1, centre])
        found = closed_form(Integral(f, (x, low, oo)))
        assert agree(found, quadrature(f, low, *([-2] * (low == -oo)), 2, 6, oo)), f


def test_enclosures_hold_the_value(monkeypatch):
    """Traps: a slow tail, a singular end, and a narrow peak."""
    monkeypatch.setattr(antiderivatives, "antiderivative", lambda *_: None)
    integrals = [(x**x, 1, 2), (exp(-x) / (1 + x), 0, oo), (cos(x) / sqrt(x) / (1 + x), 0, 1)]
    integrals += [(sp.atan(x) / x**2 / sqrt(x), 1, oo), (x**x / (1 + (90 * x - 135) ** 2), 1, 2)]
    cases = [
        (Integral(f, (x, *ends)), quadrature(f, *sorted({*ends, sp.Min(3 * HALF, ends[1])})))
        for f, *ends in integrals
    ]
    for f in (1 / (k**3 + 2), (-1) ** k / (k**2 + 3), k / (2**k + 1)):
        cases.append((Sum(f, (k, 1, oo)), mpmath.nsum(numeric(f, k), [1, mpmath.inf])))
    seen = 0
    for expr, expected in cases:
        (problem, region), balls = read(expr), {}
        region.work.left *= 5
        enclosed(problem.left, region, balls)
        for ball in balls.values():
            assert float(ball.lower()) - 1e-11 < expected < float(ball.upper()) + 1e-11, expr
            seen += 1
    assert seen >= 6


def test_limits_at_a_point(draw):
    """Traps: sides that differ, a side that is undefined, and a jump."""
    small = [sin(u), exp(u) - 1, log(1 + u), 1 - cos(u), abs(u), sqrt(1 + u) - 1, u, u - sin(u)]
    small += [sp.floor(u), sp.atan(1 / u), exp(-1 / u), u * log(u), sp.gamma(1 + u) - 1]
    closed = 0
    for _ in range(60):
        f, g, h = (draw.choice(small).subs(u, draw.choice([1, -2]) * u) for _ in range(3))
        shape = draw.choice([f / g, (f - h) / g, f * h / g, (1 + f) ** (1 / g)])
        point, side = draw.choice([0, 1, -HALF]), draw.choice(["+", "-", "+-"])
        if (found := closed_form(Limit(shape.subs(u, x - point), x, point, side))) is not None:
            with mpmath.workdps(400):
                for sign in side:
                    near = numeric(shape, u)(mpmath.mpf(f"{sign}1e-80"))
                    assert not isinstance(near, mpmath.mpc), (shape, side)
                    assert agree(found, near, 1 if shape.has(log(u), log(-2 * u)) else 9), shape
            closed += 1
    assert closed >= 15


def added_up(f, first, last, size):
    indices = range(*(sp.S(end).subs(n, size) for end in (first, last + 1)))
    return sum(f.subs({n: size, k: i}) for i in indices)


def test_telescoping_sums(draw):
    """Traps: a certificate with a pole inside the range, or just past its end."""
    closed = 0
    for _ in range(30):
        c = draw.choice([-3, -1, 0, 1, HALF, 2])
        g = draw.choice([1, 2**k, sp.factorial(k), binomial(2 * k, k) / 4**k, (-1) ** k * k])
        g /= draw.choice([k + c, (k + c) * (k + 1), n + 1 - k, n + 2 - k])
        f, first = sp.factor(g.subs(k, k + 1) - g), draw.choice([0, 1])
        if (found := closed_form(Sum(f, (k, first, n)), n >= 1)) is not None:
            for size in range(1, 6):
                assert found.subs(n, size) == added_up(f, first, n, size), (f, first, size)
            closed += 1
    assert closed >= 8


def test_a_certificate_that_fails_at_an_end_is_not_used():
    problem, region = read(k + n, n >= 3)
    index, last = problem.term(k), problem.term(n)

    def total(g):
        f = problem.term(1 / (k * (k + 1)))
        return telescoped(f, problem.term(g), index, [terms.ONE, last], region)

    assert region.normal(total(-1 / k) - last / (last + 1)).value == 0
    for end in (1, n):
        assert total(-1 / k + sp.Piecewise((1, sp.Eq(k, end)), (0, True))) is None
        assert total(derive.over(end - k, k * (k - end))) is None


def test_recurrences(draw, monkeypatch):
    """Traps: a range that loses a term, and an identity that fails at first, or only late."""
    monkeypatch.setattr(goals, "is_plausible", lambda *_: True)
    identities = [
        (binomial(2 * k, k) * binomial(2 * n - 2 * k, n - k), 4**n),
        (binomial(n + k, k) / 2**k, 2**n),
        ((-1) ** k * binomial(n, k) / (2 * k + 1), 4**n / ((2 * n + 1) * binomial(2 * n, n))),
        ((-1) ** k * binomial(n + k, 2 * k) * binomial(2 * k, k) / (k + 1), sp.S.Zero),
    ]
    checked = 0
    for f, value in identities:
        spoiled = draw.sample([(1, n, 1, 0), (0, n - 1, 1, 0), (0, n, 1, binomial(n, 9))], 1)
        for first, last, least, extra in [(0, n, 0, 0), (0, n, 1, 0), *spoiled]:
            if derive.equal(Sum(f, (k, first, last)), value + extra, n >= least).stands:
                for size in range(least, 11):
                    assert added_up(f, first, last, size) == (value + extra).subs(n, size), f
                checked += 1
    assert checked >= 5


def pairs(double, size):
    """The (j, k) over which it runs."""
    grid = ({j: row, k: column, n: size} for row, column in product(range(6), repeat=2))
    inside = sp.And(*((low <= i) & (i <= high) for i, low, high in double.limits))
    return [each for each in grid if inside.subs(each)]


def test_double_sums(draw, monkeypatch):
    """Every pair of ranges is tried, so most exchanges are off by a row or a column."""
    monkeypatch.setattr(work, "BUDGET", 8000)
    data, checked = sp.IndexedBase("data", real=True), 0
    ranges = [((1, k), (j, n)), ((1, k - 1), (j + 1, n)), ((k, n), (1, j)), ((1, n), (1, n))]
    for (inner, _), (_, other) in product(ranges, repeat=2):
        lhs = Sum(data[j, k], (j, *inner), (k, 1, n))
        rhs = Sum(data[j, k], (k, *other), (j, 1, n - draw.choice([0, 0, 0, 1])))
        if derive.equal(lhs, rhs, n >= 1).stands:
            assert all(pairs(lhs, size) == pairs(rhs, size) for size in (1, 2, 4)), rhs
            checked += 1
    assert checked >= 2
    # In one order this adds up to 0, and in the other to 1.
    f = sp.Piecewise((1, sp.Eq(j, k)), (-1, sp.Eq(j, k + 1)), (0, True))
    assert not derive.equal(Sum(f, (j, 0, oo), (k, 0, oo)), Sum(f, (k, 0, oo), (j, 0, oo))).stands


def test_sums_against_integrals(monkeypatch):
    """Traps: terms that rise and then fall, and the integral on the wrong side."""
    monkeypatch.setattr(goals, "is_plausible", lambda *_: True)
    checked = 0
    for f in (1 / k, sqrt(k), 1 / (1 + (3 * k - 6) ** 2)):
        area = sp.integrate(f.subs(k, x), (x, 1, n))
        for bound, side in product([area, area + f.subs(k, 1), area + f.subs(k, n)], (1, -1)):
            problem, region = read(side * (bound - Sum(f, (k, 1, n))), n >= 1)
            goal = goals.Goal(region, region.normal(problem.left), NONNEGATIVE, 1, frozenset())
            if region.work.within(10_000, partial(by_an_integral, goal)):
                gaps = (bound.subs(n, size) - added_up(f, 1, n, size) for size in range(1, 9))
                assert all(side * gap.evalf() > -1e-12 for gap in gaps), (f, bound, side)
                checked += 1
    assert checked >= 2


def test_pascals_rule_at_any_number(draw):
    for _ in range(12):
        f = sum(
            draw.randint(1, 3) * binomial(a + draw.randint(0, 3), k + draw.randint(0, 2))
            for _ in range(3)
        )
        least = draw.choice([-3, 0])
        found = closed_form(f, k >= least)
        for point in product([-2, 0, 1, Rational(5, 3)], range(least, 3)):
            assert (found - f).subs(dict(zip((a, k), point, strict=True))) == 0, (f, point)


@pytest.mark.parametrize(
    ("lhs", "rhs", "rule", "stands"),
    [
        (Integral(1 / x**2, (x, 2, 1)), -HALF, derive.antiderivative(-1 / x), True),
        (Integral(1 / x**2, (x, -1, 1)), -2, derive.antiderivative(-1 / x), False),
        (Integral(1 / (1 + x**2), (x, -1, 1)), -pi / 2, derive.antiderivative(sp.acot(-x)), False),
        (Integral(x, (x, 0, 1)), 1, derive.antiderivative(x**2), False),
        (Integral(x * exp(-x), (x, 0, oo)), 1, derive.by_parts(x, -exp(-x)), True),
        (Integral(x, (x, -1, 1)), 1, derive.by_parts(x, x + sp.sign(x)), False),
        (Integral(x, (x, 0, 1)), Integral(u**-3, (u, 1, oo)), INVERSION, True),
        (Integral(x, (x, 0, 1)), Integral(u**-3, (u, 2, oo)), INVERSION, False),
        (
            Integral(1 / (1 + x**2), (x, -1, 1)),
            Integral(-1 / (1 + u**2), (u, -1, 1)),
            INVERSION,
            False,
        ),
    ],
    ids=range(9),
)
def test_named_rules_for_integrals(lhs, rhs, rule, stands):
    assert derive.equal(lhs, rhs, by=rule).stands == stands


@pytest.mark.parametrize(
    ("top", "value", "stands"), [(exp(x) - 1, 1, True), (exp(x), 1, False), (exp(x) - 1, 2, False)]
)
def test_lhopital_at_a_point_needs_its_conditions_only_nearby(top, value, stands):
    slopes = (
        derive.equal(sp.Derivative(top, x), exp(x)),
        derive.equal(sp.Derivative(log(1 + x), x), 1 / (1 + x), x > -1),
    )
    rule = derive.lhopital(*slopes, derive.tends_to(exp(x) * (1 + x), x, 1, at=0))
    assert derive.tends_to(top / log(1 + x), x, value, at=0, by=rule).stands == stands


def test_a_condition_that_only_says_defined_contradicts_nothing():
    _, region = read(x, sp.Lt(x**4 - x + 1, oo, evaluate=False))
    assert region.facts
    assert not is_contradictory(region.facts, region.work)


def test_a_limit_from_one_side_is_no_lemma_for_the_other():
    right = derive.tends_to(abs(x) / x, x, 1, at=0, side="+")
    rule = derive.continuity(exp, right)
    found = [
        derive.tends_to(exp(abs(x) / x), x, sp.E, at=0, side=s, by=rule) for s in ("+", "-", None)
    ]
    assert [step.stands for step in found] == [True, False, False]
