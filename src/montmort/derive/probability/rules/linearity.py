"""Linearity of expectation: a body is multiplied out, and each product goes to `products`."""

from collections.abc import Sequence
from functools import partial

from montmort.derive.language import terms as t
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import ANY, NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Fact, Signs
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard
from montmort.derive.language.work import Obstacle
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules import existence, outcomes, totals
from montmort.derive.probability.rules.model import Model
from montmort.derive.probability.rules.moments import is_moment, moment
from montmort.derive.probability.rules.outcomes import Outcome
from montmort.derive.probability.rules.products import NoMean, Products
from montmort.derive.prover.region import Region

MAX_POWER = 8
Factors = Sequence[Term]
Events = tuple[Fact, ...]


class Undefined(Obstacle):
    """This part of a step was not shown to be defined."""

    def __init__(self, part: Term) -> None:
        self.part = part


class Expectations:
    """If `explicit`, a known law is summed over. If not, it gives only its moments, and the short
    formulas for members of a family, so that the inequalities can still see each tail."""

    def __init__(self, model: Model, explicit: bool) -> None:
        self.model, self.products = model, Products(model, self.mean, explicit)
        self._found: dict[object, Term] = {}
        self._normal: set[Term] = set()
        # Whether only `where` says that some mean exists, which its closed form may not show.
        self.is_on_trust = False

    def removed(self, term: Term, region: Region, granted: bool = False) -> Term:
        """The term, with each expectation shown to exist and written in the prover's language.

        `granted` says that the term is from `where`, which holds only where it is defined.
        """
        if not r.has_means(term):
            return term
        if region.empty:
            return ZERO
        if term.op == "expect":
            return self._expect(self.removed(term.args[0], region, granted), region, granted)
        if term.op == "switch" and not r.is_random(term.args[0]):
            test = self.removed(term.args[0], region, granted)
            cases = t.switch(test, *term.args[1:])
            return 0 * test + totals.by_cases(region, cases, lambda on, x: self.removed(x, on))
        if term.op in t.BINDERS:
            return self._under_index(term, region)
        if term.op == "slope":
            return self._slope(self.removed(term.args[0], region), term.args[1], region)
        granted &= term.op != "switch"
        return t.rebuild(term, [self.removed(arg, region, granted) for arg in term.args])

    def _slope(self, value: Term, x: Term, region: Region) -> Term:
        """The closed form holds near each point if only strict linear conditions limit x."""
        limits = [fact for fact in region.facts if x in fact.term.free]
        is_open = all(0 not in signs and totals.degree_in(f, x) == 1 for f, signs in limits)
        is_free = x.op == "real" and x not in self.model.parameters
        if not (is_open and is_free) or any(map(is_moment, value.walk())):
            raise TooHard(
                "a mean has a derivative here only if it has a closed form on an open interval"
            )
        return t.guarded(differentiate(value, x) + 0 * value, value)

    def _under_index(self, term: Term, region: Region) -> Term:
        ends = [self.removed(end, region) for end in term.args[2:]]
        if any(map(r.is_random, ends)):
            raise TooHard("an index, or the end of a sum, cannot be random")
        k, body, inside = region.opened(Term(term.op, *term.args[:2], *ends))
        if term.op == "integral" and ends[1:] and not region.holds(ends[1] - ends[0], NONNEGATIVE):
            inside = region  # It may run backwards.
        body = self.removed(body, inside)
        binder = t.bind(term.op, k, body, *ends, label=term.label)
        is_plain = term.op in ("sum", "product") and not r.is_random(binder)
        if not (is_plain and region.is_defined(binder, 2)):
            return binder
        if term.op == "product":
            return totals.multiplied(region, k, body, binder)
        return totals.total(region, k, body, (ends[0], ends[1]))

    def _expect(self, body: Term, region: Region, granted: bool) -> Term:
        if (body, region) not in self._found:
            if doubt := outcomes.doubtful(self.model, region, body):
                raise Undefined(doubt)
            if granted:
                try:
                    self._expect(body, region, False)
                except Undefined:
                    self.is_on_trust = True
                self._found.pop((body, region), None)
                self.model.integrable.add(body)
            try:
                value = self.mean([r.tidied(body)], region)
            except NoMean:  # The whole may have a mean, though one of its parts has none.
                value = None
            if value is None or not region.is_defined(value, 2):
                if not existence.exists(self.model, region, body):
                    raise Undefined(r.expect(body))
                value = moment(self.model, body)
                if not region.is_defined(value, 2):
                    raise Undefined(value)
            self._found[body, region] = value
        return self._found[body, region]

    def mean(self, factors: Factors, region: Region, events: Events = ()) -> Term:
        """The mean of the product of these factors and of the indicators of these events."""
        scale = t.mul(*(each for each in factors if not r.is_random(each)))
        if region.empty or ZERO in factors:
            return ZERO
        random = tuple(sorted(filter(r.is_random, factors)))
        if (key := (random, events, region)) not in self._found:
            region.work.spend(2)
            self._found[key] = self._expanded(random, region, events)
        return totals.scaled(scale, self._found[key])

    def _expanded(self, factors: Factors, region: Region, events: Events) -> Term:
        for i, factor in enumerate(factors):
            rest = [*factors[:i], *factors[i + 1 :]]
            if parts := self._factors_of(factor, region):
                return self.mean([*parts, *rest], region, events)
            if factor.op == "abs" and factor in rest:
                rest.remove(factor)
                return self.mean([*factor.args, *factor.args, *rest], region, events)
            self.model.used += ["linearity"] * (factor.op in ("add", "sum"))
            if factor.op == "add":
                return t.add(*(self.mean([arg, *rest], region, events) for arg in factor.args))
            if factor.op == "sum":
                k = region.fresh(*factors, *(fact.term for fact in events), integer=True)
                first, last = factor.args[2:]
                inside = totals.within(region, k, first, last)
                each = self.mean([t.body_at(factor, k), *rest], inside, events)
                return totals.total(region, k, each, (first, last))
            if factor.op == "switch" and (value := self._cases(factor, rest, region, events)):
                return value
        for test, signs in events:  # Where X = c, put c for X.
            form = r.linear(test)
            x, level = max(form, key=r.is_random), -form.get(ONE, ZERO)
            is_level = signs == NULL and form.keys() <= {x, ONE} and form[x] == ONE
            if is_level and r.is_member(x) and x in factors:
                return self.mean([level if f == x else f for f in factors], region, events)
        return self.products.mean([*factors, *self._needed(events, region)], region)

    def _factors_of(self, factor: Term, region: Region) -> Factors:
        """Simpler terms with this product, if there are any."""
        u = factor.args[0] if factor.args else ONE
        times = factor.args[1].whole if factor.op == "pow" else None
        if factor.op == "mul":
            return factor.args
        if factor.op == "guarded":
            return [u]
        if times is not None and 0 <= times <= MAX_POWER:
            return [*[u] * times, ONE]
        if factor.op == "pow" and not r.is_random(u) and region.holds(u, POSITIVE):
            return [t.exp(factor.args[1] * t.log(u))]
        if factor.op == "exp":
            parts = [t.exp(c * part) for part, c in r.linear(u).items()]
            if parts != [factor]:
                return parts
        if factor.op in ("add", "sum", "product") or r.is_member(factor):
            return ()
        if factor == r.has_sign(u, POSITIVE) and (events := r.joined(u)):
            self.model.used += ["inclusion and exclusion"] * (u.op == "add")
            return events if u.op == "mul" else [1 - t.mul(*(1 - each for each in events))]
        if lifted := _two_sided(factor, region) or _solved(factor, region) or _lifted(factor):
            return [lifted]
        if factor.op not in ("switch", "exp") and factor not in self._normal:
            outcome = Outcome(self.model, region, factor)
            normal = outcome.back(outcome.region.normal(outcome.of(factor)).term)
            self._normal |= {factor, *normal.walk()}
            return [normal] if normal != factor else ()
        return ()

    def _cases(self, switch: Term, rest: Factors, region: Region, events: Events) -> Term | None:
        """One branch, plus the change to each other branch times the indicator of its case."""
        test, *branches = switch.args
        if not r.is_random(test):
            return totals.by_cases(region, switch, lambda on, x: self.mean([x, *rest], on, events))
        side, test = outcomes.oriented(self.model, region, test)
        if not r.is_random(test):
            return self.mean([t.switch(side * test, *branches), *rest], region, events)
        values = {}
        for sign in sorted(outcomes.possible(self.model, region, test, events)):
            given = (*events, Fact(test, frozenset([sign])))
            values[sign] = totals.settled(
                branches[1 + side * sign], partial(self._signs, region, given)
            )
            if outcomes.doubtful(self.model, region, values[sign]):
                return None
        if not values:
            return ZERO
        usual = values[next(sign for sign in (-1, 1, 0) if sign in values)]
        parts = [self.mean([usual, *rest], region, events)]
        for sign, value in values.items():
            if value != usual:
                given = tuple(sorted({*events, Fact(test, frozenset([sign]))}, key=_order))
                parts.append(self.mean([value - usual, *rest], region, given))
        return t.add(*parts)

    def _signs(self, region: Region, events: Events, test: Term) -> Signs:
        if not r.is_random(test):
            return region.signs(test)
        if outcomes.doubtful(self.model, region, test) or _lifted(r.has_sign(test, NULL)):
            return ANY
        side, test = outcomes.oriented(self.model, region, test)
        return frozenset(
            side * sign for sign in outcomes.possible(self.model, region, test, events)
        )

    def _needed(self, events: Events, region: Region) -> list[Term]:
        """The indicators of those events that the others do not imply."""
        kept = list(events)
        for event in events if len(events) > 1 else ():
            others = [each for each in kept if each != event]
            if outcomes.possible(self.model, region, event.term, others) <= event.signs:
                kept = others
        return [r.has_sign(*event) for event in kept]


