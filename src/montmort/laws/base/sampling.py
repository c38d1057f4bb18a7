"""Samplers that stay right at any size.

A narrow law is drawn by inverting its table. A wide one is drawn by rejection from uniform
integers, so its low bits are as random as its high ones; only the log of its mass is held in
doubles, as a polynomial. Where no one polynomial fits, the range is halved, and the draws are
shared between the halves. They are within about 1e-12 of the law in total variation.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb_poly
from numpy.polynomial import Chebyshev, chebyshev
from numpy.typing import NDArray

from montmort.errors import LimitExceeded
from montmort.laws.base.arrays import whole_array
from montmort.laws.base.law import Sampler
from montmort.numerics.doubles.log_masses import taylor
from montmort.numerics.doubles.pairs import plain_horner
from montmort.numerics.mass_ratios import MassRatios
from montmort.real import Real, working_precision

if TYPE_CHECKING:
    from montmort.laws.base.discrete import DiscreteLaw

LogMass = Callable[[Any], Any]

_NEGLECTED = Fraction(1, 2**56)
_SHORT_TABLE = 2**13
_MAX_TABLE = 10**6
_WIDE_VARIANCE = 480**2
_FEW = 3
_DEGREES = (8, 16, 32, 64)
_LOG_TOLERANCE = 1e-12
_STRIPS = 256
_BLOCK = 2**15


def sampler(law: "DiscreteLaw") -> Sampler:
    low, high = law._ends
    if low == high or (terms := law._central_ratios) is None:
        return _between_quantiles(law)
    if terms.curvature() * _WIDE_VARIANCE < 1:
        return _about_the_mode(law._centre, terms)
    # A few first draws cost less as quantiles, which are the same numbers.
    table, calls = cache(partial(_between_quantiles, law)), iter(range(_FEW))

    def draw(size: int, rng: np.random.Generator) -> Any:
        if size > _FEW or next(calls, None) is None:
            return table()(size, rng)
        return whole_array([law._quantile(Real(u), False) for u in rng.random(size).tolist()])

    return draw


def _between_quantiles(law: "DiscreteLaw") -> Sampler:
    low, high = law._quantile(Real(_NEGLECTED), False), law._quantile(Real(_NEGLECTED), True)
    if high - low > _SHORT_TABLE:
        return _within(law, low, high)
    values = np.arange(high - low + 1).astype(whole_array([low, high]).dtype) + low
    return partial(by_inversion, values, law.cdf(values))


def _about_the_mode(mode: int, terms: MassRatios) -> Sampler:
    """Nine deviations each way leave out under 2^-56, as the law is then all but normal."""
    radius = math.ceil(9 / math.sqrt(terms.curvature()))
    with working_precision(64 + radius.bit_length()):
        p = taylor(terms, radius, _LOG_TOLERANCE / 10)[0](arb_poly([0, radius]))
    coefficients = [float(c) for c in reversed(p.coeffs())]
    return _by_rejection(mode - radius, 2 * radius, lambda x: plain_horner(coefficients, 2 * x - 1))


def _within(law: "DiscreteLaw", low: int, high: int) -> Sampler:
    """Draws on condition that they lie from low to high."""
    width = high - low
    is_smooth = width > _SHORT_TABLE and _is_smooth(law, low + width // 3)
    if is_smooth and (log_mass := _fit_log_mass(law, low, width)) is not None:
        return _by_rejection(low, width, log_mass)
    if not is_smooth:
        if width > _MAX_TABLE:
            raise LimitExceeded(
                f"sampling {law!r} needs a table past the limit of {_MAX_TABLE:,} rows"
            )
        values = whole_array(range(low, high + 1))
        sums = law.pmf(values).cumsum()
        return partial(by_inversion, values, sums / sums[-1])
    middle = low + width // 2
    before, between, after = map(law.cdf, (low - 1, middle, high))
    share = float((between - before) / (after - before))
    halves = [cache(partial(_within, law, *ends)) for ends in ((low, middle), (middle + 1, high))]
    dtype = whole_array([low, high]).dtype

    def draw(size: int, rng: np.random.Generator) -> Any:
        draws, is_low = np.empty(size, dtype), rng.random(size) < share
        for half, chosen in zip(halves, (is_low, ~is_low), strict=True):
            if wanted := int(chosen.sum()):
                draws[chosen] = half()(wanted, rng)
        return draws

    return draw


def by_inversion(
    values: NDArray[Any], cdf: Any, size: int, rng: np.random.Generator
) -> NDArray[Any]:
    return values[np.searchsorted(cdf[:-1], rng.random(size), side="right")]


def uniform(n: int, size: int, rng: np.random.Generator) -> NDArray[Any]:
    """Uniform on 0..n-1; Python integers if int64 cannot hold them."""
    if n <= 2**63:
        return rng.integers(n, size=size)
    draws = np.full(size, n, dtype=object)
    while (redo := np.flatnonzero(draws >= n)).size:
        top, bottom = (uniform(m, redo.size, rng) for m in ((n >> 40) + 1, 1 << 40))
        draws[redo] = (top.astype(object) << 40) + bottom.astype(object)
    return draws


def _is_smooth(law: "DiscreteLaw", k: int) -> bool:
    """Neighbours show a mass that jumps with parity, which scattered nodes could miss."""
    if not all(law.is_possible(k + i) for i in range(3)):
        return False
    first, second, third = (law.pmf(k + i) for i in range(3))
    return abs(float(first * third / second**2) - 1) < 1e-3


def _fit_log_mass(law: "DiscreteLaw", low: int, width: int) -> LogMass | None:
    """log P(X = low + x·width) up to a constant; None unless its Chebyshev series dies away."""
    middle = law.logpmf(low + width // 2)

    def log_masses(offsets: list[int]) -> tuple[list[float], NDArray[np.float64]]:
        logs = [float(law.logpmf(low + t) - middle) for t in offsets]
        return [t / width for t in offsets], np.array(logs)

    probes, expected = log_masses([width // 3 + i for i in range(3)])
    for degree in _DEGREES:
        shares = (chebyshev.chebpts2(degree + 1) + 1) / 2
        nodes, values = log_masses([min(round(x * width), width) for x in shares.tolist()])
        if not np.isfinite(values).all():
            break
        fit = Chebyshev.fit(nodes, values, degree, domain=[0, 1])
        error = np.abs(np.append(10 * fit.coef[-2:], fit(np.array(probes)) - expected)).max()
        if error < _LOG_TOLERANCE:
            return fit.trim(_LOG_TOLERANCE / 10)
        if error ** (_DEGREES[-1] / degree) > _LOG_TOLERANCE:  # No later degree will do.
            break
    return None


def _by_rejection(low: int, width: int, log_mass: LogMass) -> Sampler:
    """Propose a strip by its roof and a point in it uniformly, then accept by the mass."""
    strip = width // _STRIPS + 1
    edges = log_mass(np.minimum(np.arange(width // strip + 2) * (strip / width), 1))
    # The log mass bends by far less than 0.1 within a strip, so this is above it.
    roofs = np.maximum(edges[:-1], edges[1:]) + 0.1
    sums = np.exp(roofs - roofs.max()).cumsum()
    dtype = np.int64 if abs(low) + 2 * width < 2**62 else object

    def draw(size: int, rng: np.random.Generator) -> Any:
        draws, filled = np.empty(size, dtype), 0
        while filled < size:
            wanted = min((size - filled) * 5 // 4 + 4, _BLOCK)
            strips = sums[:-1].searchsorted(rng.random(wanted) * sums[-1], "right")
            offsets = strips.astype(dtype) * strip + uniform(strip, wanted, rng).astype(dtype)
            heights = log_mass(np.minimum(offsets.astype(float) / float(width), 1)) - roofs[strips]
            kept = offsets[(rng.random(wanted) < np.exp(heights)) & (offsets <= width)]
            draws[filled : filled + len(kept)] = kept[: size - filled] + low
            filled += len(kept)
        return draws

    return draw
