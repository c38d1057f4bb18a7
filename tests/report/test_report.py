import os
import re
import shutil
import signal
import time
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import montmort as mm
from montmort.claims.check import Result
from montmort.claims.checked import Checked
from montmort.claims.define import Topic
from montmort.claims.run import Run
from montmort.report import markdown
from montmort.report.pages import render
from montmort.report.staleness import in_any_order

CLAIMS = """
import sympy

@mm.claim("Coats", sources=["party.coats"])
def coats(rng):
    law, x = mm.FixedPoints(n=5), sympy.Symbol("x", real=True)
    yield mm.derive.at_most(x, sympy.Abs(x))
    yield mm.rounds_to(law.pmf(0), "0.37")
    yield mm.testing.follows(mm.simulate.fixed_points(n=5, trials=1000, rng=rng), law)

@mm.claim("Half", sources=["party.half"], expect="refuted")
def half():
    yield mm.rounds_to(mm.FixedPoints(n=5).pmf(0), "0.5")

@mm.claim("Not half", sources=["party.half"], corrects=half)
def not_half():
    yield mm.rounds_to(mm.FixedPoints(n=5).pmf(0), "0.4")
"""
FRONT = Path("reports/verification.md")


def contents():
    return {path: path.read_bytes() for path in Path("reports").rglob("*") if path.is_file()}


def edit(old, new):
    text = FRONT.read_text("utf-8")
    assert re.search(old, text)
    FRONT.write_text(re.sub(old, new, text, count=1), "utf-8")


@pytest.fixture
def report(montmort):
    assert montmort("report", "mine.py", mine=CLAIMS).exit_code == 0
    return lambda *arguments, **files: montmort("report", "mine.py", *arguments, **files)


def test_the_same_seed_gives_the_same_report_and_another_does_not(report):
    first = contents()
    report()
    assert contents() == first
    report("--seed", "2")
    assert contents() != first
    assert report("--check").exit_code == 0


def test_the_errata_come_before_the_claims_and_the_index_last(report):
    text = FRONT.read_text("utf-8")
    assert re.search(
        r"(?s)3 claims, all as expected.*## Errata.*Not half.*### Coats.*## Index", text
    )
    assert "| `party.half` | **refuted**, and corrected |" in text


def test_check_sees_a_changed_claim_and_writes_nothing(report):
    before = contents()
    result = report("--check", mine=CLAIMS.replace('"0.37"', '"0.367"'))
    assert (result.exit_code, "Stale" in result.stdout) == (1, True)
    assert contents() == before


@pytest.mark.parametrize(
    "spoil", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:900])]
)
def test_check_sees_a_lost_figure(report, spoil):
    spoil(next(Path("reports").rglob("*.png")))
    assert report("--check").exit_code == 1


def test_simulated_figures_are_compared_only_between_equal_versions(report):
    edit("<!--simulated-->\n\n", "<!--simulated-->\n\nOther figures. ")
    assert report("--check").exit_code == 1
    edit('"numpy": "', '"numpy": "0.')
    assert report("--check").exit_code == 0
    edit("0.3666666667", "0.3666666668")
    assert report("--check").exit_code == 1


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_old_report_whole(report, monkeypatch, stop):
    before = contents()
    monkeypatch.setattr("montmort.report.store.png", lambda *_: signal.raise_signal(stop))
    assert report("--seed", "2").exit_code == 128 + stop
    assert contents() == before


def test_old_figures_go_and_a_users_files_stay(report):
    notes = Path("reports/verification/notes.md")
    notes.write_text("mine")
    shutil.copy(notes.with_name("coats.1.png"), notes.with_name("slide.png"))
    report(mine=CLAIMS.replace("def coats", "def hats"))
    assert {path.name for path in notes.parent.iterdir()} == {"notes.md", "slide.png", "hats.1.png"}
    assert report("--check").exit_code == 0


def test_a_users_file_at_the_front_pages_place_is_kept(report):
    FRONT.write_text("mine")
    assert "verification.md.1.bak" in report().stdout
    assert FRONT.with_name("verification.md.1.bak").read_text() == "mine"