def _order(fact: Fact) -> tuple[Term, int]:
    return fact.term, min(fact.signs)


def _two_sided(term: Term, region: Region) -> Term | None:
    """For c > 0, c|u| + v is the larger of cu + v and -cu + v. So it has the larger sign."""
    for part, c in r.linear(term.args[0]).items() if term.op == "switch" else ():
        if part.op == "abs" and region.signs(c) in (POSITIVE, NEGATIVE):
            side, u = min(region.signs(c)), part.args[0]
            rest = t.add(*(d * x for x, d in r.linear(term.args[0]).items() if x != part))
            low, zero, high = term.args[1:][::side]
            first, second = (side * (c * each + rest) for each in (u, -u))
            below, level = (t.switch(second, each, zero, high) for each in (low, zero))
            return t.switch(first, below, level, high)
    return None


def _solved(term: Term, region: Region) -> Term | None:
    """A test of exp(u), log(u), u² or a root of u against a number, as a test of u or |u|."""
    parts = r.linear(term.args[0]) if term.op == "switch" else {}
    fixed = parts.pop(ONE, ZERO)
    for f, c in parts.items() if len(parts) == 1 else ():
        if f.op in ("exp", "log", "pow") and region.signs(c) in (POSITIVE, NEGATIVE):
            level, side = -fixed / c, min(region.signs(c))
            if f == f.args[0] ** 2 and region.holds(level, POSITIVE):
                return t.switch(side * (t.absolute(f.args[0]) - level**t.HALF), *term.args[1:])
            is_root = f.op == "pow" and f.args[1].op == "number" and 0 < f.args[1].label < 1
            if f.op == "log" or ((is_root or f.op == "exp") and region.holds(level, POSITIVE)):
                inverse = t.exp if f.op == "log" else t.log
                at = level ** (1 / f.args[1]) if is_root else inverse(level)
                return t.switch(side * (f.args[0] - at), *term.args[1:])
    return None


def _lifted(term: Term) -> Term | None:
    """f(switch(u, a, b, c)) as switch(u, f(a), f(b), f(c)). In a test, |u| is a switch too."""
    in_test = term.op == "switch"
    parts = list(term.args[:1] if in_test else term.args)
    while parts:
        part = parts.pop()
        if not r.is_random(part) or part.op in t.BINDERS:
            continue
        u = part.args[0] if part.args else part
        if part.op == "switch" or (in_test and part.op == "abs"):
            branches = part.args[1:] if part.op == "switch" else (-u, ZERO, u)
            return t.switch(u, *(t.replace(term, {part: each}) for each in branches))
        parts += part.args
    return None
