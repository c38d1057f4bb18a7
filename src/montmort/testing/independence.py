"""Test that streams of samples are independent of each other, without knowing their laws."""

import math
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.parameters import Number
from montmort.testing.parts import dependence
from montmort.testing.parts.results import Account, Part, SampleEvidence, assertion
from montmort.testing.samples.labels import as_numbers, has_labels
from montmort.testing.samples.stream import CLASSES, Codes, Stream
from montmort.testing.samples.tally import Samples, tally
from montmort.testing.statistics import guesses, orders
from montmort.testing.statistics.bounds import Integers
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.dispersion import log_shared
from montmort.text import counted

MAX_STREAMS = 256
_HEAD = 2**14
_FEW = 10  # of so many streams, every three are tested together


def are_independent(*streams: Samples, alpha: Number = ALPHA) -> SampleEvidence:
    """Evidence that each stream is independent draws, and is independent of the other streams.

    If so, it fails with chance at most `alpha`. The `streams` are two or more sequences of numbers
    or labels, each in the order of drawing. Their laws and their lengths may differ.

    >>> import numpy as np
    >>> a, b = np.random.default_rng(1).random((2, 1000))
    >>> mm.testing.are_independent(a, b).passed
    True
    >>> mm.testing.are_independent(a[5:], a[:-5]).objections
    ['stream 1 is stream 0 moved along by 5 places; do they share a seed?']
    """
    budget = Budget(chance("alpha", alpha))
    if len(streams) < 2:
        raise InvalidArgument("give two or more streams, each as an argument of its own")
    if len(streams) > MAX_STREAMS:
        raise LimitExceeded(f"there are {len(streams):,} streams; the limit is {MAX_STREAMS}")
    given = [list(each) if isinstance(each, Iterator) else each for each in streams]
    read = [_stream(each, f"stream {number}") for number, each in enumerate(given)]
    # Labels and other objects are numbered within each stream, so their numbers do not compare.
    plain = [
        not has_labels(x) and y.samples.dtype != object for x, y in zip(given, read, strict=True)
    ]
    pairs = list(combinations(range(len(read)), 2))
    fault = None
    for number, stream in enumerate(read):
        own = budget.part(0.1 / len(read))
        if not fault and stream.n >= 8:
            fault = dependence.dependence(stream, own, f"samples of stream {number}")
    for first, second in pairs:
        fault = fault or _between(read, first, second, budget.part(0.75 / len(pairs)))
    fault = fault or _shared_stretch(read, budget.part(0.05)) or _jointly(read, budget.part(0.05))
    for first, second in pairs:
        if plain[first] and plain[second]:
            fault = fault or _shared_values(read, first, second, budget.part(0.05 / len(pairs)))

    # The least telling stream, cut to the shortest length, against a copy of itself.
    lengths = sorted({each.n for each in read})
    heads, trial = (min(lengths[0], 2**12), lengths[0]), 0.75 * budget.alpha / len(pairs)
    could_fail = bool(fault) or all(
        any(_sees_a_copy(each.codes[:head], trial) for head in heads) for each in read
    )
    span = f"{lengths[0]:,} to " * (len(lengths) > 1) + counted(lengths[-1], "sample")
    text = (
        f"in {len(read)} streams of {span}, none went with another or with itself at any lag, and "
        "none shared a stretch or too many values. Had any been a copy of another, the test would "
        "have failed"
    )
    part = Part([fault] if fault else [], could_fail, lambda: Account(text))
    claimed = f"the {len(read)} streams are independent"
    return SampleEvidence(claimed, [part], sum(each.n for each in read), budget.alpha)


assert_independent = assertion(
    "assert_independent",
    are_independent,
    """
    >>> import numpy as np
    >>> mm.testing.assert_independent(*(np.random.default_rng(7).random(100) for _ in range(2)))
    Traceback (most recent call last):
    AssertionError: It is not so that the 2 streams are independent:...
    """,
)


def _stream(samples: Samples, name: str) -> Stream:
    array = as_numbers(samples, name)
    stream = Stream(array, tally(array, name))
    if stream.distinct == 1:
        raise InvalidArgument(f"{name} holds one value only, so the test could not have failed")
    return stream


def _sees_a_copy(codes: Codes, alpha: float) -> bool:
    """Whether the first check of `_between` would object, with these codes on both sides."""
    return bool(_crossed(codes, codes, Budget(alpha).part(0.5 * 0.8)))


def _crossed(source: Codes, target: Codes, budget: Budget) -> tuple[int, float] | None:
    if not (np.ptp(source) and np.ptp(target)):
        return None
    sums = guesses.crossed_sums(guesses.centred(source), guesses.centred(target))
    return dependence.correlated_lag(
        source, target, np.arange(1 - len(source), len(target)), sums, budget
    )


