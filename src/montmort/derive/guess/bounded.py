"""Ask SymPy a question that it may never answer.

The bound is a count of Python calls from an empty cache, and of lines where SymPy loops over the
coefficients of a polynomial. So it does not depend on the machine's speed or on earlier questions,
and it works in any thread. A single call can be endless too, if it writes out a number such as
2**10**10, so those are stopped as they start.
"""

import sys
from collections.abc import Callable
from functools import lru_cache
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any

from sympy import Rational
from sympy.core.cache import clear_cache

from montmort.derive.language.terms import MAX_BITS
from montmort.derive.language.translation import Expr
from montmort.derive.language.work import Work

MAX_CALLS = 1_200_000
# A step pays by the block, since SymPy's own count varies a little from run to run.
BLOCK, FEE = 100_000, 3000
MAX_UNANSWERED = 2
MAX_ARGUMENT = 1000
_COUNTING = ("sympy.functions.combinatorial", "sympy.functions.special")


class _Spent(BaseException):
    """Not an Exception, which SymPy would catch."""


def ask(work: Work, question: Callable[..., Expr], *arguments: Expr) -> Expr:
    """The answer; or None, if SymPy fails or runs out of calls. A step pays once for each."""
    key = question, arguments
    if key not in work.answers and [*work.answers.values()].count(None) < MAX_UNANSWERED:
        work.answers[key], calls = _answer(*key)
        work.spend(FEE // 10 + calls // BLOCK * FEE)
    return work.answers.get(key)


@lru_cache(maxsize=1024)
def _answer(question: Callable[..., Expr], arguments: tuple[Expr, ...]) -> tuple[Expr, int]:
    left = MAX_CALLS

    def count(frame: FrameType, *_: Any) -> Any:
        nonlocal left
        left -= 1
        if frame.f_code.co_name in ("eval", "_eval_power") and _is_vast(frame):
            raise _Spent
        if left < 0 and _can_stop(frame):
            raise _Spent
        return count if frame.f_code.co_name.startswith(("dup_", "dmp_")) else None

    clear_cache()
    outer = sys.gettrace()  # A debugger's, say.
    try:
        sys.settrace(count)
        return question(*arguments), MAX_CALLS - left
    except (_Spent, Exception):
        return None, MAX_CALLS - max(left, 0)
    finally:
        sys.settrace(outer)


def _is_vast(frame: FrameType) -> bool:
    """Whether this call takes a huge power of a number, or the factorial or the like of one."""
    numbers = [x for x in frame.f_locals.values() if isinstance(x, Rational)]
    if frame.f_code.co_name == "eval":
        counts = frame.f_globals["__name__"].startswith(_COUNTING)
        return counts and any(abs(x.p) > MAX_ARGUMENT * x.q for x in numbers)
    if len(numbers) != 2:
        return False
    base, exponent = numbers
    return bool(((abs(base.p) * base.q).bit_length() - 1) * abs(exponent.p) > MAX_BITS * exponent.q)


def _can_stop(frame: FrameType) -> bool:
    """Not in a clean-up, which would be skipped or would swallow the exception."""
    code = frame.f_code
    plain = not code.co_flags & CO_GENERATOR and not code.co_name.startswith("__")
    return plain and frame.f_globals.get("__name__", "").startswith("sympy.")
