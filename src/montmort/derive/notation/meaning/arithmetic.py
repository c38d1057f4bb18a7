"""SymPy's operations with nothing cancelled, so that x/x is still undefined at 0."""

import functools
from collections.abc import Callable, Sequence

import sympy as sp

from montmort.derive.language.translation import Expr

RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}

_NAMES = "exp log sin cos tan cot sec csc sinh cosh tanh coth erf erfc sign".split()  # noqa: SIM905
FUNCTIONS: dict[str, Callable[..., Expr]] = {
    name: functools.partial(function, evaluate=False)
    for name, function in {
        **{name: getattr(sp, name) for name in _NAMES},
        "ln": sp.log,
        "sgn": sp.sign,
        "min": sp.Min,
        "max": sp.Max,
        "arcsin": sp.asin,
        "arccos": sp.acos,
        "arctan": sp.atan,
        "|": sp.Abs,
        "⌊": sp.floor,
        "⌈": sp.ceiling,
        "Gamma": sp.gamma,
        "B": sp.beta,
        "!": sp.factorial,
        "subfactorial": sp.subfactorial,
        "binomial": sp.binomial,
    }.items()
}


def added(terms: Sequence[Expr]) -> Expr:
    return sp.Add(*terms, evaluate=False)


def multiplied(factors: Sequence[Expr]) -> Expr:
    return sp.Mul(*factors, evaluate=False)


def negated(value: Expr) -> Expr:
    if value.is_Number:
        return -value
    factors = sp.Mul.make_args(value)
    if factors[0].is_Rational and factors[0].p > 0:
        return multiplied([-factors[0], *factors[1:]])
    return multiplied([sp.S.NegativeOne, *factors] if not factors[0].is_Number else [-1, value])


def raised(base: Expr, exponent: Expr) -> Expr:
    if base is sp.E:
        return sp.exp(exponent, evaluate=False)
    return sp.Pow(base, exponent, evaluate=False)


def root(value: Expr, degree: Expr) -> Expr:
    """An odd root of a negative number is real, though SymPy's power of it is not."""
    power = divided(sp.S.One, degree)
    if degree.is_Integer and degree.is_odd and not value.is_nonnegative:
        return multiplied([FUNCTIONS["sign"](value), raised(FUNCTIONS["|"](value), power)])
    return raised(value, power)


def divided(top: Expr, bottom: Expr) -> Expr:
    if top.is_Integer and bottom.is_Integer and bottom.p:
        return sp.Rational(top, bottom)
    inverse = sp.Pow(bottom, -1, evaluate=False)
    return inverse if top is sp.S.One else multiplied([top, inverse])


def related(left: Expr, relation: str, right: Expr) -> Expr:
    return RELATIONS[relation](left, right, evaluate=False)
