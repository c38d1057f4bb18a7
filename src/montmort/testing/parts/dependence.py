"""Checks on the order of a stream, and on how two streams go together.

Each guesses where to look, and then applies a bound from `statistics.orders`. Each returns its
objection in words, or None.
"""

import math
from typing import Any

import numpy as np

from montmort.testing.parts.results import NO_OBJECTION, Account, Part
from montmort.testing.samples.stream import CLASSES, Codes, Stream
from montmort.testing.statistics import guesses, orders
from montmort.testing.statistics.bounds import Floats
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.dispersion import log_association
from montmort.text import counted

HEAD = 2**17  # samples that are searched for the rarer kinds of dependence
RESEEDED = "is the generator seeded again, or do the workers share a seed?"
_TABLED = 2**20
_MAX_CELLS = 4096
_SEGMENTS = 32


def order_part(stream: Stream, budget: Budget, things: str = "samples") -> Part:
    """If every order of the samples is equally likely, an objection stays within the budget."""
    if stream.distinct == 1 or stream.n < 8:
        return NO_OBJECTION
    if stream.is_sorted:
        return sorted_part(things)
    fault = dependence(stream, budget, things)
    text = "their order showed no correlation at any lag, and no repeats, odd batches or drift"
    return Part([fault] if fault else [], False, lambda: Account(text, {"order_tested": True}))


def sorted_part(things: str) -> Part:
    note = f"the {things} are sorted, so they were tested as counts, and not for dependence"
    return Part.note(note, order_tested=False)


def dependence(stream: Stream, budget: Budget, things: str) -> str | None:
    """The first objection. The checks that best name a cause come first."""
    return (
        _lagged(stream, budget.part(0.35), things)
        or _copied(stream, budget.part(0.15), things)
        or _equal(stream, budget.part(0.15), things)
        or _predictable(stream, budget.part(0.15), things)
        or _drifting(stream, budget.part(0.1), things)
        or _batched(stream, budget.part(0.1), things)
    )


def features(stream: Stream) -> dict[str, tuple[float, Codes]]:
    """Three codings, by the words that go before "the samples", each with a share of the budget."""
    return {
        "": (0.8, stream.codes),
        "the distances from the median of ": (0.1, stream.spreads(HEAD)),
        "the lowest bits of ": (0.1, stream.low_digits(HEAD) & np.uint8(1)),
    }


def correlated_lag(
    source: Codes, target: Codes, lags: Any, sums: Floats, budget: Budget
) -> tuple[int, float] | None:
    """A lag at which target[i + lag] goes with source[i], and the correlation there.

    `sums` guesses the sum of the centred products at each of `lags`. Half the budget goes evenly
    to all lags, and half to the short ones, since 1/((k + 1)(k + 2)) sums to 1.
    """
    level, spread = budget.spend(ways=4), float(source.std() * target.std())
    pairs = np.minimum(len(source), len(target) - lags) - np.maximum(-lags, 0)
    scores = abs(sums) / (spread * np.sqrt(pairs))
    if not len(suspects := np.flatnonzero(scores**2 > -math.log(level))):
        return None
    sides, nearness = (1, lags[suspects] - 1.0) if lags[0] > 0 else (2, abs(lags[suspects]) * 1.0)
    levels = level * np.maximum(1 / len(lags), 1 / (sides * (nearness + 1) * (nearness + 2)))
    hints = source - source.mean()
    boldest = orders.stake_for(hints, target, 1, 1e-300) * abs(sums[suspects]) / scores[suspects]
    for best in _most_promising(scores[suspects], -np.log(levels), boldest):
        at, its_level = suspects[best], float(levels[best])
        lag, size = int(lags[at]), int(pairs[at])
        stake = math.copysign(orders.stake_for(hints, target, size, its_level), sums[at])
        known = hints[max(-lag, 0) :][:size]
        if orders.log_correlation(known, target, max(lag, 0), stake) >= -math.log(its_level):
            return lag, float(np.clip(sums[at] / (spread * size), -1, 1))
    return None


