"""Seeds, executors, settings, counts, memory, progress and Ctrl-C."""

import inspect
import io
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import tracemalloc
from collections import Counter
from concurrent.futures import CancelledError, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import montmort as mm
from montmort.simulate.engine import blocks

simulate = mm.simulate

# Each spans a few blocks, and ends within one.
RUNS = {
    "out_of_bag": {"rows": 1000, "trials": 1500},
    "occupancy": {"items": 60, "draws": 200, "trials": 6000},
    "drawn_exactly": {"times": 1, "items": 1000, "draws": 1000, "trials": 1500},
    "drawn_repeatedly": {"items": 10**6, "draws": 1000, "trials": 1500},
    "fixed_points": {"n": 1000, "trials": 1500},
    "heads": {"n": 4000, "p": "1/3", "trials": 20_000},
    "worst_of": {"hypotheses": 10, "n": 4000, "p": 0.5, "trials": 2000},
    "votes": {"voters": 1001, "p": 0.6, "copying": 0.2, "trials": 40_000},
    "all_heads": {"coins": 12, "n": 10_000, "p": 0.25, "trials": 700},
    "poll": {"population": 1000, "successes": 300, "draws": 50, "trials": 40_000},
    "nomads": {"nomads": 500, "informed": 25, "followers": 10, "trials": 2500},
    "nomads_by_chance": {"nomads": 500, "p": 0.05, "trials": 2500},
    "nomad_votes": {"nomads": 500, "informed": 25, "pull": 0.1, "trials": 2500},
    "random_nomad": {"nomads": 500, "informed": 25, "trials": 150_000},
}


class Recording(ThreadPoolExecutor):
    """Keeps the future of every task that it was given."""

    def __init__(self):
        super().__init__(1)
        self.futures = []

    def submit(self, *call):
        self.futures.append(super().submit(*call))
        return self.futures[-1]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_every_simulation_is_run_here():
    assert {*RUNS, "run", "settings"} == set(simulate.__all__)


@pytest.mark.parametrize("name", RUNS)
def test_a_seed_gives_the_same_outcomes_on_any_executor(name, processes):
    simulation, arguments = getattr(simulate, name), RUNS[name]
    expected = simulation(**arguments, rng=7)
    assert expected.shape == (arguments["trials"],)
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
        for executor in (one, five, processes):
            assert np.array_equal(simulation(**arguments, rng=7, executor=executor), expected)
    assert not np.array_equal(simulation(**arguments, rng=8), expected)


def test_outcomes_do_not_depend_on_how_blocks_are_grouped(monkeypatch):
    """One core groups these 20 blocks in pairs; eight take them singly."""
    runs = []
    for cores in (1, 8):
        monkeypatch.setattr(blocks, "usable_cores", lambda cores=cores: cores)
        runs.append(simulate.out_of_bag(rows=64, trials=160_000, rng=1))
    assert np.array_equal(*runs)


def test_blocks_have_streams_of_their_own():
    assert len(set(simulate.nomads(nomads=200_000, informed=0, trials=12, rng=1))) == 12


@pytest.mark.parametrize("source", [np.random.PCG64, np.random.MT19937, np.random.Philox])
def test_a_generator_gives_fresh_outcomes_until_it_is_rewound(source):
    rng = np.random.Generator(source(1))
    state = rng.bit_generator.state
    first, second = (simulate.out_of_bag(rows=100, trials=50, rng=rng) for _ in range(2))
    rng.bit_generator.state = state
    assert not np.array_equal(first, second)
    assert np.array_equal(first, simulate.out_of_bag(rows=100, trials=50, rng=rng))


@pytest.mark.parametrize(
    "name", [name for name in RUNS if "nomad" not in name and "all" not in name]
)
def test_counts_tally_the_array(name, processes):
    simulation = getattr(simulate, name)
    counts = simulation.counts(**RUNS[name], rng=3, executor=processes)
    assert list(counts.items()) == sorted(Counter(simulation(**RUNS[name], rng=3).tolist()).items())


def test_bins_are_closed_on_the_right_and_lose_nothing():
    weeks = simulate.nomads(**RUNS["nomads"], rng=3)
    low, high = np.sort(weeks)[[9, 99]]
    assert simulate.nomads.counts(**RUNS["nomads"], bins=[low, high], rng=3) == {
        0: 10,
        1: 90,
        2: len(weeks) - 100,
    }


def test_no_trials_give_no_outcomes():
    assert simulate.fixed_points(n=5, trials=0).shape == (0,)
    assert simulate.fixed_points.counts(n=5, trials=0) == {}


def peak_megabytes(simulation, **arguments):
    tracemalloc.start()
    try:
        with ThreadPoolExecutor(1) as one:
            simulation(**arguments, rng=1, executor=one)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_counting_takes_no_more_memory_for_more_trials():
    assert peak_megabytes(simulate.out_of_bag.counts, rows=4, trials=2 * 10**7) < 10


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("occupancy", {"items": 10**18, "draws": 1000}),
        ("drawn_exactly", {"times": 2, "items": 1000, "draws": 10**7}),
        ("out_of_bag", {"rows": 10**7}),
        ("heads", {"n": 10**9, "p": 0.5}),
        ("all_heads", {"coins": 10**6, "n": 64, "p": "1/3"}),
        ("worst_of", {"hypotheses": 10**7, "n": 2, "p": 0.5}),
        ("poll", {"population": 10**18, "successes": 10**17, "draws": 1000}),
        ("nomads", {"nomads": 10**7, "informed": 10**6}),
    ],
)
def test_a_vast_trial_works_in_pieces(name, arguments):
    assert peak_megabytes(getattr(simulate, name), **arguments, trials=1) < 40


