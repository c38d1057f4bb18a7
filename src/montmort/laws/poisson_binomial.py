"""The Poisson binomial law."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from types import ModuleType
from typing import Any

from flint import arb, ctx, fmpq, fmpz_poly

from montmort.errors import LimitExceeded
from montmort.laws.base.record import cached, literal
from montmort.laws.kernel_law import KernelLaw
from montmort.numerics.trials import Successes, paired
from montmort.parameters import Number, out_of_range, probability
from montmort.real import (
    Real,
    is_symbolic,
    or_symbol,
    require_exact_size,
    to_fmpq,
    working_precision,
)
from montmort.text import abridged

MAX_TRIALS = 100_000
_MAX_WORK = 4 * 10**9
_SHARED_BITS = 120  # Questions about doubles all use one product.


class PoissonBinomial(KernelLaw):
    """The successes in independent trials, each with its own one of the `chances`.

    The masses are the coefficients of the product of 1 - p + p·z over the trials.

    >>> mm.PoissonBinomial(chances=[0.1, 0.5, 0.9]).pmf([0, 1, 2, 3])
    array([0.045, 0.455, 0.455, 0.045])
    """

    log_concave = True
    chances: tuple[Fraction, ...]

    def __init__(self, chances: Iterable[Number]) -> None:
        if isinstance(chances, str | bytes | Mapping) or not isinstance(chances, Iterable):
            raise out_of_range("chances", chances, "a sequence of probabilities")
        listed = []
        for place, p in enumerate(chances):
            if place == MAX_TRIALS:
                raise LimitExceeded(f"chances is past the limit of {MAX_TRIALS:,} trials")
            listed.append(or_symbol(probability, f"chances[{place}]", p))
        super().__init__(chances=tuple(listed))

    def __repr__(self) -> str:
        return f"PoissonBinomial(chances=[{abridged(map(literal, self.chances))}])"

    def mean(self) -> Real | Any:
        return self._total(lambda p: p)

    def variance(self) -> Real | Any:
        return self._total(lambda p: p * (1 - p))

    def _total(self, term: Callable[[Any], Any]) -> Any:
        if self._has_symbols:
            return sum(map(term, self.chances))
        return Real(paired(operator.add, [term(to_fmpq(p)) for p in self.chances] or [fmpq(0)]))

    @cached
    def _has_symbols(self) -> bool:
        return is_symbolic(*self.chances)

    def _mass_formula(self, sympy: ModuleType, k: Any) -> Any:
        z = sympy.Dummy("z")
        product = math.prod((1 - p + p * z for p in map(sympy.sympify, self.chances)), start=z**0)
        masses = sympy.Poly(product, z).all_coeffs()[::-1]
        return sympy.Piecewise(*((x, sympy.Eq(k, j)) for j, x in enumerate(masses)), (0, True))

    @cached
    def _ratios(self) -> list[tuple[int, int]]:
        """The trials that can go either way."""
        ratios = map(Fraction.as_integer_ratio, self.chances)
        return [(top, bottom) for top, bottom in ratios if 0 < top < bottom]

    def _support(self) -> tuple[int, int]:
        sure = sum(p.numerator == p.denominator for p in self.chances)
        return sure, sure + len(self._ratios)

    @cached
    def _centre(self) -> int:
        return int(self._ends[0]) + round(math.fsum(top / bottom for top, bottom in self._ratios))

    def _is_symmetric(self) -> bool:
        return self._has_mirror_image

    @cached
    def _has_mirror_image(self) -> bool:
        return Counter(self._ratios) == Counter((b - a, b) for a, b in self._ratios)

    def _ball(self, k: int, read: Callable[[Successes, int], arb]) -> arb:
        """Read the last product, or else one with more bits, or one that is made for this k."""
        wanted, trials, k = ctx.prec, len(self._ratios), k - self._ends[0]
        bits, depth, product = vars(self).get("_product", (0, 0, None))
        about = None
        while True:
            if bits >= wanted:
                ball = read(product, k)
                if product.is_whole or ball.rel_accuracy_bits() >= wanted - 8:
                    return ball
                # Each product is wider than the last, so that a whole table needs only a few.
                about, depth = k, 2 * depth if about == k else min(2 * depth, 16 * bits)
            bits = max(bits, wanted, _SHARED_BITS)
            depth = max(depth, 2 * bits)
            if trials * bits * math.sqrt(depth) > _MAX_WORK:
                raise LimitExceeded("so many digits of so many trials are past the limit on work")
            with working_precision(bits + trials.bit_length() + 8):
                product = Successes(self._ratios, depth, about)
            vars(self)["_product"] = bits, depth, product

    def _mass_ball(self, k: int) -> arb:
        return self._ball(k, Successes.mass)

    def _tail_ball(self, k: int, upper: bool) -> arb:
        return self._ball(k, partial(Successes.tail, upper=upper))

    @cached
    def _weights(self) -> list[Any]:
        require_exact_size(len(self._ratios) * sum(b.bit_length() for _, b in self._ratios) / 32)
        return list(paired(operator.mul, [fmpz_poly([b - a, a]) for a, b in self._ratios]).coeffs())

    def _exact_mass(self, k: int) -> fmpq:
        return fmpq(self._weights[k - self._ends[0]], sum(self._weights))

    def _exact_tail(self, k: int, upper: bool) -> fmpq:
        below = fmpq(sum(self._weights[: k + 1 - self._ends[0]]), sum(self._weights))
        return 1 - below if upper else below
