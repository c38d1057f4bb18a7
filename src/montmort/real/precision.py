"""python-flint keeps one precision for the whole process; this is the only place that sets it."""

import os
import threading

from flint import ctx

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # A child must not inherit a lock that another thread holds.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class working_precision:
    """Context manager: hold flint's precision at `bits` against other threads, then restore it.

    >>> with mm.real.working_precision(20):
    ...     print(mm.Real("1/3").ball().rel_accuracy_bits() < 30)
    True
    """

    __slots__ = ("_bits", "_outer")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        _lock.acquire()
        self._outer = ctx.prec
        try:
            ctx.prec = self._bits
        except BaseException:
            _lock.release()
            raise

    def __exit__(self, *_: object) -> None:
        ctx.prec = self._outer
        _lock.release()


def extra_precision(bits: int) -> working_precision:
    """Within `working_precision`: work with `bits` more, to pay for a known cancellation.

    >>> import flint
    >>> with mm.real.working_precision(20), mm.real.extra_precision(10):
    ...     print(flint.ctx.prec)
    30
    """
    return working_precision(ctx.prec + bits)
