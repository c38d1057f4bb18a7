"""SciPy's laws of vectors, seen through weighted sums of their entries, whose laws are known."""

import math
import sys
from abc import ABC, abstractmethod
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.laws.binomial import Binomial
from montmort.laws.continuous.normal import Normal
from montmort.testing.statistics.bounds import Floats


class VectorLaw(ABC):
    """`fixed` holds the directions in which a sample cannot differ from `mean`, one a row.

    An entry is larger than its `extent` too seldom to count beside the error allowed in any cdf.
    """

    name: str
    mean: Floats
    covariance: Floats
    fixed: Floats
    extent: Floats
    discrete = False
    signs: tuple[int, ...] = (1,)  # that the second entry of a pair may be given

    @abstractmethod
    def along(self, weights: Floats) -> tuple[Any, float, float]:
        """A law, a shift and a scale: the weighted sum, less the shift, over the scale, follows it.

        The law is None if the sum is constant.
        """

    def entry(self, at: int) -> Any:
        """The law of one entry as it stands."""
        return self.along(np.eye(1, len(self.mean), at)[0])[0]


class Gaussian(VectorLaw):
    """`axes` holds the principal directions in which the law varies, each scaled to variance 1."""

    signs = (1, -1)

    def __init__(self, law: Any) -> None:
        self.mean, self.covariance = np.asarray(law.mean, float), np.asarray(law.cov, float)
        self.name = f"multivariate_normal in {len(self.mean):,} dimensions"
        self.deviations = np.sqrt(np.diag(self.covariance))
        self.extent = abs(self.mean) + 7.9 * self.deviations
        scales = np.where(self.deviations > 0, self.deviations, 1)
        variances, directions = np.linalg.eigh(self.covariance / np.outer(scales, scales))
        self._least = len(variances) * variances.max() * 2.0**-50
        directions, is_free = directions.T / scales, variances > 2**30 * self._least
        self.axes = (directions[is_free] / np.sqrt(variances[is_free])[:, None])[::-1]
        self.fixed = directions[variances <= self._least]

    def along(self, weights: Floats) -> tuple[Any, float, float]:
        variance = float(weights @ self.covariance @ weights)
        if variance <= 2.0**-20 * np.sum((weights * self.deviations) ** 2):
            return None, 0.0, 1.0  # cancellation has cost its variance too many digits
        return Normal(mean=0, standard_deviation=1), float(weights @ self.mean), math.sqrt(variance)

    def entry(self, at: int) -> Any:
        return frozen("norm", float(self.mean[at]), float(self.deviations[at]))


class _Shares(VectorLaw):
    """Entries with a fixed total. The sum of some of them is again of the family."""

    def __init__(self, shares: Floats, total: float, spread: float) -> None:
        self.mean, self.fixed = total * shares, np.ones((1, len(shares)))
        self.extent = np.full(len(shares), total)
        self.covariance = spread * (np.diag(shares) - np.outer(shares, shares))


class Dirichlet(_Shares):
    def __init__(self, law: Any) -> None:
        self._alpha = np.asarray(law.alpha, float)
        self.name = f"dirichlet in {len(self._alpha):,} dimensions"
        super().__init__(self._alpha / self._alpha.sum(), 1, 1 / (self._alpha.sum() + 1))

    def along(self, weights: Floats) -> tuple[Any, float, float]:
        a, b = (math.fsum(self._alpha[weights == each]) for each in (1, 0))
        return frozen("beta", a, b) if a and b else None, 0.0, 1.0


class Multinomial(_Shares):
    discrete = True

    def __init__(self, law: Any) -> None:
        if np.ndim(law.n) or np.ndim(law.p) != 1 or not (law.n >= 1 and np.all(law.p >= 0)):
            raise InvalidArgument("multinomial must be one distribution, with valid parameters")
        self._n, self._chances = int(law.n), [Fraction(p) for p in law.p.tolist()]
        self.name = f"multinomial(n={self._n:,}) in {len(law.p):,} dimensions"
        super().__init__(np.asarray(law.p, float) / math.fsum(law.p), self._n, self._n)

    def along(self, weights: Floats) -> tuple[Any, float, float]:
        chosen = sum((self._chances[at] for at in np.flatnonzero(weights)), Fraction())
        return Binomial(n=self._n, p=chosen / sum(self._chances)), 0.0, 1.0


_FAMILIES = {
    "multivariate_normal_frozen": Gaussian,
    "dirichlet_frozen": Dirichlet,
    "multinomial_frozen": Multinomial,
}


def vector_law(law: Any) -> VectorLaw | None:
    family: Any = _FAMILIES.get(type(law).__name__)
    return family(law) if family and type(law).__module__.startswith("scipy.stats") else None


@lru_cache(maxsize=32)
def frozen(family: str, *parameters: float) -> Any:
    return getattr(sys.modules["scipy.stats"], family)(*parameters)
