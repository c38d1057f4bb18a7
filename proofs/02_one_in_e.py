"""Drawing with replacement

Draw n times, with replacement, from n items. One given item is never drawn, drawn exactly once, or
drawn more often, with chances that tend to 1/e, 1/e and 1 - 2/e. The items never drawn are the
out-of-bag rows of a bootstrap sample. The items are numbered from 0, and we watch item 0.
"""

from fractions import Fraction

from sympy import Derivative, E, Eq, Ne, Product, Sum, Symbol, exp, log

import montmort as mm
from montmort.derive import Chain, Pr, continuity, every, iid, indicator, lemma, lhopital, over

n = Symbol("n", integer=True, positive=True)
i, x = Symbol("i", integer=True), Symbol("x", real=True)
SIZES = [2, 3, 10, 100, 1000, 10**6, 10**9, 10**12, 10**15, 10**18]

D = iid("D", n, law=mm.DiscreteUniform(n=n))
hits = Sum(indicator(Eq(D[i], 0)), (i, 1, n))
never, once = Pr(every(Ne(D[i], 0), (i, 1, n))), Pr(Eq(hits, 1))


def counted(formula, enumerate_draws):
    """The formula is the mean share of items, over every sequence of draws."""
    for size in range(2, 8):
        counts = enumerate_draws(size)
        share = Fraction(sum(items * ways for items, ways in counts.items()), size * size**size)
        yield mm.compare(share, "==", formula.subs(n, size), f"n = {size}", "enumeration")


@lemma
def never_drawn_is_a_power():
    return (
        Chain(never, title="Never drawn")
        .equals(Product(Pr(Ne(D[i], 0)), (i, 1, n)), "the draws are independent")
        .equals((1 - 1 / n) ** n, "each of them misses with chance 1 - 1/n")
    )


@lemma
def log_of_never_drawn_tends_to_minus_one():
    f, g = log(1 - 1 / x), 1 / x
    df = (
        Chain(Derivative(f, x), x > 1, title="The numerator's derivative")
        .equals(over(1 / x**2, 1 - 1 / x), "the chain rule")
        .equals(1 / (x * (x - 1)), "clear the fractions")
    )
    dg = Chain(Derivative(g, x), x > 1, title="The denominator's derivative").equals(
        -1 / x**2, "the power rule"
    )
    quotient = (
        Chain(over(df.rhs, dg.rhs), x > 1, title="Their quotient")
        .equals(-x / (x - 1), "cancel x")
        .tends_to(x, -1, "the leading terms")
    )
    return (
        Chain(x * f, x > 1, title="The logarithm of the chance")
        .equals(over(f, g), "write it as 0/0")
        .tends_to(x, -1, "L'Hôpital's rule", by=lhopital(df, dg, quotient))
    )


@lemma
def never_drawn_tends_to_one_in_e():
    return (
        Chain(never, n >= 2, title="The limit")
        .equals((1 - 1 / n) ** n, "the formula", using=never_drawn_is_a_power)
        .equals(exp(n * log(1 - 1 / n)), "take logarithms")
        .tends_to(
            n, 1 / E, "exp is continuous", by=continuity(exp, log_of_never_drawn_tends_to_minus_one)
        )
    )


@mm.claim(
    "A given item is never drawn with chance (1 - 1/n)^n, which tends to 1/e",
    sources=["one-in-e.limit-never", "oob.left-out-formula", "oob.limit", "oob.log-lhopital"],
)
def never_drawn(rng):
    """By linearity of expectation, this is also the expected share of rows left out of the bag."""
    yield never_drawn_is_a_power
    yield log_of_never_drawn_tends_to_minus_one
    yield never_drawn_tends_to_one_in_e
    formula = never_drawn_is_a_power.rhs
    yield mm.agrees(formula, {n: SIZES}, mm.never_drawn, limit=never_drawn_tends_to_one_in_e.rhs)
    checks = counted(formula, lambda size: mm.enumeration.out_of_bag(rows=size))
    yield mm.all_of(checks, "it is the share never drawn, over every sequence of draws")
    missed = mm.simulate.out_of_bag(rows=100, trials=200_000, rng=rng)
    yield mm.testing.follows(missed, mm.OutOfBag(rows=100), what="items never drawn")


