"""Raw random bits, and exactly uniform whole numbers and exact coins made from them."""

from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from montmort.errors import LimitExceeded
from montmort.parameters import Number, count

Array: TypeAlias = NDArray[Any]

MAX_RANGE = 2**63 - 1
_HANDFUL = 2**16  # words of coins tossed at a time, so that the scratch arrays stay small


def addressable(name: str, value: Number, minimum: int = 0) -> int:
    """A count small enough to draw from."""
    number = count(name, value, minimum)
    if number > MAX_RANGE:
        raise LimitExceeded(f"{name} is {number}; a simulation's limit is {MAX_RANGE}")
    return number


def words(rng: np.random.Generator, size: int, dtype: DTypeLike) -> Array:
    """Integers whose every bit is random. The generator must give 64 bits at a time."""
    raw = rng.bit_generator.random_raw(-(-size * np.dtype(dtype).itemsize // 8))
    return raw.view(dtype)[:size]


def set_bits(values: Array) -> Array:
    """How many bits of each unsigned integer are 1."""
    if hasattr(np, "bitwise_count"):
        return np.asarray(np.bitwise_count(values))
    # Before NumPy 2: add the bits in pairs, fours and eights, and then the bytes in the top one.
    word, ones = values.dtype.type, 256**values.itemsize // 255
    values = values - ((values >> word(1)) & word(0x55 * ones))
    values -= word(3) * ((values >> word(2)) & word(0x33 * ones))  # 4a + b becomes a + b.
    values += values >> word(4)
    values &= word(0x0F * ones)
    values *= word(ones)
    values >>= word(8 * values.itemsize - 8)
    return np.asarray(values, np.uint8)


def below(rng: np.random.Generator, size: int, bound: int) -> Array:
    """Exactly uniform numbers from 0 to `bound` - 1, in a narrow unsigned type.

    Division gives each number the same count of words. The few words left over are redrawn.
    """
    dtype = np.min_scalar_type(min(16 * bound, MAX_RANGE))
    values = words(rng, size, dtype)
    values //= min(256**dtype.itemsize // bound, 256**dtype.itemsize - 1)
    (spare,) = (values >= bound).nonzero()
    if spare.size:
        values[spare] = rng.integers(bound, size=spare.size)
    return values


def toss(rng: np.random.Generator, coins: Array, p: Fraction) -> Array:
    """Toss a coin for each set bit of `coins`, and keep the bits of those that land heads.

    A coin is heads if a uniform number lies below p. Its binary digits are drawn until one differs
    from p's, so p is never rounded.
    """
    heads = coins.flatten()
    for first in range(0, heads.size, _HANDFUL):
        _toss_in_place(rng, heads[first : first + _HANDFUL], p)
    return heads.reshape(coins.shape)


def _toss_in_place(rng: np.random.Generator, coins: Array, p: Fraction) -> None:
    undecided = coins.copy()
    coins.fill(0)
    remainder = p.numerator
    for _ in range(8):
        if remainder == 0:
            break
        differs = words(rng, coins.size, coins.dtype)
        differs &= undecided
        undecided ^= differs
        remainder *= 2
        if remainder >= p.denominator:
            remainder -= p.denominator
            coins |= differs
    (left,) = (undecided != 0).nonzero()
    if remainder and left.size:
        coins[left] |= toss(rng, undecided[left], Fraction(remainder, p.denominator))


def by_trial(values: Array, trials: int) -> Array:
    """Independent values as a row for each trial, the longer side contiguous for NumPy's loops."""
    return values.reshape(trials, -1, order="C" if values.size > trials**2 else "F")


def count_true(rows: Array) -> Array:
    """The number of true entries in each row."""
    if rows.shape[1] >= 4096:
        return np.array([np.count_nonzero(row) for row in rows])
    counts: Array = rows.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(rows.shape[1]))
    return counts.astype(np.int64)
