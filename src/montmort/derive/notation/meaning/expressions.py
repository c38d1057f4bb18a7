"""Read a tree as a number: sums, factors, letters and brackets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning import applications, conditions, operators
from montmort.derive.notation.meaning.arithmetic import (
    FUNCTIONS,
    added,
    divided,
    multiplied,
    negated,
    raised,
    root,
)
from montmort.derive.notation.meaning.products import Operand, combined
from montmort.derive.notation.meaning.reading import Tally
from montmort.derive.notation.meaning.scope import Definition, Scope, indices_of
from montmort.derive.notation.source.pieces import Piece, Unreadable
from montmort.derive.notation.source.tree import Row, Tree, is_a, is_part_of_a_name
from montmort.derive.probability.notation.operators import Event
from montmort.errors import LimitExceeded

_MAX_LEVELS, _MAX_TERMS = 40, 20_000
_CONSTANTS = {"e": sp.E, "pi": sp.pi}
_NO_NUMBER = {
    "DOTS": r"dots are not read here; write \sum or \prod, or \approx before a rounded number",
    "TEXT": "words are not read here",
    "SET": r"a set of numbers is read only after \in",
}


@dataclass(frozen=True)
class Reader:
    """`values` holds the arguments of the definition that is being read."""

    scope: Scope
    values: Mapping[str, Expr] = field(default_factory=dict)
    level: int = 0
    tally: Tally = field(default_factory=Tally)

    def number(self, node: Any) -> Expr:
        if node.row:
            return combined(self.operands(node.row))
        if not is_a(node := node.only, "sum"):
            raise Unreadable("one number is expected here, and no list or relation", node)
        terms, negative, bound = [], False, set[Expr]()
        for each in node.children:
            if isinstance(each, Piece):
                negative ^= each.value == "-"
                continue
            value = self.number(each)
            if bound and (escaped := bound & value.free_symbols):
                problem = f"{min(escaped, key=str)} is bound only in the term before; add brackets"
                raise Unreadable(problem, each)
            big = (x for x in each.row if is_a(x, "factor") and is_a(x.atom, "OPERATOR"))
            bound |= {self.scope.symbol(x.value) for factor in big for x in indices_of(factor)}
            terms.append(negated(value) if negative else value)
            negative = False
        return added(terms)

    def operands(self, row: Row) -> list[Operand]:
        self.tally.terms += 1
        if self.level > _MAX_LEVELS or self.tally.terms > _MAX_TERMS:
            raise LimitExceeded(
                f"a formula may have at most {_MAX_TERMS:,} terms, nested {_MAX_LEVELS} deep"
            )
        inner, found = replace(self, level=self.level + 1), list[Operand]()
        while row:
            operator = sign = ""
            if isinstance(row[0], Piece):
                operator, row = row[0].value, row[1:]
            if isinstance(row[0], Piece):
                sign, row = row[0].value, row[1:]
            head, *row = row
            left_out: list[Operand] = []
            if operators.is_operator(head):
                value, left_out = operators.applied(inner, head, inner.operands(row))
                row = []
            elif application := applications.applied(inner, head, row):
                value, row = application
            else:
                value = inner.factor(head)
                is_closed_early = isinstance(value, sp.Integral) and row
                if is_closed_early and (value.function is sp.S.One or row[0].pieces[0] == "d"):
                    raise Unreadable("put the integrand before its d, and no other d in it", head)
            found += [Operand(operator, negated(value) if sign == "-" else value, head), *left_out]
        return found

    def factor(self, factor: Tree) -> Expr:
        atom = factor.atom
        if is_a(atom, "LETTER"):
            return self.scripted(self._letter(factor), factor, is_named=True)
        if is_a(atom, "bracket") and factor.below is not None:
            return operators.evaluated(self, factor)
        return self.scripted(self._atom(atom), factor)

    def scripted(self, value: Expr, factor: Tree, is_named: bool = False) -> Expr:
        """Apply what follows an atom. A name has used up its subscript, primes and stars."""
        if len(factor.children) > 5:
            raise Unreadable("too many marks follow this; add brackets", factor)
        for before, each in zip(factor.children, factor.marks, strict=False):
            if is_a(each, "above"):
                inside = each.children[0].sole
                is_label = is_a(inside, "bracket") and len(inside.pieces) == 3
                if is_named and is_label:
                    raise Unreadable("this may be a label or a power; drop its brackets", each)
                is_latin = value.is_Symbol and len(str(value)) == 1
                if is_latin and is_a(inside, "LETTER", "T") and "T" not in self.scope.integers:
                    raise Unreadable("this may be a transpose; make T an integer", each)
                value = raised(value, self.number(factor.above))
            elif is_a(each, "BANG") and not is_a(before, "above"):
                value = FUNCTIONS["!"](value)
            elif is_a(each, "MARK", "%"):
                value = value / 100 if value.is_Rational else divided(value, sp.Integer(100))
            elif is_a(each, "MARK", "°"):
                value = multiplied([value, sp.pi / 180])
            elif is_a(each, "MARK", "'") and not is_named and not is_a(before, "above"):
                if len(value.free_symbols) != 1:
                    raise Unreadable(r"say which letter varies, with \frac{d}{dx}", each)
                value = sp.Derivative(value, *value.free_symbols)
            elif not (is_named and is_part_of_a_name(each)):
                raise Unreadable("this mark or script is not read here", each)
        return value

    def _letter(self, factor: Tree) -> Expr:
        scope, name, letter, below = self.scope, factor.name, factor.stem, factor.below
        if name in self.values:
            return self.values[name]
        if self._is_event(factor) or name in scope.functions:
            raise Unreadable(f"{name} is declared, and is not a number", factor)
        if name in scope.definitions:
            return self.defined(scope.definitions[name], [], factor)
        if below is not None and f"{letter}_" in scope.definitions:
            definition, indices = scope.definitions[f"{letter}_"], self._indices(below)
            return scope.confined(self.defined(definition, indices, factor), definition, indices)
        if name in scope.random or (below is not None and f"{letter}_" in scope.random):
            return self._random(factor)
        if below is not None and letter in scope.sequences and _is_place(below, scope):
            if any(key.startswith(f"{letter}_") for key in scope.random):
                raise Unreadable(rf"name these variables as {letter}_1, \dots, {letter}_n", factor)
            return scope.sequence(letter)[tuple(self._indices(below))]
        is_constant = name in _CONSTANTS and name not in scope.indices | scope.differentials
        return _CONSTANTS[name] if is_constant else scope.symbol(name)

    def _is_event(self, factor: Tree) -> bool:
        is_member = factor.below is not None and f"{factor.stem}_" in self.scope.events
        return is_member or factor.name in self.scope.events

    def declared_event(self, factor: Tree) -> Expr | None:
        """An event is that a variable of its name is 1."""
        return Event(self._random(factor)) if factor.letter and self._is_event(factor) else None

    def _random(self, factor: Tree) -> Expr:
        self.tally.random += 1
        if (name := factor.name) in self.scope.random:
            return self.scope.random[name]
        return self.scope.random[f"{factor.stem}_"](*self._indices(factor.below))

    def _indices(self, below: Any) -> list[Expr]:
        """Those of x_{i + 1}, x_{i, j} and x_{ij}."""
        row = below.row
        if is_a(below.sole, "bracket"):
            raise Unreadable(
                "a subscript in brackets may mean a sorted value, and is not read", below
            )
        if len(row) > 1 and all(is_a(each.sole, "LETTER") for each in row):
            return [self.factor(each) for each in row]
        return [self.number(each) for each in below.children]

    def defined(self, definition: Definition, arguments: list[Expr], place: Tree) -> Expr:
        if len(arguments) != len(definition.parameters):
            raise Unreadable(f"this was defined with {len(definition.parameters)} arguments", place)
        inside = {each.value for each in definition.body.pieces} - set(definition.parameters)
        bound = inside & (self.scope.indices | self.scope.differentials)
        if any(str(x) in bound for each in arguments for x in each.free_symbols):
            raise Unreadable("the definition binds a letter of this argument; rename one", place)
        values = dict(zip(definition.parameters, arguments, strict=True))
        return replace(self, values=values or self.values).number(definition.body)

    def _atom(self, atom: Any) -> Expr:
        if isinstance(atom, Piece):
            if atom.type in _NO_NUMBER:
                raise Unreadable(_NO_NUMBER[atom.type], atom)
            return sp.oo if atom.type == "INFINITY" else sp.Rational(Fraction(atom.value))
        if atom.data == "bracket":
            if atom.children[0].value in "[{" and atom.children[1].letter:
                raise Unreadable("this may be a whole part, a fractional part or a set", atom)
            inside = self.number(applications.contents(atom))
            enclosing = FUNCTIONS.get(atom.children[0].value)
            return enclosing(inside) if enclosing else inside
        if atom.data == "integral":
            return operators.integral(self, atom)
        if atom.data == "cases":
            return conditions.by_cases(self, atom)
        if atom.data == "fraction" and (derivative := operators.leibniz(self, atom)) is not None:
            return derivative
        *firsts, last = map(self.number, atom.children[1:])
        if atom.data == "root":
            return root(last, firsts[0] if firsts else sp.Integer(2))
        return (divided if atom.data == "fraction" else FUNCTIONS["binomial"])(firsts[0], last)


def _is_place(below: Tree, scope: Scope) -> bool:
    """Whether a subscript counts, where that of x_{max} only names."""
    labels = (x for x in below.pieces if x.type in ("LETTER", "TEXT", "FUNCTION"))
    return all(x.type == "LETTER" and x.value in scope.integers for x in labels)
