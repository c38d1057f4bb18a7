"""Values for the opaque functions at a point: a quantity's true ones, or any, for data."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy as sp
from flint import arb, fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.facts import NULL, Fact
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Expr, to_sympy
from montmort.derive.prover.points import Sample, arbitrary
from montmort.derive.prover.problems import Problem
from montmort.derive.prover.region import Region
from montmort.errors import InvalidArgument, LimitExceeded, NotRational
from montmort.parameters import shown
from montmort.real import Real

SHORT_DATA, LONG_DATA = 5, 60
LARGEST_REAL = 100
MAX_CALLS = 400

_ASSUMPTIONS = ("positive", "negative", "zero", "integer", "rational", "even", "prime")


class Model:
    """A step is about all data, but one particular quantity. A cited Function is one of those."""

    def __init__(self, problem: Problem, cited: bool) -> None:
        self.heads = problem.translator.functions
        self.meanings = {
            name: head.meaning for name, head in self.heads.items() if hasattr(head, "meaning")
        }
        self.data = {
            name
            for name, head in self.heads.items()
            if name not in self.meanings and (isinstance(head, sp.IndexedBase) or not cited)
        }
        self.has_values = bool(self.data) or any(each.value for each in self.meanings.values())
        self.answers: dict[Term, balls.Value] = {}

    def __call__(self, point: Sample, applied: Term) -> balls.Value:
        name = applied.label
        if name in self.data:
            return arbitrary(point, applied)
        if applied not in self.answers and name in self.meanings and len(self.answers) < MAX_CALLS:
            self.answers[applied] = self._ask(applied)
        if self.answers.get(applied) is None:
            raise KeyError(applied)
        return self.answers[applied]

    def _ask(self, applied: Term) -> balls.Value:
        oracle = self.meanings[applied.label].value
        try:
            answer = oracle and oracle(*map(_argument, applied.args))
            if answer is None:
                return None
        except (InvalidArgument, LimitExceeded, ArithmeticError):
            return None
        if isinstance(answer, float):  # It has been rounded, perhaps many times.
            return arb(answer, 1e-9 * abs(answer) + 1e-12)
        try:
            number = Real(answer)
        except (InvalidArgument, TypeError) as error:
            said = f"value= gave {shown(answer)} for {self.named(applied)}, which is not a number"
            raise InvalidArgument(said) from error
        with suppress(NotRational, LimitExceeded):
            return fmpq(*number.fraction().as_integer_ratio())
        with suppress(LimitExceeded, ArithmeticError):
            return number.ball(balls.BITS)
        return None

    def named(self, applied: Term) -> Expr:
        head, args = self.heads[applied.label], [to_sympy(arg, {}) for arg in applied.args]
        return head[args] if isinstance(head, sp.IndexedBase) else head(*args)

    def values(self, point: Sample) -> dict[Expr, Expr]:
        places = sorted((x for x in point if x.args), key=lambda x: (x.label, x))
        return {self.named(x): to_sympy(t.term(point[x]), {}) for x in places}

    def is_as_assumed(self, point: Sample) -> bool:
        return all(
            getattr(term, f"is_{key}") in (None, getattr(value, f"is_{key}"))
            for term, value in self.values(point).items()
            for key in _ASSUMPTIONS
        )

    def near(self, region: Region, variables: frozenset[Term], length: int) -> Region:
        """The part of the region where sequences are short, and an enumeration can finish."""
        sizes = [meaning.up_to for meaning in self.meanings.values() if meaning.value]
        for x in sorted(variables):
            size = min(sizes, default=length) if x.op == "integer" else LARGEST_REAL
            for side, bounds in zip((1, -1), region.limits_of(x), strict=True):
                edges = [
                    side * b.value.label + min(length - 1, 2)
                    for b in bounds
                    if b.value.op == "number"
                ]
                region = region.assuming(Fact(max([size, *edges]) - side * x, frozenset([0, 1])))
        return region


def _argument(arg: Term) -> Any:
    if arg.op != "number":
        return Real(to_sympy(arg, {}))
    return Fraction(int(arg.label.p), int(arg.label.q)) if arg.whole is None else arg.whole


def fitted(point: Sample, facts: Sequence[Fact]) -> Sample:
    """The point, moved to meet equations such as sum(p[i]) = 1, which chance would not."""
    for equation in (fact.term for fact in facts if fact.signs == NULL):
        with suppress(balls.Unknown):
            miss = balls.evaluate(equation, point, terms=100)
            if isinstance(miss, fmpq) and miss != 0:
                point = next(_solutions(point, equation, miss), point)
    return point


def _solutions(point: Sample, equation: Term, miss: fmpq) -> Iterator[Sample]:
    """Along a line, by the secant, which is exact if the equation is linear along it."""
    names = sorted({part.label for part in equation.walk() if part.op in t.OPAQUE})
    sequences = [{x: v for x, v in point.items() if x.args and x.label == name} for name in names]
    single = [x for x in sorted(point) if x.op == "real" or (x.args and x.label in names)]
    lines = [*(sequences if point.seed % 2 else ()), *({x: fmpq(1)} for x in single[::-1])]
    for line in lines:

        def moved(step: fmpq, line: dict[Term, fmpq] = line) -> Sample:
            return point.changed({x: point[x] + step * v for x, v in line.items()})

        with suppress(balls.Unknown):
            slope = balls.evaluate(equation, moved(fmpq(1)), terms=100) - miss
            if isinstance(slope, fmpq) and slope != 0:
                found = moved(-miss / slope)
                if balls.evaluate(equation, found, terms=100) == 0:
                    yield found
