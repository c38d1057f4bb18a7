"""Compare certified values with printed figures and with each other."""

import contextlib
import numbers
import operator
from collections.abc import Callable, Iterable
from decimal import Decimal, InvalidOperation
from typing import Literal, get_args

from montmort.errors import InvalidArgument, Undecided
from montmort.evidence import Evidence, Finding, Outcome
from montmort.exhibits import Table
from montmort.parameters import COMPUTED_DIGITS, Number, out_of_range
from montmort.real import Real

ExactKind = Literal["value", "enumeration"]

WORST_FIRST: tuple[Outcome, ...] = ("failed", "undecided", "passed")
_RELATIONS = {
    "<": (operator.lt, "<"),
    "<=": (operator.le, "≤"),
    "==": (operator.eq, "="),
    "!=": (operator.ne, "≠"),
    ">=": (operator.ge, "≥"),
    ">": (operator.gt, ">"),
}


def rounds_to(x: Number, figure: str, what: str = "the value") -> Finding:
    """Evidence that `x` is within half a unit of the last digit of `figure`: "0.368" or "36.8%".

    `what` names the value for the reader.

    >>> mm.rounds_to(mm.never_drawn(1000), "36.8%").outcome
    'passed'
    """
    printed = _printed(figure)
    _, digits, exponent = printed.as_tuple()
    value = Real(x)
    shown_digits = max(len(digits) + 4, 10)
    if value.rests_on is not None:  # A figure of more digits than it can give is still refused.
        shown_digits = max(len(digits), min(shown_digits, COMPUTED_DIGITS))
    half_unit = Real(10) ** exponent / 2
    return Finding(
        kind="value",
        outcome=_outcome(lambda: -half_unit <= value - printed <= half_unit),
        claimed=f"{what} rounds to {figure}",
        found=f"it is {describe(value, shown_digits)}",
    )


def compare(
    a: Number, relation: str, b: Number, what: str = "", kind: ExactKind = "value"
) -> Finding:
    """Evidence that `a` stands in a `relation` to `b`, one of < <= == != >= >, with no tolerance.

    `what` words the check for the reader. `kind` is "enumeration" if the values were counted.

    >>> mm.compare(mm.never_drawn(3), "<", "0.3").found
    '0.2962962963 < 0.3'
    """
    if relation not in _RELATIONS:
        raise out_of_range("relation", relation, f"one of {' '.join(_RELATIONS)}")
    if kind not in get_args(ExactKind):
        raise out_of_range("kind", kind, " or ".join(get_args(ExactKind)))
    test, sign = _RELATIONS[relation]
    left, right = Real(a), Real(b)
    outcome = _outcome(lambda: test(left, right))
    sides = describe(a), describe(b)
    found = "no precision separates the two sides"
    with contextlib.suppress(Undecided):
        found = f" {'=' if left == right else '<' if left < right else '>'} ".join(sides)
        if describe(left) == describe(right) and left != right:
            found += f", by {abs(left - right):.3g}"
    return Finding(kind=kind, outcome=outcome, claimed=what or f" {sign} ".join(sides), found=found)


def all_of(checks: Iterable[Evidence], what: str) -> Finding:
    """Many value or enumeration `checks` as one piece of evidence, which claims `what`.

    >>> mm.all_of((mm.compare(mm.never_drawn(n), "<", "0.37") for n in (2, 3, 4)), "small").found
    'all 3 checks pass'
    """
    checks = list(checks)
    findings = [check.finding() for check in checks if isinstance(check, Evidence)]
    kinds = {each.kind for each in findings}
    if len(findings) < len(checks) or len(kinds) != 1 or not kinds <= set(get_args(ExactKind)):
        raise InvalidArgument("all_of takes one or more value checks, or enumeration checks")
    rows = [(each.claimed, each.found, each.outcome) for each in findings]
    worst = min(findings, key=lambda each: WORST_FIRST.index(each.outcome))
    return Finding(
        kind=worst.kind,
        outcome=worst.outcome,
        claimed=what,
        found=f"all {len(rows)} checks pass"
        if worst.outcome == "passed"
        else f"the check that {worst.claimed} {worst.outcome}: {worst.found}",
        exhibits=[Table(caption="", columns=["Check", "Found", "Outcome"], rows=rows)],
    )


def describe(x: Number, digits: int = 10) -> str:
    """A short fraction or text as it is, and anything else to so many digits."""
    if isinstance(x, str) and len(x) <= 30:
        return x.strip()
    if isinstance(x, numbers.Rational) and max(abs(int(x.numerator)), int(x.denominator)) < 10**15:
        return str(x)
    try:
        return f"{Real(x):.{digits}g}"
    except Undecided:
        return "too near a tie or zero to round"


def _printed(figure: str) -> Decimal:
    allowed = 'text such as "0.368", "36.8%" or "3.9e-7", which keeps its last digit'
    if type(figure) not in (str, int):
        raise out_of_range("figure", figure, allowed)
    text = str(figure).strip().replace("−", "-")
    try:
        sign, digits, exponent = Decimal(text.removesuffix("%")).as_tuple()
    except InvalidOperation:
        raise out_of_range("figure", figure, allowed) from None
    if not isinstance(exponent, int):
        raise out_of_range("figure", figure, allowed)
    return Decimal((sign, digits, exponent - 2 * text.endswith("%")))


def _outcome(test: Callable[[], bool]) -> Outcome:
    try:
        return "passed" if test() else "failed"
    except Undecided:
        return "undecided"
