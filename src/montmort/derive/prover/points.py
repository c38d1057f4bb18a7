"""Points of a region: a few to steer the prover, and many to search for a counterexample.

All choices are seeded, so every run tries the same points in the same order.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import Bound
from montmort.derive.language.terms import OPAQUE, Term, TooHard
from montmort.derive.language.work import MAX_BUILT, Exhausted, bounded

if TYPE_CHECKING:
    from montmort.derive.prover.region import Region

SAMPLES = 8
Landmarks = Mapping[Term, Sequence[Term]]

_SIZES = [fmpq(*pair) for pair in [(1, 1), (2, 1), (1, 2), (3, 1), (1, 10), (5, 1), (3, 2)]]
_SIZES += [fmpq(10), fmpq(1, 4), fmpq(4), fmpq(1, 100), fmpq(7), fmpq(30), fmpq(100)]
_FAR = [fmpq(10) ** (side * e) for e in (3, 4, 6, 9, 12, 20, 40, 100, 400) for side in (1, -1)]
_VANISHING = ("add", "sin", "cos")
_SHARES = [fmpq(*pair) for pair in [(1, 2), (1, 4), (3, 4), (1, 10), (9, 10), (1, 3), (2, 3)]]

# All of one sequence is drawn from one of these, so that a condition on each term is often met.
_POOLS = [
    [fmpq(top, bottom) for top in tops]
    for tops, bottom in [
        ((0, 1, 2), 1),
        ((-1, 1), 1),
        ((1, 2, 3, 5, 9), 1),
        (range(-3, 4), 1),
        ((1, 2, 5, 9), 10),
        (range(5), 4),
        (range(-4, 5), 5),
        ((1, 10, 100, 1000, 10_000), 100),
        ((-1, -2, -5, -9), 4),
        ((1,), 1),
        ((3, 4, 5, 40), 1),
    ]
]


class Sample(dict[Term, balls.Value]):
    """A variable that no fact mentions may take any value, so it gets one when first asked."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        # Gives the value of an opaque function at constant arguments, or raises KeyError.
        self.model: Callable[[Sample, Term], balls.Value] | None = None

    def changed(self, values: balls.Point) -> "Sample":
        other = copy(self)
        other.update(values)
        return other

    def __missing__(self, x: Term) -> balls.Value:
        if x.op in OPAQUE:
            if not self.model:
                raise KeyError(x)
            return self.model(self, x)
        draw = random.Random(f"{self.seed} {x.label}")
        size = fmpq(draw.randint(1, 9), 1 if x.op == "integer" else draw.choice((1, 3, 7, 20)))
        self[x] = size * draw.choice((1, -1))
        return self[x]


def arbitrary(point: Sample, applied: Term) -> fmpq:
    """A model in which the point's seed fixes each value, at rational arguments."""
    if any(arg.op != "number" for arg in applied.args):
        raise KeyError(applied)
    pool = random.Random(f"{point.seed} {applied.label}").choice(_POOLS)
    value, signs = random.Random(f"{point.seed} {applied.text}").choice(pool), OPAQUE[applied.op]
    fits = balls.signs_of(value) <= signs
    point[applied] = value = value if fits else max(signs, key=abs) * (abs(value) or fmpq(1))
    return value


def _numbers(terms: Iterable[Term], point: balls.Point) -> list[fmpq]:
    """The values of those terms that the point already fixes."""
    values = []
    for each in terms:
        if each.free <= point.keys():
            with suppress(balls.Unknown):
                values.append(balls.approximate(each, point))
    return values


def _options(
    region: "Region", x: Term, point: balls.Point, marks: Sequence[Term] | None
) -> list[fmpq]:
    """Values for x, the simplest first. Without landmarks, only moderate ones."""
    if x in region.solved and (fixed := _numbers([region.solved[x]], point)):
        return [fmpq(fixed[0].floor())] if x.op == "integer" else fixed
    sides: Sequence[Sequence[Bound]] = region.limits_of(x)
    lows, highs = (_numbers((bound.value for bound in side), point) for side in sides)
    low, high = max(lows, default=None), min(highs, default=None)
    landmarks = None if marks is None else tuple(_numbers(marks, point))
    return _spread(low, high, landmarks, x.op == "integer")


