"""The expansion of a sum, a series or an integral whose ends go to infinity.

The summand is written as G(k) - G(k - 1) + rest, where G is a guess: the sum then telescopes, and
only the rest needs a bound. If it is O(s), and B(k) - B(k - 1) is asymptotic to s > 0, then the
rest adds up to a constant + O(B) at the upper end, by comparison with that telescoping sum.
For an integral, derivatives stand in for the differences.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from montmort.derive.asymptotics.series import CONSTANT, Scale, Series
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import differentiate, is_continuous
from montmort.derive.language.facts import NULL, POSITIVE, Fact
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard

if TYPE_CHECKING:
    from montmort.derive.asymptotics.expansion import Expansion

LARGE = 10**6
# The series of 1/(k log k log log k) diverges, and converges with the last factor squared.
DIVERGENT: Scale = ((1, -ONE), (2, -ONE), (3, -ONE))
CONVERGENT: Scale = (*DIVERGENT[:2], (3, -2 * ONE))


def expand(outer: "Expansion", f: Term) -> Series:
    far, n = _far_out(outer, f), outer.n
    if not far.is_defined(f, depth=2):
        raise TooHard(f"this {f.op} was not shown to be defined")
    simpler = far.form(f)
    if f not in simpler.ratio.atoms:
        return outer.of(simpler.ratio.term)
    for question in simpler.questions:
        if n not in question.free:
            outer.sign(question)
    if n in f.args[1].free:
        return _riemann(outer, f)
    whole = f.op != "integral"
    k = outer.region.fresh(outer.whole, f, n, integer=whole)
    summand, (first, *last) = t.body_at(f, k), f.args[2:]
    fixed = n not in first.free
    ends = [(1, end) for end in last] + ([] if fixed else [(-1, first - int(whole))])
    if not all(outer.grows(end) for _, end in ends):
        if whole:
            raise TooHard("no rule gives the growth of this sum")
        return _near_points(outer, k, summand, first, *last)
    inner = type(outer)(outer.region, outer.length, k, summand)
    main, bound = _antidifference(inner, summand)
    parts = [outer.of(side * t.substitute(main, {k: end})) for side, end in ends]
    parts += [outer.bound(t.substitute(bound, {k: end})) for _, end in ends]
    return outer.add(*parts, _constant(inner, summand, first, main, bound) if fixed else Series())


def _far_out(outer: "Expansion", f: Term) -> Context:
    """A region that holds all large n, and knows the signs that the ends and the body then have."""
    far, ends = outer.far_out(), f.args[2:]
    tests = [*(end - ends[0] for end in ends[1:]), *ends, *(end - LARGE for end in ends)]
    for _ in range(2):
        for test in (each for each in tests if outer.n in each.free and len(far.signs(each)) > 1):
            with suppress(TooHard):
                far = far.assuming(Fact(test, frozenset([outer.eventual_sign(outer.of(test))])))
        tests = [*far.form(f).questions]
    return far


def _near_points(outer: "Expansion", x: Term, f: Term, *ends: Term) -> Series:
    """An integral whose ends tend to points c. From c to an end e, x = c + side/u makes it the
    integral from 1/|e - c| to infinity."""
    points, total = [outer.limit(outer.of(end)) for end in ends], ZERO
    if any(point in t.INFINITIES or not outer.is_steady(point) for point in points):
        raise TooHard("no rule gives the growth of this integral")
    for sign, end, c in zip((-1, 1), ends, points, strict=False):
        if side := outer.eventual_sign(outer.of(end - c)):
            tail = side * t.substitute(f, {x: c + side / x}) / x**2
            total += sign * t.bind("integral", x, tail, side / (end - c))
    return outer.of(total + t.bind("integral", x, f, *points))


def _riemann(outer: "Expansion", f: Term) -> Series:
    """A sum of n**p g(k/n), from a n + O(1) to b n + O(1), is n**(p + 1) times the integral of g
    from a to b, plus O(n**p): if g has a continuous derivative on [a, b], and k/n stays there."""
    n, far = outer.n, outer.far_out()
    if f.op != "sum":
        raise TooHard(f"no rule gives the growth of this {f.op}")
    u = outer.region.fresh(outer.whole, f, n)
    a, b = (outer.limit(outer.of(end / n)) for end in f.args[2:])
    offsets = [outer.tidy(gap) for gap in (f.args[2] - a * n, b * n - f.args[3])]
    if all(each.op == "number" and each.label >= 0 for each in offsets):
        closed = far.within(u, a, b)
        h = t.body_at(f, n * u)
        g = closed.normal(t.substitute(h, {n: ONE})).term
        p = closed.normal(n * differentiate(h, n) / h).term
        slope = differentiate(g, u)
        if (
            p.op == "number"
            and n not in g.free
            and closed.is_defined(g + slope, 2)
            and is_continuous(slope, u)
            and closed.holds(h - n**p * g, NULL)
            and outer.region.holds(b - a, POSITIVE)
        ):
            area = t.bind("integral", u, g, a, b)
            return outer.add(outer.of(n ** (p + 1) * area), outer.bound(n**p))
    raise TooHard("no rule gives the growth of this sum")


def _constant(inner: "Expansion", summand: Term, first: Term, main: Term, bound: Term) -> Series:
    """The limit of the sum less G at its upper end; or O(1), where that has no name."""
    k, c = inner.n, dict(inner.of(summand).terms).get(DIVERGENT[:1], ZERO)
    # A part c/k adds up to c times a harmonic number, which is log k + gamma + o(1).
    c = c if inner.is_steady(c) and (first.whole or 0) > 0 and k.op == "integer" else ZERO
    sizes = (inner.size(inner.of(each)) for each in (main - c * t.log(k), bound))
    if any(size is not None and inner.compare(size, CONSTANT) >= 0 for size in sizes):
        return Series(error=CONSTANT)
    if c == ZERO:
        return inner.constant(
            t.bind("series" if k.op == "integer" else "integral", k, summand, first)
        )
    start = t.EULER_GAMMA - t.bind("sum", k, 1 / k, 1, first - 1)
    return inner.constant(c * start + t.bind("series", k, summand - c / k, first))


def _antidifference(inner: "Expansion", summand: Term) -> tuple[Term, Term]:
    """G and B."""
    main, rest = ZERO, inner.of(summand)
    if alternates(inner, summand):  # Then what follows a term is smaller than it.
        return ZERO, summand
    for _ in range(inner.length - 2):
        if not rest.terms or not inner.is_steady(rest.terms[0][1]):
            break
        part = rest.terms[0][1] * _guess(inner, rest.terms[0][0])
        main, rest = main + part, inner.add(rest, inner.of(-_difference(part, inner.n)))
    if (size := inner.size(rest)) is None:
        return main, ZERO
    bound = _guess(inner, size)
    scale, _, sign, _ = inner.factor_out(inner.of(_difference(bound, inner.n)))
    if sign < 0 or inner.compare(scale, size) < 0:
        raise TooHard("no rule gives the growth of this sum")
    return main, bound


def _difference(f: Term, k: Term) -> Term:
    return f - t.substitute(f, {k: k - 1}) if k.op == "integer" else differentiate(f, k)


def _guess(inner: "Expansion", scale: Scale) -> Term:
    """A term whose differences should be asymptotic to the scale."""
    if scale and inner.compare_keys(scale[0][0], 1) > 0:  # It is beyond every power.
        this = inner.term_of(scale)
        if inner.n.op == "real":
            return this**2 / differentiate(this, inner.n)
        return this / (1 - this / t.substitute(this, {inner.n: inner.n + 1}))
    for level in (1, 2, 3):  # As in integrating k**p, or log(k)**p/k, and so on.
        scale = inner.times(scale, ((level, ONE),))
        if scale and scale[0][0] == level and inner.sign(scale[0][1]):
            return inner.term_of(scale) / scale[0][1]
    raise TooHard("no rule gives the growth of this sum")


def alternates(inner: "Expansion", summand: Term) -> bool:
    """Leibniz's test: in the end, summand * (-1)**k goes monotonically to 0."""
    k, size = inner.n, inner.size(inner.of(summand))
    if k.op == "real" or not inner.wobbles or size is None or inner.compare(size, CONSTANT) >= 0:
        return False
    unsigned = inner.tidy(summand * t.power(-1, k))
    fall = inner.of(_difference(unsigned, k))
    return all(inner.is_steady(c) for _, c in fall.terms[:1]) and inner.eventual_sign(fall) != 0
