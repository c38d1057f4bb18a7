"""Lemmas with names, which are checked when they are first needed."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

from montmort.derive.chains import Chain
from montmort.derive.steps import Argument, Lemma, Step
from montmort.errors import InvalidArgument
from montmort.parameters import shown


class lemma(Argument):
    """Decorates a `function` with no arguments that returns a step or a chain.

    The name then stands for that step or chain, which is checked once, when first needed. A
    report sets it out where a claim yields it; a step that uses it repeats only its citations.

    >>> from sympy import exp, symbols
    >>> x, y = symbols("x y", real=True)
    >>> @mm.derive.lemma
    ... def exp_lies_above_its_tangent():
    ...     return mm.derive.at_most(1 + x, exp(x))
    >>> mm.derive.at_most(1 - y**2, exp(-(y**2)), using=exp_lies_above_its_tangent).status
    'checked'
    """

    _is_lazy = True

    def __init__(self, function: Callable[[], Argument]) -> None:
        if not inspect.isfunction(function) or inspect.signature(function).parameters:
            raise InvalidArgument(
                f"@lemma goes on a function with no arguments, not on {shown(function)}; "
                "state the lemma in symbols, and give them values with .at({...})"
            )
        self.function, self.name, self.__doc__ = function, function.__name__, function.__doc__
        self._open = False

    @cached_property
    def _argument(self) -> Argument:
        if self._open:
            raise InvalidArgument(f"the lemma {self.name} rests on itself")
        self._open = True
        try:
            made = self.function()
        except AttributeError as error:  # Python would take it for a missing attribute of ours.
            raise InvalidArgument(f"the lemma {self.name} failed: {error}") from error
        finally:
            self._open = False
        if not isinstance(made, Argument):
            raise InvalidArgument(f"the lemma {self.name} must return a step or a chain")
        return made

    @property
    def title(self) -> str:  # type: ignore[override]
        return self._argument.title or self.name[0].upper() + self.name[1:].replace("_", " ")

    def _used(self) -> Lemma:
        return self.recalled()

    def __getattr__(self, name: str) -> Any:
        """Test runners probe a module's objects for other names, which must check nothing."""
        if name.startswith("_") or not (hasattr(Chain, name) or hasattr(Step, name)):
            raise AttributeError(f"a lemma has no attribute {name!r}")
        return getattr(self._argument, name)