def _most_promising(scores: Floats, needed: Floats, boldest: Floats) -> list[int]:
    """The two lags whose bets seem to pay best, if they may pay enough."""
    stakes = np.minimum(np.sqrt(2 * needed), boldest)
    surplus = stakes * scores - stakes**2 / 2 - needed * 0.7
    return [best for best in np.argsort(-surplus)[:2] if surplus[best] > 0]


def is_associated(rows: Any, columns: Codes, budget: Budget) -> bool:
    """Whether each of the columns, a code, goes with its row, which is known before it is drawn."""
    width = int(columns.max()) + 1
    cells = np.bincount(rows.astype(np.intp) * width + columns)
    return _is_associated(np.pad(cells, (0, -len(cells) % width)).reshape(-1, width), budget)


def _is_associated(table: Any, budget: Budget, depth: int = 0) -> bool:
    level = budget.spend()
    return guesses.is_uneven(table) and log_association(table, depth=depth) >= -math.log(level)


def coarse(codes: Codes) -> Codes:
    """At most four classes."""
    return codes * np.uint8(4) // np.uint8(max(int(codes.max()) + 1, 4))


def matching_stretch(first: Any, second: Any) -> int:
    """For how long two arrays run alike."""
    size = min(len(first), len(second))
    return int(np.append(first[:size] != second[:size], True).argmax())


def apart(things: str, lag: int) -> str:
    return f"neighbouring {things}" if lag == 1 else f"{things} {lag:,} apart"


def _lagged(stream: Stream, budget: Budget, things: str) -> str | None:
    for words, (share, codes) in features(stream).items():
        part = budget.part(share)
        if not np.ptp(codes) or (sums := guesses.lagged_sums(codes)) is None:
            continue
        if found := correlated_lag(codes, codes, np.arange(1, len(codes)), sums, part):
            lag, size = found
            return _repetition(stream, lag, things) or (
                f"{words}{apart(things, lag)} have a correlation of {size:.2g}, so they are not "
                "independent; is the generator's state carried over, or shared?"
            )
    return None


