r"""The laws that may follow \sim."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp

import montmort as mm
from montmort.derive.language.translation import Expr
from montmort.derive.notation.meaning.applications import contents
from montmort.derive.notation.meaning.conditions import listed_range
from montmort.derive.notation.meaning.products import is_bracketed
from montmort.derive.notation.meaning.reading import Reading
from montmort.derive.notation.source.pieces import Unreadable
from montmort.derive.notation.source.tree import Tree, is_a
from montmort.text import counted


class _Family(NamedTuple):
    """`shift` is added to a variable that has the law."""

    law: str
    arity: int
    parameters: Callable[..., tuple[Expr, ...]] = lambda *written: written
    shift: int = 0


_LAWS = {
    "binomial bin binom b": _Family("Binomial", 2),
    "bernoulli ber bern": _Family("Binomial", 1, lambda p: (1, p)),
    "poisson pois poi po": _Family("Poisson", 1),
    "geometric0 geom0 geo0": _Family("Geometric", 1),
    "geometric1 geom1 geo1": _Family("Geometric", 1, shift=1),
    "normal n ncal": _Family("Normal", 2, lambda mean, variance: (mean, sp.sqrt(variance))),
    "uniform unif u ucal": _Family("Uniform", 2),
    "exponential exp": _Family("Exponential", 1),
    "beta": _Family("Beta", 2),
}
_BY_NAME = {name: row for names, row in _LAWS.items() for name in names.split()}


def _name_and_bracket(node: Tree) -> tuple[str, Tree]:
    row = node.row
    if len(row) < 2 or not is_bracketed(row[-1]) or not row[-1].sole:
        raise Unreadable(r"a law is expected here, such as \mathrm{Binomial}(n, p)", node)
    name = "".join(piece for factor in row[:-1] for piece in factor.pieces).lower()
    inner = contents(row[-1].sole).sole  # As in U([0, 1]).
    return name, inner if is_a(inner, "bracket") and name.startswith("u") else row[-1].sole


def counts_in(node: Tree) -> list[str]:
    """The letters that the law itself makes integers, as the n of a binomial."""
    name, bracket = _name_and_bracket(node)
    items = contents(bracket).children
    is_binomial = _BY_NAME.get(name) is _BY_NAME["binomial"]
    counts = items if bracket.children[0].value == "{" else items[:is_binomial]
    return [letter.name for each in counts if (letter := each.letter)]


def law_in(reader: Reading, node: Tree) -> tuple[Any, Expr]:
    """A law, and the shift of the variable from it."""
    name, bracket = _name_and_bracket(node)
    items = contents(bracket).children
    if f"{name}0" in _BY_NAME:
        raise Unreadable("say where this law starts, with the subscript 0 or 1", node)
    if name not in _BY_NAME:
        known = ", ".join(names.split()[0].title() for names in _LAWS)
        raise Unreadable(f"this law is not read; these are: {known}", node)
    if name.startswith("u") and bracket.children[0].value == "{":
        if (ends := listed_range(reader, items)) is None:
            raise Unreadable(r"list a discrete law's values with dots, as in \{1, \dots, n\}", node)
        return mm.DiscreteUniform((ends[1] - ends[0] + 1).doit()), ends[0]
    family = _BY_NAME[name]
    if len(items) != family.arity:
        raise Unreadable(f"this law has {counted(family.arity, 'parameter')}", bracket)
    parameters = family.parameters(*(reader.number(each).doit() for each in items))
    return getattr(mm, family.law)(*parameters), sp.Integer(family.shift)
