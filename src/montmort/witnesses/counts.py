"""Compare the counts of an enumeration with a law, as exact fractions."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from montmort.errors import InvalidArgument
from montmort.evidence import Finding
from montmort.laws.categorical import Categorical
from montmort.outcomes import as_outcome, in_order
from montmort.parameters import computed_among, datum, out_of_range, shown, whole
from montmort.witnesses.values import describe


def counts_match(counts: Mapping[Any, int], law: Any) -> Finding:
    """Evidence that each outcome's share of the counts is exactly its mass under the law.

    The shares add to 1, so this leaves the law no mass for an outcome that was not counted.
    `counts` maps each outcome to its number of cases.

    >>> mm.counts_match({0: 1, 1: 2, 2: 1}, law=mm.Binomial(n=2, p="1/2")).found
    '0: 1, 1: 2, 2: 1 out of 4'
    """
    if not hasattr(counts, "items"):
        raise out_of_range("counts", counts, "a mapping from each outcome to its count")
    if (source := computed_among([law])) is not None:
        raise source.refusal("an exact match of fractions would mislead")
    # By exact value, or one outcome written in two ways could stand in for two.
    weights: Counter[Any] = Counter()
    read = as_outcome if isinstance(law, Categorical) else partial(datum, "an outcome")
    for outcome, cases in counts.items():
        weights[read(outcome)] += whole("a count", cases)
    if not (total := sum(weights.values())):
        raise InvalidArgument("nothing was counted")
    claimed = f"counting every case gives {law!r}"
    shares = in_order(weights).items()
    for value, weight in shares:
        if (mass := law.pmf(value)) != (share := Fraction(weight, total)):
            found = f"{value} has the share {describe(share)}, but the mass {describe(mass)}"
            return Finding(kind="enumeration", outcome="failed", claimed=claimed, found=found)
    listed = ", ".join(f"{value}: {shown(weight)}" for value, weight in shares)
    brief = len(listed) < 120
    found = f"{listed} out of {shown(total)}" if brief else f"all {len(shares)} shares match"
    return Finding(kind="enumeration", outcome="passed", claimed=claimed, found=found)
