"""One path through a function's random choices, and the step to the next path.

Every draw is made of choices, each among a few options. The walker gives the choices of its path,
and takes the first option once those run out. Then `advance` turns them like an odometer.
"""

import math
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NamedTuple, NoReturn, TypeAlias

from montmort.errors import InvalidArgument, LimitExceeded
from montmort.experiments.places import callers, place, pointing

# So many equally likely options, or the whole weight of each.
Options: TypeAlias = int | tuple[int, ...]

MAX_CHOICES = 1000
_PATIENCE = 100


class Path(NamedTuple):
    choices: tuple[int, ...] = ()
    options: tuple[Options, ...] = ()


class TooManyPaths(LimitExceeded):
    """The function has more paths than the limit."""


class Unrepeatable(InvalidArgument):
    """The same choices led the function another way."""


class Halt(BaseException):
    """Ends a run. It is no `Exception`, so that a function's own handlers let it through."""


class Walker:
    """`halt` is what ended the run early: an error to raise, or what stands for its outcome."""

    def __init__(self, max_paths: int) -> None:
        self.max_paths = max_paths
        self.choices: list[int] = []
        self.options: list[Options] = []
        self.depth = self.known = self.halts = 0
        self.halt: object = None
        self.is_running = self.is_weighted = False
        # Takes the place of the first option: from the number of options, the choice.
        self.guide: Callable[[int], int] | None = None
        # This run's uniforms, the depths of the choices that cut them, and floats to use instead.
        self.uniforms: list[Any] = []
        self.cuts: set[int] = set()
        self.floats: Iterator[float] | None = None

    def below(self, n: int) -> int:
        """One of 0, ..., n - 1, all equally likely."""
        depth = self.depth
        if depth < self.known and self.options[depth] == n:
            self.depth = depth + 1
            return self.choices[depth]
        return self._extend(n, n)

    def pick(self, weights: tuple[int, ...]) -> int:
        """An index, with a chance in proportion to its weight, which is a whole number above 0."""
        depth = self.depth
        if depth < self.known and self.options[depth] == weights:
            self.depth = depth + 1
            return self.choices[depth]
        self.is_weighted = True
        return self._extend(weights, len(weights))

    def _extend(self, options: Options, size: int) -> int:
        if self.halt is not None:
            self.stop(self.halt)
        if not self.is_running:
            raise InvalidArgument("this generator was a stand-in, and its work is over")
        if size == 1:
            return 0
        if self.depth < self.known:
            self.refuse(unrepeatable("it made another draw"), Unrepeatable)
        if size > self.max_paths:
            limit = f"one draw has {size:,} results, and max_paths is {self.max_paths:,}"
            self.refuse(f"the function has too many paths: {limit}", TooManyPaths)
        if self.depth == MAX_CHOICES:
            self.refuse(endless(MAX_CHOICES), TooManyPaths)
        choice = 0 if self.guide is None else self.guide(size)
        self.choices.append(choice)
        self.options.append(options)
        self.depth = self.known = self.depth + 1
        return choice

    def refuse(self, why: str, error: type[Exception] = InvalidArgument) -> NoReturn:
        """End the run with an error that points to the line. A function cannot swallow it."""
        if not self.is_running:
            raise error(why)
        self.stop(error(pointing(why, place())))

    def stop(self, halt: object) -> NoReturn:
        if self.halt is None:
            self.halt, self.halts = halt, 0
        self.known, self.halts = 0, self.halts + 1
        if self.halts > _PATIENCE:
            _break_out()
        raise Halt

    def advance(self, fixed: int) -> bool:
        """Move to the next path that has the same first `fixed` choices, if there is one."""
        choices, options = self.choices, self.options
        while len(choices) > fixed:
            last = options[-1]
            if choices[-1] + 1 < (last if type(last) is int else len(last)):  # type: ignore[arg-type]
                choices[-1] += 1
                return True
            del choices[-1], options[-1]
        return False

    def chance(self) -> tuple[int, int]:
        """The probability of the path so far, as a numerator and a denominator."""
        if not self.is_weighted:
            return 1, math.prod(self.options)  # type: ignore[arg-type]
        top = bottom = 1
        for choice, options in zip(self.choices, self.options, strict=True):
            if isinstance(options, int):
                bottom *= options
            else:
                top, bottom = top * options[choice], bottom * sum(options)
        return top, bottom

    def sizes(self) -> list[int]:
        return [each if isinstance(each, int) else len(each) for each in self.options]

    def path(self) -> Path:
        return Path(tuple(self.choices), tuple(self.options))

    def follow(self, path: Path) -> None:
        self.choices[:], self.options[:] = path


def endless(choices: int) -> str:
    return (
        f"the function has too many paths, or no end of them: one path makes over {choices:,} "
        "random choices. For a loop that draws until it is content, use testing.has_law or "
        "law_until; for many steps, use law_after"
    )


def unrepeatable(how: str) -> str:
    return (
        f"the function does not repeat itself: given the same draws again, {how}. Look for "
        "something that it changes and keeps between calls, such as a list shuffled in place, or "
        "for randomness that is not drawn from its argument"
    )


def _break_out() -> None:
    """A loop around a bare `except` swallows every `Halt`, so raise one inside the handler too."""

    def interrupt(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            raise Halt
        return interrupt

    sys.settrace(lambda *_: None)
    for frame in callers(sys._getframe()):
        frame.f_trace = interrupt
