"""Checks on what wide cells hide: the cdf inside them, remainders, bits and repeated values."""

import math
from collections.abc import Iterator

import numpy as np

from montmort.testing.parts.counting import Wording, rate_objections
from montmort.testing.parts.results import Account, Part
from montmort.testing.samples.tally import Tally, Values, exact_array, plain
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import ROUNDING, Floats
from montmort.testing.statistics.budget import Budget
from montmort.testing.targets.target import Target, spelled
from montmort.text import counted

_MODULI = (2, 3, 4, 5, 8, 10, 16)
_PERIOD = math.lcm(*_MODULI)
_REMAINDERS = [(modulus, remainder) for modulus in _MODULI for remainder in range(modulus)]
_HAS_REMAINDER = np.array([np.arange(_PERIOD) % m == r for m, r in _REMAINDERS], float)
_HAS_BIT = (np.arange(256) >> np.arange(8)[:, None]) & 1
FEWEST_CELLS = 32  # below this, the cells themselves show any pattern
_PROBES = 4096
_SUSPECTS = 16


def fine_parts(found: Tally, target: Target, budget: Budget, terms: Wording) -> Iterator[Part]:
    """Whichever of the three checks apply."""
    if not target.listed:
        yield _commonest(found, target, budget.part(1 / 3), terms)
    if not target.discrete:
        return
    if target.rounded:
        note = "low bits were not tested: these samples are floats, which drop them past 2^53"
        yield Part([], False, lambda: Account(note))
        return
    if target.listed and len(target.points) >= FEWEST_CELLS and target.points.dtype.kind == "i":
        cells = target.cells
        # The two end cells may hold any pattern.
        pooled = [
            end != point for end, point in zip(target.support, target.points[[0, -1]], strict=True)
        ]
        error = cells.mass[[0, -1]] @ pooled + 2 * cells.slack.sum() + cells.size * 2.0**-52
        yield _pattern_part(
            found, patterns(target.points, cells.mass), error, budget.part(1 / 3), terms
        )
    elif target.peak is not None and not target.listed:
        yield _pattern_part(found, *_even_patterns(target.peak), budget.part(1 / 3), terms)
    if target.uniform_size is not None and not target.listed:
        yield evenness(found, target.uniform_size, budget.part(1 / 3), terms.things)


def within_cells(found: Tally, target: Target, level: float, terms: Wording) -> Part:
    """Compare the cdfs where interpolation between the cells' edges suggests the widest gaps.

    The DKW bound holds at all points at once. So the samples may choose them, and this shares
    `level` with the comparison at the edges instead of adding to it.
    """
    n, band = found.n, bounds.cdf_band(found.n, level)
    if band > np.max(target.cells.mass):
        return Part([], False)
    at = np.unique(np.searchsorted(found.running[1:], np.arange(1, _PROBES) / _PROBES * n))
    first, last = plain(target.edges[0]), plain(target.edges[-1])
    at = at[[first < value < last for value in found.values[at].tolist()]]
    values, seen = found.values[at], found.running[at + 1]
    origin = first if target.discrete else 0
    x, edges = ((each.astype(object) - origin).astype(float) for each in (values, target.edges))
    guesses = abs(seen / n - np.interp(x, edges, target.cells.below[1:-1]))
    suspects = np.sort(np.argsort(-guesses)[: min(np.count_nonzero(guesses > band / 2), _SUSPECTS)])
    if not len(suspects):
        return Part([], False)
    values, seen = values[suspects].tolist(), seen[suspects]
    cut = target.cut(exact_array(map(int if target.discrete else float, values)))
    gaps = abs(seen / n - cut.below[1:-1]) - cut.slack[1:-1]
    if gaps[worst := gaps.argmax()] < band:
        return Part([], False)
    subject = terms.form.format(f"{spelled(values[worst])} or less")
    return Part([terms.against(subject, seen[worst], n * cut.below[worst + 1])])


