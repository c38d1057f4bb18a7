"""A mass or a tail at one point k, over an array of parameters that each tilt the same terms.

The binomial's chance and the Poisson's rate are such: the mass at k + t over that at k is f(t)·uᵗ,
where f(1) = 1 and only u depends on the parameter.
"""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_poly

from montmort.numerics.doubles import pairs
from montmort.numerics.doubles.log_masses import TOLERANCE, evaluate
from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.mass_ratios import MassRatios
from montmort.numerics.wide_tail import reach

_MAX_TERMS = 3000


class Tilt(NamedTuple):
    log_mass: Pair
    error: Any
    """Of the log mass."""
    ratio: Pair
    """u, to 2^-99 of itself but for what `error` allows."""
    terms: MassRatios


def binomial(n: int, k: int, p: Pair) -> Tilt:
    """For 0 ≤ k < n < 2^100, and p of at least 1e-11.

    1 - p is off by 2^-100, and so is n·(1 - p) by 2^-100/(1 - p) of itself. That is counted for the
    n - k failures, and for each of up to n steps along a tail.
    """
    q, whole = Pair(1.0) - p, Pair.of_whole(n)
    start = arb(n + 1).lgamma() - n * arb(n).log() + n
    log_mass, error = _cells(start, [(k, whole * p), (n - k, whole * q)])
    ratio = p * Pair.of_whole(n - k) / (q * Pair.of_whole(k + 1))
    error += 2.0**-99 * n / q.value
    return Tilt(log_mass, error, ratio, MassRatios(k + 1, n - k, (k,), (n - k,)))


def poisson(k: int, rate: Pair) -> Tilt:
    """For 0 ≤ k < 2^100, and a rate from 1e-11 to 1e12."""
    log_mass, error = _cells(arb(0), [(k, rate)])
    return Tilt(log_mass, error, rate / Pair.of_whole(k + 1), MassRatios(k + 1, 1, (k,), ()))


def _cells(start: arb, cells: list[tuple[int, Pair]]) -> tuple[Pair, Any]:
    """start + Σ log(mᶜ·exp(-m)/c!) over counts c and means m, each taken about m = c."""
    total, error = Pair(0.0), 0.0
    for count, mean in cells:
        whole = Pair.of_whole(count)
        total += whole - mean
        error += 2.0**-97 * (count + mean.value)
        if count:
            start += count * (arb(count).log() - 1) - arb(count + 1).lgamma()
            log, slip = pairs.log(mean / whole)
            total += whole * log
            error += 2 * count * slip
    return total + Pair.of_ball(start), error + 2.0**-98 * abs(float(start)) + float(start.rad())


def small_tails(tilt: Tilt) -> tuple[Pair, Any, Any]:
    """The tail on the side where the terms fall, over the mass at k; its error; and if it is upper.

    The error is relative, and infinite if the terms are too many.
    """
    is_upper = tilt.ratio.value <= 1
    inverse = Pair(1.0) / tilt.ratio
    sums = Pair(np.ones(is_upper.size), np.zeros(is_upper.size))
    error = np.full(is_upper.size, np.inf)
    for upper, side, x in ((True, is_upper, tilt.ratio), (False, ~is_upper, inverse)):
        series = _series(tilt.terms if upper else tilt.terms.reverse()) if side.any() else None
        if series is not None:
            # Each polynomial starts with 1 and has no negative term, so its error is relative too.
            p, rest = series[0].right_shift(upper), series[1]
            u = Pair(x.value[side], x.correction[side])
            total, *slips = evaluate(p, u.value, 1, TOLERANCE)
            slope = pairs.plain_horner([float(c) for c in p.derivative().coeffs()[::-1]], u.value)
            total += Pair(slope * u.correction)
            total = total * u if upper else total
            sums.value[side], sums.correction[side] = total.value, total.correction
            error[side] = sum(slips) + rest + 2.0**-98 * len(p) ** 2
    return sums, error, is_upper


def _series(terms: MassRatios) -> tuple[arb_poly, float] | None:
    """Σ f(t)·uᵗ as far as it matters, and a geometric bound on the rest, for u ≤ 1."""
    steps = min(int(reach(0, terms.curvature(), 56)) + 20, terms.steps())
    if steps > _MAX_TERMS:
        return None
    ratios, term = terms.ratios(), arb(1)
    series = [term] + [term := term * top / bottom for top, bottom in islice(ratios, int(steps))]
    top, bottom = next(ratios, (0, 1))
    return arb_poly(series), float((term * top / (bottom - top)).abs_upper())
