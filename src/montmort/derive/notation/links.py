"""The links of a chain of relations, each as it was read and as a step."""

import contextlib
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import sympy as sp

from montmort.derive.chains import at_most, below, equal, tends_to
from montmort.derive.language import statements
from montmort.derive.language.statements import latex, text
from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.arithmetic import FUNCTIONS, added, negated
from montmort.derive.notation.meaning.expressions import Reader
from montmort.derive.notation.source.pieces import Piece, Unreadable
from montmort.derive.notation.source.tree import Tree, factors_in, is_a
from montmort.derive.steps import Step
from montmort.errors import MontmortError
from montmort.real import Real

Approach = tuple[Expr, Expr, statements.Side]

_SIGNS = {
    "=": "=",
    "<": "<",
    ">": ">",
    "<=": r"\le",
    ">=": r"\ge",
    "!=": r"\ne",
    "approx": r"\approx",
    "->": r"\to",
}
_FIGURE = re.compile(r"([-+]?[\d.]+)(?:(%)|\*10(-?\d{1,4}))?")


class Side(NamedTuple):
    """`figure` is a decimal as it was written, with its last digit."""

    value: Expr
    figure: Decimal | None

    def text(self) -> str:
        return text(self.value) if self.figure is None else f"{self.figure:g}"

    def latex(self) -> str:
        if self.figure is None:
            return latex(self.value)
        digits, _, power = f"{self.figure:g}".partition("e")
        return rf"{digits} \times 10^{{{int(power)}}}" if power else digits


class Link(NamedTuple):
    left: Side
    sign: Piece
    right: Side
    continues: bool
    approach: Approach | None

    def text(self) -> str:
        relation = "≈" if self.sign.value == "approx" else self.sign.value
        said = f"{relation} {self.right.text()}"
        if self.approach:
            x, point, side = self.approach
            said += f" (as {x} -> {text(point)}{side or ''})"
        return f" {said}" if self.continues else f"; {self.left.text()} {said}"

    def latex(self, continued: bool) -> str:
        sign = _SIGNS[self.sign.value]
        if self.approach:
            x, point, side = self.approach
            sign = rf"\xrightarrow[{latex(x)} \to {latex(point)}{f'^{side}' if side else ''}]{{}}"
        return f"{'' if continued else self.left.latex()} {sign} {self.right.latex()}".strip()

    def found(self, step: Step) -> str:
        """Why its step does not stand, in terms of the sides as they were written."""
        value = self.left if self.right.figure is not None else self.right
        if step.status == "refuted" and self.sign.value == "approx":
            with contextlib.suppress(MontmortError):
                return f"{value.text()} is {Real(value.value):.10g}"
        if step.status == "refuted" and self.sign.value not in ("=", "<", "<=", "->"):
            return f"as {step.statement}: {step.found}"
        return step.found

    def step(self, where: list[Expr], reason: str) -> Step:
        a, relation, b = self.left.value, self.sign.value, self.right.value
        if relation in (">", ">=") or (relation == "approx" and self.right.figure is None):
            a, b = b, a
        if self.approach:
            return tends_to(a, self.approach[0], b, where, *self.approach[1:], reason=reason)
        if relation == "=":
            return _equation(a, b, where, reason)
        if relation == "!=":
            return below(0, _distance(a, b), where, reason=reason)
        if relation == "approx":
            figure = self.left.figure if self.right.figure is None else self.right.figure
            assert figure is not None
            half_a_unit = sp.Rational(Fraction(10) ** int(figure.as_tuple().exponent) / 2)
            return at_most(_distance(a, b), half_a_unit, where, reason=reason or "rounding")
        return (at_most if "=" in relation else below)(a, b, where, reason=reason)


def _distance(a: Expr, b: Expr) -> Expr:
    return FUNCTIONS["|"](added([a, negated(b)]))


def _equation(a: Expr, b: Expr, where: list[Expr], reason: str) -> Step:
    for limit, value in ((a, b), (b, a)):
        if isinstance(limit, sp.Limit) and not value.has(sp.Limit):
            body, x, point, side = limit.args
            side = None if point.is_infinite or side.name == "+-" else side.name
            return tends_to(body, x, value, where, point, side, reason=reason)
    return equal(a, b, where, reason=reason)


def links_in(reader: Reader, statement: Tree, approaches: list[Approach]) -> Iterator[Link]:
    if not is_a(chain := statement.only, "chain"):
        raise Unreadable("a formula needs a relation, such as = or <, to be checked", chain)
    sides, signs = [_side(reader, x) for x in chain.sides], chain.signs
    for i, sign in enumerate(signs):
        if sign.value not in _SIGNS:
            raise Unreadable("this relation is not checked; a definition is a condition", sign)
        if {sign[0], *(each[0] for each in signs[:i])} >= {"<", ">"}:
            raise Unreadable("this chain both rises and falls, so says nothing of its ends", sign)
        if sign.value == "approx" and sides[i].figure is None and sides[i + 1].figure is None:
            raise Unreadable(r"\approx is read only beside a decimal, as 'rounds to'", sign)
        if sign.value == "->" and len(approaches) != 1:
            raise Unreadable(r"say what varies, as in \text{ as } n \to \infty", sign)
        approach = approaches[0] if sign.value == "->" else None
        yield Link(sides[i], sign, sides[i + 1], i > 0, approach)


def _side(reader: Reader, node: Tree) -> Side:
    value, found = reader.number(node), _FIGURE.fullmatch("".join(node.pieces))
    # The pieces do not show a ^, so 10^{-3} and 10 - 3 differ only in the tree.
    powers = [each.atom for each in factors_in(node) if each.above]
    terms = [each for each in node.children if is_a(each, "term")]
    if not found or powers != ["10"] * bool(found[3]) or len(terms) > 1:
        return Side(value, None)
    sign, digits, exponent = Decimal(found[1]).as_tuple()
    figure = Decimal((sign, digits, int(exponent) + int(found[3] or 0) - 2 * bool(found[2])))
    return Side(sp.Rational(Fraction(figure)), figure)
