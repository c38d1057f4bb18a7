"""Every public name and method is described, and the reference page lists it."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

REFERENCE = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "reference.py"))
ENTRIES = {name: value for _, name, value in REFERENCE["entries"]()}


@pytest.mark.parametrize("name", ENTRIES)
def test_a_docstring_names_the_arguments_and_has_an_example(name):
    prose, example, _ = (inspect.getdoc(ENTRIES[name]) or "").partition(">>> ")
    arguments = [each.name for each in REFERENCE["parameters"](ENTRIES[name]) or []]
    assert example, "it has no example"
    assert [each for each in arguments if not re.search(rf"\b{each}\b", prose)] == []


def test_the_page_is_current():
    assert REFERENCE["PAGE"].read_text("utf-8") == REFERENCE["page"](), "run docs/reference.py"
