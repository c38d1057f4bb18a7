"""Hoeffding's inequality

Poll n people independently. Each answer X lies in [0, 1] and has mean μ, and ν is their average.
This is the whole road from the convexity of exp to the bound for M hypotheses. It cites only
Markov's inequality, independence, linearity and monotonicity of expectation, and the union bound.
"""

from sympy import Derivative, Pow, Rational, Symbol, ceiling, exp, log, sqrt

import montmort as mm
from montmort.derive import Chain, cited, convexity, lemma, over, quantity

t, x, mu = (Symbol(name, real=True) for name in ("t", "x", "mu"))
epsilon, delta = (Symbol(name, positive=True) for name in ("epsilon", "delta"))
n, M = (Symbol(name, integer=True, positive=True) for name in ("n", "M"))
RATE = [mu >= 0, mu <= 1]
SIZES = [2, 100, 4000, 10**4, 10**6, 10**12, 10**18]

mgf = quantity("mgf", r"\mathbb{E}\,e^{#1 (X - \mu)}", positive=True)
chord_mean = quantity("chord_mean", r"\mathbb{E}\left[e^{-#1\mu}(1 - X + X e^{#1})\right]")
sum_mgf = quantity("sum_mgf", r"\mathbb{E}\,e^{#1 n(\nu - \mu)}")
too_high = quantity("too_high", r"\Pr(\nu - \mu > \epsilon)")(n, epsilon, mu)
too_low = quantity("too_low", r"\Pr(\mu - \nu > \epsilon)")(n, epsilon, mu)
too_far = quantity("too_far", r"\Pr(|\nu - \mu| > \epsilon)")(n, epsilon, mu)
any_too_far = quantity("any_too_far", r"\Pr(\max_m |\nu_m - \mu_m| > \epsilon)")(n, epsilon, M)


@lemma
def cumulant_is_below_a_parabola():
    cumulant = log(1 - mu + mu * exp(t)) - mu * t
    tilted = mu * exp(t) / (1 - mu + mu * exp(t))
    curvature = (
        Chain(Derivative(cumulant, t, 2), RATE, title="The curvature of the exponent")
        .equals(Derivative(tilted, t), "differentiate once")
        .equals(tilted * (1 - tilted), "and again")
        .equals(Rational(1, 4) - (tilted - Rational(1, 2)) ** 2, "complete the square")
        .at_most(Rational(1, 4), "a square is not negative")
    )
    return Chain(cumulant, RATE, title="The exponent").at_most(
        t**2 / 8,
        "both sides are flat and zero at 0, and the right curves more",
        by=convexity(t, at=0),
        using=curvature,
    )


@lemma
def mgf_is_below_a_gaussian():
    chord = Chain(exp(t * x), [x >= 0, x <= 1], title="The chord").at_most(
        1 - x + x * exp(t), "a convex function lies below its chord"
    )
    return (
        Chain(mgf(t, mu), RATE, title="Hoeffding's lemma")
        .at_most(
            chord_mean(t, mu), "monotonicity of expectation, on the chord", by=cited, using=chord
        )
        .equals(exp(-t * mu) * (1 - mu + mu * exp(t)), "linearity of expectation", by=cited)
        .equals(exp(cumulant_is_below_a_parabola.lhs, evaluate=False), "take logarithms")
        .at_most(exp(t**2 / 8), "exp is increasing", using=cumulant_is_below_a_parabola)
    )


@mm.claim("Hoeffding's lemma: if X lies in [0, 1] with mean μ, then E exp(t(X - μ)) ≤ exp(t²/8)")
def hoeffdings_lemma():
    yield cumulant_is_below_a_parabola
    yield mgf_is_below_a_gaussian


@lemma
def no_tilt_beats_four_epsilon():
    exponent = t**2 / 8 - t * epsilon
    return (
        Chain(-2 * epsilon**2, title="No choice of t beats t = 4ε")
        .at_most((t - 4 * epsilon) ** 2 / 8 - 2 * epsilon**2, "a square is not negative")
        .equals(exponent, "expand")
    )


