"""Workers that die, a parent that is killed, and odd streams."""

import json
import os
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest

from montmort import cores

COMMAND = [sys.executable, "-m", "montmort", "verify", "mine.py"]
CLAIMS = """
import os, time
import montmort as mm

def first():
    {}
    return mm.compare(1, "<", 2)

claims = [mm.claim("ε")(f) for f in [first, *[lambda: mm.compare(1, "<", 2)] * 3]]
"""


@pytest.fixture
def start(tmp_path):
    def run(action, *arguments, **environment):
        (tmp_path / "mine.py").write_text(CLAIMS.format(action), "utf-8")
        return subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=tmp_path,
            env={**os.environ, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return run


@pytest.mark.parametrize(
    "ending", ["os._exit(0)", "os.kill(os.getpid(), 9)", "os.execv('/bin/sh', ['sh', '-c', ':'])"]
)
def test_a_claim_that_ends_its_process_hides_no_other(start, ending):
    process = start(ending, "--json")
    claims = json.loads(process.communicate()[0])["claims"]
    assert [claim["verdict"] for claim in claims] == ["error", "holds", "holds", "holds"]
    assert (process.returncode, "process" in claims[0]["reason"]) == (1, True)


@pytest.mark.parametrize(
    "source",
    ["from os import _exit" + CLAIMS.format("_exit(0)"), CLAIMS.format(0) + "os._exit(0)"],
    ids=["in a claim", "on import"],
)
def test_an_exit_fails_both_runners_even_on_import(montmort, run_pytest, source):
    assert montmort("verify", "mine.py", mine=source).exit_code == 1
    assert run_pytest("mine.py").returncode != 0


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_files_claims_share_its_state_and_no_other_files(montmort, monkeypatch, can_fork):
    monkeypatch.setattr("montmort.cores._can_fork", lambda: can_fork)
    source = """
    from shared import calls

    def count(n):
        return mm.claim("in order")(lambda: calls.append(0) or mm.compare(len(calls), "==", n))

    claims = [count(n) for n in (1, 2, 3, 4)]
    """
    assert montmort("verify", ".", shared="calls = []", a=source, b=source, c=source).exit_code == 0


@pytest.mark.parametrize(("code", "processes"), [("", 2), ("```python montmort\nx = 1\n```", 1)])
def test_only_a_document_with_no_code_is_spread(montmort, monkeypatch, tmp_path, code, processes):
    marks = [f"<!-- check: -->\n$$ {i} + 1 = {i + 1 + (i == 50)} $$" for i in range(60)]
    (tmp_path / "notes.md").write_text("\n\n".join([*marks, code]))
    monkeypatch.setattr(cores, "usable_cores", lambda: 2)
    monkeypatch.setattr(cores, "_Worker", workers := Mock(wraps=cores._Worker))
    claims = json.loads(montmort("verify", "notes.md", "--json").stdout)["claims"]
    assert [each["line"] for each in claims if each["verdict"] != "holds"] == [152]
    assert (len(claims), workers.call_count) == (60, processes)


def test_a_process_with_another_thread_is_not_forked():
    script = (
        "from montmort.cores import _can_fork; import _thread, numpy, time; print(_can_fork());"
        "_thread.start_new_thread(time.sleep, (5,)); print(_can_fork())"
    )
    answers = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert answers == [str(sys.platform == "linux"), "False"]


def test_a_cluster_with_no_worker_is_refused(montmort, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr("montmort.claims.cluster._PATIENCE", 1)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        result = montmort("verify", "mine.py", "--scheduler", address, mine=CLAIMS.format(0))
    assert (result.exit_code, "no worker" in result.stderr) == (2, True)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGTERM", -15), ("SIGKILL", -9)])
def test_no_worker_outlives_the_command(start, stop, status):
    process = start("print('started', flush=True); time.sleep(100)")
    assert process.stderr.readline() == "started\n"
    process.send_signal(signal.Signals[stop])
    process.communicate(timeout=30)  # The pipes stay open while any worker lives.
    assert process.returncode == status


def test_a_subprocess_cannot_spoil_the_json(start):
    assert json.loads(start("os.system('echo noise')", "--json").communicate()[0])["passed"]


def test_a_terminal_that_lacks_a_character_shows_its_escape(start):
    process = start("pass", PYTHONIOENCODING="ascii")
    assert "\\u03b5" in process.communicate()[0]
    assert process.returncode == 0
