"""SciPy's distributions as targets: frozen or not, in the old interface or the new."""

import math
import sys
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.laws.beta_binomial import BetaBinomial
from montmort.laws.binomial import Binomial
from montmort.laws.continuous.beta import Beta
from montmort.laws.continuous.chi_squared import ChiSquared
from montmort.laws.continuous.exponential import Exponential
from montmort.laws.continuous.gamma import Gamma
from montmort.laws.continuous.normal import Normal
from montmort.laws.continuous.student_t import StudentT
from montmort.laws.continuous.uniform import Uniform
from montmort.laws.discrete_uniform import DiscreteUniform
from montmort.laws.geometric import Geometric
from montmort.laws.hypergeometric import Hypergeometric
from montmort.laws.negative_binomial import NegativeBinomial
from montmort.laws.poisson import Poisson
from montmort.numerics.search import least_each
from montmort.testing.samples.tally import Values, exact_array, plain
from montmort.testing.statistics.bounds import TINY, Floats
from montmort.testing.targets.continuous import Continuous, Curve
from montmort.testing.targets.own_laws import Exact, curves
from montmort.testing.targets.tables import Tabulated
from montmort.testing.targets.target import LEVELS, MAX_LISTED, Target, whole_points

CDF_ERROR = 1e-9  # assumed of any cdf that SciPy computes

_SUMMED = (2**12, 2**16, 2**20)  # masses, in tables that are tried in turn
_CUTS = np.concatenate([LEVELS, [0.5], 1 - LEVELS])

# SciPy's tails are wrong at extremes, so ours stand in. Each gives a law and a shift.
_OURS: dict[str, Any] = {
    "bernoulli": lambda p: (Binomial(n=1, p=p), 0),
    "betabinom": lambda n, a, b: (BetaBinomial(n=n, a=a, b=b), 0),
    "binom": lambda n, p: (Binomial(n=n, p=p), 0),
    "geom": lambda p: (Geometric(p=p), 1),
    "hypergeom": lambda M, n, N: (Hypergeometric(population=M, successes=n, draws=N), 0),
    "nbinom": lambda n, p: (NegativeBinomial(successes=n, p=p), 0),
    "poisson": lambda mu: (Poisson(rate=mu), 0),
    "randint": lambda low, high: (DiscreteUniform(n=high - low), int(low)),
}
# These are in standard form, to which SciPy adds `loc` and `scale`.
_OUR_CURVES: dict[str, Any] = {
    "beta": lambda a, b: Beta(a=a, b=b),
    "chi2": lambda df: ChiSquared(degrees=df),
    "gamma": lambda a: Gamma(shape=a, scale=1),
    "t": lambda df: StudentT(degrees=df),
    "expon": lambda: Exponential(rate=1),
    "norm": lambda: Normal(mean=0, standard_deviation=1),
    "uniform": lambda: Uniform(low=0, high=1),
}
_NEW_NAMES = {
    "Bernoulli": ("bernoulli", "p"),
    "Binom": ("binom", "n p"),
    "Binomial": ("binom", "n p"),
    "Poisson": ("poisson", "mu"),
    "UniformDiscrete": ("randint", "low high"),
}


def is_scipy(law: Any) -> bool:
    is_theirs = any(kind.__module__.startswith("scipy.stats") for kind in type(law).__mro__)
    return is_theirs and hasattr(law, "cdf")


def scipy_target(law: Any, epsilon: float) -> Target:
    view = _New(law) if hasattr(law, "icdf") else _Old(law)
    if np.shape(view.support) != (2,) or np.isnan(np.array(view.support, float)).any():
        raise InvalidArgument(f"{view.name} must be one distribution, with valid parameters")
    if not view.discrete:
        return _continuous(view)
    if view.table is not None:
        values, mass = (column[view.table[1] > 0] for column in view.table)
        return Tabulated(view.name, (values + view.loc).tolist(), mass / math.fsum(mass), epsilon)
    if view.loc % 1:
        raise InvalidArgument(f"the loc of {view.name} must be whole; subtract it from the samples")
    if view.family in _OURS:
        exact = {
            name: Fraction(np.asarray(value).item()) for name, value in view.parameters.items()
        }
        ours, shift = _OURS[view.family](**exact)
        return Exact(ours, epsilon, shift + int(view.loc), view.name)
    return (_Summed if view.sums_masses else _Discrete)(view, epsilon)


@lru_cache(maxsize=32)
def _standard(family: str, **shapes: float) -> Any:
    return _OUR_CURVES[family](**{name: Fraction(x) for name, x in shapes.items()})


def _continuous(view: "_View") -> Continuous:
    shapes = {name: np.asarray(value).item() for name, value in view.parameters.items()}
    loc, scale = float(view.loc), float(shapes.pop("scale", 1))
    curve = Curve(view.name, view.support, view.cdf, CDF_ERROR, view.log_density)
    if view.family in _OUR_CURVES and all(1e-100 < shape < 1e100 for shape in shapes.values()):
        cdf, error, log_density = curves(_standard(view.family, **shapes))

        def standard(x: Floats) -> Floats:
            with np.errstate(over="ignore"):
                return (x - loc) / scale

        curve = curve._replace(
            cdf=lambda x: cdf(standard(x)),
            cdf_error=error,
            log_density=lambda x: log_density(standard(x)) - math.log(scale),
        )
    return Continuous(curve, loc, scale, view.cdf)


