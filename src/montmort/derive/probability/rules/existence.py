"""Whether an expectation exists.

A term has *growth* g if the expectation of its size to the power 1/g is finite. So a variable with
a mean has growth 1, one with a variance 1/2, and a bounded one 0. By Hölder's inequality the
growths of a product add, and an expectation exists if the growth is at most 1.
"""

from fractions import Fraction
from typing import NamedTuple

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, POSITIVE
from montmort.derive.language.terms import ONE, Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import outcomes
from montmort.derive.probability.rules.model import Model
from montmort.derive.prover.region import Region

MAX_MOMENT = 8


class Growth(NamedTuple):
    """With `slack` 1, anything above `rate` will do; with -1, something below it does."""

    rate: Fraction
    slack: int = 0


BOUNDED, LIGHT = Growth(Fraction(0)), Growth(Fraction(0), 1)
INTEGRABLE, UNKNOWN = Growth(Fraction(1)), Growth(Fraction(10**9))


def exists(model: Model, region: Region, term: Term) -> bool:
    """For a term that is defined at every outcome."""
    return _Analysis(model, region).growth(term) <= INTEGRABLE


def _product(parts: list[Growth]) -> Growth:
    slacks = {part.slack for part in parts}
    return Growth(
        sum((part.rate for part in parts), Fraction(0)), -1 if -1 in slacks else max(slacks)
    )


def _power(base: Growth, exponent: Fraction) -> Growth:
    if base >= UNKNOWN or not exponent:
        return UNKNOWN if exponent else BOUNDED
    return Growth(base.rate * exponent, base.slack)


class _Analysis:
    def __init__(self, model: Model, region: Region) -> None:
        self.model, self.region = model, region

    def growth(self, term: Term) -> Growth:
        if not r.is_random(term) or all(self.model.of(x).shape.is_finite for x in r.members(term)):
            return BOUNDED
        found = min([self._by_form(term), *self._assumed(term)])
        if found > INTEGRABLE and self._end(term, 1) and self._end(term, -1):
            return BOUNDED
        return min(found, UNKNOWN)

    def _end(self, term: Term, side: int) -> Term | None:
        return outcomes.bound(self.model, self.region, term, side)

    def _assumed(self, term: Term) -> list[Growth]:
        """If `where` speaks of the mean of |aX + b|^d, then X has growth 1/d."""
        found = []
        for known in self.model.integrable:
            base, times = known.args if known.op == "pow" else (known, ONE)
            parts = r.linear(base.args[0] if base.op == "abs" else base)
            is_affine = parts.keys() - {ONE} == {term} and 0 not in self.region.signs(parts[term])
            if is_affine and (times.whole or 0) > 0:
                found.append(Growth(Fraction(1, times.whole)))
            found += [INTEGRABLE] if known == term else []
        return found

    def _by_form(self, term: Term) -> Growth:
        if r.is_member(term):
            return self._member(term)
        u = term.args[0]
        match term.op:
            case "add" | "abs" | "floor":
                return max(map(self.growth, term.args))
            case "guarded":
                return self.growth(u)
            case "switch":
                return max(map(self.growth, term.args[1:]))
            case "mul":
                return _product([self.growth(arg) for arg in term.args])
            case "sum" | "product":
                _, body, inside = self.region.opened(outcomes.summed(term))
                each = BOUNDED if inside.empty else _Analysis(self.model, inside).growth(body)
                return each if term.op == "sum" or each <= LIGHT else UNKNOWN
            case "sin" | "cos" | "atan" | "asin" | "erf":
                return BOUNDED
            case "exp":
                return self._exponential(u)
            case "log" if self._is_clear_of_zero(u):
                return min(each, LIGHT) if (each := self.growth(u)) < UNKNOWN else UNKNOWN
            case "pow":
                return self._power(*term.args)
        return UNKNOWN

    def _member(self, member: Term) -> Growth:
        shape = self.model.of(member).shape
        if shape.low and shape.high:
            return BOUNDED
        if shape.heaviness:
            orders = range(MAX_MOMENT, 0, -1)
            most = next((k for k in orders if self.region.holds(shape.heaviness - k, POSITIVE)), 0)
            return Growth(Fraction(1, most), -1) if most else UNKNOWN
        if shape.has_law:
            return LIGHT
        return Growth(Fraction(1, 2)) if shape.variance else INTEGRABLE if shape.mean else UNKNOWN

    def _is_clear_of_zero(self, u: Term) -> bool:
        ends = ((side, self._end(u, side)) for side in (1, -1))
        return any(end and self.region.holds(side * end, POSITIVE, 1) for side, end in ends)

    def _power(self, base: Term, exponent: Term) -> Growth:
        if exponent.op == "number" and exponent.label >= 0:
            return _power(self.growth(base), Fraction(int(exponent.label.p), int(exponent.label.q)))
        if not r.is_random(exponent):
            rising = self.growth(base) if self.growth(base) <= LIGHT else UNKNOWN
            falling = BOUNDED if self._is_clear_of_zero(base) else UNKNOWN
            signs = self.region.signs(exponent)
            return max(rising if 1 in signs else BOUNDED, falling if -1 in signs else BOUNDED)
        if not r.is_random(base) and self.region.holds(base, POSITIVE):
            return self._exponential(exponent * t.log(base))
        if not r.is_random(base) and outcomes.holds(self.model, self.region, exponent, NONNEGATIVE):
            small = self.region.holds(1 - base**2, NONNEGATIVE, 1)
            return BOUNDED if small else self._exponential(exponent * t.log(1 + t.absolute(base)))
        return UNKNOWN

    def _exponential(self, u: Term) -> Growth:
        """The growth of exp(u)."""
        if self.growth(u) == BOUNDED or self._end(u, -1):
            return BOUNDED
        parts = r.linear(u)
        if len(parts) > 1:
            return _product([self._exponential(c * part) for part, c in parts.items()])
        ((part, c),) = parts.items()
        if self._is_mild(part):
            return LIGHT
        shape = self.model.of(part).shape if r.is_member(part) else None
        # Since `converges` is continuous, exp(cX) then has a moment of order just above 1.
        if shape and shape.generating and self.region.holds(shape.converges(c), POSITIVE, 1):
            return Growth(Fraction(1), -1)
        return UNKNOWN

    def _is_mild(self, u: Term) -> bool:
        """Whether exp(c|u|) has a mean for every c."""
        if r.is_member(u) and (shape := self.model.of(u).shape).generating:
            return shape.converges(u) == ONE or self.growth(u) == BOUNDED
        if u.op == "sum" and r.is_random(u):
            _, body, inside = self.region.opened(u)
            return _Analysis(self.model, inside)._is_mild(body)
        unbounded = [
            arg for arg in u.args if u.op in ("add", "abs", "mul") and self.growth(arg) > BOUNDED
        ]
        if u.op in ("add", "abs") or (u.op == "mul" and len(unbounded) <= 1):
            return all(map(self._is_mild, unbounded))
        return self.growth(u) == BOUNDED
