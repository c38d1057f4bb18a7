"""Crude upper bounds on the norm E[|X|^order]^(1/order), which bound what a sum leaves out."""

import math

from flint import arb

from montmort.errors import LimitExceeded
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.geometric import Geometric
from montmort.laws.negative_binomial import NegativeBinomial


def norm_bound(law: DiscreteLaw, order: int) -> arb:
    if (size := max(map(abs, law.support()))) < math.inf:
        return arb(math.ceil(size))
    if own := getattr(law, "_norm_bound", None):
        return own(order)  # type: ignore[no-any-return]
    centre, spread = abs(law.mean()).ball(32), (law.variance() + 1).ball(32).sqrt()
    if order <= 2:
        return centre + spread
    if isinstance(law, NegativeBinomial) and law.successes < 1:
        return norm_bound(Geometric(law.p), order)  # Which is this, and some more failures.
    if law.log_concave:
        # By Chebyshev's inequality a tail falls from 15/16 to 1/16 within 4 deviations either side
        # of the mean. It is log-concave too, so it falls as fast over each further such stretch.
        return centre + (8 * spread + 2) * halvings_norm(order)
    raise LimitExceeded(f"the moments of {law!r} past the second cannot be bounded")


def halvings_norm(order: int) -> int:
    """A count with P(G > j) ≤ 2^-j is under 1 + E/log 2, for an exponential E of norm ≤ order."""
    return 3 * order
