"""The number of items whose count of draws lies in a small set, in ball arithmetic.

Call an item marked if it is drawn a number of times in that set. With a(z) the terms of e^z whose
degrees are in the set, and b(z) = e^z - a(z) the others, m draws from n items mark exactly j with
probability

    C(n, j) · m!/n^m · [z^m] a(z)^j b(z)^(n-j).

Neighbouring j share one contour, so a run of masses costs little more than one.
"""

import math
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import takewhile
from typing import TypeVar

from flint import acb, acb_mat, arb, ctx

from montmort.errors import LimitExceeded
from montmort.laws.base.record import cached
from montmort.numerics.balls import within
from montmort.numerics.saddle_point import saddle, trapezoid
from montmort.real.precision import extra_precision

_Ball = TypeVar("_Ball", arb, acb)

# A contour serves the j whose weights are centred up to this many spreads from m.
_DRIFT = 8
_LONGEST_RUN = 4096
# In masses times (bits of precision)^2, which tracks the time; this is some ten seconds.
MAX_TAIL_WORK = 5 * 10**10


@dataclass(frozen=True)
class Urns:
    """`draws` draws from `items` items, marking those drawn a number of times in `marks`.

    `marks` is one number, or 0 and 1.
    """

    items: int
    draws: int
    marks: tuple[int, ...]

    @cached
    def ends(self) -> tuple[int, int]:
        """The fewest and the most items that can be marked."""
        n, m, top = self.items, self.draws, self.marks[-1]
        if self.marks[0] == 0:
            # An unmarked item takes top + 1 draws or more; the marked take up to top each.
            return max(0, n - m // (top + 1)), n if m <= n * top else n - 1
        most = min(n, m // top)
        return (
            next(j for j in (0, 1) if self.is_possible(j)),
            next(j for j in range(most, -1, -1) if self.is_possible(j)),
        )

    def is_possible(self, marked: int) -> bool:
        if self.marks[0] == 0:
            return self.ends[0] <= marked <= self.ends[1]
        (times,) = self.marks
        others, left = self.items - marked, self.draws - marked * times
        if min(marked, others, left) < 0:
            return False
        if others == 0:
            return left == 0
        # One item can take all the draws left, unless that marks it; then two must share them.
        return left != times or (others > 1 and times > 1)

    @property
    def guard_bits(self) -> int:
        """Covers what the n-th powers magnify, and the cancellation in b(z) at a radius of 1/n."""
        return 4 * max(self.items, self.draws).bit_length() + 24

    def masses(self, run: range) -> list[arb]:
        """P(j marked) for each j of a run of step 1 or -1."""
        bits, found = ctx.prec, list[arb]()
        with extra_precision(self.guard_bits):
            while rest := run[len(found) :]:
                if self.is_possible(rest[0]):
                    found += _Contour(self, rest[0]).masses(rest, bits)
                else:
                    found.append(arb(0))
        return found

    def tail(self, run: range) -> arb:
        """The sum of the masses over a run that leads away from the mean to the support's end."""
        bits, total = ctx.prec, arb(0)
        with extra_precision(self.guard_bits):
            while run:
                if not self.is_possible(run[0]):
                    run = run[1:]
                    continue
                contour = _Contour(self, run[0])
                bound = contour.tail_bound(run.step)
                if bound < total * arb(2) ** -bits:
                    return total + within(bound)
                wanted = bits - contour.bits_below(total)
                count = contour.masses_needed(run.step, wanted)
                if count * ctx.prec**2 > MAX_TAIL_WORK:
                    raise LimitExceeded(
                        f"this tail is a sum of about {count:.1e} masses at {bits} bits, "
                        "which is past the limit on work"
                    )
                masses = contour.masses(run[:count], max(wanted, 0) + 8)
                total += sum(masses)
                run = run[len(masses) :]
        return total


@dataclass(frozen=True)
class _Factor:
    """A series at a radius r: its value, and the mean and variance of its degree under c_i r^i."""

    value: arb
    mean: arb
    variance: arb

    @classmethod
    def from_sums(cls, value: arb, first: arb, second: arb) -> "_Factor":
        mean = first / value
        return cls(value, mean, second / value - mean * mean)


class _Contour:
    """The saddle circle for `marked` marked items."""

    def __init__(self, urns: Urns, marked: int) -> None:
        self.urns, self.marked, self.others = urns, marked, urns.items - marked
        self.scales = [arb(times + 1).rgamma() for times in urns.marks]
        guess = arb(urns.draws + 1) / urns.items
        self.log_radius = saddle(self._moments, guess.log().mid(), arb("-inf"), arb("inf"))
        self.radius = self.log_radius.exp()
        self.a, self.b = self._factors(self.radius)
        variance = marked * self.a.variance + self.others * self.b.variance
        self.spread = math.sqrt(abs(float(variance)))
        self.shift = abs(float(self.a.mean - self.b.mean))  # Of the centre, per step in j.
        self.ends = [marked]

    def _terms(self, z: _Ball) -> list[_Ball]:
        return [z**times * scale for times, scale in zip(self.urns.marks, self.scales, strict=True)]

    def _factors(self, r: arb) -> tuple[_Factor, _Factor]:
        terms = list(zip(self.urns.marks, self._terms(r), strict=True))
        sums = [sum((times**order * term for times, term in terms), arb(0)) for order in range(3)]
        whole = r.exp()
        rest = whole - sums[0], r * whole - sums[1], r * (r + 1) * whole - sums[2]
        return _Factor.from_sums(*sums), _Factor.from_sums(*rest)

    def _moments(self, log_radius: arb) -> tuple[arb, arb]:
        a, b = self._factors(log_radius.exp())
        return (
            self.marked * a.mean + self.others * b.mean - self.urns.draws,
            self.marked * a.variance + self.others * b.variance,
        )

    def _relative(self, z: _Ball) -> tuple[_Ball, _Ball]:
        """a(z)/a(r) and b(z)/b(r)."""
        part: _Ball = reduce(operator.add, self._terms(z))
        return part / self.a.value, (z.exp() - part) / self.b.value

    def _largest(self, a: arb, b: arb) -> arb:
        """A bound on a^j b^(n-j) over the run: it is monotone in j, so greatest at an end."""
        a, b = a.abs_upper(), b.abs_upper()
        return reduce(arb.max, [a**j * b ** (self.urns.items - j) for j in self.ends])

    def growth(self, step: arb) -> arb:
        a, b = self._relative(self.radius * step.exp())
        return self._largest(a, b) * (-self.urns.draws * step).exp()

    def envelope(self, start: arb, stop: arb) -> arb:
        # |f(r·e^iθ)/f(r)|² is E cos θ(Y - Y') for two independent degrees, so its second derivative
        # is at most 2 Var Y in size, and it tops the chord of an arc by at most Var Y · arc²/4.
        bulge = (stop - start) ** 2 / 4
        left, right = (self._relative(acb(self.log_radius, angle).exp()) for angle in (start, stop))
        a, b = (
            (abs(x).max(abs(y)).abs_upper() ** 2 + factor.variance.abs_upper() * bulge).sqrt()
            for x, y, factor in zip(left, right, (self.a, self.b), strict=True)
        )
        # Sharper on a large circle: |b(z)| ≤ |e^z| + a(r).
        crude = ((self.radius * start.cos()).exp() + self.a.value) / self.b.value
        return self._largest(min(a.abs_upper(), arb(1)), min(b.abs_upper(), crude.abs_upper()))

    @cached
    def _ceiling(self) -> arb:
        """The mass with f(r)/r^m in place of the coefficient [z^m] f, which is no larger."""
        n, m = self.urns.items, self.urns.draws
        log_factorials = [arb(x + 1).lgamma() for x in (n, m, self.marked, self.others)]
        ways = log_factorials[0] + log_factorials[1] - log_factorials[2] - log_factorials[3]
        powers = self.marked * self.a.value.log() + self.others * self.b.value.log()
        return (ways + powers - m * (arb(n).log() + self.log_radius)).exp()

    def _ceiling_ratios(self, run: range) -> Iterator[arb]:
        """The ceiling at the next j over the ceiling at j, on this circle, for each j of a run."""
        n, odds = self.urns.items, (self.a.value / self.b.value) ** run.step
        if run.step > 0:
            return (odds * (n - j) / (j + 1) for j in run)
        return (odds * j / (n - j + 1) for j in run)

    def _first_ratio(self, step: int) -> arb:
        return next(self._ceiling_ratios(range(self.marked, self.marked + step, step)))

    def tail_bound(self, step: int) -> arb:
        """A bound on all the mass from here on.

        The masses need not be log-concave, but their ceilings on one circle are binomial terms,
        which are: a geometric series bounds them.
        """
        ratio = self._first_ratio(step)
        return self._ceiling / (1 - ratio) if ratio < 1 else arb("inf")

    def bits_below(self, total: arb) -> int:
        """How many bits the masses from here on lie below a sum; they need so many fewer."""
        ratio = total / self._ceiling
        return int(float(ratio.log()) / math.log(2)) if ratio > 1 else 0

    def masses_needed(self, step: int, bits: int) -> int:
        """An estimate of how many masses it takes for the tail bound to fall by 2^bits."""
        depth = max(bits, 0) * math.log(2) + math.log1p(self.spread) + 8
        ratio = self._first_ratio(step)
        slope = max(-float(ratio.log()), 0) if ratio > 0 else math.inf
        # The log mass bends with the binomial coefficient, and as the weights drift from m.
        drift = self.shift**2 / (self.spread**2 + depth * self.shift**2 + 1)
        curve = 1 / (min(self.marked, self.others) + depth) + drift
        return int(2 * depth / (slope + math.sqrt(slope**2 + 2 * curve * depth))) + 1

    def masses(self, run: range, bits: int) -> list[arb]:
        """The first masses of a run from `marked`, as far as they are good to `bits`."""
        reach = min(_DRIFT * self.spread / max(self.shift, 1e-9), self.others / 2, _LONGEST_RUN)
        run = run[: int(reach) + 1]
        # Weights that are centred x spreads from m put about exp(-x²/2) of their peak on it.
        lost = 12 + int(((len(run) - 1) * self.shift / max(self.spread, 1)) ** 2 / math.log(4))
        with extra_precision(lost):
            masses = self._integrate(run, bits + lost)
        if good := list(takewhile(lambda mass: mass.rel_accuracy_bits() >= bits, masses)):
            return good
        # Next to a hole a coefficient can lie below its neighbours, by a factor of up to √n.
        return self._integrate(run[:1], bits + lost + self.urns.items.bit_length())

    def _integrate(self, run: range, bits: int) -> list[arb]:
        self.ends = list({run[0], run[-1]})
        rule = trapezoid(self, self.spread, bits)
        factors = [self._relative(self.radius * angle.exp()) for angle in rule.angles]
        firsts = [
            a**self.marked * b**self.others * (-self.urns.draws * angle).exp()
            for (a, b), angle in zip(factors, rule.angles, strict=True)
        ]
        sums = _power_sums(firsts, (a / b if run.step > 0 else b / a for a, b in factors), len(run))

        masses, scale = [], self._ceiling / rule.points
        centre = 1 + within(rule.error * rule.points)
        for j, total, ratio in zip(run, sums, self._ceiling_ratios(run), strict=False):
            masses.append(scale * (centre + 2 * total.real) if self.urns.is_possible(j) else arb(0))
            scale *= ratio
        return masses


def _power_sums(weights: list[acb], ratios: Iterable[acb], count: int) -> list[acb]:
    """Σ weight·ratio^i for i = 0 up to `count` or a little more, as one product of matrices."""
    if count == 1:
        return [sum(weights, acb(0))]
    bases, side = list(ratios), math.isqrt(count - 1) + 1
    strides = [base**side for base in bases]
    giant = [[w * s**i for w, s in zip(weights, strides, strict=True)] for i in range(side)]
    baby = [[base**i for i in range(side)] for base in bases]
    return list((acb_mat(giant) * acb_mat(baby)).entries())
