"""SciPy's distributions as targets: frozen or not, in the old interface or the new."""

import math
import sys
from fractions import Fraction
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.laws.binomial import Binomial
from montmort.laws.discrete_uniform import DiscreteUniform
from montmort.laws.hypergeometric import Hypergeometric
from montmort.laws.poisson import Poisson
from montmort.testing.samples.tally import Precision, Values, exact_array, plain
from montmort.testing.statistics.bounds import Floats
from montmort.testing.targets.continuous import Continuous
from montmort.testing.targets.own_laws import Exact
from montmort.testing.targets.target import LEVELS, MAX_LISTED, Tabulated, Target, whole_points

CDF_ERROR = 1e-9  # assumed of any cdf that SciPy computes

_MAX_SUMMED = 2**20
# SciPy's tails are wrong at extremes, so ours stand in. Each gives a law and a shift.
_OURS: dict[str, Any] = {
    "bernoulli": lambda p: (Binomial(n=1, p=p), 0),
    "binom": lambda n, p: (Binomial(n=n, p=p), 0),
    "hypergeom": lambda M, n, N: (Hypergeometric(population=M, successes=n, draws=N), 0),
    "poisson": lambda mu: (Poisson(rate=mu), 0),
    "randint": lambda low, high: (DiscreteUniform(n=high - low), int(low)),
}
_NEW_NAMES = {
    "Bernoulli": ("bernoulli", "p"),
    "Binom": ("binom", "n p"),
    "Binomial": ("binom", "n p"),
    "Poisson": ("poisson", "mu"),
    "UniformDiscrete": ("randint", "low high"),
}


def is_scipy(law: Any) -> bool:
    return any(kind.__module__.startswith("scipy.stats") for kind in type(law).__mro__) and hasattr(
        law, "cdf"
    )


def scipy_target(law: Any, precision: Precision) -> Target:
    view = _New(law) if hasattr(law, "icdf") else _Old(law)
    if np.shape(view.support) != (2,) or np.isnan(np.array(view.support, float)).any():
        raise InvalidArgument(f"{view.name} must be one distribution, with valid parameters")
    if not view.discrete:
        place = float(view.loc), float(view.parameters.get("scale", 1))
        return Continuous(view.name, view.support, view.cdf, CDF_ERROR, precision, *place)
    if view.table is not None:
        values, mass = (column[view.table[1] > 0] for column in view.table)
        return Tabulated(view.name, (values + view.loc).tolist(), mass / mass.sum(), precision)
    if view.loc % 1:
        raise InvalidArgument(f"the loc of {view.name} must be whole; subtract it from the samples")
    if view.family in _OURS:
        exact = {
            name: Fraction(np.asarray(value).item()) for name, value in view.parameters.items()
        }
        ours, shift = _OURS[view.family](**exact)
        return Exact(ours, precision.epsilon, shift + int(view.loc), view.name)
    return _Discrete(_Summed(view) if view.sums_masses else view, precision.epsilon)


class _View:
    """What the two interfaces have in common."""

    name: str
    discrete: bool
    support: tuple[Any, Any]
    cdf: Any
    pmf: Any
    icdf: Any
    parameters: dict[str, Any]
    family = ""
    loc: Any = 0
    table: tuple[Values, Floats] | None = None
    sums_masses = False

    def quantiles(self) -> Floats:
        """Only where to cut, so they need no accuracy."""
        with np.errstate(all="ignore"):
            return np.asarray(self.icdf(np.concatenate([LEVELS, [0.5], 1 - LEVELS])), float)

    def error(self, edges: Values) -> Floats | float:
        return CDF_ERROR


