"""A file is imported just when it makes a claim, however it reaches montmort."""

from pathlib import Path

import pytest

from montmort.claims.discovery import makers

NEIGHBOURS = {
    "common.py": "import montmort as mm\nfrom montmort import claim as fact\n"
    "def below(x): return mm.claim('a')(x)\ndef load_claims(): return mm.Real(1)",
    "again.py": "from common import *",
    "kit/__init__.py": "from .inner import mm as tools",
    "kit/inner.py": "import montmort as mm",
    "insurance.py": "def claim(text): return lambda f: f",
    "broken.py": "import montmort as mm\ndef below(x: return mm.claim(x)",
    "circle.py": "from circle import claim",
}
DECORATED = "\n@{}('a')\ndef f(): pass"


def judged(source, folder):
    for name, text in {**NEIGHBOURS, "mine.py": source}.items():
        Path(folder, name).parent.mkdir(exist_ok=True)
        Path(folder, name).write_text(text)
    makers.forget()
    return makers.makes_claims(folder / "mine.py")


@pytest.mark.parametrize(
    "source",
    [
        "from common import mm" + DECORATED.format("mm.claim"),
        "from common import fact" + DECORATED.format("fact"),
        "from again import *" + DECORATED.format("mm.claim"),
        "import kit" + DECORATED.format("kit.tools.claim"),
        "import kit.inner" + DECORATED.format("kit.inner.mm.claim"),
        "from . import common" + DECORATED.format("common.fact"),
        "from montmort import *" + DECORATED.format("claim"),
        "import montmort\nsay = montmort.claim" + DECORATED.format("say"),
        "import pytest\nm = pytest.importorskip('montmort')" + DECORATED.format("m.claim"),
        "from found_at_run_time import mm" + DECORATED.format("mm.claim"),
        "import sys\nsys.path.append('lib')\nfrom lib_kit import make_claim\na = make_claim(1)",
        "from broken import below\nsmall = below(1)",
        "from common import below\nsmall = [below(x) for x in (1, 2)]",
        "import montmort as mm\nclass A:\n    b = mm.claim('a')(id)",
        "import montmort as mm\n@mm.claim('a')\ndef broken(:",
    ],
)
def test_files_that_make_claims(source, tmp_path):
    assert judged(source, tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        "import montmort\ndef load_claims(): pass\nload_claims()",
        "import montmort\nfrom common import load_claims\nload_claims()",
        "import montmort\nfrom not_installed import load_claims\nload_claims()",
        "import montmort, pandas\npandas.read_csv('a').claim.mean()",
        "import montmort, insurance" + DECORATED.format("insurance.claim"),
        "from circle import claim" + DECORATED.format("claim"),
        "import montmort as mm\nif __name__ == '__main__':\n    mm.claim('a')(id)",
        "import montmort as mm\nsay = mm.claim",
        "import montmort\n" + "".join(f"node = node.{x}\n" for x in "abcdefgh") + "print(node)",
        NEIGHBOURS["common.py"],
    ],
)
def test_files_that_make_none(source, tmp_path):
    assert not judged(source, tmp_path)


def test_both_runners_find_the_one_and_leave_the_other(montmort, run_pytest, tmp_path):
    false = "from common import mm\n@mm.claim('a')\ndef f(): yield mm.compare(2, '<', 1)"
    (tmp_path / "false.py").write_text(false)
    script = "def load_claims(): open('ran', 'w')\nload_claims()"
    assert "1 refuted" in montmort("verify", ".", common="", script=script).stdout
    assert "1 failed" in run_pytest().stdout
    assert not (tmp_path / "ran").exists()
