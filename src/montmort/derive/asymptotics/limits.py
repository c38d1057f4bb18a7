"""Limits as n goes to infinity, and the convergence of series, read off an expansion."""

from contextlib import suppress
from math import lcm

from montmort.derive.asymptotics.expansion import Expansion, read
from montmort.derive.asymptotics.partial_sums import CONVERGENT, DIVERGENT, alternates
from montmort.derive.asymptotics.series import OpenSign, Series, Shallow
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.terms import INFINITY, ZERO, Term, TooHard

MAX_PERIOD = 12


def limit(f: Term, n: Term, region: Context) -> Term:
    """A term in the parameters, or plus or minus INFINITY. No fact of the region may involve n."""
    try:
        return read(Expansion.limit, f, n, region)
    except TooHard as obstacle:
        if found := isinstance(obstacle, Shallow) and _by_logarithm(f, n, region):
            return found
        step = period(f, n)
        if isinstance(obstacle, OpenSign) or n.op != "integer" or not 1 < step <= MAX_PERIOD:
            raise
    classes = (t.substitute(f, {n: step * n + r}) for r in range(step))
    found, *others = {read(Expansion.limit, each, n, region) for each in classes}
    if others:
        raise TooHard("the expression oscillates")
    return found


def _by_logarithm(f: Term, n: Term, region: Context) -> Term | None:
    """0 or infinity, for a product with an exponent of which only the leading terms are known."""
    factors = f.args if f.op == "mul" else [f]
    if exponents := [each.args[0] for each in factors if each.op == "exp"]:
        rest = t.mul(*(each for each in factors if each.op != "exp"))
        with suppress(TooHard):
            found = read(Expansion.limit, t.add(*exponents, t.log(rest)), n, region)
            return {INFINITY: INFINITY, -INFINITY: ZERO}.get(found)
    return None


def period(f: Term, n: Term) -> int:
    """A guess at a modulus on whose classes floor(n/2), cos(pi n/3) or (-1)**n is simple."""
    step = 1
    for part in (each for each in f.walk() if n in each.free):
        if part.op in ("floor", "sin", "cos"):
            cycle = lcm(*(int(each.label.q) for each in part.walk() if each.op == "number"))
            step = lcm(step, cycle if part.op == "floor" else 2 * cycle)
        elif part.op == "subfactorial" or (part.op == "pow" and part.args[0].whole == -1):
            step = lcm(step, 2)
    return step


def eventual_sign(f: Term, n: Term, region: Context) -> int:
    return read(Expansion.eventual_sign, f, n, region)


def is_summable(summand: Term, k: Term, region: Context) -> bool:
    """By comparison, or by Leibniz's test. For a real k, whether the integral converges far out.

    May raise OpenSign.
    """

    def is_small(expansion: Expansion, a: Series) -> bool:
        size = expansion.size(a)
        if size is None or expansion.compare(size, CONVERGENT) <= 0:
            return True
        if not a.terms:
            raise Shallow("the leading terms cancel")
        return alternates(expansion, summand)

    try:
        return read(is_small, summand, k, region)
    except OpenSign:
        raise
    except TooHard:
        return False


def diverges(summand: Term, k: Term, region: Context) -> bool:
    """The terms keep one sign and are too large, or (for an integer k) they do not tend to 0."""

    def is_large(expansion: Expansion, a: Series) -> bool:
        leading = expansion.leading(a)
        return leading is not None and expansion.compare(leading[0], DIVERGENT) >= 0

    with suppress(TooHard):
        return read(is_large, summand, k, region)
    with suppress(TooHard):
        size = limit(region.normal(t.absolute(summand)).term, k, region)
        stays = size == INFINITY or (size != ZERO and 0 not in region.signs(size))
        return stays and k.op == "integer"
    return False
