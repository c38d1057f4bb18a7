"""The value of an integral, and whether it converges.

An integral has two ends, a lower end only (it runs to infinity), or none (the whole line). It is
defined if finitely many points cut its range into open pieces, on each of which the integrand is
continuous and the improper Riemann integral converges at both ends. A principal value is not.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from montmort.derive.analysis import gamma_and_beta
from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.series import OpenSign
from montmort.derive.guess import antiderivatives, densities
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import differentiate, is_continuous
from montmort.derive.language.facts import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Fact,
    within,
)
from montmort.derive.language.terms import ZERO, Term, TooHard
from montmort.derive.language.work import Exhausted


def ends_of(integral: Term) -> tuple[Term, Term]:
    low, high = (*integral.args[2:], *t.INFINITIES[len(integral.args) - 2 :])
    return low, high


def interior(x: Term, ends: tuple[Term, Term], region: Context) -> Context:
    facts = within(x, ends, POSITIVE)
    return region.assuming(*(fact for fact in facts if not fact.term.uses("infinity")))


def approach(end: Term, side: int, far: Term) -> tuple[Term, Term]:
    """A path to the end, from above or below, as `far` goes to infinity; and the path's speed."""
    return (-side * far, t.ONE) if end in t.INFINITIES else (end + side / far, far**-2)


def value_at(f: Term, x: Term, end: Term, side: int, region: Context) -> Term:
    """The limit of f(x) at the end, from above or below. It may be infinite."""
    there = t.substitute(f, {x: end})
    if end not in t.INFINITIES and is_continuous(f, x) and region.is_defined(there):
        return there
    far = region.fresh(f, end)
    return limits.limit(t.substitute(f, {x: approach(end, side, far)[0]}), far, region)


def values_at_ends(f: Term, x: Term, ends: tuple[Term, Term], region: Context) -> list[Term]:
    return [value_at(f, x, ends[0], 1, region), value_at(f, x, ends[1], -1, region)]


def suspects(f: Term) -> Iterator[Term]:
    """Parts at whose zeros `f` may have a kink, a jump or a pole."""
    for part in f.walk():
        smooth = part.op == "pow" and (part.args[1].whole or -1) > 0
        if part.op in ("abs", "switch", "log", "pow") and not smooth:
            yield from [part.args[0]] if part.free <= f.free else []


