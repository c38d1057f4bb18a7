"""Closed forms of sums and series.

Most come from splitting the summand into pieces c * k**j * x**k * w(k), and applying (x d/dx)**j
to the generating function of w: the binomial theorem, or the exponential or geometric series.
"""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz

from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.derivatives import differentiate
from montmort.derive.language.facts import NEGATIVE, NONZERO, NULL, POSITIVE, Fact
from montmort.derive.language.ratios import product_of
from montmort.derive.language.terms import ONE, ZERO, Term

MAX_DEGREE = 6
MAX_MISSING = 12
_X = t.variable("#ratio")
_R = t.absolute(_X) ** t.HALF
# The sums of x**j/u! and of x**j/u, by whether there is a factorial and whether u is odd.
_HALVES = {
    (True, 0): t.switch(_X, t.cos(_R), 1, (t.exp(_R) + t.exp(-_R)) / 2),
    (True, 1): t.switch(_X, t.sin(_R), 1, (t.exp(_R) - t.exp(-_R)) / 2) / _R,
    (False, 1): t.switch(_X, t.atan(_R), 1, t.log((1 + _R) / (1 - _R)) / 2) / _R,
}


class Piece(NamedTuple):
    """coefficient * k**degree * ratio**k"""

    coefficient: Term
    degree: int
    ratio: Term


