"""The public laws of the distance from the oasis."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from types import ModuleType
from typing import Any

from montmort.errors import InvalidArgument, LimitExceeded, MontmortError
from montmort.laws.base.arguments import is_array, shaped_sample, to_level
from montmort.laws.base.law import Law
from montmort.laws.nomads import balls
from montmort.laws.nomads.bounds import plan
from montmort.laws.nomads.model import Model
from montmort.laws.nomads.tribe import Group, Tribe
from montmort.parameters import Number, count, out_of_range, positive, probability, shown
from montmort.real import Real, certified, log, sqrt

_LEAST_NOISE, _MOST_NOISE = Fraction(1, 10**9), 3600
_ARRAY_BITS = 72


class _Distance(Law):
    """A continuous law on [0, 2].

    A scalar gives a certified `Real`. An array gives float64, right to 10 digits, or is refused.
    """

    continuous = True
    _tribe: Tribe

    def __init__(self, tribe: Tribe, **parameters: Any) -> None:
        super().__init__(**parameters)
        vars(self)["_tribe"] = _within_limits(tribe)

    def cdf(self, x: Any) -> Any:
        """P(X ≤ x)."""
        return self._tail(x, upper=False)

    def ccdf(self, x: Any) -> Any:
        """P(X > x)."""
        return self._tail(x, upper=True)

    def logcdf(self, x: Any) -> Any:
        """log P(X ≤ x); the float -inf up to 0."""
        return self._log_tail(x, upper=False)

    def logccdf(self, x: Any) -> Any:
        """log P(X > x); the float -inf from 2."""
        return self._log_tail(x, upper=True)

    def icdf(self, q: Any) -> Any:
        """The x at which cdf(x) = q."""
        return self._quantile(q, upper=False)

    def iccdf(self, q: Any) -> Any:
        """The x at which ccdf(x) = q."""
        return self._quantile(q, upper=True)

    def median(self) -> Any:
        """icdf(1/2)."""
        return self.icdf("1/2")

    def mean(self) -> Real:
        """E[X]."""
        return certified(balls.moment, self._tribe, 1)

    def variance(self) -> Real:
        """E[(X - E[X])²]."""
        return certified(balls.moment, self._tribe, 2) - self.mean() ** 2

    def standard_deviation(self) -> Any:
        """The square root of the variance."""
        return sqrt(self.variance())

    def support(self) -> tuple[int, int]:
        """The least and the greatest possible value."""
        return 0, 2

    def sample(self, shape: Any = (), *, rng: Any = None) -> Any:
        """Independent draws: a float, or an array of this shape. `rng` is a seed or a Generator."""
        return shaped_sample(
            lambda size, generator: _arrays().invert(self._model, generator.random(size)),
            shape,
            rng,
        )

    def quick_cdf(self, x: Any) -> Any:
        """The cdf in float64, right to within `cdf_error`. It refuses no point."""
        return _arrays().quick_tails(self._model, _arrays().floats("x", x), False)[0][()]

    @property
    def cdf_error(self) -> float:
        """A bound on the absolute error of `quick_cdf`."""
        return self._model.doubles_error

    @property
    def _model(self) -> Model:
        return balls.model(self._tribe, _ARRAY_BITS)

    def _tail(self, x: Any, upper: bool) -> Any:
        if is_array(x):
            return self._on_array(_arrays().tails, self._tail, "x", x, upper)
        distance = _clipped(x)
        if distance in (0, 2):
            ccdf = 1 - distance / 2
        else:
            ccdf = certified(balls.ccdf, self._tribe, _plain(distance))
        return ccdf if upper else 1 - ccdf

    def _log_tail(self, x: Any, upper: bool) -> Any:
        if is_array(x):
            return self._on_array(_arrays().log_tails, self._log_tail, "x", x, upper)
        return -math.inf if _clipped(x) == 2 * upper else log(self._tail(x, upper))

    def _quantile(self, q: Any, upper: bool) -> Any:
        if is_array(q):
            return self._on_array(_arrays().quantiles, self._quantile, "q", q, upper)
        ccdf = to_level(q) if upper else 1 - to_level(q)
        if ccdf in (0, 1):
            return 2 - 2 * ccdf
        return certified(balls.iccdf, self._tribe, _plain(ccdf))

    def _on_array(
        self, fast: Callable[..., Any], slow: Callable[..., Any], name: str, x: Any, upper: bool
    ) -> Any:
        scalar = partial(slow, upper=upper)
        if _arrays().is_finer_than_doubles(x):
            return _arrays().one_by_one(x, scalar)
        return fast(self._model, _arrays().floats(name, x), upper, scalar)


class NomadDistance(_Distance):
    """How many weeks from the oasis a tribe ends, after walking for a week the way that it voted.

    The oasis is one week off. `informed` of the `nomads` point at it, and `followers` in a
    celebrity's uniformly random direction; both err by a normal angle of deviation `noise_degrees`.
    The rest point anywhere. The tribe walks along the sum of these unit vectors.
    """

    def __init__(
        self, nomads: Number, informed: Number, noise_degrees: Number = 5, followers: Number = 0
    ) -> None:
        nomads = count("nomads", nomads, 1)
        informed = count("informed", informed, 0, nomads)
        noise = positive("noise_degrees", noise_degrees, or_zero=True)
        followers = count("followers", followers, 0, nomads - informed)
        groups = Group(informed, Fraction(1)), Group(nomads - informed - followers, Fraction(0))
        super().__init__(
            Tribe(tuple(group for group in groups if group.size), followers, noise),
            nomads=nomads,
            informed=informed,
            noise_degrees=noise,
            followers=followers,
        )


class NomadDistanceByChance(_Distance):
    """`NomadDistance` when each nomad is informed with chance p, independently of the others.

    With one nomad, this is the law of following a nomad picked at random from any tribe.
    """

    def __init__(self, nomads: Number, p: Number, noise_degrees: Number = 5) -> None:
        nomads, p = count("nomads", nomads, 1), probability("p", p)
        noise = positive("noise_degrees", noise_degrees, or_zero=True)
        tribe = Tribe((Group(nomads, p),), 0, noise)
        super().__init__(tribe, nomads=nomads, p=p, noise_degrees=noise)


def _within_limits(tribe: Tribe) -> Tribe:
    noise = tribe.noise_degrees
    if not tribe.informed:
        return Tribe((), 0, Fraction(0))  # No direction is preferred, whoever votes.
    if noise and not _LEAST_NOISE <= noise <= _MOST_NOISE:
        raise LimitExceeded(f"noise_degrees is {shown(noise)}; the limits are 1e-9 and 3600, or 0")
    if not noise and not tribe.followers and all(group.chance for group in tribe.groups):
        raise InvalidArgument(
            "noise_degrees must be above 0 when every nomad may be informed, not 0: the tribe "
            "could arrive exactly, and the law would not be continuous"
        )
    if not balls.has_closed_form(tribe) and plan(tribe, balls.LEAST_BITS) is None:
        raise LimitExceeded(
            "this vote cannot be certified to 10 decimal places. The limits are about 20 guessers "
            "(or 125 nomads, if the noise is under 30 degrees), and no more followers than about "
            "28 times the square root of the number of guessers; simulate.nomads takes any tribe"
        )
    return tribe


def _clipped(x: Any) -> Real:
    try:
        return Real(min(max(x if x in (math.inf, -math.inf) else Real(x), 0), 2))
    except InvalidArgument:
        raise out_of_range("x", x, "a real number or an infinity") from None


def _plain(x: Real) -> Real | Fraction:
    """As a fraction if it is one, so that two calls at one point are known to be equal."""
    try:
        return x.fraction()
    except MontmortError:
        return x


def _arrays() -> ModuleType:
    """Imported late, so that a scalar needs neither NumPy nor SciPy."""
    from montmort.laws.nomads import arrays

    return arrays
