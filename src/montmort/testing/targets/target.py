"""A law as the tests see it: where to cut it into cells, and what the cells weigh."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr

from montmort.errors import InvalidArgument
from montmort.parameters import shown
from montmort.testing.samples.grid import DOUBLE
from montmort.testing.samples.tally import EXACT_IN_DOUBLES, Tally, Values, exact_array, plain
from montmort.testing.statistics.bounds import TINY, Floats, Integers
from montmort.testing.statistics.cells import Cells

MAX_LISTED = 4096
# Even steps in a normal score: no cell holds over 1.3%, and the tails are followed to 1e-9.
SCORE_STEP = 1 / 32
LEVELS = ndtr(np.arange(-6, 0, SCORE_STEP))

_BINS = 48
BINNED_TAIL = 1e-3


class Target(ABC):
    """A law cut into cells. `epsilon` is the relative precision of the samples to be tested.

    `points` holds each cell's greatest value, but the last cell also takes all that is above it.
    """

    name: str
    support: tuple[Any, Any]
    points: Values
    epsilon: float
    discrete = True
    listed = False  # whether each cell but the two ends holds one possible value
    peak: float | None = None  # for a unimodal law on the integers, at least its greatest mass
    uniform_size: int | None = None
    is_exact = True  # whether its masses are certified, and `impossible` knows of its holes
    allowance = ""  # what a pass should say of the samples' rounding
    suspicion = ""  # what a failure should say of it
    refusal = ""  # why these samples cannot pass, although they may fail
    share = 1.0  # of the false-alarm rate, where the samples had a say in the cells

    @abstractmethod
    def tails(self, edges: Values) -> tuple[Floats, Floats, Floats | float]:
        """The cdf, the ccdf, and a bound on the error of the smaller, beyond its rounding."""

    def log_density(self, values: Values) -> Floats | None:
        """The log of the mass or the density at each value, if that is known."""
        return None

    def suited(self, found: Tally, precision: Any) -> "Target":
        """This law as these samples, rounded as `precision` says, would show it."""
        if precision is not None:
            raise InvalidArgument(f"precision is for a continuous law, and {self.name} is not one")
        return self

    def settled(self, found: Tally) -> Tally:
        """The samples, with each rounding of a possible value replaced by that value."""
        return found

    def impossible(self, values: Values) -> Any:
        """A mask of the values that the law cannot give."""
        low, high = self.support
        if self.rounded:
            left, right = self.around(self.points[[0, -1]])
            low, high = min(low, plain(left[0])), max(high, plain(right[1]))
        mask = np.zeros(len(values), bool)
        if values.dtype.kind not in "iu":
            mask[:] = [
                value in (-math.inf, math.inf) or value % 1 != 0 for value in values.tolist()
            ]
        if plain(values[0]) < low or plain(values[-1]) > high:
            mask |= [not low <= value <= high for value in values.tolist()]
        return mask

    @cached_property
    def rounded(self) -> bool:
        """Whether the samples are doubles, and too coarse to hold every value of the law."""
        largest = max(abs(plain(self.points[0])), abs(plain(self.points[-1])))
        return self.epsilon == DOUBLE and not self.listed and largest > EXACT_IN_DOUBLES

    def around(self, edges: Values) -> tuple[Values, Values]:
        """The stretch about each edge from which rounding may have carried a sample across it."""
        exact = edges.astype(object)
        reach = abs(exact) // 2**51 + 1
        return exact_array(exact - reach), exact_array(exact + reach)

    @property
    def edges(self) -> Values:
        return self.points[:-1]

    @cached_property
    def cells(self) -> Cells:
        plain_cells = self.cut(self.edges)
        return Cells(plain_cells.mass, plain_cells.slack[1:-1], self._bins(plain_cells))

    def cut(self, edges: Values) -> Cells:
        """The cells between any increasing edges. Each tail is differenced where it is small."""
        if not len(edges):
            return Cells(np.ones(1))
        below, above, error = self.tails(edges)
        slack = error + 4 * DOUBLE * np.minimum(below, above) + TINY
        if self.rounded:
            (left, _, left_error), (right, _, right_error) = map(self.tails, self.around(edges))
            slack += abs(right - left) + left_error + right_error + DOUBLE
        if np.isnan(below + above + slack).any():
            raise InvalidArgument(f"the cdf of {self.name} gave NaN")
        middle = np.count_nonzero(below <= above)
        below, above = np.append(0, below[:middle]), np.append(above[middle:], 0)
        mass = np.concatenate([np.diff(below), [1 - below[-1] - above[0]], -np.diff(above)])
        # A computed cdf may dip, and raising a mass to 0 moves the cdf by no more than the dip.
        return Cells(np.maximum(mass, 0), slack - mass[mass < 0].sum())

    def masses(self, values: Values) -> Floats:
        """At least the chance that a sample is each of these finite, increasing values."""
        whole = exact_array(map(int, values.tolist()))
        if not self.rounded and (logs := self.log_density(whole)) is not None:
            return np.exp(np.minimum(logs, 0)) * (1 + 2.0**-40 if self.is_exact else 2) + TINY
        return np.array([self.cut(exact_array([k - 1, k])).ranges.high[1] for k in whole.tolist()])

    def sources(self, values: Values) -> list[Values]:
        """Values that span all that each of these samples may have been before its rounding."""
        whole = exact_array(map(int, values.tolist()))
        return [whole, *self.around(whole)] if self.rounded else [whole]

    def spelled_point(self, at: int) -> str:
        return spelled(self.points[at])

    def name_cells(self, start: int, stop: int) -> str:
        """Words for a run of cells, such as "3 or less"."""
        first, last = (self.spelled_point(at) for at in (start, stop - 1))
        open_below = start == 0 and (not self.listed or self.support[0] < plain(self.points[0]))
        open_above = stop == len(self.points) and (
            not self.listed or self.support[1] > plain(self.points[-1])
        )
        if self.listed and stop - start == 1 and not (open_below or open_above):
            return first
        if start == 0:
            return f"{last} or less"
        if not self.discrete:
            edge = self.spelled_point(start - 1)
            return f"more than {edge}" if open_above else f"{edge} to {last}"
        if not self.listed:
            first = spelled(plain(self.points[start - 1]) + 1)
        if stop == len(self.points):
            return f"{first} or more"
        return first if first == last else f"{first} to {last}"

    def _bins(self, cells: Cells) -> Integers:
        """Boundaries of runs of about equal width across the bulk of the law."""
        bulk = np.flatnonzero(np.minimum(cells.below, cells.above) >= BINNED_TAIL)
        if len(bulk) < 2 or (self.listed and len(bulk) <= _BINS):
            return np.empty(0, np.int64)
        offsets = (self.edges[bulk - 1].astype(object) - plain(self.edges[0])).astype(float)
        if self.listed or np.ptp(np.diff(offsets)) == 0:
            return bulk[:: -(-len(bulk) // _BINS)]
        even = np.linspace(offsets[0], offsets[-1], _BINS + 1)
        return np.unique(bulk[np.rint(np.interp(even, offsets, np.arange(len(bulk)))).astype(int)])


def whole_points(first: int, last: int, support: tuple[Any, Any], step: int = 1) -> list[int]:
    """From `first` to `last`, with a cell for whatever the support holds beyond each."""
    before = [first - 1] if support[0] < first else []
    after = [last + 1] if support[1] > last else []
    return [*before, *range(first + step - 1, last, step), last, *after]


def spelled(value: Any) -> str:
    value = plain(value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return shown(value)