class _View:
    """What the two interfaces have in common."""

    name: str
    discrete: bool
    support: tuple[Any, Any]
    cdf: Any
    pmf: Any
    log_formula: Any = None  # of the mass or the density, if the family has its own
    parameters: dict[str, Any]
    family = ""
    loc: Any = 0
    table: tuple[Values, Floats] | None = None
    sums_masses = False

    def log_density(self, values: Values) -> Floats | None:
        """No lower than where a density underflows, and never NaN."""
        if self.log_formula is None:
            return None
        with np.errstate(all="ignore"):
            logs = np.asarray(self.log_formula(values.astype(np.float64)), float)
        return np.maximum(np.where(np.isnan(logs), np.inf, logs), math.log(TINY))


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
        self.support, self.cdf = law.support(), law.cdf
        if family.name == "vonmises" and self.parameters.get("scale", 1) == 1:
            # NumPy and SciPy wrap its samples to ±π, and this cdf gains 1 with each turn.
            self.support = -math.pi, math.pi
            self.cdf = lambda angles: law.cdf(angles) - law.cdf(-math.pi)
        self.discrete = isinstance(family, stats.rv_discrete)
        base, hook = (stats.rv_discrete, "pmf") if self.discrete else (stats.rv_continuous, "pdf")
        if getattr(type(family), f"_{hook}") is not getattr(base, f"_{hook}"):
            self.log_formula = getattr(law, f"log{hook}")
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
        self.support, self.cdf = law.support(), law.cdf
        self.discrete = any(kind.__name__ == "DiscreteDistribution" for kind in type(law).__mro__)
        self.log_formula = law.logpmf if self.discrete else law.logpdf
        self.family, names = _NEW_NAMES.get(self.name.partition("(")[0], ("", ""))
        self.parameters = {name: getattr(law, name) for name in names.split()}
        if type(law).__name__ in ("Normal", "StandardNormal") and "mu" in dir(law):
            self.family, self.loc, self.parameters = "norm", law.mu, {"scale": law.sigma}
        try:
            if self.discrete:
                self.pmf = law.pmf  # which continuous laws lack before SciPy 1.16
                law.cdf(0.5 + np.clip(0, *self.support), method="formula")
        except NotImplementedError:
            self.sums_masses = True


class _Discrete(Target):
    """A law on the integers that is known by SciPy's cdf."""

    is_exact = False

    def __init__(self, view: _View, epsilon: float) -> None:
        self.name, self.epsilon, self._view = view.name, epsilon, view
        self.support = plain(view.support[0]), plain(view.support[1])
        cuts = sorted(set(map(int, self._quantiles())))
        self.listed = cuts[-1] - cuts[0] < MAX_LISTED
        points = (
            whole_points(cuts[0], cuts[-1], self.support) if self.listed else [*cuts, cuts[-1] + 1]
        )
        self.points = exact_array(points)

    def log_density(self, values: Values) -> Floats | None:
        return self._view.log_density(values)

    def tails(self, edges: Values) -> tuple[Floats, Floats, Floats | float]:
        below = np.clip(self._view.cdf(edges.astype(np.float64)), 0, 1)
        return below, 1 - below, CDF_ERROR

    def _quantiles(self) -> Any:
        """Only where to cut, so they need no accuracy. SciPy's own are slow, and some raise."""
        first, last = (int(np.clip(end, -(2**61), 2**61)) for end in self._view.support)
        low = high = min(max(0, first), last)
        with np.errstate(all="ignore"):
            while low > first and self._view.cdf(float(low)) > _CUTS[0]:
                low = max(2 * low - high - 1, first)
            while high < last and self._view.cdf(float(high)) < _CUTS.max():
                high = min(2 * high - low + 1, last)
            ends = np.full(len(_CUTS), low), np.full(len(_CUTS), high)
            return least_each(lambda k: self._view.cdf(k.astype(float)) >= _CUTS, *ends)


class _Summed(_Discrete):
    """With a table of the cdf, for a family whose own would sum a heavy tail without end."""

    def __init__(self, view: _View, epsilon: float) -> None:
        first, last = view.support
        if not np.isfinite(first):
            raise InvalidArgument(f"{view.name} needs a least value or a cdf of its own")
        for size in _SUMMED:
            self._values = np.arange(first, min(first + size, last + 1))
            self._cdf = np.append(0, np.cumsum(view.pmf(self._values)))
            if self._cdf[-1] > 1 - LEVELS[0] or len(self._values) < size:
                break
        super().__init__(view, epsilon)

    def tails(self, edges: Values) -> tuple[Floats, Floats, Floats]:
        edges = edges.astype(np.float64)
        below = np.clip(self._cdf[np.searchsorted(self._values, edges, side="right")], 0, 1)
        return below, 1 - below, CDF_ERROR + (edges > self._values[-1]) * abs(1 - self._cdf[-1])

    def _quantiles(self) -> Any:
        return self._values[np.searchsorted(self._cdf[1:-1], _CUTS)]
