"""The law of part of the randomness is never returned, however rarely the rest is drawn."""

import copy
import cProfile
import datetime
import functools
import gc
import itertools
import os
import pickle
import random
import secrets
import subprocess
import sys
import threading
import time
import types
import uuid
from fractions import Fraction
from os import urandom
from time import perf_counter

import numpy as np
import pytest
from numpy.random import default_rng

import montmort as mm
from montmort.experiments.replay.reach import Reach

HELD = np.random.default_rng(1)
HELD_LEGACY = np.random.RandomState(1)
HELD_PYTHON = random.Random(1)
HIDDEN = types.SimpleNamespace(deep=[{"rng": np.random.default_rng(2)}])
BOUND = functools.partial(random.Random(3).random)


class Sampler:
    rng = np.random.default_rng(4)

    @classmethod
    def draw(cls):
        return cls.rng.random()


def closed_over(rng):
    return lambda: rng.random()


def in_a_thread():
    thread = threading.Thread(target=lambda: os.urandom(1))
    thread.start()
    thread.join()


def importing():
    import random as module

    return module.random()


CLOSURE = closed_over(np.random.default_rng(5))
LEAKS = [
    (lambda: random.random(), "random.Random"),
    (lambda: random.shuffle([1, 2]), "random.Random"),
    (lambda: HELD_PYTHON.random(), "random.Random"),
    (lambda: BOUND(), "another random.Random"),
    (lambda: importing(), "random.Random"),
    (lambda: np.random.rand(), "the global NumPy generator"),
    (lambda: HELD.random(), "another NumPy generator"),
    (lambda: HELD_LEGACY.randn(), "another NumPy generator"),
    (lambda: HIDDEN.deep[0]["rng"].random(), "another NumPy generator"),
    (lambda: Sampler.draw(), "another NumPy generator"),
    (lambda: CLOSURE(), "another NumPy generator"),
    (lambda: globals()["HELD"].random(), "another NumPy generator"),
    (lambda: np.random.default_rng().random(), "random bytes"),
    (lambda: default_rng(0).random(), "generator of its own"),
    (lambda: np.random.RandomState(0).rand(), "new generator"),
    (lambda: random.Random().random(), "generator of its own"),
    (lambda: random.seed(0), "generator of its own"),
    (lambda: np.random.seed(0), "the global NumPy generator"),
    (lambda: os.urandom(1), "random bytes"),
    (lambda: urandom(1), "random bytes"),
    (lambda: secrets.randbelow(2), "random bytes"),
    (lambda: random.SystemRandom().random(), "random bytes"),
    (lambda: uuid.uuid4(), "random bytes"),
    (lambda: in_a_thread(), "random bytes"),
    (lambda: time.time(), "clock"),
    (lambda: perf_counter(), "clock"),
    (lambda: datetime.datetime.now(), "clock"),
    (lambda: subprocess.run([sys.executable, "-Sc", ""], check=True), "starts a process"),
]


@pytest.mark.parametrize(("leak", "cause"), LEAKS)
def test_other_randomness_is_refused_with_its_line(leak, cause):
    def function(rng):
        k = rng.integers(50)
        if k == 37:
            leak()  # The outcome does not even depend on it, so no replay could tell.
        return k

    with pytest.raises(mm.InvalidArgument, match=rf"{cause}.*\n  at test_leaks.py, line \d+"):
        mm.law_of(function)


def test_seeding_the_global_generator_is_refused_even_just_after_a_call():
    def function(rng):
        np.random.seed(0)
        return np.random.randint(6)

    function(None)
    with pytest.raises(mm.InvalidArgument, match="global NumPy"):
        mm.law_of(function)


def test_a_draw_that_is_cached_for_later_calls_is_refused():
    salt = functools.cache(lambda: HELD.integers(2))
    with pytest.raises(mm.InvalidArgument, match="another NumPy generator"):
        mm.law_of(lambda rng: rng.integers(2) + salt())


