"""The named rules. Each checks its own side conditions, and returns them for the report."""

from collections.abc import Callable, Sequence

import sympy as sp

from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.partial_sums import LARGE
from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate, is_continuous
from montmort.derive.language.facts import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from montmort.derive.language.statements import conditions, exact, latex, text
from montmort.derive.language.terms import ZERO, Term
from montmort.derive.language.translation import Expr, is_plain, to_sympy
from montmort.derive.prover.problems import Check, Premise, Problem, Unproved, region_of
from montmort.derive.prover.region import Region
from montmort.derive.steps import Argument, Lemma, Rule, as_lemma
from montmort.errors import InvalidArgument
from montmort.parameters import shown

Given = Argument | Lemma
AND = r" \text{ and } "


def _conclude(problem: Problem, region: Region, *facts: Fact) -> list[str]:
    if problem.statement.variable:
        problem.require_limit(problem.parameters(region), problem.left, problem.right)
        return []
    return problem.require_step(problem.with_premises(region).assuming(*facts))


class _Citation(Rule):
    """As `by=`, takes a step on trust. Its `reason` must name what is cited.

    The step is still searched for a counterexample, and a claim that rests on it is conditional.

    >>> from sympy import airyai
    >>> mm.derive.below(airyai(1), 1, by=mm.derive.cited, reason="a table").status
    'cited'
    >>> mm.derive.equal(1, 2, by=mm.derive.cited, reason="it is obvious").status
    'refuted'
    """


directly = Rule("direct check", _conclude, for_limits=None)
cited = _Citation("cited", None, for_limits=None)


def _limit_of(problem: Problem, lemma: Lemma, region: Region) -> tuple[Term, Term]:
    """A limit in a real variable holds along the integers too, under any name."""
    statement, n = lemma.argument.statement, problem.statement.variable
    renamed = statement.variable != n
    if renamed and (n in statement.symbols or not is_plain(statement.variable)):
        raise Unproved(f"{statement} is a limit in {n}")
    at, side = problem.statement.at, problem.statement.side
    if statement.at.xreplace(lemma.values) != at or statement.side not in (None, side):
        raise Unproved(f"{statement} is a limit at {problem.statement.destination}")
    if any(n in value.free_symbols for value in lemma.values.values()):
        raise Unproved(f"the parameters of {statement} are held fixed")
    values = {**lemma.values, statement.variable: n} if renamed else lemma.values
    return problem.instance(Premise(statement, values), region)


def _of_limits(name: str, check: Check, lemmas: list[Lemma]) -> Rule:
    """Its conditions need hold only far out, or close to the point."""

    def near(problem: Problem, region: Region) -> Sequence[str]:
        return check(problem, region.assuming(Fact(problem.n - LARGE, NONNEGATIVE)))

    return Rule(name, near, lemmas, for_limits=True)


def _same_limit(problem: Problem, region: Region, found: Term) -> None:
    problem.require_same(problem.parameters(region), found, problem.right)


