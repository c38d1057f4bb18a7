"""The maximum of the likelihood

A coin with chance θ of heads is tossed n times and shows h heads. No θ makes that more likely than
h/n does, even with no heads or no tails. As an estimate, h/n is unbiased, and its variance falls
as 1/n.
"""

from sympy import Derivative, Eq, IndexedBase, Ne, Rational, Sum, Symbol, exp, log

import montmort as mm
from montmort.derive import Chain, Expect, Pr, Var, cases, every, iid, lemma, variable

n = Symbol("n", integer=True, positive=True)
h = Symbol("h", integer=True, nonnegative=True)
i = Symbol("i", integer=True)
theta = Symbol("theta", real=True)
OPEN, CLOSED = [theta > 0, theta < 1], [theta >= 0, theta <= 1]

X, x = iid("X", n, law=mm.Binomial(n=1, p=theta)), IndexedBase("x", real=True)
estimate = Sum(X[i], (i, 1, n)) / n


def likelihood(at=theta):
    return at**h * (1 - at) ** (n - h)


@lemma
def likelihood_is_two_powers():
    """The data are x, with 1 for heads and 0 for tails. Only those two are their own squares."""
    Y, y = variable("Y", law=mm.Binomial(n=1, p=theta)), Symbol("y", real=True)
    toss = Chain(log(Pr(Eq(Y, y))), [*OPEN, Eq(y**2, y)], title="One toss").equals(
        y * log(theta) + (1 - y) * log(1 - theta), "heads has chance θ, and tails the rest"
    )
    tosses, ith = (i, 1, n), {Y: X[i], y: x[i]}
    heads, are_bits = Sum(x[i], tosses), every(Eq(x[i] ** 2, x[i]), tosses)
    return (
        Chain(Pr(every(Eq(X[i], x[i]), tosses)), [*OPEN, are_bits], title="The likelihood")
        .equals(exp(Sum(toss.lhs.xreplace(ith), tosses)), "independent chances multiply")
        .equals(exp(Sum(toss.rhs.xreplace(ith), tosses)), "toss by toss", using=toss.at(ith))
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


@lemma
def share_is_unbiased():
    return (
        Chain(Expect(estimate), title="The mean")
        .equals(Sum(Expect(X[i]), (i, 1, n)) / n, "linearity")
        .equals(theta, "each toss has mean θ")
    )


@lemma
def variance_falls_as_one_over_n():
    return (
        Chain(Var(estimate), title="The variance")
        .equals(Sum(Var(X[i]), (i, 1, n)) / n**2, "the variances of independent tosses add")
        .equals(theta * (1 - theta) / n, "each toss has variance θ(1 - θ)")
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
