"""Test resampled row indices against drawing with replacement."""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.binomial import Binomial
from montmort.laws.occupancy.counts import OutOfBag
from montmort.parameters import Number, count, double, out_of_range
from montmort.testing.fit import law_parts, target_for
from montmort.testing.means import Bets, mean_part
from montmort.testing.parts.counting import Wording, cells_part, rate_objections
from montmort.testing.parts.fine_structure import evenness
from montmort.testing.parts.results import Part, SampleEvidence, assertion
from montmort.testing.samples.tally import Tally, Values, as_array, counted_rows, tally_rows
from montmort.testing.statistics.bounds import ROUNDING, Floats, Integers
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.cells import Cells, Levels
from montmort.text import counted

MAX_ROWS = 10**7

_TOPIC = "rows left out"
_MAX_CELLS = 2**14
_BLOCK = 2**17
_SERIES_TERMS = 40


class _Malformed(Exception):
    """A resample that no bootstrap could give."""


def is_bootstrap(
    resamples: Iterable[Any],
    rows: Number,
    draws: Number | None = None,
    weights: Iterable[Number] | None = None,
    alpha: Number = ALPHA,
) -> SampleEvidence:
    """Evidence that each resample is `draws` independent indices from 0 to `rows` - 1.

    It checks each resample's length, how often each row is drawn, how many rows each resample
    leaves out, and how it divides between the first rows and the last. A correct bootstrap fails
    with chance at most `alpha`. `resamples` may also be a mapping from tuple to count.
    """
    budget, rows = Budget(chance("alpha", alpha)), count("rows", rows, 1)
    if rows > MAX_ROWS:
        raise LimitExceeded(f"rows is {rows:,}; the limit is {MAX_ROWS:,}")
    draws = rows if draws is None else count("draws", draws, 1)
    chances = _chances(weights, rows)
    claimed = (
        f"each resample is {counted(draws, 'draw')} with replacement from {counted(rows, 'row')}"
    )
    claimed += "" if weights is None else ", by weight"

    times = None
    if isinstance(resamples, Mapping):
        resamples, times = counted_rows(resamples, "resamples")
    middle = int(np.abs(np.cumsum(chances) - 0.5).argmin())
    drawn, distinct, early, done = np.zeros(rows, np.int64), [], [], 0
    try:
        for block in _blocks(resamples, rows, draws):
            repeats = 1 if times is None else np.repeat(times[done : done + len(block)], draws)
            np.add.at(drawn, block.ravel(), repeats)
            done += len(block)
            early.append(np.count_nonzero(block <= middle, axis=1))
            block.sort(axis=1)
            distinct.append(1 + np.count_nonzero(block[:, 1:] != block[:, :-1], axis=1))
    except _Malformed as fault:
        return SampleEvidence(claimed, [Part([str(fault)])], done + 1, budget.alpha)
    if not done:
        raise InvalidArgument("there are no resamples, so the test could not have failed")
    left_out = tally_rows(rows - np.concatenate(distinct), times)

    parts = _row_parts(drawn, chances, left_out.n, budget.part(1 / 3))
    if np.ptp(chances) == 0:
        law = target_for(OutOfBag(rows=rows, draws=draws), left_out)
        terms = Wording(
            counted(left_out.n, "resample"),
            things=f"numbers of {_TOPIC}",
            form="a resample with {} of the rows left out",
        )
        parts += law_parts(left_out, law, budget.part(1 / 2), _TOPIC, terms)
    else:
        parts += _moment_parts(left_out, chances, draws, budget.part(1 / 2))
    if not any(part.objections for part in parts):
        split = tally_rows(np.concatenate(early), times)
        parts.append(_split_part(split, chances[: middle + 1], draws, budget.part(1 / 6)))
    return SampleEvidence(claimed, parts, left_out.n, budget.alpha)


assert_bootstrap = assertion(
    "assert_bootstrap",
    is_bootstrap,
    """
    >>> mm.testing.assert_bootstrap([[0, 1, 2]] * 100, rows=3)
    Traceback (most recent call last):
    AssertionError: It is not so that each resample is 3 draws with replacement...
    """,
)


