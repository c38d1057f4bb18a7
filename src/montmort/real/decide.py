"""Answer a question about an expression: evaluate, look, and retry with more bits."""

import math
from collections.abc import Callable, Iterator
from typing import TypeVar

from flint import arb, fmpq, fmpz

from montmort.errors import LimitExceeded, Undecided
from montmort.real.enclosure import HALF, ZERO, Enclosure
from montmort.real.expression import PRIMITIVES, Kernel, Node, enclose, walk
from montmort.real.precision import extra_precision, working_precision
from montmort.real.simplify import QUICK_WORK, cancel, exact_form, expand

Answer = TypeVar("Answer")

MAX_DIGITS = 100_000
SIGN_BITS = 34
_GUARD_BITS = 30
SPARE_BITS = 14  # So many of those a kernel may give up, to be quicker.
_KERNEL_BITS = 2**11
_ELEMENTARY_WORK = 2**38
_MAX_WHOLE = arb((1, 4 * MAX_DIGITS))


class _PastLimit(Undecided, LimitExceeded):
    """More digits might have settled the question, but they are past a limit."""


def decide(
    root: Node,
    bits: int,
    question: Callable[[Enclosure], Answer | None],
    *,
    is_defined: bool = False,
) -> Answer:
    """The first answer that `question` gives. It needs about `bits` and returns None if unsure.

    Zeros and ties never separate, so each of the first few retries also simplifies further.
    """
    precision = bits + _GUARD_BITS
    with working_precision(precision):
        answer = question(enclose(root))
    if answer is not None:
        return answer
    if not is_defined:
        require_defined(root)
    obstacle = None
    for node, precision, is_new in _retries(root, bits):
        if obstacle and not is_new:
            continue
        try:
            with working_precision(precision):
                answer, obstacle = question(enclose(node)), None
        except LimitExceeded as error:
            obstacle = error
        if answer is not None:
            return answer
    if obstacle is not None:
        raise _PastLimit(f"this value is not known closely enough to answer: {obstacle}")
    raise Undecided(
        f"this value cannot be told from a tie or from zero: {precision * 3 // 10:,} digits and "
        "exact arithmetic were tried"
    )


def decide_to_units(
    root: Node, bits: int, question: Callable[[Enclosure], Answer | None]
) -> Answer:
    """`decide`, for a question that needs `bits` after the point, and all those before it."""
    with working_precision(bits + _GUARD_BITS):
        value = enclose(root)
        if (answer := question(value)) is not None:
            return answer
        size = value.rest.abs_lower()
    return decide(root, bits + (_leading_bit(size) if size > 1 else 0), question)


def sign(node: Node) -> int:
    if isinstance(node.head, fmpq):
        return (node.head > 0) - (node.head < 0)
    return decide(node, SIGN_BITS, Enclosure.sign)


def require_defined(root: Node) -> None:
    """Raise unless every part is defined, so that simplifying cannot hide a 1/0 or a log(-1).

    A finite enclosure proves it. Operands come first, so each may be simplified in its turn.
    """
    bits = SIGN_BITS
    for node in walk(root, skip=_is_finite):
        if node.head in ("invert", "log", "power", "gamma", "loggamma"):
            decide(node, bits, lambda x: x.rest.is_finite() or None, is_defined=True)
            # A long recurrence keeps losing bits. Doubling spares it a new search at every step.
            if not _is_finite(node):
                bits = min(2 * bits, _KERNEL_BITS)


def _is_finite(node: Node) -> bool:
    return node.bits > 0 and bool(node.rest.is_finite())


def _retries(root: Node, bits: int) -> Iterator[tuple[Node, int, bool]]:
    """By rising cost: an equal expression, a precision, and whether the expression may be new."""

    def raised(precision: int) -> int:
        return precision + min(precision, max(precision - bits, 512))

    node, precision = cancel(root), raised(bits + _GUARD_BITS)
    yield node, precision, True
    yield expand(node), (precision := raised(precision)), True  # Not kept: it hides fractions.
    # Plain arithmetic is far quicker in many bits than in fractions that double at every step.
    has_kernels = any(isinstance(x.head, Kernel) for x in walk(node))
    simpler, obstacle = exact_form(node) if has_kernels else exact_form(node, QUICK_WORK)
    yield simpler, (precision := raised(precision)), True
    most = bits + _spare_bits(root, simpler)
    while precision < most:
        yield simpler, (precision := min(raised(precision), math.ceil(most))), False
    if isinstance(obstacle, LimitExceeded) and not has_kernels:
        yield exact_form(simpler)[0], precision, True


def _spare_bits(root: Node, simplest: Node) -> float:
    """How much cancellation to pay for: a count of work, so that every machine answers alike."""
    nodes = list(walk(simplest))
    typed = max((x.head.height_bits() for x in walk(root) if isinstance(x.head, fmpq)), default=0)
    least = _KERNEL_BITS + 2 * min(typed, 2**14)
    if any(isinstance(x.head, Kernel) for x in nodes):
        return least
    cost = 64 + sum(map(_cost, nodes))
    return max(float((_ELEMENTARY_WORK / cost) ** 0.6), least if len(nodes) < 100 else _KERNEL_BITS)


