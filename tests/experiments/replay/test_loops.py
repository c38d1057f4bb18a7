"""A loop that draws until it is content is solved exactly, if it comes back to the same state."""

import functools
import itertools
import logging
from collections import deque
from fractions import Fraction as F

import numpy as np
import pytest

import montmort as mm
from montmort.experiments.function import outcome_of
from montmort.experiments.replay import bytecode, reach
from montmort.experiments.replay.explorer import Explorer
from montmort.experiments.replay.loops import merged

TARGET = [0.1, 0.2, 0.7]


def below(n, rng, bound=8):
    while True:
        x = rng.integers(bound)
        if x < n:
            return x


def rejecting_first(rng):
    x = rng.integers(8)
    while x < 3:
        x = rng.integers(8)
    return x


def von_neumann(rng):
    while True:
        a, b = rng.random() < 0.1, rng.random() < 0.1
        if a != b:
            return a


def accept_reject(rng):
    while True:
        x, u = rng.integers(3), rng.random()
        if u * 0.7 < TARGET[x]:
            return x


def derangement(rng):
    while True:
        order = rng.permutation(4)
        if all(order[i] != i for i in range(4)):
            return order


def distinct(rng):
    chosen = set()
    while len(chosen) < 2:
        chosen.add(int(rng.integers(4)))
    return chosen


def in_a_for_loop(rng):
    total = 0
    for _ in range(3):
        while True:
            if (x := rng.integers(3)) < 2:
                break
        total += x * 0
    return total + x


def ruin(rng):
    money = 1
    while 0 < money < 4:
        money += 2 * int(rng.integers(2)) - 1
    return money


def last_rejected(rng):
    last = -1
    while True:
        x = int(rng.integers(3))
        if x == 0:
            return last
        last = x


def through_a_closure(rng):
    flips = 0

    def flip():
        nonlocal flips
        flips = 1 - flips

    while rng.integers(2):
        flip()
    return flips


def through_an_array(rng):
    parity = np.zeros(1, int)
    while rng.integers(2):
        parity ^= 1
    return parity[0]


PARITY = 0


def through_a_global(rng):
    global PARITY
    PARITY = 0
    while rng.integers(2):
        PARITY = 1 - PARITY
    return PARITY


def skipping(rng):
    """Each pass of the outer loop reaches the inner one with the same variables."""
    for _ in "abc":
        while True:
            if (x := rng.integers(3)) < 2:
                break
        if x:
            return True
    return False


ODD_ROUNDS = {0: F(2, 3), 1: F(1, 3)}


@pytest.mark.parametrize(
    ("function", "table"),
    [
        (lambda rng: below(5, rng), dict.fromkeys(range(5), F(1, 5))),
        (lambda rng: below(1000, rng, 1024), dict.fromkeys(range(1000), F(1, 1000))),
        (lambda rng: below(2, rng, 50), {0: F(1, 2), 1: F(1, 2)}),
        (lambda rng: sum(below(2, rng) for _ in "ab"), {0: F(1, 4), 1: F(1, 2), 2: F(1, 4)}),
        (rejecting_first, dict.fromkeys(range(3, 8), F(1, 5))),
        (von_neumann, {0: F(1, 2), 1: F(1, 2)}),
        (accept_reject, {0: F(1, 10), 1: F(1, 5), 2: F(7, 10)}),
        (in_a_for_loop, {0: F(1, 2), 1: F(1, 2)}),
        (skipping, {0: F(1, 8), 1: F(7, 8)}),
        (ruin, {0: F(3, 4), 4: F(1, 4)}),
        (last_rejected, dict.fromkeys([-1, 1, 2], F(1, 3))),
        (through_a_closure, ODD_ROUNDS),
        (through_an_array, ODD_ROUNDS),
        (through_a_global, ODD_ROUNDS),
    ],
)
def test_exact_laws(function, table):
    assert mm.law_of(function).table() == table


def test_loops_over_collections():
    assert list(mm.law_of(derangement).table().values()) == [F(1, 9)] * 9
    assert list(mm.law_of(distinct).table().values()) == [F(1, 6)] * 6


