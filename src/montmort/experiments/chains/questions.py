"""`law_after`, `law_until` and `steps_until`."""

from collections.abc import Callable
from typing import Any

from montmort.definitions import checked_function
from montmort.errors import InvalidArgument, LimitExceeded
from montmort.experiments.chains.chain import Chain
from montmort.experiments.chains.waiting import waiting_time
from montmort.experiments.replay.explorer import MAX_PATHS, Explorer
from montmort.experiments.rows import Row, ends, stepped, trapped
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.categorical import Categorical, law_from
from montmort.outcomes import whole_weights
from montmort.parameters import Number, count, shown

Step = Callable[[Any, Any], Any]

MAX_WORK = 3 * 10**12  # In bits added up; a few minutes.
_MOVE_BITS = 4000  # What one move costs, apart from the length of its weights.


def law_after(
    step: Step,
    start: Any,
    steps: Number,
    *,
    like: type | None = None,
    max_paths: Number = MAX_PATHS,
) -> Finite | Categorical:
    """The exact law of the state after `steps` calls of `state = step(state, rng)`, from `start`.

    Equal states are merged, so the work grows with the states and not with the paths. `step` gets
    a copy of the state, which it may change. `like` and `max_paths` are as in `law_of`.

    >>> def draw(seen, rng): return seen + (rng.integers(365) >= seen)
    >>> mm.law_after(draw, start=0, steps=23).cdf(22).digits(6)  # a shared birthday
    '0.507297'
    """
    checked_function("step", step, "state", "rng")
    steps = count("steps", steps)
    weights, bits, done = {0: 1}, 0, 0
    rows: dict[int, Row] = {}
    with Explorer([step, start], like, max_paths, is_chain=True) as explorer:
        explorer.progress = lambda: (f"{done:,} of {steps:,} steps", done / steps)
        chain = Chain(explorer, step, start)
        for done in range(steps):
            for state in weights.keys() - rows.keys():
                rows[state] = chain.row(state)
            after, factor = stepped(weights, rows)
            if factor == 1 and after == weights:
                break
            weights, bits = after, bits + (factor - 1).bit_length()
            explorer.show()
            if done >= _SETTLED:
                _check_work(steps, sum(len(rows[x].moves) for x in after if x in rows), bits / done)
    return law_from(chain.by_outcome(weights))


_SETTLED = 1000


def _check_work(steps: int, moves: int, bits_a_step: float) -> None:
    if steps * moves * (_MOVE_BITS + steps * bits_a_step / 2) > MAX_WORK:
        raise LimitExceeded(
            f"{steps:,} steps of {moves:,} moves each, with fractions of about "
            f"{steps * bits_a_step * 0.3:,.0f} digits, are past the limit on work; take fewer "
            "steps, or use law_until or simulate.run"
        )


def law_until(
    step: Step,
    start: Any,
    stop: Callable[[Any], Any],
    *,
    like: type | None = None,
    max_paths: Number = MAX_PATHS,
) -> Finite | Categorical:
    """The exact law of the first state for which `stop(state)` is true, which may be `start`.

    Each step is `state = step(state, rng)`. The states must be finitely many, and it is an error if
    the chain may never stop. `like` and `max_paths` are as in `law_of`.

    >>> def bet(money, rng): return money + (1 if rng.random() < 0.5 else -1)
    >>> mm.law_until(bet, start=3, stop=lambda money: money in (0, 10)).table()
    {0: Fraction(7, 10), 10: Fraction(3, 10)}
    """
    chain, rows = _stopping(step, start, stop, like, max_paths)
    return law_from(chain.by_outcome(whole_weights(ends(rows))))


def steps_until(
    step: Step,
    start: Any,
    stop: Callable[[Any], Any],
    *,
    like: type | None = None,
    max_paths: Number = MAX_PATHS,
) -> DiscreteLaw:
    """The exact law of the number of steps that `law_until` takes, given the same arguments.

    Those are `step`, `start`, `stop`, `like` and `max_paths`. If no state can come twice, the law
    is a `Finite`. Otherwise it has no greatest value, and its masses and moments are still exact.

    >>> def draw(seen, rng): return seen + (rng.integers(6) >= seen)
    >>> rolls = mm.steps_until(draw, start=0, stop=lambda seen: seen == 6)  # to see every face
    >>> rolls.mean().fraction(), rolls.pmf(6).fraction(), rolls.median()
    (Fraction(147, 10), Fraction(5, 324), 13)
    """
    return waiting_time(_stopping(step, start, stop, like, max_paths)[1])


def _stopping(
    step: Step, start: Any, stop: Callable[[Any], Any], like: type | None, max_paths: Number
) -> tuple[Chain, list[Row | None]]:
    checked_function("step", step, "state", "rng")
    checked_function("stop", stop, "state")
    with Explorer([step, start, stop], like, max_paths, is_chain=True) as explorer:
        chain = Chain(explorer, step, start, stop)
        rows = chain.rows_until_stopped()
    if traps := trapped(rows):
        found = ends([None if i in traps else row for i, row in enumerate(rows)])
        chance = sum(found[state] for state in traps)
        raise InvalidArgument(
            f"the chain may never stop: with probability {shown(chance)} it reaches a state, such "
            f"as {shown(chain.states[min(traps)])}, that leads to none for which stop is true"
        )
    return chain, rows
