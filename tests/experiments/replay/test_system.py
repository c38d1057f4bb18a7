"""A value from a device, a socket or a clock is refused, even if it changes no outcome."""
# ruff: noqa: PTH116, PTH123

import csv
import datetime
import functools
import importlib.util
import logging
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, cross_val_score

import montmort as mm
from montmort.experiments.replay import system

posix = pytest.mark.skipif(os.name != "posix", reason="needs a named pipe or a terminal")


def rarely(use, *arguments):
    def function(rng):
        if (k := rng.integers(50)) == 37:
            use(*arguments)
        return k

    return function


def assert_refused(cause, use, *arguments):
    with pytest.raises(mm.InvalidArgument, match=cause):
        mm.law_of(rarely(use, *arguments))


def assert_allowed(use, *arguments):
    assert mm.law_of(rarely(use, *arguments)).pmf(37) == F(1, 50)


def library(tmp_path, source):
    """A module that looks installed."""
    (file := tmp_path / "site-packages" / "other.py").parent.mkdir()
    file.write_text(source)
    spec = importlib.util.spec_from_file_location("other", file)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def pipe(tmp_path):
    """The path of a named pipe, which has plenty to give."""
    os.mkfifo(path := tmp_path / "noise")
    writer = os.open(path, os.O_RDWR)
    os.write(writer, b"1\n" * 20_000)
    yield str(path)
    os.close(writer)


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "data.csv").write_text("1\n" * 20_000)
    return str(path)


def first_line(path):
    with open(path) as file:
        return next(file)


@posix
def test_opening_a_pipe_is_refused(pipe):
    assert_refused(r"a pipe.*\n  at test_system.py.*open\(path\)", first_line, pipe)


@posix
def test_a_device_that_numpy_opens_is_refused(pipe):
    def read():
        try:  # noqa: SIM105
            np.fromfile(pipe, np.uint8, count=1)
        except OSError:  # It cannot seek here, as it can in a random device.
            pass

    assert_refused("a device", read)


@posix
def test_a_pipe_that_is_held_open_is_refused(pipe, tmp_path):
    other = library(tmp_path, "def noise(): return source.read(1)")
    with open(pipe, "rb", buffering=0) as other.source:
        assert_refused("a device or a pipe", next, other.source)
        assert_refused("reads from a device", other.noise)
        assert_refused("a bare descriptor", lambda fd: os.read(fd, 1), other.source.fileno())


@posix
def test_a_character_device_is_refused():
    ours, theirs = os.openpty()
    os.write(ours, b"1\n" * 100)
    with open(ours, "wb"), open(theirs, "r+b", buffering=0) as device:
        assert_refused("a device", lambda: device.read(1))


def test_a_file_that_the_kernel_makes_is_refused(data, monkeypatch):
    monkeypatch.setattr(system, "_KERNEL", [os.stat(data).st_dev])
    assert_refused("a device", first_line, data)


@pytest.mark.parametrize(
    "read", [lambda end: end.recv(1), lambda end: next(end.makefile("rb", buffering=2))]
)
def test_a_socket_is_refused(read):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"1\n" * 1000)
        assert_refused(r"a socket.*\n  at test_system.py", read, theirs)


@pytest.mark.parametrize("read", [lambda file: file.read(1), lambda file: next(file)])
@pytest.mark.parametrize("mode", ["r", "rb"])
def test_a_file_that_is_read_on_from_call_to_call_is_refused(data, mode, read):
    with open(data, mode) as file:
        assert_refused("never rewinds", read, file)


def test_a_data_file_may_be_read(data, tmp_path):
    for read in (first_line, pd.read_csv, lambda path: np.loadtxt(path, max_rows=1)):
        assert_allowed(read, data)
    with open(data) as file:
        assert_allowed(lambda: (file.seek(0), next(csv.reader(file))))
    np.savez(tmp_path / "arrays.npz", a=[1])
    with np.load(tmp_path / "arrays.npz") as arrays:
        assert_allowed(lambda: arrays["a"])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("time.time_ns()", "clock"),
        ("datetime.datetime.now()", "clock"),
        ("uuid.uuid4()", "random bytes"),
        ("subprocess.run([sys.executable, '-Sc', ''])", "starts a process"),
    ],
)
def test_a_library_is_watched_as_the_user_is(tmp_path, call, cause):
    source = f"import datetime, subprocess, sys, time, uuid\ndef ask(): return {call}"
    assert_refused(rf"{cause}.*\n  at test_system.py", library(tmp_path, source).ask)


@pytest.mark.parametrize(
    "clock",
    [
        lambda: time.localtime(),
        lambda: os.times(),
        lambda: np.datetime64("now"),
        lambda: pd.Timestamp.now(),
        lambda: pd.to_datetime("today"),
    ],
)
def test_other_clocks_are_refused(clock):
    assert_refused(r"reads the clock.*\n  at test_system.py", clock)


def test_a_call_through_a_partial_is_refused():
    assert_refused("reads the clock", functools.partial(time.time))
    assert_refused("random bytes", functools.partial(os.urandom, 1))


def in_a_pool():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(abs, 1).result()


@pytest.mark.parametrize(
    "use",
    [
        lambda: logging.getLogger(__name__).warning("drawn"),
        lambda: print("drawn"),
        lambda: datetime.time(1).strftime("%H"),
        lambda: (np.datetime64("2020-01-01"), pd.to_datetime("2020-01-01")),
        in_a_pool,
    ],
)
def test_what_only_keeps_a_record_is_allowed(use):
    assert_allowed(use)


def test_scikit_learn_may_time_its_work():
    def score(rng):
        folds = KFold(2, shuffle=True, random_state=rng)
        return cross_val_score(DummyClassifier(), [[0]] * 3, [0, 0, 1], cv=folds)[1]

    assert mm.law_of(score, like=np.random.RandomState).mean() == F(2, 3)
