"""The fixture, the seed and the false-alarm total, with and without xdist."""

import re

import pytest

from montmort import ledger

SUITE = """
import pytest
import montmort as mm

@pytest.mark.parametrize("n", [2, 3, 4])
def test_die(montmort_rng, n):
    mm.testing.assert_follows(montmort_rng.integers(n, size=1000), mm.DiscreteUniform(n=n))
"""
FAILING = """
def test_draw(montmort_rng):
    raise ValueError(f"drew {montmort_rng.integers(10**12)}")
"""
WORKERS = pytest.mark.parametrize("workers", ["0", "2"])


@WORKERS
def test_the_total_is_shown_and_can_be_capped(pytester, workers):
    pytester.makepyfile(SUITE)
    for cap, status in [("3e-9", 0), ("2e-9", 1)]:
        result = pytester.runpytest_subprocess("-n", workers, f"-omontmort_max_false_alarm={cap}")
        result.assert_outcomes(passed=3)
        result.stdout.fnmatch_lines(["total false-alarm rate: at most 3e-09"])
        assert result.ret == status


@WORKERS
def test_each_run_has_a_fresh_seed_and_one_option_replays_it(pytester, workers):
    def run(*arguments):
        output = pytester.runpytest_subprocess(*arguments).stdout.str()
        return re.search(r"drew (\d+)", output)[1], re.search("replay: pytest (.*)", output)[1]

    pytester.makepyfile(FAILING)
    draw, replay = run("-n", workers)
    assert run(*replay.split())[0] == draw
    assert run()[0] != draw


def test_a_suite_that_does_not_use_it_loads_nothing_and_sees_nothing(pytester, monkeypatch):
    pytester.makepyfile("""
        import sys

        def test_light():
            assert not {"numpy", "flint", "sympy", "rich", "montmort.evidence"} & set(sys.modules)
    """)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    result = pytester.runpytest_subprocess("-p", "montmort.pytest_plugin", "-q")
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*montmort*")


def test_a_failure_in_an_xdist_group_can_be_replayed_alone(pytester):
    pytester.makepyfile("import pytest\npytestmark = pytest.mark.xdist_group('g')" + FAILING)
    first = pytester.runpytest_subprocess("-n2", "--dist=loadgroup").stdout.str()
    again = pytester.runpytest_subprocess(*re.search("replay: pytest (.*)", first)[1].split())
    assert re.search(r"drew \d+", first)[0] in again.stdout.str()


@pytest.mark.parametrize("value", ["2e-9", '"2e-9"'])
def test_the_cap_may_be_a_number_or_text_in_toml(pytester, value):
    table = "tool.pytest" if pytest.version_tuple >= (9,) else "tool.pytest.ini_options"
    pytester.makepyprojecttoml(f"[{table}]\nmontmort_max_false_alarm = {value}")
    pytester.makepyfile(SUITE)
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["FAILED: that is above * = 2e-09"])


def test_tests_in_child_processes_count_once(pytester):
    pytester.makepyfile("""
        import multiprocessing, subprocess, sys
        from montmort import ledger

        def test_children():
            ledger.spend(1e-3)
            with multiprocessing.Pool(1) as pool:
                pool.apply(ledger.spend, [2e-3])
            script = "from montmort import ledger; ledger.spend(4e-3)"
            subprocess.run([sys.executable, "-c", script])
    """)
    pytester.runpytest_subprocess("-n1").stdout.fnmatch_lines(["*rate: at most 0.007"])
    ledger.drain()


def test_the_replay_covers_globals_wider_fixtures_and_random_state(pytester):
    pytester.makepyfile("""
        import random, numpy, pytest
        from montmort import testing

        @pytest.fixture(scope="module")
        def shared():
            return random.random(), numpy.random.rand()

        @pytest.fixture(scope="session")
        def named(montmort_rng_factory, montmort_seed):
            return montmort_rng_factory("data").random(), montmort_seed

        def test_first(shared):
            random.random(), numpy.random.rand()

        def test_globals(shared):
            print("drew", *shared, random.random(), numpy.random.rand())
            assert False

        def test_fixtures(named, montmort_random_state):
            print("drew", *named, montmort_random_state.randint(10**9))
            assert False
    """)

    def run(*arguments):
        output = pytester.runpytest_subprocess(*arguments).stdout.str()
        draws = " ".join(re.findall("(?m)^drew (.*)", output)).split()
        return draws, re.findall("replay: pytest (.*)", output)

    draws, replays = run()
    assert len(set(draws)) == 7
    assert [each for replay in replays for each in run(*replay.split())[0]] == draws
    assert not set(run()[0]) & set(draws)


def test_a_suites_own_seeding_is_left_alone(pytester):
    pytester.makepyfile(
        test_a="def test_ours(montmort_rng): __import__('random').random()",
        test_b="""
        import random
        random.seed(1)

        def test_theirs(montmort_rng):
            assert random.random() == random.Random(1).random()
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_unread_evidence_in_fixtures(pytester):
    pytester.makepyfile("""
        import pytest
        import montmort as mm

        own = pytest.fixture(lambda: mm.compare(2, "<", 1), name="own")
        wide = pytest.fixture(lambda: mm.compare(2, "<", 1), name="wide", scope="module")

        def test_ignores(own): pass
        def test_reads(own, wide): assert not own
        def test_reads_later(wide): assert not wide
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=3, errors=1)
    result.stdout.fnmatch_lines(["*teardown of test_ignores*", "*nobody read*"])
