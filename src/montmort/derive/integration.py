"""The named rules for integrals. Each shows that one of the step's integrals equals something
else, and then checks the step with that in its place."""

from collections.abc import Callable, Iterator

import sympy as sp

from montmort.derive.analysis.integrals import interior, values_at_ends
from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate, is_continuous
from montmort.derive.language.facts import NONNEGATIVE, NULL, Fact
from montmort.derive.language.statements import exact, latex, text
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Expr
from montmort.derive.prover.problems import Problem, Unproved
from montmort.derive.prover.region import Region
from montmort.derive.steps import Rule
from montmort.errors import InvalidArgument
from montmort.parameters import shown


class _Range:
    """An integral of the step, on a region where its ends are in a known, strict order."""

    def __init__(self, problem: Problem, region: Region, given: Expr, side: int) -> None:
        self.problem, self.region, self.given, self.side = problem, region, given, side
        self.symbol, *ends = given.limits[0]
        low, high = [problem.translator.end(end) for end in ends][::side]
        self.ends, self.x = (low, high), region.fresh()
        self.inside: Region = interior(self.x, self.ends, region)  # type: ignore[assignment]

    def term(self, expr: Expr, symbol: Expr = None) -> Term:
        translator = self.problem.translator
        with translator.bound(self.symbol if symbol is None else symbol, integer=False) as x:
            return t.substitute(translator.term(expr), {x: self.x})

    def integral(self, f: Term) -> Term:
        return self.side * t.integral(self.x, f, *self.ends)

    def slope(self, f: Term) -> Term:
        """Once it is shown to be continuous between the ends."""
        slope = differentiate(f, self.x)
        self.problem.require_defined(self.inside, f, slope)
        if not is_continuous(self.inside.normal(slope).term, self.x):
            raise Unproved(f"the derivative of {self.problem.shown(f)} is continuous")
        return slope

    def require_integrand(self, f: Term, meaning: str) -> None:
        self.problem.require(self.inside, self.term(self.given.function) - f, NULL, meaning)

    def values_at_ends(self, f: Term) -> list[Term]:
        return values_at_ends(f, self.x, self.ends, self.region)[:: self.side]

    def rise(self, f: Term) -> Term:
        first, last = self.values_at_ends(f)
        if (last - first).uses("infinity"):
            raise Unproved(f"{text(self.given)} converges")
        return last - first


def _integrals(problem: Problem) -> list[Expr]:
    sides = (problem.statement.lhs, problem.statement.rhs)
    found = (each for side in sides for each in sp.preorder_traversal(side))
    single = (each for each in found if isinstance(each, sp.Integral) and len(each.limits) == 1)
    return list(dict.fromkeys(single))


def _orders(problem: Problem, region: Region, given: Expr) -> Iterator[tuple[Region, int]]:
    low, high = map(problem.translator.end, given.limits[0][1:])
    problem.require_defined(region, *(end for end in (low, high) if end not in t.INFINITIES))
    if low in t.INFINITIES or high in t.INFINITIES:
        yield region, -1 if low == t.INFINITY or high == -t.INFINITY else 1
        return
    for side in sorted(region.signs(high - low, 1)):
        yield region.assuming(Fact(high - low, frozenset([side]))), side


Rewrite = Callable[[_Range], dict[Term, Term]]


def _rule(name: str, rewrite: Rewrite, condition: Callable[[Expr], str]) -> Rule:
    """Applies to the first of the step's integrals that it fits."""

    def check(problem: Problem, region: Region) -> list[str]:
        gaps = []
        for given in _integrals(problem):
            try:
                for case, side in _orders(problem, problem.with_premises(region), given):
                    equal = rewrite(_Range(problem, case, given, side)) if side else {}
                    goal = t.replace(problem.right - problem.left, equal)
                    problem.require(case, goal, problem.signs)
                return [condition(given)]
            except Unproved as gap:
                gaps.append(gap)
        raise gaps[0] if gaps else Unproved("the step holds an integral in one variable")

    return Rule(name, check)


def _as_written(problem: Problem, given: Expr, value: Term) -> dict[Term, Term]:
    """One that runs down from infinity was read as minus another."""
    integral = problem.term(given)
    return {integral: value} if integral.op == "integral" else {-integral: -value}


