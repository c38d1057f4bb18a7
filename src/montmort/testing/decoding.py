"""Test samples that each have a law of their own, as the tokens of a language model do.

A row of probabilities may depend on the samples before it. So every statistic is a martingale: it
compares what was drawn with what that row, known just before the draw, says to expect.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from montmort.errors import InvalidArgument
from montmort.parameters import Number
from montmort.testing.parts.counting import Wording
from montmort.testing.parts.dependence import apart
from montmort.testing.parts.results import NO_OBJECTION, Account, Part, SampleEvidence, assertion
from montmort.testing.samples.tally import BadSample, Values, as_array
from montmort.testing.statistics import guesses
from montmort.testing.statistics.bounds import POWER, ROUNDING, Floats, Integers, log_chernoff
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.orders import is_far_off
from montmort.text import counted, upper_bound

_BLOCK = 2**18  # probabilities handled at a time
_SUM_ERROR = 0.02  # a softmax in bfloat16 sums to 1 within this
_RECENT = 64  # samples whose values are watched for coming again
_BEYOND = np.array([0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999])
_UNDER = 2.0 ** -np.array(
    [0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32, 44, 64, 96]
)


class _Sets(NamedTuple):
    """For each set in a family: how often it was drawn, the sum of its chances, and its name."""

    hits: Any
    expected: Floats
    name: Any


def is_sampled_from(
    values: Iterable[Any], probabilities: Any, alpha: Number = ALPHA
) -> SampleEvidence:
    """Evidence that each value is an index drawn with the chances in its own row.

    A correct sampler fails with chance at most `alpha`. `probabilities` has one row for each of
    the `values`, and may have further leading axes if they do. A row may depend on the values
    before it, but not on its own or on later ones.

    >>> import numpy as np
    >>> rng = np.random.default_rng(1)
    >>> rows = rng.dirichlet(np.ones(20), size=2000)
    >>> mm.testing.is_sampled_from([rng.choice(20, p=row) for row in rows], rows).passed
    True
    """
    budget = Budget(chance("alpha", alpha))
    drawn, table = _read(values, probabilities)
    (n, width), claimed = table.shape, "each value is drawn with its own row's probabilities"
    if len(strays := np.flatnonzero((drawn < 0) | (drawn >= width) | (drawn != np.floor(drawn)))):
        fault = (
            f"value {strays[0]} is {drawn[strays[0]]}, which is not an index from 0 to {width - 1}"
        )
        return SampleEvidence(claimed, [Part([fault])], n, budget.alpha)
    drawn = drawn.astype(np.int64)
    if len(barred := np.flatnonzero(table[np.arange(n), drawn] == 0)):
        fault = f"value {barred[0]} is {drawn[barred[0]]}, which has probability 0 in its row"
        return SampleEvidence(claimed, [Part([fault])], n, budget.alpha)

    families, by_index, by_rank = _survey(drawn, table)
    terms = Wording(counted(n, "sample"), "drawn")
    parts = [_likeliest_part(families[0], n, budget.part(0.1), terms)]
    for family in families:
        if not any(part.objections for part in parts):
            parts.append(_sets_part(family, n, budget.part(0.75 / len(families)), terms))
    for scores in (by_index, by_rank):
        parts.append(_lags_part(scores, budget.part(0.075)))
        if parts[-1].objections:
            break
    return SampleEvidence(claimed, parts, n, budget.alpha)


assert_sampled_from = assertion(
    "assert_sampled_from",
    is_sampled_from,
    """
    >>> mm.testing.assert_sampled_from([0] * 100, [[0.6, 0.3, 0.1]] * 100)
    Traceback (most recent call last):
    AssertionError: It is not so that each value is drawn with its own row's probabilities:...
    """,
)


def _read(values: Any, probabilities: Any) -> tuple[Values, Values]:
    drawn, table = as_array(values, "values"), as_array(probabilities, "probabilities")
    if drawn.dtype.kind not in "biuf":
        raise InvalidArgument("values must be indices into the rows of probabilities")
    if not drawn.size:
        raise InvalidArgument("there are no values, so the test could not have failed")
    if drawn.shape not in (table.shape[:-1], (*table.shape[:-1], 1)) or table.ndim < 2:
        raise InvalidArgument(
            f"probabilities must have a row for each value, so shape {drawn.shape} and one more "
            f"axis, not {table.shape}; for a single law, use follows with a Categorical"
        )
    if drawn.dtype.kind == "f" and np.isnan(drawn).any():
        raise BadSample("one of the values is NaN")
    return drawn.ravel() + 0, table.reshape(drawn.size, -1)


def _blocks(table: Values) -> Iterator[tuple[slice, Floats]]:
    """Rows in double precision, each scaled to add up to 1."""
    step = max(_BLOCK // max(table.shape[1], _RECENT), 1)
    for start in range(0, len(table), step):
        try:
            rows = table[start : start + step].astype(np.float64)
        except (TypeError, ValueError):
            raise InvalidArgument("probabilities must be numbers") from None
        sums = rows.sum(axis=1, keepdims=True)
        is_law = (abs(sums[:, 0] - 1) <= _SUM_ERROR) & (rows.min(axis=1) >= 0)
        if len(bad := np.flatnonzero(~is_law)):
            raise InvalidArgument(
                f"row {start + bad[0]} of probabilities adds up to {sums[bad[0], 0]:.4g}, and its "
                f"least is {rows[bad[0]].min():.3g}; if these are logits, apply a softmax"
            )
        rows /= sums
        yield slice(start, start + step), rows


def _survey(drawn: Integers, table: Values) -> tuple[list[_Sets], Floats, Floats]:
    """Families of sets, and the middle of each value's step in its cdf, in two orders."""
    n, width = table.shape
    own, by_index, likelier = np.empty((3, n))
    ranks, cuts = np.empty(n, np.int64), np.empty((n, len(_BEYOND)), np.int64)
    each, each_rank = np.zeros((2, width))
    beyond, under = np.zeros(len(_BEYOND)), np.zeros(len(_UNDER))
    again = np.zeros((2, 2 * _RECENT))
    for at, rows in _blocks(table):
        here, index = np.arange(len(rows)), drawn[at]
        again += _recurrences(drawn, at.start, rows)
        own[at] = mass = rows[here, index]
        earlier = np.arange(width) < index[:, None]
        by_index[at] = np.einsum("ij,ij->i", rows, earlier) + mass / 2
        # Of equal chances, the lower index ranks first.
        ahead = (rows > mass[:, None]) | (earlier & (rows == mass[:, None]))
        ranks[at] = np.count_nonzero(ahead, axis=1)
        each += rows.sum(axis=0)
        rows.sort(axis=1)
        each_rank += rows.sum(axis=0)[::-1]
        tails = np.pad(np.cumsum(rows, axis=1), [(0, 0), (1, 0)])  # the mass of the least likely
        likelier[at] = tails[here, width - 1 - ranks[at]] + mass / 2
        sizes = _places(tails[:, 1:], 1 - _BEYOND)
        cuts[at] = width - sizes
        beyond += np.take_along_axis(tails, sizes, axis=1).sum(axis=0)
        under += np.take_along_axis(tails, _places(rows, _UNDER), axis=1).sum(axis=0)

    def from_each(counts: Any) -> Any:
        return np.cumsum(counts[::-1])[::-1]

    seen, seen_rank = (np.bincount(x, minlength=width) for x in (drawn, ranks))
    tops = np.unique(np.geomspace(1, max(width - 1, 1), 128).astype(np.int64) % width)
    edges = np.unique(np.concatenate([tops, width - tops, np.arange(32) * width // 32]) % width)
    families = [
        _Sets(
            from_each(seen_rank)[tops],
            from_each(each_rank)[tops],
            lambda at: f"a value outside the likeliest {tops[at]:,} of its row",
        ),
        _Sets(
            (ranks[:, None] >= cuts).sum(axis=0),
            beyond,
            lambda at: f"a value beyond the top {_BEYOND[at]:g} of its row's probability",
        ),
        _Sets(
            (own[:, None] < _UNDER).sum(axis=0),
            under,
            lambda at: f"a value of probability under {_UNDER[at]:.2g}",
        ),
        _Sets(seen, each, lambda at: f"index {at}"),
        _Sets(
            from_each(seen)[edges],
            from_each(each)[edges],
            lambda at: f"an index of {edges[at]:,} or more",
        ),
        _Sets(seen_rank[:64], each_rank[:64], lambda at: f"the value ranked {at + 1} in its row"),
        _Sets(again[0], again[1], _name_recurrence),
    ]
    return families, by_index - 0.5, likelier - 0.5


def _recurrences(drawn: Integers, start: int, rows: Floats) -> Floats:
    """Hits and chances of the value at each recent place, and then of any value since then."""
    places = start + np.arange(len(rows))[:, None] - np.arange(1, _RECENT + 1)
    recent = drawn[np.maximum(places, 0)]
    order = np.argsort(recent, axis=1, kind="stable")
    is_latest = np.empty(recent.shape, bool)
    is_new = np.diff(np.take_along_axis(recent, order, axis=1), prepend=-1) > 0
    np.put_along_axis(is_latest, order, is_new, axis=1)
    hits = recent == drawn[start : start + len(rows), None]
    both = np.array([hits, np.take_along_axis(rows, recent, axis=1)]) * (places >= 0)
    return np.hstack([both.sum(axis=1), (both * is_latest).sum(axis=1).cumsum(axis=1)])


def _name_recurrence(at: int) -> str:
    if at < _RECENT:
        return f"the same value as {counted(at + 1, 'place')} before"
    return f"one of the last {counted(at + 1 - _RECENT, 'value')}"


def _places(rows: Floats, limits: Floats) -> Integers:
    """In each increasing row, how many entries are under each limit."""
    low, here = np.zeros((len(rows), len(limits)), np.int64), np.arange(len(rows))[:, None]
    for power in reversed(range(rows.shape[1].bit_length())):
        tried = np.minimum(low + 2**power, rows.shape[1])
        low = np.where(rows[here, tried - 1] < limits, tried, low)
    return low


def _sets_part(sets: _Sets, n: int, budget: Budget, terms: Wording) -> Part:
    """Each sum of chances is right to a relative 2^-24, with fewer than 2^28 terms in a row."""
    level = budget.spend(ways=2 * len(sets.hits))
    guess = log_chernoff(sets.hits / n, n, sets.expected / n)
    for at in np.argsort(guess)[:4].tolist():
        hits, expected = int(sets.hits[at]), float(sets.expected[at])
        if is_far_off(hits, n, expected * (1 - 2.0**-24), expected * (1 + 2.0**-24), level):
            return Part([terms.against(sets.name(at), hits, expected)])
    return NO_OBJECTION


def _likeliest_part(outside: _Sets, n: int, budget: Budget, terms: Wording) -> Part:
    """Azuma's inequality, whose limit does not depend on the rows, and so gives a proved power."""
    band = math.sqrt(-math.log(budget.spend(ways=2)) / (2 * n)) + 2.0**-24
    hits, expected = n - int(outside.hits[0]), n - float(outside.expected[0])
    subject = "the likeliest value of its row"

    def account() -> Account:
        resolution = band + math.sqrt(-math.log1p(-POWER) / (2 * n))
        text = (
            f"values of each rank and index came up about as often as they should, and none went "
            f"with an earlier one: for example, {terms.against(subject, hits, expected)}"
        )
        caught = (
            f"the chance of {subject} being too high, or too low, by {upper_bound(resolution)} on "
            "average"
        )
        return Account(text, caught=[caught] * (resolution < 1))

    objections = [terms.against(subject, hits, expected)] * (abs(hits - expected) >= band * n)
    return Part(objections, max(expected, n - expected) >= band * n, account)


def _lags_part(scores: Floats, budget: Budget) -> Part:
    """Whether the random numbers behind two samples go together.

    A score is the mean of a centred uniform, given the sample that it would yield. By Jensen's
    inequality E exp(t·score) is at most the uniform's, and so at most exp(t²/24).
    """
    level, n = budget.spend(ways=4), len(scores)
    if n < 8 or (sums := guesses.lagged_sums(scores)) is None:
        return NO_OBJECTION
    lags = np.arange(1.0, n)
    needed = -np.log(level * np.maximum(1 / n, 1 / (lags * (lags + 1))))
    lag = 1 + int(np.argmax(sums**2 / ((n - lags) * needed)))
    earlier, later = scores[:-lag], scores[lag:]
    stake = math.sqrt(2 * needed[lag - 1] * 144 / len(later))
    total = float(np.sum(earlier * later))
    margin = len(later) * (stake + stake**2) * (ROUNDING + 2.0**-32)
    if stake * abs(total) - stake**2 * np.sum(earlier**2) / 24 - margin < needed[lag - 1]:
        return NO_OBJECTION
    fault = f"the random numbers behind {apart('samples', lag)} go together"
    return Part([f"{fault}; are they reused, or is a seed shared?"])