def one_tail(side):
    """Chernoff's step, for ν too high (side 1) or too low (side -1)."""
    tail, word = (too_high, "upper") if side > 0 else (too_low, "lower")
    price, tilt = exp(-t * n * epsilon), side * t
    chernoff = (
        Chain(tail, [*RATE, t > 0], title=f"Chernoff's step for the {word} tail")
        .at_most(price * sum_mgf(tilt, n, mu), "Markov's inequality", by=cited)
        .equals(price * mgf(tilt, mu) ** n, "independence", by=cited)
        .at_most(
            exp(n * (t**2 / 8 - t * epsilon)),
            "Hoeffding's lemma",
            using=mgf_is_below_a_gaussian.at({t: tilt}),
        )
    )
    return Chain(tail, RATE, title=f"The {word} tail").at_most(
        exp(-2 * epsilon**2 * n), "take t = 4ε", using=chernoff.at({t: 4 * epsilon})
    )


@lemma
def one_poll_rarely_misses():
    return (
        Chain(too_far, RATE, title="Both tails")
        .at_most(too_high + too_low, "the union bound", by=cited)
        .at_most(2 * exp(-2 * epsilon**2 * n), "add the two", using=[one_tail(1), one_tail(-1)])
    )


@mm.claim(
    "A poll of n misses the true share by more than ε with chance at most 2 exp(-2ε²n)",
    sources=["hoeffding.single-bound"],
)
def one_hypothesis():
    yield one_poll_rarely_misses
    yield no_tilt_beats_four_epsilon
    yield mm.agrees(one_poll_rarely_misses.rhs, {n: SIZES, epsilon: "0.02"}, mm.hoeffding)


@lemma
def m_polls_rarely_miss():
    return (
        Chain(any_too_far, RATE, title="M hypotheses")
        .at_most(
            M * too_far,
            "the union bound, where μ belongs to the hypothesis most likely to miss",
            by=cited,
        )
        .at_most(2 * M * exp(-2 * epsilon**2 * n), "the single bound", using=one_poll_rarely_misses)
    )


@mm.claim(
    "Of M hypotheses fixed in advance, any misses by more than ε with chance at most 2M exp(-2ε²n)",
    sources=["hoeffding.union-bound"],
)
def many_hypotheses():
    yield m_polls_rarely_miss
    yield mm.agrees(m_polls_rarely_miss.rhs, {n: SIZES, epsilon: "0.03", M: 10}, mm.hoeffding)


def bound(size=n, epsilon=epsilon):
    return 2 * M * exp(-2 * epsilon**2 * size, evaluate=False)


def sample_size():
    return log(2 * M / delta) / (2 * epsilon**2)


def tolerance():
    return sqrt(log(2 * M / delta) / (2 * n))


def solved(unknown):
    """The bound is δ at this value of `unknown`, n or epsilon, and below δ for any larger one."""
    value = sample_size() if unknown == n else tolerance()
    there = bound(size=value) if unknown == n else bound(epsilon=value)
    return (
        Chain(bound(), [delta < 1, unknown >= value], title=f"Solved for {unknown}")
        .at_most(there, "the bound falls as this grows")
        .equals(delta, "exp undoes log")
    )


@mm.claim("The bound is at most δ once n ≥ log(2M/δ)/(2ε²), that is, once ε ≥ √(log(2M/δ)/(2n))")
def solutions():
    yield solved(n)
    yield solved(epsilon)
    yield mm.agrees(tolerance(), {n: SIZES, delta: "0.05", M: 10}, mm.hoeffding_epsilon)
    yield mm.agrees(
        ceiling(sample_size()),
        {epsilon: ["0.1", "0.01", "1e-9"], delta: "0.05", M: 10},
        mm.hoeffding_sample_size,
    )


@mm.claim(
    "The bound falls geometrically with n, but halving ε needs four times the sample",
    sources=["hoeffding.decays-in-n", "hoeffding.epsilon-tradeoff"],
)
def trade_off():
    yield (
        Chain(over(bound(size=n + 1), bound()), title="One more answer")
        .equals(exp(-2 * epsilon**2), "cancel")
        .below(1, "the exponent is negative")
    )
    yield Chain(bound(), title="A large sample").tends_to(n, 0, "geometric decay")
    halved = over(log(2 * M / delta), 2 * Pow(epsilon / 2, 2, evaluate=False))
    yield Chain(halved, title="Half the tolerance").equals(4 * sample_size(), "ε is squared")
