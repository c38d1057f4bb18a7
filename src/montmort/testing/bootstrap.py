"""Test resampled row indices against drawing with replacement."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from scipy.special import gammaln

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.binomial import Binomial
from montmort.laws.occupancy.counts import OutOfBag
from montmort.parameters import Number, count
from montmort.testing.parts.counting import Wording, cells_part, rate_objections
from montmort.testing.parts.fine_structure import evenness, ranked_part
from montmort.testing.parts.left_out import TOPIC, moment_parts
from montmort.testing.parts.results import NO_OBJECTION, Part, SampleEvidence, assertion
from montmort.testing.parts.selections import Repeats, in_dictionary_order, order_of_trials
from montmort.testing.parts.strata import GROUPS_NOTE, MAX_GROUPS, group_counts, strata_part
from montmort.testing.parts.whole_law import number_parts
from montmort.testing.samples.rows import Malformed, chances_from, group_numbers, index_blocks
from montmort.testing.samples.tally import Tally, Values, counted_rows, tally_rows
from montmort.testing.statistics.bounds import TINY, Floats, Integers, rounded_up
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.cells import Cells, Levels
from montmort.testing.statistics.orders import is_far_off
from montmort.testing.targets.tables import by_chance
from montmort.text import counted

MAX_ROWS = 10**7

_MAX_CELLS = 2**14
_HEAD = 2**21  # draws, in the first resamples, that the costlier checks look at
_RUNS = 16


def is_bootstrap(
    resamples: Iterable[Any],
    rows: Number,
    draws: Number | None = None,
    weights: Iterable[Number] | None = None,
    alpha: Number = ALPHA,
    *,
    groups: Any = None,
) -> SampleEvidence:
    """Evidence that each resample is `draws` independent indices from 0 to `rows` - 1.

    A correct bootstrap fails with chance at most `alpha`. `resamples` is a sequence in the order of
    making, or a mapping from tuple to count. `draws` is `rows` unless it is given, and `weights`
    makes some rows likelier. `groups` gives each row's class, and the test then also looks for
    classes that are drawn too evenly or too unevenly.

    >>> import numpy as np
    >>> resamples = np.random.default_rng(1).integers(100, size=(200, 100))
    >>> mm.testing.is_bootstrap(resamples, rows=100).passed
    True
    """
    budget, rows = Budget(chance("alpha", alpha)), count("rows", rows, 1)
    if rows > MAX_ROWS:
        raise LimitExceeded(f"rows is {rows:,}; the limit is {MAX_ROWS:,}")
    draws = rows if draws is None else count("draws", draws, 1)
    chances = chances_from(weights, rows)
    claimed = (
        f"each resample is {counted(draws, 'draw')} with replacement from {counted(rows, 'row')}"
    )
    claimed += "" if weights is None else ", by weight"

    times = None
    if isinstance(resamples, Mapping):
        resamples, times = counted_rows(resamples, "resamples")
    middle = int(np.abs(np.cumsum(chances) - 0.5).argmin())
    drawn, distinct, early, done = np.zeros(rows, np.int64), [], [], 0
    head, is_even = [], bool(np.ptp(chances) == 0)
    copies = Repeats(partial(_log_chances, chances=chances[:1] if is_even else chances))
    try:
        for given in index_blocks(resamples, rows, draws, "resample"):
            block = np.sort(given, axis=1)
            repeats = 1 if times is None else np.repeat(times[done : done + len(block)], draws)
            np.add.at(drawn, block.ravel(), repeats)
            done += len(block)
            early.append(np.count_nonzero(block <= middle, axis=1))
            distinct.append(_distinct(block))
            copies.add(block)
            if done - len(block) < max(_HEAD // draws, 2):
                head.append((given, block))
    except Malformed as fault:
        return SampleEvidence(claimed, [Part([str(fault)])], done + 1, budget.alpha)
    if not done:
        raise InvalidArgument("there are no resamples, so the test could not have failed")
    left_out = tally_rows(rows - np.concatenate(distinct), times)
    given, first = map(np.concatenate, zip(*head, strict=True))
    in_order = times is None and not (in_dictionary_order(given) or in_dictionary_order(first))
    groupings = {"runs of rows": np.arange(rows) * min(_RUNS, rows) // rows}
    if groups is not None:
        groupings["groups"] = group_numbers(groups, range(rows), in_order=in_order)

    parts = [copies.part(budget.part(0.02), "resamples", 0 if in_order else left_out.n)]
    parts += _row_parts(drawn, chances, left_out.n, budget.part(0.3))
    if is_even:
        law, form = OutOfBag(rows=rows, draws=draws), "a resample with {} of the rows left out"
        parts += number_parts(left_out, law, budget.part(0.45), TOPIC, "resample", form)
    else:
        parts += moment_parts(left_out, chances, draws, budget.part(0.45))
    if not any(part.objections for part in parts):
        split = tally_rows(np.concatenate(early), times)
        parts += _split_parts(split, chances[: middle + 1], draws, budget.part(0.08))
    if in_order and not any(part.objections for part in parts):
        for name, numbers in groupings.items():
            shares = np.bincount(numbers % MAX_GROUPS, chances).astype(float)
            table = group_counts(numbers[first] % MAX_GROUPS, len(shares))
            where = f"over the resamples, the {name}"
            parts.append(strata_part(table, budget.part(0.035), where, shares=shares))
        parts += [GROUPS_NOTE] * (groups is not None)
        if done > 1:
            parts.append(_overlap_part(first, chances, budget.part(0.04)))
    if times is None and not any(part.objections for part in parts):
        parts.append(order_of_trials(first, in_order, budget.part(0.04), "resamples"))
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

    def single(at: int) -> str:
        return f"row {rows[at]}"

    def name(start: int, stop: int) -> str:
        first, last = rows[start * step], rows[min(stop * step, len(rows)) - 1]
        return f"row {first}" if first == last else f"a row from {first} to {last}"

    parts = []
    if np.ptp(chances):
        ranked = by_chance(chances)
        parts.append(ranked_part(ranked, drawn, budget.part(1 / 4), terms, "rows", single))
    if step == 1:
        levels = Levels.drawn(budget.part(3 / 4) if parts else budget)
        return [cells_part(Cells(chances), drawn, levels, name, terms, True, resamples), *parts]

    # Many rows are tested in runs. Then, of the rows that share a count, only the lightest and the
    # heaviest need be tested alone.
    starts = np.arange(0, len(rows), step)
    runs = Cells(np.add.reduceat(chances, starts), slack=step * 2.0**-52)
    order = np.argsort(chances, kind="stable")
    alone = np.concatenate(
        [way[np.unique(drawn[way], return_index=True)[1]] for way in (order, order[::-1])]
    )
    level = budget.spend(1 / 4, ways=2 * len(rows))
    n, levels = int(drawn.sum()), Levels.drawn(budget.part(1 / 2))
    objections = rate_objections(
        drawn[alone], n, chances[alone], 0, level, lambda at: single(alone[at]), terms
    )
    in_runs = cells_part(
        runs, np.add.reduceat(drawn, starts), levels, name, terms, False, resamples
    )
    parts = [Part(objections, False), in_runs, *parts]
    if np.ptp(chances) == 0:
        parts.append(evenness(Tally(rows, drawn), len(rows), budget.part(1 / 4), "rows"))
    return parts


def _distinct(block: Values) -> Any:
    return 1 + np.count_nonzero(block[:, 1:] != block[:, :-1], axis=1)


def _log_chances(block: Values, chances: Floats) -> Any:
    """At least the log chance of each sorted resample, m!·Π(p^c/c!). One chance may stand for all.

    Of d distinct rows, each further draw of one at least doubles Π c!, and log c! is convex.
    """
    draws, distinct = block.shape[1], _distinct(block)
    ties = np.maximum((draws - distinct) * math.log(2), distinct * gammaln(draws / distinct + 1))
    if len(chances) == 1:
        return rounded_up(gammaln(draws + 1), -ties, draws * math.log(chances[0]))
    logs = np.log(np.maximum(chances[block], TINY)).sum(axis=1)
    return rounded_up(gammaln(draws + 1), -ties, logs)


def _overlap_part(resamples: Values, chances: Floats, budget: Budget) -> Part:
    """A draw falls among the previous resample's rows with the total chance of those rows."""
    rows, draws = len(chances), resamples.shape[1]
    keys = (resamples + rows * np.arange(len(resamples))[:, None]).ravel()
    earlier, later = keys[:-draws], keys[draws:] - rows
    hits = int(np.count_nonzero(earlier[np.searchsorted(earlier[:-1], later)] == later))
    expected = draws * float(chances[earlier[np.diff(earlier, prepend=-1) > 0] % rows].sum())
    if not is_far_off(hits, len(later), expected, expected, budget.spend(ways=2)):
        return NO_OBJECTION
    return Part(
        [
            f"{hits:,} draws were of a row in the previous resample, and about {expected:,.0f} "
            "were expected; the resamples depend on each other"
        ]
    )


def _split_parts(found: Tally, chances: Floats, draws: int, budget: Budget) -> list[Part]:
    """A resample's draws from the first rows are binomial, unless it is made in strata or blocks.

    Their chance is known to within 2^-50. It and its complement are kept above 1/4, so over N draws
    that multiplies a false-alarm rate by less than exp(N·2^-48).
    """
    if not 0.25 < (share := math.fsum(chances)) < 0.75:
        return []
    first = f"draws from the first {counted(len(chances), 'row')}"
    law = Binomial(n=draws, p=Fraction(share))
    cautious = budget.part(math.exp(-found.n * draws * 2.0**-48))
    return [part.quiet() for part in number_parts(found, law, cautious, first, "resample")]
