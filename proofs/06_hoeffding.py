"""Hoeffding's inequality

Poll n people independently. Each answer X lies in [0, 1] and has mean μ, and ν is their average.
This is the whole road from the convexity of exp to the bound for M hypotheses. The general theorems
are those of montmort.derive.theorems, and each claim ends by applying one to the poll.
"""

from sympy import Pow, Sum, Symbol, ceiling, exp, log, sqrt

import montmort as mm
from montmort.derive import Chain, Expect, Pr, iid, over, some, theorems, variable

t, mu = Symbol("t", real=True), Symbol("mu", real=True)
i, m = Symbol("i", integer=True), Symbol("m", integer=True)
epsilon, delta = (Symbol(name, positive=True) for name in ("epsilon", "delta"))
n, M = (Symbol(name, integer=True, positive=True) for name in ("n", "M"))
SIZES = [2, 100, 4000, 10**4, 10**6, 10**12, 10**18]


@mm.claim("Hoeffding's lemma: if X lies in [0, 1] with mean μ, then E exp(t(X - μ)) ≤ exp(t²/8)")
def hoeffdings_lemma():
    X = variable("X", between=(0, 1), mean=mu)
    yield theorems.hoeffding_lemma
    yield Chain(Expect(exp(t * (X - mu))), title="One answer").at_most(
        exp(t**2 / 8), "Hoeffding's lemma", using=theorems.hoeffding_lemma.of(X, t=t)
    )


@mm.claim(
    "A poll of n misses the true share by more than ε with chance at most 2 exp(-2ε²n)",
    sources=["hoeffding.single-bound"],
)
def one_hypothesis():
    X = iid("X", n, between=(0, 1), mean=mu)
    gap = abs(Sum(X[i], (i, 1, n)) / n - mu)
    yield theorems.hoeffding_upper_tail
    yield theorems.hoeffding_lower_tail
    yield theorems.hoeffding_inequality
    poll = Chain(Pr(gap > epsilon), title="The poll").at_most(
        2 * exp(-2 * epsilon**2 * n),
        "Hoeffding's inequality",
        using=theorems.hoeffding_inequality.of(X, epsilon=epsilon),
    )
    yield poll
    yield (
        Chain(-2 * epsilon**2, title="No choice of t beats t = 4ε")
        .at_most((t - 4 * epsilon) ** 2 / 8 - 2 * epsilon**2, "a square is not negative")
        .equals(t**2 / 8 - t * epsilon, "expand")
    )
    yield mm.agrees(poll.rhs, {n: SIZES, epsilon: "0.02"}, mm.hoeffding)


@mm.claim(
    "Of M hypotheses fixed in advance, any misses by more than ε with chance at most 2M exp(-2ε²n)",
    sources=["hoeffding.union-bound"],
)
def many_hypotheses():
    """L[i, m] is the loss of hypothesis m on person i. One person's losses may be dependent."""
    L = iid("L", n, entries=M, between=(0, 1))
    gap = abs(Sum(L[i, m], (i, 1, n)) / n - Expect(L[1, m]))
    yield theorems.hoeffding_union_bound
    polls = Chain(Pr(some(gap > epsilon, (m, 1, M))), title="The poll of M hypotheses").at_most(
        2 * M * exp(-2 * epsilon**2 * n),
        "the bound for M hypotheses",
        using=theorems.hoeffding_union_bound.of(L, epsilon=epsilon),
    )
    yield polls
    yield mm.agrees(polls.rhs, {n: SIZES, epsilon: "0.03", M: 10}, mm.hoeffding)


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
