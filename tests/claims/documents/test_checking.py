"""Documents under verify, report, pytest and survey."""

import json
import re
from pathlib import Path

import nbformat
import pytest

from montmort.claims.check import check
from montmort.claims.discovery.find import find

EXAMPLES = Path(__file__).parents[3] / "examples"
NOTES = r"""# Notes
<!-- check: -->
$$
\begin{aligned}
(a + b)^2 &= a^2 + 2ab + b^2 \\
          &= a^2 + b^2
\end{aligned}
$$
It is 60.7%<!-- check = birthday(365, 23) -->, or 50.7%<!-- check = birthday(365, 23) -->.
<!-- check: -->
$$ 1 \le
   1/2n $$

```python
open("ran", "w")
```

```python montmort
import montmort as mm

@mm.claim("In a block")
def block():
    yield mm.compare(1, "<", 2)
    yield mm.compare(2, "<", 1)
```
"""


def outcomes(result):
    claims = json.loads(result.stdout)["claims"]
    return [(each["name"], each["verdict"], each["line"]) for each in claims]


def test_every_front_end_fails_at_the_line(montmort, run_pytest):
    Path("notes.md").write_text(NOTES)
    assert outcomes(montmort("verify", ".", "--json")) == [
        ("line-4", "refuted", 6),
        ("line-9", "refuted", 9),
        ("line-9-2", "holds", 9),
        ("line-11", "error", 12),
        ("block", "refuted", 24),
    ]
    tested = run_pytest().stdout
    assert "4 failed, 1 passed" in tested
    assert montmort("report", "notes.md").exit_code == 1
    report = Path("reports/verification.md").read_text("utf-8")
    for output in (montmort("verify", "notes.md").stdout, tested, report):
        assert all(f"notes.md:{line}" in output for line in (6, 9, 12, 24))
        assert re.search(r"at a = \S+, b = ", output)
        assert "Traceback" not in output
    assert not Path("ran").exists()


def test_a_report_is_never_written_over_its_own_source(montmort):
    Path("notes.md").write_text(NOTES)
    assert montmort("report", ".", "-o", "notes.md").exit_code == 2
    assert Path("notes.md").read_text() == NOTES


@pytest.mark.parametrize(
    "code", ["1 / 0", "def broken(:", "mm.compare(2, '<', 1)", "import os; os._exit(0)"]
)
def test_tagged_code_that_goes_wrong_hides_no_mark(montmort, code):
    text = f"```python montmort\nimport montmort as mm\n{code}\n```\n2<!-- check = 1 + 1 -->"
    Path("notes.md").write_text(text)
    found = outcomes(montmort("verify", "notes.md", "--json"))
    assert found == [("tagged-code", "error", 3), ("line-5", "holds", 5)]


@pytest.mark.parametrize(
    "expression", ["Poisson(1)", "1 < 2", "[1]", "__import__('os')", "1/0", ""]
)
def test_an_expression_that_is_no_number_is_an_error(montmort, expression):
    Path("notes.md").write_text(f"1<!-- check = {expression} -->")
    assert outcomes(montmort("verify", "notes.md", "--json")) == [("line-1", "error", 1)]


def test_a_chapter_is_checked_once_with_the_macros_of_its_main_file(montmort, run_pytest):
    Path("main.tex").write_text("\\documentclass{book}\\input{macros}\n\\include{parts/one}")
    Path("macros.tex").write_text(r"\newcommand{\sq}[1]{#1^2}")
    Path("parts").mkdir()
    Path("parts/one.tex").write_text("% check:\n$\\sq{x} \\ge 0$")
    for path in (".", "main.tex", "parts/one.tex"):
        assert outcomes(montmort("verify", path, "--json")) == [("line-2", "holds", 2)]
    assert "1 passed" in run_pytest("main.tex").stdout


def test_survey_offers_marks_that_work_and_runs_nothing(montmort):
    formulas = [r"p(1-p) \le 1/4", r"\sqrt{x^2} = x", "y = 2x", "1/2n < 1", "n"]
    code = "```python montmort\nopen('ran', 'w')\n```"
    Path("notes.md").write_text(text := "".join(f"${each}$\n" for each in formulas) + code)
    result = montmort("survey", "notes.md")
    standings = re.findall(r"(?m)^(\w+) +notes.md:\d", result.stdout)
    assert (result.exit_code, standings) == (0, ["checked", "refuted", "refuted", "unread"])
    assert ([*Path().iterdir()], Path("notes.md").read_text()) == ([Path("notes.md")], text)
    offered = re.findall("add (<!--.*-->)", result.stdout)
    assert len(offered) == 2
    Path("marked.md").write_text("\n".join(map("{} ${}$".format, offered, formulas)))
    assert montmort("verify", "marked.md").exit_code == 0


def test_the_example_notebook_says_what_the_markdown_does():
    cells = nbformat.read(EXAMPLES / "notes.ipynb", 4).cells
    marks = [
        re.findall(r"(?s)\S*<!--.*?-->|\$\$.*?\$\$", text)
        for text in ((EXAMPLES / "notes.md").read_text("utf-8"), "\n".join(x.source for x in cells))
    ]
    assert marks[0] == marks[1] != []


def changes(text):
    """Each marked number with its last digit changed, and each step with 1 taken from its right."""
    for found in re.finditer(r'\d(?=%?<!-- check =|\. \$\$|"\)\n)', text):
        yield (
            found.start(),
            text[: found.start()] + str((int(found[0]) + 1) % 10) + text[found.end() :],
        )
    for formula in re.finditer(r"(?s)\$\$.*?\$\$", text):
        for sign in re.compile(r"(?<=[ &])(=|\\le) ").finditer(text, *formula.span()):
            yield sign.start(), f"{text[: sign.end()]}-1 + {text[sign.end() :]}"


# No change touches a domain, so a formula that reads the same need not be checked again.
PASSED = set()


def fails_first_at(path):
    for topic, name in find([path]):
        claim = topic.claims[name]
        if claim.place_of and claim.statement in PASSED:
            continue
        if not (result := check(claim, name, seed=0)).as_expected:
            return result.place.cell, result.place.line
        PASSED.add(claim.statement)
    return None


def test_any_one_change_to_the_markdown_fails_at_its_line(tmp_path):
    text, path = (EXAMPLES / "notes.md").read_text("utf-8"), tmp_path / "notes.md"
    assert fails_first_at(EXAMPLES / "notes.md") is None
    assert len(list(changes(text))) == 18
    for position, changed in changes(text):
        path.write_text(changed, "utf-8")
        assert fails_first_at(path) == (0, text.count("\n", 0, position) + 1)


def test_any_one_change_to_the_notebook_fails_at_its_cell_and_line(tmp_path):
    notebook, path = nbformat.read(EXAMPLES / "notes.ipynb", 4), tmp_path / "notes.ipynb"
    assert fails_first_at(EXAMPLES / "notes.ipynb") is None
    places = []
    for number, cell in enumerate(notebook.cells, 1):
        text = cell.source
        for position, cell.source in changes(text):
            nbformat.write(notebook, path)
            places.append((number, text.count("\n", 0, position) + 1))
            assert fails_first_at(path) == places[-1]
        cell.source = text
    assert len(places) == 18
