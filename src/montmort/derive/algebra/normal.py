"""The normal form: a term as a quotient of polynomials in as few atoms as the rules allow.

The result is defined and equal to the term at each point of the region where the term is defined.
A rule that needs a sign asks the region. If it gets no answer, the subterm stays an atom, and
the question is recorded, so that the prover can split into cases on it.
"""

from collections.abc import Iterator
from math import prod

from flint import fmpq, fmpz

from montmort.derive.algebra import binders, circular
from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.context import Context, Form
from montmort.derive.language.facts import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, direction
from montmort.derive.language.functions import FUNCTIONS
from montmort.derive.language.ratios import MAX_DEGREE, Field, Full, Ratio
from montmort.derive.language.terms import ONE, Term, TooHard
from montmort.derive.language.values import MAX_EXACT_FACTORIAL

MAX_SHIFT = 30
MAX_PASCAL = 4
MAX_MULTIPLE = 64


def normal_form(term: Term, region: Context) -> Form:
    """Convert again until the shared tables settle: exp(x) must learn of a later exp(x/2)."""
    tables: dict[tuple[str, Term], fmpq] = {}
    size = 8
    for _ in range(10):
        algebra = Algebra(region, tables, size)
        try:
            ratio = algebra.convert(term)
        except Full:
            size = min(4 * size, 512)
            continue
        if algebra.settled:
            return Form(ratio, tuple(algebra.questions))
    raise TooHard("an expression has too many different parts")


