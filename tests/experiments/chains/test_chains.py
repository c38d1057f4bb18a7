"""`law_after`, `law_until` and `steps_until`, against closed forms and against `law_of`."""

import dataclasses
import functools
import itertools
import pickle
import random
from collections import Counter, deque
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import montmort as mm
from montmort.experiments.chains import chain


def collecting(n):
    return lambda seen, rng: seen + (rng.integers(n) >= seen)


def bet(money, rng):
    return money + (1 if rng.random() < 0.4 else -1)


def test_occupancy_after_hundreds_of_steps():
    assert mm.law_after(collecting(40), 0, steps=300).table() == mm.Occupancy(40, 300).table()


def test_no_steps_and_steps_long_after_the_end():
    assert mm.law_after(bet, "start", steps=0).table() == {"start": 1}
    assert mm.law_after(lambda k, rng: min(k + 1, 3), 0, steps=10**20).table() == {3: 1}


def test_gamblers_ruin():
    n, start, odds = 200, 120, F(3, 2)
    arguments = {"start": start, "stop": lambda money: money in (0, n)}
    win = (odds**start - 1) / (odds**n - 1)
    assert mm.law_until(bet, **arguments).table() == {0: 1 - win, n: win}
    assert mm.steps_until(bet, **arguments).mean() == 5 * (start - n * win)


def test_the_coupon_collector():
    wait = mm.steps_until(collecting(30), start=0, stop=lambda seen: seen == 30)
    assert wait.mean() == sum(F(30, k) for k in range(1, 31))
    assert wait.variance() == sum(F(30 * (30 - k), k * k) for k in range(1, 31))
    assert wait.support() == (30, np.inf)
    for k in (30, 100, 400):
        assert wait.cdf(k).fraction() == mm.Occupancy(30, k).pmf(30).fraction()
    assert wait.ccdf(10**6).digits(20) == (30 * mm.Real("29/30") ** 10**6).digits(20)
    assert wait.cdf(wait.median() - 1) < 0.5 <= wait.cdf(wait.median())
    assert wait.pmf([29, 100]).tolist() == [0, float(wait.pmf(100))]
    assert pickle.loads(pickle.dumps(wait)) == wait


def test_a_wait_with_holes():
    wait = mm.steps_until(bet, start=2, stop=lambda money: money in (0, 4))
    assert wait.is_possible([1, 2, 3, 4, 10**9, 10**9 + 1]).tolist() == [0, 1, 0, 1, 1, 0]
    assert wait.pmf(4).fraction() == F(12, 25) * F(13, 25)
    cubes = sum(k**3 * wait.pmf(k).fraction() for k in range(2, 260, 2))
    assert wait.expect(lambda k: k**3).digits(25) == mm.Real(cubes).digits(25)
    mm.testing.assert_follows(2 * np.random.default_rng(1).geometric(13 / 25, 3000), wait)


def test_a_wait_without_cycles_is_a_table():
    wait = mm.steps_until(lambda k, rng: k + rng.integers(1, 3), 0, lambda k: k >= 2)
    assert wait == mm.Finite({1: "1/2", 2: "1/2"})
    assert mm.steps_until(bet, 0, lambda money: True).table() == {0: 1}


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(2, 12), st.integers(0, 1000))
def test_any_chain_agrees_with_a_solve_in_floats(n, seed):
    weights = np.random.default_rng(seed).integers(0, 3, (n, n + 2))
    weights[:, n:] += 1
    rows = weights.tolist()
    arguments = (lambda i, rng: rng.choices(range(n + 2), rows[i])[0], 0, lambda i: i >= n)
    chances = weights / weights.sum(axis=1, keepdims=True)
    visits = np.linalg.inv(np.eye(n) - chances[:, :n])[0]
    ends = mm.law_until(*arguments, like=random.Random).pmf([n, n + 1])
    assert ends == pytest.approx(visits @ chances[:, n:])
    assert float(mm.steps_until(*arguments, like=random.Random).mean()) == pytest.approx(
        visits.sum()
    )


@dataclasses.dataclass(unsafe_hash=True)
class Urn:
    red: int = 1
    blue: int = 1


def polya(urn, rng):
    if rng.integers(urn.red + urn.blue) < urn.red:
        urn.red += 1
    else:
        urn.blue += 1
    return urn


def marking(bins, rng):
    bins[int(rng.integers(3))] += 1
    return bins


@pytest.mark.parametrize("start", [[0, 0, 0], np.zeros(3, int), deque([0, 0, 0]), Counter()])
def test_a_step_may_change_its_state(start):
    law = mm.law_after(marking, start, steps=4)
    assert sorted(law.table().values()) == sorted(
        mm.law_of(lambda rng: rng.multinomial(4, [1 / 3] * 3)).table().values()
    )
    assert sum(start) == 0


def test_objects_are_merged_by_their_contents():
    law = mm.law_after(polya, Urn(), steps=30).map(lambda urn: urn.red)
    assert law.table() == dict.fromkeys(range(1, 32), F(1, 31))


def test_states_that_a_step_can_tell_apart_are_not_merged():
    forms = (1, True, 1.0, np.uint8(1), [1], (1,), (True,), 0.0, -0.0)

    def step(state, rng):
        return forms[rng.integers(len(forms))] if state is None else repr(state) + str(type(state))

    assert len(mm.law_after(step, None, steps=2).table()) == len(forms)
    assert len(mm.law_after(step, None, steps=1).table()) == 3


