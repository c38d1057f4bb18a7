import numpy as np
import pytest
from scipy import stats

import montmort as mm
from montmort.testing import assert_follows, departs_from, follows, samples_needed
from montmort.testing.samples.tally import tally
from montmort.testing.targets.choice import target_for


def bfloat16(x):
    mantissa, exponent = np.frexp(x)
    return np.ldexp(np.rint(mantissa * 256) / 256, exponent)


def printed(x, form):
    return np.array([float(form % each) for each in x])


ROUNDINGS = {
    "float16": lambda x: x.astype(np.float16),
    "float32": lambda x: x.astype(np.float32),
    "bfloat16": lambda x: bfloat16(x).astype(np.float32),
    "widened float16": lambda x: x.astype(np.float16).astype(float),
    "widened bfloat16": bfloat16,
    "one place": lambda x: x.round(1),
    "three digits": lambda x: printed(x, "%.3g"),
    "places in float32": lambda x: x.round(2).astype(np.float32),
    "float16 to places": lambda x: printed(x.astype(np.float16), "%.3f"),
    "bfloat16 to places": lambda x: printed(bfloat16(x), "%.6f"),
    "bfloat16 to few places": lambda x: printed(bfloat16(x), "%.1f"),
    "shortest float16": lambda x: printed(map(str, x.astype(np.float16)), "%s"),
    "shortest float32": lambda x: printed(map(str, x.astype(np.float32)), "%s"),
    "bfloat16 as shortest float32": lambda x: printed(map(str, np.float32(bfloat16(x))), "%s"),
}
LAWS = [
    stats.norm(),
    stats.norm(20, 2),
    stats.expon(scale=3),
    stats.uniform(-1, 4),
    stats.gamma(0.3, scale=9),
]


@pytest.mark.parametrize("name", ROUNDINGS)
def test_rounded_samples_pass_and_shifted_ones_fail(name, rng):
    for law in LAWS:
        samples = law.rvs(20_000, random_state=rng)
        assert_follows(ROUNDINGS[name](samples), law)
        assert not follows(ROUNDINGS[name](samples + law.std() / 4), law)


@pytest.mark.parametrize("name", ROUNDINGS)
@pytest.mark.parametrize("n", [1, 3, 30, 3000])
def test_rounding_takes_no_sample_past_the_allowance_at_any_edge(name, n, rng):
    """Which is why the bound holds when the grid is read from the samples, however few."""
    for law in LAWS:
        real = np.sort(law.rvs(n, random_state=rng))
        found = tally(ROUNDINGS[name](real))
        target = target_for(law, found)
        fewest, most = (np.searchsorted(real, x, side="right") for x in target.around(target.edges))
        seen = np.cumsum(found.between(target.edges))[:-1]
        assert np.all((fewest <= seen) & (seen <= most))


@pytest.mark.parametrize(("centre", "step"), [(4e6, 0.25), (1e7, 1)])
def test_a_coarse_grid_is_tested_exactly(centre, step, rng):
    law = stats.laplace(centre, 1)
    noise = rng.laplace(size=100_000)
    assert_follows((centre + noise).astype(np.float32), law)
    assert not follows((centre + 0.9 * noise).astype(np.float32), law)
    assert not follows(np.float32(centre + step * np.floor(noise / step)), law)


@pytest.mark.parametrize("values", [[0], [0, 1], [-1, 1], [0, 10], [-0.5, 0, 0.5]])
@pytest.mark.parametrize("centre", [0, 200, 4e6, 1e7, 1e12])
def test_a_few_values_are_not_noise(values, centre, rng):
    assert not follows(centre + rng.choice(values, 2000).astype(float), stats.laplace(centre, 1))


