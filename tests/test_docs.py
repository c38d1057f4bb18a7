"""Every example in the README and the manual runs, and prints what it shows."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from montmort import ledger

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("pycon")
def test_python_sessions(page):
    source = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    ledger.drain()
    assert (failed, attempted > 0) == (0, True)


@pages_with("python")
def test_python_files(page, pytester):
    pytester.makepyfile(**{f"test_{i}": each for i, each in enumerate(blocks(page, "python"))})
    assert pytester.runpytest_subprocess().ret == pytest.ExitCode.OK


@pages_with("console")
def test_commands(page, tmp_path):
    """A file that opens with its name in a comment is there for the commands."""
    for source in blocks(page, "python") + blocks(page, "markdown"):
        if name := re.match(r"(?:#|<!--) (\w+\.(?:py|md))(?: -->)?\n", source):
            (tmp_path / name[1]).write_text(source, "utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    session = "".join(blocks(page, "console"))
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
        printed = subprocess.run(
            ["sh", "-c", command],
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ).stdout
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"{command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
