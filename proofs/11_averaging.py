"""One guess, and the average of many

An oasis lies one week away. Walk for a week at an angle θ to the right direction, and you end on a
circle that passes through it. A random heading is the baseline that a vote has to beat. Averaging
many voters removes only the part of their error that they do not share.
"""

from sympy import Eq, Integral, Rational, Sum, Symbol, cos, pi, sin, sqrt

import montmort as mm
from montmort.derive import Chain, Cov, Expect, Pr, Var, antiderivative, family, lemma, variable

theta, rho, sigma = (Symbol(name, real=True) for name in ("theta", "rho", "sigma"))
B = Symbol("B", integer=True, positive=True)
i, j = Symbol("i", integer=True), Symbol("j", integer=True)
CIRCLE = [theta >= 0, theta <= 2 * pi]

heading = variable("Theta", law=mm.Uniform(low=0, high=2 * pi))
error = family("X", B, variance=sigma**2, covariance=rho * sigma**2)


def distance(angle):
    """From the end of the walk, (cos θ, sin θ), to the oasis at (1, 0)."""
    return sqrt((1 - cos(angle)) ** 2 + sin(angle) ** 2)


@lemma
def distance_is_a_chord():
    return (
        Chain(distance(theta), CIRCLE, title="The distance")
        .equals(sqrt(2 - 2 * cos(theta)), "sin² + cos² = 1")
        .equals(2 * sin(theta / 2), "the half-angle formula")
    )


@mm.claim(
    "No heading ends more than 2 weeks from the oasis, and the opposite heading ends exactly there",
    sources=["nomads.worst-case"],
)
def worst_heading():
    yield distance_is_a_chord.at_most(2, "a sine is at most 1")
    yield Chain(distance(theta), Eq(theta, pi), title="The opposite heading").equals(
        2, "cos π = -1"
    )


@lemma
def mean_distance_is_four_over_pi():
    average = Integral(distance_is_a_chord.rhs, (theta, 0, 2 * pi)) / (2 * pi)
    return (
        Chain(Expect(distance(heading)), title="The mean")
        .equals(Expect(2 * sin(heading / 2)), "the distance is a chord")
        .equals(average, "the heading is uniform")
        .equals(4 / pi, "integrate", by=antiderivative(-4 * cos(theta / 2)))
    )


@mm.claim(
    "A random heading ends 4/π weeks from the oasis on average", sources=["nomads.baseline-mean"]
)
def random_heading_mean():
    yield mean_distance_is_four_over_pi


@lemma
def median_distance_is_root_two():
    ahead = (heading <= pi / 2) | (heading >= 3 * pi / 2)
    return (
        Chain(Pr(distance(heading) <= sqrt(2)), title="The median")
        .equals(Pr(cos(heading) >= 0), "the squared distance is 2 - 2 cos Θ")
        .equals(Pr(ahead), "the heading is within a right angle of the oasis")
        .equals(Rational(1, 2), "half of the circle")
    )


@mm.claim(
    "A random heading ends within √2 weeks of the oasis half of the time",
    sources=["nomads.baseline-median"],
)
def random_heading_median():
    yield median_distance_is_root_two


@lemma
def averaging_leaves_the_shared_variance():
    pairs = Sum(Sum(Cov(error[i], error[j]), (j, 1, B)), (i, 1, B))
    return (
        Chain(Var(Sum(error[i], (i, 1, B)) / B), rho >= 0, title="The average of B voters")
        .equals(pairs / B**2, "covariance is bilinear")
        .equals(sigma**2 * (B + B * (B - 1) * rho) / B**2, "B variances and B(B - 1) covariances")
        .equals(sigma**2 * (rho + (1 - rho) / B), "collect terms")
    )


@mm.claim(
    "Voting over ever more models cancels all of their overfitting",
    sources=["nomads.voting-cancels-overfit"],
    expect="refuted",
)
def voting_cancels_everything():
    """Let their errors have a correlation of 0.3. The article does warn of this effect."""
    left = averaging_leaves_the_shared_variance.rhs.subs({rho: Rational(3, 10), sigma: 1})
    yield Chain(left, title="The variance that is left").tends_to(B, 0, "if it all cancelled")


@mm.claim(
    "Voting cancels only unshared error: of B errors with correlation ρ, ρ + (1 - ρ)/B is left",
    sources=["nomads.voting-cancels-overfit"],
    qualifies=voting_cancels_everything,
)
def correlated_voters(rng):
    """That is the share of the variance. A bias that all have in common stays too.

    For the simulation, each of 100 voters copies a coin-tossing leader with chance 1/2, or else
    tosses a coin. Two voters are then correlated only if both copy, so ρ = 1/4.
    """
    yield averaging_leaves_the_shared_variance.tends_to(
        B, rho * sigma**2, "only the shared part is left"
    )
    share_left = averaging_leaves_the_shared_variance.rhs.subs({B: 100, sigma: 1})
    yield mm.compare(share_left.subs(rho, Rational(3, 10)), ">", "0.3", "100 voters at ρ = 0.3")
    votes = mm.simulate.votes(voters=100, p="1/2", copying="1/2", trials=200_000, rng=rng)
    squares = (votes / 50 - 1) ** 2
    exact = share_left.subs(rho, Rational(1, 4))
    yield mm.testing.has_mean(squares, exact, (0, 1), what="the squared average of ±1 votes")
