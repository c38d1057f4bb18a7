"""From TeX's tokens to the pieces of the grammar. Whatever changes only the look is dropped."""

import re
from itertools import accumulate

from montmort.derive.notation.source import commands
from montmort.derive.notation.source.brackets import with_evaluations
from montmort.derive.notation.source.macros import Raw, Stream, expanded, spelled
from montmort.derive.notation.source.pieces import (
    ENDS_OPERAND,
    STARTS_OPERAND,
    Piece,
    Unreadable,
    depths,
    piece,
)
from montmort.errors import LimitExceeded

MAX_DEPTH = 24
_MAX_DIGITS = 1000
_NUMBER = re.compile(r"([1-9]\d{0,2}((\{,\}|\\,)\d{3}(?!\d))+|\d+)(\.\d+)?|\.\d+", re.ASCII)
_BARE_NAME = re.compile(r"exp|log|sin|cos|tan|max|min|lim|sqrt|erf|Var|Cov|(ln|Pr|pi)\b")
_BARE_WORD = re.compile(r"(and|or|for|integer|where)\b")
_LOGIC = ("and", "or")


def lexed(text: str, macros: str, start: int = 0) -> list[Piece]:
    """`start` is the offset of the first character."""
    tokens = expanded(text, macros, start)
    used = {each.text for each in tokens}
    for each in tokens:
        if (plain := commands.VARIANTS.get(each.text)) in used:
            raise Unreadable(f"{each.text} and {plain} may or may not be one letter", each.at)
    _limit_depth(_braces(tokens))
    lexer = _Lexer()
    lexer.read(tokens)
    pieces = with_evaluations(lexer.pieces) + lexer.asides
    _limit_depth(depths(pieces))
    return pieces


def _braces(tokens: list[Raw]) -> list[int]:
    return list(accumulate((each.text == "{") - (each.text == "}") for each in tokens))


def _limit_depth(levels: list[int]) -> None:
    if max(levels, default=0) > MAX_DEPTH:
        raise LimitExceeded(f"a formula may be nested at most {MAX_DEPTH} deep")


