"""All the checks of counted samples against a law."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from montmort.laws.base.law import Law
from montmort.testing.parts.counting import Wording, cells_part
from montmort.testing.parts.dependence import order_part
from montmort.testing.parts.fine_structure import fine_parts, within_cells
from montmort.testing.parts.picture import picture
from montmort.testing.parts.results import Account, Part
from montmort.testing.samples.stream import Stream
from montmort.testing.samples.tally import Tally
from montmort.testing.statistics.bounds import POWER
from montmort.testing.statistics.budget import Budget
from montmort.testing.statistics.cells import Levels
from montmort.testing.targets.choice import target_for
from montmort.testing.targets.continuous import Continuous
from montmort.testing.targets.tables import Labelled
from montmort.testing.targets.target import Target, spelled
from montmort.text import counted, upper_bound


def law_parts(
    found: Tally,
    target: Target,
    budget: Budget,
    what: str | None,
    terms: Wording | None = None,
    *,
    stream: Stream | None = None,
    spell: Callable[[Any], str] = spelled,
) -> list[Part]:
    """The checks of samples, and of their order in `stream`. The last part is the figure.

    A test that counts something for itself, and so sees no impossible value, gives its `terms`.
    """
    found, levels = target.settled(found), Levels.drawn(budget, target.share)
    counts = found.between(target.edges)
    level = target.cells.range_level(levels)
    draw = partial(picture, target, counts, level, budget.alpha, what or "value")
    parts = [] if terms else [_support_part(found, target, spell)]
    if isinstance(target, Continuous) and len(found.values) == 1 and not terms:
        parts.append(_one_value(found, target, budget.part(0.005)))
    if not any(part.objections for part in parts):
        terms = terms or Wording(
            counted(found.n, "sample"), is_ordered=not isinstance(target, Labelled)
        )
        cells = cells_part(target.cells, counts, levels, target.name_cells, terms, target.listed)
        if not (cells.objections or target.listed):
            parts.append(within_cells(found, target, levels.cdf, terms))
        fine = fine_parts(found, counts, target, budget.part(0.065 * target.share), terms)
        parts = [cells, *parts, *fine]
    if target.suspicion and len(found.values) > 1 and any(part.objections for part in parts):
        parts.append(Part([target.suspicion]))
    if stream:
        order = order_part(stream, budget.part(0.1))
        # Dependence disturbs the counts too, so it is named first.
        parts.insert(0 if order.objections else len(parts), order)
    figure = Part([], False, lambda: Account(target.allowance, exhibits=draw()), target.refusal)
    return [*parts, figure]


def number_parts(
    found: Tally, law: Law, budget: Budget, things: str, trial: str, form: str = ""
) -> list[Part]:
    """The checks of a number of things that is counted in each trial. `form` words one count."""
    form = form or f"a {trial} with {{}} {things}"
    terms = Wording(counted(found.n, trial), things=f"numbers of {things}", form=form)
    return law_parts(found, target_for(law, found), budget, things, terms)


def _support_part(found: Tally, target: Target, spell: Callable[[Any], str]) -> Part:
    """An impossible value is no matter of chance, so this spends nothing."""
    impossible = np.flatnonzero(target.impossible(found.values))
    objections = []
    if len(impossible):
        commonest = impossible[found.counts[impossible].argmax()]
        objections = [
            f"the value {spell(found.values[commonest])} is impossible under this law, but was "
            f"seen {counted(int(found.counts[commonest]), 'time')} in {counted(found.n, 'sample')}"
        ]
        if len(impossible) > 1:
            objections[0] += f", as well as {counted(len(impossible) - 1, 'other such value')}"
        objections[0] += _shift_hint(found, target)
    rate = -math.expm1(math.log1p(-POWER) / found.n)
    kind = "impossible values" if target.is_exact else "values outside the law's range"
    caught = [f"{kind} having probability {upper_bound(rate)}"]
    if not (target.is_exact or any(abs(end) < math.inf for end in target.support)):
        caught = []
    account = Account("", {"impossible_rate": rate}, caught=caught)
    return Part(objections, target.cells.size == 1, lambda: account)


def _one_value(found: Tally, target: Continuous, budget: Budget) -> Part:
    """Some grid is coarse enough to excuse any constant, so the one that was read is not used."""
    value = float(found.floats()[0])
    mass = target.coarsest_mass(value) if math.isfinite(value) else 1.0
    sighting = f"all {found.n:,} samples are the one value {spelled(value)}"
    if (found.n - 1) * math.log(mass) <= math.log(budget.spend()):
        return Part([f"{sighting}; is no noise added, or is all of it rounded away?"])
    is_doubt = target.refusal and found.n > 1 and mass < 0.99
    return Part([], False, refusal=f"{sighting}; draw more to tell why" if is_doubt else "")


def _shift_hint(found: Tally, target: Target) -> str:
    """For a die that is numbered from 1, where its law is numbered from 0, or the reverse."""
    if target.discrete and found.values.dtype.kind == "i" and not isinstance(target, Labelled):
        for shift, sign in [(1, "+"), (-1, "-")]:
            if len(found.values) > 1 and not target.impossible(found.values - shift).any():
                return f"; all would be possible under {target.name} {sign} 1"
    return ""
