"""The order in which a step is searched for a counterexample, and tried by the rules."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from montmort.derive.language.statements import Statement
from montmort.derive.language.terms import TooHard
from montmort.derive.language.work import Exhausted, Work, attempting, bounded
from montmort.derive.probability import proving, refuting
from montmort.derive.prover.problems import Check, Premise, Problem, Unproved
from montmort.derive.refute import counterexamples
from montmort.derive.refute.domain import Refutation, inhabited
from montmort.exhibits import Status


class Decision(NamedTuple):
    status: Status
    conditions: Sequence[str] = ()
    refutation: Refutation | None = None
    leftover: str | None = None
    # The rules of probability that it rests on.
    rules: Sequence[str] = ()


def judge(
    statement: Statement,
    check: Check | None,
    using: Sequence[Premise],
    given: Sequence[Premise],
    beneath: set[Status],
    searching: bool = True,
) -> Decision:
    """`given` adds the rule's own lemmas to `using`. `beneath` has their steps' statuses."""
    cited = check is None or "cited" in beneath
    search = cache(
        partial(refutation, statement, cited) if searching else lambda thorough=True: None
    )

    def prove(check: Check) -> Decision:
        trial = None
        if proving.is_needed(statement, given):
            trial = proving.Trial(statement, using)
        else:
            problem = Problem(statement, using)
            # For a limit, the search costs more than the attempt that it might cut short.
            regions = inhabited(problem, Work(None if statement.variable else search))
        if found := search(thorough=False):
            return Decision("refuted", refutation=found)
        if not beneath <= {"checked", "cited"}:
            raise Unproved("a lemma that it rests on holds")
        if trial:
            conditions, rules = trial.prove(check, search)
        else:
            conditions, rules = [each for region in regions for each in check(problem, region)], ()
        return Decision("checked", list(dict.fromkeys(conditions)), rules=rules)

    try:
        with bounded():
            decision = prove(check) if check else Decision("cited")
    except Unproved as gap:
        decision = Decision("undecided", leftover=f"could not show that {gap}")
    except TooHard as obstacle:
        decision = Decision("undecided", leftover=str(obstacle))
    except (Exhausted, RecursionError):
        decision = Decision("undecided", leftover="the limit on work was reached")
    # What follows from a citation is no more certain than the citation.
    if decision.status != "refuted" and (cited or decision.status != "checked") and search():
        return Decision("refuted", refutation=search())
    return decision


def refutation(statement: Statement, cited: bool, thorough: bool = True) -> Refutation | None:
    if proving.is_needed(statement):
        return refuting.refutation(statement, cited, thorough)
    with attempting():
        return counterexamples.counterexample(Problem(statement), thorough, cited)
    return None
