"""The balls behind the law's `Real`s: pick a model that is accurate enough, and ask it."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx

from montmort.errors import LimitExceeded
from montmort.laws.nomads.bounds import Plan, far_tail, plan
from montmort.laws.nomads.model import Model
from montmort.laws.nomads.sectors import vote
from montmort.laws.nomads.single import OneVote
from montmort.laws.nomads.tribe import Tribe
from montmort.real import Real, extra_precision

LEAST_BITS = 36
_MOST_BITS = 216
_MOST_CLOSED_FORM_BITS = 3500
# Models come in steps of this many bits, so that questions share them. A `Real` asks for about as
# many bits again as a guard, which a model need not supply.
_STEP = 24
# Up to here a question may be a second try at a double, which even a weaker model may settle.
_ALWAYS_TRIED = 144


def has_closed_form(tribe: Tribe) -> bool:
    return tribe.size == 1 or not tribe.informed


@lru_cache(maxsize=1024)
def best_plan(tribe: Tribe, bits: int) -> Plan:
    """A plan for at least `bits`, or failing that for as many as can be had.

    A law is only made if it has a plan for `LEAST_BITS`.
    """
    return next(filter(None, (plan(tribe, fewer) for fewer in range(_rounded_up(bits), 0, -4))))


def model(tribe: Tribe, bits: int) -> Model:
    return OneVote(tribe) if has_closed_form(tribe) else vote(best_plan(tribe, bits))


def ccdf(tribe: Tribe, distance: Real | Fraction) -> arb:
    # The models magnify a radius, so they get the two ends; the ccdf is monotone.
    ball = Real(distance).ball()
    low, high = max(ball.lower(), arb(0)), min(ball.upper(), arb(2))
    if not has_closed_form(tribe):
        bound = far_tail(tribe, 2 * (low / 2).asin())
        wanted = _wanted_bits(tribe, _MOST_BITS)
        if _is_last_try(tribe, wanted):  # Then the bound will do only if no model has any digits.
            wanted = max(wanted, best_plan(tribe, _MOST_BITS).bits - _STEP)
        if bound < arb((1, -wanted)):
            return bound.union(arb(0))
    return _ask(tribe, lambda model: model.ccdf(low).union(model.ccdf(high)), is_chance=True)


def iccdf(tribe: Tribe, q: Real | Fraction) -> arb:
    level = Real(q).ball()
    return _ask(tribe, lambda model: model.iccdf(level))


def moment(tribe: Tribe, order: int) -> arb:
    return _ask(tribe, lambda model: model.moment(order))


def _ask(tribe: Tribe, question: Callable[[Model], arb], is_chance: bool = False) -> arb:
    """A model's error is absolute, so a small answer is sought again with the bits it lacked.

    So is a chance near 1, since it may be its complement that is wanted.
    """
    wanted = _wanted_bits(tribe, _most_wanted(tribe))
    bits = _rounded_up(wanted + 4)
    with extra_precision(tribe.guard_bits):
        answer = question(model(tribe, bits))
        smaller = 1 - answer if is_chance and answer > 0.5 else answer
        lacking = wanted - max(smaller.rel_accuracy_bits(), 0)
        if lacking > 0 and (lacking < wanted or _is_last_try(tribe, wanted)):
            with extra_precision(lacking):
                answer = question(model(tribe, bits + lacking))
    return answer


def _rounded_up(bits: int) -> int:
    return min(max(-(-bits // _STEP), 1) * _STEP, _MOST_BITS)


def _most_wanted(tribe: Tribe) -> int:
    """Past this, a question is refused before any model is built."""
    if has_closed_form(tribe):
        return _MOST_CLOSED_FORM_BITS
    return min(max(best_plan(tribe, _MOST_BITS).bits + 8, _ALWAYS_TRIED), _MOST_BITS)


def _is_last_try(tribe: Tribe, wanted: int) -> bool:
    """A `Real` that is left unsure asks again, at twice the precision."""
    return 2 * wanted + _STEP > _most_wanted(tribe)


def _wanted_bits(tribe: Tribe, limit: int) -> int:
    if (bits := int(ctx.prec) - _STEP) <= limit:
        return bits
    if has_closed_form(tribe):
        raise LimitExceeded("the limit on a nomad's distance is 1,000 digits")
    places = best_plan(tribe, _MOST_BITS).bits * 3 // 10
    raise LimitExceeded(
        f"this tribe's vote is certified to about {places} decimal places at most, "
        "which is too few here; ask for fewer digits, or compare with a bound"
    )
