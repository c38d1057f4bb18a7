"""A tribe chooses a way to an oasis one week off, at angle 0, and walks for a week.

A crowd's directions are float32, whose sine and cosine are several times as fast; sums are float64.
The error, with u = 2⁻²⁴: an angle is at most π in size and suffers three roundings at most, so it
errs by under 10u, the 32-bit grid included. NumPy's float32 sine and cosine are within 4 ulp, or 4u
each. So a vote errs by under 16u < 10⁻⁶ as a vector. If N votes have a sum of length R, the heading
errs by at most arcsin(10⁻⁶·N/R), and the distance in weeks by no more.
"""

import math
from fractions import Fraction
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from montmort.parameters import Number, count, positive, probability
from montmort.simulate.engine.bits import Array, addressable, below, by_trial, toss, words
from montmort.simulate.engine.blocks import Experiment, pieces
from montmort.simulate.engine.simulation import Simulation

# Past this, a normal angle is uniform on the circle to within exp(-1500), and wider ones would
# only lose digits.
_WIDEST_DEGREES = Fraction(3600)
_VOTES = np.dtype([(name, complex) for name in ("informed", "followers", "guessers", "celebrity")])


@Simulation
def nomads(
    nomads: Number,
    informed: Number,
    noise_degrees: Number = 5,
    followers: Number = 0,
    pull: Number = 0,
) -> Experiment:
    """The distance from the oasis, in weeks, after walking along the sum of all the votes.

    `informed` of the `nomads` point at the oasis, and `followers` in a celebrity's direction, which
    is drawn afresh each trial; both err by a normal angle of `noise_degrees`. The rest point
    anywhere, and then turn the fraction `pull` of the shorter arc towards the celebrity's
    direction. `trials`, `rng` and `executor` are as for every simulation.

    >>> weeks = mm.simulate.nomads(nomads=500, informed=150, trials=2000, rng=1)
    >>> round(float((weeks < 1 / 7).mean()), 1)
    0.9
    """
    tribe = _Tribe.checked(nomads, informed, noise_degrees, followers, pull)
    return Experiment(tribe.follow_the_vote, steps=tribe.size, dtype=float)


@Simulation
def nomad_votes(
    nomads: Number,
    informed: Number,
    noise_degrees: Number = 5,
    followers: Number = 0,
    pull: Number = 0,
) -> Experiment:
    """The vote of `nomads` in its parts, as complex numbers with the oasis at 1.

    The fields "informed", "followers" and "guessers" hold each group's sum of unit vectors, and
    "celebrity" the celebrity's unit vector. `informed`, `noise_degrees`, `followers` and `pull` are
    as in the simulation `nomads`. `trials`, `rng` and `executor` are as for every simulation.

    >>> parts = mm.simulate.nomad_votes(nomads=50, informed=20, trials=500, rng=1)
    >>> round(float(parts["informed"].real.mean()))
    20
    """
    tribe = _Tribe.checked(nomads, informed, noise_degrees, followers, pull)
    return Experiment(tribe.vote, steps=tribe.size, dtype=_VOTES)


@Simulation
def random_nomad(nomads: Number, informed: Number, noise_degrees: Number = 5) -> Experiment:
    """The distance from the oasis, in weeks, after following one of `nomads`, picked at random.

    `informed` of them point at the oasis, but for a normal angle of `noise_degrees`. `trials`,
    `rng` and `executor` are as for every simulation.

    >>> mm.simulate.random_nomad(nomads=9, informed=9, noise_degrees=0, trials=2).tolist()
    [0.0, 0.0]
    """
    tribe = _Tribe.checked(nomads, informed, noise_degrees)
    return Experiment(tribe.follow_one, steps=2, dtype=float)


@Simulation
def nomads_by_chance(nomads: Number, p: Number, noise_degrees: Number = 5) -> Experiment:
    """The distance after the vote, in weeks, when each of `nomads` is informed with chance `p`.

    Those who are err by a normal angle of `noise_degrees`. `trials`, `rng` and `executor` are as
    for every simulation.

    >>> weeks = mm.simulate.nomads_by_chance(nomads=500, p=0.3, trials=2000, rng=1)
    >>> round(float((weeks < 1 / 7).mean()), 1)
    0.9
    """
    size = count("nomads", nomads, 1)
    perform = partial(_vote_by_chance, size, probability("p", p), _radians(noise_degrees))
    return Experiment(perform, steps=size, dtype=float)


