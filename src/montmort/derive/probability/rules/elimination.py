"""Linear inequalities, by Fourier and Motzkin's elimination. Each monomial is one unknown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from flint import fmpq

from montmort.derive.language.facts import ANY, NEGATIVE, NONZERO, POSITIVE, Fact, Signs, direction
from montmort.derive.language.ratios import product_of
from montmort.derive.language.terms import ONE, Term, TooHard
from montmort.derive.probability.notation import terms as r
from montmort.derive.prover.region import Region

MAX_ROWS = 60
# The coefficients of a sum that is at least 0, and whether it is above 0.
Row = tuple[dict[Term, fmpq], bool]


def follows(region: Region, goal: Fact, given: Sequence[Fact]) -> bool:
    """Whether the goal, which is defined, holds in each case of its tests and of those given."""
    with suppress(TooHard):
        known = [row for fact in region.known.items() for row in _rows(region, Fact(*fact))]
        return _clash(region, known, [Fact(goal.term, ANY - goal.signs), *given])
    return False


def _clash(region: Region, rows: list[Row], facts: list[Fact]) -> bool:
    region.work.spend(len(rows))
    if not facts:
        return False
    (term, signs), *rest = facts
    if kink := r.first_kink(term):
        u = kink.args[0]
        branches = kink.args[1:] if kink.op == "switch" else (-u, u, u)
        cases = [
            (Fact(u, each), [Fact(r.replaced(f, {kink: branch}), s) for f, s in facts])
            for branch in dict.fromkeys(branches)
            for each in _runs(frozenset(s for s in ANY if branches[1 + s] == branch))
        ]
    else:
        cases = [(Fact(term, each), rest) for each in _runs(signs)]
    further = (([*rows, *_rows(region, fact)], left) for fact, left in cases)
    return all(_is_impossible(more) or _clash(region, more, left) for more, left in further)


def _runs(signs: Signs) -> list[Signs]:
    return [NEGATIVE, POSITIVE] if signs == NONZERO else [signs] if signs else []


def _rows(region: Region, fact: Fact) -> Iterator[Row]:
    ratio = region.normal(fact.term)
    below = 1 if ratio.bottom.is_one() else direction(region.signs(ratio.denominator.term))
    for side in (1, -1) if below else ():
        if -side * below not in fact.signs:
            yield {product_of(xs): side * c for c, xs in ratio.monomials}, 0 not in fact.signs


def _is_impossible(rows: list[Row]) -> bool:
    def pairs(x: Term) -> list[tuple[Row, Row]]:
        ups, downs = ([row for row in rows if side * row[0].get(x, 0) > 0] for side in (1, -1))
        return list(product(ups, downs))

    while len(rows) <= MAX_ROWS:
        numbers = ((cs.get(ONE, 0), strict) for cs, strict in rows if cs.keys() <= {ONE})
        if any(c < 0 or (c == 0 and strict) for c, strict in numbers):
            return True
        if not (unknowns := {x for cs, _ in rows for x in cs} - {ONE}):
            break
        x = min(sorted(unknowns), key=lambda each: len(pairs(each)))
        rows = [*(row for row in rows if x not in row[0]), *(_without(x, *p) for p in pairs(x))]
    return False


def _without(x: Term, up: Row, down: Row) -> Row:
    (a, _), (b, _) = up, down
    sums = {y: a.get(y, 0) / a[x] - b.get(y, 0) / b[x] for y in a | b}
    return {y: c for y, c in sums.items() if c}, up[1] or down[1]
