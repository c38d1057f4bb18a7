"""Theorems to apply to your own variables. Each is derived here, by checked steps alone.

docs/theorems.md shows how to use them.
"""

from sympy import Abs, Derivative, Rational, Sum, exp, log, symbols

from montmort.derive.chains import Chain
from montmort.derive.language.quantifiers import some
from montmort.derive.lemmas import theorem
from montmort.derive.probability.notation.operators import Expect, Pr, independent
from montmort.derive.probability.notation.variables import family, iid, variable
from montmort.derive.rules import convexity

__all__ = [
    "hoeffding_inequality",
    "hoeffding_lemma",
    "hoeffding_lower_tail",
    "hoeffding_union_bound",
    "hoeffding_upper_tail",
]

a, b, t, mu = symbols("a b t mu", real=True)
epsilon = symbols("epsilon", positive=True)
n, M = symbols("n M", integer=True, positive=True)
i, m = symbols("i m", integer=True)

Y = variable("Y", between=(a, b), mean=mu)
X = family("X", n, between=(a, b))
APART = [a < b, independent(X)]
average = Sum(X[i], (i, 1, n)) / n
tail = exp(-2 * n * epsilon**2 / (b - a) ** 2)


def _cumulant_is_below_a_parabola() -> Chain:
    rate = [mu >= 0, mu <= 1]
    cumulant = log(1 - mu + mu * exp(t)) - mu * t
    tilted = mu * exp(t) / (1 - mu + mu * exp(t))
    curvature = (
        Chain(Derivative(cumulant, t, 2), rate, title="The curvature of the exponent")
        .equals(Derivative(tilted, t), "differentiate once")
        .equals(tilted * (1 - tilted), "and again")
        .at_most(Rational(1, 4), "u(1 - u) is greatest at u = 1/2")
    )
    return Chain(cumulant, rate, title="The exponent").at_most(
        t**2 / 8,
        "both sides are flat and zero at 0, and the right curves more",
        by=convexity(t, at=0),
        using=curvature,
    )


@theorem
def hoeffding_lemma() -> Chain:
    """If Y lies in [a, b] and has mean mu, then E exp(t(Y - mu)) <= exp(t²(b - a)²/8).

    >>> from sympy import exp
    >>> Z = mm.derive.variable("Z", between=(-1, 3), mean=0)
    >>> fact = mm.derive.theorems.hoeffding_lemma.of(Z, t=5)
    >>> mm.derive.at_most(mm.derive.Expect(exp(5 * Z)), exp(50), using=fact).status
    'checked'
    """
    U, cumulant = variable("U", between=(0, 1), mean=mu), _cumulant_is_below_a_parabola()
    unit = (
        Chain(Expect(exp(t * (U - mu))), title="On the unit interval")
        .at_most(exp(-t * mu) * Expect(1 - U + U * exp(t)), "exp lies below its chord")
        .equals(exp(cumulant.lhs, evaluate=False), "linearity of expectation")
        .at_most(exp(t**2 / 8), "exp is increasing", using=cumulant)
    )
    scaled = unit.at({U: (Y - a) / (b - a), mu: (mu - a) / (b - a), t: t * (b - a)})
    return Chain(Expect(exp(t * (Y - mu))), a < b, title="Hoeffding's lemma").at_most(
        exp(t**2 * (b - a) ** 2 / 8), "take U = (Y - a)/(b - a)", using=scaled
    )


@theorem
def hoeffding_upper_tail() -> Chain:
    """The average of n independent variables in [a, b] exceeds its mean by epsilon or more with
    chance at most exp(-2n epsilon²/(b - a)²). They may have different laws.

    >>> from sympy import Sum, exp, symbols
    >>> i, D = symbols("i", integer=True), mm.derive.iid("D", 100, between=(1, 6), mean=3)
    >>> fact = mm.derive.theorems.hoeffding_upper_tail.of(D, epsilon=1)
    >>> chance = mm.derive.Pr(Sum(D[i], (i, 1, 100)) >= 400)
    >>> mm.derive.at_most(chance, exp(-8), using=fact).status
    'checked'
    """
    gap, price = average - Expect(average), t * n * epsilon
    markov = Chain(Pr(Y - mu >= epsilon), t > 0, title="Chernoff's step").at_most(
        exp(-t * epsilon) * Expect(exp(t * (Y - mu))), "Markov's inequality for exp(t(Y - μ))"
    )
    cumulant = Chain(log(hoeffding_lemma.lhs), a < b, title="One term").at_most(
        t**2 * (b - a) ** 2 / 8, "Hoeffding's lemma", using=hoeffding_lemma
    )
    own = {Y: X[i], mu: Expect(X[i])}
    tilted = (
        Chain(Pr(gap >= epsilon), [*APART, t > 0], title="The bound for each t")
        .at_most(
            exp(-price) * Expect(exp(t * n * gap)),
            "Chernoff's step for the average, with tn for t",
            using=markov.at({Y: average, mu: Expect(average), t: t * n}),
        )
        .equals(
            exp(Sum(cumulant.lhs.xreplace(own), (i, 1, n)) - price),
            "by independence, the mean of the product is the product of the means",
        )
        .at_most(exp(n * cumulant.rhs - price), "term by term", using=cumulant.at(own))
    )
    return Chain(tilted.lhs, APART, title="The upper tail").at_most(
        tail, "take t = 4ε/(b - a)²", using=tilted.at({t: 4 * epsilon / (b - a) ** 2})
    )


