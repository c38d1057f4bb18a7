"""Each statistic is a fair bet: over every order of a few samples, its mean is at most 1."""

import math
from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

from montmort.testing.parts.permutations import _log_near
from montmort.testing.statistics import dispersion, orders

SAMPLES = [(0, 0, 0, 1, 1, 2, 3), (0, 0, 0, 0, 0, 1, 1, 1), (0, 1, 1, 1, 1, 1, 2)]


def mean_over_orders(samples, log_wealth):
    return np.mean([math.exp(log_wealth(np.array(each))) for each in set(permutations(samples))])


@pytest.mark.parametrize("samples", SAMPLES)
@pytest.mark.parametrize(("lag", "stake"), [(1, 1.0), (3, -0.7)])
def test_a_bet_on_correlation_is_exactly_fair(samples, lag, stake):
    def log_wealth(codes):
        return orders.log_correlation((codes - codes.mean())[:-lag], codes, lag, stake)

    assert 1 - 1e-9 < mean_over_orders(samples, log_wealth) <= 1


@pytest.mark.parametrize("samples", SAMPLES)
@pytest.mark.parametrize(("lag", "side"), [(1, 1), (1, -1), (2, 1)])
def test_a_bet_on_equal_samples(samples, lag, side):
    def log_wealth(ranks):
        expected = orders.expected_matches(ranks[:-lag], ranks, lag)
        return orders.log_excess(
            np.sum(ranks[lag:] == ranks[:-lag]), len(ranks) - lag, expected, side
        )

    assert 0.5 < mean_over_orders(samples, log_wealth) <= 1


@pytest.mark.parametrize("samples", [(0, 0, 0, 0, 1, 1, 2, 3), (0, 0, 0, 0, 0, 1, 1, 1)])
@pytest.mark.parametrize("second", [1, 4])
def test_a_bet_on_a_copy(samples, second):
    def log_wealth(x):
        if not np.array_equal(x[:3], x[second : second + 3]):
            return -math.inf
        return orders.log_copy(np.bincount(x)[x[:3]] - 1.0, len(x))

    assert 0 < mean_over_orders(samples, log_wealth) <= 1


@pytest.mark.parametrize("samples", SAMPLES)
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_table_of_each_sample_against_those_before(samples, depth):
    def log_wealth(x):
        cells = np.convolve(np.append([0] * depth, x), 4 ** np.arange(depth + 1), "valid")
        table = np.bincount(cells, minlength=4 ** (depth + 1)).reshape(-1, 4)
        return dispersion.log_association(table, depth=depth)

    assert 0 < mean_over_orders(samples, log_wealth) <= 1


@pytest.mark.parametrize("depth", [1, 2])
def test_urns_that_follow_the_samples_before_give_a_law_on_sequences(depth):
    """They would not if an urn's size were set by how often it came to be used."""
    mass, total = np.array([0.3, 0.7]), 0
    sizes = np.arange(1.0, 1 + 2**depth)[:, None]
    for x in product((0, 1), repeat=8):
        cells = np.convolve([0] * depth + [*x], 2 ** np.arange(depth + 1), "valid")
        table = np.bincount(cells, minlength=2 ** (depth + 1)).reshape(-1, 2)
        evidence = dispersion.log_scatter(table, mass, mass, table.size, sizes=sizes)
        total += mass[[*x]].prod() * math.exp(evidence)
    assert 1 - 1e-9 < total <= 1


@pytest.mark.parametrize("mass", [[0.2, 0.3, 0.5], [0.01, 0.09, 0.9]])
def test_the_urns_give_a_law_on_counts(mass):
    mass, n = np.array(mass), 14
    tables = [np.array([a, b, n - a - b]) for a, b in product(range(n + 1), repeat=2) if a + b <= n]
    chances = stats.multinomial.pmf(tables, n, mass)
    for logs in (
        [dispersion.log_evenness(counts, mass, mass) for counts in tables],
        [dispersion.log_scatter(counts, mass, mass, 3) for counts in tables],
    ):
        assert 1 - 1e-9 < chances @ np.exp(logs) <= 1


@pytest.mark.parametrize(("n", "width"), [(7, 1), (8, 2)])
def test_the_bound_on_near_pairs_over_every_order(n, width):
    places = np.array(list(permutations(range(n))))
    near = np.sum(abs(places[:, : n // 2 * 2 : 2] - places[:, 1::2]) <= width, axis=1)
    ways, one = 2 * width * n - width * (width + 1), np.bincount(near) / len(near)
    law = np.polynomial.polynomial.polypow(one, 10)
    for seen in range(math.ceil(10 * near.mean()) + 1, len(law)):
        assert _log_near(seen, 10 * near.mean(), 10, n, ways) >= math.log(law[seen:].sum())


@pytest.mark.parametrize("values", [3, 6])
def test_a_bet_on_shared_values_over_every_two_samples(values):
    def wealth(a, b):
        counts = np.array([np.bincount(x, minlength=values) for x in (a, b)])
        once, often = np.all(counts == 1, axis=0).sum(), np.sum(counts > 1)
        return math.exp(dispersion.log_shared(once, often, 2, 3))

    samples = (product(range(values), repeat=n) for n in (2, 3))
    assert 0 < np.mean([wealth(a, b) for a, b in product(*samples)]) <= 1
