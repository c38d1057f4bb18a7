"""How many samples a test needs."""

import math

from montmort.errors import LimitExceeded
from montmort.parameters import Number
from montmort.testing.samples.tally import MAX_SAMPLES
from montmort.testing.statistics.bounds import POWER
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.cells import Levels, cdf_resolution


def samples_needed(resolution: Number, alpha: Number = ALPHA, power: Number = POWER) -> int:
    """Enough samples for `follows` to catch, with chance `power`, any cdf off by `resolution`.

    `alpha` is the rate that the test will be given. This holds for every fault in a law that is
    tested value by value. In a wider or a continuous law, it is proved for an error at the end of
    a range, in the law as the samples are rounded. Most faults, and above all those in rare values,
    are caught with far fewer samples.

    >>> mm.testing.samples_needed(resolution=0.01)
    197987
    """
    at_one = cdf_resolution(1, Levels.drawn(Budget(chance("alpha", alpha))), chance("power", power))
    needed = math.ceil((at_one / chance("resolution", resolution)) ** 2)
    if needed > MAX_SAMPLES:
        raise LimitExceeded(f"that needs {needed:.2g} samples; the limit is {MAX_SAMPLES:.0e}")
    return needed
