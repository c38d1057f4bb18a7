import numpy as np
import pytest
from scipy import stats

import montmort as mm
from montmort.testing import assert_follows, follows
from montmort.testing.samples.tally import tally
from montmort.testing.targets.choice import prepared, target_for


@pytest.mark.parametrize(
    ("law", "other"),
    [
        (stats.poisson(1), stats.poisson(1.2)),
        (stats.poisson(mu=3, loc=-5), stats.poisson(3, -4)),
        (stats.binom(20, 1 / 3), stats.binom(20, 0.35)),
        (stats.bernoulli(0.1), stats.bernoulli(0.15)),
        (stats.hypergeom(50, 10, 20), stats.binom(20, 0.2)),
        (stats.randint(-5, 10**12), stats.randint(-5, 9 * 10**11)),
        (stats.nbinom(5, 0.3), stats.poisson(35 / 3)),
        (stats.geom(1e-9), stats.geom(1.2e-9)),
        (stats.zipf(1.1), stats.zipf(1.2)),
        (stats.skellam(3, 5), stats.skellam(5, 7)),
        (stats.rv_discrete(values=([0.1, 2], [0.3, 0.7])), stats.randint(0, 3)),
        (stats.norm, stats.t(5)),
        (stats.norm(loc=5, scale=1e-3), stats.norm(5, 1.2e-3)),
        (stats.norm(0, 1e305), stats.norm(0, 2e305)),
        (stats.cauchy(), stats.t(2)),
        (stats.beta(0.01, 0.01), stats.beta(0.05, 0.05)),
        (stats.beta(1, 0.02, loc=-1), stats.beta(1, 0.1, loc=-1)),
        (stats.vonmises(2, loc=1), stats.vonmises(2, loc=1.2)),
        (stats.gamma(0.001), stats.gamma(0.01)),
    ],
)
def test_the_old_interface(law, other, rng):
    assert_follows(law.rvs(size=10_000, random_state=rng), law)
    assert not follows(other.rvs(size=10_000, random_state=rng), law)


@pytest.mark.parametrize(
    "make",
    [
        lambda: stats.Normal(mu=2, sigma=3),
        lambda: 3 * stats.Uniform(a=0, b=2) + 1,
        lambda: 1 - 2 * stats.make_distribution(stats.triang)(c=0.2),  # SciPy's icdf raises
        lambda: stats.Mixture([stats.Normal(), stats.Normal(mu=3)]),
        *[
            lambda: stats.Binomial(n=10, p=0.3),
            lambda: stats.make_distribution(stats.randint)(low=2, high=9),
            lambda: stats.make_distribution(stats.zipf)(a=2.5),
        ]
        * hasattr(stats, "Binomial"),  # discrete laws came with SciPy 1.16
    ],
)
def test_the_new_interface(make, rng):
    law = make()
    samples = law.sample(5000, rng=rng)
    assert_follows(samples, law)
    assert not follows(samples + 1, law)


def test_a_continuous_law_needs_no_pmf(rng, monkeypatch):
    """SciPy 1.15's have none."""
    law = stats.Uniform(a=0, b=2)
    monkeypatch.setattr(type(law), "pmf", property(lambda law: law.absent), raising=False)
    assert_follows(2 * rng.random(1000), law)


def test_our_tails_stand_in_where_scipy_is_wrong(rng):
    """SciPy's chance of this tail is 35% too low, which 10^12 samples would show."""
    ours, n = mm.Poisson(rate=10**8), 10**12
    values = np.arange(10**8 - 80_000, 10**8 + 80_000)
    counts = dict(zip(values.tolist(), rng.multinomial(n, ours.pmf(values)).tolist(), strict=True))
    assert_follows(counts, stats.poisson(1e8))


def test_a_far_shift_fails(rng):
    assert not follows(rng.normal(100, 1, 10), stats.norm(0, 1))


@pytest.mark.parametrize(
    "law", [stats.norm(1e6, 1), stats.norm(1e8, 100), stats.pareto(0.01), stats.uniform(0.1, 0.2)]
)
@pytest.mark.parametrize("held", [np.asarray, np.ndarray.tolist])
def test_rounding_to_float32_is_no_fault(law, held, rng):
    with np.errstate(over="ignore"):
        samples = law.rvs(size=200_000, random_state=rng).astype(np.float32)
    assert_follows(held(samples), law)


def test_atoms_coarse_rounding_and_infinities_are_faults(rng):
    samples = rng.normal(size=10_000)
    assert "The one value 0 was seen 10 times" in str(follows([*samples, *[0] * 10], stats.norm()))
    assert "whole numbers, which is coarse" in str(follows(np.floor(samples), stats.norm()))
    assert not follows(np.round(samples * 2**7) / 2**7, stats.norm())
    assert not follows([1e9] * 100, stats.norm(1e9, 1))
    assert "value inf is impossible" in str(follows([*samples, np.inf], stats.norm()))
    assert "is impossible" in str(follows([*abs(samples), -1e-9], stats.halfnorm()))


@pytest.mark.parametrize(
    "law",
    [
        stats.poisson,
        stats.poisson(-1),
        stats.norm([0, 1]),
        stats.poisson(1, loc=0.5),
        stats.multivariate_normal([0, 0]),
        stats.wishart(2, np.eye(2)),
        stats.Normal,
    ],
)
def test_what_is_not_one_law_is_refused(law):
    with pytest.raises(mm.InvalidArgument):
        follows([1] * 100, law)


@pytest.mark.parametrize("law", [stats.norm(3, 2), stats.gamma(0.2), stats.lognorm(3)])
@pytest.mark.parametrize("form", ["%.3f", "%.6f", "%g", "%.3e"])
def test_printing_to_a_few_digits_is_no_fault(law, form, rng):
    printed = np.array([float(form % x) for x in law.rvs(size=30_000, random_state=rng)])
    assert "which was allowed for" in str(assert_follows(printed, law))
    assert not follows(printed * 2, law)


@pytest.mark.parametrize(
    "law",
    [stats.norm(1e6, 1e-3), stats.lognorm(50), stats.gamma(0.05), stats.beta(3, 0.5, loc=-1)],
)
def test_no_range_holds_much_of_a_continuous_law(law):
    assert prepared(law).cells.mass.max() < 0.03


def test_a_fault_inside_the_ranges(rng):
    """Every range gets its due, but all of it in the lower half."""
    law, samples = stats.uniform(), rng.random(500_000)
    edges = np.append(0, target_for(law, tally(samples)).edges)
    squeezed = (samples + edges[np.searchsorted(edges, samples) - 1]) / 2
    assert_follows(samples, law)
    assert "or less was seen" in str(follows(squeezed, law))


@pytest.mark.parametrize(
    ("law", "places", "kind"),
    [
        (stats.gamma(0.05, scale=5), 15, np.float64),
        (stats.weibull_min(0.1), 12, np.float64),
        (stats.weibull_min(0.1, loc=1), 12, np.float64),
        (stats.gamma(0.2, scale=100), 6, np.float32),
    ],
)
def test_decimal_places_are_allowed_for_when_large_values_fill_the_type(law, places, kind, rng):
    samples = law.rvs(20_000, random_state=rng)
    verdict = assert_follows(samples.round(places).astype(kind), law)
    assert f"{places} decimal places, which was allowed for" in " ".join(str(verdict).split())
    assert "rounded" not in str(follows(samples, law))
    assert not follows((100 * samples).round(places).astype(kind), law)
