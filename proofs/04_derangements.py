"""Derangements and fixed points

Hand n coats back at random, so that guest i gets coat s(i). Inclusion and exclusion gives the
chance that nobody gets their own as a finite sum, which is !n/n!. Only then do we pass to the limit
1/e. The number of people who do get their own coat tends to Poisson(1).
"""

from itertools import permutations

from sympy import Abs, E, Eq, Rational, Sum, Symbol, factorial, floor, oo, subfactorial

import montmort as mm
from montmort.derive import (
    Chain,
    Expect,
    Pr,
    Var,
    continuity,
    indicator,
    induction,
    lemma,
    series_tail,
    shuffle,
    squeeze,
)

n = Symbol("n", integer=True, nonnegative=True)
k = Symbol("k", integer=True, nonnegative=True)
i, j = Symbol("i", integer=True), Symbol("j", integer=True)
# At the large sizes, a gap of 1/n! is too small for mpmath to set beside its bound.
SMALL, LARGE = [2, 3, 4, 10, 20, 52, 100], [1000, 10**6, 10**12, 10**18]
SIZES = SMALL + LARGE

s = shuffle("s", n)
matched = Sum(indicator(Eq(s[i], i)), (i, 1, n))


def deranged(size):
    return mm.FixedPoints(n=size).pmf(0)


def partial_sum(last):
    return Sum((-1) ** j / factorial(j), (j, 0, last))


@lemma
def subfactorial_is_a_finite_sum():
    """!n is defined by !0 = 1 and !n = n !(n - 1) + (-1)^n."""
    return Chain(subfactorial(n), title="The finite sum").equals(
        factorial(n) * partial_sum(n), "induction", by=induction(n)
    )


@lemma
def no_match_is_a_partial_sum():
    return (
        Chain(Pr(Eq(matched, 0)), title="The chance of a derangement")
        .equals(partial_sum(n), "inclusion and exclusion: j given guests match in (n - j)! ways")
        .equals(subfactorial(n) / factorial(n), "the sum", using=subfactorial_is_a_finite_sum)
    )


@mm.claim("The share of permutations that fix nothing is !n/n!, the sum of (-1)^j/j! up to j = n")
def derangement_count():
    yield subfactorial_is_a_finite_sum
    yield no_match_is_a_partial_sum
    checks = (
        mm.compare(
            mm.enumeration.fixed_points(n=size).get(0, 0),
            "==",
            mm.subfactorial(size),
            f"n = {size}",
            "enumeration",
        )
        for size in range(1, 9)
    )
    yield mm.all_of(checks, "going through every permutation finds !n derangements")


@lemma
def no_match_is_near_one_in_e():
    series = partial_sum(oo)
    return (
        Chain(Abs(subfactorial(n) / factorial(n) - 1 / E), title="The distance from 1/e")
        .equals(Abs(partial_sum(n) - 1 / E), "the finite sum", using=subfactorial_is_a_finite_sum)
        .equals(Abs(partial_sum(n) - series), "the exponential series at -1")
        .below(1 / factorial(n + 1), "the tail of an alternating series", by=series_tail(series, n))
    )


@lemma
def no_match_tends_to_one_in_e():
    lower, upper = (
        Chain(1 / E + side / factorial(n + 1), title=title).tends_to(
            n, 1 / E, "n! grows unboundedly"
        )
        for side, title in [(-1, "A lower bound"), (1, "An upper bound")]
    )
    between = squeeze(lower, upper)
    return no_match_is_a_partial_sum.tends_to(
        n, 1 / E, "the squeeze theorem", by=between, using=no_match_is_near_one_in_e
    )


