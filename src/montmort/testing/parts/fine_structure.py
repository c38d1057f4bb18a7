"""Checks on what wide cells hide: the cdf inside them, single values, and repeats."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from montmort.testing.parts.counting import Wording, cells_part
from montmort.testing.parts.remainders import FEWEST_CELLS, remainders_part
from montmort.testing.parts.results import NO_OBJECTION, Part
from montmort.testing.samples.tally import Tally, exact_array, plain
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import Integers
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.cells import Levels
from montmort.testing.statistics.dispersion import log_evenness, log_scatter
from montmort.testing.statistics.orders import log_repeats
from montmort.testing.targets.continuous import Continuous
from montmort.testing.targets.tables import Labelled, Ranking, Tabulated
from montmort.testing.targets.target import Target, spelled
from montmort.text import counted

_PROBES = 4096
_SUSPECTS = 16
_WINDOW = 2**13  # samples among which repeats are counted


def fine_parts(
    found: Tally, counts: Integers, target: Target, budget: Budget, terms: Wording
) -> Iterator[Part]:
    """Whichever checks apply to this kind of law. `counts` are those of its cells."""
    if target.discrete and not isinstance(target, Labelled):
        yield remainders_part(found, target, budget.part(0.3), terms)
    if isinstance(target, Tabulated):
        yield _by_chance(counts, target, budget.part(0.7), terms)
        return
    yield _wild(found, counts, target, budget.part(0.3), terms)
    if target.listed:
        return
    pile = _pile(found, counts, target, budget.part(0.2), terms)
    yield pile
    if target.uniform_size is not None and not target.rounded:
        yield evenness(found, target.uniform_size, budget.part(0.2), terms.things)
    elif not pile.objections:
        yield _repeats(found, counts, target, budget.part(0.2), terms)


def within_cells(found: Tally, target: Target, level: float, terms: Wording) -> Part:
    """Compare the cdfs where interpolation between the cells' edges suggests the widest gaps.

    The DKW bound holds at all points at once. So the samples may choose them, and this shares
    `level` with the comparison at the edges instead of adding to it.
    """
    n, band = found.n, bounds.cdf_band(found.n, level)
    if band > np.max(target.cells.mass):
        return NO_OBJECTION
    wanted = np.arange(1, _PROBES) * (n / _PROBES)
    at = np.unique(np.searchsorted(found.running[1:], wanted.astype(np.int64)))
    first, last = plain(target.edges[0]), plain(target.edges[-1])
    at = at[[first < value < last for value in found.values[at].tolist()]]
    values, origin = found.values[at], first if target.discrete else 0
    x, edges = ((each.astype(object) - origin).astype(float) for each in (values, target.edges))
    guesses = abs(found.running[at + 1] / n - np.interp(x, edges, target.cells.below[1:-1]))
    suspects = np.sort(np.argsort(-guesses)[: min(np.count_nonzero(guesses > band / 2), _SUSPECTS)])
    if not len(suspects):
        return NO_OBJECTION
    if isinstance(target, Continuous):
        edges = target.edges_near(x[suspects])
    else:
        edges = exact_array(map(int, values[suspects].tolist()))
    cut, seen = target.cut(edges), np.cumsum(found.between(edges))[:-1]
    gaps = abs(seen / n - cut.below[1:-1]) - cut.slack[1:-1]
    if gaps[worst := gaps.argmax()] < band:
        return NO_OBJECTION
    subject = terms.form.format(f"{spelled(edges[worst])} or less")
    return Part([terms.against(subject, seen[worst], n * cut.below[worst + 1])])


def evenness(found: Tally, size: int, budget: Budget, things: str) -> Part:
    """Both dispersion statistics, with one cell for each of `size` equally likely values."""
    counts, times = np.unique(found.counts, return_counts=True)
    repeats = np.sum(times * (counts * (counts - 1.0))) / 2
    expected = math.comb(found.n, 2) / size
    needed = -math.log(budget.spend(ways=2))
    if repeats > expected:
        fault = f"some {things} are likelier than others"
        evidence = log_scatter(counts, 1 / size, 1 / size, size, times)
    else:
        fault = f"the {things} are spread too evenly, as if dealt without replacement"
        unseen = float(size - len(found.values))
        evidence = log_evenness(np.append(counts, 0), 1 / size, 1 / size, np.append(times, unseen))
    sighting = (
        f"{counted(int(repeats), 'pair')} of them were equal, and about "
        f"{expected:,.{0 if expected > 10 else 2}f} were expected"
    )
    return Part([f"{fault}: {sighting}"] if evidence >= needed else [], False)


def _by_chance(counts: Integers, target: Tabulated, budget: Budget, terms: Wording) -> Part:
    steps = np.diff(target.cells.mass)
    if target.cells.size < FEWEST_CELLS or steps.max() <= 0 or steps.min() >= 0:
        return NO_OBJECTION

    def single(at: int) -> str:
        return terms.form.format(target.name_cells(at, at + 1))

    return ranked_part(target.ranking, counts, budget, terms, "values", single)


def ranked_part(
    ranking: Ranking,
    counts: Integers,
    budget: Budget,
    terms: Wording,
    things: str,
    single: Callable[[int], str],
) -> Part:
    """A cut tail or a wrong temperature is scattered through a table, but not in this order."""
    order, cuts, runs = ranking

    def name(start: int, stop: int) -> str:
        first, last = int(cuts[start]), int(cuts[stop])
        if last - first == 1:
            return single(order[first])
        if first == 0 or last == len(order):
            return (
                f"one of the {last - first:,} {'least likely' if first else 'likeliest'} {things}"
            )
        return f"one of the {things} ranked from {first + 1:,} to {last:,} by probability"

    ranked = replace(terms, things=things, form="{}", is_ordered=False)
    seen = np.add.reduceat(counts[order], cuts[:-1])
    return cells_part(runs, seen, Levels.drawn(budget), name, ranked, False).quiet()


def _wild(found: Tally, counts: Integers, target: Target, budget: Budget, terms: Wording) -> Part:
    """One sample where the law's density f is far below a fixed, very heavy-tailed density g.

    By Markov's inequality g/f reaches 1/a with chance at most a, and the union is over the samples.
    The factor 4 allows for an f that is only half what it should be, and for a g that is summed
    over whole numbers, which gives under 1.5. A rounded sample is credited with the greatest f at
    either end of its step or the middle, and is judged only if the cdf finds no mass there either.
    """
    level, values = budget.spend(ways=found.n), _suspects(found, counts, target)
    if not len(values):
        return NO_OBJECTION
    sources = target.sources(values)
    logs = [target.log_density(each) for each in sources]
    if logs[0] is None:
        return NO_OBJECTION
    below = target.cells.below[1:-1]
    quartiles = target.edges[np.minimum(np.searchsorted(below, [0.25, 0.75]), len(below) - 1)]
    left, right = map(plain, quartiles)
    width = max(float(right - left), 1.0 if target.discrete else bounds.TINY)
    far = np.max(
        [[math.log(abs(x - left) + width) for x in each.tolist()] for each in sources], axis=0
    )
    log_g = -math.log(2) - far - 2 * np.log1p(far - math.log(width))
    surprise = np.max(np.array(logs), axis=0) + math.log(4) - log_g
    worst = int(surprise.argmin())
    if not surprise[worst] <= math.log(level):
        return NO_OBJECTION
    if isinstance(target, Continuous) and target.masses(values[worst:][:1])[0] > 1e-6:
        return NO_OBJECTION
    subject = terms.form.format(spelled(values[worst]))
    return Part([f"the law all but rules out {subject}, but it was seen"])


def _suspects(found: Tally, counts: Integers, target: Target) -> Any:
    """The two extremes, if they are in the end cells, and the loneliest values between them."""
    values = found.values
    if target.cells.size == 1:
        return values[:0]
    at = np.array([0, len(values) - 1])[counts[[0, -1]] > 0]
    if not target.is_exact and values.dtype != object:
        inner = np.arange(len(values))
        if len(values) > _PROBES or not target.discrete:
            trim = len(values) // 100
            with np.errstate(all="ignore"):
                gaps = np.diff(found.floats()[trim : len(values) - trim])
            room = np.minimum(gaps[1:], gaps[:-1])
            cut = np.array_split(room, max(min(_SUSPECTS // 2, len(room)), 1))
            starts = np.cumsum([0, *map(len, cut)])
            inner = np.array(
                [trim + 1 + s + c.argmax() for s, c in zip(starts, cut, strict=False) if len(c)],
                int,
            )
        at = np.union1d(at, inner)
    values = values[np.unique(at)]
    # A sampler in single precision may well give an end of the support, from a uniform of 0.
    ends = target.support if target.epsilon > 2.0**-52 and not target.discrete else ()
    return values[np.array([abs(x) < 1e307 and x not in ends for x in values.tolist()], bool)]


def _pile(found: Tally, counts: Integers, target: Target, budget: Budget, terms: Wording) -> Part:
    """Given one sample, its repeats among the rest are binomial. The union is over the samples."""
    n, level = found.n, budget.spend(ways=found.n)
    if len(found.values) == n:
        return NO_OBJECTION
    cells = np.flatnonzero(counts)
    stops = np.searchsorted(found.running, np.cumsum(counts[cells]))
    starts = np.append(0, stops[:-1])
    tops = np.array([a + found.counts[a:b].argmax() for a, b in zip(starts, stops, strict=True)])
    excess = np.sqrt(found.counts[tops]) - np.sqrt(n * target.cells.mass[cells] / (stops - starts))
    at = np.unique([*tops[np.argsort(-excess)[:6]], *tops[[0, -1]], found.counts.argmax()])
    at = at[[found.counts[i] > 1 and abs(plain(found.values[i])) < math.inf for i in at]]
    if not len(at):
        return NO_OBJECTION
    masses = target.masses(found.values[at])
    surprise = bounds.log_at_least(found.counts[at] - 1, n - 1, masses)
    if surprise[worst := surprise.argmin()] > math.log(level):
        return NO_OBJECTION
    value, seen = spelled(found.values[at[worst]]), int(found.counts[at[worst]])
    sighting = terms.times(f"the one value {value}", seen)
    return Part([f"{sighting} in {terms.within}; its chance is at most {masses[worst]:.2g}"])


def _repeats(
    found: Tally, counts: Integers, target: Target, budget: Budget, terms: Wording
) -> Part:
    """Too many values that come again, in any order, among the middle cells.

    A sample repeats an earlier one with chance at most the total mass of all that were ever seen.
    """
    n, needed, below = found.n, -math.log(budget.spend()), target.cells.below
    first, last = np.searchsorted(below, 0.5 + np.array([-0.5, 0.5]) * _WINDOW / n)
    first, last = max(first - 1, 1), min(max(last, first), len(counts) - 1)
    start, stop = np.searchsorted(found.running, np.cumsum(np.append(0, counts))[[first, last]])
    values = found.values[start:stop]
    repeats = int(found.counts[start:stop].sum()) - len(values)
    if repeats < 2:
        return NO_OBJECTION
    for tried in (values[len(values) // 16 :: len(values) // 8 + 1], values):
        expected = n * len(values) * float(np.mean(target.masses(tried)))
        if log_repeats(repeats, expected) < needed:
            return NO_OBJECTION
    return Part(
        [
            f"{n - len(found.values):,} of {terms.within} repeat another, which is far too many "
            "for this law; do the workers share a seed, or does the sampler have too few states?"
        ]
    )
