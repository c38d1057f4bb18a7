"""Tie each mark in a document to the formula or the number that it is about."""

import bisect
import difflib
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from montmort.claims.documents.pieces import Code, Comment, Formula, Heading, Macro, Passage, Piece
from montmort.claims.documents.printed import Printed, number_before
from montmort.claims.places import Place
from montmort.errors import InvalidArgument

_MARK = re.compile(r"check(?: +(?P<section>section) *:| *(?P<sign>:|=(?!=)|$))(?P<body>.*)")
_BROKEN = re.compile(r"(?:<!?[-–—]+|%|{/\*|\[//\]: *# *[(\"])\s*check(?: section)?\s*[:=]")
_WORDS = re.compile(r"(?<![\\\w{])[A-Za-z]{2,} [A-Za-z]{2,}\b(?![(_])|TODO|FIXME|\?")
_TEXT = re.compile(r"\\\w+{[^{}]*}")
# Signs of a formula that was not found, once the tags of HTML and the options of blocks are gone.
_MARKUP = re.compile(r"</?[a-z][^<>]*>|\[[\w-]+=[^][]*\]|{[.#][^{}]*}")
_MATHEMATICS = re.compile(r"[=<≤≥≈]|[^\s>] *>|\$\$|\\(?:[lg]eq?|approx)\b")
_SUPPOSING = re.compile(r"(?i)\b(?:for|if|when|let|since|given|suppose|assume)\b[^.,:]{0,40}\Z")
_CELL_TAG = re.compile(r"(?m)^(?:#\| *|:)tags:.*\bmontmort\b")
_CLOSING = re.compile(r"[\s$\\\]\1]*")
_start = operator.attrgetter("start")
_FORMS = "write `check: DOMAIN`, `check = EXPRESSION` or `check section: DOMAIN`"


@dataclass(frozen=True)
class Stated:
    """A formula, with the domain and the macros that hold where it stands."""

    passage: Passage
    formula: Formula
    where: str
    macros: str
    is_marked: bool

    def place(self, offset: int | None = None) -> Place:
        """Of a position in the formula, or of its first character."""
        rest = self.formula.text[offset or 0 :]
        return self.passage.place(self.formula.end - len(rest.lstrip() or rest))


@dataclass(frozen=True)
class Quoted:
    """A number on the page, and the expression that should give it."""

    place: Place
    number: Printed
    expression: str


@dataclass(frozen=True)
class Block:
    """Python code. `place` is that of its first line."""

    place: Place
    code: str
    is_tagged: bool


@dataclass(frozen=True)
class Fault:
    place: Place
    message: str


@dataclass
class Document:
    """`asks_for_checks` is false if each mark could be somebody's note to self."""

    title: str = ""
    entries: list[Stated | Quoted | Block | Fault] = field(default_factory=list)
    asks_for_checks: bool = False


def marked_up(passages: Iterable[Passage]) -> Document:
    reader = _Reader()
    for passage in passages:
        reader.read(passage)
    reader.close_sections(level=0)
    return reader.document


@dataclass
class _Declaration:
    place: Place
    where: str
    level: int = 0
    end: int = 0
    is_used: bool = False


