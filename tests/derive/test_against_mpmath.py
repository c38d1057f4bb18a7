"""A second witness that shares no code with the checker: plain evaluation by mpmath."""

import math
import random
import re
from itertools import product
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import And, Or, Piecewise, Rational, Sum, binomial, cos, exp, log, oo, sin, sqrt

import montmort as mm
from montmort import derive
from montmort.derive.language import work
from montmort.derive.prover import goals
from montmort.derive.refute import counterexamples

x, y, z = sp.symbols("x y z", real=True)
n, k, d = sp.symbols("n k d", integer=True)
a = sp.IndexedBase("a", real=True)
q = derive.quantity("q", "q(#1)")
NAMES = {"Abs": "fabs", "ceiling": "ceil", "EulerGamma": "euler", "Exp1": "e", "Pi": "pi"}
NAMES |= {"polygamma": "psi"}
SLACK = mpmath.mpf(10) ** -25


def value(expr, point):
    """Raises ArithmeticError where the expression is not a real number."""
    try:
        found = _value(expr, point)
    except ValueError as pole:
        raise ArithmeticError from pole
    if isinstance(found, mpmath.mpc) or not mpmath.isfinite(found):
        raise ArithmeticError
    return found


def _value(expr, point):
    if expr.is_Rational:
        return mpmath.mpf(expr.p) / expr.q
    if isinstance(expr, sp.Indexed):
        return point[expr.base][int(value(expr.indices[0], point)) - 1]
    if expr.is_Symbol:
        return mpmath.mpf(point[expr])
    if isinstance(expr, sp.Sum | sp.Product):
        return _total(expr, point)
    if isinstance(expr, sp.Derivative):
        (v,) = expr.variables
        return mpmath.diff(lambda u: value(expr.expr, point | {v: u}), point[v], relative=True)
    if isinstance(expr, Piecewise):
        return value(next(part for part, test in expr.args if holds(test, point)), point)
    args, name = [value(arg, point) for arg in expr.args], type(expr).__name__
    if name == "subfactorial":
        return mpmath.floor(mpmath.factorial(*args) / mpmath.e + 0.5)
    if name in ("Add", "Mul", "Max", "Min"):
        return {"Add": mpmath.fsum, "Mul": mpmath.fprod, "Max": max, "Min": min}[name](args)
    function = mpmath.power if name == "Pow" else getattr(mpmath, NAMES.get(name, name))
    return function(*args) if args else +function


def _total(expr, point):
    ((index, first, last),) = expr.limits
    start = -mpmath.inf if first == -oo else int(value(first, point))

    def term(i):
        return value(expr.function, point | {index: i})

    if last != oo:
        terms = map(term, range(start, math.floor(value(last, point)) + 1))
        return mpmath.fsum(terms) if isinstance(expr, Sum) else mpmath.fprod(terms)
    with mpmath.workdps(20):
        return mpmath.nsum(term, [start, mpmath.inf], method="e" if start > 20 else "r+s")


def holds(condition, point):
    """An undefined comparison does not hold."""
    if isinstance(condition, And | Or):
        parts = (holds(part, point) for part in condition.args)
        return all(parts) if isinstance(condition, And) else any(parts)
    if isinstance(condition, sp.ITE):
        return holds(condition.to_nnf(simplify=False), point)
    if not condition.args:
        return bool(condition)
    try:
        gap = value(condition.lhs, point) - value(condition.rhs, point)
    except ArithmeticError:
        return False
    return bool(condition.func(0 if abs(gap) < SLACK else int(mpmath.sign(gap)), 0))


@pytest.fixture(autouse=True)
def _precision():
    with mpmath.workdps(40):
        yield


def endless_rows():
    """The rows that must be checked, and that hold a limit or are an equation with a series."""
    for name in ("statements.txt", "limits_and_sums.txt", "calculus.txt"):
        for line in (Path(__file__).parent / name).read_text().splitlines():
            if re.match(r"checked (?!Integral)[^;]*( -> |oo\)[^;]* = )", line):
                yield line.removeprefix("checked ")


@pytest.mark.parametrize("row", list(endless_rows()))
def test_a_checked_limit_or_series_is_what_mpmath_finds(row):
    row, _, integers = row.partition("; integer ")
    names = {c: sp.Symbol(c, integer=c in integers.split() or None) for c in "abcdjkmnpqrtxyzM"}
    statement, *where = row.split("; ")
    lhs, rhs, *where = (
        sp.sympify(each, names) for each in [*re.split(" -> | = ", statement), *where]
    )
    is_limit, far = " -> " in statement, names["n"]
    free = sorted((lhs.free_symbols | rhs.free_symbols) - {far if is_limit else None}, key=str)
    options = [(3, 2) if each.is_integer else (0.375, 1.75, -0.5) for each in free]
    points = ({far: 10**6} | dict(zip(free, each, strict=True)) for each in product(*options))
    point = next(each for each in points if holds(And(*where), each))
    if not is_limit:
        assert abs(value(lhs, point) - value(rhs, point)) < 1e-12
        return
    # Sums are added up term by term, and a factorial may have to be known to its last digit.
    slow = lhs.has(Sum, sp.Product, sp.subfactorial) or (lhs.has(sin) and lhs.has(sp.factorial))
    tower = any(part.args[0].has(exp, sp.gamma) for part in lhs.atoms(exp, sin))
    with mpmath.workdps((1000 if lhs.has(sp.factorial, sp.subfactorial) else 30) if slow else 500):
        sizes = (19, 400) if slow or tower else (10**15 + 1, 10**30)
        near, further = (value(lhs, point | {far: size}) for size in sizes)
        if rhs.is_infinite:
            assert (further - near) * int(sp.sign(rhs)) > 0.5
        else:
            gaps = [abs(each - value(rhs, point)) for each in (near, further)]
            assert gaps[1] < max(1e-12, 0.7 * gaps[0])


