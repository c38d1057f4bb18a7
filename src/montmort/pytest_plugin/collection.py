"""Each claim is a test."""

import contextlib
import os
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from montmort.claims.discovery import makers
from montmort.claims.discovery.files import chapters_of, holds_claims
from montmort.claims.documents.kinds import is_document
from montmort.claims.exits import exit_raises
from montmort.pytest_plugin.replay import SEED, SEEDED

if TYPE_CHECKING:
    from montmort.claims.check import Result
    from montmort.claims.define import Claim


def pytest_sessionstart() -> None:
    makers.forget()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Add the files with claims that pytest's own patterns pass over."""
    if is_document(file_path):
        is_wanted = parent.session.isinitpath(file_path) or (
            os.access(file_path, os.R_OK) and holds_claims(file_path)
        )
        return DocumentFile.from_parent(parent, path=file_path) if is_wanted else None
    if file_path.suffix != ".py" or parent.session.isinitpath(file_path):
        return None
    if any(map(file_path.match, parent.config.getini("python_files"))):
        return None
    # An unreadable file must not fail a suite that has no use for it.
    if os.access(file_path, os.R_OK) and holds_claims(file_path):
        return ClaimsFile.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    """Add a module's claims to its tests."""
    with exit_raises():
        outcome = yield
    if outcome.excinfo:
        return
    report = outcome.get_result()
    in_use = "montmort.claims.define" in sys.modules and collector.path.suffix == ".py"
    if in_use and report.passed and isinstance(collector, pytest.Module):
        report.result += [
            ClaimItem.from_parent(collector, name=name, claim=each)
            for name, each in _claims(collector.obj, collector.path).items()
        ]


def _claims(module: ModuleType, path: Path) -> dict[str, "Claim"]:
    from montmort.claims.discovery.contents import claims_in, raising

    # With --import-mode=importlib, pytest takes the first of two packages of one name for both.
    if not path.samefile(module.__file__ or path) and holds_claims(path):
        error = ImportError(f"pytest imported {module.__file__} in its place; rename one package")
        return {"import": raising(f"{path.name} can be imported", error)}
    return claims_in(module, path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if claims := [item for item in items if isinstance(item, ClaimItem)]:
        from montmort.claims.discovery.contents import once_each

        kept = set(map(id, once_each(claims, lambda item: (item.claim, item.path))))
        items[:] = [item for item in items if id(item) in kept or not isinstance(item, ClaimItem)]


class ClaimsFile(pytest.Module):
    """Not a test file, so only its claims are collected."""

    def istestfunction(self, obj: object, name: str) -> bool:
        return False

    def istestclass(self, obj: object, name: str) -> bool:
        return False


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        from montmort.claims.discovery.find import load

        here = self.config.invocation_params.dir
        path = self.path.relative_to(here) if self.path.is_relative_to(here) else self.path
        for name, each in load(path).claims.items():
            yield ClaimItem.from_parent(self, name=name, claim=each)
        if self.session.isinitpath(self.path):
            for chapter in chapters_of(self.path):
                yield DocumentFile.from_parent(self, path=chapter)


class ClaimItem(pytest.Item):
    def __init__(self, *, claim: "Claim", **node: Any) -> None:
        super().__init__(**node)
        self.claim = claim
        self.result: Result | None = None
        self.stash[SEEDED] = True

    def runtest(self) -> None:
        from montmort.claims.check import check
        from montmort.claims.discovery.importing import beside
        from montmort.text import printable

        # pytest makes a Python file's neighbours importable, but not a document's.
        with beside(self.path) if is_document(self.path) else contextlib.nullcontext():
            result = self.result = check(self.claim, self.name, self.config.stash[SEED])
        if result.verdict == "skipped":
            pytest.skip(result.reason)
        if not result.as_expected:
            pytest.fail(printable(f"{self.claim.statement}\n{result.explanation()}"), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.claim.place[1] - 1, self.name
