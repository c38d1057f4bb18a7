"""The chi-squared law."""

from typing import Any

from montmort.laws.continuous.gamma import GammaFamily
from montmort.laws.continuous.smooth import shape
from montmort.parameters import Number


class ChiSquared(GammaFamily):
    """The sum of the squares of so many `degrees` of independent standard normal variables.

    >>> mm.ChiSquared(degrees=10).iccdf(0.05).digits(10)
    '18.30703805'
    """

    degrees: Any

    def __init__(self, degrees: Number) -> None:
        super().__init__(degrees=shape("degrees", degrees))
        vars(self).update(shape=self.degrees / 2, scale=2)