def lhopital(numerator: Given, denominator: Given, quotient: Given) -> Rule:
    """L'Hôpital's rule, for the limit of f/g when both tend to 0, or both to infinity.

    `numerator` and `denominator` are lemmas that start from Derivative(f) and Derivative(g), and
    `quotient` is a lemma for the limit of f'/g'.

    >>> from sympy import Derivative, Symbol, log
    >>> x = Symbol("x", real=True)
    >>> top = mm.derive.equal(Derivative(log(x), x), 1 / x, x > 0)
    >>> bottom = mm.derive.equal(Derivative(x, x), 1)
    >>> rule = mm.derive.lhopital(top, bottom, mm.derive.tends_to(1 / x, x, 0))
    >>> mm.derive.tends_to(log(x) / x, x, 0, x > 1, by=rule).status
    'checked'
    """
    slopes, ratio = [as_lemma(numerator), as_lemma(denominator)], as_lemma(quotient, limit=True)
    for lemma in slopes:
        statement = lemma.argument.statement
        if (
            not isinstance(statement.lhs, sp.Derivative)
            or statement.relation != "="
            or lemma.values
        ):
            raise InvalidArgument(f"{statement} must be an equation that starts from a Derivative")

    def check(problem: Problem, region: Region) -> list[str]:
        n, parameters, symbol = problem.n, problem.parameters(region), problem.statement.variable
        derivatives = [lemma.argument.lhs for lemma in slopes]
        if n.op != "real" or any(each.variables != (symbol,) for each in derivatives):
            raise Unproved(f"{symbol} is real, and the derivatives are first ones in {symbol}")
        f, g = (problem.term(each.expr) for each in derivatives)
        df, dg = (problem.instance(lemma.premise, region)[1] for lemma in slopes)
        problem.require(region, problem.left - f / g, NULL, "the expression is f/g")
        ends = [limits.limit(each, n, parameters) for each in (f, g)]
        if not all(end.uses("infinity") for end in ends):
            for end in ends:
                if end.uses("infinity") or not parameters.holds(end, NULL, 2):
                    raise Unproved("the form is 0/0 or infinity/infinity")
            ends = [ZERO, ZERO]
        if not limits.eventual_sign(dg, n, parameters):
            raise Unproved("g' is not zero")
        start, value = _limit_of(problem, ratio, region)
        far_out = region.assuming(Fact(dg, NONZERO))
        problem.require(far_out, start - df / dg, NULL, "the last lemma is about f'/g'")
        _same_limit(problem, region, value)
        arrows = (
            rf"{latex(each.expr)} \to {latex(to_sympy(end, {}))}"
            for each, end in zip(derivatives, ends, strict=True)
        )
        nonzero = rf"{latex(slopes[1].argument.rhs)} \ne 0"
        return [*arrows, nonzero, ratio.argument.statement.latex()]

    return _of_limits("L'Hôpital's rule", check, [*slopes, ratio])


def continuity(function: Callable[..., Expr], *arguments: Given) -> Rule:
    """The expression is `function`(u, v, ...), and the lemmas in `arguments` give their limits.

    >>> from sympy import Symbol, exp
    >>> x = Symbol("x", real=True)
    >>> rule = mm.derive.continuity(exp, mm.derive.tends_to(1 / x, x, 0))
    >>> mm.derive.tends_to(exp(1 / x), x, 1, x > 0, by=rule).status
    'checked'
    """
    lemmas = [as_lemma(each, limit=True) for each in arguments]
    if not (callable(function) and lemmas):
        raise InvalidArgument("continuity takes a function, such as exp, and then its limits")
    slots = [sp.Dummy("u", real=True) for _ in lemmas]
    outer = exact(function(*slots))

    def check(problem: Problem, region: Region) -> list[str]:
        body, xs = problem.term(outer), [problem.term(slot) for slot in slots]
        for slot in slots:
            del problem.translator.symbols[slot]
        starts, values = zip(*(_limit_of(problem, each, region) for each in lemmas), strict=True)
        continuous = all(is_continuous(body, x) for x in xs)
        if problem.n in body.free or not continuous or any(v.uses("infinity") for v in values):
            raise Unproved(f"{text(outer)} is one continuous function, of finite limits")
        before, after = (
            t.substitute(body, dict(zip(xs, v, strict=True))) for v in (starts, values)
        )
        informed = problem.with_premises(region)
        problem.require(informed, problem.left - before, NULL, "the expression has that form")
        _same_limit(problem, region, after)
        return [lemma.argument.statement.latex() for lemma in lemmas]

    return _of_limits("continuity", check, lemmas)


def squeeze(lower: Given, upper: Given) -> Rule:
    """The expression lies between two others, whose limits the lemmas `lower` and `upper` give.

    >>> from sympy import Symbol, sin
    >>> x = Symbol("x", real=True)
    >>> rule = mm.derive.squeeze(mm.derive.tends_to(-1 / x, x, 0), mm.derive.tends_to(1 / x, x, 0))
    >>> mm.derive.tends_to(sin(x) / x, x, 0, x > 0, by=rule).status
    'checked'
    """
    lemmas = [as_lemma(lower, limit=True), as_lemma(upper, limit=True)]

    def check(problem: Problem, region: Region) -> list[str]:
        informed = problem.with_premises(region)
        for lemma, side, word in zip(lemmas, (1, -1), ("above", "below"), strict=True):
            bound, value = _limit_of(problem, lemma, region)
            meaning = f"the expression is {word} {text(lemma.argument.lhs)}"
            problem.require(informed, side * (problem.left - bound), NONNEGATIVE, meaning)
            _same_limit(problem, region, value)
        low, high = (latex(lemma.argument.lhs) for lemma in lemmas)
        return [rf"{low} \le {latex(problem.statement.lhs)} \le {high}"]

    return _of_limits("the squeeze theorem", check, lemmas)


