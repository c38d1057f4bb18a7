"""What is taken for a formula, a mark, a number and code, in each kind of document."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from montmort.claims.documents import kinds, markdown, marks
from montmort.claims.documents.marks import Block, Fault, Quoted, Stated
from montmort.errors import InvalidArgument


@pytest.fixture
def read(tmp_path):
    """Each entry that asks for something, in brief."""

    def brief(entry):
        match entry:
            case Stated(is_marked=True):
                return entry.place().line, " ".join(entry.formula.text.split()), entry.where
            case Quoted():
                return entry.place.line, entry.number.value
            case Block(is_tagged=True):
                return entry.place.line, entry.code.strip()
            case Fault():
                return entry.place.line, "fault"

    def run(text, ending="md"):
        (path := tmp_path / f"notes.{ending}").write_bytes(text.encode())
        return list(filter(None, map(brief, kinds.read(path).entries)))

    return run


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("$a < b$", 2),
        ("$ a < b $", 2),
        ("$$a < b$$ {#eq-one}", 2),
        ("\n$$\na < b\n$$ (label)", 4),
        ("It costs $5, or $10 with tax, and $a < b$.", 2),
        (r"From \$5: \(a < b\)", 2),
        ("We have\n\n\\[ a < b \\]", 4),
        ("Not `$c < d$` nor ``a ` $c$`` but $a < b$", 2),
        ("<!-- $c < d$ --> $`a < b`$", 2),
        ("{math}`a < b`", 2),
        ("```math\na < b\n```", 3),
        ("```{math}\n:label: one\na < b\n```", 4),
        (":::{math}\n:label: one\na < b\n:::", 4),
        ("> $$\n> a\n> < b\n> $$", 3),
        ("- $$\n  a < b\n  $$", 3),
        ('<p align="center">$a < b$</p>', 2),
        ("$$ a <!-- a note -->\n< b $$", 2),
    ],
)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_next_formula(read, text, line, start, newline):
    document = f"{start}<!-- check: a > 0 -->\n{text}\n".replace("\n", newline)
    assert read(document) == [(line, "a < b", "a > 0")]


def test_words_in_a_formula_may_hold_dollars(read):
    assert read(r"<!-- check: --> $a \text{ if $b$}$") == [(1, r"a \text{ if $b$}", "")]


def test_a_mark_may_follow_the_condition_of_its_formula(read):
    assert read("For $a > 0$, <!-- check: a > 0 -->\n$$a < b$$") == [(2, "a < b", "a > 0")]


def test_the_other_branch_of_iffalse_is_read(read):
    assert read("\\iffalse $c$ \\else\n% check:\n$a < b$ \\fi", "tex") == [(3, "a < b", "")]


def test_lines_of_a_formula_are_not_taken_for_markdown(read):
    text = "<!-- check: -->\nSo\n$$\na\n=\nb\n> c\n- d\n$$"
    assert read(text) == [(4, "a = b > c - d", "")]


@pytest.mark.parametrize(
    "text",
    [
        "```\n{}\n```",
        "~~~md\n{}\n~~~",
        "````{{code-block}} md\n{}\n```python montmort\nx\n```\n````",
        "```{{python}}\n{}\n```",
        "Text\n\n    {}",
        "- item\n\n  ```\n  {}\n  ```",
        "`{}`",
        "<pre>\n{}\n</pre>",
        "---\ntitle: {}\n---",
    ],
)
def test_marks_in_code_are_not_marks(read, text):
    assert read(text.format("<!-- check: --> $1 = 2$ 3<!-- check = 4 -->")) == []


@pytest.mark.parametrize(
    "text",
    [
        "````{note}\n% check:\n$a < b$\n````",
        "::: {.callout-note}\n<!-- check: -->\n$a < b$\n:::",
        "!!! note\n\n    <!-- check --> $a < b$",
        "???+ note\n\n    <!-- check --> $a < b$",
        '=== "Tab"\n\n    <!-- check --> $a < b$',
        "[^1]: Note\n\n    <!-- check --> $a < b$",
        "> Quoted\n> <!--- check: --->\n> $a < b$",
    ],
)
def test_marks_within_prose_blocks(read, text):
    assert read(text) == [(3, "a < b", "")]


@pytest.mark.parametrize(
    "text",
    [
        "<!-- check: -->",
        "<!-- check: -->\n# Next\n$a < b$",
        "<!-- check: -->\n```\n$a < b$\n```\n$a < b$",
        "<!-- check: --> It costs $5 or $6.",
        "<!-- check: n > 1 --> For $n > 1$,\n\n$$a < b$$",
        "<!-- check: n > 1 --> For $n > 0$ we have $n < 1$.",
        "<!-- check: -->\n$$\n1 = 2\n\n$$\n\nSo $a < b$.",
        "<!-- check: -->\n\\begin{dmath} 1 \\le 0 \\end{dmath} So $a < b$.",
        "<!-- check: --> $1 > 2 $ and $a < b$.",
        "$$1 = 2$$ <!-- check: -->\n$$a < b$$",
        "$1 = 2$. <!-- check: -->\n\n$a < b$",
        "[//]: # (check: a > 0)\n$a < b$",
        "```{code-cell} python\n:tags: [montmort]\nx\n```",
        "<!-- check section: a > 0 -->\n# Next",
        "<!-- chek: a > 0 --> $a < b$",
        "<!-- Check: --> $a < b$",
        "<!-- check a > 0 --> $a < b$",
        "<!-- check sections: a > 0 --> $a < b$",
        "5<!-- chekc = 5 -->",
        "5<!-- check == 5 -->",
        "<!-- check: a > 0 $a < b$",
        "<!– check: a > 0 –> $a < b$",
        "5 % check = 5",
        "No number<!-- check = 5 -->",
        "`5`<!-- check = 5 -->",
        "```python montmrot\nx\n```",
        "```montmort\nx\n```",
        *(
            f"{x}<!-- check = 5 -->"
            for x in ("0,368", "18 445", "$x^2$", "$2^{10}$", "5k", "1.2.3")
        ),
        *(f"{x}<!-- check = 5 -->" for x in ("2½", "2 1/2", "2π", "1.2bn", "1 / 3", "log(2)")),
        *(f"{x}<!-- check = 5 -->" for x in ("2<sup>10</sup>", "10**6", "1'000", "5&#37;")),
        *(f"${x}$<!-- check = 5 -->" for x in (r"\sqrt{2}", r"2\pi", r"\frac{1}{e}", "1 - 0.3")),
    ],
)
def test_a_mark_that_is_misspelt_or_attaches_to_nothing(read, text):
    assert read(text) == [(1, "fault")]


@pytest.mark.parametrize("note", ["check this later", "checklist: 3", "chunk: 3", "checked: 2024"])
def test_other_comments_are_left_alone(read, note):
    assert read(f"<!-- {note} -->\n$a < b$") == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("In 2020 we needed 18,445", "18445"),
        ("**1,234,567.5** examples.", "1234567.5"),
        (r"$n = 18{,}445$", "18445"),
        (r"$18\,445$", "18445"),
        ("36.80%", "36.80%"),
        (r"$\approx 36.8\,\%$", "36.8%"),
        ("36.8 per cent", "36.8e-2"),
        ("about −0.50", "-0.50"),
        ("$x = -.5$", "-.5"),
        ("pages 10-20", "20"),
        ("3.9e-7", "3.9e-7"),
        (r"$3.9 \times 10^{-7}$", "3.9e-7"),
        ("3.9 × 10⁻⁷", "3.9e-7"),
        ("1.2 million", "1.2e6"),
        ("1.2 Trillion", "1.2e12"),
        (r"$1.2\text{ million}$", "1.2e6"),
        (r"$36.8\text{\%}$", "36.8%"),
        (r"\SI{36.8}{\percent}", "36.8e-2"),
        ("plus or minus 0.5", "0.5"),
        ("--0.5", "-0.5"),
        ("pages 10--20", "20"),
        (r"$p = \boxed{0.368}$", "0.368"),
        ("$1,000", "1000"),
        ("11/30", "11/30"),
        (r"$\frac{11}{30}$", "11/30"),
        ("$`0.368`$", "0.368"),
        ("$10^{-9}$", "1/1000000000"),
    ],
)
def test_the_number_before(read, text, value):
    assert read(f"{text}<!-- check = x -->") == read(f"{text}\n<!-- check = x -->") == [(1, value)]


@pytest.mark.parametrize("closing", ["$$", "$$\n"])
def test_the_number_that_ends_a_displayed_formula(read, closing):
    assert read(f"$$\np \\approx 0.368.\n{closing}\n<!-- check = x -->") == [(2, "0.368")]


def test_a_declaration_holds_for_its_section_and_those_below(read):
    formula = "<!-- check: c --> $x$"
    lines = ["<!-- check section: a -->", "## A", "<!-- check section: b -->", formula]
    found = read("\n".join([*lines, "### Below", formula, "## B", formula]))
    assert [where for *_, where in found] == ["a, b, c", "a, b, c", "a, c"]


def test_tex(read):
    text = r"""\newcommand{\half}{$\frac12$}
        \section{A} % check section: a > 0
        It is 5\% of \$3, or 18{,}445 in all. % check = x
        \begin{verbatim}
        % check: $1 = 2$
        \end{verbatim} \verb|% check:| \url{a%20check:b}
        % check:
        \begin{align*} a &< b \\ % a note, with a $
        % and a line of its own
          &< c \end{align*}
        \section{B}
        \[ % check: d > 0
        d < e \]
        <!-- check: -->"""
    assert read(text + "\n\\end{document}\n% check:", "tex") == [
        (3, "18445"),
        (8, r"\begin{align*} a &< b \\ &< c \end{align*}", "a > 0"),
        (13, "d < e", "d > 0"),
        (14, "fault"),
    ]


def notebook(*cells):
    cells = [{"cell_type": k, "source": s, "metadata": {"tags": tags}} for k, s, *tags in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def test_notebook(read):
    text = notebook(
        ("markdown", ["Words\r\n", "<!-- check: --> $a < b$\n", "<!-- check: -->"]),
        ("code", "# <!-- check: --> $1 = 2$"),
        ("code", "x = 1", "montmort"),
        ("raw", "<!-- check: -->", "montmort-not"),
    )
    assert read(text, "ipynb") == [(2, "a < b", ""), (3, "fault"), (1, "x = 1")]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"nbformat": 9}', notebook(("markdown", 3))])
def test_what_is_not_a_notebook_is_refused(read, text):
    with pytest.raises(InvalidArgument, match="not a Jupyter notebook"):
        read(text, "ipynb")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_another_encoding_is_found_and_refused(tmp_path, encoding):
    (path := tmp_path / "notes.md").write_text("é <!-- check: --> $a < b$", encoding)
    assert kinds.asks_for_checks(path)
    with pytest.raises(InvalidArgument, match="UTF-8"):
        kinds.read(path)


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("<!-- check: --> $a$", True),
        ("<!-- check --> $a$", True),
        (r"<!-- check: A, B \text{ independent events} --> $a$", True),
        (r"<!-- chek: n \ge 2 -->", True),
        ("5<!-- check = f(1) -->", True),
        ("```python montmort\n```", True),
        ("<!-- check: is this right? --> $a$", False),
        ("<!-- check -->", False),
        ("Use montmort, and write `<!-- check: -->`.", False),
    ],
)
def test_a_note_to_self_does_not_draw_a_document_into_a_suite(tmp_path, text, asks):
    (path := tmp_path / "notes.md").write_text(text)
    assert kinds.asks_for_checks(path) == asks


BITS = [
    *"$`\\\n >#%{}5-",
    "$$",
    "```",
    "<!--",
    "-->",
    "check:",
    "check =",
    "{math}",
    "{note}",
    ":::",
]


@given(st.lists(st.sampled_from(BITS), max_size=40).map("".join))
def test_any_text_is_read_with_its_positions_kept(text):
    passage = markdown.passage(kinds.Path("notes.md"), text)
    marks.marked_up([passage])
    assert [len(line) for line in passage.prose.split("\n")] == list(map(len, text.split("\n")))


@pytest.mark.parametrize("ending", ["md", "tex"])
@pytest.mark.parametrize(
    "bit",
    ["$5 ", r"\[ ", "<!-- ", "` `` ", r"\begin{align} ", r"\def\a{ ", "1<!--check=1-->", "1,"],
)
def test_reading_takes_no_quadratic_time(read, bit, ending):
    start = time.process_time()
    read(bit * 10_000 + "\n% check = 1", ending)
    assert time.process_time() - start < 3
