"""One step of a derivation: a statement, the rule that is to justify it, and the verdict."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

from montmort.derive.language.statements import Statement, exact
from montmort.derive.language.terms import TooHard
from montmort.derive.language.translation import Expr, is_plain
from montmort.derive.language.work import Exhausted, Work, bounded
from montmort.derive.probability import proving, refuting
from montmort.derive.probability.notation.reading import declarations
from montmort.derive.probability.notation.values import declaration_of, standing_for
from montmort.derive.prover.consistency import is_contradictory
from montmort.derive.prover.problems import Premise, Problem, Unproved, empty_domain
from montmort.derive.prover.region import Region
from montmort.derive.refute import counterexamples
from montmort.errors import InvalidArgument
from montmort.evidence import Evidence, Finding, Outcome
from montmort.exhibits import Line, Math, Status, Working
from montmort.parameters import shown


class Argument(Evidence):
    """A step or a chain. Either can serve as a lemma."""

    statement: Statement
    steps: Sequence["Step"]
    title: str

    @property
    def lhs(self) -> Expr:
        return self.statement.lhs

    @property
    def rhs(self) -> Expr:
        return self.statement.rhs

    def at(self, values: Mapping[Expr, object]) -> "Lemma":
        """This lemma, with values put for some of its symbols."""
        return self._used().at(values)

    def recalled(self) -> "Lemma":
        """This lemma, set out elsewhere: only the steps that it cites are shown again."""
        return Lemma(self, shown=False)

    def _used(self) -> "Lemma":
        return Lemma(self)

    def lemmas(self) -> list["Lemma"]:
        """All that this rests on, each once, and after whatever it rests on in turn."""
        found: dict[int, Lemma] = {}

        def visit(argument: Argument, shown: bool) -> None:
            for lemma in (each for step in argument.steps for each in step.given):
                visible, earlier = shown and lemma.shown, found.get(id(lemma.argument))
                if earlier is None or (visible and not earlier.shown):
                    visit(lemma.argument, visible)
                    found[id(lemma.argument)] = Lemma(lemma.argument, shown=visible)

        visit(self, True)
        return list(found.values())

    def _everything(self) -> list[tuple["Argument", int, "Step"]]:
        """Each step once, though a chain shares its steps with those that go on from it."""
        arguments = (*(lemma.argument for lemma in self.lemmas()), self)
        places = {
            id(step): (argument, i, step)
            for argument in arguments
            for i, step in enumerate(argument.steps, 1)
        }
        return list(places.values())

    @property
    def citations(self) -> list["Step"]:
        return [step for _, _, step in self._everything() if step.status == "cited"]

    @property
    def failure(self) -> "Step | None":
        """The first step, here or in a lemma, that is refuted or undecided."""
        return next((step for _, _, step in self._everything() if not step.stands), None)

    @property
    def outcome(self) -> Outcome:  # type: ignore[override]
        statuses = {step.status for _, _, step in self._everything()}
        if "refuted" in statuses or "undecided" in statuses:
            return "failed" if "refuted" in statuses else "undecided"
        return "passed" if any(step.status == "checked" for step in self.steps) else "cited"

    def _working(self, only_cited: bool = False) -> Working:
        lines = [
            step.line(continued=i > 0 and not only_cited)
            for i, step in enumerate(self.steps)
            if step.status != "checked" or not only_cited
        ]
        domain = self.statement.domain_latex()
        return Working(title=self.title, domain=domain, lines=lines)

    def _against_conclusion(self) -> counterexamples.Refutation | None:
        """A wrong step on the way does not make the conclusion false, so search that too."""
        if len(self.steps) == 1:
            return self.steps[0].verdict.refutation
        if self.outcome != "failed":
            return None
        return _refutation(
            self.statement, any(s.by.check is None for _, _, s in self._everything())
        )

    def _found(self) -> str:
        everything = self._everything()
        for argument, number, step in everything:
            if not step.stands:
                if len(everything) == 1:
                    return step.found
                lemma = "" if argument is self else f" of the lemma {argument.statement}"
                return f"step {number}{lemma} is {step.status}: {step.statement}; {step.found}"
        cited = len(self.citations)
        counts = {"checked": len(everything) - cited, "cited": cited}
        return ", ".join(f"{n} step{'s' * (n > 1)} {word}" for word, n in counts.items() if n)

    def finding(self) -> Finding:
        workings = [lemma.argument._working(not lemma.shown) for lemma in self.lemmas()]
        against, found = self._against_conclusion(), self._found()
        if against and (self.failure is None or self.failure.statement != self.statement):
            found += f". The conclusion is false too: {against.found}"
        return Finding(
            kind="derivation",
            outcome=self.outcome,
            claimed=str(self.statement),
            found=found,
            exhibits=[each for each in (*workings, self._working()) if each.lines],
            details={
                "cited": [f"{step.reason}: {step.statement}" for step in self.citations],
                "conclusion_refuted": against is not None,
            },
        )


@dataclass(frozen=True, eq=False)
class Lemma:
    argument: Argument
    values: Mapping[Expr, Expr] = field(default_factory=dict)
    shown: bool = True

    def at(self, values: Mapping[Expr, object]) -> "Lemma":
        statement = self.argument.statement
        read = {}
        for symbol, value in values.items():
            if (key := declaration_of(symbol)) in declarations(*statement.where):
                read[key] = standing_for(key, value)
                continue
            if (
                symbol not in statement.symbols
                or symbol == statement.variable
                or not is_plain(symbol)
            ):
                raise InvalidArgument(
                    f"{shown(symbol)} cannot be given a value in {statement}; it must be one of "
                    "its parameters, assumed at most to have a sign or to be an integer"
                )
            read[symbol] = exact(value)
        return replace(self, values={**self.values, **read})

    @property
    def premise(self) -> Premise:
        return Premise(self.argument.statement, self.values, bool(self.argument.citations))


def as_lemma(given: object, limit: bool = False) -> Lemma:
    lemma = given._used() if isinstance(given, Argument) else given
    if not isinstance(lemma, Lemma):
        raise InvalidArgument(f"{shown(given)} is not a lemma; give a step or a chain")
    if (lemma.argument.statement.relation == "->") != limit:
        wanted = "a limit" if limit else "an equation or an inequality"
        raise InvalidArgument(f"the lemma {lemma.argument.statement} must be {wanted} here")
    return lemma


@dataclass(frozen=True, eq=False)
class Rule:
    """`check` raises Unproved or returns the side conditions that it showed. None cites."""

    name: str
    check: Callable[[Problem, Region], Sequence[str]] | None
    lemmas: Sequence[Lemma] = ()
    # Whether it applies to limits, to the other relations, or (None) to both.
    for_limits: bool | None = False


class Decision(NamedTuple):
    status: Status
    conditions: Sequence[str] = ()
    refutation: counterexamples.Refutation | None = None
    leftover: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Step(Argument):
    """Checked as it is made."""

    statement: Statement
    reason: str
    by: Rule
    using: Sequence[Lemma] = ()
    verdict: Decision = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.by, Rule):
            raise InvalidArgument(f"by={shown(self.by)} is not one of the rules in montmort.derive")
        if self.by.for_limits not in (None, self.statement.relation == "->"):
            raise InvalidArgument(f"{self.by.name} does not apply to {self.statement}")
        if self.by.check is None and not self.reason:
            raise InvalidArgument("a cited step needs a reason that names what is cited")
        object.__setattr__(self, "verdict", self._judge())

    def _judge(self) -> Decision:
        rests_on = [step for lemma in self.lemmas() for step in lemma.argument.steps]
        cited = self.by.check is None or any(step.status == "cited" for step in rests_on)
        search = cache(partial(_refutation, self.statement, cited))
        if self.by.check is None:
            decision = Decision("cited")
        else:
            decision = self._prove(self.by.check, search, all(step.stands for step in rests_on))
        # What follows from a citation is no more certain than the citation.
        if decision.status != "refuted" and (cited or decision.status != "checked") and search():
            return Decision("refuted", refutation=search())
        return decision

    def _prove(
        self,
        check: Callable[[Problem, Region], Sequence[str]],
        search: Callable[..., counterexamples.Refutation | None],
        lemmas_stand: bool,
    ) -> Decision:
        try:
            with bounded():
                premises, trial = [lemma.premise for lemma in self.using], None
                if proving.is_needed(self.statement, [lemma.premise for lemma in self.given]):
                    trial = proving.Trial(self.statement, premises, _inhabited)
                else:
                    problem = Problem(self.statement, premises)
                    # For a limit, the search costs more than the attempt that it might cut short.
                    regions = _inhabited(problem, Work(None if self.statement.variable else search))
                if found := search(thorough=False):
                    return Decision("refuted", refutation=found)
                if not lemmas_stand:
                    raise Unproved("a lemma that it rests on holds")
                if trial:
                    return Decision("checked", list(dict.fromkeys(trial.prove(check, search))))
                conditions = [each for region in regions for each in check(problem, region)]
            return Decision("checked", list(dict.fromkeys(conditions)))
        except Unproved as gap:
            leftover = f"could not show that {gap}"
        except TooHard as obstacle:
            leftover = str(obstacle)
        except (Exhausted, RecursionError):
            leftover = "the limit on work was reached"
        return Decision("undecided", leftover=leftover)

    @property
    def steps(self) -> Sequence["Step"]:  # type: ignore[override]
        return (self,)

    @property
    def title(self) -> str:  # type: ignore[override]
        return ""

    @property
    def given(self) -> Sequence[Lemma]:
        return (*self.by.lemmas, *self.using)

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def stands(self) -> bool:
        return self.status in ("checked", "cited")

    @property
    def counterexample(self) -> dict[Expr, Expr] | None:
        """A value for each symbol, if the step is refuted. For a limit: for each parameter."""
        return self.verdict.refutation and self.verdict.refutation.point

    @property
    def limit(self) -> Expr:
        """The true limit, if a limit is refuted and there is one."""
        return self.verdict.refutation and self.verdict.refutation.limit

    @property
    def leftover(self) -> str | None:
        """What kept the step from being checked, if it is undecided."""
        return self.verdict.leftover

    @property
    def found(self) -> str:
        return self.verdict.refutation.found if self.verdict.refutation else self.leftover or ""

    def line(self, continued: bool) -> Line:
        reason = self.reason or self.by.name
        recalled = (each for each in self.given if not each.shown)
        conditions = [*self.verdict.conditions, *(e.argument.statement.latex() for e in recalled)]
        return Line(
            math=self.statement.latex(continued),
            statement=self.statement.latex(),
            reason=reason if self.stands else f"{reason}; but {self.found}",
            status=self.status,
            conditions=[Math(each) for each in dict.fromkeys(conditions)],
        )


def _refutation(
    statement: Statement, cited: bool, thorough: bool = True
) -> counterexamples.Refutation | None:
    if proving.is_needed(statement):
        return refuting.refutation(statement, cited, thorough, _inhabited)
    with bounded(), suppress(TooHard, Exhausted, RecursionError):
        return counterexamples.counterexample(Problem(statement), thorough, cited)
    return None


def _inhabited(problem: Problem, work: Work) -> list[Region]:
    """The cases of the domain, once one of them is known to hold a point."""
    regions = problem.regions(work)
    if problem.statement.variable:
        regions = [region for region in regions if problem.holds_eventually(region)]
    if any(counterexamples.Search(problem, region).has_point() for region in regions):
        return regions
    if all(is_contradictory(region.facts, Work()) for region in regions):
        raise empty_domain(problem.statement)
    raise Unproved("some point satisfies `where`")
