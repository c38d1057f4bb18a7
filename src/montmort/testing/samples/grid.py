"""The grid that continuous samples were rounded to: stated by the caller, or read from them.

A sample may have been rounded to a float format, to decimals, or to both in turn. The grid that is
read is the coarsest that holds every sample, so it is never finer than the true one. Then each
sample lies in the same cell of that grid as the real number that it came from.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from montmort.parameters import double, out_of_range
from montmort.testing.samples.tally import BadSample, Tally
from montmort.testing.statistics.bounds import TINY, Floats
from montmort.text import counted

DOUBLE = 2.0**-52
_PROBES = 64
_MOST_DIGITS = 15


class Format(NamedTuple):
    name: str
    epsilon: float
    least_normal: float
    largest: float

    def steps(self, x: Any) -> Any:
        size = np.clip(abs(x), self.least_normal, self.largest)
        return np.ldexp(self.epsilon, np.frexp(size)[1] - 1)

    def holds(self, x: Floats, within: Any = 0.0) -> bool:
        steps = self.steps(x)
        nearest = np.clip(np.rint(x / steps) * steps, -self.largest, self.largest)
        return bool(np.all(abs(x - nearest) <= within))


SINGLE = Format("float32", 2.0**-23, 2.0**-126, (2 - 2.0**-23) * 2.0**127)
FORMATS = (
    SINGLE,
    Format("float16", 2.0**-10, 2.0**-14, 65504.0),
    Format("bfloat16", 2.0**-7, 2.0**-126, (2 - 2.0**-7) * 2.0**127),
)


class Decimals(NamedTuple):
    """Multiples of `step` that have at most `digits` significant digits. Either may be 0."""

    step: float = 0.0
    digits: int = 0

    def steps(self, x: Any) -> Any:
        if not self.digits:
            return np.full(np.shape(x), self.step)
        decade = np.floor(np.log10(np.clip(abs(x), TINY, 1e308)))
        return np.maximum(10 ** (decade + 1 - self.digits), self.step)


NO_DECIMALS = Decimals()


@dataclass(frozen=True)
class Grid:
    """`formats` may each have held the samples, which went through text unless they are `exact`.

    `stated` is the format or the decimals that need no reading: those of the samples' type, or the
    caller's. `text` holds decimals that are only allowed for, beside a format that was stated.
    """

    formats: tuple[Format, ...] = ()
    decimals: Decimals = NO_DECIMALS
    text: Decimals = NO_DECIMALS
    stated: Format | Decimals | None = None
    exact: bool = True
    overflows: bool = False

    @property
    def own(self) -> "Grid":
        """The stated format alone."""
        return Grid((self.stated,) if isinstance(self.stated, Format) else ())

    def binary_steps(self, x: Any) -> Any:
        return np.max([0 * abs(x), *(each.steps(x) for each in self.formats)], axis=0)

    def steps(self, x: Any) -> Any:
        return np.maximum(self.binary_steps(x), self.decimals.steps(x))

    def midpoints(self, x: Floats) -> Floats:
        """Near each x, a boundary between two cells of whichever grid is coarser there."""
        size = abs(x) * (1 + 2.0**-40)  # so that a power of ten is safely in its own decade
        steps = self.steps(size)
        with np.errstate(all="ignore"):
            middles = np.copysign((np.floor(size / steps) + 0.5) * steps, x)
        return np.where(steps > 8 * DOUBLE * size, middles, x)

    def blur(self, x: Any) -> Any:
        """How far a rounding other than the coarsest may carry a sample across a midpoint.

        Where text is the finer, it moves a sample by half its step, and a finer format by no more.
        Where it is the coarser, the format came first and did likewise, unless the samples still
        fit it exactly; of those, only float32 is taken to have come before the decimals.
        """
        binary, decimal = self.binary_steps(x), self.decimals.steps(x)
        if not self.exact:
            return np.minimum(binary, decimal) + self.text.steps(x)
        single = SINGLE.steps(x) * (SINGLE in self.formats)
        return (decimal > single) * (2 * decimal > binary) * single / 2

    def reach(self, x: Any) -> Any:
        """At least the distance from a sample to the real number that it came from."""
        return self.steps(x) / 2 + self.blur(x) + 4 * DOUBLE * abs(x)

    def name(self, at: float) -> str:
        """Words for the grid, as it is near a typical value; none if it is that of doubles."""
        step, digits = self.decimals
        if self.formats and self.binary_steps(at) >= self.decimals.steps(at):
            return max(self.formats, key=lambda each: each.steps(at)).name
        if digits and self.decimals.steps(at) > 1.5 * step:
            return counted(digits, "significant digit")
        if 0 < step < 1 and math.isclose(places := -math.log10(step), round(places)):
            return counted(round(places), "decimal place")
        return "" if not step else "whole numbers" if step == 1 else f"multiples of {step:g}"


def grid_of(found: Tally, precision: Any) -> Grid:
    """The grid that `precision` states, or else the coarsest that holds the samples."""
    values = found.floats()
    overflows = bool(np.isinf(values[[0, -1]]).any())
    values = values[np.isfinite(values)] if overflows else values
    zero = int(np.searchsorted(values, 0))
    probes = np.union1d(values[:: len(values) // _PROBES + 1], values[max(zero - 1, 0) : zero + 2])
    own = next((each for each in FORMATS if each.epsilon == found.epsilon), None)
    formats = FORMATS if found.epsilon else ()
    held = tuple(f for f in formats if f == own or (f.holds(probes) and f.holds(values)))
    decimals = _decimals(values, probes, Grid(held))
    printed = held or tuple(f for f in formats if _was_printed(f, values, probes, decimals))
    read = Grid(printed, decimals, NO_DECIMALS, own, bool(held), overflows)
    return read if precision is None else _stated(precision, read, values)


def _stated(precision: Any, read: Grid, values: Floats) -> Grid:
    name = str(getattr(precision, "__name__", precision)).rpartition(".")[2]
    own = read.own.formats
    if name in ("float64", "float"):
        return Grid(own, stated=read.stated, overflows=read.overflows)
    for each in FORMATS:
        if name != each.name:
            continue
        if each not in read.formats and not each.holds(values):
            raise BadSample(f"precision is {name}, but the samples are not all {name} values")
        text = NO_DECIMALS if read.exact else read.decimals
        return Grid((each, *own), NO_DECIMALS, text, each, read.exact, read.overflows)
    allowed = 'a step above 0, such as 0.01, or "float64", "float32", "float16" or "bfloat16"'
    if (step := double("precision", precision, allowed)) <= 0:
        raise out_of_range("precision", precision, allowed)
    grid = Grid(read.formats[:1] * read.exact, Decimals(step), stated=Decimals(step))
    if len(strays := values[~_on_grid(values, step, grid)]):
        raise BadSample(
            f"the sample {strays[0].item()} is not a multiple of {step:g}; precision is the step "
            "between rounded values, such as 0.01 for two decimal places"
        )
    return grid


def _tolerance(x: Floats, held: Grid) -> Any:
    return held.binary_steps(x) / 2 + 2 * DOUBLE * abs(x) + TINY


def _on_grid(x: Floats, steps: Any, held: Grid) -> Any:
    with np.errstate(all="ignore"):
        return ~(abs(x / steps - np.rint(x / steps)) * steps > _tolerance(x, held))


def _decimals(values: Floats, probes: Floats, held: Grid) -> Decimals:
    """The coarsest step and the fewest digits that fit. The probes rule out most choices."""
    if not len(probes := probes[probes != 0]):
        return Decimals(1 / TINY)
    sizes = np.log10(abs(probes))
    powers = np.arange(math.floor(sizes.max()), max(math.floor(sizes.min()) - 18, -300), -1)
    step, digits = 0.0, 0
    for power in powers[_on_grid(probes, 10.0 ** powers[:, None], held).all(axis=1)].tolist():
        # Any value fits once the step is within its own rounding.
        reach = 10.0**power / (SINGLE.epsilon / 2 if held.formats else 2 * DOUBLE)
        near = values[slice(*np.searchsorted(values, [-reach, reach]))]
        if _on_grid(near, 10.0**power, held).all():
            step = float(f"1e{power}")
            break
    steps = 10 ** (np.floor(sizes) - np.arange(8 if held.formats else _MOST_DIGITS)[:, None])
    for fewest in (1 + np.flatnonzero(_on_grid(probes, steps, held).all(axis=1))).tolist():
        if _on_grid(values, Decimals(digits=fewest).steps(values), held).all():
            digits = fewest
            break
    return Decimals(step, digits)


def _was_printed(each: Format, values: Floats, probes: Floats, text: Decimals) -> bool:
    """Whether the values may be this format's, written to fixed digits or in the shortest form.

    The shortest form may be that of float32, which is how NumPy holds the narrower formats.
    """
    if all(each.holds(x, text.steps(x) / 2 + 2 * DOUBLE * abs(x)) for x in (probes, values)):
        return True
    with np.errstate(over="ignore"):
        return any(
            all(float(str(x)) == y for x, y in zip(probes.astype(kind), probes, strict=True))
            and each.holds(values.astype(kind).astype(float))
            for kind in {np.float32, getattr(np, each.name, np.float32)}
        )
