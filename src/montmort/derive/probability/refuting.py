"""Counterexamples to a step with random variables, and the hypothesis that would have saved it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

import sympy as sp

from montmort.derive.language.facts import POSITIVE, Fact
from montmort.derive.language.statements import Statement, text
from montmort.derive.language.translation import Expr
from montmort.derive.language.work import attempting
from montmort.derive.probability.attempts import Rewritten
from montmort.derive.probability.explaining import listed
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.operators import Independent, Operator, Pr, independent
from montmort.derive.probability.notation.reading import declarations
from montmort.derive.probability.notation.variables import Declaration, Variable
from montmort.derive.probability.proving import Trial
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.moments import is_moment
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.probability.search import countermodels
from montmort.derive.prover.problems import Problem
from montmort.derive.refute import counterexamples
from montmort.derive.refute.domain import Refutation
from montmort.errors import InvalidArgument


def refutation(statement: Statement, cited: bool, thorough: bool) -> Refutation | None:
    found = _found(statement, cited, thorough)
    if found and (lacking := next(_rescues(statement), None)):
        return found._replace(found=f"{found.found}; {lacking}")
    return found


def _found(statement: Statement, cited: bool, thorough: bool) -> Refutation | None:
    budget = countermodels.THOROUGH if thorough else countermodels.QUICK
    with attempting():
        if found := countermodels.Search(Hypotheses(_level(statement)), budget).counterexample():
            return found
    for words, special in _special_cases(statement) if thorough else ():
        with attempting():
            if found := _by_closed_forms(Hypotheses(special), cited):
                return found._replace(found=words + found.found)
    return None


def _by_closed_forms(given: Hypotheses, cited: bool) -> Refutation | None:
    """For laws with no finite table. Every expectation must have a closed form."""
    sizes = [Fact(n, POSITIVE) for each in given.declared.values() for n in each.sizes]
    for case, on_means in product(given.cases, given.on_means) if not given.sure else ():
        setting = Setting(given, [*case, *sizes, *given.assurances], on_means, explicit=True)
        if setting.region.empty:
            continue
        sides = setting.sides()
        terms = [*filter(None, sides), *(fact.term for fact in setting.domain)]
        if setting.is_whole and not any(
            is_moment(x) or r.is_member(x) for term in terms for x in term.walk()
        ):
            problem = Rewritten(setting, setting.statement(sides))
            if found := counterexamples.counterexample(problem, True, cited):
                return found
    return None


def _changed(statement: Statement, changes: dict[Expr, Expr], *more: Expr) -> Statement:
    # Or else w[1]/w[2] could become 1, and a condition that a mean exists could become True.
    with sp.evaluate(False):
        lhs, rhs, *where = (
            x.xreplace(changes) for x in (statement.lhs, statement.rhs, *statement.where)
        )
    return replace(statement, lhs=lhs, rhs=rhs, where=(*where, *more))


def _level(statement: Statement) -> Statement:
    """The case in which all the terms of a sequence are one number, as a table has no data."""
    parts = sp.Tuple(statement.lhs, statement.rhs, *statement.where)
    data = parts.atoms(sp.Indexed)
    if not data or any(x.has(sp.Indexed) for d in parts.atoms(sp.Derivative) for x in d.variables):
        return statement
    levels = {x: sp.Symbol(f"each {x.base}[i]", **x.base.assumptions0) for x in data}
    return _changed(statement, levels)


def _whole(declaration: Declaration) -> Expr:
    return declaration if declaration.sizes else Variable(declaration)


def _free_families(declared: Sequence[Declaration]) -> list[Declaration]:
    """Those whose members may be related in any way."""
    return [x for x in declared if x.kind == "family" and "covariance" not in x.known]


def _unlinked(statement: Statement) -> tuple[list[Declaration], list[Expr]]:
    """Its declarations, and conditions that make all of them and their members independent."""
    declared = declarations(statement.lhs, statement.rhs, *statement.where)
    conditions = [independent(*map(_whole, declared))] if len(declared) > 1 else []
    conditions += map(independent, _free_families(declared))
    return declared, [each for each in conditions if each not in statement.where]


def _special_cases(statement: Statement) -> Iterator[tuple[str, Statement]]:
    """The statement, and some of the ways in which its variables may be related."""
    yield "", statement
    declared, conditions = _unlinked(statement)
    if conditions:
        yield "if the variables are independent, then ", _changed(statement, {}, *conditions)
    if any(each.has(Independent) for each in statement.where):
        return
    for a, b in combinations(declared, 2):
        own = [sorted(x.free_symbols - y.free_symbols, key=str) for x, y in ((b, a), (a, b))]
        alike = {x: y for x, y in zip(*own, strict=False) if x.assumptions0 == y.assumptions0}
        are_fixed = statement.variable not in {*alike, *alike.values()}
        if are_fixed and a.args[1:] == b.xreplace(alike).args[1:]:
            # As conditions: to put y for x would change a derivative, or capture an index.
            same = "".join(f" and {x} = {y}" for x, y in alike.items())
            special = _changed(statement, {b: a}, *map(sp.Eq, alike, alike.values()))
            yield f"if {b.name} is {a.name}{same}, then ", special
    members = (statement.lhs - statement.rhs).atoms(Variable)
    for each in _free_families(declared):
        one = {x: each[1] for x in members if x.declaration == each}
        if not each.has(sp.Dummy) and not any(c.has(*one) for c in statement.where):
            yield f"if the members of {each.name} are equal, then ", _changed(statement, one)


def _rescues(statement: Statement) -> Iterator[str]:
    for words, condition in _hypotheses(statement):
        rescued = _changed(statement, {}, *condition)
        with attempting(), suppress(InvalidArgument):
            if not _found(rescued, False, False):
                Trial(rescued, []).prove(Problem.require_step, lambda: True)
                yield words


def _hypotheses(statement: Statement) -> Iterator[tuple[str, list[Expr]]]:
    """What people most often leave out."""
    if statement.variable:
        return
    declared, conditions = _unlinked(statement)
    for each in conditions:
        names = listed([x.name for x in declarations(each)])
        who = names if len(each.args) > 1 else f"the members of {names}"
        yield f"{who} are not declared independent", [each]
    if len(conditions) > 1:
        yield "the variables are not all declared independent", conditions
    parts = sp.Tuple(statement.lhs, statement.rhs)
    for x in sorted(parts.atoms(Variable), key=str):
        if not x.indices and "law" not in x.declaration.known:
            yield f"{x} is not declared to be at least 0", [x >= 0]
    for event in sorted({x.given for x in parts.atoms(Operator)} - {None}, key=str):
        if event.free_symbols <= parts.free_symbols:
            yield f"`where` does not say that {text(Pr(event) > 0)}", [Pr(event) > 0]
    own = set().union(*(each.free_symbols for each in declared))
    for x in sorted(parts.free_symbols - own, key=str):
        if x.is_Symbol and x.is_positive is None and (x > 0) not in statement.where:
            yield f"`where` does not say that {x} > 0", [x > 0]
