"""What a test leaves behind: unread evidence, its false-alarm rate, citations and a replay."""

import contextlib
import functools
from collections.abc import Callable, Generator
from typing import Any

import pytest

from montmort import ledger, unread
from montmort.pytest_plugin.collection import ClaimItem
from montmort.pytest_plugin.replay import SEED, SEEDED, replay_address

_CAP = "montmort_max_false_alarm"
_declare_cap: Callable[..., None]
# On a test: the watch over it and its fixtures, and what has been dropped so far.
_WATCH = pytest.StashKey[contextlib.ExitStack]()
_DROPPED = pytest.StashKey[dict[str, list[str]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    global _declare_cap
    about = "fail if the suite's total false-alarm rate is above this"
    _declare_cap = functools.partial(parser.addini, _CAP, about, default="")
    _declare_cap()


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary(config.stash[SEED], _cap(config)))
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    with contextlib.suppress(OSError):  # A suite may run where no file can be written.
        stack.enter_context(ledger.counting_children())


def _cap(config: pytest.Config) -> float | None:
    try:
        try:
            value = config.getini(_CAP)
        except (TypeError, pytest.UsageError):  # From pytest 9, a number in TOML is not text.
            _declare_cap(type="float")
            value = config.getini(_CAP)
        if value == "":
            return None
        from montmort.parameters import probability

        return float(probability(_CAP, value))
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, Any, None]:
    """What a fixture makes may be read by the test, or in the fixture's own teardown."""
    stack = item.stash[_WATCH] = contextlib.ExitStack()
    item.stash[_DROPPED] = {"teardown": stack.enter_context(unread.watching())}
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(request: Any) -> Generator[None, Any, None]:
    """What a wider fixture returns may be read by a later test, so it is not watched."""
    with contextlib.nullcontext() if request.scope == "function" else unread.watching():
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    with unread.watching() as dropped:
        item.stash.setdefault(_DROPPED, {})["call"] = dropped
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, Any, None]:
    with item.stash.get(_WATCH, contextlib.nullcontext()):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    """What is put on a report reaches the controller under xdist."""
    dropped = item.stash.get(_DROPPED, {})
    if call.excinfo and call.when != "teardown":
        dropped.pop("teardown", None)  # The test may have stopped before it could read them.
    elif not call.excinfo and (lines := dropped.get(call.when)):
        from montmort.text import printable

        message = printable("\n".join(lines))
        failed = pytest.CallInfo.from_call(lambda: pytest.fail(message, pytrace=False), call.when)
        call.excinfo = failed.excinfo
    report = (yield).get_result()
    if spent := ledger.drain():
        report.montmort_false_alarm = spent
    if report.failed and SEEDED in item.stash:
        report.montmort_replay = replay_address(item)
    if call.when == "call" and isinstance(item, ClaimItem) and item.result:
        report.montmort_verdict = item.result.verdict
        report.montmort_citations = item.result.citations


class Summary:
    def __init__(self, seed: int, cap: float | None) -> None:
        self.seed = seed
        self.cap = cap
        self.false_alarm = 0.0
        self.to_replay: list[str] = []
        self.citations: dict[str, list[str]] = {}
        # Each claim's verdict, and "test" for any other test that was not skipped.
        self.verdicts: set[str] = set()

    @property
    def faults(self) -> list[str]:
        faults = []
        # Ten rates of 1e-9 keep a cap of 1e-8, although their sum in floats is a little more.
        if self.cap is not None and float(f"{self.false_alarm:.9g}") > self.cap:
            faults.append(f"that is above {_CAP} = {self.cap:g}")
        if self.verdicts - {"remark"} == {"skipped"}:
            faults.append("the claims were skipped, so nothing was verified")
        return faults

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.false_alarm += getattr(report, "montmort_false_alarm", 0.0)
        if hasattr(report, "montmort_replay"):
            self.to_replay.append(report.montmort_replay)
        if hasattr(report, "montmort_verdict"):
            self.verdicts.add(report.montmort_verdict)
            if report.montmort_verdict == "conditional":
                self.citations[report.nodeid] = report.montmort_citations
        elif report.when == "call" and not report.skipped:
            self.verdicts.add("test")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.faults and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not (self.false_alarm or self.to_replay or self.citations or self.faults):
            return
        from montmort.text import command_line, printable, upper_bound

        terminalreporter.section("montmort")
        for test, citations in self.citations.items():
            terminalreporter.line(
                printable("\n  cites ".join([f"conditional: {test}", *citations]))
            )
        if self.false_alarm:
            rate = upper_bound(min(self.false_alarm, 1))
            terminalreporter.line(f"total false-alarm rate: at most {rate}")
        for fault in self.faults:
            terminalreporter.line(f"FAILED: {fault}", red=True)
        for test in dict.fromkeys(self.to_replay):
            replay = command_line(["pytest", test, f"--montmort-seed={self.seed}"])
            terminalreporter.line(f"replay: {replay}")
