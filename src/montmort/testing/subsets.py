"""Test draws without replacement: splits, reservoirs, minibatches and weighted samples."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import gammaln

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.laws.hypergeometric import Hypergeometric
from montmort.parameters import Number, count, shown
from montmort.testing.parts.betting import Bets, mean_part
from montmort.testing.parts.counting import Wording, caught_rise, rate_objections
from montmort.testing.parts.fine_structure import evenness, ranked_part
from montmort.testing.parts.results import NO_OBJECTION, Account, Part, SampleEvidence, assertion
from montmort.testing.parts.selections import Repeats, in_dictionary_order, order_of_trials
from montmort.testing.parts.strata import GROUPS_NOTE, MAX_GROUPS, group_counts, strata_part
from montmort.testing.parts.whole_law import number_parts
from montmort.testing.samples.labels import label, listed
from montmort.testing.samples.rows import Malformed, chances_from, group_numbers, index_blocks
from montmort.testing.samples.tally import Values, tally
from montmort.testing.statistics import bounds, inclusion
from montmort.testing.statistics.bounds import Floats, Integers
from montmort.testing.statistics.budget import ALPHA, Budget, chance
from montmort.testing.statistics.cells import Cells
from montmort.testing.statistics.orders import is_far_off
from montmort.testing.targets.tables import Ranking
from montmort.text import counted

MAX_POPULATION = 10**7
_MAX_LISTED = 4096  # subsets that are each counted
_RUNS = 16


def are_subsets(
    draws: Iterable[Any],
    population: Number | Iterable[Any],
    size: Number,
    weights: Iterable[Number] | None = None,
    alpha: Number = ALPHA,
    *,
    groups: Any = None,
) -> SampleEvidence:
    """Evidence that each draw is an independent random subset of `size` distinct items.

    A correct sampler fails with chance at most `alpha`. `draws` is a sequence of lists or sets, in
    the order of making; the order within each is ignored. `population` is the items, or their
    number if they are 0, 1, .... With `weights`, items are taken one by one, each in proportion to
    its weight among those that are left, as in NumPy's `choice(replace=False, p=...)`. Without
    them, `groups` may give each item's class, and the test then also looks for strata.

    >>> import numpy as np
    >>> rng = np.random.default_rng(1)
    >>> splits = [rng.choice(100, 20, replace=False) for _ in range(500)]
    >>> mm.testing.are_subsets(splits, population=100, size=20).passed
    True
    """
    budget, (items, draws) = Budget(chance("alpha", alpha)), _numbered(population, draws)
    size, chances = count("size", size, 1, len(items) - 1), chances_from(weights, len(items))
    if np.count_nonzero(chances) <= size:
        raise InvalidArgument(f"more than {size:,} weights must be above 0, or nothing is random")
    is_even = np.ptp(chances) == 0
    if groups is not None and not is_even:
        raise InvalidArgument("groups cannot be tested together with unequal weights")
    claimed = f"each draw is a random subset of {size:,} of {counted(len(items), 'item')}"
    claimed += "" if weights is None else ", by weight"
    try:
        given, rows = _read_rows(draws, items, size)
    except Malformed as fault:
        return SampleEvidence(claimed, [Part([str(fault)])], 1, budget.alpha)

    in_order = not (_were_sorted(given, items) or in_dictionary_order(rows))
    if is_even:
        parts = list(_uniform_parts(rows, in_order, items, budget.part(0.85)))
    else:
        parts = list(_weighted_parts(rows, in_order, items, chances, budget.part(0.85)))
    if groups is not None:
        numbers = group_numbers(groups, items, in_order=in_order) % MAX_GROUPS
        parts += [_strata_part(rows, numbers, budget.part(0.1), "groups"), GROUPS_NOTE]
    if not any(part.objections for part in parts):
        parts.append(order_of_trials(rows, in_order, budget.part(0.05), "draws"))
    return SampleEvidence(claimed, parts, len(rows), budget.alpha)


assert_subsets = assertion(
    "assert_subsets",
    are_subsets,
    """
    >>> windows = [range(start % 80, start % 80 + 20) for start in range(0, 700, 7)]
    >>> mm.testing.assert_subsets(windows, population=100, size=20)
    Traceback (most recent call last):
    AssertionError: It is not so that each draw is a random subset of 20 of 100 items:...
    """,
)


def _numbered(population: Any, draws: Any) -> tuple[Any, Any]:
    """The items, and the draws as their positions."""
    if isinstance(draws, Mapping):
        raise InvalidArgument("draws must be a sequence of subsets, not their counts")
    if not np.iterable(population) or isinstance(population, str):
        population = range(count("population", population, 2))
    if isinstance(population, range) and population[:2] == range(2):
        if population.stop > MAX_POPULATION:
            raise LimitExceeded(
                f"the population is {population.stop:,}; the limit is {MAX_POPULATION:,}"
            )
        return population, draws
    items = [label(item) for item in listed(population, "population")]
    if len(position := {item: at for at, item in enumerate(items)}) < max(len(items), 2):
        raise InvalidArgument("the population must be two or more distinct items")

    def positions(number: int, draw: Any) -> list[int]:
        if not np.iterable(draw):
            raise InvalidArgument(f"draw {number} must be a list of items, not {shown(draw)}")
        try:
            return [position[label(item)] for item in draw]
        except KeyError as error:
            stranger = shown(error.args[0])
            raise Malformed(
                f"draw {number} holds {stranger}, which is not in the population"
            ) from None

    return items, (positions(*each) for each in enumerate(listed(draws, "draws")))


def _read_rows(draws: Any, items: Any, size: int) -> tuple[Integers, Integers]:
    """The draws as they were given, and with the items of each in order."""
    if not (blocks := list(index_blocks(draws, len(items), size, "draw"))):
        raise InvalidArgument("there are no draws, so the test could not have failed")
    given = np.concatenate(blocks)
    rows = np.sort(given, axis=1)
    if len(twice := np.argwhere(rows[:, 1:] == rows[:, :-1])):
        number, place = twice[0]
        raise Malformed(f"draw {number} holds {shown(items[rows[number, place]])} more than once")
    return given, rows


def _were_sorted(given: Integers, items: Any) -> bool:
    """As by `sorted(draws)`, which compares the items, and not their positions."""
    table = given if isinstance(items, range) else np.fromiter(items, object)[given]
    try:
        return in_dictionary_order(table)
    except TypeError:  # these items have no order
        return False


def _terms(rows: Integers) -> Wording:
    return Wording(counted(len(rows), "draw"), "drawn")


def _each_item(rows: Integers, items: Any, low: Floats, high: Floats, budget: Budget) -> Part:
    """Over independent draws, the number that hold an item is binomial."""
    trials, seen = len(rows), np.bincount(rows.ravel(), minlength=len(items))
    level, terms = budget.spend(ways=2 * len(items)), _terms(rows)
    at = np.arange(len(items)) if np.ptp(high) else np.array([seen.argmin(), seen.argmax()])
    low, high = low[at], high[at]

    def name(place: int) -> str:
        return f"item {shown(items[at[place]])}"

    def account() -> Account:
        top = int(abs(high - 0.25).argmin())
        least, most = map(int, bounds.accepted_counts(trials, low[top], high[top], level))
        text = (
            f"in {terms.within}, each item came up about as often as it should: for example, "
            f"{terms.times(name(top), seen[at[top]])} ({least:,} to {most:,} would pass)"
        )
        rate = (low[top] + high[top]) / 2
        caught = caught_rise(name(top), rate, most, trials)
        left_out = caught_rise(f"a draw without {name(top)}", 1 - rate, trials - least, trials)
        return Account(text, caught=caught or left_out)

    middle, error = (low + high) / 2, (high - low) / 2 + high * 2.0**-50
    objections = rate_objections(seen[at], trials, middle, error, level, name, terms)
    rarer = max(np.minimum(high, 1 - low).min(), 1 / MAX_POPULATION)
    return Part(objections, trials * math.log(rarer) <= math.log(level), account)


def _uniform_parts(rows: Integers, in_order: bool, items: Any, budget: Budget) -> Iterator[Part]:
    (trials, size), total = rows.shape, len(items)
    log_chance = bounds.rounded_up(*bounds.log_choose(total, size, -1))
    copies = Repeats(lambda head: np.full(len(head), log_chance)).add(rows)
    yield copies.part(budget.part(0.03), "draws", 0 if in_order else trials)
    rate = np.full(total, size / total)
    yield _each_item(rows, items, rate, rate, budget.part(0.3))

    def statistic(values: Values, marked: int, share: float, things: str) -> Iterator[Part]:
        law = Hypergeometric(population=total, successes=marked, draws=size)
        return map(Part.quiet, number_parts(tally(values), law, budget.part(share), things, "draw"))

    half = total // 2
    yield from statistic((rows < half).sum(axis=1), half, 0.15, f"items from the first {half:,}")
    # Subsets in r runs number C(size - 1, r - 1)·C(total - size + 1, r), which is hypergeometric.
    runs = 1 + np.count_nonzero(np.diff(rows) > 1, axis=1)
    yield from statistic(runs, total - size + 1, 0.1, "runs of neighbouring items")
    if in_order:
        blocks = np.arange(total) * min(_RUNS, total) // total
        yield _strata_part(rows, blocks, budget.part(0.04), "runs of items")
    yield _ranges_part(rows, items, budget.part(0.08))
    if trials > 1 and in_order:
        yield from statistic(_shared(rows), size, 0.1, "items that were in the draw before")
        yield _halves_part(rows, total, budget.part(0.08))
    if log_chance > -40:
        binomials = np.ones(total, np.int64)
        ranks = np.zeros(trials, np.int64)
        # Numbered by the sum of C(item, place). Each partial sum is under the number of subsets.
        for place, column in enumerate(rows.T):
            binomials = np.append(0, np.cumsum(binomials[: total - size + place + 1]))
            ranks += binomials[column]
        yield evenness(tally(ranks), math.comb(total, size), budget.part(0.12), "subsets")


def _shared(rows: Integers) -> Any:
    """How many items each draw shares with the next."""
    return (np.diff(np.sort(np.hstack([rows[:-1], rows[1:]]), axis=1)) == 0).sum(axis=1)


def _strata_part(rows: Integers, groups: Integers, budget: Budget, name: str) -> Part:
    """A draw and the items that it leaves are the two pieces of a random order."""
    drawn = group_counts(groups[rows[: 2**15]], int(groups.max()) + 1)
    table = np.stack([drawn, np.bincount(groups) - drawn], axis=1).reshape(-1, drawn.shape[1])
    return strata_part(table, budget, f"over the draws, the {name}", trials=len(drawn))


def _ranges_part(rows: Integers, items: Any, budget: Budget) -> Part:
    """The draws from the first items or the last, at up to 64 cuts from each end."""
    total = len(items)
    near = np.geomspace(1, total / 2, 64).astype(np.int64)
    cuts = np.union1d(near, total - near)
    seen = np.cumsum(np.bincount(rows.ravel(), minlength=total))[cuts - 1]
    logs = _log_drawn(seen, cuts, total, rows.shape[1], len(rows))
    if logs[at := logs.argmin()] > math.log(budget.spend(ways=2 * len(cuts))):
        return NO_OBJECTION
    end, cut, hits = "first", int(cuts[at]), int(seen[at])
    if 2 * cut > total:
        end, cut, hits = "last", total - cut, rows.size - hits
    subject = f"one of the {end} {counted(cut, 'item')}"
    return Part([_terms(rows).against(subject, hits, rows.size * cut / total)])


def _log_drawn(hits: Any, marked: Any, total: int, size: int, trials: int) -> Any:
    """Chernoff's bound on the marked items in all the draws, or else in what those leave.

    Hoeffding showed that drawing without replacement only lowers each moment generating function.
    """
    if 2 * size > total:
        hits, size = trials * marked - hits, total - size
    return bounds.log_chernoff(hits / (trials * size), trials * size, marked / total)


def _halves_part(rows: Integers, total: int, budget: Budget) -> Part:
    """Items that came up most in the first half should have no edge in the second, nor a debt."""
    early, late = np.array_split(rows, 2)
    favoured = np.bincount(early.ravel(), minlength=total) > early.size / total
    hits, marked = int(favoured[late].sum()), int(favoured.sum())
    if _log_drawn(hits, marked, total, rows.shape[1], len(late)) > math.log(budget.spend(ways=2)):
        return NO_OBJECTION
    expected = late.size * marked / total
    cause = "some items are favoured" if hits > expected else "the draws are balanced, as folds are"
    return Part(
        [
            f"the {marked:,} items that came up most in the first half of the draws came up "
            f"{counted(hits, 'time')} in the second, and about {expected:,.0f} were expected; "
            f"{cause}"
        ]
    )


def _overlap_part(rows: Integers, low: Floats, high: Floats, budget: Budget) -> Part:
    """The share of a draw that was in the one before lies in [0, 1], and so is bet on as a coin."""
    hits, size = int(_shared(rows).sum()), rows.shape[1]
    least, most = (float(each[rows[:-1]].sum()) for each in (low, high))
    if not is_far_off(hits / size, len(rows) - 1, least / size, most / size, budget.spend(ways=2)):
        return NO_OBJECTION
    expected = most if hits > most else least
    return Part([_terms(rows).against("an item of the draw before", hits, expected)])


def _weighted_parts(
    rows: Integers, in_order: bool, items: Any, chances: Floats, budget: Budget
) -> Iterator[Part]:
    size, possible = rows.shape[1], np.flatnonzero(chances)
    if len(barred := rows[chances[rows] == 0]):
        yield Part([f"item {shown(items[barred[0]])} was drawn, although its weight is 0"])
        return
    if len(possible) > inclusion.MAX_ITEMS or len(possible) * size > inclusion.MAX_WORK:
        raise LimitExceeded(
            f"with unequal weights, the limits are {inclusion.MAX_ITEMS:,} items, and "
            f"{inclusion.MAX_WORK:,} for their number times the size of a draw"
        )
    # Each of the size! orders takes its next item from at least the weight of the lightest.
    left = np.cumsum(np.sort(chances))[-size:] * (1 - len(chances) * 2.0**-52)

    def log_chances(head: Values) -> Any:
        drawn = np.log(chances[head]).sum(axis=1)
        return bounds.rounded_up(gammaln(size + 1), drawn, -np.log(left).sum())

    copies = Repeats(log_chances).add(rows)
    yield copies.part(budget.part(0.05), "draws", 0 if in_order else len(rows))
    low, high = np.zeros((2, len(chances)))
    low[possible], high[possible] = inclusion.inclusion_bounds(chances[possible], size)
    yield _each_item(rows, items, low, high, budget.part(0.4))
    if in_order and len(rows) > 1:
        yield _overlap_part(rows, low, high, budget.part(0.05))

    order = np.argsort(-chances, kind="stable")
    heavy = order[: np.searchsorted(np.cumsum(high[order]), size / 2) + 1]
    least, most = low[heavy].sum(), high[heavy].sum()
    slack = (most - least) / 2 + size * 2.0**-36
    bets = Bets(tally(np.isin(rows, heavy).sum(axis=1)), 0, size, slack)
    subject = f"the mean number of the {len(heavy):,} heaviest items in a draw"
    yield mean_part(bets, (least + most) / 2, budget.part(0.2), subject, "draw").quiet()

    if max(math.comb(len(possible), min(size, len(possible) // 2)), size * 16) <= _MAX_LISTED:
        table = inclusion.subset_chances(chances[possible], size)
        subsets = sorted(table, key=table.__getitem__, reverse=True)
        place = {tuple(possible[list(each)].tolist()): at for at, each in enumerate(subsets)}
        seen = np.bincount([place[tuple(row)] for row in rows.tolist()], minlength=len(place))
        cells = Cells(np.array([table[each] for each in subsets]), slack=size * 2.0**-48)
        ranking = Ranking(np.arange(len(subsets)), np.arange(len(subsets) + 1), cells)

        def single(at: int) -> str:
            return f"the subset {shown([items[item] for item in possible[list(subsets[at])]])}"

        yield ranked_part(ranking, seen, budget.part(0.3), _terms(rows), "subsets", single)
