"""Each method of a stand-in means what the true generator's does: in law, type and errors."""

import random
import warnings
from collections import Counter, deque
from fractions import Fraction

import numpy as np
import pytest

import montmort as mm
from montmort.outcomes import as_outcome

Generator, RandomState = np.random.Generator, np.random.RandomState
GRID = np.arange(6).reshape(2, 3)
TRIALS = 1500


def in_place(method, items, **options):
    assert method(items, **options) is None
    return items


def into(rng, out):
    return rng.permuted(GRID[:, :2], axis=0, out=out) is out, out


BOTH = """
rng.choice(3)
rng.choice(np.int8(3), 2)
rng.choice(3, ())
rng.choice(3, 0)
rng.choice(2, (1, 2))
rng.choice(["a", "bc"])
rng.choice([0.5, 1.5], size=2)
rng.choice([None, 1])
rng.choice(np.int8([4, 5]), p=(0.25, 0.75))
rng.choice(range(4), 2, replace=False)
rng.choice(4, replace=False)
rng.choice(4, p=[0.1, 0, 0.2, 0.7])
rng.choice(3, 2, p=np.float32([0.25, 0.25, 0.5]))
rng.choice(4, 2, False, [0.1, 0, 0.2, 0.7])
rng.choice(3, 3, replace=False, p=[0.1, 0.3, 0.6])
in_place(rng.shuffle, [0, 1, 2])
in_place(rng.shuffle, deque("abc"))
in_place(rng.shuffle, GRID.T.copy())
in_place(rng.shuffle, np.arange(6)[::2])
in_place(rng.shuffle, [])
rng.permutation(3)
rng.permutation(0)
rng.permutation("a b c".split())
rng.permutation(GRID)
rng.binomial(3, 0.3)
rng.binomial(2, 1)
rng.binomial([1, 2], [0.2, 0])
rng.binomial(1, 0.5, size=(2, 1))
rng.hypergeometric(3, 2, 4)
rng.hypergeometric([3, 1], 2, 2, size=2)
rng.multinomial(2, [0.2, 0.3, 0.5])
rng.multinomial(2, [0.2, 0.3, 0.1])
rng.multinomial(1, [0.2, 0.8, 0], size=2)
rng.geometric(1)
rng.bytes(1) < b"A"
rng.random() < 0.3
rng.random(2) < [0.3, 0.6]
rng.random((1, 2)) > 0.3
int(rng.uniform(-1.5, 2))
rng.uniform([0, 1], 3).astype(int)
rng.uniform(2, 2)
"""
CALLS = {
    Generator: BOTH
    + """
rng.integers(3)
rng.integers(np.int64(1), 4)
rng.integers(-2, 1)
rng.integers(2000, 2003)
rng.integers(2.9)
rng.integers(1, 3, endpoint=True)
rng.integers(1, endpoint=True, dtype=bool)
rng.integers(3, dtype=np.uint8)
rng.integers(3, dtype=int)
rng.integers(2**64 - 2, 2**64, dtype=np.uint64, size=2)
rng.integers(2, size=(2, 1))
rng.integers(2, size=())
rng.integers([1, 3], [[4], [5]])[0]
rng.choice(GRID)
rng.choice(GRID, 2, axis=1, replace=False)
rng.choice(4, 3, replace=False, shuffle=False)
in_place(rng.shuffle, GRID.copy(), axis=1)
rng.permutation(GRID, axis=-1)
rng.permuted(GRID[:, :2])
rng.permuted(GRID, axis=1)
into(rng, np.zeros((2, 2), int))
rng.multinomial([1, 2], [[0.5, 0.5], [0.1, 0.9]])
rng.multivariate_hypergeometric([2, 1, 3], 3)
rng.multivariate_hypergeometric([2, 1], 1, size=2, method="count")
""",
    RandomState: BOTH
    + """
rng.randint(3)
rng.randint(-1, 2)
rng.randint(1, 3, 2)
rng.randint([1, 2], 4)
rng.randint(2, dtype=np.int8)
rng.random_integers(3)
rng.rand() < 0.25
rng.rand(1, 2) < 0.25
rng.random_sample(3).argsort()
""",
    random.Random: """
rng.randrange(3)
rng.randrange(10, 0, -4)
rng.randint(-1, 1)
rng.choice("abc")
in_place(rng.shuffle, [0, 1, 2])
rng.sample("abc", 2)
rng.sample(range(23), 2)[1] // 8
rng.sample("ab", 2, counts=[20, 3])
rng.choices("ab", k=2)
rng.choices("abc", [1, 0, 2.5], k=2)
rng.choices("abc", iter([1, 1, 2]))
rng.choices("abc", cum_weights=[0.1, 0.3, 1])
rng.getrandbits(2)
rng.getrandbits(0)
rng.randbytes(1) < b"A"
rng.random() < 0.3
round(rng.uniform(2, -1))
"""
    + "rng.binomialvariate(3, 0.3)" * hasattr(random.Random, "binomialvariate"),
}
BAD_NUMPY = """
rng.choice(0)
rng.choice([])
rng.choice(2, 3, replace=False)
rng.choice(2, p=[0.5, 0.6])
rng.choice(2, p=[1.0])
rng.choice(2, p=[1.0, np.nan])
rng.choice(-1)
rng.choice('ab')
rng.choice(2, p=[1.5, -0.5])
rng.choice(3, 2, replace=False, p=[1, 0, 0])
rng.binomial(-1, 0.5)
rng.binomial(1, 2)
rng.hypergeometric(1, 1, 3)
rng.multinomial(1, [0.8, 0.8, 0])
rng.shuffle((1, 2))
rng.shuffle(3)
rng.shuffle(np.array(3))
"""
BAD = {
    Generator: BAD_NUMPY + "rng.integers(0)\nrng.integers(3, 3)\nrng.integers(300, dtype='u1')",
    RandomState: BAD_NUMPY + "rng.randint(0)\nrng.choice(GRID)",
    random.Random: """
rng.randrange(0)
rng.choice([])
rng.sample({1, 2}, 1)
rng.sample([1], 2)
rng.choices("ab", [1])
rng.choices("ab", [0, 0])
rng.choices("ab", [1, 1], cum_weights=[1, 2])
rng.getrandbits(-1)
""",
}


