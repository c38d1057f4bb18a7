"""Planted bugs fail `assert_law`, and their correct forms pass."""

import itertools
from fractions import Fraction as F
from functools import partial

import numpy as np
import pytest

import montmort as mm
from montmort.experiments import bounds
from montmort.testing import assert_law, has_law

ORDERS = dict.fromkeys(itertools.permutations(range(4)), 1)
PAIRS = dict.fromkeys(itertools.combinations(range(5), 2), 1)
DRAFT, TARGET = np.array([0.6, 0.3, 0.1]), np.array([0.2, 0.3, 0.5])


def shuffle(partner, rng):
    items = list(range(4))
    for i in range(3, 0, -1):
        j = partner(i, rng)
        items[i], items[j] = items[j], items[i]
    return items


def naive(rng):
    items = list(range(4))
    for i in range(4):
        j = rng.integers(4)
        items[i], items[j] = items[j], items[i]
    return items


def even_orders(rng):
    order = rng.permutation(4)
    if sum(a > b for a, b in itertools.combinations(order, 2)) % 2:
        order[:2] = order[1::-1]
    return order


def reservoir(extra, rng):
    kept = [0, 1]
    for i in range(2, 5):
        if rng.random() < 2 / (i + extra):
            kept[rng.integers(2)] = i
    return sorted(kept)


def speculative(redraw, rng):
    token = rng.choice(3, p=DRAFT)
    if rng.random() < min(1, TARGET[token] / DRAFT[token]):
        return token
    return rng.choice(3, p=redraw / redraw.sum())


@pytest.mark.parametrize(
    ("function", "law"),
    [
        (partial(shuffle, lambda i, rng: rng.integers(i + 1)), ORDERS),
        (partial(reservoir, 1), PAIRS),
        (partial(speculative, np.maximum(TARGET - DRAFT, 0)), mm.Categorical(TARGET)),
        (lambda rng: rng.binomial(4, 1 / 3), mm.Binomial(n=4, p="1/3")),
        (lambda rng: rng.integers(3) / 3, mm.Finite({0: "1/3", "1/3": "1/3", "2/3": "1/3"})),
        (lambda rng: rng.integers(2) / 3, {0: 1, F(1, 3): 1}),
        (lambda rng: rng.choice([0.1, 0.2]), {0.1: 1, F(1, 5): 1}),
    ],
)
def test_correct_forms_pass(function, law):
    evidence = assert_law(function, law)
    assert (evidence.kind, evidence.false_alarm) == ("enumeration", 0)


@pytest.mark.parametrize(
    ("function", "law"),
    [
        (naive, ORDERS),
        (partial(shuffle, lambda i, rng: rng.integers(i)), ORDERS),
        (even_orders, ORDERS),
        (partial(reservoir, 0), PAIRS),
        (partial(speculative, TARGET), mm.Categorical(TARGET)),
        (lambda rng: rng.random() < 0.3 + 1e-11, {True: 0.3, False: 0.7}),
        (lambda rng: rng.binomial(30, 0.1), mm.Poisson(rate=3)),
        (lambda rng: str(rng.integers(2)), mm.DiscreteUniform(n=2)),
    ],
)
def test_planted_bugs_fail(function, law):
    with pytest.raises(AssertionError, match=r"(?s)Most off.*These draws lead to.*line \d+"):
        assert_law(function, law)


def test_a_failure_gives_the_outcomes_and_the_draws():
    def die(rng):
        return rng.integers(4) % 3

    lines = has_law(die, mm.DiscreteUniform(n=3)).found.splitlines()
    assert lines[:6] == [
        "Over every path, the distance in total variation is 1/6.",
        "Most off:",
        "  0 has probability 1/2, not 1/3",
        "  1 has probability 1/4, not 1/3",
        "  2 has probability 1/4, not 1/3",
        "These draws lead to 0:",
    ]
    assert lines[6].endswith(f"line {die.__code__.co_firstlineno + 1}: integers(4) gave 0")


def test_a_faulty_sampler_that_keeps_a_log_fails_like_any_other():
    log = []

    def die(rng):
        log.append(None)
        return rng.integers(2) and rng.integers(2, size=10).sum() * 0 - 1

    assert has_law(die, {0: 1, -1: 3}).outcome == "failed"


def test_the_tolerance_is_on_total_variation():
    verdicts = [
        has_law(lambda rng: rng.random() < 0.4, {0: 1, 1: 1}, tolerance=x).passed
        for x in ("1/10", 0.0999)
    ]
    assert verdicts == [True, False]
    assert has_law(lambda rng: rng.integers(3), mm.DiscreteUniform(n=3), tolerance=0)


def redraw(rng, sides=3):
    return x if (x := rng.integers(4)) < 3 else redraw(rng) % sides


def poisson_like(rng):
    heads = 0
    while rng.random() < 0.5:
        heads += 1
    return heads


def test_an_endless_function_is_explored_until_the_verdict_is_sure():
    passed = has_law(redraw, mm.DiscreteUniform(n=3))
    assert passed
    assert 0 < passed.details["unexplored"] <= 1e-12
    failed = has_law(partial(redraw, sides=2), mm.DiscreteUniform(n=3))
    assert not failed
    assert failed.details["unexplored"] > 1e-6
    assert "0 has probability at least" in failed.found
    assert not has_law(poisson_like, mm.Poisson(rate=1))
    halves = mm.steps_until(lambda _, rng: rng.integers(2), 0, bool) - 1
    assert has_law(poisson_like, halves)
    assert has_law(lambda rng: rng.geometric(0.5) - 1, halves)


def test_long_waits():
    def rolls(rng):
        count = 1
        while rng.integers(5) != 4:
            count += 1
        return count

    assert has_law(rolls, mm.Geometric(p="1/5") + 1)
    assert has_law(lambda rng: rng.geometric(0.025), mm.Geometric(p=0.025) + 1)
    assert has_law(lambda rng: rng.negative_binomial(2, 0.5), mm.NegativeBinomial(2, 0.5))


def test_a_loop_that_counts_its_tries():
    def die(sides, rng):
        for _ in itertools.count():
            if (x := rng.integers(8)) < 5:
                return x % sides
        return None

    assert has_law(partial(die, 5), mm.DiscreteUniform(n=5))
    assert not has_law(partial(die, 4), mm.DiscreteUniform(n=4))


def test_a_verdict_out_of_reach_is_undecided(monkeypatch):
    def wide(rng):
        return x if (x := rng.integers(8)) < 3 else wide(rng)

    monkeypatch.setattr(bounds, "MAX_WAITING", 500)
    with pytest.raises(mm.Undecided, match="raise the tolerance"):
        assert_law(wide, mm.DiscreteUniform(n=3))
    assert has_law(wide, mm.DiscreteUniform(n=3), tolerance=0.3)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [((naive, "uniform"), {}), ((naive, ORDERS), {"tolerance": 1}), ((ORDERS, ORDERS), {})],
)
def test_bad_arguments(arguments, options):
    with pytest.raises(mm.InvalidArgument):
        has_law(*arguments, **options)
