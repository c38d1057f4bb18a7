"""What drawing with replacement leaves out, and the error estimates that correct for it."""

import contextlib
from collections.abc import Iterable
from typing import Any

from flint import arb, fmpq, fmpz

from montmort import parameters
from montmort.errors import InvalidArgument
from montmort.formulas.weights import Weights
from montmort.laws.occupancy.counts import Occupancy, items_and_draws
from montmort.parameters import Number
from montmort.real import Real, certified, extra_precision, lift, require_exact_size


def never_drawn(items: Any, draws: Any = None) -> Any:
    """The chance that a given item is missed by every draw: ((n-1)/n)^m. `draws` defaults to n."""
    n, m = _items_and_draws(items, draws)
    return ((n - 1) / n) ** m


def drawn_once(items: Any, draws: Any = None) -> Any:
    """The chance that a given item is drawn exactly once: (m/n)·((n-1)/n)^(m-1)."""
    n, m = _items_and_draws(items, draws)
    return m if m == 0 else m / n * ((n - 1) / n) ** (m - 1)


def _items_and_draws(items: Any, draws: Any) -> tuple[Any, ...]:
    return tuple(map(lift, items_and_draws(items, draws).values()))


def birthday(items: Number, draws: Number) -> Any:
    """The chance that some item is drawn more than once: with 365 items, a shared birthday."""
    law = Occupancy(items, draws)
    return law.cdf(law.draws - 1)


def coupon_collector(items: Number, draws: Number) -> Any:
    """The chance that every item has been drawn."""
    law = Occupancy(items, draws)
    return law.pmf(law.items)


def oob_share(
    rows: Number, draws: Number | None = None, weights: Iterable[Number] | None = None
) -> Real:
    """The expected share of rows out of bag, when rows are drawn in proportion to `weights`."""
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
    """Efron's .632 estimate of prediction error, with 1 - (1 - 1/n)^n in place of 0.632."""
    training, oob = _error("training_error", training_error), _error("oob_error", oob_error)
    return training + _in_bag(rows) * (oob - training)


def error_632_plus(
    training_error: Number, oob_error: Number, no_information_error: Number, rows: Number
) -> Real:
    """Efron and Tibshirani's .632+ estimate, which trusts an overfitted model's training less.

    `no_information_error` is the model's error when labels are paired with rows at random.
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
