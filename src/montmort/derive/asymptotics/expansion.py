"""A term as an asymptotic series with a bounded remainder, as n goes to infinity.

Building the series also shows that the term is defined for all large n. A bounded part that never
settles, such as sin(n), becomes a new parameter (a wobble) that ranges over a closed interval.
Every coefficient is continuous on that interval and every divisor keeps its sign there, so the
remainders are uniform in it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cmp_to_key, reduce
from typing import TypeVar

from flint import fmpq

from montmort.derive.asymptotics import partial_sums
from montmort.derive.asymptotics import series as s
from montmort.derive.asymptotics.series import CONSTANT, OpenSign, Series, Shallow
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import NONNEGATIVE, Fact
from montmort.derive.language.ratios import Ratio
from montmort.derive.language.terms import HALF, INFINITY, ONE, PI, ZERO, Term, TooHard

LENGTHS = (2, 4, 7, 11)
T = TypeVar("T")


def read(reader: Callable[["Expansion", Series], T], f: Term, n: Term, region: Context) -> T:
    """From ever longer series, until one is long enough. No fact of the region may involve n."""
    for length in LENGTHS:
        expansion = Expansion(region, length, n, f)
        with suppress(Shallow):
            return reader(expansion, expansion.of(f))
    raise Shallow("the leading terms cancel, as far as they were expanded")


class Expansion(s.Arithmetic):
    def __init__(self, region: Context, length: int, n: Term, whole: Term) -> None:
        super().__init__(region, length)
        self.n, self.whole = n, whole
        self.wobbles: dict[Term, Term] = {}
        self.done: dict[Term, Series] = {}

    def term_of(self, scale: s.Scale) -> Term:
        def factor(key: s.Key, power: Term) -> Term:
            if isinstance(key, int):
                return reduce(lambda u, _: t.log(u), range(1, key), self.n) ** power
            return t.exp(power * self.term_of(key))

        return t.mul(*(factor(*each) for each in scale))

    def bound(self, f: Term) -> Series:
        """O(f)"""
        return Series(error=self.size(self.of(f)))

    def is_steady(self, c: Term) -> bool:
        return c.free.isdisjoint(self.wobbles.values())

    def sign(self, c: Term) -> int:
        try:
            return super().sign(c)
        except OpenSign:
            if self.is_steady(c):
                raise
            raise TooHard("the expression oscillates") from None

    def limit(self, a: Series) -> Term:
        for scale, c in a.terms:
            growth = self.compare(scale, CONSTANT)
            if growth > 0 and (sign := self.sign(c)):
                return sign * INFINITY
            if growth == 0 and not self.is_steady(c):
                raise TooHard("the expression oscillates")
            if growth <= 0:
                return c if growth == 0 else ZERO
        self.split(Series(error=a.error))
        return ZERO

    def eventual_sign(self, a: Series) -> int:
        leading = self.leading(a)
        return leading[2] if leading else 0

    def _wobble(self, source: Term, low: int = -1) -> Term:
        """A parameter in [low, 1] that stands for `source`."""
        if source not in self.wobbles:
            self.wobbles[source] = x = self.region.fresh(self.whole, self.n)
            self.region = self.region.within(x, t.term(low), ONE)
        return self.wobbles[source]

    def of(self, f: Term) -> Series:
        if f not in self.done:
            self.region.work.spend(2)
            self.done[f] = self._expand(f)
        return self.done[f]

    def _expand(self, f: Term) -> Series:
        if self.n not in f.free:
            if not self.region.is_defined(f, depth=2):
                raise TooHard("a constant was not shown to be defined")
            return self.constant(f)
        if f == self.n:
            return Series(((s.N, ONE),))
        u = f.args[0]
        match f.op:
            case "add":
                return self._sum_of(f)
            case "mul":
                return reduce(self.multiply, map(self.of, f.args), self.constant(ONE))
            case "guarded":
                self.of(f.args[1])
                return self.of(u)
            case "pow":
                return self._power(u, f.args[1])
            case "exp":
                return self._exp(self.of(u))
            case "log":
                return self._log(u)
            case "abs":
                return self._abs(self.of(u))
            case "switch":
                return self.of(f.args[2 + self.eventual_sign(self.of(u))])
            case "sin" | "cos" | "atan" | "asin" | "erf":
                return self._smooth(f)
            case "floor":
                return self._floor(f)
            case "factorial":
                return self._factorial(u)
            case "subfactorial":
                return self._with_tail(f)
            case "harmonic" if self.grows(u):  # The remainder is below the first term left out.
                main = t.log(u) + t.EULER_GAMMA + 1 / (2 * u) - u**-2 / 12 + u**-4 / 120
                return self.add(self.of(main), self.bound(u**-6))
            case "binomial":
                return self._binomial(u, f.args[1])
            case "product":
                return self.of(t.exp_of_sum(f))
            case "sum" | "series" | "integral":
                return partial_sums.expand(self, f)
        raise TooHard(f"no rule gives the growth of this {f.op}")

    def far_out(self) -> Context:
        return self.region.assuming(Fact(self.n - partial_sums.LARGE, NONNEGATIVE))

    def _sum_of(self, f: Term) -> Series:
        total = self.add(*map(self.of, f.args))
        if total.terms or total.error is None:
            return total
        # No number of terms shows that something is exactly zero, but algebra can.
        self.done[f] = total
        ratio = self.far_out().normal(f)
        for atom in ratio.atoms:
            if atom.op == "subfactorial" and self.grows(u := atom.args[0]):
                tail = t.power(-1, u) * (1 + self._wobble(atom) / (u + 2)) / (u + 1)
                near = t.factorial(u) / t.exp(1) + tail  # As the series of 1/e alternates.
                top = t.add(*(c * near**j for j, c in enumerate(ratio.coefficients(atom))))
                return self.of(self.far_out().normal(top / ratio.denominator.term).term)
        return self.of(self._gathered(ratio))

    def _gathered(self, ratio: Ratio) -> Term:
        """Factored, or in powers of its roughest atom, whose remainder would hide the rest."""
        number, factors = ratio.factored
        if [times for _, times in factors] != [1]:
            return t.mul(number, *(factor.term**times for factor, times in factors))

        def roughness(atom: Term) -> s.Scale:
            a = self.of(atom)
            return self.times(a.error, self.size(a), -ONE)  # type: ignore[arg-type]

        inexact = [atom for atom in ratio.atoms if self.of(atom).error is not None]
        order = cmp_to_key(self.compare)
        if not (atom := max(inexact, key=lambda each: order(roughness(each)), default=None)):
            return ratio.term
        return t.add(*(c * atom**j for j, c in enumerate(ratio.coefficients(atom))))

    def grows(self, u: Term) -> bool:
        leading = self.leading(self.of(u))
        return bool(leading and leading[2] > 0 and self.compare(leading[0], CONSTANT) > 0)

    def _with_tail(self, f: Term) -> Series:
        """!u is within 1/(u + 1) of u!/e."""
        u = f.args[0]
        if not (t.is_integer(u) and self.grows(u)):
            raise TooHard("a subfactorial needs a growing argument that is known to be an integer")
        return self.add(self.of(t.factorial(u) / t.exp(1)), self.bound(1 / u))

    def _power(self, base: Term, exponent: Term) -> Series:
        a, b = self.of(base), self.of(exponent)
        if self.n not in exponent.free:
            if a == Series() and self.sign(exponent) > 0:
                return a
            return self.power(a, self.tidy(exponent))
        leading = self.leading(a)
        if leading is None and self.eventual_sign(b) > 0:
            return Series()
        if leading and leading[2] < 0:
            if not t.is_integer(self.tidy(exponent)):
                raise TooHard("a negative base needs an exponent that is known to be an integer")
            flips = self.region.normal(t.power(-1, exponent)).term
            sign = self._wobble(flips) if self.n in flips.free else flips
            return self.scaled(self.of(t.exp(exponent * t.log(-base))), sign)
        return self._exp(self.multiply(b, self._log(base)))

    def _log(self, u: Term) -> Series:
        """Products and powers are taken apart first, since their own series may be cut short."""
        if u.op == "exp":
            return self.of(u.args[0])
        if u.op == "pow" and u.args[0].op == "factorial" and self.grows(u.args[0].args[0]):
            return self.multiply(self.of(u.args[1]), self._log(u.args[0]))
        if u.op == "factorial" and self.n in u.free and self.grows(u.args[0]):
            return self._stirling(u.args[0])
        return self.log(self.of(u))

    def _exp(self, a: Series) -> Series:
        growing = [(scale, c) for scale, c in a.terms if self.compare(scale, CONSTANT) > 0]
        rough = a.error is not None and self.compare(a.error, CONSTANT) >= 0
        if all(self.is_steady(c) for _, c in growing) and not rough:
            return self.exp(a)
        # If a is asymptotic to c * scale with c < 0, then exp(a) is O(exp(c * scale / 2)).
        if growing and self.is_steady(growing[0][1]) and self.sign(growing[0][1]) < 0:
            return Series(error=((s.as_key(growing[0][0]), self.tidy(growing[0][1] / 2)),))
        raise Shallow("an exponent is not known closely enough")

    def _abs(self, a: Series) -> Series:
        if not a.terms:
            return a
        scale, c = a.terms[0]
        if not self.is_steady(c):  # | |c + r| - |c| | <= |r|
            rest = self.size(Series(a.terms[1:], a.error))
            return self.series([(scale, t.absolute(c))], rest)
        return self.scaled(a, t.term(self.eventual_sign(a)))

    def _smooth(self, f: Term) -> Series:
        u = f.args[0]
        a = self.of(u)
        size = self.size(a)
        if size is not None and self.compare(size, CONSTANT) > 0:
            return self._far_value(f, a)
        _, c, small = self.split(a)
        if f.op == "asin" and self.sign(1 - c**2) <= 0:  # Where it is not smooth.
            return self.of(2 * t.atan(u / (1 + (1 - u**2) ** HALF)))
        return self.taylor(self._derivatives(f.op, c), small)

    def _derivatives(self, op: str, at: Term) -> Iterator[Term]:
        x = self.region.fresh(at)
        derivative = Term(op, x)
        for j in range(self.length + 1):
            yield t.substitute(derivative, {x: at}) / t.factorial(j)
            derivative = self.tidy(differentiate(derivative, x))

    def _wave(self, f: Term, a: Series) -> Series:
        """sin or cos of a large angle. A part of it that tends to 0 is taken out."""
        simpler = self.region.normal(f).term
        if not any(each.op in ("sin", "cos") and self.n in each.free for each in simpler.walk()):
            return self.of(simpler)
        with suppress(Shallow):
            large, c, small = self.split(a)
            angle = t.add(c, *(d * self.term_of(scale) for scale, d in large.terms))
            if small != Series() and self.is_steady(angle):
                x, rest = self.tidy(angle), f.args[0] - angle
                turned = t.cos(x) if f.op == "sin" else -t.sin(x)
                return self.of(Term(f.op, x) * t.cos(rest) + turned * t.sin(rest))
        return self.constant(self._wobble(f))

    def _far_value(self, f: Term, a: Series) -> Series:
        u = f.args[0]
        if f.op in ("sin", "cos"):
            return self._wave(f, a)
        scale, _, sign, _ = self.factor_out(a)
        if f.op == "asin" or self.compare(scale, CONSTANT) <= 0:
            raise TooHard(f"no rule gives the growth of this {f.op}")
        if f.op == "atan":
            return self.of(sign * PI / 2 - t.atan(1 / u))
        # 1 - erf(u) = exp(-u**2)/(u sqrt(pi)) (1 - 1/(2 u**2) + O(u**-4))
        front = self.of(-t.exp(-(u**2)) / u / PI**HALF)
        rest = self.add(self.of(1 - u**-2 / 2), self.bound(u**-4))
        return self.add(self.constant(t.term(sign)), self.multiply(front, rest))

    def _floor(self, f: Term) -> Series:
        u = f.args[0]
        a = self.of(u)
        if t.is_integer(u):
            return a
        if f not in (simpler := self.region.normal(f)).atoms:
            return self.of(simpler.term)
        size = self.size(a)
        if size is None or self.compare(size, CONSTANT) <= 0:
            _, c, small = self.split(a)
            if self.is_steady(c):
                on_edge = self.sign(c - t.floor(c)) == 0
                below = on_edge and self.eventual_sign(small) < 0
                return self.constant(t.floor(c) - int(below))
        return self.add(a, self.constant(-self._wobble(f, low=0)))

    def _stirling(self, u: Term) -> Series:
        """log(u!), whose remainder is smaller than the first term left out."""
        corrections = (
            fmpq.bernoulli(2 * j) / (2 * j * (2 * j - 1)) * u ** (1 - 2 * j) for j in range(1, 4)
        )
        main = (u + HALF) * t.log(u) - u + t.log(2 * PI) / 2 + t.add(*corrections)
        return self.add(self.of(main), self.bound(u**-7))

    def _factorial(self, u: Term) -> Series:
        if self.grows(u):
            return self._exp(self._stirling(u))
        large, c, small = self.split(self.of(u))
        if not large.terms and c.whole is not None and 0 < abs(c.whole) <= 20:
            return self.of(t.factorial(u + 1) / (u + 1) if c.whole < 0 else u * t.factorial(u - 1))
        if not large.terms and c == ZERO:  # Then log(u!) = -gamma u + zeta(2) u**2/2 + O(u**3).
            return self._exp(self.taylor([ZERO, -t.EULER_GAMMA, PI**2 / 12], small))
        if large.terms or self.sign(c + 1) <= 0:
            raise TooHard("no rule gives the growth of this factorial")
        return self.series([(CONSTANT, t.factorial(c))], self.size(small))

    def _binomial(self, top: Term, bottom: Term) -> Series:
        self.of(top), self.of(bottom)  # They must be defined, whichever rule applies.
        k = self.tidy(bottom).whole
        if k is not None and 0 <= k <= 12:
            return self.of(t.mul(*((top - i) / (i + 1) for i in range(k))))
        rest = self.tidy(top - bottom)
        for part in (bottom, rest):
            if self.n not in part.free and self.sign(part + 1) <= 0:
                if t.is_integer(top) and t.is_integer(bottom) and self.grows(top):
                    return Series()
                raise TooHard("no rule gives the growth of this binomial coefficient")
        return self.of(t.factorial(top) / t.factorial(bottom) / t.factorial(rest))