def test_a_generator_that_comes_with_a_late_import_is_watched(tmp_path, monkeypatch):
    (tmp_path / "late.py").write_text("import numpy\nrng = numpy.random.default_rng()\n")
    (tmp_path / "harmless.py").write_text("import random, os\nrandom.random(), os.urandom(1)\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(mm.InvalidArgument, match="another NumPy generator"):
        mm.law_of(lambda rng: rng.integers(9) == 8 and __import__("late").rng.random() < 2)
    assert mm.law_of(lambda rng: __import__("harmless") and rng.integers(2)).pmf(0) == 0.5
    del sys.modules["late"], sys.modules["harmless"]


def test_the_global_generator_of_pytorch_is_watched(monkeypatch):
    state = np.zeros(1)
    torch = types.SimpleNamespace(get_rng_state=lambda: state)
    monkeypatch.setitem(sys.modules, "torch", torch)
    with pytest.raises(mm.InvalidArgument, match="PyTorch"):
        mm.law_of(lambda rng: sys.modules["torch"].get_rng_state().__iadd__(1) is None)


@pytest.mark.parametrize(
    ("like", "function", "cause"),
    [
        (None, lambda rng: copy.deepcopy(rng).integers(2), "copied"),
        (None, lambda rng: copy.copy(rng).integers(2), "copied"),
        (random.Random, lambda rng: copy.copy(rng).random() < 0.5, "copied"),
        (np.random.RandomState, lambda rng: len(pickle.dumps(rng)), "pickled"),
        (None, lambda rng: rng.bit_generator.random_raw() % 2, "bit_generator"),
        (None, lambda rng: np.random.Generator.integers(rng, 1000) < 999, "past the stand-in"),
        (random.Random, lambda rng: random.Random.random(rng) < 2, "other than its argument"),
        (None, lambda rng: default_rng(rng.integers(2)).integers(2), "generator of its own"),
        (None, lambda rng: default_rng(rng.integers(2**32)).integers(2), "too many paths"),
    ],
)
def test_ways_round_the_stand_in_are_refused(like, function, cause):
    with pytest.raises(mm.MontmortError, match=cause):
        mm.law_of(function, like=like)


def test_default_rng_hands_the_stand_in_back():
    assert mm.law_of(lambda rng: default_rng(rng).integers(3)).pmf(0) == Fraction(1, 3)


def test_a_stand_in_is_of_no_use_afterwards():
    kept = []
    mm.law_of(lambda rng: kept.append(rng))
    for draw in (lambda: kept[0].integers(2), kept[0].random):
        with pytest.raises(mm.InvalidArgument, match="its work is over"):
            draw()


def shuffling(items):
    def function(rng):
        rng.shuffle(items)
        return tuple(items)

    return function


def counting(use):
    calls = 0

    def function(rng):
        nonlocal calls
        calls += 1
        return use(rng, calls)

    return function


def remembering(memory):
    def function(rng):
        k = int(rng.integers(3))
        is_new = k not in memory
        memory[k] = True
        return is_new

    return function


def switching(make):
    """A late path changes what an early one gives, and nothing else shows it."""
    switch = make([0])

    def function(rng):
        if (k := rng.integers(3000)) == 2999:
            switch[0] = 1
        return k == 5 and switch[0]

    return function


class Token:
    pass


@pytest.mark.parametrize(
    "function",
    [
        *(shuffling(make(range(n))) for make in (list, np.array) for n in (2, 3, 4)),
        counting(lambda rng, calls: rng.integers(2) + (calls > 1)),
        counting(lambda rng, calls: rng.integers(3000) + (calls > 2500)),
        counting(lambda rng, calls: rng.integers(2 + calls)),
        counting(lambda rng, calls: rng.integers(2, size=calls).sum() * 0),
        counting(lambda rng, calls: calls < 2 and rng.integers(2) * 0),
        remembering({}),
        *(switching(make) for make in (list, np.array)),
        functools.partial(lambda turn, rng: next(turn) + rng.integers(2), itertools.cycle([0, 1])),
        lambda rng: rng.integers(2) and Token(),
    ],
)
def test_a_function_that_does_not_repeat_itself_is_refused(function):
    with pytest.raises(mm.InvalidArgument, match="does not repeat itself"):
        mm.law_of(function)


def test_state_that_changes_no_outcome_is_allowed():
    log, square = [], functools.cache(lambda k: k * k)
    for function in (
        counting(lambda rng, _: rng.integers(3) ** 2),
        lambda rng: log.append(k := rng.integers(3)) or k * k,
        lambda rng: square(rng.integers(3)),
    ):
        assert list(mm.law_of(function).table()) == [0, 1, 4]


def swallows(rng):
    try:
        return rng.normal() > 0
    except:  # noqa: E722
        return False


def swallows_for_ever(rng):
    while True:
        try:
            return rng.normal() > 0
        except:  # noqa: E722
            continue


def raises_another(rng):
    try:
        return rng.normal() > 0
    except BaseException:
        raise KeyError from None


@pytest.mark.parametrize("function", [swallows, swallows_for_ever, raises_another])
def test_a_refusal_cannot_be_swallowed(function):
    tracer = sys.gettrace()
    with pytest.raises(mm.InvalidArgument, match=r"normal cannot be enumerated.*\n.*rng.normal"):
        mm.law_of(function)
    assert sys.gettrace() is tracer


def test_watching_leaves_the_process_as_it_was():
    before = random.getstate(), pickle.dumps(np.random.get_state())
    with cProfile.Profile():
        profiler = sys.getprofile()
        mm.law_of(lambda rng: gc.isenabled() + rng.integers(2))
        assert sys.getprofile() is profiler
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before
    assert threading.getprofile() is None


def test_a_generator_is_seen_though_the_collector_has_frozen_it():
    gc.freeze()
    with pytest.raises(mm.InvalidArgument, match="another NumPy generator"):
        mm.law_of(lambda rng: rng.integers(2) + (HELD.random() < 1e-9))


def test_only_what_cannot_reach_other_randomness_goes_unwatched():
    assert not any(Reach([leak]).is_closed for leak, _ in LEAKS)
    weights = {"a": np.arange(3)}
    assert Reach([lambda rng: np.cumsum(weights["a"]).sum() + Fraction(len(str(1)))]).is_closed
