"""Check counts against known rates, and say what was found in the user's terms."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context

import numpy as np

from montmort.testing.parts.results import Account, Part
from montmort.testing.statistics import bounds
from montmort.testing.statistics.bounds import POWER, Floats, Integers
from montmort.testing.statistics.cells import RARE, Alarm, Cells, Levels, cdf_resolution
from montmort.text import counted, upper_bound

_SHAPES = [
    ("run too low", "run too high"),
    ("are too concentrated", "are too spread out"),
    ("are skewed too far to the left", "are skewed too far to the right"),
    ("have too light tails", "have too heavy tails"),
]


@dataclass(frozen=True)
class Wording:
    """The words for one kind of count, as in "row 9 was never drawn in 200 resamples"."""

    within: str
    verb: str = "seen"
    unit: str = ""
    things: str = "values"
    form: str = "a value of {}"
    is_ordered: bool = True  # whether the cells' order means anything to a reader

    def times(self, subject: str, seen: int) -> str:
        if not seen:
            return f"{subject} was never {self.verb}"
        return f"{subject} was {self.verb} {counted(seen, 'time')}"

    def against(self, subject: str, seen: int, expected: float) -> str:
        amount = f"{expected:,.0f}" if expected >= 100 else f"{expected:.3g}"
        amount = f"about {amount}" if expected > 1e-12 else "next to none"
        unit = f" {self.unit}" if self.unit and expected > 1e-12 else ""
        return f"{self.times(subject, seen)} in {self.within}; {amount}{unit} were expected"


def rate_objections(
    seen: Integers,
    n: int,
    mass: Floats | float,
    error: Floats | float,
    level: float,
    name: Callable[[int], str],
    terms: Wording,
) -> list[str]:
    """Name the most surprising of some binomial counts, if it is past `level` on its side."""
    surprise = bounds.log_surprise(seen, n, np.maximum(mass - error, 0), mass + error)
    worst = int(surprise.argmin())
    if surprise[worst] > math.log(level):
        return []
    return [terms.against(name(worst), seen[worst], n * np.broadcast_to(mass, seen.shape)[worst])]


def cells_part(
    cells: Cells,
    counts: Integers,
    levels: Levels,
    name: Callable[[int, int], str],
    terms: Wording,
    listed: bool,
    batches: int = 0,
) -> Part:
    """Test ordered cells, which hold one value each if `listed`.

    `name` words the run of cells from a start up to a stop. If the samples come in `batches` of
    one size, a fault may tie those of a batch together, and what is caught allows for that.
    """
    n, ranges, seen = int(counts.sum()), cells.ranges, cells.range_counts(counts)

    def subject(at: int) -> str:
        return terms.form.format(name(int(ranges.start[at]), int(ranges.stop[at])))

    def explain(alarm: Alarm) -> str:
        if alarm.part == "shape" and not terms.is_ordered:
            return f"the likelier {terms.things} and the rarer ones are out of proportion"
        if alarm.part == "shape":
            return f"the {terms.things} {_SHAPES[alarm.at][int(alarm.over)]}"
        example = terms.against(subject(alarm.at), seen[alarm.at], n * ranges.mass[alarm.at])
        if alarm.part == "evenness":
            return (
                f"the counts of the {terms.things} fit too well to be random, as if they were "
                f"balanced or dealt without replacement. For one, {example}"
            )
        return example

    def account() -> Account:
        if cells.size == 1:
            return Account(f"{subject(0)} was {terms.verb} every time, as it must be")
        # The likeliest cell and a rare tail stand for all the ranges.
        tails = ranges.mass[cells.size : 2 * cells.size - 1]
        rare = cells.size + np.abs(np.log(tails + bounds.TINY) - math.log(RARE)).argmin()
        shown = list({subject(at): at for at in (int(cells.mass.argmax()), int(rare))}.values())
        least, most = bounds.accepted_counts(
            n, ranges.low[shown], ranges.high[shown], cells.range_level(levels)
        )
        gap = float(np.abs(np.cumsum(counts) / n - cells.below[1:]).max())
        band = bounds.cdf_band(n, levels.cdf) + float(cells.slack.max())
        resolution = cdf_resolution(n, levels, POWER, batches) + 2 * float(cells.slack.max())
        examples = [
            {"of": subject(at), "seen": int(seen[at]), "accepted": [int(low), int(high)]}
            for at, low, high in zip(shown, least, most, strict=True)
        ]
        text = (
            f"in {terms.within}, the {terms.things} came up about as often as they should: for "
            f"example, {terms.times(subject(shown[0]), seen[shown[0]])} ({least[0]:,} to "
            f"{most[0]:,} would pass)"
        )
        caught = []
        if resolution < 1:
            where = "" if listed else f" at one of the {cells.size - 1:,} points compared"
            text += f". Their cdf was off by {gap:.2g} (up to {band:.2g} would pass)"
            caught.append(
                f"an error of {upper_bound(resolution)} in the cdf of the {terms.things}{where}"
            )
        caught += caught_rise(subject(shown[-1]), ranges.mass[shown[-1]], int(most[-1]), n, batches)
        cdf = {"gap": gap, "accepted": band, "would_catch": min(resolution, 1)}
        details = {terms.things: {"cells": cells.size, "cdf": cdf, "counts": examples}}
        return Account(text, details, caught=caught)

    alarms = {alarm.part: alarm for alarm in cells.alarms(counts, levels)}
    scatter = alarms.pop("scatter", None)
    if "rates" in alarms and alarms["rates"].at >= cells.size:
        alarms.pop("cdf", None)  # it would name much the same tail
    objections = list(dict.fromkeys(map(explain, alarms.values())))
    if scatter and not alarms:
        objections = [f"many counts are each a little off. For one, {explain(scatter)}"]
    return Part(objections, cells.can_fail(n, levels), account)


def caught_rise(subject: str, mass: float, most: int, n: int, batches: int = 0) -> list[str]:
    """A probability at which n samples would exceed `most`, if they can, rounded up."""
    if most >= n:
        return []
    raised = bounds.rate_that_reaches(most + 1, n, batches)
    digits = 3 + max(0, math.floor(math.log10(raised / abs(raised - mass))))
    up = Context(prec=digits, rounding=ROUND_CEILING).create_decimal(raised)
    return [f"{subject} having probability {float(up):.{digits}g} instead of {mass:.{digits}g}"]
