"""One rewriting of a step, and the attempts to check it with the facts that guesses yield."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice

import sympy as sp

from montmort.derive.guess import matching
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, NULL, POSITIVE, Fact, Signs
from montmort.derive.language.statements import Statement
from montmort.derive.language.terms import ZERO, Term, TooHard
from montmort.derive.language.translation import Expr, Translator
from montmort.derive.language.work import Exhausted, Work, attempting, bounded
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.reading import is_probabilistic
from montmort.derive.probability.notation.translated import Translated
from montmort.derive.probability.rules import bounds, instances
from montmort.derive.probability.rules.linearity import Undefined
from montmort.derive.probability.rules.moments import is_moment
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.probability.search import guesses, weights, wording
from montmort.derive.prover.goals import is_plausible
from montmort.derive.prover.problems import Check, Premise, Problem, Unproved
from montmort.derive.prover.region import Region
from montmort.errors import InvalidArgument

Named = tuple[str, list[Fact]]

# The work for one guess, for one short attempt, and for all the guesses of a step.
GUESS, BRIEF, GUESSING = 30_000, 15_000, 200_000
PATIENCE = 20_000
MAX_GUESSES, MAX_ALONE = 150, 6


def has_variables(statement: Statement) -> bool:
    return is_probabilistic(statement.lhs, statement.rhs, *statement.where)


def is_random(premise: Premise) -> bool:
    if isinstance(premise.statement.lhs, Translated):
        return False
    return has_variables(premise.statement) or is_probabilistic(*premise.values.values())


class Rewritten(Problem):
    """A step whose sides are already terms."""

    def __init__(self, setting: Setting, statement: Statement, premises: Sequence[Premise] = ()):
        super().__init__(statement, premises)
        self.setting, self.is_hasty = setting, False

    @staticmethod
    def _sides(statement: Statement, translator: Translator) -> tuple[Term, Term]:
        given = statement.lhs, statement.rhs
        lhs, rhs = (sp.S.Zero if isinstance(side, Translated) else side for side in given)
        plain = Problem._sides(replace(statement, lhs=lhs, rhs=rhs), translator)
        left, right = (
            side.as_term(translator) if isinstance(side, Translated) else term
            for side, term in zip(given, plain, strict=True)
        )
        return left, right

    def require(self, region: Region, term: Term, signs: Signs, meaning: str = "") -> None:
        self.require_defined(region, term)
        goals = [(term, NONNEGATIVE), (-term, NONNEGATIVE)] if signs == NULL else [(term, signs)]
        if all(any(f == x and s <= allowed for f, s in region.facts) for x, allowed in goals):
            return
        if self.is_hasty and not is_plausible(region, term, signs):
            raise Unproved(*self.worded(Fact(region.normal(term).term, signs)))
        super().require(region, term, signs, meaning)

    def _for_display(self, term: Term) -> Expr:
        return wording.unmarked(super()._for_display(wording.marked(term)))

    def instance(self, premise: Premise, region: Region) -> tuple[Term, Term]:
        """A named rule brings its own lemmas, which are rewritten as it asks for them."""
        plain = instances.applied(self.setting, premise) if is_random(premise) else premise
        if plain is None:
            raise Unproved(f"{premise.statement} is about numbers, not outcomes")
        return super().instance(plain, region)


class Attempts:
    def __init__(self, setting: Setting, premises: Sequence[Premise], check: Check) -> None:
        self.setting, self.check, self.left = setting, check, GUESSING
        # The facts that guesses have yielded, each with the name of its rule.
        self.facts: dict[Fact, str] = {}
        plain = [each for premise in premises for each in self._rewritten(premise)]
        (left, right), (lhs, rhs) = setting.sides(), setting.given.sides
        # Those that the proof rests on: its inequalities, or else what rewrote the sides.
        self.rules = [name for name in setting.model.used if not name.startswith("what is")]
        self.gap, self.written = (right or ZERO) - (left or ZERO), (rhs or ZERO) - (lhs or ZERO)
        self.written = self.gap if self.written.uses("slope") else self.written
        self.problem = Rewritten(setting, setting.statement([left, right]), plain)

    def _rewritten(self, premise: Premise) -> list[Premise]:
        """The lemma as it is given, and at the values that the step suggests. One must apply."""
        step = self.setting.given.statement
        guesses = matching.guesses(premise.statement, premise.values, step)
        options = [premise.values, *(values for values, _ in guesses)]
        found, obstacles = [], []
        for values in options:
            try:
                if is_random(each := premise._replace(values=values)):
                    found.append(instances.applied(self.setting, each))
                elif values is premise.values or is_probabilistic(step.lhs, step.rhs):
                    found.append(each)
            except (Unproved, Undefined, TooHard, InvalidArgument) as obstacle:
                obstacles.append(obstacle)
        if not found:
            raise obstacles[0]
        usable = [each for each in found if len(found) == 1 or not each or self._applies(each)]
        return [each for each in usable or found[:1] if each]

    def _applies(self, premise: Premise) -> bool:
        problem = Rewritten(self.setting, self.setting.statement([ZERO, ZERO]), [premise])
        with suppress(Unproved, TooHard):
            return bool(problem.with_premises(self.setting.region))
        return False

    def run(self, facts: Sequence[Fact], budget: int = BRIEF) -> Sequence[str]:
        """The step's own rule, with these facts as well."""
        problem, work, lines = self.problem, Work(), list[str]()
        with bounded():
            for region in problem.regions(work):
                if not problem.statement.variable or problem.holds_eventually(region):
                    work.left = 2 * GUESS
                    informed = region.assuming(*self.setting.learned, *facts)
                    # Even to read a lemma takes work.
                    work.left = budget + BRIEF * len(problem.premises)
                    problem.is_hasty = budget <= BRIEF
                    lines += self.check(problem, informed)
        return lines

    def _tried(self, names: Sequence[str], facts: Sequence[Fact]) -> Sequence[str] | None:
        with suppress(Unproved, TooHard, Exhausted):
            lines = self.run(facts)
            special = [name for name in names if name != "monotonicity"]
            self.rules = special or [*names] or self.rules
            return lines
        return None

    def with_guesses(self, is_hopeless: Callable[[], object]) -> Sequence[str] | None:
        """After each new fact, the step is tried as a weighted sum of all so far. Failing that,
        the prover is given each alone."""
        setting, found = self.setting, list[Named]()
        if r.is_random(self.gap) or not setting.model.declared:
            return None
        setting.region.work.left, self.is_hopeless = self.left, is_hopeless
        with suppress(Exhausted, TooHard, Unproved):
            self.facts = dict.fromkeys(self._ranges(), "monotonicity")
            found.append(("monotonicity", list(self.facts)))
            if not self.problem.statement.variable:
                region = self.problem.with_premises(setting.region, optional=True)
                for facts in self._selections(found):
                    if (lines := self._by_weights(region, facts)) is not None:
                        return lines
        wanted = _means(self.gap)
        useful = (each for each in found if any(_means(f.term) & wanted for f in each[1]))
        for name, facts in islice(useful, MAX_ALONE):
            if is_hopeless():
                break
            if (lines := self._tried([name], [*found[0][1], *facts])) is not None:
                return lines
        return None

    def _ranges(self) -> list[Fact]:
        """The bounds on each mean, and those parts of `where` that they clear of a denominator."""
        setting = self.setting

        def of(*terms: Term) -> list[Fact]:
            return [fact for term in terms for each in setting.ranges(term) for fact in each]

        facts = of(self.written, self.gap)
        for fact in (fact for fact in facts if len(_means(fact.term)) == 1):
            (mean,) = _means(fact.term)
            if r.is_closed(mean) and setting.region.assuming(fact).holds(mean, POSITIVE):
                setting.learn([Fact(mean, POSITIVE)])
        facts = [bounds.cleared(setting.region, fact) for fact in facts]
        for fact in (fact for fact in setting.domain if _is_quotient(setting, fact.term)):
            own = of(setting.region.normal(fact.term).denominator.term)
            facts += [*own, bounds.cleared(setting.region.assuming(*own), fact)]
        return facts

    def _selections(self, found: list[Named]) -> Iterator[list[Fact]]:
        """Adds to what is found. The ranges; each new fact alone, and with its partners; and all
        so far, whenever their number has doubled and at the end."""
        yield found[0][1]
        tried = len(found)
        with suppress(Exhausted):
            for name, facts in self._all_facts():
                found.append((name, facts))
                yield facts
                if partners := self._partners(facts):
                    yield [*partners, *facts]
                if len(found) > 2 * tried:
                    yield list(self.facts)
                    tried = len(found)
        if len(found) > tried and not self.is_hopeless():
            self.left = max(self.left, GUESS)
            yield list(self.facts)

    def _partners(self, facts: list[Fact]) -> list[Fact]:
        """Those that tie the step to just the further means of which these facts speak."""
        own, wanted = _means(t.add(*(fact.term for fact in facts))), _means(self.gap)
        others = (fact for fact in self.facts if fact not in facts and own - wanted)
        tied = ((fact, _means(fact.term)) for fact in others)
        return [fact for fact, means in tied if means & wanted and means - wanted == own - wanted]

    def _all_facts(self) -> Iterator[Named]:
        guesser = guesses.Guesser(self.setting, self.written, self.gap, self.problem.signs)
        yield from self._checked(guesser.powers([]))
        yield from self._checked(guesser.guesses())
        first = list(self.facts)
        if cells := [fact for _, facts in self._checked(guesser.cells()) for fact in facts]:
            yield "monotonicity", cells
        yield from self._checked(guesser.further(first))
        yield from self._checked(guesser.powers(list(self.facts)))

    def _checked(self, found: Iterator[guesses.Guess]) -> Iterator[Named]:
        for name, rule in islice(found, MAX_GUESSES):
            facts = []
            with self._spending(GUESS):
                facts = [bounds.cleared(self.setting.region, fact) for fact in rule()]
                facts = [fact for fact in facts if fact not in self.facts]
            if facts:
                self.facts |= dict.fromkeys(facts, name)
                yield name, facts

    def _by_weights(self, region: Region, chosen: Sequence[Fact]) -> Sequence[str] | None:
        known = [*reversed(chosen), *map(Fact._make, region.known.items()), *region.tangled]
        parts = (x for term in (self.gap, *(fact.term for fact in known)) for x in term.walk())
        known += [Fact(x, t.OPAQUE[x.op]) for x in parts if is_moment(x) and r.is_closed(x)]
        known += [Fact(-term, frozenset(-sign for sign in signs)) for term, signs in known]
        facts = [f for f in dict.fromkeys(known) if f.signs <= NONNEGATIVE and r.is_unknown(f.term)]
        shown, used = list[Fact](), list[Fact]()
        goals = [self.gap, -self.gap][: 1 + (self.problem.signs == NULL)]
        with self._spending(GUESS):
            for goal in (each for x in goals for each in guesses.sizes_opened(x)):
                for each in weights.weights(region, goal, [fact.term for fact in facts]):
                    if found := bounds.combination(region, goal, facts, each):
                        shown += found
                        used += [fact for fact, w in zip(facts, each, strict=True) if w != ZERO]
                        break
        names = [self.facts[fact] for fact in used if fact in self.facts]
        return self._tried(names, shown) if shown else None

    @contextmanager
    def _spending(self, most: int) -> Iterator[None]:
        """A piece of guessing, which may fail. Raises only once all the work is spent."""
        work = self.setting.region.work
        work.left = most
        with attempting():
            yield
        work.left = self.left = self.left - (most - work.left)
        if self.left < 0 or (self.left < GUESSING - PATIENCE and self.is_hopeless()):
            raise Exhausted


def _is_quotient(setting: Setting, term: Term) -> bool:
    is_plain = not term.uses(*t.BINDERS) and r.is_unknown(term)
    return is_plain and r.is_unknown(setting.region.normal(term).denominator.term)


def _means(term: Term) -> set[Term]:
    return set(filter(is_moment, term.walk()))
