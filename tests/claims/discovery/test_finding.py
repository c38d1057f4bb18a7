"""Wherever a claim is put, both runners check it once or say why they cannot."""

import json
import os
import re
from pathlib import Path

import pytest

MAKE = """
import montmort as mm

def below_two(x):
    return mm.claim(f"{x} < 2")(lambda: mm.compare(x, "<", 2))
"""
PLACES = """
import pytest

plain = alias = below_two(1)
listed = [below_two(1), below_two(3), plain]
keyed = {"deep": (below_two(3),)}
globals()["made" + "_up"] = below_two(3)

class Group:
    inside = below_two(3)

class TestGroup:
    inside = below_two(1)

@mm.claim("replaced")
def twice():
    yield mm.compare(3, "<", 2)

@mm.claim("kept")
def twice():
    yield mm.compare(1, "<", 2)

@pytest.mark.skip
@mm.claim("swallowed by a mark")
def marked():
    yield mm.compare(1, "<", 2)

for x in (3, 1):
    @mm.claim("only the last turn is left")
    def looped(x=x):
        yield mm.compare(x, "<", 2)
"""


def write(files):
    for name, source in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(source)


@pytest.fixture
def verified(montmort):
    """Whether each claim passes, by its pytest address."""

    def run(*arguments):
        claims = json.loads(montmort("verify", *arguments, "--json").stdout)["claims"]
        return sorted((f"{c['file']}::{c['name']}", c["verdict"] == "holds") for c in claims)

    return run


def under_pytest(run_pytest, *arguments):
    output = run_pytest("-rA", *arguments).stdout
    lines = re.findall(r"(?m)^(PASSED|FAILED) (.+?)(?: - .*)?$", output)
    return sorted((address, outcome == "PASSED") for outcome, address in lines)


@pytest.mark.parametrize("file", ["mine.py", "test_mine.py"])
def test_claims_in_holders_are_found_and_lost_ones_are_errors(verified, run_pytest, file):
    write({file: MAKE + PLACES})
    found = verified(".")
    assert found == under_pytest(run_pytest)
    assert {re.sub(r".*::| \d+", "", address): passed for address, passed in found} == {
        **dict.fromkeys(["plain", "listed[0]", "TestGroup.inside", "twice", "looped"], True),
        **dict.fromkeys(["listed[1]", "keyed[deep][0]", "made_up", "Group.inside"], False),
        **dict.fromkeys(["twice[line]", "marked[line]", "looped[line]"], False),
    }
    for name in ("made_up", "keyed[deep][0]"):
        address = f"{file}::{name}"
        assert verified(file, "--only", name) == [(address, False)]
        assert under_pytest(run_pytest, address) == [(address, False)]


def test_an_imported_claim_counts_once_where_it_is_defined(verified, run_pytest):
    write({"a.py": MAKE + "from b import theirs", "b.py": MAKE + "theirs = below_two(3)"})
    assert verified(".") == under_pytest(run_pytest) == [("b.py::theirs", False)]
    assert verified("a.py") == [("a.py::theirs", False)]


@pytest.mark.parametrize("package", ["pkg", "test"])
def test_two_packages_of_one_name_are_told_apart(verified, run_pytest, package):
    for folder, x in (("a", 1), ("b", 3)):
        source = MAKE + "from . import X\nsmall = below_two(X)"
        write({f"{folder}/{package}/__init__.py": f"X = {x}", f"{folder}/{package}/m.py": source})
    assert [passed for _, passed in verified(".")] == [True, False]
    for mode in ("prepend", "importlib"):
        assert run_pytest(f"--import-mode={mode}").returncode != 0


def test_each_folder_has_its_own_neighbours(verified):
    source = MAKE + "small = mm.claim('x')(lambda: mm.compare(__import__('helper').X, '<', 2))"
    for folder, x in (("a", 1), ("b", 3)):
        write({f"{folder}/helper.py": f"X = {x}", f"{folder}/statistics.py": source})
    assert verified(".") == [("a/statistics.py::small", True), ("b/statistics.py::small", False)]


def test_linked_folders_are_followed_and_a_circle_ends(verified):
    write({"real/mine.py": MAKE + "small = below_two(3)", "top/empty.py": ""})
    Path("top/link").symlink_to("../real")
    Path("real/circle").symlink_to("../top")
    assert verified("top") == [("top/link/mine.py::small", False)]


def test_an_edit_within_the_second_is_seen(verified, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    for x in (1, 3):
        write({"mine.py": f"{MAKE}small = below_two({x})"})
        os.utime("mine.py", (10**9, 10**9))
        assert verified("mine.py") == [("mine.py::small", x < 2)]


def test_a_path_may_climb_out_of_a_subpackage(verified, monkeypatch):
    source = MAKE + "from . import X\nsmall = below_two(X)"
    write({"top/__init__.py": "X = 1", "top/m.py": source, "top/sub/__init__.py": "1 / 0"})
    monkeypatch.chdir("top/sub")
    assert verified("../m.py") == [("../m.py::small", True)]