class _Lexer:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        # What stood over an arrow, which reads as if it followed the formula.
        self.asides: list[Piece] = []
        self._spaces: list[str] = []
        self._lefts: list[tuple[int, bool]] = []

    def read(self, tokens: list[Raw]) -> None:
        for i, (each, level) in enumerate(zip(tokens, _braces(tokens), strict=True)):
            if each.text in commands.INFIX and not level:
                self._add(commands.TWO_PARTS[each.text], each.text, each)
                for part in (tokens[:i], tokens[i + 1 :]):
                    if any(other.text in commands.INFIX for other in part if other.at > each.at):
                        raise Unreadable(rf"use \frac where {each.text} is nested", each.at)
                    self._group(part, each)
                return
        stream = Stream(tokens)
        while stream:
            self._next(stream)

    @property
    def _last(self) -> str:
        """The kind of the last piece."""
        return self.pieces[-1].type if self.pieces else ""

    def _add(self, kind: str, text: str, source: Raw) -> None:
        is_set_off = sum(each in commands.WIDE_SPACES for each in self._spaces) > 1
        if is_set_off and self._last in ENDS_OPERAND and kind in STARTS_OPERAND and text != "d":
            self.pieces.append(piece("QUAD", "quad", source.at))
        if text != "perp" or self.pieces[-1:] != ["perp"]:  # Two of them draw one sign.
            self.pieces.append(piece(kind, text, source.at, bool(self._spaces)))
        self._spaces = []

    def _group(self, tokens: list[Raw], source: Raw) -> None:
        self._add("_LB", "{", source)
        self.read(tokens)
        self._add("_RB", "}", tokens[-1] if tokens else source)

    def _apart(self, tokens: list[Raw]) -> list[Piece]:
        lexer = _Lexer()
        lexer.read(tokens)
        return lexer.pieces

    def _next(self, stream: Stream) -> None:
        if stream.ahead()[0] in ".0123456789" and self._number(stream):
            return
        token = stream.take()
        text = token.text
        if text == " " and stream.ahead(2) == "!=":
            raise Unreadable(r"!= may be a factorial; write \ne, or close up the !", token.at + 1)
        if text == " " or text in commands.COSMETIC:
            for _ in range(commands.COSMETIC.get(text, 0)):
                stream.accept("*")
                stream.argument(token)
        elif text in commands.SPACES:
            self._spaces.append(text)
        elif text == "{":  # The reader does not see braces: 2{a + b} shows as 2a + b.
            self.read(stream.until("}", token))
        elif text in ("<", ">", ":") and stream.ahead() == "=":
            self._add("RELATION", text + stream.take().text, token)
        elif text == "." and stream.ahead(2) == "..":
            self._add("DOTS", text + stream.take().text + stream.take().text, token)
        elif text.isascii() and text.isalpha():
            self._letter(token, stream)
        elif text == "!":
            self._exclamation(token)
        elif text in ("^", "_"):
            self._script(token, stream)
        elif text in commands.SIZES:
            self._sized(token, stream)
        elif text in commands.SIMPLE:
            self._add(*commands.SIMPLE[text], token)
        else:
            self._command(token, stream)

    def _number(self, stream: Stream) -> bool:
        if not (found := _NUMBER.match(stream.ahead(_MAX_DIGITS + 1))):
            return False
        start, written = stream.take(), found[0]
        if len(written) > _MAX_DIGITS:
            raise LimitExceeded(f"a number may have at most {_MAX_DIGITS} digits")
        for _ in range(len(written.replace(r"\,", ",")) - 1):
            stream.take()
        if re.match(r"[eE][-+]?\d", stream.ahead(3)):
            raise Unreadable(
                r"is this e the constant? Write \times 10^{...}, or add space", start.at
            )
        self._add("NUMBER", re.sub(r"[^\d.]", "", written), start)
        return True

    def _letter(self, token: Raw, stream: Stream) -> None:
        ahead = token.text + stream.ahead(7)
        inside_a_script = "_BELOW" in [each.type for each in self.pieces[-2:]]
        if (word := _BARE_NAME.match(ahead)) and not inside_a_script:
            problem = f"{word[0]} would be a product of letters; write \\{word[0]}, or space them"
            raise Unreadable(problem, token.at)
        goes_on = self._last == "LETTER" and self.pieces[-1].start_pos == token.at - 1
        if (word := _BARE_WORD.match(ahead)) and not (goes_on or inside_a_script):
            raise Unreadable(rf"this would be a product; write \text{{ {word[0]} }}", token.at)
        self._add("LETTER", token.text, token)

    def _exclamation(self, token: Raw) -> None:
        follows = self._last in ENDS_OPERAND | {"BAR"}
        if follows and (self._spaces or self._last == "BANG"):
            raise Unreadable("this ! can be read in two ways; add brackets", token.at)
        self._add("BANG" if follows else "SUBFACTORIAL", "!", token)

    def _script(self, token: Raw, stream: Stream) -> None:
        braced = stream.ahead(2).lstrip().startswith("{")
        inside = stream.argument(token)
        if not spelled(inside):
            return
        if not braced and inside[0].text.isdigit() and re.match(r"\.?\d", stream.ahead(2)):
            raise Unreadable("TeX takes only one digit into a script; add braces", inside[0].at)
        for _ in range(0 if braced else commands.ARGUMENTS.get(inside[0].text, 0)):
            inside += [Raw("{", token.at), *stream.argument(token), Raw("}", token.at)]
        written = spelled(inside)
        if self._last == "SET":
            suffix = "".join(self._apart(inside))
            self.pieces[-1] = piece("SET", self.pieces[-1] + suffix, self.pieces[-1].start_pos)
        elif written in commands.MARKS:
            self._add("MARK", commands.MARKS[written], token)
        else:
            self._add("_ABOVE" if token.text == "^" else "_BELOW", token.text, token)
            self._group(inside, token)

    def _sized(self, size: Raw, stream: Stream) -> None:
        delimiter, side = stream.argument(size), size.text[-1]
        written = spelled(delimiter)
        opens, closes = side == "l" or size.text == r"\left", side == "r" or size.text == r"\right"
        start, unseen = self._lefts.pop() if size.text == r"\right" and self._lefts else (0, False)
        if size.text == r"\left":
            self._lefts.append((len(self.pieces), written == "."))
        if written in ("|", r"\vert") and (opens or closes):
            if unseen and stream.ahead(2).lstrip().startswith(("_", "^")):  # \left. F \right|_a^b
                self.pieces.insert(start, piece("OPEN", "[", size.at))
                written = "]"
            self._add("OPEN" if opens else "CLOSE", "]" if written == "]" else "|", size)
        elif written != ".":
            stream.put_back(delimiter)

    def _command(self, token: Raw, stream: Stream) -> None:
        text = token.text
        if text in commands.TWO_PARTS:
            self._add(commands.TWO_PARTS[text], text, token)
            for _ in range(2):
                self._group(stream.argument(token), token)
        elif text == r"\sqrt":
            degree = stream.optional(token)
            self._add("ROOT" if degree else "SQRT", text, token)
            if degree:
                self._group(degree, token)
            if re.match(r" ?\d\.?\d", stream.ahead(4)):
                raise Unreadable("TeX takes only one digit under a root; add braces", token.at)
            self._group(stream.argument(token), token)
        elif text in commands.ACCENTS:
            self._accented(token, self._apart(stream.argument(token)))
        elif text in commands.DOUBLE_STRUCK:
            self._double_struck(token, spelled(stream.argument(token)))
        elif text in commands.TEXTS:
            stream.accept("*")
            self._words(token, stream.argument(token))
        elif text in (r"\intertext", r"\shortintertext"):
            self._words(token, stream.argument(token))
            self._add("ROW", text, token)
        elif text in (r"\begin", r"\end"):
            self._environment(token, stream)
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self._annotated(token, stream.argument(token), self._apart(stream.argument(token)))
        elif text == r"\xrightarrow":
            note = stream.optional(token) + stream.argument(token)
            self._annotated(token, note, [piece("RELATION", "->", token.at)])
        elif text in (r"\underbrace", r"\overbrace"):
            self.read(stream.argument(token))
            if stream.accept("_" if text == r"\underbrace" else "^"):
                stream.argument(token)
        elif text in (r"\\", r"\hspace"):
            stream.accept("*")
            if text == r"\hspace" or re.match(r"\[-?[\d.]+ ?[a-z]{2}\]", stream.ahead(12)):
                stream.optional(token) or stream.argument(token)
            self._add("ROW" if text == r"\\" else "QUAD", text, token)
        else:
            self._add("UNKNOWN", text, token)

    def _accented(self, accent: Raw, inside: list[Piece]) -> None:
        if [each.type for each in inside[:2]] not in (["LETTER"], ["LETTER", "_BELOW"]) or (
            0 in depths(inside)[3:-1]
        ):
            raise Unreadable(f"{accent.text} is read only on one letter", accent.at)
        self._add("LETTER", inside[0] + commands.ACCENTS[accent.text], accent)
        self.pieces += inside[1:]

    def _double_struck(self, font: Raw, name: str) -> None:
        if name in ("Z", "N", "R") and font.text in (r"\mathbb", r"\mathbf"):
            self._add("SET", name, font)
        elif name in ("E", "P", "1") or (name in ("V", "I") and font.text == r"\mathbb"):
            self._add("FUNCTION", commands.NAMES[name], font)
        else:
            self._add("UNKNOWN", f"{font.text}{{{name}}}", font)

    def _words(self, font: Raw, inside: list[Raw]) -> None:
        """Text, which may hold mathematics between dollar signs."""
        stream = Stream([*inside, Raw("$", font.at)])
        while stream:
            said = (" " if x.text in commands.SPACES else x.text for x in stream.until("$", font))
            words = " ".join("".join(said).split())
            if words in commands.NAMES and words not in ("1", "I"):
                self._add("FUNCTION", commands.NAMES[words], font)
            elif words in _LOGIC:
                self._add("LOGIC", words, font)
            elif words in ("d", "e"):
                self._add("LETTER", words, font)
            elif words in (",", ".", ";"):
                self._add(*commands.SIMPLE[words], font)
            elif words:
                self._add("TEXT", words, font)
            if stream:
                self.read(stream.until("$", font))

    def _environment(self, token: Raw, stream: Stream) -> None:
        name, begins = spelled(stream.argument(token)).rstrip("*"), token.text == r"\begin"
        if name in ("cases", "dcases"):
            self._add("_BEGIN_CASES" if begins else "_END_CASES", name, token)
        elif name not in commands.ENVIRONMENTS or (name == "array" and begins and self.pieces):
            raise Unreadable(f"the environment {name} is not read", token.at)
        elif begins and name in ("alignat", "alignedat", "array"):
            stream.argument(token)

    def _annotated(self, token: Raw, note: list[Raw], base: list[Piece]) -> None:
        """A relation with something written over or under it."""
        above, written = self._apart(note), re.sub(r"\\[a-z]+|[{}. ]", "", spelled(note))
        if len(base) != 1 or base[0].type != "RELATION":
            raise Unreadable(f"{token.text} is read only on a relation", token.at)
        self._add("RELATION", ":=" if written == "def" else base[0].value, token)
        if base[0].value == "->" and any(each.value == "->" for each in above):
            self.asides += [piece("ROW", "", token.at), piece("TEXT", "as", token.at), *above]
        elif base[0].value == "sim" and written.lower() in ("iid", "ind"):
            self._add("TEXT", "iid" if written.lower() == "iid" else "independent", token)
        elif base[0].value == "->" or (written.isalpha() and len(written) < 3):
            raise Unreadable(f"{spelled(note)} may change what this relation means", token.at)
