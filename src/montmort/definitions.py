"""The functions by which a user defines an experiment, and which witnesses have run them.

Two witnesses that run the same code are not independent, and the report must say so.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, Literal

from montmort.parameters import out_of_range

GENERATORS = "the class numpy.random.Generator, numpy.random.RandomState or random.Random"


@dataclass
class Uses:
    enumerated: set[CodeType] = field(default_factory=set)
    simulated: list[Callable[..., Any]] = field(default_factory=list)


# The first is for whatever happens outside a claim, such as a law found when its file is loaded.
_uses = [Uses()]


@cache
def author(file: str) -> Literal["montmort", "library", "python", "user"]:
    """Whose code is in a file. The bundled proofs count as a user's."""
    path, ours = Path(file), Path(__file__).parent
    if path.is_relative_to(ours):
        return "user" if path.is_relative_to(ours / "proofs") else "montmort"
    if {"site-packages", "dist-packages"} & set(path.parts):
        return "library"
    is_python = file.startswith("<frozen") or path.is_relative_to(Path(inspect.__file__).parent)
    return "python" if is_python else "user"


def checked_function(name: str, value: Any, *arguments: str) -> None:
    """Refuse a value that cannot be called with so many arguments."""
    try:
        inspect.signature(value, follow_wrapped=False).bind(*arguments)
    except TypeError:
        raise out_of_range(name, value, f"a function of {' and '.join(arguments)}") from None
    except ValueError:  # Some functions that are written in C have no signature.
        pass


def enumerated(codes: set[CodeType]) -> None:
    _uses[-1].enumerated |= codes


def simulated(function: Callable[..., Any]) -> None:
    if len(_uses) > 1:
        _uses[-1].simulated.append(function)


@contextmanager
def noted() -> Iterator[Uses]:
    """The uses inside a `with` block, with the enumerations that came before it."""
    _uses.append(uses := Uses(set(_uses[-1].enumerated)))
    try:
        yield uses
    finally:
        _uses.pop()
