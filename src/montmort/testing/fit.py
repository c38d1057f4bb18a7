"""Test samples against a whole law, at a false-alarm rate that is proved for every sample size."""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from montmort.parameters import Number, out_of_range
from montmort.testing.parts.counting import Wording, cells_part
from montmort.testing.parts.fine_structure import fine_parts, within_cells
from montmort.testing.parts.picture import picture
from montmort.testing.parts.results import Account, Part, SampleEvidence, assertion
from montmort.testing.samples.tally import Precision, Samples, Tally, tally
from montmort.testing.statistics.bounds import POWER
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.cells import Levels
from montmort.testing.targets.own_laws import is_own, own_target
from montmort.testing.targets.scipy_laws import is_scipy, scipy_target
from montmort.testing.targets.target import Target, spelled
from montmort.text import counted, upper_bound


def follows(
    samples: Samples, law: Any, alpha: Number = ALPHA, *, what: str | None = None
) -> SampleEvidence:
    """Evidence that independent samples follow a law, one of ours or of SciPy's.

    If they do, it fails with chance at most `alpha`. `samples` is a sequence, or a mapping from
    value to count; its size must not depend on its values. `what` says what a sample measures.
    """
    rate, found = chance("alpha", alpha), tally(samples)
    target = target_for(law, found)
    parts = law_parts(found, target, Budget(rate), what)
    return SampleEvidence(statement(what, target.name), parts, found.n, rate)


assert_follows = assertion(
    "assert_follows",
    follows,
    """
    >>> mm.testing.assert_follows({0: 700, 1: 300}, mm.Binomial(n=1, p=0.5))
    Traceback (most recent call last):
    AssertionError: It is not so that the samples follow Binomial(n=1, p=0.5):...
    """,
)


def statement(what: str | None, law: str, *, holds: bool = True) -> str:
    if what:
        return f"the distribution of {what} is {'' if holds else 'not '}{law}"
    return f"the samples {'' if holds else 'do not '}follow {law}"


def law_parts(
    found: Tally, target: Target, budget: Budget, what: str | None, terms: Wording | None = None
) -> list[Part]:
    """The checks of samples against a law, which together spend the budget. The last is the figure.

    A test that counts something for itself, and so sees no impossible value, gives its `terms`.
    """
    found, levels = target.settled(found), Levels.drawn(budget)
    counts = found.between(target.edges)
    draw = partial(
        picture, target, counts, target.cells.range_level(levels), budget.alpha, what or "value"
    )
    parts = [] if terms else [_support_part(found, target)]
    if not any(part.objections for part in parts):
        terms = terms or Wording(counted(found.n, "sample"))
        cells = cells_part(target.cells, counts, levels, target.name_cells, terms, target.listed)
        if not (cells.objections or target.listed):
            parts.append(within_cells(found, target, levels.cdf, terms))
        parts = [cells, *parts, *fine_parts(found, target, budget.part(0.05), terms)]
    if target.suspicion and any(part.objections for part in parts):
        parts.append(Part([target.suspicion]))
    return [*parts, Part([], False, lambda: Account(target.allowance, exhibits=draw()))]


def target_for(law: Any, found: Tally) -> Target:
    """The law, prepared for samples of this precision."""
    if not (is_own(law) or is_scipy(law)):
        raise out_of_range("law", law, "a law of montmort's or a distribution of SciPy's")
    return _prepared(law, found.precision())


@lru_cache(maxsize=32)
def _prepared(law: Any, precision: Precision) -> Target:
    return (own_target if is_own(law) else scipy_target)(law, precision)


def _support_part(found: Tally, target: Target) -> Part:
    """An impossible value is no matter of chance, so this spends nothing."""
    impossible = np.flatnonzero(target.impossible(found.values))
    objections = []
    if len(impossible):
        commonest = impossible[found.counts[impossible].argmax()]
        objections = [
            f"the value {spelled(found.values[commonest])} is impossible under this law, but was "
            f"seen {counted(int(found.counts[commonest]), 'time')} in {counted(found.n, 'sample')}"
        ]
        if len(impossible) > 1:
            objections[0] += f", as well as {counted(len(impossible) - 1, 'other such value')}"
    rate = -math.expm1(math.log1p(-POWER) / found.n)
    kind = "impossible values" if target.exact_support else "values outside the law's range"
    caught = [f"{kind} having probability {upper_bound(rate)}"]
    if not (target.exact_support or any(abs(end) < math.inf for end in target.support)):
        caught = []
    account = Account("", {"impossible_rate": rate}, caught=caught)
    return Part(objections, target.cells.size == 1, lambda: account)