def left_out_moments(chances: Floats, draws: int) -> tuple[float, float, float]:
    """The mean and variance of the number of rows never drawn, and a bound on their errors.

    Rows of chance a and b are both missed with chance (1-a-b)^m. Since 1-a-b is (1-a)(1-b) - ab,
    the binomial theorem gives their covariance as the sum over k >= 1 of (-1)^k C(m,k) f(a) f(b),
    where f(a) = a^k (1-a)^(m-k). Each term sums over all pairs in one pass, and by Bonferroni's
    inequalities the error is under the last term kept.
    """
    chances, rows = np.unique(np.minimum(chances, 1 - 2.0**-53), return_counts=True)
    log_miss = np.log1p(-chances)
    missed = np.exp(draws * log_miss)
    mean, variance = np.sum(rows * missed), np.sum(rows * missed * (1 - missed))
    size, term = 1 + mean, 0.0
    for k in range(1, min(draws, _SERIES_TERMS) + 1):
        f = chances**k * np.exp((draws - k) * log_miss + math.log(math.comb(draws, k)) / 2)
        term = np.sum(rows * f) ** 2 - np.sum(rows * f**2)
        variance += (-1) ** k * term
        size += np.sum(rows * f) ** 2
    # exp magnifies the rounding of its argument, which is under 745 unless the result is 0.
    error = 64 * ROUNDING * size + (abs(term) if draws > _SERIES_TERMS else 0)
    return float(mean), max(float(variance), 0), float(error)


def _chances(weights: Iterable[Number] | None, rows: int) -> Floats:
    if weights is None:
        return np.full(rows, 1 / rows)
    given = as_array(weights, "weights")
    if given.shape != (rows,):
        raise InvalidArgument(f"weights must have shape ({rows},), one a row, not {given.shape}")
    if given.dtype.kind not in "biuf":
        given = np.array([double("a weight", weight) for weight in given.tolist()])
    given = given.astype(np.float64)
    if (bad := ~(np.isfinite(given) & (given >= 0))).any():
        raise out_of_range("a weight", given[bad][0].item(), "a finite number of at least 0")
    if not given.any():
        raise InvalidArgument("at least one weight must be above 0, but all are 0")
    given /= given.max()
    return given / math.fsum(given)


