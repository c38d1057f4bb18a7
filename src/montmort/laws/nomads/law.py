"""The public laws of the distance from the oasis."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from types import ModuleType
from typing import Any

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.base.continuous import ContinuousLaw
from montmort.laws.base.law import Sampler
from montmort.laws.nomads import balls
from montmort.laws.nomads.bounds import plan
from montmort.laws.nomads.model import Model
from montmort.laws.nomads.tribe import Group, Tribe
from montmort.parameters import Number, count, positive, probability, shown
from montmort.real import Real, certified

_LEAST_NOISE, _MOST_NOISE = Fraction(1, 10**9), 3600
_ARRAY_BITS = 72


class _Distance(ContinuousLaw):
    """A continuous law on [0, 2].

    A scalar gives a certified `Real`. An array gives float64, right to 10 digits, or is refused.
    """

    usual_digits = 15
    _tribe: Tribe

    def __init__(self, tribe: Tribe, **parameters: Any) -> None:
        super().__init__(**parameters)
        vars(self)["_tribe"] = _within_limits(tribe)

    def mean(self) -> Real:
        return certified(balls.moment, self._tribe, 1)

    def variance(self) -> Real:
        return certified(balls.moment, self._tribe, 2) - self.mean() ** 2

    def quick_cdf(self, x: Any) -> Any:
        return _arrays().quick_tails(self._model, _arrays().floats("x", x), False)[0][()]

    @property
    def cdf_error(self) -> float:
        return self._model.doubles_error

    @property
    def _model(self) -> Model:
        return balls.model(self._tribe, _ARRAY_BITS)

    def _support(self) -> tuple[int, int]:
        return 0, 2

    def _tail(self, x: Fraction | Real, upper: bool) -> Real:
        ccdf = certified(balls.ccdf, self._tribe, x)
        return ccdf if upper else 1 - ccdf

    def _inverse(self, level: Fraction | Real, upper: bool) -> Real:
        return certified(balls.iccdf, self._tribe, level if upper else 1 - level)

    def _new_sampler(self) -> Sampler:
        return lambda size, rng: _arrays().invert(self._model, rng.random(size))

    def _tails(self, x: Any, upper: bool, logarithm: bool) -> Any:
        fast = _arrays().log_tails if logarithm else _arrays().tails
        return self._on_array(fast, partial(self._either_tail, logarithm=logarithm), "x", x, upper)

    def _quantiles(self, q: Any, upper: bool) -> Any:
        return self._on_array(_arrays().quantiles, self._either_quantile, "q", q, upper)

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

    >>> mm.NomadDistance(nomads=1, informed=0).mean().digits(6)
    '1.27324'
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
    """`NomadDistance` when each of the `nomads` is informed with chance `p`, independently.

    With one nomad, this is the law of following a nomad picked at random from any tribe.
    `noise_degrees` is the deviation of an informed nomad's aim.

    >>> mm.NomadDistanceByChance(nomads=1, p=0.1, noise_degrees=5).mean().digits(6)
    '1.15287'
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


def _arrays() -> ModuleType:
    """Imported late, so that a scalar needs neither NumPy nor SciPy."""
    from montmort.laws.nomads import arrays

    return arrays