@mm.claim(
    "The chance that nobody gets their own coat tends to 1/e, and is within 1/(n + 1)! of it",
    sources=["one-in-e.derangement-limit", "one-in-e.derangement-series"],
)
def nobody_matched(rng):
    """It is a limit only: at every n the chance is a fraction, and so is not 1/e."""
    yield no_match_is_near_one_in_e
    yield no_match_tends_to_one_in_e
    formula, limit = partial_sum(n), no_match_tends_to_one_in_e.rhs
    yield mm.agrees(
        formula, {n: SMALL}, deranged, limit=limit, gap_bound=no_match_is_near_one_in_e.rhs
    )
    yield mm.agrees(formula, {n: LARGE}, deranged, limit=limit)
    matches = mm.simulate.fixed_points(n=52, trials=500_000, rng=rng)
    yield mm.testing.follows(matches, mm.FixedPoints(n=52), what="coats that reach their owners")


@mm.claim(
    "Treating the coats as independent gives ((n - 1)/n)^n: the same limit, but the wrong values",
    sources=["one-in-e.derangement-naive"],
)
def naive_derangement():
    """The article's power lacks its brackets, here and in its proof: the fraction is meant."""
    yield Chain(((n - 1) / n) ** n / partial_sum(n), n >= 2, title="Their ratio").tends_to(
        n, 1, "both tend to 1/e"
    )
    checks = (mm.compare(mm.never_drawn(m), "<", deranged(m), f"n = {m}") for m in (4, 10, 100))
    yield mm.all_of(checks, "the naive chance is below the true one")


@mm.claim(
    "Deranging four items, the second choice is left with just two options 2/3 of the time",
    sources=["one-in-e.derangement-second-choice"],
)
def second_choice():
    """It holds whether the first choice is uniform, or is that of a uniform derangement."""
    orders = [p for p in permutations(range(4)) if all(p[place] != place for place in range(4))]
    for firsts, what in (
        ([1, 2, 3], "of first choices"),
        ([p[0] for p in orders], "of derangements"),
    ):
        two_left = sum(len({0, 2, 3} - {first}) == 2 for first in firsts)
        yield mm.compare(
            Rational(two_left, len(firsts)), "==", "2/3", f"the share {what}", "enumeration"
        )


@lemma
def subfactorial_is_near_factorial_over_e():
    return (
        Chain(Abs(subfactorial(n) - factorial(n) / E), title="The distance from n!/e")
        .equals(factorial(n) * no_match_is_near_one_in_e.lhs, "take out n!")
        .below(factorial(n) / factorial(n + 1), "the tail bound", using=no_match_is_near_one_in_e)
        .equals(1 / (n + 1), "cancel n!")
    )


def nearest_integer(least):
    return Chain(subfactorial(n), n >= least, title="The nearest integer").equals(
        floor(factorial(n) / E + Rational(1, 2)),
        "an integer less than 1/2 away",
        using=subfactorial_is_near_factorial_over_e,
    )


@mm.claim(
    "!n is the integer nearest to n!/e, for every n",
    sources=["one-in-e.subfactorial-nearest"],
    expect="refuted",
)
def subfactorial_always_nearest():
    """The one exception is n = 0: !0 is 1, and 1/e rounds to 0."""
    yield nearest_integer(0)


@mm.claim(
    "!n is within 1/(n + 1) of n!/e, and so is the integer nearest to it for n ≥ 1",
    sources=["one-in-e.subfactorial-nearest"],
    qualifies=subfactorial_always_nearest,
)
def subfactorial_is_nearest():
    yield subfactorial_is_near_factorial_over_e
    yield nearest_integer(1)
    checks = (
        mm.rounds_to(factorial(m) / E, str(mm.subfactorial(m)), f"{m}!/e") for m in (1, 4, 10, 20)
    )
    yield mm.all_of(checks, "n!/e rounds to the oracle's !n")


@lemma
def k_matches_leave_a_derangement():
    return Chain(Pr(Eq(matched, k)), n >= k, title="Exactly k fixed points").equals(
        subfactorial(n - k) / (factorial(k) * factorial(n - k)),
        "inclusion and exclusion: some k stay, and the rest are deranged",
    )


