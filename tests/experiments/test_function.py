"""`law_of` on the functions that users have: outcomes, limits, errors and other libraries."""

import dataclasses
import enum
import io
import itertools
import math
import random
import sys
from collections import Counter, namedtuple
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from sklearn.model_selection import KFold, train_test_split
from sklearn.utils import resample

import montmort as mm

Pair = namedtuple("Pair", "left right")
Side = enum.Enum("Side", "HEADS TAILS")


@dataclasses.dataclass
class Box:
    item: int


def among(*values):
    return mm.law_of(lambda rng: values[rng.integers(len(values))])


def test_numbers_give_a_finite_law_and_equal_ones_merge():
    law = among(1, True, 1.0, np.int8(1), np.True_, np.array(1), F(1), np.float32(0.5), 0.1, -0.0)
    assert law == mm.Finite({0: 0.1, 0.1: 0.1, 0.5: 0.1, 1: 0.7})
    assert law.pmf(True) == F(7, 10)


def test_collections_become_labels():
    law = among([1, 2], (1.0, 2), np.array([1, 2]), pd.Series([1, 2]), Pair(1, 2), [[1], [2]])
    assert law.table() == {(1, 2): F(5, 6), ((1,), (2,)): F(1, 6)}
    assert law.pmf([1, 2]) == F(5, 6)
    assert among({1, 2}, frozenset([2, 1]), {"a": [1]}).pmf({"a": (1,)}) == F(1, 3)
    assert among(Side.HEADS, None, "1", 1).pmf("1") == F(1, 4)


def test_every_nan_is_one_outcome():
    law = mm.law_of(lambda rng: [float("nan"), np.float32("nan"), 1, math.inf][rng.integers(4)])
    assert (law.pmf(np.nan), law.pmf(math.inf)) == (F(1, 2), F(1, 4))
    assert len(mm.law_of(lambda rng: (rng.integers(3) * float("nan"),)).table()) == 1


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda rng: Box(rng.integers(2)), "must be hashable"),
        (lambda rng: (rng.integers(2) for _ in "ab"), "cannot be a generator"),
        (lambda: 1, "a function of rng"),
        (3, "a function of rng"),
    ],
)
def test_bad_functions(function, cause):
    with pytest.raises(mm.InvalidArgument, match=cause):
        mm.law_of(function)


def test_like_must_be_one_of_the_three_classes():
    with pytest.raises(mm.InvalidArgument, match="like must be the class"):
        mm.law_of(lambda rng: 1, like=random.Random(1))


@pytest.mark.parametrize(
    "function", [lambda rng: rng.randint(3), lambda rng: resample([1, 2], random_state=rng)]
)
def test_a_function_of_another_generator_is_told_of_like(function):
    with pytest.raises((AttributeError, ValueError)) as caught:
        mm.law_of(function)
    assert "`like=` takes" in caught.value.__notes__[0]


def test_an_error_of_the_function_comes_with_its_draws():
    with pytest.raises(ZeroDivisionError) as caught:
        mm.law_of(lambda rng: 1 / (2 - int(rng.integers(1, 4))))
    assert "integers(1, 4) gave 2" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    "function",
    [
        lambda rng: rng.permutation(13),
        lambda rng: rng.integers(2, size=40),
        lambda rng: rng.integers(2, size=10**5),
        lambda rng: rng.integers(10**9),
        lambda rng: any(rng.integers(8) < 6 for _ in range(100)),
        lambda rng: int(rng.random() * 2**32),
        lambda rng: rng.binomial(10**9, 0.5),
    ],
)
def test_too_many_paths_are_refused_after_few_calls(function):
    calls = itertools.count()
    with pytest.raises(mm.LimitExceeded):
        mm.law_of(lambda rng: (next(calls), function(rng))[1])
    assert next(calls) < 5000


def test_the_limit_on_paths_is_exact():
    assert len(mm.law_of(lambda rng: rng.permutation(4), max_paths=24).table()) == 24
    with pytest.raises(mm.LimitExceeded, match="max_paths is 23"):
        mm.law_of(lambda rng: rng.permutation(4), max_paths=23)


