"""The maximum of the likelihood

A coin with chance θ of heads is tossed n times and shows h heads. No θ makes that more likely than
h/n does, even with no heads or no tails. As an estimate, h/n is unbiased, and its variance falls
as 1/n.
"""

from sympy import Derivative, Eq, Ne, Product, Rational, Sum, Symbol, binomial, log

import montmort as mm
from montmort.derive import Chain, cases, cited, lemma, quantity

n = Symbol("n", integer=True, positive=True)
h = Symbol("h", integer=True, nonnegative=True)
i = Symbol("i", integer=True)
theta = Symbol("theta", real=True)
OPEN, CLOSED = [theta > 0, theta < 1], [theta >= 0, theta <= 1]

toss = quantity("toss", "x_{#1}")
data = quantity("data", r"\Pr(x_1, \ldots, x_n)")(n, theta)
mean = quantity("mean", r"\mathbb{E}[h/n]")(n, theta)
variance = quantity("variance", r"\mathbb{E}[(h/n - \theta)^2]")(n, theta)


def likelihood(at=theta):
    return at**h * (1 - at) ** (n - h)


@lemma
def likelihood_is_two_powers():
    heads = Sum(toss(i), (i, 1, n))
    factors = Product(theta ** toss(i) * (1 - theta) ** (1 - toss(i)), (i, 1, n))
    return (
        Chain(data, OPEN, title="The likelihood")
        .equals(
            factors, "independent tosses of one coin, with 1 for heads and 0 for tails", by=cited
        )
        .equals(theta**heads * (1 - theta) ** (n - heads), "add the exponents")
    )


@mm.claim(
    "The likelihood of h heads in n independent tosses is θ^h (1 - θ)^(n - h)",
    sources=["counting.likelihood-product"],
)
def likelihood_is_a_product():
    yield likelihood_is_two_powers


@lemma
def slope_has_the_sign_of_the_gap():
    return (
        Chain(Derivative(log(likelihood()), theta), [*OPEN, h <= n], title="The slope")
        .equals(h / theta - (n - h) / (1 - theta), "the logarithm of a product")
        .equals(n * (h / n - theta) / (theta * (1 - theta)), "it has the sign of h/n - θ")
    )


@lemma
def slope_without_heads_is_minus_n():
    slope = Derivative((1 - theta) ** n, theta)
    return Chain(slope, Eq(theta, 0), title="The slope at the peak, with no heads").equals(
        -n, "the power rule"
    )


@lemma
def likelihood_is_greatest_at_the_share():
    share = h / n
    domain = [*OPEN, h > 0, h < n, Ne(theta, share)]
    inside = (
        Chain(log(likelihood() / likelihood(share)), domain, title="With both heads and tails")
        .equals(
            h * log(theta / share) + (n - h) * log((1 - theta) / (1 - share)),
            "the logarithm of a product",
        )
        .below(
            h * (theta / share - 1) + (n - h) * ((1 - theta) / (1 - share) - 1),
            "log u < u - 1, unless u = 1",
        )
        .equals(0, "the terms cancel")
    )
    mixed = (h > 0) & (h < n)
    return Chain(likelihood(), [*CLOSED, h <= n, Ne(theta, share)], title="The maximum").below(
        likelihood(share),
        "with no heads or no tails the right side is 1; otherwise the left is 0, or as above",
        by=cases(
            Eq(h, 0),
            Eq(h, n),
            mixed & (Eq(theta, 0) | Eq(theta, 1)),
            mixed & (theta > 0) & (theta < 1),
        ),
        using=inside,
    )


@mm.claim(
    "The likelihood has its one global maximum at θ = h/n, even with no heads or all heads",
    sources=["counting.mle"],
)
def maximum_likelihood():
    """Here 0⁰ is 1. The figure is for the article's run, of 6031 heads in 20,000 tosses."""
    yield likelihood_is_greatest_at_the_share
    chances = [Rational(29_000 + 25 * step, 100_000) for step in range(93)]
    heights = [mm.Binomial(n=20_000, p=p).pmf(6031) for p in chances]
    best = max(zip(map(float, heights), chances, strict=True))[1]
    yield mm.compare(
        abs(best - Rational(6031, 20_000)), "<", "0.00025", "the grid peaks beside h/n"
    )
    yield likelihood_curve(chances, heights)


@mm.claim(
    "A zero of the derivative locates the likelihood's peak, whatever the data",
    sources=["counting.mle-by-derivative"],
    expect="refuted",
)
def peak_is_always_flat():
    """With no heads the peak is at θ = 0, where the slope is -n. Still, h/n is right."""
    slope = slope_without_heads_is_minus_n
    yield mm.premise(slope)
    yield mm.derive.equal(slope.rhs, 0, reason="the slope at the peak is zero")


@mm.claim(
    "A zero of the derivative locates the peak if the data hold both heads and tails",
    sources=["counting.mle-by-derivative"],
    qualifies=peak_is_always_flat,
)
def peak_is_flat_inside():
    yield slope_has_the_sign_of_the_gap
    at_the_share = [*OPEN, h > 0, h < n, Eq(theta, h / n)]
    yield Chain(slope_has_the_sign_of_the_gap.rhs, at_the_share, title="At θ = h/n").equals(
        0, "the factor vanishes"
    )


def expectation(value):
    return Sum(value * binomial(n, h) * likelihood(), (h, 0, n))


@lemma
def share_is_unbiased():
    return (
        Chain(mean, CLOSED, title="The mean")
        .equals(expectation(h / n), "independent tosses make h binomial", by=cited)
        .equals(theta, "the binomial theorem, differentiated once")
    )


@lemma
def variance_falls_as_one_over_n():
    return (
        Chain(variance, CLOSED, title="The variance")
        .equals(expectation((h / n - theta) ** 2), "independent tosses make h binomial", by=cited)
        .equals(theta * (1 - theta) / n, "the binomial theorem, differentiated twice")
    )


@mm.claim(
    "The share of heads is unbiased, with variance θ(1 - θ)/n",
    sources=["counting.count-and-divide", "counting.accuracy-vs-size"],
)
def count_and_divide():
    yield share_is_unbiased
    yield variance_falls_as_one_over_n
    yield mm.agrees(
        variance_falls_as_one_over_n.rhs,
        {n: [2, 100, 20_000, 10**18], theta: "0.3"},
        lambda tosses, p: mm.Binomial(n=tosses, p=p).variance() / tosses**2,
    )


# Figures and tables


def likelihood_curve(chances, heights):
    return mm.Figure(
        title="The likelihood peaks at the share of heads, 0.30155",
        x_label="θ",
        y_label="chance of 6031 heads",
        series=[mm.Series(label="", x=list(map(float, chances)), y=list(map(float, heights)))],
    )