class Integration:
    """`equal` is a simpler term, or None. The integral is defined where that term is, and they are
    equal where the integral is defined. `questions` are signs that would take it further."""

    def __init__(self, integral: Term, region: Context) -> None:
        self.integral, self.region, self.ends = integral, region, integral.args[2:]
        self.x = x = region.fresh(integral)
        self.body, self.inside = t.body_at(integral, x), interior(x, ends_of(integral), region)
        self.questions: list[Term] = []
        self.integrand: Term | None = None  # Set once it is known to be continuous inside.
        self.equal: Term | None = None

    @classmethod
    def of(cls, integral: Term, region: Context) -> "Integration":
        if (found := region.worked_out.get(integral)) is None:
            # Stored first, so that its value never rests on itself.
            found = region.worked_out[integral] = cls(integral, region)
            try:
                with suppress(TooHard):
                    found.equal = found._oriented() if found.ends[1:] else found._forwards()
            except Exhausted:  # A later attempt may have more work to spend.
                del region.worked_out[integral]
                raise
        return found

    def _over(self, *ends: Term, body: Term | None = None) -> Term:
        return t.bind("integral", self.x, body or self.body, *ends)

    def _oriented(self) -> Term | None:
        low, high = self.ends
        signs = self.region.signs(high - low, 1)
        if signs == POSITIVE:
            return self._forwards()
        if len(signs) == 1:
            return -self._over(high, low) if signs == NEGATIVE else ZERO
        # One formula often serves for every order of the ends.
        cases = [self.region.assuming(Fact(high - low, frozenset([s]))) for s in sorted(signs)]
        cases = [case for case in cases if not case.empty]
        self.questions.append(high - low)
        if not all(case.is_defined(self.integral, 1) for case in cases):
            return None
        for found in (case.normal(self.integral).term for case in cases[::-1]):
            if not found.uses("integral") and all(
                case.is_defined(found) and case.holds(found - self.integral, NULL) for case in cases
            ):
                return found
        return None

    def _forwards(self) -> Term | None:
        x, (ratio, questions) = self.x, self.inside.form(self.body)
        self.questions += [each for each in questions if x not in each.free]
        kinks = [each for each in questions if x in each.free]
        defined = self.inside.is_defined(self.body, 2)
        if (kinks or not defined) and (cut := self._cut([*kinks, *suspects(self.body)])):
            return cut
        if not defined:
            return None
        for u in filter(self.inside.is_defined, kinks):  # A longer search may find one sign.
            self.inside = self.inside.assuming(Fact(u, self.inside.signs(u, 2)))
            ratio = self.inside.normal(ratio.term)
        if not is_continuous(ratio.term, x):
            return None
        self.integrand = ratio.term
        if found := gamma_and_beta.value(self.integral, self.region, self.questions):
            return found
        if not self.ends:
            centre = densities.centre(ratio, x, self.region)
            return self._cut_at(centre if self.region.is_defined(centre) else ZERO)
        guess = antiderivatives.antiderivative(ratio, x, self.inside)
        return guess and self._by_antiderivative(guess)

    def _cut(self, tests: list[Term]) -> Term | None:
        """At a zero of one of the tests, which must lie in the range."""
        for test in dict.fromkeys(tests):
            if self.x not in test.free:
                self.questions.append(test)
                continue
            for point in self.region.roots(test, self.x, approximate=True):
                rounded = point.op == "number" and point.label.height_bits() > 200
                if rounded or self.x in point.free or not self.region.is_defined(point):
                    self.questions += suspects(point)
                    continue
                gaps = [gap for gap, _ in within(point, self.ends)]
                signs = [self.region.signs(gap, 1) for gap in gaps]
                if all(each <= NONNEGATIVE and each != NULL for each in signs):
                    return self._cut_at(point)
                if all(1 in each for each in signs):
                    self.questions += (g for g, s in zip(gaps, signs, strict=True) if s >= NONZERO)
        return None

    def _cut_at(self, point: Term) -> Term:
        if self.ends:
            return self._over(self.ends[0], point) + self._over(point, *self.ends[1:])
        mirrored = t.substitute(self.body, {self.x: -self.x})
        return self._over(-point, body=mirrored) + self._over(point)

    def _by_antiderivative(self, primitive: Term) -> Term | None:
        """The fundamental theorem of calculus, on the open range, with limits at its ends."""
        x, inside = self.x, self.inside
        slope = differentiate(primitive, x)
        if not inside.is_defined(primitive + slope, 2):  # So it has no jump.
            return self._cut([*suspects(primitive)])
        if not (self.integrand and inside.holds(slope - self.integrand, NULL, 1)):
            return None
        try:
            low, high = values_at_ends(primitive, x, ends_of(self.integral), self.region)
        except OpenSign as unsettled:
            self.questions.append(unsettled.question)
            return None
        return None if (high - low).uses("infinity") else high - low

    @cached_property
    def converges(self) -> bool:
        if self.equal:
            return self.region.is_defined(self.equal, 1)
        try:
            return all(map(self._converges_at, ends_of(self.integral), (1, -1)))
        except OpenSign as unsettled:
            self.questions.append(unsettled.question)
            return False

    def _converges_at(self, end: Term, side: int) -> bool:
        """The integrand is continuous up to the end, or small enough on the way there."""
        if not (f := self.integrand):
            return False
        if end not in t.INFINITIES and self.region.is_defined(t.substitute(f, {self.x: end})):
            return True
        far = self.region.fresh(f, self.integral)
        path, speed = approach(end, side, far)
        return limits.is_summable(t.substitute(f, {self.x: path}) * speed, far, self.region)

    @cached_property
    def standard(self) -> tuple[Term, Term]:
        """The integral as a constant times one that is written in a standard way."""
        ends = [self.region.normal(end).term for end in self.ends]
        if not self.integrand:
            return t.ONE, self._over(*ends)
        number, factors = self.inside.normal(self.integrand).factored
        fixed = [(f.term, times) for f, times in factors if self.x not in f.term.free]
        scale = t.mul(number or 1, *(f**n for f, n in fixed if self.region.holds(f, NONZERO)))
        return scale, self._over(*ends, body=self.inside.normal(self.integrand / scale).term)
