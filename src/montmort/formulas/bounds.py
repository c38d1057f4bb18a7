"""Bounds on P(|estimate - truth| > ε) for the mean of n values in [0, 1], and what they imply.

Each covers `hypotheses` estimates at once, by the union bound, and none is capped at 1. Numbers
give a `Real` (a sample size, an `int`); SymPy symbols give the formula itself.
"""

from typing import Any

from montmort import parameters
from montmort.numerics.search import least
from montmort.parameters import Number
from montmort.real import Real, ceil, exp, is_symbolic, lift, log, or_symbol, rests_on, sqrt


@rests_on("epsilon")
def hoeffding(n: Number, epsilon: Number, hypotheses: Number = 1) -> Any:
    """Hoeffding's bound 2M·exp(-2ε²n), for any law on [0, 1], with or without replacement.

    It bounds the chance that a mean of `n` values is more than `epsilon` from the truth.
    `hypotheses` is M, the number of estimates that are covered at once.

    >>> mm.hoeffding(n=4000, epsilon=0.02).digits(4)
    '0.08152'
    """
    return 2 * _hypotheses(hypotheses) * exp(-2 * _count("n", n) * _epsilon(epsilon) ** 2)


@rests_on("delta")
def hoeffding_epsilon(n: Number, delta: Number, hypotheses: Number = 1) -> Any:
    """The ε at which Hoeffding's bound equals δ: sqrt(log(2M/δ) / 2n).

    `n` is the number of values, and `delta` the chance of a miss.
    `hypotheses` is M, the number of estimates that are covered at once.

    >>> mm.hoeffding_epsilon(n=4000, delta=0.05).digits(4)
    '0.02147'
    """
    return sqrt(_exponent(delta, hypotheses) / (2 * _count("n", n)))


@rests_on("epsilon", "delta")
def hoeffding_sample_size(epsilon: Number, delta: Number, hypotheses: Number = 1) -> Any:
    """The least n at which Hoeffding's bound is at most δ: ceil(log(2M/δ) / 2ε²).

    `epsilon` is the error that is allowed, and `delta` the chance of a larger one.
    `hypotheses` is M, the number of estimates that are covered at once.

    >>> mm.hoeffding_sample_size(epsilon=0.01, delta=0.05)
    18445
    """
    return ceil(_exponent(delta, hypotheses) / (2 * _epsilon(epsilon) ** 2))


@rests_on("epsilon", "p")
def chernoff(n: Number, epsilon: Number, p: Number, hypotheses: Number = 1) -> Any:
    """Chernoff's bound M·(exp(-n·KL(p-ε, p)) + exp(-n·KL(p+ε, p))), for a known mean p.

    It is Markov's inequality on exp(tX) at the best t. Pinsker's KL(p±ε, p) >= 2ε² turns it into
    Hoeffding's, so it is never the larger. A side on which p±ε leaves [0, 1] adds nothing.

    `n`, `epsilon` and `hypotheses` are as in `hoeffding`, and `p` is the true mean.

    >>> mm.chernoff(n=4000, epsilon=0.02, p=0.25).digits(4)
    '0.02804'
    """
    n, epsilon, p = _count("n", n), _epsilon(epsilon), _share("p", p, parameters.probability)
    return _hypotheses(hypotheses) * (_below(n, epsilon, p) + _below(n, epsilon, 1 - p))


@rests_on("epsilon", "delta", "p")
def chernoff_sample_size(epsilon: Number, delta: Number, p: Number, hypotheses: Number = 1) -> int:
    """The least n at which Chernoff's bound is at most δ. It has no closed form.

    `epsilon`, `delta` and `hypotheses` are as in `hoeffding_sample_size`, and `p` is the mean.

    >>> mm.chernoff_sample_size(epsilon=0.01, delta=0.05, p=0.1, hypotheses=10)
    10797
    """
    given = {"epsilon": epsilon, "delta": delta, "p": p, "hypotheses": hypotheses}
    for name, value in given.items():
        if is_symbolic(value):
            raise parameters.out_of_range(name, value, "a number")
    delta = _delta(delta)
    # The bound falls with n, and Hoeffding's size is enough.
    enough = ceil(_exponent(delta, hypotheses) / (2 * _epsilon(epsilon) ** 2))
    enough = min(enough, parameters.MAX_COUNT + 1)
    size = least(lambda n: chernoff(n, epsilon, p, hypotheses) <= delta, 1, enough)
    return parameters.count("the sample size", size)


