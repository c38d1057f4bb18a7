"""pytest and `montmort verify` find the same claims and reach the same verdicts."""

import json
import re
import shlex
import sys

import pytest

from montmort.text import command_line

EXAMPLE = """
@mm.claim("Nobody gets their own coat back 36.8% of the time")
def coats(rng):
    law = mm.FixedPoints(n=52)
    yield mm.rounds_to(law.pmf(0), "0.368")
    yield mm.testing.follows(mm.simulate.fixed_points(n=52, trials=100_000, rng=rng), law)
"""

EVERY_VERDICT = """
import sys, sympy
x = sympy.Symbol("x", real=True)

@mm.claim("raises")
def raises():
    yield mm.compare(1, "<", 2)
    raise KeyError("planted")

@mm.claim("exits")
def exits():
    sys.exit(0)

@mm.claim("empty")
def empty():
    yield from ()

@mm.claim("yields a bare truth")
def bare():
    yield 1 < 2

@mm.claim("holds", sources=["a.b"])
def holds():
    print("noise")
    yield mm.derive.at_most(1 + x, sympy.exp(x))

@mm.claim("wrong step")
def wrong_step():
    yield mm.derive.equal(sympy.sqrt(x**2), x)

@mm.claim("an erratum", expect="refuted")
def erratum():
    yield mm.compare(2, "<", 1)

@mm.claim("no erratum", expect="refuted")
def no_erratum():
    yield mm.compare(1, "<", 2)

@mm.claim("returns its last evidence")
def returns():
    yield mm.compare(1, "<", 2)
    return mm.compare(2, "<", 1)

@mm.claim("async")
async def waits():
    return mm.compare(1, "<", 2)

@mm.claim("wants a fixture")
def fixture(tmp_path):
    yield mm.compare(1, "<", 2)

@mm.claim("skips itself")
def skips():
    import pytest
    pytest.skip("no")

@mm.claim("a ragged table")
def ragged():
    yield mm.compare(1, "<", 2)
    yield mm.Table(caption="", columns=["a"], rows=[[1, 2]])

@mm.claim("history")
def history():
    yield mm.remark("Nothing to compute.")
"""
VERDICTS = {
    "raises": "error",
    "exits": "error",
    "empty": "error",
    "bare": "error",
    "holds": "holds",
    "wrong_step": "refuted",
    "erratum": "refuted",
    "no_erratum": "holds",
    "returns": "refuted",
    "waits": "error",
    "fixture": "error",
    "skips": "error",
    "ragged": "error",
    "history": "remark",
}


def verdicts(result):
    return {claim["name"]: claim["verdict"] for claim in json.loads(result.stdout)["claims"]}


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("", "", None),
        ('"0.368"', '"0.369"', "it is 0.3678794412"),
        ("rng=rng), law", "rng=rng), mm.Poisson(rate=2)", "Poisson(rate=2)"),
    ],
)
def test_the_example_under_both_runners(montmort, run_pytest, old, new, found):
    verified = montmort("verify", "mine.py", mine=EXAMPLE.replace(old, new))
    tested = run_pytest("mine.py")
    assert verified.exit_code == tested.returncode == (1 if found else 0)
    for output in (verified.stdout, tested.stdout) if found else ():
        assert found in output
        assert re.search(r"(?i)replay: .*seed[ =]\d+", output)


def test_a_claim_that_raises_hides_no_other(montmort):
    result = montmort("verify", "mine.py", "--json", mine=EVERY_VERDICT)
    assert result.exit_code == 1
    assert verdicts(result) == VERDICTS


def test_pytest_passes_just_the_expected_verdicts(run_pytest):
    output = run_pytest("-rp", mine=EVERY_VERDICT).stdout
    assert "11 failed, 3 passed" in output
    assert re.findall("PASSED.*::(.*)", output) == ["holds", "erratum", "history"]


def test_a_file_that_fails_to_load_hides_no_other(montmort):
    result = montmort("verify", ".", "--json", a="@mm.claim('x')\ndef oops(:", b=EXAMPLE)
    assert verdicts(result) == {"import": "error", "coats": "holds"}


def test_a_script_beside_the_claims_is_not_run(montmort, tmp_path):
    assert (
        montmort(
            "verify", ".", script="open('ran', 'w')  # No mm.claim() here.", mine=EXAMPLE
        ).exit_code
        == 0
    )
    assert not (tmp_path / "ran").exists()


def test_a_run_that_finds_no_claim_fails(montmort):
    result = montmort("verify", "mine.py", mine="")
    assert (result.exit_code, "No claim was found" in result.stdout) == (1, True)


