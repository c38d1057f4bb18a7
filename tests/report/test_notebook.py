"""What Jupyter is given to show."""

import base64
import re

import pytest
import sympy

import montmort as mm
from montmort.report import markdown

x = sympy.Symbol("x", real=True)


def test_a_chain_is_a_table_of_typeset_steps():
    shown = mm.derive.Chain(x * (1 - x)).equals(x - x**2, "expand").at_most(0)._repr_markdown_()
    assert re.search(r"(?m)^\| \$\\displaystyle .*\$ \| expand.* \| checked \|$", shown)
    assert "**refuted**" in shown
    assert "`" not in shown


def test_text_stays_text():
    table = mm.Table(caption="<b>", columns=["$1 or $2"], rows=[[mm.Math("a|b")]])
    shown = table._repr_markdown_()
    assert "&lt;b&gt;" in shown
    assert "<span>&#36;</span>1 or <span>&#36;</span>2" in shown
    assert r"a\vert b" in shown


@pytest.mark.parametrize(
    ("thing", "words"),
    [
        (mm.Binomial(n=10, p=1 / 3), "| 3.33333 | 1.49071 |"),
        (mm.NomadDistance(nomads=500, informed=25), "NomadDistance"),
        (mm.Poisson(rate=10**18), "Poisson"),
        (mm.Figure(title="A", x_label="", y_label="", series=[]), "![A]"),
    ],
)
def test_a_picture_is_embedded(thing, words):
    shown = thing._repr_markdown_()
    assert words in shown
    assert base64.b64decode(re.search(r"\(data:image/png;base64,(.*)\)", shown)[1])[1:4] == b"PNG"


def test_a_law_on_labels_is_a_table():
    assert "| 'b' | 0.75 |" in mm.Categorical({"a": 1, "b": 3})._repr_markdown_()


def test_a_claim_is_checked_in_a_cell():
    @mm.claim("A draw is negative")
    def negative(rng):
        """It is $u < 0$."""
        yield mm.compare(rng.integers(10**9), "<", 0)

    checked = negative.check(seed=1)
    assert (bool(checked), checked.verdict) == (False, "refuted")
    assert repr(checked) == repr(negative.check(seed=1)) != repr(negative.check())
    for shown in (checked._repr_markdown_(), negative._repr_markdown_()):
        assert "**REFUTED**" in shown
        assert r"$u \lt  0$" in shown


@pytest.mark.parametrize(
    ("docstring", "shown"),
    [
        (r"So $e^{-1}$, or \(a_1\) *here*.", r"So $`e^{-1}`$, or $`a_1`$ \*here\*."),
        ("$$\nx = 1\n$$", r"$`\displaystyle x = 1`$"),
        ("From $5 to $10, with `max_samples`.", r"From \$5 to \$10, with `max_samples`."),
    ],
)
def test_latex_in_a_docstring_is_typeset(docstring, shown):
    assert markdown.prose(docstring) == [shown]
