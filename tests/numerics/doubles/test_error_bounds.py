"""Each result in pairs of doubles lies within its stated error of Arb's value."""

from operator import mul

import numpy as np
import pytest
from flint import arb

import montmort as mm
from montmort.numerics.doubles import bell, log_masses, mills, pairs, rounding, tilts, typed
from montmort.numerics.doubles.pairs import Pair
from montmort.numerics.mass_ratios import WaitRatios
from montmort.real import working_precision

WIDE = [
    mm.Poisson(30_000),
    mm.Poisson(10**28),
    mm.Binomial(10**11, 0.3),
    mm.Binomial(10**18, "1e-12"),
    mm.Hypergeometric(10**7, 3 * 10**6, 4 * 10**6),
]


@pytest.fixture(autouse=True)
def _many_bits():
    with working_precision(300), np.errstate(all="ignore"):
        yield


def balls(x, exponents=0):
    columns = np.broadcast_arrays(x.value, x.correction, exponents)
    return [(arb(a) + arb(b)) * arb((1, int(e))) for a, b, e in zip(*columns, strict=True)]


def as_pair(values):
    return Pair.of_sum(
        values, values * np.random.default_rng(0).uniform(-1, 1, values.size) / 2**53
    )


def assert_within(found, true, errors, relative=False):
    for x, y, error in zip(found, true, np.broadcast_to(errors, len(found)).tolist(), strict=True):
        assert abs(x / y - 1 if relative else x - y) <= error


def test_elementary_functions():
    rng = np.random.default_rng(1)
    signs = rng.choice([-1, 1], 400)
    x = as_pair(np.exp(signs * 2 ** rng.uniform(-50, 9, 400)))
    logs, errors = pairs.log(x)
    assert_within(balls(logs), map(arb.log, balls(x)), errors)
    x = as_pair(signs * 2 ** rng.uniform(-200, -0.5, 400))
    logs, errors = pairs.log1p(x)
    assert_within(balls(logs), map(arb.log1p, balls(x)), errors + 2.0**-101 * abs(x.value))
    x = as_pair(signs * 2 ** rng.uniform(-20, 22, 400))
    assert_within(balls(*pairs.exp(x)), map(arb.exp, balls(x)), pairs.EXP_ERROR, relative=True)


def test_mills_ratio():
    w = as_pair(np.append(2 ** np.random.default_rng(2).uniform(-9, 11.9, 400), 0))
    true = [
        (x * x / 2).exp() * (x / arb(2).sqrt()).erfc() * (arb.pi() / 2).sqrt() for x in balls(w)
    ]
    assert_within(balls(mills.mills_ratio(w)), true, mills.ERROR, relative=True)