class _Reader:
    def __init__(self) -> None:
        self.document = Document()
        self.add = self.document.entries.append
        self.level = 0
        self.sections: list[_Declaration] = []
        self.waiting: _Declaration | None = None
        self.macros = ""

    def read(self, passage: Passage) -> None:
        self.passage, self.last_mark = passage, 0
        self.formulas = sorted((x for x in passage.pieces if isinstance(x, Formula)), key=_start)
        self.pieces = _in_order(passage.pieces)
        for index, piece in enumerate(self.pieces):
            match piece:
                case Comment():
                    self.comment(piece)
                case Formula():
                    self.formula(piece, index)
                case Macro():
                    self.macros += f"{piece.text}\n"
                case Heading():
                    self.stop_waiting()
                    self.close_sections(max(piece.level, 1))
                    self.level = piece.level
                    self.document.title = self.document.title or piece.text
                case Code():
                    self.stop_waiting()
                    self.code(piece)
        self.stop_waiting()
        for found in _BROKEN.finditer(passage.prose):
            self.document.asks_for_checks |= found[0][0] == "<"
            self.add(Fault(passage.place(found.start()), "this mark is not within a whole comment"))

    def comment(self, comment: Comment) -> None:
        text = " ".join(comment.text.strip("-").split())
        place = self.passage.place(comment.start)
        if not (mark := _MARK.match(text)):
            if _is_misspelt(text):
                self.document.asks_for_checks |= bool(re.search(r"\\[a-z]|\w\(", text))
                self.add(Fault(place, f"{text!r} is not a mark; {_FORMS}"))
            return
        body = mark["body"].strip()
        self.document.asks_for_checks |= text != "check" and not _is_prose(body)
        if mark["section"]:
            self.sections.append(_Declaration(place, body, level=self.level))
        elif mark["sign"] == "=":
            self.number(comment, body)
        else:
            self.stop_waiting()
            self.waiting = _Declaration(place, body, end=comment.end)

    def number(self, comment: Comment, expression: str) -> None:
        """The number is on the mark's line, or if the mark opens a line, on the one above.

        A formula that ends there counts as one line.
        """
        prose = self.passage.prose
        start = prose.rfind("\n", 0, comment.start) + 1
        if not prose[start : comment.start].strip():
            start = prose.rfind("\n", 0, max(start - 1, 0)) + 1
        formula = self.formula_before(comment.start + 1)
        if formula and _CLOSING.fullmatch(prose, formula.end, comment.start):
            start = min(start, formula.start)
        try:
            number = number_before(prose, max(start, self.last_mark), comment.start, formula)
            self.add(Quoted(self.passage.place(number.start), number, expression))
        except InvalidArgument as error:
            self.add(Fault(self.passage.place(comment.start), str(error)))
        self.last_mark = comment.end

    def formula_before(self, position: int) -> Formula | None:
        earlier = bisect.bisect_left(self.formulas, position, key=_start)
        return self.formulas[earlier - 1] if earlier else None

    def formula(self, formula: Formula, index: int) -> None:
        if self.waiting:
            skipped = self.passage.prose[self.waiting.end : formula.start - formula.margin]
            if _MATHEMATICS.search(_MARKUP.sub("", skipped)):
                self.stop_waiting("what follows this mark is not found to be a whole formula")
            elif self.trails(formula, self.waiting) or self.leads_in(formula, index, skipped):
                self.stop_waiting("this mark could be for either of two formulas")
        mark, self.waiting = self.waiting, None
        declared = [*self.sections, *([mark] if mark else [])]
        for each in declared:
            each.is_used = True
        where = ", ".join(each.where.rstrip(",.") for each in declared if each.where)
        self.document.asks_for_checks |= bool(mark and not mark.where)
        self.add(Stated(self.passage, formula, where, self.macros, is_marked=bool(mark)))

    def trails(self, formula: Formula, mark: _Declaration) -> bool:
        """Whether the mark ends the line of an earlier formula, and stands apart from this one."""
        last = self.formula_before(formula.start)
        if last is None or self.passage.place(last.end) != mark.place or last.end > mark.end:
            return False
        skipped = self.passage.prose[mark.end : formula.start]
        return bool(re.match(r" *\n" if last.is_display else r" *\n\s*\n", skipped))

    def leads_in(self, formula: Formula, index: int, skipped: str) -> bool:
        """As in "For $n > 1$, $$...$$": to check only the condition would pass for a proof."""
        if formula.is_display or not re.search(r"\w", skipped):
            return False
        end = formula.end
        for later in map(self.pieces.__getitem__, range(index + 1, len(self.pieces))):
            between = self.passage.prose[end : later.start]
            if not isinstance(later, Formula) or re.search(r"\n\s*\n\W*\w", between):
                return False
            if later.is_display or _SUPPOSING.search(skipped):
                return True
            end = later.end
        return False

    def code(self, code: Code) -> None:
        place = self.passage.place(code.start)
        tags = [tag.lower() for tag in code.tags]
        is_python = not {"python", "python3", "py", "ipython3"}.isdisjoint(tags)
        is_tagged = "montmort" in code.tags
        near = difflib.get_close_matches("montmort", tags, 1, 0.8) or _CELL_TAG.search(code.text)
        if near and not (is_python and is_tagged):
            self.add(Fault(place, "to have this code run, tag it `python montmort`"))
        elif is_python:
            self.add(Block(place, code.text, is_tagged))
        self.document.asks_for_checks |= is_python and bool(near)

    def stop_waiting(self, why: str = "no formula follows this mark") -> None:
        if self.waiting:
            self.add(Fault(self.waiting.place, f"{why}; put it right before the one to check"))
        self.waiting = None

    def close_sections(self, level: int) -> None:
        while self.sections and self.sections[-1].level >= level:
            if not (closed := self.sections.pop()).is_used:
                self.add(Fault(closed.place, "no formula follows this mark in its section"))


def _in_order(pieces: Iterable[Piece]) -> list[Piece]:
    """A comment within a formula comes before it. What looks like a heading there is none."""
    ordered: list[Piece] = []
    for piece in sorted(pieces, key=_start):
        previous = ordered[-1] if ordered else None
        if isinstance(previous, Formula) and piece.start < previous.end:
            if isinstance(piece, Comment | Macro):
                ordered.insert(-1, piece)
            continue
        if isinstance(previous, Heading) and piece.start < previous.end < piece.end:
            ordered.pop()  # A formula's line that holds only "=" seemed to underline it.
        if not isinstance(piece, Comment) or piece.text:
            ordered.append(piece)
    return ordered


def _is_prose(text: str) -> bool:
    return bool(_WORDS.search(_TEXT.sub("", text)))


def _is_misspelt(text: str) -> bool:
    """Whether it opens with about the right word, and goes on as a mark does and not as prose."""
    opening = re.match(r"([A-Za-z]*)([ _-]?[A-Za-z]* *[:=])?(.*)", text)
    assert opening
    word, rest = opening[1].lower(), opening[3]
    is_near = difflib.SequenceMatcher(None, word, "check").ratio() >= 0.75 or word == "checksection"
    looks_formal = bool(opening[2] or not rest or re.search(r"[\\<>=(]", rest))
    return is_near and word != "checked" and looks_formal and not _is_prose(rest)
