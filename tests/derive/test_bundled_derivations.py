"""Every checked step of every bundled derivation must be able to fail."""

import inspect
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import CodeType
from unittest import mock

import numpy as np
import pytest
from sympy import Derivative, Rational

import montmort as mm
from montmort.claims.discovery.find import find
from montmort.derive.judging import _inhabited
from montmort.derive.language import work
from montmort.derive.refute import counterexamples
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


def spoiled(step):
    """Judged on twice the work that the true step needs, as a failure uses all that it is given."""
    with mock.patch("montmort.derive.judging._inhabited", wraps=_inhabited) as spy:
        assert replace(step).status == "checked", step
    with mock.patch.object(work, "BUDGET", 2 * (work.BUDGET - spy.call_args.args[1].left)):
        statements = (replace(step.statement, rhs=rhs) for rhs in wrong_sides(step))
        return [replace(step, statement=statement) for statement in statements]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_spoiling_a_step_fails_the_derivation_at_that_step(path, monkeypatch):
    steps = {each: list(dict.fromkeys(steps_of(each))) for each in derivations(path)}
    every = list(dict.fromkeys(step for each in steps.values() for step in each))
    assert every
    # The rules alone must stop it, with no help from a counterexample.
    monkeypatch.setattr(counterexamples, "counterexample", lambda *_, **__: None)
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
