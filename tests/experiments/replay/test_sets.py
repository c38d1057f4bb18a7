"""Equal sets may give their members in other orders, and merging states must not hide that."""

import itertools
import random
from collections import Counter
from fractions import Fraction as F
from types import SimpleNamespace

import pytest

import montmort as mm
from montmort.experiments.function import outcome_of
from montmort.experiments.replay import sets
from montmort.experiments.replay.explorer import Explorer
from montmort.experiments.replay.loops import merged
from montmort.outcomes import as_outcome


def enumerated(function, draws):
    """The law of a function that draws from range(3) so many times, with nothing merged."""
    counts = Counter()
    for path in itertools.product(range(3), repeat=draws):
        rng = SimpleNamespace(integers=lambda _, left=list(path): left.pop())
        counts[as_outcome(function(rng))] += 1
    return {outcome: F(ways, 3**draws) for outcome, ways in counts.items()}


def first_of(state, rng):
    """0, 8 and 16 all want the same slot, and the earliest gets it."""
    members, _ = state
    members.add(8 * int(rng.integers(3)))
    return members, next(iter(members))


def listing(state, rng):
    members = state[0] | {7 + 8 * int(rng.integers(3))}
    return members, list(members)


def popping(state, rng):
    """A set remembers where its last `pop` stopped."""
    members, _ = state
    members |= {int(rng.integers(3)), 3}
    return members, members.pop()


def toggling(state, rng):
    """A member may take the slot that another has left."""
    members, _ = state
    members ^= {int(rng.integers(3)) * 8 + 1}
    return members, list(members)


def shrinking(state, rng):
    """A set that has been large keeps its table."""
    members, _ = state
    crowd = range(20, 20 + 3 * int(rng.integers(3)))
    members.update(crowd)
    for member in crowd:
        members.remove(member)
    return members, list(members)


class Bag(set):
    pass


STEPS = [first_of, listing, popping, toggling, shrinking]
STARTS = [set, lambda: {1, 8}, lambda: {3, 16, 40, 9, 7}, lambda: set("abcdef"), lambda: Bag([15])]


@pytest.mark.parametrize(
    ("step", "start"),
    [
        *itertools.product(STEPS, STARTS),
        (listing, frozenset),
        (listing, lambda: frozenset({7, 15})),
    ],
)
def test_a_chain_agrees_with_a_plain_enumeration(step, start):
    def five_steps(rng):
        state = start(), None
        for _ in range(5):
            state = step(state, rng)
        return state

    assert mm.law_after(step, (start(), None), steps=5).table() == enumerated(five_steps, 5)


@pytest.mark.parametrize("step", STEPS)
def test_a_merged_loop_agrees_with_a_plain_enumeration(step):
    def function(rng):
        members = {1, 8}
        for _ in range(5):
            members = step((members, None), rng)[0]
        members.update([0, 9])
        return [members.pop(), *members]

    with Explorer([function], None, 10**6) as explorer:
        (found,) = merged(explorer, outcome_of(function), may_stop_early=False)
    assert found.chances == enumerated(function, 5)


def test_a_twin_has_the_same_future():
    rng = random.Random(0)
    for population in [range(6), range(0, 400, 8), range(-40, 200), "abcdefghijklmnop"] * 10:
        members = set()
        for _ in range(30):
            some = rng.sample(population, rng.randrange(len(population)))
            change = rng.choice([set.update, set.difference_update, set.intersection_update])
            copied = sets.twin(members)
            for each in (members, copied):
                change(each, some)
                each.add(population[len(some)])
                each.pop()
            assert list(copied) == list(members)


def test_a_set_that_is_built_afresh_has_few_states():
    def ehrenfest(left, rng):
        return set(sorted(left ^ {int(rng.integers(6))}))  # noqa: C414

    law = mm.law_after(ehrenfest, set(), steps=50).map(len)
    assert law == mm.law_after(lambda k, rng: k + (-1 if rng.integers(6) < k else 1), 0, steps=50)


class Agent:
    age = 0


def test_members_that_look_alike_are_still_counted():
    def step(crowd, rng):
        return crowd - {next(iter(crowd))} if rng.integers(2) else crowd

    law = mm.law_after(step, {Agent(), Agent(), Agent()}, steps=2).map(len)
    assert law.table() == {1: F(1, 4), 2: F(1, 2), 3: F(1, 4)}


@pytest.mark.parametrize("kind", [set, frozenset])
def test_a_step_that_changes_a_member_is_refused(kind):
    def step(crowd, rng):
        for agent in crowd:
            agent.age += int(rng.integers(2))
        return crowd

    with pytest.raises(mm.InvalidArgument, match="changes a member of a set"):
        mm.law_after(step, kind([Agent()]), steps=1)


def test_sets_of_an_unknown_python_are_not_states(monkeypatch):
    monkeypatch.setattr(sets, "IS_READABLE", False)
    with pytest.raises(mm.InvalidArgument, match="use a sorted tuple"):
        mm.law_after(first_of, (set(), None), steps=2)
