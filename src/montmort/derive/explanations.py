"""Words for why a step was checked, and for what might help one that was not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from sympy.core.function import AppliedUndef

from montmort.derive.judging import Decision
from montmort.derive.language.facts import Fact
from montmort.derive.language.statements import Statement
from montmort.derive.probability import explaining, proving
from montmort.derive.prover import goals
from montmort.derive.prover.goals import Goal
from montmort.derive.prover.problems import Problem
from montmort.derive.prover.region import Region

MAX_LEVELS, MAX_LINES = 4, 40

# By the name of the rule's function. A rule that is not here is called by that name.
WORDS = {
    "_by_value": "by ball arithmetic",
    "_by_factors": "by the sign of each factor",
    "_by_open_question": "by cases",
    "_by_cases": "by cases",
    "_by_contraposition": "since a condition of the domain fails wherever it does",
    "_by_enumeration": "by trying each integer",
    "_by_sine": "since it is an angle between -pi and pi, and its sine is 0",
    "_from_both_sides": "by bounding it on both sides",
    "by_roots": "since the polynomial has no root in the range",
    "by_bounds": "by the bounds on one of its parts",
    "by_discriminant": "by the discriminant of a quadratic",
    "by_one_logarithm": "by 1 - 1/u <= log(u) <= u - 1",
    "by_logarithms": "by taking logarithms",
    "by_squaring": "by raising both sides to a power",
    "by_a_fact": "by subtracting a known inequality",
    "by_an_equation": "by subtracting a known equation",
    "by_a_quadratic_condition": "by solving a quadratic condition",
    "by_boxes": "by ball arithmetic on boxes that cover the domain",
    "by_taylor_series": "by Taylor's theorem on intervals that cover the domain",
    "by_cutting": "by treating the ends of the range apart",
    "by_ordering": "by putting the variables in each order, which leaves no negative coefficient",
    "by_derivatives": "by its value at a point or an end, and the sign of a derivative",
    "by_differences": "by induction, from its first value and its differences",
    "at_an_inflection": "on each side of an inflection",
    "term_by_term": "term by term",
    "by_one_term": "since a sum of terms that are not negative is at least any one of them",
    "by_cauchy_schwarz": "by the Cauchy-Schwarz inequality",
    "by_a_line": "by Jensen's argument: each term lies on one side of a line",
    "by_naming": "by naming the data as variables",
    "by_one_variable_for_several": "by a change of variable",
    "by_one_binomial_term": "since one term of the binomial theorem is at most the whole",
    "by_a_multiplier": "by subtracting a multiple of a quadratic condition",
    "by_remainders": "by cases on a remainder",
    "by_certificate": "since both sides obey one recurrence, by a telescoping certificate",
    "by_swapping": "by exchanging the order of the sums",
    "by_enclosure": "by ball arithmetic, with a bound on each tail",
    "by_an_integral": "by comparing a sum of monotone terms with their integral",
    "by_a_longer_sum": "by weighting the terms, and extending the sum to one with a closed form",
}
_LAWS = {
    "the laws of powers and logarithms": ("exp", "log"),
    "the addition formulas": ("sin", "cos", "atan", "asin"),
    "the recurrences of factorials": ("factorial", "subfactorial", "binomial"),
    "the linearity and the closed forms of sums": ("sum", "series", "product"),
    "the values of integrals": ("integral",),
}
_ADVICE = {
    "is defined": "Add to `where` what makes it so",
    "exists": "Declare a range, a law or the moment",
    "the conditions of the lemma": "Add them to `where`, or give the lemma values with .at({...})",
    "Infinity": "A side must be finite; say that a sum or an integral diverges with tends_to",
    "has no rules for": "Write it in other functions, or cite what is known of it with by=cited",
    "limit on work": "Split the step into smaller ones",
    "satisfies `where`": "Check `where`, or solve its equations for a symbol",
    "a lemma that it rests on": "Mend that lemma first",
}


@dataclass
class Shown:
    """A goal that was met, the rule that met it, and the goals that were met on the way."""

    goal: Goal
    rule: str
    parts: list["Shown"] = field(default_factory=list)


def _trace(prove: Callable[[], object]) -> list[Shown]:
    open_: list[list[Shown]] = [[]]
    earlier: dict[tuple[Region, Fact], Shown] = {}

    def watch(goal: Goal, rule: str | None, attempt: Callable[[], bool]) -> bool:
        open_.append([])
        try:
            met = attempt()
        finally:
            parts = open_.pop()
        key = goal.region, Fact(goal.ratio.term, goal.signs)
        if met and rule:
            earlier[key] = Shown(goal, rule, parts)
        if met and key in earlier:
            open_[-1].append(earlier[key])
        return met

    token = goals.WATCHER.set(watch)
    try:
        prove()
    finally:
        goals.WATCHER.reset(token)
    return open_[0]


def _lines(
    problem: Problem, found: list[Shown], known: set[Fact], level: int, said: set[str]
) -> Iterator[str]:
    """`known` has the facts that go without saying."""
    for each in (each for each in found if not _is_obvious(each.goal)):
        term, facts = each.goal.ratio.term, each.goal.region.facts
        new = [fact for fact in facts if fact not in known and fact.term.free & term.free]
        claim, *where = problem.worded(Fact(term, each.goal.signs), *new)
        if term.op == "diverges":
            claim = f"{problem.shown(term.args[0])} converges"
        words = WORDS.get(each.rule, each.rule.strip("_").replace("_", " "))
        line = f"{claim}{' where ' * bool(where)}{' and '.join(where)}, {words}"
        parts = [part for part in each.parts if not _is_obvious(part.goal)]
        if each.rule == "_by_factors" and len(parts) == 1:  # Only a plain factor was taken out.
            yield from _lines(problem, parts, known, level, said)
        elif line not in said and level < MAX_LEVELS:
            said.add(line)
            yield "  " * level + line
            yield from _lines(problem, each.parts, {*known, *new}, level + 1, said)


def _is_obvious(goal: Goal) -> bool:
    ratio = goal.ratio
    linear = ratio.top.total_degree() < 2 and not any(atom.args for atom in ratio.atoms)
    return not goal.depth and (linear or len(ratio.monomials) == 1 or not ratio.term.free)


def explanation(statement: Statement, verdict: Decision, prove: Callable[[], object]) -> list[str]:
    """A proof is the same each time, so it is run again and watched."""
    lines = [f"since ${each}$" for each in verdict.conditions]
    if proving.is_needed(statement):
        return lines + explaining.explanation(statement, verdict.rules)
    problem = Problem(statement)
    if statement.variable and not lines:
        lines.append("by the leading term of its series, whose remainder is bounded")
    elif not statement.variable:
        laws = [law for law, ops in _LAWS.items() if (problem.left - problem.right).uses(*ops)]
        lines.append(
            f"Both sides are defined, and are simplified by {', '.join(['algebra', *laws])}."
        )
    domain = {fact for case in problem.cases for fact in case}
    found = list(_lines(problem, _trace(prove), domain, 0, set()))
    return lines + found[:MAX_LINES] + ["and so on"] * (len(found) > MAX_LINES)


def advice(statement: Statement, leftover: str) -> str:
    for sign, words in _ADVICE.items():
        if sign in leftover:
            return words
    applied = statement.lhs.atoms(AppliedUndef) | statement.rhs.atoms(AppliedUndef)
    if names := sorted({each.name for each in applied if hasattr(each, "meaning")}):
        return f"Nothing is known of {' or '.join(names)} but the lemmas in using="
    if statement.variable:
        return "A rule such as by=squeeze(...) or by=continuity(...) may help"
    if proving.is_needed(statement):
        return "No counterexample was found; a step in between, or a lemma, may help"
    counted = [x for x in statement.symbols if x.is_integer]
    rule = f"induction({counted[-1]})" if counted else "cases(...)"
    return f"No counterexample was found; a step in between, a lemma or by={rule} may help"