class _Tribe(NamedTuple):
    size: int
    informed: int
    followers: int
    noise: float
    pull: Fraction

    @classmethod
    def checked(
        cls, size: Number, informed: Number, noise: Number, followers: Number = 0, pull: Number = 0
    ) -> Self:
        size = addressable("nomads", size, 1)
        informed = count("informed", informed, 0, size)
        followers = count("followers", followers, 0, size - informed)
        return cls(size, informed, followers, _radians(noise), probability("pull", pull))

    def vote(self, rng: np.random.Generator, trials: int) -> Array:
        votes = np.empty(trials, _VOTES)
        votes["informed"], votes["followers"], votes["guessers"] = self._sums(rng, trials)
        votes["celebrity"] = _celebrities(rng, trials)
        votes["followers"] *= votes["celebrity"]
        votes["guessers"] *= votes["celebrity"]
        return votes

    def follow_the_vote(self, rng: np.random.Generator, trials: int) -> Array:
        informed, followers, guessers = self._sums(rng, trials)
        # Turning uniform guesses alone would change nothing.
        celebrities = _celebrities(rng, trials) if self.followers or self.pull else 1
        return _weeks(np.angle(informed + celebrities * (followers + guessers)))

    def follow_one(self, rng: np.random.Generator, trials: int) -> Array:
        knows = below(rng, trials, self.size) < self.informed
        return _weeks(_mixed_angles(rng, knows, self.noise, voters=1))

    def _sums(self, rng: np.random.Generator, trials: int) -> Array:
        """Each group's votes, with angles measured from the oasis or else from the celebrity."""
        aim = partial(normal_angles, rng, noise=self.noise)
        guess = partial(uniform_angles, rng, reach=math.pi * (1 - self.pull))
        guessers = self.size - self.informed - self.followers
        sums = np.zeros((3, trials), complex)
        groups = (self.informed, aim), (self.followers, aim), (guessers, guess)
        for total, (members, angles) in zip(sums, groups, strict=True):
            for size in pieces(members):
                add_votes(total, angles(trials * size, members))
        return sums


def _vote_by_chance(
    nomads: int, p: Fraction, noise: float, rng: np.random.Generator, trials: int
) -> Array:
    total = np.zeros(trials, complex)
    for size in pieces(nomads):
        coins = toss(rng, np.full(trials * size // 8 + 1, 255, np.uint8), p)
        knows = np.unpackbits(coins, count=trials * size) > 0
        add_votes(total, _mixed_angles(rng, knows, noise, nomads))
    return _weeks(np.angle(total))


def add_votes(total: Array, angles: Array) -> None:
    """Share the angles among the trials, and add their unit vectors to each one's total."""
    total.real += by_trial(np.cos(angles), total.size).sum(axis=1, dtype=np.float64)
    total.imag += by_trial(np.sin(angles), total.size).sum(axis=1, dtype=np.float64)


def uniform_angles(
    rng: np.random.Generator, size: int, voters: int, reach: float = math.pi
) -> Array:
    bits = _precision(voters)
    angles = words(rng, size, f"int{bits}").astype(f"float{bits}")
    angles *= reach / 2 ** (bits - 1)
    return angles


def normal_angles(rng: np.random.Generator, size: int, voters: int, noise: float) -> Array:
    angles = rng.standard_normal(size)
    angles *= noise
    if max(angles.max(initial=0), -angles.min(initial=0)) > math.pi:
        angles -= math.tau * np.rint(angles / math.tau)
    return angles.astype(f"float{_precision(voters)}", copy=False)


def _mixed_angles(rng: np.random.Generator, knows: Array, noise: float, voters: int) -> Array:
    angles = uniform_angles(rng, knows.size, voters)
    (informed,) = knows.nonzero()
    angles[informed] = normal_angles(rng, informed.size, voters, noise)
    return angles


def _precision(voters: int) -> int:
    """The bits in an angle. A few float32 votes have so few sums that outcomes would repeat."""
    return 64 if voters < 8 else 32


def _celebrities(rng: np.random.Generator, trials: int) -> Array:
    directions: Array = np.exp(1j * rng.uniform(-math.pi, math.pi, trials))
    return directions


def _weeks(heading: Array) -> Array:
    distance: Array = 2 * np.abs(np.sin(heading / 2))
    return distance


def _radians(noise_degrees: Number) -> float:
    degrees = positive("noise_degrees", noise_degrees, or_zero=True)
    return math.radians(min(degrees, _WIDEST_DEGREES))
