"""The law against reference values, and against methods that share nothing with it."""

import math

import mpmath
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import j0, jv

import montmort as mm

SIGMA = math.radians(5)


def law(nomads, informed, followers=0, noise=5):
    return mm.NomadDistance(nomads, informed, noise_degrees=noise, followers=followers)


@pytest.mark.parametrize(
    ("tribe", "days"),
    [
        ((500, 0), "8.91268"),
        ((500, 1), "8.67687"),
        ((500, 5), "7.71830"),
        ((500, 25), "3.69694"),
        ((500, 50), "1.73085"),
        ((500, 150), "0.497099"),
        ((5000, 25), "7.03346"),
        ((5000, 250), "1.10462"),
        ((5000, 1500), "0.156896"),
        ((500, 50, 25), "2.82843"),
        ((500, 50, 50), "5.14030"),
        ((500, 50, 100), "7.36132"),
        ((5000, 500, 500), "5.17212"),
        ((1, 1), "0.487091"),
    ],
)
def test_reference_means(tribe, days):
    assert (7 * law(*tribe).mean()).digits(6) == days


def test_reference_quantiles_and_tails():
    assert (7 * law(500, 25).median()).digits(6) == "2.93567"
    assert (7 * law(5000, 250).median()).digits(6) == "0.926309"
    assert (7 * law(500, 150).icdf("3/4")).digits(6) == "0.716299"
    assert law(500, 50).cdf("1/7").digits(6) == "0.363514"
    assert law(500, 150).cdf("1/7").digits(6) == "0.891366"
    assert law(5000, 250).cdf("1/7").digits(6) == "0.533316"
    assert law(5000, 1500).ccdf("1/7").digits(6) == "3.85734e-7"


def test_reference_values_for_a_random_count():
    by_chance = mm.NomadDistanceByChance
    assert (7 * by_chance(500, 0.05).mean()).digits(6) == "3.77355"
    assert (7 * by_chance(500, 0.05).median()).digits(6) == "2.94551"
    assert (7 * by_chance(5000, 0.05).median()).digits(6) == "0.927062"
    assert by_chance(500, 0.3).cdf("1/7").digits(6) == "0.888732"
    assert by_chance(1, 0.1).mean().digits(6) == "1.15287"


