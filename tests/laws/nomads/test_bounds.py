"""Each proved bound, against the quantity that it bounds."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from scipy.special import j0

import montmort as mm
from montmort.laws.nomads import balls
from montmort.laws.nomads.bounds import far_tail, plan
from montmort.laws.nomads.sectors import vote
from montmort.laws.nomads.tribe import Group, Tribe
from montmort.real import working_precision


def tribe(informed, guessers, followers=0, noise=5):
    groups = Group(informed, Fraction(1)), Group(guessers, Fraction(0))
    return Tribe(tuple(group for group in groups if group.size), followers, Fraction(noise))


TRIBES = [
    tribe(25, 475),
    tribe(1500, 3500),
    tribe(200, 0),
    tribe(199, 1),
    tribe(3, 60),
    tribe(30, 200, followers=20),
    tribe(400, 0, noise=20),
    tribe(200, 0, noise=150),
]


@pytest.mark.parametrize("subject", TRIBES)
def test_a_coarse_model_encloses_a_fine_one(subject):
    coarse, fine = (vote(plan(subject, bits)) for bits in (6, 36))
    with working_precision(100):
        for order in (1, 2):
            assert coarse.moment(order).contains(fine.moment(order))
        for distance in [0, 2, *np.geomspace(1e-4, 1.999, 60).tolist()]:
            assert coarse.ccdf(arb(distance)).contains(fine.ccdf(arb(distance)))
            assert fine.ccdf(arb(distance)).rad() < 2.0**-35
            assert not fine.ccdf(arb(distance)) > far_tail(subject, 2 * arb(distance / 2).asin())


@pytest.mark.parametrize("subject", [each for each in TRIBES if not each.followers])
def test_the_omitted_waves_are_within_their_allowance(subject):
    chosen = plan(subject, 12)
    x = np.arange(4 * chosen.x_waves) * 2 * math.pi / float(chosen.right - chosen.left)
    y = np.arange(4 * chosen.y_waves) * math.pi / float(chosen.height)
    z = np.linspace(-9, 9, 4001)
    angles, weights = math.radians(subject.noise_degrees) * z, np.exp(-z * z / 2)
    along = np.exp(1j * np.outer(x, np.cos(angles))) * weights / weights.sum()
    informed = abs(along @ np.cos(np.outer(np.sin(angles), y)))
    guess = j0(np.hypot(x[:, None], y))
    squares = math.prod((informed if p else guess) ** (2 * size) for size, p in subject.groups)
    squares[: chosen.x_waves, : chosen.y_waves] = 0
    assert 0 < math.sqrt(4 * squares.sum()) < 2.0**-13


@pytest.mark.parametrize("subject", TRIBES)
def test_the_box_holds_the_sum(subject):
    chosen = plan(subject, 4)
    options = {"noise_degrees": subject.noise_degrees, "followers": subject.followers}
    votes = mm.simulate.nomad_votes(subject.size, subject.informed, **options, trials=2000, rng=1)
    total = votes["informed"] + votes["followers"] + votes["guessers"]
    outside = (total.real < float(chosen.left)) | (total.real > float(chosen.right))
    assert np.mean(outside | (abs(total.imag) > float(chosen.height))) < 2.0**-5


@pytest.mark.parametrize(
    "subject", [*TRIBES[:3], tribe(1, 0), tribe(1, 0, noise=100), tribe(1, 0, noise=3600)]
)
def test_each_double_is_within_its_own_bound(subject):
    model = balls.model(subject, 72)
    near_the_ends = np.geomspace(1e-12, 1, 25)
    distances = np.concatenate([near_the_ends, 2 - near_the_ends, np.linspace(0, 2, 41)])
    for upper in (False, True):
        values, errors = model.doubles(distances, upper)
        assert errors.max() <= model.doubles_error
        with working_precision(160):
            for distance, value, error in np.column_stack([distances, values, errors]).tolist():
                ccdf = model.ccdf(arb(distance))
                assert abs((ccdf if upper else 1 - ccdf).mid() - value) <= error + ccdf.rad()
