"""Beside `f(x) := 2x`, the condition `0 < x < 1` may say where f is defined."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import sympy as sp

from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.arithmetic import related


@dataclass
class Confinement:
    """With no `conditions`, a definition holds everywhere, and its arguments are only noted."""

    conditions: Sequence[Expr] | None = None
    # Those that the formula's domain grants, as it does x > 0 for f(x) with x free.
    granted: Sequence[Expr] = ()
    arguments: set[Expr] = field(default_factory=set)

    def confined(self, value: Expr, arguments: dict[Expr, Expr]) -> Expr:
        """`value`, left undefined unless the arguments meet what is said of their parameters."""
        self.arguments.update(arguments.values())
        if self.conditions is None:
            return value
        letters = set(arguments)
        with sp.evaluate(False):
            needs = [
                each.xreplace(arguments)
                for each in self.conditions
                if each.free_symbols & letters and not self._orders_points(each, letters)
            ]
        needs += [
            related(at, "=", sp.floor(at))
            for letter, at in arguments.items()
            if letter.is_integer and not at.is_integer
        ]
        if needs := [each for each in needs if each not in self.granted]:
            return sp.Piecewise((value, sp.And(*needs)), evaluate=False)
        return value

    def _orders_points(self, condition: Expr, letters: set[Expr]) -> bool:
        """As x < y does, in a formula that has both f(x) and f(y)."""
        named = condition.free_symbols
        return condition in self.granted and named <= self.arguments and not named <= letters