class _Old(_View):
    def __init__(self, law: Any) -> None:
        stats = sys.modules["scipy.stats"]
        if isinstance(law, stats.rv_continuous | stats.rv_discrete):
            if law.numargs:
                raise InvalidArgument(f"give scipy.stats.{law.name} its parameters: {law.shapes}")
            law = law()
        if not hasattr(law, "dist"):
            raise InvalidArgument(f"law must have one variable, unlike {type(law).__name__}")
        family: Any = law.dist
        names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
        self.parameters = dict(zip(names, law.args, strict=False)) | law.kwds
        arguments = ", ".join(f"{name}={value}" for name, value in self.parameters.items())
        self.name = f"{family.name}({arguments})"
        self.loc = self.parameters.pop("loc", 0)
        self.support, self.cdf, self.icdf = law.support(), law.cdf, law.ppf
        if family.name == "vonmises" and self.parameters.get("scale", 1) == 1:
            # NumPy and SciPy wrap its samples to ±π, and this cdf gains 1 with each turn.
            self.support = -math.pi, math.pi
            self.cdf = lambda angles: law.cdf(angles) - law.cdf(-math.pi)
        self.discrete = isinstance(family, stats.rv_discrete)
        if self.discrete:
            self.pmf = law.pmf
            self.table = (family.xk, family.pk) if hasattr(family, "xk") else None
            # `_cdf` is the documented hook of a subclass; without it SciPy sums the masses.
            self.sums_masses = type(family)._cdf is stats.rv_discrete._cdf
            if type(family) is type(vars(stats).get(family.name)):
                self.family = law.dist.name


class _New(_View):
    def __init__(self, law: Any) -> None:
        self.name = " ".join(str(law).split())
        self.support, self.cdf, self.pmf, self.icdf = law.support(), law.cdf, law.pmf, law.icdf
        self.discrete = any(kind.__name__ == "DiscreteDistribution" for kind in type(law).__mro__)
        self.family, names = _NEW_NAMES.get(self.name.partition("(")[0], ("", ""))
        self.parameters = {name: getattr(law, name) for name in names.split()}
        try:
            if self.discrete:
                law.cdf(0.5 + np.clip(0, *self.support), method="formula")
        except NotImplementedError:
            self.sums_masses = True


class _Summed(_View):
    """A table of the cdf, for a family whose own would sum a heavy tail without end."""

    def __init__(self, view: _View) -> None:
        self.name, self.support = view.name, view.support
        if not np.isfinite(view.support[0]):
            raise InvalidArgument(f"{view.name} needs a least value or a cdf of its own")
        size = MAX_LISTED
        while True:
            self._values = np.arange(
                view.support[0], min(view.support[0] + size, view.support[1] + 1)
            )
            self._cdf = np.append(0, np.cumsum(view.pmf(self._values)))
            if size == _MAX_SUMMED or self._cdf[-1] > 1 - LEVELS[0] or len(self._values) < size:
                break
            size *= 16
        self.cdf = lambda edges: self._cdf[np.searchsorted(self._values, edges, side="right")]
        self.icdf = lambda levels: self._values[np.searchsorted(self._cdf[1:-1], levels)]

    def error(self, edges: Values) -> Floats:
        return np.asarray(CDF_ERROR + (edges > self._values[-1]) * abs(1 - self._cdf[-1]))


class _Discrete(Target):
    exact_support = False

    def __init__(self, view: _View, epsilon: float) -> None:
        self.name, self.epsilon, self._view = view.name, epsilon, view
        self.support = plain(view.support[0]), plain(view.support[1])
        quantiles = view.quantiles()
        cuts = sorted(set(map(int, quantiles[np.isfinite(quantiles)])))
        self.listed = cuts[-1] - cuts[0] < MAX_LISTED
        points = (
            whole_points(cuts[0], cuts[-1], self.support) if self.listed else [*cuts, cuts[-1] + 1]
        )
        self.points = exact_array(points)

    def tails(self, edges: Values) -> tuple[Floats, Floats, Floats | float]:
        edges = edges.astype(np.float64)
        below = np.clip(self._view.cdf(edges), 0, 1)
        return below, 1 - below, self._view.error(edges)
