"""Limits along parts of the way to infinity. One that differs from a claimed limit refutes it."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.expansion import Expansion, read
from montmort.derive.asymptotics.series import CONSTANT, Series
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import is_continuous
from montmort.derive.language.terms import HALF, INFINITY, PI, UNDEFINED, ZERO, Term, TooHard
from montmort.derive.prover.region import Region

_M = t.variable("m", integer=True)
_CIRCLE = ((5, 0), (0, 5), (-5, 0), (0, -5), (3, 4))
_TURN = [{"cos": t.term(x) / 5, "sin": t.term(y) / 5} for x, y in _CIRCLE]
_FRACTIONS = [{"floor": HALF}, {"floor": HALF / 2}]


def limits_along(
    f: Term, n: Term, region: Region, shown: Callable[[Term], str] | None
) -> Iterator[tuple[str, Term]]:
    """Words for a way, and the limit along it or UNDEFINED. n is the one variable in f.

    Without `shown`, n may take only some values (say primes), so only the whole way is tried.
    """
    if whole := _limit(f, n, region):
        yield "", whole
    if whole or not shown:
        return
    steps = (2, 4, limits.period(f, n))
    values = [step * _M + r for step in steps for r in range(min(step, limits.MAX_PERIOD))]
    if n.op == "real":
        values += [2 * _M + HALF, *(2 * PI * _M + quarters * PI / 2 for quarters in range(4))]
    for value in dict.fromkeys(values):
        if found := _limit(t.substitute(f, {n: value}), _M, region):
            yield f" along {shown(n)} = {shown(value)}, for integers m,", found
    with suppress(TooHard):
        for part, value, found in read(_at_phases, region.normal(f).term, n, region):
            yield f" along values at which {shown(part)} tends to {shown(value)},", found


def _limit(f: Term, n: Term, region: Region) -> Term | None:
    with suppress(TooHard):
        return limits.limit(f, n, region)
    return UNDEFINED if is_undefined(f, n, region) else None


def is_undefined(f: Term, n: Term, region: Region) -> bool:
    """For all large n."""
    if f.op in ("switch", "guarded", *t.BINDERS):
        return False
    with suppress(TooHard):
        if f.op == "log" and limits.eventual_sign(f.args[0], n, region) <= 0:
            return True
        if f.op == "pow" and f.args[1].op == "number":
            sign, exponent = limits.eventual_sign(f.args[0], n, region), f.args[1]
            if (sign < 0 and exponent.whole is None) or (sign == 0 and exponent.label < 0):
                return True
    return any(is_undefined(arg, n, region) for arg in f.args)


def _at_phases(expansion: Expansion, a: Series) -> list[tuple[Term, Term, Term]]:
    """If all that oscillates is sin(u) and cos(u), or u - floor(u), and u sweeps every phase: the
    limit where the wobbles tend to their values at one phase, as coefficients are continuous."""
    sources, found = expansion.wobbles, []
    angles = {source.args[0] for source in sources}
    for phase in _TURN + _FRACTIONS:
        if len(angles) != 1 or not a.terms or any(source.op not in phase for source in sources):
            continue
        (u,), first, (scale, c) = angles, min(sources), a.terms[0]
        c = t.substitute(c, {x: phase[source.op] for source, x in sources.items()})
        leads = scale == CONSTANT or expansion.sign(c) != 0
        if leads and _sweeps(u, expansion.n, expansion.region, phase in _TURN):
            part = u - first if first.op == "floor" else first
            found.append((part, phase[first.op], expansion.limit(Series(((scale, c),)))))
    return found


def _sweeps(u: Term, n: Term, region: Context, circular: bool) -> bool:
    """Whether u comes near every value, modulo 1 or (if circular) 2 pi, again and again.

    It does if it goes to infinity with no jumps, or by steps that tend to 0. It also does if its
    differences of some order tend to an irrational share of the period (van der Corput).
    """
    if limits.limit(t.absolute(u), n, region) != INFINITY:
        return False
    if n.op == "real" and is_continuous(u, n):
        return True
    for order in (1, 2, 3):
        u = t.substitute(u, {n: n + 1}) - u
        if not (stride := limits.limit(u, n, region)).uses("infinity"):
            return order == 1 if stride == ZERO else circular and stride.op == "number"
    return False