@pytest.mark.parametrize("arguments", [["absent.py"], ["mine.py", "--only", "hats"]])
def test_bad_input_is_one_line_and_exit_2(montmort, arguments):
    result = montmort("verify", *arguments, mine=EXAMPLE)
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)


def test_a_missing_extra_is_a_skip_that_names_it(montmort, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    source = "@mm.claim('trees', requires='forests')\ndef trees():\n    import sklearn"
    result = montmort("verify", "mine.py", mine=source)
    assert re.search("skipped.*'forests'", result.stdout)
    assert (result.exit_code, "Nothing was verified" in result.stdout) == (1, True)
    assert montmort("verify", "mine.py", mine=source + EXAMPLE).exit_code == 0


def test_pytest_fails_when_every_claim_is_skipped(run_pytest):
    source = (
        "import sys\nsys.modules['sklearn'] = None\ntrees = mm.claim('a', requires='forests')(id)"
    )
    assert run_pytest(mine=source).returncode == 1
    assert run_pytest(test_other="def test_one(): pass").returncode == 0


DRAWS = """
@mm.claim("shows its draw")
def draw(rng):
    yield mm.compare(rng.integers(10**12), "<", 0)
"""


def test_the_replay_command_repeats_the_failure_and_a_fresh_seed_does_not(montmort, run_pytest):
    def draw(output):
        return re.search(r"Found: +(\d+)", output)[1]

    first = montmort("verify", "my claims.py", **{"my claims": DRAWS}).stdout
    replay = shlex.split(re.search("Replay: +montmort (.*)", first)[1])
    assert draw(montmort(*replay).stdout) == draw(first)
    assert draw(montmort("verify", "my claims.py").stdout) != draw(first)
    assert draw(run_pytest("my claims.py", f"--montmort-seed={replay[-1]}").stdout) == draw(first)


def test_the_seed_covers_the_global_generators(montmort):
    draws = "random.randrange(10**12) + int(numpy.random.randint(10**9))"
    source = "import random, numpy" + DRAWS.replace("rng.integers(10**12)", draws)
    found = [
        re.search("Found: .*", montmort("verify", "mine.py", "--seed", seed, mine=source).stdout)[0]
        for seed in "112"
    ]
    assert found[0] == found[1] != found[2]


def test_a_command_is_quoted_for_the_systems_shell(monkeypatch):
    arguments = ["pytest", r"my notes\a.py::b[1]", "--montmort-seed=1"]
    assert shlex.split(command_line(arguments)) == arguments
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(arguments) == r'pytest "my notes\a.py::b[1]" --montmort-seed=1'


def test_scale_multiplies_the_trials(montmort):
    source = """
    @mm.claim("thirty trials")
    def trials(rng):
        yield mm.compare(len(mm.simulate.fixed_points(n=5, trials=10, rng=rng)), "==", 30)
    """
    assert montmort("verify", "mine.py", "--scale", "3", mine=source).exit_code == 0
    assert montmort("verify", "mine.py").exit_code == 1


def test_spawned_workers_give_the_same_results(montmort, monkeypatch):
    arguments = ("verify", "mine.py", "--json", "--seed", "5")
    alone = montmort(*arguments, mine=EXAMPLE + DRAWS).stdout
    monkeypatch.setattr("montmort.cores._can_fork", lambda: False)
    assert montmort(*arguments).stdout == alone


def test_a_test_that_is_asserted_and_not_yielded_counts_in_the_rate(montmort):
    source = """
    @mm.claim("a die")
    def die(rng):
        assert mm.testing.follows(rng.integers(6, size=1000), mm.DiscreteUniform(n=6))
        yield mm.compare(1, "<", 2)
    """
    result = montmort("verify", "mine.py", "--json", mine=source)
    assert json.loads(result.stdout)["false_alarm"] == 1e-9


def test_a_dask_cluster_gives_the_same_results(montmort):
    from distributed import LocalCluster

    arguments = ("verify", "mine.py", "--json", "--seed", "5")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = montmort(*arguments, "--scheduler", cluster.scheduler_address, mine=EXAMPLE)
        assert cluster.scheduler.n_tasks > 0
    assert remote.stdout == montmort(*arguments).stdout


def test_a_statement_stays_text_in_the_terminal(montmort):
    source = "@mm.claim('[red]a[/b] \\x1b[2J')\ndef odd():\n    yield mm.compare(1, '<', 0)"
    output = montmort("verify", "mine.py", mine=source).stdout
    assert "[red]a[/b] \\x1b[2J" in output
    assert "\x1b" not in output
