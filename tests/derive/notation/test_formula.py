import contextlib
import json
from pathlib import Path

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import montmort as mm
from montmort.derive.notation.formula import Reading
from montmort.derive.notation.source import commands

HERE = Path(__file__).parent
ROWS = [
    (row["must"], row["latex"], row["where"])
    for row in map(json.loads, (HERE / "formulas.jsonl").read_text("utf-8").splitlines())
] + [
    tuple(part.strip().replace("⏎", "\n") for part in f"{line};;".split(";;")[:3])
    for line in (HERE / "formulas.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]


@pytest.mark.parametrize(("must", "formula", "where"), ROWS, ids=[row[1] for row in ROWS])
def test_row(must, formula, where):
    if must == "refused":
        with pytest.raises((mm.InvalidArgument, mm.LimitExceeded)):
            mm.derive.latex(formula, where)
    else:
        assert mm.derive.latex(formula, where).outcome == must


def test_a_refusal_points_at_its_place():
    with pytest.raises(mm.InvalidArgument) as refusal:
        mm.derive.latex(r"0 \le 1/2n")
    assert refusal.value.offset == 9
    assert str(refusal.value).splitlines()[1:] == [r"  0 \le 1/2n", "           ^"]
    with pytest.raises(mm.InvalidArgument, match=r"in `where`\n  x > \\what\n      \^") as refusal:
        mm.derive.latex("x = x", r"x > \what")
    assert refusal.value.offset is None


def test_a_failure_names_its_step_and_its_note():
    source = r"\begin{align} (a+b)^2 &\ge 0 \\ &> -a^2 && \text{(a square)} \end{align}"
    formula = mm.derive.latex(source)
    assert (formula.failure_offset, formula.failure.reason) == (source.index(">"), "a square")
    assert formula.finding().claimed == "(a + b)**2 >= 0 > -a**2"


def test_a_wrong_step_is_told_from_a_false_conclusion():
    assert mm.derive.latex("1 < 3 < 2").finding().has_wrong_step
    assert not mm.derive.latex("1 < 3 < 1").finding().has_wrong_step
    assert not mm.derive.latex(r"\frac26 = \frac13 \approx 0.34").finding().has_wrong_step


def test_a_wrong_figure_is_shown_beside_the_value():
    assert "0.6321205588" in mm.derive.latex(r"1 - 1/e \approx 0.633").finding().found


def test_a_formula_serves_as_a_lemma():
    chain = mm.derive.latex(r"e^x \ge 1 + x > x")
    assert str(chain.statement) == "x < exp(x)"
    x = sp.Symbol("x", real=True)
    assert mm.derive.below(x**3, sp.exp(x**3), using=chain)


def test_macros_may_stand_apart_from_the_formula():
    macros = r"\usepackage{amsmath} \newcommand\abs[1]{\left|#1\right|} \newcommand{\R}{\mathbb R}"
    assert mm.derive.latex(r"\abs{xy} = \abs x \abs y", r"x, y \in \R", macros=macros)


@pytest.mark.parametrize(
    "formula",
    [
        "x+" * 20_000 + "x = x",
        "(" * 100 + "x" + ")" * 100 + " = x",
        "{" * 5000 + "x" + "}" * 5000 + " = x",
        r"\log" * 3000 + " x = x",
        r"\sum_{k=0}^1" * 1000 + " x = x",
        "|x|" * 100 + " = x",
        "1" * 5000 + " = x",
        r"\def\a#1{#1#1#1#1}" + r"\a{" * 20 + "x" + "}" * 20 + " = x",
    ],
    ids=range(8),
)
def test_input_past_a_limit_is_refused(formula):
    with pytest.raises(mm.LimitExceeded):
        mm.derive.latex(formula)


def test_definitions_cannot_loop_or_explode():
    doubling = ", ".join(f"a_{{{i}}} := a_{{{i + 1}}} + a_{{{i + 1}}}" for i in range(30))
    for where in ("a_0 := a_0 + 1", doubling):
        with pytest.raises(mm.LimitExceeded):
            mm.derive.latex("a_0 = 0", where)


def test_text_is_never_executed(tmp_path):
    target = tmp_path / "made"
    with pytest.raises(mm.InvalidArgument):
        mm.derive.latex(f"__import__('pathlib').Path('{target}').touch() = 1")
    assert not target.exists()


LETTERS = sp.symbols("x y alpha M x_1", real=True)
POINT = dict(zip(LETTERS, map(sp.Rational, ("3/7", "5/4", "2/9", "11/6", "7/8")), strict=True))
K = sp.Symbol("k", integer=True)
UNARY = [sp.exp, sp.sin, sp.cos, sp.tanh, sp.atan, sp.Abs, sp.floor, sp.erf, lambda a: -a]
UNARY += [lambda a: sp.log(a**2 + 1), lambda a: sp.sqrt(a**2 + 2), lambda a: a**3]
UNARY += [lambda a: sp.Sum(a / sp.factorial(K), (K, 0, 2)), lambda a: sp.binomial(a, 2)]
BINARY = [sp.Add, sp.Mul, sp.Max, lambda a, b: a - b, lambda a, b: a / (b**2 + 1)]
BINARY += [lambda a, b: (a**2 + 1) ** b]
expressions = st.recursive(
    st.sampled_from([*LETTERS, sp.pi, sp.E])
    | st.fractions(-3, 3, max_denominator=4).map(sp.Rational),
    lambda inner: (
        st.builds(lambda f, a: f(a), st.sampled_from(UNARY), inner)
        | st.builds(lambda f, a, b: f(a, b), st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=6,
)


@settings(max_examples=200)
@given(expressions, st.booleans())
def test_what_sympy_prints_is_read_back_equal(expr, with_dots):
    printed = sp.latex(expr, mul_symbol="dot" if with_dots else None)
    # SymPy writes the square of a logarithm in a way that is also the logarithm of a square.
    assume(not any(isinstance(power.base, sp.log) for power in expr.atoms(sp.Pow)))
    read = Reading(f"{printed} = 0").links[0].left.value
    found, wanted = (each.subs(POINT).doit().evalf(30) for each in (read, expr))
    assert abs(found - wanted) <= 1e-20 * (1 + abs(wanted))


SCRAPS = sorted(
    {*commands.SIMPLE, *commands.SIZES, *commands.COSMETIC, *commands.TWO_PARTS, *commands.ACCENTS}
    | {*"{}^_!xnd01 %#", r"\\", r"\sqrt", r"\text{if}", r"\mathbb{E}", r"\mathbb{Z}", r"\def"}
    | {r"\begin{cases}", r"\end{cases}", r"\overset", r"\newcommand", r"\text{ random}"}
)


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(text)))
        scrap = draw(st.sampled_from(SCRAPS) | st.text(max_size=2))
        text = text[:start] + scrap + text[start + draw(st.integers(0, 4)) :]
    return text


@settings(max_examples=600)
@given(st.sampled_from(ROWS).flatmap(lambda row: st.tuples(damaged(row[1]), damaged(row[2]))))
def test_damaged_input_is_read_or_refused(texts):
    with contextlib.suppress(mm.InvalidArgument, mm.LimitExceeded):
        assert Reading(*texts).links