class Algebra:
    def __init__(self, region: Context, tables: dict[tuple[str, Term], fmpq], size: int) -> None:
        self.region, self.tables, self.field = region, tables, Field(size, region.work.spend)
        self.number = self.field.number
        self.settled = True
        self.questions: list[Term] = []
        self._done: dict[Term, Ratio] = {}

    def convert(self, term: Term) -> Ratio:
        if term not in self._done:
            self.region.work.spend(1)
            self._done[term] = self._convert(term)
        return self._done[term]

    def _convert(self, term: Term) -> Ratio:
        match term.op:
            case "number":
                return self.number(term.label)
            case "guarded":
                return self.convert(term.args[0])
            case "switch":
                return self._switch(term)
            case "sum" | "series" | "integral" | "limit" | "diverges":
                return binders.convert(self, term)
            case "product":
                return self.convert(binders.product(self.region, term))
            case "every":
                return self.atom(term)
        args = [self.convert(arg) for arg in term.args]
        match term.op:
            case "add":
                return sum(args[1:], args[0])
            case "mul":
                return prod(args[1:], start=args[0])
            case "sin" | "cos" | "atan" | "asin" | "erf":
                return circular.convert(self, term.op, *args)
            case op if op in FUNCTIONS and hasattr(self, f"_{op}"):  # Its identities.
                result: Ratio = getattr(self, f"_{op}")(*args)
                return result
        return self.atom(t.rebuild(term, (arg.term for arg in args)))

    def atom(self, atom: Term, degree: int = 0, equals: Ratio | None = None) -> Ratio:
        if atom in self.region.solved:
            return self.convert(self.region.solved[atom])
        return self.field.atom(atom, degree, equals)

    def stuck(self, atom: Term, *questions: Term) -> Ratio:
        self.questions += [question for question in questions if question.free]
        return self.atom(atom)

    def _record(self, key: tuple[str, Term], value: fmpq) -> fmpq:
        self.settled &= self.tables.get(key, value) == value
        self.tables[key] = value
        return value

    def unit(self, family: str, part: Term, c: fmpq) -> tuple[fmpq, int]:
        """c as a whole multiple of a unit that all multiples of `part` in the family share."""
        unit = self._record((family, part), self.tables.get((family, part), c).gcd(c))
        if abs(c / unit) > (MAX_DEGREE if family == "root" else MAX_MULTIPLE):
            unit = abs(c)
        return unit, int((c / unit).p)

    def shift(self, family: str, x: Ratio, label: Term = ONE) -> tuple[Ratio, int]:
        """x as the least argument that its family has met, plus a whole number."""
        offset = sum((c for c, part in x.summands() if part == ONE), fmpq(0)).floor()
        key = family, t.Term("pair", label, (x - fmpq(offset)).term)
        least = self._record(key, min(self.tables.get(key, fmpq(offset)), fmpq(offset)))
        steps = int(offset - least.p) if offset - least <= MAX_SHIFT else 0
        return x - steps, steps

    def _switch(self, term: Term) -> Ratio:
        test = self.convert(term.args[0]).term
        branches = {term.args[2 + sign] for sign in self.region.signs(test)}
        return self.convert(branches.pop()) if len(branches) == 1 else self.stuck(term, test)

    def _magnitudes(self, x: Ratio, nonnegative: bool) -> Iterator[tuple[Ratio, int]]:
        """|x| as a product of powers of factors that are never negative."""
        number, factors = x.factored
        sides = [direction(self.region.signs(factor.term)) for factor, _ in factors]
        unknown = [i for i, side in enumerate(sides) if not side]
        if nonnegative and len(unknown) == 1 and factors[unknown[0]][1] % 2:
            # The sign of x fixes that of the last factor, provided that no other one is zero.
            others = [(sides[i], *factors[i]) for i in range(len(factors)) if sides[i]]
            if all(times < 0 or 0 not in self.region.signs(f.term) for _, f, times in others):
                odd = (side for side, _, times in others if times % 2)
                sides[unknown[0]] = prod(odd, start=1 if number > 0 else -1)
        for whole, side in ((abs(number.p), 1), (number.q, -1)):
            for prime, times in _split(whole):
                yield self.number(prime), side * int(times)
        for (factor, times), side in zip(factors, sides, strict=True):
            size = factor * side if side else self._size(factor)
            if size.value != 1:
                yield size, times

    def _size(self, x: Ratio) -> Ratio:
        """|x|, for a factor of unknown sign."""
        if (x * x).value == 1:
            return self.number(1)
        self.questions += [x.term] if x.term.free else []
        return self.atom(t.absolute(x.term), 2, x * x)

    def _abs(self, x: Ratio) -> Ratio:
        if x.value is not None:
            return self.number(abs(x.value))
        return prod((f**times for f, times in self._magnitudes(x, False)), start=self.number(1))

    def _log(self, x: Ratio) -> Ratio:
        if x.value is not None and x.value <= 0:
            raise TooHard("the logarithm of a number that is not positive")
        total = self.number(0)
        for factor, times in self._magnitudes(x, True):
            inner = factor.term
            if inner.op == "exp":
                total += self.convert(inner.args[0]) * times
            elif is_root(inner):
                total += self.convert(t.log(inner.args[0]) * inner.args[1]) * times
            else:
                total += self.atom(t.log(inner)) * times
        return total

    def _exp(self, x: Ratio) -> Ratio:
        result = self.number(1)
        for c, part in x.summands():
            if part.op == "log" and _is_modest(self.convert(part.args[0]), c):
                result *= self._pow(self.convert(part.args[0]), self.number(c))
            else:
                unit, times = self.unit("exp", part, c)
                result *= self.atom(t.exp(unit * part)) ** times
        return result

    def _pow(self, base: Ratio, exponent: Ratio) -> Ratio:
        c = exponent.value
        if c is not None and c.q == 1 and _is_modest(base, c):
            return base ** int(c.p)
        unchanged = t.Term("pow", base.term, exponent.term)
        if self.region.signs(base.term) == NULL:
            if self.region.signs(exponent.term) == POSITIVE:
                return self.number(0)
            return self.stuck(unchanged, exponent.term)
        if c is not None and c.q != 1 and _is_modest(base, c):
            roots = (self._root(f, c * times) for f, times in self._magnitudes(base, True))
            return prod(roots, start=self.number(1))
        signs = self.region.signs(base.term)
        if signs == POSITIVE:
            return self._exp(exponent * self._log(base))
        if signs == NEGATIVE:  # Then the exponent is an integer.
            return self.alternating(exponent) * self._exp(exponent * self._log(-base))
        return self.stuck(unchanged, base.term)

    def _root(self, base: Ratio, c: fmpq) -> Ratio:
        """A rational power of one factor that is never negative."""
        inner = base.term
        if c.q == 1:
            return base ** int(c.p)
        if inner.op == "exp":
            return self.convert(t.exp(c * inner.args[0]))
        if is_root(inner):
            return self._root(self.convert(inner.args[0]), c * inner.args[1].label)
        unit, times = self.unit("root", inner, fmpq(1, c.q))
        root = self.atom(inner**unit, int(unit.q), base if base.bottom.is_one() else None)
        return root ** (times * int(c.p))

    def alternating(self, x: Ratio) -> Ratio:
        """(-1)**x for an integer x."""
        one = self.number(1)
        if not t.is_integer(x.term):
            return self.atom(t.Term("pow", t.term(-1), x.term), 2, one)
        odd = (t.mul(*powers) for c, powers in x.monomials if c.p % 2)
        flips = (-one if part == ONE else self.atom(t.power(-1, part), 2, one) for part in odd)
        return prod(flips, start=one)

    def _floor(self, x: Ratio) -> Ratio:
        whole = t.add(
            *(c.floor() * part for c, part in x.summands() if part == ONE),
            *(c * part for c, part in x.summands() if part != ONE and t.is_integer(c * part)),
        )
        rest = t.floor((x - self.convert(whole)).term)
        return self.convert(whole) + self._known(rest)

    def _known(self, term: Term) -> Ratio:
        """The exact value of a constant, if evaluation gives one. Otherwise an atom."""
        try:
            value = None if term.free else balls.evaluate(term, {}, 1024)
        except balls.Unknown:
            value = None
        return self.number(value) if isinstance(value, fmpq) else self.atom(term)

    def _factorial(self, x: Ratio) -> Ratio:
        if x.value is not None and x.value.q == 1 and x.value <= MAX_EXACT_FACTORIAL:
            return self._known(t.factorial(x.term))
        if x.value is not None and x.value.q == 2 and abs(x.value) < MAX_SHIFT:
            if x.value < -fmpq(1, 2):
                return self._factorial(x + 1) / (x + 1)
            return x * self._factorial(x - 1) if x.value > 0 else self.convert(t.PI**t.HALF)
        if other := self._through_others(x):
            return self.convert(other)
        least, steps = self.shift("factorial", x)
        start = self.atom(t.factorial(least.term))
        return prod((least + i for i in range(1, steps + 1)), start=start)

    def _through_others(self, x: Ratio) -> Term | None:
        """x! by the duplication formula, for a half of an odd number; or by the reflection formula,
        if that leaves a factorial that the term holds already."""
        u = x.term
        if x.value is None and t.is_integer(m := (x + fmpq(1, 2)).term):
            doubled = t.factorial(2 * m) * t.PI**t.HALF / (t.power(4, m) * t.factorial(m))
            return doubled if self.region.holds(m, NONNEGATIVE) else None
        share = sum((c for c, part in x.summands() if part == ONE), fmpq(0))
        moving = x - share
        # Of x and -x - 1, just one has side -1, and both have this family.
        lead = 1 - 2 * (share - share.floor()) if moving.value == 0 else moving.factored[0]
        side = -1 if lead < 0 else 1
        family = "mirrored", (x * side - fmpq((share * side).floor())).term
        met = self._record(family, max(self.tables.get(family, fmpq(0)), fmpq(side)))
        mirrored = -t.PI / (t.sin(t.PI * u) * t.factorial(-u - 1))
        return mirrored if side < 0 and met and self.region.is_defined(mirrored) else None

    def _harmonic(self, x: Ratio) -> Ratio:
        if t.is_integer(x.term):
            k = t.variable("#k", integer=True)
            return self.convert(t.bind("sum", k, 1 / k, 1, x.term))
        if x.value is not None and x.value.q == 2 and -1 < x.value < MAX_SHIFT:
            return self._harmonic(x - 1) + x**-1 if x.value > 0 else self.convert(-2 * t.log(2))
        least, steps = self.shift("harmonic", x)
        start = self.atom(Term("harmonic", least.term))
        return sum(((least + i) ** -1 for i in range(1, steps + 1)), start)

    def _subfactorial(self, x: Ratio) -> Ratio:
        if x.value is not None:
            return self._known(t.subfactorial(x.term))
        least, steps = self.shift("subfactorial", x)
        result = self.atom(t.subfactorial(least.term))
        for i in range(1, steps + 1):
            result = (least + i) * result + self.alternating(least + i)
        return result

    def _binomial(self, top: Ratio, bottom: Ratio) -> Ratio:
        n, k, rest = top.term, bottom.term, (top - bottom).term
        if k.whole is not None and 0 <= k.whole <= MAX_SHIFT:
            return prod(((top - i) / (i + 1) for i in range(k.whole)), start=self.number(1))
        signs = self.region.signs
        if signs(k + 1) == signs(rest + 1) == POSITIVE == signs(n + 1):
            return self.convert(t.factorial(n) / t.factorial(k) / t.factorial(rest))
        natural = t.is_integer(n) and signs(n) <= NONNEGATIVE
        if t.is_integer(k) and (signs(k) == NEGATIVE or (natural and signs(rest) == NEGATIVE)):
            return self.number(0)
        return self._from_least_binomial(top, bottom) or self.stuck(t.binomial(n, k), k, rest, n)

    def _from_least_binomial(self, top: Ratio, bottom: Ratio) -> Ratio | None:
        """For a whole k, Pascal's rule holds at any n. So does the ratio in k, if k is not 0."""
        n, k = top.term, bottom.term
        if not t.is_integer(k):
            return None
        if 0 < self.shift("top", top, t.add(*k.free))[1] <= MAX_PASCAL:
            return self.convert(t.binomial(n - 1, k) + t.binomial(n - 1, k - 1))
        if self.shift("bottom", bottom, n)[1] and 0 not in self.region.signs(k):
            return self.convert(t.binomial(n, k - 1) * (n - k + 1) / k)
        return None


def is_root(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1].op == "number" and atom.args[1].whole is None


def _is_modest(base: Ratio, c: fmpq) -> bool:
    """Whether base**c is small enough to multiply out."""
    if base.value is not None and c.q == 1:
        return t.fits(base.value, int(c.p))
    heaviest = max((number.height_bits() for number, _ in base.monomials), default=0)
    cap = MAX_DEGREE if len(base.top) == len(base.bottom) == 1 else MAX_MULTIPLE
    return bool(abs(c) <= cap and c.height_bits() <= 10 and heaviest * abs(c) <= t.MAX_BITS)


def _split(whole: fmpz) -> list[tuple[fmpz, int]]:
    """Into factors, which need not be prime: a large number is only tried for small ones."""
    return whole.factor() if whole.bit_length() <= 64 else whole.factor(trial_limit=500)
