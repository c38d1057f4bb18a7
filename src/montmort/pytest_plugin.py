"""Collect claims as tests, give tests a fresh seed, and total the suite's false-alarm rate.

Every suite loads this, so it imports nothing heavy until a claim or the fixture is used.
"""

import itertools
import os
import shlex
import sys
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from montmort import ledger, unread
from montmort.claims.discovery.files import mentions_claims
from montmort.claims.seeds import fresh_seed, generator

if TYPE_CHECKING:
    import numpy as np

    from montmort.claims.define import Claim

_SEED = pytest.StashKey[int]()
_SEEDED = pytest.StashKey[bool]()
_CITATIONS = pytest.StashKey[list[str]]()
_CAP = "montmort_max_false_alarm"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("montmort").addoption(
        "--montmort-seed",
        type=int,
        metavar="N",
        help="replay claims and montmort_rng with this seed (default: a fresh one)",
    )
    parser.addini(_CAP, "fail if the suite's total false-alarm rate is above this", default="")


def pytest_configure(config: pytest.Config) -> None:
    seed = config.getoption("montmort_seed")
    if seed is not None and seed < 0:
        raise pytest.UsageError(f"--montmort-seed must be 0 or more, not {seed}")
    if hasattr(config, "workerinput"):
        config.stash[_SEED] = config.workerinput["montmort_seed"]
    else:
        config.stash[_SEED] = fresh_seed() if seed is None else seed
        config.pluginmanager.register(Summary(config.stash[_SEED], _cap(config)))


def _cap(config: pytest.Config) -> float | None:
    if not (text := config.getini(_CAP)):
        return None
    from montmort.parameters import probability

    try:
        return float(probability(_CAP, text))
    except ValueError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Under xdist, every worker shares the run's seed."""
    node.workerinput["montmort_seed"] = node.config.stash[_SEED]


@pytest.fixture
def montmort_rng(request: pytest.FixtureRequest) -> "np.random.Generator":
    """A NumPy generator, seeded afresh each run. A failure shows how to replay it."""
    request.node.stash[_SEEDED] = True
    # Not the node id, which changes with pytest's root folder.
    return generator(request.config.stash[_SEED], _address(request.node, request.path.name))


def _address(item: pytest.Item, file: str) -> str:
    """From the nodes' names, since xdist may add a group to the node id."""
    inside = itertools.takewhile(
        lambda node: not isinstance(node, pytest.File), item.iter_parents()
    )
    return "::".join([file, *reversed([node.name for node in inside])])


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Add the files with claims that pytest's own patterns pass over."""
    if file_path.suffix != ".py" or parent.session.isinitpath(file_path):
        return None
    if any(map(file_path.match, parent.config.getini("python_files"))):
        return None
    # An unreadable file must not fail a suite that has no use for it.
    if os.access(file_path, os.R_OK) and mentions_claims(file_path):
        return ClaimsFile.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Add a module's claims to its tests."""
    report = yield
    in_use = "montmort.claims.define" in sys.modules and collector.path.suffix == ".py"
    if in_use and report.passed and isinstance(collector, pytest.Module):
        report.result += [
            ClaimItem.from_parent(collector, name=name, claim=each)
            for name, each in _claims(collector.obj, collector.path).items()
        ]
    return report


def _claims(module: ModuleType, path: Path) -> dict[str, "Claim"]:
    from montmort.claims.discovery.contents import claims_in, raising

    # With --import-mode=importlib, pytest takes the first of two packages of one name for both.
    if mentions_claims(path) and not path.samefile(module.__file__ or path):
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


class ClaimItem(pytest.Item):
    def __init__(self, *, claim: "Claim", **node: Any) -> None:
        super().__init__(**node)
        self.claim = claim
        self.stash[_SEEDED] = True

    def runtest(self) -> None:
        from montmort.claims.check import check
        from montmort.text import printable

        result = check(self.claim, self.name, self.config.stash[_SEED])
        if result.verdict == "skipped":
            pytest.skip(result.reason)
        if result.verdict == "conditional":
            self.stash[_CITATIONS] = list(map(printable, result.citations))
        if not result.as_expected:
            pytest.fail(printable(f"{self.claim.statement}\n{result.explanation()}"), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.claim.place[1] - 1, self.name


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    with unread.watching() as dropped:
        yield
    if dropped:
        from montmort.text import printable

        pytest.fail(printable("\n".join(dropped)), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """What is put on a report reaches the controller under xdist."""
    report = yield
    if spent := ledger.drain():
        report.__dict__["montmort_false_alarm"] = spent
    if report.when == "call" and _CITATIONS in item.stash:
        report.__dict__["montmort_citations"] = item.stash[_CITATIONS]
    if report.failed and _SEEDED in item.stash:
        file = os.path.relpath(item.path, item.config.invocation_params.dir)
        report.__dict__["montmort_replay"] = _address(item, file)
    return report


class Summary:
    def __init__(self, seed: int, cap: float | None) -> None:
        self.seed = seed
        self.cap = cap
        self.false_alarm = 0.0
        self.to_replay: list[str] = []
        self.citations: dict[str, list[str]] = {}

    @property
    def over_cap(self) -> bool:
        # Ten rates of 1e-9 keep a cap of 1e-8, although their sum in floats is a little more.
        return self.cap is not None and float(f"{self.false_alarm:.9g}") > self.cap

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.false_alarm += getattr(report, "montmort_false_alarm", 0.0)
        if hasattr(report, "montmort_citations"):
            self.citations[report.nodeid] = report.montmort_citations
        if hasattr(report, "montmort_replay"):
            self.to_replay.append(report.montmort_replay)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.over_cap and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not (self.false_alarm or self.to_replay or self.citations):
            return
        from montmort.text import upper_bound

        terminalreporter.section("montmort")
        for test, citations in self.citations.items():
            terminalreporter.line("\n  cites ".join([f"conditional: {test}", *citations]))
        if self.false_alarm:
            rate = upper_bound(min(self.false_alarm, 1))
            terminalreporter.line(f"total false-alarm rate: at most {rate}")
        if self.over_cap:
            terminalreporter.line(f"FAILED: that is above {_CAP} = {self.cap:g}", red=True)
        for test in map(shlex.quote, dict.fromkeys(self.to_replay)):
            terminalreporter.line(f"replay: pytest {test} --montmort-seed={self.seed}")
