"""The bundled derivations cite nothing, and need each of their steps and hypotheses."""

import inspect
import math
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import CodeType
from unittest import mock

import numpy as np
import pytest
from sympy import Derivative, Rational, Symbol, Tuple, oo, true
from sympy.core.symbol import Str

import montmort as mm
from montmort.claims.discovery.find import find
from montmort.derive import judging
from montmort.derive.language.work import Exhausted, Work
from montmort.derive.probability import refuting
from montmort.derive.probability.notation.reading import declarations
from montmort.derive.probability.notation.variables import Variable
from montmort.derive.steps import Argument

PROOFS = Path(__file__).parents[2] / "proofs"
USES = re.compile(r"(mm|montmort)\.derive|import derive")
FILES = [path for path in sorted(PROOFS.glob("*.py")) if USES.search(path.read_text("utf-8"))]
HAIR = Rational(1, 10**30)


def names(code):
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*map(names, inner))


def derives(thing, seen=()):
    """Whether this is a derivation, or a function that can come to make one."""
    if str(getattr(thing, "__module__", "")).startswith("montmort."):
        return thing.__module__.startswith("montmort.derive")
    function = inspect.unwrap(thing) if callable(thing) else thing
    if not inspect.isfunction(function) or function in seen:
        return False
    used = names(function.__code__)
    within = (function.__globals__.get(name) for name in used)
    return "derive" in used or any(derives(each, (*seen, function)) for each in within)


@cache
def derivations(path):
    """The chains and steps that the file's claims yield. Their other evidence is cut short."""
    arguments = (topic.claims[name].argument for topic, name in find([path]))
    found = []
    with (
        mock.patch.multiple(mm, testing=mock.DEFAULT, agrees=mock.DEFAULT),
        mm.simulate.settings(scale=0.001),
    ):
        for argument in filter(derives, arguments):
            rng = dict.fromkeys(inspect.signature(argument).parameters, np.random.default_rng(0))
            found += [item for item in argument(**rng) if isinstance(item, Argument)]
    # Some are meant to fail, and evidence that nobody reads fails a test.
    assert {each.outcome for each in found} <= {"passed", "failed"}
    return found


def steps_of(derivation):
    """Its own, and those of every lemma beneath it, whether given to a step or to a rule."""
    for step in derivation.steps:
        for lemma in step.given:
            yield from steps_of(lemma.argument)
        yield step


def wrong_sides(step):
    """An equation or a limit is moved by a hair. An inequality may be slack, so it is overshot."""
    exact = step.statement.relation in ("=", "->")
    yield step.rhs + HAIR if exact else 2 * step.lhs - step.rhs - HAIR
    if isinstance(step.lhs, Derivative):  # This leaves the limit in L'Hôpital's rule as it was.
        yield step.rhs * (1 + 1 / (1 + step.lhs.variables[0] ** 2))


def judged(step, most=math.inf, **changes):
    """The step afresh, on at most so much work, and the work that it took."""
    spend, spent = Work.spend, 0

    def counted(work, amount):
        nonlocal spent
        if (spent := spent + amount) > most:
            raise Exhausted
        spend(work, amount)

    with mock.patch.object(Work, "spend", counted):
        return replace(step, **changes), spent


def spoiled(step):
    """Judged on twice the work that the true step needs, as a failure uses all that it is given."""
    again, needed = judged(step)
    assert again.status == "checked", step
    statements = (replace(step.statement, rhs=rhs) for rhs in wrong_sides(step))
    return [judged(step, 2 * needed, statement=statement)[0] for statement in statements]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_spoiling_a_step_fails_the_derivation_at_that_step(path, monkeypatch):
    steps = {each: list(dict.fromkeys(steps_of(each))) for each in derivations(path)}
    every = list(dict.fromkeys(step for each in steps.values() for step in each))
    assert every
    # The rules alone must stop it, with no help from a counterexample.
    monkeypatch.setattr(judging, "refutation", lambda *_, **__: None)
    for step in (each for each in every if each.status == "checked"):
        users = [each for each in every if any(step in e.argument.steps for e in each.given)]
        for wrong in spoiled(step):
            assert wrong.status != "checked", step
            with mock.patch.dict(vars(step), vars(wrong)):
                for derivation in (each for each in steps if step in steps[each]):
                    assert derivation.outcome in ("failed", "undecided")
                    assert derivation.failure is step or derivation.failure.status == "refuted"
                assert all(replace(each).status != "checked" for each in users)