def _between(streams: list[Stream], first: int, second: int, budget: Budget) -> str | None:
    """Given the first stream and the second's values, every order of the second is as likely."""
    a, b, lagged = streams[first], streams[second], budget.part(0.5)
    which = f"streams {first} and {second}"
    theirs = dependence.features(b)
    for words, (share, source) in dependence.features(a).items():
        if found := _crossed(source, theirs[words][1], lagged.part(share)):
            lag, size = found
            left, right = a.keys[max(-lag, 0) :], b.keys[max(lag, 0) :]
            if dependence.matching_stretch(left, right) == min(len(left), len(right)):
                moved = f" moved along by {counted(abs(lag), 'place')}" if lag else " again"
                return f"stream {second} is stream {first}{moved}; do they share a seed?"
            where = f", {counted(abs(lag), 'place')} apart" if lag else ""
            return (
                f"{words}{which} have a correlation of {size:.2g}{where}; are their seeds related?"
            )

    n = min(a.n, b.n)
    codings = [
        (a.codes[:n], b.codes[:n]),
        (dependence.coarse(a.codes[:n]), dependence.coarse(b.codes[:n])),
    ]
    if min(a.distinct, b.distinct) > CLASSES:
        codings.append((a.low_digits(n), b.low_digits(n)))
    if any(dependence.is_associated(*pair, budget.part(0.1)) for pair in codings):
        return (
            f"a sample of stream {second} can partly be foretold from the one beside it in stream "
            f"{first}; are their seeds related?"
        )

    # From one seed, NumPy makes two small integers or float32s of the bits of each double.
    for (fast, slow), start in product([(a, b), (b, a)], (0, 1)):
        halved = fast.codes[start : 2 * min(slow.n, _HEAD) : 2]
        if dependence.is_associated(halved, slow.codes[: len(halved)], budget.part(0.025)):
            return f"every other sample of one of {which} goes with the other; is a seed shared?"

    level, hits = budget.spend(0.1, ways=2), int(np.count_nonzero(a.keys[:n] == b.keys[:n]))
    in_a, in_b = _in_common(a, b)
    usual = float(in_a / a.n @ (in_b / b.n)) * n
    side = 1 if hits > usual else -1
    if orders.log_excess(hits, n, usual, side) >= -0.7 * math.log(level):
        ranks = np.unique(np.concatenate([a.keys[:n], b.keys]), return_inverse=True)[1]
        expected = orders.expected_matches(ranks[:n], ranks[n:], 0)
        hits = int(np.count_nonzero(ranks[:n] == ranks[n : 2 * n]))
        if orders.log_excess(hits, n, expected, side) >= -math.log(level):
            return (
                f"{which} were equal in {counted(hits, 'place')}, and about {usual:,.0f} were "
                "expected"
            )
    return None


def _jointly(streams: list[Stream], budget: Budget) -> str | None:
    """Streams may be independent in pairs and not in threes, as when one is the others' sum."""
    triples = [(at, at + 1, at + 2) for at in range(len(streams) - 2)]
    if len(streams) <= _FEW:
        triples = list(combinations(range(len(streams)), 3))
    for i, j, k in triples:
        n = min(_HEAD, *(streams[at].n for at in (i, j, k)))
        a, b, c = (dependence.coarse(streams[at].codes[:n]) for at in (i, j, k))
        if dependence.is_associated(4 * a + b, c, budget.part(1 / len(triples))):
            return f"stream {k} can partly be foretold from streams {i} and {j} together"
    return None


def _in_common(a: Stream, b: Stream) -> tuple[Integers, Integers]:
    """How often each stream holds each value that both do."""
    at = np.searchsorted(b.found.values[:-1], a.found.values)
    shared = b.found.values[at] == a.found.values
    return a.found.counts[shared], b.found.counts[at[shared]]


def _shared_values(streams: list[Stream], first: int, second: int, budget: Budget) -> str | None:
    """Values that are too rare to come twice in one stream, and yet are in both, in any order."""
    a, b = streams[first], streams[second]
    if a.found.values.dtype != b.found.values.dtype:
        return None
    in_a, in_b = _in_common(a, b)
    once = np.count_nonzero((in_a == 1) & (in_b == 1))
    often = sum(np.count_nonzero(each.found.counts > 1) for each in (a, b))
    if log_shared(int(once), int(often), a.n, b.n) < -math.log(budget.spend()):
        return None
    return (
        f"streams {first} and {second} have {len(in_a):,} values in common, far more than either "
        "repeats; do they share a seed, or overlap?"
    )


def _shared_stretch(streams: list[Stream], budget: Budget) -> str | None:
    """A short overlap, as when one stream begins where another is about to end."""
    keys = np.concatenate([each.keys for each in streams])
    level = budget.spend(ways=math.comb(len(keys), 2))
    starts = np.cumsum([0] + [each.n for each in streams])
    for places in guesses.repeated_windows(keys, max(each.tie_rate for each in streams)):
        first, second = (np.searchsorted(starts, places, side="right") - 1).tolist()
        a, b = (keys[starts[each] : starts[each + 1]] for each in (first, second))
        i, j = places[0] - starts[first], places[1] - starts[second]
        size = dependence.matching_stretch(a[i:], b[j:])
        values, counts = np.unique(b, return_counts=True)
        copies = counts[np.searchsorted(values, b[j : j + size])].astype(float)
        if first != second and orders.log_copy(copies, len(b)) >= -math.log(level):
            return (
                f"{size:,} samples of stream {second}, from position {j:,}, repeat those of stream "
                f"{first} from position {i:,}; do they overlap?"
            )
    return None
