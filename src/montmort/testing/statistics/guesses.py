"""Quick searches for where a sequence may be dependent. Nothing here is trusted.

A guess only says which of many checks are worth making. The false-alarm rate is shared among all
the checks that could have been made, so a bad guess can cost power, and never raises an alarm.
"""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy import fft

from montmort.testing.statistics.bounds import Floats, Integers

_IN_FULL = 2**20  # a longer sequence is screened before all its lags are computed
_FOLD = 2**18
_NEAR = 2**12
_SUSPECT = 5.8  # standard deviations, which one of 2^18 lags reaches about once in 500 runs
_ANCHORS = 2**17
_MAX_WORDS = 64
_BATCHES = 256

BATCH_SIZES = np.unique([*range(2, 256), *range(256, 4097, 32), *range(300, 4001, 50)])
ODD = np.uint64(0x9E3779B97F4A7C15)


def centred(codes: Any) -> Any:
    return np.subtract(codes, np.float32(codes.mean()), dtype=np.float32)


def lagged_sums(values: Any) -> Floats | None:
    """The sum of the centred products at each lag from 1, or None if all look ordinary."""
    n = len(values)
    if n > _IN_FULL and not _is_suspect(values):
        return None
    return _around_a_circle(centred(values), fft.next_fast_len(2 * n, real=True))[1:n]


def crossed_sums(first: Any, second: Any) -> Floats:
    """The sum of first[i]·second[i + lag] for each lag from 1 - len(first) up."""
    size = fft.next_fast_len(len(first) + len(second), real=True)
    sums = fft.irfft(fft.rfft(first[::-1], size) * fft.rfft(second, size), size)
    return np.asarray(sums[: len(first) + len(second) - 1], float)


def _is_suspect(values: Any) -> bool:
    """Short blocks show the near lags. Folding the sequence keeps a long lag's remainder."""
    rows = values[: len(values) // _FOLD * _FOLD].reshape(-1, _FOLD)
    folded = rows.sum(axis=0, dtype=np.float32)
    mean = folded.mean() / np.float32(len(rows))
    near = sum(
        _around_a_circle((row.astype(np.float32) - mean).reshape(-1, _NEAR), _NEAR) for row in rows
    )
    both: list[tuple[Any, int]] = [
        (near, rows.size),
        (_around_a_circle(centred(folded), _FOLD), _FOLD),
    ]
    return any(
        abs(sums[1 : len(sums) // 2]).max() * math.sqrt(n) > _SUSPECT * sums[0] for sums, n in both
    )


def _around_a_circle(rows: Any, size: int) -> Floats:
    parts = fft.rfft(np.atleast_2d(rows), size).view(np.float32)
    power = np.einsum("ij,ij->j", parts, parts)
    return np.asarray(fft.irfft(power[::2] + power[1::2], size), float)


def commonest_gap(keys: Any, tie_rate: float) -> int:
    """The distance from a value to its next sighting that is most in excess, or 0."""
    order = np.argsort(keys, kind="stable")
    gaps = np.bincount(np.diff(order)[keys[order[1:]] == keys[order[:-1]]], minlength=2)
    expected = len(keys) * tie_rate * (1 - tie_rate) ** np.arange(-1.0, len(gaps) - 1)
    excess = np.sqrt(gaps) - np.sqrt(expected)
    return int(excess.argmax()) if excess.max() > 1.9 else 0


def repeated_windows(keys: Any, tie_rate: float) -> list[tuple[int, int]]:
    """A few pairs of places, at different distances, from which the keys seem to run alike."""
    n, entropy = len(keys), -math.log(max(tie_rate, 1 / 256))
    words = math.ceil((2 * math.log(n) + 4) / (8 * max(entropy, 1e-9)))
    if words > _MAX_WORDS or 8 * words >= n:
        return []
    symbols = _bytes(keys, tie_rate)
    places = _anchors(symbols[: n - 8 * words + 8])
    eights = as_strided(symbols[:8].view(np.uint64), (n - 7,), (1,))
    hashes = np.zeros(len(places), np.uint64)
    for word in range(words):
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ eights[places + 8 * word]) * ODD
    if np.all(np.diff(np.sort(hashes))):
        return []
    order = np.argsort(hashes, kind="stable")
    same = np.flatnonzero(np.diff(hashes[order]) == 0)
    first, distances = places[order[same]], np.diff(places[order])[same]
    likeliest = Counter(distances.tolist()).most_common(3)
    return [(at := int(first[distances == gap].min()), at + gap) for gap, _ in likeliest]


def odd_batch_size(bits: Any) -> tuple[int, bool]:
    """The size of batch whose sums vary most oddly, or 0, and whether they vary too little."""
    sizes = BATCH_SIZES[: np.searchsorted(BATCH_SIZES, len(bits) // 4)]
    if not len(sizes) or not 0 < (share := bits.mean()) < 1:
        return 0, False
    batches = np.minimum(len(bits) // sizes, _BATCHES)
    ends = sizes[:, None] * np.minimum(np.arange(batches[0] + 1), batches[:, None])
    sums = np.diff(np.append(0, np.cumsum(bits - share))[ends])
    ratios = np.einsum("ij,ij->i", sums, sums) / (batches * sizes * share * (1 - share))
    oddness = batches / 2 * (ratios - 1 - np.log(np.maximum(ratios, 1 / sizes)))
    at = oddness.argmax()
    return int(sizes[at]) * bool(oddness[at] > 8), bool(ratios[at] < 1)


def mixed(numbers: Any) -> Any:
    """A hash of each whole number."""
    bits = (numbers.astype(np.uint64) + np.uint64(1)) * ODD
    return (bits ^ bits >> np.uint64(31)) * ODD


def _bytes(keys: Any, tie_rate: float) -> Any:
    if keys.dtype.kind in "iu" and (tie_rate > 1 / 64 and np.ptp(keys[:4096]) < 256):
        return keys.astype(np.uint8)
    symbols = np.empty(len(keys), np.uint8)
    for start in range(0, len(keys), _ANCHORS):
        block = keys[start : start + _ANCHORS]
        bits = block.astype(np.float64 if block.dtype.kind == "f" else np.int64).view(np.uint64)
        bits *= ODD
        bits >>= np.uint64(56)
        symbols[start : start + _ANCHORS] = bits
    return symbols


def _anchors(symbols: Any) -> Integers:
    """Places chosen by the eight symbols there, so that a copy has them where its source does."""
    if len(symbols) <= _ANCHORS:
        return np.arange(len(symbols) - 7)
    for shift, factor in [(1, 167), (2, 59), (4, 211)]:
        symbols = symbols[:-shift] * np.uint8(factor) + symbols[shift:]
    symbols -= np.uint8(1)
    limit = np.quantile(symbols[: 2**14], _ANCHORS / 2 / len(symbols), method="lower")
    return np.flatnonzero(symbols <= limit)[: 2 * _ANCHORS]


def is_uneven(table: Any) -> bool:
    """Whether Pearson's statistic for a table of counts is above its usual range."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    filled = expected > 0
    rows, columns = (np.count_nonzero(filled.any(axis=axis)) for axis in (1, 0))
    degrees = (rows - 1) * (columns - 1)
    pearson = np.sum((table - expected)[filled] ** 2 / expected[filled])
    return bool(degrees and pearson > degrees + 3 * math.sqrt(2 * degrees))
