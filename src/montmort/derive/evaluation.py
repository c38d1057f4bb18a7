"""Find the closed form of an expression. The search is a guess; a step then checks its answer."""

from collections.abc import Iterator
from itertools import islice, product

import sympy as sp

from montmort.derive.analysis.telescoping import is_zero
from montmort.derive.asymptotics import limits
from montmort.derive.chains import equal, stated, tends_to
from montmort.derive.guess import answers
from montmort.derive.language import terms as t
from montmort.derive.language.facts import RELATION_OF, Fact
from montmort.derive.language.statements import Where, conditions, exact, text
from montmort.derive.language.terms import Term, TooHard
from montmort.derive.language.translation import Expr, to_sympy
from montmort.derive.language.work import Work, attempting
from montmort.derive.probability.attempts import Rewritten
from montmort.derive.probability.notation.reading import is_probabilistic
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.prover.problems import Problem, empty_domain, split
from montmort.derive.prover.region import Region
from montmort.derive.steps import Step
from montmort.errors import InvalidArgument, Undecided
from montmort.evidence import as_unread

MAX_SPLITS = 4
MAX_TRIED = 6


def evaluate(expr: Expr, where: Where = ()) -> Step:
    """The checked step that `expr` equals a closed form, which is the step's `rhs`.

    Sums, products, integrals, limits and expectations are worked out, on the domain that `where`
    gives. The answer is a `Piecewise` if it needs cases. If `expr` is a `Limit` that is infinite,
    the step is a `tends_to`. Raises `Undecided` if no closed form is found and checked, and
    `InvalidArgument` if `expr` is undefined somewhere on the domain.

    >>> from sympy import Integral, Sum, binomial, exp, oo, symbols
    >>> x, c = symbols("x c", real=True)
    >>> mm.derive.evaluate(Integral(x**2 * c * exp(-c * x), (x, 0, oo)), where=c > 0).rhs
    2/c**2
    >>> n, k = symbols("n k", integer=True)
    >>> mm.derive.evaluate(Sum(k * binomial(n, k), (k, 0, n)), where=n >= 0).rhs
    2**n*n/2
    """
    expr, where = exact(expr), conditions(where)
    if isinstance(expr, sp.Limit) and (step := _infinite(expr, where)) is not None:
        return as_unread(step)
    tried = []
    for answer in islice(filter(_is_closed, _candidates(expr, where)), MAX_TRIED):
        if answer not in tried:
            tried.append(answer)
            if (step := equal(expr, answer, where)).status == "checked":
                return as_unread(step)
    itself = equal(expr, expr, where)
    if itself.status == "refuted":
        place = ", ".join(f"{x} = {text(v)}" for x, v in (itself.counterexample or {}).items())
        advice = f" at {place}; leave that out with `where`" if place else ""
        raise InvalidArgument(f"{text(expr)} is undefined{advice}")
    why = f": {itself.leftover}" if itself.leftover else ""
    raise Undecided(f"no closed form of {text(expr)} was found and checked{why}")


def _infinite(limit: Expr, where: Where) -> Step | None:
    f, x, at, direction = limit.args
    side = None if at.is_infinite or str(direction) == "+-" else str(direction)
    with attempting():
        problem = Problem(stated(f, "->", 0, where, x, at, side))
        for region in problem.regions(Work())[:1]:
            value = limits.limit(problem.left, problem.n, problem.parameters(region))
            if value in t.INFINITIES and not any(x in each.free_symbols for each in where):
                step = tends_to(f, x, to_sympy(value, {}), where, at, problem.statement.side)
                return step if step.status == "checked" else None
    return None


def _is_closed(expr: Expr) -> bool:
    return not (expr.has(sp.Sum, sp.Product, sp.Integral, sp.Limit) or is_probabilistic(expr))


def _problem(expr: Expr, where: Where) -> Problem:
    """With the expression as its left side, and each expectation written as a sum or integral."""
    statement = stated(expr, "=", 0, where)
    if not is_probabilistic(expr, *where):
        return Problem(statement)
    given = Hypotheses(statement)
    for case in product(given.cases, given.on_means):
        setting = Setting(given, *case, explicit=True)
        return Rewritten(setting, setting.statement(setting.sides()))
    raise empty_domain(statement)


def _candidates(expr: Expr, where: Where) -> Iterator[Expr]:
    branches: list[tuple[Expr, Expr]] = []
    with attempting():
        branches = _branches(_problem(expr, where))
    if len(branches) == 1 and _is_closed(branches[0][0]):
        yield from answers.tidied(branches[0][0])
    elif branches and all(_is_closed(value) for value, _ in branches):
        *first, (last, _) = ([*map(answers.tidied, branch)] for branch in branches)
        for i in (0, -1):
            yield sp.Piecewise(*((value[i], case[i]) for value, case in first), (last[i], True))
    for found in () if is_probabilistic(expr) else answers.by_sympy(expr):
        yield from answers.tidied(found) if _is_closed(found) else []


def _branches(problem: Problem) -> list[tuple[Expr, Expr]]:
    """Values and their conditions, the widest last. One formula often serves several cases."""
    regions, symbols = problem.regions(Work()), problem.translator.symbols
    cases = [each for region in regions for each in _cases(problem.left, region, MAX_SPLITS)]
    common = set.intersection(*(set(case.facts) for case, _ in cases)) if cases else set()
    values = dict.fromkeys(answers.plain(to_sympy(value, symbols)) for _, value in cases)
    if len(values) == 1 or not all(map(_is_closed, values)):
        return [(value, sp.true) for value in values]
    serves = {
        value: [case for case, own in cases if is_zero(problem.term(value) - own, case, 1)]
        for value in values
    }
    branches, left = [], [case for case, _ in cases]
    while (
        left
        and (value := max(serves, key=lambda v: len({*serves[v]} & {*left}), default=None))
        is not None
    ):
        served = [case for case in serves.pop(value) if case in left]
        left = [case for case in left if case not in served]
        each = (
            sp.And(*(_condition(f, symbols) for f in c.facts if f not in common)) for c in served
        )
        branches.append((value, sp.Or(*each)))
    return branches[::-1]


def _condition(fact: Fact, symbols: dict[Expr, Term]) -> Expr:
    return sp.Rel(to_sympy(fact.term, symbols), 0, RELATION_OF[fact.signs]).canonical


def _cases(term: Term, region: Region, splits: int) -> Iterator[tuple[Region, Term]]:
    """The normal form, on as few parts of the region as will close it."""
    ratio, questions = region.form(term)
    if not ratio.term.uses(*t.BINDERS, "switch"):
        yield region, ratio.term
        return
    for question in questions if splits else ():
        try:
            cases = split(region, question)
        except TooHard:
            continue
        for case in cases:
            yield from _cases(term, case, splits - 1)
        return
    products = {
        atom: guess
        for atom in ratio.atoms
        if atom.op in ("sum", "series")
        for n in sorted(atom.args[1].free & atom.free, reverse=True)
        for bound in region.limits_of(n).lower
        if n.op == "integer" and (guess := answers.as_product(atom, n, bound.value, region))
    }
    if products and splits:
        yield from _cases(t.replace(ratio.term, products), region, splits - 1)
    else:
        yield region, ratio.term
