"""What drawing with replacement leaves out, and the error estimates that correct for it."""

import contextlib
from collections.abc import Iterable
from typing import Any

from flint import arb, fmpq, fmpz

from montmort import parameters
from montmort.errors import InvalidArgument, LimitExceeded
from montmort.formulas.weights import Weights
from montmort.laws.occupancy.counts import Occupancy, items_and_draws
from montmort.parameters import Number
from montmort.real import (
    Real,
    certified,
    enclosure,
    extra_precision,
    lift,
    or_symbol,
    require_exact_size,
)
from montmort.real.enclosure import Enclosure

_MAX_ITEM_BITS = 8192


def never_drawn(items: Any, draws: Any = None) -> Any:
    """The chance that one given of n `items` is missed by m `draws`, by default n: ((n-1)/n)^m.

    >>> mm.never_drawn(items=1000).digits(6)
    '0.367695'
    """
    n, m = _items_and_draws(items, draws)
    return ((n - 1) / n) ** m


def drawn_once(items: Any, draws: Any = None) -> Any:
    """The chance that one given of n `items` comes once in m `draws`: (m/n)·((n-1)/n)^(m-1).

    >>> mm.drawn_once(items=3).fraction()
    Fraction(4, 9)
    """
    n, m = _items_and_draws(items, draws)
    return m if m == 0 else m / n * ((n - 1) / n) ** (m - 1)


def _items_and_draws(items: Any, draws: Any) -> tuple[Any, ...]:
    n = or_symbol(parameters.whole, "items", items, 1)
    return lift(n), lift(n if draws is None else or_symbol(parameters.whole, "draws", draws))


def birthday(items: Number, draws: Number) -> Any:
    """The chance that one of the `items` comes twice in so many `draws`: a shared birthday.

    >>> mm.birthday(items=365, draws=23).digits(4), mm.birthday(2**128, 10**12).digits(4)
    ('0.5073', '1.469e-15')
    """
    n, m = parameters.whole("items", items, 1), parameters.whole("draws", draws)
    if n > 2**_MAX_ITEM_BITS:
        raise LimitExceeded(f"items is {parameters.shown(n)}; the limit is 2**{_MAX_ITEM_BITS}")
    if not 1 < m <= n:
        return Real(int(m > n))
    if n <= parameters.MAX_COUNT:  # As the law's own tail, so that the two are seen equal.
        return Occupancy(n, m).cdf(m - 1)
    return 1 - certified(_all_distinct, n, m, exact=_all_distinct_exact)


def _all_distinct(items: int, draws: int) -> Enclosure:
    # The terms are about n·log n in size, and their sum may be as small as 1/n.
    with extra_precision(2 * items.bit_length() + 16):
        ways = arb(items + 1).lgamma() - arb(items - draws + 1).lgamma()
        return enclosure.exp(Enclosure(fmpq(0), ways - draws * arb(items).log()))


def _all_distinct_exact(items: int, draws: int) -> fmpq:
    require_exact_size(draws * items.bit_length())
    return fmpq(fmpz(items - draws + 1).rising(draws), fmpz(items) ** draws)


def coupon_collector(items: Number, draws: Number) -> Any:
    """The chance that all the `items` have come up in so many `draws`.

    >>> mm.coupon_collector(items=3, draws=3).fraction()
    Fraction(2, 9)
    """
    law = Occupancy(**items_and_draws(items, draws))
    return law.pmf(law.items)


def oob_share(
    rows: Number, draws: Number | None = None, weights: Iterable[Number] | None = None
) -> Real:
    """The expected share of `rows` out of bag after `draws`, made in proportion to `weights`.

    By default there are as many draws as rows, and the weights are equal.

    >>> mm.oob_share(rows=2, weights=[1, 3]).fraction()
    Fraction(5, 16)
    """
    n = parameters.count("rows", rows, 1)
    m = n if draws is None else parameters.count("draws", draws)
    shares = Weights.parse(weights, n)
    if len(shares.levels) == 1:
        return Real(never_drawn(n, m))
    return certified(_left_out_ball, shares, m, exact=_left_out_exact) / n


def _left_out_ball(weights: Weights, draws: int) -> arb:
    with extra_precision(draws.bit_length() + len(weights.levels).bit_length()):
        groups = zip(weights.levels, weights.counts, strict=True)
        return sum((count * weights.never_drawn(level, draws) for level, count in groups), arb(0))


def _left_out_exact(weights: Weights, draws: int) -> fmpq:
    require_exact_size(len(weights.levels) * draws * (weights.total - 1).bit_length())
    groups = zip(weights.levels, weights.counts, strict=True)
    ways = sum(count * fmpz(weights.total - level) ** draws for level, count in groups)
    return fmpq(ways, fmpz(weights.total) ** draws)


def error_632(training_error: Number, oob_error: Number, rows: Number) -> Real:
    """Efron's .632 estimate of prediction error, with 1 - (1 - 1/n)^n in place of 0.632.

    It mixes the `training_error` and the `oob_error` of a model that was fitted to n `rows`.

    >>> mm.error_632(training_error=0.1, oob_error=0.2, rows=100).digits(4)
    '0.1634'
    """
    training, oob = _error("training_error", training_error), _error("oob_error", oob_error)
    return training + _in_bag(rows) * (oob - training)


def error_632_plus(
    training_error: Number, oob_error: Number, no_information_error: Number, rows: Number
) -> Real:
    """Efron and Tibshirani's .632+ estimate, which trusts an overfitted model's training less.

    `no_information_error` is the model's error when labels are paired with rows at random.

    `training_error`, `oob_error` and `rows` are as in `error_632`.

    >>> mm.error_632_plus(0, oob_error=0.5, no_information_error=0.5, rows=100)
    Real(0.5)
    """
    training, oob = _error("training_error", training_error), _error("oob_error", oob_error)
    chance_level = _error("no_information_error", no_information_error)
    capped, in_bag = min(oob, chance_level), _in_bag(rows)
    if capped <= training:
        return error_632(training, oob, rows)
    # Equation 32 of their 1997 paper, arranged so that full overfitting gives `capped` exactly.
    overfitting = (capped - training) / (chance_level - training)
    trust = (1 - in_bag) * (1 - overfitting) / (1 - (1 - in_bag) * overfitting)
    return capped - trust * (capped - training) + in_bag * (oob - capped)


def _in_bag(rows: Number) -> Real:
    return Real(1 - never_drawn(parameters.count("rows", rows, 1)))


def _error(name: str, value: Number) -> Real:
    """An error rate is measured, so a float of any length will do."""
    with contextlib.suppress(InvalidArgument):
        if (error := Real(value)) >= 0:
            return error
    raise parameters.out_of_range(name, value, "a finite number of at least 0")