def _repetition(stream: Stream, lag: int, things: str) -> str | None:
    """The cause of a dependence at this lag, if it is plain repetition."""
    keys = stream.keys
    if 10 * lag < 9 * stream.n and np.array_equal(keys[lag:], keys[:-lag]):
        divisors = 1 + np.flatnonzero(lag % np.arange(1, lag + 1) == 0)
        periods = (d for d in divisors.tolist() if np.array_equal(keys[d : d + lag], keys[:lag]))
        return f"the {things} start again after {next(periods, lag):,}; {RESEEDED}"
    batches = keys[: stream.n // lag * lag].reshape(-1, lag)
    changes = 1 + np.flatnonzero((batches[1:] != batches[:-1]).any(axis=1))
    if len(changes) > 2 and (times := int(np.gcd.reduce(changes))) > 1:
        which = f"batch of {lag:,}" if lag > 1 else f"one of the {things}"
        return f"each {which} appears {times} times; do the workers share a seed?"
    return None


def _copied(stream: Stream, budget: Budget, things: str) -> str | None:
    level, keys = budget.spend(ways=math.comb(stream.n, 2)), stream.keys
    if not stream.tie_rate:
        return None
    for first, second in guesses.repeated_windows(keys, stream.tie_rate):
        back = matching_stretch(keys[:first][::-1], keys[:second][::-1])
        first, second = first - back, second - back
        size = matching_stretch(keys[first:], keys[second:])
        copies = stream.counts_of(keys[first : first + min(size, HEAD)]) - 1.0
        if orders.log_copy(copies, stream.n) >= -math.log(level):
            return _repetition(stream, second - first, things) or (
                f"the {size:,} {things} from position {second:,} repeat those from position "
                f"{first:,}; is a seed or a generator's state used twice?"
            )
    return None


def _equal(stream: Stream, budget: Budget, things: str) -> str | None:
    """Too many or too few equal neighbours, or too many equal samples at some other distance."""
    checks = [(1, budget.spend(1 / 2, ways=2))]
    level = budget.spend(1 / 2, ways=stream.n)
    if 0 < stream.tie_rate < 0.05:
        gap = guesses.commonest_gap(stream.keys[: HEAD // 4], stream.tie_rate)
        checks += [(gap, level)] * (gap > 1)
    for lag, level in checks:
        pairs, hits = stream.n - lag, int(np.count_nonzero(stream.keys[lag:] == stream.keys[:-lag]))
        usual = pairs * stream.tie_rate
        side = 1 if hits > usual or lag > 1 else -1
        if orders.log_excess(hits, pairs, usual, side) < -0.7 * math.log(level):
            continue
        expected = orders.expected_matches(stream.ranks[:-lag], stream.ranks, lag)
        if orders.log_excess(hits, pairs, expected, side) >= -math.log(level):
            cause = "is a value sometimes reused?" if side > 0 else "are repeats avoided?"
            return _repetition(stream, lag, things) or (
                f"{apart(things, lag)} were equal {counted(hits, 'time')}, and about "
                f"{usual:,.0f} were expected; {cause}"
            )
    return None


def _predictable(stream: Stream, budget: Budget, things: str) -> str | None:
    """Tables of each code against the few before it, which show dependence of any shape."""
    codes = stream.codes[:_TABLED]
    codings = [("", codes)]
    if codes.max() >= 4:
        codings.append(("", coarse(codes[:HEAD])))
    if stream.distinct > CLASSES:
        codings.append(("the lowest bits of ", stream.low_digits(HEAD)))
    for words, codes in codings:
        part, base = budget.part(1 / 3), max(int(codes.max()) + 1, 2)
        longest = max(int(math.log(min(_MAX_CELLS, len(codes)) + 0.5, base)) - 1, 1)
        windows = codes[: len(codes) - longest].astype(np.uint16)
        for step in range(1, longest + 1):
            windows = windows * np.uint16(base) + codes[step : step + len(windows)]
        cells = np.bincount(windows, minlength=base ** (longest + 1))
        for depth in range(1, longest + 1):
            table = cells.reshape(-1, base**depth, base).sum(axis=0)
            if _is_associated(table, part.part(1 / longest), depth):
                before = "one" if depth == 1 else depth
                return (
                    f"{words}each of the {things} can partly be foretold from the {before} before "
                    "it; is the generator too simple, or seeded again for each?"
                )
    return None


def _drifting(stream: Stream, budget: Budget, things: str) -> str | None:
    codes = coarse(stream.codes[:: -(-stream.n // _TABLED)])
    for segments in (2, _SEGMENTS):
        table = np.array(
            [np.bincount(piece, minlength=4) for piece in np.array_split(codes, segments)]
        )
        if _is_associated(table, budget.part(1 / 2)):
            return (
                f"the law of the {things} changes from one part of the run to another; are they "
                "partly sorted, or does the sampler drift?"
            )
    return None


def _batched(stream: Stream, budget: Budget, things: str) -> str | None:
    """A slight tie among all of a batch shows at no one lag, but it does in the batch's total."""
    level, head = budget.spend(ways=2 * len(guesses.BATCH_SIZES)), stream.codes[:HEAD]
    is_high = head > head.max() // 2
    size, even = guesses.odd_batch_size(is_high)
    if not size:
        return None
    highs = is_high[: len(head) // size * size].reshape(-1, size).sum(axis=1)
    if log_association(np.column_stack([highs, size - highs]), even=even) < -math.log(level):
        return None
    if even:
        return f"batches of {size:,} {things} are too alike; is each one balanced or normalised?"
    return f"batches of {size:,} {things} differ too much; does each share one random number?"