def test_the_spoiled_steps_include_the_derivatives_in_lhopitals_rule():
    steps = [step for each in derivations(one("one_in_e")) for step in steps_of(each)]
    rules = [step.by for step in steps if step.by.name == "L'Hôpital's rule"]
    assert rules
    for derivative in (lemma.argument.steps[0] for rule in rules for lemma in rule.lemmas[:2]):
        assert derivative in steps
        assert len(list(wrong_sides(derivative))) == 2


def one(topic):
    return next(PROOFS.glob(f"*_{topic}.py"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_nothing_is_cited(path):
    assert [step for each in derivations(path) for step in each.citations] == []


def looser(declared):
    """Declarations that say one thing less."""
    name, kind, sizes, *known = declared.args
    if declared.kind in ("iid", "shuffle") and len(sizes) == 1:
        yield declared.kind, declared.func(name, Str("family"), sizes, *known)
    for key, *values in known:
        rest = [each for each in known if each[0] != key]
        if key.name == "between":
            for word, ends in (("low", (-oo, values[1])), ("high", (values[0], oo))):
                yield word, declared.func(name, kind, sizes, *rest, Tuple(key, *ends))
        elif key.name != "variance" or "covariance" not in declared.known:
            yield key.name, declared.func(name, kind, sizes, *rest)


def hypotheses(statement):
    """Each by name, with the replacement that drops it. A count's sign goes with its family."""
    declared = declarations(*statement.where)
    yield from ((word, {old: new}) for old in declared for word, new in looser(old))
    # A limit does not depend on where its sequence starts.
    conditions = (each for each in statement.where if each.free_symbols != {statement.variable})
    yield from ((str(each), {each: true}) for each in conditions if each not in declared)
    counts = {size for each in declared for size in each.sizes}
    for x in (x for x in statement.symbols if x.is_nonnegative and x not in counts):
        yield f"sign of {x}", {x: Symbol(x.name, **{"integer" if x.is_integer else "real": True})}


def without(step, change):
    """Its lemmas are said of the new symbols and variables, and so must check them afresh."""

    def applied(lemma):
        said = lemma.argument.statement
        own = [x if x.sizes else Variable(x) for x in declarations(*said.where)] + said.symbols
        moved = lemma.at({x: x.xreplace(change) for x in own if x.has(*change)})
        given = {key: value.xreplace(change) for key, value in lemma.values.items()}
        return replace(lemma, values={**moved.values, **given})

    old = step.statement
    lhs, rhs, *where = (x.xreplace(change) for x in (old.lhs, old.rhs, *old.where))
    statement = replace(old, lhs=lhs, rhs=rhs, where=tuple(where))
    return replace(step, statement=statement, using=list(map(applied, step.using)))


# The mean of a sum needs no independence.
SPARE = {"10_likelihood": {("The mean", "iid")}}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_dropping_a_hypothesis_fails_the_proof(path, monkeypatch):
    # Most of the time would go on counterexamples that are hard to find, and on wording them.
    monkeypatch.setattr(
        refuting, "refutation", lambda said, *_: refuting._found(said, False, False)
    )
    about_chance = [each for each in derivations(path) if declarations(*each.statement.where)]
    spare = set()
    for proof in about_chance:
        assert proof.outcome == "passed"
        for name, change in hypotheses(proof.statement):
            if all(without(step, change).status == "checked" for step in proof.steps):
                spare.add((proof.title, name))
    assert spare == SPARE.get(path.stem, set())