def _plain(symbol: Expr, integer: bool) -> None:
    if (
        not (isinstance(symbol, sp.Symbol) and is_plain(symbol))
        or bool(symbol.is_integer) != integer
    ):
        raise InvalidArgument(
            f"{shown(symbol)} must be {'an integer' if integer else 'a real'} symbol"
        )


def induction(n: Expr, start: int = 0, order: int = 1) -> Rule:
    """True at the first `order` values of `n` from `start`, and then from the `order` before.

    Each part may use those of the step's lemmas that apply to it, such as a recurrence.

    >>> from sympy import Symbol
    >>> n = Symbol("n", integer=True)
    >>> mm.derive.below(n, 2**n, n >= 1, by=mm.derive.induction(n, start=1)).status
    'checked'
    """
    _plain(n, integer=True)
    if not (isinstance(start, int) and isinstance(order, int) and 1 <= order <= 10):
        raise InvalidArgument(
            f"start={shown(start)} must be whole, and order={shown(order)} 1 to 10"
        )

    def check(problem: Problem, region: Region) -> list[str]:
        x, gap = problem.term(n), problem.right - problem.left
        onward = Fact(x - start, NONNEGATIVE)
        problem.require(region, *onward, f"the domain starts at {n} = {start}")
        others = [fact for fact in region.facts if x not in fact.term.free]
        domain = region_of([*others, onward], region.work)
        informed = problem.with_premises(domain, optional=True)
        for first in range(start, start + order):
            base = t.substitute(gap, {x: t.term(first)})
            problem.require(informed, base, problem.signs, f"it holds at {n} = {first}")
        *earlier, following = (t.substitute(gap, {x: x + i}) for i in range(order + 1))
        informed = informed.assuming(*(Fact(each, problem.signs) for each in earlier))
        # The zero terms bring the earlier cases into view, so that sums are written from them.
        goal = following + 0 * t.add(*earlier)
        problem.require(informed, goal, problem.signs, f"it carries over to {n} + {order}")
        firsts = AND.join(f"{latex(n)} = {first}" for first in range(start, start + order))
        before = AND.join(latex(n + i) for i in range(order))
        return [
            rf"\text{{it holds at }} {firsts}",
            rf"\text{{it passes from }} {before} \text{{ to }} {latex(n + order)}",
        ]

    return Rule("induction", check)


def convexity(x: Expr, at: Expr) -> Rule:
    """rhs - lhs is convex in `x`, and at the point `at` it is flat and not negative.

    >>> from sympy import Symbol, exp
    >>> x = Symbol("x", real=True)
    >>> mm.derive.at_most(1 + x, exp(x), by=mm.derive.convexity(x, at=0)).status
    'checked'
    """
    _plain(x, integer=False)
    point = exact(at)

    def check(problem: Problem, region: Region) -> list[str]:
        v, anchor, gap = problem.term(x), problem.term(point), problem.right - problem.left
        if v in anchor.free or problem.signs == NULL:
            raise Unproved(f"this is an inequality, and {text(point)} does not depend on {x}")
        for test, signs in (fact for fact in region.facts if v in fact.term.free):
            # A linear condition that holds at both ends of a segment holds along it.
            if signs == NONZERO or not _is_linear(test, v):
                raise Unproved(f"{x} ranges over an interval")
            problem.require(region, t.substitute(test, {v: anchor}), signs, "the point is inside")
        slope = differentiate(gap, v)
        problem.require_defined(region, gap, slope)
        problem.require(
            region, t.substitute(gap, {v: anchor}), problem.signs, "it holds at the point"
        )
        problem.require(region, t.substitute(slope, {v: anchor}), NULL, "the slopes agree there")
        bend = differentiate(slope, v)
        problem.require(problem.with_premises(region), bend, NONNEGATIVE, "the gap is convex")
        there, sign = latex(point), ">" if problem.signs == POSITIVE else r"\ge"
        return [
            rf"\text{{the gap }} h \text{{ has }} h({there}) {sign} 0",
            f"h'({there}) = 0",
            r"h'' \ge 0",
        ]

    return Rule("sign by derivatives", check)


