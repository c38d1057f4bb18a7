"""Exact p-values. A two-sided one adds up every outcome that is no likelier than the one seen."""

from fractions import Fraction
from typing import Any, Literal, get_args

from montmort import parameters
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.binomial import Binomial
from montmort.laws.hypergeometric import Hypergeometric
from montmort.numerics.search import least
from montmort.parameters import Number
from montmort.real import Real, require_steady, rests_on

Alternative = Literal["two-sided", "less", "greater"]

_FAIR = Fraction(1, 2)


@rests_on("p")
def binomial_test(
    successes: Number, n: Number, p: Number = _FAIR, alternative: Alternative = "two-sided"
) -> Real:
    """The p-value of so many `successes` in `n` trials, if each succeeds with chance `p`.

    The `alternative` is that the chance is "less" or "greater" than `p`, or either ("two-sided").

    >>> mm.binomial_test(successes=3, n=15, p=0.1, alternative="greater").digits(6)
    '0.184061'
    >>> mm.binomial_test(successes=682, n=925, p="3/4").digits(4)
    '0.3825'
    """
    n = parameters.count("n", n)
    k = parameters.count("successes", successes, 0, n)
    chance = parameters.probability("p", p)

    def less_extreme(p: Fraction) -> range:
        p = Fraction(parameters.probability("p", p))
        return _less_extreme(Binomial(n, p), min((n + 1) * p // 1, n), k, alternative)

    inside = less_extreme(chance)
    require_steady(inside, less_extreme, "the set of rarer outcomes", {"p": chance})
    return _outside(Binomial(n, chance), inside)


def fisher_exact(table: Any, alternative: Alternative = "two-sided") -> Real:
    """Fisher's p-value for a 2 by 2 `table` of counts, if its rows and columns are independent.

    The `alternative` is that the odds ratio is "less" or "greater" than 1, or either ("two-sided").

    >>> mm.fisher_exact([[3, 1], [1, 3]]).fraction()
    Fraction(17, 35)
    """
    a, b, c, d = _cells(table)
    total = parameters.count("the table's total", a + b + c + d)
    law = Hypergeometric(population=total, successes=a + b, draws=a + c)
    mode = (a + b + 1) * (a + c + 1) // (total + 2)
    return _outside(law, _less_extreme(law, mode, a, alternative))


def mcnemar(wins: Number, losses: Number, alternative: Alternative = "two-sided") -> Real:
    """McNemar's exact p-value for two classifiers that were tried on the same examples.

    `wins` are the examples that only the first got right, and `losses` those that only the second
    did. The `alternative` is that the first is right "less" often, "greater", or "two-sided".

    >>> mm.mcnemar(wins=9, losses=1).fraction()
    Fraction(11, 512)
    """
    wins, losses = parameters.count("wins", wins), parameters.count("losses", losses)
    return binomial_test(wins, parameters.count("wins + losses", wins + losses), _FAIR, alternative)


def _less_extreme(law: DiscreteLaw, mode: int, k: int, alternative: Alternative) -> range:
    """The outcomes that the p-value leaves out. The masses must rise to `mode`, and then fall."""
    low, high = law.support()
    if not isinstance(alternative, str) or alternative not in get_args(Alternative):
        raise parameters.out_of_range(
            "alternative", alternative, '"two-sided", "less" or "greater"'
        )
    if alternative != "two-sided":
        return range(k + 1, high + 1) if alternative == "less" else range(low, k)
    seen = law.pmf(k)
    if k == mode or law.pmf(mode) == seen:
        return range(0)
    side, room = (1, high - mode) if k < mode else (-1, mode - low)
    mirror = abs(mode - k)
    # The law is nearly symmetric, so the search starts at the mirror image, and strides out.
    rarer: dict[int, bool] = {}

    def is_rarer(steps: int) -> bool:
        rarer[steps] = law.pmf(mode + side * steps) <= seen
        return rarer[steps]

    def stride(last: int | None) -> int | None:
        if last is None:
            return mirror
        length = 4 ** (len(rarer) - 1) * (-1 if rarer[last] else 1)
        return last + int(length) if len(set(rarer.values())) == 1 else None

    far = mode + side * least(is_rarer, 1, room + 1, stride)
    return range(min(k, far) + 1, max(k, far))


def _outside(law: DiscreteLaw, inside: range) -> Real:
    return law.cdf(inside.start - 1) + law.ccdf(inside.stop - 1) if inside else Real(1)


def _cells(table: Any) -> list[int]:
    rows = table.__array__().tolist() if hasattr(table, "__array__") else table
    if not (_is_pair(rows) and all(map(_is_pair, rows))):
        raise parameters.out_of_range(
            "table", table, "two rows of two counts, as in [[3, 1], [1, 3]]"
        )
    return [parameters.count("each count in the table", cell) for row in rows for cell in row]


def _is_pair(items: Any) -> bool:
    is_sequence = isinstance(items, list | tuple) or getattr(items, "ndim", 0) == 1
    return is_sequence and len(items) == 2
