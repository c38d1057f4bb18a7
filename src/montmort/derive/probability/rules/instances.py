"""A lemma about some random variables, applied to others once they meet its hypotheses."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from montmort.derive.language import terms as t
from montmort.derive.language.facts import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact, Signs
from montmort.derive.language.quantifiers import Quantifier
from montmort.derive.language.terms import ONE, Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.reading import declarations
from montmort.derive.probability.rules import outcomes, totals
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.model import LAST_INDEX, Declared, Reach
from montmort.derive.probability.rules.settings import Setting, require_counts, shows
from montmort.derive.prover.problems import SIGNS, Premise, Unproved
from montmort.derive.prover.region import Region

_INDICES = [sp.Dummy(name, integer=True) for name in "ij"]
_ANY_MEMBER = [t.variable(f"#any {name}", integer=True) for name in "ij"]


def applied(setting: Setting, premise: Premise) -> Premise | None:
    """The lemma with no random variable. One about every outcome goes into the setting instead."""
    instance, statement = _Instance(setting, premise), premise.statement
    sides = [side and instance.put(side) for side in instance.lemma.sides]
    is_sure, span = any(side and r.is_random(side) for side in sides), instance.span()
    if is_sure and (span or statement.variable):
        raise Unproved(f"the lemma {statement} can be used at every outcome")
    conditions = instance.conditions(span, at_once=is_sure or bool(span))
    instance.require_hypotheses(instance.region(span).given(conditions))
    if is_sure and sides[0] and sides[1]:
        setting.take_as_sure(Fact(sides[1] - sides[0], SIGNS[statement.relation]))
        return None
    if span:
        sides = [side and t.bind("sum", span[0], side, *span[1:]) for side in sides]
        statement = replace(statement, relation="=" if statement.relation == "=" else "<=")
    setting.mentioned += filter(None, sides)
    there = setting.region.given(conditions)
    lhs, rhs = (
        setting.carried(setting.means.removed(side, there), shown) if side else shown
        for side, shown in zip(sides, (statement.lhs, statement.rhs), strict=True)
    )
    # Its hypotheses were shown only on the step's domain, and for these values of the parameters
    # that `where` ties to the variables. An induction, or a guess at values, may leave both.
    tied = sorted(setting.model.parameters)
    pinned = [Fact(Term("function", *tied, label="as in where"), POSITIVE)] if tied else []
    setting.learn(pinned)
    where = setting.known([*setting.domain, *conditions, *pinned], sp.Tuple(*statement.where))
    variable = premise.values.get(statement.variable, statement.variable)
    plain = replace(statement, lhs=lhs, rhs=rhs, where=(where,), variable=variable)
    return Premise(plain, {}, premise.cited)


class _Instance:
    def __init__(self, setting: Setting, premise: Premise) -> None:
        self.setting, self.model, self.premise = setting, setting.model, premise
        self.lemma = Hypotheses(premise.statement, setting.reader.functions)
        reader, values = setting.reader, premise.values
        for each in declarations(*values.values()):
            self._require(each in setting.given.declarations, f"{each.name} is in the step")
        numbers = {x: reader.term(values.get(s, s)) for s, x in self.lemma.reader.symbols.items()}
        self.numbers = {x: value for x, value in numbers.items() if x != value}
        is_fixed = not any(map(r.is_random, self.numbers.values()))
        self._require(is_fixed or not self.lemma.declared, "the parameters are not random")
        has_slope = any(side and side.uses("slope") for side in self.lemma.sides)
        self._require(not (has_slope and values), "a derivative of a mean is used as it stands")
        # What stands for a variable, in terms of _ANY_MEMBER.
        self.variables: dict[str, Term] = {}
        for each in (each for each in self.lemma.declarations if each in values):
            with reader.bound(_INDICES[0], True) as i, reader.bound(_INDICES[1], True) as j:
                value = reader.term(values[each](*_INDICES[: len(each.sizes)]))
            self.variables[each.name] = t.substitute(
                value, dict(zip((i, j), _ANY_MEMBER, strict=True))
            )

    def _require(self, is_shown: object, meaning: str) -> None:
        if not is_shown:
            raise Unproved(f"{meaning}, as it must be for the lemma {self.premise.statement}")

    def put(self, term: Term) -> Term:
        """A term of the lemma, in the step's own symbols and variables."""

        def change(part: Term) -> Term:
            if r.is_member(part) and part.label in self.variables:
                at = dict(zip(_ANY_MEMBER, part.args, strict=False))
                return t.substitute(self.variables[part.label], at)
            return self.numbers.get(part, part)

        return r.mapped(term, change)

    def span(self) -> list[Term]:
        """The index and ends of a sum in the step, if the lemma is to be added up over them."""
        step, (statement, values, _) = self.setting.given.statement, self.premise
        used = {x for x in statement.symbols if x not in values}
        used = used.union(*(value.free_symbols for value in values.values())) - {*step.symbols}
        binders = sp.Tuple(step.lhs, step.rhs).atoms(sp.Sum, Quantifier)
        for k, *ends in sorted({each.args[-1] for each in binders}, key=str):
            is_plain = k.assumptions0 == _INDICES[0].assumptions0 and not statement.variable
            if k in used and is_plain and all(x.free_symbols <= {*step.symbols} for x in ends):
                span = [self.setting.reader.term(x) for x in (k, *ends)]
                if self.setting.region.is_defined(t.bind("sum", span[0], ONE, *span[1:]), 2):
                    return span
        return []

    def region(self, span: list[Term]) -> Region:
        return totals.within(self.setting.region, *span) if span else self.setting.region

    def _plain(self, term: Term, region: Region) -> Term:
        return self.setting.means.removed(self.put(term), region)

    def _surely(self, region: Region, term: Term, signs: Signs = NONNEGATIVE) -> bool:
        if term.op == "every" and signs == POSITIVE and len(term.args) == 4:
            _, body, inside = region.opened(term)
            ends = all(map(region.is_whole, term.args[2:]))
            return ends and self._surely(inside, body, frozenset(term.label))
        term = self.setting.means.removed(term, region)
        region = region.about(term)
        if outcomes.doubtful(self.model, region, term):
            return False
        return signs == ANY or outcomes.holds(self.model, region, r.tidied(term), signs, 3)

    def conditions(self, span: list[Term], at_once: bool) -> list[Fact]:
        """Those on its parameters that are left to the prover. `at_once` leaves none."""
        for value in self.numbers.values() if not span else ():
            self.setting.learn_ranges(value)
        region = self.region(span)
        for x, value in self.numbers.items():
            self._require(self._surely(region, value, ANY), "each value is defined")
            plain = self.setting.means.removed(value, region)
            is_whole = outcomes.is_whole(self.model, plain) or region.is_whole(plain)
            self._require(is_whole or x.op != "integer", "the value for an integer is one")
        cases = [[Fact(self._plain(f, region), s) for f, s in case] for case in self.lemma.cases]
        if any(all(self._surely(region, *fact) for fact in case) for case in cases):
            return []
        self._require(cases and not at_once, "`where` is met")
        return cases[0]

    def require_hypotheses(self, region: Region) -> None:
        model, lemma = self.model, self.lemma
        for declared in lemma.declared.values():
            self._require_declared(declared, region)
        for name in lemma.unlinked:
            value, inside = self._any_member(name, region)
            is_unlinked = model.is_independent_across(value, _ANY_MEMBER[0], inside)
            self._require(is_unlinked, f"each member of {name} is independent of the rest")
        for groups in lemma.partitions:
            reaches = [
                {each for x in group for each in self._reaches(x, region)} for group in groups
            ]
            self._require(model.are_independent(reaches, region), "each part is independent")
        met = (
            all(self._surely(region, self.put(term), signs) for term, signs in (*lemma.sure, *case))
            for case in lemma.on_means
        )
        self._require(any(met), "`where` is met")

    def _reaches(self, x: Term, region: Region) -> set[Reach]:
        sizes = () if x.args else self.lemma.declared[x.label].sizes
        x = r.member(x.label, *_ANY_MEMBER[: len(sizes)]) if sizes else x
        for k, size in zip(_ANY_MEMBER, sizes, strict=False):
            x = t.bind("sum", k, x, 1, size)
        return self.model.reaches(self._plain(x, region))

    def _any_member(self, name: str, region: Region) -> tuple[Term, Region]:
        sizes = self.lemma.declared[name].sizes
        for k, size in zip(_ANY_MEMBER, sizes, strict=False):
            region = totals.within(region, k, ONE, self._plain(size, region))
        return self._plain(r.member(name, *_ANY_MEMBER[: len(sizes)]), region), region

    def _require_declared(self, original: Declared, region: Region) -> None:
        wanted, name = original.changed(self.put), original.name
        own, is_limit = self.model.declared.get(name), self.premise.statement.variable
        if name not in self.variables and own in (None, wanted):
            # In a limit, it matters which symbols the variables may depend on.
            self._require(not (is_limit and self.model.parameters), "each variable is held fixed")
            return None if own else self._adopt(wanted)
        self._require(not is_limit, f"{name} is declared as it is there")
        is_alike = name in self.variables or (own and len(own.sizes) == len(wanted.sizes))
        self._require(is_alike, f"{name} is indexed in the same way")
        for size in (self.setting.means.removed(size, region) for size in wanted.sizes):
            is_count = shows(region, Fact(size, POSITIVE)) and region.is_whole(size)
            self._require(is_count, f"the size of {name} is a positive integer")
        value, inside = self._any_member(name, region)
        self._require(self._surely(inside, value, ANY), f"what stands for {name} is defined")
        wanted = wanted.at(*_ANY_MEMBER[: len(wanted.sizes)])
        for meaning, is_shown in self._properties(wanted, value, inside):
            self._require(is_shown, f"what stands for {name} is {meaning}")
        return None

    def _adopt(self, declared: Declared) -> None:
        """A variable that the step lacks is added to it, if there can be such a variable."""
        region, step = self.setting.region, self.setting.used
        facts = [*declared.conditions, *declared.assurances]
        is_plain = all(x.free - {LAST_INDEX} <= step and not r.has_means(x) for x in declared.parts)
        is_possible = is_plain and all(shows(region, fact) for fact in facts)
        self._require(is_possible, f"there is such a variable as {declared.name}")
        require_counts(region, declared)
        self.model.declared[declared.name] = declared

    def _properties(
        self, wanted: Declared, x: Term, region: Region
    ) -> Iterator[tuple[str, object]]:
        def equal(a: Term, b: Term) -> bool:
            return self._surely(region, a - b, NULL)

        known, model, (k, j) = wanted.known, self.model, _ANY_MEMBER
        own = model.of(x) if r.is_member(x) else None
        if wanted.kind == "iid":
            # Z[i + j] gives copies in each column, and yet its rows overlap.
            row = t.bind("sum", j, x, 1, wanted.sizes[1]) if wanted.sizes[1:] else x
            yield "independent copies of one variable", model.are_copies(row, k, region)
        if wanted.kind == "shuffle":
            is_shuffle = own and own.kind == "shuffle" and x.args == (k,)
            yield "a shuffle", own and is_shuffle and equal(own.sizes[0], wanted.sizes[0])
        if own and (own.law, len(own.parameters)) == (wanted.law, len(wanted.parameters)):
            yield "of that law", all(map(equal, own.parameters, wanted.parameters))
        elif wanted.law:
            is_coin = wanted.law == "Binomial" and equal(wanted.parameters[0], ONE)
            is_event = outcomes.is_whole(model, x) and self._surely(region, x * (1 - x))
            yield "of that law", is_coin and is_event and equal(r.expect(x), wanted.parameters[1])
        for gap in r.gaps(x, known.get("low"), known.get("high")):
            yield "in that range", self._surely(region, gap)
        centred = r.centred(x)
        for key, body in (("mean", x), ("variance", centred**2)):
            yield f"of that {key}", key not in known or equal(r.expect(body), known[key])
        if "covariance" in known:
            # The lemma's own conditions on a covariance may say more than that there is one.
            is_possible = all(self._surely(region, *fact) for fact in wanted.on_covariance)
            region = totals.within(region, j, ONE, wanted.sizes[0]).assuming(Fact(j - k, NONZERO))
            product = r.expect(centred * t.substitute(centred, {k: j}))
            yield "of that covariance", is_possible and equal(product, known["covariance"])
