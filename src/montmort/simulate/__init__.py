"""Simulations that carry out the experiment itself, and know nothing of its law.

Each takes `trials`, `rng` and `executor`, and returns an array with one outcome a trial. Its
`counts` method returns how often each outcome came up instead, in constant memory.
"""

from montmort.simulate.bootstrap import drawn_exactly, drawn_repeatedly, occupancy, out_of_bag
from montmort.simulate.coins import all_heads, heads, votes, worst_of
from montmort.simulate.desert import nomad_votes, nomads, nomads_by_chance, random_nomad
from montmort.simulate.engine.simulation import settings
from montmort.simulate.function import run
from montmort.simulate.shuffle import fixed_points
from montmort.simulate.urn import poll

__all__ = [
    "all_heads",
    "drawn_exactly",
    "drawn_repeatedly",
    "fixed_points",
    "heads",
    "nomad_votes",
    "nomads",
    "nomads_by_chance",
    "occupancy",
    "out_of_bag",
    "poll",
    "random_nomad",
    "run",
    "settings",
    "votes",
    "worst_of",
]
