"""The expansion of a sum or a series whose ends go to infinity.

The summand is written as G(k) - G(k - 1) + rest, where G is a guess: the sum then telescopes, and
only the rest needs a bound. If it is O(s), and B(k) - B(k - 1) is asymptotic to s > 0, then the
rest adds up to a constant + O(B) at the upper end, by comparison with that telescoping sum.
"""

from typing import TYPE_CHECKING

from montmort.derive.asymptotics.series import CONSTANT, Scale, Series
from montmort.derive.language import terms as t
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard

if TYPE_CHECKING:
    from montmort.derive.asymptotics.expansion import Expansion

# The series of 1/(k log k log log k) diverges, and converges with the last factor squared.
DIVERGENT: Scale = ((1, -ONE), (2, -ONE), (3, -ONE))
CONVERGENT: Scale = (*DIVERGENT[:2], (3, -2 * ONE))


def expand(outer: "Expansion", f: Term) -> Series:
    far, n, (_, body, first, *last) = outer.far_out(), outer.n, f.args
    if not far.is_defined(f, depth=2):
        raise TooHard("a sum was not shown to be defined")
    simpler = far.form(f)
    if f not in simpler.ratio.atoms:
        return outer.of(simpler.ratio.term)
    for question in simpler.questions:
        if n not in question.free:
            outer.sign(question)
    fixed = n not in first.free
    ends = [(1, end) for end in last] + ([] if fixed else [(-1, first - 1)])
    if n in body.free or not ends or not all(outer.grows(end) for _, end in ends):
        raise TooHard("no rule gives the growth of this sum")
    k = outer.region.fresh(outer.whole, n, integer=True)
    summand = t.body_at(f, k)
    inner = type(outer)(outer.region, outer.length, k, summand)
    main, bound = _antidifference(inner, summand)
    parts = [outer.of(side * t.substitute(main, {k: end})) for side, end in ends]
    parts += [outer.bound(t.substitute(bound, {k: end})) for _, end in ends]
    return outer.add(*parts, _constant(inner, summand, first, main, bound) if fixed else Series())


def _constant(inner: "Expansion", summand: Term, first: Term, main: Term, bound: Term) -> Series:
    """The limit of the sum less G at its upper end; or O(1), where that has no name."""
    k, c = inner.n, dict(inner.of(summand).terms).get(DIVERGENT[:1], ZERO)
    # A part c/k adds up to c times a harmonic number, which is log k + gamma + o(1).
    c = c if inner.is_steady(c) and (first.whole or 0) > 0 else ZERO
    sizes = (inner.size(inner.of(each)) for each in (main - c * t.log(k), bound))
    if any(size is not None and inner.compare(size, CONSTANT) >= 0 for size in sizes):
        return Series(error=CONSTANT)
    if c == ZERO:
        return inner.constant(t.bind("series", k, summand, first))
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
    return f - t.substitute(f, {k: k - 1})


def _guess(inner: "Expansion", scale: Scale) -> Term:
    """A term whose differences should be asymptotic to the scale."""
    if scale and inner.compare_keys(scale[0][0], 1) > 0:  # It is beyond every power.
        this = inner.term_of(scale)
        return this / (1 - this / t.substitute(this, {inner.n: inner.n + 1}))
    for level in (1, 2, 3):  # As in integrating k**p, or log(k)**p/k, and so on.
        scale = inner.times(scale, ((level, ONE),))
        if scale and scale[0][0] == level and inner.sign(scale[0][1]):
            return inner.term_of(scale) / scale[0][1]
    raise TooHard("no rule gives the growth of this sum")


def alternates(inner: "Expansion", summand: Term) -> bool:
    """Leibniz's test: in the end, summand * (-1)**k goes monotonically to 0."""
    k, size = inner.n, inner.size(inner.of(summand))
    if not inner.wobbles or size is None or inner.compare(size, CONSTANT) >= 0:
        return False
    unsigned = inner.tidy(summand * t.power(-1, k))
    fall = inner.of(_difference(unsigned, k))
    return all(inner.is_steady(c) for _, c in fall.terms[:1]) and inner.eventual_sign(fall) != 0
