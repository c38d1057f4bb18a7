"""The random variables of a step, and which of them are independent."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

import sympy as sp

from montmort.derive.language import terms as t
from montmort.derive.language.facts import ANY, NONNEGATIVE, NULL, POSITIVE, Fact
from montmort.derive.language.terms import ONE, Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.reading import Reader
from montmort.derive.probability.notation.variables import MEMBER, Declaration
from montmort.derive.probability.rules import shapes
from montmort.derive.probability.rules.shapes import Shape
from montmort.derive.prover.region import Region

LAST_INDEX = t.variable("#member", integer=True)


@dataclass(frozen=True)
class Declared:
    """A Declaration in terms. `known` may hold LAST_INDEX, and lacks an end that is infinite."""

    name: str
    kind: str
    sizes: tuple[Term, ...]
    known: Mapping[str, Term]
    law: str = ""
    parameters: tuple[Term, ...] = ()

    @classmethod
    def read(cls, declaration: Declaration, reader: Reader) -> "Declared":
        def term(expr: sp.Expr) -> Term:
            found = t.substitute(reader.term(expr), {reader.term(MEMBER): LAST_INDEX})
            del reader.symbols[MEMBER]
            return found

        given = declaration.known
        law, *parameters = given.pop("law", [""])
        named = dict(zip(("low", "high"), given.pop("between", ()), strict=False))
        named |= {key: value for key, (value,) in given.items()}
        ends = [("low", -sp.oo), ("high", sp.oo)]
        known = {key: term(value) for key, value in named.items() if (key, value) not in ends}
        sizes = tuple(map(term, declaration.sizes))
        name, kind = declaration.name, declaration.kind
        return cls(name, kind, sizes, known, str(law), tuple(map(term, parameters)))

    def changed(self, change: Callable[[Term], Term]) -> "Declared":
        return replace(
            self,
            sizes=tuple(map(change, self.sizes)),
            known={key: change(value) for key, value in self.known.items()},
            parameters=tuple(map(change, self.parameters)),
        )

    def at(self, *indices: t.Operand) -> "Declared":
        """What is declared of the member with these indices."""
        if not indices:
            return self
        return self.changed(lambda part: t.substitute(part, {LAST_INDEX: t.term(indices[-1])}))

    @property
    def parts(self) -> tuple[Term, ...]:
        return (*self.sizes, *self.known.values(), *self.parameters)

    @property
    def shape(self) -> Shape:
        if self.kind == "shuffle":
            (n,) = self.sizes
            return Shape((), ONE, n, (n + 1) / 2, (n**2 - 1) / 12, whole=True)
        if self.law:
            return shapes.LAWS[self.law](*self.parameters)
        return shapes.described(*map(self.known.get, ("low", "high", "mean", "variance")))

    @property
    def conditions(self) -> list[Fact]:
        """Without which no such variables exist."""
        facts = [Fact(size, NONNEGATIVE) for size in self.sizes]
        facts += [*(Fact(x, ANY) for x in self.parts if x.args), *self.shape.conditions]
        facts += self.on_covariance
        return [self._of_each(fact) if LAST_INDEX in fact.term.free else fact for fact in facts]

    def _of_each(self, fact: Fact) -> Fact:
        each = t.bind("every", LAST_INDEX, fact.term, 1, self.sizes[-1], label=sorted(fact.signs))
        return Fact(each, POSITIVE)

    @property
    def on_covariance(self) -> list[Fact]:
        if not (c := self.known.get("covariance")):
            return []
        n, v = self.sizes[0], self.known["variance"]
        return [Fact(v - c, NONNEGATIVE), Fact(v + (n - 1) * c, NONNEGATIVE)]

    @property
    def assurances(self) -> list[Fact]:
        """With these as well as the conditions, such variables do exist.

        For a covariance c from 0 to v, let them all be one variable with chance c/v, and otherwise
        be independent. Below 0, take normal variables; but those have no range.
        """
        c = self.known.get("covariance")
        return [Fact(c, NONNEGATIVE)] if c and self.known.keys() & {"low", "high"} else []


class Reach(NamedTuple):
    """The members of a variable whose first index is in a range. A lone variable has index 1."""

    name: str
    first: Term
    last: Term


@dataclass(eq=False)
class Model:
    declared: dict[str, Declared]
    # Each is a list of groups that are mutually independent. A family is a member with no index.
    partitions: list[list[list[Term]]] = field(default_factory=list)
    # The families that are declared to have independent members.
    unlinked: set[str] = field(default_factory=set)
    # What holds with chance 1, and what `where` takes the expectation of.
    sure: list[Fact] = field(default_factory=list)
    integrable: set[Term] = field(default_factory=set)
    # The parameters that `where` ties to the variables.
    parameters: frozenset[Term] = frozenset()
    remembered: dict[object, object] = field(default_factory=dict)
    # The sums whose terms are being looked at.
    opened: frozenset[Term] = frozenset()
    # The rules that have been applied, for an explanation.
    used: list[str] = field(default_factory=list)

    @contextmanager
    def opening(self, *sums: Term) -> Iterator[None]:
        outer, self.opened = self.opened, self.opened.union(sums)
        try:
            yield
        finally:
            self.opened = outer

    def of(self, member: Term) -> Declared:
        return self.declared[member.label].at(*member.args)

    def parameters_of(self, term: Term) -> list[Term]:
        """All on which the joint law of the term's variables may depend."""
        parts = (part for each in r.members(term) for part in self.declared[each.label].parts)
        return sorted(self.parameters.union(*(part.free for part in parts)) - {LAST_INDEX})

    def has_independent_members(self, name: str) -> bool:
        return self.declared[name].kind == "iid" or name in self.unlinked

    def whole(self, name: str) -> Reach:
        return Reach(name, ONE, (*self.declared[name].sizes, ONE)[0])

    def reaches(self, term: Term) -> set[Reach]:
        return set(self._reaches(term, {}))

    def _reaches(self, term: Term, ranges: dict[Term, tuple[Term, ...]]) -> Iterator[Reach]:
        if r.is_member(term):
            index = (*term.args, ONE)[0]
            bound = [k for k in ranges if k in index.free]
            ends = [index, index]
            if len(bound) == 1 and _is_shifted(index, bound[0]):
                ends = [t.substitute(index, {bound[0]: end}) for end in ranges[bound[0]]]
            known = len(ends) == 2 and all(map(r.is_closed, ends))
            yield Reach(term.label, *ends) if known else self.whole(term.label)
        elif r.is_random(term):
            inner = {**ranges, term.args[0]: term.args[2:]} if term.op in t.BINDERS else ranges
            for arg in term.args:
                yield from self._reaches(arg, inner)

    def blocks(self, reaches: set[Reach], region: Region) -> list[set[Reach]]:
        """A partition into mutually independent sets."""
        for groups in self.partitions:
            parts: dict[int | None, set[Reach]] = {}
            for each in sorted(reaches):
                holders = (i for i, group in enumerate(groups) if _holds(group, each, region))
                parts.setdefault(next(holders, None), set()).add(each)
            if len(parts) > 1 and None not in parts:
                return [block for part in parts.values() for block in self.blocks(part, region)]
        names = {each.name for each in reaches}
        if len(names) != 1 or not self.has_independent_members(*names):
            return [reaches]
        overlapping = ({a, b} for a, b in combinations(reaches, 2) if not _apart(a, b, region))
        return merged([*({each} for each in sorted(reaches)), *overlapping])

    def are_independent(self, groups: list[set[Reach]], region: Region) -> bool:
        blocks = self.blocks(set().union(*groups), region)
        return all(sum(not block.isdisjoint(group) for group in groups) <= 1 for block in blocks)

    def is_independent_across(self, term: Term, k: Term, region: Region) -> bool:
        """Whether the term's values at different k are mutually independent."""
        reaches = self.reaches(term)
        names = {each.name for each in reaches}
        own = all(a == b and _is_shifted(a, k) for _, a, b in reaches)
        separate = len(names) == len(reaches) and all(map(self.has_independent_members, names))
        wholes = [{self.whole(name)} for name in names]
        return own and separate and self.are_independent(wholes, region)

    def are_copies(self, term: Term, k: Term, region: Region) -> bool:
        """Whether its values at different k are independent and have one law."""
        members = r.members(term)
        if any(self.declared[each.label].kind != "iid" for each in members):
            return False
        return self.is_independent_across(term, k, region) and not _shows(term, k)


