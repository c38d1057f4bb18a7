"""The series of a rational function of k, perhaps times x**k, by partial fractions.

With psi the digamma function, and sums from k = 0:

    the sum of c/(k + a) over poles whose c add up to 0 is minus the sum of c psi(a)
    the sum of (-1)**k/(k + a) is (psi((a + 1)/2) - psi(a/2))/2
    the sum of 1/(k**2 + b) is (1 + pi sqrt(b) coth(pi sqrt(b)))/(2 b), for b > 0
    the sum of 1/(k + 1)**2 is pi**2/6, and that of 1/(k + 1/2)**2 is pi**2/2
"""

from flint import fmpq

from montmort.derive.algebra.closed_forms import Summation
from montmort.derive.analysis.telescoping import is_zero
from montmort.derive.guess.fractions import partial_fractions
from montmort.derive.language import terms as t
from montmort.derive.language.facts import POSITIVE
from montmort.derive.language.terms import HALF, ONE, PI, ZERO, Term

MAX_SHIFT = 100
MAX_DENOMINATOR = 24


def by_partial_fractions(s: Summation) -> Term | None:
    k, region = s.k, s.region
    factors = [(f.term, n) for f, n in s.ratio.factored[1]]
    power = t.mul(*(f**n for f, n in factors if k in f.free and s.is_geometric(f)))
    weight = t.mul(power, *(f**n for f, n in factors if k not in f.free))
    fractions = (
        partial_fractions(s.inside.normal(s.body / weight).term, k, region) if factors else []
    )
    if not fractions or not is_zero(weight * t.add(*fractions) - s.body, s.inside, 1):
        return None
    x = region.normal(t.substitute(power, {k: ONE})).term
    front, total, residues = t.substitute(weight, {k: s.first}), ZERO, ZERO
    for f in fractions:
        inverse = region.normal(1 / t.substitute(f, {k: k + s.first}))
        cs = [] if k in inverse.denominator.term.free else inverse.coefficients(k)
        scale = front * inverse.denominator.term / cs[-1] if cs else ZERO
        if len(cs) == 2 and x.whole in (1, -1):
            if not (value := _simple_pole(region.normal(cs[0] / cs[1]).value, x == ONE)):
                return None
            total, residues = total + scale * value, residues + scale * int(x == ONE)
        elif len(cs) == 3 and x == ONE and (value := _no_real_pole(s, *cs)):
            total += scale * value
        elif len(fractions) > 1:
            total += t.bind("series", k, weight * f, s.first)
        else:
            return None
    return total if is_zero(residues, region, 0) else None


def _simple_pole(a: fmpq | None, positive: bool) -> Term | None:
    if a is None or not 0 < a < MAX_SHIFT or a.q > MAX_DENOMINATOR:
        return None
    return -_digamma(a) if positive else (_digamma((a + 1) / 2) - _digamma(a / 2)) / 2


def _digamma(a: fmpq) -> Term:
    """At a positive fraction, by Gauss's digamma theorem."""
    if a > 1:
        return _digamma(a - 1) + 1 / (a - 1)
    if a == 1:
        return -t.EULER_GAMMA
    q = int(a.q)
    waves = (t.cos(2 * j * a * PI) * t.log(t.sin(PI * j / q)) for j in range(1, (q + 1) // 2))
    return 2 * t.add(*waves) - t.EULER_GAMMA - t.log(2 * q) - PI * t.cos(a * PI) / t.sin(a * PI) / 2


def _no_real_pole(s: Summation, c0: Term, c1: Term, c2: Term) -> Term | None:
    """The sum of 1/((k + h)**2 + b) from k = 0, for a whole h >= 0 and b > 0; or for b = 0 and
    a whole 2 h > 0."""
    h, b = s.region.normal(c1 / c2 / 2).term.whole, c0 / c2 - (c1 / c2 / 2) ** 2
    twice = s.region.normal(c1 / c2).term.whole or 0
    if 0 < twice <= MAX_SHIFT and is_zero(b, s.region, 0):
        before = (t.term(fmpq(4, i**2)) for i in range(2 - twice % 2, twice, 2))
        return PI**2 / (2 if twice % 2 else 6) - t.add(*before)
    if h is None or not 0 <= h <= MAX_SHIFT or not s.region.holds(b, POSITIVE, 1):
        return None
    coth = 1 + 2 / (t.exp(2 * PI * b**HALF) - 1)
    return (1 + PI * b**HALF * coth) / (2 * b) - t.add(*(1 / (b + i**2) for i in range(h)))
