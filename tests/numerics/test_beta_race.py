"""One beta variable against another: by exact sums, and by the hypergeometric law at any size."""

import random
from fractions import Fraction

import pytest
from flint import arb

import montmort as mm
from montmort.numerics.beta_race import smaller_beta
from montmort.real import to_fmpq, working_precision


def race(bits, *shapes):
    with working_precision(bits):
        ball = smaller_beta(*shapes)
    assert ball.rel_accuracy_bits() > bits - 6, shapes
    return ball


@pytest.mark.parametrize("seed", range(6))
def test_whole_shapes_give_a_hypergeometric_tail(seed):
    rng = random.Random(seed)
    for _ in range(25):
        a, b, c = (int(10 ** rng.uniform(0, rng.choice([2, 5, 14]))) for _ in range(3))
        # Near the middle, where neither side is negligible, or anywhere.
        shift = rng.gauss(0, 3) * sum(1 / x for x in (a, b, c)) ** 0.5
        d = rng.choice([int(b * c / a * 2.7**shift) + 1, int(10 ** rng.uniform(0, 20))])
        true = mm.Hypergeometric(a + b + c + d - 2, a + c - 1, c + d - 1).cdf(c - 1)
        assert race(rng.choice([40, 200]), a, b, c, d).overlaps(true.ball(400)), (a, b, c, d)


@pytest.mark.parametrize("seed", range(4))
def test_fractional_shapes_give_a_sum_of_masses(seed):
    rng = random.Random(seed)
    for _ in range(12):
        a, b = (Fraction(f"{10 ** rng.uniform(rng.choice([-40, -1]), 4):.3g}") for _ in range(2))
        n = rng.randrange(1, 1500)
        law = mm.BetaBinomial(n, a, b)
        k = min(rng.choice([rng.randrange(n), int(law.mean())]), n - 1)
        below = to_fmpq(law.cdf(k).fraction())
        for ball, true in (
            (race(60, a, b, k + 1, n - k), below),
            (race(60, b, a, n - k, k + 1), 1 - below),
        ):
            with working_precision(600):
                assert ball.overlaps(arb(true)), (n, a, b, k)
