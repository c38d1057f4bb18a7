"""Euler's integrals, after a change of variable. Each follows from v = c u**p:

    from 0 to oo, of u**(s - 1) exp(-c u**p)      Gamma(z) / (|p| c**z), where z = s/p
    from 0 to oo, of u**(s - 1) (1 + c u**p)**-m  B(z, m - z) / (|p| c**z)
    from 0 to 1, of u**(s - 1) (1 - u**p)**-m     B(z, 1 - m) / p

The Gaussian integral and its moments are the first, with p = 2. A further factor log(u) takes
the derivative in s, which brings in the digamma function.
"""

from contextlib import suppress

from montmort.derive.guess.densities import Density, combination
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import NULL, POSITIVE, within
from montmort.derive.language.functions import digamma
from montmort.derive.language.terms import ONE, ZERO, Term, TooHard


def value(integral: Term, region: Context, questions: list[Term]) -> Term | None:
    """Of an integral that runs forwards, and whose integrand is defined between its ends."""
    u = region.fresh(integral)
    for needs, finite, path in _paths(integral.args[2:], u, region):
        if not needs or integral.args[1].uses(*needs):
            with suppress(TooHard):
                f = t.body_at(integral, path) * t.absolute(differentiate(path, u))
                if found := _as_densities(f, u, finite, region, questions):
                    return found
    return None


def _paths(ends: tuple[Term, ...], u: Term, region: Context) -> list[tuple[list[str], bool, Term]]:
    """Smooth monotone maps onto the range, from 0 < u < 1 (if `finite`) or from u > 0. Each is
    worth trying only if the integrand has one of the functions listed."""
    if not ends:
        return [(["exp"], False, t.log(u))]
    if len(ends) == 1:
        return [([], False, ends[0] + u), (["exp"], True, ends[0] - t.log(u))]
    low, width = ends[0], ends[1] - ends[0]
    paths = [([], True, low + width * u), (["log"], False, low + width * t.exp(-u))]
    if region.normal(width / t.PI).value is not None:
        paths.append((["sin", "cos"], True, low + width * t.asin(u) * 2 / t.PI))
    return paths


def _as_densities(
    f: Term, u: Term, finite: bool, region: Context, questions: list[Term]
) -> Term | None:
    inside = region.assuming(*within(u, [ZERO, ONE][: 1 + finite], POSITIVE))
    ratio = inside.normal(f)
    total, miss = ZERO, -ratio.term
    plain, *logarithmic = ratio.coefficients(t.log(u))
    for part, has_log in zip([plain, *logarithmic], (False, True), strict=False):
        if part == ZERO:
            continue
        if (guess := combination(inside.normal(part / ratio.denominator.term), u, inside)) is None:
            return None
        for weight, density in guess:
            if any(each and u in each.free for each in (weight, *density)):
                return None
            if not (found := _euler(density, has_log, finite, region, questions)):
                return None
            total += weight * found
            miss += weight * density.at(u) * (t.log(u) if has_log else ONE)
    return total if inside.is_defined(miss, 1) and inside.holds(miss, NULL) else None


def _euler(
    density: Density, has_log: bool, finite: bool, region: Context, questions: list[Term]
) -> Term | None:
    """`rate` is the derivative in z of the logarithm of the value."""
    s, p, c, m = density
    z = s / p
    if finite and m is not None and c == -ONE:
        positive, found = [p, z, 1 - m], t.beta(z, 1 - m) / p
        rate = digamma(z) - digamma(z + 1 - m)
    elif finite:
        return None
    elif m is None:
        positive, found = [p**2, c, z], t.gamma(z) / (t.absolute(p) * c**z)
        rate = digamma(z) - t.log(c)
    else:
        positive, found = [p**2, c, z, m - z], t.beta(z, m - z) / (t.absolute(p) * c**z)
        rate = digamma(z) - digamma(m - z) - t.log(c)
    for each in positive:
        if not ((defined := region.is_defined(each, 1)) and region.holds(each, POSITIVE, 1)):
            questions += [each] * defined  # Cases on a sign cover only where there is one.
            return None
    return found * rate / p if has_log else found
