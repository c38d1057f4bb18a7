"""The draws that a function makes, in words, for a reader who wants to follow one path."""

import copy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from typing import Any

from montmort.experiments.places import place
from montmort.experiments.stand_ins.uniform import Uniform
from montmort.parameters import shown
from montmort.real import to_fraction
from montmort.text import abridged

_SHOWN_DRAWS = 24


@contextmanager
def recorded(rng: Any) -> Iterator[Callable[[], list[str]]]:
    """Gives a function that lists the calls to a stand-in's methods inside the `with` block."""
    calls: list[tuple[str, str, Any]] = []

    def recording(name: str) -> Callable[..., Any]:
        method = getattr(rng, name)

        def record(*arguments: Any, **options: Any) -> Any:
            if any(frame.f_code is record.__code__ for frame, _ in walk_stack(sys._getframe(1))):
                return method(*arguments, **options)
            words = [*map(_text, arguments), *(f"{k}={_text(v)}" for k, v in options.items())]
            result = method(*arguments, **options)
            kept = copy.copy(arguments[0] if result is None and arguments else result)
            calls.append((place().partition(":")[0], f"{name}({', '.join(words)})", kept))
            return result

        return record

    def read() -> list[str]:
        lines = [f"{where}{where and ': '}{call} gave {_text(x)}" for where, call, x in calls]
        more = len(lines) - _SHOWN_DRAWS
        return lines if more <= 0 else [*lines[:_SHOWN_DRAWS], f"and {more:,} more"]

    kind = type(rng)
    names = [name for name in dir(kind) if name[0] != "_" and callable(getattr(kind, name))]
    vars(rng).update({name: recording(name) for name in names})
    try:
        yield read
    finally:
        for name in names:
            del vars(rng)[name]


def _text(value: Any) -> str:
    """A uniform is shown as what is known of it, once the path has ended."""
    if type(value) is Uniform:
        low, high = (float(to_fraction(end)) for end in sorted(value._ends()))
        ranked = value._draw.ranked
        rank = ranked.index(value._draw) + 1
        among = f" (number {rank} of the {len(ranked)} there, in order)" if ranked[1:] else ""
        return f"a number from {low:.6g} to {high:.6g}{among}"
    value = value.tolist() if hasattr(value, "tolist") else value
    if type(value) is list:
        return f"[{abridged(map(_text, value))}]"
    return shown(value)