def test_a_step_may_hold_a_rejection_loop():
    def step(total, rng):
        while (face := int(rng.integers(8))) >= 6:
            pass
        return total + face

    assert mm.law_after(step, 0, steps=4) == mm.DiscreteUniform(n=6).sum_of(4)


def test_a_chain_that_may_never_stop_says_so():
    for question in (mm.law_until, mm.steps_until):
        with pytest.raises(mm.InvalidArgument, match=r"never stop: with probability 1/3 .* 2,"):
            question(lambda k, rng: k or int(rng.integers(1, 4)), 0, lambda k: k % 2)


def test_endless_states_and_endless_work_are_refused(monkeypatch):
    monkeypatch.setattr(chain, "MAX_STATES", 500)
    with pytest.raises(mm.LimitExceeded, match="no end of them"):
        mm.law_until(bet, 1, lambda money: money == 0)
    with pytest.raises(mm.LimitExceeded, match="limit on work"):
        mm.law_after(lambda k, rng: int(rng.integers(3)), 0, steps=10**12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mm.law_after(lambda k, rng: k + random.randrange(2), 0, 3), "random.Random"),
        (lambda: mm.law_until(bet, 1, lambda k: k < 1 or np.random.rand() < 2), "global NumPy"),
        (lambda: mm.law_after(lambda g, rng: g, np.random.default_rng(1), 2), "generator"),
        (lambda: mm.law_after(lambda x, rng: x + rng.random(), 0, 2), "a uniform draw is"),
        (lambda: mm.law_after(lambda x, rng: x, (k for k in "a"), 2), "data that can be copied"),
        (lambda: mm.law_after(lambda rng: 1, 0, 2), "a function of state and rng"),
        (lambda: mm.law_until(bet, 1, stop=0), "a function of state"),
        (lambda: mm.law_until(bet, 1, lambda k: None), "returned None"),
        (lambda: mm.law_after(bet, 1, -1), "steps must be"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(mm.InvalidArgument, match=cause):
        call()


def scheduled(clock):
    """A step that changes its ways after more calls than its two states need."""
    return lambda _, rng: int(rng.integers(2)) * (clock() < 500)


def logging_to(log):
    return lambda: log.append(0) or len(log)


@pytest.mark.parametrize(
    "clock", [logging_to([]), itertools.count().__next__, iter(range(10**6)).__next__]
)
def test_a_step_that_counts_its_calls_is_refused(clock):
    with pytest.raises(mm.InvalidArgument, match="keeps changing something outside its state"):
        mm.law_after(scheduled(clock), 0, steps=1000)


def test_a_step_that_does_not_repeat_itself_is_shown_by_its_states():
    with pytest.raises(mm.InvalidArgument, match="it gave 'sun' and then 'rain'"):
        mm.law_after(functools.partial(lambda days, *_: next(days), iter(["sun", "rain"])), "", 1)


def test_a_step_may_keep_a_cache_or_room_for_working():
    move, room = functools.cache(lambda k: 2 * k - 1), {}

    def step(place, rng):
        room["move"] = [move(int(rng.integers(2)))]
        return place + room["move"][0]

    assert mm.law_after(step, 0, steps=9).table() == (2 * mm.Binomial(9, 0.5) - 9).table()


def test_one_list_held_twice_is_not_two_equal_lists():
    def step(state, rng):
        boxes, current = state
        current[0] += 1
        return boxes, boxes[rng.integers(2)]

    boxes = [[0], [-1]]
    law = mm.law_after(step, (boxes, boxes[1]), steps=3).map(lambda state: state[0][0][0])
    assert law.table() == mm.Binomial(2, 0.5).table()


@pytest.mark.parametrize("kind", [int, object])
@pytest.mark.parametrize("turn", [np.transpose, np.flipud, np.rot90])
def test_an_array_keeps_the_way_that_it_lies_in_memory(turn, kind):
    def step(grid, rng):
        grid.ravel()[1] += 1  # On a turned array, this changes only a copy.
        return turn(grid) if rng.integers(2) else grid

    start = np.array([[0, -1], [0, 0]], kind)
    plain = mm.law_of(lambda rng: step(step(start.copy(), rng), rng))
    assert mm.law_after(step, start, steps=2) == plain


def test_arrays_that_share_their_entries_are_refused():
    grid = np.zeros((2, 2))
    with pytest.raises(mm.InvalidArgument, match="share their entries"):
        mm.law_after(lambda state, rng: state, (grid, grid[0]), steps=1)


def test_objects_that_the_step_holds_are_known_by_their_address():
    class Node:
        pass

    nodes = first, middle, last = Node(), Node(), Node()
    first.next, middle.next, last.next = [first, middle], [first, last], [last, last]
    wait = mm.steps_until(lambda x, rng: x.next[rng.integers(2)], first, lambda x: x is last)
    assert wait.mean() == 6
    law = mm.law_after(lambda x, rng: nodes[rng.integers(2) + (x is first)], first, steps=1)
    assert law.table() == {middle: F(1, 2), last: F(1, 2)}
