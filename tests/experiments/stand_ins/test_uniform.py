"""A uniform draw is followed exactly, or the use of it is refused."""

import bisect
import copy
import heapq
import math
import pickle
import random
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import montmort as mm


def twice(use):
    return lambda rng: use(rng.random(), rng.random())


def once(use):
    return lambda rng: use(rng.random())


@pytest.mark.parametrize(
    ("function", "table"),
    [
        (once(lambda u: u < 0.3), {0: F(7, 10), 1: F(3, 10)}),
        (once(lambda u: F(1, 3) >= u), {0: F(2, 3), 1: F(1, 3)}),
        (once(lambda u: F(3) * u < 1), {0: F(2, 3), 1: F(1, 3)}),
        (once(lambda u: np.float64(0.25) > u), {0: F(3, 4), 1: F(1, 4)}),
        (once(lambda u: 0.2 < u <= 0.7), {0: F(1, 2), 1: F(1, 2)}),
        (once(lambda u: (u < 0.5) + (u < 0.25)), {0: F(1, 2), 1: F(1, 4), 2: F(1, 4)}),
        (once(lambda u: (u < np.float64(0.5)) + (u < np.float64(0.25))), {0: 0.5, 1: 0.5}),
        (once(lambda u: u == 0.5 or u > 1 or u < -math.inf or u < math.nan), {0: 1}),
        (once(lambda u: u == u and copy.deepcopy(u) <= u), {1: 1}),
        (once(lambda u: int(2.5 * u)), {0: F(2, 5), 1: F(2, 5), 2: F(1, 5)}),
        (once(lambda u: int(3 * u - 1.5)), {-1: F(1, 6), 0: F(2, 3), 1: F(1, 6)}),
        (once(lambda u: math.ceil(2 - 2 * u)), {1: F(1, 2), 2: F(1, 2)}),
        (once(lambda u: np.floor(u / 0.5)), {0: F(1, 2), 1: F(1, 2)}),
        (once(lambda u: round(2 * u)), {0: F(1, 4), 1: F(1, 2), 2: F(1, 4)}),
        (once(lambda u: round(u / 10, 1)), {0: F(1, 2), F(1, 10): F(1, 2)}),
        (once(lambda u: u // 0.4), {0: F(2, 5), 1: F(2, 5), 2: F(1, 5)}),
        (once(lambda u: (3 * u) % 2 < 0.5), {0: F(2, 3), 1: F(1, 3)}),
        (once(lambda u: abs(2 * u - 1) < 0.1), {0: F(9, 10), 1: F(1, 10)}),
        (once(lambda u: u + u < 1 - u), {0: F(2, 3), 1: F(1, 3)}),
        (once(lambda u: 0 * u), {0: 1}),
        (once(lambda u: bisect.bisect([0.1, 0.5], u)), {0: F(1, 10), 1: F(2, 5), 2: F(1, 2)}),
        (once(lambda u: bisect.bisect_left([F(1, 3)], u)), {0: F(1, 3), 1: F(2, 3)}),
        (once(lambda u: np.searchsorted([0.1, 0.5], u)), {0: F(1, 10), 1: F(2, 5), 2: F(1, 2)}),
        (once(lambda u: (np.array([0.5, 1]) > u).argmax()), {0: F(1, 2), 1: F(1, 2)}),
        (once(lambda u: isinstance(u, float) and np.isscalar(u)), {1: 1}),
        (twice(lambda u, v: u < v), {0: F(1, 2), 1: F(1, 2)}),
        (twice(lambda u, v: 2 * u < v), {0: F(3, 4), 1: F(1, 4)}),
        (twice(lambda u, v: 1 - u < v - 0.5), {0: F(7, 8), 1: F(1, 8)}),
        (twice(lambda u, v: max(u, v) < 0.3), {0: F(91, 100), 1: F(9, 100)}),
        (twice(lambda u, v: u < 0.5 and v < u), {0: F(7, 8), 1: F(1, 8)}),
        (twice(lambda u, v: v < u and u < 0.5), {0: F(7, 8), 1: F(1, 8)}),
        (lambda rng: np.sort(rng.random(3))[1] < 0.25, {0: F(27, 32), 1: F(5, 32)}),
        (lambda rng: rng.random(3).argmax(), dict.fromkeys(range(3), F(1, 3))),
    ],
)
def test_exact_uses(function, table):
    assert mm.law_of(function).table() == table


@pytest.mark.parametrize(
    "order",
    [
        lambda rng: np.argsort(rng.random(4)),
        lambda rng: sorted(range(4), key=lambda _: -rng.random()),
        lambda rng: [i for _, i in heapq.nsmallest(4, [(rng.random(), i) for i in range(4)])],
    ],
)
def test_sorting_by_random_keys_is_a_shuffle(order):
    assert list(mm.law_of(order).table().values()) == [F(1, 24)] * 24


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5)), min_size=1, max_size=5))
def test_any_questions_have_the_law_that_a_grid_gives(questions):
    """On quarters, three uniforms are a quarter each and an order, all equally likely."""

    def ask(draws):
        values = [*draws, 0.25, 0.5, 0.75]
        return tuple(values[i] < values[j] for i, j in questions)

    def on_grid(rng):
        return ask([(rng.randrange(4) + rank / 4) / 4 for rank in rng.sample([1, 2, 3], 3)])

    found = mm.law_of(lambda rng: ask([rng.random() for _ in range(3)]), like=random.Random)
    assert found == mm.law_of(on_grid, like=random.Random)


