import math
from collections import Counter
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.formulas.trees import _sieve_ball
from montmort.real import working_precision


def chances_by_enumeration(owners, draws):
    """P(every row has been out of bag) after 1, 2, ... trees, following the set still stranded."""
    bags = Counter(frozenset(bag) for bag in product(owners, repeat=draws))
    states = Counter({frozenset(owners): 1})
    while True:
        before, states = states, Counter()
        for (stranded, ways), (bag, more) in product(before.items(), bags.items()):
            states[stranded & bag] += ways * more
        yield Fraction(states[frozenset()], states.total())


@pytest.mark.parametrize(("rows", "trees"), [(2, 19), (100, 21), (1000, 26)])
def test_reported_tree_counts(rows, trees):
    assert mm.trees_for_oob(rows=rows, confidence=0.99) == trees


def test_reported_weighted_tree_count():
    assert mm.trees_for_oob(rows=1000, confidence=0.99, weights=[9] * 100 + [1] * 900) == 1380


@pytest.mark.parametrize(("rows", "draws"), list(product(range(1, 5), range(6))))
def test_chance_matches_enumeration(rows, draws):
    for trees, chance in zip(range(1, 7), chances_by_enumeration(range(rows), draws), strict=False):
        assert mm.every_row_oob(rows, trees, draws).fraction() == chance


@pytest.mark.parametrize(("rows", "trees", "draws"), [(90, 4, 90), (90, 30, 90), (200, 2, 30)])
def test_cut_sum_encloses_the_whole_one(rows, trees, draws):
    chance = mm.every_row_oob(rows, trees, draws)
    with working_precision(8):  # So low that the terms left out matter.
        ball = _sieve_ball(rows, draws, trees, lead=1)
    assert ball.contains(mm.Real(chance.fraction()).ball(2000))
    assert chance.digits(20) == mm.Real(chance.fraction()).digits(20)


@given(st.integers(2, 4), st.integers(1, 4), st.integers(1, 63))
def test_count_is_the_least(rows, draws, sixty_fourths):
    confidence = Fraction(sixty_fourths, 64)  # Ties with 2 or 4 rows.
    chances = enumerate(chances_by_enumeration(range(rows), draws), 1)
    least = next(trees for trees, chance in chances if chance >= confidence)
    assert mm.trees_for_oob(rows, confidence, draws) == least
    assert mm.trees_for_oob(rows + 1, confidence, draws, weights=[0] + [0.5] * rows) == least


def test_weighted_count_keeps_its_guarantee():
    trees = mm.trees_for_oob(rows=3, confidence=0.9, weights=[3, 2, 1])
    chances = chances_by_enumeration([0, 0, 0, 1, 1, 2], 3)
    assert [next(chances) for _ in range(trees)][-1] >= Fraction(9, 10)


@pytest.mark.parametrize("trees", [2, 5])
@pytest.mark.parametrize("nudge", [0, Fraction(1, 10**200), Fraction(-1, 10**200)])
def test_union_bound_at_and_beside_a_tie(trees, nudge):
    confidence = 1 - Fraction(1, 3) ** trees - Fraction(2, 3) ** trees + nudge
    assert mm.trees_for_oob(3, confidence, draws=1, weights=[1, 0, 2]) == trees + (nudge > 0)


def test_many_weights_give_the_union_bound():
    weights = np.random.default_rng(0).random(20_000)
    in_bag = -np.expm1(len(weights) * np.log1p(-weights / weights.sum()))
    trees = mm.trees_for_oob(len(weights), 0.99, weights=weights)
    assert (in_bag**trees).sum() <= 0.01 < (in_bag ** (trees - 1)).sum()


def test_huge_forests():
    # The second term of the sum is below 0.01²/2, too small to matter here.
    assert mm.trees_for_oob(10**18, 0.99) == math.ceil(math.log(1e-20, 1 - 1 / math.e))
    trees = mm.trees_for_oob(rows=2, confidence=0.99, draws=200)
    with mpmath.workdps(200):
        out = mpmath.mpf(2) ** -200
        fewer, enough = (2 * (1 - out) ** t - (1 - 2 * out) ** t for t in (trees - 1, trees))
        assert enough <= mpmath.mpf("0.01") < fewer


def test_refusals():
    for call in {"rows": 1}, {"rows": 2, "weights": [1, 0]}:
        with pytest.raises(mm.InvalidArgument, match="one row takes every draw"):
            mm.trees_for_oob(confidence=0.9, **call)
    with pytest.raises(mm.InvalidArgument, match="confidence"):
        mm.trees_for_oob(rows=10, confidence=1)
    with pytest.raises(mm.LimitExceeded):
        mm.trees_for_oob(rows=2, confidence=0.9, draws=10**18)
    with pytest.raises(mm.LimitExceeded):
        mm.every_row_oob(rows=10**6, trees=2).digits(5)
    with pytest.raises(mm.LimitExceeded, match="limit on work"):
        mm.every_row_oob(rows=10**6, trees=30).digits(100_000)


def test_a_chance_past_the_limit_can_still_be_compared():
    assert mm.every_row_oob(10**5, 10) < 1e-300
    assert mm.every_row_oob(10**18, 2) < 0.5
    with pytest.raises(mm.LimitExceeded, match="below 1e-304"):
        mm.every_row_oob(10**5, 10).digits(3)


def test_an_irrational_confidence():
    assert mm.trees_for_oob(100, 1 - mm.real.exp(-5)) == mm.trees_for_oob(100, "0.993262053")
