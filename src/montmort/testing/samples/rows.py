"""Read trials that are each a row of items, and what the caller says of the items."""

import math
import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, islice
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.parameters import Number, double, out_of_range, shown
from montmort.testing.samples.labels import as_numbers, label, numbered
from montmort.testing.samples.tally import BadSample, Values, as_array
from montmort.testing.statistics.bounds import Floats, Integers

_BLOCK = 2**17


class Malformed(Exception):
    """A row that no correct sampler could give."""


def copied_rows(permutations: Any) -> Any:
    """A table of numbers as it is, or else copies of the rows, since a shuffle may reuse a list."""
    allowed = "a sequence of shuffled sequences"
    if isinstance(permutations, str | bytes) or not np.iterable(permutations):
        raise out_of_range("permutations", permutations, allowed)
    if hasattr(permutations, "__array__"):
        permutations = as_array(permutations, "permutations")
        if permutations.ndim == 2 and permutations.size and permutations.dtype.kind in "biuf":
            return permutations
    rows: list[Any] = []
    for row in permutations:
        if not np.iterable(row):
            raise out_of_range(f"permutation {len(rows)}", row, "a sequence of items")
        rows.append(row.copy() if isinstance(row, np.ndarray) else list(row))
    if not rows:
        raise InvalidArgument("there are no permutations, so the test could not have failed")
    return rows


def numbered_rows(rows: Any) -> tuple[Values, list[Any]]:
    """The rows as a table of numbers and, if those stand for other items, the items."""
    if all(isinstance(item, numbers.Real) for item in rows[0]):
        table = as_array(rows, "permutations")
        if table.dtype.kind in "biuf":
            return table, []
    rows = [list(map(label, row)) for row in rows]
    number = numbered(chain.from_iterable(rows))
    return np.array([[number[item] for item in row] for row in rows]), list(number)


def not_permutations(ordered: Values, labels: list[Any]) -> list[str]:
    """What is wrong with rows that, once sorted, should be the same distinct items."""
    if np.isnan(ordered[0, -1]):
        raise BadSample("permutation 0 holds NaN, which equals no item")
    others = np.flatnonzero((ordered != ordered[0]).any(axis=1))
    if len(repeats := np.argwhere(ordered[:, 1:] == ordered[:, :-1])):
        row, place = repeats[0]
        item = ordered[row, place].item()
        fault = f"holds {shown(labels[item] if labels else item)} more than once"
        if not len(others):
            raise BadSample(f"every permutation {fault}; to test a shuffle, give it distinct items")
        return [f"permutation {row} {fault}"]
    return [
        f"permutation {row} does not hold the same items as permutation 0" for row in others[:1]
    ]


def chances_from(weights: Iterable[Number] | None, rows: int) -> Floats:
    if weights is None:
        return np.full(rows, 1 / rows)
    given = as_array(weights, "weights")
    if given.shape != (rows,):
        raise InvalidArgument(f"weights must have shape ({rows},), one an item, not {given.shape}")
    if given.dtype.kind not in "biuf":
        given = np.array([double("a weight", weight) for weight in given.tolist()])
    given = given.astype(np.float64)
    if (bad := ~(np.isfinite(given) & (given >= 0))).any():
        raise out_of_range("a weight", given[bad][0].item(), "a finite number of at least 0")
    if not given.any():
        raise InvalidArgument("at least one weight must be above 0, but all are 0")
    given /= given.max()
    return given / math.fsum(given)


def index_blocks(resamples: Any, rows: int, draws: int, noun: str) -> Iterator[Values]:
    """Checked copies of rows of indices, several to an array, so that a generator can stream."""
    if isinstance(resamples, str | bytes) or not np.iterable(resamples):
        raise out_of_range(f"{noun}s", resamples, "a sequence of arrays of row indices")
    done, step = 0, max(1, _BLOCK // draws)
    whole = getattr(resamples, "ndim", None) == 2
    source: Any = (
        np.asarray(resamples)
        if whole
        else (
            as_array(list(one) if isinstance(one, Set) else one, f"a {noun}").copy()
            for one in resamples
        )
    )
    while len(batch := source[done : done + step] if whole else list(islice(source, step))):
        for number, resample in enumerate(batch[:1] if whole else batch, done):
            if resample.ndim != 1 or resample.dtype.kind not in "iuf":
                raise out_of_range(f"{noun} {number}", resample.tolist(), "a list of row indices")
            if len(resample) != draws:
                raise Malformed(f"{noun} {number} has {len(resample):,} indices, not {draws:,}")
        block = np.asarray(batch)
        valid = (block >= 0) & (block < rows)
        if block.dtype.kind == "f":
            valid &= block == np.floor(block)
        if not valid.all():
            number, place = np.argwhere(~valid)[0]
            raise Malformed(
                f"{noun} {done + number} holds {block[number, place]}, which is not a row from "
                f"0 to {rows - 1}"
            )
        yield block.astype(np.int32)
        done += len(batch)


def group_numbers(groups: Any, items: Sequence[Any], *, in_order: bool) -> Integers:
    """A number for each item's group, from a sequence in the items' order or a mapping."""
    if not in_order:
        raise InvalidArgument("groups needs the trials in their own order, not sorted or counted")
    if isinstance(groups, Mapping):
        known = {label(item): group for item, group in groups.items()}
        try:
            groups = [known[item] for item in items]
        except KeyError as error:
            raise InvalidArgument(f"groups has no entry for {shown(error.args[0])}") from None
    if len(given := as_numbers(groups, "groups")) != (size := len(items)):
        raise InvalidArgument(f"groups must have {size:,} entries, one an item, not {len(given):,}")
    return np.unique(given, return_inverse=True)[1].astype(np.int64)
