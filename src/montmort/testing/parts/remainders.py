"""Remainders and bits of whole numbers, which a law's cdf hardly shows."""

import math

import numpy as np

from montmort.testing.parts.counting import Wording, rate_objections
from montmort.testing.parts.results import NO_OBJECTION, Account, Part
from montmort.testing.samples.tally import Tally, Values, plain
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import ROUNDING, Floats
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.orders import is_far_off
from montmort.testing.targets.target import Target

_MODULI = (2, 3, 4, 5, 8, 10, 16)
_PERIOD = math.lcm(*_MODULI)
_REMAINDERS = [(modulus, remainder) for modulus in _MODULI for remainder in range(modulus)]
_HAS_REMAINDER = np.array([np.arange(_PERIOD) % m == r for m, r in _REMAINDERS], float)
_HAS_BIT = (np.arange(256) >> np.arange(8)[:, None]) & 1
FEWEST_CELLS = 32  # below this, the cells themselves show any pattern
_MAX_MASSES = 2**15
_MASS_ERROR = 1e-6  # assumed, relative, of a mass that SciPy computes


def remainders_part(found: Tally, target: Target, budget: Budget, terms: Wording) -> Part:
    """By the best means that the law allows: its whole table, its peak, or its masses nearby."""
    if target.rounded:
        note = "low bits were not tested: these samples are floats, which drop them past 2^53"
        return Part.note(note)
    if not target.listed:
        if target.peak is None:
            return _within_blocks(found, target, budget, terms)
        return _pattern_part(found, *_even_patterns(target.peak), budget, terms)
    if len(target.points) < FEWEST_CELLS or target.points.dtype.kind != "i":
        return NO_OBJECTION
    cells, ends = target.cells, target.points[[0, -1]]
    # The two end cells may hold any pattern.
    pooled = [end != point for end, point in zip(target.support, ends, strict=True)]
    error = cells.mass[[0, -1]] @ pooled + 2 * cells.slack.sum() + cells.size * 2.0**-52
    return _pattern_part(found, patterns(target.points, cells.mass), error, budget, terms)


def _within_blocks(found: Tally, target: Target, budget: Budget, terms: Wording) -> Part:
    """Given which block of m neighbours each sample is in, its remainder has a known law.

    That needs only the masses in the blocks that were seen, and nothing of the law's shape. The
    blocks start where the cells stop showing single values.
    """
    level = budget.spend(ways=2 * len(_REMAINDERS))
    wide = np.flatnonzero(np.diff(target.edges.astype(object)) > 2)
    first = plain(target.edges[wide[0] if len(wide) and target.support[0] > -math.inf else 0])
    if found.values.dtype.kind != "i" or not (kept := found.values >= first).any():
        return NO_OBJECTION
    values, counts = found.values[kept], found.counts[kept]
    moduli = np.array([modulus for modulus, _ in _REMAINDERS])
    guesses = bounds.log_surprise(patterns(values, counts), counts.sum(), 1 / moduli, 1 / moduli)
    suspects = moduli[np.argsort(guesses)][: np.count_nonzero(guesses < math.log(level) / 2)]
    for modulus in list(dict.fromkeys(suspects.tolist()))[:3]:
        blocks, places = np.unique(values // modulus, return_inverse=True)
        seen = np.zeros((len(blocks), modulus), np.int64)
        seen[places, values % modulus] = counts
        whole = np.flatnonzero((blocks * modulus >= first) & (abs(blocks) < 2**62 // modulus))
        whole = whole[:: len(whole) * modulus // _MAX_MASSES + 1]
        logs = target.log_density((blocks[whole, None] * modulus + np.arange(modulus)).ravel())
        if logs is None or not len(whole):
            break
        logs = logs.reshape(-1, modulus)
        is_known = abs(logs.max(axis=1)) < 600
        masses, seen = np.exp(logs[is_known]), seen[whole[is_known]]
        expected = seen.sum(axis=1) @ (masses / masses.sum(axis=1, keepdims=True))
        least, most = expected * (1 - 3 * _MASS_ERROR), expected * (1 + 3 * _MASS_ERROR)
        for remainder, hits in enumerate(seen.sum(axis=0).tolist()):
            if is_far_off(hits, int(seen.sum()), least[remainder], most[remainder], level):
                name = name_pattern(_REMAINDERS.index((modulus, remainder)))
                among = Wording(f"{int(seen.sum()):,} of the {terms.within}")
                return Part([among.against(name, hits, expected[remainder])])
    return NO_OBJECTION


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
