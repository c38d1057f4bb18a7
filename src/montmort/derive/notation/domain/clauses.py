"""Cut a domain into clauses, each with its subjects and the words that describe them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from montmort.derive.notation.meaning.scope import lone_letter, stem
from montmort.derive.notation.source.pieces import Piece, Unreadable, depths, first, piece
from montmort.derive.notation.source.rows import with_cases
from montmort.derive.notation.source.syntax import (
    Tree,
    is_piece,
    named,
    parsed,
    pieces_of,
    script,
    sole,
)

_WORDS = {
    **{word: word for word in ("real", "positive", "nonnegative", "random", "iid", "independent")},
    **dict.fromkeys(("integer", "whole"), "integer"),
    "function": "function",
    "event": "event",
    "independently": "independent",
}
_OVER_SIM = {"iid", "independent"}
_OF_NUMBERS = {"integer", "integers", "real", "positive", "nonnegative"}
_FILLER = "is are a an and be let with where if for all any each every variable number".split()  # noqa: SIM905


class Clause(NamedTuple):
    r"""`a, b > 0` has the subjects a and b, and `k = 0, \dots, n` has `more` after it."""

    subjects: list[Tree]
    condition: Tree | None
    more: list[Tree]
    words: frozenset[str]

    @property
    def relations(self) -> list[str]:
        return [x.value for x in self.condition.children[1::2]] if self.condition else []

    @property
    def trees(self) -> list[Tree]:
        return [*self.subjects, *filter(None, [self.condition]), *self.more]

    def each_condition(self) -> Iterator[Tree]:
        """The condition, said of each subject."""
        if self.condition and not self.subjects:
            yield self.condition
        for subject in self.subjects if self.condition else []:
            assert self.condition is not None
            yield Tree("chain", [subject, *self.condition.children[1:]])


def clauses_in(pieces: list[Piece]) -> list[Clause]:
    found: list[Clause] = []
    for part, words in _parts(with_cases(pieces)):
        grouped = _with_laws_described(part) if part else []
        if "integers" in words and len(grouped) > 1 and not grouped[-1].subjects[1:]:
            raise Unreadable("name the integers in a clause of their own", part[-1])
        found += grouped
        laws = [each for each in grouped or found if each.relations == ["sim"]]
        if len(laws) > 1 and found[-1] is laws[-1] and words & _OVER_SIM:
            subjects = [chain.children[0] for each in laws for chain in each.each_condition()]
            found.append(Clause(subjects, None, [], words - {"iid"} | {"independent"}))
        elif found and words:
            found[-1] = found[-1]._replace(words=found[-1].words | words)
        elif words:
            raise Unreadable("these words describe nothing", pieces[0])
    return found


def _with_laws_described(part: list[Piece]) -> list[Clause]:
    r"""A word such as that of `\overset{iid}{\sim}` belongs to the last `\sim` before it."""
    notes = [i for i, each in enumerate(part) if is_piece(each, "TEXT", *_OVER_SIM)]
    clauses = _grouped(parsed([x for i, x in enumerate(part) if i not in notes]).children)
    for i in notes:
        sim = next((x for x in part[i::-1] if is_piece(x, "RELATION", "sim")), None)
        for k, each in enumerate(clauses):
            if each.condition and any(x is sim for x in each.condition.children):
                clauses[k] = each._replace(words=each.words | {part[i].value})
    return clauses


def with_general_terms(clauses: list[Clause], statements: list[Tree]) -> Iterator[Clause]:
    """With x_1, ..., x_n > 0 put as x_i > 0 and 1 <= i <= n, for an i that is not in use."""
    trees = [*statements, *(tree for clause in clauses for tree in clause.trees)]
    used = {each.value for tree in trees for each in pieces_of(tree)}
    unused = (
        name for name in [*"ijklrs", *(f"i{k}" for k in range(len(clauses)))] if name not in used
    )
    for clause in clauses:
        is_list = any(is_piece(sole(each), "DOTS") for each in clause.subjects)
        if not (is_list and clause.condition) or clause.relations == ["sim"] or clause.more:
            yield clause
            continue
        start, end = (lone_letter(clause.subjects[i]) for i in (0, -1))
        low, high = (script(each, "below") if each else None for each in (start, end))
        if not (start and end and low and high) or stem(start) != stem(end) or _skips(clause):
            raise Unreadable(r"dots are read here only as in x_1, \dots, x_n", clause.subjects[0])
        at = first(start).start_pos
        index = _number(piece("LETTER", next(unused), at))
        marks = [each for each in start.children if not named(each, "below")]
        term = _number(*marks, Tree("below", [Tree("items", [index])]))
        at_most = piece("RELATION", "<=", at)
        ends = Tree("chain", [low.children[0], at_most, index, at_most, high.children[0]])
        if clause.words - _OF_NUMBERS:
            yield Clause(clause.subjects, None, [], clause.words - _OF_NUMBERS)
        said = Tree("chain", [term, *clause.condition.children[1:]])
        yield Clause([], said, [], clause.words & _OF_NUMBERS)
        yield Clause([], ends, [], frozenset())
        yield Clause([index], None, [], frozenset({"integer"}))


def _skips(clause: Clause) -> bool:
    """Whether it opens otherwise than x_1, ... or x_1, x_2, ..."""
    listed = ["".join(pieces_of(each)) for each in clause.subjects[:-1]]
    return listed[-1] != "..." or listed[1:-1] not in ([], [f"{listed[0].removesuffix('1')}2"])


def _number(*parts: Piece | Tree) -> Tree:
    return Tree("sum", [Tree("term", [Tree("factor", list(parts))])])


def _parts(pieces: list[Piece]) -> Iterator[tuple[list[Piece], frozenset[str]]]:
    """Each stretch of mathematics, with the words that follow it."""
    part: list[Piece] = []
    for each, depth in zip(pieces, depths(pieces), strict=True):
        after_sim = [x.value for x in part if x.value not in _OVER_SIM][-1:] == ["sim"]
        is_and = is_piece(each, "LOGIC", "and")
        last = list(takewhile(lambda x: x.type != "_COMMA", reversed(part)))
        is_list = all(x.type != "RELATION" for x in last) or any(x.value == "sim" for x in part)
        if is_and and part and is_list and not depth:  # a and b > 0
            part.append(piece("_COMMA", ",", each.start_pos))
        elif depth or not (is_and or each.type in ("TEXT", "STOP", "QUAD", "ROW", "AMPERSAND")):
            part += [each] if part or each.type != "_COMMA" else []
        elif after_sim:
            part += [each] if each.type == "TEXT" else []
        else:
            yield _trimmed(part, _words(each) if each.type == "TEXT" else frozenset())
            part = []
    yield _trimmed(part, frozenset())


def _trimmed(part: list[Piece], words: frozenset[str]) -> tuple[list[Piece], frozenset[str]]:
    r"""Without a last comma, and with f : R \to R put into words."""
    part = part[:-1] if part and part[-1].type == "_COMMA" else part
    if [each.value for each in part[-4:]] == [":", "R", "->", "R"]:
        return part[:-4], words | {"function"}
    return part, words


def _words(text: Piece) -> frozenset[str]:
    said = re.sub(r"[-.,()]", "", text.lower()).replace("identically distributed", "iid").split()
    said = [word.removesuffix("s") if word != "is" else word for word in said]
    if unknown := [word for word in said if word not in _WORDS and word not in _FILLER]:
        known = ", ".join(dict.fromkeys(_WORDS.values()))
        raise Unreadable(f"the word {unknown[0]!r} is not read; these are: {known}", text)
    plural = {"integers"} if "integers" in text else set()
    return frozenset(_WORDS[word] for word in said if word in _WORDS) | plural


def _grouped(items: list[Tree]) -> list[Clause]:
    found: list[Clause] = []
    while items:
        start = next((i for i, each in enumerate(items) if not named(each, "sum")), len(items))
        subjects, condition, items = items[:start], [*items, None][start], items[start + 1 :]
        if found and condition:
            _require_one_reading(found[-1], subjects, condition)
        if condition and subjects:
            if not named(condition, "chain") or len(condition.children) > 3:
                raise Unreadable("state this condition for each letter in turn", subjects[0])
            subjects.append(condition.children[0])
        more = _listed(items) if condition and condition.children[1::2] == ["="] else []
        found.append(Clause(subjects, condition, more, frozenset()))
        items = items[len(more) :]
    return found


def _listed(items: list[Tree]) -> list[Tree]:
    """The rest of `k = 0, 1, ..., n`."""
    for i, each in enumerate(items):
        if not named(each, "sum"):
            break
        if is_piece(sole(each), "DOTS"):
            return items[: i + 1 + any(named(end, "sum") for end in items[i + 1 : i + 2])]
    return []


def _require_one_reading(last: Clause, subjects: list[Tree], condition: Tree) -> None:
    """0 < a, b < 1 may or may not put both letters between 0 and 1."""
    if last.condition and named(last.condition, "chain") and named(condition, "chain"):
        *_, start, before, end = last.condition.children
        letter, after, *_ = condition.children
        two_letters = lone_letter(end) and lone_letter(letter) and end != letter
        opens_a_range = all(each.type != "LETTER" for each in pieces_of(start))
        if (
            two_letters
            and opens_a_range
            and len(last.relations) == 1
            and before[0] == after[0] in "<>"
        ):
            raise Unreadable("this may be one range or two bounds; state each letter's own", letter)