@lru_cache(maxsize=64)
def _spread(
    low: fmpq | None, high: fmpq | None, marks: tuple[fmpq, ...] | None, whole: bool
) -> list[fmpq]:
    ends = [end for end in (low, high) if end is not None]
    centres = [*ends, fmpq(0), *(marks or ())]
    values = [*centres, *(ends[0] + (ends[1] - ends[0]) * s for s in _SHARES if len(ends) == 2)]
    for size in _SIZES if marks is None else _SIZES + _FAR:
        values += [centre + side * size for centre in centres for side in (1, -1)]
    if marks is not None:
        start, width = (ends[0], ends[1] - ends[0]) if len(ends) == 2 else (centres[0] - 25, 50)
        values += [start + width * fmpq(i, 100) for i in range(100)]
    if whole:
        values = [fmpq(near) for value in values for near in (value.floor(), value.ceil())]
    inside = (v for v in values if (low is None or v >= low) and (high is None or v <= high))
    return list({(value.p, value.q): value for value in inside}.values())


def candidates(
    region: "Region", variables: Iterable[Term], marks: Landmarks | None = None, tries: int = 40
) -> Iterator[Sample]:
    """Points that are likely to lie in the region, without repeats. The caller must check."""
    order, draw, seen = sorted({*variables, *region.variables}), random.Random(0), set()
    cache: dict[Term, list[fmpq]] = {}
    for attempt in range(tries):
        point = Sample(attempt)
        for x in sorted(order, key=lambda x: x in region.solved):
            if x not in cache or len(order) > 1:
                region.work.spend(3 if marks is None else 15)
                cache[x] = _options(region, x, point, None if marks is None else marks.get(x, ()))
            options = cache[x][: None if marks is None else 3 + attempt // 4] or [fmpq(0)]
            sweep = len(order) == 1 and marks is not None and attempt < len(cache[x])
            point[x] = cache[x][attempt] if sweep else draw.choice(options)
        draw.shuffle(order)
        if (key := str(sorted((x.text, value) for x, value in point.items()))) not in seen:
            seen.add(key)
            yield point


def may_contain(region: "Region", point: balls.Point) -> bool:
    region.work.spend(sum(balls.cost(fact.term) for fact in region.facts) // 2)
    return all(balls.signs_at(f, point, terms=balls.FEW_TERMS) & signs for f, signs in region.facts)


def samples(region: "Region") -> list[Sample]:
    if not region.facts:
        return [Sample(seed) for seed in range(SAMPLES)]
    inherited = (
        [p for p in region.parent.samples if may_contain(region, p)] if region.parent else []
    )
    if len(inherited) >= SAMPLES - 2:
        return inherited
    new = (point for point in candidates(region, ()) if may_contain(region, point))
    return inherited + list(islice(new, SAMPLES - len(inherited)))


def with_data(region: "Region") -> list[Sample]:
    """Points with values for the opaque functions too, at which every fact certainly holds."""
    found = list(region.parent.samples_with_data) if region.parent else []
    for i, plain in enumerate(2 * region.samples):
        found.append(plain.changed({}))
        found[-1].seed, found[-1].model = plain.seed + 100 * i, arbitrary

    def is_inside(point: Sample) -> bool:
        region.work.spend(2)
        return all(balls.signs_at(f, point, terms=balls.FEW_TERMS) <= s for f, s in region.facts)

    return list(islice(filter(is_inside, found), SAMPLES))


def landmarks(region: "Region", terms: Sequence[Term]) -> Landmarks:
    """Where something in these terms vanishes or turns: poles, kinks and narrow dips lie there."""
    parts = [part for each in terms for part in each.walk() if part.op in _VANISHING]
    parts += terms
    free = frozenset().union(*(each.free for each in terms))
    marks: dict[Term, list[Term]] = {x: [] for x in free}
    with bounded(MAX_BUILT // 20), suppress(Exhausted):
        for part in sorted(set(parts))[-60:]:
            for x in sorted(part.free if part.free <= free else ()):
                with suppress(TooHard):
                    marks[x] += region.roots(part, x, approximate=True)
                    marks[x] += region.roots(differentiate(part, x), x, approximate=True)
    return {x: list(dict.fromkeys(found))[:24] for x, found in marks.items()}


def descend(start: Sample, height: Callable[[Sample], fmpq | None], steps: int) -> Iterator[Sample]:
    """Each lower point that a pattern search finds. `height` is None outside the domain."""
    best, lowest = start, height(start)
    strides = {x: max(abs(value), fmpq(1)) / 4 for x, value in sorted(start.items())}
    for x in islice((x for _ in range(steps) for x in list(strides)), steps):
        for side in (1, -1):
            trial = copy(best)
            trial[x] += side * (fmpq(strides[x].ceil()) if x.op == "integer" else strides[x])
            if lowest is not None and (found := height(trial)) is not None and found < lowest:
                best, lowest = trial, found
                strides[x] *= 2
                yield best
                break
        else:
            strides[x] /= 4
