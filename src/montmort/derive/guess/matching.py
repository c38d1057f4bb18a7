"""Guesses at the values for which a step needs a lemma. Each instance is checked afterwards."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product

import sympy as sp

from montmort.derive.language.functions import READINGS
from montmort.derive.language.statements import Statement
from montmort.derive.language.translation import Expr, is_plain

Values = Mapping[Expr, Expr]
Ranges = tuple[Expr, ...]  # (index, first, last), the outermost first

MAX_PARTS = 60
MAX_GUESSES = 8


def guesses(lemma: Statement, given: Values, step: Statement) -> list[tuple[Values, Ranges]]:
    """The completions of `given` at which the lemma speaks of a quantity that is in the step or,
    if it names none, has the most in common with the step. With each, the sums that it is under."""
    unknown = {x for x in lemma.symbols if x not in given and x != lemma.variable and is_plain(x)}
    patterns = [part for part, _ in _parts([lemma.lhs, lemma.rhs])]
    quantities = [pattern for pattern in patterns if _is_named(pattern)]
    sizes: Counter[tuple[frozenset[tuple[Expr, Expr]], Ranges]] = Counter()
    for pattern, (target, ranges) in product(quantities or patterns, _parts([step.lhs, step.rhs])):
        matches = _unify([(pattern, target)], unknown, {}) if target.func == pattern.func else ()
        for found in matches:
            used = set().union(
                *(value.free_symbols for value in (*found.values(), *given.values()))
            )
            scope = ranges if any(each[0] in used for each in ranges) else ()
            sizes[frozenset(found.items()), scope] += sum(1 for _ in sp.preorder_traversal(pattern))
    ranked = sizes.most_common(MAX_GUESSES)
    best = (guess for guess, size in ranked if quantities or size == ranked[0][1])
    return [({**dict(values), **given}, scope) for values, scope in best if values or scope]


def _is_named(part: Expr) -> bool:
    return part.func not in READINGS and not isinstance(part, sp.Sum | sp.Product)


def _parts(sides: list[Expr]) -> list[tuple[Expr, Ranges]]:
    """The sides, and the functions and powers within them, each with the sums that it is under."""

    def within(part: Expr, ranges: Ranges, whole: bool) -> Iterator[tuple[Expr, Ranges]]:
        if part.args and isinstance(part, sp.Expr) and (whole or not (part.is_Add or part.is_Mul)):
            yield part, ranges
        if isinstance(part, sp.Sum | sp.Product):
            yield from within(part.function, (*ranges, *part.limits[::-1]), True)
        else:
            for arg in part.args[isinstance(part, sp.Indexed) :]:
                yield from within(arg, ranges, False)

    found = dict.fromkeys(each for side in sides for each in within(side, (), True))
    return list(found)[:MAX_PARTS]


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
