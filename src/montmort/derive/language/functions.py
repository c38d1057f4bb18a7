"""One row for each function that the checker knows."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import sympy as sp

from montmort.derive.language import envelopes, values
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.envelopes import like, span
from montmort.derive.language.facts import NONNEGATIVE, NONZERO, POSITIVE, Bounds
from montmort.derive.language.terms import HALF, ONE, PI, ZERO, Term
from montmort.derive.language.values import Value, by_arb


class Function(NamedTuple):
    # What it is read from, and printed as.
    sympy: Any
    value: Callable[..., Value]
    # Given a context, a depth of search and arguments that are defined: whether it is, too.
    defined: Callable[..., bool] = lambda *_: True
    # Written so as to be undefined where there is no derivative. It also says "continuous".
    slope: Callable[[Term], Term] | None = None
    bounds: Callable[..., Iterable[Bounds]] = lambda *_: ()
    # Whether strictly increasing, so that bounds on the argument are worth carrying over.
    increasing: bool = False
    # Some first arguments at which it takes a value. These only guide searches.
    inverse: Callable[..., list[Term]] | None = None
    periodic: bool = False


def _positive(at: Context, depth: int, *parts: Term) -> bool:
    return all(at.holds(part, POSITIVE, depth) for part in parts)


def _is_power_defined(at: Context, depth: int, base: Term, exponent: Term) -> bool:
    """0**0 is 1, and a negative base needs an integer exponent."""
    whole = at.is_whole(exponent)
    if exponent.op == "number":
        if whole:
            return exponent.label >= 0 or at.holds(base, NONZERO, depth)
        return at.holds(base, NONNEGATIVE if exponent.label > 0 else POSITIVE, depth)
    if whole and at.holds(exponent, NONNEGATIVE):
        return True
    return _positive(at, depth, t.switch(base, int(whole), t.switch(exponent, 0, 1, 1), 1))


def _angles(peak: Term, value: Term) -> list[Term]:
    spread = PI / 2 - t.asin(value)
    return [peak + 2 * turn * PI + side * spread for turn in (0, 1, -1) for side in (1, -1)]


FUNCTIONS = {
    "pow": Function(
        sp.Pow,
        values.power,
        _is_power_defined,
        bounds=envelopes.power,
        inverse=lambda value, exponent: [value ** (1 / exponent)],
    ),
    "exp": Function(
        sp.exp,
        by_arb("exp", exact=(0, 1)),
        slope=t.exp,
        bounds=envelopes.exp,
        inverse=lambda value: [t.log(value)] if value != ZERO else [],
    ),
    "log": Function(
        sp.log,
        by_arb("log", exact=(1, 0), outside=lambda x: x <= 0),
        _positive,
        slope=lambda u: 1 / u,
        bounds=envelopes.log,
        increasing=True,
        inverse=lambda value: [t.exp(value)],
    ),
    "sin": Function(
        sp.sin,
        by_arb("sin"),
        slope=t.cos,
        bounds=envelopes.sin,
        inverse=partial(_angles, PI / 2),
        periodic=True,
    ),
    "cos": Function(
        sp.cos,
        by_arb("cos", exact=(0, 1)),
        slope=lambda u: -t.sin(u),
        bounds=lambda at, _, u: [*envelopes.sign_of_sine(at, u + PI / 2), span(-1, 1)],
        inverse=partial(_angles, ZERO),
        periodic=True,
    ),
    "atan": Function(
        sp.atan,
        by_arb("atan"),
        slope=lambda u: 1 / (1 + u**2),
        bounds=lambda at, _, u: [like(at, u, 0), span(-PI / 2, PI / 2, True)],
        increasing=True,
    ),
    "asin": Function(
        sp.asin,
        by_arb("asin", outside=lambda x: abs(x) > 1),
        lambda at, depth, u: at.holds(1 - u**2, NONNEGATIVE, depth),
        slope=lambda u: (1 - u**2) ** -HALF,
        bounds=lambda at, _, u: [like(at, u, 0), span(-PI / 2, PI / 2)],
    ),
    "erf": Function(
        sp.erf,
        by_arb("erf"),
        slope=lambda u: 2 * t.exp(-(u**2)) / PI**HALF,
        bounds=lambda at, _, u: [like(at, u, 0), span(-1, 1, True)],
        increasing=True,
    ),
    "abs": Function(
        sp.Abs,
        abs,
        slope=lambda u: u / t.absolute(u),
        bounds=lambda at, _, u: [span(0, None, 0 not in at.signs(u))],
    ),
    "floor": Function(sp.floor, values.floor, bounds=envelopes.floor),
    "factorial": Function(
        sp.factorial,
        values.factorial,
        lambda at, depth, u: _positive(at, depth, u + 1) or _positive(at, 0, u - t.floor(u)),
        bounds=envelopes.factorial,
    ),
    "subfactorial": Function(
        sp.subfactorial,
        values.subfactorial,
        lambda at, depth, u: at.is_whole(u) and _positive(at, depth, u + 1),
        bounds=envelopes.subfactorial,
    ),
    # Only for an argument that is not known to be an integer: the others are read as sums.
    "harmonic": Function(
        sp.harmonic,
        values.harmonic,
        lambda at, depth, u: _positive(at, depth, u + 1),
        bounds=lambda at, _, u: [like(at, u, 0), like(at, u - 1, 1)],
    ),
    "binomial": Function(
        sp.binomial,
        values.binomial,
        lambda at, depth, n, k: at.is_whole(k) or _positive(at, depth, n + 1, k + 1, n - k + 1),
        bounds=envelopes.binomial,
    ),
}


# A term built from these alone is undefined only where what the user wrote is not a real number.
# Others, such as a sum with a fractional end, may have a meaning that the checker does not know.
FULLY_KNOWN = {"number", "real", "integer", "pi", "euler", "add", "mul", "switch", *t.OPAQUE}
FULLY_KNOWN |= FUNCTIONS.keys() - {"subfactorial", "harmonic", "binomial"}


def _larger(a: Term, *rest: Term) -> Term:
    b = _larger(*rest) if rest else None
    return a if b is None else (a + b + t.absolute(a - b)) / 2


def _falling(x: Term, k: Term) -> Term:
    return t.guarded(t.binomial(x, k) * t.factorial(k), x + k)


def _binet(n: Term, x: Term) -> Term:
    """The Fibonacci polynomial at x, for an integer n."""
    root = (x**2 + 4) ** HALF
    return (((x + root) / 2) ** n - t.power(-1, n) * ((x + root) / 2) ** -n) / root


def _harmonic(n: Term, order: Term = ONE) -> Term:
    if order == ONE and not t.is_integer(n):
        return Term("harmonic", n)
    k = t.fresh(order.free, integer=True)
    return t.bind("sum", k, k**-order, 1, n)


def _zeta(s: Term, *shift: Term) -> Term:
    if shift:
        raise t.TooHard("the checker has no rules for Hurwitz's zeta")
    k = t.fresh(s.free, integer=True)
    return t.guarded(t.bind("series", k, k**-s, 1), s)


def digamma(x: Term) -> Term:
    return Term("harmonic", x - 1) - t.EULER_GAMMA


def _polygamma(order: Term, x: Term) -> Term:
    if order != ZERO:
        raise t.TooHard("the checker has no rules for the derivatives of digamma")
    return t.guarded(digamma(x), x)


def _part_of_gamma(a: Term, *ends: Term) -> Term:
    u = t.fresh(t.add(a, *ends).free)
    return t.guarded(t.bind("integral", u, u ** (a - 1) * t.exp(-u), *ends), t.add(a, *ends))


# How each SymPy function is read. One that can be written in terms of others needs no row.
READINGS: dict[Any, Callable[..., Term]] = {
    **{row.sympy: partial(Term, op) for op, row in FUNCTIONS.items()},
    sp.Add: t.add,
    sp.Mul: t.mul,
    sp.Pow: lambda base, x: t.exp(x) if base == t.exp(1) else base**x,
    sp.UnevaluatedExpr: lambda x: x,
    sp.log: lambda x, base=None: t.log(x) if base is None else t.log(x) / t.log(base),
    sp.tan: lambda x: t.sin(x) / t.cos(x),
    sp.cot: lambda x: t.cos(x) / t.sin(x),
    sp.sec: lambda x: 1 / t.cos(x),
    sp.csc: lambda x: 1 / t.sin(x),
    sp.acos: lambda x: PI / 2 - t.asin(x),
    sp.acot: lambda x: t.switch(x, t.atan(1 / x), PI / 2, t.atan(1 / x)),
    sp.sinh: lambda x: (t.exp(x) - t.exp(-x)) / 2,
    sp.cosh: lambda x: (t.exp(x) + t.exp(-x)) / 2,
    sp.tanh: lambda x: 1 - 2 / (t.exp(2 * x) + 1),
    sp.coth: lambda x: 1 + 2 / (t.exp(2 * x) - 1),
    sp.sech: lambda x: 2 / (t.exp(x) + t.exp(-x)),
    sp.csch: lambda x: 2 / (t.exp(x) - t.exp(-x)),
    sp.asinh: lambda x: t.log(x + (x**2 + 1) ** HALF),
    sp.acosh: lambda x: t.log(x + (x - 1) ** HALF * (x + 1) ** HALF),
    sp.atanh: lambda x: (t.log(1 + x) - t.log(1 - x)) / 2,
    sp.asec: lambda x: PI / 2 - t.asin(1 / x),
    sp.acsc: lambda x: t.asin(1 / x),
    sp.acoth: lambda x: READINGS[sp.atanh](1 / x),
    sp.asech: lambda x: READINGS[sp.acosh](1 / x),
    sp.acsch: lambda x: READINGS[sp.asinh](1 / x),
    sp.erfc: lambda x: 1 - t.erf(x),
    # SymPy brings these in for symbols that are not declared real.
    sp.re: lambda x: t.guarded(x, ZERO),
    sp.im: lambda x: t.guarded(0 * x, ZERO),
    sp.conjugate: lambda x: t.guarded(x, ZERO),
    sp.sign: lambda x: t.switch(x, -1, 0, 1),
    sp.Heaviside: lambda x, middle=HALF: t.switch(x, 0, middle, 1),
    sp.Max: _larger,
    sp.Min: lambda *xs: -_larger(*(-x for x in xs)),
    sp.ceiling: lambda x: -t.floor(-x),
    sp.frac: lambda x: x - t.floor(x),
    sp.Mod: lambda a, b: a - b * t.floor(a / b),
    sp.gamma: t.gamma,
    sp.loggamma: lambda x: t.guarded(t.log(t.gamma(x)) + 0 * t.log(x), x),
    sp.lowergamma: lambda a, x: _part_of_gamma(a, ZERO, x),
    sp.uppergamma: _part_of_gamma,
    sp.polygamma: _polygamma,
    sp.zeta: _zeta,
    sp.beta: lambda a, b: t.guarded(t.beta(a, b), a + b),
    sp.FallingFactorial: _falling,
    sp.RisingFactorial: lambda x, k: _falling(x + k - 1, k),
    sp.harmonic: _harmonic,
    sp.catalan: lambda n: t.guarded(t.binomial(2 * n, n) / (n + 1) + 0 * t.log(n + 1), n),
    sp.fibonacci: lambda n, x=ONE: t.guarded(_binet(n, x), n),
}
