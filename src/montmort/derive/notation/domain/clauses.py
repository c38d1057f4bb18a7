"""Cut a domain into clauses, each with its subjects and the words that describe them."""

import re
from collections.abc import Iterator
from itertools import takewhile, zip_longest
from typing import NamedTuple

from montmort.derive.notation.source.pieces import STARTS_OPERAND, Piece, Unreadable, depths, piece
from montmort.derive.notation.source.rows import with_cases
from montmort.derive.notation.source.syntax import parsed
from montmort.derive.notation.source.tree import Tree, is_a

_WORDS = {
    **{word: word for word in ("real", "positive", "nonnegative", "random", "iid", "independent")},
    **dict.fromkeys(("integer", "whole"), "integer"),
    **dict.fromkeys(("all", "any", "each", "every"), "every"),
    "function": "function",
    "event": "event",
    "independently": "independent",
    "rv": "random",
}
_OVER_SIM = {"iid", "independent"}
_SIGN_WORDS = {"positive": ">", "nonnegative": ">="}
_OF_NUMBERS = {"integer", "integers", "real", *_SIGN_WORDS}
_OF_LISTS = {"real", "every", *_OVER_SIM}
_JOINT = re.compile(r"(?i)\b(?P<opening>for|if|where|with|let)\b|\band\b|,")
_FILLER = "is are a an and be let with where if for variable number".split()  # noqa: SIM905


class Clause(NamedTuple):
    """`a, b > 0` has the subjects a and b. Each in turn is the condition's first side."""

    subjects: list[Tree]
    condition: Tree | None = None
    words: frozenset[str] = frozenset()

    @property
    def signs(self) -> list[Piece]:
        return self.condition.signs if self.condition else []

    @property
    def chains(self) -> list[Tree]:
        """The condition, said of each subject."""
        if not (said := self.condition):
            return []
        return [Tree(said.data, [subject, *said.children[1:]]) for subject in self.subjects]

    @property
    def trees(self) -> list[Tree]:
        return self.chains or self.subjects

    @property
    def has_dots(self) -> bool:
        return any(is_a(each.sole, "DOTS") for each in self.subjects)

    def ends(self) -> tuple[Tree, Tree, Tree]:
        """The first letter of x_1, ..., x_n, and the subscripts of the first and the last."""
        start, end = self.subjects[0].letter, self.subjects[-1].letter
        if start and end and start.below and end.below and start.stem == end.stem:
            # Any terms between the first and the dots must be the next ones.
            listed = enumerate(self.subjects[1:-2], 1 if start.below.pieces == ["0"] else 2)
            if all(x.letter and x.letter.name == f"{start.stem}_{i}" for i, x in listed):
                return start, start.below.only, end.below.only
        raise Unreadable(r"dots are read here only as in x_1, \dots, x_n", self.subjects[0])


def clauses_in(pieces: list[Piece]) -> list[Clause]:
    found: list[Clause] = []
    is_general = False
    for before, part, after in _parts(with_cases(pieces)):
        grouped = _with_laws_described(part) if part else []
        is_general |= "every" in before
        if is_general or before & _OF_NUMBERS:
            _require_plain_lists(grouped, part, after, bool(before))
        leading, words = before - {"every"}, after - {"every"}
        if "integers" in words and len(grouped) > 1 and not grouped[-1].subjects[1:]:
            raise Unreadable("name the integers in a clause of their own", part[-1])
        if (leading and not grouped) or (words and not (found or grouped)):
            raise Unreadable("these words describe nothing", pieces[0])
        is_singular = leading & _OF_NUMBERS - {"real"} and "integers" not in leading
        if is_singular and grouped[0].condition and grouped[0].subjects[1:]:
            raise Unreadable("the words before may describe one letter or each", part[0])
        found += [*_described(grouped[0], leading), *grouped[1:]] if leading else grouped
        laws = [each for each in grouped or found if each.signs == ["sim"]]
        if len(laws) > 1 and found[-1] is laws[-1] and words & _OVER_SIM:
            subjects = [subject for each in laws for subject in each.subjects]
            found.append(Clause(subjects, None, words - {"iid"} | {"independent"}))
        elif words:
            found[-1:] = _described(found[-1], words)
    return [each for clause in found for each in _with_signs(clause)]


