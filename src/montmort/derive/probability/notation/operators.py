"""Chances, moments and independence, as SymPy objects that print as a textbook has them."""

from collections.abc import Callable
from itertools import combinations
from typing import Any, ClassVar

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from montmort.derive.language.quantifiers import Quantifier, every
from montmort.derive.language.statements import exact
from montmort.derive.language.translation import Expr
from montmort.derive.probability.notation.variables import Declaration, Inert, Variable
from montmort.errors import InvalidArgument
from montmort.parameters import shown

MAX_EVENTS = 5


class Branches(Inert):
    """A Piecewise inside an expectation. In a Sum, SymPy would move a plain one to the outside."""

    piecewise = property(lambda self: sp.Piecewise(*self.args, evaluate=False))

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print(self.piecewise))

    def _typeset(self, show: Callable[[Expr], str]) -> str:
        return show(self.piecewise)


def _shielded(expr: Expr) -> Expr:
    found = expr.atoms(sp.Piecewise)
    return expr.xreplace(
        {each: Branches(*(_shielded(sp.Tuple(*pair)) for pair in each.args)) for each in found}
    )


class Event(Boolean):  # type: ignore[misc]
    """That a variable is 1, shown as an event of that name."""

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print(self.args[0]))

    _latex = _sympystr


def _as_set(event: Expr, show: Callable[[Expr], str], is_part: bool = False) -> str:
    """Named events are joined as sets are."""
    if not event.has(Event) or event.has(Relational) or isinstance(event, Event):
        return show(event)
    if isinstance(event, sp.Not):
        return f"{{{_as_set(event.args[0], show, True)}}}^c"
    if isinstance(event, Quantifier):
        i, first, last = map(show, event.args[1])
        sign = r"\bigcap" if isinstance(event, every) else r"\bigcup"
        whole = f"{sign}_{{{i}={first}}}^{{{last}}} {_as_set(event.condition, show, True)}"
    elif isinstance(event, sp.And | sp.Or):
        sign = r" \cap " if isinstance(event, sp.And) else r" \cup "
        whole = sign.join(_as_set(each, show, True) for each in event.args)
    else:
        whole = show(event)
    return rf"\left({whole}\right)" if is_part else whole


def _event(event: object) -> Expr:
    if isinstance(event, bool):
        raise InvalidArgument(
            f"the event is plain {event}, as == and != compare expressions; write Eq or Ne"
        )
    if isinstance(event, Declaration | sp.Expr):
        raise InvalidArgument(f"{event} is not an event; give a relation, such as X > 0")
    return _shielded(exact(event, Boolean))


def _number(value: object) -> Expr:
    if isinstance(value, Declaration):
        raise InvalidArgument(f"{value.name} is a family; take one member, as in {value.name}[1]")
    return _shielded(exact(value))


class Operator(Inert):
    """Its arguments are its operands, and then the event that is given, if there is one."""

    arity: ClassVar[int] = 1
    opening: ClassVar[str]
    closing: ClassVar[str] = r"\right)"

    operands = property(lambda self: self.args[: self.arity])
    given = property(lambda self: self.args[self.arity] if self.args[self.arity :] else None)

    @classmethod
    def _of(cls, operands: list[Expr], given: object) -> Any:
        return Inert.__new__(cls, *operands, *([] if given is None else [_event(given)]))

    def __lt__(self, other: object) -> Expr:
        """`Expect(X) < oo` says that the mean exists. SymPy would take it for plain True."""
        return sp.Lt(self, other, evaluate=False) if other == sp.oo else super().__lt__(other)

    def _sympystr(self, printer: Any) -> str:
        given = "" if self.given is None else f", given={printer._print(self.given)}"
        return f"{type(self).__name__}({', '.join(map(printer._print, self.operands))}{given})"

    def _typeset(self, show: Callable[[Expr], str]) -> str:
        parts = [show(x) if isinstance(x, sp.Expr) else _as_set(x, show) for x in self.args]
        given = "" if self.given is None else rf" \mid {parts.pop()}"
        return f"{self.opening}{', '.join(parts)}{given}{self.closing}"