def _shows(term: Term, k: Term) -> bool:
    """Whether k occurs other than in the first index of a member."""
    return term == k or any(_shows(arg, k) for arg in term.args[r.is_member(term) :])


def _is_shifted(index: Term, k: Term) -> bool:
    """Whether the index is k plus something that is free of k."""
    parts = index.args if index.op == "add" else (index,)
    return [part for part in parts if k in part.free] == [k]


def _holds(group: Iterable[Term], reach: Reach, region: Region) -> bool:
    return any(
        each.label == reach.name
        and len(each.args) <= 1
        and all(region.holds(index - end, NULL) for index in each.args for end in reach[1:])
        for each in group
    )


def _apart(a: Reach, b: Reach, region: Region) -> bool:
    if a.first == a.last and b.first == b.last:
        return 0 not in region.signs(a.first - b.first)
    return region.holds(b.first - a.last, POSITIVE) or region.holds(a.first - b.last, POSITIVE)


def merged(sets: Iterable[set[Reach]]) -> list[set[Reach]]:
    """Unions of the sets, so that no two overlap."""
    found: list[set[Reach]] = []
    for each in sets:
        joined = each.union(*(other for other in found if other & each))
        found = [*(other for other in found if not other & each), joined]
    return sorted(found, key=sorted)
