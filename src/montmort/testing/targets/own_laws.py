"""Our own laws as targets."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from montmort.errors import MontmortError
from montmort.laws.base.continuous import ContinuousLaw
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.discrete_uniform import DiscreteUniform
from montmort.testing.samples.tally import Values, exact_array
from montmort.testing.statistics.bounds import ROUNDING, Floats
from montmort.testing.targets.continuous import Continuous, Curve
from montmort.testing.targets.tables import Labelled, Tabulated
from montmort.testing.targets.target import MAX_LISTED, Target, whole_points

_POOLED_TAIL = "1e-18"
_WIDE_CELLS = 256


def own_target(law: Any, epsilon: float) -> Target:
    law = law.taken_exactly()
    if isinstance(law, ContinuousLaw):
        low, high = map(float, law.support())
        return Continuous(Curve(repr(law), (low, high), *curves(law)))
    if isinstance(law, DiscreteLaw) and not isinstance(law, Finite):
        return Exact(law, epsilon)
    total = sum(law.weights.values())
    values, mass = list(law.weights), np.array([ways / total for ways in law.weights.values()])
    are_numbers = all(isinstance(value, numbers.Real) for value in values)
    # NaN is only a label, and so is a number too vast to be binned and drawn as a double.
    if not (are_numbers and all(abs(value) < 1e300 for value in values)):
        return Labelled(repr(law), values, mass)
    return Tabulated(repr(law), values, mass, epsilon)


def curves(law: ContinuousLaw) -> tuple[Callable[[Floats], Any], float, Callable[[Floats], Any]]:
    """The cdf, a bound on its error, and the log of the density where the law has one."""

    def log_density(x: Floats) -> Any:
        try:
            return law.logpdf(x)
        except MontmortError:
            return None

    return law.quick_cdf, law.cdf_error, log_density


class Exact(Target):
    """A law on the integers with correctly rounded tails, moved up by `shift`."""

    def __init__(self, law: DiscreteLaw, epsilon: float, shift: int = 0, name: str = "") -> None:
        self.name, self.epsilon, self._law, self._shift = name or repr(law), epsilon, law, shift
        low, high = law.support()
        self.support = low + shift, high + shift
        if isinstance(law, DiscreteUniform):
            first, last, self.uniform_size = low, high, law.n
        else:
            first, last = law.icdf(_POOLED_TAIL), law.iccdf(_POOLED_TAIL)
        self.listed = last - first < MAX_LISTED
        step = 1 if self.listed else -((first - last - 1) // _WIDE_CELLS)
        points = whole_points(first, last, (low, high), step)
        if self.listed:
            possible = law.is_possible(points)
            points = [
                k for k, ok in zip(points, possible, strict=True) if ok or not first < k < last
            ]
        elif self.uniform_size:
            self.peak = (1 + ROUNDING) / self.uniform_size
        elif law.log_concave:
            # Among these laws the geometric has the most peak·sd, under 1 (arXiv:2212.09115).
            self.peak = (1 + ROUNDING) / math.sqrt(float(law.variance()))
        self.points = exact_array(k + shift for k in points)

    def tails(self, edges: Values) -> tuple[Floats, Floats, float]:
        unshifted = self._unshifted(edges)
        return self._law.cdf(unshifted), self._law.ccdf(unshifted), 0.0

    def log_density(self, values: Values) -> Floats:
        return np.asarray(self._law.logpmf(self._unshifted(values)), float)

    def impossible(self, values: Values) -> Any:
        mask = super().impossible(values)
        if not (self._law.log_concave or self.rounded):
            mask[~mask] = ~self._law.is_possible(self._unshifted(values[~mask]))
        return mask

    def _unshifted(self, values: Values) -> Values:
        return values.astype(object) - self._shift if self._shift else values