def _cost(node: Node) -> int:
    exponent = node.operands[1].constant if node.head == "power" else None
    if exponent is not None and exponent.q == 1:
        return min(exponent.height_bits(), PRIMITIVES["power"].cost)
    return PRIMITIVES[node.head].cost if isinstance(node.head, str) else 0


def accurate_ball(x: Enclosure, bits: int) -> arb | None:
    ball = x.ball()
    return ball if ball.is_finite() and ball.rel_accuracy_bits() >= bits else None


def floor(x: Enclosure) -> tuple[int, bool] | None:
    """The floor, and whether the value is that whole number."""
    whole = x.anchor.floor()
    rest = x.rest + (x.anchor - whole)
    if abs(rest) > _MAX_WHOLE:
        raise LimitExceeded(f"the result would have more than the limit of {MAX_DIGITS:,} digits")
    if not abs(rest) <= _MAX_WHOLE:
        return None
    below = rest.mid().floor()
    if not (below.is_exact() and below <= rest < below + 1):
        return None
    if not (rest > below or rest.is_exact()):
        return None
    # A fraction that rounded to a whole ball has a radius, so an exact ball is the exact value.
    return int(whole + below.fmpz()), rest == below


def _in_units(x: Enclosure, base: int, place: int) -> Enclosure:
    """x / base^place, with the anchor kept exact unless that would take a huge power."""
    if x.anchor and abs(place) <= 4 * MAX_DIGITS + x.anchor.height_bits():
        scale = fmpq(base) ** -place
        return Enclosure(x.anchor * scale, x.rest * scale)
    unit = arb((1, abs(place))) if base == 2 else arb(base) ** fmpz(abs(place))
    return Enclosure(ZERO, x.ball() * unit if place < 0 else x.ball() / unit)


def nearest(x: Enclosure, base: int, place: int) -> int | None:
    """The value in units of base^place, rounded to nearest with ties to even."""
    scaled = _in_units(x, base, place)
    found = floor(Enclosure(scaled.anchor + HALF, scaled.rest))
    if found is None:
        return None
    units, is_tie = found
    return units - units % 2 if is_tie else units


def significant(
    x: Enclosure, base: int, digits: int, lowest_place: int | None = None
) -> tuple[int, int] | None:
    """(m, e) such that m·base^e is the value rounded to `digits` digits; (0, 0) for zero."""
    ball = x.ball()
    if ball.is_zero():
        return 0, 0
    if lowest_place is not None and abs(ball) < arb((1, lowest_place - 1)) and x.sign():
        return 0, lowest_place
    if not ball.is_finite() or ball.rel_accuracy_bits() < 8:
        return None
    leading = _leading_bit(ball)
    # Scaling by base^place loses as many bits as the place has.
    with extra_precision(leading.bit_length()):
        if base != 2:
            leading = int((leading / arb(base).log_base(2)).lower().floor().lower().fmpz())
        first = leading - digits + 1
        return _first_fit(
            x, base, digits, first if lowest_place is None else max(first, lowest_place)
        )


def _leading_bit(ball: arb) -> int:
    """An e such that 2^e is at most the size of each point. The ball must not contain 0."""
    mantissa, exponent = ball.abs_lower().man_exp()
    return int(exponent) + int(mantissa.bit_length()) - 1


def _first_fit(x: Enclosure, base: int, digits: int, first: int) -> tuple[int, int] | None:
    """`first` is at most the last digit's place, so the first place that fits is the right one."""
    limit = base**digits
    for place in range(first, first + 3):
        units = nearest(x, base, place)
        if units is None:
            return None
        if abs(units) <= limit:
            return (units // base, place + 1) if abs(units) == limit else (units, place)
    return None


def rounded_to_odd(x: Enclosure, bits: int) -> tuple[int, int] | None:
    """(m, e) such that m·2^e compares with every number of up to `bits` bits as the value does."""
    ball = x.ball()
    if ball.is_zero():
        return 0, 0
    if not ball.is_finite() or ball.rel_accuracy_bits() < 8:
        return None
    place = _leading_bit(ball) - bits
    found = floor(_in_units(x, 2, place))
    return None if found is None else (2 * found[0] + (not found[1]), place - 1)


def to_float(x: Enclosure) -> float | None:
    """The nearest double, through the subnormals to signed zero and up to infinity."""
    ball = x.ball()
    low = float(ball.lower())  # Rounding keeps order, so ends that agree settle all between.
    if 1e-300 < abs(low) < 1e300 and low == float(ball.upper()):
        return low
    found = significant(x, 2, 53, lowest_place=-1074)
    if found is None:
        return None
    units, place = found
    size = math.inf if place > 1024 - 53 else math.ldexp(abs(units), place)
    return -size if x.sign() == -1 else size