@pytest.mark.parametrize("output", ["mine.py", "mine.py/report.md", "pipe"])
def test_a_hopeless_destination_is_refused_before_any_claim_runs(montmort, output):
    os.mkfifo("pipe")
    assert montmort("report", "mine.py", "-o", output, mine="open('ran', 'w')").exit_code == 2
    assert {path.name for path in Path().iterdir()} == {"mine.py", "pipe"}


def test_a_claim_cannot_move_the_report(montmort):
    source = "import os\nos.mkdir('away')\nos.chdir('away')" + CLAIMS
    assert montmort("report", "mine.py", mine=source).exit_code == 0
    assert FRONT.is_file()
    assert Path("mine.py").is_file()


def test_a_spoiled_stamp_is_stale(report):
    edit('"seed": 1708', '"seed": "x"')
    assert "Stale" in report("--check").stdout


def test_a_figure_that_cannot_be_drawn_is_named(report):
    source = """
    @mm.claim("draws")
    def draws():
        yield mm.compare(1, "<", 2)
        yield mm.Figure(title="Odd", x_label=mm.Math(r"\\nosuch"), y_label="", series=[])
    """
    before, result = contents(), report(mine=source)
    assert (result.exit_code, "'Odd'" in result.stderr, contents()) == (2, True, before)


def test_a_users_file_is_not_overwritten_by_a_figure(report):
    figure = next(Path("reports").rglob("*.png"))
    figure.write_bytes(b"mine")
    assert report().exit_code == 2
    assert figure.read_bytes() == b"mine"


def test_a_failure_is_reported_and_fails_the_run(report):
    assert report(mine=CLAIMS.replace('"0.37"', '"0.38"')).exit_code == 1
    assert "1 NOT as expected" in FRONT.read_text("utf-8")


def test_every_link_of_the_committed_report_leads_somewhere():
    pages = list((Path(__file__).parents[2] / "reports").rglob("*.md"))
    assert len(pages) > 1
    for page in pages:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / unquote(path) if path else page
            assert target.is_file()
            assert not anchor or f'name="{anchor}"' in target.read_text("utf-8")


@given(
    st.lists(st.sampled_from([*"\\`*_[]()<>|$~#&!-+=.: 1a", "&lt;", "\n", "123. "])).map("".join)
)
def test_text_stays_text_in_markdown(content):
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.text(content))
    )
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    spans = [span for token in tokens for span in token.children or ()]
    assert {span.type for span in spans} <= {"text"}
    assert "".join(span.content for span in spans) == " ".join(content.split())


FIGURE = """
@mm.claim("draws")
def draws():
    yield mm.compare(1, "<", 2)
    line = mm.Series(label="", x=[0, 1, 2], y={})
    yield mm.Figure(title="", x_label="", y_label="", series=[line])
"""


def test_check_sees_a_figures_fifth_digit_but_not_its_rounding(montmort):
    def status(heights, *check):
        return montmort("report", "mine.py", *check, mine=FIGURE.format(heights)).exit_code

    status([1.00001, 1.00002, 0])
    assert status([1.00002, 1.00001, 0], "--check") == 1
    assert status([1.00001 + 2e-16, 1.00002, -1e-17], "--check") == 0


def test_simulated_figures_are_not_compared_between_processors(report):
    edit("<!--simulated-->\n\n", "<!--simulated-->\n\nOther figures. ")
    edit('"instructions": "', '"instructions": "AVX1024 ')
    assert report("--check").exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        (r"| $`1 - x \le e^{- x}`$ | a |", r"| $`- x + 1 \le e^{- x}`$ | a |", True),
        (r"$`\frac{\left(n - 1\right)}{n} + k`$", r"$`k + \frac{\left(-1 + n\right)}{n}`$", True),
        ("$`x - y`$", "$`y - x`$", False),
        (r"$`x \le y`$", r"$`y \le x`$", False),
        (r"$`\frac{x}{y}`$", r"$`\frac{y}{x}`$", False),
        (r"$`2 (x + 1) + y`$", r"$`2 (x + y) + 1`$", False),
    ],
)
def test_only_the_order_of_terms_is_forgiven(old, new, same):
    assert (in_any_order(old) == in_any_order(new)) == same


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda page: page.replace(b"Coats", b"My coats"),
        lambda page: page + b"My note.",
        lambda page: b"# My thesis\n" + page,
        lambda _: b"Notes on the words 'Generated by montmort report'.",
    ],
)
def test_work_by_hand_is_kept(montmort, rewrite):
    montmort("report", "mine.py", mine="a = mm.claim('Coats')(lambda: mm.compare(1, '<', 2))")
    FRONT.write_bytes(edited := rewrite(FRONT.read_bytes()))
    assert montmort("report", "mine.py").exit_code == 0
    assert FRONT.with_name("verification.md.1.bak").read_bytes() == edited