def swallowing(u):
    try:
        return np.log(u) < -9
    except Exception:
        return False


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (once(lambda u: u), "is an outcome"),
        (once(lambda u: [{"a": u}]), "is an outcome"),
        (lambda rng: rng.random(2), "is an outcome"),
        (once(lambda u: float(u) < 0.5), "turned into a float"),
        (once(lambda u: math.log(u) < -1), "turned into a float"),
        (once(lambda u: np.array([u], float)[0] < 0.5), "turned into a float"),
        (lambda rng: rng.random(2).astype("f4") < 0.5, "turned into a float"),
        (lambda rng: rng.binomial(2, rng.random()), "turned into a float"),
        (once(lambda u: np.exp(u) < 2), "used by exp"),
        (once(swallowing), "used by log"),
        (once(lambda u: np.isnan(u)), "cannot be followed exactly"),
        (once(lambda u: u**2 < 0.5), "power"),
        (once(lambda u: 1 / u < 2), "divides"),
        (once(lambda u: str(u)[2]), "printed"),
        (once(lambda u: f"{u:.1f}"), "printed"),
        (once(lambda u: len(pickle.dumps(u))), "pickled"),
        (once(lambda u: (u + 1e17) - 1e17 < 0.5), "rounds it"),
        (twice(lambda u, v: u + v < 1), "combined with another"),
        (twice(lambda u, v: u * v < 0.5), "combined with another"),
        (twice(lambda u, v: u < v and 2 * u < v), "two different scales"),
        (lambda rng: rng.random(dtype=np.float32) < 0.5, "float32"),
        (once(lambda u: type(u) is float), "their type"),
        (lambda rng: ((u := rng.random(1)[0]) < 0.5) + (u < 0.6), "their type"),
        (lambda rng: type(rng.random()) is float and rng.integers(2), "their type"),
    ],
)
def test_inexact_uses_are_refused(function, cause):
    with pytest.raises(mm.InvalidArgument, match=cause):
        mm.law_of(function)


def test_a_uniform_kept_from_an_earlier_call_is_refused():
    kept = []

    def function(rng):
        kept.append(rng.random())
        return kept[0] < 0.5

    with pytest.raises(mm.InvalidArgument, match="earlier call"):
        mm.law_of(function)