@lemma
def picked_tends_to_the_rest():
    complement = continuity(lambda p: 1 - p, never_drawn_tends_to_one_in_e)
    return (
        Chain(Pr(hits >= 1), n >= 2, title="Drawn at least once")
        .equals(1 - never, "the complementary event")
        .tends_to(n, 1 - 1 / E, "the limit of a difference", by=complement)
    )


@mm.claim(
    "A given item is drawn at least once with a chance that tends to 1 - 1/e",
    sources=["one-in-e.limit-picked", "oob.at-least-once"],
)
def drawn_at_least_once():
    yield picked_tends_to_the_rest
    yield mm.rounds_to(picked_tends_to_the_rest.rhs, "0.632", "the limit")
    yield mm.agrees(
        1 - never_drawn_is_a_power.rhs,
        {n: SIZES},
        lambda size: mm.Occupancy(items=size, draws=size).mean() / size,
        limit=picked_tends_to_the_rest.rhs,
    )


@lemma
def drawn_once_is_a_power():
    first_only = Eq(D[1], 0) & every(Ne(D[i], 0), (i, 2, n))
    return (
        Chain(once, title="Drawn exactly once")
        .equals(n * Pr(first_only), "n disjoint positions for the hit, all alike")
        .equals(((n - 1) / n) ** (n - 1), "one hit and n - 1 misses, which are independent")
    )


@lemma
def log_of_drawn_once_tends_to_minus_one():
    f, g = log((x - 1) / x), 1 / (x - 1)
    df = (
        Chain(Derivative(f, x), x > 1, title="The derivative of f")
        .equals(Derivative(log(1 - 1 / x), x), "divide through by x")
        .equals(over(Derivative(1 - 1 / x, x), 1 - 1 / x), "the derivative of a logarithm")
        .equals(over(1 / x**2, 1 - 1 / x), "the power rule")
        .equals(1 / (x**2 - x), "clear the fractions")
        .equals(1 / (x * (x - 1)), "factor")
    )
    dg = Chain(Derivative(g, x), x > 1, title="The derivative of g").equals(
        -1 / (x - 1) ** 2, "the power rule"
    )
    quotient = (
        Chain(over(df.rhs, dg.rhs), x > 1, title="Their quotient")
        .equals(-((x - 1) / x), "cancel x - 1")
        .tends_to(x, -1, "the leading terms")
    )
    return (
        Chain((x - 1) * f, x > 1, title="The logarithm of the chance")
        .equals(over(f, g), "write it as f/g, of the form 0/0")
        .tends_to(x, -1, "L'Hôpital's rule", by=lhopital(df, dg, quotient))
    )


@lemma
def drawn_once_tends_to_one_in_e():
    return (
        Chain(once, n >= 2, title="The limit")
        .equals(((n - 1) / n) ** (n - 1), "the formula", using=drawn_once_is_a_power)
        .equals(exp((n - 1) * log((n - 1) / n)), "take logarithms")
        .tends_to(
            n, 1 / E, "exp is continuous", by=continuity(exp, log_of_drawn_once_tends_to_minus_one)
        )
    )