def antiderivative(function: Expr) -> Rule:
    """The fundamental theorem of calculus: an integral is the rise of `function` over its range.

    Between the ends, the derivative of `function` must be continuous and equal to the integrand.
    At an end where it is undefined, or at infinity, its limit is taken.

    >>> from sympy import Integral, Symbol, log
    >>> x = Symbol("x", real=True)
    >>> rule = mm.derive.antiderivative(x * log(x) - x)
    >>> mm.derive.equal(Integral(log(x), (x, 0, 1)), -1, by=rule).status
    'checked'
    """
    primitive = exact(function)

    def rewrite(over: _Range) -> dict[Term, Term]:
        f = over.term(primitive)
        over.require_integrand(over.slope(f), "that is an antiderivative")
        return _as_written(over.problem, over.given, over.rise(f))

    def condition(given: Expr) -> str:
        return f"{latex(sp.Derivative(primitive, *given.variables))} = {latex(given.function)}"

    return _rule("the fundamental theorem of calculus", rewrite, condition)


def by_parts(u: Expr, v: Expr) -> Rule:
    """Integration by parts: the integral of `u` dv is the rise of u `v`, less the integral of v du.

    Both need continuous derivatives between the ends, and the new integral must converge.

    >>> from sympy import Integral, Symbol, exp, oo
    >>> x, a = Symbol("x", positive=True), Symbol("a", positive=True)
    >>> moment = lambda p: Integral(x**p * exp(-x), (x, 0, oo))
    >>> rule = mm.derive.by_parts(x**a, -exp(-x))
    >>> mm.derive.equal(moment(a), a * moment(a - 1), by=rule).status
    'checked'
    """
    factors = exact(u), exact(v)

    def rewrite(over: _Range) -> dict[Term, Term]:
        f, g = map(over.term, factors)
        over.require_integrand(f * over.slope(g), "the integrand is u dv")
        value = over.rise(f * g) - over.integral(g * over.slope(f))
        return _as_written(over.problem, over.given, value)

    return _rule(
        "integration by parts",
        rewrite,
        lambda _: rf"u = {latex(factors[0])},\ v = {latex(factors[1])}",
    )


def substitution(x: Expr, value: Expr) -> Rule:
    """A change of variable: the step's integral in `x` becomes its other one, with `value` for x.

    `value` must be monotone, with a continuous derivative, and carry one range onto the other.

    >>> from sympy import Integral, exp, sqrt, symbols
    >>> x, u = symbols("x u", positive=True)
    >>> before, after = Integral(exp(x**3), (x, 0, 2)), Integral(exp(u**6) * u, (u, 0, sqrt(2)))
    >>> mm.derive.equal(before, 2 * after, by=mm.derive.substitution(x, u**2)).status
    'checked'
    """
    if not isinstance(x, sp.Symbol):
        raise InvalidArgument(f"{shown(x)} must be the symbol that an integral runs over")
    new = exact(value)

    def rewrite(over: _Range) -> dict[Term, Term]:
        problem = over.problem
        others = (each for each in _integrals(problem) if each != over.given)
        old = next((each for each in others if each.variables == [x]), None)
        if old is None or over.symbol not in new.free_symbols:
            raise Unproved(f"the step holds an integral in {x}, and one in a symbol of {text(new)}")
        problem.require_defined(over.region, problem.term(old))
        slope = over.slope(g := over.term(new))
        if not any(over.inside.holds(side * slope, NONNEGATIVE, 2) for side in (1, -1)):
            raise Unproved(f"{text(new)} is monotone")
        ends, images = [*map(problem.translator.end, old.limits[0][1:])], over.values_at_ends(g)
        for side in (1, -1):
            if all(_is_same(over.region, *pair) for pair in zip(ends, images[::side], strict=True)):
                f = t.substitute(over.term(old.function, x), {over.x: g})
                return _as_written(problem, old, side * over.integral(f * slope))
        raise Unproved(f"{text(new)} carries one range onto the other")

    return _rule("substitution", rewrite, lambda _: f"{latex(x)} = {latex(new)}")


def _is_same(region: Region, a: Term, b: Term) -> bool:
    return a == b if (a - b).uses("infinity") else region.holds(a - b, NULL, 1)
