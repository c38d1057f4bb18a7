"""Guesses at the values for which a step needs a lemma. Each instance is checked afterwards."""

from collections import Counter
from collections.abc import Iterator, Mapping

import sympy as sp

from montmort.derive.language.functions import READINGS
from montmort.derive.language.statements import Statement
from montmort.derive.language.translation import Expr, is_plain

Values = Mapping[Expr, Expr]

MAX_PARTS = 60
MAX_GUESSES = 8


def guesses(lemma: Statement, given: Values, step: Statement) -> list[Values]:
    """The completions of `given` at which the lemma speaks of a quantity that is in the step or,
    if it names none, has the most in common with the step."""
    unknown = {x for x in lemma.symbols if x not in given and x != lemma.variable and is_plain(x)}
    patterns, targets = _parts([lemma.lhs, lemma.rhs]), _parts([step.lhs, step.rhs])
    quantities = [pattern for pattern in patterns if pattern.func not in READINGS]
    sizes: Counter[frozenset[tuple[Expr, Expr]]] = Counter()
    for pattern in quantities or patterns:
        alike = (target for target in targets if target.func == pattern.func)
        matches = (found for target in alike for found in _unify([(pattern, target)], unknown, {}))
        for values in dict.fromkeys(frozenset(found.items()) for found in matches if found):
            sizes[values] += sum(1 for _ in sp.preorder_traversal(pattern))
    ranked = sizes.most_common(MAX_GUESSES)
    return [{**dict(v), **given} for v, size in ranked if quantities or size == ranked[0][1]]


def _parts(sides: list[Expr]) -> list[Expr]:
    """The sides, and the functions and powers within them."""
    within = (part for side in sides for part in sp.preorder_traversal(side))
    applied = (p for p in within if isinstance(p, sp.Expr) and not (p.is_Add or p.is_Mul))
    return [part for part in dict.fromkeys([*sides, *applied]) if part.args][:MAX_PARTS]


def _unify(pairs: list[tuple[Expr, Expr]], unknown: set[Expr], found: Values) -> Iterator[Values]:
    """Plain symbols go first, as they settle the parts that hold several."""
    if not pairs:
        yield found
        return
    (pattern, target), *rest = sorted(pairs, key=lambda pair: bool(pair[0].args))
    x, *others = list(pattern.free_symbols & unknown - found.keys()) or [None]
    if x is None:
        if pattern.args or found.get(pattern, pattern) == target:
            yield from _unify(rest, unknown, found)
    elif not others and (value := _solved(pattern, target, x, found)) is not None:
        yield from _unify(rest, unknown, {**found, x: value})
    elif pattern.func == target.func and len(pattern.args) == len(target.args):
        swapped = (pattern.is_Add or pattern.is_Mul) and len(pattern.args) == 2
        for args in [target.args, target.args[::-1]][: 1 + swapped]:
            yield from _unify([*zip(pattern.args, args, strict=True), *rest], unknown, found)


def _solved(pattern: Expr, target: Expr, x: Expr, found: Values) -> Expr:
    """The x at which a pattern a + b*x is the target. None for any other pattern."""
    if not (isinstance(pattern, sp.Expr) and isinstance(target, sp.Expr)):
        return None
    offset, moving = pattern.as_independent(x, as_Add=True)
    slope, rest = moving.as_independent(x, as_Add=False)
    return (target - offset.xreplace(found)) / slope.xreplace(found) if rest == x else None
