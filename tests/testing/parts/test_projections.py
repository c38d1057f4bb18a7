import numpy as np
import pytest
from scipy import stats

import montmort as mm
from montmort.testing import assert_follows, follows

PLANE = stats.multivariate_normal([1, -2], [[2, 0.9], [0.9, 1]])
WHITE = stats.multivariate_normal(np.zeros(40))
FLAT = stats.multivariate_normal([0, 0, 5], [[1, 1, 0], [1, 1, 0], [0, 0, 0]], allow_singular=True)
SHARES = stats.dirichlet([0.2, 1, 3, 5])
COUNTS = stats.multinomial(20, [0.1, 0.2, 0.3, 0.4])
LAWS = [
    PLANE,
    WHITE,
    FLAT,
    SHARES,
    COUNTS,
    stats.dirichlet([0.05] * 10),
    stats.multinomial(1, [0.5, 0, 0.5]),
]


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("form", [np.asarray, np.float32, lambda x: x.round(4).tolist()])
def test_a_correct_sampler_passes(law, form, rng):
    assert "would have caught" in str(assert_follows(form(law.rvs(3000, random_state=rng)), law))


def tied(rng):
    rows = rng.normal(size=(3000, 40))
    rows[:, 31] = 0.3 * rows[:, 17] + 0.954 * rows[:, 31]
    return rows


def on_a_sphere(rng):
    rows = rng.normal(size=(500, 40))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True) * 40**0.5


FAULTS = {
    "no covariance": (
        lambda r: r.normal([1, -2], [2**0.5, 1], (3000, 2)),
        PLANE,
        "entry 0 plus entry 1",
    ),
    "one pair of many": (tied, WHITE, "entry 17 plus entry 31"),
    "one entry of many": (
        lambda r: r.normal(size=(3000, 40)) * (1 + 0.3 * (np.arange(40) == 25)),
        WHITE,
        "entry 25",
    ),
    "a fixed length": (on_a_sphere, WHITE, "distance from the mean"),
    "normal entries only": (
        lambda r: r.normal(size=(3000, 1)) * r.choice([-1, 1], (3000, 2)),
        stats.multivariate_normal([0, 0]),
        "entry 0 plus",
    ),
    "off the flat": (
        lambda r: FLAT.rvs(3000, r) + r.normal(size=(3000, 1)) * [0.01, 0, 0],
        FLAT,
        "outside the flat",
    ),
    "rows twice": (
        lambda r: np.tile(PLANE.rvs(200, r), (2, 1)),
        PLANE,
        "start again|repeat another",
    ),
    "scaled uniforms": (
        lambda r: (u := r.random((3000, 3))) / u.sum(1, keepdims=True),
        stats.dirichlet([1, 1, 1]),
        "entry 0",
    ),
    "separate betas": (
        lambda r: r.beta([0.2, 1, 3, 5], [9, 8.2, 6.2, 4.2], (3000, 4)),
        SHARES,
        "adds up to",
    ),
    "separate binomials": (
        lambda r: r.binomial(20, [0.1, 0.2, 0.3, 0.4], (3000, 4)),
        COUNTS,
        "not 20",
    ),
    "no replacement": (
        lambda r: r.multivariate_hypergeometric([6, 12, 18, 24], 20, 3000),
        COUNTS,
        "too concentrated",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_caught_and_named(name, rng):
    draw, law, message = FAULTS[name]
    with pytest.raises(AssertionError, match=message):
        assert_follows(draw(rng), law)


@pytest.mark.parametrize(
    "samples", [np.zeros(100), np.zeros((2, 100)), {(0, 0): 100}, [[0, np.nan]] * 99]
)
def test_refusals(samples):
    with pytest.raises(mm.InvalidArgument):
        follows(samples, PLANE)


def test_rows_that_depend_on_each_other_through_any_entry(rng):
    law = stats.multivariate_normal(np.zeros(12))
    assert not follows(np.lib.stride_tricks.sliding_window_view(rng.normal(size=3000), 12), law)
    rows = rng.normal(size=(3000, 12))
    rows[1::2, 8] = -rows[::2, 8]
    assert "values of entry 8" in follows(rows, law).objections[0]