class Summation:
    """A series, or a sum that is known not to be empty."""

    def __init__(self, binder: Term, region: Context) -> None:
        self.binder, self.region = binder, region
        self.first, *self.ends = binder.args[2:]
        self.k, body, self.inside = region.opened(binder)
        self.ratio, questions = self.inside.form(body)
        self.body = self.ratio.term
        self.questions = [each for each in questions if self.k not in each.free]
        self.edge_cases = [each for each in questions if self.k in each.free]

    def parts(self) -> Iterator[tuple[Term, Term]]:
        """The summand as a sum of (constant) * (part that depends on the index)."""
        below = [(f.term, times) for f, times in self.ratio.denominator.factored[1]]
        moving = t.mul(*(f**times for f, times in below if self.k in f.free))
        scale = moving / self.ratio.denominator.term
        for c, powers in self.ratio.monomials:
            own = {atom: times for atom, times in powers.items() if self.k in atom.free}
            rest = {atom: times for atom, times in powers.items() if atom not in own}
            coefficient = self.inside.normal(c * product_of(rest) * scale).term
            yield coefficient, self.inside.normal(product_of(own) / moving).term

    def closed(self) -> Term | None:
        if self.edge_cases:
            return self._single_term()
        return (
            self._by_factorials(0)
            or self._by_factorials(1)
            or self._vandermonde()
            or self._every_other()
            or self._by_powers()
            or self._binomial_series()
            or self._of_logarithms()
            or ((moved := self.reindexed()) and self._closed_form_of(moved))
        )

    def _at(self, term: Term, index: Term) -> Term:
        return self.region.normal(t.substitute(term, {self.k: index})).term

    def slope(self, u: Term) -> Term:
        return self.region.normal(t.substitute(u, {self.k: self.k + 1}) - u).term

    def _divisor(self) -> Term | None:
        """The one factor below the line that has the index, apart from geometric ones."""
        below = (f.term for f, _ in self.ratio.denominator.factored[1])
        divisors = [f for f in below if self.k in f.free and f.op != "exp"]
        return divisors[0] if len(divisors) == 1 else None

    def reindexed(self) -> Term | None:
        """The same sum with the index u = a + k or a - k, if u or u! is the one divisor."""
        if (divisor := self._divisor()) is None:
            return None
        u = divisor.args[0] if divisor.op == "factorial" else divisor
        u = -u if self.inside.signs(u) == NEGATIVE else u
        if u == self.k or u.uses(*t.BINDERS) or not t.is_integer(u):
            return None
        if (slope := self.slope(u).whole or 0) not in ((1, -1) if self.ends else (1,)):
            return None
        ends = [self._at(u, end) for end in (self.first, *self.ends)]
        body = self._at(self.body, self.first + slope * (self.k - ends[0]))
        return t.bind(self.binder.op, self.k, body, *ends[::slope])

    def _single_term(self) -> Term | None:
        """With a factor 0**k or the like, all terms but one at an end may vanish."""
        for end in (self.first, *self.ends):
            others = self.inside.assuming(Fact(self.k - end, NONZERO))
            if others.empty or others.normal(self.body).value == 0:
                return t.body_at(self.binder, end)
        return None

    def _closed_form_of(self, equal: Term) -> Term | None:
        other = Summation(equal, self.region)
        closed = other.closed()
        self.questions += other.questions
        return closed

    def _pieces(self, weight: Term, shift: Term = ZERO) -> list[Piece] | None:
        """summand / weight as pieces in k + shift, if it has that form."""
        k = self.k
        unweighted = self.inside.normal(self.body / weight).term
        ratio = self.region.normal(t.substitute(unweighted, {k: k - shift}))
        number, below = ratio.denominator.factored
        pieces = []
        for c, above in ratio.monomials:
            coefficient, degree, x = t.term(c / number), 0, ONE
            for factor, times in [*above.items(), *((f.term, -times) for f, times in below)]:
                if k not in factor.free:
                    coefficient *= factor**times
                elif factor == k:
                    degree += times
                elif self.is_geometric(factor):
                    x *= t.substitute(factor, {k: ONE}) ** times
                else:
                    return None
            pieces.append(Piece(coefficient, degree, self.region.normal(x).term))
        return pieces

    def is_geometric(self, atom: Term) -> bool:
        if atom.op != "exp":
            return atom == t.power(-1, self.k)
        return self.k not in self.region.normal(atom.args[0] / self.k).term.free

    def _factorials(self, slope: int, side: int = -1) -> list[Term]:
        """The u = a + slope * k whose factorials divide (or multiply) the summand, with repeats."""
        factors = [f.term for f, times in self.ratio.factored[1] for _ in range(side * times)]
        arguments = (f.args[0] for f in factors if f.op == "factorial")
        return [u for u in arguments if self.k not in self._at(u - slope * self.k, self.k).free]

    def _by_factorials(self, extra: int) -> Term | None:
        """The binomial theorem for a sum; the exponential or the negative binomial series for a
        series. With `extra`, k! is read as (k + 1)!/(k + 1)."""
        k, region = self.k, self.region
        rising = [u + extra for u in self._factorials(1)]
        falling = self._factorials(-1)
        upper = [] if falling else self._factorials(1, side=1)
        if len(rising) != 1 or len(falling) != len(self.ends) or len(upper) > 1:
            return None
        shift = region.normal(rising[0] - k).term
        weight, function = 1 / t.factorial(rising[0]), t.exp(_X)
        missing = _indices(region, ZERO, self.first + shift - 1)
        if falling:
            n = region.normal(falling[0] + rising[0]).term
            weight, function = weight / t.factorial(falling[0]), (1 + _X) ** n / t.factorial(n)
            above = _indices(region, self.ends[0] + shift + 1, n)
            missing = None if missing is None or above is None else missing + above
        if upper:
            r = region.normal(upper[0] - rising[0] + 1).term
            weight, function = weight * t.factorial(upper[0]), t.factorial(r - 1) * (1 - _X) ** -r
        pieces = self._pieces(weight, shift)
        if missing is None or pieces is None or any(piece.degree < 0 for piece in pieces):
            return None
        if upper and not all(self._is_inside(piece.ratio) for piece in pieces):
            return None
        total = _total(pieces, function, {j: t.substitute(weight, {k: j - shift}) for j in missing})
        return self._if_defined(total, *(1 + piece.ratio for piece in pieces if falling))

    def _is_inside(self, x: Term) -> bool:
        """Whether |x| < 1."""
        doubts = [gap for gap in (1 - x, 1 + x) if not self.region.holds(gap, POSITIVE)]
        self.questions += doubts
        return not doubts

    def _binomial_series(self) -> Term | None:
        """A polynomial times w(k), if w is a multiple of the term of (1 - x)**-a in x**j, where j
        is k plus a constant. The next such term is x (j + a)/(j + 1) times this one."""
        k, region = self.k, self.region
        plain = (
            f.term**n
            for f, n in self.ratio.factored[1]
            if n > 0 and all(k not in a.free or a == k for a in f.atoms)
        )
        if self.ends or not self.body.uses("factorial"):
            return None
        w = self.inside.normal(self.body / t.mul(*plain)).term
        ratio = region.normal(t.substitute(w, {k: k + 1}) / w)
        top, bottom = ratio.coefficients(k), ratio.denominator.coefficients(k)
        if len(top) != 2 or len(bottom) != 2 or any(k in c.free for c in top + bottom):
            return None
        shift = bottom[0] / bottom[1] - 1
        x, a = (region.normal(each).term for each in (top[1] / bottom[1], top[0] / top[1] - shift))
        missing, pieces = _indices(region, ZERO, self.first + shift - 1), self._pieces(w, shift)
        if missing is None or not pieces or any(p.degree < 0 or p.ratio != ONE for p in pieces):
            return None
        miss = t.substitute(w, {k: k + 1}) - x * (k + shift + a) / (k + shift + 1) * w
        if not (self.inside.is_defined(miss, 1) and self.inside.holds(miss, NULL)):
            return None
        # At x = 1 it still converges if a < 0.
        edge = x == ONE and region.holds(a, NEGATIVE) and not any(p.degree for p in pieces)
        if not (edge or self._is_inside(x)):
            return None
        pieces = [piece._replace(ratio=x) for piece in pieces]
        total = _total(pieces, (1 - _X) ** -a, {j: t.binomial(a + j - 1, j) for j in missing})
        first = t.binomial(a + len(missing) - 1, len(missing)) * x ** len(missing)
        return self._if_defined(total * t.substitute(w, {k: self.first}) / first)

    def _vandermonde(self) -> Term | None:
        """Over j from 0 to a, the sum of j (j - 1) ... (j - i + 1)/(j! (c + j)! (a - j)! (b - j)!)
        is i!**2 C(a, i) C(b, i) (a + b + c - i)!/(a! b! (a + c)! (b + c)!)."""
        rising, falling = self._factorials(1), self._factorials(-1)
        if not self.ends or len(rising) != 2 or len(falling) != 2:
            return None
        rising.sort(key=lambda u: self._at(u, self.first) != ZERO)
        falling.sort(key=lambda u: self._at(u, self.ends[0]) != ZERO)
        j, c, a, b = (self._at(u, self.first) for u in rising + falling)
        pieces = self._pieces(1 / t.mul(*map(t.factorial, rising + falling)), -self.first)
        if j != ZERO or self._at(falling[0], self.ends[0]) != ZERO or pieces is None:
            return None
        if any(x != ONE or not 0 <= degree <= MAX_DEGREE for _, degree, x in pieces):
            return None
        moments = (
            t.mul(fmpz.stirling_s2(degree, i), *((a - m) * (b - m) for m in range(i)))
            * (coefficient * t.factorial(a + b + c - i))
            for coefficient, degree, _ in pieces
            for i in range(degree + 1)
        )
        return self._if_defined(t.add(*moments) / t.mul(*map(t.factorial, (a, b, a + c, b + c))))

    def _every_other(self) -> Term | None:
        """A series of x**j over u = 2j + 1, or over u! for u = 2j or 2j + 1."""
        divisor = self._divisor()
        if self.ends or divisor is None:
            return None
        u = divisor.args[0] if divisor.op == "factorial" else divisor
        start = self._at(u, self.first).whole
        if self.slope(u).whole != 2 or start is None or not 0 <= start <= 2 * MAX_MISSING:
            return None
        shift = start // 2 - self.first
        function, pieces = _HALVES.get((u != divisor, start % 2)), self._pieces(1 / divisor, shift)
        if function is None or pieces is None or any(piece.degree < 0 for piece in pieces):
            return None
        for _, degree, x in pieces if u == divisor else ():
            if not ((x.whole == -1 and not degree) or self._is_inside(x)):
                return None
        missing = {j: self._at(1 / divisor, j - shift) for j in map(t.term, range(start // 2))}
        return self._if_defined(_total(pieces, function, missing))

    def _of_logarithms(self) -> Term | None:
        """The product of an arithmetic progression is a quotient of factorials."""
        if not self.ends or self.body.op != "log":
            return None
        u = self.body.args[0]
        if (slope := self.slope(u)).op != "number" or slope == ZERO:
            return None
        step, side = t.term(abs(slope.label)), 1 if slope.label > 0 else -1
        low, high = [self._at(u / step, end) for end in (self.first, *self.ends)][::side]
        quotient = t.factorial(high) / t.factorial(low - 1)
        return self._if_defined((high - low + 1) * t.log(step) + t.log(quotient))

    def _by_powers(self) -> Term | None:
        pieces = self._pieces(ONE)
        totals = [self._power_sum(piece) for piece in pieces or ()]
        if pieces is None or not all(totals):
            return None
        total = t.add(*(p.coefficient * s for p, s in zip(pieces, totals, strict=True) if s))
        return self._if_defined(total, *(1 - piece.ratio for piece in pieces))

    def _power_sum(self, piece: Piece) -> Term | None:
        _, degree, x = piece
        if abs(degree) > 20:
            return None
        # Telescoping keeps the powers of (1 + sqrt(5))/2 in the form that they have elsewhere.
        if self.ends and (degree < 0 or (x.uses("add") and not x.free)):
            return None
        if self.ends and x == ONE:  # Faulhaber's formula
            bernoulli = list(enumerate(fmpq_poly.bernoulli_poly(degree + 1).coeffs()))
            rise = (c * ((self.ends[0] + 1) ** i - self.first**i) for i, c in bernoulli)
            return t.add(*rise) / (degree + 1)
        if self.ends:
            return _weighted((_X**self.first - _X ** (self.ends[0] + 1)) / (1 - _X), degree, x)
        inside = self._is_inside(x)
        if degree >= 0:
            return _weighted(_X**self.first / (1 - _X), degree, x) if inside else None
        if degree == -1 and (inside or x.whole == -1):
            whole = -t.log(1 - x)
        elif degree % 2 == 0 and x.whole in (1, -1):  # Euler's values of zeta and eta
            zeta = abs(fmpq.bernoulli(-degree)) * (2 * t.PI) ** -degree / (2 * t.factorial(-degree))
            whole = zeta if x == ONE else zeta * (t.power(2, 1 + degree) - 1)
        else:
            return None
        missing = _indices(self.region, ONE, self.first - 1)
        return None if missing is None else whole - t.add(*(i**degree * x**i for i in missing))

    def _if_defined(self, closed: Term, *questions: Term) -> Term | None:
        if self.region.is_defined(closed):
            return closed
        self.questions += questions
        return None


def _indices(region: Context, first: Term, last: Term) -> list[Term] | None:
    size = region.normal(last - first + 1).term.whole
    if size is None or not 0 <= size <= MAX_MISSING:
        return None
    return [region.normal(first + i).term for i in range(size)]


def _total(pieces: list[Piece], function: Term, missing: dict[Term, Term]) -> Term:
    """The pieces times the coefficients of a generating function, but for those `missing`."""
    total = ZERO
    for c, degree, x in pieces:
        left_out = (j**degree * x**j * coefficient for j, coefficient in missing.items())
        total += c * (_weighted(function, degree, x) - t.add(*left_out))
    return total


def _weighted(function: Term, degree: int, x: Term) -> Term:
    """(x d/dx)**degree, as a combination of the x**i (d/dx)**i with Stirling's numbers."""
    if degree > MAX_DEGREE:
        raise t.TooHard("a sum has too high a power of its index")
    total = ZERO
    for i in range(degree + 1):
        total += fmpz.stirling_s2(degree, i) * _X**i * function
        function = differentiate(function, _X) if i < degree else function
    return t.substitute(total, {_X: x})
