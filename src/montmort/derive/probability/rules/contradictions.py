"""Linear inequalities, by adding them up to a contradiction. Each monomial is one unknown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import mul

from flint import fmpq

from montmort.derive.language import terms as t
from montmort.derive.language.facts import ANY, NEGATIVE, NONZERO, POSITIVE, Fact, Signs, direction
from montmort.derive.language.ratios import product_of
from montmort.derive.language.terms import ONE, Term, TooHard
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.search import simplex
from montmort.derive.prover.region import Region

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
        cases = [
            (Fact(kink.args[0], each), [Fact(t.replace(f, {kink: branch}), s) for f, s in facts])
            for branch, taken in r.branches(kink).items()
            for each in _runs(taken)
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
    """Whether the rows, times weights that are not negative, add up to 0 > 0."""
    rows = [*rows, ({ONE: fmpq(1)}, True)]
    monomials, zero = dict.fromkeys(x for cs, _ in rows for x in cs), fmpq(0)
    # Each monomial cancels, and the weights of the strict rows add up to 1.
    equations = [[*(cs.get(x, zero) for cs, _ in rows), zero] for x in monomials]
    equations.append([*(fmpq(is_strict) for _, is_strict in rows), fmpq(1)])
    weights = simplex.solution(equations, range(len(rows)))
    if weights is None or min(weights) < 0:
        return False
    return all(sum(map(mul, weights, each[:-1])) == each[-1] for each in equations)
