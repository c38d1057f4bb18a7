"""Test rows of vectors through sums of their entries, each against its own law.

The budget is shared among all the sums that could be tested. Where there are many, a few are
always tested, and the samples' moments say which of the rest are worth it.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.testing.parts.counting import Wording
from montmort.testing.parts.dependence import order_part, sorted_part
from montmort.testing.parts.results import NO_OBJECTION, Account, Part
from montmort.testing.parts.whole_law import law_parts
from montmort.testing.samples.grid import DOUBLE, SINGLE, grid_of
from montmort.testing.samples.stream import Stream
from montmort.testing.samples.tally import Samples, Values, as_array, tally
from montmort.testing.statistics.bounds import TINY, Floats
from montmort.testing.statistics.budget import Budget
from montmort.testing.targets.choice import prepared, target_for
from montmort.testing.targets.continuous import Continuous
from montmort.testing.targets.vectors import Gaussian, VectorLaw, frozen
from montmort.text import counted

_ALWAYS = 6  # entries that are always tested, alone and in pairs
_SUSPECTS = 3

_Sum = tuple[str, Floats, float]  # a name, weights, and a share of the budget


def vector_parts(
    samples: Samples, law: VectorLaw, budget: Budget, precision: Any
) -> tuple[list[Part], int]:
    """The checks, and the number of rows."""
    rows = _rows(samples, len(law.mean))
    n, width = rows.shape
    parts: list[Part] = []
    if not np.isfinite(rows).all():
        tally(rows.ravel())  # which refuses NaN
        return [Part(["one of the entries is infinite"])], n
    table = rows.astype(np.float64)
    centred = table - law.mean
    errors = np.abs(centred.T @ centred / n - law.covariance)
    deviations = np.sqrt(np.diag(law.covariance)) + 1e-150
    errors /= np.outer(deviations, deviations)

    moments = np.diag(errors) + abs(centred.mean(axis=0)) / deviations
    for at in _worth_testing(moments, abs(centred).max(axis=0) / deviations):
        entry = law.entry(at)
        if entry is not None and (law.discrete or law.covariance[at, at]):
            found = tally(rows[:, at])
            target = target_for(entry, found, precision)
            if isinstance(target, Continuous):
                target = target.with_noise((width + 4) * target.epsilon * float(law.extent[at]))
            checks = law_parts(found, target, budget.part(0.35 / width), f"entry {at}")
            parts += _about(f"entry {at}", checks, described=not parts)
    if any(part.objections for part in parts):
        return parts, n

    noise = np.zeros(width) if law.discrete else _noise(rows, law.extent, precision)
    parts.append(_fixed_part(centred, law, noise))
    for name, weights, share in _sums(law, errors, deviations):
        sum_law, shift, scale = law.along(weights)
        if sum_law is not None and not any(part.objections for part in parts):
            values = (table @ weights - shift) / scale
            blur = float(abs(weights) @ noise / scale)
            parts += _tested(name, values, sum_law, blur, budget.part(share))
    if isinstance(law, Gaussian) and not any(part.objections for part in parts):
        # The length moves by no more than the vector does.
        lengths = np.linalg.norm(centred @ law.axes.T, axis=1)
        blur = float(np.linalg.norm(abs(law.axes) @ noise))
        name = "the distance from the mean, in standard deviations"
        parts += _tested(name, lengths, frozen("chi", len(law.axes)), blur, budget.part(0.1))

    return [*parts, _order_part(rows, centred, law, budget.part(0.1))], n


def _order_part(rows: Values, centred: Floats, law: VectorLaw, budget: Budget) -> Part:
    """Test the order of single entries, and of a sum, which shows rows that overlap."""
    variances, width = np.diag(law.covariance), rows.shape[1]
    scaled = centred * ((variances > 0) / np.sqrt(variances + TINY))
    alike = abs(np.einsum("ij,ij->j", scaled[1:], scaled[:-1]))
    columns = {at: np.ascontiguousarray(rows[:, at]) for at in [*_worth_testing(alike), width - 1]}
    streams = {f"values of entry {at}": (Stream(x), 0.5 / width) for at, x in columns.items()}
    if any(each.distinct > 1 and each.n >= 8 and each.is_sorted for each, _ in streams.values()):
        return sorted_part("rows")
    streams["rows"] = Stream((scaled * np.linspace(1, 2, width)).sum(axis=1)), 0.5
    for things, (stream, share) in reversed(streams.items()):
        if (part := order_part(stream, budget.part(share), things)).objections:
            return part
    text = "sums of the entries fitted their laws too, and the rows' order showed no dependence"
    return Part.note(text)


def _rows(samples: Any, width: int) -> Values:
    rows = np.empty(0) if isinstance(samples, Mapping) else as_array(samples, "samples")
    rows = rows[:, None] if rows.ndim == 1 == width else rows
    if rows.ndim != 2 or rows.shape[1] != width or not len(rows) or rows.dtype.kind not in "biuf":
        raise InvalidArgument(
            f"samples of this law must be rows of {counted(width, 'number')}, not of shape "
            f"{rows.shape}"
        )
    return rows


def _worth_testing(*signs: Floats) -> list[int]:
    suspects = [at for each in signs for at in np.argsort(-each)[:_SUSPECTS].tolist()]
    return list(dict.fromkeys([*range(min(_ALWAYS, len(signs[0]))), *suspects]))


def _noise(rows: Values, sizes: Floats, precision: Any) -> Floats:
    """At least how far rounding, and the sampler's arithmetic, move an entry of up to these sizes.

    The grid that is read is never finer than the true one, so reading it only widens the limits.
    """
    grid = grid_of(tally(rows.ravel()), precision)
    epsilon = SINGLE.epsilon if grid.formats else DOUBLE
    return np.asarray(grid.reach(sizes) + (rows.shape[1] + 4) * epsilon * sizes)


def _fixed_part(centred: Floats, law: VectorLaw, noise: Floats) -> Part:
    """A direction that the covariance all but forbids: to break it is no matter of chance.

    A computed eigenvalue of 0 stands for one of up to 2^-49·d², whose root gives the allowance.
    """
    allowed = abs(law.fixed) @ noise
    if isinstance(law, Gaussian):
        allowed = allowed + 40 * len(noise) * 2.0**-24 * (abs(law.fixed) @ law.deviations > 0)
    elif law.discrete:
        allowed = allowed + 0.25
    allowed = allowed + 2.0**-40 * abs(law.fixed) @ abs(law.mean)
    strays = np.flatnonzero((abs(centred @ law.fixed.T) > allowed).any(axis=1))
    if not len(strays):
        return NO_OBJECTION
    row, total = strays[0], law.mean.sum()
    if isinstance(law, Gaussian):
        return Part([f"row {row} lies outside the flat to which the covariance confines it"])
    return Part([f"row {row} adds up to {centred[row].sum() + total:.9g}, not {total:.9g}"])


def _sums(law: VectorLaw, errors: Floats, deviations: Floats) -> Iterator[_Sum]:
    """Pairs, halves and principal axes, with shares that would add up to 0.45 over all of them."""
    width = len(errors)
    scales = (deviations > 1e-149) / deviations if isinstance(law, Gaussian) else np.ones(width)
    likeliest = np.argsort(-np.triu(errors, 1), axis=None)[:_SUSPECTS]
    pairs = [
        *combinations(range(min(_ALWAYS, width)), 2),
        *(divmod(at, width) for at in likeliest.tolist()),
    ]
    for i, j in dict.fromkeys(pairs):
        for sign in law.signs * (i < j):
            weights = np.zeros(width)
            weights[[i, j]] = scales[i], sign * scales[j]
            name = f"entry {i} {'plus' if sign > 0 else 'minus'} entry {j}"
            name += ", in standard deviations" * isinstance(law, Gaussian)
            yield name, weights, 0.3 / (math.comb(width, 2) * len(law.signs))
    if width > 2:
        places = np.arange(width)
        halves = {
            "the first half of the": places < width // 2,
            "every other one of the": places % 2 == 0,
        }
        if isinstance(law, Gaussian):
            halves["all the"] = places >= 0
        for name, chosen in halves.items():
            yield f"the sum of {name} entries", scales * chosen, 0.03
    if isinstance(law, Gaussian) and len(law.axes) > 1:
        for name, axis in [("widest", law.axes[0]), ("narrowest", law.axes[-1])]:
            yield f"the part along the law's {name} axis", axis, 0.03


def _tested(name: str, values: Floats, law: Any, blur: float, budget: Budget) -> list[Part]:
    found, target = tally(values), prepared(law)
    if isinstance(target, Continuous):
        target = target.with_noise(blur)
    return _about(name, law_parts(found, target, budget, name, Wording(counted(found.n, "row"))))


def _about(name: str, parts: list[Part], *, described: bool = False) -> list[Part]:
    """The parts as one, which says what they are about."""
    objections = [f"for {name}, {objection}" for part in parts for objection in part.objections]
    refusal = next((part.refusal for part in parts if part.refusal), "")

    def account() -> Account:
        told = [part.account() for part in parts] if described else []
        texts = [each.text for each in told if each.text]
        return Account(
            f"for {name}, {texts[0]}" if texts else "",
            exhibits=[exhibit for each in told for exhibit in each.exhibits],
            caught=[f"for {name}, {fault}" for each in told for fault in each.caught],
        )

    return [Part(objections, any(part.could_fail for part in parts), account, refusal)]
