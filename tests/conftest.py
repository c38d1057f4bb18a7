import gc
import importlib
import signal
import subprocess
import sys
from textwrap import dedent

import pytest
from click.testing import CliRunner, Result
from hypothesis import settings

from montmort.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# With thousands of tests in memory, each collection of garbage is slow.
gc.set_threshold(100_000, 50, 100)


@pytest.fixture
def montmort(tmp_path, monkeypatch):
    """Run the command line in an empty folder, as a new process would see it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    # A new process would not have xdist's thread, which makes every worker start afresh.
    monkeypatch.setattr("montmort.cores._can_fork", lambda: sys.platform == "linux")

    runner = CliRunner()
    if hasattr(runner, "mix_stderr"):  # Before 8.2, click gives the streams mixed or apart.
        runner.mix_stderr = False
        monkeypatch.setattr(Result, "output", property(lambda ran: ran.stdout + ran.stderr))

    def run(*arguments, **files):
        _write(tmp_path, files)
        importlib.invalidate_caches()
        return runner.invoke(main, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def run_pytest(tmp_path):
    """Run pytest in that same folder. `pytester` would unload NumPy, which cannot load twice."""

    def run(*arguments, **files):
        _write(tmp_path, files)
        command = [sys.executable, "-Pm", "pytest", "-p", "no:hypothesispytest", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def interruptible():
    """Let Ctrl-C through, here and in subprocesses: a shell's background job starts deaf to it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def _write(folder, files):
    for name, source in files.items():
        (folder / f"{name}.py").write_text("import montmort as mm\n" + dedent(source))