def test_a_grid_that_shows_nothing_is_refused(rng):
    with pytest.raises(mm.InvalidArgument, match="float16 is too coarse to show anything"):
        follows(rng.normal(1000, 0.01, 1000).astype(np.float16), stats.norm(1000, 0.01))
    with pytest.raises(mm.InvalidArgument, match="too coarse"):
        follows(np.zeros(1000), stats.norm(), precision=100)


def test_coarse_decimals_must_be_stated(rng):
    samples = rng.normal(size=5000)
    with pytest.raises(mm.InvalidArgument, match="say so with precision=1"):
        follows(samples.round(), stats.norm())
    assert_follows(samples.round(), stats.norm(), precision=1)
    assert_follows(np.rint(samples * 4) / 4, stats.norm(), precision="1/4")
    assert departs_from(samples.round(), stats.norm(1), stats.norm(), precision=1)


@pytest.mark.parametrize("precision", ["float16", np.float16, np.dtype("float16")])
def test_a_stated_format(precision, rng):
    samples = rng.normal(size=20_000)
    assert_follows(printed(samples.astype(np.float16), "%.7f"), stats.norm(), precision=precision)
    assert not follows(bfloat16(samples), stats.norm(), precision=precision)
    with pytest.raises(AssertionError, match="not all float16 values"):
        follows(samples, stats.norm(), precision=precision)


def test_stating_doubles_makes_rounding_a_fault(rng):
    assert not follows(rng.normal(size=5000).round(2), stats.norm(), precision="float64")


@pytest.mark.parametrize(
    ("law", "precision", "message"),
    [
        (stats.norm(), 2, "precision is the step"),
        (stats.norm(), 0, "precision must be"),
        (stats.norm(), "half", "precision must be"),
        (mm.Poisson(rate=1), 1, "for a continuous law"),
    ],
)
def test_bad_precision(law, precision, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        follows([0.25, 0.5] * 50, law, precision=precision)


def test_the_planned_size_holds_for_rounded_samples(rng):
    """A shift of 0.005 moves the cdf by 0.002."""
    n, values = samples_needed(0.002), np.arange(-600, 601) / 100
    chances = np.diff(stats.norm.cdf(values[:-1] + 0.005, 0.00502), prepend=0, append=1)
    tables = (
        dict(zip(values.tolist(), rng.multinomial(n, chances).tolist(), strict=True))
        for _ in range(20)
    )
    assert not any(follows(table, stats.norm()).passed for table in tables)


@pytest.mark.parametrize(
    ("law", "rounded"),
    [
        (stats.gamma(0.05), lambda x: x.round(2)),
        (stats.gamma(0.001), lambda x: x.astype(np.float32).astype(float)),
        (stats.norm(100, 0.2), bfloat16),
    ],
)
def test_a_correct_sampler_on_a_coarse_grid_is_refused_and_not_failed(law, rounded, rng):
    with pytest.raises(mm.InvalidArgument, match="coarse"):
        follows(rounded(law.rvs(20_000, random_state=rng)), law)


def test_one_value_fails_only_when_no_fair_rounding_explains_it():
    assert "is no noise added" in str(follows([5.0] * 100, stats.norm(5)))
    # Rounded to whole numbers, one correct run in 122 is this one.
    with pytest.raises(mm.InvalidArgument, match="draw more"):
        follows([0.0] * 5, stats.norm(), alpha=0.005)


def test_the_ends_of_the_floats(rng):
    law = stats.gamma(0.001)
    assert_follows(printed(law.rvs(50_000, random_state=rng), "%.3g"), law)
    halves = np.append(rng.standard_cauchy(50_000).clip(-6e4, 6e4), np.inf).astype(np.float16)
    assert_follows(halves.astype(np.float32), stats.cauchy())


def test_a_float32_uniform_that_is_scaled_as_a_double(rng):
    assert_follows(rng.random(10**6, np.float32).astype(float) * 3 + 1, stats.uniform(1, 3))
    assert not follows(rng.integers(2**19, size=10**5) / 2**19 * 3 + 1, stats.uniform(1, 3))
