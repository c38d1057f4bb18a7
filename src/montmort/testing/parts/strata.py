"""Whether groups of items are spread more evenly, or less, than chance would spread them."""

import math

import numpy as np

from montmort.testing.parts.results import NO_OBJECTION, Part
from montmort.testing.statistics.bounds import Floats, Integers
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.dispersion import log_association, log_evenness, log_scatter

MAX_GROUPS = 64  # more are merged
_MAX_CELLS = 2**16


def group_counts(groups: Integers, width: int) -> Integers:
    """For each row of group numbers, how many there are of each."""
    keys = groups + width * np.arange(len(groups))[:, None]
    return np.bincount(keys.ravel(), minlength=width * len(groups)).reshape(-1, width)


def strata_part(
    table: Integers, budget: Budget, where: str, *, shares: Floats | None = None, trials: int = 1
) -> Part:
    """Each row of `table` counts the groups in some draws.

    These are independent draws with the given `shares`. Without shares, the rows are the pieces of
    some `trials`, in each of which every order of all the items is equally likely.
    """
    needed, step = -math.log(budget.spend(ways=2)), len(table) // trials
    if shares is None:
        trials = min(trials, max(_MAX_CELLS // (step * table.shape[1]), 1))
        table = table[: trials * step]
    else:
        table, shares = table[: _MAX_CELLS // table.shape[1], shares > 0], shares[shares > 0]
    mass = table.sum(axis=0) / table.sum() if shares is None else shares
    expected = table.sum(axis=1, keepdims=True) * mass
    degrees = (len(table) - trials * (shares is None)) * (table.shape[1] - 1)
    pearson = np.sum((table - expected) ** 2 / (expected + 1e-9))
    even = bool(pearson < degrees)
    if abs(pearson - degrees) < min(3 * math.sqrt(2 * degrees), 0.8 * degrees) or not degrees:
        return NO_OBJECTION
    if shares is None:
        evidence = log_association(table, even=even, sequences=trials)
    else:
        high = shares * (1 + 2.0**-28)  # each is a sum of up to 2^24 chances
        evidence = (
            log_evenness(table, shares, high)
            if even
            else log_scatter(table, shares, high, table.size)
        )
    fault = "evenly; is the sampling stratified?" if even else "unevenly; are they drawn whole?"
    return Part([f"{where} are spread too {fault}"] if evidence >= needed else [], False)


GROUPS_NOTE = Part.note("the groups were spread as chance would spread them")