@lemma
def k_matches_tend_to_poisson():
    rest = Chain(subfactorial(n - k) / factorial(n - k), n >= k, title="The rest are deranged")
    rest = rest.tends_to(n, 1 / E, "the tail bound, with n - k for n")
    return k_matches_leave_a_derangement.tends_to(
        n, 1 / (E * factorial(k)), "k is fixed", by=continuity(lambda p: p / factorial(k), rest)
    )


@mm.claim(
    "The chance of exactly k fixed points is !(n - k)/(k! (n - k)!), which tends to 1/(e k!)",
    sources=["one-in-e.one-fixed-point"],
)
def fixed_points_law():
    """With k = 1, exactly one match has the same limiting chance as none."""
    yield k_matches_tend_to_poisson
    for sizes, bound in (
        (SMALL, no_match_is_near_one_in_e.rhs.subs(n, n - k) / factorial(k)),
        (LARGE, None),
    ):
        yield mm.agrees(
            k_matches_leave_a_derangement.rhs,
            {n: sizes, k: 1},
            lambda size, matches: mm.FixedPoints(n=size).pmf(matches),
            limit=k_matches_tend_to_poisson.rhs,
            gap_bound=bound,
        )
    yield mm.all_of(
        (
            mm.counts_match(mm.enumeration.fixed_points(n=m), mm.FixedPoints(n=m))
            for m in range(1, 9)
        ),
        "every permutation of up to 8 coats gives the law",
    )


@mm.claim(
    "At any party, the number of right coats is Poisson with mean 1",
    sources=["one-in-e.fixed-points-poisson"],
    expect="refuted",
)
def fixed_points_are_poisson():
    """Among four guests, exactly three cannot have their own coats."""
    yield mm.compare(mm.FixedPoints(n=4).pmf(3), "==", mm.Poisson(rate=1).pmf(3), "the masses at 3")


@mm.claim(
    "The number of right coats is Poisson(1) in the limit, which is all but reached at n = 10",
    sources=["one-in-e.fixed-points-poisson"],
    qualifies=fixed_points_are_poisson,
)
def fixed_points_tend_to_poisson(rng):
    poisson, four = mm.Poisson(rate=1), mm.FixedPoints(n=4)
    yield mm.agrees(
        k_matches_tend_to_poisson.rhs, {k: range(4)}, poisson.pmf, what="the derived limit"
    )
    checks = (
        mm.compare(mm.total_variation(mm.FixedPoints(n=m), poisson), "<", most, f"n = {m}")
        for m, most in ((4, "0.1"), (10, "1e-4"), (52, "1e-53"))
    )
    yield mm.all_of(checks, "the distance in total variation from Poisson(1) falls fast")
    matches = mm.simulate.fixed_points(n=4, trials=20_000, rng=rng)
    yield mm.testing.departs_from(matches, poisson, truth=four, what="right coats among four")


@lemma
def matches_have_mean_one():
    return (
        Chain(Expect(matched), n >= 1, title="The mean")
        .equals(Sum(Pr(Eq(s[i], i)), (i, 1, n)), "linearity")
        .equals(1, "each guest has chance 1/n")
    )


@lemma
def matches_have_variance_one():
    two_match = Pr(Eq(s[1], 1) & Eq(s[2], 2))
    return (
        Chain(Var(matched), n >= 2, title="The variance")
        .equals(Expect(matched**2) - 1, "the mean is 1")
        .equals(n * (n - 1) * two_match, "the square is the count, plus the ordered pairs")
        .equals(1, "two given guests match with chance 1/(n(n - 1))")
    )


@mm.claim("The number of fixed points has mean 1 for n ≥ 1, and variance 1 for n ≥ 2")
def fixed_points_moments():
    yield matches_have_mean_one
    yield matches_have_variance_one
    counts = mm.enumeration.fixed_points(n=6)
    spread = sum(ways * (matches - 1) ** 2 for matches, ways in counts.items()) / factorial(6)
    yield mm.compare(
        spread, "==", matches_have_variance_one.rhs, "the variance at n = 6", "enumeration"
    )