@pytest.mark.parametrize("law", WIDE, ids=repr)
@pytest.mark.parametrize("share", [1, 0.01])
def test_masses_and_tails_out_to_the_edge_of_each_route(law, share):
    mode = law._centre
    terms, start = law.mass_ratios(mode), law.pmf(mode).ball().log()
    least, spots = terms.least_argument(), np.linspace(-share, share, 8)
    for route, reach in (
        (log_masses.near, min(least // 4, 2**52)),
        (log_masses.far, min(least - 40, 2**61)),
    ):
        t = (spots * reach).astype(np.int64)
        logs, errors = route(terms, start, t)
        assert_within(balls(logs), [law.logpmf(mode + x).ball() for x in t.tolist()], errors)
    assert tail_errors(law, terms, spots).max() < 2.0**-50


def tail_errors(law, terms, spots, bias=1):
    """The stated errors at these shares of the reach, each checked against the true tail."""
    centre, t = law._centre, (spots * (bell.reach(terms, points=100) - 1)).astype(np.int64)

    def tail(x, upper):
        return (law.ccdf if upper else law.cdf)(centre + x).ball()

    start = law.pmf(centre).ball().log()
    found = bell.small_tails(terms, start, t, lambda *at: bias * tail(*at))
    tails, exponents, errors, is_upper = found
    assert_within(balls(tails, exponents), map(tail, t.tolist(), is_upper), errors, relative=True)
    return errors


def wait_ratios(law):
    return WaitRatios(1 - law.p, law._centre + 1, law.successes - 1)


@pytest.mark.parametrize(
    ("successes", "p"), [(130, 1e-12), ("1001/3", 0.001), (10**5, 1e-4), (10**12, 0.999)]
)
@pytest.mark.parametrize("share", [1, 0.3, 0.01])
def test_the_tails_of_a_negative_binomial(successes, p, share):
    law = mm.NegativeBinomial(successes, p)
    assert tail_errors(law, wait_ratios(law), np.linspace(-share, share, 8)).max() < 2.0**-50


def test_a_formula_that_misses_the_tails_at_its_ends_says_so():
    law = mm.NegativeBinomial(500, 1e-5)
    errors = tail_errors(law, wait_ratios(law), np.array([-1, 1]), bias=1 + arb(1e-9))
    assert errors.min() > 1e-9


def test_a_wrong_guess_at_the_tails_fails_its_check(monkeypatch):
    law, guess = mm.Poisson(10**8), bell._guess
    arguments = law.mass_ratios(10**8), law.pmf(10**8).ball().log(), np.array([-9000, 5]), None
    for part in range(3):
        factors = [1 + arb(1e-9) * (i == part) for i in range(3)]
        monkeypatch.setattr(bell, "_guess", lambda *p, by=factors: map(mul, guess(*p), by))
        assert bell.small_tails(*arguments) is None


@pytest.mark.parametrize(("n", "k"), [(30, 0), (30, 29), (20_000, 6000)])
def test_tilted_tails(n, k):
    ps = np.array([1e-9, 0.001, 0.29, 0.3, 1 / 3, 0.9, 1 - 1e-6])
    tilt, laws = tilts.binomial(n, k, typed.meant(ps)[0]), [mm.Binomial(n, p) for p in ps]
    assert_within(balls(tilt.log_mass), [law.logpmf(k).ball() for law in laws], tilt.error)
    sums, errors, is_upper = tilts.small_tails(tilt)
    tails = [
        law.ccdf(k) if upper else law.cdf(k) for law, upper in zip(laws, is_upper, strict=True)
    ]
    true = [(tail / law.pmf(k)).ball() for tail, law in zip(tails, laws, strict=True)]
    assert_within(balls(sums), true, errors + tilt.error, relative=True)


def test_an_array_of_floats_means_what_each_float_does():
    rng = np.random.default_rng(3)
    x = [float(f"{10 ** rng.uniform(-10.9, 11.9):.{rng.integers(1, 18)}g}") for _ in range(600)]
    x += [np.nextafter(10.0**e, side) for e in range(-10, 12) for side in (0, 10.0**e, np.inf)]
    found, is_known = typed.meant(np.array(x))
    assert is_known.mean() > 0.99
    assert_within(balls(found), [mm.Real(y).ball() for y in x], 2.0**-101, relative=True)


def test_a_log_with_a_large_error_certifies_no_zero():
    """exp(-743) is within the error, and is a double above 0."""
    logs = Pair(np.array([-748.0]), np.zeros(1))
    assert np.isnan(rounding.nearest_exps(logs, np.array([5.0]), logarithm=False)).all()


@pytest.mark.parametrize(("successes", "p"), [(130, 1e-12), ("1001/3", 0.001), (712_000, 0.000824)])
def test_the_masses_of_a_negative_binomial(successes, p):
    law = mm.NegativeBinomial(successes, p)
    centre, t = law._centre, (np.linspace(-1, 1, 9) * (law._centre // 4)).astype(np.int64)
    logs, errors = log_masses.near(wait_ratios(law), law.logpmf(centre).ball(), t)
    assert_within(balls(logs), [law.logpmf(centre + x).ball() for x in t.tolist()], errors)
