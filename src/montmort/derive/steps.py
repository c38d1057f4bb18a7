"""One step of a derivation: a statement, the rule that is to justify it, and the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from montmort.derive.explanations import advice, explanation
from montmort.derive.judging import Decision, judge, refutation
from montmort.derive.language.statements import Statement, exact
from montmort.derive.language.translation import Expr, is_plain
from montmort.derive.probability.explaining import listed
from montmort.derive.probability.notation.reading import declarations
from montmort.derive.probability.notation.values import declaration_of, standing_for
from montmort.derive.prover.problems import Check, Premise
from montmort.derive.refute.domain import Refutation
from montmort.errors import InvalidArgument
from montmort.evidence import Evidence, Finding, Outcome
from montmort.exhibits import Line, Math, Status, Working
from montmort.parameters import shown


class Argument(Evidence):
    """A step or a chain. Either can serve as a lemma."""

    statement: Statement
    steps: Sequence["Step"]
    title: str = ""

    @property
    def lhs(self) -> Expr:
        """The left side of the conclusion.

        >>> mm.derive.at_most(1, 2).lhs
        1
        """
        return self.statement.lhs

    @property
    def rhs(self) -> Expr:
        """The right side of the conclusion.

        >>> mm.derive.at_most(1, 2).rhs
        2
        """
        return self.statement.rhs

    def at(self, values: Mapping[Expr, object]) -> "Lemma":
        """This lemma for `using=`, with `values` put for some of its symbols.

        That is needed only where the values cannot be read off the step.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> q = mm.derive.quantity("q", "q(#1)")
        >>> fact = mm.derive.at_most(q(x), x, by=mm.derive.cited, reason="a theorem")
        >>> mm.derive.at_most(q(2), 3, using=fact.at({x: 2})).status
        'checked'
        """
        return self._used().at(values)

    def recalled(self) -> "Lemma":
        """This lemma for `using=`, set out elsewhere: a report repeats only its citations.

        >>> step = mm.derive.below(1, 3, using=mm.derive.below(1, 2).recalled())
        >>> len(step.finding().exhibits)
        1
        """
        return Lemma(self, shown=False)

    def _used(self) -> "Lemma":
        return Lemma(self)

    def lemmas(self) -> list["Lemma"]:
        """All that this rests on, each once, and after whatever it rests on in turn.

        >>> step = mm.derive.below(1, 3, using=mm.derive.below(1, 2))
        >>> [str(each.argument.statement) for each in step.lemmas()]
        ['1 < 2']
        """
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
        """The steps taken on trust, here or in a lemma.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> q = mm.derive.quantity("q", "q(#1)")
        >>> fact = mm.derive.at_most(q(x), x, by=mm.derive.cited, reason="a theorem")
        >>> [step.reason for step in mm.derive.at_most(q(1), 2, using=fact).citations]
        ['a theorem']
        """
        return [step for _, _, step in self._everything() if step.status == "cited"]

    @property
    def failure(self) -> "Step | None":
        """The first step, here or in a lemma, that is refuted or undecided.

        >>> print(mm.derive.Chain(1).below(3).below(2).failure.statement)
        3 < 2
        """
        return next((step for _, _, step in self._everything() if not step.stands), None)

    @property
    def outcome(self) -> Outcome:  # type: ignore[override]
        """Whether it "passed", "failed", is "undecided", or holds nothing but "cited" steps.

        >>> mm.derive.Chain(1).below(3).below(2).outcome
        'failed'
        """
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

    def _against_conclusion(self) -> Refutation | None:
        """A wrong step on the way does not make the conclusion false, so search that too."""
        if len(self.steps) == 1:
            return self.steps[0].verdict.refutation
        if self.outcome != "failed":
            return None
        return refutation(self.statement, any(s.by.check is None for _, _, s in self._everything()))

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
        """The verdict and the working, as plain data.

        >>> mm.derive.Chain(1).below(3).below(2).finding().details["conclusion_refuted"]
        False
        """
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
    """One with no `check` cites."""

    name: str
    check: Check | None
    lemmas: Sequence[Lemma] = ()
    # Whether it applies to limits, to the other relations, or (None) to both.
    for_limits: bool | None = False


@dataclass(frozen=True, eq=False, repr=False)
class Step(Argument):
    """A statement, checked as it is made by `equal`, `at_most`, `below` or `tends_to`.

    It keeps its `statement`, its `reason`, its rule `by` and the lemmas that it is `using`.

    >>> mm.derive.below(1, 2)
    PASSED: 1 < 2
    1 step checked
    """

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

    def _judge(self, searching: bool = True) -> Decision:
        rests_on = [step for lemma in self.lemmas() for step in lemma.argument.steps]
        return judge(
            self.statement,
            self.by.check,
            using=[lemma.premise for lemma in self.using],
            given=[lemma.premise for lemma in self.given],
            beneath={step.status for step in rests_on},
            searching=searching,
        )

    def explain(self) -> str:
        """What decided the step, in words: the rules that showed it, or what is wrong or missing.

        >>> from sympy import exp, symbols
        >>> x = symbols("x", real=True)
        >>> print(mm.derive.at_most(x, x * exp(x)).explain())
        checked: x <= x*exp(x)
        ...
        """
        lines = [f"{self.status}: {self.statement}"]
        if self.status == "cited":
            lines.append(f"It is taken on trust ({self.reason}). No counterexample was found.")
        elif self.status != "checked":
            lines.append(self.found)
        else:
            lines += [f"using {lemma.argument.statement}" for lemma in self.given]
            lines += [f"by {self.by.name}"] * (self.by.name != "direct check")
            lines += explanation(self.statement, self.verdict, lambda: self._judge(searching=False))
        return "\n".join(lines)

    @property
    def steps(self) -> Sequence["Step"]:  # type: ignore[override]
        """The step alone, as a chain has it.

        >>> len(mm.derive.below(1, 2).steps)
        1
        """
        return (self,)

    @property
    def given(self) -> Sequence[Lemma]:
        """The lemmas of its rule, and then those in `using`.

        >>> len(mm.derive.below(1, 3, using=mm.derive.below(1, 2)).given)
        1
        """
        return (*self.by.lemmas, *self.using)

    @property
    def status(self) -> Status:
        """One of "checked", "refuted", "undecided" and "cited".

        >>> mm.derive.below(2, 1).status
        'refuted'
        """
        return self.verdict.status

    @property
    def stands(self) -> bool:
        """Whether it is checked or cited.

        >>> mm.derive.below(1, 2).stands
        True
        """
        return self.status in ("checked", "cited")

    @property
    def counterexample(self) -> dict[Expr, Expr] | None:
        """A value for each symbol and datum, if the step is refuted. For a limit: each parameter.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> mm.derive.below(0, x**2).counterexample
        {x: 0}
        """
        return self.verdict.refutation and self.verdict.refutation.point

    @property
    def limit(self) -> Expr:
        """The true limit, if a limit is refuted and there is one.

        >>> from sympy import Symbol
        >>> x = Symbol("x", real=True)
        >>> mm.derive.tends_to(1 / x, x, 1).limit
        0
        """
        return self.verdict.refutation and self.verdict.refutation.limit

    @property
    def leftover(self) -> str | None:
        """What kept the step from being checked, if it is undecided.

        >>> from sympy import airyai
        >>> mm.derive.below(airyai(3), 2).leftover
        'the checker has no rules for airyai'
        """
        return self.verdict.leftover

    @property
    def found(self) -> str:
        """Where a refuted step fails; or what is left of an undecided one, and what might help.

        >>> mm.derive.below(2, 1).found
        'the left side is 2 and the right is 1'
        """
        if self.leftover:
            return f"{self.leftover}. {advice(self.statement, self.leftover)}".strip(". ")
        return self.verdict.refutation.found if self.verdict.refutation else ""

    def line(self, continued: bool) -> Line:
        """The step as a line of a report. If it is `continued`, the left side is left out.

        >>> mm.derive.below(1, 2).line(continued=True).math
        '< 2'
        """
        rules = self.verdict.rules if self.by.name == "direct check" else ()
        reason = self.reason or (listed(rules) if rules else self.by.name)
        recalled = (each for each in self.given if not each.shown)
        conditions = [*self.verdict.conditions, *(e.argument.statement.latex() for e in recalled)]
        return Line(
            math=self.statement.latex(continued),
            statement=self.statement.latex(),
            reason=reason if self.stands else f"{reason}; but {self.found}",
            status=self.status,
            conditions=[Math(each) for each in dict.fromkeys(conditions)],
        )