@pytest.fixture
def blind(monkeypatch):
    """No numbers are looked at, so that only the rules stand between a falsehood and `checked`."""
    monkeypatch.setattr(counterexamples, "counterexample", lambda *_, **__: None)
    monkeypatch.setattr(goals, "is_plausible", lambda *_: True)
    monkeypatch.setattr(work, "BUDGET", 6000)


def is_checked_and_true(rule, lhs, rhs, where, points):
    """Fails if it is checked, and yet is false at one of the points."""
    try:
        if rule(lhs, rhs, where).status != "checked":
            return False
    except mm.InvalidArgument:  # The domain is empty.
        return False
    relation = (sp.Lt if rule is derive.below else sp.Le)(lhs, rhs, evaluate=False)
    plain = And(*(each for each in where if not isinstance(each, derive.every)))
    for point in points:
        assert not holds(plain, point) or holds(relation, point), (relation, where, point)
    return True


HALF = Rational(1, 2)
GRID = [{x: u, y: v} for u in (-2, -0.5, 0, 0.25, 0.995, 1, 1.5, 3) for v in (-1, 0, 0.997, 1, 2)]
TESTS = [
    x > 0,
    x <= 1,
    log(x) < 1,
    sqrt(y) > x,
    1 / x > y,
    y >= sp.harmonic(x),
    x > Rational(99, 100),
]
TESTS += [y > Rational(99, 100), y >= Sum(1 / k, (k, 1, x)), sp.asin(x) > 0, sp.Ne(x * y, 0)]
SIDES = [sp.S.Zero, sp.S.One, x, y, x * y, abs(x), exp(y), log(x), 1 / x, sp.harmonic(x), x**2 + 1]
GUARDS = st.sampled_from([x > 0, And(x > 0, log(x) < 1), Or(y <= 0, sqrt(y) > x), x * y >= 1])
PLAIN = st.sampled_from(SIDES)
SIDE = PLAIN | st.builds(lambda u, test, v: Piecewise((u, test), (v, True)), PLAIN, GUARDS, PLAIN)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(TESTS), max_size=3),
    SIDE,
    SIDE,
    PLAIN,
    st.integers(0, 1),
    st.booleans(),
)
def test_no_verdict_on_citations_guards_and_partial_conditions_is_wrong(
    where, lhs, rhs, meant, cite, see
):
    """q(x) is cited to be some expression, which is then put for it to find the truth."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(work, "BUDGET", 4000)
        if not see:
            patch.setattr(counterexamples, "counterexample", lambda *_, **__: None)
        try:
            fact = derive.equal(q(x, y), meant, where, by=derive.cited, reason="a definition")
            step = derive.at_most(lhs + cite * q(x, y), rhs, where, using=[fact] * cite)
        except mm.InvalidArgument:
            return
    truth = sp.Le(sp.Add(lhs, cite * meant, evaluate=False), rhs, evaluate=False)
    for each, claim in [(fact, sp.Eq(meant, meant, evaluate=False)), (step, truth)]:
        if each.status == "checked":
            assert all(holds(claim, point) for point in GRID if holds(And(*where), point))
        elif each.status == "refuted":
            point = {x: 1, y: 1} | {v: value(u, {}) for v, u in each.counterexample.items()}
            assert holds(And(*where), point)
            assert not holds(claim, point)


def nudges(draw):
    """Mostly none, so that many statements are true and tight."""
    return draw.choice([0, 0, 1, -1, -1]) * Rational(1, draw.choice([10, 1000, 10**12]))


@pytest.mark.usefixtures("blind")
def test_polynomials():
    draw, checked = random.Random(1), 0
    tight = [(8 * x * y * z, (x + y) * (y + z) * (z + x)), (3 * x * y * z, x**3 + y**3 + z**3)]
    tight += [(x * y + y * z + z * x, HALF * (1 + x**4) + y**2 + z**2), (x + y, 1 + x * y)]
    tight += [(x * y * z, 1), (x + y, 2), (x**2 * y + y**2 * z + z**2 * x, x**3 + y**3 + z**3)]
    positive = [x >= 0, y >= 0, z >= 0]
    domains = [positive, [x > 0, y > 0, z > 0], positive[:2], [*positive, sp.Eq(x + y + z, 3)]]
    domains += [[*positive, x <= 1, y <= 1], [sp.Eq(x**2 + y**2, 2)], [x**2 + y**2 >= 2]]
    points = [dict(zip((x, y, z), p, strict=True)) for p in product((-1, 0, 0.5, 1, 2), repeat=3)]
    for (lhs, rhs), where in product(tight, domains):
        rule = draw.choice([derive.at_most, derive.at_most, derive.below])
        checked += is_checked_and_true(rule, lhs, rhs + nudges(draw) * x, where, points)
    assert checked >= 5


@pytest.mark.usefixtures("blind")
def test_conditions_that_are_quadratic_or_harder_than_the_step():
    """Traps: the outside of a circle, its edge for a strict step, and a condition that turns."""
    circle, checked = x**2 + y**2, 0
    points = [{x: u, y: v} for u, v in product(range(-6, 7), repeat=2)]
    for where in (circle <= 25, circle < 25, sp.Eq(circle, 25), circle >= 25):
        for rule, bound in product([derive.at_most, derive.below], (24, 25)):
            checked += is_checked_and_true(rule, 3 * x + 4 * y, sp.S(bound), [where], points)
    for where, rule in product(
        [x**3 + exp(x) <= 1, x**3 + 1 <= exp(x)], [derive.at_most, derive.below]
    ):
        checked += is_checked_and_true(rule, x, sp.S.Zero, [where], points)
    assert checked >= 4


@pytest.mark.usefixtures("blind")
def test_functions_of_one_variable():
    """Traps: a zero of odd order inside the range, a narrow dip, and a pole."""
    draw, checked = random.Random(2), 0
    gaps = [x - sin(x), cos(x) - 1 + x**2 / 2, exp(x) - sp.E * x, sin(x) ** 3 - x**3 * cos(x)]
    gaps += [1 - 2 * exp(-(10**8) * (x - Rational(1, 4)) ** 2), 4 * x * (1 - x) - sin(sp.pi * x)]
    gaps += [exp(x) + 1 / (10**9 * (4 * x - 1)), x - log(1 + x) - x**2 / 2 + x**3 / 3]
    points = [{x: u / 8} for u in range(-4, 13)] + [{x: 1e-3}, {x: -1e-3}]
    for gap, low in product(gaps, [x >= 0, x > 0, x >= -HALF]):
        for rule, nudge in [(derive.at_most, nudges(draw)), (derive.below, 0)]:
            checked += is_checked_and_true(rule, sp.S.Zero, gap + nudge, [low, x <= 1], points)
    assert checked >= 5


@pytest.mark.usefixtures("blind")
def test_sums_over_data(monkeypatch):
    """Traps: a function that bends the other way, and a condition that misses the last term."""
    monkeypatch.setattr(work, "BUDGET", 25_000)
    terms, checked = (k, 1, n), 0
    data = [each for size in (1, 2, 3) for each in product((0.25, 1, 3), repeat=size)]
    points = [{n: len(each), a: each} for each in data]
    total, where = Sum(a[k], terms), [n >= 1, derive.every(a[k] > 0, terms)]
    pairs = [
        (f(total / n), Sum(f(a[k]), terms) / n) for f in (lambda u: u**2, lambda u: 1 / u, sin)
    ]
    pairs += [(a[n], total), (a[n] * 2, total), (total, sp.Product(1 + a[k], terms) - 1)]
    for sides in pairs:
        for lhs, rhs in (sides, sides[::-1]):
            checked += is_checked_and_true(derive.at_most, lhs, rhs, where, points)
    assert checked >= 3
    for short in [(k, 1, n - 1), (k, 2, n)]:
        assert derive.at_most(0, total, [n >= 2, derive.every(a[k] > 0, short)]).status != "checked"
    assert derive.at_most(0, total, [n >= 1, derive.some(a[k] > 0, terms)]).status != "checked"
    assert derive.below(0, sp.Product(a[k] ** 2, terms), n >= 1).status != "checked"


@pytest.mark.usefixtures("blind")
def test_binomial_bounds(monkeypatch):
    """Traps: a smaller base, a sum that runs past the middle, and terms that alternate."""
    monkeypatch.setattr(work, "BUDGET", 25_000)
    points = [{n: size, d: part} for size in range(1, 14) for part in range(1, size + 1)]
    sides = [
        binomial(n, d),
        Sum(binomial(n, k), (k, 0, d)),
        Sum((-2) ** k * binomial(n, k), (k, 0, d)),
    ]
    bounds = [2**n, Rational(7, 4) ** n, 2 ** (n - 1), n**n / (d**d * (n - d) ** (n - d)), sp.S.One]
    results = [
        is_checked_and_true(derive.at_most, lhs, rhs, [d >= 1, n > d], points)
        for lhs, rhs in product(sides, bounds)
    ]
    assert sum(results) >= 2