def cases(table):
    return [
        pytest.param(like, call, id=f"{like.__name__}:{call}")
        for like, calls in table.items()
        for call in calls.split("\n")
        if call
    ]


def function_of(call):
    names = {"np": np, "GRID": GRID, "in_place": in_place, "into": into, "deque": deque}
    return eval(f"lambda rng: {call}", names)


def true(like):
    return np.random.default_rng(14) if like is Generator else like(14)


def described(value):
    shape = getattr(value, "shape", None)
    return type(value).__name__, str(getattr(value, "dtype", "")), shape, as_outcome(value)


@pytest.fixture(autouse=True)
def _quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@pytest.mark.parametrize(("like", "call"), cases(CALLS))
def test_a_method_has_the_law_and_the_types_of_the_true_one(like, call):
    function, rng = function_of(call), true(like)
    table = mm.law_of(lambda rng: described(function(rng)), like=like).table()
    seen = Counter(described(function(rng)) for _ in range(TRIALS))
    assert seen.keys() <= table.keys()
    if len(table) > 1:
        numbers = {outcome: number for number, outcome in enumerate(table)}
        counts = {numbers[outcome]: times for outcome, times in seen.items()}
        mm.testing.assert_follows(counts, mm.Finite(dict(enumerate(table.values()))))


@pytest.mark.parametrize(("like", "call"), cases(BAD))
def test_bad_arguments_raise_the_true_error(like, call):
    with pytest.raises((ValueError, TypeError, IndexError)) as expected:
        function_of(call)(true(like))
    with pytest.raises(expected.type) as found:
        mm.law_of(function_of(call), like=like)
    assert not isinstance(found.value, mm.MontmortError)


def test_weighted_draws_without_replacement_are_successive():
    law = mm.law_of(lambda rng: rng.choice(3, 2, replace=False, p=[0.5, 0.3, 0.2]))
    assert law.table()[1, 2] == Fraction(3, 10) * Fraction(2, 7)


def test_equal_computed_weights_are_exactly_equal():
    third = Fraction(1, 3)
    assert mm.law_of(lambda rng: rng.choice(3, p=[1 / 3] * 3)).pmf(2) == third
    assert mm.law_of(lambda rng: rng.multinomial(1, [1 / 3] * 3)).pmf((0, 0, 1)) == third


@pytest.mark.parametrize(
    ("like", "name"),
    [
        *((Generator, name) for name in ["normal", "poisson", "standard_gamma", "spawn"]),
        *((RandomState, name) for name in ["randn", "tomaxint", "seed", "get_state", "set_state"]),
        *((random.Random, name) for name in ["gauss", "expovariate", "seed", "getstate"]),
    ],
)
def test_any_other_method_is_refused_by_name(like, name):
    with pytest.raises(mm.InvalidArgument, match=rf"^{name} .*\n  at test_methods.py, line"):
        mm.law_of(lambda rng: getattr(rng, name)(1), like=like)


@pytest.mark.parametrize("like", CALLS)
def test_a_stand_in_passes_for_the_true_class(like):
    assert mm.law_of(lambda rng: isinstance(rng, like), like=like).table() == {1: 1}
