"""`simulate.run`: a user's function on true generators, and what a claim says of it."""

import math
import multiprocessing
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import scipy.stats

import montmort as mm
from montmort.claims.check import check
from montmort.simulate import run


def matches(rng, n=4):
    return (rng.permutation(n) == np.arange(n)).sum()


@pytest.mark.parametrize(
    ("like", "function"),
    [
        (None, matches),
        (np.random.RandomState, matches),
        (random.Random, lambda rng: sum(i == x for i, x in enumerate(rng.sample(range(4), 4)))),
    ],
)
def test_it_has_the_functions_law_and_repeats_with_its_seed(like, function):
    outcomes = run(function, trials=3000, rng=1, like=like)
    mm.testing.assert_follows(outcomes, mm.FixedPoints(n=4))
    assert run.counts(function, trials=3000, rng=1, like=like) == Counter(outcomes.tolist())
    assert not np.array_equal(outcomes[:1000], outcomes[1024:2024])


def test_any_executor_gives_the_same_outcomes():
    def function(rng):
        return math.nan if matches(rng) else 1

    expected = run.counts(function, trials=2500, rng=1)
    spawn = multiprocessing.get_context("spawn")
    for pool in (ThreadPoolExecutor(3), ProcessPoolExecutor(1, spawn)):
        with pool, mm.simulate.settings(executor=pool, scale=2):
            assert run.counts(function, trials=1250, rng=1) == expected


@pytest.mark.parametrize(
    ("function", "kind", "shape"),
    [
        (lambda rng: rng.integers(3), "i", (50,)),
        (lambda rng: rng.random() < 0.5, "b", (50,)),
        (lambda rng: rng.integers(2) or rng.normal(), "f", (50,)),
        (lambda rng: rng.permutation(3), "i", (50, 3)),
        (lambda rng: [0] * rng.integers(3), "O", (50,)),
        (lambda rng: rng.choice(["a", "b"]), "O", (50,)),
        (lambda rng: (1, "a"), "O", (50,)),
        (lambda rng: [0.5, 2**53 + 1][rng.integers(2)], "O", (50,)),
    ],
)
def test_the_array_loses_nothing(function, kind, shape):
    outcomes = run(function, trials=50, rng=1)
    assert (outcomes.dtype.kind, outcomes.shape) == (kind, shape)


def test_a_reused_list_is_copied():
    items = [0, 1, 2]
    assert len(run.counts(lambda rng: rng.shuffle(items) or items, trials=200, rng=1)) == 6


def test_bins_and_bad_arguments():
    assert list(run.counts(lambda rng: rng.normal(), trials=100, bins=[0], rng=1)) == [0, 1]
    assert run(matches, trials=0).shape == (0,)
    for call in (
        lambda: run.counts(lambda rng: "a", trials=1, bins=[0]),
        lambda: run(3, trials=1),
        lambda: run(matches, trials=1, like="numpy"),
    ):
        with pytest.raises(mm.InvalidArgument):
            call()


def test_it_imports_no_law():
    program = """
import sys, montmort as mm
mm.simulate.run(lambda rng: rng.integers(2), trials=10), mm.enumeration.heads(2, 0.5)
print([name for name in sys.modules if name.startswith(("montmort.laws", "montmort.experiments"))])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_a_claim_says_when_two_witnesses_share_a_definition():
    def remarks(simulated):
        @mm.claim("A shuffle leaves one item in place on average.")
        def claim(rng):
            yield mm.testing.has_law(lambda rng: matches(rng, 3), mm.FixedPoints(n=3))
            yield mm.testing.follows(run(simulated, trials=500, rng=rng), mm.FixedPoints(n=9))

        result = check(claim, "claim", seed=1)
        assert result.verdict == "holds"
        return result.remarks

    (remark,) = remarks(lambda rng: matches(rng, 9))
    assert "share the definition of matches" in remark
    assert remarks(lambda rng: (rng.random(9).argsort() == range(9)).sum()) == []


def test_workers_do_not_repeat_the_draws_of_another_generator():
    held, python, law = np.random.default_rng(1), random.Random(1), scipy.stats.binom(3, 0.5)
    with ProcessPoolExecutor(1) as worker:
        for function in (
            lambda _: held.random(),
            lambda _: python.random(),
            lambda _: law.rvs(),
            lambda _: np.random.rand(),
        ):
            with pytest.raises(mm.InvalidArgument, match="each worker would repeat"):
                mm.simulate.run(function, trials=2000, rng=1, executor=worker)
        heads = mm.simulate.run(lambda rng: law.rvs(random_state=rng), trials=2000, executor=worker)
    assert set(heads) <= {0, 1, 2, 3}