def _require_plain_lists(
    clauses: list[Clause], part: list[Piece], words: frozenset[str], is_led: bool
) -> None:
    """In "for all x and n >= 1" or "for real x and n integer", x may be left as it is."""
    for clause in clauses:
        start, end = (clause.subjects[i].pieces[0].start_pos or 0 for i in (0, -1))
        places = range(start, end + 1) if clause.subjects[1:] else ()
        joints = [x for x in part if is_a(x, "_COMMA", "and") and x.start_pos in places]
        is_described = clause is clauses[-1] and "integers" not in words and words - _OF_LISTS
        is_first = is_led and clause is clauses[0]
        if joints and ({*clause.signs} - {"sim"} or (is_first and (clause.signs or is_described))):
            raise Unreadable("the condition may be on the last letter or on each", joints[0])


def _described(clause: Clause, words: frozenset[str]) -> list[Clause]:
    """Of 0 <= k <= n, "integer" describes k. "Integers" may or may not describe n too."""
    if not clause.condition or clause.subjects[1:] or clause.signs[0][0] not in "<>":
        return [clause._replace(words=clause.words | words)]
    sides = clause.condition.sides
    if "integers" in words and sum(bool(each.letter) for each in sides) > 1:
        raise Unreadable("name the integers in a clause of their own", clause.condition)
    letters = [each for each in (sides[1:-1] or sides) if each.letter]
    return [clause, Clause(letters[:1] or sides, None, words)]


def _with_signs(clause: Clause) -> Iterator[Clause]:
    """With a word such as "positive" put as a condition."""
    subject, at = clause.subjects[0], clause.subjects[0].pieces[0].start_pos
    signs = clause.words & _SIGN_WORDS.keys()
    if clause.condition or not signs or clause.words - signs - {"real"}:
        yield clause
    for word in sorted(signs):
        sign, zero = piece("RELATION", _SIGN_WORDS[word], at), piece("NUMBER", "0", at)
        yield Clause(clause.subjects, Tree("chain", [subject, sign, Tree("factor", [zero])]))


def _with_laws_described(part: list[Piece]) -> list[Clause]:
    r"""A word such as that of `\overset{iid}{\sim}` belongs to the last `\sim` before it."""
    notes = [i for i, each in enumerate(part) if is_a(each, "TEXT", *_OVER_SIM)]
    clauses = _grouped(parsed([x for i, x in enumerate(part) if i not in notes]).children)
    for i in notes:
        sim = next((x for x in part[i::-1] if is_a(x, "RELATION", "sim")), None)
        for k, each in enumerate(clauses):
            if each.condition and any(x is sim for x in each.condition.children):
                clauses[k] = each._replace(words=each.words | {part[i].value})
    return clauses


def with_general_terms(clauses: list[Clause], statements: list[Tree]) -> Iterator[Clause]:
    """With x_1, ..., x_n > 0 put as x_i > 0 and 1 <= i <= n, for an i that is not in use."""
    trees = [*statements, *(tree for clause in clauses for tree in clause.trees)]
    used = {each.value for tree in trees for each in tree.pieces}
    unused = (
        name for name in [*"ijklrs", *(f"i{k}" for k in range(len(clauses)))] if name not in used
    )
    for clause in clauses:
        if not (clause.has_dots and clause.condition) or clause.signs == ["sim"]:
            yield clause
            continue
        start, low, high = clause.ends()
        at = start.atom.start_pos
        index = Tree("factor", [piece("LETTER", next(unused), at)])
        subscript = Tree("below", [Tree("items", [index])])
        term = Tree("factor", [*start.without("below").children, subscript])
        at_most = piece("RELATION", "<=", at)
        if clause.words - _OF_NUMBERS:
            yield Clause(clause.subjects, None, clause.words - _OF_NUMBERS)
        yield Clause([term], clause.condition, clause.words & _OF_NUMBERS)
        yield Clause([low], Tree("chain", [low, at_most, index, at_most, high]))
        yield Clause([index], None, frozenset({"integer"}))


