"""Every example in a docstring runs, and prints what it shows."""

import doctest
import importlib
from pathlib import Path

import pytest

import montmort as mm
from montmort import ledger

SOURCE = Path(mm.__file__).parent
MODULES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_examples(name):
    """An example may take `import montmort as mm` for granted, and nothing else."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    module = importlib.import_module(name)
    failed, attempted = doctest.testmod(module, globs={"mm": mm}, optionflags=flags)
    ledger.drain()
    assert (failed, attempted > 0) == (0, True)