def test_a_list_shuffled_in_place_until_it_suits():
    def deranged(rng):
        items = list(range(4))
        while any(i == item for i, item in enumerate(items)):
            rng.shuffle(items)
        return items

    assert list(mm.law_of(deranged).table().values()) == [F(1, 9)] * 9


def test_a_limit_on_the_tries():
    def die(rng):
        for _ in range(60):
            if (x := rng.integers(8)) < 6:
                return x
        return -1

    assert mm.law_of(die).pmf(-1) == F(1, 4) ** 60


def test_only_the_loop_itself_need_be_plain():
    def die(seed):
        rng, log = np.random.default_rng(seed), logging.getLogger(__name__)
        while (face := rng.integers(8)) >= 6:
            pass
        log.debug("rolled")
        return face

    assert mm.law_of(die).table() == mm.DiscreteUniform(n=6).table()


def test_a_long_for_loop_with_few_states():
    def dice(rng):
        total = 0
        for _ in range(14):
            total += rng.integers(4)
        return total

    assert mm.law_of(dice) == mm.DiscreteUniform(n=4).sum_of(14)


def test_bytecode_of_an_unknown_python_is_not_trusted(monkeypatch):
    def die(rng):
        while (face := rng.integers(4)) == 3:
            pass
        return face

    for module in (bytecode, reach):
        monkeypatch.setattr(module, "IS_READABLE", False)
    assert not reach.Reach([die]).is_closed
    with pytest.raises(mm.LimitExceeded):
        mm.law_of(die)
    assert mm.testing.has_law(die, mm.DiscreteUniform(n=3))


def summing(rng):
    total = 0
    for i in range(7):
        total += i * rng.integers(3)
    return total


def building(rng):
    for _ in range(2):
        rolls = [rng.integers(3) * i for i in range(3)]
    for roll in rolls:
        rolls[0] += roll
    return rolls[0]


def walking(rng):
    """The iterator holds the position, which no variable shows."""

    def positions():
        position = 0
        for _ in range(4):
            position += int(rng.integers(3))
            yield position

    for position in positions():
        last = position + rng.integers(2)
    return last


def aliased(rng):
    """Whether `current` is the caller's list matters, although the two are equal."""

    def fill(original):
        current = original
        for i in range(7):
            if (k := rng.integers(3)) == 0:
                current = list(current)
            elif i == 6:
                current[0] += k

    fill(kept := [0])
    return kept[0]


def dropped(rng):
    """A list is changed, and then let go of."""

    def fill(box):
        for _ in range(7):
            if (k := rng.integers(3)) and box:
                box[0], box = box[0] + int(k), [0] if k == 1 else None

    fill(kept := [0])
    return kept[0]


def viewing(rng):
    whole = np.zeros(3, int)
    part = whole[:1]
    for i in range(7):
        k = rng.integers(3)
        part += i == 6
        part = whole[k : k + 1] if k < 2 else part.copy()
    return whole


def ranking(rng):
    best, records = rng.random(), 0
    for _ in range(4):
        if (x := rng.random()) > best:
            best, records = x, records + 1
    return records


class Agent:
    mood = 0

    def stir(self, rng):
        self.mood += int(rng.integers(2))


class Restless(Agent):
    def stir(self, rng):
        for _ in range(4):
            super().stir(rng)


def through_the_items(rng):
    """What the loop changes is held by its iterator, and by no variable that it reads."""

    def stir(agents):
        for agent in agents:
            agent.stir(rng)

    stir(crowd := [Agent() for _ in range(5)])
    return sum(agent.mood for agent in crowd)


def through_the_rows(rng):
    def fill(rows):
        for _, row in enumerate(rows):
            row[0] = rng.integers(2)
            row = None

    fill(grid := np.zeros((5, 1), int))
    return grid.sum()


def through_super(rng):
    (agent := Restless()).stir(rng)
    return agent.mood


def through_a_dropped_closure(rng):
    total = 0

    def add(k):
        nonlocal total
        total += k

    def use(adder):
        for _ in range(5):
            if adder and (k := int(rng.integers(3))):
                adder = adder(k)

    use(add)
    return total


def read_by_a_closure(rng):
    def latest():
        return kept

    kept = -1
    for i in range(5):
        if rng.integers(2):
            kept = i
    return latest()