def _parts(pieces: list[Piece]) -> Iterator[tuple[frozenset[str], list[Piece], frozenset[str]]]:
    """Each stretch of mathematics, between the words that lead to it and those that follow it."""
    leading, part = frozenset[str](), list[Piece]()
    for each, following, depth in zip_longest(pieces, pieces[1:], depths(pieces)):
        after_sim = [x.value for x in part if x.value not in _OVER_SIM][-1:] == ["sim"]
        is_and = is_a(each, "LOGIC", "and")
        last = list(takewhile(lambda x: x.type != "_COMMA", reversed(part)))
        is_list = all(x.type != "RELATION" for x in last) or any(x.value == "sim" for x in part)
        if is_and and part and is_list and not depth:  # a and b > 0
            part.append(piece("_COMMA", "and", each.start_pos))
        elif depth or not (is_and or each.type in ("TEXT", "STOP", "QUAD", "ROW", "AMPERSAND")):
            part += [each] if part or each.type != "_COMMA" else []
        elif after_sim:
            part += [each] if each.type == "TEXT" else []
        else:
            behind, ahead = _halves(each, part[-1] if part else None, following)
            if part or behind:
                yield leading, *_trimmed(part, _words(behind, each))
                leading, part = frozenset(), []
            leading |= _words(ahead, each)
    yield leading, *_trimmed(part, frozenset())


def _halves(gap: Piece, before: Piece | None, after: Piece | None) -> tuple[str, str]:
    """The words that describe what is before them, and those, as in "for integer n", after."""
    text = gap.value if gap.type == "TEXT" else ""
    precedes = after is not None and after.type in STARTS_OPERAND
    joints = [found.start() for found in _JOINT.finditer(text) if precedes or found["opening"]]
    follows = before is not None and before.type != "_COMMA"
    cut = joints[-1] if joints else 0 if precedes and not follows else len(text)
    return text[:cut], text[cut:]


def _trimmed(part: list[Piece], words: frozenset[str]) -> tuple[list[Piece], frozenset[str]]:
    r"""Without a last comma, and with f : R \to R put into words."""
    part = part[:-1] if part and part[-1].type == "_COMMA" else part
    if [each.value for each in part[-4:]] == [":", "R", "->", "R"]:
        return part[:-4], words | {"function"}
    return part, words


def _words(text: str, place: Piece) -> frozenset[str]:
    said = re.sub(r"[-.,()]", "", text.lower()).replace("identically distributed", "iid").split()
    said = [word.removesuffix("s") if word != "is" else word for word in said]
    if unknown := [word for word in said if word not in _WORDS and word not in _FILLER]:
        known = ", ".join(dict.fromkeys(_WORDS.values()))
        raise Unreadable(f"the word {unknown[0]!r} is not read; these are: {known}", place)
    plural = {"integers"} if "integers" in text else set()
    return frozenset(_WORDS[word] for word in said if word in _WORDS) | plural


def _grouped(items: list[Tree]) -> list[Clause]:
    found: list[Clause] = []
    while items:
        start = next((i for i, each in enumerate(items) if not is_a(each, "sum")), len(items))
        subjects, condition, items = items[:start], [*items, None][start], items[start + 1 :]
        if found and found[-1].condition:
            _require_one_reading(found[-1].condition, condition or subjects[0])
        if condition:
            if subjects and (condition.data != "chain" or len(condition.signs) > 1):
                raise Unreadable("state this condition for each letter in turn", subjects[0])
            subjects.append(condition.sides[0])
            if condition.signs == ["="] and (more := _listed(items)):
                condition, items = _among(condition, more), items[len(more) :]
        found.append(Clause(subjects, condition))
    return found


def _listed(items: list[Tree]) -> list[Tree]:
    """The rest of `k = 0, 1, ..., n`."""
    terms = list(takewhile(lambda each: is_a(each, "sum"), items))
    return next((terms[: i + 2] for i, each in enumerate(terms) if is_a(each.sole, "DOTS")), [])


def _among(equation: Tree, more: list[Tree]) -> Tree:
    """`k = 0, 1, ..., n` says that k is in the set of them."""
    letter, sign, start = equation.children
    left, right = piece("OPEN", "{", sign.start_pos), piece("CLOSE", "}", sign.start_pos)
    values = Tree("factor", [Tree("bracket", [left, Tree("items", [start, *more]), right])])
    return Tree("chain", [letter, piece("RELATION", "in", sign.start_pos), values])


def _require_one_reading(last: Tree, following: Tree) -> None:
    """0 < a, b < 1 may or may not put both letters between 0 and 1, and 0 < a, b both above 0."""
    if len(last.signs) == 1 and last.signs[0][0] in "<>":
        (start, end), letter = last.sides, following.sides[0]
        two_letters = end.letter and letter.letter and end != letter
        opens_a_range = all(each.type != "LETTER" for each in start.pieces)
        goes_on = all(sign[0] == last.signs[0][0] for sign in following.signs[:1])
        if two_letters and opens_a_range and goes_on:
            raise Unreadable("this may be one range or two bounds; state each letter's own", letter)
