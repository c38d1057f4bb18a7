"""Lemmas with names, which are checked when they are first needed."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

from montmort.derive.chains import Chain
from montmort.derive.probability.search.fitting import fitted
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


class theorem(lemma):
    """A lemma about one random variable, or one family of them."""

    def __init__(self, function: Callable[[], Argument]) -> None:
        super().__init__(function)
        # So that doctest finds the examples.
        self.__wrapped__, self.__module__ = function, function.__module__

    def of(self, variables: object, **values: object) -> Lemma:
        """The theorem for `using=`, said of `variables`. That step checks its hypotheses.

        `variables` is an expression, a family, or a function of the indices. `values` are for the
        letters of the statement; a count, a range and a mean are read off if they are not given.
        """
        letters = {str(x): x for x in self.statement.symbols}
        if unknown := [name for name in values if name not in letters]:
            raise InvalidArgument(
                f"{self.name} has no letter {unknown[0]}; its letters are {', '.join(letters)}"
            )
        found = fitted(self.statement, variables) | {letters[x]: values[x] for x in values}
        if missing := [f"{name}=" for name, x in letters.items() if x not in found]:
            raise InvalidArgument(
                f"give {' and '.join(missing)} to {self.name}.of, which cannot read "
                f"{'them' if missing[1:] else 'it'} off the variables"
            )
        return self.at(found)
