"""Correctly rounded masses and tails at sorted points, by several routes, with NaN where in doubt.

A run of nearby points costs one certified value, and then a recurrence: in compensated doubles if
the law and the range allow it, and otherwise in balls. A wide law whose masses are made of
factorials is also evaluated from polynomials, at scattered points and for a long run of logs.
"""

import math
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from montmort.numerics.doubles import bell, compensated, log_masses, rounding
from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.doubles.rounding import Floats, nearest_to_ball, rounder
from montmort.numerics.mass_ratios import LogConcave, MassRatios
from montmort.numerics.wide_tail import reach
from montmort.real import Real, extra_precision

if TYPE_CHECKING:
    from montmort.laws.base.discrete import DiscreteLaw

BITS = 120
_WORTH_VECTORS, _WORTH_POLYNOMIAL = 56, 2000
_SPARE_NATS = 52


def masses(law: "DiscreteLaw", run: NDArray[Any], logarithm: bool) -> Any:
    span, places = _span(run)
    if logarithm and len(span) >= _WORTH_POLYNOMIAL:
        middle = span[len(span) // 2]
        terms = law.mass_ratios(middle)
        least = terms.least_argument() if terms and terms.rising + terms.falling else 0
        if terms and 8 * len(span) <= least < 2**900:  # Past that, the pairs would overflow.
            logs = log_masses.near(terms, _log_mass(law, middle), places - len(span) // 2)
            return rounding.nearest(*logs)
    if len(span) >= _WORTH_VECTORS and (fast := _compensated(law, span)):
        found = Pair(fast[0].value[places], fast[0].correction[places])
        return rounder(logarithm)(found, fast[1][places], compensated.ERROR)
    balls = map(law._masses(span).__getitem__, places.tolist())
    return list(map(nearest_to_ball, map(_log, balls) if logarithm else balls))


def tails(law: "DiscreteLaw", run: NDArray[Any], side: bool, upper: bool, logarithm: bool) -> Any:
    """The run lies on the upper `side` of the centre or not; masses are added from its far end."""
    span, places = _span(run)
    step = -1 if side else 1
    outer = Real(law._tail(span[::step][0], side)).ball()
    is_long = len(span) > _WORTH_VECTORS and outer.rel_accuracy_bits() >= compensated.START_BITS
    # What underflows is lost beside the outer tail, or else matters only to a logarithm.
    if is_long and (not logarithm or outer > 2.0**-1000) and (fast := _compensated(law, span[1:])):
        start = Pair.of_ball(outer * 2**rounding.SHIFT)
        rest = fast[0].shifted(fast[1] + rounding.SHIFT)
        totals = compensated.running_sums(
            np.append(start.value, rest.value[::step]),
            np.append(start.correction, rest.correction[::step]),
        )
        found = rounder(logarithm)(totals, -rounding.SHIFT, compensated.ERROR, side != upper)
        return found[::step][places]
    inner = law._masses(span[1:]) if span[1:] else []
    balls = list(accumulate(inner[::step], initial=outer))[::step]
    small = map(balls.__getitem__, places.tolist())
    if side == upper:
        return list(map(nearest_to_ball, map(arb.log, small) if logarithm else small))
    return [nearest_to_ball((-tail).log1p() if logarithm else 1 - tail) for tail in small]


def narrow_tails(law: "DiscreteLaw", ks: NDArray[Any], upper: bool, logarithm: bool) -> Any:
    """Tails from one run that goes on until the masses are negligible; None if it is too long."""
    first, last, centre = int(ks[0]), int(ks[-1]) + 1, law._centre
    if max(centre - first, last - centre) > compensated.MAX_LENGTH < last - first:
        return None
    has_both_sides = first < centre < last
    if first < centre:
        first -= _spare_steps(_ratios(law, first).reverse())
    if last > centre:
        last += _spare_steps(_ratios(law, last))
    if has_both_sides and last - first >= compensated.MAX_LENGTH:
        if max(centre - first, last - centre) >= min(5000 + ks.size, compensated.MAX_LENGTH):
            return None
        halves = np.split(ks, [ks.searchsorted(centre)])
        sides = [narrow_tails(law, half, upper, logarithm) for half in halves]
        return None if any(side is None for side in sides) else np.concatenate(sides)
    if not (fast := _compensated(law, range(first, last + 1))):
        return None
    run, middle = fast[0].shifted(fast[1] + rounding.SHIFT), min(max(centre, first), last) - first
    # Entry i is the tail up to first + i below the centre, and else the tail above it.
    below = compensated.running_sums(run.value[:middle], run.correction[:middle])
    above = compensated.running_sums(run.value[:middle:-1], run.correction[:middle:-1])
    places = (ks - first).astype(np.intp)
    totals = Pair(
        np.concatenate([below.value, above.value[::-1]])[places],
        np.concatenate([below.correction, above.correction[::-1]])[places],
    )
    is_upper = places >= middle
    # The last term covers masses that underflow, which matters only to a logarithm.
    left_out = (
        np.where(
            is_upper,
            _beyond(_ratios(law, last)) * run.value[-1],
            _beyond(_ratios(law, first).reverse()) * run.value[0],
        )
        + 2.0**-990 * logarithm
    )
    error = compensated.ERROR + left_out / np.maximum(totals.value, 2.0**-1074)
    return rounder(logarithm)(totals, -rounding.SHIFT, error, is_upper != upper)


def _spare_steps(terms: MassRatios) -> int:
    if not terms.steps():
        return 0
    steps = reach(terms.decay(), terms.curvature(), _SPARE_NATS) + 1
    return int(min(steps, terms.steps()))


def _beyond(terms: MassRatios) -> float:
    """At least Σ f(t) over t ≥ 1: by log-concavity, a geometric series. It may be infinite."""
    top, bottom = next(terms.ratios(), (0, 1))
    return 1.01 * (top / (bottom - top)) + 2.0**-1000 if top < bottom else math.inf


def scattered_masses(law: "DiscreteLaw", terms: LogConcave, ks: Any, logarithm: bool) -> Floats:
    """`terms` start at the law's centre, as they do for `scattered_tails`."""
    found, offsets, start = _about_the_centre(law, ks)
    cells = terms if logarithm and isinstance(terms, MassRatios) else None  # For Stirling's series.
    radius = min(terms.least_argument() // (32 if cells else 4), 2**52)
    is_near = np.abs(offsets) <= radius
    if radius and is_near.any():
        logs, error = log_masses.near(terms, start, offsets[is_near].astype(np.int64))
        found[is_near] = rounding.nearest_exps(logs, error, logarithm)
    is_far = ~is_near & (np.abs(offsets) < 2**62)
    if cells and is_far.any() and (largest := max(cells.rising + cells.falling)) < 2**104:
        with extra_precision(largest.bit_length()):
            found[is_far] = rounding.nearest(
                *log_masses.far(cells, start, offsets[is_far].astype(np.int64))
            )
    return found


def scattered_tails(
    law: "DiscreteLaw", terms: LogConcave, ks: Any, upper: bool, logarithm: bool
) -> Floats:
    found, offsets, start = _about_the_centre(law, ks)
    is_near = np.abs(offsets) < bell.reach(terms, ks.size)

    def tail(offset: int, side: bool) -> arb:
        return (law.ccdf if side else law.cdf)(law._centre + offset).ball()

    near = offsets[is_near].astype(np.int64)
    if near.size and (small := bell.small_tails(terms, start, near, tail)):
        *values, is_upper = small
        found[is_near] = rounder(logarithm)(*values, is_upper != upper)
    return found


def _about_the_centre(law: "DiscreteLaw", ks: NDArray[Any]) -> tuple[Floats, Any, arb]:
    """An array for the answers, the offsets from the centre, and the log of the mass there."""
    centre = law._centre
    offsets = (ks if abs(centre) < 2**62 else ks.astype(object)) - centre
    return np.full(ks.size, np.nan), offsets, _log_mass(law, centre)


def _log_mass(law: "DiscreteLaw", k: int) -> arb:
    return law._masses(range(k, k + 1))[0].log()


def _ratios(law: "DiscreteLaw", k: int) -> MassRatios:
    terms = law.mass_ratios(k)
    assert terms is not None
    return terms


def _span(run: NDArray[Any]) -> tuple[range, NDArray[np.int64]]:
    return range(int(run[0]), int(run[-1]) + 1), (run - run[0]).astype(np.int64)


def _compensated(law: "DiscreteLaw", span: range) -> tuple[Pair, Any] | None:
    length = span.stop - span.start
    if length > compensated.MAX_LENGTH or (terms := law._steps(span[0])) is None:
        return None
    return compensated.masses(law._masses(span[:1])[0], terms, length)


def _log(mass: arb) -> arb:
    return arb.neg_inf() if mass.is_zero() else mass.log()