def polar_harmonics(nomads, informed, followers, noise):
    """E cos nθ for n from 1, by a Hankel transform in polar coordinates, in doubles."""
    guessers = nomads - informed - followers
    reach = math.sqrt(160 / guessers)
    size = 2 * int((informed + followers) * reach) + 256
    nodes, weights = np.polynomial.legendre.leggauss(size // 4 + 20)
    t = reach * (nodes[:, None] + 1) / 2
    orders = np.fft.fftfreq(size, 1 / size)
    vote = jv(orders, t) * np.exp(-((orders * math.radians(noise)) ** 2) / 2)
    psi = np.fft.ifft(vote, axis=1) * size
    phi = j0(t) ** guessers * psi**informed * np.mean(psi**followers, axis=1, keepdims=True)
    n = np.arange(1, size // 2)
    return n, n * (reach / 2 * weights @ (np.fft.fft(phi, axis=1).real[:, n] / size / t))


@pytest.mark.parametrize(
    "tribe",
    [(500, 25, 0, 5), (5000, 1500, 0, 5), (500, 50, 50, 5), (333, 71, 9, 40), (200, 60, 1, 0)],
)
def test_agrees_with_the_polar_series(tribe):
    n, harmonics = polar_harmonics(*tribe)
    subject = law(*tribe)
    mean = (4 - 8 * np.sum(harmonics / (4 * n * n - 1))) / math.pi
    assert float(subject.mean()) == pytest.approx(mean, abs=1e-11)
    assert float(subject.variance().digits(11)) == pytest.approx(
        2 - 2 * harmonics[0] - mean**2, abs=2e-11
    )
    distances = np.array([0.001, 1 / 7, 0.6, 1.3, math.sqrt(2), 1.7, 1.999])
    angles = 2 * np.arcsin(distances / 2)
    cdf = (angles + 2 * np.sin(np.outer(angles, n)) @ (harmonics / n)) / math.pi
    assert subject.cdf(distances) == pytest.approx(cdf, abs=1e-11)
    assert [float(subject.cdf(d)) for d in distances] == pytest.approx(cdf, abs=1e-11)


@pytest.mark.parametrize(("distance", "saddle"), [(1 / 7, 0.12), (0.425, 0.36)])
def test_the_far_tail_has_ten_digits_by_another_method(distance, saddle):
    """The vote misses only by crossing one of two lines; both at once has a chance below 1e-200.

    So the tail is twice that of one projection, here inverted along a line through its saddle.
    """
    angle = 2 * math.asin(distance / 2)
    z, weights = np.polynomial.hermite_e.hermegauss(60)
    steps = np.sin(SIGMA * z - angle)

    def integrand(t):
        s = saddle + 1j * t
        informed = weights @ np.exp(s * steps) / weights.sum()
        return (jv(0, 1j * s) ** 3500 * informed**1500 / s).real

    tail = 2 / math.pi * quad(integrand, 0, 0.3, epsabs=0, epsrel=1e-11)[0]
    assert float(law(5000, 1500).ccdf(distance).digits(12)) == pytest.approx(tail, rel=1e-11, abs=0)


@pytest.mark.parametrize("informed", [450, 499, 500])
def test_few_guessers_against_one_projection(informed):
    distance = 0.006
    z, weights = np.polynomial.hermite_e.hermegauss(80)
    steps = np.sin(SIGMA * z - 2 * math.asin(distance / 2))

    def integrand(t):
        vote = weights @ np.exp(1j * t * steps) / weights.sum()
        return (vote**informed).imag * j0(t) ** (500 - informed) / t

    tail = 1 + 2 / math.pi * quad(integrand, 0, 6, epsabs=1e-12, epsrel=0)[0]
    assert float(law(500, informed).ccdf(distance)) == pytest.approx(tail, abs=1e-11)


def test_nobody_informed_is_a_uniform_heading():
    subject = law(40, 0, followers=7)
    with mpmath.workdps(120):
        assert subject.mean().digits(100) == mpmath.nstr(4 / mpmath.pi, 100, strip_zeros=False)
        assert subject.median().digits(100) == mpmath.nstr(mpmath.sqrt(2), 100, strip_zeros=False)
    assert subject.cdf(1).digits(30) == "0." + "3" * 30
    assert float(subject.variance()) == pytest.approx(2 - 16 / math.pi**2, rel=1e-14)


@pytest.mark.parametrize("noise", [5, 100, 400])
def test_one_nomad_against_the_fourier_series_of_a_wrapped_normal(noise):
    subject = law(1, 1, noise=noise)
    with mpmath.workdps(60):
        rho = {n: mpmath.exp(-((n * mpmath.radians(noise)) ** 2) / 2) for n in range(1, 220)}
        angle = 2 * mpmath.asin(mpmath.mpf(1) / 20)
        mean = (4 - 8 * sum(r / (4 * n * n - 1) for n, r in rho.items())) / mpmath.pi
        cdf = (angle + 2 * sum(r * mpmath.sin(n * angle) / n for n, r in rho.items())) / mpmath.pi
        assert abs(mpmath.mpf(subject.mean()) - mean) < 1e-50
        assert abs(mpmath.mpf(subject.variance()) - (2 - 2 * rho[1] - mean**2)) < 1e-50
        assert abs(mpmath.mpf(subject.cdf("0.1")) - cdf) < 1e-50
    assert subject.cdf([0.1])[0] == pytest.approx(float(cdf), abs=subject.cdf_error)


def test_a_huge_tribe_meets_the_normal_limit():
    nomads, informed = 10**24, 10**23
    across = math.sqrt((nomads - informed) / 2 - informed * math.expm1(-2 * SIGMA**2) / 2)
    limit = across / (informed * math.exp(-(SIGMA**2) / 2)) * math.sqrt(2 / math.pi)
    assert float(law(nomads, informed).mean()) == pytest.approx(limit, rel=1e-14, abs=0)


@pytest.mark.parametrize(
    "tribe", [(500, 25, 0, 5), (500, 500, 0, 5), (300, 40, 30, 5), (1, 1, 0, 70), (7, 0, 2, 5)]
)
def test_the_simulation_follows_the_law(tribe):
    nomads, informed, followers, noise = tribe
    walks = mm.simulate.nomads(nomads, informed, noise, followers, trials=20_000, rng=nomads)
    mm.testing.assert_follows(walks, law(*tribe))


def test_a_wrong_tribe_is_told_apart():
    walks = mm.simulate.nomads(500, 30, trials=20_000, rng=0)
    assert mm.testing.departs_from(walks, law(500, 25), truth=law(500, 30))
