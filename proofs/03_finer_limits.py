"""A closer look at the limit

Draw n times, with replacement, from n items. Beyond the limit 1/e lie the whole law of how often an
item is drawn, the speed at which the limit is reached, and the spread of the count never drawn.
"""

from fractions import Fraction

from sympy import E, Eq, Ne, Rational, Sum, Symbol, binomial, exp, factorial, log

import montmort as mm
from montmort.derive import Chain, Pr, Var, continuity, every, iid, indicator, lemma

n = Symbol("n", integer=True, positive=True)
k = Symbol("k", integer=True, nonnegative=True)
i, j = Symbol("i", integer=True), Symbol("j", integer=True)
SIZES = [3, 10, 100, 1000, 10**6, 10**12, 10**18]

D = iid("D", n, law=mm.DiscreteUniform(n=n))
hits = Sum(indicator(Eq(D[i], 0)), (i, 1, n))
out_of_bag = Sum(indicator(every(Ne(D[i], j), (i, 1, n))), (j, 0, n - 1))
one, both = (1 - 1 / n) ** n, (1 - 2 / n) ** n


@lemma
def binomial_mass_tends_to_poisson():
    domain = [n > k, n >= 2]
    falling = Chain(factorial(n) / (factorial(n - k) * n**k), domain, title="The first factor")
    falling = falling.tends_to(n, 1, "Stirling's series, with its remainder")
    power = Chain((1 - 1 / n) ** (n - k), domain, title="The second factor")
    power = power.tends_to(n, 1 / E, "as for an item never drawn: k is fixed")
    product = continuity(lambda a, b: a * b / factorial(k), falling, power)
    return (
        Chain(Pr(Eq(hits, k)), domain, title="Drawn exactly k times")
        .equals(
            binomial(n, k) * (1 / n) ** k * (1 - 1 / n) ** (n - k),
            "choose which k of the independent draws are hits",
        )
        .equals(falling.lhs * power.lhs / factorial(k), "write out the binomial coefficient")
        .tends_to(n, exp(-1) / factorial(k), "the limit of a product", by=product)
    )


@mm.claim("The number of times that an item is drawn, Binomial(n, 1/n), tends to Poisson(1)")
def binomial_to_poisson():
    yield binomial_mass_tends_to_poisson
    yield mm.agrees(
        binomial_mass_tends_to_poisson.steps[-1].lhs,
        {n: SIZES, k: 2},
        lambda size, times: mm.Binomial(n=size, p=Fraction(1, size)).pmf(times),
        limit=binomial_mass_tends_to_poisson.rhs,
    )
    yield mm.agrees(
        binomial_mass_tends_to_poisson.rhs,
        {k: [0, 1, 2, 10]},
        mm.Poisson(rate=1).pmf,
        what="the limit",
    )


def expansion():
    """Each limit gives the next coefficient of e (1 - 1/n)^n in powers of 1/n."""
    coefficients = [Rational(-1, 2), Rational(-5, 24), Rational(-5, 48)]
    remainder, chains = E * (1 - 1 / n) ** n - 1, []
    for order, coefficient in enumerate(coefficients, 1):
        chain = Chain(n**order * remainder, n >= 2, title=f"The term of order {order}")
        chains.append(chain.tends_to(n, coefficient, "the series of log and exp, with remainders"))
        remainder -= coefficient / n**order
    return chains


@lemma
def never_drawn_is_below_one_in_e():
    return (
        Chain((1 - 1 / n) ** n, n >= 2, title="The limit is approached from below")
        .equals(exp(n * log(1 - 1 / n)), "take logarithms")
        .below(1 / E, "log(1 - u) < -u")
    )


@mm.claim(
    "(1 - 1/n)^n = (1 - 1/(2n) - 5/(24n²) - ...)/e, and it is always below 1/e",
    sources=["oob.limit"],
)
def rate_of_convergence():
    terms = expansion()
    yield from terms
    yield never_drawn_is_below_one_in_e
    size, (first, second, third) = 10**6, (chain.rhs for chain in terms)
    rest = mm.never_drawn(items=size) * E - 1 - first / size - second / size**2
    yield mm.rounds_to(
        rest * size**3 / third, "1.00000", "at n = 10^6, the rest over the third term"
    )


@lemma
def variance_is_three_powers():
    return (
        Chain(Var(out_of_bag), title="The variance of the out-of-bag count")
        .equals(
            n * one * (1 - one) + n * (n - 1) * (both - one**2),
            "n indicators and n(n - 1) covariances; independent draws must miss one item, or two",
        )
        .equals(n * one + n * (n - 1) * both - n**2 * one**2, "collect terms")
    )


@lemma
def variance_per_row_converges():
    parts = [
        Chain(part, n >= 3, title=title).tends_to(n, value, "the series of log and exp")
        for title, part, value in [
            ("One item is missed", one, 1 / E),
            ("Two items are missed", both, E**-2),
            ("Their covariance, times n", n * (both - one**2), -(E**-2)),
        ]
    ]
    total = continuity(lambda a, b, c: a - b + c, *parts)
    return (
        Chain(Var(out_of_bag) / n, n >= 3, title="The variance per row")
        .equals(one - both + n * (both - one**2), "divide by n", using=variance_is_three_powers)
        .tends_to(n, (E - 2) / E**2, "the limit of a sum", by=total)
    )


@mm.claim("The variance of the out-of-bag count, per row, tends to (e - 2)/e²")
def out_of_bag_variance():
    yield variance_is_three_powers
    yield variance_per_row_converges
    yield mm.agrees(
        variance_is_three_powers.rhs / n,
        {n: SIZES},
        lambda rows: mm.OutOfBag(rows=rows).variance() / rows,
        limit=variance_per_row_converges.rhs,
    )
