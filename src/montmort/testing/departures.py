"""Show that samples do not follow a law, with a miss as rare as a false alarm."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from montmort.errors import InvalidArgument
from montmort.parameters import Number
from montmort.testing.fit import statement
from montmort.testing.parts.results import Account, Part, SampleEvidence, capitalised
from montmort.testing.parts.whole_law import law_parts
from montmort.testing.samples.tally import Samples, exact_array, tally
from montmort.testing.statistics.bounds import ROUNDING, TINY
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.targets.choice import target_for
from montmort.testing.targets.tables import Labelled

_FLOOR = 1e-6


def departs_from(
    samples: Samples,
    law: Any,
    truth: Any,
    alpha: Number = ALPHA,
    *,
    what: str | None = None,
    precision: Any = None,
) -> SampleEvidence:
    """Evidence that passes when the samples reject `law`.

    Samples of `law` pass with chance at most `alpha`, and samples of `truth` fail with chance at
    most `alpha`. A sample too small to prove the second is an error that gives the size needed.
    `samples`, `what` and `precision` are as in `follows`, but the samples' order is not looked at.

    >>> fair, bent = mm.Binomial(n=1, p=0.5), mm.Binomial(n=1, p=0.7)
    >>> mm.testing.departs_from({0: 600, 1: 1400}, fair, truth=bent).passed
    True
    """
    rate, found = chance("alpha", alpha), tally(samples)
    budget = Budget(rate)
    wrong, right = target_for(law, found, precision), target_for(truth, found, precision)
    if isinstance(wrong, Labelled) or isinstance(right, Labelled):
        raise InvalidArgument("law and truth must be laws of numbers; map the labels to numbers")
    if wrong.discrete != right.discrete:
        raise InvalidArgument("law and truth must be both discrete or both continuous")
    edges = exact_array(sorted({*wrong.points.tolist(), *right.points.tolist()} - {math.inf}))
    cuts = [target.cut(edges) for target in (wrong, right)]
    p, q = (cut.ranges.high[: cut.size] + TINY for cut in cuts)

    # Score a sample by half its log likelihood ratio. Then E exp(score) under the law, and
    # E exp(-score) under the truth, are both at most `overlap`, about sum(sqrt(p·q)). By Markov's
    # inequality the total is on the wrong side of 0 with chance at most overlap^n. A continuous
    # law's allowances are read from the samples, so they may enter the bound but not the scores.
    fixed = (p, q) if wrong.discrete else [cut.mass + _FLOOR for cut in cuts]
    scores = (np.log(fixed[1]) - np.log(fixed[0])) / 2
    overlap = max(np.sum(p * np.exp(scores)), np.sum(q * np.exp(-scores)))
    log_overlap = math.log(overlap) + 2 * ROUNDING * (1 + np.max(-np.log(p * q + TINY)))
    if log_overlap >= 0:
        raise InvalidArgument(f"no sample can be shown to tell {right.name} from {wrong.name}")
    needed = math.ceil(math.log(budget.spend(1 / 2) * wrong.share * right.share) / log_overlap)
    if found.n < needed:
        raise InvalidArgument(
            f"telling {right.name} from {wrong.name} at alpha = {rate:g} needs {needed:,} samples, "
            f"not {found.n:,}"
        )
    total = float(np.sum(right.settled(wrong.settled(found)).between(edges) * scores))

    # The general test gets the other half of alpha: it explains, and it sees any other truth.
    parts = law_parts(found, wrong, budget.part(1 / 2), what)
    reasons = [objection for part in parts for objection in part.objections]
    if not reasons and total >= 0:
        reasons = [f"the samples are likelier under {right.name}, by a factor e^{2 * total:.3g}"]
    miss = f"would go unnoticed with probability at most {rate:g}"
    sizing = f"if the truth is {right.name}, the difference {miss}"
    enough = f"{sizing}; that takes {needed:,} samples, and there were {found.n:,}"
    account = Account(". ".join(map(capitalised, [*reasons, enough])), {"samples_needed": needed})
    objections = [] if reasons else [f"the samples did not reject the law; {sizing}"]
    figure = replace(parts[-1], refusal="")
    return SampleEvidence(
        statement(what, wrong.name, holds=False),
        [Part(objections, True, lambda: account), figure],
        found.n,
        rate,
    )
