import math

import numpy as np
import pytest

from montmort.numerics.search import least, least_each


@pytest.mark.parametrize("high", [40, math.inf])
@pytest.mark.parametrize("propose", [lambda n: None, lambda n: -(10**9), lambda n: 7])
def test_any_proposal_finds_the_least(high, propose):
    for answer in range(-3, 41):
        assert least(answer.__le__, -3, high, propose) == answer


def test_both_ends_may_be_infinite():
    for answer in (-(10**20), -1, 0, 1, 10**20):
        assert least(answer.__le__, -math.inf) == answer


def test_the_top_is_never_tested():
    assert least(lambda n: 1 / (n - 9) > 0, 0, 9) == 9


def test_bad_proposals_at_most_double_the_steps():
    tried = []
    least(lambda n: tried.append(n) or n >= 2**60, 0, 2**64, lambda n: 0)
    assert len(tried) <= 12 + 2 * 64


def test_arrays_are_searched_at_once():
    answers = np.arange(-2, 12)
    found = least_each(lambda n: n >= answers, np.zeros(14, int), np.full(14, 9))
    assert found.tolist() == answers.clip(0, 9).tolist()