def _even_patterns(peak: float) -> tuple[Floats, Floats]:
    """The chances of the patterns under any unimodal law with no mass above `peak`, and errors.

    The masses of two remainders interleave as the law rises and then falls, so their totals differ
    by at most `peak`. A bit of value b pairs off b remainders with b others.
    """
    bits = 2.0 ** np.arange(max(0, math.floor(-math.log2(peak))))
    mass = np.append([1 / modulus for modulus, _ in _REMAINDERS], np.full(len(bits), 0.5))
    return mass, peak * np.append(np.ones(len(_REMAINDERS)), bits / 2) + ROUNDING


def patterns(values: Values, weights: Values, bits: int = 0) -> Floats:
    """The weight of the values with each remainder, and with each of the low `bits` bits set."""

    def totals(digits: Values, base: int) -> Floats:
        return np.bincount(digits.astype(np.intp, copy=False), weights, base).astype(float)

    weights = weights.astype(float)
    if values.dtype.kind == "f":
        values = np.array([int(value) for value in values.tolist()], object)
    by_bit = [_HAS_BIT @ totals((values >> shift) & 255, 256) for shift in range(0, bits, 8)]
    by_remainder = _HAS_REMAINDER @ totals(values % _PERIOD, _PERIOD)
    return np.concatenate([by_remainder, *by_bit])[: len(_REMAINDERS) + bits]


def name_pattern(at: int) -> str:
    if at >= len(_REMAINDERS):
        bit = at - len(_REMAINDERS)
        return f"a value with bit {bit} set" if bit else "an odd value"
    modulus, remainder = _REMAINDERS[at]
    if modulus == 2:
        return "an odd value" if remainder else "an even value"
    return f"a value with remainder {remainder} on division by {modulus}"


def _pattern_part(
    found: Tally, mass: Floats, error: Floats | float, budget: Budget, terms: Wording
) -> Part:
    bits = len(mass) - len(_REMAINDERS)
    seen = patterns(found.values, found.counts, bits).astype(np.int64)
    objections = rate_objections(
        seen, found.n, mass, error, budget.spend(ways=2 * len(mass)), name_pattern, terms
    )
    if objections and found.epsilon > 2.0**-52 and plain(found.values[-1]) > 2 / found.epsilon:
        objections[0] += f" (the samples' float type drops low bits past {2 / found.epsilon:,.0f})"
    text = f"each of the lowest {bits} bits was 1 about as often as it should be"
    return Part(objections, False, lambda: Account(text if bits else ""))


def _commonest(found: Tally, target: Target, budget: Budget, terms: Wording) -> Part:
    """Given one sample, its repeats among the rest are binomial. The union is over the samples."""
    at, n = found.counts.argmax(), found.n
    value, seen = plain(found.values[at]), int(found.counts[at])
    if seen > 1 and abs(value) < math.inf:
        mass = target.mass_of(int(value) if target.discrete else float(value))
        if bounds.log_at_least(seen - 1, n - 1, mass) <= math.log(budget.spend(ways=n)):
            sighting = terms.times(f"the one value {spelled(value)}", seen)
            return Part([f"{sighting} in {terms.within}; its chance is at most {mass:.2g}"])
    return Part([], False)


def evenness(found: Tally, size: int, budget: Budget, things: str) -> Part:
    """The scatter statistic with one cell a value, which needs only the values that were seen."""
    counts, times = np.unique(found.counts, return_counts=True)
    if bounds.log_scatter(counts, 1 / size, 1 / size, size, times) < -math.log(budget.spend()):
        return Part([], False)
    repeats = np.sum(times * (counts * (counts - 1.0))) / 2
    expected = math.comb(found.n, 2) / size
    return Part(
        [
            f"some {things} are likelier than others: {counted(int(repeats), 'pair')} of them "
            f"were equal, and about {expected:,.{0 if expected > 10 else 2}f} were expected"
        ]
    )
