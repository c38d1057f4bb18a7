"""`law_of`."""

from collections.abc import Callable
from typing import Any

from montmort.definitions import checked_function
from montmort.experiments.replay import loops
from montmort.experiments.replay.explorer import MAX_PATHS, Explorer, Labelled
from montmort.experiments.replay.runner import Call
from montmort.laws.base.finite import Finite
from montmort.laws.categorical import Categorical, law_from
from montmort.parameters import Number


def law_of(
    function: Callable[[Any], Any], *, like: type | None = None, max_paths: Number = MAX_PATHS
) -> Finite | Categorical:
    """The exact law of `function(rng)`, found by running it down every branch.

    `rng` is a stand-in for the class `like`: NumPy's `Generator`, or else `RandomState` or
    `random.Random`. The law is a `Finite` if every result is a number, and otherwise a
    `Categorical`, in which lists and arrays are tuples. It is an error to draw from anything but
    `rng`, to make a draw that has no finite list of results, or to have over `max_paths` paths.

    >>> mm.law_of(lambda rng: rng.integers(2, size=2).sum()).table()
    {0: Fraction(1, 4), 1: Fraction(1, 2), 2: Fraction(1, 4)}
    >>> import random
    >>> mm.law_of(lambda rng: rng.sample("abc", 2), like=random.Random).pmf(("c", "a"))
    Real(0.166666666666667)
    """
    call = outcome_of(function)
    with Explorer([function], like, max_paths) as explorer:
        weights = loops.weights(explorer, call)
    return law_from(weights)


def outcome_of(function: Callable[[Any], Any]) -> Call:
    checked_function("function", function, "rng")
    return Labelled(function)
