"""The check of a telescoping certificate, and the recurrences that it gives for a sum."""

from montmort.derive.asymptotics import limits
from montmort.derive.guess.certificates import certificate
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NONNEGATIVE, NONZERO, NULL, Fact
from montmort.derive.language.terms import Term

MAX_ORDER = 4
MAX_STEP = 8
MAX_SKIPPED = 2


def is_zero(term: Term, region: Context, depth: int) -> bool:
    return region.is_defined(term, depth) and region.holds(term, NULL, depth)


def telescoped(f: Term, g: Term, k: Term, ends: list[Term], region: Context) -> Term | None:
    """The sum of f(k) from the first end to the last, or to infinity, if f(k) = g(k + 1) - g(k).

    That must hold, with g defined, at every k but the last: a certificate often has a pole just
    past the range, so the last term is added by itself.
    """
    first, *last = ends
    inside = region.within(k, first, *(end - 1 for end in last))
    if not all(region.holds(end - first, NONNEGATIVE) for end in last):
        return None
    if not is_zero(t.substitute(g, {k: k + 1}) - g - f, inside, 1):
        return None
    end = t.substitute(g + f, {k: last[0]}) if last else limits.limit(g, k, region)
    total = end - t.substitute(g, {k: first})
    return total if not total.uses("infinity") and region.is_defined(total, 1) else None


def by_recurrence(
    total: Term, value: Term, n: Term, start: Term, region: Context, depth: int
) -> bool:
    """Whether a sum or a series equals `value`, by induction on the integer n >= start.

    If c0 F(m, k) + ... + cr F(m + r, k) telescopes in k, the sums obey a recurrence. The value must
    obey it too, cr must not vanish, and the two must agree at the first r values of m.
    """
    m = region.fresh(total, value, start, integer=True)
    k = region.fresh(total, value, start, m, integer=True)
    sums = [t.substitute(total, {n: m + j}) for j in range(MAX_ORDER + 1)]
    for order in range(MAX_ORDER + 1):
        summands = [t.body_at(each, k) for each in sums[: order + 1]]
        if guess := certificate(summands, k, region):
            break
    else:
        return False
    weights, g = guess
    if any(k in each.free for each in weights):
        return False
    f = t.add(*(c * each for c, each in zip(weights, summands, strict=True)))
    if not (found := _common_range(sums[: order + 1], region)):
        return False
    ends, extras = found
    values = (t.substitute(value, {n: m + j}) - extra for j, extra in enumerate(extras))
    expected = t.add(*(c * each for c, each in zip(weights, values, strict=True)))

    def agree_at(first: Term) -> bool:
        needed = region.assuming(Fact(n - first, NONNEGATIVE))
        return is_zero(t.substitute(total - value, {n: first}), needed, depth)

    for skipped in range(MAX_SKIPPED + 1):  # The first few values may be special.
        path = region.within(m, start + skipped, n - order)
        if (
            path.is_defined(t.add(*sums[: order + 1]), 1)
            and path.holds(weights[-1], NONZERO, 1)
            and (rise := telescoped(f, g, k, ends, path))
            and is_zero(expected - rise, path, depth)
        ):
            return all(agree_at(start + i) for i in range(skipped + order))
    return False


def _common_range(sums: list[Term], region: Context) -> tuple[list[Term], list[Term]] | None:
    """The ends of the range that all these share, and what each one adds outside it."""
    ends, extras = [], [t.ZERO] * len(sums)
    for place, side in ((2, 1), (3, -1))[: len(sums[0].args) - 2]:
        steps = [
            region.normal(side * (each.args[place] - sums[0].args[place])).term.whole
            for each in sums
        ]
        offsets = [step for step in steps if step is not None and abs(step) <= MAX_STEP]
        if len(offsets) < len(sums):
            return None
        ends.append(sums[0].args[place] + side * max(offsets))
        for j, (each, offset) in enumerate(zip(sums, offsets, strict=True)):
            outside = range(1, max(offsets) - offset + 1)
            extras[j] += t.add(*(t.body_at(each, ends[-1] - side * i) for i in outside))
    return ends, extras