def test_paths_of_many_shapes_are_all_counted():
    def function(rng):
        n = int(rng.integers(1, 5))
        rolls = [int(rng.integers(n + i % 2)) for i in range(n)]
        coin = sum(rolls) == 5 and rng.random() < 0.5
        return sum(rolls) + coin + (sum(rolls) == 2 and int(rng.integers(3)))

    # A function that can reach a module is run path by path, with no guesses.
    assert mm.law_of(function) == mm.law_of(lambda rng: sys and function(rng))


def test_a_long_thin_tree_is_not_taken_for_a_large_one():
    law = mm.law_of(lambda rng: next((i for i in range(200) if rng.integers(3)), 200))
    assert law.pmf(200) == F(1, 3) ** 200


def test_a_long_run_shows_progress(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr("montmort.progress.QUIET_SECONDS", 0)
    assert len(mm.law_of(lambda rng: sys.maxsize and rng.permutation(3)).table()) == 6
    assert "paths" in sys.stderr.getvalue()


def test_the_enumerations_agree():
    def unseen(rng):
        return 4 - len(set(rng.integers(4, size=4)))

    assert mm.counts_match(mm.enumeration.out_of_bag(rows=4), mm.law_of(unseen))
    matches = mm.law_of(lambda rng: (rng.permutation(5) == np.arange(5)).sum())
    assert matches.table() == mm.FixedPoints(n=5).table()


def test_a_bloom_filter():
    def false_positive(rng):
        bits = [False] * 3
        for place in rng.integers(3, size=4):
            bits[place] = True
        return all(bits[place] for place in rng.integers(3, size=2))

    assert mm.law_of(false_positive).mean() == mm.Occupancy(3, 4).expect(lambda k: F(k, 3) ** 2)


def test_the_secretary_problem():
    def hires_the_best(rng):
        scores = rng.random(5)
        return next((x for x in scores[2:] if x > scores[:2].max()), None) == scores.max()

    assert mm.law_of(hires_the_best).mean() == F(2, 5) * (F(1, 2) + F(1, 3) + F(1, 4))


def uniform_on(outcomes):
    counts = Counter(outcomes)
    return {outcome: F(times, counts.total()) for outcome, times in counts.items()}


ROWS = [0, 1, 2, 3]
FRAME = pd.DataFrame({"x": ROWS})
ORDERED_PAIRS = uniform_on(itertools.permutations(ROWS, 2))


@pytest.mark.parametrize(
    ("function", "table"),
    [
        (lambda rng: train_test_split(ROWS, test_size=2, random_state=rng)[1], ORDERED_PAIRS),
        (
            lambda rng: next(KFold(2, shuffle=True, random_state=rng).split(ROWS))[1],
            uniform_on(itertools.combinations(ROWS, 2)),
        ),
        (
            lambda rng: resample(ROWS[:3], random_state=rng),
            uniform_on(itertools.product(range(3), repeat=3)),
        ),
        (lambda rng: resample(ROWS, replace=False, n_samples=2, random_state=rng), ORDERED_PAIRS),
        (lambda rng: FRAME.sample(2, random_state=rng).x, ORDERED_PAIRS),
        (
            lambda rng: FRAME.x.sample(weights=[1, 2, 3, 4], random_state=rng).item(),
            {k: F(k + 1, 10) for k in ROWS},
        ),
        (
            lambda rng: scipy.stats.binom(2, 0.3).rvs(random_state=rng),
            {0: F(49, 100), 1: F(42, 100), 2: F(9, 100)},
        ),
    ],
)
def test_other_libraries_run_unchanged(function, table):
    assert mm.law_of(function, like=np.random.RandomState).table() == table


def test_pandas_with_a_generator_and_the_standard_library():
    assert mm.law_of(lambda rng: FRAME.sample(2, random_state=rng).index).table() == ORDERED_PAIRS
    assert mm.law_of(lambda rng: rng.sample(ROWS, 2), like=random.Random).table() == ORDERED_PAIRS


def test_a_forgotten_random_state_is_refused_at_the_users_line():
    with pytest.raises(mm.InvalidArgument, match=r"global NumPy.*\n.*FRAME.sample\(2\)"):
        mm.law_of(lambda rng: FRAME.sample(2).x)