@theorem
def hoeffding_lower_tail() -> Chain:
    """The average of n independent variables in [a, b] falls short of its mean by epsilon or more
    with chance at most exp(-2n epsilon²/(b - a)²).

    >>> from sympy import Sum, exp, symbols
    >>> i, D = symbols("i", integer=True), mm.derive.iid("D", 100, between=(1, 6), mean=3)
    >>> fact = mm.derive.theorems.hoeffding_lower_tail.of(D, epsilon=1)
    >>> chance = mm.derive.Pr(Sum(D[i], (i, 1, 100)) <= 200)
    >>> mm.derive.at_most(chance, exp(-8), using=fact).status
    'checked'
    """
    mirrored = hoeffding_upper_tail.at({X: lambda i: -X[i], a: -b, b: -a})
    return Chain(Pr(Expect(average) - average >= epsilon), APART, title="The lower tail").at_most(
        tail, "it is the upper tail of -X", using=mirrored
    )


@theorem
def hoeffding_inequality() -> Chain:
    """The average of n independent variables in [a, b] misses its mean by epsilon or more with
    chance at most 2 exp(-2n epsilon²/(b - a)²).

    >>> from sympy import Sum, exp, symbols
    >>> i, D = symbols("i", integer=True), mm.derive.iid("D", 100, between=(1, 6), mean=3)
    >>> fact = mm.derive.theorems.hoeffding_inequality.of(D, epsilon=1)
    >>> chance = mm.derive.Pr(abs(Sum(D[i], (i, 1, 100)) - 300) >= 100)
    >>> mm.derive.at_most(chance, 2 * exp(-8), using=fact).status
    'checked'
    """
    upper, lower = hoeffding_upper_tail, hoeffding_lower_tail
    return (
        Chain(Pr(Abs(average - Expect(average)) >= epsilon), APART, title="Hoeffding's inequality")
        .equals(upper.lhs + lower.lhs, "the two tails are disjoint")
        .at_most(2 * tail, "add their bounds", using=[upper, lower])
    )


@theorem
def hoeffding_union_bound() -> Chain:
    """A table has n independent rows with one law, and M columns, with entries in [a, b]. Some
    column's average misses its mean by epsilon or more with chance at most
    2M exp(-2n epsilon²/(b - a)²). The entries of a row may depend on each other.

    >>> from sympy import Sum, exp, symbols
    >>> (i, h), L = symbols("i h", integer=True), mm.derive.iid("L", 8, entries=9, between=(0, 2))
    >>> gap = abs(Sum(L[i, h], (i, 1, 8)) / 8 - mm.derive.Expect(L[1, h]))
    >>> chance = mm.derive.Pr(mm.derive.some(gap >= 1, (h, 1, 9)))
    >>> fact = mm.derive.theorems.hoeffding_union_bound.of(L, epsilon=1)
    >>> mm.derive.at_most(chance, 18 * exp(-4), using=fact).status
    'checked'
    """
    G, L = family("G", M), iid("L", n, entries=M, between=(a, b))
    gap = Abs(Sum(L[i, m], (i, 1, n)) / n - Expect(L[1, m]))
    union = Chain(Pr(some(G[m] >= epsilon, (m, 1, M))), title="The union bound").at_most(
        Sum(Pr(G[m] >= epsilon), (m, 1, M)), "if one event happens, their count is 1 or more"
    )
    return (
        Chain(Pr(some(gap >= epsilon, (m, 1, M))), a < b, title="M hypotheses")
        .at_most(
            Sum(Pr(gap >= epsilon), (m, 1, M)),
            "the union bound",
            using=union.at({G: lambda k: gap.subs(m, k)}),
        )
        .at_most(
            2 * M * tail,
            "Hoeffding's inequality for each column",
            using=hoeffding_inequality.at({X: lambda i: L[i, m]}),
        )
    )
