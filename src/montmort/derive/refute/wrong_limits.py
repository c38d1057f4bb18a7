"""A limit is refuted by the true one, or by one along a part of the way to infinity."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from montmort.derive.asymptotics import limits
from montmort.derive.asymptotics.expansion import Expansion, read
from montmort.derive.asymptotics.series import CONSTANT, Series
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import is_continuous
from montmort.derive.language.statements import text
from montmort.derive.language.terms import HALF, INFINITY, PI, UNDEFINED, ZERO, Term, TooHard
from montmort.derive.language.translation import Expr, is_plain, to_sympy
from montmort.derive.prover import points
from montmort.derive.prover.problems import SIDE, Problem
from montmort.derive.prover.region import Region
from montmort.derive.refute.domain import THOROUGH, Domain, Refutation, as_terms

_M = t.variable("m", integer=True)
_CIRCLE = ((5, 0), (0, 5), (-5, 0), (0, -5), (3, 4))
_TURN = [{"cos": t.term(x) / 5, "sin": t.term(y) / 5} for x, y in _CIRCLE]
_FRACTIONS = [{"floor": HALF}, {"floor": HALF / 2}]


def wrong_limit(domain: Domain) -> Refutation | None:
    problem, n, work = domain.problem, domain.problem.n, domain.region.work
    parameters = problem.parameters(domain.region)
    shown = problem.shown if is_plain(problem.statement.variable) else None
    terms, general = [problem.right, *(f.term for f in parameters.facts)], None
    constants = problem.left.free - {n}
    terms += [part for part in problem.left.walk() if part.free and part.free <= constants]
    with suppress(TooHard):
        general = limits.limit(problem.left, n, parameters)
        terms.append(general - problem.right)
    marks = points.landmarks(parameters, [each for each in terms if not each.uses("infinity")])
    found = points.candidates(parameters, domain.variables - {n}, marks, THOROUGH)
    inside = (p for p in found if domain.satisfies(p, parameters.facts))
    for point in islice(filter(domain.is_as_assumed, inside), 40 if general is None else 200):
        fixed = as_terms(point)
        f, claimed = (t.substitute(side, fixed) for side in (problem.left, problem.right))
        ways = (
            limits_along(f, n, Region(work), shown)
            if general is None
            else [("", t.substitute(general, fixed))]
        )
        for along, true in ways:
            with suppress(TooHard):
                if true == UNDEFINED or _differ(true, claimed, Region(work)):
                    way = _side(problem, fixed, Region(work)) + along
                    return _report(problem, domain.named(point), general or true, way)
    return None


def _differ(true: Term, claimed: Term, anywhere: Region) -> bool:
    if true.uses("infinity") or claimed.uses("infinity"):
        return true != claimed
    return anywhere.is_defined(true - claimed) and 0 not in anywhere.signs(true - claimed)


def _side(problem: Problem, fixed: dict[Term, Term], anywhere: Region) -> str:
    """Words for the side, if a limit is taken from both and they may differ."""
    if SIDE not in fixed or problem.statement.side:
        return ""
    sides = (t.substitute(problem.left, fixed | {SIDE: t.term(side)}) for side in (1, -1))
    with suppress(TooHard):
        if len({limits.limit(f, problem.n, anywhere) for f in sides}) == 1:
            return ""
    return " from the right" if fixed[SIDE] == t.ONE else " from the left"


def _report(problem: Problem, named: dict[Expr, Expr], true: Term, way: str) -> Refutation:
    if true == UNDEFINED:
        where = "near the point" if problem.statement.is_at_a_point else "far out"
        return Refutation.at(named, f"the expression{way} is undefined {where}")
    limit = to_sympy(true, problem.translator.symbols)
    return Refutation.at(named, f"the limit{way} is {text(limit)}", None if way else limit)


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
