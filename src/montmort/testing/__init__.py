"""Assertions for random code, each with a false-alarm rate that is proved for every sample size.

A failure explains itself, and a pass says what it would have caught. A pass does not show that the
law is exactly right, nor that the samples are independent: every test here assumes that they are.
"""

from montmort.testing.bootstrap import assert_bootstrap, is_bootstrap
from montmort.testing.closeness import assert_close
from montmort.testing.departures import departs_from
from montmort.testing.exact_law import assert_law, has_law
from montmort.testing.fit import assert_follows, follows
from montmort.testing.means import assert_mean, has_mean, mean_between
from montmort.testing.planning import samples_needed
from montmort.testing.shuffles import assert_shuffled, is_shuffled
from montmort.testing.two_samples import assert_same_law, same_law

__all__ = [
    "assert_bootstrap",
    "assert_close",
    "assert_follows",
    "assert_law",
    "assert_mean",
    "assert_same_law",
    "assert_shuffled",
    "departs_from",
    "follows",
    "has_law",
    "has_mean",
    "is_bootstrap",
    "is_shuffled",
    "mean_between",
    "same_law",
    "samples_needed",
]