def test_a_retouched_figure_is_kept_and_other_line_endings_are_no_edit(report):
    figure = Path("reports/verification/coats.1.png")
    figure.write_bytes(retouched := figure.read_bytes().replace(b"IDAT", b"IDAT!"))
    FRONT.write_bytes(FRONT.read_bytes().replace(b"\n", b"\r\n"))
    report("--seed", "2")
    assert [path.read_bytes() for path in Path().rglob("*.bak")] == [retouched]


def test_a_link_is_written_through(report):
    Path("link.md").symlink_to(FRONT)
    report("-o", "link.md", "--seed", "2")
    assert Path("link.md").is_symlink()
    assert '"seed": 2' in FRONT.read_text("utf-8")
    assert report("-o", "link.md", "--check").exit_code == report("--check").exit_code == 0


@pytest.fixture
def first_format(montmort):
    """A report that version 0.1.0 wrote, and its claims."""
    shutil.copytree(Path(__file__).parent / "first_format", ".", dirs_exist_ok=True)
    Path("claims.txt").rename("mine.py")
    return lambda *arguments: montmort("report", "mine.py", *arguments)


def test_a_report_of_the_first_format_is_recognised(first_format):
    assert "is current" in first_format("--check").stdout
    Path("mine.py").write_text(Path("mine.py").read_text().replace("0.25", "0.26"))
    assert "shows other data" in first_format("--check").stdout
    assert first_format().exit_code == first_format("--check").exit_code == 0


def test_edits_to_a_report_of_the_first_format_are_kept(first_format):
    edit("## Method", "My note.\n\n## Method")
    first_format("--seed", "7")
    assert "My note." in FRONT.with_name("verification.md.1.bak").read_text("utf-8")


def test_no_page_holds_more_formulas_than_github_typesets(montmort):
    source = """
    def of(n):
        table = mm.Table(caption="", columns=["a"], rows=[[mm.Math(r"\\frac{1}{2}")]] * n)
        return mm.claim("formulas")(lambda: [mm.compare(1, "<", 2), table])

    claims = [*map(of, [10] * 90), of(1000)]
    """
    assert montmort("report", "mine.py", mine=source).exit_code == 0
    pages = [path.read_text("utf-8") for path in sorted(Path("reports").rglob("*.md"))]
    assert max(map(markdown.weight, pages)) < 2000
    assert sum(page.count(r"\frac{1}{2}") for page in pages) == 1900
    assert sum(page.count("$`") for page in pages) == 900 + 666


def test_a_symbols_name_cannot_leave_its_formula(montmort):
    source = """
    import sympy
    x = sympy.Symbol("a`$ [b](c) <i> 5%", real=True)
    odd = mm.claim("odd")(lambda: mm.derive.below(x, x + 1))
    """
    montmort("report", "mine.py", mine=source)
    page = FRONT.read_text("utf-8")
    html = MarkdownIt("commonmark").enable("table").render(page)
    assert not re.search('href="c"|<i>', html)
    assert not re.search(r"(?<!\\)[$%]", "".join(re.findall(r"\$`(.*?)`\$", page)))


def test_the_time_to_render_grows_with_the_claims_and_no_faster():
    def seconds(number):
        result = Result(verdict="holds", expect="holds", items=[mm.compare(1, "<", 2)])
        claims = {chr(0x4E00 + n): mm.claim("a")(id) for n in range(number)}
        topic = Topic(Path("many.py"), "Many", "", claims)
        start = time.process_time()
        render(Run(1, 1, [Checked(topic, name, result, 1) for name in claims]), "report.md")
        return time.process_time() - start

    assert seconds(10_000) < 30 * seconds(1000)
