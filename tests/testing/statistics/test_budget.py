import pytest

from montmort.testing.statistics.budget import Budget


def test_shares_that_add_up_to_one_stay_within_alpha():
    budget = Budget(0.05)
    halves = [budget.part(1 / 2) for _ in range(2)]
    levels = [half.spend(1 / 7, ways=3) for half in halves for _ in range(7)]
    assert 0.05 * (1 - 1e-9) < 3 * sum(levels) <= 0.05


@pytest.mark.parametrize("shares", [[1.001], [1, 1e-9], [0.5, 0.3, 0.3]])
def test_a_budget_cannot_be_overspent(shares):
    budget = Budget(0.05)
    with pytest.raises(RuntimeError, match="times its alpha"):
        list(map(budget.part, shares))