@mm.claim(
    "A given item is drawn exactly once with chance ((n - 1)/n)^(n - 1), which also tends to 1/e",
    sources=[
        "one-in-e.exactly-once",
        "one-in-e.proof-first-position",
        "one-in-e.proof-any-position",
        "one-in-e.proof-take-logs",
        "one-in-e.proof-lhopital-applies",
        "one-in-e.proof-f-prime",
        "one-in-e.proof-g-prime",
        "one-in-e.proof-ratio",
        "one-in-e.proof-conclusion",
    ],
)
def drawn_exactly_once(rng):
    """These are the article's steps, with the hypotheses of L'Hôpital's rule checked as well."""
    yield drawn_once_is_a_power
    yield log_of_drawn_once_tends_to_minus_one
    yield drawn_once_tends_to_one_in_e
    formula = drawn_once_is_a_power.rhs
    yield mm.agrees(formula, {n: SIZES}, mm.drawn_once, limit=drawn_once_tends_to_one_in_e.rhs)
    first_only = mm.drawn_once(items=100, draws=1) * mm.never_drawn(items=100, draws=99)
    yield mm.compare(first_only, "==", formula.subs(n, 100) / 100, "a hit on the first draw alone")
    checks = counted(formula, lambda size: mm.enumeration.drawn_exactly(times=1, items=size))
    yield mm.all_of(checks, "it is the share drawn once, over every sequence of draws")
    singles = mm.simulate.drawn_exactly(times=1, items=1000, trials=30_000, rng=rng)
    yield mm.testing.follows(singles, mm.DrawnExactly(times=1, items=1000), what="items drawn once")


@lemma
def twice_or_more_is_what_is_left():
    return (
        Chain(Pr(hits >= 2), n >= 2, title="Drawn twice or more")
        .equals(1 - never - once, "the complementary event")
        .equals(1 - (1 - 1 / n) ** n - (1 - 1 / n) ** (n - 1), "the two formulas")
    )


@lemma
def twice_or_more_tends_to_the_rest():
    limits = never_drawn_tends_to_one_in_e, drawn_once_tends_to_one_in_e
    difference = continuity(lambda p, q: 1 - p - q, *limits)
    return twice_or_more_is_what_is_left.tends_to(n, 1 - 2 / E, "each tends to 1/e", by=difference)


@mm.claim(
    "A given item is drawn twice or more with a chance that tends to 1 - 2/e",
    sources=["one-in-e.twice-or-more"],
)
def drawn_twice_or_more(rng):
    yield twice_or_more_tends_to_the_rest
    formula = twice_or_more_is_what_is_left.rhs
    yield mm.agrees(
        formula,
        {n: SIZES},
        lambda size: mm.Binomial(n=size, p=Fraction(1, size)).ccdf(1),
        limit=twice_or_more_tends_to_the_rest.rhs,
    )
    checks = counted(formula, lambda size: mm.enumeration.drawn_repeatedly(items=size))
    yield mm.all_of(checks, "it is the share drawn twice or more, over every sequence of draws")
    repeated = mm.simulate.drawn_repeatedly(items=1000, trials=30_000, rng=rng)
    yield mm.testing.follows(repeated, mm.DrawnRepeatedly(items=1000), what="items drawn again")


@mm.claim(
    "In the limit, 36.8% of the items are never drawn, 36.8% once and 26.4% more often",
    sources=["one-in-e.breakdown-percentages"],
)
def breakdown():
    yield mm.rounds_to(never_drawn_tends_to_one_in_e.rhs, "36.8%", "the share never drawn")
    yield mm.rounds_to(drawn_once_tends_to_one_in_e.rhs, "36.8%", "the share drawn once")
    yield mm.rounds_to(twice_or_more_tends_to_the_rest.rhs, "26.4%", "the share drawn more often")
    yield shares_by_size()


# Figures and tables


def shares_by_size():
    sizes = [*range(2, 10), *range(10, 100, 10), *range(100, 1001, 100)]
    draws = [mm.Binomial(n=size, p=Fraction(1, size)) for size in sizes]
    return mm.Figure(
        title="Never, once or more often: n draws from n items",
        x_label="n",
        y_label="share of the items",
        log_x=True,
        series=[
            mm.Series(label="never", x=sizes, y=[float(law.pmf(0)) for law in draws]),
            mm.Series(label="once", x=sizes, y=[float(law.pmf(1)) for law in draws]),
            mm.Series(label="more often", x=sizes, y=[float(law.ccdf(1)) for law in draws]),
            mm.Series(label="1/e", x=[2, 1000], y=[float(1 / E)] * 2, style="dashed"),
            mm.Series(label="1 - 2/e", x=[2, 1000], y=[float(1 - 2 / E)] * 2, style="dashed"),
        ],
    )
