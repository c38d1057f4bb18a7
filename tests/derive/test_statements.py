"""Single statements: the labelled rows, spoiled truths, and input that must be refused."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, exp, log, sqrt

import montmort as mm
from montmort import derive
from montmort.derive.language import work
from montmort.derive.language.statements import Statement
from montmort.derive.prover import goals
from montmort.derive.prover.problems import Problem
from montmort.derive.refute import counterexamples

HERE = Path(__file__).parent
RULES = {"=": "equal", "<=": "at_most", "<": "below", "->": "tends_to"}
x, y = sp.symbols("x y", real=True)
n, k = sp.symbols("n k", integer=True)
SEQUENCES = {c: sp.IndexedBase(c, real=True) for c in "ABPQ"}
SEQUENCES |= {c: sp.IndexedBase(c, positive=True) for c in "UV"}
SEQUENCES["W"] = sp.IndexedBase("W", nonnegative=True)


def obligations():
    return [json.loads(line) for line in (HERE / "obligations.jsonl").read_text().splitlines()]


def written_rows():
    for line in "".join(path.read_text() for path in sorted(HERE.glob("*.txt"))).splitlines():
        if line and not line.startswith("#"):
            label, statement, where = re.fullmatch(r"(\w+) ([^;]+)(.*)", line).groups()
            lhs, relation, rhs = re.split(" (=|<=|<|->) ", statement)
            where, _, integers = where.partition("; integer ")
            yield {
                "rule": RULES[relation],
                "lhs": lhs,
                "rhs": rhs,
                "where": where.split("; ")[1:],
                "integers": integers.split(),
                "truth": label in ("checked", "true"),
                "must": None if label in ("true", "false") else label,
            }


ROWS = [*obligations(), *written_rows()]


def name(row):
    return f"{row['rule']} {row['lhs']}, {row['rhs']} {row['where']}"


def status(row, evaluate=True):
    symbols = {c: sp.Symbol(c, real=True) for c in "abcdjkmnpqrtxyzM"}
    symbols |= {c: sp.Symbol(c, integer=True) for c in row["integers"]}
    symbols |= SEQUENCES | {"every": derive.every, "some": derive.some}
    lhs, rhs = (sp.sympify(row[side], symbols, evaluate=evaluate) for side in ("lhs", "rhs"))
    where = [sp.sympify(each, symbols) for each in row["where"]]
    sides = (lhs, symbols["n"], rhs) if row["rule"] == "tends_to" else (lhs, rhs)
    try:
        return getattr(derive, row["rule"])(*sides, where=where).status
    except mm.InvalidArgument:
        return "empty"


def allowed(row):
    return (
        [row["must"]]
        if row.get("must")
        else ["checked" if row["truth"] else "refuted", "undecided"]
    )


@pytest.mark.parametrize("row", ROWS, ids=name)
def test_row(row):
    assert status(row) in allowed(row)


@pytest.mark.parametrize("row", obligations(), ids=name)
def test_unevaluated_row(row):
    assert status(row, evaluate=False) in allowed(row)


@pytest.fixture
def blind(monkeypatch):
    """No numbers are looked at, so that only the rules stand between a falsehood and `checked`."""
    monkeypatch.setattr(counterexamples, "counterexample", lambda *_, **__: None)
    monkeypatch.setattr(goals, "is_plausible", lambda *_: True)
    monkeypatch.setattr(work, "BUDGET", 2500)


@pytest.mark.usefixtures("blind")
def test_the_rules_alone_check_no_false_row():
    assert derive.at_most(1 + x, exp(x)).status == "checked"
    false = [row for row in ROWS if not row["truth"]]
    assert [name(row) for row in false if status(row) == "checked"] == []


def truths(a, m, e=1):
    """(rule, lhs, rhs, domain, a wider domain on which it is false). Each holds only if e is 1."""
    return [
        (derive.equal, sqrt((x - a) ** 2), (x - a) ** e, [x >= a], [x >= a - 1]),
        (derive.equal, log((a * x) ** (2 * m)), 2 * m * log(a * x**e), [x > 0], [x**2 > 0]),
        (derive.equal, (x**2 - a**2) / (x - a), (x + a) ** e, [x > a], [x >= a]),
        (
            derive.equal,
            sp.Derivative(log(a + x) ** 2, x),
            2 * log(a + x) / (a + x) ** e,
            [x > -a],
            [],
        ),
        (
            derive.equal,
            sp.Sum(x**k, (k, m, sp.oo)),
            x ** (m * e) / (1 - x),
            [x > 0, x < 1],
            [x > 0],
        ),
        (derive.at_most, 1 + a * x + (a * x) ** 2 / 2, exp(a * x**e), [x >= 0], []),
        (derive.at_most, log(x / a), (x / a) ** e - 1, [x > 0], [x >= 0]),
        (derive.at_most, 2 * a, x + a * (a / x) ** e, [x > 0], [x**2 > 0]),
        (limit, (1 + a * x / n) ** (m * n), exp(a * m * x * e), [], None),
        (limit, (a * n**m + n ** (m - x)) / (n**m + 1), a**e, [x > 0], [x >= 0]),
    ]


def limit(lhs, rhs, where):
    return derive.tends_to(lhs, n, rhs, where)


@given(
    a=st.fractions(Fraction(1, 9), 9, max_denominator=9).map(sp.sympify).filter(lambda a: a != 1),
    m=st.integers(1, 4),
    which=st.integers(0, 9),
    how=st.sampled_from(["constant", "sign", "exponent", "domain"]),
    digits=st.integers(1, 60),
)
def test_a_spoiled_truth_is_never_checked(a, m, which, how, digits):
    rule, lhs, rhs, domain, wider = truths(a, m)[which]
    assert rule(lhs, rhs, domain).status == "checked"
    tiny = Rational(1, 10**digits)
    spoiled = {
        "constant": (rhs - tiny, domain),
        "sign": (-rhs, domain),
        "exponent": (truths(a, m, 1 + Rational(1, 1 + digits))[which][2], domain),
        "domain": (rhs, wider) if wider is not None else (rhs + tiny, domain),
    }
    assert rule(lhs, *spoiled[how]).status != "checked"


PARTS = [x, y, x - y, x + 1, x * y - 1, exp(x) - y, abs(y) - x, log(2 + x**2) - y]
COMPARISONS = [sp.Gt, sp.Ge, sp.Lt, sp.Le, sp.Ne]


@given(
    point=st.fixed_dictionaries({x: st.integers(-2, 2), y: st.integers(-2, 2)}),
    products=st.lists(st.tuples(*[st.sampled_from(PARTS)] * 2), min_size=1, max_size=2),
    data=st.data(),
)
def test_conditions_keep_each_point_that_satisfies_them(point, products, data):
    where = []
    for a, b in products:
        options = [compare(sp.expand(a * b), 0, evaluate=False) for compare in COMPARISONS]
        where.append(data.draw(st.sampled_from([each for each in options if each.subs(point)])))
    problem = Problem(Statement(x - point[x], "=", y - point[y], tuple(where)))
    (domain,) = problem.regions(work.Work())
    assert all(0 in domain.signs(side) for side in (problem.left, problem.right))


@pytest.mark.parametrize(
    ("citation", "conclusion"),
    [
        ((0, sp.Derivative(x * abs(x), x) + 1), (0, abs(x))),
        ((sp.Integral(y**2, (y, 1 + x**2, 0)), 0), (0, x)),
    ],
)
@pytest.mark.usefixtures("blind")
def test_a_true_citation_is_not_read_as_saying_more(citation, conclusion):
    lemma = derive.below(*citation, by=derive.cited, reason="it is true")
    assert derive.below(*conclusion, using=lemma).status == "undecided"


def test_a_pole_at_an_irrational_point_is_named():
    assert derive.at_most(0, sp.tan(x) ** 2, [x > 0, x < 3]).counterexample == {x: sp.pi / 2}


def test_a_symbol_with_no_assumptions_is_real():
    z = sp.Symbol("z")
    assert derive.equal(abs(exp(z)), exp(z))


def test_a_refutation_gives_the_point_and_both_sides():
    step = derive.equal(sqrt(x**2), x)
    assert step.counterexample == {x: -1}
    assert "at x = -1, the left side is 1 and the right is -1" in str(step)
    assert not step


def test_a_wrong_limit_gives_the_true_one():
    assert derive.tends_to(sp.subfactorial(n) / sp.factorial(n), n, 0).limit == exp(-1)


def test_an_undecided_step_raises_and_says_what_is_left():
    step = derive.at_most(sp.airyai(x), 2, x > 2)
    assert "airyai" in step.leftover
    with pytest.raises(mm.Undecided):
        bool(step)


def test_unevaluated_input_keeps_its_poles():
    assert derive.equal(derive.over(x, x), 1).counterexample == {x: 0}
    assert derive.equal(derive.over(x, x), 1, x > 0)


@pytest.mark.parametrize(
    ("assumptions", "expected"),
    [
        ({}, "refuted"),
        ({"positive": True}, "refuted"),
        ({"negative": True}, "checked"),
        ({"integer": True}, "checked"),
        ({"odd": True}, "checked"),
        ({"prime": True}, "checked"),
        ({"irrational": True}, "undecided"),
    ],
)
def test_assumptions_limit_the_domain(assumptions, expected):
    z = sp.Symbol("z", **assumptions)
    assert derive.at_most(z, z**2).status == expected


def test_a_counterexample_obeys_the_assumptions():
    p = sp.Symbol("p", prime=True)
    assert derive.at_most(p, 7).counterexample[p].is_prime
    assert derive.below(0, (p - 4) ** 2).status != "refuted"


@pytest.mark.parametrize(
    "call",
    [
        lambda: derive.equal(x / 2, 0.5 * x),
        lambda: derive.at_most(x, 1, x < 0.5),
        lambda: derive.equal("x", x),
        lambda: derive.equal(x > 0, x),
        lambda: derive.equal(x, x, [x]),
        lambda: derive.equal(x, x, "x > 0"),
        lambda: derive.equal(x, sp.Symbol("x", positive=True)),
        lambda: derive.equal(sp.Symbol("z", imaginary=True), 0),
        lambda: derive.tends_to(1 / n, 3, 0),
        lambda: derive.tends_to(n, n, n),
        lambda: derive.tends_to(1, sp.Symbol("m", negative=True), 1),
        lambda: derive.equal(x, x, by="algebra"),
        lambda: derive.equal(x, x, by=derive.cited),
        lambda: derive.equal(x, x, using=[x > 0]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(mm.InvalidArgument):
        call()


def power(base, exponent):
    return sp.Pow(base, exponent, evaluate=False)


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (power(2, 10**15), power(3, 10**15)),
        (power(10, power(10, power(10, 10))), 1),
        (sp.factorial(10**12, evaluate=False), 1),
        (sp.subfactorial(10**12, evaluate=False), 1),
        (sp.factorial(3000), 1),
        ((x + y + 1) ** 10**9, x),
        (sp.Sum(sp.sin(k**2), (k, 1, 10**15)), 0),
        (sp.Sum(sp.Sum(sp.sin(k * n), (k, 1, 250)), (n, 1, 250)), 0),
    ],
    ids=range(8),
)
def test_huge_input_ends_with_a_verdict(lhs, rhs):
    before = ctx.prec
    assert derive.equal(lhs, rhs).finding().outcome in ("failed", "undecided")
    assert ctx.prec == before


@pytest.mark.parametrize("grow", [lambda u: sp.Function("f")(u), lambda u: sp.Function("f")(u, u)])
def test_a_deep_or_a_vast_expression_is_refused(grow):
    expr = x
    for _ in range(100):
        expr = grow(expr)
    with pytest.raises(mm.LimitExceeded):
        derive.equal(expr, x)