def _is_linear(term: Term, x: Term) -> bool:
    moving = [arg for arg in term.args if x in arg.free]
    allowed = term.op == "add" or (term.op == "mul" and len(moving) == 1)
    return term == x or (allowed and all(_is_linear(arg, x) for arg in moving))


def cases(*alternatives: Expr) -> Rule:
    """The conditions in `alternatives` cover the domain, and the statement holds under each.

    >>> from sympy import Symbol
    >>> x = Symbol("x", real=True)
    >>> mm.derive.at_most(x, abs(x), by=mm.derive.cases(x < 0, x >= 0)).status
    'checked'
    """
    given = conditions(alternatives)

    def check(problem: Problem, region: Region) -> list[str]:
        parts = [part for each in given for part in problem.translator.cases(each)]
        uncovered = [region]
        for facts in parts:
            problem.require_defined(region, *(fact.term for fact in facts))
            if not (case := region.assuming(*facts)).empty:
                informed = problem.with_premises(case, optional=True)
                problem.require(informed, problem.right - problem.left, problem.signs)
            outside = (r.assuming(Fact(f, ANY - signs)) for r in uncovered for f, signs in facts)
            uncovered = [each for each in outside if not each.empty]
        if uncovered:
            raise Unproved("the cases cover the domain")
        return [rf"\text{{it holds if }} {latex(each)}" for each in given]

    return Rule("cases", check)


def series_tail(series: Expr, last: Expr, ratio: Expr = None) -> Rule:
    """Bounds the part of `series` that follows the term at index `last`.

    The bound is the next term, if the terms alternate and shrink to 0; or, if each is at most
    `ratio` times the one before, the next term over 1 - ratio.

    >>> from sympy import Sum, oo, symbols
    >>> n, k = symbols("n k", integer=True, positive=True)
    >>> whole, part = (Sum((-1) ** k / k**3, (k, 1, end)) for end in (oo, n))
    >>> mm.derive.below(abs(whole - part), n**-3, by=mm.derive.series_tail(whole, n)).status
    'checked'
    """
    whole, end = exact(series), exact(last)
    if not (isinstance(whole, sp.Sum) and len(whole.limits) == 1 and whole.limits[0][2] == sp.oo):
        raise InvalidArgument(f"{text(whole)} is not a series; give Sum(term, (k, start, oo))")
    symbol, rate = whole.limits[0][0], None if ratio is None else exact(ratio)

    def check(problem: Problem, region: Region) -> list[str]:
        total, n = problem.term(whole), problem.term(end)
        k = region.fresh(total, n, integer=True)
        this, following = t.body_at(total, k), t.body_at(total, k + 1)
        partial = t.bind("sum", k, this, total.args[2], n)
        problem.require_defined(region, total, partial)
        beyond, bound = region.assuming(Fact(k - n, POSITIVE)), t.absolute(t.body_at(total, n + 1))
        a, b = (f"a_{{{latex(symbol + i)}}}" for i in (0, 1))
        if rate is None:
            problem.require(beyond, -this * following, POSITIVE, "the terms alternate")
            shrinkage = t.absolute(this) - t.absolute(following)
            problem.require(beyond, shrinkage, POSITIVE, "the terms shrink")
            problem.require_limit(region, this, ZERO, k)
            signs, shown = POSITIVE, [f"{a} {b} < 0", f"|{b}| < |{a}|", rf"{a} \to 0"]
        else:
            r = problem.term(rate)
            problem.require(region, 1 - r, POSITIVE, "the ratio is below 1")
            slack = r * t.absolute(this) - t.absolute(following)
            problem.require(beyond, slack, NONNEGATIVE, "the terms shrink by that ratio")
            bound /= 1 - r
            signs, shown = NONNEGATIVE, [rf"|{b}| \le \left({latex(rate)}\right) |{a}|"]
        _conclude(problem, region, Fact(bound - t.absolute(total - partial), signs))
        return shown

    return Rule("the tail of a series", check)