def test_a_failure_is_raised_and_cancels_the_few_tasks_in_flight():
    class Failing(Recording):
        def submit(self, *call):
            return super().submit(*call) if self.futures else super().submit(divmod, 1, 0)

    with Failing() as executor, pytest.raises(ZeroDivisionError):
        simulate.fixed_points.counts(n=100, trials=10**12, executor=executor)
    assert len(executor.futures) == 256
    assert executor.futures[-1].cancelled()


def test_an_executor_that_drops_its_tasks_does_not_hang_the_run():
    class Dropping(Recording):
        def submit(self, *call):
            future = super().submit(*call)
            if len(self.futures) == 256:
                self.shutdown(wait=False, cancel_futures=True)
            return future

    # RuntimeError, if a task finished first and the run asked for another.
    with Dropping() as executor, pytest.raises((CancelledError, RuntimeError)):
        simulate.fixed_points.counts(n=100, trials=10**12, executor=executor)


def test_settings_scale_and_route_the_work_inside_the_block_only():
    with Recording() as routed, Recording() as named:
        with simulate.settings(scale=2.5, executor=routed):
            assert len(simulate.fixed_points(n=5, trials=3)) == 8
            assert sum(simulate.fixed_points.counts(n=5, trials=4, executor=named).values()) == 10
        assert len(simulate.fixed_points(n=5, trials=3)) == 3
    assert len(routed.futures) == len(named.futures) == 1


def test_settings_do_not_reach_other_threads():
    lengths = []
    thread = threading.Thread(target=lambda: lengths.append(len(simulate.heads(1, 1, trials=3))))
    with simulate.settings(scale=10):
        thread.start()
        thread.join()
    assert lengths == [3]


@pytest.mark.parametrize(
    ("stream", "quiet_seconds", "progress", "shown"),
    [
        (Terminal, 0, True, True),
        (Terminal, 3600, True, False),
        (Terminal, 0, False, False),
        (io.StringIO, 0, True, False),
    ],
)
def test_only_a_long_run_on_a_terminal_shows_progress(
    monkeypatch, stream, quiet_seconds, progress, shown
):
    expected = simulate.out_of_bag(rows=1000, trials=5000, rng=1)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr("montmort.progress.QUIET_SECONDS", quiet_seconds)
    with simulate.settings(progress=progress):
        assert np.array_equal(simulate.out_of_bag(rows=1000, trials=5000, rng=1), expected)
    assert ("5,000 trials" in sys.stderr.getvalue()) == shown


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_run_that_would_take_years():
    script = (
        "import os, signal, threading, montmort as mm\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "counts = mm.simulate.fixed_points.counts\n"
        "threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()\n"
        "counts(n=1000, trials=10**15)"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert ended.returncode == -signal.SIGINT


def test_a_simulation_looks_and_travels_like_a_function():
    names = list(inspect.signature(simulate.out_of_bag).parameters)
    assert names == ["rows", "draws", "trials", "rng", "executor"]
    assert pickle.loads(pickle.dumps(simulate.out_of_bag)) is simulate.out_of_bag


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("out_of_bag", {"rows": -1}, "rows must be a whole number of at least 1, not -1"),
        ("out_of_bag", {"draws": 2.5}, "draws must be"),
        ("out_of_bag", {"trials": -1}, "trials must be"),
        ("out_of_bag", {"rng": -1}, "rng must be"),
        ("out_of_bag", {"rng": "seed"}, "rng must be"),
        ("out_of_bag", {"executor": 4}, "get_executor"),
        ("heads", {"p": 1.5}, "from 0 to 1, not 1.5"),
        ("worst_of", {"n": 5}, "whole number, not 5/2"),
        ("poll", {"draws": 1001}, "from 0 to 1000"),
        ("nomads", {"informed": 0.05}, "informed must be a whole number"),
        ("nomads", {"followers": 476}, "from 0 to 475"),
        ("nomads", {"noise_degrees": float("nan")}, "noise_degrees must be"),
    ],
)
def test_bad_input_is_refused(name, change, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        getattr(simulate, name)(**RUNS[name] | change)


@pytest.mark.parametrize("bins", [None, 10, [], [1, 1], [2, 1], [float("nan")], ["x"], [[1, 2]]])
def test_continuous_counts_need_rising_edges(bins):
    with pytest.raises(mm.InvalidArgument, match="bins"):
        simulate.nomads.counts(**RUNS["nomads"], bins=bins)


def test_records_are_not_counted():
    with pytest.raises(mm.InvalidArgument, match="records"):
        simulate.nomad_votes.counts(**RUNS["nomad_votes"], bins=[0, 1])


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("out_of_bag", {"trials": 10**9}),
        ("out_of_bag", {"rows": 10**9}),
        ("occupancy", {"items": 2**63}),
        ("fixed_points", {"n": 10**18}),
        ("worst_of", {"hypotheses": 10**9}),
    ],
)
def test_too_much_is_refused(name, change):
    with pytest.raises(mm.LimitExceeded, match="limit"):
        getattr(simulate, name)(**RUNS[name] | change)