def _blocks(resamples: Any, rows: int, draws: int) -> Iterator[Values]:
    """Checked copies of the resamples, several to an array, so that a generator can stream."""
    if isinstance(resamples, str | bytes) or not np.iterable(resamples):
        raise out_of_range("resamples", resamples, "a sequence of arrays of row indices")
    done, step = 0, max(1, _BLOCK // draws)
    whole = getattr(resamples, "ndim", None) == 2
    source: Any = (
        np.asarray(resamples)
        if whole
        else (as_array(one, "a resample").copy() for one in resamples)
    )
    while len(batch := source[done : done + step] if whole else list(islice(source, step))):
        for number, resample in enumerate(batch[:1] if whole else batch, done):
            if resample.ndim != 1 or resample.dtype.kind not in "iuf":
                raise out_of_range(f"resample {number}", resample.tolist(), "a list of row indices")
            if len(resample) != draws:
                raise _Malformed(f"resample {number} has {len(resample):,} indices, not {draws:,}")
        block = np.asarray(batch)
        valid = (block >= 0) & (block < rows)
        if block.dtype.kind == "f":
            valid &= block == np.floor(block)
        if not valid.all():
            number, place = np.argwhere(~valid)[0]
            raise _Malformed(
                f"resample {done + number} holds {block[number, place]}, which is not a row from "
                f"0 to {rows - 1}"
            )
        yield block.astype(np.int32)
        done += len(batch)


def _row_parts(drawn: Integers, chances: Floats, resamples: int, budget: Budget) -> list[Part]:
    """All the draws together are independent samples of a row."""
    terms = Wording(counted(resamples, "resample"), "drawn", "draws", "row indices", "{}")
    if len(barred := np.flatnonzero((chances == 0) & (drawn > 0))):
        row = barred[0]
        return [Part([f"{terms.times(f'row {row}', drawn[row])}, although its weight is 0"])]
    rows = np.flatnonzero(chances)
    if len(rows) == 1:
        return [Part([])]
    drawn, chances, step = drawn[rows], chances[rows], -(-len(rows) // _MAX_CELLS)

    def name(start: int, stop: int) -> str:
        first, last = rows[start * step], rows[min(stop * step, len(rows)) - 1]
        return f"row {first}" if first == last else f"a row from {first} to {last}"

    if step == 1:
        return [cells_part(Cells(chances), drawn, Levels.drawn(budget), name, terms, listed=True)]

    # Many rows are tested in runs. Then, of the rows that share a count, only the lightest and the
    # heaviest need be tested alone.
    starts = np.arange(0, len(rows), step)
    runs = Cells(np.add.reduceat(chances, starts), slack=step * 2.0**-52)
    order = np.argsort(chances, kind="stable")
    alone = np.concatenate(
        [way[np.unique(drawn[way], return_index=True)[1]] for way in (order, order[::-1])]
    )
    level = budget.spend(1 / 4, ways=2 * len(rows))
    objections = rate_objections(
        drawn[alone],
        int(drawn.sum()),
        chances[alone],
        0,
        level,
        lambda at: f"row {rows[alone[at]]}",
        terms,
    )
    parts = [
        Part(objections, False),
        cells_part(
            runs,
            np.add.reduceat(drawn, starts),
            Levels.drawn(budget.part(1 / 2)),
            name,
            terms,
            listed=False,
        ),
    ]
    if np.ptp(chances) == 0:
        parts.append(evenness(Tally(rows, drawn), len(rows), budget.part(1 / 4), "rows"))
    return parts


def _split_part(found: Tally, chances: Floats, draws: int, budget: Budget) -> Part:
    """A resample's draws from the first rows are binomial, unless it is made in strata or blocks.

    Their chance is known to within 2^-50. It and its complement are kept above 1/4, so over N draws
    that multiplies a false-alarm rate by less than exp(N·2^-48).
    """
    if not 0.25 < (share := math.fsum(chances)) < 0.75:
        return Part([], False)
    first = f"draws from the first {counted(len(chances), 'row')}"
    terms = Wording(
        counted(found.n, "resample"),
        things=f"numbers of {first}",
        form=f"a resample with {{}} {first}",
    )
    law = target_for(Binomial(n=draws, p=Fraction(share)), found)
    parts = law_parts(found, law, budget.part(math.exp(-found.n * draws * 2.0**-48)), None, terms)
    return Part([objection for part in parts for objection in part.objections], False)


def _moment_parts(left_out: Tally, chances: Floats, draws: int, budget: Budget) -> list[Part]:
    """Bet on the exact mean and variance of the rows left out, where there is no exact law.

    Bets are stronger within narrow bounds. Missed rows are negatively associated, so Bernstein's
    inequality holds as if they were independent, and gives a reach that a count passes with chance
    under `rare`. Clipping to that reach moves the two means by under `rare` times their range.
    """
    rows = len(chances)
    mean, variance, error = left_out_moments(chances, draws)
    missed = (1 - chances) ** draws
    rare = min(budget.spend(1 / 4, ways=left_out.n), 1e-3 / rows**2)
    log_odds = math.log(2 / rare)
    reach = 1 + 2 * log_odds / 3 + math.sqrt(2 * log_odds * np.sum(missed * (1 - missed)))
    values, counts = left_out.floats(), left_out.counts
    if (far := abs(values - mean)).max() > reach:
        stray = int(values[far.argmax()])
        return [
            Part([f"a resample left out {counted(stray, 'row')}; about {mean:,.1f} were expected"])
        ]

    low, high = max(mean - reach, 0), min(mean + reach, rows)
    order = np.argsort(far)
    squares = Tally(far[order] ** 2, counts[order])
    on_mean = Bets(left_out, low, high, error + rare * rows)
    on_variance = Bets(
        squares, 0, max(mean - low, high - mean) ** 2, error + error**2 + rare * rows**2
    )
    return [
        mean_part(on_mean, mean, budget.part(3 / 8), f"the mean number of {_TOPIC}", "resample"),
        mean_part(
            on_variance, variance, budget.part(3 / 8), f"the variance of the {_TOPIC}", "resample"
        ),
    ]
