"""Assertions for random code, each with a false-alarm rate that is proved for every sample size.

A failure explains itself, and a pass says what it would have caught. Independence is part of what
is tested, wherever the samples come in order, except by the tests of means and by `same_law`.
"""

from montmort.testing.bootstrap import assert_bootstrap, is_bootstrap
from montmort.testing.closeness import assert_close
from montmort.testing.decoding import assert_sampled_from, is_sampled_from
from montmort.testing.departures import departs_from
from montmort.testing.exact_law import assert_law, has_law
from montmort.testing.fit import assert_follows, follows
from montmort.testing.independence import are_independent, assert_independent
from montmort.testing.means import assert_mean, has_mean, mean_between
from montmort.testing.planning import samples_needed
from montmort.testing.shuffles import assert_shuffled, is_shuffled
from montmort.testing.subsets import are_subsets, assert_subsets
from montmort.testing.two_samples import assert_same_law, same_law

__all__ = [
    "are_independent",
    "are_subsets",
    "assert_bootstrap",
    "assert_close",
    "assert_follows",
    "assert_independent",
    "assert_law",
    "assert_mean",
    "assert_same_law",
    "assert_sampled_from",
    "assert_shuffled",
    "assert_subsets",
    "departs_from",
    "follows",
    "has_law",
    "has_mean",
    "is_bootstrap",
    "is_sampled_from",
    "is_shuffled",
    "mean_between",
    "same_law",
    "samples_needed",
]
