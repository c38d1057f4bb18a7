r"""TeX's own level: characters, commands, arguments and \newcommand."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from montmort.derive.notation.source.pieces import Unreadable
from montmort.errors import LimitExceeded

MAX_LENGTH = 20_000
_TOKEN = re.compile(r"%[^\n]*|\\[a-zA-Z]+|\\.|#[1-9]|\s+|.", re.DOTALL)
_PAIRED = r"\DeclarePairedDelimiter"
_DEFINERS = {
    *(r"\newcommand", r"\renewcommand", r"\providecommand", r"\def"),
    *(r"\DeclareMathOperator", _PAIRED),
}


class Raw(NamedTuple):
    text: str
    at: int


class Macro(NamedTuple):
    """`body` is None for a definition that is too clever to follow.

    With a `default`, the first argument is optional.
    """

    arguments: int
    body: tuple[str, ...] | None
    default: tuple[str, ...] | None = None
    may_have_a_star: bool = False


class Stream:
    """Tokens, to be taken from the front."""

    def __init__(self, tokens: Iterable[Raw]) -> None:
        self._rest = list(tokens)[::-1]

    def __bool__(self) -> bool:
        return bool(self._rest)

    def take(self) -> Raw:
        return self._rest.pop()

    def put_back(self, tokens: list[Raw]) -> None:
        self._rest += tokens[::-1]

    def ahead(self, count: int = 1) -> str:
        """The text of the next tokens, spaces and all."""
        return "".join(each.text for each in self._rest[: -count - 1 : -1])

    def accept(self, text: str) -> bool:
        """Take the next token but for spaces, if it is this one."""
        following = next((each.text for each in reversed(self._rest) if each.text != " "), "")
        while following == text:
            if self.take().text == text:
                return True
        return False

    def argument(self, command: Raw) -> list[Raw]:
        """What is in the next braces, or else one token."""
        if self.accept("{"):
            return self.until("}", command)
        self._rest = self._rest[:-1] if self.ahead() == " " else self._rest
        if self.ahead() in ("", "}"):
            raise Unreadable(f"{command.text} lacks an argument", command.at)
        return [self.take()]

    def optional(self, command: Raw) -> list[Raw]:
        return self.until("]", command) if self.accept("[") else []

    def until(self, end: str, command: Raw) -> list[Raw]:
        inside, depth = list[Raw](), 0
        while self:
            token = self.take()
            if token.text == end and not depth:
                return inside
            depth += (token.text == "{") - (token.text == "}")
            inside.append(token)
        raise Unreadable(f"the closing {end} is missing", command.at)


def spelled(tokens: Iterable[Raw]) -> str:
    return "".join(each.text for each in tokens).strip()


def expanded(text: str, definitions: str, start: int) -> list[Raw]:
    """The tokens of `text`. Those that come from a macro have the place of its call."""
    if len(text) > MAX_LENGTH:
        raise LimitExceeded(f"a formula may have at most {MAX_LENGTH:,} characters")
    if found := re.search(r"\d ?%", text):
        raise Unreadable(
            r"% starts a comment in TeX; write \% for per cent", start + found.end() - 1
        )
    macros, stream = dict(_defined_in(definitions)), _tokens(text, start)
    result, room = list[Raw](), MAX_LENGTH
    while stream:
        token = stream.take()
        if token.text in _DEFINERS:
            _define(token, stream, macros)
        elif macro := macros.get(token.text):
            body = _called(macro, token, stream, room)
            room -= len(body) + 1
            stream.put_back(body)
        else:
            result.append(token)
    return result


def _tokens(text: str, start: int = 0) -> Stream:
    found = (each for each in _TOKEN.finditer(text) if each[0][0] != "%")
    return Stream(
        Raw(" " if each[0].isspace() else each[0], start + each.start()) for each in found
    )


@functools.lru_cache(maxsize=8)
def _defined_in(definitions: str) -> dict[str, Macro]:
    macros: dict[str, Macro] = {}
    stream = _tokens(definitions)
    try:
        while stream:
            if (token := stream.take()).text in _DEFINERS:
                _define(token, stream, macros)
    except Unreadable as fault:
        raise Unreadable(f"in the macros, {fault}") from None
    return macros


def _define(definer: Raw, stream: Stream, macros: dict[str, Macro]) -> None:
    stream.accept("*")
    name = spelled(stream.argument(definer))
    default = None
    if definer.text == _PAIRED:  # Its optional argument is a size.
        left, right = ([each.text for each in stream.argument(definer)] for _ in range(2))
        macros[name] = Macro(2, (r"\left", *left, "#2", r"\right", *right), (), True)
        return
    if definer.text == r"\def":
        pattern = spelled(stream.until("{", definer))
        count, inside = pattern.count("#"), stream.until("}", definer)
        simple = pattern == "".join(f"#{i + 1}" for i in range(count))
    else:
        stated = spelled(stream.optional(definer)) or "0"
        if stream.accept("["):
            default = tuple(each.text for each in stream.until("]", definer))
        simple = bool(re.fullmatch("[0-9]", stated))
        count, inside = int(stated) if simple else 0, stream.argument(definer)
    body = tuple(each.text for each in inside)
    if definer.text == r"\DeclareMathOperator":
        body = (r"\operatorname", "{", *body, "}")
    if definer.text != r"\providecommand" or name not in macros:
        macros[name] = Macro(count, body if simple else None, default)


def _called(macro: Macro, call: Raw, stream: Stream, room: int) -> list[Raw]:
    """`room` is how many more tokens macros may add."""
    if macro.body is None:
        raise Unreadable(f"{call.text} has a delimited argument", call.at)
    given = []
    if macro.may_have_a_star:
        stream.accept("*")
    if macro.default is not None:
        default = [Raw(text, call.at) for text in macro.default]
        given.append(stream.until("]", call) if stream.accept("[") else default)
    given += [stream.argument(call) for _ in range(len(given), macro.arguments)]
    arguments = {f"#{i + 1}": each for i, each in enumerate(given)}
    if sum(len(arguments.get(text, " ")) for text in macro.body) >= room:
        raise LimitExceeded(f"macros may add at most {MAX_LENGTH:,} characters")
    return [token for text in macro.body for token in arguments.get(text, [Raw(text, call.at)])]
