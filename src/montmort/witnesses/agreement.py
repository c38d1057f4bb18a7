"""Set a derived formula, evaluated by mpmath, beside the oracle's certified values."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import sympy

from montmort.errors import InvalidArgument, Undecided
from montmort.evidence import Finding, Outcome
from montmort.exhibits import Math, Table
from montmort.parameters import Number, rational
from montmort.real import Real
from montmort.witnesses.evaluation import Evaluator, Point
from montmort.witnesses.values import WORST_FIRST

DIGITS = 50
_PRECISIONS = (200, 400, 800, 1600)
_SETTLED_DIGITS = DIGITS + 10
_GAP_DIGITS = 6


def agrees(
    formula: sympy.Expr,
    at: Mapping[sympy.Symbol, Sequence[Number] | Number],
    oracle: Callable[..., Number],
    *,
    limit: sympy.Expr | None = None,
    gap_bound: sympy.Expr | None = None,
    what: str = "the derived formula",
) -> Finding:
    """Evidence that the formula and the oracle agree to a relative 10⁻⁵⁰ at each point.

    `at` gives each symbol a list of values, or one value for all points; `oracle` takes them in
    that order. With `limit`, the table shows the gap to it. With `gap_bound`, each gap must be seen
    to be within that bound; one that 1600 digits cannot tell from its bound is undecided. `what`
    names the formula for the reader.

    >>> from sympy import Symbol
    >>> n = Symbol("n")
    >>> mm.agrees((1 - 1 / n) ** n, at={n: [10, 10**18]}, oracle=mm.never_drawn).found
    'mpmath and the oracle agree to 50 digits at all 2 points'
    """
    if gap_bound is not None and limit is None:
        raise InvalidArgument("`gap_bound` bounds the gap to `limit`, which was not given")
    formula, limit, gap_bound = (
        each if each is None else sympy.sympify(each, strict=True)
        for each in (formula, limit, gap_bound)
    )
    points = _points(at)
    if missing := sympy.Tuple(formula, limit or 0, gap_bound or 0).free_symbols - set(at):
        raise InvalidArgument(f"`at` gives no value for {', '.join(sorted(map(str, missing)))}")
    evaluator = functools.cache(Evaluator)
    varying = [symbol for symbol in at if len({point[symbol] for point in points}) > 1] or list(at)
    rows: list[list[str]] = []
    faults: dict[Outcome, str] = {}
    estimated = False
    for point in points:
        expected = Real(oracle(*(int(x) if x.denominator == 1 else x for x in point.values())))
        place = ", ".join(f"{symbol} = {x}" for symbol, x in point.items())
        row = [_heading(point[symbol]) for symbol in varying]
        rows.append(row)
        try:
            value, used = _settle(formula, point, map(evaluator, _PRECISIONS))
            gap = "" if limit is None else _gap(value - used.enclose(limit, point), used)
        except Undecided:
            faults.setdefault("undecided", f"at {place}, mpmath settles on no finite real value")
            row += ["?"] * (1 if limit is None else 2)
            continue
        digits = used.text(value, DIGITS, strip_zeros=False)
        row += [digits] if limit is None else [digits, gap]
        target = used.intervals.mpf(expected.digits(_SETTLED_DIGITS))
        if (abs(value - target) * 10**DIGITS).b > abs(target).a:
            verb = "estimates" if used.estimated else "gives"
            both = f"mpmath {verb} {digits} and the oracle {expected.digits(DIGITS)}"
            faults.setdefault("failed", f"at {place}, {both}")
        estimated |= used.estimated
        if gap_bound is not None:
            within, seen = _is_within(formula, limit, gap_bound, point, map(evaluator, _PRECISIONS))
            row[-1] = gap = seen or gap
            if within is None:
                unseen = f"{_PRECISIONS[-1]} digits cannot tell the gap from {gap_bound}"
                faults.setdefault("undecided", f"at {place}, {unseen}")
            elif not within:
                faults.setdefault("failed", f"at {place}, the gap {gap} is above {gap_bound}")

    where = f"all {len(points)} points" if len(points) > 1 else "the one point"
    witness = "mpmath's estimate" if estimated else "mpmath"
    faults["passed"] = f"{witness} and the oracle agree to {DIGITS} digits at {where}"
    outcome = next(each for each in WORST_FIRST if each in faults)
    fixed = ", ".join(f"{symbol} = {points[0][symbol]}" for symbol in at if symbol not in varying)
    columns = [*(Math(sympy.latex(each)) for each in (*varying, formula))]
    if limit is not None:
        columns.append(Math(rf"\text{{gap to }} {sympy.latex(limit)}"))
    return Finding(
        kind="value",
        outcome=outcome,
        claimed=f"{what} gives the oracle's values{f' for {fixed}' if fixed else ''}",
        found=faults[outcome],
        exhibits=[Table(caption="", columns=columns, rows=rows)],
        details={"formula": str(formula), "rows": rows},
    )


def _points(at: Mapping[sympy.Symbol, Any]) -> list[Point]:
    lists = {s: x for s, x in at.items() if hasattr(x, "__len__") and not isinstance(x, str)}
    lengths = set(map(len, lists.values())) or {1}
    if len(lengths) != 1 or 0 in lengths:
        raise InvalidArgument("the lists in `at` must be of one length, and not empty")
    return [
        {s: rational(str(s), x[row] if s in lists else x) for s, x in at.items()}
        for row in range(lengths.pop())
    ]


def _settle(
    formula: sympy.Expr, point: Point, evaluators: Iterable[Evaluator]
) -> tuple[Any, Evaluator]:
    """The first interval that is narrow enough, and what gave it."""
    for evaluator in evaluators:
        with contextlib.suppress(Undecided):
            if _is_narrow(value := evaluator.enclose(formula, point), _SETTLED_DIGITS):
                return value, evaluator
    raise Undecided


def _is_narrow(interval: Any, digits: int) -> bool:
    return bool((interval.delta * 10**digits).b <= abs(interval).a)


def _gap(gap: Any, used: Evaluator) -> str:
    if _is_narrow(gap, _GAP_DIGITS + 4):
        return used.text(gap, _GAP_DIGITS)
    # Doubled, so that rounding to one digit leaves a bound.
    return f"below {used.text(2 * abs(gap).b, 1)}"


def _is_within(
    formula: sympy.Expr,
    limit: sympy.Expr,
    bound: sympy.Expr,
    point: Point,
    evaluators: Iterable[Evaluator],
) -> tuple[bool | None, str]:
    """Whether the gap is within the bound, and the gap as text; None if no precision shows it."""
    for used in evaluators:
        with contextlib.suppress(Undecided):
            gap = used.apply("Add", used.value(formula, point), -used.value(limit, point))
            room = used.interval(used.apply("Add", used.value(bound, point), -abs(gap)))
            if room.a >= 0 or room.b < 0:
                return bool(room.a >= 0), _gap(used.interval(gap), used)
    return None, ""


def _heading(x: Fraction) -> str:
    exponent = len(str(x)) - 1
    return Math(f"10^{{{exponent}}}") if exponent > 3 and x == 10**exponent else str(x)