@rests_on("epsilon", "variance")
def bernstein(n: Number, epsilon: Number, variance: Number, hypotheses: Number = 1) -> Any:
    """Bernstein's bound 2M·exp(-nε² / (2σ² + 2ε/3)), for values of variance at most σ².

    It needs each value to be within 1 of its mean, and beats Hoeffding's when σ² + ε/3 < 1/4.

    `n`, `epsilon` and `hypotheses` are as in `hoeffding`, and `variance` is σ².

    >>> mm.bernstein(n=4000, epsilon=0.02, variance="3/16").digits(4)
    '0.03248'
    """
    return 2 * _hypotheses(hypotheses) * exp(-_count("n", n) * _bernstein_rate(epsilon, variance))


@rests_on("epsilon", "delta", "variance")
def bernstein_sample_size(
    epsilon: Number, delta: Number, variance: Number, hypotheses: Number = 1
) -> Any:
    """The least n at which Bernstein's bound is at most δ.

    `epsilon`, `delta` and `hypotheses` are as in `hoeffding_sample_size`, and `variance` is σ².

    >>> mm.bernstein_sample_size(epsilon=0.01, delta=0.05, variance=0.09, hypotheses=10)
    11185
    """
    return ceil(_exponent(delta, hypotheses) / _bernstein_rate(epsilon, variance))


@rests_on("epsilon")
def serfling(n: Number, epsilon: Number, population: Number, hypotheses: Number = 1) -> Any:
    """Serfling's bound 2M·exp(-2ε²n / (1 - (n-1)/N)), for n of N drawn without replacement.

    `n`, `epsilon` and `hypotheses` are as in `hoeffding`, and `population` is N.

    >>> mm.serfling(n=4000, epsilon=0.02, population=10_000).digits(4)
    '0.009664'
    """
    n, population = _count("n", n), _count("population", population)
    if not is_symbolic(n, population) and n > population:
        raise parameters.out_of_range("n", n, f"at most the population, {population}")
    unseen = 1 - (n - 1) / lift(population)
    return 2 * _hypotheses(hypotheses) * exp(-2 * _epsilon(epsilon) ** 2 * n / unseen)


@rests_on("epsilon", "delta")
def serfling_sample_size(
    epsilon: Number, delta: Number, population: Number, hypotheses: Number = 1
) -> Any:
    """The least n at which Serfling's bound is at most δ, or the population if there is none.

    With h for Hoeffding's size before rounding, n/(1 - (n-1)/N) >= h means n >= h(N+1)/(N+h).

    `epsilon`, `delta` and `hypotheses` are as in `hoeffding_sample_size`, and `population` is N.

    >>> mm.serfling_sample_size(epsilon=0.01, delta=0.05, population=100_000, hypotheses=10)
    23052
    """
    population = _count("population", population)
    unlimited = _exponent(delta, hypotheses) / (2 * _epsilon(epsilon) ** 2)
    size = unlimited * (population + 1) / (population + unlimited)
    if is_symbolic(size):
        import sympy

        return sympy.Min(ceil(size), population)
    return population if size > population else ceil(size)


def _below(n: Any, epsilon: Any, p: Any) -> Any:
    """exp(-n·KL(p-ε, p)), as powers, so that it is exact where it is rational."""
    share = lift(p - epsilon)
    if not is_symbolic(p) and p in (0, 1):
        return Real(0)
    if not is_symbolic(share) and share <= 0:
        return lift(1 - p) ** n if share == 0 else Real(0)
    return (p / share) ** (n * share) * ((1 - p) / (1 - share)) ** (n * (1 - share))


def _bernstein_rate(epsilon: Number, variance: Number) -> Any:
    gap = _epsilon(epsilon)
    spread = _share("variance", variance, parameters.positive, or_zero=True)
    return gap**2 / (2 * spread + 2 * gap / 3)


def _exponent(delta: Number, hypotheses: Number) -> Any:
    """log(2M/δ), which the exponent of a bound must reach."""
    return log(2 * _hypotheses(hypotheses) / _delta(delta))


def _hypotheses(value: Number) -> Any:
    return _count("hypotheses", value)


def _count(name: str, value: Number) -> Any:
    return or_symbol(parameters.whole, name, value, 1)


def _epsilon(value: Number) -> Any:
    return _share("epsilon", value, parameters.positive)


def _delta(value: Number) -> Any:
    return _share("delta", value, parameters.probability, strict=True)


def _share(name: str, value: Number, check: Any, **options: bool) -> Any:
    """A `Fraction`, a symbol, or a `Real`: one bound's result can be fed to another."""
    if isinstance(value, Real) and value > 0 and (check is parameters.positive or value < 1):
        return value
    return or_symbol(check, name, value, **options)