def filtering(rng):
    """The iterator's place depends on what the list held before."""
    alive = [1] * 7
    for last in itertools.compress(range(6), alive):
        alive[last + 1] = int(rng.integers(2))
        alive[: last + 1] = [1] * (last + 1)
        if last > 3:
            break
    return last


def skipping_the_dead(rng):
    """Every item is 1, so the items do not show how far the iterator has gone."""
    alive = [1] * 4
    for _ in filter(None, alive):
        alive[rng.integers(4)] ^= 1
    return alive


def chaining(rng):
    first = [0, 0]
    for _ in itertools.chain(first, [0] * 3):
        first[:] = [(first + first[:1])[:4], first[1:], first][rng.integers(3)]
    return len(first)


class Bare:
    pass


class Slotted:
    __slots__ = ("left", "right")


def marking(make):
    """The paths set different attributes to the same value."""

    def function(rng):
        thing = make()
        for i in range(3):
            if rng.integers(2) and i == 0:
                thing.left = 1
            elif i == 0:
                thing.right = 1
        return hasattr(thing, "left")

    return function


def choosing_a_method(rng):
    line = deque([1])
    put = line.append
    for i in range(3):
        if i == 2:
            put(0)
        put = line.append if rng.integers(2) else line.appendleft
    return list(line)


def read_by_name(rng):
    for i in range(3):
        if rng.integers(2) or i == 0:
            last = i
    return "{last}".format(**locals())


def masking(rng):
    readings = np.ma.zeros(2)
    for _ in range(3):
        readings[rng.integers(2)] = np.ma.masked
    return readings.count()


def nested(rng):
    bits = [0] * 3
    for _ in range(3):
        for _ in range(rng.integers(1, 3)):
            try:
                bits[2 // int(rng.integers(3))] ^= 1
            except ZeroDivisionError:
                continue
    return bits


@pytest.mark.parametrize(
    "function",
    [
        *(summing, building, walking, aliased, dropped, viewing, ranking, filtering, nested),
        *(through_the_items, through_super),
        *(through_a_dropped_closure, read_by_a_closure, read_by_name, choosing_a_method),
        *(skipping_the_dead, chaining, masking),
        *map(marking, [Bare, Slotted, lambda: lambda: 0, lambda: type("New", (), {})]),
    ],
)
def test_merging_states_changes_no_law(function):
    with Explorer([function], None, 10**6) as explorer:
        found = list(merged(explorer, outcome_of(function), may_stop_early=False))
    assert [each.chances for each in found] == [mm.law_of(function).table()]


@pytest.mark.parametrize("function", [through_the_items, through_the_rows])
def test_a_loop_over_things_that_it_changes_is_not_merged(function):
    with pytest.raises(mm.LimitExceeded):
        mm.law_of(function, max_paths=20)


def test_a_loop_is_not_merged_if_the_hits_of_a_cache_are_read():
    def hits(rng):
        fetch = functools.lru_cache(1)(abs)
        for _ in range(10):
            fetch(int(rng.integers(2)))
        return fetch.cache_info().hits

    assert mm.law_of(hits).table() == mm.Binomial(9, 0.5).table()
    with pytest.raises(mm.LimitExceeded):
        mm.law_of(hits, max_paths=200)


def counts_its_rounds(rng):
    rounds = 0
    while rng.integers(2):
        rounds += 1
    return rounds


def holds_an_iterator(rng):
    turns = iter(range(10**6))
    while rng.integers(2):
        next(turns)
    return next(turns) % 2


def from_a_generator(rng):
    def flips():
        while True:
            yield rng.integers(2)

    return next(i for i, flip in enumerate(flips()) if not flip) % 2


def recursive(rng):
    return x if (x := rng.integers(4)) < 3 else recursive(rng)


@pytest.mark.parametrize(
    "function",
    [counts_its_rounds, holds_an_iterator, from_a_generator, recursive, lambda r: r.geometric(0.5)],
)
def test_a_loop_whose_state_is_not_seen_to_return_is_refused(function):
    with pytest.raises(mm.LimitExceeded, match="too many paths, or no end"):
        mm.law_of(function)


def test_a_loop_with_no_way_out_is_named():
    with pytest.raises(mm.InvalidArgument, match="may never return"):
        mm.law_of(lambda rng: below(rng.integers(2), rng))
