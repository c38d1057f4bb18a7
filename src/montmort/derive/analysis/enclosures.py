"""Balls around integrals and series that have no closed form and no free variable.

Arb integrates the middle of a range, and the first terms of a series are added up. What is left
is a tail, of some g(u) for u >= start. Samples suggest low <= u**p g(u) <= high there, with p > 1;
once the prover has shown that, the tail lies between those multiples of the tail of u**-p.
"""

from contextlib import suppress
from functools import reduce
from operator import add, mul

from flint import acb, arb, fmpq

from montmort.derive.analysis.integrals import Integration, approach, ends_of
from montmort.derive.guess.tails import power_laws
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import NONNEGATIVE, Fact
from montmort.derive.language.terms import Term, TooHard
from montmort.real.precision import working_precision

BITS = 80
MAX_POINTS = 6000
SUMMED = 400
# Where a tail starts: on the way to infinity, and as 1/distance on the way to a finite end.
FAR, NEAR = 128, 2**40
DEPTH = 3


def enclosed(term: Term, region: Context, values: dict[Term, balls.Value]) -> Term:
    """With a new variable for each part that is enclosed. Its ball is added to `values`."""
    names = {}
    for part in dict.fromkeys(term.walk()):
        if part.op in ("integral", "series") and not part.free:
            with suppress(balls.Unknown, TooHard), working_precision(BITS):
                if region.is_defined(part, 1):
                    ball = (_series if part.op == "series" else _integral)(part, region)
                    names[part] = name = t.variable(f"#ball {len(values)}")
                    values[name] = ball
    return t.replace(term, names)


def _series(series: Term, region: Context) -> arb:
    with suppress(balls.Unknown):
        return arb(balls.evaluate(series, {}, terms=balls.FEW_TERMS))
    k, first = region.fresh(series, integer=True), series.args[2]
    # Taking the terms in pairs leaves the sum as it is, and removes signs that alternate.
    pairs = t.body_at(series, first + 2 * k - 2) + t.body_at(series, first + 2 * k - 1)
    alternates = any(part.op == "pow" and part.args[0].whole == -1 for part in series.walk())
    g = pairs if alternates else t.body_at(series, first + k - 1)
    region.work.spend(SUMMED * balls.cost(g))
    head = balls.evaluate(t.bind("sum", k, g, 1, SUMMED), {})
    return arb(head) + _tail(g, k, SUMMED + 1, region)


def _integral(integral: Term, region: Context) -> arb:
    found = Integration.of(integral, region)
    if found.equal or not (f := found.integrand):  # Otherwise it is continuous, and runs forwards.
        raise balls.Unknown
    far, total, middle = region.fresh(f, found.x), arb(0), []
    for side, end in zip((1, -1), ends_of(integral), strict=True):
        if end in t.INFINITIES or not _complex(f, found.x, acb(_real(end))).is_finite():
            path, speed = approach(end, side, far)
            start = FAR if end in t.INFINITIES else NEAR
            total += _tail(t.substitute(f, {found.x: path}) * speed, far, start, region)
            end = t.substitute(path, {far: t.term(start)})
        middle.append(_real(end))
    if not middle[0] < middle[1]:
        raise balls.Unknown

    def integrand(z: acb, _: bool) -> acb:
        spent.append(z)
        return _complex(f, found.x, z)

    spent: list[acb] = []
    total += acb.integral(integrand, middle[0], middle[1], eval_limit=MAX_POINTS).real
    region.work.spend(len(spent) * balls.cost(f) * 2)
    if not total.is_finite():
        raise balls.Unknown
    return total


def _real(term: Term) -> arb:
    return arb(balls.evaluate(term, {}, terms=balls.FEW_TERMS))


def _complex(f: Term, x: Term, z: acb) -> acb:
    """f(z), or no finite value unless f is analytic on the whole ball, as Arb's bound needs."""
    if x not in f.free or f == x:
        with suppress(balls.Unknown):
            return z if f == x else acb(_real(f))
    if f.op in (*t.BINDERS, *t.OPAQUE) or x not in f.free:
        return acb("nan")
    u, *others = args = [_complex(arg, x, z) for arg in f.args]
    match f.op:
        case "add" | "mul":
            return reduce(add if f.op == "add" else mul, args)
        case "pow" if (times := f.args[1].whole) is not None:
            return u**times
        case "pow":
            return (others[0] * u.log(analytic=True)).exp()
        case "log":
            return u.log(analytic=True)
        case "exp" | "sin" | "cos" | "erf":
            return getattr(u, f.op)()  # type: ignore[no-any-return]
        case "factorial":
            return (u + 1).gamma()
        case "abs" if u.real > 0 or u.real < 0:
            return u if u.real > 0 else -u
        case "atan" if abs(u.imag) < 1 or abs(u.real) > 0:
            return u.atan()
        case "asin" if abs(u.real) < 1:
            return u.asin()
    return acb("nan")


def _tail(g: Term, u: Term, start: int, region: Context) -> arb:
    """The sum or the integral of g(u) from `start` on."""
    beyond = region.assuming(Fact(u - start, NONNEGATIVE))
    for p, low, high in power_laws(g, u, start):
        gaps = (g * u**p - low, high - g * u**p)
        if p > 1 and all(beyond.holds(gap, NONNEGATIVE, DEPTH) for gap in gaps):
            size = (
                arb(p).zeta(start)
                if u.op == "integer"
                else arb(start) ** arb(1 - p) / (p - fmpq(1))
            )
            return arb(low).union(arb(high)) * size
    raise balls.Unknown
