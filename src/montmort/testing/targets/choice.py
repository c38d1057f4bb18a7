"""From what the caller gave as a law to a target."""

from functools import lru_cache
from typing import Any

from montmort.laws.base.law import Law
from montmort.parameters import out_of_range
from montmort.testing.samples.tally import Tally
from montmort.testing.targets.own_laws import own_target
from montmort.testing.targets.scipy_laws import is_scipy, scipy_target
from montmort.testing.targets.target import Target


def target_for(law: Any, found: Tally, precision: Any = None) -> Target:
    """The law, prepared for these samples."""
    return prepared(law, found.epsilon).suited(found, precision)


def prepared(law: Any, epsilon: float = 0.0) -> Target:
    """The law, for samples whose type has this relative precision."""
    if not (isinstance(law, Law) or is_scipy(law)):
        raise out_of_range("law", law, "a law of montmort's or a distribution of SciPy's")
    return _prepared(law, epsilon)


@lru_cache(maxsize=32)
def _prepared(law: Any, epsilon: float) -> Target:
    return (own_target if isinstance(law, Law) else scipy_target)(law, epsilon)
