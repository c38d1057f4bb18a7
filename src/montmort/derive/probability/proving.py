"""A step with random variables: it is rewritten without them, and then goes to its own rule."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import sympy as sp

from montmort.derive.language.facts import Fact
from montmort.derive.language.statements import Statement
from montmort.derive.language.terms import TooHard
from montmort.derive.language.work import BUDGET, Exhausted, Work, bounded
from montmort.derive.probability.attempts import Attempts, has_variables, is_random
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.linearity import Undefined
from montmort.derive.probability.rules.moments import is_moment
from montmort.derive.probability.rules.settings import Setting, shows
from montmort.derive.probability.search import countermodels, wording
from montmort.derive.prover.problems import Check, Premise, Problem, Unproved, empty_domain
from montmort.derive.refute.domain import inhabited
from montmort.errors import InvalidArgument

MAX_LAST_FACTS, MAX_LEFTOVER = 6, 300


class Proof(NamedTuple):
    conditions: Sequence[str]
    rules: Sequence[str]


def is_needed(statement: Statement, premises: Sequence[Premise] = ()) -> bool:
    return has_variables(statement) or any(map(is_random, premises))


class Trial:
    """Raises, as it is made, unless some variables are known to meet the domain."""

    def __init__(self, statement: Statement, premises: Sequence[Premise]):
        self.given, self.premises = Hypotheses(statement), premises
        self.cases = list(product(self.given.cases, self.given.on_means))
        reason: Exception = empty_domain(statement)
        for case in self.cases:
            with self._explained():
                setting = Setting(self.given, *case, explicit=True)
            try:
                self._require_model(setting)
                return
            except Unproved as doubt:
                reason = doubt
            except InvalidArgument:  # This case is empty.
                continue
        raise reason

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Undefined as doubt:
            part = wording.shown(doubt.part, self.given.reader.symbols)
            if doubt.part.op == "expect":
                raise Unproved(f"{part} exists") from None
            where = "at every outcome" if r.is_random(doubt.part) else "on the whole domain"
            raise Unproved(f"{part} is defined {where}") from None

    def _require_model(self, setting: Setting) -> None:
        where = (setting.known(setting.domain),)
        domain = replace(self.given.statement, lhs=sp.S.Zero, rhs=sp.S.Zero, where=where)
        inhabited(Problem(domain), Work())
        is_open = any(is_moment(part) for fact in setting.domain for part in fact.term.walk())
        search = countermodels.Search(self.given, countermodels.THOROUGH // 2)
        is_open |= bool(self.given.sure or not setting.is_whole)
        is_open |= not all(shows(setting.region, fact) for fact in self.given.assurances)
        if is_open and not search.has_model():
            raise Unproved("some random variables satisfy `where`")

    def prove(self, check: Check, is_hopeless: Callable[[], object]) -> Proof:
        """`is_hopeless` is asked, once the work turns out to be long, whether to give up."""
        self.is_hopeless = is_hopeless
        with self._explained():
            proofs = [self._case(case, check) for case in self.cases]
        return Proof(*([x for part in parts for x in part] for parts in zip(*proofs, strict=True)))

    def _case(self, case: tuple[list[Fact], list[Fact]], check: Check) -> Proof:
        """A law is summed over, or else left whole for the inequalities: whichever succeeds."""
        attempts, obstacles = list[Attempts](), list[Exception]()
        for explicit in (True, False):
            try:
                with bounded():
                    if (setting := Setting(self.given, *case, explicit)).region.empty:
                        return Proof([], [])
                    attempt = Attempts(setting, self.premises, check)
                if all(attempt.gap != other.gap for other in attempts):
                    attempts.append(attempt)
                    return Proof(attempt.run([]), attempt.rules)
            except (Unproved, TooHard, Exhausted, Undefined) as obstacle:
                obstacles.append(obstacle)
        # Where a law was summed into cases, the inequalities have nothing left to hold on to.
        is_cut_up = len(attempts) > 1 and attempts[0].gap.uses("switch", "series", "integral")
        for attempt in reversed(attempts[is_cut_up:]):
            if (found := attempt.with_guesses(self.is_hopeless)) is not None:
                return Proof(found, attempt.rules)
        for attempt in attempts if attempts and not self.is_hopeless() else ():
            try:
                facts = list(attempt.facts)[:MAX_LAST_FACTS]
                rules = [*attempt.rules, *(attempt.facts[fact] for fact in facts)]
                return Proof(attempt.run(facts, BUDGET // 4), rules)
            except (Unproved, TooHard, Exhausted) as obstacle:
                obstacles.append(obstacle)
        first = min(obstacles, key=lambda each: isinstance(each, Exhausted))
        is_open = any(is_moment(x) for each in attempts for x in each.gap.walk())
        if self.given.statement.variable and is_open and isinstance(first, TooHard):
            raise Unproved("each chance and moment in the limit has a closed form")
        if isinstance(first, Unproved) and len(str(first)) > MAX_LEFTOVER:
            raise Unproved("it follows from what is known of the variables")
        raise first
