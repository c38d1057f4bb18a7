"""Toss coins, every one of them, as the bits of words."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from montmort.parameters import Number, count, out_of_range, probability
from montmort.simulate.engine.bits import Array, by_trial, set_bits, toss
from montmort.simulate.engine.blocks import BLOCK_STEPS, Experiment, pieces
from montmort.simulate.engine.simulation import Simulation

_ESTIMATES = np.dtype([("rows", np.int64), ("product", np.float64)])


@Simulation
def heads(n: Number, p: Number) -> Experiment:
    """The heads among `n` tosses of a coin that lands heads with chance `p`.

    `trials`, `rng` and `executor` are as for every simulation.

    >>> round(float(mm.simulate.heads(n=30, p="1/3", trials=5000, rng=1).mean()))
    10
    """
    n = count("n", n)
    return Experiment(partial(_heads, n, probability("p", p)), steps=_words(n))


@Simulation
def worst_of(hypotheses: Number, n: Number, p: Number) -> Experiment:
    """The largest deviation from n·p, in votes, among `hypotheses` independent polls.

    Each has `n` voters, who say yes with chance `p`, and n·p must be whole. `trials`, `rng` and
    `executor` are as for every simulation.

    >>> list(mm.simulate.worst_of.counts(hypotheses=2, n=4, p=0.5, trials=500, rng=1))
    [0, 1, 2]
    """
    hypotheses, n, p = count("hypotheses", hypotheses, 1), count("n", n), probability("p", p)
    if (n * p).denominator != 1:
        raise out_of_range("n·p", n * p, "a whole number")
    return Experiment(partial(_worst_of, hypotheses, n, p), steps=hypotheses * _words(n))


@Simulation
def votes(voters: Number, p: Number, copying: Number = 0, leader: Number = "1/2") -> Experiment:
    """The right votes among `voters` voters, who copy a leader or else are right with chance `p`.

    A voter copies with chance `copying`, and the leader is right with chance `leader`. `trials`,
    `rng` and `executor` are as for every simulation.

    >>> list(mm.simulate.votes.counts(voters=9, p=0.6, copying=1, trials=500, rng=1))
    [0, 9]
    """
    voters = count("voters", voters)
    chances = probability("p", p), probability("copying", copying), probability("leader", leader)
    return Experiment(partial(_votes, voters, *chances), steps=2 * _words(voters))


@Simulation
def all_heads(coins: Number, n: Number, p: Number) -> Experiment:
    """Two estimates of the chance that all of `coins` coins land heads, from `n` rows of tosses.

    Each coin lands heads with chance `p`. The field "rows" counts the rows of heads alone, and
    "product" multiplies each coin's heads / n. `trials`, `rng` and `executor` are as for every
    simulation.

    >>> mm.simulate.all_heads(coins=3, n=100, p=0.5, trials=10, rng=1).dtype.names
    ('rows', 'product')
    """
    coins, n = count("coins", coins, 1), count("n", n, 1)
    perform = partial(_all_heads, coins, n, probability("p", p))
    return Experiment(perform, steps=coins * _words(n), dtype=_ESTIMATES)


def _heads(n: int, p: Fraction, rng: np.random.Generator, trials: int) -> Array:
    total = np.zeros(trials, np.int64)
    for coins in _purses(n, trials):
        total += _count(toss(rng, coins, p))
    return total


def _worst_of(hypotheses: int, n: int, p: Fraction, rng: np.random.Generator, trials: int) -> Array:
    worst = np.zeros(trials, np.int64)
    for polls in pieces(hypotheses, max(BLOCK_STEPS // _words(n), 1)):
        deviations = np.abs(_heads(n, p, rng, trials * polls) - int(n * p))
        worst = np.maximum(worst, by_trial(deviations, trials).max(axis=1))
    return worst


def _votes(
    voters: int,
    p: Fraction,
    copying: Fraction,
    leader: Fraction,
    rng: np.random.Generator,
    trials: int,
) -> Array:
    leader_is_right, right = _heads(1, leader, rng, trials), np.zeros(trials, np.int64)
    for everyone in _purses(voters, trials):
        copiers = toss(rng, everyone, copying)
        right += leader_is_right * _count(copiers) + _count(toss(rng, everyone ^ copiers, p))
    return right


def _all_heads(coins: int, n: int, p: Fraction, rng: np.random.Generator, trials: int) -> Array:
    estimates, heads = np.zeros(trials, _ESTIMATES), np.zeros((coins, trials), np.int64)
    for purse in _purses(n, coins * trials):
        tosses = toss(rng, purse, p).reshape(-1, coins, trials)
        estimates["rows"] += _count(np.bitwise_and.reduce(tosses, axis=1))
        heads += _count(tosses)
    estimates["product"] = (heads / n).prod(axis=0)
    return estimates


def _purses(n: int, columns: int) -> Iterator[Array]:
    """Columns of `n` coins each, as set bits, a few rows of words at a time."""
    for size in pieces(n, 64 * max(BLOCK_STEPS // columns, 1)):
        word = 2 ** min(size, 64) - 1
        column = np.full((_words(size), 1), word, np.min_scalar_type(word))
        column[-1] = 2 ** (size % 64 or 64) - 1
        yield np.broadcast_to(column, (len(column), columns))


def _count(coins: Array) -> Array:
    ones: Array = set_bits(coins).sum(axis=0, dtype=np.uint32)
    return ones


def _words(coins: int) -> int:
    return max(-(-coins // 64), 1)
