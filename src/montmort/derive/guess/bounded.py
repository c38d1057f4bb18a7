"""Ask SymPy a question that it may never answer.

The bound is a count of Python calls from an empty cache, and of lines where SymPy loops over the
coefficients of a polynomial. So it does not depend on the machine's speed or on earlier questions,
and it works in any thread.
"""

import sys
from collections.abc import Callable
from functools import lru_cache
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any

from sympy.core.cache import clear_cache

from montmort.derive.language.translation import Expr
from montmort.derive.language.work import Work

MAX_CALLS = 2_000_000
# Flat fees, since SymPy's own count varies a little from run to run.
ANSWERED, UNANSWERED = 1000, 10_000
MAX_UNANSWERED = 2


class _Spent(BaseException):
    """Not an Exception, which SymPy would catch."""


def ask(work: Work, question: Callable[..., Expr], *arguments: Expr) -> Expr:
    """The answer; or None, if SymPy fails or runs out of calls. A step pays once for each."""
    key = question, arguments
    if key not in work.answers and [*work.answers.values()].count(None) < MAX_UNANSWERED:
        work.answers[key] = _answer(*key)
        work.spend(UNANSWERED if work.answers[key] is None else ANSWERED)
    return work.answers.get(key)


@lru_cache(maxsize=1024)
def _answer(question: Callable[..., Expr], arguments: tuple[Expr, ...]) -> Expr:
    left = MAX_CALLS

    def count(frame: FrameType, *_: Any) -> Any:
        nonlocal left
        left -= 1
        if left < 0 and _can_stop(frame):
            raise _Spent
        return count if frame.f_code.co_name.startswith(("dup_", "dmp_")) else None

    clear_cache()
    outer = sys.gettrace()  # A debugger's, say.
    try:
        sys.settrace(count)
        return question(*arguments)
    except (_Spent, Exception):
        return None
    finally:
        sys.settrace(outer)


def _can_stop(frame: FrameType) -> bool:
    """Not in a clean-up, which would be skipped or would swallow the exception."""
    code = frame.f_code
    plain = not code.co_flags & CO_GENERATOR and not code.co_name.startswith("__")
    return plain and frame.f_globals.get("__name__", "").startswith("sympy.")
