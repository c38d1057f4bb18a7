"""Condorcet's jury: the chance that a majority is right."""

from fractions import Fraction
from typing import Literal, get_args

from montmort import parameters
from montmort.laws.binomial import Binomial
from montmort.parameters import Number
from montmort.real import Real, rests_on

Ties = Literal["coin", "lose", "win"]

_NEVER, _FAIR = Fraction(0), Fraction(1, 2)  # A fraction needs no parsing.


@rests_on("p", "copying", "leader")
def majority(
    voters: Number, p: Number, ties: Ties = "coin", copying: Number = _NEVER, leader: Number = _FAIR
) -> Real:
    """The chance that the vote of `voters` is right, when each alone is right with chance `p`.

    `ties` are settled by a fair "coin", or count as wrong ("lose") or as right ("win").
    With chance `copying`, a voter instead repeats a leader, who is right with chance `leader` and
    casts no vote. Given what the leader says, the voters are independent again.

    >>> mm.majority(voters=4, p=0.7, ties="lose").fraction()
    Fraction(6517, 10000)
    """
    voters, skill = parameters.count("voters", voters, 1), parameters.probability("p", p)
    copies = parameters.probability("copying", copying)
    leads_well = parameters.probability("leader", leader)
    if ties not in get_args(Ties):
        raise parameters.out_of_range("ties", ties, '"coin", "lose" or "win"')
    if not copies:
        return _independent(voters, skill, ties)
    misled = _independent(voters, (1 - copies) * skill, ties)
    well_led = _independent(voters, (1 - copies) * skill + copies, ties)
    return leads_well * well_led + (1 - leads_well) * misled


def _independent(voters: int, p: Fraction, ties: Ties) -> Real:
    # Tossing for a tie is the same as sending one voter home at random, which leaves no ties.
    if ties == "coin" and voters % 2 == 0:
        voters -= 1
    most_that_lose = (voters - 1) // 2 if ties == "win" else voters // 2
    return Real(Binomial(n=voters, p=p).ccdf(most_that_lose))
