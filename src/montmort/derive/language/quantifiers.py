"""Conditions on each of a range of integers, as SymPy objects."""

from typing import Any, ClassVar

import sympy as sp
from sympy.logic.boolalg import Boolean

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NULL, POSITIVE, Fact
from montmort.derive.language.statements import exact
from montmort.derive.language.translation import Cases, Expr, Translator, choice
from montmort.errors import InvalidArgument
from montmort.parameters import shown


class Quantifier(Boolean):  # type: ignore[misc]
    sign: ClassVar[str]

    def __new__(cls, condition: Expr, limits: Expr) -> "Quantifier":
        ranged = isinstance(limits, tuple | list | sp.Tuple) and len(limits) == 3
        if not (ranged and isinstance(limits[0], sp.Symbol)):
            raise InvalidArgument(f"{shown(limits)} is not a range; give (i, first, last)")
        made: Quantifier = super().__new__(
            cls, exact(condition, Boolean), sp.Tuple(*map(exact, limits))
        )
        return made

    condition = property(lambda self: self.args[0])
    index = property(lambda self: self.args[1][0])
    first = property(lambda self: self.args[1][1])
    last = property(lambda self: self.args[1][2])
    bound_symbols = property(lambda self: [self.index])

    @property
    def free_symbols(self) -> set[Expr]:
        """As in a Sum, x[i] is not free where i is bound."""
        inside = {x for x in self.condition.free_symbols if self.index not in x.free_symbols}
        return inside.union(self.first.free_symbols, self.last.free_symbols)

    def at(self, index: Expr) -> Expr:
        """The condition at this index."""
        return self.condition.subs(self.index, index)

    def cases(self, translator: Translator, negated: bool) -> Cases:
        """`some` denies that the opposite holds at every index."""
        opposite = isinstance(self, some)
        ends = [translator.term(end) for end in (self.first, self.last)[: 1 + (self.last != sp.oo)]]
        with translator.bound(self.index, integer=True) as index:
            inner = translator.cases(self.condition, opposite)
        facts = inner[0] if len(inner) == 1 else [Fact(choice(inner, t.ONE, t.ZERO), POSITIVE)]
        parts = [t.bind("every", index, f, *ends, label=sorted(signs)) for f, signs in facts]
        if opposite == negated:
            return [[Fact(part, POSITIVE) for part in parts]]
        return [[Fact(part, NULL)] for part in parts]

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        index, condition = self.index, self.condition
        if index not in old.free_symbols:
            if index in new.free_symbols:
                index = sp.Dummy(index.name, **index.assumptions0)
            condition = self.at(index).subs(old, new)
        return self.func(condition, (index, self.first.subs(old, new), self.last.subs(old, new)))

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"

    def _latex(self, printer: Any) -> str:
        condition, i, first, last = map(printer._print, (self.condition, *self.args[1]))
        return rf"{condition} \text{{ for {self.sign} }} {i} = {first}, \dots, {last}"


class every(Quantifier):
    """`condition` holds at each integer of `limits`, which is (index, first, last).

    >>> from sympy import IndexedBase, symbols
    >>> (i, n), a = symbols("i n", integer=True), IndexedBase("a", real=True)
    >>> mm.derive.every(a[i] > 0, (i, 1, n))
    every(a[i] > 0, (i, 1, n))
    """

    sign = "all"


class some(Quantifier):
    """`condition` holds at one or more integers of `limits`, which is (index, first, last).

    >>> from sympy import IndexedBase, symbols
    >>> (i, n), a = symbols("i n", integer=True), IndexedBase("a", real=True)
    >>> mm.derive.some(a[i] > 0, (i, 1, n)).subs(n, 3)
    some(a[i] > 0, (i, 1, 3))
    """

    sign = "some"
