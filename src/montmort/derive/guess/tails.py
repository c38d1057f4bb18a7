"""How fast a function falls, by the look of some samples."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, fmpq

from montmort.derive.language import balls
from montmort.derive.language.terms import Term

STEEPEST = 4
_ZERO, _TINY = fmpq(0), fmpq(1, 2**100)
_STRETCHES = [*range(1, 9), *(4**j for j in range(2, 16))]


def power_laws(g: Term, u: Term, start: int) -> Iterator[tuple[fmpq, fmpq, fmpq]]:
    """Some p, low and high for which low <= u**p g(u) <= high may hold from `start` on."""
    samples = []
    for at in [*(start + i for i in range(1, 8)), *(start * each for each in _STRETCHES)]:
        with suppress(balls.Unknown):
            samples.append((at, arb(balls.evaluate(g, {u: fmpq(at)}, 1024, balls.FEW_TERMS))))
    if len(samples) < len(_STRETCHES):
        return
    (near, a), (far, b) = samples[-8], samples[-1]
    slope = abs(a / b).log() / (arb(far) / near).log()
    if not slope < STEEPEST:
        slope = arb(2)
    elif not slope > 1:
        return
    p = fmpq(round(4 * float(slope)), 4)
    for power in (p, (3 * p + 1) / 4):  # The second leaves room for a logarithm.
        scaled = [_rounded(value * arb(at) ** arb(power)) for at, value in samples]
        low, high = min(scaled), max(scaled)
        if power == p and max(high, -low) == abs(scaled[-1]) > abs(scaled[-4]) * fmpq(101, 100):
            continue
        # Tight bounds first, and then ones that are easier to show.
        for room in ((high - low) / 8 + abs(high) / 10**5 + _TINY, 8 * max(high, -low) + _TINY):
            below, above = low - room, high + room
            # They keep a sign that all the samples have.
            if low >= 0:
                below = max(below, _ZERO)
            elif high <= 0:
                above = min(above, _ZERO)
            yield power, below, above


def _rounded(x: arb) -> fmpq:
    """To 6 digits, or to 0 if it is tiny."""
    if not _TINY < abs(x) < 1 / _TINY:
        return _ZERO
    return fmpq(*float(f"{float(x):.6g}").as_integer_ratio())
