"""SymPy's antiderivatives. It is asked small questions, in a form that it answers well."""

from math import comb

import sympy as sp

from montmort.derive.guess.bounded import ask
from montmort.derive.guess.parts import parts
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NEGATIVE, POSITIVE, Fact
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard
from montmort.derive.language.translation import Expr, Translator, to_sympy

MAX_TEXT = 3000
MAX_PARTS = 40
MAX_BITS = 5  # SymPy takes a larger number for the degree of a polynomial.
_X = sp.Symbol("x", real=True)
_NEEDLESS = (sp.Integral, sp.Piecewise, sp.I, sp.RootSum)


def antiderivative(f: Ratio, x: Term, inside: Context) -> Term | None:
    """Part by part if that works, and otherwise of the whole."""
    found, pieces = [], list(parts(f, x))
    for coefficient, degree, shape in pieces if len(pieces) <= MAX_PARTS else ():
        if (primitive := _of_product(degree, shape, x, inside)) is None:
            break
        found.append(coefficient * primitive)
    if len(found) == len(pieces):
        return t.add(*found)
    return _asked(f.term, x, inside) if len(pieces) > 1 else None


def _of_product(degree: int, shape: Term, x: Term, inside: Context) -> Term | None:
    """Of x**degree * shape. Exponentials are gathered, and a Gaussian is made standard."""
    factors = [(f.term, times) for f, times in inside.normal(shape).factored[1]]
    exponent = inside.normal(t.add(*(f.args[0] * times for f, times in factors if f.op == "exp")))
    rest = inside.normal(shape / t.exp(exponent.term)).term
    groups: dict[tuple[int, Term], Term] = {}
    for coefficient, power, part in parts(exponent, x):
        groups[power, part] = groups.get((power, part), ZERO) + coefficient
    slopes = {key: inside.normal(c).term for key, c in groups.items() if c != ZERO}
    a, b = (slopes.get((power, ONE), ZERO) for power in (2, 1))
    quadratic = slopes.keys() <= {(2, ONE), (1, ONE)} and inside.signs(a) == NEGATIVE
    f, v = _times(degree, x, shape), inside.fresh(shape, x)
    centre, width = -b / (2 * a), (-a) ** -t.HALF
    if quadratic and rest.uses("erf") and (a, b) != (-ONE, ZERO):
        scaled = inside.normal(width * t.substitute(f, {x: centre + width * v}))
        return (found := antiderivative(scaled, v, inside)) and t.substitute(
            found, {v: (x - centre) / width}
        )
    if quadratic and x not in rest.free and degree <= MAX_PARTS:
        weights = (comb(degree, j) * centre ** (degree - j) * width**j for j in range(degree + 1))
        standard = t.add(*(c * _gaussian(j, (x - centre) / width) for j, c in enumerate(weights)))
        return rest * width * t.exp(-a * centre**2) * standard
    # SymPy does not think of these two substitutions.
    if (0, t.log(x) ** 2) in slopes:
        found = antiderivative(inside.normal(t.substitute(f, {x: t.exp(v)}) * t.exp(v)), v, inside)
        return found and t.substitute(found, {v: t.log(x)})
    if any(times < 0 and each.op == "add" and each.uses("exp") for each, times in factors):
        above = inside.assuming(Fact(v, POSITIVE))
        g = above.normal(t.substitute(f, {x: t.log(v)}) / v).term
        if not any(v in part.free and part.op in ("exp", "log") for part in g.walk()):
            return (found := _asked(g, v, above)) and t.substitute(found, {v: t.exp(x)})
    powers = (
        part.args[0] ** c if part.op == "log" and not power else t.exp(c * _times(power, x, part))
        for (power, part), c in slopes.items()
    )
    return _asked(t.mul(_times(degree, x, rest), *powers), x, inside)


def _gaussian(j: int, z: Term) -> Term:
    """Of z**j exp(-z**2), by parts. SymPy takes seconds over these."""
    if j < 2:
        return -t.exp(-(z**2)) / 2 if j else t.PI**t.HALF * t.erf(z) / 2
    return ((j - 1) * _gaussian(j - 2, z) - z ** (j - 1) * t.exp(-(z**2))) / 2


def _times(degree: int, x: Term, part: Term) -> Term:
    return x**degree * part if degree else part


def _asked(f: Term, x: Term, inside: Context) -> Term | None:
    if len(f.text) > MAX_TEXT or f.uses(*t.BINDERS, *t.OPAQUE):
        return None
    symbols: dict[Expr, Term] = {_X: x}

    def hidden(part: Term) -> Term:
        """With a positive or a real symbol for each constant, which keeps SymPy from cases."""
        if x not in part.free:
            if part.op == "number" and part.label.height_bits() <= MAX_BITS:
                return part
            signs = inside.signs(part)
            side = -1 if signs == NEGATIVE else 1
            known = {"positive" if signs in (POSITIVE, NEGATIVE) else "real": True}
            name = next((s for s, c in symbols.items() if c == side * part), None)
            name = sp.Symbol(f"c{len(symbols)}", **known) if name is None else name
            symbols[name] = side * part
            return side * t.variable(name.name)
        fixed = [arg for arg in part.args if x not in arg.free]
        if part.op in ("add", "mul") and fixed:
            moving = (hidden(arg) for arg in part.args if x in arg.free)
            return t.rebuild(part, [hidden(t.rebuild(part, fixed)), *moving])
        return t.rebuild(part, map(hidden, part.args)) if part.args else part

    plain = hidden(f)
    integrand = to_sympy(plain, {s: t.variable(s.name) for s in symbols} | {_X: x})
    if (found := ask(inside.work, _integrate, integrand)) is None:
        return None
    translator = Translator()
    translator.symbols = symbols
    try:
        primitive = translator.term(found)
    except TooHard:
        return None
    return None if primitive.uses(*t.BINDERS) else primitive  # As an incomplete gamma is read.


def _integrate(f: Expr) -> Expr:
    found = sp.integrate(f, _X, conds="none", meijerg=False)
    found = found.replace(sp.Piecewise, lambda *branches: branches[0][0])
    # SymPy's logarithms are complex, and its floors patch jumps, at which a range is cut anyway.
    found = found.replace(sp.floor, lambda _: 0).replace(
        sp.log, lambda u: sp.log(sp.Abs(u, evaluate=False), evaluate=False)
    )
    return None if found.has(*_NEEDLESS) else found