class Pr(Operator):
    """The chance of `event`, on the condition `given` if there is one.

    >>> X, Y = mm.derive.variable("X"), mm.derive.variable("Y")
    >>> mm.derive.Pr(X > 0, given=Y > 0)
    Pr(X > 0, given=Y > 0)
    """

    opening = r"\Pr\left("

    def __new__(cls, event: Expr, given: Expr = None) -> Any:
        return cls._of([_event(event)], given)


class Expect(Operator):
    """The expectation of `value`, on the condition `given` if there is one.

    >>> X = mm.derive.variable("X", mean=1, variance=4)
    >>> mm.derive.Expect(X**2)
    Expect(X**2)
    """

    opening, closing = r"\mathbb{E}\left[", r"\right]"

    def __new__(cls, value: Expr, given: Expr = None) -> Any:
        return cls._of([_number(value)], given)


class Var(Operator):
    """The variance of `value`, on the condition `given` if there is one.

    >>> X = mm.derive.variable("X", variance=4)
    >>> mm.derive.Var(3 * X + 1)
    Var(3*X + 1)
    """

    opening = r"\mathrm{Var}\left("

    def __new__(cls, value: Expr, given: Expr = None) -> Any:
        return cls._of([_number(value)], given)


class Cov(Operator):
    """The covariance of `first` and `second`, on the condition `given` if there is one.

    >>> X = mm.derive.variable("X", variance=4)
    >>> mm.derive.Cov(X, 1 - X)
    Cov(X, 1 - X)
    """

    arity, opening = 2, r"\mathrm{Cov}\left("

    def __new__(cls, first: Expr, second: Expr, given: Expr = None) -> Any:
        return cls._of([_number(first), _number(second)], given)


class indicator(Operator):
    """The variable that is 1 where `event` holds, and 0 elsewhere.

    >>> X = mm.derive.variable("X")
    >>> mm.derive.Expect(mm.derive.indicator(X > 0))
    Expect(indicator(X > 0))
    """

    opening, closing = r"\mathbf{1}\left[", r"\right]"

    def __new__(cls, event: Expr) -> Any:
        return cls._of([_event(event)], None)


class Independent(Boolean):  # type: ignore[misc]
    """Each argument is a Tuple of variables and families. One family alone means its members."""

    def _named(self, printer: Any) -> list[str]:
        groups = (
            [printer._print(x if isinstance(x, Variable) else sp.Symbol(x.name)) for x in group]
            for group in self.args
        )
        return [names[0] if len(names) == 1 else f"({', '.join(names)})" for names in groups]

    def _sympystr(self, printer: Any) -> str:
        return f"independent({', '.join(self._named(printer))})"

    def _latex(self, printer: Any) -> str:
        members = r"\text{the members of } " if len(self.args) == 1 else ""
        return rf"{members}{', '.join(self._named(printer))} \text{{ independent}}"


def independent(*parts: Any) -> Expr:
    """For `where`: the `parts` are mutually independent.

    A part is a variable, a whole family, or a tuple of these. The parts may also all be events.
    One family alone says that its members are independent.

    >>> X, Y, W = (mm.derive.variable(name) for name in "XYW")
    >>> mm.derive.independent((X, Y), W)
    independent((X, Y), W)
    """
    if 2 <= len(parts) <= MAX_EVENTS and all(map(_is_event, parts)):
        subsets = (c for size in range(2, len(parts) + 1) for c in combinations(parts, size))
        return sp.And(*(sp.Eq(Pr(sp.And(*each)), sp.Mul(*map(Pr, each))) for each in subsets))
    groups = [part if isinstance(part, tuple | list) else [part] for part in parts]
    members = [each for group in groups for each in group]
    for each in members:
        if not isinstance(each, Variable | Declaration):
            raise InvalidArgument(
                f"independent takes variables and families, or 2 to {MAX_EVENTS} events, "
                f"but not {shown(each)}"
            )
    if len(groups) < 2 and [getattr(each, "kind", "") for each in members] != ["family"]:
        raise InvalidArgument("independent takes two or more parts, or one family")
    if len(set(members)) < len(members) or not all(groups):
        raise InvalidArgument("independent takes each variable once, and no empty part")
    return Independent(*(sp.Tuple(*group) for group in groups))


def _is_event(part: object) -> bool:
    return isinstance(part, Boolean) and not isinstance(part, Declaration | sp.Expr)
