"""Samplers that stay right at any size.

A narrow law is drawn by inverting its table. A wide one is drawn by rejection from uniform
integers, so its low bits are as random as its high ones; only the log of its mass is held in
doubles, as a polynomial through certified values. Either way the draws are within about 1e-12 of
the law in total variation.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev
from numpy.typing import NDArray

from montmort.errors import LimitExceeded
from montmort.laws.base.arrays import whole_array

if TYPE_CHECKING:
    from montmort.laws.base.discrete import DiscreteLaw

_NEGLECTED = Fraction(1, 2**56)
_SHORT_TABLE = 2**13
_MAX_TABLE = 10**6
_DEGREES = (8, 16, 32, 64)
_LOG_TOLERANCE = 1e-12
_STRIPS = 256
_BLOCK = 2**15


def sampler(law: "DiscreteLaw") -> Callable[[int, np.random.Generator], NDArray[Any]]:
    low, high = law.icdf(_NEGLECTED), law.iccdf(_NEGLECTED)
    log_mass = _fit_log_mass(law, low, high - low) if high - low > _SHORT_TABLE else None
    if log_mass is not None:
        return partial(_by_rejection, low, high - low, log_mass)
    if high - low > _MAX_TABLE:
        raise LimitExceeded(f"sampling {law!r} needs a table past the limit of {_MAX_TABLE:,} rows")
    values = whole_array(range(low, high + 1))
    return partial(by_inversion, values, law.cdf(values))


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
        top, bottom = (rng.integers(m, size=redo.size) for m in ((n >> 40) + 1, 1 << 40))
        draws[redo] = (top.astype(object) << 40) + bottom.astype(object)
    return draws


def _fit_log_mass(law: "DiscreteLaw", low: int, width: int) -> Chebyshev | None:
    """log P(X = low + t) up to a constant; None unless its Chebyshev series dies away."""
    middle = law.logpmf(low + width // 2)

    def log_masses(offsets: NDArray[np.int64]) -> NDArray[np.float64]:
        return np.array([float(law.logpmf(low + t) - middle) for t in offsets.tolist()])

    # Neighbours show a mass that jumps with parity, which scattered nodes could miss.
    probes = width // 3 + np.arange(3)
    expected = log_masses(probes)
    for degree in _DEGREES:
        nodes = np.round((chebyshev.chebpts2(degree + 1) + 1) / 2 * width).astype(np.int64)
        values = log_masses(nodes)
        if not np.isfinite(values).all():
            break
        fit = Chebyshev.fit(nodes.astype(float), values, degree, domain=[0, width])
        errors = np.concatenate([10 * fit.coef[-2:], fit(probes) - expected])
        if np.abs(errors).max() < _LOG_TOLERANCE:
            return fit.trim(_LOG_TOLERANCE / 10)
    return None


def _by_rejection(
    low: int, width: int, log_mass: Chebyshev, size: int, rng: np.random.Generator
) -> NDArray[Any]:
    """Propose a strip by its roof and a point in it uniformly, then accept by the mass."""
    strip = width // _STRIPS + 1
    edges = log_mass(np.arange(width // strip + 2) * float(strip))
    # The log mass bends by far less than 0.1 within a strip, so this is above it.
    roofs = np.maximum(edges[:-1], edges[1:]) + 0.1
    chances = np.exp(roofs) / np.exp(roofs).sum()
    offsets = np.empty(size, np.int64)
    filled = 0
    while filled < size:
        wanted = min(size - filled, _BLOCK)
        strips = rng.choice(len(roofs), wanted, p=chances)
        proposed = strips * strip + rng.integers(strip, size=wanted)
        kept = proposed[rng.random(wanted) < np.exp(log_mass(proposed) - roofs[strips])]
        offsets[filled : filled + len(kept)] = kept
        filled += len(kept)
    return np.asarray(offsets.astype(whole_array([low + 2 * width]).dtype) + low)
