"""Test samples against a whole law, at a false-alarm rate that is proved for every sample size."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from montmort.laws.categorical import Categorical
from montmort.parameters import Number, shown
from montmort.testing.parts.projections import vector_parts
from montmort.testing.parts.results import SampleEvidence, assertion
from montmort.testing.parts.whole_law import law_parts
from montmort.testing.samples.stream import Stream
from montmort.testing.samples.tally import Samples, one_dimensional, tally
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.targets.choice import prepared, target_for
from montmort.testing.targets.tables import Labelled
from montmort.testing.targets.target import spelled
from montmort.testing.targets.vectors import vector_law


def follows(
    samples: Samples,
    law: Any,
    alpha: Number = ALPHA,
    *,
    what: str | None = None,
    precision: Any = None,
) -> SampleEvidence:
    """Evidence that the samples are independent draws from a law, one of ours or of SciPy's.

    If they are, it fails with chance at most `alpha`. `samples` is a sequence in the order of
    drawing, or a mapping from value to count; its size must not depend on its values. For SciPy's
    `multivariate_normal`, `dirichlet` and `multinomial`, each sample is a row. `what` says what a
    sample measures. `precision` states the rounding of continuous samples, as a step such as 0.01
    or a type such as "bfloat16"; without it, the rounding is read from them.

    >>> import numpy as np
    >>> die = mm.DiscreteUniform(n=6)
    >>> mm.testing.follows(np.random.default_rng(1).integers(6, size=6000), die).passed
    True
    >>> mm.testing.follows(np.arange(6000) % 6, die).objections[0]
    'the samples start again after 6; is the generator seeded again, or do the workers share...'
    """
    budget, spell = Budget(chance("alpha", alpha)), spelled
    if vectors := vector_law(law):
        parts, n = vector_parts(samples, vectors, budget, precision)
        return SampleEvidence(statement(what, vectors.name), parts, n, budget.alpha)
    labels: list[Any] = []
    if isinstance(law, Categorical) and isinstance(table := prepared(law), Labelled):
        samples, labels = table.numbered(samples)
        spell = lambda value: shown(labels[value])  # noqa: E731
    stream = None
    if isinstance(samples, Mapping):
        found = tally(samples)
    else:
        stream = Stream(array := one_dimensional(samples, "samples"), found := tally(array))
        if labels and np.count_nonzero(np.diff(array)) < stream.distinct:
            stream = Stream(np.sort(array), found)  # labels that are sorted, in whatever order
    target = target_for(law, found, precision)
    parts = law_parts(found, target, budget, what, stream=stream, spell=spell)
    return SampleEvidence(statement(what, target.name), parts, found.n, budget.alpha)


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
